"""Keeps one patch's blades in a world's storage, as they are planted, restyled and removed."""

import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from tuftfx.components import grass
from tuftfx.components.base.data import same_objects
from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.base.introspection import field_values
from tuftfx.components.base.outlines import padded
from tuftfx.components.grass import LOADS, GrassPatch, blade_count, layout_inputs
from tuftfx.components.skin import skin_triangles
from tuftfx.systems.grass.dynamics.solver import JOINT_LIMIT, ROOT_LIMIT
from tuftfx.systems.grass.planting.binding import frames_at
from tuftfx.systems.grass.planting.blade_attributes import COLUMNS_OF, sample_blade_attributes
from tuftfx.systems.grass.planting.layout import lay_out, vertex_twists
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patches import material_of
from tuftfx.systems.grass.storage.shared import GrassStorage
from tuftfx.systems.grass.storage.tufts import BLADES, Arrangement, tufts_of
from tuftfx.systems.kernels.types import Array, Record
from tuftfx.systems.math.vectors import axes_of
from tuftfx.systems.storage.heap import new_revision
from tuftfx.systems.storage.state import State

__all__ = ["GrassStorage", "PatchInstance"]

_LIMITS = np.array([ROOT_LIMIT, *[JOINT_LIMIT] * (SEGMENTS - 1)])
_SPARE_TUFTS = 8
_NONE = np.zeros(0, np.int64)
_NO_BLOCKS = np.zeros((0, t.COLUMNS, BLADES), np.float32)
_Fields = dict[str, Any]


class _Planting(NamedTuple):
    """The blades with ids from `first` up to `last`, planted with fields of their `own`."""

    first: int
    last: int
    own: _Fields


class _Blades(NamedTuple):
    """Which blades a patch has, in the order that they were planted. It changes all at once."""

    slots: Array
    ids: Array
    next_id: int
    plantings: tuple[_Planting, ...]


