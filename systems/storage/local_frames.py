"""Takes a particle in local space from one pose of its emitter to another, to step it or draw it.

A world position loses its place in a frame that shrinks to nothing. So once an emitter has been
scaled, each of its particles also keeps that place, in two parts:

- LOCAL_BIRTHPLACE is on the emitter's shape, and follows the scale as the shape does.
- OWN_TRAVEL is how far it has gone since, in world units along the emitter's axes. It is whole at
  the particle's FULL_SCALE, and shrinks or grows with the emitter from there.

FULL_SCALE is the scale at its birth, so a steady scale changes no speed. One below 1 rises with the
emitter's, or a pop-in would fling its first particles far away.
"""

from typing import NamedTuple

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import index
from tuftfx.systems.math.pose import MIN_SCALE, Pose, direction_to_local, direction_to_world, rotate
from tuftfx.systems.math.vectors import absolute, clamp, keep_finite
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import PoolArray, birth_phase, get_int, get_vec
from tuftfx.systems.storage.sources import SourceRows


class LocalPlace(NamedTuple):
    """Where a particle is in its emitter's frame."""

    birthplace: Vec
    travel: Vec
    full_scale: Vec


@equation
def _size_or_one(scale: float) -> float:
    return abs(scale) if abs(scale) > MIN_SCALE else 1.0


@equation
def full_scale_at_birth(scale: Vec) -> Vec:
    """The FULL_SCALE of a newborn. One that is born at a scale of 0 pops in as the emitter does."""
    return Vec(_size_or_one(scale.x), _size_or_one(scale.y), _size_or_one(scale.z))


@equation
def full_scale_at(place: LocalPlace, pose: Pose) -> Vec:
    return maximum(place.full_scale, minimum(absolute(pose.scale), 1.0))


@equation
def travel_scale(place: LocalPlace, pose: Pose) -> Vec:
    """What a particle's own travel is multiplied by at a pose. It is negative on mirrored axes."""
    return pose.scale / full_scale_at(place, pose)


@equation
def position_at(place: LocalPlace, pose: Pose) -> Vec:
    """Where in the world a place is, at a pose of its emitter."""
    offset = place.birthplace * pose.scale + place.travel * travel_scale(place, pose)
    return keep_finite(pose.position + rotate(pose, keep_finite(offset)))


@equation
def local_place(pool: PoolArray, row: int, position: Vec, pose: Pose) -> LocalPlace:
    """The place of a particle that was last carried to `pose`, and went on to `position` itself."""
    full_scale = get_vec(pool, c.FULL_SCALE, row)
    if full_scale.x == 0.0:  # it has none until its emitter is scaled
        full_scale = full_scale_at_birth(pose.scale)
    birthplace, travel = get_vec(pool, c.LOCAL_BIRTHPLACE, row), get_vec(pool, c.OWN_TRAVEL, row)
    carried_to = position_at(LocalPlace(birthplace, travel, full_scale), pose)
    since = direction_to_local(pose, position - carried_to)
    return LocalPlace(birthplace, keep_finite(travel + since), full_scale)


@equation
def moved_rigidly(point: Vec, start: Pose, end: Pose) -> Vec:
    """What `local_place` and `position_at` come to if the scale has never had a size but 1."""
    offset = keep_finite(direction_to_local(start, point - start.position))
    return keep_finite(end.position + direction_to_world(end, offset))


@equation
def own_travel(pool: PoolArray, row: int) -> Vec:
    """How far a particle went in the latest step, apart from where its emitter carried it."""
    travel = get_vec(pool, c.POSITION, row) - get_vec(pool, c.PREVIOUS, row)
    return travel - get_vec(pool, c.CARRIED, row)


@equation
def is_carried(pool: PoolArray, sources: SourceRows, row: int) -> bool:
    """Whether a particle moves with its emitter."""
    owner = get_int(pool, c.SOURCE, row)
    return owner > 0 and sources[index(owner)].local and get_int(pool, c.STUCK_TO, row) == 0


@equation
def share_to_come(pool: PoolArray, row: int, step_fraction: float) -> float:
    """The share of a particle's travel in the latest step that lies after a time in it."""
    return clamp((1.0 - step_fraction) / (1.0 - birth_phase(pool, row)), 0.0, 1.0)
