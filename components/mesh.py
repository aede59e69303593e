"""`Mesh`, for particles that are drawn as objects, and the checks for any field of faces."""

from dataclasses import KW_ONLY
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.base.data import Value, described


def triangles(value: Any) -> NDArray[np.int32]:
    """Check faces, and return rows of three vertex numbers. A larger face is cut into a fan."""
    try:
        if isinstance(value, np.ndarray) and value.shape[1:] == (3,):
            faces = value
        else:
            fans = [(f[0], f[i], f[i + 1]) for f in value for i in range(1, max(len(f) - 1, 2))]
            faces = np.array(fans)
    except (TypeError, ValueError, LookupError):
        raise TypeError("must be rows of three or more vertex numbers") from None
    if len(faces) == 0:
        raise ValueError("needs at least one face")
    if faces.dtype.kind not in "iu" or faces.ndim != 2:
        raise TypeError("must be rows of whole vertex numbers")
    return checks.read_only(np.clip(faces.astype(np.int64), -1, 2**31 - 1).astype(np.int32))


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


def check_faces(mesh: Any) -> None:
    """Raise unless the `faces` of a description fit its `vertices`."""
    field, faces, (count, dims) = f"{type(mesh).__name__}.faces", mesh.faces, mesh.vertices.shape
    if dims == 3 and (faces is None or faces.shape[1] == 2):
        raise ValueError(f"{field}: a 3D mesh needs faces of three or more vertices")
    if faces is not None and (bad := ((faces < 0) | (faces >= count)).any(axis=1)).any():
        raise ValueError(f"{field}: row {bad.argmax()} names a vertex outside 0 to {count - 1}")


@described
class Mesh(Value):
    """A mesh for the `Object` look.

    Attributes:
        vertices: Shape (n, dims), in world units at a particle size of 1.
        faces: Rows of vertex numbers.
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
