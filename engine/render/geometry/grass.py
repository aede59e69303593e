"""Chooses the blades that can be seen, orders them, and paints them among the particles."""

import math
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from tuftfx.render.atlas import Atlas, Frames
from tuftfx.render.blade_atlas import MAX_POSED_SIZE
from tuftfx.render.geometry.batches import (
    BATCH,
    CRISP,
    HARD_EDGED,
    QUAD,
    QUADS,
    VERTEX,
    BatchArrays,
    Batches,
    BatchWriter,
    Quads,
    Vertices,
    claim,
)
from tuftfx.render.geometry.blades import (
    BLADE_STYLE,
    PLAIN,
    POSED,
    STRIP,
    BladeStyles,
    paint_bent,
    paint_posed,
    shown_blade,
)
from tuftfx.render.geometry.look_table import style_of
from tuftfx.render.view import View, distance_ahead, project, sees_box
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patch_instance import PatchInstance
from tuftfx.systems.grass.storage.patches import PatchRows
from tuftfx.systems.grass.storage.tufts import (
    BLADES,
    CALM_TO_SLEEP,
    TuftRows,
    get,
    get_vec,
    tuft_at,
)
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.types import Floats, Ints, Longs, f32, i64, index
from tuftfx.systems.math.sort import Sorter, sortable
from tuftfx.systems.math.vectors import largest_axis, read_vec
from tuftfx.systems.storage.heap import grown_to, set_fields


class Painted(NamedTuple):
    """A layer's particles, from far to near, lifted out so that blades can go between them."""

    quads: Quads
    vertices: Vertices
    batches: Batches


NO_PARTICLES = Painted(np.zeros(0, QUAD), np.zeros(0, VERTEX), np.zeros(0, BATCH))


@kernel
def list_blades(
    blades: Floats, tufts: TuftRows, patches: PatchRows, blade_styles: BladeStyles, view: View, layer: int,
    keys: Ints, slots: Ints,
) -> int:  # fmt: skip
    """Each has a key that puts the far ones first. In 2D those are the ones higher up."""
    count, camera = 0, view[0]
    for number in range(len(tufts)):
        row = tufts[number]
        if not row.count:  # its patch may have gone before it was ever given a garb
            continue
        blade_style = blade_styles[index(row.patch)]
        if blade_style.layer != layer and blade_style.front_layer != layer:
            continue
        margin = blade_style.widest * largest_axis(read_vec(patches[index(row.patch)].placed.scale))
        if not sees_box(camera, read_vec(row.low) - margin, read_vec(row.high) + margin):
            continue
        tuft = tuft_at(blades, number)
        for i in range(row.count):
            root, chance = get_vec(tuft, t.ROOT, i), get(tuft, t.CHANCE, i)
            nearness = root.y + chance * 1e-3 * get(tuft, t.LENGTH, i)  # which shuffles a level row
            keys[index(count)] = sortable(
                nearness if blade_style.is_flat else -distance_ahead(camera, root)
            )
            slots[index(count)] = number * BLADES + i
            in_front = (root.y > blade_style.front_from) | (1.0 - chance <= blade_style.front_share)
            count += (blade_style.front_layer if in_front else blade_style.layer) == layer
    return count


@equation
def _put_back(
    canvas: BatchWriter, others: Painted, batch: int, done: int, depth: float
) -> tuple[int, int]:
    """Paint the particles beyond `depth`, from `done` into a batch. Says how far it got."""
    while batch < len(others.batches):
        run = others.batches[index(batch)]
        first, size = run.first + done, 1 if run.kind == QUADS else 3
        if done >= run.count:
            batch, done = batch + 1, 0
            continue
        if (others.quads[first].depth if size == 1 else others.vertices[first].depth) < depth:
            break
        place = claim(canvas, i64(run.kind), run.blend, size)
        if size == 1 and place < len(canvas.quads):
            canvas.quads[index(place)] = others.quads[first]
        for nth in range(size if size == 3 and place + size <= len(canvas.vertices) else 0):
            canvas.vertices[index(place + nth)] = others.vertices[first + nth]
        done += size
    return batch, done


