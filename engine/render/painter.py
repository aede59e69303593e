"""Turns a world into batches. It never changes the simulation."""

from typing import Any

import numpy as np

from tuftfx.components import checks
from tuftfx.components.data import named
from tuftfx.components.effect import layer_name
from tuftfx.render import ordering
from tuftfx.render.atlas import Atlas
from tuftfx.render.batches import (
    CRISP,
    HARD_EDGED,
    QUAD,
    STYLE,
    VERTEX,
    CanvasArrays,
    empty_batches,
)
from tuftfx.render.camera import VIEW, view_of
from tuftfx.render.lawn import NO_PARTICLES, Lawn, Painted
from tuftfx.render.looks import (
    STRAND,
    LookTable,
    in_drawing_order,
    style_of,
)
from tuftfx.render.strokes import paint_edges, paint_particles, paint_wires
from tuftfx.render.wireframes import wires_of
from tuftfx.systems.appearance import moments_of
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.sorting import Sorter
from tuftfx.systems.springs import Springs
from tuftfx.systems.storage.heap import at_least
from tuftfx.systems.storage.pool import ROWS

_WIRE_STYLE = np.array([style_of("alpha", CRISP | HARD_EDGED)], STYLE)
_CLOSED = 16
"""Added to a batch's kind, so that nothing more joins it."""

_layer = checks.optional(layer_name)


