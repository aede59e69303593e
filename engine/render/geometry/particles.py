"""Chooses the particles to draw on the CPU, sorts them, and adds them to the batches."""

from typing import cast

import numpy as np

from tuftfx.render.geometry import ordering, trails
from tuftfx.render.geometry.batches import STYLE, BatchWriter
from tuftfx.render.geometry.draw_plan import DrawItem
from tuftfx.render.geometry.look_table import EVERY_LAYER, LookTable
from tuftfx.render.geometry.looks import SPRITE_EXTRAS
from tuftfx.render.geometry.mesh_table import with_own_scratch
from tuftfx.render.geometry.owners import NO_TRACKS, place_on_owners, tracks_of_owners
from tuftfx.render.geometry.parallel import ParallelWriter
from tuftfx.render.geometry.particle_inputs import ParticleDrawInputs
from tuftfx.render.geometry.particle_kernels import add_edges, add_particles
from tuftfx.render.geometry.points import POINT_SCRATCH_SIZE
from tuftfx.systems.kernels import threads
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.sort import Sorter
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.appearance import interpolate_rows, interpolated_states, room_for_states
from tuftfx.systems.storage.heap import grown_to
from tuftfx.systems.storage.pool import ROWS

_MIN_PARTICLES_PER_THREAD = 4000


class ParticleBatcher:
    """Builds the primitives of one simulation's particles: a world's own, or its spring sprites.

    Attributes:
        inputs: What all the layers of a draw share. Set it to None when a new draw begins.
        lists_rows: Whether `add` prepares for `rows_of_primitives`, which is slower.
    """

    def __init__(self, looks: LookTable) -> None:
        self.inputs: ParticleDrawInputs | None = None
        self._looks, self._drawn, self._strands = looks, Sorter(), Sorter()
        self._states, self._links = np.zeros((0, 0), np.float32), np.zeros(0, np.int32)
        self._tracks, self.lists_rows, self._ends = NO_TRACKS, False, np.zeros(0, np.int32)
        self._edge_style, self._parallel = np.zeros(1, STYLE), ParallelWriter()
        self._scratch = list(np.zeros((threads.MAX_THREADS, POINT_SCRATCH_SIZE), np.float32))

    def add(
        self, writer: BatchWriter, sim: Simulation, item: DrawItem, step_fraction: float,
        edges: Array | None = None,
    ) -> None:  # fmt: skip
        """Add the particles of an item, over `edges`: pairs of rows to join by lines."""
        looks, rows = self._looks, sim.pool.header[ROWS]
        if not rows:
            return
        # If birth order will do, each thread takes its own rows through every stage.
        needs_order = looks.ranks > 1 or item.by_depth or looks.has_ribbons or edges is not None
        needs_order |= looks.has_orders and not looks.all_additive
        streams = not (needs_order or self.lists_rows) and rows >= 2 * _MIN_PARTICLES_PER_THREAD
        if self.inputs is None:
            self._tracks = tracks_of_owners(sim)
            if streams:
                self._states = room_for_states(sim, self._states)
            else:
                self._states = interpolated_states(sim, step_fraction, self._states)
                self._place_on_owners(sim, step_fraction, 0, rows)
            if looks.has_ribbons:
                self._prepare_ribbons(sim, step_fraction)
            tables = (
                sim.pool.data, sim.effects.table.rows, sim.effects.keys.rows, self._states,
                looks.mutated_frames, sim.sources.table.rows, self._tracks, sim.paths.floats,
                self._links, looks.meshes.inputs,
            )  # fmt: skip
            self.inputs = cast(ParticleDrawInputs, tables)  # a plain tuple is quicker to make
        if edges is not None:
            add_edges(writer, self.inputs, looks.rows, item.layer, edges, self._edge_style)
        self._drawn.reserve(rows)
        inputs, pool, states, drawn = self.inputs, sim.pool.data, self._states, self._drawn
        has_extras = sim.pool.any_set(SPRITE_EXTRAS)

        def add_listed(to: BatchWriter, first: int, last: int, thread: int) -> None:
            own = inputs
            if thread and len(looks.meshes.inputs.keys):
                own = cast(ParticleDrawInputs, (*inputs[:-1], with_own_scratch(inputs[-1])))
            add_particles(
                to, own, looks.rows, drawn.items, first, last, step_fraction, has_extras,
                self._scratch[thread], self._ends,
            )  # fmt: skip

        def add_rows(to: BatchWriter, first: int, last: int, thread: int) -> None:
            interpolate_rows(sim, step_fraction, states, first, last)
            self._place_on_owners(sim, step_fraction, first, last)
            end = ordering.list_drawn(
                pool, states, looks.rows, item.layer, first, last, drawn.keys, drawn.items
            )
            add_listed(to, first, end, thread)

        count = rows if streams else self._sort(pool, writer.camera, item, rows)
        if self.lists_rows:
            self._ends = np.zeros(count, np.int32)
            add_listed(writer, 0, count, 0)
            return
        job = add_rows if streams else add_listed
        self._parallel.add(writer, job, count, _MIN_PARTICLES_PER_THREAD, looks.max_quads)

    def rows_of_primitives(self) -> Array:
        """The pool's row for each quad or triangle of the latest `add`, to an empty writer."""
        return np.repeat(self._drawn.items[: len(self._ends)], np.diff(self._ends, prepend=0))

    def _place_on_owners(
        self, sim: Simulation, step_fraction: float, first: int, last: int
    ) -> None:
        if len(self._tracks):
            pool, sources = sim.pool.data, sim.sources.table.rows
            place_on_owners(pool, sources, self._tracks, self._states, step_fraction, first, last)

    def _sort(self, pool: Array, view: Array, item: DrawItem, rows: int) -> int:
        """List the rows to draw, in order, and return how many there are."""
        looks, drawn, states = self._looks, self._drawn, self._states
        count = ordering.list_drawn(
            pool, states, looks.rows, item.layer, 0, rows, drawn.keys, drawn.items
        )
        if looks.has_orders and not looks.all_additive:
            ordering.key_by_order(pool, states, looks.rows, view, drawn.keys, drawn.items, count)
            drawn.sort(count)
            ordering.key_by_rank_or_layer(pool, looks.rows, False, drawn.keys, drawn.items, count)
        bits = 16 if looks.ranks < 2**16 else 32
        if looks.ranks > 1:
            drawn.sort(count, bits)
        if item.by_depth:
            ordering.key_by_depth(states, view, drawn.keys, drawn.items, count)
            drawn.sort(count)
            if item.layer == EVERY_LAYER and len(looks.layers) > 1:
                ordering.key_by_rank_or_layer(
                    pool, looks.rows, True, drawn.keys, drawn.items, count
                )
                drawn.sort(count, bits)
        return count

    def _prepare_ribbons(self, sim: Simulation, step_fraction: float) -> None:
        """Show the trails of the dead, and link strands. Do it once, as it changes the states."""
        pool, effects, states = sim.pool.data, sim.effects.table.rows, self._states
        trails.show_dead(pool, effects, sim.paths.floats, states, step_fraction, sim.dt)
        if self._looks.has_strands:
            strands, rows = self._strands, sim.pool.header[ROWS]
            self._links = grown_to(self._links, 2 * rows)
            strands.reserve(rows)
            keys, items = strands.keys, strands.items
            count = ordering.list_strands(pool, states, self._looks.rows, keys, items)
            strands.sort(count)
            trails.link_strands(pool, effects, states, keys, items[:count], self._links, sim.dt)
