"""`spawn`: births on a set of points that can move, described in a particle solver's terms.

It translates itself into an `Emitter` with a `PointsShape`, which is what a world runs.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY
from types import MappingProxyType
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.base.checks import Flag, NonNegative, Number, VectorLike
from tuftfx.components.base.data import Component, check_axes, described
from tuftfx.components.base.errors import named
from tuftfx.components.curves import Curve
from tuftfx.components.effect import Effect, an_effect
from tuftfx.components.emitter import Emitter, ParticleSet, any_capacity
from tuftfx.components.generators import Bursts, PerDistance, Rate, birth_rate, burst_entries
from tuftfx.components.shapes import PointsShape, vectors_or_empty
from tuftfx.components.variation import (
    RangeXY,
    VaryingNumber,
    or_range_xy,
    varying_number,
    varying_vector,
)

_NEVER_STAMPED = {
    "P", "N", "id", "v", "age", "life", "lifetime", "seed", "size", "stream", "alive", "slot",
}  # fmt: skip
_DEFAULT_EFFECT = Effect()
_size = or_range_xy(Effect._checks["size"])


class _Attributes(Mapping[str, NDArray[Any]]):
    """A spawn's points, as read-only arrays by name."""

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._arrays = arrays

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return repr(self._arrays)


def _attributes(value: Any) -> _Attributes:
    given = dict(value) if isinstance(value, Mapping) else {"P": value}
    if "P" not in given:
        raise ValueError('a dict of attributes needs the positions, as "P"')
    arrays = {"P": named("P", vectors_or_empty, given.pop("P"))}
    for name, values in given.items():
        if checks.is_sequence(values) and len(values) and isinstance(values[0], str):
            continue  # only numbers and vectors can be stamps
        check = PointsShape._checks["ids"] if name == "id" else checks.float_array
        arrays[checks.text(name)] = named(name, check, values)
    return _Attributes(arrays)


def _base_effect(value: Any) -> Effect:
    """An effect that leaves alone the fields that the spawn itself sets."""
    effect = an_effect(value)
    for name in ("life", "velocity", "jitter", "speed", "size"):
        if getattr(effect, name) != getattr(_DEFAULT_EFFECT, name):
            own = "lifetime" if name == "life" else name
            raise ValueError(f"its {name} would be ignored: give the spawn its {own} instead")
    return effect


class _Up(tuple[float, ...]):
    """The default velocity: +Y, with as many axes as the points have."""


def _velocity(value: Any) -> Any:
    return value if isinstance(value, _Up) else varying_vector(value)


