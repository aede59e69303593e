"""What one invocation paints. Each has a canvas of its own, with room for just its own pieces."""

from typing import Any, NamedTuple

from tuftfx.compute.simulation.row import select_row
from tuftfx.compute.simulation.tufts import Tuft
from tuftfx.render.geometry.batches import BATCHES, BatchArrays, BatchWriter
from tuftfx.render.geometry.blades import BladeStyles
from tuftfx.render.geometry.grass import Painted, list_blades, paint_blades
from tuftfx.render.geometry.look_table import Looks
from tuftfx.render.geometry.particle_inputs import ParticleDrawInputs
from tuftfx.render.geometry.particle_kernels import paint_edges
from tuftfx.render.geometry.sprites import paint_quad
from tuftfx.render.view import View, distance_ahead
from tuftfx.systems.grass.storage.patches import PatchRows
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.kernels.types import Array, Ints, Record, index
from tuftfx.systems.math.sort import sortable
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import (
    VISIBLE,
    StateArray,
    interpolate_block,
    position_of,
    state_of,
)
from tuftfx.systems.storage.effects import EffectRows, Numbers
from tuftfx.systems.storage.pool import PoolArray, get_int
from tuftfx.systems.storage.sources import SourceRows

BLANK = -1
"""The blend of a piece that was not painted."""


class OutputBuffer(NamedTuple):
    """`room` places, from `start` in the drawing order, for the pieces of one kind.

    Item n has `pieces` of them. If `places` is None, they are from `first` + n * `pieces`.
    Otherwise they are from `places[first + n]`. Unless `blends` is None, it notes each piece's.
    """

    out: Array
    blends: Any
    kind: Any
    start: int
    room: int
    places: Any
    first: int
    pieces: Any
    canvas: BatchArrays


class Keys(NamedTuple):
    """For items from `first` on: whether each is drawn, and what it is sorted by.

    The ranks from `lowest` to `highest` are drawn. Keys count from `lowest` and `first_layer`.
    """

    marks: Ints
    ranks: Ints
    depths: Ints
    layers: Ints
    first: int
    lowest: int
    highest: int
    first_layer: int


class ParticleInputs(NamedTuple):
    states: StateArray
    effects: EffectRows
    numbers: Numbers
    has_curves: int
    step_fraction: float
    dt: float
    looks: Looks
    new_frames: Ints
    sources: SourceRows


@equation
def _place_on(sheet: OutputBuffer, nth: int) -> int:
    if sheet.places is None:
        return int(sheet.first + nth * sheet.pieces - sheet.start)
    return int(sheet.places[sheet.first + nth] - sheet.start)


@equation
def _is_on(sheet: OutputBuffer, place: int) -> bool:
    return bool(-sheet.pieces < place < sheet.room)


@equation
def _hand_in(sheet: OutputBuffer, place: int) -> None:
    """A piece that was not painted is still zeros, which draw nothing."""
    batches, counts = sheet.canvas[2], sheet.canvas[3]
    for nth in range(sheet.pieces):
        if 0 <= place + nth < sheet.room:
            sheet.out[place + nth] = sheet.canvas[sheet.kind][nth]
            if sheet.blends is not None and counts[sheet.kind]:
                sheet.blends[place + nth] = batches[counts[BATCHES]].blend


@equation
def _take_moment(pool: PoolArray, it: ParticleInputs, place: int) -> None:
    interpolate_block(
        pool,
        it.states,
        place,
        1,
        it.effects,
        it.numbers,
        it.has_curves != 0,
        it.step_fraction,
        it.dt,
    )


@equation
def _look_of(pool: PoolArray, it: ParticleInputs) -> Record:
    """A dead row's effect may have gone."""
    return it.looks[index(minimum(get_int(pool, c.EFFECT, 0), len(it.looks) - 1))]


@equation
def key_particle(nth: int, keys: Keys, view: View, pool: PoolArray, it: ParticleInputs) -> None:
    _take_moment(pool, it, 0)
    look, item = _look_of(pool, it), keys.first + nth
    keys.marks[item] = it.states[VISIBLE, 0] > 0.0 and keys.lowest <= look.rank <= keys.highest
    keys.ranks[item] = look.rank - keys.lowest
    if keys.depths is not None:
        keys.depths[item] = sortable(-distance_ahead(view[0], position_of(it.states, 0)))
        keys.layers[item] = look.layer - keys.first_layer


@equation
def paint_particle(nth: int, sheet: OutputBuffer, pool: PoolArray, it: ParticleInputs) -> None:
    place = _place_on(sheet, nth)
    if not _is_on(sheet, place):
        return
    _take_moment(pool, it, 0)
    look = _look_of(pool, it)
    if it.states[VISIBLE, 0] > 0.0:
        quads, vertices, batches, counts, frames, view = sheet.canvas
        canvas = BatchWriter(quads, vertices, batches, counts, frames, view[0])
        stage = ParticleDrawInputs(pool, it.effects, it.states, it.new_frames, it.step_fraction)
        paint_quad(canvas, stage, look, it.sources, 0, state_of(it.states, 0))
    _hand_in(sheet, place)


@equation
def paint_edge(
    nth: int, sheet: OutputBuffer, pool: PoolArray, it: ParticleInputs, edges: Array, solid: int, layer: int,
    own_edge: Array, styles: Array,
) -> None:  # fmt: skip
    place = _place_on(sheet, nth)
    if not _is_on(sheet, place):
        return
    for end in (1, 0):
        select_row(edges[nth, end])
        _take_moment(pool, it, end)
        own_edge[0, end] = end
    tables = (pool, it.effects, it.states, it.looks)
    paint_edges(*sheet.canvas, *tables, solid, layer, own_edge, styles)
    _hand_in(sheet, place)


class GrassInputs(NamedTuple):
    """`keys` and `slots` are room for `list_blades`, and `others` are no particles."""

    patches: PatchRows
    blade_styles: BladeStyles
    layer: int
    step_fraction: float
    keys: Ints
    slots: Ints
    others: Painted


@equation
def _is_listed(view: View, tuft: Tuft, it: GrassInputs) -> bool:
    blades, rows = tuft
    return (
        list_blades(blades, rows, it.patches, it.blade_styles, view, it.layer, it.keys, it.slots)
        > 0
    )


@equation
def key_blade(nth: int, keys: Keys, view: View, tuft: Tuft, it: GrassInputs) -> None:
    item = keys.first + nth
    keys.marks[item] = _is_listed(view, tuft, it)
    keys.ranks[item], keys.depths[item], keys.layers[item] = 0, it.keys[0], 0


@equation
def paint_blade(nth: int, sheet: OutputBuffer, tuft: Tuft, it: GrassInputs) -> None:
    place = _place_on(sheet, nth)
    if not _is_on(sheet, place):
        return
    if _is_listed(sheet.canvas[5], tuft, it):
        first: Any = (0,)
        paint_blades(
            *sheet.canvas,
            *it.others,
            *tuft,
            it.patches,
            it.blade_styles,
            first,
            1,
            it.step_fraction,
        )
    _hand_in(sheet, place)
