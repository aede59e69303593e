"""The component that gives birth to particles."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import pygame

from tuftfx.components import shapes
from tuftfx.components.base import checks
from tuftfx.components.base.checks import Flag, OptionalText, VectorLike, in_3d, in_units
from tuftfx.components.base.data import Component, Data, described, frozen
from tuftfx.components.base.errors import suggestion, warn
from tuftfx.components.base.outlines import Segments
from tuftfx.components.base.scaling import scaled
from tuftfx.components.effect import Effect, an_effect, check_speed_drivers
from tuftfx.components.generators import MAX_TIME, EvenRing, Fill, Generator, seconds
from tuftfx.components.shapes import BUILT_IN_SOURCES, PointsShape, Shape, is_empty, stamps_of
from tuftfx.components.variation import Driven, options_of

if TYPE_CHECKING:
    from tuftfx.components.file_origin import FileOrigin

MAX_PREWARM = 600


@described
class ParticleSet(Data):
    """One `capacity` for several emitters or spawns: give this as the capacity of each."""

    capacity: Annotated[int, checks.particle_count]


def any_capacity(value: Any) -> Any:
    """The check for a capacity: a number of particles, a `ParticleSet`, or None."""
    if value is None or isinstance(value, ParticleSet):
        return value
    return checks.particle_count(value)


def _direction(value: Any) -> Any:
    is_name = isinstance(value, str)
    return checks.one_of("forward", "normal")(value) if is_name else checks.direction(value)


vars(_direction)["suggested"] = ("forward", "normal")  # for the editor
checks.wrapping(checks.particle_count, any_capacity)

_GENERATOR = "a generator, such as fx.Rate(50) or fx.Bursts((0, 50))"
_generators = checks.several(checks.instance_of(Generator, _GENERATOR), 64)


Duration = Annotated[float | None, in_units("s", checks.optional(checks.within(1e-4, MAX_TIME)))]
Prewarm = Annotated[float, in_units("s", checks.within(0, MAX_PREWARM))]
Seed = Annotated[int | None, checks.optional(checks.any_seed)]


class Playable(Component):
    """The base of `Emitter` and `Composite`, which are started, stopped and scaled alike."""

    _advice: ClassVar[Mapping[str, str]] = {
        "scale": "use .scaled(factor) for a larger copy",
        **dict.fromkeys(("at", "pos", "position"), "give its entity an fx.Transform(position)"),
    }
    _has_parts = True
    _restarts = 0
    _origin: "FileOrigin | None" = None

    def restart(self) -> None:
        """Turn it on, and run its schedule again from the start. Live particles carry on."""
        self.enabled = True
        self._announce()  # first, so that an exception cannot leave a change unheard
        vars(self)["_restarts"] = self._restarts + 1

    def scaled(self, factor: float) -> Self:
        """A copy whose shapes, offsets and effects are `factor` times as large. Timing stays."""
        copy = scaled(self, factor)
        if self._origin:
            vars(copy)["_origin"] = self._origin.for_copy(factor)
        return copy

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed. It belongs to no world."""
        copy = super().replace(**changes)
        if self._origin:
            vars(copy)["_origin"] = self._origin.for_copy()
        return copy


