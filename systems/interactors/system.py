"""Keeps a table for each kind of interactor, and applies them."""

from functools import partial

import numpy as np

from tuftfx.components.interactors import Atmosphere, GlobalWind, Gravity, Interactor, MutationBox
from tuftfx.systems.interactors import formulas  # noqa: F401 (importing it fills KINDS)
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
_OWN_FORCES = frozenset((c.DRAG, *range(c.ACCELERATION, c.ACCELERATION + 3)))
_UNFILTERED = np.zeros(0, np.float32)


class Interactors(System):
    """Applies every interactor to every particle: by kind, and within a kind by entity."""

    scratch_attributes = ("_exposure_buffers",)

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self._tables = [(kind, EntityTable(kind.dtype)) for kind in KINDS]
        self._by_component = {kind.component: table for kind, table in self._tables}
        self._active: list[tuple[InteractorKind, EntityTable]] = []
        self._exposure_buffers = list(np.zeros((threads.MAX_THREADS, BLOCK), np.float32))
        self.fusible_tables = [self._by_component[kind.component] for kind in FUSIBLE_KINDS]
        for kind, table in self._tables:
            self._listen(kind, table)
        sim.on_release_unused.append(self._release_unused_textures)

    def add_formula_type(self, component: type) -> None:
        """Compile a game's `Formula`, and add its table. It acts last, but for kill zones."""
        if not self.sim.entities.is_known(component):
            kind = compile_formula(component)
            self._tables.insert(-1, (kind, table := EntityTable(kind.dtype)))
            self._listen(kind, table)

    def process(self, world: object = None) -> None:
        header = self.sim.pool.header
        if self.sim.is_fused or header[FIRST] == header[ROWS]:
            return
        first, last = header[FIRST], header[ROWS]
        inputs = self.inputs()
        for kind, rows in self.acting():
            job = partial(self._apply, kind, rows, inputs)
            min_rows = max(_MIN_ROWS_PER_THREAD // len(rows) if kind.is_separable else last, BLOCK)
            threads.parallel_for(job, first, last, min_per_thread=min_rows, align=BLOCK)

    def acting(self) -> list[tuple[InteractorKind, Array]]:
        """The kinds that have anything to do, in order, each with its table."""
        has_own = self.sim.pool.any_set(_OWN_FORCES)
        return [(kind, table.rows) for kind, table in self._active if kind.component or has_own]

    def inputs(self) -> InteractorInputs:
        """What every kind's kernel needs to know of this step."""
        sim, tracks = self.sim, self.sim.tracks.heap.rows
        return InteractorInputs(tracks, sim.tick * sim.dt, sim.dt, sim.filters.ignored)

    def _apply(
        self, kind: InteractorKind, rows: Array, inputs: InteractorInputs,
        first: int, last: int, thread: int,
    ) -> None:  # fmt: skip
        scratch = self._exposure_buffers[thread] if self.sim.filters.in_use else _UNFILTERED
        kind.apply(self.sim.pool.data, first, last, rows, inputs, scratch)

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
            sim.new_textures = {t: int(numbers[n]) for t, n in sim.new_textures.items() if kept[n]}
            boxes["to_texture"] = numbers[given]
            if in_use.flags.writeable:
                in_use[:] = numbers[in_use]
            sim.effects.revision = new_revision()

    def _update_active(self) -> None:
        self._active = [(kind, table) for kind, table in self._tables if table.entities]
        others = (t for kind, t in self._active if kind.component and t not in self.fusible_tables)
        gusts = self.rows_of(GlobalWind)["gusts"].tolist()
        is_plain = not any(gusts) and all(len(table.entities) < 2 for table in self.fusible_tables)
        self.sim.block_fusion(Interactors, applies=any(others) or not is_plain)
