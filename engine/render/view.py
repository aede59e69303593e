"""Turns any camera into one VIEW record, and projects world points to pixels through it."""

import functools
import math
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.base.checks import is_rect
from tuftfx.components.base.errors import named
from tuftfx.components.vector import Vector
from tuftfx.render.cameras import Camera2D, Camera3D, CameraLike, MatrixCamera, with_axes
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f32
from tuftfx.systems.math.vectors import VEC, absolute, dot, lerp, read_vec
from tuftfx.systems.storage.heap import record_type

_MATRIX_ROW = record_type(axis=VEC, offset="f4")
VIEW = record_type(
    origin=VEC, x=_MATRIX_ROW, y=_MATRIX_ROW, z=_MATRIX_ROW, w=_MATRIX_ROW,
    width="f4", height="f4", pixels_per_unit="f4", turn="f4", roll="f4",
    light=VEC, ahead=VEC, depth_sign="f4",
)  # fmt: skip
"""A camera as kernels read it.

- `x`, `y`, `z` and `w` are the rows of a matrix. It takes a point, measured from `origin`, to its
  pixel and its depth, times w.
- `width` and `height` are the picture's, and `pixels_per_unit` is the scale where w is 1.
- A sprite's angle on screen is `turn * rotation + roll`, in degrees.
- `light` points toward the light that shades meshes and grass, and `ahead` where the eye looks.
- `depth_sign` is -1 if the depth buffer holds nearer things as greater, and otherwise 1.
"""

View: TypeAlias = Annotated[Array, ArrayType(VIEW)]
ViewValues: TypeAlias = tuple[object, ...]
"""The fields of VIEW in order, as numpy assigns them to a row."""

_DEFAULT_3D = Camera3D()
_NO_AXIS = (0.0, 0.0, 0.0)
_FLIP_Y = (1, -1, 1, 1)  # for each column of a view matrix
_LIGHT = np.array([-0.4, 0.7, 0.6]) / math.hypot(0.4, 0.7, 0.6)  # right, up and back
_check_2d = with_axes(2)


def view_of(
    camera: CameraLike | None, dims: int, width: int, height: int
) -> tuple[ViewValues, bool]:
    """The view through a camera for a picture of a size, and whether to sort by depth.

    `dims` is the world's. This raises if the camera does not suit it.
    """
    if isinstance(camera, MatrixCamera):
        view = np.multiply(camera.view, _FLIP_Y) if camera.flip_y else camera.view
        matrices = np.array((view, camera.projection), np.float64).tobytes()
        return _view_from_matrices(matrices, width, height, dims), camera.sort and dims == 3
    if isinstance(camera, Camera3D) or (camera is None and dims == 3):
        camera = camera or _DEFAULT_3D
        matrices = np.array(camera.matrices((width or 1, height or 1))).tobytes()
        return _view_from_matrices(matrices, width, height, 3), camera.sort
    if dims == 3:
        raise TypeError(f"camera: a 3D world needs a Camera3D or a MatrixCamera, not {camera!r}")
    if isinstance(camera, Camera2D):
        (x, y), (dx, dy) = camera.scroll, camera.offset
        return _view_2d((x + dx, y + dy), camera.zoom, camera.rotation, width, height), False
    return _view_2d(scroll_of(camera), 1.0, 0.0, width, height), False


def scroll_of(camera: Any) -> Sequence[float]:
    """The world position of the top left corner, for a camera that is a point, a Rect or None."""
    if camera is None:
        return (0.0, 0.0)
    scroll: Vector = named("camera", _check_2d, camera.topleft if is_rect(camera) else camera)
    return scroll


def _view_2d(
    scroll: Sequence[float], zoom: float, rotation: float, width: int, height: int
) -> ViewValues:
    sin, cos = math.sin(math.radians(rotation)), math.cos(math.radians(rotation))
    x = ((cos * zoom, sin * zoom, 0.0), (width - cos * width - sin * height) / 2)
    y = ((-sin * zoom, cos * zoom, 0.0), (height + sin * width - cos * height) / 2)
    rows = (x, y, (_NO_AXIS, 0.0), (_NO_AXIS, 1.0))
    return ((*scroll, 0.0), *rows, width, height, zoom, 1.0, -rotation, _NO_AXIS, _NO_AXIS, 1.0)


@functools.lru_cache(maxsize=4)  # a camera often stands still, and each layer may be a draw
def _view_from_matrices(matrices: bytes, width: int, height: int, dims: int) -> ViewValues:
    """The view for a view matrix and a projection, given as float64 bytes so that they hash.

    Points are measured from the eye, so that float32 is enough far from the origin.
    """
    view, projection = np.frombuffer(matrices).reshape(2, 4, 4)
    basis = view[:3, :3]
    eye = np.linalg.solve(basis, -view[:3, 3])
    x, y, z, w = np.column_stack([projection[:, :3] @ basis, projection[:, 3]])
    # In perspective, w is the distance ahead. Otherwise the eye looks along its -Z.
    has_perspective = bool(projection[3, 3] < 0.5)
    forward = w[:3] if has_perspective else -basis[2]
    w[3] = not has_perspective
    sign = math.copysign(1, -z[3] if has_perspective else z[:3] @ forward)
    right, up, back = (v / math.hypot(*v) for v in (basis[0], basis[1], -forward))
    pixels_per_unit = abs(projection[1, 1]) * math.hypot(*basis[1]) * height / 2
    x, y = (w + x) * (width / 2), (w - y) * (height / 2)
    rotation_sign, roll = -1.0, 0.0
    if dims == 2:  # sprites lie in the world's plane, which either axis may mirror
        rotation_sign = np.sign(x[0] * y[1] - x[1] * y[0])
        roll = math.degrees(math.atan2(y[0], x[0]))
    rows = [(tuple(row[:3]), row[3]) for row in (x, y, z * sign, w)]
    light = _LIGHT @ [right, up, back]
    screen = (width, height, pixels_per_unit, rotation_sign, roll)
    return (tuple(eye), *rows, *screen, tuple(light), tuple(-back), sign)


