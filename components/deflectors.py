"""Components that particles collide with. All can move, turn and scale.

With n the normal, and v the particle's velocity relative to the surface, a bounce gives
v' = (1 - friction) * (v - (v.n) n) - bounce * response * (v.n) n.
"""

from dataclasses import KW_ONLY
from typing import Annotated, Any

import numpy as np

from tuftfx.components.base import checks, outlines
from tuftfx.components.base.checks import Extent, Flag, Fraction, NonNegative, OptionalText
from tuftfx.components.base.data import Component, described
from tuftfx.components.base.outlines import Segments
from tuftfx.components.mesh import check_faces, edges_of, edges_or_triangles, without_repeats
from tuftfx.components.region import BoxSize, box_size, center_of, half_of


def _plane_size(value: Any) -> Any:
    both = checks.pair(checks.extent, "a length, or (along X, along Z)")
    return (both if checks.is_sequence(value) else checks.extent)(value)


@described
class Deflector(Component):
    """The base of all deflectors. All but a tile map are thin, two-sided shells.

    Attributes:
        friction: The fraction of its speed along the surface that a particle loses, from 0 to 1.
        response: Multiplies each particle's bounce.
        group: A name that an effect can choose it by, in `Effect(deflectors=...)`.
    """

    _: KW_ONLY
    friction: Fraction = 0
    response: NonNegative = 1
    group: OptionalText = None


@described
class InfinitePlaneDeflector(Deflector):
    """The whole local XZ plane. In 2D it is the line along local X."""

    def _outline(self, dims: int) -> Segments:
        if dims == 2:
            return outlines.polyline([(x, 0) for x in np.linspace(-2e4, 2e4, 41)])
        rows = [[(x, 0, z), (x + 1, 0, z)] for x in range(-10, 10) for z in range(-10, 11)]
        return np.vstack([rows, np.flip(rows, axis=2)], dtype=float)


@described
class PlaneDeflector(Deflector):
    """A rectangle in the local XZ plane. In 2D it is a segment along local X.

    Attributes:
        size: Its full extent, or (along X, along Z).
    """

    size: Annotated[float | tuple[float, float], checks.in_units("units", _plane_size)] = 2

    def _outline(self, dims: int) -> Segments:
        x, z = plane_half_size(self)
        return outlines.box((0, 0), (x, 0, z), dims)


def plane_half_size(plane: PlaneDeflector) -> tuple[float, float]:
    """Half of a plane's extent, along X and along Z."""
    x, z = plane.size if isinstance(plane.size, tuple) else (plane.size, plane.size)
    return x / 2, z / 2


@described
class SphereDeflector(Deflector):
    """A sphere of `radius`. In 2D it is a circle."""

    radius: Extent = 1

    def _outline(self, dims: int) -> Segments:
        return outlines.ball(self.radius, dims)


@described
class CylinderDeflector(Deflector):
    """A cylinder of `radius` and `length` about local Z, closed if `caps`. In 2D, a circle."""

    radius: Extent = 1
    _: KW_ONLY
    length: Extent = 2
    caps: Flag = True

    def _outline(self, dims: int) -> Segments:
        if dims == 2:
            return outlines.ball(self.radius, dims)
        return outlines.tube(self.radius, -self.length / 2, self.length / 2, dims)


@described
class BoxDeflector(Deflector):
    """A box. In 2D it is a rectangle.

    Attributes:
        size: Its full extent, on all axes or on each, or a `pygame.Rect`, which also places it.
            Assigning a new size or Rect is travel, and pushes particles.
    """

    size: Annotated[BoxSize, checks.in_units("units", box_size)] = 2

    def _outline(self, dims: int) -> Segments:
        return outlines.box(center_of(self.size), half_of(self.size), dims)


@described
class MeshDeflector(Deflector):
    """Triangles in 3D. In 2D, a polygon or a polyline.

    Attributes:
        vertices: Shape (n, dims).
        faces: Rows of vertex numbers. In 2D they can be left out, to join the vertices in order;
            or be edges, with two numbers a row; or be faces, whose outline is used.
        closed: Without faces, also join the last vertex to the first.
    """

    vertices: Annotated[Any, checks.vectors(2)]
    faces: Annotated[Any, edges_or_triangles] = None
    _: KW_ONLY
    closed: Flag = True

    def _check_together(self) -> None:
        check_faces(self)

    def _outline(self, dims: int) -> Segments:
        if self.faces is None:
            return outlines.polyline(self.vertices, closed=self.closed)
        if dims == 3 or self.faces.shape[1] == 2:
            return outlines.mesh(self.vertices, self.faces)
        edges, uses = edges_of(without_repeats(self.faces))
        return outlines.padded(np.asarray(self.vertices)[edges[uses != 2]])
