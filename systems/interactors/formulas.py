"""What each interactor does to a particle in `dt` seconds, in the order that they act."""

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
from tuftfx.systems.math.pose import rotate, to_local, to_world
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


def _force_about(axis: int) -> dict[str, Any]:
    def as_vector(it: Any, sim: Simulation) -> tuple[float, ...]:
        if isinstance(it.force, tuple):
            return in_3d(it.force)
        return tuple(it.force if other == axis else 0.0 for other in range(3))

    return {"force": as_vector}


_GUSTS = {"gusts_per_unit": lambda it, sim: 1 / it.gust_length if it.gust_length else 0}
_BOX = {"center": lambda it, sim: center_of(it.size), "half": lambda it, sim: half_of(it.size)}


@equation
def _local(site: Site, position: Vec, unit_length: float) -> Vec:
    return keep_finite(keep_finite(to_local(site.pose, position)) / unit_length)


@equation
def _in_box_units(site: Site, it: Record, position: Vec) -> Vec:
    return (to_local(site.pose, position) - read_vec(it.center)) / read_vec(it.half)


@equation
def _along_and_across(site: Site, position: Vec) -> tuple[float, float]:
    """Local distances from the entity: ahead of it, and from its forward axis."""
    q, axis = _local(site, position, 1.0), forward_axis(site.dims)
    return dot(q, axis), length(q - axis * dot(q, axis))


@equation
def gusting_force(site: Site, it: Record, position: Vec) -> float:
    if it.gusts == 0.0:
        return f32(it.force)
    downwind = dot(position - site.pose.position, site.forward) * it.gusts_per_unit
    gust = value_noise(2.0 * (wrap_time(site.time / it.gust_time) - downwind), site.key)
    return f32(it.force * (1.0 + it.gusts * gust))


@interactor(components.Gravity, vectors=_force_about(1))
def gravity(p: Particle, site: Site, it: Record, dt: float) -> Vec:
    return p.velocity + read_vec(it.force) * (p.weight * dt)


@interactor(None)
def own_forces(p: Particle, site: Site, it: Record, dt: float) -> Vec:
    return (p.velocity + p.acceleration * dt) * maximum(1.0 - p.drag * dt, 0.0)


@interactor(components.Atmosphere)
def atmosphere(p: Particle, site: Site, it: Record, dt: float) -> Vec:
    return p.velocity * maximum(1.0 - f32(it.force) * p.area * dt, 0.0)


@interactor(components.GlobalWind, numbers=_GUSTS)
def global_wind(p: Particle, site: Site, it: Record, dt: float) -> Vec:
    return p.velocity + site.forward * (p.area * dt) * gusting_force(site, it, p.position)


@interactor(components.LocalWind, numbers=_GUSTS)
def local_wind(p: Particle, site: Site, it: Record, dt: float) -> Vec:
    ahead = dot(p.position - site.pose.position, site.forward)
    inside = (ahead >= 0.0) & (_along_and_across(site, p.position)[1] <= it.radius)
    share = 1.0 / (1.0 + ahead * it.decay) if inside else 0.0
    return p.velocity + site.forward * (share * p.area * dt) * gusting_force(site, it, p.position)


@interactor(components.Magnet, changes=c.POSITION)
def magnet(p: Particle, site: Site, it: Record, dt: float) -> Vec:
    q = _local(site, p.position, it.radius)
    t = 1.0 + dot(q, q)
    factor: float = t / maximum(t + it.force * 60.0 * dt, 0.5 * t)
    return p.position + (p.position - site.pose.position) * (factor - 1.0)


@interactor(components.Vortex, changes=c.POSITION, vectors=_force_about(2))
def vortex(p: Particle, site: Site, it: Record, dt: float) -> Vec:
    q = _local(site, p.position, it.radius)
    angles = read_vec(it.force) * (dt / (1.0 + dot(q, q)))
    x, y, z = q.x, q.y, q.z
    sin, cos = sin_cos(angles.x)
    y, z = y * cos - z * sin, y * sin + z * cos
    sin, cos = sin_cos(angles.y)
    z, x = z * cos - x * sin, z * sin + x * cos
    sin, cos = sin_cos(angles.z)
    x, y = x * cos - y * sin, x * sin + y * cos
    return p.position + rotate(site.pose, (Vec(x, y, z) - q) * site.pose.scale * it.radius)


