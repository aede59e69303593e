"""Lays out a field's curves or gradients as the float32 keys that `curves.py` reads.

A field's value is the product of three things: what its rule drew at birth, a ramp by the share of
its life, and a ramp by its speed. A particle can pick or blend the second from several *options*.
"""

import itertools
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.base.easing import KeyRows
from tuftfx.components.curves import Curve, Gradient, key_rows, multiplier_of, shared_multiplier
from tuftfx.components.variation import Between, Choice, Driven, option_starts, options_of
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.ramps import SPAN
from tuftfx.systems.storage.heap import record_type

KEY = record_type(time="f4", value="f4", slope="f4", area="f4")
"""The start of one straight piece of a ramp. `area` is the integral up to it, from 0.

A ramp's first key is at 0, and its last is level."""

Keys: TypeAlias = Annotated[Array, ArrayType(KEY)]

CURVE = record_type(by_life=SPAN, pick=SPAN, by_speed=SPAN)
"""A field's ramps, as runs of keys. It has none unless it has `by_life`.

`by_life` is the first channel of the first option. The other channels follow it, and then the other
options, all with the same count. The channels of `by_speed` follow it too. `pick` maps a random
number to an option's number, whose fraction blends it with the next."""

_MAX_FLOAT = 1e38


class FieldKeys(NamedTuple):
    """The keys of one field. It is cached, and must not be changed.

    Attributes:
        spans: Those of its `CURVE` row, counted from the first of `keys`.
    """

    keys: Array
    spans: tuple[tuple[int, int], ...]

    @property
    def picks(self) -> bool:
        """Whether each particle picks or blends an option of its own."""
        return self.spans[1][1] > 0


def field_keys(over_life: Any, by_speed: Driven | None, is_color: bool) -> FieldKeys:
    """The keys of a value that has curves in it, or of a plain one, and of what follows speed."""
    options = options_of(over_life)
    multiplies = len(options) > 1 and shared_multiplier(over_life) is None
    ramps = [ramp for each in options for ramp in _ramps(_rows_of(each, is_color, multiplies))]
    count = max(map(len, ramps))
    keys = [key for ramp in ramps for key in ramp + ramp[-1:] * (count - len(ramp))]
    spans = [(0, count)]
    for rows in (_picks(over_life), key_rows(by_speed) if by_speed else ()):
        ramps = _ramps(rows) if rows else [[]]
        spans.append((len(keys), len(ramps[0])))
        keys += itertools.chain(*ramps)
    numbers = np.array(keys).clip(-_MAX_FLOAT, _MAX_FLOAT).astype(np.float32)
    numbers += 0  # this makes -0.0 into 0.0, which a cache could not tell it from
    return FieldKeys(numbers.view(KEY).ravel(), tuple(spans))


def _rows_of(option: Any, is_color: bool, multiplies: bool) -> KeyRows:
    if not isinstance(option, Curve | Gradient):
        return ((0.0, *option),) if is_color else ((0.0, option),)
    if not multiplies:
        return key_rows(option)
    factors = np.append(1, np.divide(multiplier_of(option), 255 if is_color else 1))
    return tuple(map(tuple, np.multiply(key_rows(option), factors).tolist()))


def _picks(value: Any) -> KeyRows:
    if isinstance(value, Between):
        return (0.0, 0.0), (1.0, 1.0)
    starts = option_starts(value.weights, len(value.options)) if isinstance(value, Choice) else []
    spans = enumerate(itertools.pairwise([*starts, 1.0]))
    return tuple((time, nth) for nth, ends in spans for time in ends)


def _ramps(rows: KeyRows) -> list[list[tuple[float, ...]]]:
    """The `KEY` rows of each channel."""
    if rows[0][0] > 0:
        rows = ((0.0, *rows[0][1:]), *rows)
    times, *channels = zip(*rows, strict=True)
    rounded = np.array(times, np.float32).tolist()  # so that each slope reaches the next key
    return [_ramp(rounded, values) for values in channels]


def _ramp(times: Sequence[float], values: Sequence[float]) -> list[tuple[float, ...]]:
    keys, area = list[tuple[float, ...]](), 0.0
    for (start, low), (end, high) in itertools.pairwise(zip(times, values, strict=True)):
        if end > start:  # or else it jumps
            keys.append((start, low, (high - low) / (end - start), area))
            area += (end - start) * (low + high) / 2
    return [*keys, (times[-1], values[-1], 0.0, area)]
