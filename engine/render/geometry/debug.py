"""The debug overlay: each component's outline, as segments in the world."""

from typing import NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.base.data import Component, same_objects
from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.base.introspection import field_values, nested_parts, outline_of
from tuftfx.components.base.outlines import Segments, box, padded
from tuftfx.components.composite import Composite, parts_of
from tuftfx.components.deflectors import Deflector
from tuftfx.components.emitter import Emitter, offset_of
from tuftfx.components.generators import Fill
from tuftfx.components.grass import GrassPatch, Pusher
from tuftfx.components.interactors import GlobalWind, Interactor, LocalWind, Tunnel
from tuftfx.components.shapes import PointsShape
from tuftfx.components.spawn import emitter_of, spawn
from tuftfx.components.springs import Attractor
from tuftfx.components.transform import Transform
from tuftfx.render.geometry.batches import STYLE, style_of
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.points import transform_points
from tuftfx.systems.math.vectors import VEC, axes_of
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.heap import record_type

WIRE = record_type(tail=VEC, head=VEC, color="i4", pixels="f4")
"""One line of the overlay, in the world.

If `pixels` is not 0, it is a mark of that length on screen, from `tail` toward `head`.
"""

WIRE_STYLE = np.array([style_of("alpha", crisp=True)], STYLE)

_RGB: TypeAlias = tuple[int, int, int]

_COLORS = {
    Emitter: (255, 190, 60),
    Composite: (255, 190, 60),
    spawn: (255, 190, 60),
    Interactor: (70, 200, 255),
    Deflector: (110, 240, 120),
    Attractor: (255, 110, 220),
    Pusher: (255, 255, 255),
    GrassPatch: (150, 150, 170),
}
_CONTACT, _GRABBED, _BUCKLED = (255, 60, 60), (255, 240, 80), (170, 120, 255)
_SHOWS_FORWARD = (Emitter, GlobalWind, LocalWind, Tunnel)
_MARK_PIXELS, _POINTER_PIXELS = 4, 22


class _CachedWires(NamedTuple):
    """One component's wires, and the field values that they came from, to compare by identity."""

    inputs: list[object]
    wires: bytes


class Wireframes:
    """Builds the debug overlay's wires for a world.

    A component's wires are cached until it, a part of it or its Transform is assigned to.
    """

    def __init__(self) -> None:
        self._cache: dict[tuple[int, type], _CachedWires] = {}

    def of(self, sim: Simulation) -> Array:
        """A `WIRE` for every line of the overlay."""
        earlier, self._cache, views = self._cache, {}, []
        for entity, components in sim.entities.components.items():
            transform = components.get(Transform)
            for component in components.values():
                if rgb := _color_of(component):
                    key, inputs = (entity, type(component)), _inputs(component, transform)
                    if key not in earlier or not same_objects(earlier[key].inputs, inputs):
                        wires = _component_wires(component, transform, sim.dims, rgb)
                        earlier[key] = _CachedWires(inputs, wires)
                    self._cache[key] = earlier[key]
                    if isinstance(component, Emitter | Composite):
                        views += [_view_wires(part, rgb) for part in parts_of(component)]
        runs = [cached.wires for cached in self._cache.values()]
        return np.frombuffer(
            bytearray().join([*runs, *views, _grass_wires(sim.systems[Grass])]), WIRE
        )


def _color_of(component: object) -> _RGB | None:
    return next((rgb for kind, rgb in _COLORS.items() if isinstance(component, kind)), None)


def _inputs(component: Component, transform: Transform | None) -> list[object]:
    sources = [component, *nested_parts(component), *filter(None, [transform])]
    return [value for source in sources for value in field_values(source).values()]


def _view_wires(emitter: Emitter, rgb: _RGB) -> bytes:
    """A `Fill`'s view, and its margin. They are not cached, as a Rect is moved in place."""
    wires = b""
    for fill in emitter.generators:
        if isinstance(fill, Fill):
            corner, size = np.reshape(tuple(fill.view), (2, 2))
            for margin in (0, fill.margin):
                wires += _wires(box(corner + size / 2, np.abs(size) / 2 + margin, 2), rgb, 0)
    return wires


def _grass_wires(grass: Grass) -> bytes:
    """Buckled and grabbed blades in their own colours, and a mark at each contact."""
    if not grass.instances:
        return b""
    tufts = grass.storage.tufts
    slots = np.concatenate([instance.slots for instance in grass.instances.values()])
    buckled = tufts.read(slots, t.PLASTIC, SEGMENTS).any(axis=1)
    grabbed = tufts.read(slots, t.PINNED_TO, 1).view(np.int32)[:, 0] != 0
    wires = b""
    for chosen, rgb in ((buckled, _BUCKLED), (grabbed, _GRABBED)):
        vertices = padded(grass.trace(slots[chosen])[0])
        wires += _wires(np.stack([vertices[:, :-1], vertices[:, 1:]], axis=2), rgb, 0)
    touching = tufts.read(slots, t.CONTACT, 1)[:, 0].astype(int)
    vertices = padded(grass.trace(slots[touching > 0])[0])
    contacts = vertices[np.arange(len(vertices)), touching[touching > 0]]
    return wires + _marks(contacts, grass.sim.dims, _CONTACT, _MARK_PIXELS / 2)


def _component_wires(
    component: Component, transform: Transform | None, dims: int, rgb: _RGB
) -> bytes:
    """Its outline, a mark at its origin or at each of its points, and any pointer forward."""
    if isinstance(component, Composite):
        return b"".join(_component_wires(part, transform, dims, rgb) for part in component)
    outline = outline_of(component, dims)
    origin = np.array(offset_of(component) if isinstance(component, Emitter) else (0, 0, 0))
    # An entity with no Transform, such as gravity, gets a mark only if it has no outline.
    marked = np.zeros((int(transform is not None or not len(outline)), 3))
    shape = emitter_of(component).shape if isinstance(component, Emitter | spawn) else None
    if isinstance(shape, PointsShape):
        marked = padded(shape.points)
    wires = _wires(transform_points(outline, transform), rgb, 0)
    wires += _marks(transform_points(marked + origin, transform), dims, rgb, _MARK_PIXELS)
    if isinstance(component, _SHOWS_FORWARD):
        forward = np.array([[(0, 0, 0), (1, 0, 0) if dims == 2 else (0, 0, 1)]], float)
        shift = np.diff(transform_points(np.array([0 * origin, origin]), transform), axis=0)
        pointer = transform_points(forward, transform, scaled=False) + shift
        wires += _wires(pointer, rgb, _POINTER_PIXELS)
    return wires


def _marks(points: Array, dims: int, rgb: _RGB, pixels: float) -> bytes:
    """A cross at each point, whose arms are `pixels` long on screen."""
    arms = np.concatenate([np.eye(3)[:dims], -np.eye(3)[:dims]])
    segments = np.stack(np.broadcast_arrays(points[:, None], points[:, None] + arms), axis=2)
    return _wires(segments, rgb, pixels)


def _wires(segments: Segments, rgb: _RGB, pixels: float) -> bytes:
    """`WIRE` records as bytes, because joining arrays of records compares their types, slowly."""
    segments = segments.reshape(-1, 2, 3)
    wires = np.zeros(len(segments), WIRE)
    axes_of(wires["tail"])[:], axes_of(wires["head"])[:] = segments[:, 0], segments[:, 1]
    wires["color"], wires["pixels"] = np.array([*rgb, 255], np.uint8).view(np.int32), pixels
    return wires.tobytes()
