"""Turns the arguments of `World.burst` into an order for births."""

from collections.abc import Callable, Hashable
from typing import Any

import pygame

from tuftfx.admission import world_vector
from tuftfx.cautions import PLACED_TWICE, is_placed_twice
from tuftfx.components import checks
from tuftfx.components.data import check_axes
from tuftfx.components.effect import Child, Effect, an_effect
from tuftfx.components.emitter import Emitter, check_driven
from tuftfx.components.errors import named, warn
from tuftfx.components.generators import Bursts
from tuftfx.components.shapes import Shape, shape
from tuftfx.components.variation import bounds
from tuftfx.systems.emission.births import Nozzle
from tuftfx.systems.storage.effects import Variant

_counts, _shape = Child._checks["count"], checks.optional(shape)
_NOWHERE, _FORWARD = (0.0, 0.0, 0.0), {2: (1.0, 0.0, 0.0), 3: (0.0, 0.0, 1.0)}
_SIMPLE, _MOST_KNOWN = {int, float, str, pygame.Color}, 64
_BURST_ARGUMENTS = {"position": "at", "pos": "at", "direction": "toward"}


class BurstDesk:
    """Checks the arguments of `World.burst`. It remembers effects, as a game repeats itself.

    Attributes:
        vet: Raises for an effect that the world's back end cannot run.
    """

    def __init__(self, dims: int) -> None:
        self._dims = dims
        self.vet: Callable[[Effect], None] = lambda effect: None
        self._known: dict[Hashable, Variant] = {}

    def order(
        self, effect: Any, count: Any, at: Any, toward: Any, shape: Any, overrides: dict[str, Any]
    ) -> tuple[Variant, tuple[int, int], tuple[float, ...], tuple[float, ...], Nozzle | None]:
        """The arguments of `Births.burst`."""
        dims, counts = self._dims, _counts_of(effect, count)
        place = _NOWHERE if at is None else world_vector("burst at", checks.vector, at, dims)
        aim: tuple[float, ...] = _NOWHERE
        if toward is not None:
            aim = world_vector("burst toward", checks.direction, toward, dims)
        nozzle = None if shape is None else Nozzle(_burst_shape(shape, dims), "forward")
        if nozzle and is_placed_twice(nozzle.shape, place):
            warn(f"burst shape: {PLACED_TWICE}")
        if isinstance(effect, Emitter):
            effect._check_dims(dims)
            direction = effect.direction
            if toward is not None and not isinstance(direction, str):  # it takes the vector's place
                direction, toward = checks.direction(toward), None
            nozzle = Nozzle(nozzle.shape if nozzle else effect.shape, direction)
            if toward is None and direction != "forward":
                aim = _FORWARD[dims]
            effect = effect.effect
        key = _key_for(effect, overrides) if overrides else id(effect)
        variant = self._known.get(key) or self._check(key, effect, overrides)
        return variant, counts, place, aim, nozzle

    def _check(self, key: Hashable, effect: Effect, overrides: dict[str, Any]) -> Variant:
        named("burst effect", an_effect, effect)
        for name in overrides.keys() & _BURST_ARGUMENTS.keys():
            raise TypeError(f"burst has no {name!r}; did you mean {_BURST_ARGUMENTS[name]!r}?")
        changed = effect.replace(**overrides) if overrides else effect
        if "layer" in overrides:
            changed = changed._with_inner_layers(effect.layer, changed.layer, {})
        self.vet(changed)
        changed._check_dims(self._dims)
        check_driven(changed, ())
        if len(self._known) >= _MOST_KNOWN:
            self._known.clear()
        variant = Variant(changed, effect)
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
