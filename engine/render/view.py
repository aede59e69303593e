"""The view that kernels project through, made from any camera."""

import functools
import math
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.base import checks
from tuftfx.components.base.errors import named
from tuftfx.render.cameras import Camera2D, Camera3D, MatrixCamera, with_axes
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f32
from tuftfx.systems.math.vectors import VEC, absolute, dot, lerp, read_vec
from tuftfx.systems.storage.heap import record_type

_ROW = record_type(axis=VEC, offset="f4")
VIEW = record_type(
    origin=VEC, x=_ROW, y=_ROW, z=_ROW, w=_ROW,  # rows of a matrix, which gives pixels times w
    width="f4", height="f4", pixels_per_unit="f4",  # at w = 1
    turn="f4", roll="f4",  # a sprite's angle on screen is turn * rotation + roll
    light=VEC, ahead=VEC,
    depth_sign="f4",  # -1 if the depth buffer holds nearer things as greater
)  # fmt: skip
View: TypeAlias = Annotated[Array, ArrayType(VIEW)]

_DEFAULT_3D = Camera3D()
_NO_AXIS = (0.0, 0.0, 0.0)
_LIGHT = np.array([-0.4, 0.7, 0.6]) / math.hypot(0.4, 0.7, 0.6)  # right, up and back
_flat = with_axes(2)


def view_of(camera: Any, dims: int, width: int, height: int) -> tuple[tuple[Any, ...], bool]:
    """A VIEW row, and whether to sort by depth."""
    if isinstance(camera, MatrixCamera):
        matrices = np.array((camera.view, camera.projection), np.float64).tobytes()
        return _through(matrices, width, height, dims), camera.sort and dims == 3
    if isinstance(camera, Camera3D) or (camera is None and dims == 3):
        camera = camera or _DEFAULT_3D
        matrices = np.array(camera.matrices((width or 1, height or 1)), np.float64).tobytes()
        return _through(matrices, width, height, 3), camera.sort
    if dims == 3:
        raise TypeError(f"camera: a 3D world needs a Camera3D or a MatrixCamera, not {camera!r}")
    if isinstance(camera, Camera2D):
        (x, y), (dx, dy) = camera.scroll, camera.offset
        return _scrolled((x + dx, y + dy), camera.zoom, camera.rotation, width, height), False
    return _scrolled(scroll_of(camera), 1.0, 0.0, width, height), False


def scroll_of(camera: Any) -> Any:
    """Of a camera that is only a point, a Rect or None."""
    if camera is None:
        return (0.0, 0.0)
    return named("camera", _flat, camera.topleft if checks.is_rect(camera) else camera)


def _scrolled(
    scroll: tuple[float, float], zoom: float, rotation: float, width: int, height: int
) -> tuple[Any, ...]:
    sin, cos = math.sin(math.radians(rotation)), math.cos(math.radians(rotation))
    x = ((cos * zoom, sin * zoom, 0.0), (width - cos * width - sin * height) / 2)
    y = ((-sin * zoom, cos * zoom, 0.0), (height + sin * width - cos * height) / 2)
    rows = (x, y, (_NO_AXIS, 0.0), (_NO_AXIS, 1.0))
    return ((*scroll, 0.0), *rows, width, height, zoom, 1.0, -rotation, _NO_AXIS, _NO_AXIS, 1.0)


