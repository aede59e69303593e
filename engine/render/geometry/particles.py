"""Chooses the particles to draw, orders them, and paints them."""

from typing import Any

import numpy as np

from tuftfx.render.atlas import Atlas
from tuftfx.render.geometry import ordering
from tuftfx.render.geometry.batches import STYLE, BatchArrays
from tuftfx.render.geometry.look_table import STRAND, LookTable
from tuftfx.render.geometry.particle_kernels import paint_edges, paint_particles
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.sort import Sorter
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.appearance import interpolated_states
from tuftfx.systems.storage.heap import grown_to
from tuftfx.systems.storage.pool import ROWS


class ParticleBatcher:
    """Follows one simulation's particles: a world's own, or the puppets of its spring points."""

    def __init__(self, atlas: Atlas) -> None:
        self.looks, self._atlas = LookTable(), atlas
        self._states, self._has_states = np.zeros((0, 0), np.float32), False
        self._rows, self._spare = Sorter(), Sorter()
        self._links, self._edge_style = np.zeros(0, np.int32), np.zeros(1, STYLE)

    def follow(self, sim: Simulation) -> bool:
        """Begin a draw, whose layers will share their moments. Says whether any look changed."""
        self._has_states = False
        return self.looks.follow(sim, self._atlas)

    def paint(
        self, sim: Simulation, canvas: BatchArrays, layer: Any, by_depth: bool, step_fraction: float,
        edges: Array | None,
    ) -> None:  # fmt: skip
        """A `layer` of None is all of them. `edges` are pairs of rows to join by lines."""
        looks, spare, solid = self.looks, self._spare, self._atlas.solid
        place = ordering.EVERY_LAYER if layer is None else looks.layers.get(layer)
        if place is None or not sim.pool.header[ROWS]:
            return
        if not self._has_states:
            self._states, self._has_states = (
                interpolated_states(sim, step_fraction, self._states),
                True,
            )
        tables = (sim.pool.data, sim.effects.table.rows, self._states, looks.rows)
        if edges is not None:
            paint_edges(*canvas, *tables, solid, place, edges, self._edge_style)
        count = self._order(sim, canvas[-1], place, by_depth)
        spare.reserve(looks.max_facets)
        paint_particles(
            *canvas, *tables, looks.new_frames, step_fraction,
            looks.models.rows, looks.facets.rows, solid, spare.keys, spare.items, spare.scratch,
            sim.sources.table.rows, sim.paths.floats, self._links, self._rows.items, count,
        )  # fmt: skip

    def _order(self, sim: Simulation, view: Array, layer: int, by_depth: bool) -> int:
        """List the rows to draw, in order, and return how many there are."""
        pool, looks, rows = sim.pool.data, self.looks, self._rows
        rows.reserve(sim.pool.header[ROWS])
        count = ordering.list_drawn(pool, self._states, looks.rows, layer, rows.keys, rows.items)
        if STRAND in looks.modes:
            self._link_strands(sim, count)
        bits = 16 if looks.ranks < 2**16 else 32
        if looks.ranks > 1:
            rows.sort(count, bits)
        if by_depth and not looks.all_glow:
            ordering.key_by_depth(self._states, view, rows.keys, rows.items, count)
            rows.sort(count)
            if layer == ordering.EVERY_LAYER and len(looks.layers) > 1:
                ordering.key_by_layer(pool, looks.rows, rows.keys, rows.items, count)
                rows.sort(count, bits)
        return count

    def _link_strands(self, sim: Simulation, count: int) -> None:
        """The rows to draw are still in birth order."""
        strands, drawn = self._spare, self._rows.items
        strands.reserve(count)
        self._links = grown_to(self._links, 2 * sim.pool.header[ROWS])
        found = ordering.list_strands(
            sim.pool.data, self.looks.rows, drawn, count, strands.keys, strands.items
        )
        strands.sort(found)
        ordering.link_strands(strands.keys, strands.items, found, self._links)
