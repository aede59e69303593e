"""A mesh that grass is rooted in."""

from dataclasses import KW_ONLY
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks, outlines
from tuftfx.components.base.data import Data, described
from tuftfx.components.base.outlines import padded
from tuftfx.components.mesh import check_faces, edges_or_triangles

MAX_FACES = 2**24
"""A blade keeps its face's number as a float32."""


def _face_numbers(value: Any) -> NDArray[np.int32]:
    numbers = checks.float_array(value)
    if np.asarray(value).dtype == bool:
        raise TypeError("must be face numbers, not a mask: use np.flatnonzero(mask)")
    if numbers.ndim != 1 or not len(numbers) or (numbers % 1).any():
        raise ValueError("must be a list of one or more face numbers")
    return checks.read_only(np.unique(numbers.clip(-1, MAX_FACES)).astype(np.int32))


def _bindings(value: Any) -> NDArray[np.float32]:
    rows = checks.float_array(value)
    if rows.ndim != 2 or rows.shape[1] != 3 or (rows[:, 0] % 1).any():
        raise ValueError("must have a row of (face number, u, v) for each blade")
    outside = (rows[:, 1:].min(axis=1) < -1e-4) | (rows[:, 1:].sum(axis=1) > 1 + 1e-4)
    if outside.any():
        raise ValueError(f"row {outside.argmax()} lies outside its face: u + v runs from 0 to 1")
    return rows


@described
class Skin(Data):
    """A skin that a patch's blades ride, as fur does. Assign `deformed` to move it.

    Attributes:
        vertices: The reference mesh, with shape (n, dims), in the patch's local frame.
        faces: As for a `MeshDeflector`. In 3D they wind anticlockwise as seen from outside.
        deformed: Where the same vertices are now. Assigning it is travel.
        bind_to: The numbers of the only faces that roots can bind to, once cut into triangles.
        bindings: A row of (face, u, v) for each blade, for the point a + u (b - a) + v (c - a).
            By default each root binds to the nearest point.
    """

    vertices: Annotated[Any, checks.vectors(2)]
    faces: Annotated[Any, edges_or_triangles] = None
    _: KW_ONLY
    deformed: Annotated[Any, checks.optional(checks.vectors(2))] = None
    bind_to: Annotated[Any, checks.optional(_face_numbers)] = None
    bindings: Annotated[Any, checks.optional(_bindings)] = None

    def _check_together(self) -> None:
        if self.deformed is not None and self.deformed.shape != self.vertices.shape:
            raise ValueError(
                f"Skin.deformed: has shape {self.deformed.shape}, but the reference mesh's "
                f"vertices have {self.vertices.shape}"
            )
        check_faces(self)
        count = len(self.vertices if self.faces is None else self.faces)
        if count > MAX_FACES:
            raise ValueError(f"Skin.faces: at most {MAX_FACES:,}")
        bound = None if self.bindings is None else self.bindings[:, 0]
        for name, numbers in (("bind_to", self.bind_to), ("bindings", bound)):
            if numbers is not None and ((numbers < 0) | (numbers >= count)).any():
                raise ValueError(f"Skin.{name}: names a face outside 0 to {count - 1}")
        if not (bound is None or self.bind_to is None or np.isin(bound, self.bind_to).all()):
            raise ValueError("Skin.bindings: names a face that is not in bind_to")

    def _outline(self) -> outlines.Segments:
        vertices = self.vertices if self.deformed is None else self.deformed
        return outlines.mesh(vertices, skin_triangles(self))


def skin_triangles(skin: Skin) -> NDArray[np.int32]:
    """The three vertex numbers of each face, with shape (faces, 3). An edge repeats its first."""
    faces = skin.faces
    if faces is None:
        starts = np.arange(len(skin.vertices), dtype=np.int32)
        faces = np.column_stack([starts, np.roll(starts, -1)])
    return np.asarray(faces if faces.shape[1] == 3 else faces[:, (0, 1, 0)])


def face_measures(skin: Skin) -> NDArray[np.float64]:
    """Each face's area, or each edge's length; but 0 outside `bind_to`."""
    a, b, c = padded(skin.vertices)[skin_triangles(skin).T]
    has_edges = skin.faces is None or skin.faces.shape[1] == 2
    measures = np.linalg.norm(b - a if has_edges else np.cross(b - a, c - a) / 2, axis=1)
    is_used = True if skin.bind_to is None else np.isin(np.arange(len(a)), skin.bind_to)
    return np.asarray(measures * is_used)
