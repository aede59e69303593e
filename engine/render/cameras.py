"""The cameras that a game holds. `view.py` turns them into the view that kernels use."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np
import pygame
from numpy.typing import ArrayLike, NDArray

from tuftfx.components.base import checks
from tuftfx.components.base.checks import VectorLike
from tuftfx.components.base.data import Check, Data, described
from tuftfx.components.base.errors import named
from tuftfx.components.vector import Vector

Matrix: TypeAlias = NDArray[np.float64]

_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))  # keeps the headings of successive shakes apart
_PICTURE_SIZE = checks.pair(checks.extent, "(width, height)")


def with_axes(count: int) -> Check:
    """A check for a vector of exactly `count` axes."""

    def check(value: Any) -> Vector:
        vector = checks.vector(value)
        if len(vector) != count:
            raise ValueError(f"must have {count} axes, not {len(vector)}")
        return vector

    return check


class _Shake(NamedTuple):
    """One camera shake in progress.

    Attributes:
        strength: Its greatest displacement, in world units.
        seconds, age: How long it lasts, and how much of that has passed.
        frequency: Oscillations a second.
        heading: The direction of its main oscillation, in radians.
    """

    strength: float
    seconds: float
    frequency: float
    heading: float
    age: float = 0.0

    def displacement(self) -> complex:
        """Its offset now, as x + yj: two sines at right angles, out of step so as not to repeat."""
        phase = math.tau * self.frequency * self.age
        oscillation = complex(0.8 * math.sin(phase), 0.6 * math.sin(0.618 * phase))
        rotation = complex(math.cos(self.heading), math.sin(self.heading))
        return oscillation * rotation * self.strength * (1 - self.age / self.seconds) ** 2


class _Shaking(Data):
    """The base of the cameras that can shake. Pickles name this class and `_Shake`."""

    _shakes: tuple[_Shake, ...] = ()
    _shakes_started = 0

    def shake(self, strength: float, seconds: float = 0.5, *, frequency: float = 13) -> None:
        """Start a shake of up to `strength` world units, which dies away as `update` is called.

        `frequency` is swings a second. Shakes that overlap add up.
        """
        shake = _Shake(
            named("shake strength", checks.within(0, 1e9), strength),
            named("shake seconds", checks.positive, seconds),
            named("shake frequency", checks.extent, frequency),
            self._shakes_started * _GOLDEN_ANGLE,
        )
        vars(self).update(_shakes=(*self._shakes, shake), _shakes_started=self._shakes_started + 1)

    def update(self, seconds: float) -> None:
        """Let a frame's time pass for its shakes."""
        seconds = named("update seconds", checks.non_negative, seconds)
        aged = (shake._replace(age=shake.age + seconds) for shake in self._shakes)
        vars(self)["_shakes"] = tuple(shake for shake in aged if shake.age < shake.seconds)

    def _shake_offset(self) -> complex:
        return sum((shake.displacement() for shake in self._shakes), 0j)


@described
class Camera2D(_Shaking):
    """A camera that scrolls, zooms and turns a 2D world.

    screen = (position - scroll - offset) * zoom, then turned about the middle of the picture.

    Attributes:
        scroll: The world position at the top left corner.
        zoom: Pixels for each world unit.
        rotation: Degrees. The picture turns the other way.
    """

    scroll: Annotated[VectorLike, checks.in_units("units", with_axes(2))] = (0, 0)
    _: KW_ONLY
    zoom: Annotated[float, checks.extent] = 1
    rotation: Annotated[float, checks.in_units("degrees", checks.number)] = 0

    @property
    def offset(self) -> Vector:
        """How far shaking has moved it from `scroll`. Scroll your own drawing by this too."""
        moved = self._shake_offset()
        return Vector((moved.real, moved.imag))


