"""The triangles of the meshes that particles are drawn as, in tables for the kernels."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from tuftfx.components.base.outlines import padded
from tuftfx.components.mesh import Mesh
from tuftfx.systems.kernels.types import Array, ArrayType, Ints
from tuftfx.systems.math.ramps import SPAN
from tuftfx.systems.math.sort import Sorter
from tuftfx.systems.math.vectors import VEC, axes_of
from tuftfx.systems.storage.heap import Heap, record_type

MODEL = record_type(facets=SPAN, outward="f4")
"""One mesh. `outward` is 1 or -1 if it is closed and wound one way, so that its far side can be
skipped, and otherwise 0."""

FACET = record_type(a=VEC, b=VEC, c=VEC, a_color="i4", b_color="i4", c_color="i4")
"""One triangle of a mesh."""


class MeshInputs(NamedTuple):
    """What drawing a mesh needs: its tables, and a `Sorter`'s arrays."""

    models: Annotated[Array, ArrayType(MODEL)]
    facets: Annotated[Array, ArrayType(FACET)]
    keys: Ints
    items: Ints
    scratch: Ints


def with_own_scratch(inputs: MeshInputs) -> MeshInputs:
    """The same tables, with arrays to sort in that no other thread uses."""
    return MeshInputs(inputs.models, inputs.facets, *map(np.empty_like, inputs[2:]))


class MeshTable:
    """Keeps a run of models for each look that is drawn as meshes. Kernels read `inputs`."""

    def __init__(self) -> None:
        self._models, self._facets, self._sorter = Heap(MODEL), Heap(FACET), Sorter()
        self.store(())

    def store(self, meshes: Sequence[Mesh]) -> tuple[int, int]:
        """Add some meshes, and return the first of their models and their number."""
        models, sorter = [], self._sorter
        for mesh in meshes:
            corners, facets = padded(mesh.vertices)[mesh.faces], np.zeros(len(mesh.faces), FACET)
            colors = None if mesh.colors is None else mesh.colors.view(np.int32)[mesh.faces, 0]
            for nth, name in enumerate("abc"):
                axes_of(facets[name])[:] = corners[:, nth]
                facets[f"{name}_color"] = -1 if colors is None else colors[:, nth]
            models.append(((self._facets.store(facets), len(facets)), _outward(mesh, corners)))
            sorter.reserve(len(facets))
        first = self._models.store(models)
        tables = self._models.rows, self._facets.rows
        self.inputs = MeshInputs(*tables, sorter.keys, sorter.items, sorter.scratch)
        return first, len(models)

    def free(self, first: int, count: int) -> None:
        """Remove a run that `store` returned."""
        for facets in self._models.rows["facets"]["first"][first : first + count]:
            self._facets.free(facets)
        self._models.free(first)


def _outward(mesh: Mesh, corners: Array) -> float:
    """MODEL's `outward`: the sign of the mesh's volume, if it is closed."""
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    volume = (corners[:, 0] * areas).sum()
    may_be_closed = np.abs(areas.sum(axis=0)).sum() <= 1e-6 * np.abs(areas).sum()
    is_solid = may_be_closed and abs(volume) > 1e-9 * np.ptp(corners) ** 3 and _is_closed(mesh)
    return float(np.sign(volume)) if is_solid else 0.0


def _is_closed(mesh: Mesh) -> bool:
    """Whether each edge is walked as often one way as the other. This is the slow test."""
    points = padded(mesh.vertices) + 0.0  # adding 0 makes -0 into 0
    _, welded = np.unique(points.view(f"V{3 * points.itemsize}"), return_inverse=True)
    tails = welded.reshape(-1)[mesh.faces]
    heads = np.roll(tails, 1, axis=1)
    there, back = (np.sort(a * len(points) + b, None) for a, b in ((tails, heads), (heads, tails)))
    return np.array_equal(there, back)
