"""The fused path, which does all the work on a row from Lifetime to Motion in one loop.

A large pool is bound by memory, and each system would read it through again. So Motion does it all
when the only forces are the same everywhere: at most one gravity, atmosphere and steady global
wind, and effects' own. Their formulas treat each axis alone, so the loop takes one at a time.
"""

from typing import Annotated, NamedTuple

from tuftfx.systems.interactors.formulas import atmosphere, global_wind, gravity, own_forces
from tuftfx.systems.interactors.kinds import Particle, Site
from tuftfx.systems.interactors.system import FUSIBLE_KINDS
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, minimum
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.lifetime import save_previous_state
from tuftfx.systems.math.pose import direction_to_world, read_pose
from tuftfx.systems.math.vectors import forward_axis, keep_finite, read_vec
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import (
    BLOCK,
    DIMS,
    NEWBORN,
    PoolArray,
    durations,
    floats,
    is_stored,
)
from tuftfx.systems.storage.pose_history import TrackRows

_GRAVITY, _ATMOSPHERE, _WIND = (ArrayType(kind.dtype) for kind in FUSIBLE_KINDS)


class _GravityRow(NamedTuple):
    """Stands in for the row of a gravity."""

    force: Vec


class _AirRow(NamedTuple):
    """Stands in for the row of an atmosphere or a wind, and stays in registers."""

    force: float
    gusts: float
    gust_time: float
    gusts_per_unit: float


class _AxisForces(NamedTuple):
    """The world's forces along one axis, which each vector repeats. `site` is the wind's."""

    gravity: _GravityRow
    atmosphere: _AirRow
    wind: _AirRow
    site: Site


@equation
def _splat(value: float) -> Vec:
    return Vec(value, value, value)


@equation
def _with_velocity(p: Particle, velocity: Vec) -> Particle:
    return Particle(p.position, velocity, p.weight, p.area, p.acceleration, p.drag, 0, 0.0, 0.0)


@equation
def _integrate(
    position: float, velocity: float, p: Particle, forces: _AxisForces, dt: float
) -> tuple[float, float]:
    """The new position and velocity, of a particle that is otherwise like `p`."""
    p = _with_velocity(p, _splat(velocity))
    p = _with_velocity(p, gravity(p, forces.site, forces.gravity, dt))
    p = _with_velocity(p, own_forces(p, forces.site, None, dt))
    p = _with_velocity(p, atmosphere(p, forces.site, forces.atmosphere, dt))
    new = keep_finite(global_wind(p, forces.site, forces.wind, dt))
    return keep_finite(new * dt + position).x, new.x


@equation
def _at_rest(weight: float, area: float, acceleration: float, drag: float) -> Particle:
    return Particle(_splat(0.0), _splat(0.0), weight, area, _splat(acceleration), drag, 0, 0.0, 0.0)


@equation
def _move_axis(pool: PoolArray, axis: int, start: int, count: int, forces: _AxisForces) -> None:
    position = floats(pool, c.POSITION + axis, start, count)
    velocity = floats(pool, c.VELOCITY + axis, start, count)
    previous = floats(pool, c.PREVIOUS + axis, start, count)
    own, dt = floats(pool, c.ACCELERATION + axis, start, count), durations(pool, start, count)
    weight, area = floats(pool, c.WEIGHT, start, count), floats(pool, c.AREA, start, count)
    drag = floats(pool, c.DRAG, start, count)
    differ = is_stored(pool, c.WEIGHT) | is_stored(pool, c.AREA) | is_stored(pool, c.DRAG)
    if differ or is_stored(pool, c.ACCELERATION + axis) or start + count > pool[NEWBORN]:
        for i in range(count):
            p, here = _at_rest(weight[i], area[i], own[i], drag[i]), position[i]
            position[i], velocity[i] = _integrate(here, velocity[i], p, forces, dt[i])
            previous[i] = here
    else:  # most of each formula is then worked out once, which halves the time
        p, step = _at_rest(weight[0], area[0], own[0], drag[0]), dt[0]
        for i in range(count):
            here = position[i]
            position[i], velocity[i] = _integrate(here, velocity[i], p, forces, step)
            previous[i] = here


@kernel
def move_fused(
    pool: PoolArray, first: int, last: int, gravities: Annotated[Array, _GRAVITY],
    atmospheres: Annotated[Array, _ATMOSPHERE], winds: Annotated[Array, _WIND], tracks: TrackRows,
) -> None:  # fmt: skip
    """Step the rows from `first` up to `last`. Each table of forces has one row, or none."""
    pull = read_vec(gravities[0].force) if len(gravities) else _splat(0.0)
    air = _AirRow(atmospheres[0].force if len(atmospheres) else 0.0, 0.0, 1.0, 0.0)
    wind = _AirRow(winds[0].force if len(winds) else 0.0, 0.0, 1.0, 0.0)
    pose = read_pose(tracks[winds[0].track if len(winds) else 0].end)
    forward = direction_to_world(pose, forward_axis(pool[DIMS]))
    for start in range(first, last, BLOCK):
        count = minimum(last - start, BLOCK)
        if start < pool[NEWBORN]:
            save_previous_state(pool, start, minimum(count, pool[NEWBORN] - start))
        for axis in range(pool[DIMS]):
            site = Site(pose, _splat((forward.x, forward.y, forward.z)[axis]), 0.0, 3, 0)
            weight = _GravityRow(_splat((pull.x, pull.y, pull.z)[axis]))
            _move_axis(pool, axis, start, count, _AxisForces(weight, air, wind, site))
