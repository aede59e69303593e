"""What a viewport shows of a document's components: their outlines, and the handles to drag.

Points are in the world, and have three axes in 2D too.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import outlines
from tuftfx.components.base.data import Component, Data
from tuftfx.components.base.introspection import field_checks, outline_of
from tuftfx.components.base.outlines import Segments, padded
from tuftfx.components.composite import Composite
from tuftfx.components.deflectors import PlaneDeflector, plane_half_size
from tuftfx.components.emitter import Emitter, offset_of
from tuftfx.components.grass import GrassPatch
from tuftfx.components.interactors import Atmosphere, Gravity, Tunnel, Turbulence
from tuftfx.components.region import Region, center_of, half_of
from tuftfx.components.shapes import LineShape, Shape
from tuftfx.components.transform import Transform
from tuftfx.editing.document import SceneDocument
from tuftfx.formats.problems import Place
from tuftfx.systems.math.points import transform_points
from tuftfx.systems.shapes.registry import registration_of

Point: TypeAlias = NDArray[np.float64]

_X, _Y, _Z = _AXES = np.eye(3)
_ZERO = np.zeros(3)
_AIM_PIXELS, _SPREAD_PIXELS, _ROTATION_PIXELS, _AXIS_PIXELS = 84, 62, 40, 56
_MAX_POINTS = 64  # a longer list gets no handles
_SNAP_DEGREES = 15


class Marker(NamedTuple):
    """Where an item of the outline is, and its wireframe."""

    path: Place
    point: Point
    segments: Segments


class Handle(NamedTuple):
    """A point that is dragged to change one field.

    Attributes:
        kind: "position", "axis", "rotation", "aim", "spread" or "size".
        path: The field.
        value_at: Gives the field's value for a new `point`, and for whether angles snap.
        anchor: Where a line to it starts, if it has one.
        axis: The only direction that it moves in, if it has one.
    """

    kind: str
    path: Place
    point: Point
    value_at: Callable[[Point, bool], Any]
    anchor: Point | None = None
    axis: Point | None = None


class _Frame(NamedTuple):
    """A local frame. `axes` has a row for each, and `pixel` is a screen pixel's length there."""

    origin: Point
    axes: NDArray[np.float64]
    dims: int
    pixel: float = 1

    def to_world(self, local: Any) -> Point:
        return np.asarray(padded(local) @ self.axes + self.origin)

    def to_local(self, point: Point) -> Point:
        return np.asarray((point - self.origin) @ np.linalg.pinv(self.axes))

    def moved(self, local: Any) -> "_Frame":
        return self._replace(origin=self.to_world(local))

    def rounded(self, length: float) -> float:
        """With no more digits than a pixel of dragging can tell apart."""
        step = self.pixel / max(float(np.abs(self.axes).max()), 1e-9)
        return round(float(length), max(math.ceil(-math.log10(step) - 0.5), 0)) + 0.0

    def vector(self, values: Point) -> tuple[float, ...]:
        return tuple(map(self.rounded, values[: self.dims]))

    def toward(self, direction: Point, pixels: float) -> Point:
        """The point that lies some pixels from the origin, in a direction of the world."""
        return self.origin + _unit(direction) * pixels * self.pixel


def markers_of(document: SceneDocument) -> list[Marker]:
    """One for each component but a Transform, and one for each part of a composite."""
    markers = []
    for name in document.get(("entities",)):
        frame = _entity_frame(document, ("entities", name))
        for path, component in _components(document, ("entities", name)):
            segments = frame.to_world(outline_of(component, frame.dims))
            if isinstance(component, GrassPatch) and isinstance(component.roots, Shape):
                rim = outline_of(component.roots, frame.dims)
                segments = _on_the_ground(frame, component.roots).to_world(rim)
            offset = offset_of(component) if isinstance(component, Emitter) else _ZERO
            markers.append(Marker(path, frame.to_world(offset), segments))
    return markers