@kernel
def paint_blades(
    quads: Quads, vertices: Vertices, batches: Batches, counts: Longs, frames: Frames, view: View,
    other_quads: Quads, other_vertices: Vertices, other_batches: Batches,
    blades: Floats, tufts: TuftRows, patches: PatchRows, blade_styles: BladeStyles, slots: Ints, count: int,
    blend: float,
) -> None:  # fmt: skip
    canvas = BatchWriter(quads, vertices, batches, counts, frames, view[0])
    others, batch, done = Painted(other_quads, other_vertices, other_batches), 0, 0
    for nth in range(count):
        number, i = index(slots[nth]) // index(BLADES), i64(slots[nth] & (BLADES - 1))
        row = tufts[number]
        blade_style, travels = blade_styles[index(row.patch)], patches[index(row.patch)].motion > 0
        share = f32(blend) if row.calm < CALM_TO_SLEEP or travels else 1.0
        blade = shown_blade(tuft_at(blades, i64(number)), i, share, travels)
        if batch < len(other_batches):
            depth = project(view[0], blade.plane.root).depth
            batch, done = _put_back(canvas, others, batch, done, depth)
        if blade_style.mode == POSED:
            paint_posed(canvas, blade_style, blade)
        else:
            paint_bent(canvas, blade_style, blade)
    _put_back(canvas, others, batch, done, -2.0)


class GrassBatcher:
    """Follows one world's patches.

    Attributes:
        blade_styles: How each patch is drawn, by its number.
        layers: A number for each layer that has grass, in the order of first use.
        textures: The atlas keys in use.
    """

    def __init__(self) -> None:
        self.layers: dict[str | int, int] = {}
        self.textures: set[Hashable] = set()
        self.blade_styles, self._order = np.zeros(0, BLADE_STYLE), Sorter()
        self._revision = 0
        self._dressed: dict[int, tuple[int, Hashable]] = {}

    def follow(self, grass: Grass, atlas: Atlas) -> bool:
        """Says whether the textures in use changed. What is assigned shows at once."""
        grass.show_assigned()
        if self._revision == grass.revision:
            return False
        self.blade_styles = grown_to(self.blade_styles, grass.storage.patches.used)
        patches = [instance.component for instance in grass.instances.values()]
        names = (name for it in patches for name in (it.layer, it.front_layer) if name is not None)
        layers = {name: place for place, name in enumerate(dict.fromkeys(names))}
        earlier = self._dressed if layers == self.layers else {}
        self._dressed, self.layers = {}, layers
        for entity, instance in grass.instances.items():
            if earlier.get(entity, (0,))[0] != instance.revision:
                key = self._dress(instance, atlas, grass.sim.dims)
                earlier[entity] = (instance.revision, key)
            self._dressed[entity] = earlier[entity]
        self._revision = grass.revision
        textures, self.textures = self.textures, {key for _, key in self._dressed.values()}
        return textures != self.textures

    def paint(
        self, grass: Grass, canvas: BatchArrays, layer: Any, blend: float, others: Painted
    ) -> None:
        storage, order = grass.storage, self._order
        tables = (storage.tufts.blades, storage.tufts.rows, storage.patches.rows, self.blade_styles)
        order.reserve(BLADES * len(storage.tufts.rows) + 1)
        count = list_blades(*tables, canvas[-1], self.layers[layer], order.keys, order.items)
        order.sort(count)
        paint_blades(*canvas, *others, *tables, order.items, count, blend)

    def _dress(self, instance: PatchInstance, atlas: Atlas, dims: int) -> Hashable:
        """Fill a patch's row, and return the atlas key of its frames."""
        it, mode, first = instance.component, PLAIN, 0
        images: Any = it.textures
        is_small = all(max(image.pixels.shape[:2]) <= MAX_POSED_SIZE for image in images)
        if images and it.crisp and is_small and dims == 2 and it.width is None:
            mode, first = POSED, atlas.poses_for((images, POSED), images)
        elif images:  # a strip's texture runs along its x
            turned = [image.pixels.transpose(1, 0, 2) for image in images]
            mode, first = STRIP, atlas.frames_for((images, STRIP), lambda: turned)[0]
        has_line = it.front_from is not None
        set_fields(
            self.blade_styles, instance.number,
            mode=mode, style=style_of("alpha", (CRISP | HARD_EDGED) * it.crisp), first_frame=first,
            images=len(images), widest=instance.widest, is_flat=dims == 2,
            layer=self.layers[it.layer],
            front_layer=self.layers[it.layer if it.front_layer is None else it.front_layer],
            front_from=it.front_from if has_line else math.inf,
            front_share=0 if has_line else it.front_share,
        )  # fmt: skip
        return (images, mode)
