"""The system that keeps the table of deflectors, and collides particles with them."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tuftfx.components.base.data import same_objects
from tuftfx.components.deflectors import Deflector
from tuftfx.components.tiles import TileDeflector
from tuftfx.systems.deflectors.deflect import deflect
from tuftfx.systems.deflectors.flips import flip_stuck, is_flipping
from tuftfx.systems.deflectors.geometry import GeometryStorage
from tuftfx.systems.deflectors.grid import empty_grid
from tuftfx.systems.deflectors.hits import HitList
from tuftfx.systems.deflectors.kinds import KINDS, DeflectorKind
from tuftfx.systems.deflectors.placement import PLACEMENT, PlacementStep, place_deflectors
from tuftfx.systems.deflectors.sweep import DeflectorTables
from tuftfx.systems.deflectors.table import DEFLECTOR, DeflectorTable
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.heap import grown_to, new_revision
from tuftfx.systems.storage.mirrors import store_mirrors
from tuftfx.systems.storage.pool import BLOCK, FIRST, ROWS
from tuftfx.systems.storage.stuck_turns import turn_columns

_MAX_SIZE_DRIFT = 1.3
"""The grid is made again when the typical deflector has grown or shrunk by this factor."""

_SETTINGS = ["track", "filter_class", "friction", "response", "shape"]
"""The fields of a row that come from its component."""


class _Instance(NamedTuple):
    """A deflector's tag, and what its row's geometry was stored from, or None if in doubt."""

    tag: int
    stored_values: tuple[Any, ...] | None


class Deflectors(System):
    """Collides particles with deflectors.

    It sweeps each particle from where its step began, so nothing can pull it through a wall.

    Attributes:
        hits: Those of the latest `update` or `step` call.
        geometry: The meshes and tile maps, which grass collides with too.
        revision: Changes whenever a deflector is added, removed or changed.
        placed_revision: Changes whenever the table or the grid has, as of the latest step.
        placed: How many rows were posed, or taken off the grid, the last time that any was.
        tests: How many cells and deflectors the particles were tested with in the latest step.
        on_flip: Called with the arguments of `flip_stuck`, for particles that are not in the pool.
    """

    scratch_attributes = ("_near",)
    flat_attributes = ("_instances",)

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self.hits = HitList()
        self.on_flip: list[Callable[..., None]] = []
        self._table, self.geometry = DeflectorTable(), GeometryStorage(sim.dims)
        self._instances: dict[tuple[int, type], _Instance] = {}  # by entity and kind
        self._near = np.zeros(BLOCK, np.int32)
        self._last_tag = self.revision = self.placed_revision = self.placed = self.tests = 0
        self._unsettled, self._is_prewarming = 0, False
        self._unturned: set[int] = set()  # the effects that stick, until a deflector moves
        self._typical_size = 1.0
        self._placed_tick: int | None = None  # None if they must be posed again
        self._tracks_revision = 0  # when they were last posed
        self._start_grid()
        for component in KINDS:
            put, drop = partial(self._put, component), partial(self._drop, component)
            sim.entities.listen(component, put, drop)
        sim.effects.on_added.append(self._store_sticking_columns)
        sim.tracks.on_jump.append(self._flip_stuck)

    def process(self, world: object = None) -> None:
        if not self._instances:
            if self.sim.pool.is_stored(c.STUCK_TO):  # the last may have gone from under some
                self.sim.pool.column(c.STUCK_TO, np.int32)[:] = 0
            return
        sim, pool, hits = self.sim, self.sim.pool, self.hits
        if sim.parents and not pool.is_stored(c.CONTACTS):
            pool.store(c.CONTACTS, *range(c.BEND, c.BEND + sim.dims), c.BEND + 3, owner=self)
        self._place()
        if self._unsettled and self._unturned:
            self._store_turning_columns()
        row, last, self.tests = pool.header[FIRST], pool.header[ROWS], 0
        tables: Any = self._table_fields()  # a plain tuple is quicker to build than the record
        while row < last:
            row, hits.count, tests = deflect(
                pool.data, row, last, tables, self._near, hits.rows, hits.count, sim.dt
            )
            self.tests += tests
            if row < last:
                hits.rows = grown_to(hits.rows, 2 * len(hits.rows))

    def recover(self) -> None:
        components, table = self.sim.entities.components, self._table
        self._is_prewarming = False
        tags = set(table.rows["tag"][~table.rows["is_removed"]].tolist())
        self._instances = {
            (entity, kind): instance
            for (entity, kind), instance in self._instances.items()
            if instance.tag in tags and kind in components.get(entity, ())
        }
        self._repack()
        self.geometry.keep_only(table.rows["shape"])

    def tables(self) -> DeflectorTables:
        """The collision kernel's inputs, as they are now."""
        return DeflectorTables(*self._table_fields())

    def placed_rows(self) -> Array:
        """The table of deflectors, posed for this step. A removed one has empty bounds."""
        if self._instances:
            self._place()
        return self._table.rows

    @contextlib.contextmanager
    def prewarming(self) -> Iterator[None]:
        """A context for prewarm steps, which leaves a change of size for the next real step."""
        self._is_prewarming = True
        try:
            yield
        finally:
            self._is_prewarming, self._placed_tick = False, None

    def _table_fields(self) -> tuple[Any, ...]:
        effects, ignored = self.sim.effects.table.rows, self.sim.filters.ignored
        return effects, self._table.rows, self.geometry.arrays, self._grid, ignored

    def _start_grid(self) -> None:
        """Make an empty grid with room to grow. The next step lists every deflector in it."""
        capacity = 1 << len(self._table.rows).bit_length()
        grid = empty_grid(capacity, self.sim.dims, self._typical_size)
        self._placed_tick = None
        self._grid, self._placements = grid, np.zeros(capacity, PLACEMENT)

    def _place(self) -> None:
        """Pose the deflectors: once a step at most, and not at all while everything is still."""
        sim, rows, tick = self.sim, self._table.rows, self._placed_tick
        has_same_tracks = tick is not None and self._tracks_revision == sim.tracks.revision
        if has_same_tracks and (tick == sim.tick or not self._unsettled):
            return
        if len(rows) > len(self._placements):
            self._start_grid()
        typical_size = self._place_changed()
        if not 1 / _MAX_SIZE_DRIFT < typical_size / self._typical_size < _MAX_SIZE_DRIFT:
            self._typical_size = typical_size
            self._start_grid()
            self._place_changed()
        self._placed_tick, self._tracks_revision = sim.tick, sim.tracks.revision

    def _place_changed(self) -> float:
        """Bring the table and the grid up to date, and return the typical size of a deflector."""
        sim = self.sim
        step = PlacementStep(sim.tick, sim.dims, self._is_prewarming)
        placed, self._unsettled, typical_size = place_deflectors(
            self._table.rows, self._placements, sim.tracks.heap.rows, self._grid, step
        )
        if placed:
            self.placed, self.placed_revision = placed, new_revision()
        return typical_size

    def _put(self, role: type[Deflector], entity: int, component: Deflector) -> None:
        self.sim.pool.store_vector(c.OLD_VELOCITY, owner=self)
        kind, old = KINDS[role], self._instances.get((entity, role))
        values = kind.stored_values(component)
        if old is None:
            tag = self._last_tag = self._last_tag + 1
            self._add(kind, entity, component, tag)
        else:
            tag = old.tag
            self._instances[entity, role] = _Instance(tag, None)
            self._update(kind, entity, component, old)
        self._instances[entity, role] = _Instance(tag, values)

    def _add(self, kind: DeflectorKind, entity: int, component: Deflector, tag: int) -> None:
        row = np.zeros((), DEFLECTOR)
        row["entity"], row["tag"] = entity, tag
        row["shape"] = shape = kind.shape_row(component, self.geometry, None)
        row["start_fit"] = row["end_fit"] = shape["fit"]
        self._set_fields(row, entity, component)
        self._note_change(len(self._table.rows))
        self._table.append(row)

    def _update(
        self, kind: DeflectorKind, entity: int, component: Deflector, instance: _Instance
    ) -> None:
        index, earlier = self._table.find(instance.tag), instance.stored_values
        old, row = self._table.copy_of(index), self._table.copy_of(index)
        is_stored = earlier is not None and same_objects(kind.stored_values(component), earlier)
        is_edited = False
        if earlier and not is_stored and isinstance(component, TileDeflector):
            is_stored = is_edited = self.geometry.edit_tiles(earlier[0], component, old["shape"])
        row["shape"] = kind.shape_row(component, self.geometry, old["shape"] if is_stored else None)
        self._set_fields(row, entity, component)
        if is_edited or row[_SETTINGS].item() != old[_SETTINGS].item():
            row["revision"] += 1
            self._note_change(index)
            self._table.write(index, row)
        if not is_stored:
            self.geometry.free(old["shape"])

    def _set_fields(self, row: Array, entity: int, component: Deflector) -> None:
        row["track"] = self.sim.tracks.slot(entity)
        row["filter_class"] = self.sim.filters.class_of(component)
        row["friction"], row["response"] = component.friction, component.response

    def _drop(self, role: type[Deflector], entity: int) -> None:
        instance = self._instances.pop((entity, role), None)
        if instance is None:
            return
        index = self._table.find(instance.tag)
        old = self._table.copy_of(index)
        self._note_change(index)
        self._table.remove(index)
        self.geometry.free(old["shape"])
        if len(self._table.rows) > 2 * len(self._instances):
            self._repack()

    def _note_change(self, index: int) -> None:
        self._placed_tick, self.revision = None, self.revision + 1
        self._placements["is_settled"][index : index + 1] = False

    def _repack(self) -> None:
        """Keep only the rows of deflectors that exist, and start the grid again."""
        kept = np.isin(self._table.rows["tag"], [each.tag for each in self._instances.values()])
        if not kept.all():
            self.revision += 1
            self._table.keep_only(kept)
        self._start_grid()
        if not self._instances:
            self.sim.pool.release(self)

    def _flip_stuck(self, entity: int) -> None:
        """Mirror what is stuck in an entity's deflectors, if its jump is a flip."""
        sim = self.sim
        if not sim.pool.is_stored(c.STUCK_TO):
            return
        for instance in filter(None, (self._instances.get((entity, kind)) for kind in KINDS)):
            track, tracks = sim.tracks.slot(entity), sim.tracks.heap.rows
            if is_flipping(tracks[track], sim.dims):
                store_mirrors(sim.pool)
                self._store_turning_columns()
                flip_stuck(sim.pool.data, instance.tag, tracks, track)
                for listener in self.on_flip:
                    listener(instance.tag, tracks, track)

    def _store_sticking_columns(self, slot: int) -> None:
        if self.sim.effects.entries[slot].variant.effect.contact == "stick":
            self.sim.effects.store(slot, c.STUCK_TO, *range(c.ANCHOR, c.ANCHOR + self.sim.dims))
            self._unturned.add(slot)

    def _store_turning_columns(self) -> None:
        """Let the effects that stick turn too, now that a deflector has moved."""
        effects = self.sim.effects
        for slot in sorted(self._unturned & effects.entries.keys()):
            effects.store(slot, *turn_columns(self.sim.dims))
        self._unturned.clear()
