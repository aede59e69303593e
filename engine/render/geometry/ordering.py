"""Kernels that list the particles to draw, and give them keys for a `Sorter`."""

from tuftfx.render.geometry.look_table import BY_Y, EVERY_LAYER, REVERSED, LookRows
from tuftfx.render.view import View, distance_ahead
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.types import Ints, Record, i32, index
from tuftfx.systems.math.random import derive_key
from tuftfx.systems.math.sort import sortable
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import VISIBLE, StateArray, position_of
from tuftfx.systems.storage.pool import ROWS, PoolArray, get_int, is_stored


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


@equation
def order_key(look: Record, view: Record, place: int, y: float) -> int:
    """What sorts the particles of one rank, as their effect's `order` says. Ties go by birth.

    `place` is higher for a later birth. Where y is up, the view's `turn` is -1.
    """
    if look.order == BY_Y:
        return sortable(view.turn * y + 0.0)  # which leaves no negative zero
    return i32(~place if look.order == REVERSED else 0)


@kernel
def key_by_order(
    pool: PoolArray, states: StateArray, looks: LookRows, view: View,
    keys: Ints, rows: Ints, count: int,
) -> None:  # fmt: skip
    """Give the listed rows the keys of their effects' `order`."""
    for i in range(count):
        look = looks[index(get_int(pool, c.EFFECT, rows[i]))]
        keys[i] = order_key(look, view[0], rows[i], position_of(states, rows[i]).y)


@kernel
def key_by_depth(states: StateArray, view: View, keys: Ints, rows: Ints, count: int) -> None:
    """Give the listed rows keys that put the far ones first."""
    for i in range(count):
        keys[i] = sortable(-distance_ahead(view[0], position_of(states, rows[i])))


@kernel
def key_by_rank_or_layer(
    pool: PoolArray, looks: LookRows, by_layer: bool, keys: Ints, rows: Ints, count: int
) -> None:
    """Give the listed rows their effects' ranks as keys, or the indices of their layers."""
    for i in range(count):
        look = looks[index(get_int(pool, c.EFFECT, rows[i]))]
        keys[i] = look.layer if by_layer else look.rank


@kernel
def list_strands(
    pool: PoolArray, states: StateArray, looks: LookRows, keys: Ints, rows: Ints
) -> int:
    """List the visible rows that strands run through, keyed by their strand, and count them."""
    found = 0
    for row in range(pool[ROWS]):
        look = looks[index(get_int(pool, c.EFFECT, row))]
        if look.is_strand and states[VISIBLE, index(row)] > 0.0:
            keys[found], rows[found] = derive_key(look.group, get_int(pool, c.STRAND, row)), row
            found += 1
    return found