@functools.lru_cache(maxsize=4)  # a camera often stands still, and each layer may be a draw
def _through(matrices: bytes, width: int, height: int, dims: int) -> tuple[Any, ...]:
    """Points are measured from the eye, so that float32 is enough far from the origin."""
    view, projection = np.frombuffer(matrices).reshape(2, 4, 4)
    turn = view[:3, :3]
    eye = np.linalg.solve(turn, -view[:3, 3])
    x, y, z, w = np.column_stack([projection[:, :3] @ turn, projection[:, 3]])
    # In perspective, w is the distance ahead. Otherwise the eye looks along its -Z.
    has_perspective = bool(projection[3, 3] < 0.5)
    ahead = w[:3] if has_perspective else -turn[2]
    w[3] = not has_perspective
    sign = math.copysign(1, -z[3] if has_perspective else z[:3] @ ahead)
    right, up, back = (v / math.hypot(*v) for v in (turn[0], turn[1], -ahead))
    pixels_per_unit = abs(projection[1, 1]) * math.hypot(*turn[1]) * height / 2
    x, y = (w + x) * (width / 2), (w - y) * (height / 2)
    spin, roll = -1.0, 0.0
    if dims == 2:  # sprites lie in the world's plane, which either axis may mirror
        spin, roll = np.sign(x[0] * y[1] - x[1] * y[0]), math.degrees(math.atan2(y[0], x[0]))
    rows = [(tuple(row[:3]), row[3]) for row in (x, y, z * sign, w)]
    light = _LIGHT @ [right, up, back]
    lens = (width, height, pixels_per_unit, spin, roll)
    return (tuple(eye), *rows, *lens, tuple(light), tuple(-back), sign)


class ScreenPoint(NamedTuple):
    """A point in the picture. `depth` runs from -1 at the near plane to 1 at the far one."""

    x: float
    y: float
    depth: float
    pixels_per_unit: float


@equation
def _row(row: Record, offset: Vec) -> float:
    return f32(dot(read_vec(row.axis), offset) + row.offset)


@equation
def distance_ahead(view: Record, point: Vec) -> float:
    return dot(read_vec(view.ahead), point - read_vec(view.origin))


@equation
def toward_eye(view: Record, point: Vec) -> Vec:
    """Of any length. Without perspective it is the same everywhere."""
    return -read_vec(view.ahead) if view.w.offset else read_vec(view.origin) - point


@equation
def _past_near_plane(view: Record, point: Vec) -> float:
    offset = point - read_vec(view.origin)
    return _row(view.z, offset) + _row(view.w, offset)


@equation
def project(view: Record, point: Vec) -> ScreenPoint:
    offset = point - read_vec(view.origin)
    shrink = 1.0 / _row(view.w, offset)
    x, y, z = _row(view.x, offset), _row(view.y, offset), _row(view.z, offset)
    return ScreenPoint(x * shrink, y * shrink, z * shrink, view.pixels_per_unit * shrink)


@equation
def in_depth(spot: ScreenPoint) -> bool:
    return (spot.pixels_per_unit > 0.0) & (abs(spot.depth) <= 1.0)


@equation
def project_segment(view: Record, tail: Vec, head: Vec) -> tuple[ScreenPoint, ScreenPoint]:
    """Both ends, after cutting off what lies nearer than the near plane."""
    at_tail, at_head = _past_near_plane(view, tail), _past_near_plane(view, head)
    if at_tail < 0.0 < at_head:
        tail = lerp(head, tail, 0.999 * at_head / (at_head - at_tail))
    elif at_head < 0.0 < at_tail:
        head = lerp(tail, head, 0.999 * at_tail / (at_tail - at_head))
    return project(view, tail), project(view, head)


@equation
def _overlaps(row: Record, w: Record, first: float, last: float, center: Vec, half: Vec) -> bool:
    """Whether `row / w` may lie between two limits somewhere in a box."""
    above = read_vec(row.axis) - read_vec(w.axis) * first
    below = read_vec(w.axis) * last - read_vec(row.axis)
    most_above = _row(row, center) - first * _row(w, center) + dot(absolute(above), half)
    most_below = last * _row(w, center) - _row(row, center) + dot(absolute(below), half)
    return most_above >= 0.0 and most_below >= 0.0


@equation
def sees_box(view: Record, low: Vec, high: Vec) -> bool:
    """False only if all of a box is out of the picture."""
    center, half = (low + high) * 0.5 - read_vec(view.origin), (high - low) * 0.5
    return (
        _overlaps(view.x, view.w, -2.0, view.width + 2.0, center, half)
        and _overlaps(view.y, view.w, -2.0, view.height + 2.0, center, half)
        and _overlaps(view.z, view.w, -1.0, 1.0, center, half)
    )
