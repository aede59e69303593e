"""`PreviewTimeline`: plays a document, and goes to any moment of it exactly."""

import math
import time

from tuftfx.components.base.checks import VectorLike
from tuftfx.components.composite import Composite
from tuftfx.components.emitter import Emitter, Playable
from tuftfx.components.transform import Transform
from tuftfx.editing import durations
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.preview import build_scene, shown_entities, update_scene
from tuftfx.formats.problems import Place
from tuftfx.scene import Scene
from tuftfx.world.snapshot import Snapshot

MAX_LENGTH = 3600
_ENDLESS_LENGTHS = (4, 20)  # the least and the most seconds to show of what never ends
_MAX_AUTOMATIC_LENGTH = 60
_PAUSE = 0.25  # seconds from the last particle of a one-off effect to the end
_SNAPSHOTS = 24  # along the whole length
_MAX_SNAPSHOT_PARTICLES = 2_000_000  # in all of them
_MAX_REPLAY_SECONDS = 0.03


class PreviewTimeline:
    """A document's scene at some time, which follows each edit.

    Whenever it is paused, its world has the digest of a new one that has run to that time.
    While it plays, an edit to a scene that is too slow to replay reaches only new particles.

    Attributes:
        loops: Start again at the end. Otherwise it pauses there.
        speed: Multiplies the time that passes while it plays.
    """

    def __init__(self, document: SceneDocument) -> None:
        self.document, self.is_playing, self.loops, self.speed = document, True, True, 1.0
        self._length: float | None = None
        self._dragged: dict[str, Transform] = {}
        self._seconds_per_step = 0.0
        self._build()

    @property
    def scene(self) -> Scene:
        """What to draw. It is another object after an edit."""
        self._follow_document()
        return self._scene

    @property
    def time(self) -> float:
        return self._scene.world.time

    @property
    def length(self) -> float:
        """Seconds. Assign None to have it fit the effects again."""
        self._follow_document()
        return self._length or self._automatic_length

    @length.setter
    def length(self, seconds: float | None) -> None:
        self._length = seconds and min(max(seconds, self._scene.world.dt), MAX_LENGTH)

    @property
    def sheet_length(self) -> float:
        """The `length`, less the pause after a one-off effect, which would be empty frames."""
        length = self.length
        if self._length or self.is_endless:
            return length
        return max(min(length, max(end for _, _, end in self._spans)), self._scene.world.dt)

    @property
    def is_endless(self) -> bool:
        """Whether anything is still going on after any length of time."""
        return not self._spans or any(math.isinf(end) for _, _, end in self._spans)

    def spans(self) -> list[tuple[Place, float, float]]:
        """Each emitter's path, when it starts, and when its last particle has gone, or infinity."""
        self._follow_document()
        return self._spans

    def update(self, seconds: float) -> None:
        """Let a frame of real time pass."""
        world = self.scene.world
        if self._dragged:
            world.update(seconds * self.speed)
            self._restart_finished()
        elif self.is_playing and self._tick >= self._last_tick:
            self.restart()
        elif self.is_playing:
            started, tick = time.perf_counter(), self._tick
            world.update(seconds * self.speed)
            self._note_cost(started, self._tick - tick)
            if self._tick >= self._last_tick and not self.loops:
                self.is_playing = False
                self._go_to(self._last_tick)

    def seek(self, seconds: float) -> None:
        """Go to the step that is nearest to a time within the length."""
        self._follow_document()
        self._go_to(round(min(max(seconds, 0), self.length) / self._scene.world.dt))

    def step(self, count: int = 1) -> None:
        """Pause, and go some steps forward or back."""
        self.is_playing = False
        self.seek(self.time + count * self._scene.world.dt)

    def restart(self) -> None:
        self.seek(0)

    def drag_emitter(self, entity: str | None, position: VectorLike) -> None:
        """Move an entity, or all that emit, as a game would. Time runs on until `stop_dragging`."""
        numbers = self.scene.entities
        names = [entity] if entity and entity in numbers else [n for n, _ in self._playables()]
        if self._dragged.keys() != set(names):
            self._build()
            self._dragged = {name: self._start_dragging(name, position) for name in names}
            self._is_exact = not names
        for transform in self._dragged.values():
            transform.position = position

    def stop_dragging(self) -> None:
        if self._dragged:
            self._build()

    def close(self) -> None:
        self._scene.world.close()

    @property
    def _tick(self) -> int:
        return round(self.time / self._scene.world.dt)

    @property
    def _last_tick(self) -> int:
        return max(round(self.length / self._scene.world.dt), 1)

    def _playables(self) -> list[tuple[str, tuple[str, Emitter | Composite]]]:
        return [
            (name, (key, component))
            for name, held in self._entities.items()
            for key, component in held.items()
            if isinstance(component, Emitter | Composite)
        ]

    def _build(self) -> None:
        """Make the scene anew, at time 0."""
        self._entities = shown_entities(self.document)
        old: Scene | None = vars(self).get("_scene")
        self._scene = build_scene(self.document, self._entities)
        if old:
            old.world.close()
        self._snapshots: dict[int, Snapshot] = {0: self._scene.world.snapshot()}
        self._saved_particles, self._is_exact, self._dragged = 0, True, {}
        self._measure()

    def _measure(self) -> None:
        document, self._spans, steady = self.document, [], [0.0]
        self._revision = document.revision
        self._settings = [document.get((key,)) for key in ("scene", "world")]
        self._camera = repr(document.get(("camera",)))
        for name, (key, playable) in self._playables():
            whole: Place = ("entities", name, key)
            whole = whole if document.has(whole) else ("effects", name)
            for index, span in enumerate(durations.spans_of(playable)):
                path = (*whole, "emitters", index) if isinstance(playable, Composite) else whole
                self._spans.append((path, *span))
                is_over = math.isfinite(span[1])
                steady.append(span[1] if is_over else durations.steady_time(playable))
        length = max(steady) + _PAUSE
        if self.is_endless:
            length = math.ceil(min(max(*steady, _ENDLESS_LENGTHS[0]), _ENDLESS_LENGTHS[1]))
        self._automatic_length = min(math.ceil(length * 10) / 10, _MAX_AUTOMATIC_LENGTH)

    def _follow_document(self) -> None:
        document, tick = self.document, self._tick
        if self._revision == document.revision:
            if not (self._is_exact or self.is_playing or self._dragged):
                self._go_to(tick)
            return
        is_slow = tick * self._seconds_per_step > _MAX_REPLAY_SECONDS
        settings = [document.get((key,)) for key in ("scene", "world")]
        is_alike = (settings, repr(document.get(("camera",)))) == (self._settings, self._camera)
        if self.is_playing and is_slow and is_alike and not self._dragged:
            entities = shown_entities(document)
            if update_scene(self._scene, self._entities, entities):
                self._entities, self._is_exact = entities, False
                self._measure()
                return
        seconds = 0 if self._dragged or (self.is_playing and is_slow) else self.time
        self._build()
        self._go_to(round(seconds / self._scene.world.dt))

    def _go_to(self, tick: int) -> None:
        if not self._is_exact:
            self._build()
        world = self._scene.world
        start = max(each for each in self._snapshots if each <= tick)
        if not start <= self._tick < tick:  # even at `tick`, the picture may be between steps
            world.restore(self._snapshots[start])
        gap = max(round((self._length or self._automatic_length) / world.dt / _SNAPSHOTS), 15)
        while steps := min(tick - self._tick, gap - self._tick % gap):
            started = time.perf_counter()
            world.step(steps)
            self._note_cost(started, steps)
            is_due = self._tick % gap == 0 and self._tick not in self._snapshots
            if is_due and self._saved_particles < _MAX_SNAPSHOT_PARTICLES:
                self._snapshots[self._tick] = world.snapshot()
                self._saved_particles += world.stats.alive
        world.step(0)  # at time 0, this prewarms

    def _note_cost(self, started: float, steps: int) -> None:
        if steps:
            cost = (time.perf_counter() - started) / steps
            self._seconds_per_step += (cost - self._seconds_per_step) * min(steps / 30, 1)

    def _start_dragging(self, name: str, position: VectorLike) -> Transform:
        world, entity = self._scene.world, self._scene.entities[name]
        for playable in self._entities[name].values():
            if isinstance(playable, Emitter | Composite):
                world.get(entity, type(playable)).remove_when_finished = False
        world.teleport(entity, position)
        return world.get(entity, Transform)

    def _restart_finished(self) -> None:
        world = self._scene.world
        for event in world.events():
            if event.kind == "finished" and event.entity in world:
                world.get(event.entity, Playable).restart()