class Painter:
    """After `paint`, `batches` lists runs of `quads` and `vertices`, which read from `atlas`."""

    def __init__(self) -> None:
        self.atlas = Atlas()
        self.quads, self.vertices = np.zeros(256, QUAD), np.zeros(0, VERTEX)
        self._batches = empty_batches(16)
        self._counts, self._view = np.zeros(3, np.int64), np.zeros(1, VIEW)
        self.counts = self._counts.data
        self._moments = np.zeros((0, 0), np.float32)
        self._last_view: tuple[Any, ...] = ()
        self._looks, self._puppet_looks = LookTable(), LookTable()
        self._lawn = Lawn()
        self._rows, self._spare = Sorter(), Sorter()
        self._links, self._edge_style = np.zeros(0, np.int32), np.zeros(1, STYLE)

    @property
    def has_only_masks(self) -> bool:
        return not self.atlas.has_colors and not self._lawn.layers

    @property
    def batches(self) -> Array:
        return self._batches[1 : self.counts[2] + 1]

    def paint(
        self,
        sim: Simulation,
        size: tuple[int, int],
        camera: Any,
        layer: Any,
        debug: bool,
        blend: float,
    ) -> None:
        view, by_depth = view_of(camera, sim.dims, *size)
        if view != self._last_view:
            self._view[0] = self._last_view = view
        layer = named("layer", _layer, layer)
        puppets, grass, lawn = sim.systems[Springs].puppets, sim.systems[Grass], self._lawn
        changed = self._looks.follow(sim, self.atlas) | lawn.follow(grass, self.atlas)
        if (puppets and self._puppet_looks.follow(puppets.sim, self.atlas)) or changed:
            self.atlas.keep_only(self._looks.textures | self._puppet_looks.textures | lawn.textures)
        while True:
            self.counts[0] = self.counts[1] = self.counts[2] = 0
            if puppets:
                self._paint(puppets.sim, self._puppet_looks, layer, by_depth, blend, puppets.edges)
            if lawn.layers:
                self._paint_with_grass(grass, layer, by_depth, blend)
            else:
                self._paint(sim, self._looks, layer, by_depth, blend, None)
            if debug:
                paint_wires(*self._canvas(), self.atlas.solid, wires_of(sim), _WIRE_STYLE)
            if self._had_room():
                return

    def _paint_with_grass(self, grass: Grass, chosen: Any, by_depth: bool, blend: float) -> None:
        """A layer's blades go under its particles, or among them if it is sorted by depth."""
        sim, looks, lawn = grass.sim, self._looks, self._lawn
        grass.settle()
        for layer in self._layers(chosen):
            if layer in lawn.layers and by_depth and layer in looks.layers:
                before = self._counts.copy()
                self._batches["kind"][before[2] : before[2] + 1] += _CLOSED
                self._paint(sim, looks, layer, by_depth, blend, None)
                self._batches["kind"][before[2] : before[2] + 1] -= _CLOSED
                lawn.paint(grass, self._canvas(), layer, blend, self._lift(before))
                continue
            if layer in lawn.layers:
                lawn.paint(grass, self._canvas(), layer, blend, NO_PARTICLES)
            self._paint(sim, looks, layer, by_depth, blend, None)

    def _layers(self, chosen: Any) -> list[str | int]:
        """The one that was chosen, or else those of the grass and the effects, in order."""
        of_effects = self._looks.layers
        names = [*(name for name in self._lawn.layers if name not in of_effects), *of_effects]
        return in_drawing_order(names) if chosen is None else [chosen]

    def _lift(self, before: Array) -> Painted:
        """Take back what was painted since the counts were `before`."""
        if not self._fits():
            return NO_PARTICLES  # it will all be painted again
        quads, vertices, batches = self.counts
        runs = self._batches[before[2] + 1 : batches + 1].copy()
        runs["first"] -= before[runs["kind"]]
        self._counts[:] = before
        return Painted(
            self.quads[before[0] : quads].copy(), self.vertices[before[1] : vertices].copy(), runs
        )

    def _fits(self) -> bool:
        quads, vertices, batches = self.counts
        return (
            quads <= len(self.quads)
            and vertices <= len(self.vertices)
            and batches < len(self._batches)
        )

    def _canvas(self) -> CanvasArrays:
        return (
            self.quads,
            self.vertices,
            self._batches,
            self._counts,
            self.atlas.frames.rows,
            self._view,
        )

    def _had_room(self) -> bool:
        """If the arrays were too short, lengthen them for another try."""
        if self._fits():
            return True
        quads, vertices, batches = self.counts
        self.quads, self.vertices = at_least(self.quads, quads), at_least(self.vertices, vertices)
        self._batches = at_least(self._batches, batches + 1)
        return False

    def _paint(
        self,
        sim: Simulation,
        looks: LookTable,
        layer: Any,
        by_depth: bool,
        blend: float,
        edges: Any,
    ) -> None:
        pool, effects, rows, spare = sim.pool, sim.effects, self._rows, self._spare
        place = ordering.EVERY_LAYER if layer is None else looks.layers.get(layer)
        if place is None or not pool.header[ROWS]:
            return
        self._moments = moments_of(sim, blend, self._moments)
        tables = (pool.data, effects.table.rows, self._moments, looks.rows)
        if edges is not None:
            paint_edges(*self._canvas(), *tables, self.atlas.solid, place, edges, self._edge_style)
        count = self._order(sim, looks, place, by_depth)
        spare.reserve(looks.most_facets)
        paint_particles(
            *self._canvas(),
            *tables,
            looks.new_frames,
            blend,
            looks.models.rows,
            looks.facets.rows,
            self.atlas.solid,
            spare.keys,
            spare.items,
            spare.scratch,
            sim.sources.table.rows,
            sim.paths.floats,
            self._links,
            rows.items,
            count,
        )

    def _order(self, sim: Simulation, looks: LookTable, layer: int, by_depth: bool) -> int:
        """List the rows to draw, in order, and return how many there are."""
        pool, rows, spare = sim.pool.data, self._rows, self._spare
        rows.reserve(sim.pool.header[ROWS])
        count = ordering.list_drawn(pool, self._moments, looks.rows, layer, rows.keys, rows.items)
        if STRAND in looks.modes:
            spare.reserve(count)
            self._links = at_least(self._links, 2 * sim.pool.header[ROWS])
            found = ordering.list_strands(
                pool, looks.rows, rows.items, count, spare.keys, spare.items
            )
            spare.sort(found)
            ordering.link_strands(spare.keys, spare.items, found, self._links)
        bits = 16 if looks.ranks < 2**16 else 32
        if looks.ranks > 1:
            rows.sort(count, bits)
        if by_depth and not looks.all_glow:
            ordering.key_by_depth(self._moments, self._view, rows.keys, rows.items, count)
            rows.sort(count)
            if layer == ordering.EVERY_LAYER and len(looks.layers) > 1:
                ordering.key_by_layer(pool, looks.rows, rows.keys, rows.items, count)
                rows.sort(count, bits)
        return count
