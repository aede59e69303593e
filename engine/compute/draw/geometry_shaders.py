"""The compute shaders that turn particles, spring edges and blades into quads or triangles.

One invocation handles one item. A `key_` shader says whether it is drawn and what it is sorted by.
A `build_` shader runs the CPU's own equations on a `BatchWriter` of its own, with room for just
that item, and then copies the result to the item's place in the output.
"""

from typing import NamedTuple

from tuftfx.compute.device.calls import OVERRIDES
from tuftfx.compute.draw.among_blades import blade_place, particle_place
from tuftfx.compute.simulation.row import select_row
from tuftfx.compute.simulation.tufts import Tuft
from tuftfx.render.atlas import want_level
from tuftfx.render.geometry.batches import BATCHES, TRIANGLE, VERTICES, BatchWriter
from tuftfx.render.geometry.bent_blades import add_bent_blade
from tuftfx.render.geometry.blade_order import depth_key, layer_of, may_show
from tuftfx.render.geometry.blade_styles import POSED, BladeStyles
from tuftfx.render.geometry.blades import GrassDrawInputs, blade_in_tuft
from tuftfx.render.geometry.look_table import LookRows
from tuftfx.render.geometry.looks import LOOKS
from tuftfx.render.geometry.ordering import order_key
from tuftfx.render.geometry.owners import place_on_owner
from tuftfx.render.geometry.particle_inputs import ParticleDrawInputs
from tuftfx.render.geometry.particle_kernels import add_edges
from tuftfx.render.geometry.posed_blades import add_pose, pose_of
from tuftfx.render.view import View, distance_ahead
from tuftfx.systems.grass.storage.patches import PatchRows
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.kernels.types import Array, Ints, Record, i32, index
from tuftfx.systems.math.sort import sortable
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import VISIBLE, interpolate_block, position_of
from tuftfx.systems.storage.pool import get_int

NO_BLEND = -1
"""The blend of a row of the output that nothing was built in."""

_add_particle = LOOKS.dispatcher(on_gpu=True)

# A shader cannot write to the atlas's tables, so every level is there before it runs.
OVERRIDES[want_level] = lambda *arguments: None


class OutputBuffer(NamedTuple):
    """Where a dispatch puts its primitives, as one QUAD row each.

    Attributes:
        rows: Holds `length` of the draw's primitives, from `start` in the drawing order.
        blends: Unless it is None, it takes the blend of each row.
        vertices: Unless it is None, it has room for a triangle for each row, from `first_vertex`.
        places: Item n starts at `places[first + n]` or, if this is None, at `first + n * size`.
        size: How many rows each item has.
        writer: The invocation's own.
    """

    rows: Array
    blends: Ints | None
    vertices: Array | None
    first_vertex: int
    start: int
    length: int
    places: Ints | None
    first: int
    size: int
    writer: BatchWriter


class SortKeys(NamedTuple):
    """Where a dispatch notes, for items from `first` on, whether each is drawn, and its keys.

    The ranks from `min_rank` to `max_rank` are drawn. Keys count from `min_rank` and `min_layer`.
    `depths` and `layers` are None unless the sort is by depth. `orders` is None unless some
    effect has an `order`. `births` is None unless the CPU and the GPU share a rank.
    `built` is empty unless the CPU's primitives go among blades, and then has their keys.
    """

    marks: Ints
    births: Ints | None
    orders: Ints | None
    ranks: Ints
    depths: Ints
    layers: Ints
    first: int
    min_rank: int
    max_rank: int
    min_layer: int
    built: Array


class ParticleInputs(NamedTuple):
    """What a shader needs to work out a particle's state at the drawn time, and to draw it.

    `next_id` is above every particle's id, which may have wrapped.
    """

    draw: ParticleDrawInputs
    looks: LookRows
    has_curves: int
    next_id: int
    step_fraction: float
    dt: float


class EdgeInputs(NamedTuple):
    """The pairs of rows to join, and the rest of `add_edges`'s arguments.

    `own_edge` and `own_style` are the invocation's own, with one row each to work in.
    """

    edges: Array
    layer: int
    own_edge: Array
    own_style: Array


class BuiltInputs(NamedTuple):
    """Primitives that the CPU built: the `rows` and `blends` of `CpuPrimitives`, and their keys."""

    rows: Array
    blends: Ints
    keys: Array


class GrassInputs(NamedTuple):
    """What a shader needs to draw a blade."""

    patches: PatchRows
    styles: BladeStyles
    layer: int
    step_fraction: float


@equation
def _first_row(output: OutputBuffer, nth: int) -> int:
    """Where an item starts in the output, which may be outside it."""
    if output.places is None:
        return int(output.first + nth * output.size - output.start)
    return int(output.places[output.first + nth] - output.start)


@equation
def _overlaps(output: OutputBuffer, first: int) -> bool:
    return bool(-output.size < first < output.length)


@equation
def _copy_out(output: OutputBuffer, first: int) -> None:
    """Copy an item's rows to the output. Those that were not built are zeros, and draw nothing."""
    writer = output.writer
    for nth in range(output.size):
        row = first + nth
        if 0 <= row < output.length:
            output.rows[row] = writer.quads[nth]
            if output.vertices is not None and 3 * nth < writer.counts[VERTICES]:
                paint, vertex = output.rows[row].paint, output.first_vertex + 3 * row
                paint.flags, paint.first_texel = TRIANGLE, vertex
                for corner in range(3):
                    output.vertices[vertex + corner] = writer.vertices[3 * nth + corner]
            if output.blends is not None and writer.counts[BATCHES]:
                output.blends[row] = writer.batches[writer.counts[BATCHES]].blend


