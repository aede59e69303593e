"""What each built-in interactor does to a particle in `dt` seconds, in the order that they act.

A formula gets the particle `p`, the interactor's `site` in the world, and `params`, which is the
interactor's row in its table. `kinds.interactor` makes the kernel and the table. The component's
docstring has the formula for users.
"""

from typing import Any

from tuftfx.components import interactors as components
from tuftfx.components.base.checks import in_3d
from tuftfx.components.region import center_of, half_of
from tuftfx.systems.deflectors.shapes import box_span
from tuftfx.systems.interactors.kinds import Particle, Site, interactor
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Record, f32, i32
from tuftfx.systems.math.noise import noise_gradient, value_noise, wrap_time
from tuftfx.systems.math.pose import direction_to_world, rotate, to_local, to_world
from tuftfx.systems.math.random import random
from tuftfx.systems.math.vectors import (
    cross,
    dot,
    forward_axis,
    keep_finite,
    largest_axis,
    length,
    lerp,
    normalized,
    read_vec,
    sin_cos,
    to_float64,
)
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.heap import new_revision
from tuftfx.systems.storage.pool import PoolArray, get, get_vec, kill, put, put_int
from tuftfx.systems.storage.velocity import whole_velocity


def _force_vector(axis: int) -> dict[str, Any]:
    """Packs `force` as a vector. A plain number lies along `axis`."""

    def as_vector(component: Any, sim: Simulation) -> tuple[float, ...]:
        if isinstance(component.force, tuple):
            return in_3d(component.force)
        return tuple(component.force if other == axis else 0.0 for other in range(3))

    return {"force": as_vector}


_GUSTS = {"gusts_per_unit": lambda wind, sim: 1 / wind.gust_length if wind.gust_length else 0}
_BOX = {"center": lambda box, sim: center_of(box.size), "half": lambda box, sim: half_of(box.size)}


@equation
def _local(site: Site, position: Vec, unit_length: float) -> Vec:
    """A position in the entity's frame, measured in `unit_length`."""
    return keep_finite(keep_finite(to_local(site.pose, position)) / unit_length)


@equation
def _in_box_units(site: Site, params: Record, position: Vec) -> Vec:
    """A position in the frame in which the box runs from -1 to 1 on each axis."""
    return (to_local(site.pose, position) - read_vec(params.center)) / read_vec(params.half)


@equation
def _along_and_across(site: Site, position: Vec) -> tuple[float, float]:
    """Local distances from the entity: ahead of it, and from its forward axis."""
    q, axis = _local(site, position, 1.0), forward_axis(site.dims)
    return dot(q, axis), length(q - axis * dot(q, axis))


@equation
def distance_downwind(site: Site, position: Vec) -> float:
    return dot(position - site.pose.position, site.forward)


@equation
def noise_clock(time: float, period: float) -> float:
    """How many periods have passed by a float64 `time`, wrapped as noise is."""
    return wrap_time(time / period)


@equation
def gust_clock(site: Site, params: Record) -> float:
    """How many of a wind's gusts have passed."""
    return noise_clock(site.time, params.gust_time)


@equation
def gust_phase(clock: float, params: Record, distance: float) -> float:
    """Where a wind reads its noise, at a `gust_clock` and a `distance_downwind`."""
    return 2.0 * (clock - f32(distance * params.gusts_per_unit))


@equation
def gusting_force(params: Record, noise: float) -> float:
    return f32(params.force * (1.0 + params.gusts * noise))


@equation
def wind_force(site: Site, params: Record, distance: float) -> float:
    """A wind's force, with its gusts, at a `distance_downwind`."""
    if params.gusts == 0.0:
        return f32(params.force)
    phase = gust_phase(gust_clock(site, params), params, distance)
    return gusting_force(params, value_noise(phase, site.key))


@equation
def kept_by_drag(rate: float, dt: float) -> float:
    """The fraction of a velocity that is left after `dt` seconds of a drag."""
    return maximum(1.0 - rate * dt, 0.0)


