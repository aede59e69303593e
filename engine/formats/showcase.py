"""Makes a scene to look at, for a file that holds only effects."""

import contextlib
import math

from tuftfx.components.emitter import Emitter
from tuftfx.components.transform import Transform
from tuftfx.components.variation import bounds
from tuftfx.formats.effects import emitter_for
from tuftfx.scene import Scene
from tuftfx.world.world import World

_SKY = "black"  # as in the editors: over anything else, some blends show each sprite's square
_RESTART_DELAY = 0.3  # seconds


def showcase(emitter: Emitter, title: str) -> Scene:
    """A scene with one emitter in the middle. If it ends, it restarts after its last particle."""
    life = min(bounds(emitter.effect.life).high, 60)
    world = World()
    middle = Transform((Scene.size[0] / 2, Scene.size[1] / 2))
    picture_time = min(max(life, 1), 5)
    if emitter.duration is not None:
        picture_time = min(picture_time, emitter.duration / 2 + life / 4)
    scene = _RepeatingScene(world, title=title, sky=_SKY, picture_time=picture_time)
    scene.entities = {"effect": world.add(middle, emitter)}
    scene.effects = {"effect": emitter.effect}
    return scene


def show_effects(scene: Scene) -> None:
    """Give each effect of an empty scene an emitter that points up, in a grid."""
    (width, height), count = scene.size, len(scene.effects)
    columns = math.ceil(math.sqrt(count))
    entities = {}
    for index, (name, effect) in enumerate(scene.effects.items()):
        row, column = divmod(index, columns)
        at = (width * (column + 0.5) / columns, height * (row + 0.6) / math.ceil(count / columns))
        with contextlib.suppress(ValueError):  # it is driven by stamps, which need their points
            entities[name] = scene.world.add(Transform(at, toward=(0, -1)), emitter_for(effect))
    scene.entities = entities


class _RepeatingScene(Scene):
    _idle = 0.0

    def update(self, seconds: float) -> None:
        self.world.update(seconds)
        entity = self.entities["effect"]
        if self._idle or any(event.kind == "finished" for event in self.world.events()):
            self._idle += seconds
        if self._idle >= _RESTART_DELAY and entity in self.world:
            self._idle = 0.0
            self.world.get(entity, Emitter).restart()
