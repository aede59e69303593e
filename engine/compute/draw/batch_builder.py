"""Chooses what the GPU paints. The renderer has each job done when its turn comes."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.compute.device.buffers import ScratchBuffers
from tuftfx.compute.device.calls import Local
from tuftfx.compute.draw import geometry_shaders, passes
from tuftfx.compute.draw.geometry_shaders import GrassInputs, ParticleInputs
from tuftfx.compute.draw.indirect_draw import Dispatch, IndirectDraw, Ready
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.pages import Page
from tuftfx.gl.renderer import ON_THE_GPU
from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.geometry.batches import BATCH, BATCHES, QUAD, QUADS, STYLE, VERTEX, VERTICES
from tuftfx.render.geometry.blades import PLAIN, POSED, STRIP
from tuftfx.render.geometry.grass import Painted
from tuftfx.render.geometry.look_table import LookTable
from tuftfx.render.geometry.ordering import EVERY_LAYER
from tuftfx.render.geometry.particles import ParticleBatcher
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.springs.system import Springs
from tuftfx.systems.storage.appearance import VISIBLE
from tuftfx.systems.storage.pool import NOW

_BLADE_PIECES = {PLAIN: (QUADS, SEGMENTS), POSED: (QUADS, 1), STRIP: (VERTICES, 6 * SEGMENTS)}
_NO_PARTICLES = Painted._make(Local(dtype, (0,)) for dtype in (QUAD, VERTEX, BATCH))


class DeviceBatchBuilder(BatchBuilder):
    """It leaves `jobs` among its batches."""

    def __init__(self, store: DevicePool) -> None:
        super().__init__()
        self.jobs: list[Callable[[Ready], None]] = []
        self._store = store
        self._scratch_buffers: ScratchBuffers | None = None

    def build(self, *arguments: Any) -> None:
        self.jobs = []
        super().build(*arguments)

    def forget(self) -> None:
        self._scratch_buffers, self.jobs = None, []

    def _paint(
        self,
        sim: Simulation,
        particle_batcher: ParticleBatcher,
        layer: Any,
        by_depth: bool,
        step_fraction: float,
        edges: Any,
    ) -> None:
        if sim is self._store.sim:
            self._paint_particles(particle_batcher.looks, layer, by_depth, step_fraction, [])
        else:
            self._paint_puppets(sim, particle_batcher.looks, layer, by_depth, step_fraction, edges)

    def _paint_with_grass(
        self, grass: Any, chosen: Any, by_depth: bool, step_fraction: float
    ) -> None:
        """Blades that are strips of an image are triangles, and go under all that is quads."""
        grass.settle_there()
        for layer in self._layers(chosen):
            strips, quads = (
                self._blades(grass, layer, step_fraction, k) for k in (VERTICES, QUADS)
            )
            self._defer(VERTICES, strips, passes.BLADES_ALONE)
            self._paint_particles(
                self._particle_batcher.looks, layer, by_depth, step_fraction, quads
            )

    def _paint_particles(
        self,
        looks: LookTable,
        layer: Any,
        by_depth: bool,
        step_fraction: float,
        blades: list[Dispatch],
    ) -> None:
        """A layer's blades go under them, or among them if they are sorted by depth."""
        store, slots = self._store, self._store.effect_slots
        drawn = _in_layer(looks, slots, layer)
        if not (by_depth and len(drawn)):
            self._defer(QUADS, blades, passes.BLADES_ALONE)
            blades = []
        if len(drawn):
            are_all = len(drawn) == len(slots)
            plan = passes.plan(drawn, are_all=are_all, by_depth=by_depth, with_blades=bool(blades))
            self._defer(
                QUADS, blades + _particles(store.sim, looks, step_fraction, store.pages), plan
            )

    def _paint_puppets(
        self, sim: Simulation, looks: LookTable, layer: Any, by_depth: bool, step_fraction: float,
        edges: Array,
    ) -> None:  # fmt: skip
        slots, page = list(sim.effects.entries), self._store.sim.systems[Springs].page()
        drawn = _in_layer(looks, slots, layer)
        if not (len(drawn) and page.rows):
            return
        if len(edges):
            pool, place = page.argument(sim.dims, sim.pool.header[NOW]), _place_of(looks, layer)
            own = (Local(np.int32, (1, 2)), Local(STYLE, (1,)))
            arguments = (
                pool,
                _scenery(sim, looks, step_fraction, 2),
                edges,
                self.atlas.solid,
                place,
                *own,
            )
            lot = Dispatch(len(edges), 1, None, geometry_shaders.paint_edge, arguments)
            self._defer(QUADS, [lot], passes.unsorted(drawn))
        are_all = len(drawn) == len(slots)
        plan = passes.plan(drawn, are_all=are_all, by_depth=by_depth, with_blades=False)
        self._defer(QUADS, _particles(sim, looks, step_fraction, [page]), plan)

    def _blades(self, grass: Any, layer: Any, step_fraction: float, kind: int) -> list[Dispatch]:
        place = self._grass_batcher.layers.get(layer, -1)
        blade_styles = self._grass_batcher.blade_styles[
            [instance.number for instance in grass.instances.values()]
        ]
        modes = blade_styles["mode"][
            (blade_styles["layer"] == place) | (blade_styles["front_layer"] == place)
        ].tolist()
        pieces = [_BLADE_PIECES[mode][1] for mode in modes if _BLADE_PIECES[mode][0] == kind]
        if not pieces:
            return []
        tables = (
            grass.storage.patches.rows,
            self._grass_batcher.blade_styles,
            place,
            np.float32(step_fraction),
        )
        meadow = GrassInputs._make([*tables, *[Local(np.int32, (2,))] * 2, _NO_PARTICLES])
        brush = (geometry_shaders.key_blade, geometry_shaders.paint_blade)
        return [
            Dispatch(each.count, max(pieces), *brush, (each, meadow))
            for each in grass.tufts.strips()
        ]

    def _defer(self, kind: int, lots: list[Dispatch], plan: passes.Plan) -> None:
        if lots:
            self.counts[BATCHES] += 1
            last = min(self.counts[BATCHES], len(self._batches) - 1)
            self._batches[last] = (ON_THE_GPU, 0, len(self.jobs), 0)
            self.jobs.append(functools.partial(self._draw, kind, lots, plan))

    def _draw(self, kind: int, lots: list[Dispatch], plan: passes.Plan, ready: Ready) -> None:
        self._scratch_buffers = self._scratch_buffers or ScratchBuffers(self._store.device)
        IndirectDraw(self._scratch_buffers, ready, kind, self.atlas.frames.rows, self._view).draw(
            lots, plan
        )