@interactor(components.Gravity, vectors=_force_vector(1))
def gravity(p: Particle, site: Site, params: Record, dt: float) -> Vec:
    return p.velocity + read_vec(params.force) * (p.weight * dt)


@interactor(None)
def own_forces(p: Particle, site: Site, params: Record, dt: float) -> Vec:
    """The acceleration and drag that the particle's own effect gives it."""
    return (p.velocity + p.acceleration * dt) * kept_by_drag(p.drag, dt)


@interactor(components.Atmosphere)
def atmosphere(p: Particle, site: Site, params: Record, dt: float) -> Vec:
    return p.velocity * kept_by_drag(f32(params.force) * p.area, dt)


@interactor(components.GlobalWind, numbers=_GUSTS)
def global_wind(p: Particle, site: Site, params: Record, dt: float) -> Vec:
    force = wind_force(site, params, distance_downwind(site, p.position))
    return p.velocity + site.forward * (p.area * dt) * force


@interactor(components.LocalWind, numbers=_GUSTS)
def local_wind(p: Particle, site: Site, params: Record, dt: float) -> Vec:
    ahead = distance_downwind(site, p.position)
    inside = (ahead >= 0.0) & (_along_and_across(site, p.position)[1] <= params.radius)
    falloff = 1.0 / (1.0 + ahead * params.decay) if inside else 0.0
    force = wind_force(site, params, ahead)
    return p.velocity + site.forward * (falloff * p.area * dt) * force


@interactor(components.Magnet, changes=c.POSITION)
def magnet(p: Particle, site: Site, params: Record, dt: float) -> Vec:
    q = _local(site, p.position, params.radius)
    t = 1.0 + dot(q, q)
    factor: float = t / maximum(t + params.force * 60.0 * dt, 0.5 * t)
    return p.position + (p.position - site.pose.position) * (factor - 1.0)


@interactor(components.Vortex, changes=c.POSITION, vectors=_force_vector(2))
def vortex(p: Particle, site: Site, params: Record, dt: float) -> Vec:
    q = _local(site, p.position, params.radius)
    angles = read_vec(params.force) * (dt / (1.0 + dot(q, q)))
    x, y, z = q.x, q.y, q.z
    sin, cos = sin_cos(angles.x)
    y, z = y * cos - z * sin, y * sin + z * cos
    sin, cos = sin_cos(angles.y)
    z, x = z * cos - x * sin, z * sin + x * cos
    sin, cos = sin_cos(angles.z)
    x, y = x * cos - y * sin, x * sin + y * cos
    return p.position + rotate(site.pose, (Vec(x, y, z) - q) * site.pose.scale * params.radius)


@interactor(components.Turbulence)
def turbulence(p: Particle, site: Site, params: Record, dt: float) -> Vec:
    q, time = _local(site, p.position, params.size), noise_clock(site.time, params.period)
    slope = noise_gradient(q + Vec(0.0, 0.0, time), site.key)
    # The cross product of two gradients has no divergence. In 2D the second is that of z.
    other = Vec(0.0, 0.0, 1.0)
    if site.dims == 3:
        other = noise_gradient(q + Vec(time, 0.5, 0.5), i32(~site.key))
    swirl = direction_to_world(site.pose, cross(slope, other))
    return p.velocity + swirl * (p.area * dt) * f32(1.8 * params.force)


@interactor(components.DisruptionBox, vectors=_BOX)
def disruption_box(p: Particle, site: Site, params: Record, dt: float) -> Vec:
    inside = largest_axis(_in_box_units(site, params, p.position)) <= 1.0
    offset = Vec(random(p.key, 0), random(p.key, 1), random(p.key, 2)) * 2.0 - 1.0
    target = to_world(site.pose, read_vec(params.center) + offset * read_vec(params.half))
    return p.velocity + keep_finite(target - p.position) * (params.force * dt if inside else 0.0)


