"""Keeps a table for each kind of interactor, and applies them."""

from functools import partial
from typing import NamedTuple

import numpy as np

from tuftfx.components.interactors import Atmosphere, GlobalWind, Gravity, Interactor, MutationBox
from tuftfx.components.texture import Texture
from tuftfx.systems.interactors import formulas  # noqa: F401 (importing it fills KINDS)
from tuftfx.systems.interactors.curved_forces import curve_inputs, refresh_from_curves
from tuftfx.systems.interactors.custom import compile_formula
from tuftfx.systems.interactors.kinds import KINDS, InteractorInputs, InteractorKind
from tuftfx.systems.kernels import threads
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.random import key_of
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.entity_table import EntityTable
from tuftfx.systems.storage.heap import new_revision
from tuftfx.systems.storage.pool import BLOCK, FIRST, ROWS

FUSIBLE_KINDS = [kind for kind in KINDS if kind.component in (Gravity, Atmosphere, GlobalWind)]
"""The kinds that the fused path can apply, in their order."""

_MIN_ROWS_PER_THREAD = 100 * BLOCK
OWN_FORCES = frozenset((c.DRAG, *range(c.ACCELERATION, c.ACCELERATION + 3)))
_UNFILTERED: list[Array] = [np.zeros(0, np.float32)] * threads.MAX_THREADS


def in_acting_order(kinds: list[InteractorKind]) -> list[InteractorKind]:
    """Sort kinds as a world does. Games' formulas keep their order, and go before kill zones."""
    return sorted(kinds, key=lambda kind: KINDS.index(kind) if kind in KINDS else len(KINDS) - 1.5)


class _TextureNumbers(NamedTuple):
    """The number of each texture that mutation boxes give out, and all that refers to those."""

    by_texture: dict[Texture, int]
    of_boxes: Array
    of_particles: Array


