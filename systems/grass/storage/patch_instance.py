"""One patch as it lives in a world: its blades, which can be planted, cut and removed."""

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from tuftfx.components.base.data import same_objects
from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.base.introspection import field_values
from tuftfx.components.base.outlines import padded
from tuftfx.components.grass import LOADS, GrassPatch, blade_count
from tuftfx.systems.grass.dynamics.solver import JOINT_LIMIT, ROOT_LIMIT
from tuftfx.systems.grass.planting.blade_attributes import COLUMNS_OF, draw_blade_attributes
from tuftfx.systems.grass.planting.layout import lay_out
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patches import PATCH, material_of
from tuftfx.systems.grass.storage.tufts import BLADES, Tufts
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.vectors import VEC, axes_of
from tuftfx.systems.storage.heap import Heap, new_revision
from tuftfx.systems.storage.state import State

_RUNS = {"force": "forces", "velocity": "velocities"}
_LIMITS = np.array([ROOT_LIMIT, *[JOINT_LIMIT] * (SEGMENTS - 1)])
_SPARE_TUFTS = 8


class GrassStorage(State):
    """The arrays that all of a world's patches share."""

    def __init__(self, dims: int) -> None:
        self.dims, self.tufts, self.patches = dims, Tufts(), Heap(PATCH)
        self.loads, self.vertices, self.corners = Heap(VEC), Heap(VEC), Heap(np.int32)


class _Planting(NamedTuple):
    """The blades with ids from `first` up to `last` were planted with fields of their `own`."""

    first: int
    last: int
    own: dict[str, Any]


