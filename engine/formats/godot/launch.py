"""Translates where a node's particles are born, and how they are launched."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.shapes import (
    DiscShape,
    MeshShape,
    PointShape,
    PointsShape,
    RectangleShape,
    Shape,
    SphereShape,
)
from tuftfx.components.variation import choice
from tuftfx.formats.curve_fitting import Samples, direction_at, short_float
from tuftfx.formats.godot.particles import ParticleNode, even_samples
from tuftfx.formats.godot.textures import texels_in

Fields: TypeAlias = dict[str, Any]

COLOR_STAMP = "point_color"
_POINT, _SPHERE, _SPHERE_SURFACE, _BOX, _POINTS, _DIRECTED_POINTS, _RING = range(7)
_SAMPLE_COUNTS = (1024, 16384)  # the fewest and the most points that stand in for a distribution
_CHILD_VELOCITIES = 64
_NEGLIGIBLE = 0.005  # of a length
_ABOUT_THE_ORIGIN = ("radial_accel", "tangential_accel", "orbit_velocity", "radial_velocity")


class Births(NamedTuple):
    """Fields of the emitter and of its effect. `has_colors` if its points have `COLOR_STAMP`."""

    emitter: Fields
    effect: Fields
    has_colors: bool = False


class _Points(NamedTuple):
    """Places of birth in the node's frame, perhaps each with a normal and an RGBA colour."""

    positions: Samples
    normals: Samples | None = None
    colors: Samples | None = None


def launch_of(particles: ParticleNode) -> Births:
    """The shape, offset and direction of a node's emitter, and its effect's speed and spread.

    What no shape or spread expresses, such as an ellipse, becomes a set of points and normals.
    """
    process, basis = particles.process, particles.inherited.basis
    kind = process.number("emission_shape")
    listed = _listed_points(particles) if kind in (_POINTS, _DIRECTED_POINTS) else None
    shape_axes = basis * process.vector("emission_shape_scale", 1, 1, 1)[:2]
    shift = basis @ process.vector("emission_shape_offset", 0, 0, 0)[:2]
    offset = particles.inherited.origin
    if all(particles.parameter(name).is_zero for name in _ABOUT_THE_ORIGIN):
        offset, shift = offset + shift, np.zeros(2)
    emitter: Fields = {"offset": _short(offset) if offset.any() else None}
    speed = particles.parameter("initial_velocity")
    cone = None if listed and listed.normals is not None and not speed.is_zero else _cone(particles)
    if cone:
        emitter["direction"], effect = cone
        if not listed and (exact := _exact_shape(particles, kind, shape_axes, shift)):
            return Births(emitter | {"shape": exact}, effect)
    else:
        emitter["direction"], effect = "normal", {"speed": speed.drawn(particles.pace)}

    count = int(np.clip(4 * particles.amount, *_SAMPLE_COUNTS))
    if listed:  # each point is repeated, to go with several directions
        repeats = 1 if cone else math.ceil(count / len(listed.positions))
        points = _Points._make(None if each is None else each.repeat(repeats, 0) for each in listed)
    else:
        points = _Points(_sampled_positions(particles, kind, count))
    emitter["shape"] = PointsShape(
        points.positions @ shape_axes.T + shift,
        normals=None if cone else _directions(particles, len(points.positions), points.normals),
        stamps={} if points.colors is None else {COLOR_STAMP: points.colors.clip(0, 1) * 255},
    )
    return Births(emitter, effect, points.colors is not None)


def child_launch_of(particles: ParticleNode) -> Births:
    """For a sub-emitter, whose particles start at their parents, but are aimed by their node."""
    for name in _ABOUT_THE_ORIGIN:
        if not particles.parameter(name).is_zero:
            message = "in a sub-emitter it is centred on the parent particle, and not on the node"
            particles.process.note(f"{name}_max", message)
    speed, cone = particles.parameter("initial_velocity"), _cone(particles)
    if cone and (speed.is_zero or cone[1]["spread"] == 180):
        return Births({}, cone[1])
    speeds = speed.low + (speed.high - speed.low) * even_samples(_CHILD_VELOCITIES)[0]
    velocities = _directions(particles, len(speeds)) * (speeds * particles.pace)[:, None]
    options = list(map(_short, velocities))
    return Births({}, {"velocity": choice(options) if len(set(options)) > 1 else options[0]})


