"""Keeps the table of colliders in step with the deflectors and the pushers."""

from typing import Any, NamedTuple

import numpy as np

from tuftfx.components.base.data import same_objects
from tuftfx.components.deflectors import MeshDeflector
from tuftfx.components.grass import Pusher
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.deflectors.table import DEFLECTOR, MESH, GeometryStorage
from tuftfx.systems.grass.collision.colliders import (
    ANY_REFINEMENT,
    COLLIDER,
    PUSHER,
    pose_colliders,
)
from tuftfx.systems.grass.collision.refinement import refined
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.entity_table import EntityTable
from tuftfx.systems.storage.heap import set_fields
from tuftfx.systems.storage.state import State


class _Refined(NamedTuple):
    """`bulge` is how far it reaches past the bounds of the mesh that it was made from."""

    bulk: tuple[Any, ...]
    tree: tuple[int, int, int, int]
    bulge: float


class ColliderTable(State):
    """A mesh has a row for each level of refinement that some patch asks for."""

    def __init__(self, sim: Simulation) -> None:
        self._sim = sim
        self._deflectors: Deflectors = sim.systems[Deflectors]
        self._pushers, self._rows = EntityTable(COLLIDER), np.zeros(0, COLLIDER)
        self._refined: dict[tuple[int, int], _Refined] = {}
        self._listed: tuple[int, frozenset[int]] | None = None
        sim.entities.listen(Pusher, self._put_pusher, self._drop_pusher)

    def posed(self, levels: frozenset[int]) -> Array:
        deflectors = self._deflectors.placed_rows()
        if self._listed != (self._deflectors.revision, levels):
            self._listed = (self._deflectors.revision, levels)
            rows = [*self._deflector_rows(deflectors, levels), self._pushers.rows]
            self._rows = np.concatenate(rows, dtype=COLLIDER)
        if len(self._rows):
            pose_colliders(self._rows, deflectors, self._sim.tracks.heap.rows)
        return self._rows

    def forget(self) -> None:
        """Let go of the refined meshes."""
        self._listed = None
        self._deflector_rows(np.zeros(0, DEFLECTOR), frozenset())

    def _deflector_rows(self, deflectors: Array, levels: frozenset[int]) -> list[Array]:
        rows = np.zeros(len(deflectors), COLLIDER)
        for name in ("kind", "tree", "grid"):
            rows[name] = deflectors["shape"][name]
        rows["tag"], rows["filter_class"] = deflectors["tag"], deflectors["filter_class"]
        rows["source"] = np.arange(len(rows))
        rows["refinement"] = np.where(rows["kind"] == MESH, 0, ANY_REFINEMENT)
        lists, earlier, self._refined = [rows], self._refined, {}
        for level in sorted(levels - {0}):
            lists.append(meshes := rows[rows["kind"] == MESH])
            for place, entity in enumerate(deflectors["entity"][meshes["source"]].tolist()):
                made = self._refined[entity, level] = self._refine(entity, level, earlier)
                set_fields(meshes, place, refinement=level, tree=made.tree, bulge=made.bulge)
        for unused in earlier.values():
            self._deflectors.shapes.free_tree(unused.tree)
        return lists

    def _refine(self, entity: int, level: int, earlier: dict[Any, _Refined]) -> _Refined:
        mesh, shapes = self._sim.entities.components[entity][MeshDeflector], self._deflectors.shapes
        bulk = GeometryStorage.bulk_of(mesh)
        if (entity, level) in earlier and same_objects(earlier[entity, level].bulk, bulk):
            return earlier.pop((entity, level))
        coarse = shapes.elements_of(mesh)
        fine = refined(coarse, level) if len(coarse) else coarse
        bulge = sum(np.ptp(fine, axis=(0, 1)) - np.ptp(coarse, axis=(0, 1))) if len(fine) else 0
        return _Refined(bulk, shapes.store_tree(fine), bulge)

    def _put_pusher(self, entity: int, it: Pusher) -> None:
        row = np.zeros(1, COLLIDER)
        tag = -1 - entity % (2**31 - 1)  # deflectors have the positive ones
        set_fields(row, 0, kind=PUSHER, tag=tag, radius=it.radius, refinement=ANY_REFINEMENT)
        row["source"] = self._sim.tracks.slot(entity)
        self._pushers.put(entity, row[0])
        self._listed = None

    def _drop_pusher(self, entity: int) -> None:
        self._pushers.drop(entity)
        self._listed = None
