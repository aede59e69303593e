"""The component that places an entity: its position, rotation and scale."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Any

from tuftfx.components.base import checks
from tuftfx.components.base.checks import MAX_MAGNITUDE, PLAIN_PAIRS, VectorLike
from tuftfx.components.base.data import Component, check_axes, described
from tuftfx.components.base.errors import named
from tuftfx.components.vector import Vector


class _Origin(Vector):
    """The default position: it takes its number of axes from the world."""


_ORIGIN = _Origin((0.0, 0.0))
_MAX_SQUARE = MAX_MAGNITUDE**2
_angles = checks.number_or_vector(checks.number)


def _position(value: Any) -> Any:
    return value if type(value) is _Origin else checks.vector(value)


def _rotation(value: Any) -> Any:
    rotation = _angles(value)
    if isinstance(rotation, Vector) and len(rotation) != 3:
        raise ValueError(f"must be an angle, or angles about (x, y, z) in 3D, not {value!r}")
    return rotation


@described
class Transform(Component):
    """An entity's position, rotation and scale. An entity without one sits at the origin.

    Assigning a position is travel: the steps in between see the entity on its way.
    `World.teleport` moves it without that.

    Attributes:
        position: World units.
        rotation: Degrees, turning +X toward +Y. In 3D it can also be (x, y, z): degrees about
            X, then Y, then Z.
        scale: One factor, or one for each axis. A negative one mirrors everything on the entity,
            at once: (-1, 1) faces left. It can be 0.
        toward: The rotation, as the direction that forward points in. Unturned and unmirrored,
            forward is +X in 2D and +Z in 3D.
    """

    position: Annotated[VectorLike, checks.in_units("units", _position)] = _ORIGIN
    _: KW_ONLY
    rotation: Annotated[float | VectorLike, checks.in_units("degrees", _rotation)] = 0.0
    scale: Annotated[float | VectorLike, checks.number_or_vector(checks.within(-1e9, 1e9))] = 1.0

    _first_toward = None  # what it was made with, to tell a mistake from a rotation that is meant

    def __init__(
        self,
        position: VectorLike = _ORIGIN,
        *,
        rotation: float | VectorLike | None = None,
        scale: float | VectorLike = 1.0,
        toward: VectorLike | None = None,
    ) -> None:
        if rotation is not None and toward is not None:
            raise ValueError("Transform: give rotation or toward, not both")
        self._assign(position=position, rotation=0.0 if rotation is None else rotation, scale=scale)
        if toward is not None:
            self.toward = toward
            vars(self)["_first_toward"] = checks.direction(toward)

    def __setattr__(self, name: str, value: Any) -> None:
        """Check and store a field, with a fast path for what games do most: moving in a world."""
        watchers = self._watchers
        if name != "position" or not watchers:
            return super().__setattr__(name, value)
        x = y = None
        if type(value) in PLAIN_PAIRS and len(value) == 2 and watchers[0].dims == 2:
            x, y = value
        if type(x) is float and type(y) is float and x * x + y * y < _MAX_SQUARE:
            value = x, y
        elif type(x) is int and type(y) is int and abs(x) + abs(y) < MAX_MAGNITUDE:
            value = x * 1.0, y * 1.0
        else:
            value = named(f"{type(self).__name__}.position", _position, value)
            if type(value) is _Origin or len(value) != watchers[0].dims:
                return super().__setattr__(name, value)
        try:
            self.__dict__["position"] = Vector(value)
            for watcher in watchers:
                watcher.moved[watcher.entity] = value
        except BaseException:  # a Ctrl-C, before every world has heard
            self._announce()
            raise

    @property
    def toward(self) -> VectorLike:
        x, y, z, w = quaternion(self.rotation)
        if len(self.position) == 2 and not isinstance(self.rotation, Vector):
            return self._mirrored_forward((1 - 2 * z * z, 2 * z * w))
        forward = 2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)
        return self._mirrored_forward(forward)

    @toward.setter
    def toward(self, value: VectorLike) -> None:
        aim = named("Transform.toward", checks.direction, value)
        if type(self.position) is _Origin and not self._watchers:
            self.position = (0.0,) * len(aim)
        named("Transform.toward", lambda aim: check_axes(aim, len(self.position)), aim)
        self.rotation = rotation_toward(self._mirrored_forward(aim))

    def _mirrored_forward(self, forward: Sequence[float]) -> Vector:
        """A direction, reversed if the scale mirrors the forward axis."""
        is_reversed = scale_in_3d(self)[0 if len(forward) == 2 else 2] < 0
        return Vector(0.0 - axis for axis in forward) if is_reversed else Vector(forward)

    def _enter(self, dims: int) -> None:
        if type(self.position) is _Origin:
            self.position = (0.0,) * dims


def initial_direction(transform: Transform) -> VectorLike | None:
    """The `toward` that a Transform was made with, if any."""
    return transform._first_toward


def scale_in_3d(transform: Transform) -> tuple[float, ...]:
    """A Transform's scale along each of three axes."""
    scale: Any = transform.scale
    return checks.in_3d(scale, 1.0) if isinstance(scale, tuple) else (scale,) * 3


def rotation_toward(aim: Vector) -> float | Vector:
    """The rotation that points forward along `aim`, with no roll."""
    if len(aim) == 2:
        return math.degrees(math.atan2(aim.y, aim.x))
    pitch = math.atan2(-aim.y, math.hypot(aim.x, aim.z))
    return Vector((math.degrees(pitch), math.degrees(math.atan2(aim.x, aim.z)), 0.0))


def quaternion(rotation: Any) -> tuple[float, float, float, float]:
    """A checked rotation as (x, y, z, w)."""
    if not isinstance(rotation, Vector):
        half = math.radians(rotation) / 2
        return (0.0, 0.0, math.sin(half), math.cos(half))
    sx, sy, sz = (math.sin(math.radians(angle) / 2) for angle in rotation)
    cx, cy, cz = (math.cos(math.radians(angle) / 2) for angle in rotation)
    return (
        sx * cy * cz - cx * sy * sz,
        cx * sy * cz + sx * cy * sz,
        cx * cy * sz - sx * sy * cz,
        cx * cy * cz + sx * sy * sz,
    )