def is_similar(axes: Samples) -> bool:
    """Whether a transform keeps circles round."""
    longest, shortest = np.linalg.svd(axes, compute_uv=False)
    return bool(longest - shortest <= _NEGLIGIBLE * longest)


def _short(vector: Samples) -> tuple[float, ...]:
    return tuple(short_float(round(each, 6)) for each in vector)


def _spread(particles: ParticleNode) -> float:
    return float(particles.process.number("spread", 45, within=(0, 180)))


def _cone(particles: ParticleNode) -> tuple[tuple[float, float], Fields] | None:
    """The emitter's direction, and the effect's speed and spread, if they express the launch."""
    speed, spread = particles.parameter("initial_velocity"), _spread(particles)
    is_even = particles.is_flat and is_similar(particles.inherited.basis)
    if spread and not is_even and not speed.is_zero:
        return None
    if speed.is_zero and not particles.parameter("radial_velocity", gpu_only=True).is_zero:
        spread = 180  # from the very centre, a radial velocity goes any way
    x, y = _directions(particles, 1)[0]  # the first sample is the middle of the spread
    fields = {"speed": speed.drawn(particles.pace * math.hypot(x, y)), "spread": spread}
    return direction_at(round(math.degrees(math.atan2(y, x)), 3)), fields


def _directions(particles: ParticleNode, count: int, normals: Samples | None = None) -> Samples:
    """Launch velocities at a speed of 1, which the node's transform has turned and scaled."""
    aim = particles.process.vector("direction", 1, 0, 0)
    yaw, pitch = (2 * even_samples(count)[-2:] - 1) * math.radians(_spread(particles))
    if particles.is_flat:
        yaw += math.atan2(aim[1], aim[0] + 0.0)
        ways = np.column_stack([np.cos(yaw), np.sin(yaw)])
    else:
        pitch *= 1 - particles.process.number("flatness", within=(0, 1))
        level = np.sign(np.cos(pitch)) * np.sqrt(np.abs(np.cos(pitch)))
        ahead = _unit(aim, (0, 0, 1))
        side = _unit(np.cross((0, 1, 0), ahead), (0, 0, 1))
        parts = np.column_stack([np.sin(yaw) * level, np.sin(pitch), np.cos(yaw) * level])
        parts /= np.linalg.norm(parts, axis=1, keepdims=True)
        ways = (parts @ np.array([side, np.cross(side, ahead), ahead]))[:, :2]
    if normals is not None:  # in 2D a normal is the +X of the launch, and in 3D its unseen +Z
        across = normals[:, ::-1] * (1, -1)
        flat = normals * ways[:, :1] + across * ways[:, 1:]
        depth = np.sqrt(np.maximum(1 - (ways**2).sum(axis=1, keepdims=True), 0))
        ways = flat if particles.is_flat else normals * depth - across * ways[:, :1]
    return np.asarray(ways @ particles.inherited.basis.T)


def _unit(vector: Samples, if_zero: tuple[float, ...]) -> Samples:
    length = float(np.linalg.norm(vector))
    return vector / length if length > 1e-4 else np.array(if_zero, float)


def _extents(particles: ParticleNode) -> Samples:
    key = "emission_box_extents" if particles.is_gpu else "emission_rect_extents"
    return particles.process.vector(key, 1, 1)


def _ring_radii(particles: ParticleNode) -> tuple[float, float]:
    inner = abs(
        particles.process.number("emission_ring_inner_radius", 0 if particles.is_gpu else 0.8)
    )
    outer = abs(particles.process.number("emission_ring_radius", 1))
    return min(inner, outer), max(inner, outer)