def _claim_columns(column: int, width: int, target: object, sim: Simulation) -> bool:
    """Have the pool store a MutationBox target's columns, if it is set. Says whether it is."""
    if target is not None:
        sim.pool.store(*range(column, column + width), owner=components.MutationBox)
    return target is not None


def _texture_number(box: Any, sim: Simulation) -> int:
    """The number by which particles refer to `to_texture`, from 1. It is 0 if there is none."""
    if not _claim_columns(c.NEW_TEXTURE, 1, box.to_texture, sim):
        return 0
    if box.to_texture not in sim.new_textures:
        sim.new_textures[box.to_texture] = len(sim.new_textures) + 1
        sim.effects.revision = new_revision()
    return sim.new_textures[box.to_texture]


_TARGETS = {
    "resizes": lambda box, sim: _claim_columns(c.NEW_SIZE, 2, box.to_size, sim),
    "recolors": lambda box, sim: _claim_columns(c.NEW_COLOR, 5, box.to_color, sim),
    "to_size": lambda box, sim: box.to_size or 0,
    "to_alpha": lambda box, sim: box.to_color[3] if box.to_color else 0,
    "to_texture": _texture_number,
}
_TARGET_RGB = {"to_rgb": lambda box, sim: box.to_color[:3] if box.to_color else (0, 0, 0)}


@equation
def _approach(pool: PoolArray, column: int, row: int, target: float, t: float) -> None:
    """Move one value in the pool the fraction `t` of the way to `target`."""
    put(pool, column, row, lerp(get(pool, column, row), target, t))


@interactor(components.MutationBox, changes=None, numbers=_TARGETS, vectors=_BOX | _TARGET_RGB)
def mutation_box(pool: PoolArray, row: int, site: Site, params: Record, dt: float) -> None:
    if not largest_axis(_in_box_units(site, params, get_vec(pool, c.POSITION, row))) <= 1.0:
        return
    t = minimum(params.speed * dt, 1.0)
    if params.resizes:
        for i, target in enumerate((1.0, params.to_size)):
            _approach(pool, c.NEW_SIZE + i, row, target, t)
    if params.recolors:
        rgb = params.to_rgb
        for i, target in enumerate((1.0, rgb.x, rgb.y, rgb.z, params.to_alpha)):
            _approach(pool, c.NEW_COLOR + i, row, target, t)
    if params.to_texture:
        put_int(pool, c.NEW_TEXTURE, row, i32(params.to_texture))


@interactor(components.Tunnel)
def tunnel(p: Particle, site: Site, params: Record, dt: float) -> Vec:
    along, across = _along_and_across(site, p.position)
    nearness = 1.0 - length(_local(site, p.position, 1.0)) / params.absorption_radius
    if dt == 0.0 or along > params.length:
        return p.velocity
    if along >= 0.0 and across <= params.radius:
        axis = rotate(site.pose, forward_axis(site.dims) * site.pose.scale)
        return normalized(axis, site.forward) * f32(params.velocity)
    if not nearness > 0.0:
        return p.velocity
    pull = nearness**params.shape * dt
    inward = normalized(site.pose.position - p.position, site.forward)
    turn = minimum(pull * params.attraction_direction, 1.0)
    heading = lerp(normalized(p.velocity, inward), inward, turn)
    gain = minimum(pull * params.attraction_speed, 1.0)
    speed: float = lerp(length(p.velocity), params.velocity, gain)
    return normalized(heading, inward) * speed


@interactor(components.KillZone, changes=None, vectors=_BOX)
def kill_zone(pool: PoolArray, row: int, site: Site, params: Record, dt: float) -> None:
    position = get_vec(pool, c.POSITION, row)
    here = _in_box_units(site, params, position)
    there = _in_box_units(site, params, position + whole_velocity(pool, row) * dt)
    if params.outside:
        is_killed = not largest_axis(there) <= 1.0
    else:
        span = box_span(to_float64(here), to_float64(there - here))
        is_killed = maximum(span.enter, 0.0) <= minimum(span.leave, 1.0)
    if is_killed:
        kill(pool, row)