@equation
def _interpolate(inputs: ParticleInputs, slot: int) -> None:
    """Work out the selected row's state, into a slot of the invocation's own `states`."""
    draw, _, has_curves, _, step_fraction, dt = inputs
    pool, effects, keys, states = draw.pool, draw.effects, draw.keys, draw.states
    interpolate_block(pool, states, slot, 1, effects, keys, has_curves != 0, step_fraction, dt)
    if len(draw.tracks):
        place_on_owner(pool, draw.sources, draw.tracks, states, slot, step_fraction)


@equation
def _look_of(inputs: ParticleInputs) -> Record:
    slot = get_int(inputs.draw.pool, c.EFFECT, 0)
    return inputs.looks[index(minimum(slot, len(inputs.looks) - 1))]  # a dead row's may have gone


@equation
def key_particle(nth: int, keys: SortKeys, view: View, inputs: ParticleInputs) -> None:
    _interpolate(inputs, 0)
    look, item, states = _look_of(inputs), keys.first + nth, inputs.draw.states
    keys.marks[item] = states[VISIBLE, 0] > 0.0 and keys.min_rank <= look.rank <= keys.max_rank
    keys.ranks[item] = look.rank - keys.min_rank
    birth = i32(get_int(inputs.draw.pool, c.ID, 0) - inputs.next_id)
    if keys.births is not None:
        keys.births[item] = birth
    order = order_key(look, view[0], birth, position_of(states, 0).y)
    if keys.orders is not None:
        keys.orders[item] = order
    if keys.depths is not None:
        depth = keys.depths[item] = sortable(-distance_ahead(view[0], position_of(states, 0)))
        place = particle_place(keys.built, depth, look.rank, order, birth)
        keys.layers[item] = look.layer - keys.min_layer + place


@equation
def build_particle(nth: int, output: OutputBuffer, inputs: ParticleInputs) -> None:
    first, draw = _first_row(output, nth), inputs.draw
    if _overlaps(output, first):
        _interpolate(inputs, 0)
        if draw.states[VISIBLE, 0] > 0.0:
            _add_particle(output.writer, draw, _look_of(inputs), 0, inputs.step_fraction)
        _copy_out(output, first)


@equation
def key_built(nth: int, keys: SortKeys, view: View, built: BuiltInputs) -> None:
    item, own = keys.first + nth, built.keys[nth]
    keys.marks[item], keys.ranks[item] = 1, own.rank - keys.min_rank
    if keys.births is not None:
        keys.births[item] = own.birth
    if keys.orders is not None:
        keys.orders[item] = own.order
    if keys.depths is not None:
        keys.depths[item], keys.layers[item] = own.depth, own.layer - keys.min_layer


@equation
def copy_built(nth: int, output: OutputBuffer, built: BuiltInputs) -> None:
    first = _first_row(output, nth)
    if _overlaps(output, first):
        output.rows[first] = built.rows[nth]
        if output.blends is not None:
            output.blends[first] = built.blends[nth]


@equation
def build_edge(nth: int, output: OutputBuffer, inputs: ParticleInputs, grid: EdgeInputs) -> None:
    first, (edges, layer, edge, style) = _first_row(output, nth), grid
    if _overlaps(output, first):
        for end in (1, 0):  # which leaves the first end selected, for its look
            select_row(edges[nth, end])
            _interpolate(inputs, end)
            edge[0, end] = end
        add_edges(output.writer, inputs.draw, inputs.looks, layer, edge, style)
        _copy_out(output, first)


@equation
def _draw_inputs(tuft: Tuft, inputs: GrassInputs) -> GrassDrawInputs:
    patches, styles, _, step_fraction = inputs
    return GrassDrawInputs(tuft.blades, tuft.rows, patches, styles, step_fraction)


@equation
def _is_drawn(camera: Record, tuft: Tuft, inputs: GrassInputs) -> bool:
    row = tuft.rows[0]
    if not may_show(_draw_inputs(tuft, inputs), row, camera, inputs.layer):
        return False
    return layer_of(tuft.blades, 0, inputs.styles[row.patch]) == inputs.layer


@equation
def key_blade(nth: int, keys: SortKeys, view: View, tuft: Tuft, inputs: GrassInputs) -> None:
    item, is_drawn = keys.first + nth, _is_drawn(view[0], tuft, inputs)
    keys.marks[item], keys.ranks[item], keys.depths[item], keys.layers[item] = is_drawn, 0, 0, 0
    if is_drawn:
        depth = depth_key(tuft.blades, 0, inputs.styles[tuft.rows[0].patch], view[0])
        keys.depths[item] = depth + 1  # it goes over a particle that is level with it
        keys.layers[item] = blade_place(keys.built, view[0], tuft.blades, depth)


@equation
def build_blade(nth: int, output: OutputBuffer, tuft: Tuft, inputs: GrassInputs) -> None:
    first, writer = _first_row(output, nth), output.writer
    if _overlaps(output, first):
        if _is_drawn(writer.camera[0], tuft, inputs):
            style = inputs.styles[tuft.rows[0].patch]
            blade = blade_in_tuft(_draw_inputs(tuft, inputs), 0, 0)
            if style.mode == POSED:
                add_pose(writer, style, pose_of(writer.camera[0], style, blade))
            else:
                add_bent_blade(writer, style, blade)
        _copy_out(output, first)