class Interactors(System):
    """Applies every interactor to every particle: by kind, and within a kind by entity."""

    scratch_attributes = ("_exposure_buffers",)

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self._tables = [(kind, EntityTable(kind.dtype)) for kind in KINDS]
        self._by_component = {kind.component: table for kind, table in self._tables}
        self._active: list[tuple[InteractorKind, EntityTable]] = []
        self._on_entities = self._active[:]  # the same, but for effects' own forces
        self._exposure_buffers = list(np.zeros((threads.MAX_THREADS, BLOCK), np.float32))
        self._renumbering: _TextureNumbers | None = None
        self.fusible_tables = [self._by_component[kind.component] for kind in FUSIBLE_KINDS]
        for kind, table in self._tables:
            self._listen(kind, table)
        sim.on_release_unused.append(self._release_unused_textures)

    def add_formula_type(self, component: type) -> None:
        """Compile a game's `Formula`, and add its table. It acts last, but for kill zones."""
        if not self.sim.entities.is_known(component):
            kind = compile_formula(component)
            if self.sim.backend:
                self.sim.backend.add_formula_type(component)
            self._tables.insert(-1, (kind, table := EntityTable(kind.dtype)))
            self._listen(kind, table)

    def process(self, world: object = None) -> None:
        sim, pool = self.sim, self.sim.pool
        if sim.is_fused or (first := pool.header[FIRST]) == (last := pool.header[ROWS]):
            return
        if pool.any_set(c.REFRESHED_FIELDS):
            refresh_from_curves(pool.data, first, last, *curve_inputs(sim))
        # A plain tuple is quicker to build than the kernels' record.
        inputs = sim.tracks.heap.rows, sim.tick * sim.dt, sim.dt, sim.filters.ignored
        buffers = self._exposure_buffers if sim.filters.in_use else _UNFILTERED
        for kind, table in self._active if pool.any_set(OWN_FORCES) else self._on_entities:
            if last - first < 2 * BLOCK or not kind.is_separable:
                kind.apply(pool.data, first, last, table.rows, inputs, buffers[0])
            else:
                job = partial(self._apply, kind, table.rows, inputs, buffers)
                min_rows = max(_MIN_ROWS_PER_THREAD // len(table.rows), BLOCK)
                threads.parallel_for(job, first, last, min_per_thread=min_rows, align=BLOCK)

    def recover(self) -> None:
        entities = self.sim.entities
        self._finish_renumbering()
        self._tables = [
            (kind, table)
            for kind, table in self._tables
            if kind.component is None or entities.is_known(kind.component)
        ]
        for kind, table in self._tables:
            for entity in table.entities if kind.component else ():
                if kind.component not in entities.components.get(entity, ()):
                    table.drop(entity)
        self._update_active()

    def acting(self) -> list[tuple[InteractorKind, Array]]:
        """The kinds that have anything to do, in order, each with its table."""
        tables = self._active if self.sim.pool.any_set(OWN_FORCES) else self._on_entities
        return [(kind, table.rows) for kind, table in tables]

    def inputs(self) -> InteractorInputs:
        """What every kind's kernel needs to know of this step."""
        sim, tracks = self.sim, self.sim.tracks.heap.rows
        return InteractorInputs(tracks, sim.tick * sim.dt, sim.dt, sim.filters.ignored)

    def _apply(
        self, kind: InteractorKind, rows: Array, inputs: tuple[object, ...], buffers: list[Array],
        first: int, last: int, thread: int,
    ) -> None:  # fmt: skip
        kind.apply(self.sim.pool.data, first, last, rows, inputs, buffers[thread])

    def _listen(self, kind: InteractorKind, table: EntityTable) -> None:
        if kind.component is None:
            table.put(0, (0, 0, 0))
            self._update_active()
        else:
            put, drop = partial(self._put, kind, table), partial(self._drop, table)
            self.sim.entities.listen(kind.component, put, drop)

    def rows_of(self, component: type) -> Array:
        """The table of one kind, for grass and other things that it also acts on."""
        return self._by_component[component].rows

    def _put(
        self, kind: InteractorKind, table: EntityTable, entity: int, component: Interactor
    ) -> None:
        sim = self.sim
        track, filter_class = sim.tracks.slot(entity), sim.filters.class_of(component)
        key = key_of(sim.seed, entity)
        table.put(entity, (track, filter_class, key, *kind.pack(component, sim)))
        self._update_active()

    def _drop(self, table: EntityTable, entity: int) -> None:
        table.drop(entity)
        self._update_active()

    def _release_unused_textures(self) -> None:
        """Forget the textures that no box gives and no particle has, and renumber the rest."""
        sim = self.sim
        if sim.backend and sim.backend.has_mutated_particles:
            return  # the pool's rows do not show what those particles need
        boxes = self.rows_of(MutationBox)
        if not len(boxes):
            sim.pool.release(MutationBox)
        if not sim.new_textures:
            return
        in_use, given = sim.pool.column(c.NEW_TEXTURE, np.int32), boxes["to_texture"].astype(int)
        kept = np.zeros(len(sim.new_textures) + 1, bool)
        kept[0] = kept[in_use] = kept[given] = True
        if not kept.all():
            numbers = np.cumsum(kept) - 1
            by_texture = {t: int(numbers[n]) for t, n in sim.new_textures.items() if kept[n]}
            self._renumbering = _TextureNumbers(by_texture, numbers[given], numbers[in_use])
            self._finish_renumbering()

    def _finish_renumbering(self) -> None:
        """Write the textures' new numbers everywhere. If that is cut short, it is done again."""
        sim, numbers = self.sim, self._renumbering
        if numbers is None:
            return
        sim.new_textures = numbers.by_texture
        self.rows_of(MutationBox)["to_texture"] = numbers.of_boxes
        if sim.pool.is_stored(c.NEW_TEXTURE):
            sim.pool.column(c.NEW_TEXTURE, np.int32)[:] = numbers.of_particles
        sim.effects.revision, self._renumbering = new_revision(), None

    def _update_active(self) -> None:
        self._active = [(kind, table) for kind, table in self._tables if table]
        self._on_entities = [(kind, table) for kind, table in self._active if kind.component]
        others = (table for _, table in self._on_entities if table not in self.fusible_tables)
        is_plain = all(len(table) < 2 for table in self.fusible_tables)
        is_plain = is_plain and not any(self.rows_of(GlobalWind)["gusts"].tolist())
        self.sim.block_fusion(Interactors, applies=any(others) or not is_plain)
