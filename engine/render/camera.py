"""Cameras, and the view that kernels project through."""

import math
from dataclasses import KW_ONLY
from typing import Annotated, Any, NamedTuple, TypeAlias

from tuftfx.components import checks
from tuftfx.components.checks import VectorLike
from tuftfx.components.data import Data, described, named
from tuftfx.components.vector import Vector
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, Of, Record, f32
from tuftfx.systems.maths import VEC, cross, dot, length, lerp, read_vec
from tuftfx.systems.storage.heap import record_type


def _with_axes(count: int) -> Any:
    def check(value: Any) -> Vector:
        vector = checks.vector(value)
        if len(vector) != count:
            raise ValueError(f"must have {count} axes, not {len(vector)}")
        return vector

    return check


_flat = _with_axes(2)


@described
class Camera2D(Data):
    """screen = (position - scroll) * zoom, then turned about the middle of the picture.

    Attributes:
        scroll: The world position at the top left corner.
        zoom: Pixels for each world unit.
        rotation: Degrees. The picture turns the other way.
    """

    scroll: Annotated[VectorLike, _flat] = (0, 0)
    _: KW_ONLY
    zoom: Annotated[float, checks.extent] = 1
    rotation: Annotated[float, checks.number] = 0


@described
class Camera3D(Data):
    """A perspective camera.

    Attributes:
        position, target: Where it is, and the point that it looks at.
        fov: Degrees from the bottom of the picture to its top.
        near, far: Only what lies between these distances is drawn.
        sort: Draw each layer from far to near, and not by effect and birth.
    """

    position: Annotated[VectorLike, _with_axes(3)] = (0, 2, 10)
    target: Annotated[VectorLike, _with_axes(3)] = (0, 0, 0)
    _: KW_ONLY
    up: Annotated[VectorLike, _with_axes(3)] = (0, 1, 0)
    fov: Annotated[float, checks.within(0.1, 179)] = 60
    near: Annotated[float, checks.extent] = 0.1
    far: Annotated[float, checks.extent] = 10_000
    sort: Annotated[bool, checks.flag] = True

    def _check_together(self) -> None:
        if self.near >= self.far:
            raise ValueError(f"Camera3D.near: must be less than far, {self.far:g}")
        if not any(self.up):
            raise ValueError("Camera3D.up: must point somewhere, but has length zero")


CameraLike: TypeAlias = Camera2D | Camera3D | VectorLike

_ROW = record_type(axis=VEC, offset="f4")
VIEW = record_type(
    origin=VEC, x=_ROW, y=_ROW, z=_ROW, w=_ROW,  # rows of a matrix, which gives pixels times w
    width="f4", height="f4", pixels_per_unit="f4",  # at w = 1
    turn="f4", roll="f4",  # a sprite's angle on screen is turn * rotation + roll
    light=VEC,
)  # fmt: skip
View: TypeAlias = Annotated[Array, Of(VIEW)]

_DEFAULT_3D = Camera3D()
_NO_AXIS = (0.0, 0.0, 0.0)


def view_of(camera: Any, dims: int, width: int, height: int) -> tuple[tuple[Any, ...], bool]:
    """A VIEW row, and whether to sort by depth."""
    if isinstance(camera, Camera3D) or (camera is None and dims == 3):
        return _perspective(camera or _DEFAULT_3D, width, height), (camera or _DEFAULT_3D).sort
    if dims == 3:
        raise TypeError(f"camera: a 3D world needs a Camera3D, not {camera!r}")
    if isinstance(camera, Camera2D):
        scroll, zoom, rotation = camera.scroll, camera.zoom, camera.rotation
    else:
        scroll, zoom, rotation = (
            (0.0, 0.0) if camera is None else named("camera", _flat, camera),
            1.0,
            0.0,
        )
    sin, cos = math.sin(math.radians(rotation)), math.cos(math.radians(rotation))
    x = ((cos * zoom, sin * zoom, 0.0), (width - cos * width - sin * height) / 2)
    y = ((-sin * zoom, cos * zoom, 0.0), (height + sin * width - cos * height) / 2)
    rows = (x, y, (_NO_AXIS, 0.0), (_NO_AXIS, 1.0))
    return ((*scroll, 0.0), *rows, width, height, zoom, 1.0, -rotation, _NO_AXIS), False


def _perspective(camera: Camera3D, width: int, height: int) -> tuple[Any, ...]:
    ahead = Vec(*camera.target) - Vec(*camera.position)
    if not length(ahead):
        raise ValueError("Camera3D.target: must differ from its position")
    ahead, up = ahead / length(ahead), Vec(*camera.up)
    rights = (cross(ahead, v) for v in (up / length(up), Vec(0, 0, -1), Vec(0, 1, 0)))
    right = next(v / length(v) for v in rights if length(v) > 1e-6)  # it may look along its up
    up = cross(right, ahead)
    focal = height / 2 / math.tan(math.radians(camera.fov) / 2)
    near, far = camera.near, camera.far
    light = up * 0.7 - right * 0.4 - ahead * 0.6
    axes = [
        (v.x, v.y, v.z)
        for v in (
            right * focal + ahead * (width / 2),
            ahead * (height / 2) - up * focal,
            ahead * ((far + near) / (far - near)),
            ahead,
            light / length(light),
        )
    ]
    rows = zip(axes, (0.0, 0.0, -2 * far * near / (far - near), 0.0), strict=False)
    return (camera.position, *rows, width, height, focal, -1.0, 0.0, axes[4])


class Spot(NamedTuple):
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
    return _row(view.w, point - read_vec(view.origin))


@equation
def _past_near_plane(view: Record, point: Vec) -> float:
    offset = point - read_vec(view.origin)
    return _row(view.z, offset) + _row(view.w, offset)


@equation
def project(view: Record, point: Vec) -> Spot:
    offset = point - read_vec(view.origin)
    shrink = 1.0 / _row(view.w, offset)
    x, y, z = _row(view.x, offset), _row(view.y, offset), _row(view.z, offset)
    return Spot(x * shrink, y * shrink, z * shrink, view.pixels_per_unit * shrink)


@equation
def in_depth(spot: Spot) -> bool:
    return (spot.pixels_per_unit > 0.0) & (abs(spot.depth) <= 1.0)


@equation
def project_segment(view: Record, tail: Vec, head: Vec) -> tuple[Spot, Spot]:
    """Both ends, after cutting off what lies nearer than the near plane."""
    at_tail, at_head = _past_near_plane(view, tail), _past_near_plane(view, head)
    if at_tail < 0.0 < at_head:
        tail = lerp(head, tail, 0.999 * at_head / (at_head - at_tail))
    elif at_head < 0.0 < at_tail:
        head = lerp(tail, head, 0.999 * at_tail / (at_tail - at_head))
    return project(view, tail), project(view, head)
