"""Makes a scene to look at, for a file that holds only effects."""

import contextlib
import math
from collections.abc import Iterator, Mapping

from tuftfx.components.composite import EmitterOrComposite, parts_of
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter, Playable
from tuftfx.components.transform import Transform
from tuftfx.formats.effects import emitter_for
from tuftfx.formats.framing import framing_of
from tuftfx.scene import Scene
from tuftfx.world.world import World

_RESTART_DELAY = 0.3  # seconds


def showcase(emitter: EmitterOrComposite, title: str) -> Scene:
    """A scene that keeps one emitter in view. If it ends, it restarts after its last particle."""
    middle = Transform((Scene.size[0] / 2, Scene.size[1] / 2))
    camera, picture_time, sky = framing_of(emitter, middle, Scene.size)
    scene = _RepeatingScene(World(), title=title, sky=sky, camera=camera, picture_time=picture_time)
    if camera and camera.zoom != 1:
        scene.status = f"Shown at {camera.zoom:.0%}"
    scene.entities = {"effect": scene.world.add(middle, emitter)}
    parts = enumerate(parts_of(emitter), 1)
    scene.effects = {f"effect {nth}" if nth > 1 else "effect": part.effect for nth, part in parts}
    return scene


def show_effects(scene: Scene) -> None:
    """Give each effect of an empty scene an emitter that points up, in a grid."""
    shown = effects_in_a_grid(scene.effects, scene.size)
    scene.entities = {name: scene.world.add(place, emitter) for name, place, emitter in shown}


def effects_in_a_grid(
    effects: Mapping[str, Effect], size: tuple[int, int]
) -> Iterator[tuple[str, Transform, Emitter]]:
    """Each effect's name, a place for it in a picture of `size` pixels, and a steady emitter."""
    (width, height), count = size, len(effects)
    columns = math.ceil(math.sqrt(count))
    for index, (name, effect) in enumerate(effects.items()):
        row, column = divmod(index, columns)
        at = (width * (column + 0.5) / columns, height * (row + 0.6) / math.ceil(count / columns))
        with contextlib.suppress(ValueError):  # it is driven by stamps, which need their points
            yield name, Transform(at, toward=(0, -1)), emitter_for(effect)


class _RepeatingScene(Scene):
    _idle = 0.0

    def update(self, seconds: float) -> None:
        self.world.update(seconds)
        entity = self.entities["effect"]
        if self._idle or any(event.kind == "finished" for event in self.world.events()):
            self._idle += seconds
        if self._idle >= _RESTART_DELAY and entity in self.world:
            self._idle = 0.0
            self.world.get(entity, Playable).restart()