class PatchInstance(State):
    """One `GrassPatch` in one world: the blades that it planted, and the edits since.

    Each blade has an *id*, which seeds its random values and, unlike its number, never changes.

    An assignment to the component is *applied* by the next step or edit. A read or a draw before
    then only *shows* it, which leaves no trace if the field is put back.

    Attributes:
        number: Its row of the patches.
        fields, shown: The component's fields, as they were last applied and last shown.
        layers: The one that is shown, and its front layer.
        widest, longest: The greatest width and height that a blade of it has had.
        is_twisted: Whether a blade of it has had a facing for each vertex.
        revision: Changes whenever its look may have. No other patch has the same.
    """

    def __init__(
        self, storage: GrassStorage, entity: int, patch: GrassPatch, key: int, track: int
    ) -> None:
        self.storage, self.entity, self.component, self._key = storage, entity, patch, key
        self._layout, self._material = layout_inputs(patch), material_of(patch)
        self.fields = self.shown = field_values(patch)
        self.layers, self.is_twisted = _layers_of(self.fields), False
        self.widest = self.longest = 0.0
        self.number, self.revision = storage.patches.allocate(), new_revision()
        self._blades, self._is_numbered = _Blades(_NONE, _NONE, 0, ()), True
        self._stale_columns: set[int] = set()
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
        self._first_count = len(self.slots)
        for name in LOADS:
            if isinstance(load := self.fields[name], np.ndarray):
                self._set_load(name, grass.load_on(patch, load, self._blades.ids))

    @property
    def row(self) -> Record:
        return self.storage.patches.rows[self.number]

    @property
    def slots(self) -> Array:
        """Of its blades, in the order that they were planted."""
        return self._blades.slots

    @property
    def is_edited(self) -> bool:
        """Whether blades have been planted or removed since it was laid out."""
        return not self._first_count == len(self.slots) == self._blades.next_id

    @property
    def is_current(self) -> bool:
        """Whether its component still has the layout that was planted."""
        return same_objects(self._layout, layout_inputs(self.component))

    @property
    def is_up_to_date(self) -> bool:
        """Whether all that has been assigned to its component, or to its skin, has been applied."""
        is_applied = not _differing(field_values(self.component), self.fields)
        return is_applied and self.is_current and self._skin_shape() is self._assigned_vertices

    def validate(self) -> None:
        """Raise unless each new load has a row for each blade. An old one has followed them."""
        patch = self.component
        if self.is_current:
            assigned = [name for name in LOADS if getattr(patch, name) is not self.fields[name]]
            grass.check_loads(patch, assigned, len(self.slots))
            for name in assigned if self.is_edited else ():
                grass.note_load_ids(patch, name, self._blades.ids)
        else:
            grass.check_loads(patch, LOADS, blade_count(patch, self.storage.dims))

    def show(self, fields: _Fields) -> None:
        """Give the blades the sizes, rest shapes and colours of some fields, and wake none."""
        if changed := _differing(fields, self.shown):
            self._stale_columns |= _columns_of(changed)
            self.shown, self.layers, self.revision = fields, _layers_of(fields), new_revision()
        if self._stale_columns:
            blades = self._blades
            for first, last, own in [
                _Planting(0, blades.next_id, {}),
                *self._plantings_with(fields),
            ]:
                part = slice(*np.searchsorted(blades.ids, (first, last)))
                attributes = self._attributes(own, blades.ids[part], first)
                for column in self._stale_columns:
                    self.storage.tufts.write(blades.slots[part], column, attributes[column])
            self._stale_columns = set()

    def apply(self) -> None:
        """Apply what has been assigned to the component, but for its layout."""
        patch, tufts, fields = self.component, self.storage.tufts, field_values(self.component)
        self.show(fields)
        changed = _differing(fields, self.fields)
        if "break_angle" in changed and patch.break_angle is None:
            tufts.write(self.slots, t.PLASTIC, np.zeros((len(self.slots), SEGMENTS)))
        if _columns_of(changed) & {t.HEIGHT, t.REST}:
            tufts.wake(tufts_of(self.slots))
        for name in LOADS:
            if not isinstance(load := fields[name], np.ndarray):
                if self.row[name]:
                    self._set_load(name, np.zeros((0, 3)))
            elif name in changed:
                # A rollback of another world that holds the patch can bring back any rows.
                fits = len(load) == len(self.slots)
                self._set_load(name, load if fits else grass.load_on(patch, load, self._blades.ids))
        if (material := material_of(patch)) != self._material:
            row, revision = self.row, new_revision() % 2**31
            row["material"], row["revision"], self._material = material, revision, material
        self._update_skin_target()
        if self._blades.plantings:
            self._blades = self._blades._replace(plantings=self._plantings_with(fields))
        self.fields = fields

    def deform(self, fraction: float) -> None:
        """Move the skin's vertices a fraction of the way to where they were last assigned."""
        row, target = self.row, self._target_vertices
        row["deforming"] = target is not None
        if target is not None:
            now = axes_of(self.storage.vertices.rows)[row["first_vertex"] :][: len(target)]
            now[:] = target if fraction >= 1 else now + (target - now) * fraction
            self._target_vertices = None if fraction >= 1 else target

    def plant(self, patch: GrassPatch, own: Iterable[str]) -> None:
        """Add the blades of a similar patch. Its `own` fields last until they are assigned."""
        tufts, dims, (slots, ids, first, plantings) = (
            self.storage.tufts,
            self.storage.dims,
            self._blades,
        )
        new_ids = first + np.arange(blade_count(patch, dims), dtype=np.int64)
        layout = lay_out(patch, self._key, new_ids, dims)
        kept = {name: getattr(patch, name) for name in own if name in COLUMNS_OF}
        if layout.curves is not None:
            kept["curves"] = layout.curves
        if kept and len(new_ids):
            plantings += (_Planting(first, first + len(new_ids), kept),)
        columns = layout.columns | self._attributes(kept, new_ids, first)
        columns[t.ANGLE] = columns[t.OLD_ANGLE] = columns[t.REST].clip(-_LIMITS, _LIMITS)
        if layout.facings is not None:
            columns |= vertex_twists(layout.facings, columns[t.ANGLE])
            self.is_twisted, self.revision = True, new_revision()
        new_slots = tufts.add(self.number, columns[t.ROOT])
        for column, values in columns.items():
            tufts.write(new_slots, column, values)
        all_slots, all_ids = np.concatenate([slots, new_slots]), np.concatenate([ids, new_ids])
        blades = _Blades(all_slots, all_ids, first + len(new_ids), plantings)
        self._change_blades(
            blades, Arrangement(all_slots, _NONE, _NO_BLOCKS), np.arange(len(slots))
        )
        self._repack_if_sparse()

    def remove(self, numbers: Array) -> None:
        """Remove blades by number. Later ones take lower numbers."""
        slots, ids, next_id, plantings = self._blades
        is_removed = np.zeros(len(slots), bool)
        is_removed[numbers] = True
        arrangement, ids = self.storage.tufts.without(slots, is_removed), ids[~is_removed]
        bounds = np.searchsorted(ids, [each[:2] for each in plantings]).reshape(-1, 2)
        plantings = tuple(itertools.compress(plantings, np.diff(bounds)[:, 0]))
        blades = _Blades(arrangement.slots, ids, next_id, plantings)
        self._change_blades(blades, arrangement, np.flatnonzero(~is_removed))
        self._repack_if_sparse()

    def release(self) -> None:
        """Free all that it has in the storage."""
        self.storage.free_patch(self.number, tufts_of(self.slots))

    def number_blades(self) -> None:
        """Give each blade its number, by which it finds its loads, unless that has been done."""
        if not self._is_numbered:
            self.storage.tufts.renumber(self.slots)
            self._is_numbered = True

    def _change_blades(self, blades: _Blades, arrangement: Arrangement, kept: Array) -> None:
        """Have other blades. The first of them are those that had the numbers `kept`."""
        storage, row, (slots, numbers, new_blocks) = self.storage, self.row, arrangement
        earlier = [int(row[name]) for name in LOADS]
        force, air = [start and storage.copy_load(start, kept, len(slots)) for start in earlier]
        blocks, self._is_numbered = storage.tufts.blocks(), False
        storage.tufts.wake(numbers)
        storage.tufts.rows["touched"][numbers] = True
        # In one statement, so that an exception leaves the old blades or the new.
        blocks[numbers], self._blades, row["force"], row["velocity"] = (
            new_blocks,
            blades,
            force,
            air,
        )
        storage.tufts.recount(numbers, slots)
        for start in earlier:
            storage.loads.free(start)
        self.number_blades()

    def _repack_if_sparse(self) -> None:
        """Regroup the blades, since planting and removing a few at a time leaves tufts sparse."""
        tufts, slots, skin = self.storage.tufts, self.slots, self.component.skin
        if len(tufts_of(slots)) > 1.5 * len(slots) / BLADES + _SPARE_TUFTS:
            # Not by their places in the world, which depend on whether anything has read them.
            roots = tufts.read(slots, t.LOCAL_ROOT, 3)
            if skin:
                roots = roots + frames_at(skin, tufts.read(slots, t.BINDING, 3))[0]
            packed = tufts.regrouped(slots, roots)
            blades = self._blades._replace(slots=packed.slots)
            self._change_blades(blades, packed, np.arange(len(slots)))

    def _plantings_with(self, fields: _Fields) -> tuple[_Planting, ...]:
        """The plantings, less the values of their own that newly assigned `fields` replace.

        An array is for the first roots, so later blades keep their own.
        """
        assigned = _differing(fields, self.fields)
        replaced = {name for name in assigned if not isinstance(fields[name], np.ndarray)}
        if not replaced & COLUMNS_OF.keys():
            return self._blades.plantings
        return tuple(
            each._replace(own={name: each.own[name] for name in each.own.keys() - replaced})
            for each in self._blades.plantings
        )

    def _attributes(self, own: _Fields, ids: Array, first_id: int) -> dict[int, Array]:
        attributes = sample_blade_attributes(self.shown | own, self._key, ids, first_id)
        widest = max(self.widest, float(attributes[t.WIDTH].max(initial=0)))
        longest = max(self.longest, float(attributes[t.HEIGHT].max(initial=0)))
        self.widest, self.longest, self.revision = widest, longest, new_revision()
        return attributes

    def _skin_shape(self) -> Array | None:
        skin = self.component.skin
        return (skin.vertices if skin.deformed is None else skin.deformed) if skin else None

    def _update_skin_target(self) -> None:
        shape = self._skin_shape()
        if shape is not None and shape is not self._assigned_vertices:
            self._assigned_vertices, self._target_vertices = shape, padded(shape).astype(np.float32)

    def _set_load(self, name: str, rows: Array) -> None:
        row, earlier = self.row, int(self.row[name])
        row[name], row["revision"] = self.storage.store_load(name, rows), new_revision() % 2**31
        self.storage.loads.free(earlier)


def _differing(fields: _Fields, others: _Fields) -> list[str]:
    return [name for name, value in fields.items() if value is not others[name]]


def _columns_of(names: list[str]) -> set[int]:
    return {column for name in names for column in COLUMNS_OF.get(name, ())}


def _layers_of(fields: _Fields) -> tuple[str | int, str | int]:
    layer, front_layer = fields["layer"], fields["front_layer"]
    return layer, layer if front_layer is None else front_layer
