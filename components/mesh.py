"""`Mesh`, for particles that are drawn as objects, and the checks for any field of faces."""

from dataclasses import KW_ONLY
from functools import partial
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.base.data import Value, described
from tuftfx.components.base.errors import named
from tuftfx.components.base.triangulation import Polygons, fans, triangulate


class CutFaces(np.ndarray[Any, np.dtype[np.int32]]):
    """Read-only triangles that remember their polygons, to be cut again for other vertices.

    A part or a copy of the array has no `_polygons` and is just triangles.
    `_vertices` are those that they were cut for, or None while they are only fans.
    """

    _polygons: Polygons | None = None
    _vertices: NDArray[np.float32] | None = None
    __deepcopy__ = None  # type: ignore[assignment]  # so that it uses `__reduce__`

    def __array_wrap__(self, array: Any, *_: Any) -> Any:
        """Results are plain arrays, and that of `faces.max()` is a number."""
        return np.asarray(array)[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return CutFaces.of, (np.asarray(self), self._polygons, self._vertices)

    @staticmethod
    def of(rows: NDArray[np.int32], polygons: Polygons | None, vertices: Any) -> "CutFaces":
        faces = checks.read_only(rows).view(CutFaces)
        faces._polygons, faces._vertices = polygons, vertices
        return faces


def triangles(value: Any) -> NDArray[np.int32]:
    """Check faces, and return rows of three vertex numbers. `check_faces` finishes larger ones."""
    if isinstance(value, CutFaces) and value._polygons is not None:
        return value
    try:
        if isinstance(value, np.ndarray) and value.ndim == 2:
            corners, sizes = value.ravel(), np.full(len(value), value.shape[1])
        else:
            rows = list(value)
            corners = np.array([row[nth] for row in rows for nth in range(len(row))])
            sizes = np.array([len(row) for row in rows])
        if (sizes < 3).any():
            raise ValueError
    except (TypeError, ValueError, LookupError):
        raise TypeError("must be rows of three or more vertex numbers") from None
    if len(sizes) == 0:
        raise ValueError("needs at least one face")
    if corners.dtype.kind not in "iu" or corners.ndim != 1:
        raise TypeError("must be rows of whole vertex numbers")
    corners = checks.read_only(np.clip(corners.astype(np.int64), -1, 2**31 - 1).astype(np.int32))
    if (sizes == 3).all():
        return corners.reshape(-1, 3)
    polygons = Polygons(corners, checks.read_only(sizes))
    return CutFaces.of(fans(polygons), polygons, None)


def edges_or_triangles(value: Any) -> Any:
    """Check faces that may be None or, as in 2D, rows of two vertex numbers."""
    first: Any = value[0] if checks.is_sequence(value) and len(value) else None
    if not checks.is_sequence(first) or np.shape(first) != (2,):
        return checks.optional(triangles)(value)
    if any(len(edge) != 2 for edge in value):
        raise ValueError("must be all edges, with two vertex numbers, or all faces")
    return checks.read_only(triangles([(a, b, b) for a, b in value])[:, :2])


def edges_of(faces: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Each edge once, as two vertex numbers, and how many of the faces have it."""
    pairs = np.stack([faces, np.roll(faces, 1, axis=1)], axis=2).reshape(-1, 2)
    return np.unique(np.sort(pairs), axis=0, return_counts=True)


def without_repeats(faces: NDArray[np.int32]) -> NDArray[np.int32]:
    """The triangles that have three different vertices. The others have no sides of their own."""
    return np.asarray(faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)])


def check_faces(mesh: Any) -> None:
    """Raise unless a description's `faces` fit its `vertices`, and cut its polygons to suit."""
    field, faces, (count, dims) = f"{type(mesh).__name__}.faces", mesh.faces, mesh.vertices.shape
    if dims == 3 and (faces is None or faces.shape[1] == 2):
        raise ValueError(f"{field}: a 3D mesh needs faces of three or more vertices")
    if faces is not None and (bad := ((faces < 0) | (faces >= count)).any(axis=1)).any():
        raise ValueError(f"{field}: row {bad.argmax()} names a vertex outside 0 to {count - 1}")
    if isinstance(faces, CutFaces) and faces._polygons and faces._vertices is not mesh.vertices:
        rows = named(field, partial(triangulate, faces._polygons), mesh.vertices)
        vars(mesh)["faces"] = CutFaces.of(rows, faces._polygons, mesh.vertices)


@described
class Mesh(Value):
    """A mesh for the `Object` look.

    Attributes:
        vertices: Shape (n, dims), in world units at a particle size of 1.
        faces: Rows of vertex numbers. A face of n corners, convex or not, becomes n - 2 triangles.
        colors: One colour for each vertex. The particle's colour multiplies them.
    """

    vertices: Annotated[Any, checks.vectors(3)]
    faces: Annotated[Any, triangles]
    _: KW_ONLY
    colors: Annotated[Any, checks.optional(checks.colors)] = None

    def _check_together(self) -> None:
        check_faces(self)
        if self.colors is not None and len(self.colors) != len(self.vertices):
            raise ValueError(f"Mesh.colors: needs {len(self.vertices)}, one for each vertex")
