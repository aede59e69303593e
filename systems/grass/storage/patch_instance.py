"""Keeps one patch's blades in a world's storage, as they are planted, restyled and removed."""

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from tuftfx.components.base.data import same_objects
from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.base.introspection import field_values
from tuftfx.components.base.outlines import padded
from tuftfx.components.grass import LOADS, GrassPatch, blade_count, check_loads, layout_inputs
from tuftfx.components.skin import skin_triangles
from tuftfx.systems.grass.dynamics.solver import JOINT_LIMIT, ROOT_LIMIT
from tuftfx.systems.grass.planting.blade_attributes import COLUMNS_OF, sample_blade_attributes
from tuftfx.systems.grass.planting.layout import lay_out
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patches import PATCH, material_of
from tuftfx.systems.grass.storage.tufts import BLADES, Tufts
from tuftfx.systems.kernels.types import Array, Record
from tuftfx.systems.math.vectors import VEC, axes_of
from tuftfx.systems.storage.heap import Heap, new_revision
from tuftfx.systems.storage.state import State

_LIMITS = np.array([ROOT_LIMIT, *[JOINT_LIMIT] * (SEGMENTS - 1)])
_SPARE_TUFTS = 8


class GrassStorage(State):
    """The arrays that all of a world's patches share.

    Attributes:
        loads: Forces and air velocities that were given for each segment of each blade.
        vertices, corners: Each skin's vertices as they are now, and three of their numbers a face.
    """

    def __init__(self, dims: int, tufts: Tufts) -> None:
        self.dims, self.tufts, self.patches = dims, tufts, Heap(PATCH)
        self.loads, self.vertices, self.corners = Heap(VEC), Heap(VEC), Heap(np.int32)


class _Planting(NamedTuple):
    """The blades with ids from `first` up to `last`, planted with fields of their `own`."""

    first: int
    last: int
    own: dict[str, Any]


