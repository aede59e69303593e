"""Keeps the table of deflectors, and runs the sweep."""

import contextlib
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from tuftfx.components import deflectors as components
from tuftfx.components.base.data import same_objects
from tuftfx.components.tiles import TileDeflector
from tuftfx.systems.deflectors.deflect import deflect
from tuftfx.systems.deflectors.grid import GRID, list_room, place_deflectors
from tuftfx.systems.deflectors.hits import HitList
from tuftfx.systems.deflectors.table import DEFLECTOR, GeometryStorage
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.entity_table import EntityTable
from tuftfx.systems.storage.heap import grown_to
from tuftfx.systems.storage.pool import BLOCK, FIRST, ROWS

_KINDS = (
    components.PlaneDeflector,
    components.InfinitePlaneDeflector,
    components.CylinderDeflector,
    components.SphereDeflector,
    components.BoxDeflector,
    components.MeshDeflector,
    TileDeflector,
)


class Deflectors(System):
    """Sweeps each particle from where its step began, so nothing can pull it through a wall.

    Attributes:
        revision: Changes whenever a deflector is added, removed or assigned to.
    """

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self.hits = HitList()
        self._entity_table, self.shapes = EntityTable(DEFLECTOR), GeometryStorage(sim.dims)
        self._layout, self._lists = np.zeros(1, GRID), np.zeros(0, np.int32)
        self._tags: dict[tuple[int, type], int] = {}
        self._bulk: dict[int, tuple[Any, ...]] = {}
        self._near = np.zeros(BLOCK, np.int32)
        self._last_tag = self.revision = 0
        self._placed: tuple[int, int] | None = None
        self._any_moving = False
        for kind in _KINDS:
            sim.entities.listen(kind, partial(self._put, kind), partial(self._drop, kind))
        sim.effects.on_added.append(self._notice_sticking)

    def process(self, world: object = None) -> None:
        if not self._tags:
            return
        sim, hits = self.sim, self.hits
        if sim.parents and not sim.pool.is_stored(c.CONTACTS):
            sim.pool.store(c.CONTACTS, *range(c.BEND, c.BEND + sim.dims), c.BEND + 3, owner=self)
        self._place()
        row, last = sim.pool.header[FIRST], sim.pool.header[ROWS]
        while row < last:
            row, hits.count = deflect(
                sim.pool.data, row, last, *self.tables(), self._near, hits.rows, hits.count, sim.dt
            )
            if row < last:
                hits.rows = grown_to(hits.rows, 2 * len(hits.rows))

    def tables(self) -> tuple[Array, Array, Array, Array, Array, Array, Array, Array]:
        """All that the sweep only reads."""
        sim, shapes = self.sim, self.shapes
        return (
            sim.effects.table.rows, self._entity_table.rows, shapes.nodes.rows, shapes.faces.rows,
            shapes.cells.rows, self._layout, self._lists, sim.filters.ignored,
        )  # fmt: skip

    def placed_rows(self) -> Array:
        """The table, posed for this step."""
        if self._tags:
            self._place()
        return self._entity_table.rows

    @contextlib.contextmanager
    def out_of_time(self) -> Iterator[None]:
        """Steps taken inside this leave a change of size for the next real step to sweep."""
        fits = self._entity_table.rows["last_fit"].copy()
        yield
        self._entity_table.rows["last_fit"], self._placed = fits, None

    def _place(self) -> None:
        """Once a step at most, and not at all while everything stands still."""
        sim, table = self.sim, self._entity_table.rows
        if self._placed is not None:
            tick, revision = self._placed
            if revision == sim.tracks.revision and (tick == sim.tick or not self._any_moving):
                return
        place_deflectors(table, sim.tracks.heap.rows, sim.dims, self._layout, self._lists)
        self._placed = (sim.tick, sim.tracks.revision)
        self._any_moving = bool(np.count_nonzero(table["moving"]))

    def _put(self, kind: type, entity: int, it: Any) -> None:
        sim = self.sim
        sim.pool.store_vector(c.OLD_VELOCITY, owner=self)
        row, bulk = np.zeros((), DEFLECTOR), GeometryStorage.bulk_of(it)
        tag = self._tags.get((entity, kind))
        if tag is None:
            tag = self._tags[entity, kind] = self._last_tag = self._last_tag + 1
            row["shape"] = self.shapes.describe(it, None)
            row["last_fit"] = row["shape"]["fit"]
            self._lists = grown_to(self._lists, list_room(len(self._tags)))
        else:
            old = self._entity_table.row(tag)
            is_same = same_objects(bulk, self._bulk[tag])
            if not is_same:
                self.shapes.free(old["shape"])
            row["shape"] = self.shapes.describe(it, old["shape"] if is_same else None)
            row["last_fit"] = old["last_fit"]
        row["entity"], row["tag"], row["track"] = entity, tag, sim.tracks.slot(entity)
        row["friction"], row["response"] = it.friction, it.response
        row["filter_class"] = sim.filters.class_of(it)
        row["revision"] = self.revision = self.revision + 1
        self._entity_table.put(tag, row)
        self._bulk[tag], self._placed = bulk, None

    def _drop(self, kind: type, entity: int) -> None:
        tag = self._tags.pop((entity, kind))
        self.shapes.free(self._entity_table.row(tag)["shape"])
        self._entity_table.drop(tag)
        del self._bulk[tag]
        self._placed, self.revision = None, self.revision + 1
        if not self._tags:
            self.sim.pool.release(self)

    def _notice_sticking(self, slot: int) -> None:
        if self.sim.effects.entries[slot].variant.effect.contact == "stick":
            self.sim.effects.store(slot, c.STUCK_TO, *range(c.ANCHOR, c.ANCHOR + self.sim.dims))