@described
class Camera3D(_Shaking):
    """A perspective camera.

    Attributes:
        position, target: Where it is, and the point that it looks at.
        fov: Degrees from the bottom of the picture to its top.
        near, far: Only what lies between these distances is drawn.
        sort: Draw each layer from far to near, and not by effect and birth.
    """

    position: Annotated[VectorLike, checks.in_units("units", with_axes(3))] = (0, 2, 10)
    target: Annotated[VectorLike, checks.in_units("units", with_axes(3))] = (0, 0, 0)
    _: KW_ONLY
    up: Annotated[VectorLike, with_axes(3)] = (0, 1, 0)
    fov: Annotated[float, checks.in_units("degrees", checks.within(0.1, 179))] = 60
    near: Annotated[float, checks.extent] = 0.1
    far: Annotated[float, checks.extent] = 10_000
    sort: Annotated[bool, checks.flag] = True

    def _check_together(self) -> None:
        if self.near >= self.far:
            raise ValueError(f"Camera3D.near: must be less than far, {self.far:g}")
        if not any(self.up):
            raise ValueError("Camera3D.up: must point somewhere, but has length zero")

    @property
    def offset(self) -> Vector:
        """How far shaking has moved its position and its target, across the view."""
        return Vector(self._world_shake_offset(self._axes()).tolist())

    def matrices(self, size: tuple[int, int]) -> tuple[Matrix, Matrix]:
        """The view and the projection for a picture of `size`, as `MatrixCamera` takes them."""
        width, height = named("size", _PICTURE_SIZE, size)
        view, axes = np.eye(4), self._axes()
        view[:3, :3] = axes
        view[:3, 3] = -axes @ (self._world_shake_offset(axes) + np.array(self.position))
        focal, near, far = 1 / math.tan(math.radians(self.fov) / 2), self.near, self.far
        projection = np.diag([focal * height / width, focal, (far + near) / (near - far), 0])
        projection[2, 3], projection[3, 2] = 2 * far * near / (near - far), -1
        return view, projection

    def _axes(self) -> Matrix:
        """Right, up and back, as rows."""
        back = pygame.Vector3(self.position) - self.target  # numpy's cross is far slower
        if not any(back):
            raise ValueError("Camera3D.target: must differ from its position")
        back = _normalised(back)
        ups = (_normalised(self.up), pygame.Vector3(0, 0, -1), pygame.Vector3(0, 1, 0))
        rights = (up.cross(back) for up in ups)  # it may look along its up
        right = next(_normalised(v) for v in rights if math.hypot(*v) > 1e-6)
        return np.array([[*right], [*back.cross(right)], [*back]])

    def _world_shake_offset(self, axes: Matrix) -> Matrix:
        moved = self._shake_offset()
        return np.asarray(axes[0] * moved.real + axes[1] * moved.imag)


def _normalised(vector: VectorLike) -> pygame.Vector3:
    length = math.hypot(*vector)
    return pygame.Vector3([axis / length for axis in vector])


def _checked_matrix(value: Any) -> Matrix:
    try:
        matrix = np.array(value, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise TypeError(f"must be a 4x4 matrix of numbers, not {value!r}") from None
    if matrix.shape not in ((4, 4), (16,)):
        raise ValueError(f"must be a 4x4 matrix or 16 numbers, but has shape {matrix.shape}")
    if not (np.abs(matrix) <= checks.MAX_MAGNITUDE).all():
        raise ValueError("must be finite")
    matrix = matrix.reshape(4, 4).T if matrix.ndim == 1 else matrix
    if not np.linalg.det(matrix):
        raise ValueError("must have an inverse, but it flattens space")
    return checks.read_only(matrix)


def _is_affine(matrix: Matrix) -> bool:
    return bool(np.abs(matrix[3] - (0, 0, 0, 1)).max() < 1e-5)


def _is_projection(matrix: Matrix) -> bool:
    return _is_affine(matrix) or bool(np.abs(np.abs(matrix[3]) - (0, 0, 1, 0)).max() < 1e-5)


def _matrix_check(is_valid: Callable[[Matrix], bool], last_row: str) -> Check:
    """A check for a 4x4 matrix that passes `is_valid`. `last_row` says what that wants."""

    def check(value: Any) -> Matrix:
        matrix = _checked_matrix(value)
        if not is_valid(matrix):
            hint = ": it looks transposed, so pass its .T" if is_valid(matrix.T) else ""
            raise ValueError(f"its last row must be {last_row}, not {matrix[3].tolist()}{hint}")
        return matrix

    return check


@described
class MatrixCamera(Data):
    """A game's own camera: OpenGL's clip position is projection @ view @ (x, y, z, 1).

    A matrix is 4x4 and indexed `[row][column]`, or a PyGLM matrix, or 16 numbers column by column.

    Attributes:
        view: From the world to the eye.
        projection: Perspective or orthographic. Its depth can be reversed, or have no far end.
        sort: In a 3D world, draw each layer from far to near, and not by effect and birth.
        flip_y: Draw the world's (x, y) where the matrices put (x, -y). It is for a 2D game whose y
            is up, such as Arcade's or pyglet's. The world keeps y down, so every effect, image and
            blade is the right way up, and the game gives it positions as (x, -y).
    """

    view: Annotated[ArrayLike, _matrix_check(_is_affine, "(0, 0, 0, 1)")]
    projection: Annotated[ArrayLike, _matrix_check(_is_projection, "(0, 0, -1, 0) or (0, 0, 0, 1)")]
    _: KW_ONLY
    sort: Annotated[bool, checks.flag] = True
    flip_y: Annotated[bool, checks.flag] = False


CameraLike: TypeAlias = Camera2D | Camera3D | MatrixCamera | VectorLike | pygame.Rect