def _place_of(looks: LookTable, layer: Any) -> int:
    return EVERY_LAYER if layer is None else looks.layers.get(layer, len(looks.layers))


def _in_layer(looks: LookTable, slots: list[int], layer: Any) -> Array:
    rows = looks.rows[slots]
    return rows if layer is None else rows[rows["layer"] == _place_of(looks, layer)]


def _particles(
    sim: Simulation, looks: LookTable, step_fraction: float, pages: list[Page]
) -> list[Dispatch]:
    scenery, brush = (
        _scenery(sim, looks, step_fraction, 1),
        (geometry_shaders.key_particle, geometry_shaders.paint_particle),
    )
    now = sim.pool.header[NOW]
    return [
        Dispatch(page.rows, 1, *brush, (page.argument(sim.dims, now), scenery)) for page in pages
    ]


def _scenery(
    sim: Simulation, looks: LookTable, step_fraction: float, particles: int
) -> ParticleInputs:
    effects = sim.effects.table.rows
    has_curves = int(sim.effects.has_curves)
    states = Local(np.float32, (VISIBLE + 1, particles))
    times = (np.float32(step_fraction), np.float32(sim.dt))
    tables = (looks.rows, looks.new_frames, sim.sources.table.rows)
    return ParticleInputs._make(
        [states, effects, sim.effects.numbers.rows, has_curves, *times, *tables]
    )
