"""Tests a segment of a blade against one collider, by the blade query of the collider's kind.

A deflector is a shell, with a patch's gap on either side of it. Pushers and tiles are solid.
"""

from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.deflectors.kinds import intersect_shape
from tuftfx.systems.deflectors.shapes import NEVER, BladeSegment, Crossing
from tuftfx.systems.grass.collision.colliders import may_touch
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Record, f64
from tuftfx.systems.math.pose import read_pose, rotate_back
from tuftfx.systems.math.vectors import to_float64


@routine
def intersect(geometry: Geometry, collider: Record, start: Vec, end: Vec, gap: float) -> Crossing:
    """Where a segment first comes within `gap` of a collider. The normal is in its own frame."""
    pose = read_pose(collider.pose)
    offset = to_float64(rotate_back(pose, to_float64(start) - pose.position))
    step = to_float64(rotate_back(pose, end - start))
    segment = BladeSegment(offset, step, f64(gap), to_float64(pose.scale))
    return intersect_shape(geometry, collider, segment)


@equation
def blocks(
    geometry: Geometry, collider: Record, start: Vec, along: Vec, length: float, gap: float
) -> bool:
    """Whether a deflector is within `gap` of a segment that runs `length` along a unit vector."""
    end = start + along * length
    near = may_touch(collider, minimum(start, end), maximum(start, end), gap)
    return near and intersect(geometry, collider, start, end, gap).t < NEVER