def _exact_shape(
    particles: ParticleNode, kind: float, axes: Samples, shift: Samples
) -> Shape | None:
    """The shape that gives the same births, if there is one."""
    process, zoom = particles.process, float(np.linalg.norm(axes[:, 0]))
    if kind == _BOX:
        return _box(axes * _extents(particles), shift)
    if kind not in (_SPHERE, _SPHERE_SURFACE, _RING):
        return PointsShape([shift]) if shift.any() else PointShape()
    if shift.any() or not is_similar(axes):
        return None
    if kind == _RING:
        is_tilted = process.vector("emission_ring_axis", 0, 0, 1)[:2].any()
        if is_tilted or process.number("emission_ring_cone_angle", 90) != 90:
            return None
        inner, outer = (short_float(each * zoom) for each in _ring_radii(particles))
        return DiscShape(outer, inner_radius=inner)
    radius = short_float(abs(process.number("emission_sphere_radius", 1)) * zoom)
    if kind == _SPHERE_SURFACE:
        return SphereShape(radius, hollow=True, projected=True)
    if particles.is_gpu:
        return SphereShape(radius, uniform="radius", projected=True)
    return DiscShape(radius, uniform="radius")


def _box(half_sides: Samples, center: Samples) -> Shape | None:
    """The shape of a parallelogram. The columns of `half_sides` go from its centre to two edges."""
    lengths = np.abs(half_sides)
    if (lengths.min(axis=0) <= _NEGLIGIBLE * lengths.max(axis=0)).all():
        size = _short(2 * np.where(lengths == lengths.max(axis=0), lengths, 0).sum(axis=1))
        return RectangleShape(size, center=_short(center) if center.any() else None)
    if abs(np.linalg.det(half_sides)) < 1e-4 * lengths.max() ** 2:
        return None
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ half_sides.T + center
    return MeshShape(corners, [(0, 1, 2), (0, 2, 3)])


def _sampled_positions(particles: ParticleNode, kind: float, count: int) -> Samples:
    """Places of birth in the node's frame, by Godot's formulas."""
    process, (u, v, w) = particles.process, even_samples(count)[:3]
    around = np.column_stack([np.cos(math.tau * u), np.sin(math.tau * u)])
    if kind == _BOX:
        return np.asarray((2 * np.column_stack([u, v]) - 1) * _extents(particles))
    if kind in (_SPHERE, _SPHERE_SURFACE):
        foreshortening = np.sqrt(1 - w * w) if particles.is_gpu or kind == _SPHERE_SURFACE else 1
        radii = (v if kind == _SPHERE else 1) * foreshortening
        return np.asarray(around.T * radii * process.number("emission_sphere_radius", 1)).T
    if kind != _RING:
        return np.zeros((count, 2))
    inner, outer = _ring_radii(particles)
    height = process.number("emission_ring_height", 1)
    lean = math.tan(math.radians(90 - process.number("emission_ring_cone_angle", 90)))
    top = max(1 - lean * height / max(outer, 0.001), 0)  # its radius, as a share of the bottom's
    along = w ** max(1 / top if top > 1 else top, 0.5)
    along = along if top > 1 else 1 - along
    radii = np.sqrt(inner**2 + v * (outer**2 - inner**2)) * (1 + (top - 1) * along)
    axis = _unit(process.vector("emission_ring_axis", 0, 0, 1), (0, 0, 1))
    spoke = _unit(np.cross(axis, (1, 0, 0)), (0, 0, 1))
    ring = around * radii[:, None] @ np.array([spoke, np.cross(axis, spoke)])
    return np.asarray(ring + np.outer((along - 0.5) * height, axis))[:, :2]


def _listed_points(particles: ParticleNode) -> _Points | None:
    """The points of an emission mask, or None if it has none."""
    process = particles.process
    if particles.is_gpu:
        count = int(process.number("emission_point_count", 1, within=(1, np.inf)))
        keys = ("emission_point_texture", "emission_normal_texture", "emission_color_texture")
        positions, normals, colors = (texels_in(process, key)[:count] for key in keys)
    else:
        positions, normals = process.rows("emission_points", 2), process.rows("emission_normals", 2)
        colors = process.rows("emission_colors", 4)
    is_directed = process.number("emission_shape") == _DIRECTED_POINTS
    if not len(positions):
        return None
    return _Points(
        positions[:, :2],
        normals[:, :2] if is_directed and len(normals) == len(positions) else None,
        colors if len(colors) == len(positions) else None,
    )
