"""Turns the arguments of `World.burst` into an order for births."""

from collections.abc import Callable, Hashable
from typing import Any

import pygame

from tuftfx.components.base import checks
from tuftfx.components.base.data import check_axes
from tuftfx.components.base.errors import named, warn
from tuftfx.components.base.introspection import check_dims, field_checks
from tuftfx.components.effect import Child, Effect, an_effect, with_inner_layers
from tuftfx.components.emitter import Emitter, check_driven
from tuftfx.components.generators import Bursts
from tuftfx.components.shapes import Shape, shape
from tuftfx.components.variation import bounds
from tuftfx.systems.emission.spawner import BurstShape
from tuftfx.systems.storage.effects import EffectVariant
from tuftfx.world.mistakes import PLACED_TWICE, is_placed_twice
from tuftfx.world.validation import world_vector

_counts, _shape = field_checks(Child)["count"], checks.optional(shape)
_NOWHERE, _FORWARD = (0.0, 0.0, 0.0), {2: (1.0, 0.0, 0.0), 3: (0.0, 0.0, 1.0)}
_SIMPLE, _MAX_KNOWN = {int, float, str, pygame.Color}, 64
_BURST_ARGUMENTS = {"position": "at", "pos": "at", "direction": "toward"}


class BurstResolver:
    """Checks the arguments of `World.burst`. It remembers effects, as a game repeats itself.

    Attributes:
        validate: Raises for an effect that the world's back end cannot run.
    """

    def __init__(self, dims: int) -> None:
        self._dims = dims
        self.validate: Callable[[Effect], None] = lambda effect: None
        self._known: dict[Hashable, EffectVariant] = {}

    def order(
        self, effect: Any, count: Any, at: Any, toward: Any, shape: Any, overrides: dict[str, Any]
    ) -> tuple[
        EffectVariant, tuple[int, int], tuple[float, ...], tuple[float, ...], BurstShape | None
    ]:
        """The arguments of `Births.burst`."""
        dims, counts = self._dims, _counts_of(effect, count)
        place = _NOWHERE if at is None else world_vector("burst at", checks.vector, at, dims)
        aim: tuple[float, ...] = _NOWHERE
        if toward is not None:
            aim = world_vector("burst toward", checks.direction, toward, dims)
        burst_shape = None if shape is None else BurstShape(_burst_shape(shape, dims), "forward")
        if burst_shape and is_placed_twice(burst_shape.shape, place):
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
        key = _key_for(effect, overrides) if overrides else id(effect)
        variant = self._known.get(key) or self._check(key, effect, overrides)
        return variant, counts, place, aim, burst_shape

    def _check(self, key: Hashable, effect: Effect, overrides: dict[str, Any]) -> EffectVariant:
        named("burst effect", an_effect, effect)
        for name in overrides.keys() & _BURST_ARGUMENTS.keys():
            raise TypeError(f"burst has no {name!r}; did you mean {_BURST_ARGUMENTS[name]!r}?")
        changed = effect.replace(**overrides) if overrides else effect
        if "layer" in overrides:
            changed = with_inner_layers(changed, effect.layer, changed.layer)
        self.validate(changed)
        check_dims(changed, self._dims)
        check_driven(changed, ())
        if len(self._known) >= _MAX_KNOWN:
            self._known.clear()
        variant = EffectVariant(changed, effect)
        if key is not None:
            self._known[key] = variant  # which keeps the effect, and so its id, from being reused
        return variant


def _key_for(effect: Effect, overrides: dict[str, Any]) -> Hashable:
    """None, unless the overrides are simple enough for their text to say all about them."""
    for value in overrides.values():
        if not _SIMPLE.issuperset(map(type, value if type(value) in (tuple, list) else (value,))):
            return None
    return id(effect), repr(overrides)


def _counts_of(effect: Any, count: Any) -> tuple[int, int]:
    """The fewest and the most."""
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
    fewest, most = bounds(named("burst count", _counts, count))
    return max(int(fewest), 0), int(most)


def _burst_shape(value: Any, dims: int) -> Shape | None:
    checked: Shape | None = named("burst shape", _shape, value)
    check_axes(checked, dims)
    return checked
