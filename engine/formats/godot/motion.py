"""Translates the forces and velocities that act on a node's particles after their launch."""

import math
from typing import Any

import numpy as np

from tuftfx.components.curves import Curve
from tuftfx.components.variation import choice, driven
from tuftfx.formats.curve_fitting import (
    Keys,
    between_curves,
    curve_or_number,
    fitted_keys,
    number_or_range,
    short_float,
)
from tuftfx.formats.godot.launch import Fields, is_similar
from tuftfx.formats.godot.particles import Parameter, ParticleNode
from tuftfx.formats.godot.ramps import level, spline_in

_RIGID, _HIDE_ON_CONTACT = 1, 2
_FRICTION = 0.05  # Godot's factor for damping that goes with the square of the speed
_FASTEST = 10_000  # units a second, up to which such damping grows
_WANDERING_PATHS, _SECONDS_PER_BEND, _MAX_BENDS = 16, 0.4, 32
_TURN_PER_INFLUENCE, _MAX_TURN = 2000, 500  # degrees a second


def motion_of(particles: ParticleNode) -> Fields:
    """The fields of an effect that move its particles."""
    pace, handedness = particles.pace, particles.handedness
    per_second, per_second_squared = particles.zoom * pace, particles.zoom * pace**2
    gravity = particles.axes @ particles.gravity[:2] * pace**2
    # In 3D, Godot's tangent is across the plane of the particle and gravity, so out of the screen.
    tangential = particles.parameter("tangential_accel") if particles.is_flat else Parameter(0, 0)
    fields = {
        "radial_acceleration": particles.parameter("radial_accel").field(per_second_squared),
        "tangential_acceleration": tangential.field(per_second_squared * handedness),
        "swirl": _orbit_velocity(particles).field(-360 * pace * handedness),
        "radial_speed": particles.parameter("radial_velocity", gpu_only=True).field(per_second),
    }
    is_pushed = gravity.any() or fields["radial_acceleration"] or not tangential.is_zero
    if is_pushed or not particles.parameter("initial_velocity").is_zero:  # else it has no heading
        fields |= _damping(particles, per_second_squared) | _turbulence(particles)
    if any(fields.values()) and not is_similar(particles.axes):
        particles.node.note("local_coords", "its scale differs by axis, but forces get the mean")
    if fields["radial_speed"] and particles.process.vector("velocity_pivot", 0, 0, 0)[:2].any():
        particles.process.note("velocity_pivot", "it is left out, so the emitter is the pivot")
    acceleration = tuple(short_float(round(each, 3)) for each in gravity)
    fields |= {"acceleration": acceleration if gravity.any() else None, "weight": 0}
    return fields | (_gpu_motion(particles) if particles.is_gpu else {})


def _orbit_velocity(particles: ParticleNode) -> Parameter:
    """Turns a second, from +X toward -Y."""
    low, high, _ = particles.parameter("orbit_velocity")
    curve = spline_in(particles.process, "orbit_velocity_curve", "z")
    if particles.is_flat:
        return Parameter(low, high, curve)
    if curve and (low or high):
        particles.process.note("orbit_velocity_curve", "only its orbit about Z is kept")
    return Parameter(-high, -low, curve) if curve else Parameter(0, 0)


def _damping(particles: ParticleNode, factor: float) -> Fields:
    """Damping and linear acceleration both act along the velocity, so they share one field."""
    push, (low, high, curve) = particles.parameter("linear_accel"), particles.parameter("damping")
    damping, fields = Parameter(max(low, 0), max(high, 0), curve), {}
    if particles.is_gpu and particles.process.flag("particle_flag_damping_as_friction"):
        fields["drag"], damping = _friction(particles, damping), Parameter(0, 0)
    if push.is_zero or damping.is_zero:
        net = damping.field(factor) if push.is_zero else push.field(-factor)
    else:
        net = _difference(damping, push, factor)
    return fields | {"deceleration": net}


