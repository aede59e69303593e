"""The debug overlay: each component's outline, as segments in the world."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuftfx.components import shapes
from tuftfx.components.base import outlines
from tuftfx.components.base.checks import in_3d
from tuftfx.components.base.data import Component, same_objects
from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.base.introspection import field_values, mutable_parts, outline_of
from tuftfx.components.base.outlines import Segments, padded
from tuftfx.components.deflectors import Deflector
from tuftfx.components.emitter import Emitter
from tuftfx.components.grass import GrassPatch, Pusher
from tuftfx.components.interactors import GlobalWind, Interactor, LocalWind, Tunnel
from tuftfx.components.spawn import spawn
from tuftfx.components.springs import Attractor
from tuftfx.components.tiles import TileDeflector, TileShape
from tuftfx.components.transform import Transform, quaternion
from tuftfx.systems.emission import shape_rows
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.math.vectors import VEC, axes_of
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.heap import record_type

WIRE = record_type(tail=VEC, head=VEC, color="i4", pixels="f4")
"""If `pixels` is not 0, it is a mark of that length on screen, from `tail` toward `head`."""

_COLORS = {
    Emitter: (255, 190, 60),
    spawn: (255, 190, 60),
    Interactor: (70, 200, 255),
    Deflector: (110, 240, 120),
    Attractor: (255, 110, 220),
    Pusher: (255, 255, 255),
    GrassPatch: (150, 150, 170),
}
_CONTACT, _GRABBED, _BUCKLED = (255, 60, 60), (255, 240, 80), (170, 120, 255)
_AIMED = (Emitter, GlobalWind, LocalWind, Tunnel)
_MARK, _POINTER = 4, 22


def transform_points(points: NDArray[Any], transform: Any, *, scaled: bool = True) -> NDArray[Any]:
    """Local points, with three axes, in the world."""
    if transform is None:
        return points
    x, y, z, w = quaternion(transform.rotation)
    scale = in_3d(transform.scale, 1.0) if isinstance(transform.scale, tuple) else transform.scale
    points = points * scale if scaled else points
    crossing = np.array([(0, z, -y), (-z, 0, x), (y, -x, 0)])  # np.cross is ten times as slow
    twice = 2 * points @ crossing
    return np.asarray(points + w * twice + twice @ crossing + in_3d(transform.position))


class _Outlined(NamedTuple):
    """`inputs` are the fields that the wires were made from, to compare by identity."""

    inputs: list[object]
    wires: bytes


class Wireframes:
    """Keeps each component's wires until it, a part of it or its Transform is assigned to."""

    def __init__(self) -> None:
        self._kept: dict[tuple[int, type], _Outlined] = {}

    def of(self, sim: Simulation) -> NDArray[Any]:
        earlier, self._kept = self._kept, {}
        for entity, parts in sim.entities.components.items():
            transform = parts.get(Transform)
            for component in parts.values():
                if rgb := _color_of(component):
                    key, inputs = (entity, type(component)), _inputs(component, transform)
                    if key not in earlier or not same_objects(earlier[key].inputs, inputs):
                        wires = _component_wires(component, transform, sim.dims, rgb)
                        earlier[key] = _Outlined(inputs, _joined(wires))
                    self._kept[key] = earlier[key]
        grass = _joined(_grass_wires(sim.systems[Grass]))
        runs = [*(outlined.wires for outlined in self._kept.values()), grass]
        return np.frombuffer(bytearray().join(runs), WIRE)


def _joined(wires: list[NDArray[Any]]) -> bytes:
    """Joining arrays of records as arrays compares their types, which is slow."""
    return b"".join(each.tobytes() for each in wires)


def _color_of(component: object) -> tuple[int, int, int] | None:
    return next((rgb for kind, rgb in _COLORS.items() if isinstance(component, kind)), None)


def _inputs(component: Component, transform: Transform | None) -> list[object]:
    sources = [component, *mutable_parts(component), *filter(None, [transform])]
    return [value for source in sources for value in field_values(source).values()]


