"""A scene that shows one effect from another program."""

from tuftfx.components.emitter import Emitter
from tuftfx.components.transform import Transform
from tuftfx.components.variation import bounds
from tuftfx.scene import Scene
from tuftfx.world import World

_SKY = "black"  # as in the editors: over anything else, some blends show each sprite's square
_PAUSE = 0.3


def showcase(emitter: Emitter, title: str) -> Scene:
    """The effect is in the middle. One that ends starts again after its last particle."""
    life = min(bounds(emitter.effect.life).high, 60)
    world = World()
    middle = Transform((Scene.size[0] / 2, Scene.size[1] / 2))
    picture_time = min(max(life, 1), 5)
    if emitter.duration is not None:
        picture_time = min(picture_time, emitter.duration / 2 + life / 4)
    return _Repeating(
        world,
        title=title,
        sky=_SKY,
        picture_time=picture_time,
        entities={"effect": world.add(middle, emitter)},
        effects={"effect": emitter.effect},
    )


class _Repeating(Scene):
    _idle = 0.0

    def update(self, seconds: float) -> None:
        self.world.update(seconds)
        entity = self.entities["effect"]
        if self._idle or any(event.kind == "finished" for event in self.world.events()):
            self._idle += seconds
        if self._idle >= _PAUSE and entity in self.world:
            self._idle = 0.0
            self.world.get(entity, Emitter).restart()
