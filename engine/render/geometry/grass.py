"""Chooses the blades in view, sorts them, and adds them to the batches, among any particles."""

from typing import NamedTuple

import numpy as np

from tuftfx.render.geometry.batches import QUADS, ROW_TYPES, BatchWriter, Primitives, reserve
from tuftfx.render.geometry.blade_styles import POSED, BladeStyles, BladeStyleTable
from tuftfx.render.geometry.blades import add_bent_blade, add_posed_blade, read_blade
from tuftfx.render.view import View, box_in_frustum, distance_ahead, project
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patch_instance import GrassStorage
from tuftfx.systems.grass.storage.patches import PatchRows
from tuftfx.systems.grass.storage.tufts import BLADES, TuftRows, get, get_vec, tuft_at
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.types import Floats, Ints, f32, i64, index
from tuftfx.systems.math.sort import Sorter, sortable
from tuftfx.systems.math.vectors import largest_axis, read_vec


class GrassDrawInputs(NamedTuple):
    """The tables that drawing blades reads. `styles` has a row for each of `patches`."""

    blades: Floats
    tufts: TuftRows
    patches: PatchRows
    styles: BladeStyles


NO_PARTICLES = Primitives._make(np.zeros(0, dtype) for dtype in ROW_TYPES)


@kernel
def list_blades(grass: GrassDrawInputs, view: View, layer: int, keys: Ints, slots: Ints) -> int:
    """List the slots of a layer's blades whose tufts are in view, and return their number.

    Each has a key that puts the far ones first. In 2D those are the ones higher up.
    """
    count, camera = 0, view[0]
    for number in range(len(grass.tufts)):
        row = grass.tufts[number]
        if not row.count:  # its patch may have gone before it was ever given a style
            continue
        style = grass.styles[index(row.patch)]
        if style.layer != layer and style.front_layer != layer:
            continue
        scale = read_vec(grass.patches[index(row.patch)].placed.scale)
        margin = style.max_width * largest_axis(scale)
        if not box_in_frustum(camera, read_vec(row.low) - margin, read_vec(row.high) + margin):
            continue
        tuft = tuft_at(grass.blades, number)
        for i in range(row.count):
            root, chance = get_vec(tuft, t.ROOT, i), get(tuft, t.RANDOM, i)
            nearness = root.y + chance * 1e-3 * get(tuft, t.LENGTH, i)  # which shuffles a level row
            key = nearness if style.is_2d else -distance_ahead(camera, root)
            keys[index(count)], slots[index(count)] = sortable(key), number * BLADES + i
            in_front = (root.y > style.front_from) | (1.0 - chance <= style.front_fraction)
            count += (style.front_layer if in_front else style.layer) == layer
    return count


@equation
def _add_beyond(
    writer: BatchWriter, particles: Primitives, batch: int, done: int, depth: float
) -> tuple[int, int]:
    """Copy in the particles beyond `depth`, from `done` rows into `batch`. Returns both again."""
    quads, vertices, batches = particles
    while batch < len(batches):
        run = batches[index(batch)]
        first, size = run.first + done, 1 if run.kind == QUADS else 3
        if done >= run.count:
            batch, done = batch + 1, 0
            continue
        if (quads[first].depth if size == 1 else vertices[first].depth) < depth:
            break
        slot = reserve(writer, i64(run.kind), run.blend, size)
        if size == 1 and slot < len(writer.quads):
            writer.quads[index(slot)] = quads[first]
        for nth in range(size if size == 3 and slot + size <= len(writer.vertices) else 0):
            writer.vertices[index(slot + nth)] = vertices[first + nth]
        done += size
    return batch, done


@kernel
def add_blades(
    writer: BatchWriter, grass: GrassDrawInputs, particles: Primitives, slots: Ints, count: int,
    step_fraction: float,
) -> None:  # fmt: skip
    """Add the blades in the first `count` of `slots`, with `particles` between them by depth."""
    batch = done = 0
    for nth in range(count):
        number, i = index(slots[nth]) // index(BLADES), i64(slots[nth] & (BLADES - 1))
        row = grass.tufts[number]
        style, travels = grass.styles[index(row.patch)], grass.patches[index(row.patch)].motion > 0
        fraction = f32(step_fraction) if row.calm < t.CALM_TO_SLEEP or travels else 1.0
        blade = read_blade(tuft_at(grass.blades, i64(number)), i, fraction, travels)
        if batch < len(particles.batches):
            depth = project(writer.camera[0], blade.plane.root).depth
            batch, done = _add_beyond(writer, particles, batch, done, depth)
        if style.mode == POSED:
            add_posed_blade(writer, style, blade)
        else:
            add_bent_blade(writer, style, blade)
    _add_beyond(writer, particles, batch, done, -2.0)


class GrassBatcher:
    """Builds the primitives of one world's blades."""

    def __init__(self, styles: BladeStyleTable) -> None:
        self._styles, self._drawn = styles, Sorter()

    def add(
        self, writer: BatchWriter, storage: GrassStorage, layer: int, particles: Primitives,
        step_fraction: float,
    ) -> None:  # fmt: skip
        """Add a layer's blades from far to near, with `particles` between them."""
        tufts, drawn = storage.tufts, self._drawn
        grass = GrassDrawInputs(tufts.blades, tufts.rows, storage.patches.rows, self._styles.rows)
        drawn.reserve(BLADES * len(tufts.rows) + 1)
        count = list_blades(grass, writer.camera, layer, drawn.keys, drawn.items)
        drawn.sort(count)
        add_blades(writer, grass, particles, drawn.items, count, step_fraction)
