"""Paints from the GPU's buffers into another there, which the renderer then draws."""

import functools
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from OpenGL import GL

from tuftfx.components.planting import SEGMENTS
from tuftfx.gl.pipeline import Pipeline
from tuftfx.gl.renderer import ON_THE_GPU
from tuftfx.gpu import brushes
from tuftfx.gpu.brushes import Keys, Meadow, Scenery, Sheet
from tuftfx.gpu.buffers import Buffer
from tuftfx.gpu.calls import Known, Local
from tuftfx.gpu.pages import Page
from tuftfx.gpu.sorting import sorted_places
from tuftfx.gpu.store import Store
from tuftfx.render.batches import BATCH, BATCHES, OVER, QUAD, QUADS, STYLE, VERTEX, VERTICES
from tuftfx.render.blades import PLAIN, POSED, STRIP
from tuftfx.render.lawn import Painted
from tuftfx.render.looks import LookTable
from tuftfx.render.ordering import EVERY_LAYER
from tuftfx.render.painter import Painter
from tuftfx.systems.appearance import SHOWN
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.springs import Springs
from tuftfx.systems.storage.pool import NOW

_Ready = Callable[[int, int], Pipeline]
"""The renderer's: it sets a blend, and returns what draws a kind of piece."""

_PIECES = {QUADS: QUAD, VERTICES: VERTEX}
_PAINTED = (QUAD, VERTEX, BATCH)
_BLADE_PIECES = {PLAIN: (QUADS, SEGMENTS), POSED: (QUADS, 1), STRIP: (VERTICES, 6 * SEGMENTS)}
_LONGEST_SHEET = 3 * 2**20


class Lot(NamedTuple):
    """Items that one dispatch paints, with `brush(nth, sheet, *arguments)`.

    `key(nth, keys, view, *arguments)` notes what each is sorted by.
    """

    items: int
    pieces: int
    key: Any
    brush: Callable[..., None]
    arguments: tuple[Any, ...]


class _Pass(NamedTuple):
    """Effects that are next to each other in the order, and have one blend."""

    blend: int
    lowest: int
    highest: int