def handles_of(
    document: SceneDocument, selection: Place, pixel_at: Callable[[Point], float]
) -> list[Handle]:
    """The handles of an item of the outline. `pixel_at` gives a screen pixel's length at a point.

    A child effect has none, since it has no place of its own.
    """
    is_part = len(selection) == 5 and selection[3] == "emitters"
    if selection[0] != "entities" or (len(selection) > 3 and not is_part):
        return []
    entity = selection[:2]
    frame = _entity_frame(document, entity)
    frame = frame._replace(pixel=pixel_at(frame.origin))
    chosen = [
        (path, component)
        for path, component in _components(document, entity)
        if path == selection or (len(path) == 3 and selection == entity)
    ]
    if is_part:
        offset = offset_of(document.get(selection))
        handles = list(_position_handles(frame, (*selection, "offset"), offset))
    else:
        world = frame._replace(origin=_ZERO, axes=_AXES)
        handles = list(_position_handles(world, (*entity, "Transform", "position"), frame.origin))
        if not chosen or not all(isinstance(each, Gravity | Atmosphere) for _, each in chosen):
            handles.append(_rotation_handle(frame, entity, _transform(document, entity)))
    for path, component in chosen:
        handles += _component_handles(frame, path, component)
    return handles


def drag(document: SceneDocument, handle: Handle, point: Point, *, snaps: bool = False) -> None:
    """Move a handle, as a part of one drag. Raises `EditError` if its field refuses the value."""
    path, value = handle.path, handle.value_at(point, snaps)
    if document.has(path):
        document.set(path, value, drag=True)
        return
    with document.editing(f"Change {path[-1]}", path, drag=True) as rewriter:
        transform = _transform(document, path[:2]).replace(**{str(path[-1]): value})
        rewriter.add_component(path[:2], transform)


def _components(document: SceneDocument, entity: Place) -> Iterator[tuple[Place, Component]]:
    for key, component in document.get(entity).items():
        if isinstance(component, Composite):
            yield from (((*entity, key, "emitters", n), part) for n, part in enumerate(component))
        elif not isinstance(component, Transform):
            yield (*entity, key), component


def _transform(document: SceneDocument, entity: Place) -> Transform:
    """A copy of an entity's, or a new one, whose position has the world's axes."""
    transform: Transform = document.get(entity).get("Transform") or Transform()
    return transform.replace(position=tuple(padded(transform.position)[: document.dims]))


def _entity_frame(document: SceneDocument, entity: Place) -> _Frame:
    origin, *tips = transform_points(np.vstack([_ZERO, _AXES]), _transform(document, entity))
    return _Frame(origin, np.array(tips) - origin, document.dims)


def _on_the_ground(frame: _Frame, shape: Shape) -> _Frame:
    """The frame in which grass lays a shape level."""
    if frame.dims == 2:
        order = [1, 0, 2] if isinstance(shape, LineShape) else [0, 1, 2]
    else:
        order = [0, 2, 1] if registration_of(shape).flat else [0, 1, 2]
    return frame._replace(axes=frame.axes[order])


def _unit(vector: Point) -> Point:
    length = float(np.linalg.norm(vector))
    return vector / length if length else _X


def _degrees(angle: float, snaps: bool) -> float:
    step = _SNAP_DEGREES if snaps else 1
    return float(round(angle / step) * step)


def _heading(vector: Point, dims: int, snaps: bool) -> Point:
    """A unit vector. In 2D its angle is whole degrees."""
    if dims == 3:
        return _unit(np.round(_unit(vector)) if snaps else vector)
    angle = math.radians(_degrees(math.degrees(math.atan2(vector[1], vector[0])), snaps))
    return np.array((math.cos(angle), math.sin(angle), 0))


