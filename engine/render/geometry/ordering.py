"""Kernels that list the particles to draw, and give them keys for a `Sorter`."""

from tuftfx.render.geometry.look_table import EVERY_LAYER, LookRows
from tuftfx.render.geometry.ribbons import NO_LINK
from tuftfx.render.view import View, distance_ahead
from tuftfx.systems.kernels import kernel
from tuftfx.systems.kernels.types import Ints, index
from tuftfx.systems.math.random import derive_key
from tuftfx.systems.math.sort import sortable
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import VISIBLE, StateArray, position_of
from tuftfx.systems.storage.pool import PoolArray, get_int, is_stored


@kernel
def list_drawn(
    pool: PoolArray, states: StateArray, looks: LookRows, layer: int, first: int, last: int,
    keys: Ints, rows: Ints,
) -> int:  # fmt: skip
    """List a layer's visible rows, of those from `first` up to `last`, keyed by their ranks.

    They are in birth order. The list starts at `first`, and this returns its end.
    """
    end = first
    if not is_stored(pool, c.EFFECT):  # they all have one look
        only = looks[index(get_int(pool, c.EFFECT, 0))]
        rank, is_chosen = only.rank, (layer == EVERY_LAYER) | (only.layer == layer)
        for row in range(first, last if is_chosen else first):
            keys[index(end)], rows[index(end)] = rank, row
            end += states[VISIBLE, index(row)] > 0.0
        return end
    for row in range(first, last):
        look = looks[index(get_int(pool, c.EFFECT, row))]
        keys[index(end)], rows[index(end)] = look.rank, row
        is_chosen = (layer == EVERY_LAYER) | (look.layer == layer)
        end += is_chosen & (states[VISIBLE, index(row)] > 0.0)
    return end


@kernel
def key_by_depth(states: StateArray, view: View, keys: Ints, rows: Ints, count: int) -> None:
    """Give the listed rows keys that put the far ones first."""
    for i in range(count):
        keys[i] = sortable(-distance_ahead(view[0], position_of(states, rows[i])))


@kernel
def key_by_layer(pool: PoolArray, looks: LookRows, keys: Ints, rows: Ints, count: int) -> None:
    """Give the listed rows the indices of their layers as keys."""
    for i in range(count):
        keys[i] = looks[index(get_int(pool, c.EFFECT, rows[i]))].layer


@kernel
def list_strands(
    pool: PoolArray, looks: LookRows, drawn: Ints, count: int, keys: Ints, rows: Ints
) -> int:
    """List the drawn rows that strands run through, with a key for each strand, and count them."""
    found = 0
    for i in range(count):
        look = looks[index(get_int(pool, c.EFFECT, drawn[i]))]
        if look.is_strand:
            keys[found] = derive_key(look.rank, get_int(pool, c.STRAND, drawn[i]))
            rows[found] = drawn[i]
            found += 1
    return found


@kernel
def link_strands(keys: Ints, rows: Ints, count: int, links: Ints) -> None:
    """With the rows sorted by key, note each one's older and newer neighbour."""
    for i in range(count):
        older = rows[i - 1] if i > 0 and keys[i - 1] == keys[i] else NO_LINK
        newer = rows[i + 1] if i + 1 < count and keys[i + 1] == keys[i] else NO_LINK
        links[2 * rows[i]], links[2 * rows[i] + 1] = older, newer