@interactor(components.Turbulence)
def turbulence(p: Particle, site: Site, it: Record, dt: float) -> Vec:
    q, time = _local(site, p.position, it.size), wrap_time(site.time / it.period)
    slope = noise_gradient(q + Vec(0.0, 0.0, time), site.key)
    # The cross product of two gradients has no divergence. In 2D the second is that of z.
    other = Vec(0.0, 0.0, 1.0)
    if site.dims == 3:
        other = noise_gradient(q + Vec(time, 0.5, 0.5), i32(~site.key))
    return p.velocity + rotate(site.pose, cross(slope, other)) * (p.area * dt) * f32(1.8 * it.force)


@interactor(components.DisruptionBox, vectors=_BOX)
def disruption_box(p: Particle, site: Site, it: Record, dt: float) -> Vec:
    inside = largest_axis(_in_box_units(site, it, p.position)) <= 1.0
    pick = Vec(random(p.key, 0), random(p.key, 1), random(p.key, 2)) * 2.0 - 1.0
    target = to_world(site.pose, read_vec(it.center) + pick * read_vec(it.half))
    return p.velocity + keep_finite(target - p.position) * (it.force * dt if inside else 0.0)


def _stored(column: int, width: int, target: Any, sim: Simulation) -> bool:
    if target is not None:
        sim.pool.store(*range(column, column + width), owner=components.MutationBox)
    return target is not None


def _texture_number(it: Any, sim: Simulation) -> int:
    if not _stored(c.NEW_TEXTURE, 1, it.to_texture, sim):
        return 0
    if it.to_texture not in sim.new_textures:
        sim.new_textures[it.to_texture] = len(sim.new_textures) + 1
        sim.effects.revision = new_revision()
    return sim.new_textures[it.to_texture]


_TARGETS = {
    "resizes": lambda it, sim: _stored(c.NEW_SIZE, 2, it.to_size, sim),
    "recolors": lambda it, sim: _stored(c.NEW_COLOR, 5, it.to_color, sim),
    "to_size": lambda it, sim: it.to_size or 0,
    "to_alpha": lambda it, sim: it.to_color[3] if it.to_color else 0,
    "to_texture": _texture_number,
}
_TARGET_RGB = {"to_rgb": lambda it, sim: it.to_color[:3] if it.to_color else (0, 0, 0)}


@equation
def _approach(pool: PoolArray, column: int, row: int, target: float, share: float) -> None:
    put(pool, column, row, lerp(get(pool, column, row), target, share))


@interactor(components.MutationBox, changes=None, numbers=_TARGETS, vectors=_BOX | _TARGET_RGB)
def mutation_box(pool: PoolArray, row: int, site: Site, it: Record, dt: float) -> None:
    if not largest_axis(_in_box_units(site, it, get_vec(pool, c.POSITION, row))) <= 1.0:
        return
    share = minimum(it.speed * dt, 1.0)
    if it.resizes:
        for nth, target in enumerate((1.0, it.to_size)):
            _approach(pool, c.NEW_SIZE + nth, row, target, share)
    if it.recolors:
        for nth, target in enumerate((1.0, it.to_rgb.x, it.to_rgb.y, it.to_rgb.z, it.to_alpha)):
            _approach(pool, c.NEW_COLOR + nth, row, target, share)
    if it.to_texture:
        put_int(pool, c.NEW_TEXTURE, row, i32(it.to_texture))


@interactor(components.Tunnel)
def tunnel(p: Particle, site: Site, it: Record, dt: float) -> Vec:
    along, across = _along_and_across(site, p.position)
    nearness = 1.0 - length(_local(site, p.position, 1.0)) / it.absorption_radius
    if dt == 0.0 or along > it.length:
        return p.velocity
    if along >= 0.0 and across <= it.radius:
        bore = rotate(site.pose, forward_axis(site.dims) * site.pose.scale)
        return normalized(bore, site.forward) * f32(it.velocity)
    if not nearness > 0.0:
        return p.velocity
    pull = nearness**it.shape * dt
    inward = normalized(site.pose.position - p.position, site.forward)
    heading = lerp(
        normalized(p.velocity, inward), inward, minimum(pull * it.attraction_direction, 1.0)
    )
    speed: float = lerp(length(p.velocity), it.velocity, minimum(pull * it.attraction_speed, 1.0))
    return normalized(heading, inward) * speed


@interactor(components.KillZone, changes=None, vectors=_BOX)
def kill_zone(pool: PoolArray, row: int, site: Site, it: Record, dt: float) -> None:
    position = get_vec(pool, c.POSITION, row)
    here = _in_box_units(site, it, position)
    there = _in_box_units(site, it, position + get_vec(pool, c.VELOCITY, row) * dt)
    if it.outside:
        doomed = not largest_axis(there) <= 1.0
    else:
        span = box_span(to_float64(here), to_float64(there - here))
        doomed = maximum(span.enter, 0.0) <= minimum(span.leave, 1.0)
    if doomed:
        kill(pool, row)
