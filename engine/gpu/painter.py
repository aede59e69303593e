"""Chooses what the GPU paints. The renderer has each job done when its turn comes."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tuftfx.components.planting import SEGMENTS
from tuftfx.gl.renderer import ON_THE_GPU
from tuftfx.gpu import brushes, passes
from tuftfx.gpu.brushes import Meadow, Scenery
from tuftfx.gpu.buffers import Shelf
from tuftfx.gpu.calls import Local
from tuftfx.gpu.easel import Easel, Lot, Ready
from tuftfx.gpu.pages import Page
from tuftfx.gpu.store import Store
from tuftfx.render.batches import BATCH, BATCHES, QUAD, QUADS, STYLE, VERTEX, VERTICES
from tuftfx.render.blades import PLAIN, POSED, STRIP
from tuftfx.render.crowd import Crowd
from tuftfx.render.lawn import Painted
from tuftfx.render.looks import LookTable
from tuftfx.render.ordering import EVERY_LAYER
from tuftfx.render.painter import Painter
from tuftfx.systems.appearance import SHOWN
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.springs import Springs
from tuftfx.systems.storage.pool import NOW

_BLADE_PIECES = {PLAIN: (QUADS, SEGMENTS), POSED: (QUADS, 1), STRIP: (VERTICES, 6 * SEGMENTS)}
_NO_PARTICLES = Painted._make(Local(dtype, (0,)) for dtype in (QUAD, VERTEX, BATCH))


class DevicePainter(Painter):
    """It leaves `jobs` among its batches. With `is_away` False, it is the CPU's painter."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.jobs: list[Callable[[Ready], None]] = []
        self.is_away = True
        self._store = store
        self._shelf: Shelf | None = None

    def paint(self, *arguments: Any) -> None:
        self.jobs = []
        super().paint(*arguments)

    def forget(self) -> None:
        self._shelf, self.jobs = None, []

    def _paint(
        self, sim: Simulation, crowd: Crowd, layer: Any, by_depth: bool, blend: float, edges: Any
    ) -> None:
        if not self.is_away:
            super()._paint(sim, crowd, layer, by_depth, blend, edges)
        elif sim is self._store.sim:
            self._paint_particles(crowd.looks, layer, by_depth, blend, [])
        else:
            self._paint_puppets(sim, crowd.looks, layer, by_depth, blend, edges)

    def _paint_with_grass(self, grass: Any, chosen: Any, by_depth: bool, blend: float) -> None:
        """Blades that are strips of an image are triangles, and go under all that is quads."""
        if not self.is_away:
            super()._paint_with_grass(grass, chosen, by_depth, blend)
            return
        grass.settle_there()
        for layer in self._layers(chosen):
            strips, quads = (self._blades(grass, layer, blend, k) for k in (VERTICES, QUADS))
            self._defer(VERTICES, strips, passes.BLADES_ALONE)
            self._paint_particles(self._crowd.looks, layer, by_depth, blend, quads)

    def _paint_particles(
        self, looks: LookTable, layer: Any, by_depth: bool, blend: float, blades: list[Lot]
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
            self._defer(QUADS, blades + _particles(store.sim, looks, blend, store.pages), plan)

    def _paint_puppets(
        self, sim: Simulation, looks: LookTable, layer: Any, by_depth: bool, blend: float,
        edges: Array,
    ) -> None:  # fmt: skip
        slots, page = list(sim.effects.entries), self._store.sim.systems[Springs].page()
        drawn = _in_layer(looks, slots, layer)
        if not (len(drawn) and page.rows):
            return
        if len(edges):
            pool, place = page.argument(sim.dims, sim.pool.header[NOW]), _place_of(looks, layer)
            own = (Local(np.int32, (1, 2)), Local(STYLE, (1,)))
            arguments = (pool, _scenery(sim, looks, blend, 2), edges, self.atlas.solid, place, *own)
            lot = Lot(len(edges), 1, None, brushes.paint_edge, arguments)
            self._defer(QUADS, [lot], passes.unsorted(drawn))
        are_all = len(drawn) == len(slots)
        plan = passes.plan(drawn, are_all=are_all, by_depth=by_depth, with_blades=False)
        self._defer(QUADS, _particles(sim, looks, blend, [page]), plan)

    def _blades(self, grass: Any, layer: Any, blend: float, kind: int) -> list[Lot]:
        place = self._lawn.layers.get(layer, -1)
        garbs = self._lawn.garbs[[plot.number for plot in grass.plots.values()]]
        modes = garbs["mode"][(garbs["layer"] == place) | (garbs["front_layer"] == place)].tolist()
        pieces = [_BLADE_PIECES[mode][1] for mode in modes if _BLADE_PIECES[mode][0] == kind]
        if not pieces:
            return []
        tables = (grass.ground.patches.rows, self._lawn.garbs, place, np.float32(blend))
        meadow = Meadow._make([*tables, *[Local(np.int32, (2,))] * 2, _NO_PARTICLES])
        brush = (brushes.key_blade, brushes.paint_blade)
        return [
            Lot(each.count, max(pieces), *brush, (each, meadow)) for each in grass.tufts.strips()
        ]

    def _defer(self, kind: int, lots: list[Lot], plan: passes.Plan) -> None:
        if lots:
            self.counts[BATCHES] += 1
            last = min(self.counts[BATCHES], len(self._batches) - 1)
            self._batches[last] = (ON_THE_GPU, 0, len(self.jobs), 0)
            self.jobs.append(functools.partial(self._draw, kind, lots, plan))

    def _draw(self, kind: int, lots: list[Lot], plan: passes.Plan, ready: Ready) -> None:
        self._shelf = self._shelf or Shelf(self._store.device)
        Easel(self._shelf, ready, kind, self.atlas.frames.rows, self._view).draw(lots, plan)


def _place_of(looks: LookTable, layer: Any) -> int:
    return EVERY_LAYER if layer is None else looks.layers.get(layer, len(looks.layers))


def _in_layer(looks: LookTable, slots: list[int], layer: Any) -> Array:
    rows = looks.rows[slots]
    return rows if layer is None else rows[rows["layer"] == _place_of(looks, layer)]


def _particles(sim: Simulation, looks: LookTable, blend: float, pages: list[Page]) -> list[Lot]:
    scenery, brush = _scenery(sim, looks, blend, 1), (brushes.key_particle, brushes.paint_particle)
    now = sim.pool.header[NOW]
    return [Lot(page.rows, 1, *brush, (page.argument(sim.dims, now), scenery)) for page in pages]


def _scenery(sim: Simulation, looks: LookTable, blend: float, particles: int) -> Scenery:
    effects = sim.effects.table.rows
    has_curves = int(effects["size_curve"]["count"].any() or effects["gradient"]["count"].any())
    moments = Local(np.float32, (SHOWN + 1, particles))
    times = (np.float32(blend), np.float32(sim.dt))
    tables = (looks.rows, looks.new_frames, sim.sources.table.rows)
    return Scenery._make([moments, effects, sim.effects.numbers.rows, has_curves, *times, *tables])