class PatchInstance(State):
    """One `GrassPatch` in one world: the blades that it planted, and the edits since.

    Each blade has an *id*, which seeds its random values and, unlike its number, never changes.

    Attributes:
        number: Its row of the patches.
        slots: Of its blades, in the order that they were planted.
        fields: The component's, as they were last applied.
        widest: The greatest width that a blade of it has had.
        revision: Changes whenever its look may have.
        is_edited: Whether blades have been planted or removed since it was laid out.
    """

    def __init__(self, storage: GrassStorage, patch: GrassPatch, key: int, track: int) -> None:
        self.component, self.layout, self.fields = patch, layout_inputs(patch), field_values(patch)
        self.number, self.revision, self.widest = storage.patches.allocate(), new_revision(), 0.0
        self.slots, self._ids, self._next_id = np.zeros(0, np.int64), np.zeros(0, np.int64), 0
        self._storage, self._key, self._material = storage, key, material_of(patch)
        self._plantings: list[_Planting] = []
        self._assigned_vertices: Array | None = None
        self._target_vertices: Array | None = None
        self.row["track"], self.row["material"] = track, self._material
        if patch.skin:
            self.row["first_vertex"] = storage.vertices.allocate(len(patch.skin.vertices))
            self.row["first_corner"] = storage.corners.store(skin_triangles(patch.skin).reshape(-1))
            self._update_skin_target()
            self.deform(1)
            self.row["deforming"] = False
        self.plant(patch, ())
        for name in LOADS:
            self._store_load(name, getattr(patch, name))
        self.is_edited = False

    @property
    def row(self) -> Record:
        return self._storage.patches.rows[self.number]

    @property
    def is_current(self) -> bool:
        """Whether its component still has the layout that was planted."""
        return same_objects(self.layout, layout_inputs(self.component))

    def validate(self) -> None:
        """Raise unless each new load has a row for each blade. An old one has followed them."""
        patch = self.component
        if self.is_current:
            assigned = [name for name in LOADS if getattr(patch, name) is not self.fields[name]]
            check_loads(patch, assigned, len(self.slots))
        else:
            check_loads(patch, LOADS, blade_count(patch, self._storage.dims))

    def refresh(self) -> None:
        """Apply what has been assigned to the component, but for its layout."""
        patch, earlier = self.component, self.fields
        self.fields, self.revision = field_values(patch), new_revision()
        changed = [name for name, value in self.fields.items() if value is not earlier[name]]
        if columns := {column for name in changed for column in COLUMNS_OF.get(name, ())}:
            self._restyle(columns, changed)
        if patch.break_angle is None and earlier["break_angle"] is not None:
            self._storage.tufts.write(self.slots, t.PLASTIC, np.zeros((len(self.slots), SEGMENTS)))
        material = material_of(patch)
        reloaded = [name for name in LOADS if name in changed and self._has_rows(name)]
        for name in reloaded:
            self._store_load(name, self.fields[name])
        if material != self._material or reloaded:
            self.row["material"] = self._material = material
            self.row["revision"] = self.revision % 2**31
        self._update_skin_target()

    def deform(self, fraction: float) -> None:
        """Move the skin's vertices a fraction of the way to where they were last assigned."""
        row, target = self.row, self._target_vertices
        row["deforming"] = target is not None
        if target is not None:
            now = axes_of(self._storage.vertices.rows)[row["first_vertex"] :][: len(target)]
            now[:] = target if fraction >= 1 else now + (target - now) * fraction
            self._target_vertices = None if fraction >= 1 else target

    def plant(self, patch: GrassPatch, own: Iterable[str]) -> None:
        """Add the blades of a similar patch. Its `own` fields last until they are assigned."""
        tufts, dims = self._storage.tufts, self._storage.dims
        ids = self._next_id + np.arange(blade_count(patch, dims))
        layout = lay_out(patch, self._key, ids, dims)
        kept = {name: getattr(patch, name) for name in own if name in COLUMNS_OF}
        attributes = self._attributes(kept, ids, self._next_id)
        if kept and len(ids):
            self._plantings.append(_Planting(self._next_id, self._next_id + len(ids), kept))
        pose = attributes[t.REST].clip(-_LIMITS, _LIMITS)
        slots = tufts.add(self.number, layout[t.ROOT])
        columns = layout | attributes | {t.ANGLE: pose, t.OLD_ANGLE: pose}
        for column, values in columns.items():
            tufts.write(slots, column, values)
        self._next_id += len(ids)
        self._reindex(np.arange(len(self.slots) + len(ids)), slots, ids)

    def remove(self, numbers: Array) -> None:
        """Remove blades by number. Later ones take lower numbers."""
        is_removed = np.zeros(len(self.slots), bool)
        is_removed[numbers] = True
        self.slots = self._storage.tufts.remove(self.slots, is_removed)
        self._ids = self._ids[~is_removed]
        bounds = np.searchsorted(self._ids, [each[:2] for each in self._plantings]).reshape(-1, 2)
        self._plantings = list(itertools.compress(self._plantings, np.diff(bounds)[:, 0]))
        self._reindex(np.flatnonzero(~is_removed), self.slots[:0], self._ids[:0])

    def release(self) -> None:
        """Free all that it has in the storage."""
        storage, row = self._storage, self.row
        storage.tufts.remove(self.slots, np.ones(len(self.slots), bool))
        for name in LOADS:
            storage.loads.free(row[name])
        storage.vertices.free(row["first_vertex"])
        storage.corners.free(row["first_corner"])
        storage.patches.free(self.number)

    def _reindex(self, numbers: Array, new_slots: Array, new_ids: Array) -> None:
        """Append any new blades, number all of them again, and move their loads to match.

        `numbers` has the number that each blade, old or new, had until now.
        """
        tufts, known = self._storage.tufts, len(numbers) - len(new_slots)
        for name in LOADS:
            if first := self.row[name]:
                given = axes_of(self._storage.loads.rows)[first:]
                loads = np.zeros((len(numbers), SEGMENTS, 3), np.float32)
                loads[:known] = given[numbers[:known, None] * SEGMENTS + np.arange(SEGMENTS)]
                self._store_rows(name, loads)
        self.slots = np.concatenate([self.slots, new_slots])
        self._ids = np.concatenate([self._ids, new_ids])
        used = np.count_nonzero((tufts.rows["patch"] == self.number) & (tufts.rows["count"] > 0))
        if used > 1.5 * len(self.slots) / BLADES + _SPARE_TUFTS:
            self._repack()
        tufts.renumber(self.slots)
        self.is_edited = True

    def _repack(self) -> None:
        """Regroup the blades, since planting and removing a few at a time leaves tufts sparse."""
        tufts = self._storage.tufts
        values = tufts.read(self.slots)
        tufts.remove(self.slots, np.ones(len(self.slots), bool))
        self.slots = tufts.add(self.number, values[:, t.ROOT : t.ROOT + 3])
        tufts.write(self.slots, 0, values)
        tufts.rows["touched"][self.slots // BLADES] = True

    def _restyle(self, columns: set[int], assigned: list[str]) -> None:
        """Write columns again. An array is for the first roots, so later blades keep their own."""
        replaced = {name for name in assigned if not isinstance(self.fields[name], np.ndarray)}
        self._plantings = [
            each._replace(own={name: each.own[name] for name in each.own.keys() - replaced})
            for each in self._plantings
        ]
        for first, last, own in [_Planting(0, self._next_id, {}), *self._plantings]:
            part = slice(*np.searchsorted(self._ids, (first, last)))
            attributes = self._attributes(own, self._ids[part], first)
            for column in columns:
                self._storage.tufts.write(self.slots[part], column, attributes[column])

    def _attributes(self, own: dict[str, Any], ids: Array, first_id: int) -> dict[int, Array]:
        attributes = sample_blade_attributes(self.fields | own, self._key, ids, first_id)
        self.widest = max(self.widest, float(attributes[t.WIDTH].max(initial=0)))
        self.revision = new_revision()
        return attributes

    def _update_skin_target(self) -> None:
        skin = self.component.skin
        shape = (skin.vertices if skin.deformed is None else skin.deformed) if skin else None
        if shape is not None and shape is not self._assigned_vertices:
            self._assigned_vertices, self._target_vertices = shape, padded(shape).astype(np.float32)

    def _has_rows(self, name: str) -> bool:
        return isinstance(self.fields[name], np.ndarray) or bool(self.row[name])

    def _store_load(self, name: str, given: object) -> None:
        """Store a load by segment. A force acts at the top of each, and air along all of it."""
        if not isinstance(given, np.ndarray):
            self._store_rows(name, np.zeros((0, SEGMENTS, 3)))
            return
        # A rollback of another world that holds the component can bring back any number of rows.
        loads = np.resize(padded(given), (len(self.slots), *given.shape[1:-1], 3))
        if loads.ndim == 2:
            loads = np.repeat(loads[:, None], SEGMENTS + 1, axis=1)
        tops = loads[:, 1:]
        self._store_rows(name, tops if name == "force" else (tops + loads[:, :-1]) / 2)

    def _store_rows(self, name: str, loads: Array) -> None:
        heap = self._storage.loads
        heap.free(self.row[name])
        self.row[name] = heap.store(np.ascontiguousarray(loads, np.float32).reshape(-1).view(VEC))
