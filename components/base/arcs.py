"""The `arc` and the `inner_radius` that round shapes share."""

from typing import Annotated, Any

from tuftfx.components.base import checks


def _arc(value: Any) -> float | tuple[float, float]:
    if not checks.is_sequence(value):
        degrees: float = checks.within(0, 360)(value)
        return degrees
    start, end = checks.pair(checks.within(-3600, 3600), "degrees, or (start, end)")(value)
    if abs(end - start) > 360:
        raise ValueError(f"its ends must be at most 360 degrees apart, not {value!r}")
    return start, end


Arc = Annotated[float | tuple[float, float], checks.in_units("degrees", _arc)]


def arc_of(shape: object) -> tuple[float, float]:
    """Where a round shape's arc starts, and how far it turns from there, in degrees."""
    arc: Any = getattr(shape, "arc", 360)
    if isinstance(arc, tuple):
        return arc[0], arc[1] - arc[0]
    return (0 if arc == 360 else -arc / 2), arc


def turns_of(shape: object) -> float:
    """The fraction of a whole turn that its arc covers."""
    return abs(arc_of(shape)[1]) / 360


def check_ring(shape: Any) -> None:
    """Raise unless a round shape's `inner_radius` suits its other fields."""
    name = f"{type(shape).__name__}.inner_radius"
    if shape.inner_radius > shape.radius:
        raise ValueError(f"{name}: {shape.inner_radius:g} is above the radius, {shape.radius:g}")
    if shape.inner_radius and getattr(shape, "hollow", False):
        raise ValueError(f"{name}: a hollow shape is only its surface, so give one or the other")
