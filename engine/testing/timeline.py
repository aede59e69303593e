"""The actions of a scene test: time, changes to the world, and input."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.base.checks import VectorLike
from tuftfx.components.base.data import check_axes
from tuftfx.components.base.errors import named
from tuftfx.components.effect import Effect, an_effect
from tuftfx.components.transform import Transform
from tuftfx.formats.scene_toml.hints import hint_for
from tuftfx.scene import Scene
from tuftfx.systems.simulation import Event
from tuftfx.testing.inputs import InputDevices, check_button
from tuftfx.testing.measures import Corners, QueryBox
from tuftfx.world.validation import EffectLike
from tuftfx.world.world import World

Waypoints: TypeAlias = VectorLike | Sequence[VectorLike]
"""One point, or several to pass through in turn."""

_Mover: TypeAlias = Callable[[tuple[float, ...]], None]
_Named = TypeVar("_Named")
check_duration = checks.within(0, 86400)


def _movement(points: NDArray[np.float64], frames: int, move_to: _Mover) -> Iterator[None]:
    """Move something through `points` at one speed, yielding after each of its frames."""
    along = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    for frame in range(1, frames + 1):
        reached = along[-1] * frame / frames
        move_to(tuple(float(np.interp(reached, along, axis)) for axis in points.T))
        yield


class Timeline:
    """Plays a scene one frame at a time, and acts on it. Each frame is one step of its world.

    Every public method here is also a key of a test file.
    """

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._dt, self._frame = scene.world.dt, 0
        self._input = InputDevices(scene)
        self._movements: dict[int | str, Iterator[None]] = {}
        # Each with the frame in which it happened. Hits are counted by deflector.
        self._hits: list[tuple[int, Counter[int]]] = []
        self._events: list[tuple[int, Event]] = []

    @property
    def world(self) -> World:
        return self.scene.world

    @property
    def time(self) -> float:
        """Seconds since the test began."""
        return self._frame * self._dt

    def wait(self, seconds: float) -> None:
        """Let time pass, to the nearest whole step."""
        for _ in range(self._frames_in(named("seconds", check_duration, seconds))):
            for movement in list(self._movements.values()):
                next(movement, None)
            before = self.world.time
            self.scene.update(self._dt)
            if self.world.time != before:  # else it would report its last step again
                self._hits.append((self._frame, Counter(self.world.hits().entity.tolist())))
                self._events += [(self._frame, event) for event in self.world.events()]
            self._frame += 1

    def set(self, entity: str | int, kind: type, /, **fields: Any) -> None:
        """Assign to fields of an entity's component."""
        component: Any = self.world.get(self._entity(entity), kind)
        for name, value in fields.items():
            setattr(component, name, value)

    def move(self, entity: str | int, to: Waypoints, *, seconds: float = 0) -> None:
        """Send an entity to a point or through several, at one speed, while later steps run.

        With no `seconds`, it is teleported.
        """
        number = self._entity(entity)
        transform = self.world.get(number, Transform)

        def move_to(point: tuple[float, ...]) -> None:
            if seconds:
                transform.position = point
            else:
                self.world.teleport(number, point)

        self._start_movement(number, transform.position, to, seconds, move_to)

    def burst(
        self, effect: str | EffectLike, count: int | tuple[int, int] | None = None, **options: Any
    ) -> None:
        """As `World.burst`. The effect can also be the name of one in the scene."""
        chosen = self._effect(effect) if isinstance(effect, str) else effect
        self.world.burst(chosen, count, **options)

    def remove(self, entity: str | int) -> None:
        """Remove an entity, and stop any `move` of it."""
        number = self._entity(entity)
        self.world.remove(number)
        self._movements.pop(number, None)

    def cut(self, entity: str | int, *, inside: Corners | None = None, keep: float = 0.25) -> None:
        """Cut a patch's blades, or those rooted `inside` a box, to a fraction of full height."""
        number = self._entity(entity)
        self.world.grass(number).cut(self._rooted_inside(number, inside), keep=keep)

    def key(self, key: str | int) -> None:
        """Press a key and let go. Its name is that of its pygame constant: "space" is K_SPACE."""
        self.key_down(key)
        self.key_up(key)

    def key_down(self, key: str | int) -> None:
        """Press a key and hold it."""
        self._input.key(key, True)

    def key_up(self, key: str | int) -> None:
        """Let go of a key."""
        self._input.key(key, False)

    def pointer(self, to: Waypoints, *, seconds: float = 0) -> None:
        """Send the pointer as `move` does an entity, in the canvas's pixels. It starts at 0, 0."""
        self._start_movement("pointer", self._input.pointer, to, seconds, self._input.move)

    def click(self, at: VectorLike | None = None, *, button: str = "left") -> None:
        """Press a button and let go, at a point or where the pointer is."""
        named("button", check_button, button)
        if at is not None:
            self.pointer(named("at", checks.vector, at))
        self.button_down(button)
        self.button_up(button)

    def button_down(self, button: str = "left") -> None:
        """Press a mouse button and hold it: "left", "middle" or "right"."""
        self._input.button(button, True)

    def button_up(self, button: str = "left") -> None:
        """Let go of a mouse button."""
        self._input.button(button, False)

    def wheel(self, notches: int) -> None:
        """Turn the mouse's wheel: up, or down if negative."""
        self._input.wheel(checks.integer(-1000, 1000)(notches))

    def _start_movement(
        self, key: int | str, start: VectorLike, to: Waypoints, seconds: float, move_to: _Mover
    ) -> None:
        """Replace any movement of `key`, an entity or the pointer. With no time it is a jump."""
        is_list = checks.is_sequence(to) and any(map(checks.is_sequence, to))
        points = [named("to", checks.vector, point) for point in (to if is_list else [to])]
        named("to", lambda each: check_axes(each, len(start)), tuple(points))
        frames = max(self._frames_in(named("seconds", check_duration, seconds)), 1)
        self._movements.pop(key, None)
        if seconds:
            self._movements[key] = _movement(np.array([start, *points], float), frames, move_to)
        else:
            for point in points:
                move_to(point)

    def _rooted_inside(self, patch: int, inside: Corners | None) -> NDArray[np.bool_]:
        roots = self.world.blades(patch)[:, 0]
        if inside is None:
            return np.ones(len(roots), bool)
        return QueryBox(inside, self.world.dims).contains(roots)

    def _frames_in(self, seconds: float) -> int:
        return round(seconds / self._dt)

    def _entity(self, entity: str | int) -> int:
        if isinstance(entity, str):
            return _look_up("entity", entity, self.scene.entities)
        return int(named("entity", checks.integer(1, 2**63), entity))

    def _effect(self, effect: str | Effect) -> Effect:
        if isinstance(effect, str):
            return _look_up("effect", effect, self.scene.effects)
        checked: Effect = named("effect", an_effect, effect)
        return checked


def _look_up(what: str, name: str, known: Mapping[str, _Named]) -> _Named:
    if name not in known:
        raise ValueError(f"the scene has no {what} {name!r}{hint_for(name, known)}")
    return known[name]