@described
class Emitter(Playable):
    """Gives birth to an effect's particles, when its generators say.

    Attributes:
        effect: What is born. Live particles keep the effect that they were born with.
        generators: `Rate`, `PerDistance`, `Periodic`, `Bursts`, `EvenRing` and `Fill` values.
        shape: Where particles are born: a shape or a `pygame.Rect`, in the local frame.
        direction: What speed goes along: the emitter's "forward", the shape's "normal", or a
            vector in the local frame, which aims particles without turning the shape.
        capacity: The most particles alive at once, or a `ParticleSet` to share one. A birth
            with no room is dropped and counted.
        limit: A lower limit than the capacity, which leaves an `EvenRing`'s timing alone.
        enabled: Turning it off lets live particles finish. Turning it on starts it afresh.
            One that has run its course is still enabled: use `restart`.
        duration: Seconds after which it stops, or starts again if `loop`.
        prewarm: Seconds that it seems to have been running when it starts with no particles.
        remove_when_finished: Remove the entity once it has stopped and its particles have died.
        space: Particles stay behind in "world" space, or are carried along in "local" space.
            If it is attached, "local" carries them only if their parent is carried.
        seed: Emitters with equal seeds repeat each other. By default each has its own.
        stream: A label that `World.particles` reports for its particles.
        delay: Seconds that it waits before its `duration` and its generators begin. Each loop
            waits again.
        offset: Its place in its entity's frame, which turns, scales and mirrors with the entity.
        name: A label, by which `composite["smoke"]` finds a part.
    """

    effect: Annotated[Effect, an_effect]
    generators: Annotated[Sequence[Generator], _generators] = ()
    _: KW_ONLY
    shape: Annotated[Shape | pygame.Rect | None, shapes.shape] = None
    direction: Annotated[str | VectorLike, _direction] = "forward"
    capacity: Annotated[int | ParticleSet | None, any_capacity] = None
    limit: Annotated[int | None, checks.optional(checks.particle_count)] = None
    enabled: Flag = True
    duration: Duration = None
    loop: Flag = False
    prewarm: Prewarm = 0
    remove_when_finished: Flag = False
    space: Annotated[str, checks.one_of("world", "local")] = "world"
    seed: Seed = None
    stream: OptionalText = None
    delay: Annotated[float, seconds] = 0
    offset: Annotated[VectorLike | None, in_units("units", checks.optional(checks.vector))] = None
    name: OptionalText = None

    _advice: ClassVar[Mapping[str, str]] = {
        **Playable._advice,
        "rate": "give it a generator, such as fx.Rate(50)",
        "count": "give it a generator, such as fx.Bursts((0, 50))",
    }
    _groups: ClassVar[Mapping[str, str]] = {
        "Emission": "effect generators",
        "Timing": "delay duration loop prewarm enabled remove_when_finished",
        "Placement": "shape direction offset space",
        "Limits": "capacity limit",
    }

    def __init__(
        self,
        effect: Effect,
        *generators: Generator,
        shape: Shape | pygame.Rect | None = None,
        direction: str | VectorLike = "forward",
        capacity: int | ParticleSet | None = None,
        limit: int | None = None,
        enabled: bool = True,
        duration: float | None = None,
        loop: bool = False,
        prewarm: float = 0,
        remove_when_finished: bool = False,
        space: str = "world",
        seed: int | None = None,
        stream: str | None = None,
        delay: float = 0,
        offset: VectorLike | None = None,
        name: str | None = None,
    ) -> None:
        given = locals()
        self._assign(**{field: given[field] for field in self._checks})

    def _outline(self, dims: int) -> Segments:
        return shapes.shape(self.shape)._outline(dims) + offset_of(self)

    def _check_together(self) -> None:
        if self.loop and self.duration is None:
            raise ValueError("Emitter.loop: a loop needs a duration")
        self._check_rings()
        self._check_fill()
        if is_empty(self.shape):  # what its points carry is checked when there are some
            check_driven(self.effect, stamps_needed(self.effect))
            return
        has_no_normals = isinstance(self.shape, PointsShape) and self.shape.normals is None
        if has_no_normals and self.direction == "normal":
            raise ValueError('Emitter.direction: "normal" needs points that have normals')
        check_driven(self.effect, [name for name, _ in stamps_of(self.shape)])

    def _check_fill(self) -> None:
        if not any(isinstance(generator, Fill) for generator in self.generators):
            return
        if len(self.generators) > 1:
            raise ValueError("Emitter.generators: a Fill must be the only one")
        if self.space == "local":
            raise ValueError('Emitter.space: the particles of a Fill stay in "world" space')
        if not isinstance(self.shape, shapes.PointShape) or any(offset_of(self)):
            field = "offset" if any(offset_of(self)) else "shape"
            raise ValueError(
                f"Emitter.{field}: a Fill's view already says where particles are born"
            )

    def _check_rings(self) -> None:
        for ring in self.generators:
            if not isinstance(ring, EvenRing):
                continue
            capacity = capacity_of(self)
            if not capacity:
                raise ValueError("Emitter.capacity: an EvenRing needs one of at least 1")
            if ring.burst > capacity and vars(self).get("_warned") != (ring.burst, capacity):
                warn(
                    f"EvenRing.burst: {ring.burst} is above the capacity of {capacity}, "
                    "so part of every shot will be dropped"
                )
                vars(self)["_warned"] = (ring.burst, capacity)


