"""Turns the arguments of `World.burst` into those of a spawn request."""

from collections.abc import Callable, Hashable
from typing import Any

import pygame

from tuftfx.components import shapes
from tuftfx.components.base import checks
from tuftfx.components.base.data import check_axes
from tuftfx.components.base.errors import named, warn
from tuftfx.components.base.introspection import check_dims, field_checks
from tuftfx.components.effect import Child, Effect, an_effect, with_inner_layers
from tuftfx.components.emitter import Emitter, check_driven
from tuftfx.components.generators import Bursts
from tuftfx.components.variation import bounds
from tuftfx.systems.emission.spawner import BurstShape
from tuftfx.systems.storage.effects import EffectVariant
from tuftfx.world.mistakes import PLACED_TWICE, is_placed_twice
from tuftfx.world.validation import world_vector

_Axes = tuple[float, ...]
_counts = field_checks(Child)["count"]
_ZERO, _FORWARD = (0.0, 0.0, 0.0), {2: (1.0, 0.0, 0.0), 3: (0.0, 0.0, 1.0)}
_SIMPLE_TYPES, _MAX_CACHED = {int, float, str, pygame.Color}, 64
_BURST_ARGUMENTS = {"position": "at", "pos": "at", "direction": "toward"}


class BurstResolver:
    """Checks the arguments of `World.burst`, and caches the effects, as a game repeats them.

    `validate` raises for an effect that the world's back end cannot run.
    """

    def __init__(self, dims: int, validate: Callable[[Effect], None]) -> None:
        self._dims, self._validate = dims, validate
        self._cache: dict[Hashable, EffectVariant] = {}

    def resolve(
        self, effect: Any, count: Any, at: Any, toward: Any, shape: Any, overrides: dict[str, Any]
    ) -> tuple[EffectVariant, tuple[int, int], _Axes, _Axes, BurstShape | None]:
        """The arguments of `Spawner.burst`, from those that a game gave to `World.burst`."""
        dims, counts = self._dims, _count_range(effect, count)
        position = _ZERO if at is None else world_vector("burst at", checks.vector, at, dims)
        aim: _Axes = _ZERO
        if toward is not None:
            aim = world_vector("burst toward", checks.direction, toward, dims)
        burst_shape = None
        if shape is not None:
            burst_shape = BurstShape(named("burst shape", shapes.shape, shape), "forward")
            check_axes(burst_shape.shape, dims)
            if is_placed_twice(burst_shape.shape, position):
                warn(f"burst shape: {PLACED_TWICE}")
        if isinstance(effect, Emitter):
            check_dims(effect, dims)
            direction = effect.direction
            if toward is not None and not isinstance(direction, str):  # it takes the vector's place
                direction, toward = checks.direction(toward), None
            burst_shape = BurstShape(burst_shape.shape if burst_shape else effect.shape, direction)
            if toward is None and direction != "forward":
                aim = _FORWARD[dims]
            effect = effect.effect
        key = _cache_key(effect, overrides) if overrides else id(effect)
        variant = self._cache.get(key) or self._check(key, effect, overrides)
        return variant, counts, position, aim, burst_shape

    def _check(self, key: Hashable, effect: Effect, overrides: dict[str, Any]) -> EffectVariant:
        named("burst effect", an_effect, effect)
        for name in filter(_BURST_ARGUMENTS.__contains__, overrides):
            raise TypeError(f"burst has no {name!r}; did you mean {_BURST_ARGUMENTS[name]!r}?")
        changed = effect.replace(**overrides) if overrides else effect
        if "layer" in overrides:
            changed = with_inner_layers(changed, effect.layer, changed.layer)
        self._validate(changed)
        check_dims(changed, self._dims)
        check_driven(changed, ())
        if len(self._cache) >= _MAX_CACHED:
            self._cache.clear()
        variant = EffectVariant(changed, effect)
        if key is not None:
            self._cache[key] = variant  # which keeps the effect, and so its id, from being reused
        return variant


def _cache_key(effect: Effect, overrides: dict[str, Any]) -> Hashable:
    """A key for an effect with overrides. None unless their `repr` says all about them."""
    for value in overrides.values():
        items = value if type(value) in (tuple, list) else (value,)
        if not _SIMPLE_TYPES.issuperset(map(type, items)):
            return None
    return id(effect), repr(overrides)


def _count_range(effect: Any, count: Any) -> tuple[int, int]:
    """The lowest and the highest number of particles that a burst may have."""
    if type(count) is int and 0 <= count <= checks.MAX_PARTICLES:
        return count, count
    if count is None:
        generators = effect.generators if isinstance(effect, Emitter) else ()
        entries = [e for each in generators if isinstance(each, Bursts) for e in each.entries]
        if not entries:
            raise TypeError("burst count: give one; only an Emitter with Bursts has its own")
        ends = zip(*(bounds(entry.count) for entry in entries), strict=True)
        count = tuple(int(sum(end)) for end in ends)
    if type(count) is int:
        count = named("burst count", checks.particle_count, count)
        return count, count
    low, high = bounds(named("burst count", _counts, count))
    return max(int(low), 0), int(high)