def _position_handles(frame: _Frame, path: Place, local: Any) -> Iterator[Handle]:
    point = frame.to_world(local)
    yield Handle("position", path, point, lambda to, _: frame.vector(frame.to_local(to)))
    for axis in _AXES if frame.dims == 3 else ():
        reach = axis * _AXIS_PIXELS * frame.pixel

        def position_at(to: Point, _: bool, reach: Point = reach) -> tuple[float, ...]:
            return frame.vector(frame.to_local(to - reach))

        yield Handle("axis", path, point + reach, position_at, point, axis)


def _rotation_handle(frame: _Frame, entity: Place, transform: Transform) -> Handle:
    def rotation_at(to: Point, snaps: bool) -> Any:
        turned = transform.replace()
        turned.toward = tuple(_unit(to - frame.origin)[: frame.dims])
        angles = [_degrees(angle, snaps) for angle in np.array(turned.rotation).flat]
        return angles[0] if frame.dims == 2 else tuple(angles)

    point = frame.toward(padded(transform.toward), _ROTATION_PIXELS)
    return Handle("rotation", (*entity, "Transform", "rotation"), point, rotation_at, frame.origin)


def _component_handles(frame: _Frame, path: Place, component: Any) -> Iterator[Handle]:
    if isinstance(component, Emitter):
        frame = frame.moved(offset_of(component))
        yield from _launch_handles(frame, path, component)
        yield from _size_handles(frame, (*path, "shape"), vars(component)["shape"])
    elif isinstance(component, GrassPatch):
        if isinstance(shape := component.roots, Shape):
            yield from _size_handles(_on_the_ground(frame, shape), (*path, "roots"), shape)
        if isinstance(component.height, float) and component.up is None:
            up = _Y if frame.dims == 3 else -_Y
            yield _length_handle(frame, (*path, "height"), up, component.height)
    elif isinstance(component, Gravity):
        yield _gravity_handle(frame, (*path, "force"), component.force)
    else:
        yield from _size_handles(frame, path, component)


def _launch_handles(frame: _Frame, path: Place, emitter: Emitter) -> Iterator[Handle]:
    """An arrow for the direction and, in 2D, an edge of the cone of the spread."""
    if emitter.direction == "normal":
        return
    # A scale only mirrors a direction.
    frame = frame._replace(axes=np.array([_unit(axis) for axis in frame.axes]))
    forward = _X if frame.dims == 2 else _Z
    aim = _unit(forward if emitter.direction == "forward" else padded(emitter.direction))

    def direction_at(to: Point, snaps: bool) -> tuple[float, ...]:
        heading = _heading(frame.to_local(to), frame.dims, snaps)
        return tuple(round(float(axis), 3) + 0.0 for axis in heading[: frame.dims])

    def spread_at(to: Point, snaps: bool) -> float:
        cosine = np.clip(_unit(frame.to_local(to)) @ aim, -1, 1)
        return _degrees(math.degrees(math.acos(cosine)), snaps)

    tip = frame.toward(aim @ frame.axes, _AIM_PIXELS)
    yield Handle("aim", (*path, "direction"), tip, direction_at, frame.origin)
    spread = emitter.effect.spread
    for side in (1, -1) if frame.dims == 2 and isinstance(spread, float) else ():
        angle = math.atan2(aim[1], aim[0]) + side * math.radians(vars(emitter.effect)["spread"])
        edge = np.array((math.cos(angle), math.sin(angle), 0)) @ frame.axes
        point = frame.toward(edge, _SPREAD_PIXELS)
        yield Handle("spread", (*path, "effect", "spread"), point, spread_at, frame.origin)


def _gravity_handle(frame: _Frame, path: Place, force: Any) -> Handle:
    pull = padded(force) if isinstance(force, tuple) else _Y * force

    def force_at(to: Point, snaps: bool) -> tuple[float, ...]:
        turned = _heading(to - frame.origin, frame.dims, snaps) * np.linalg.norm(pull)
        return tuple(round(float(axis), 2) + 0.0 for axis in turned[: frame.dims])

    return Handle("aim", path, frame.toward(pull, _AIM_PIXELS), force_at, frame.origin)