class DevicePainter(Painter):
    """It leaves `jobs` among its batches. With `is_away` False, it is the CPU's painter."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.jobs: list[Callable[[_Ready], None]] = []
        self.is_away = True
        self._store = store
        self._sheet: Buffer | None = None

    def paint(self, *arguments: Any) -> None:
        self.jobs = []
        super().paint(*arguments)

    def forget(self) -> None:
        self._sheet, self.jobs = None, []

    def _paint(
        self,
        sim: Simulation,
        looks: LookTable,
        layer: Any,
        by_depth: bool,
        blend: float,
        edges: Any,
    ) -> None:
        if not self.is_away:
            super()._paint(sim, looks, layer, by_depth, blend, edges)
            return
        place = EVERY_LAYER if layer is None else looks.layers.get(layer)
        pages = self._store.pages if edges is None else [self._store.sim.systems[Springs].page()]
        if place is not None and any(page.rows for page in pages):
            if edges is not None and len(edges):
                self._defer(self._draw_edges, sim, looks, place, blend, pages[0], edges)
            self._defer(self._draw_particles, sim, looks, place, blend, pages, by_depth, [])

    def _defer(self, job: Callable[..., None], *arguments: Any) -> None:
        self.counts[BATCHES] += 1
        last = min(self.counts[BATCHES], len(self._batches) - 1)
        self._batches[last] = (ON_THE_GPU, 0, len(self.jobs), 0)
        self.jobs.append(functools.partial(job, *arguments))

    def _draw_edges(
        self, sim: Simulation, looks: LookTable, layer: int, blend: float, page: Page, edges: Any,
        ready: _Ready,
    ) -> None:  # fmt: skip
        pool, scenery = (
            page.argument(sim.dims, sim.pool.header[NOW]),
            _scenery(sim, looks, blend, 2),
        )
        own = (Local(np.int32, (1, 2)), Local(STYLE, (1,)))
        arguments = (pool, scenery, edges, self.atlas.solid, layer, *own)
        for code in dict.fromkeys(each.blend for each in _passes(sim, looks, layer, False)):
            self._draw(
                ready, QUADS, code, [Lot(len(edges), 1, None, brushes.paint_edge, arguments)]
            )

    def _draw_particles(
        self, sim: Simulation, looks: LookTable, layer: int, blend: float, pages: list[Page],
        by_depth: bool, blades: list[Lot], ready: _Ready,
    ) -> None:  # fmt: skip
        """With `blades` among them."""
        has_order = bool(blades) or not looks.all_glow
        by_depth = by_depth and has_order
        scenery, passes = _scenery(sim, looks, blend, 1), _passes(sim, looks, layer, by_depth)
        pools = [(page.rows, page.argument(sim.dims, sim.pool.header[NOW])) for page in pages]

        def lots(scenery: Scenery) -> list[Lot]:
            brush = (brushes.key_particle, brushes.paint_particle)
            return [*blades, *(Lot(rows, 1, *brush, (pool, scenery)) for rows, pool in pools)]

        places = None
        if by_depth or (has_order and any(each.lowest < each.highest for each in passes)):
            layers = len(looks.layers) if layer == EVERY_LAYER else 1
            places = self._sorted(lots(scenery), looks.ranks, by_depth, layers)
        if blades and OVER not in (each.blend for each in passes):
            passes.insert(0, _Pass(OVER, 0, -1))
        for code, lowest, highest in passes:
            chosen = lots(scenery._replace(lowest=lowest, highest=highest))
            self._draw(ready, QUADS, code, chosen, places)

    def _paint_with_grass(self, grass: Any, chosen: Any, by_depth: bool, blend: float) -> None:
        """Blades that are strips of an image are triangles, and go under all that is quads."""
        if not self.is_away:
            super()._paint_with_grass(grass, chosen, by_depth, blend)
            return
        sim, looks, pages = grass.sim, self._looks, self._store.pages
        grass.settle_there()
        for layer in self._layers(chosen):
            strips, quads = (self._blades(grass, layer, blend, k) for k in (VERTICES, QUADS))
            if strips:
                self._defer(self._draw_blades, VERTICES, strips)
            if quads and by_depth and layer in looks.layers:
                place = looks.layers[layer]
                self._defer(self._draw_particles, sim, looks, place, blend, pages, True, quads)
                continue
            if quads:
                self._defer(self._draw_blades, QUADS, quads)
            self._paint(sim, looks, layer, by_depth, blend, None)

    def _blades(self, grass: Any, layer: Any, blend: float, kind: int) -> list[Lot]:
        place = self._lawn.layers.get(layer, -1)
        garbs = self._lawn._garbs[[plot.number for plot in grass.plots.values()]]
        modes = garbs["mode"][(garbs["layer"] == place) | (garbs["front_layer"] == place)].tolist()
        pieces = [_BLADE_PIECES[mode][1] for mode in modes if _BLADE_PIECES[mode][0] == kind]
        if not pieces:
            return []
        listing, others = [Local(np.int32, (2,))] * 2, map(Local, _PAINTED, [(0,)] * 3)
        tables = (grass.ground.patches.rows, self._lawn._garbs, place, np.float32(blend))
        meadow = Meadow._make([*tables, *listing, Painted._make(others)])
        brush = (brushes.key_blade, brushes.paint_blade)
        return [
            Lot(each.count, max(pieces), *brush, (each, meadow)) for each in grass.tufts.strips()
        ]

    def _draw_blades(self, kind: int, lots: list[Lot], ready: _Ready) -> None:
        self._draw(ready, kind, OVER, lots, self._sorted(lots, 1, True, 1))

    def _sorted(self, lots: list[Lot], ranks: int, by_depth: bool, layers: int) -> Buffer:
        """Each item's first place: by layer, then from far to near, then by rank."""
        count, first = sum(lot.items for lot in lots), 0
        wide = sum(lot.items for lot in lots if lot.pieces > 1)
        with self._store.device.borrowed() as device:
            bits = [(ranks - 1).bit_length(), 32, (layers - 1).bit_length()][: 3 if by_depth else 1]
            buffers = [Buffer(device, count) for _ in bits]
            keys = [*(buffer.of() for buffer in buffers), None, None][:3]
            for lot in lots:
                device.run(
                    lot.key, lot.items, Keys._make([*keys, first]), self._view, *lot.arguments
                )
                first += lot.items
            return sorted_places(
                device, count, list(zip(buffers, bits, strict=True)), wide, lots[0].pieces
            )

    def _draw(
        self, ready: _Ready, kind: int, blend: int, lots: list[Lot], places: Buffer | None = None
    ) -> None:
        """Paint and draw as many pieces at a time as a buffer can hold."""
        device, dtype = self._store.device, _PIECES[kind]
        ends = list(itertools.accumulate((lot.items * lot.pieces for lot in lots), initial=0))
        most = min(_LONGEST_SHEET, device.largest_buffer // dtype.itemsize // 3 * 3)
        for start in range(0, ends[-1], most):
            count, item = min(most, ends[-1] - start), 0
            with device.borrowed():
                if self._sheet is None or self._sheet.words * 4 < count * dtype.itemsize:
                    self._sheet = Buffer(device, min(count * 3 // 2, most) * dtype.itemsize // 4)
                device.await_reads()
                head = (self._sheet.of(dtype), Known(kind), blend, start, count)
                for lot, (begin, end) in zip(lots, itertools.pairwise(ends), strict=True):
                    if places or (begin < start + count and end > start):
                        where = (places.of(), item) if places else (None, begin)
                        sheet = Sheet._make(
                            [*head, *where, Known(lot.pieces), self._own_canvas(kind, lot)]
                        )
                        device.run(lot.brush, lot.items, sheet, *lot.arguments)
                    item += lot.items
            ready(kind, blend).feed(self._sheet.name)
            if kind == QUADS:
                GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, count)
            else:
                GL.glDrawArrays(GL.GL_TRIANGLES, 0, count)

    def _own_canvas(self, kind: int, lot: Lot) -> tuple[Any, ...]:
        """One more piece than is needed stays blank."""
        pieces = [Local(_PIECES[k], ((lot.pieces + 1) * (k == kind),)) for k in (QUADS, VERTICES)]
        books = (Local(BATCH, (2,)), Local(np.int32, (3,)))
        return (*pieces, *books, self.atlas.frames.rows, self._view)


def _scenery(sim: Simulation, looks: LookTable, blend: float, particles: int) -> Scenery:
    effects = sim.effects.table.rows
    has_curves = int(effects["size_curve"]["count"].any() or effects["gradient"]["count"].any())
    moments = Local(np.float32, (SHOWN + 1, particles))
    times = (np.float32(blend), np.float32(sim.dt))
    tables = (looks.rows, looks.new_frames, sim.sources.table.rows)
    return Scenery._make(
        [moments, effects, sim.effects.numbers.rows, has_curves, *times, *tables, 0, 0]
    )


def _passes(sim: Simulation, looks: LookTable, layer: int, by_depth: bool) -> list[_Pass]:
    """Only the GPU knows the order by depth, so a layer's blends then take turns."""
    rows = looks.rows[list(sim.effects.entries)]
    rows = rows if layer == EVERY_LAYER else rows[rows["layer"] == layer]
    rows = rows[rows["rank"].argsort(kind="stable")]
    groups = rows["layer" if by_depth else "rank"].tolist()
    spans: dict[tuple[int, int], list[int]] = {}
    for group, code, rank in zip(
        groups, rows["style"]["blend"].tolist(), rows["rank"], strict=True
    ):
        spans.setdefault((group, code), []).append(int(rank))
    passes: list[_Pass] = []
    for (_, code), ranks in spans.items():
        lowest = passes.pop().lowest if passes and passes[-1].blend == code else ranks[0]
        passes.append(_Pass(code, lowest, ranks[-1]))
    return passes
