"""Finds what is allowed, but is nearly always a mistake that nothing else would show.

In Python each is a warning, and in a file `tuftfx check` reports it.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from tuftfx.components.base import checks
from tuftfx.components.base.data import Component
from tuftfx.components.base.introspection import field_values
from tuftfx.components.composite import Composite
from tuftfx.components.emitter import Emitter
from tuftfx.components.follow import Follow
from tuftfx.components.region import Region
from tuftfx.components.shapes import RectangleShape
from tuftfx.components.transform import Transform, initial_direction

PLACED_TWICE = (
    "a Rect counts from the position that it is given with, so this one's place is counted "
    "twice; give only its size, or leave the position out"
)
_EMITS_NOTHING = "emits nothing: give it a generator such as fx.Rate(50), or disable it"
_VECTOR_LIBRARIES = ("pygame", "numpy", "glm", "pyglm", "panda3d")


def about_entity(components: Collection[object]) -> Iterator[tuple[type, str]]:
    """Describe each likely mistake among an entity's components, with the type that it is about."""
    parts: dict[type, Any] = {type(part): part for part in components}
    emitter, transform = parts.get(Emitter), parts.get(Transform)
    if emitter and emitter.enabled and not emitter.generators:
        yield Emitter, f"it {_EMITS_NOTHING}"
    for nth, each in enumerate(parts.get(Composite, ())):
        if each.enabled and not each.generators:
            yield Composite, f"part {each.name or nth!r} {_EMITS_NOTHING}"
    if emitter and transform and initial_direction(transform) == emitter.direction:
        yield Transform, "the Emitter already has that direction, so leave `toward` out"
    if transform:
        for part in components:
            values = field_values(part).values() if isinstance(part, Component) else ()
            if any(is_placed_twice(value, transform.position) for value in values):
                yield type(part), PLACED_TWICE


def about_vector(part: Any, components: Collection[object]) -> str | None:
    """Describe a vector that was given as one of an entity's `components`, if `part` is one.

    A game's own subclass, such as a Velocity, is a component. So is a vector beside a `Follow`,
    which may be its target. A tuple, a list and a Rect are refused before this.
    """
    if type(part).__module__.partition(".")[0] not in _VECTOR_LIBRARIES:
        return None
    try:
        checks.vector(part)
    except (TypeError, ValueError):
        return None
    if any(isinstance(each, Follow) for each in components):
        return None
    return (
        f"a bare {type(part).__name__} places nothing; did you mean fx.Transform(position), or "
        "fx.Follow(position)? To keep it as data of your own, give it a class of its own"
    )


def is_placed_twice(value: Any, position: Sequence[float]) -> bool:
    """Whether a Rect seems to be in the world's frame: it holds `position` and not the origin."""
    is_rect = isinstance(value, Region | RectangleShape) and value.center is not None
    return is_rect and _contains(value, position) and not _contains(value, (0, 0))


def _contains(rect: Any, point: Sequence[float]) -> bool:
    axes = zip(point, rect.center, rect.size, strict=False)
    return all(abs(at - middle) <= side / 2 for at, middle, side in axes)
