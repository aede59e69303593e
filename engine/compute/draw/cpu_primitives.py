"""Puts what the CPU built into the form that lets the GPU sort it among its own quads.

Each primitive becomes one QUAD row. A triangle's only points to its vertices, which `mixed.vert`
fetches. So ribbons and meshes go between the GPU's particles with no draw call of their own.
"""

from typing import NamedTuple, cast

import numpy as np

from tuftfx.render.geometry import ordering
from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.geometry.batches import QUAD, QUADS, TRIANGLE, VERTEX, VERTICES
from tuftfx.render.geometry.look_table import REVERSED
from tuftfx.render.geometry.particle_inputs import ParticleDrawInputs
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.heap import record_type
from tuftfx.systems.storage.pool import wrap_int32

_KEYS = record_type(birth="i4", order="i4", rank="i4", depth="i4", layer="i4", nearest="f4")
"""A primitive's sort keys. `nearest` is the least depth on screen of it and of those before it."""

NO_KEYS = np.zeros(0, _KEYS)
_WORDS = np.dtype((np.int32, QUAD.itemsize // 4))  # numpy copies these faster than records


class CpuPrimitives(NamedTuple):
    """Primitives in drawing order, as QUAD `rows`, with their `blends` and the triangles' vertices.

    They are copies, because the builder's arrays are used again before they are drawn.
    """

    rows: Array
    blends: Array
    vertices: Array

    @staticmethod
    def of(builder: BatchBuilder) -> "CpuPrimitives":
        """Those of a builder's batches."""
        writer, batches = builder.writer, builder.batches
        strides = np.where(batches["kind"] == QUADS, 1, 3)
        counts = batches["count"] // strides
        batch = np.repeat(np.arange(len(batches)), counts)
        within = np.arange(len(batch)) - (np.cumsum(counts) - counts)[batch]
        places, is_triangle = batches["first"][batch] + within * strides[batch], strides[batch] > 1
        rows = writer.quads.view(_WORDS).take(places * ~is_triangle, axis=0).view(QUAD).ravel()
        paint = rows["paint"]
        paint["flags"][is_triangle], paint["first_texel"][is_triangle] = (
            TRIANGLE,
            places[is_triangle],
        )
        vertices = writer.vertices[: builder.counts[VERTICES]].view(np.int32).copy()
        return CpuPrimitives(rows, batches["blend"][batch], vertices)

    def part(self, which: slice) -> "CpuPrimitives":
        """Some of them. They have no `vertices` unless they include a triangle."""
        rows = self.rows[which]
        has_triangles = (rows["paint"]["flags"] == TRIANGLE).any()
        return CpuPrimitives(
            rows, self.blends[which], self.vertices[: None if has_triangles else 0]
        )

    def depths(self) -> Array:
        """The depth on screen by which each goes among blades, as in `geometry/grass.py`."""
        depths, paint = self.rows["depth"] + self.rows["slope"], self.rows["paint"]
        is_triangle = paint["flags"] == TRIANGLE
        depths[is_triangle] = self.vertices.view(VERTEX)["depth"][paint["first_texel"][is_triangle]]
        return cast(Array, depths)


def sort_keys(builder: BatchBuilder, sim: Simulation, rows: Array) -> Array:
    """The keys that `key_particle` would give some rows of the pool that a builder just drew."""
    pool, looks, view = sim.pool, builder.planner.particles.rows, builder.planner.view
    states = ParticleDrawInputs._make(cast(tuple[Array, ...], builder.particles.inputs)).states
    slots, count = pool.column(c.EFFECT, np.int32)[rows], len(rows)
    keys, (orders, depths) = np.zeros(count, _KEYS), np.empty((2, count), np.int32)
    ordering.key_by_order(pool.data, states, looks, view, orders, rows, count)
    ordering.key_by_depth(states, view, depths, rows, count)
    births = pool.column(c.ID, np.int32)[rows] - np.int32(wrap_int32(sim.born))
    # That kernel reverses the numbers of the rows, which the GPU's particles do not share.
    keys["birth"], keys["order"] = (
        births,
        np.where(looks["order"][slots] == REVERSED, ~births, orders),
    )
    keys["rank"], keys["depth"], keys["layer"] = looks["rank"][slots], depths, looks["layer"][slots]
    return keys
