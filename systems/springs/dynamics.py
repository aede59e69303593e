"""The equations and kernels that move spring points, and the rows that they work on.

A *spring set* is the points of one `SpringPoints` component. Each `t` is a fraction, from 0 to 1.
"""

from typing import Annotated, TypeAlias

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f32, f64
from tuftfx.systems.math.pose import Pose, lerp_poses, read_pose, to_world
from tuftfx.systems.math.ramps import SPAN
from tuftfx.systems.math.vectors import (
    VEC,
    VEC64,
    keep_finite,
    largest_axis,
    length,
    lerp,
    read_vec,
    to_float32,
    to_float64,
    write_vec,
)
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.heap import record_type
from tuftfx.systems.storage.pool import PoolArray, put_vec
from tuftfx.systems.storage.pose_history import TrackRows

POINT = record_type(home=VEC, position=VEC64, velocity=VEC64, previous=VEC64)
SPRING_SET = record_type(
    points=SPAN, track="i4", first_row="i4", spring_return="f8", spring_bounce="f8", damping="f8",
    axes=VEC, enabled="?", restart="?",
)  # fmt: skip
"""`first_row` is that of its first sprite. `axes` is 1 for each axis that moves, and else 0."""
ATTRACTOR = record_type(
    track="i4", strength="f8", radius="f8", falloff_power="f8", center=VEC64,
    position=VEC64, world_radius="f8",  # for the present spring step
)  # fmt: skip
Points: TypeAlias = Annotated[Array, ArrayType(POINT)]
SpringSets: TypeAlias = Annotated[Array, ArrayType(SPRING_SET)]
Attractors: TypeAlias = Annotated[Array, ArrayType(ATTRACTOR)]


@equation
def _spring_pull(springs: Record, home: Vec, position: Vec, velocity: Vec) -> Vec:
    k, b = f64(springs.spring_return), f64(springs.spring_bounce)
    return (home - position) * k - velocity * (k * b)


@equation
def _attraction(attractor: Record, toward: Vec) -> Vec:
    distance = length(toward)
    if not 0.0 < distance < attractor.world_radius:
        return toward * 0.0
    falloff = 1.0 - (distance / attractor.world_radius) ** attractor.falloff_power
    return toward / distance * f64(attractor.strength * falloff)


@equation
def pose_at(track: Record, t: float) -> Pose:
    """An entity's pose, `t` of the way through the world's step."""
    return lerp_poses(read_pose(track.start), read_pose(track.end), f32(t))


@equation
def step_point(
    point: Record, home: Vec, springs: Record, pose: Pose, attractors: Attractors
) -> None:
    """Move one point through one spring step. `home` is in the frame of `pose`."""
    home, axes = to_world(pose, to_float64(home)), read_vec(springs.axes)
    position = home if springs.restart else read_vec(point.position)
    velocity = home * 0.0 if springs.restart else read_vec(point.velocity)
    write_vec(point.previous, position)
    velocity += _spring_pull(springs, home, position, velocity)
    for other in range(len(attractors)):
        toward = (read_vec(attractors[other].position) - position) * axes
        velocity += _attraction(attractors[other], toward)
    velocity = keep_finite(velocity * axes * springs.damping)
    write_vec(point.velocity, velocity)
    write_vec(point.position, keep_finite((position + velocity) * axes + home * (1.0 - axes)))


@equation
def drawn_position(point: Record, home: Vec, springs: Record, tracks: TrackRows, t: float) -> Vec:
    """Where a point is, `t` of the way through the last spring step. A new one is put at home."""
    if springs.restart:
        home = keep_finite(to_world(read_pose(tracks[springs.track].end), to_float64(home)))
        write_vec(point.previous, home)
        write_vec(point.position, home)
    t = t if springs.enabled else 1.0
    return to_float32(lerp(read_vec(point.previous), read_vec(point.position), t))


@equation
def move_sprite(pool: PoolArray, row: int, position: Vec, jump: bool) -> None:
    """Put a point's sprite at `position`. With `jump`, its past positions go there too."""
    for column in (c.POSITION, c.PREVIOUS, c.OLDER):
        if column == c.POSITION or jump:
            put_vec(pool, column, row, position)


@kernel
def step_springs(
    sets: SpringSets, points: Points, attractors: Attractors, tracks: TrackRows, t: float
) -> None:
    """Take one spring step, which falls `t` of the way through the world's step."""
    for nth in range(len(attractors)):
        attractor = attractors[nth]
        pose = pose_at(tracks[attractor.track], t)
        write_vec(attractor.position, to_world(pose, read_vec(attractor.center)))
        attractor.world_radius = attractor.radius * largest_axis(pose.scale)
    for nth in range(len(sets)):
        springs = sets[nth]
        pose = pose_at(tracks[springs.track], t)
        for i in range(springs.points.count if springs.enabled else 0):
            point = points[springs.points.first + i]
            step_point(point, read_vec(point.home), springs, pose, attractors)
        springs.restart &= not springs.enabled


@kernel
def place_spring_sprites(
    pool: PoolArray, sets: SpringSets, points: Points, tracks: TrackRows, t: float, jump: bool
) -> None:
    """Put each point's sprite where the point is, `t` of the way through the last spring step."""
    for nth in range(len(sets)):
        springs = sets[nth]
        for i in range(springs.points.count):
            point = points[springs.points.first + i]
            position = drawn_position(point, read_vec(point.home), springs, tracks, t)
            move_sprite(pool, springs.first_row + i, position, jump)
