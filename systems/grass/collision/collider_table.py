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
from tuftfx.systems.storage.heap import set_fields
from tuftfx.systems.storage.state import State

_MESH, _SPHERE = KINDS[MeshDeflector], KINDS[SphereDeflector]
_SOLID_BALL = Traits(round_axes=3, is_solid=True)


class _Refined(NamedTuple):
    """A subdivided mesh. `bulge` is how far it reaches past the bounds of its original."""

    made_from: tuple[object, ...]
    tree: tuple[int, ...]
    bulge: float


_RefinedMeshes = dict[tuple[int, int], _Refined]  # by entity and level


class ColliderTable(State):
    """Lists what blades avoid: the deflectors, and then the pushers, which are solid spheres.

    A mesh has a row for each level of refinement that some patch asks for.
    """

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._deflectors: Deflectors = sim.systems[Deflectors]
        self._pushers, self._rows = EntityTable(COLLIDER), np.zeros(0, COLLIDER)
        self._refined: _RefinedMeshes = {}
        self._listed_for: tuple[int, frozenset[int]] | None = None
        sim.entities.listen(Pusher, self._put_pusher, self._drop_pusher)

    def posed(self, levels: frozenset[int]) -> Array:
        """The table for this step, with meshes at each of these levels of refinement."""
        deflectors = self._deflectors.placed_rows()
        if self._listed_for != (self._deflectors.revision, levels):
            self._listed_for = (self._deflectors.revision, levels)
            rows = [*self._deflector_rows(deflectors, levels), self._pushers.rows]
            self._rows = np.concatenate(rows, dtype=COLLIDER)
        if len(self._rows):
            colliders.pose_colliders(self._rows, deflectors, self._sim.tracks.heap.rows)
        return self._rows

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
        lists, earlier, self._refined = [rows], self._refined, {}
        for level in sorted(levels - {0}):
            lists.append(meshes := rows[rows["kind"] == _MESH.number])
            for place, entity in enumerate(deflectors["entity"][meshes["source"]].tolist()):
                fine = self._refined[entity, level] = self._refine(entity, level, earlier)
                set_fields(meshes, place, refinement=level, tree=fine.tree, bulge=fine.bulge)
        for unused in earlier.values():
            self._deflectors.geometry.free_tree(unused.tree)
        return lists

    def _refine(self, entity: int, level: int, earlier: _RefinedMeshes) -> _Refined:
        mesh = self._sim.entities.components[entity][MeshDeflector]
        geometry, values = self._deflectors.geometry, _MESH.stored_values(mesh)
        if (entity, level) in earlier and same_objects(earlier[entity, level].made_from, values):
            return earlier.pop((entity, level))
        coarse = geometry.elements_of(mesh)
        fine = refined(coarse, level) if len(coarse) else coarse
        bulge = sum(np.ptp(fine, axis=(0, 1)) - np.ptp(coarse, axis=(0, 1))) if len(fine) else 0
        return _Refined(values, geometry.store_tree(fine), bulge)

    def _put_pusher(self, entity: int, pusher: Pusher) -> None:
        row = np.zeros(1, COLLIDER)
        tag = -1 - entity % (2**31 - 1)  # deflectors have the positive ones
        set_fields(row, 0, kind=_SPHERE.number, traits=_SOLID_BALL, is_pusher=True)
        set_fields(row, 0, tag=tag, radius=pusher.radius, refinement=ANY_REFINEMENT)
        row["source"] = self._sim.tracks.slot(entity)
        self._pushers.put(entity, row[0])
        self._listed_for = None

    def _drop_pusher(self, entity: int) -> None:
        self._pushers.drop(entity)
        self._listed_for = None
