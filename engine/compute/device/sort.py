"""A prefix sum and a stable radix sort on the GPU. Each invocation works on one run of items."""

import math
from typing import Any, NamedTuple

import numpy as np

from tuftfx.compute.device.buffers import Buffer, ScratchBuffers
from tuftfx.compute.device.calls import LocalArray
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
def _sum_run(run: int, values: Ints, first: int, count: int) -> None:
    """The runs' totals follow the values, and are the next level's values."""
    total = 0
    for i in range(first + run * _RUN, first + minimum((run + 1) * _RUN, count)):
        total += values[i]
    values[first + count + run] = total


@equation
def _scan_run(run: int, values: Ints, first: int, count: int) -> None:
    total = values[first + count + run] if count > _RUN else 0
    for i in range(first + run * _RUN, first + minimum((run + 1) * _RUN, count)):
        values[i], total = total, total + values[i]


def prefix_sum_size(count: int) -> int:
    """The words that `prefix_sum` needs for `count` values, with its scratch space after them."""
    return count + count // (_RUN - 1) + 8


def prefix_sum(device: Device, values: Buffer, count: int, first: int = 0) -> None:
    """Replace each value by the sum of those before it: an exclusive scan."""
    runs = math.ceil(count / _RUN)
    if runs > 1:
        device.run(_sum_run, runs, values.as_array(), first, count)
        prefix_sum(device, values, runs, first + count)
    device.run(_scan_run, runs, values.as_array(), first, count)


class _Marked(NamedTuple):
    """A list of the marked items, out of `length` in all.

    `before[i]` counts the marked items before item i, so only the GPU knows the list's length:
    `before[length]`. Each array is a `BufferArray` in Python, and `Ints` in the shader.
    """

    items: Any
    before: Any
    length: int


@equation
def _compact(item: int, marked: _Marked, places: Ints) -> None:
    places[item] = NOWHERE
    if marked.before[item + 1] > marked.before[item]:
        marked.items[marked.before[item]] = item


@equation
def _digit(keys: Ints, item: int, shift: int) -> int:
    return int(keys[item] >> shift & (_DIGITS - 1))


@equation
def _count_digits(
    run: int, marked: _Marked, keys: Ints, shift: int, starts: Ints, runs: int, counts: Ints
) -> None:
    for i in range(run * _RUN, minimum((run + 1) * _RUN, marked.before[marked.length])):
        counts[_digit(keys, marked.items[i], shift)] += 1
    for digit in range(_DIGITS):
        starts[digit * runs + run] = counts[digit]


@equation
def _scatter(
    run: int, marked: _Marked, keys: Ints, shift: int, starts: Ints, runs: int, counts: Ints,
    output: Ints,
) -> None:  # fmt: skip
    """Move a run's items to their sorted positions for one digit."""
    for i in range(run * _RUN, minimum((run + 1) * _RUN, marked.before[marked.length])):
        digit = _digit(keys, marked.items[i], shift)
        output[starts[digit * runs + run] + counts[digit]] = marked.items[i]
        counts[digit] += 1


@equation
def _write_width(i: int, marked: _Marked, wide: int, width: int, widths: Ints) -> None:
    widths[i] = width if i < marked.before[marked.length] and marked.items[i] < wide else 1


@equation
def _write_place(i: int, marked: _Marked, starts: Any, places: Ints) -> None:
    if i < marked.before[marked.length]:
        places[marked.items[i]] = i if starts is None else starts[i]


@equation
def _find_bound(
    i: int, marked: _Marked, starts: Any, keys: Ints, targets: Ints, bounds: Ints
) -> None:
    low, high = 0, marked.before[marked.length]
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if keys[marked.items[middle]] < targets[i] else (low, middle)
    bounds[i] = low if starts is None else starts[low]


class DeviceSort:
    """Sorts the marked ones of `count` items. It lasts until `scratch` serves another sort.

    Shaders first fill `marks`, with 0 or 1, and `keys`. Those are unsigned, have as many bits as
    `bits` says, and come least significant first. Then `sort` fills `places` with each item's
    position in the result, or `NOWHERE`.
    """

    def __init__(self, scratch: ScratchBuffers, count: int, bits: list[int]) -> None:
        self._scratch, self._count, self._bits = scratch, count, bits
        self.marks = scratch.buffer("marks", prefix_sum_size(count + 1))
        self.keys = [scratch.buffer(f"keys {i}", count) for i in range(len(bits))]
        self.places = scratch.buffer("places", count)
        items = scratch.buffer("items", count)
        self._marked = _Marked(items.as_array(), self.marks.as_array(), count)
        self._starts = scratch.optional("starts", None)

    def sort(self, wide: int = 0, width: int = 1) -> None:
        """Fill `places`. The first `wide` items take `width` places each, and the others one."""
        device, count = self._scratch.device, self._count
        prefix_sum(device, self.marks, count + 1)
        device.run(_compact, count, self._marked, self.places.as_array())
        if any(self._bits):
            self._sort_by_digits()
        if wide:
            starts = self._scratch.buffer("starts", prefix_sum_size(count + 1))
            device.run(_write_width, count + 1, self._marked, wide, width, starts.as_array())
            prefix_sum(device, starts, count + 1)
            self._starts = self._scratch.optional("starts", starts)
        device.run(_write_place, count, self._marked, self._starts, self.places.as_array())

    def bounds(self, targets: Array) -> Buffer:
        """For each target, the first place whose most significant key is at least that."""
        found, major = self._scratch.buffer("bounds", len(targets)), self.keys[-1].as_array()
        arguments = (self._marked, self._starts, major, targets, found.as_array())
        self._scratch.device.run(_find_bound, len(targets), *arguments)
        return found

    def _sort_by_digits(self) -> None:
        scratch, runs = self._scratch, math.ceil(self._count / _RUN)
        counts = LocalArray(np.int32, (_DIGITS,))
        starts = scratch.buffer("starts", prefix_sum_size(_DIGITS * runs))
        spare = scratch.buffer("spare items", self._count).as_array()
        for keys, bits in zip(self.keys, self._bits, strict=True):
            for shift in range(0, bits, _DIGIT_BITS):
                arguments = (self._marked, keys.as_array(), shift, starts.as_array(), runs, counts)
                scratch.device.run(_count_digits, runs, *arguments)
                prefix_sum(scratch.device, starts, _DIGITS * runs)
                scratch.device.run(_scatter, runs, *arguments, spare)
                self._marked, spare = self._marked._replace(items=spare), self._marked.items
