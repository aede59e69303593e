"""A stable sort that allocates nothing."""

import numpy as np

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import bits_from_float
from tuftfx.systems.kernels.types import Ints, i32, index
from tuftfx.systems.storage.heap import grown_to
from tuftfx.systems.storage.state import State


@equation
def sortable(value: float) -> int:
    """Turn a float32 into a key for `radix_sort` that sorts as the float does."""
    bits = bits_from_float(value)
    return i32(~bits if bits < 0 else bits | 0x80000000)


@equation
def radix_sort(keys: Ints, items: Ints, count: int, scratch: Ints, bits: int) -> None:
    """Sort the first `count` keys and items by the keys' low 16 or 32 `bits`, read as unsigned.

    `scratch` needs `2 * count + 256` elements.
    """
    other_keys, other_items = scratch[:count], scratch[count : 2 * count]
    starts = scratch[2 * count : 2 * count + 256]
    differing, is_swapped = 0, False
    for i in range(count):
        differing |= keys[i] ^ keys[0]
    for shift in range(0, bits, 8):
        if not (differing >> shift) & 255:
            continue
        is_swapped = not is_swapped
        for byte in range(256):
            starts[byte] = 0
        for i in range(count):
            starts[(keys[i] >> shift) & 255] += 1
        total = 0
        for byte in range(256):
            starts[byte], total = total, total + starts[byte]
        for i in range(count):
            byte = (keys[i] >> shift) & 255
            target = index(starts[byte])
            starts[byte] += 1
            other_keys[target], other_items[target] = keys[i], items[i]
        keys, other_keys, items, other_items = other_keys, keys, other_items, items
    for i in range(count if is_swapped else 0):
        other_keys[i], other_items[i] = keys[i], items[i]


_sort = kernel(radix_sort)


class Sorter(State):
    """Arrays for a sort: `reserve` them, have a kernel fill `keys` and `items`, then `sort`."""

    scratch_attributes = ("keys", "items", "scratch")

    def __init__(self) -> None:
        self.keys = self.items = np.zeros(0, np.int32)
        self.scratch = np.zeros(256, np.int32)

    def reserve(self, count: int) -> None:
        if count > len(self.keys):
            keys, items = grown_to(self.keys, count), grown_to(self.items, count)
            scratch = np.zeros(2 * len(keys) + 256, np.int32)
            self.keys, self.items, self.scratch = keys, items, scratch

    def sort(self, count: int, bits: int = 32) -> None:
        _sort(self.keys, self.items, count, self.scratch, bits)
