"""Turns the arguments of `World.burst` into spawn requests, and into bursts that take time."""

import operator
from collections.abc import Hashable
from typing import Any, NamedTuple, TypeAlias

import pygame

from tuftfx.components import file_origin, shapes
from tuftfx.components.base import checks
from tuftfx.components.base.data import check_axes
from tuftfx.components.base.errors import named, warn
from tuftfx.components.base.introspection import check_dims
from tuftfx.components.composite import Composite
from tuftfx.components.effect import Effect, an_effect, with_inner_layers
from tuftfx.components.emitter import Emitter, check_driven, offset_of, sources_of, stamps_needed
from tuftfx.components.generators import Bursts, PerDistance
from tuftfx.components.image_shape import ImageShape, effect_on
from tuftfx.components.shapes import PointsShape, Shape
from tuftfx.systems.emission.emitter_rows import Context, stamp_layout
from tuftfx.systems.emission.spawner import BurstShape
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.emission.timed_bursts import TimedBurst, place_of
from tuftfx.systems.storage.effects import EffectVariant
from tuftfx.systems.storage.mirrors import FLIPPED_X, UNMIRRORED
from tuftfx.world import burst_counts
from tuftfx.world.burst_counts import Counts
from tuftfx.world.mistakes import PLACED_TWICE, is_placed_twice
from tuftfx.world.validation import world_vector

_Axes: TypeAlias = tuple[float, ...]
_Instant: TypeAlias = tuple[EffectVariant, Counts, _Axes, _Axes, BurstShape | None, _Axes]
"""The arguments of `Spawner.burst`."""

_ZERO, _FORWARD = (0.0, 0.0, 0.0), {2: (1.0, 0.0, 0.0), 3: (0.0, 0.0, 1.0)}
_SIMPLE_TYPES, _MAX_CACHED = {int, float, str, pygame.Color}, 64
_BURST_ARGUMENTS = {"position": "at", "pos": "at", "direction": "toward"}
_NO_LIMITS = dict.fromkeys(("capacity", "limit", "duration", "seed")) | {"loop": False}
_ALONE = Context()


class _Call(NamedTuple):
    """The checked arguments that all the parts of one burst share."""

    at: _Axes
    aim: _Axes
    signs: _Axes
    shape: Shape | None
    overrides: dict[str, Any]


