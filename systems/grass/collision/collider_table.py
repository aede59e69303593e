"""Keeps the table of colliders up to date with a world's deflectors and pushers."""

from typing import NamedTuple

import numpy as np

from tuftfx.components.base.data import same_objects
from tuftfx.components.deflectors import MeshDeflector, SphereDeflector
from tuftfx.components.grass import Pusher
from tuftfx.systems.deflectors.kinds import KINDS, Traits
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.deflectors.table import DEFLECTOR
from tuftfx.systems.grass.collision import colliders
from tuftfx.systems.grass.collision.colliders import ANY_REFINEMENT, COLLIDER
from tuftfx.systems.grass.collision.refinement import refined
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.entity_table import EntityTable
from tuftfx.systems.storage.heap import set_fields, whole_row
from tuftfx.systems.storage.state import State

_MESH, _SPHERE = KINDS[MeshDeflector], KINDS[SphereDeflector]
_SOLID_BALL = Traits(round_axes=3, is_solid=True)
_WHOLE_ROW = whole_row(COLLIDER)


class _Refined(NamedTuple):
    """A subdivided mesh. `bulge` is how far it reaches past the bounds of its original."""

    made_from: tuple[object, ...]
    tree: tuple[int, ...]
    bulge: float


class ColliderTable(State):
    """Lists what blades avoid: the deflectors, and then the pushers, which are solid spheres.

    A mesh has a row for each level of refinement that some patch asks for.
    """

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._deflectors: Deflectors = sim.systems[Deflectors]
        self._pushers, self._rows = EntityTable(COLLIDER), np.zeros(0, COLLIDER)
        self._deflectors_listed, self._has_pushers_listed = self._rows, False
        self._refined: dict[tuple[int, int], _Refined] = {}  # by entity and level
        self._listed_for: tuple[int, frozenset[int]] | None = None
        sim.entities.listen(Pusher, self._put_pusher, self._drop_pusher)

    def posed(self, levels: frozenset[int]) -> Array:
        """The table for this step, with meshes at each of these levels of refinement."""
        deflectors = self._deflectors.placed_rows()
        if self._listed_for != (self._deflectors.revision, levels):
            self._deflectors_listed = _joined(self._deflector_rows(deflectors, levels))
            self._listed_for, self._has_pushers_listed = (self._deflectors.revision, levels), False
        if not self._has_pushers_listed:
            self._rows = _joined([self._deflectors_listed, self._pushers.rows])
            self._has_pushers_listed = True
        if len(self._rows):
            colliders.pose_colliders(self._rows, deflectors, self._sim.tracks.heap.rows)
        return self._rows

    def recover(self) -> None:
        """Forget the pushers that have gone, and have the next step list everything again."""
        self._listed_for, components = None, self._sim.entities.components
        for entity in self._pushers.entities:
            if Pusher not in components.get(entity, ()):
                self._pushers.drop(entity)

    def release_meshes(self) -> None:
        """Free the refined meshes, for when no patch is left."""
        self._listed_for = None
        self._deflector_rows(np.zeros(0, DEFLECTOR), frozenset())

    def _deflector_rows(self, deflectors: Array, levels: frozenset[int]) -> list[Array]:
        rows = np.zeros(len(deflectors), COLLIDER)
        for name in colliders.SHAPE_FIELDS:
            rows[name] = deflectors["shape"][name]
        rows["tag"], rows["filter_class"] = deflectors["tag"], deflectors["filter_class"]
        rows["source"] = np.arange(len(rows))
        rows["refinement"] = np.where(rows["kind"] == _MESH.number, 0, ANY_REFINEMENT)
        lists, unused = [rows], set(self._refined)
        for level in sorted(levels - {0}):
            lists.append(meshes := rows[rows["kind"] == _MESH.number])
            for place, entity in enumerate(deflectors["entity"][meshes["source"]].tolist()):
                fine = self._refine(entity, level)
                set_fields(meshes, place, refinement=level, tree=fine.tree, bulge=fine.bulge)
                unused.discard((entity, level))
        for key in sorted(unused):
            self._deflectors.geometry.free_tree(self._refined.pop(key).tree)
        return lists

    def _refine(self, entity: int, level: int) -> _Refined:
        mesh, key = self._sim.entities.components[entity][MeshDeflector], (entity, level)
        geometry, values = self._deflectors.geometry, _MESH.stored_values(mesh)
        if key in self._refined and not same_objects(self._refined[key].made_from, values):
            geometry.free_tree(self._refined.pop(key).tree)
        if key not in self._refined:
            coarse = geometry.elements_of(mesh)
            fine = refined(coarse, level) if len(coarse) else coarse
            bulge = sum(np.ptp(fine, axis=(0, 1)) - np.ptp(coarse, axis=(0, 1))) if len(fine) else 0
            self._refined[key] = _Refined(values, geometry.store_tree(fine), bulge)
        return self._refined[key]

    def _put_pusher(self, entity: int, pusher: Pusher) -> None:
        row = np.zeros(1, COLLIDER)
        tag = -1 - entity % (2**31 - 1)  # deflectors have the positive ones
        set_fields(row, 0, kind=_SPHERE.number, traits=_SOLID_BALL, is_pusher=True)
        set_fields(row, 0, tag=tag, radius=pusher.radius, refinement=ANY_REFINEMENT)
        row["source"] = self._sim.tracks.slot(entity)
        self._pushers.put(entity, row[0])
        self._has_pushers_listed = False

    def _drop_pusher(self, entity: int) -> None:
        self._pushers.drop(entity)
        self._has_pushers_listed = False


def _joined(tables: list[Array]) -> Array:
    return np.concatenate([table.view(_WHOLE_ROW) for table in tables]).view(COLLIDER)
