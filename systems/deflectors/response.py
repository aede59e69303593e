"""What a contact does to a velocity. All velocities here are relative to the surface.

`gained` is the velocity that the forces gave the particle in this step.
"""

import math

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum
from tuftfx.systems.math.vectors import cross, dot, length, normalized


@equation
def along_surface(v: Vec, normal: Vec) -> Vec:
    return v - normal * dot(v, normal)


@equation
def resting_speed(gained: Vec, skin: float, dt: float) -> float:
    """The fastest approach that counts as resting on a surface, and not as a hit.

    It is what the forces give in two steps, or in a fall through the skin, plus rounding error.
    """
    gain = length(gained)
    return math.sqrt(4.0 * gain * gain + 8.0 * gain * skin / dt) + skin / dt


@equation
def bounce(
    v: Vec, normal: Vec, friction: float, restitution: float, gained: Vec, time: float
) -> Vec:
    """The velocity after a bounce at `time`, which is a fraction of the step."""
    approach, pressing = -dot(v, normal), -dot(gained, normal)
    rebound = restitution * approach
    if approach * (1.0 - restitution) < 2.0 * pressing:
        # A step's velocity is the true one at mid-step. For a slow particle, using it at another
        # time can give back more than the bounce takes, and it would hop for ever.
        correction = (1.0 + restitution) * (time - 0.5) * maximum(pressing, 0.0)
        rebound = maximum(rebound + correction, 0.0)
    return along_surface(v, normal) * (1.0 - friction) + normal * rebound


@equation
def is_wedged(v: Vec, normal: Vec, other: Vec, gained: Vec, max_resting_speed: float) -> bool:
    """Whether a particle that rests on two surfaces can only move along the crease of the two."""
    crease = cross(normal, other)
    if dot(crease, crease) < 1e-6:
        return False
    sliding, push = along_surface(v, normal), along_surface(gained, normal)
    pressed_in = dot(push, other) < 0.0 and dot(along_surface(gained, other), normal) < 0.0
    across = along_surface(sliding, normalized(crease, normal))
    return dot(sliding, other) < 0.0 or (pressed_in and length(across) <= max_resting_speed)


@equation
def allowed_part(v: Vec, normal: Vec, other: Vec, wedged: bool) -> Vec:
    """The part of `v` that the surface, or the crease between two, allows."""
    if not wedged:
        return along_surface(v, normal)
    crease = normalized(cross(normal, other), normal)
    return crease * dot(v, crease)


@equation
def is_held(sliding: Vec, push: Vec, gained: Vec, friction: float, kept: float) -> bool:
    """Whether friction stops a slide: it is slow, on a slope no steeper than sqrt(friction).

    `push` is the part of `gained` that goes along the slope, and `kept` the fraction of its
    speed that a slide keeps in a step.
    """
    load = length(gained - push)
    if friction == 0.0 or length(push) > math.sqrt(friction) * load:
        return False
    return length(sliding) <= length(push) / (1.0 - kept) + 0.5 * math.sqrt(friction) * load
