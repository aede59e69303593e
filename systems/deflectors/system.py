"""The system that keeps the table of deflectors, and collides particles with them."""

import contextlib
from collections.abc import Iterator
from functools import partial

import numpy as np

from tuftfx.components.base.data import same_objects
from tuftfx.components.deflectors import Deflector
from tuftfx.systems.deflectors.deflect import deflect
from tuftfx.systems.deflectors.geometry import GeometryStorage
from tuftfx.systems.deflectors.grid import GRID, UniformGrid, max_list_length, place_deflectors
from tuftfx.systems.deflectors.hits import HitList
from tuftfx.systems.deflectors.kinds import KINDS, DeflectorKind
from tuftfx.systems.deflectors.sweep import DeflectorTables
from tuftfx.systems.deflectors.table import DEFLECTOR
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.entity_table import EntityTable
from tuftfx.systems.storage.heap import grown_to
from tuftfx.systems.storage.pool import BLOCK, FIRST, ROWS


class Deflectors(System):
    """Collides particles with deflectors.

    It sweeps each particle from where its step began, so nothing can pull it through a wall.

    Attributes:
        hits: Those of the latest `update` or `step` call.
        geometry: The meshes and tile maps, which grass collides with too.
        revision: Changes whenever a deflector is added, removed or assigned to.
    """

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self.hits = HitList()
        self._table, self.geometry = EntityTable(DEFLECTOR), GeometryStorage(sim.dims)
        self._grid = UniformGrid(np.zeros(1, GRID), np.zeros(0, np.int32))
        self._tags: dict[tuple[int, int], int] = {}  # by entity and kind
        self._stored_values: dict[int, tuple[object, ...]] = {}  # by tag
        self._near = np.zeros(BLOCK, np.int32)
        self._last_tag = self.revision = 0
        self._placed: tuple[int, int] | None = None
        self._any_moving = False
        for component, kind in KINDS.items():
            sim.entities.listen(component, partial(self._put, kind), partial(self._drop, kind))
        sim.effects.on_added.append(self._store_sticking_columns)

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
                sim.pool.data, row, last, self.tables(), self._near, hits.rows, hits.count, sim.dt
            )
            if row < last:
                hits.rows = grown_to(hits.rows, 2 * len(hits.rows))

    def tables(self) -> DeflectorTables:
        """The collision kernel's inputs, as they are now."""
        effects, ignored = self.sim.effects.table.rows, self.sim.filters.ignored
        return DeflectorTables(effects, self._table.rows, self.geometry.arrays, self._grid, ignored)

    def placed_rows(self) -> Array:
        """The table of deflectors, posed for this step."""
        if self._tags:
            self._place()
        return self._table.rows

    @contextlib.contextmanager
    def prewarming(self) -> Iterator[None]:
        """A context for prewarm steps, which leaves a change of size for the next real step."""
        fits = self._table.rows["last_fit"].copy()
        yield
        self._table.rows["last_fit"], self._placed = fits, None

    def _place(self) -> None:
        """Pose the deflectors: once a step at most, and not at all while everything is still."""
        sim, table = self.sim, self._table.rows
        if self._placed is not None:
            tick, revision = self._placed
            if revision == sim.tracks.revision and (tick == sim.tick or not self._any_moving):
                return
        place_deflectors(table, sim.tracks.heap.rows, sim.dims, self._grid)
        self._placed = (sim.tick, sim.tracks.revision)
        self._any_moving = bool(np.count_nonzero(table["moving"]))

    def _put(self, kind: DeflectorKind, entity: int, component: Deflector) -> None:
        sim = self.sim
        sim.pool.store_vector(c.OLD_VELOCITY, owner=self)
        row, values = np.zeros((), DEFLECTOR), kind.stored_values(component)
        tag = self._tags.get((entity, kind.number))
        if tag is None:
            tag = self._tags[entity, kind.number] = self._last_tag = self._last_tag + 1
            row["shape"] = kind.shape_row(component, self.geometry, None)
            row["last_fit"] = row["shape"]["fit"]
            lists = grown_to(self._grid.lists, max_list_length(len(self._tags)))
            self._grid = self._grid._replace(lists=lists)
        else:
            old = self._table.row(tag)
            earlier = old["shape"]
            if not same_objects(values, self._stored_values[tag]):
                self.geometry.free(earlier)
                earlier = None
            row["shape"] = kind.shape_row(component, self.geometry, earlier)
            row["last_fit"] = old["last_fit"]
        row["entity"], row["tag"], row["track"] = entity, tag, sim.tracks.slot(entity)
        row["friction"], row["response"] = component.friction, component.response
        row["filter_class"] = sim.filters.class_of(component)
        row["revision"] = self.revision = self.revision + 1
        self._table.put(tag, row)
        self._stored_values[tag], self._placed = values, None

    def _drop(self, kind: DeflectorKind, entity: int) -> None:
        tag = self._tags.pop((entity, kind.number))
        self.geometry.free(self._table.row(tag)["shape"])
        self._table.drop(tag)
        del self._stored_values[tag]
        self._placed, self.revision = None, self.revision + 1
        if not self._tags:
            self.sim.pool.release(self)

    def _store_sticking_columns(self, slot: int) -> None:
        if self.sim.effects.entries[slot].variant.effect.contact == "stick":
            self.sim.effects.store(slot, c.STUCK_TO, *range(c.ANCHOR, c.ANCHOR + self.sim.dims))
