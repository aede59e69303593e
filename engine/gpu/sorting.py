"""Running totals and a stable sort, on the GPU. Each invocation works through one run of items."""

import math
from typing import Any

import numpy as np

from tuftfx.gpu.buffers import Buffer
from tuftfx.gpu.calls import Local
from tuftfx.gpu.device import Device
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import lesser
from tuftfx.systems.kernels.types import Ints

_RUN = 64
_DIGIT_BITS = 4
_DIGITS = 1 << _DIGIT_BITS


@equation
def _add_up_run(run: int, values: Ints, first: int, count: int) -> None:
    """The runs' totals follow the values, and are the next level's values."""
    total = 0
    for i in range(first + run * _RUN, first + lesser((run + 1) * _RUN, count)):
        total += values[i]
    values[first + count + run] = total


@equation
def _accumulate_run(run: int, values: Ints, first: int, count: int) -> None:
    total = values[first + count + run] if count > _RUN else 0
    for i in range(first + run * _RUN, first + lesser((run + 1) * _RUN, count)):
        values[i], total = total, total + values[i]


@equation
def _digit(keys: Ints, item: int, shift: int) -> int:
    return int(keys[item] >> shift & (_DIGITS - 1))


@equation
def _count_digits(
    run: int, keys: Ints, items: Ints, count: int, shift: int, starts: Ints, runs: int, seen: Ints
) -> None:
    for i in range(run * _RUN, lesser((run + 1) * _RUN, count)):
        seen[_digit(keys, items[i], shift)] += 1
    for digit in range(_DIGITS):
        starts[digit * runs + run] = seen[digit]


@equation
def _deal(
    run: int, keys: Ints, items: Ints, count: int, shift: int, starts: Ints, runs: int, seen: Ints,
    dealt: Ints,
) -> None:  # fmt: skip
    for i in range(run * _RUN, lesser((run + 1) * _RUN, count)):
        digit = _digit(keys, items[i], shift)
        dealt[starts[digit * runs + run] + seen[digit]] = items[i]
        seen[digit] += 1


@equation
def _number(nth: int, items: Ints) -> None:
    items[nth] = nth


@equation
def _measure(nth: int, items: Ints, wide: int, width: int, widths: Ints) -> None:
    widths[nth] = width if items[nth] < wide else 1


@equation
def _invert(nth: int, items: Ints, starts: Any, places: Ints) -> None:
    places[items[nth]] = nth if starts is None else starts[nth]


def room_to_accumulate(count: int) -> int:
    return count + count // (_RUN - 1) + 8


def accumulate(device: Device, values: Buffer, count: int, first: int = 0) -> None:
    """Replace each value by the sum of those before it."""
    runs = math.ceil(count / _RUN)
    if runs > 1:
        device.run(_add_up_run, runs, values.of(), first, count)
        accumulate(device, values, runs, first + count)
    device.run(_accumulate_run, runs, values.of(), first, count)


def sorted_places(
    device: Device, count: int, keys: list[tuple[Buffer, int]], wide: int = 0, width: int = 1
) -> Buffer:
    """Each item's place in order. `keys` are unsigned, with their bits, least important first.

    The first `wide` items take `width` places each.
    """
    items, spare, runs = Buffer(device, count), Buffer(device, count), math.ceil(count / _RUN)
    starts, seen = Buffer(device, room_to_accumulate(_DIGITS * runs)), Local(np.int32, (_DIGITS,))
    device.run(_number, count, items.of())
    for key, bits in keys:
        for shift in range(0, bits, _DIGIT_BITS):
            arguments = (key.of(), items.of(), count, shift, starts.of(), runs, seen)
            device.run(_count_digits, runs, *arguments)
            accumulate(device, starts, _DIGITS * runs)
            device.run(_deal, runs, *arguments, spare.of())
            items, spare = spare, items
    if wide:
        starts = Buffer(device, room_to_accumulate(count))
        device.run(_measure, count, items.of(), wide, width, starts.of())
        accumulate(device, starts, count)
    device.run(_invert, count, items.of(), starts.of() if wide else None, spare.of())
    return spare