class BurstResolver:
    """Checks the arguments of `World.burst`, and caches the effects, as a game repeats them."""

    def __init__(self, emission: Emission) -> None:
        self._dims = emission.sim.dims
        self._spawner, self._timed_bursts = emission.spawner, emission.timed_bursts
        self._cache: dict[Hashable, EffectVariant] = {}

    def resolve(
        self, effect: Any, count: Any, at: Any, toward: Any, shape: Any, flip_x: Any,
        overrides: dict[str, Any],
    ) -> tuple[Any, ...]:  # fmt: skip
        """The function that fires a burst, and then its arguments. Nothing has changed yet."""
        dims, counts = self._dims, None
        if type(count) is int and 0 <= count <= checks.MAX_PARTICLES:
            counts = count, count
        elif count is not None:
            counts = burst_counts.count_range(count)
        position = _ZERO if at is None else world_vector("burst at", checks.vector, at, dims)
        aim: _Axes = _ZERO
        if toward is not None:
            aim = world_vector("burst toward", checks.direction, toward, dims)
        signs = UNMIRRORED
        if flip_x is not False and named("burst flip_x", checks.flag, flip_x):
            signs = FLIPPED_X
        if shape is not None:
            shape = named("burst shape", shapes.shape, shape)
            check_axes(shape, dims)
            if is_placed_twice(shape, position):
                warn(f"burst shape: {PLACED_TWICE}")
        elif counts and type(effect) is Effect:  # the usual case
            variant = self._variant(effect, overrides)
            return self._spawner.burst, variant, counts, position, aim, None, signs
        call = _Call(position, aim, signs, shape, overrides)
        if file_origin.is_in_use and file_origin.is_watched(effect):
            return file_origin.burst_of(effect, lambda each: self._fire(each, counts, toward, call))
        return self._fire(effect, counts, toward, call)

    def _fire(
        self, effect: Any, counts: Counts | None, toward: Any, call: _Call
    ) -> tuple[Any, ...]:
        """As `resolve`, once the arguments have been checked."""
        dims, signs = self._dims, call.signs
        shape: Any = call.shape
        if isinstance(effect, Composite):
            return self._timed_bursts.play, self._parts(effect, counts, call)
        if counts is None and not burst_counts.plays_through(effect, shape):
            counts = burst_counts.own_counts(effect, shape)
        direction: Any = "forward"
        if isinstance(effect, Emitter):
            check_dims(effect, dims)
            direction, shape = effect.direction, shape or effect.shape
        if toward is not None and _stays_upright(shape, direction):
            direction, call = checks.direction(_mirrored(toward, signs)), call._replace(aim=_ZERO)
        if counts is None:
            timed = self._timed(effect.replace(direction=direction), call, _ALONE, None)
            return self._timed_bursts.play, [timed]
        if not isinstance(effect, Emitter):
            return self._spawner.burst, *self._instant(effect, shape, direction, counts, call)
        burst = self._shot(effect, direction, counts, call, _ALONE)
        return (self._timed_bursts.play, [burst]) if effect.delay else (self._spawner.burst, *burst)

    def _parts(
        self, composite: Composite, counts: Counts | None, call: _Call
    ) -> list[_Instant | TimedBurst]:
        """A burst for each part that is enabled: of its share of `counts`, or of its schedule."""
        check_dims(composite, self._dims)
        places = {nth: part for nth, part in enumerate(composite.emitters) if part.enabled}
        parts, duration, bursts = list(places.values()), composite.duration, []
        shares = burst_counts.shares(counts, parts, duration) if counts else [None] * len(parts)
        for (nth, part), share in zip(places.items(), shares, strict=True):
            context = Context(place=(composite.emitters[0].effect, nth), duration=duration)
            if share is None and not part.generators:
                share = burst_counts.own_counts(part, call.shape)
            elif share is None and composite.seed is None and _needs_no_source(part):
                share = burst_counts.single_shot(part)
            if share is not None:
                bursts.append(self._shot(part, part.direction, share, call, context))
                continue
            burst_counts.check_ends(part, part.name or nth, duration)
            seed = None if composite.seed is None else ("seeded burst", composite.seed, nth)
            bursts.append(self._timed(part, call, context, seed))
        return bursts

    def _shot(
        self, emitter: Emitter, direction: Any, counts: Counts, call: _Call, context: Context
    ) -> _Instant | TimedBurst:
        """One shot of an emitter's effect, from its offset and after its delay."""
        if emitter.delay:
            shot = Bursts((0, counts), burst_position="linear")
            stream = emitter.stream if context.place else None
            once = emitter.replace(
                generators=shot, direction=direction, stream=stream, **_NO_LIMITS
            )
            return self._timed(once, call, context, None)
        if emitter.offset is not None:
            at = place_of(call.at, call.aim, call.signs, offset_of(emitter), self._dims)
            call = call._replace(at=at)
        shape = call.shape or emitter.shape
        burst = self._instant(emitter.effect, shape, direction, counts, call)
        if context.place is None:
            return burst
        return context.variant(*burst[0][:3], emitter.stream), *burst[1:]

    def _instant(
        self, effect: Any, shape: Any, direction: Any, counts: Counts, call: _Call
    ) -> _Instant:
        variant = self._variant(effect, call.overrides, shape)
        if isinstance(shape, ImageShape):
            variant = variant._replace(effect=effect_on(shape, variant.effect))
        aim, direction = self._aimed(call, shape, direction)
        return variant, counts, call.at, aim, shape and BurstShape(shape, direction), call.signs

    def _timed(
        self, emitter: Emitter, call: _Call, context: Context, seed: tuple[object, ...] | None
    ) -> TimedBurst:
        """An emitter's schedule, once. It stands still, so it has no travel and no local space."""
        shape = call.shape or emitter.shape
        effect = self._variant(emitter.effect, call.overrides, shape).effect
        aim, direction = self._aimed(call, shape, emitter.direction)
        generators = [each for each in emitter.generators if not isinstance(each, PerDistance)]
        own = emitter.replace(
            effect=effect, generators=generators, shape=shape, direction=direction,
            enabled=True, loop=False, space="world",
        )  # fmt: skip
        seed = seed if own.seed is None else ("seed", own.seed)
        return TimedBurst(own, emitter.effect, context, call.at, aim, call.signs, seed)

    def _aimed(self, call: _Call, shape: object, direction: Any) -> tuple[_Axes, Any]:
        """A burst's forward and its direction. With neither, an image's pixels go outward."""
        if call.aim is not _ZERO:
            return call.aim, direction
        if direction == "forward" and isinstance(shape, ImageShape):
            direction = "normal"
        forward = _mirrored(_FORWARD[self._dims], call.signs)
        return (_ZERO if direction == "forward" else forward), direction

    def _variant(
        self, effect: Any, overrides: dict[str, Any], shape: object = None
    ) -> EffectVariant:
        """The effect with its overrides, and with the stamps of the shape that it is born on."""
        key = _cache_key(effect, overrides) if overrides else id(effect)
        if isinstance(shape, PointsShape):
            key = key and (key, stamp_layout(shape), shapes.is_empty(shape))
        return self._cache.get(key) or self._check(key, effect, overrides, shape)

    def _check(
        self, key: Hashable, effect: Effect, overrides: dict[str, Any], shape: object
    ) -> EffectVariant:
        named("burst effect", an_effect, effect)
        for name in filter(_BURST_ARGUMENTS.__contains__, overrides):
            raise TypeError(f"burst has no {name!r}; did you mean {_BURST_ARGUMENTS[name]!r}?")
        changed = effect.replace(**overrides) if overrides else effect
        if "layer" in overrides:
            changed = with_inner_layers(changed, effect.layer, changed.layer)
        check_dims(changed, self._dims)
        stamps = stamp_layout(shape)
        names = [name for name, _ in stamps]
        is_unknown = isinstance(shape, PointsShape) and shapes.is_empty(
            shape
        )  # until it has points
        check_driven(changed, stamps_needed(changed) if is_unknown else names)
        if len(self._cache) >= _MAX_CACHED:
            self._cache.clear()
        variant = EffectVariant(changed, effect, stamps)
        if key is not None:
            self._cache[key] = variant  # which keeps the effect, and so its id, from being reused
        return variant


def _stays_upright(shape: object, direction: object) -> bool:
    """Whether a burst's `toward` takes the place of the direction, and does not turn the shape."""
    is_image = isinstance(shape, ImageShape)
    return not isinstance(direction, str) or (is_image and direction == "forward")


def _mirrored(vector: Any, signs: _Axes) -> _Axes:
    return tuple(map(operator.mul, vector, signs))


def _needs_no_source(part: Emitter) -> bool:
    """Whether a plain burst, which is much quicker, would give what a part's one shot does."""
    has_settings = (part.capacity, part.limit, part.seed) != (None, None, None)
    return not (has_settings or part.delay or "burst_position" in sources_of(part.effect))


def _cache_key(effect: Effect, overrides: dict[str, Any]) -> Hashable:
    """A key for an effect with overrides. None unless their `repr` says all about them."""
    for value in overrides.values():
        items = value if type(value) in (tuple, list) else (value,)
        if not _SIMPLE_TYPES.issuperset(map(type, items)):
            return None
    return id(effect), repr(overrides)
