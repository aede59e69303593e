"""What one invocation paints. Each has a canvas of its own, with room for just its own pieces."""

from typing import Any, NamedTuple

from tuftfx.gpu.row import look_at
from tuftfx.gpu.tufts import Tuft
from tuftfx.render.batches import BATCHES, Canvas, CanvasArrays
from tuftfx.render.blades import Garbs
from tuftfx.render.lawn import Painted, list_blades, paint_blades
from tuftfx.render.looks import Looks
from tuftfx.render.sprites import paint_quad
from tuftfx.render.stage import Stage
from tuftfx.render.strokes import paint_edges
from tuftfx.render.view import View, distance_ahead
from tuftfx.systems.appearance import SHOWN, Moments, moment_of, position_of, take_block
from tuftfx.systems.grass.patches import PatchRows
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import lesser
from tuftfx.systems.kernels.types import Array, Ints, Record, index
from tuftfx.systems.sorting import sortable
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectRows, Numbers
from tuftfx.systems.storage.pool import Particles, get_int
from tuftfx.systems.storage.sources import SourceRows

BLANK = -1
"""The blend of a piece that was not painted."""


class Sheet(NamedTuple):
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
    canvas: CanvasArrays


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


class Scenery(NamedTuple):
    moments: Moments
    effects: EffectRows
    numbers: Numbers
    has_curves: int
    blend: float
    dt: float
    looks: Looks
    new_frames: Ints
    sources: SourceRows


@equation
def _place_on(sheet: Sheet, nth: int) -> int:
    if sheet.places is None:
        return int(sheet.first + nth * sheet.pieces - sheet.start)
    return int(sheet.places[sheet.first + nth] - sheet.start)


@equation
def _is_on(sheet: Sheet, place: int) -> bool:
    return bool(-sheet.pieces < place < sheet.room)


@equation
def _hand_in(sheet: Sheet, place: int) -> None:
    """A piece that was not painted is still zeros, which draw nothing."""
    batches, counts = sheet.canvas[2], sheet.canvas[3]
    for nth in range(sheet.pieces):
        if 0 <= place + nth < sheet.room:
            sheet.out[place + nth] = sheet.canvas[sheet.kind][nth]
            if sheet.blends is not None and counts[sheet.kind]:
                sheet.blends[place + nth] = batches[counts[BATCHES]].blend


@equation
def _take_moment(pool: Particles, it: Scenery, place: int) -> None:
    take_block(
        pool, it.moments, place, 1, it.effects, it.numbers, it.has_curves != 0, it.blend, it.dt
    )


@equation
def _look_of(pool: Particles, it: Scenery) -> Record:
    """A dead row's effect may have gone."""
    return it.looks[index(lesser(get_int(pool, c.EFFECT, 0), len(it.looks) - 1))]


@equation
def key_particle(nth: int, keys: Keys, view: View, pool: Particles, it: Scenery) -> None:
    _take_moment(pool, it, 0)
    look, item = _look_of(pool, it), keys.first + nth
    keys.marks[item] = it.moments[SHOWN, 0] > 0.0 and keys.lowest <= look.rank <= keys.highest
    keys.ranks[item] = look.rank - keys.lowest
    if keys.depths is not None:
        keys.depths[item] = sortable(-distance_ahead(view[0], position_of(it.moments, 0)))
        keys.layers[item] = look.layer - keys.first_layer


@equation
def paint_particle(nth: int, sheet: Sheet, pool: Particles, it: Scenery) -> None:
    place = _place_on(sheet, nth)
    if not _is_on(sheet, place):
        return
    _take_moment(pool, it, 0)
    look = _look_of(pool, it)
    if it.moments[SHOWN, 0] > 0.0:
        quads, vertices, batches, counts, frames, view = sheet.canvas
        canvas = Canvas(quads, vertices, batches, counts, frames, view[0])
        stage = Stage(pool, it.effects, it.moments, it.new_frames, it.blend)
        paint_quad(canvas, stage, look, it.sources, 0, moment_of(it.moments, 0))
    _hand_in(sheet, place)


@equation
def paint_edge(
    nth: int, sheet: Sheet, pool: Particles, it: Scenery, edges: Array, solid: int, layer: int,
    own_edge: Array, styles: Array,
) -> None:  # fmt: skip
    place = _place_on(sheet, nth)
    if not _is_on(sheet, place):
        return
    for end in (1, 0):
        look_at(edges[nth, end])
        _take_moment(pool, it, end)
        own_edge[0, end] = end
    tables = (pool, it.effects, it.moments, it.looks)
    paint_edges(*sheet.canvas, *tables, solid, layer, own_edge, styles)
    _hand_in(sheet, place)


class Meadow(NamedTuple):
    """`keys` and `slots` are room for `list_blades`, and `others` are no particles."""

    patches: PatchRows
    garbs: Garbs
    layer: int
    blend: float
    keys: Ints
    slots: Ints
    others: Painted


@equation
def _is_listed(view: View, tuft: Tuft, it: Meadow) -> bool:
    blades, rows = tuft
    return list_blades(blades, rows, it.patches, it.garbs, view, it.layer, it.keys, it.slots) > 0


@equation
def key_blade(nth: int, keys: Keys, view: View, tuft: Tuft, it: Meadow) -> None:
    item = keys.first + nth
    keys.marks[item] = _is_listed(view, tuft, it)
    keys.ranks[item], keys.depths[item], keys.layers[item] = 0, it.keys[0], 0


@equation
def paint_blade(nth: int, sheet: Sheet, tuft: Tuft, it: Meadow) -> None:
    place = _place_on(sheet, nth)
    if not _is_on(sheet, place):
        return
    if _is_listed(sheet.canvas[5], tuft, it):
        first: Any = (0,)
        paint_blades(*sheet.canvas, *it.others, *tuft, it.patches, it.garbs, first, 1, it.blend)
    _hand_in(sheet, place)
