"""Running totals and a stable sort, on the GPU. Each invocation works through one run of items."""

import math
from typing import Any, NamedTuple

import numpy as np

from tuftfx.compute.device.buffers import Buffer, ScratchBuffers
from tuftfx.compute.device.calls import Local
from tuftfx.compute.device.device import Device
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.kernels.types import Array, Ints

NOWHERE = -(2**30)
"""The place of an item that was not marked."""

_RUN = 64
_DIGIT_BITS = 4
_DIGITS = 1 << _DIGIT_BITS


@equation
def _add_up_run(run: int, values: Ints, first: int, count: int) -> None:
    """The runs' totals follow the values, and are the next level's values."""
    total = 0
    for i in range(first + run * _RUN, first + minimum((run + 1) * _RUN, count)):
        total += values[i]
    values[first + count + run] = total


@equation
def _accumulate_run(run: int, values: Ints, first: int, count: int) -> None:
    total = values[first + count + run] if count > _RUN else 0
    for i in range(first + run * _RUN, first + minimum((run + 1) * _RUN, count)):
        values[i], total = total, total + values[i]


def prefix_sum_size(count: int) -> int:
    return count + count // (_RUN - 1) + 8


def prefix_sum(device: Device, values: Buffer, count: int, first: int = 0) -> None:
    """Replace each value by the sum of those before it."""
    runs = math.ceil(count / _RUN)
    if runs > 1:
        device.run(_add_up_run, runs, values.of(), first, count)
        prefix_sum(device, values, runs, first + count)
    device.run(_accumulate_run, runs, values.of(), first, count)


class _List(NamedTuple):
    """Those of `length` items that are marked. Only the GPU knows how many: `before[length]`."""

    items: Any
    before: Any
    length: int


@equation
def _list_marked(item: int, it: _List, places: Ints) -> None:
    places[item] = NOWHERE
    if it.before[item + 1] > it.before[item]:
        it.items[it.before[item]] = item


@equation
def _digit(keys: Ints, item: int, shift: int) -> int:
    return int(keys[item] >> shift & (_DIGITS - 1))


@equation
def _count_digits(
    run: int, it: _List, keys: Ints, shift: int, starts: Ints, runs: int, seen: Ints
) -> None:
    for i in range(run * _RUN, minimum((run + 1) * _RUN, it.before[it.length])):
        seen[_digit(keys, it.items[i], shift)] += 1
    for digit in range(_DIGITS):
        starts[digit * runs + run] = seen[digit]


@equation
def _deal(
    run: int, it: _List, keys: Ints, shift: int, starts: Ints, runs: int, seen: Ints, dealt: Ints
) -> None:
    for i in range(run * _RUN, minimum((run + 1) * _RUN, it.before[it.length])):
        digit = _digit(keys, it.items[i], shift)
        dealt[starts[digit * runs + run] + seen[digit]] = it.items[i]
        seen[digit] += 1


@equation
def _measure(nth: int, it: _List, wide: int, width: int, widths: Ints) -> None:
    widths[nth] = width if nth < it.before[it.length] and it.items[nth] < wide else 1


@equation
def _give_place(nth: int, it: _List, starts: Any, places: Ints) -> None:
    if nth < it.before[it.length]:
        places[it.items[nth]] = nth if starts is None else starts[nth]


@equation
def _find_bound(nth: int, it: _List, starts: Any, keys: Ints, sought: Ints, bounds: Ints) -> None:
    low, high = 0, it.before[it.length]
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if keys[it.items[middle]] < sought[nth] else (low, middle)
    bounds[nth] = low if starts is None else starts[low]


class DeviceSort:
    """Puts the marked ones of `count` items in order. It lasts until the shelf's next.

    Shaders first fill `marks`, with 0 or 1, and `keys`. Those are unsigned, have as many bits as
    `bits` says, and come least important first. Then `sort` fills `places`.
    """

    def __init__(self, scratch_buffers: ScratchBuffers, count: int, bits: list[int]) -> None:
        self._scratch_buffers, self._count, self._bits = scratch_buffers, count, bits
        self.marks = scratch_buffers.buffer("marks", prefix_sum_size(count + 1))
        self.keys = [scratch_buffers.buffer(f"keys {nth}", count) for nth in range(len(bits))]
        self.places = scratch_buffers.buffer("places", count)
        self._list = _List(scratch_buffers.buffer("items", count).of(), self.marks.of(), count)
        self._starts: Any = None

    def sort(self, wide: int = 0, width: int = 1) -> None:
        """The first `wide` items take `width` places each."""
        device, count = self._scratch_buffers.device, self._count
        prefix_sum(device, self.marks, count + 1)
        device.run(_list_marked, count, self._list, self.places.of())
        if any(self._bits):
            self._sort_by_digits()
        if wide:
            starts = self._scratch_buffers.buffer("starts", prefix_sum_size(count + 1))
            device.run(_measure, count + 1, self._list, wide, width, starts.of())
            prefix_sum(device, starts, count + 1)
            self._starts = starts.of()
        device.run(_give_place, count, self._list, self._starts, self.places.of())

    def bounds(self, sought: Array) -> Buffer:
        """For each number, the first place whose most important key is at least that."""
        found, major = self._scratch_buffers.buffer("bounds", len(sought)), self.keys[-1].of()
        arguments = (self._list, self._starts, major, sought, found.of())
        self._scratch_buffers.device.run(_find_bound, len(sought), *arguments)
        return found

    def _sort_by_digits(self) -> None:
        scratch_buffers, runs, seen = (
            self._scratch_buffers,
            math.ceil(self._count / _RUN),
            Local(np.int32, (_DIGITS,)),
        )
        starts = scratch_buffers.buffer("starts", prefix_sum_size(_DIGITS * runs))
        spare = scratch_buffers.buffer("spare items", self._count).of()
        for keys, bits in zip(self.keys, self._bits, strict=True):
            for shift in range(0, bits, _DIGIT_BITS):
                arguments = (self._list, keys.of(), shift, starts.of(), runs, seen)
                scratch_buffers.device.run(_count_digits, runs, *arguments)
                prefix_sum(scratch_buffers.device, starts, _DIGITS * runs)
                scratch_buffers.device.run(_deal, runs, *arguments, spare)
                self._list, spare = self._list._replace(items=spare), self._list.items