def _length_handle(
    frame: _Frame,
    path: Place,
    axis: Point,
    length: float,
    share: float = 1,
    spell: Callable[[float], Any] = float,
) -> Handle:
    """A handle that lies `share` of a length along a local axis. `spell` makes the value."""

    def value_at(to: Point, _: bool) -> Any:
        return spell(frame.rounded(max(float(frame.to_local(to) @ axis) / share, 0)))

    point = frame.to_world(axis * length * share)
    return Handle("size", path, point, value_at, axis=_unit(axis @ frame.axes))


def _size_handles(frame: _Frame, path: Place, holder: Data) -> Iterator[Handle]:
    """For the fields of a shape, a deflector or a force that say how large it is."""
    fields: dict[str, Any] = {name: getattr(holder, name) for name in field_checks(holder)}
    is_flat = frame.dims == 2
    x, y, z = axes = _AXES if is_flat else -_AXES  # in 3D, clear of the position's arrows
    for name, axis in (("radius", y), ("inner_radius", -x), ("absorption_radius", -x)):
        if name in fields and (fields[name] or name == "radius"):
            yield _length_handle(frame, (*path, name), axis, fields[name])
    if isinstance(holder, LineShape):
        yield _length_handle(frame, (*path, "length"), y if is_flat else x, holder.length, 0.5)
    elif isinstance(holder, Tunnel):
        yield _length_handle(frame, (*path, "length"), _X if is_flat else _Z, holder.length)
    elif "length" in fields and not is_flat:
        yield _length_handle(frame, (*path, "length"), z, fields["length"], 0.5)
    if isinstance(holder, Turbulence):
        yield _length_handle(frame, (*path, "size"), y, holder.size, 0.5)
    elif isinstance(holder, PlaneDeflector):
        sides = [2 * half for half in plane_half_size(holder)][: frame.dims - 1]
        yield from _side_handles(frame, (*path, "size"), sides, axes[::2])
    elif "size" in fields and "cells" not in fields:  # a tile's size is the game's
        size = fields["size"]
        frame = frame.moved(fields.get("center") or center_of(size))
        count = 2 if "center" in fields else frame.dims
        at = (*path, "size", "size") if isinstance(size, Region) else (*path, "size")
        yield from _side_handles(frame, at, [2 * half for half in half_of(size)][:count], axes)
    for name in ("points", "vertices"):
        if isinstance(fields.get(name), np.ndarray):
            yield from _point_handles(frame, (*path, name), np.asarray(fields[name]))


def _side_handles(
    frame: _Frame, path: Place, sides: list[float], axes: NDArray[np.float64]
) -> Iterator[Handle]:
    for index, side in enumerate(sides):

        def spell(length: float, index: int = index) -> Any:
            return (*sides[:index], length, *sides[index + 1 :]) if len(sides) > 1 else length

        yield _length_handle(frame, path, axes[index], side, 0.5, spell)


def _point_handles(frame: _Frame, path: Place, points: NDArray[np.float32]) -> Iterator[Handle]:
    for index, point in enumerate(points if len(points) <= _MAX_POINTS else ()):

        def points_at(to: Point, _: bool, index: int = index) -> NDArray[np.float32]:
            moved = points.copy()
            moved[index] = frame.vector(frame.to_local(to))[: points.shape[1]]
            return moved

        yield Handle("size", path, frame.to_world(point), points_at)


def ground_grid(center: Point, distance: float) -> Segments:
    """Lines on the XZ plane, around a point that is seen from `distance` away."""
    gap = 10.0 ** round(math.log10(distance / 7))
    steps = np.arange(-5, 6) * gap
    rows = np.stack([outlines.polyline([(-5 * gap, 0, z), (5 * gap, 0, z)])[0] for z in steps])
    return np.asarray(np.vstack([rows, rows[..., ::-1]]) + np.round(center / gap) * gap * (1, 0, 1))