@described
class spawn(Component):  # noqa: N801  # it is spelt as the solver spells it
    """A component that gives birth on a set of points. Every field can be read and changed.

    Attributes:
        points: Shape (n, dims), or a dict of attributes: "P" (positions), "id", "moved", the
            one that `along` names, and any others, which are stamped onto the particles.
            Assign new points to move them. While there are none, nothing is born.
        rate: Births a second, or a `Curve` over seconds.
        per_meter: Births for each world unit that the points travel in all, or a `Curve`.
        bursts: Entries as for `Bursts`.
        lifetime: Seconds. Here and in `speed` and `size`, a range can be `{"x": low, "y": high}`.
        velocity: The velocity of every birth.
        jitter: The length of the largest random velocity that is added.
        speed: Added along the attribute that `along` names.
        size: World units; try (2, 4) in pixels.
        stream: The label of its particles.
        seed: Which sequence of births it makes.
        order: "random", or "in_turn" to take the points one after another.
        effect: Supplies everything that is not above, such as the colour and the look.
        capacity: As for an `Emitter`.
        enabled: As for an `Emitter`.
    """

    kind: ClassVar[str] = "sim.spawn"
    _has_parts = True
    _translation: ClassVar[Emitter]  # not a field: `_check_together` gives each spawn its own

    points: Annotated[Any, _attributes]
    _: KW_ONLY
    rate: Annotated[float | Curve, birth_rate] = 20
    per_meter: Annotated[float | Curve, birth_rate] = 0
    bursts: Annotated[Sequence[Any], burst_entries] = ()
    lifetime: Annotated[VaryingNumber | RangeXY, or_range_xy(varying_number(0))] = (1, 2)
    velocity: Annotated[VectorLike, _velocity] = _Up((0.0, 1.0, 0.0))
    jitter: NonNegative = 0
    speed: Annotated[VaryingNumber | RangeXY, or_range_xy(varying_number())] = (0, 0)
    along: Annotated[str, checks.text] = "N"
    size: Annotated[VaryingNumber | RangeXY | Curve, _size] = (0.1, 0.1)
    stream: Annotated[str, checks.text] = "main"
    seed: Number = 0
    order: Annotated[str, checks.one_of("random", "in_turn")] = "random"
    effect: Annotated[Effect, _base_effect] = _DEFAULT_EFFECT
    capacity: Annotated[int | ParticleSet | None, any_capacity] = None
    enabled: Flag = True

    @property
    def in_turn(self) -> bool:
        return self.order == "in_turn"

    @property
    def firings(self) -> list[tuple[float, Any]]:
        """(time, count) for each firing that `bursts` states, in time order."""
        firings = [
            (entry.time + cycle * entry.interval, entry.count)
            for entry in self.bursts
            for cycle in range(entry.cycles)
        ]
        return sorted(firings, key=lambda firing: firing[0])

    @property
    def rows(self) -> Mapping[str, NDArray[Any]]:
        """The points as they are used: P, A (along), M (moved), I (id or place), stamp_NAME."""
        shape = self._translation.shape
        assert isinstance(shape, PointsShape)
        zeros = np.zeros(shape.points.shape, np.float32)
        return MappingProxyType({
            "P": shape.points,
            "A": zeros if shape.normals is None else shape.normals,
            "M": zeros if shape.moved is None else shape.moved,
            "I": np.arange(len(zeros)) if shape.ids is None else shape.ids,
            **{f"stamp_{name}": values for name, values in shape.stamps},
        })  # fmt: skip

    def _check_together(self) -> None:
        count, dims = self.points["P"].shape
        along = self.points.get(self.along)
        if count and along is None and self.speed not in (0, (0, 0)):
            raise ValueError(f"spawn.speed: the points have no {self.along!r} for it to go along")
        shape = named("spawn.points", self._points_shape, along)
        for axes in (dims, *(watcher.dims for watcher in self._watchers)):
            named("spawn.points", shape._check_dims, axes)
        # Points can move in every frame, so the rest is translated only when it changes.
        rest = (
            count and dims,
            along is None,
            *(v for k, v in self._values().items() if k != "points"),
        )
        if vars(self).get("_rest") == rest:
            vars(self)["_translation"] = self._translation.replace(shape=shape)
            return
        effect = self.effect.replace(
            life=self.lifetime,
            velocity=self.velocity[:dims] if isinstance(self.velocity, _Up) else self.velocity,
            jitter=self.jitter,
            speed=self.speed,
            size=self.size,
        )
        if count:
            named("spawn.velocity", lambda velocity: check_axes(velocity, dims), effect.velocity)
        vars(self)["_translation"] = Emitter(
            effect,
            Rate(self.rate),
            PerDistance(self.per_meter),
            Bursts(*self.bursts),
            shape=shape,
            direction="forward" if along is None else "normal",
            capacity=self.capacity,
            enabled=self.enabled,
            # Zero is the default, and two spawns left at it must not move in lockstep.
            seed=int(np.float64(self.seed).view(np.int64)) if self.seed else None,
            stream=self.stream,
        )
        vars(self)["_rest"] = rest

    def _points_shape(self, along: NDArray[Any] | None) -> PointsShape:
        return PointsShape(
            self.points["P"],
            normals=along,
            ids=self.points.get("id"),
            moved=self.points.get("moved"),
            stamps={k: v for k, v in self.points.items() if k not in _NEVER_STAMPED},
            order=self.order,
        )

    def _check_dims(self, dims: int) -> None:
        named("spawn.points", lambda points: check_axes(points, dims), self.points["P"])
        super()._check_dims(dims)


def emitter_of(component: Emitter | spawn) -> Emitter:
    """The emitter that a world runs for `component`: itself, or a spawn's translation."""
    return component._translation if isinstance(component, spawn) else component