def _difference(a: Parameter, b: Parameter, factor: float) -> Any:
    """One range of curves that has the mean and the variance of `a - b`."""

    def end(sign: int) -> Keys:
        def at(times: Any) -> Any:
            first, second = a.shape(times) * factor, b.shape(times) * factor
            width = np.hypot((a.high - a.low) * first, (b.high - b.low) * second)
            return a.mean * first - b.mean * second + sign * width / 2

        return fitted_keys(at, [*a.shape.corners, *b.shape.corners])

    return between_curves(end(-1), end(1))


def _friction(particles: ParticleNode, damping: Parameter) -> Any:
    """A drag that grows in proportion to the speed."""
    if damping.is_zero:
        return 0
    if damping.low != damping.high:
        particles.process.note("damping_max", "as friction, it is the mean for every particle")
    strongest = short_float(_FRICTION * damping.mean * _FASTEST / max(particles.zoom, 1e-9))
    keys = fitted_keys(lambda times: damping.shape(times).clip(0), damping.shape.corners)
    return Curve(list(keys), scale=driven("speed", {0: 0, _FASTEST: strongest}))


def _turbulence(particles: ParticleNode) -> Fields:
    """Godot's noise turns each velocity toward itself, so it bends paths and adds no speed."""
    process = particles.process
    if not particles.is_gpu or not process.flag("turbulence_enabled"):
        return {}
    process.note("turbulence_enabled", "each particle wanders by itself, and not in a shared flow")
    influence = particles.parameter("turbulence_influence", 0.1).mean
    reach = min(abs(influence) * _TURN_PER_INFLUENCE, _MAX_TURN) * particles.pace
    bends = min(math.ceil(particles.lifetime * particles.pace / _SECONDS_PER_BEND), _MAX_BENDS)
    times = np.linspace(0, 1, bends + 1)
    over_life = (spline_in(process, "turbulence_influence_over_life") or level(1))(times)
    # Irregular, but the same in every load. Each path has its mirror image, so none is favoured.
    noise = np.sin(np.arange(1.0, 1 + _WANDERING_PATHS // 2 * len(times)) ** 2).reshape(
        -1, len(times)
    )
    paths = np.round(np.vstack([noise, -noise]) * over_life * reach, 1)
    return {"turn": choice([Curve(*path.tolist()) for path in paths])}


def _gpu_motion(particles: ParticleNode) -> Fields:
    """What only a ParticleProcessMaterial has."""
    process = particles.process
    fields = {"inherit": process.number("inherit_velocity_ratio")} | _drift(particles)
    if limit := spline_in(process, "velocity_limit_curve"):
        keys = fitted_keys(lambda times: np.abs(limit(times)), limit.corners)
        fields["max_speed"] = curve_or_number(keys, short_float(particles.zoom * particles.pace))
    mode = process.number("collision_mode")
    if mode == _HIDE_ON_CONTACT:
        fields["contact"] = "die"
    elif mode == _RIGID:
        fields["bounce"] = process.number("collision_bounce", within=(0, 1))
        if process.number("collision_friction"):
            process.note("collision_friction", "it is left out: give the deflectors a friction")
    return fields


def _drift(particles: ParticleNode) -> Fields:
    """The directional velocity, which is a curve for each axis."""
    curves = [spline_in(particles.process, "directional_velocity_curve", axis) for axis in "xy"]
    if not any(curves):
        return {}
    x, y = (each or level(0) for each in curves)
    low, high, _ = particles.parameter("directional_velocity", 1)
    scale, corners = (
        number_or_range(low * particles.pace, high * particles.pace),
        x.corners + y.corners,
    )

    def along(row: Any) -> Any:
        return curve_or_number(fitted_keys(lambda t: row[0] * x(t) + row[1] * y(t), corners), scale)

    return {"drift_x": along(particles.axes[0]), "drift_y": along(particles.axes[1])}