class ScreenPoint(NamedTuple):
    """A world point as projected into the picture.

    Attributes:
        x, y: Pixels from the top left corner.
        depth: From -1 at the near plane to 1 at the far one.
        pixels_per_unit: The scale at that depth. It is negative behind the eye.
    """

    x: float
    y: float
    depth: float
    pixels_per_unit: float


@equation
def _apply_row(row: Record, offset: Vec) -> float:
    return f32(dot(read_vec(row.axis), offset) + row.offset)


@equation
def distance_ahead(view: Record, point: Vec) -> float:
    """How far a point lies in front of the eye, in world units. Depth sorting uses this."""
    return dot(read_vec(view.ahead), point - read_vec(view.origin))


@equation
def toward_eye(view: Record, point: Vec) -> Vec:
    """The direction from a point to the eye, of any length. Without perspective it is constant."""
    return -read_vec(view.ahead) if view.w.offset else read_vec(view.origin) - point


@equation
def _past_near_plane(view: Record, point: Vec) -> float:
    offset = point - read_vec(view.origin)
    return _apply_row(view.z, offset) + _apply_row(view.w, offset)


@equation
def project(view: Record, point: Vec) -> ScreenPoint:
    """Where a world point falls in the picture. Test the result with `in_depth_range`."""
    offset = point - read_vec(view.origin)
    scale = 1.0 / _apply_row(view.w, offset)
    x, y, z = _apply_row(view.x, offset), _apply_row(view.y, offset), _apply_row(view.z, offset)
    return ScreenPoint(x * scale, y * scale, z * scale, view.pixels_per_unit * scale)


@equation
def project_direction(view: Record, at: ScreenPoint, direction: Vec) -> tuple[float, float]:
    """The cosine and sine on screen of a world direction, from a point that is projected to `at`.

    One that points at the eye lies along +X. One that is all but on an axis is put on it, so that a
    sprite stays upright.
    """
    ahead = dot(read_vec(view.w.axis), direction)
    x = dot(read_vec(view.x.axis), direction) - at.x * ahead
    y = dot(read_vec(view.y.axis), direction) - at.y * ahead
    if not abs(y) > 1e-3 * abs(x):
        return -1.0 if x < 0.0 else 1.0, 0.0
    slope = x / abs(y) if abs(x) > 1e-3 * abs(y) else 0.0
    sin = 1.0 / math.sqrt(1.0 + slope * slope)
    return slope * sin, math.copysign(sin, y)


@equation
def in_depth_range(point: ScreenPoint) -> bool:
    """Whether a projected point lies between the near and the far plane."""
    return (point.pixels_per_unit > 0.0) & (abs(point.depth) <= 1.0)


@equation
def project_segment(view: Record, tail: Vec, head: Vec) -> tuple[ScreenPoint, ScreenPoint]:
    """Project both ends of a segment, after clipping it to the near plane."""
    at_tail, at_head = _past_near_plane(view, tail), _past_near_plane(view, head)
    if at_tail < 0.0 < at_head:
        tail = lerp(head, tail, 0.999 * at_head / (at_head - at_tail))
    elif at_head < 0.0 < at_tail:
        head = lerp(tail, head, 0.999 * at_tail / (at_tail - at_head))
    return project(view, tail), project(view, head)


@equation
def _overlaps(row: Record, w: Record, low: float, high: float, center: Vec, half: Vec) -> bool:
    """Whether `row / w` may lie between two limits somewhere in a box."""
    above = read_vec(row.axis) - read_vec(w.axis) * low
    below = read_vec(w.axis) * high - read_vec(row.axis)
    max_above = _apply_row(row, center) - low * _apply_row(w, center) + dot(absolute(above), half)
    max_below = high * _apply_row(w, center) - _apply_row(row, center) + dot(absolute(below), half)
    return max_above >= 0.0 and max_below >= 0.0


@equation
def box_in_frustum(view: Record, low: Vec, high: Vec) -> bool:
    """Frustum culling for an axis-aligned box: false only if all of it is out of the picture."""
    center, half = (low + high) * 0.5 - read_vec(view.origin), (high - low) * 0.5
    return (
        _overlaps(view.x, view.w, -2.0, view.width + 2.0, center, half)
        and _overlaps(view.y, view.w, -2.0, view.height + 2.0, center, half)
        and _overlaps(view.z, view.w, -1.0, 1.0, center, half)
    )