def _grass_wires(grass: Grass) -> list[NDArray[Any]]:
    """Buckled and grabbed blades in their own colours, and a mark at each contact."""
    if not grass.instances:
        return []
    tufts, slots = (
        grass.storage.tufts,
        np.concatenate([instance.slots for instance in grass.instances.values()]),
    )
    buckled = tufts.read(slots, t.PLASTIC, SEGMENTS).any(axis=1)
    grabbed = tufts.read(slots, t.PINNED_TO, 1).view(np.int32)[:, 0] != 0
    wires = []
    for chosen, rgb in ((buckled, _BUCKLED), (grabbed, _GRABBED)):
        vertices = padded(grass.trace(slots[chosen])[0])
        segments = np.stack([vertices[:, :-1], vertices[:, 1:]], axis=2).reshape(-1, 2, 3)
        wires.append(_wires(segments, rgb, 0))
    touching = tufts.read(slots, t.CONTACT, 1)[:, 0].astype(int)
    vertices = padded(grass.trace(slots[touching > 0])[0])
    contacts = vertices[np.arange(len(vertices)), touching[touching > 0]]
    return [*wires, _marks(contacts, grass.sim.dims, _CONTACT, _MARK / 2)]


def _marks(spots: NDArray[Any], dims: int, rgb: Any, pixels: float) -> NDArray[Any]:
    arms = np.concatenate([np.eye(3)[:dims], -np.eye(3)[:dims]])
    marks = np.stack(np.broadcast_arrays(spots[:, None], spots[:, None] + arms), axis=2)
    return _wires(marks.reshape(-1, 2, 3), rgb, pixels)


def _component_wires(
    component: Component, transform: Any, dims: int, rgb: Any
) -> list[NDArray[Any]]:
    emitter = component._emitter if isinstance(component, spawn) else component
    shape = emitter.shape if isinstance(emitter, Emitter) else None
    outline = outline_of(component, dims) if shape is None else _shape_outline(shape, dims)
    # An entity with no Transform, such as gravity, gets a mark only if it has no outline.
    spots = np.zeros((int(transform is not None or not len(outline)), 3))
    spots = transform_points(
        padded(shape.points) if isinstance(shape, shapes.PointsShape) else spots, transform
    )
    wires = [_wires(transform_points(outline, transform), rgb, 0), _marks(spots, dims, rgb, _MARK)]
    if isinstance(component, _AIMED):
        forward = np.array([[(0, 0, 0), (1, 0, 0) if dims == 2 else (0, 0, 1)]], float)
        wires.append(_wires(transform_points(forward, transform, scaled=False), rgb, _POINTER))
    return wires


def _wires(segments: Segments, rgb: tuple[int, int, int], pixels: float) -> NDArray[Any]:
    wires = np.zeros(len(segments), WIRE)
    axes_of(wires["tail"])[:], axes_of(wires["head"])[:] = segments[:, 0], segments[:, 1]
    wires["color"], wires["pixels"] = np.array([*rgb, 255], np.uint8).view(np.int32), pixels
    return wires


def _shape_outline(shape: object, dims: int) -> Segments:
    match shape:
        case shapes.CylinderShape() if dims == 3:
            return outlines.tube(shape.radius, -shape.length / 2, shape.length / 2, 3)
        case shapes.SphereShape():
            return outlines.ball(shape.radius, dims)
        case shapes.CylinderShape() | shapes.CircleShape() | shapes.DiscShape():
            return outlines.ball(shape.radius, 2)
        case shapes.RectangleShape():
            return outlines.box(shape.center or (0, 0), np.array(shape.size) / 2, 2)
        case shapes.BoxShape():
            return outlines.box((0, 0), np.array(shape.size) / 2, dims)
        case shapes.CurveShape():
            return outlines.polyline(shape.points, closed=shape.closed)
        case shapes.MeshShape():
            return outlines.mesh(shape.vertices, shape.faces)
        case shapes.MaskShape():
            edges = outlines.cell_edges(shape.image if dims == 2 else shape.image[::-1])
            return padded((edges - np.array(shape.image.shape[::-1]) / 2) * shape.pixel_size)
        case shapes.LineShape() | TileShape(tops=True):
            lines = shape_rows.rows_for(shape, dims).elements[:-1]
            starts = axes_of(lines["corner"]).astype(np.float64)
            return np.stack([starts, starts + axes_of(lines["a"])], axis=1)
        case TileShape():
            return outline_of(
                TileDeflector(shape.cells, size=shape.size, offset=shape.offset), dims
            )
    return outlines.NOTHING
