"""Turns a libGDX emitter's spawn shape and offsets into a shape and an offset."""

from typing import NamedTuple

import numpy as np

from tuftfx.components import shapes
from tuftfx.formats.curve_fitting import Samples
from tuftfx.formats.libgdx.sections import Sections
from tuftfx.formats.libgdx.values import for_one_run, mean_of, optional_range, scaled_value

_ELLIPSE_SIDES = 64
_POINT_COUNTS = (512, 16384)  # the fewest and the most that stand in for a shape
_ARCS = {"both": (0, 360), "top": (-179, 0), "bottom": (0, 179)}
"""With y up, as libGDX has them. So "top" is the lower half, there as here."""
# Multiples of these fill a cube evenly, so a few hundred points are as good as many random ones.
_STRIDES = np.sqrt([2, 3, 5, 7]) % 1


class SpawnArea(NamedTuple):
    """Where particles are born. `is_on_edge` if that is an ellipse's edge, which has normals."""

    shape: shapes.Shape | None
    offset: tuple[float, float] | None
    is_on_edge: bool


def placement_of(sections: Sections, y_sign: int, capacity: int) -> SpawnArea:
    """`y_sign` multiplies the file's y. `capacity` is the most particles that live at once."""
    section = sections["Spawn Shape"]
    kind = section.word("shape", ("point", "line", "square", "ellipse"))
    (left, right), (bottom, top) = (optional_range(sections[f"{axis} Offset"]) for axis in "XY")
    center = ((left + right) / 2, y_sign * (bottom + top) / 2 + 0.0)
    scatter = (right - left, top - bottom)
    width = height = 0.0
    if kind != "point":
        width, height = _extent(sections, "Spawn Width"), y_sign * _extent(sections, "Spawn Height")
    if not (width and height if kind == "ellipse" else width or height):
        kind = "point"
    arc = None
    if kind == "ellipse" and section.flag("edges"):
        arc = _ARCS[section.word("side", tuple(_ARCS))]
    if kind == "point":
        shape: shapes.Shape | None = shapes.RectangleShape(scatter) if any(scatter) else None
    elif any(scatter) or (arc and abs(width) != abs(height)):
        count = int(np.clip(2 * capacity, *_POINT_COUNTS))
        shape = _points(kind, np.array([width, height]), arc, scatter, y_sign, count)
    else:
        shape = _shape(kind, width, height, arc, y_sign)
    return SpawnArea(shape, center if any(center) else None, arc is not None)


def _extent(sections: Sections, title: str) -> float:
    value = for_one_run(sections[title], scaled_value(sections, title))
    if len({size for _, size in value.drawn()}) > 1:
        sections[title].note("its timeline is replaced by its average")
    return mean_of(value.drawn())


def _shape(
    kind: str, width: float, height: float, arc: tuple[int, int] | None, y_sign: int
) -> shapes.Shape:
    if kind == "line":
        return shapes.CurveShape([(0, 0), (width, height + 0.0)])
    if kind == "square":
        return shapes.RectangleShape((abs(width), abs(height)))
    if arc:
        ends = 360 if arc == _ARCS["both"] else (y_sign * arc[0], y_sign * arc[1])
        return shapes.CircleShape(abs(width) / 2, arc=ends)
    if abs(width) == abs(height):
        return shapes.DiscShape(abs(width) / 2)
    corners = _on_circle(np.arange(_ELLIPSE_SIDES) * 360 / _ELLIPSE_SIDES) * (width, height) / 2
    faces = [(0, nth, nth + 1) for nth in range(1, _ELLIPSE_SIDES - 1)]
    return shapes.MeshShape(corners.round(6), faces)


def _points(
    kind: str,
    size: Samples,
    arc: tuple[int, int] | None,
    scatter: tuple[float, float],
    y_sign: int,
    count: int,
) -> shapes.PointsShape:
    """Stands for what no one shape is: an ellipse's edge, or a shape with a random offset."""
    shares = np.outer(np.arange(count) + 0.5, _STRIDES) % 1
    normals = None
    if arc:
        on_circle = _on_circle(arc[0] + (arc[1] - arc[0]) * shares[:, 0])
        points, normals = on_circle / 2, (on_circle * (1, y_sign)).round(6)
    elif kind == "ellipse":
        points = _on_circle(360 * shares[:, 0]) * np.sqrt(shares[:, 1:2]) / 2
    else:
        points = shares[:, :1] if kind == "line" else shares[:, :2] - 0.5
    scattered = points * size + (shares[:, 2:] - 0.5) * scatter
    return shapes.PointsShape(scattered.round(6), normals=normals)


def _on_circle(degrees: Samples) -> Samples:
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
