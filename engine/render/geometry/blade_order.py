"""Finds the blades that a draw may show, and sorts them from far to near."""

import numpy as np

from tuftfx.render.geometry.blades import GrassDrawInputs
from tuftfx.render.view import View, box_in_frustum, distance_ahead
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import BLADES, GROUP_TUFTS, GroupRows, get, get_vec, tuft_at
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import copy_record, int_view, maximum, minimum
from tuftfx.systems.kernels.types import Array, Ints, Record, f32, i32, i64, index
from tuftfx.systems.math.sort import Sorter, sortable
from tuftfx.systems.math.vectors import largest_axis, read_vec
from tuftfx.systems.storage.heap import grown_to

_NOT_DRAWN = i32(-1)
"""The key of a blade that is in another layer, and of a place in a tuft that has no blade."""


@equation
def _margin(grass: GrassDrawInputs, patch: int) -> float:
    """How far the drawing of a patch's blades can reach past their tufts' bounds."""
    scale = read_vec(grass.patches[index(patch)].placed.scale)
    return f32(grass.styles[index(patch)].margin * largest_axis(scale))


@equation
def _in_frustum(camera: Record, row: Record, margin: float) -> bool:
    return box_in_frustum(camera, read_vec(row.low) - margin, read_vec(row.high) + margin)


@equation
def may_show(grass: GrassDrawInputs, row: Record, camera: Record, layer: int) -> bool:
    """Whether a tuft is in view, and its patch has blades in a layer."""
    if not row.count:  # its patch may have gone before it was ever given a style
        return False
    style = grass.styles[index(row.patch)]
    if style.layer != layer and style.front_layer != layer:
        return False
    return _in_frustum(camera, row, _margin(grass, row.patch))


@equation
def layer_of(tuft: Array, i: int, style: Record) -> int:
    is_chosen = 1.0 - get(tuft, t.RANDOM, i) <= style.front_fraction
    in_front = (get_vec(tuft, t.ROOT, i).y > style.front_from) | is_chosen
    return i32(style.front_layer if in_front else style.layer)


@equation
def depth_key(tuft: Array, i: int, style: Record, camera: Record) -> int:
    """A key that sorts the far blades first. In 2D those are the ones higher up."""
    root = get_vec(tuft, t.ROOT, i)
    shuffle = get(tuft, t.RANDOM, i) * 1e-3 * get(tuft, t.LENGTH, i)  # for a level row
    return sortable(root.y + shuffle if style.is_2d else -distance_ahead(camera, root))


@kernel
def list_tufts_in_view(
    grass: GrassDrawInputs, groups: GroupRows, view: View, layer: int, numbers: Ints
) -> int:
    """List in `numbers` the tufts that `may_show`, and return how many there are."""
    count, camera, widest = 0, view[0], f32(0.0)
    for patch in range(minimum(len(grass.styles), len(grass.patches))):
        widest = maximum(_margin(grass, patch), widest)
    for first in range(0, len(grass.tufts), GROUP_TUFTS):
        if _in_frustum(camera, groups[index(first // GROUP_TUFTS)], widest):
            for number in range(first, minimum(first + GROUP_TUFTS, len(grass.tufts))):
                numbers[index(count)] = number
                count += may_show(grass, grass.tufts[index(number)], camera, layer)
    return count


@kernel
def update_keys(grass: GrassDrawInputs, view: View, layer: int, numbers: Ints, keys: Ints) -> int:
    """Write 64 keys for each of some tufts. Returns 0 only if `keys` held just those already."""
    camera, differing = copy_record(view[0]), i32(0)
    for place in range(len(numbers)):
        row, tuft = grass.tufts[index(numbers[place])], tuft_at(grass.blades, i64(numbers[place]))
        style, count = copy_record(grass.styles[index(row.patch)]), row.count
        own = int_view(keys, place * BLADES, BLADES)
        for i in range(BLADES):
            is_drawn = (i < count) & (layer_of(tuft, i, style) == layer)
            key = depth_key(tuft, i, style, camera)
            key = key if is_drawn else _NOT_DRAWN
            differing, own[index(i)] = i32(differing | (own[index(i)] ^ key)), key
    return differing


@kernel
def list_keyed(keys: Ints, drawn_keys: Ints, places: Ints) -> int:
    """List the keys of the blades that are drawn, and their places in `keys`, and count them."""
    count = 0
    for place in range(len(keys)):
        drawn_keys[index(count)], places[index(count)] = keys[place], place
        count += keys[place] != _NOT_DRAWN
    return count


class BladeOrder:
    """Sorts each layer's blades. Roots seldom move, so it keeps an order while its keys hold."""

    def __init__(self) -> None:
        self._numbers, self._sorter = np.zeros(0, np.int32), Sorter()
        self._kept: dict[int, tuple[Array, Array]] = {}  # by layer: the keys, and their order

    def of_layer(
        self, grass: GrassDrawInputs, groups: Array, view: Array, layer: int
    ) -> tuple[Array, Array]:
        """The numbers of a layer's tufts in view, and its blades in those, from far to near.

        A blade is given as its tuft's place among those numbers times 64, plus its place there.
        """
        numbers = self._numbers = grown_to(self._numbers, len(grass.tufts))
        numbers = numbers[: list_tufts_in_view(grass, groups, view, layer, numbers)]
        keys, order = self._kept.get(layer, (numbers[:0], numbers[:0]))
        if is_resized := len(keys) != BLADES * len(numbers):
            keys = np.zeros(BLADES * len(numbers), np.int32)
        if update_keys(grass, view, layer, numbers, keys) or is_resized:
            sorter = self._sorter
            sorter.reserve(len(keys))
            count = list_keyed(keys, sorter.keys, sorter.items)
            sorter.sort(count)
            self._kept[layer] = keys, (order := sorter.items[:count].copy())
        return numbers, order