class PatchInstance(State):
    """The blades that a component planted, and the edits since.

    Attributes:
        number: Its row of the patches.
        slots: Of its blades, in the order that they were planted.
        fields: The component's, as they were last applied.
        widest: The greatest width that a blade of it has had.
        revision: Changes whenever its look may have.
        is_edited: Whether blades have been planted or removed since it was laid out.
    """

    def __init__(self, storage: GrassStorage, it: GrassPatch, key: int, track: int) -> None:
        self.component, self.layout, self.fields = it, it._layout(), field_values(it)
        self.number, self.revision, self.widest = storage.patches.allocate(), new_revision(), 0.0
        self.slots, self._ids, self._planted = np.zeros(0, np.int64), np.zeros(0, np.int64), 0
        self._ground, self._key, self._material = storage, key, material_of(it)
        self._plantings: list[_Planting] = []
        self._aimed_at: Any = None
        self._target: Any = None
        self.row["track"], self.row["material"] = track, self._material
        if it.skin:
            self.row["first_vertex"] = storage.vertices.allocate(len(it.skin.vertices))
            self.row["first_corner"] = storage.corners.store(it.skin._triangles().reshape(-1))
            self._aim_skin()
            self.deform(1)
            self.row["deforming"] = False
        self.plant(it, ())
        for name in LOADS:
            self._store_load(name, getattr(it, name))
        self.is_edited = False

    @property
    def row(self) -> Any:
        return self._ground.patches.rows[self.number]

    @property
    def is_current(self) -> bool:
        """Whether its component still has the layout that was planted."""
        return same_objects(self.layout, self.component._layout())

    def validate(self) -> None:
        """Raise unless each new load has a row for each blade. An old one has followed them."""
        it = self.component
        if self.is_current:
            assigned = [name for name in LOADS if getattr(it, name) is not self.fields[name]]
            it._check_loads(assigned, len(self.slots))
        else:
            it._check_loads(LOADS, blade_count(it, self._ground.dims))

    def refresh(self) -> None:
        """Apply what has been assigned to the component, but for its layout."""
        it, earlier = self.component, self.fields
        self.fields, self.revision = field_values(it), new_revision()
        changed = [name for name, value in self.fields.items() if value is not earlier[name]]
        if columns := {column for name in changed for column in COLUMNS_OF.get(name, ())}:
            self._restyle(columns, changed)
        if it.break_angle is None and earlier["break_angle"] is not None:
            self._ground.tufts.write(self.slots, t.PLASTIC, np.zeros((len(self.slots), SEGMENTS)))
        material = material_of(it)
        reloaded = [name for name in LOADS if name in changed and self._has_rows(name)]
        for name in reloaded:
            self._store_load(name, self.fields[name])
        if material != self._material or reloaded:
            self.row["material"] = self._material = material
            self.row["revision"] = self.revision % 2**31
        self._aim_skin()

    def deform(self, share: float) -> None:
        """Move the skin's vertices a share of the way to where they were last put."""
        row = self.row
        row["deforming"] = self._target is not None
        if self._target is not None:
            now = axes_of(self._ground.vertices.rows)[row["first_vertex"] :][: len(self._target)]
            now[:] = self._target if share >= 1 else now + (self._target - now) * share
            self._target = None if share >= 1 else self._target

    def plant(self, it: GrassPatch, own: Iterable[str]) -> None:
        """Add the blades of a patch like this one. Its `own` fields last until assigned to."""
        tufts, ids = (
            self._ground.tufts,
            self._planted + np.arange(blade_count(it, self._ground.dims)),
        )
        layout = lay_out(it, self._key, ids, self._ground.dims)
        kept = {name: getattr(it, name) for name in own if name in COLUMNS_OF}
        form = self._form(kept, ids, self._planted)
        if kept and len(ids):
            self._plantings.append(_Planting(self._planted, self._planted + len(ids), kept))
        pose = form[t.REST].clip(-_LIMITS, _LIMITS)
        slots = tufts.add(self.number, layout.roots)
        for column, values in (layout.columns | form | {t.ANGLE: pose, t.OLD_ANGLE: pose}).items():
            tufts.write(slots, column, values)
        tufts.write(slots, t.ROOT, layout.roots)
        self._planted += len(ids)
        self._keep(np.arange(len(self.slots) + len(ids)), slots, ids)

    def remove(self, numbers: Array) -> None:
        doomed = np.zeros(len(self.slots), bool)
        doomed[numbers] = True
        self.slots, self._ids = self._ground.tufts.remove(self.slots, doomed), self._ids[~doomed]
        bounds = np.searchsorted(self._ids, [each[:2] for each in self._plantings]).reshape(-1, 2)
        self._plantings = list(itertools.compress(self._plantings, np.diff(bounds)[:, 0]))
        self._keep(np.flatnonzero(~doomed), self.slots[:0], self._ids[:0])

    def release(self) -> None:
        storage, row = self._ground, self.row
        storage.tufts.remove(self.slots, np.ones(len(self.slots), bool))
        for run in _RUNS.values():
            storage.loads.free(row[run])
        storage.vertices.free(row["first_vertex"])
        storage.corners.free(row["first_corner"])
        storage.patches.free(self.number)

    def _keep(self, numbers: Array, new_slots: Array, new_ids: Array) -> None:
        """Append blades. `numbers` are what each blade, old or new, was called until now."""
        tufts, known = self._ground.tufts, len(numbers) - len(new_slots)
        for name, run in _RUNS.items():
            if first := self.row[run]:
                given = axes_of(self._ground.loads.rows)[first:]
                loads = np.zeros((len(numbers), SEGMENTS, 3), np.float32)
                loads[:known] = given[numbers[:known, None] * SEGMENTS + np.arange(SEGMENTS)]
                self._store_rows(name, loads)
        self.slots = np.concatenate([self.slots, new_slots])
        self._ids = np.concatenate([self._ids, new_ids])
        held = np.count_nonzero((tufts.rows["patch"] == self.number) & (tufts.rows["count"] > 0))
        if held > 1.5 * len(self.slots) / BLADES + _SPARE_TUFTS:
            self._repack()
        tufts.renumber(self.slots)
        self.is_edited = True

    def _repack(self) -> None:
        """Planting and removing a few at a time leaves tufts mostly empty."""
        tufts = self._ground.tufts
        values = tufts.read(self.slots)
        tufts.remove(self.slots, np.ones(len(self.slots), bool))
        self.slots = tufts.add(self.number, values[:, t.ROOT : t.ROOT + 3])
        tufts.write(self.slots, 0, values)
        tufts.rows["touched"][self.slots // BLADES] = True

    def _restyle(self, columns: set[int], assigned: list[str]) -> None:
        """An array is about the first roots, so it leaves later blades their own values."""
        replaced = {name for name in assigned if not isinstance(self.fields[name], np.ndarray)}
        self._plantings = [
            each._replace(own={name: each.own[name] for name in each.own.keys() - replaced})
            for each in self._plantings
        ]
        for first, last, own in [_Planting(0, self._planted, {}), *self._plantings]:
            part = slice(*np.searchsorted(self._ids, (first, last)))
            form = self._form(own, self._ids[part], first)
            for column in columns:
                self._ground.tufts.write(self.slots[part], column, form[column])

    def _form(self, own: dict[str, Any], ids: Array, first_id: int) -> dict[int, Array]:
        form = draw_blade_attributes(self.fields | own, self._key, ids, first_id)
        self.widest = max(self.widest, float(form[t.WIDTH].max(initial=0)))
        self.revision = new_revision()
        return form

    def _aim_skin(self) -> None:
        skin = self.component.skin
        shape = skin and (skin.vertices if skin.deformed is None else skin.deformed)
        if skin and shape is not self._aimed_at:
            self._aimed_at, self._target = shape, padded(shape).astype(np.float32)

    def _has_rows(self, name: str) -> bool:
        return isinstance(self.fields[name], np.ndarray) or bool(self.row[_RUNS[name]])

    def _store_load(self, name: str, given: Any) -> None:
        """A force acts at the top of each segment, and air along the whole of it."""
        if not isinstance(given, np.ndarray):
            self._store_rows(name, np.zeros((0, SEGMENTS, 3)))
            return
        # A rollback of another world that holds the component can bring back any number of rows.
        loads = np.resize(padded(given), (len(self.slots), *given.shape[1:-1], 3))
        if loads.ndim == 2:
            loads = np.repeat(loads[:, None], SEGMENTS + 1, axis=1)
        self._store_rows(
            name, loads[:, 1:] if name == "force" else (loads[:, 1:] + loads[:, :-1]) / 2
        )

    def _store_rows(self, name: str, loads: Array) -> None:
        heap, run = self._ground.loads, _RUNS[name]
        heap.free(self.row[run])
        self.row[run] = heap.store(np.ascontiguousarray(loads, np.float32).reshape(-1).view(VEC))