def capacity_of(emitter: Emitter) -> int | None:
    """An emitter's capacity as a number, whether it is its own or a `ParticleSet`'s."""
    capacity = emitter.capacity
    return capacity.capacity if isinstance(capacity, ParticleSet) else capacity


def offset_of(emitter: Emitter) -> tuple[float, ...]:
    """An emitter's offset, with three axes."""
    return (0.0, 0.0, 0.0) if emitter.offset is None else in_3d(tuple(emitter.offset))


def restart_count(emitter: Playable) -> int:
    """How many times `restart` has been called, which is how a world notices a call."""
    return emitter._restarts


def _driven_fields(data: Data) -> Iterator[tuple[str, str]]:
    """(field, source) for each `fx.driven` in `data`, however deep."""
    for name, value in data._values().items():
        if isinstance(value, Driven):
            yield name, value.source
        elif isinstance(value, Data):
            parts = [part for part in options_of(value) if isinstance(part, Data)]
            yield from ((name, source) for part in parts for _, source in _driven_fields(part))


def sources_of(effect: Effect) -> tuple[str, ...]:
    """The names of all that drives an effect. Bursts ask in every frame, so it keeps them."""
    if "_sources" not in vars(effect):
        vars(effect)["_sources"] = tuple(sorted({source for _, source in _driven_fields(effect)}))
    sources: tuple[str, ...] = vars(effect)["_sources"]
    return sources


def stamps_needed(effect: Effect) -> list[str]:
    """The names of the stamps that drive an effect."""
    return [source for source in sources_of(effect) if source not in BUILT_IN_SOURCES]


def check_driven(effect: Effect, stamps: Sequence[str]) -> None:
    """Raise if `effect` is driven by something that its births will not have."""
    known = (*BUILT_IN_SOURCES, "time", "speed", *stamps)
    if vars(effect).get("_driven_by") == known:
        return
    for name, source in _driven_fields(effect):
        if source not in known:
            raise ValueError(
                f"Effect.{name}: it is driven by {source!r}, but the choices here are "
                f"{', '.join(known)}{suggestion(source, known)}"
            )
        if source == "speed" and source not in stamps:
            check_speed_drivers(effect)
    for child in (c for name in ("on_birth", "on_death", "on_hit") for c in vars(effect)[name]):
        check_driven(child.effect, ())
    vars(effect)["_driven_by"] = known


_ENTITY_ONLY = ("prewarm", "remove_when_finished", "stream")
"""The fields that only an emitter on an entity may set."""


def attachable(value: Any) -> Emitter:
    """The check for an emitter that particles carry. It returns an immutable copy."""
    emitter: Emitter = checks.instance_of(Emitter, "an Emitter")(value)
    for name in _ENTITY_ONLY:
        if getattr(emitter, name) != getattr(Emitter, name):  # the class has the default
            raise ValueError(f"an emitter that particles carry cannot have {name}")
    if isinstance(emitter.capacity, ParticleSet):
        raise ValueError(
            "an emitter that particles carry cannot have a ParticleSet as its capacity"
        )
    if any(isinstance(generator, Fill) for generator in emitter.generators):
        raise ValueError("an emitter that particles carry cannot have a Fill")
    has_ring = any(isinstance(generator, EvenRing) for generator in emitter.generators)
    for name in () if has_ring else ("capacity", "limit"):
        if getattr(emitter, name) is not None:
            raise ValueError(f"an emitter that particles carry cannot have {name} with no EvenRing")
    return frozen(emitter)
