"""Chooses how fast a dragged number changes, from its field's unit, its limits and its size."""

import math

from tuftfx.editing.fields import FieldInfo
from tuftfx.editing.starters import usual_size

_WIDEST_SPAN = 360


def drag_step(field: FieldInfo, value: float, dims: int, *, is_whole: bool = False) -> float:
    """The change for each point that the mouse moves: 1, 2 or 5 times a power of ten."""
    usual, size = usual_size(field, dims), abs(value)
    if is_whole:
        return _round_down(max(size / 100, 0.1))
    if field.kind == "vector" and field.unit:  # a place far from the origin needs no larger steps
        return _round_down(usual_size(field, dims, "units/s") / 100)
    if field.low is not None and field.high is not None and field.high - field.low <= _WIDEST_SPAN:
        usual = min((field.high - field.low) / 2, usual if field.unit else 1)
    if max(field.low or 0, 0) < size < usual / 10 and field.unit not in ("degrees", "degrees/s"):
        return _round_down(max(size / 10, 1e-9))
    return _round_down(max(size, usual) / 100)


def decimals_of(step: float) -> int:
    """How many decimal places show a change of one step."""
    return max(-math.floor(math.log10(step) + 1e-9), 0)


def _round_down(size: float) -> float:
    power = 10.0 ** math.floor(math.log10(size) + 1e-9)
    return power * max(each for each in (1, 2, 5) if each * power <= size * (1 + 1e-6))
