"""Chooses the particles to draw on the CPU, sorts them, and adds them to the batches."""

from typing import cast

import numpy as np

from tuftfx.render.geometry import ordering
from tuftfx.render.geometry.batches import STYLE, BatchWriter
from tuftfx.render.geometry.draw_plan import DrawItem
from tuftfx.render.geometry.look_table import EVERY_LAYER, LookTable
from tuftfx.render.geometry.particle_inputs import ParticleDrawInputs
from tuftfx.render.geometry.particle_kernels import add_edges, add_particles
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.sort import Sorter
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.appearance import interpolated_states
from tuftfx.systems.storage.heap import grown_to
from tuftfx.systems.storage.pool import ROWS


class ParticleBatcher:
    """Builds the primitives of one simulation's particles: a world's own, or its spring sprites.

    Attributes:
        inputs: What all the layers of a draw share. Set it to None when a new draw begins.
    """

    def __init__(self, looks: LookTable) -> None:
        self.inputs: ParticleDrawInputs | None = None
        self._looks, self._drawn, self._strands = looks, Sorter(), Sorter()
        self._states, self._links = np.zeros((0, 0), np.float32), np.zeros(0, np.int32)
        self._edge_style = np.zeros(1, STYLE)

    def add(
        self, writer: BatchWriter, sim: Simulation, item: DrawItem, step_fraction: float,
        edges: Array | None = None,
    ) -> None:  # fmt: skip
        """Add the particles of an item, over `edges`: pairs of rows to join by lines."""
        looks, rows = self._looks, sim.pool.header[ROWS]
        if not rows:
            return
        if self.inputs is None:
            self._states = interpolated_states(sim, step_fraction, self._states)
            if looks.has_strands:
                self._links = grown_to(self._links, 2 * rows)
            tables = (
                sim.pool.data, sim.effects.table.rows, sim.effects.numbers.rows, self._states,
                looks.mutated_frames, sim.sources.table.rows, sim.paths.floats, self._links,
                looks.meshes.inputs,
            )  # fmt: skip
            self.inputs = cast(ParticleDrawInputs, tables)  # a plain tuple is quicker to make
        if edges is not None:
            add_edges(writer, self.inputs, looks.rows, item.layer, edges, self._edge_style)
        self._drawn.reserve(rows)
        count = self._sort(sim.pool.data, writer.camera, item)
        add_particles(writer, self.inputs, looks.rows, self._drawn.items, count, step_fraction)

    def _sort(self, pool: Array, view: Array, item: DrawItem) -> int:
        """List the rows to draw, in order, and return how many there are."""
        looks, drawn, states = self._looks, self._drawn, self._states
        count = ordering.list_drawn(pool, states, looks.rows, item.layer, drawn.keys, drawn.items)
        if looks.has_strands:
            self._link_strands(pool, count)
        bits = 16 if looks.ranks < 2**16 else 32
        if looks.ranks > 1:
            drawn.sort(count, bits)
        if item.by_depth:
            ordering.key_by_depth(states, view, drawn.keys, drawn.items, count)
            drawn.sort(count)
            if item.layer == EVERY_LAYER and len(looks.layers) > 1:
                ordering.key_by_layer(pool, looks.rows, drawn.keys, drawn.items, count)
                drawn.sort(count, bits)
        return count

    def _link_strands(self, pool: Array, count: int) -> None:
        """Find each strand particle's neighbours, while the drawn rows are in birth order."""
        strands, looks, drawn = self._strands, self._looks.rows, self._drawn.items
        strands.reserve(count)
        found = ordering.list_strands(pool, looks, drawn, count, strands.keys, strands.items)
        strands.sort(found)
        ordering.link_strands(strands.keys, strands.items, found, self._links)
