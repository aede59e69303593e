"""How a blade swings and buckles. Angles are in degrees."""

from typing import NamedTuple

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.grass.blade import Angles
from tuftfx.systems.grass.dynamics.loads import BladeLoad
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import get, put
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import floor
from tuftfx.systems.kernels.types import Array, Record, f32
from tuftfx.systems.math.vectors import DEGREES, clamp

ROOT_LIMIT, JOINT_LIMIT = f32(90), f32(180)


class JointLoad(NamedTuple):
    """What a joint carries: the sum of the forces above it, and their torque about it."""

    across: float
    up: float
    torque: float


@equation
def _rough_sin_cos(degrees: float) -> tuple[float, float]:
    """Within 0.002, and exact near upright. That is enough for a load, at half the cost."""
    turns = degrees * (1.0 / 360.0)
    x = turns - floor(turns + 0.5)
    xx = x * x
    sin = x * (6.2831853 + xx * (-41.2073 + xx * (78.7258 - xx * 57.7583)))
    return sin, 1.0 + xx * (-19.6034 + xx * (61.5322 - xx * 60.5775))


@equation
def carry(above: JointLoad, heading: float, load: BladeLoad, viscosity: float) -> JointLoad:
    """Add one segment. Air pushes only with the part of its velocity that is normal to it."""
    sin, cos = _rough_sin_cos(heading)
    blow = viscosity * (load.air_across * cos - load.air_up * sin)
    across = above.across + load.force_across + blow * cos
    up = above.up + load.force_up - blow * sin
    return JointLoad(across, up, above.torque + across * cos - up * sin)


@equation
def new_rate(
    it: Record, rate: float, bend: float, lean: float, torque: float, give: float, dt: float
) -> float:
    """Implicit Euler."""
    return f32(it.mass * rate + dt * (torque - it.tension * bend - it.restoration * lean)) * give


@equation
def _turn_joint(
    tuft: Array,
    i: int,
    joint: int,
    it: Record,
    below: float,
    torque: float,
    give: float,
    dt: float,
) -> float:
    """`below` is how far the segment below leans from rest. Returns the same for this one."""
    angle = get(tuft, t.ANGLE + joint, i)
    rest = get(tuft, t.REST + joint, i) + get(tuft, t.PLASTIC + joint, i)
    bend, limit = angle - rest, JOINT_LIMIT if joint else ROOT_LIMIT
    rate = new_rate(it, get(tuft, t.RATE + joint, i), bend, below + bend, torque, give, dt)
    free = angle + rate * dt
    turned = clamp(free, -limit, limit)
    put(tuft, t.OLD_ANGLE + joint, i, angle)
    put(tuft, t.ANGLE + joint, i, turned)
    # A rate that decayed for ever would end among the denormals, where arithmetic crawls.
    put(tuft, t.RATE + joint, i, rate if (turned == free) & (abs(rate) > 1e-12) else 0.0)
    return below + turned - rest


@equation
def torques_on(
    tuft: Array, i: int, viscosity: float, a: BladeLoad, b: BladeLoad, c: BladeLoad, d: BladeLoad
) -> Angles:
    """At each joint, from the loads on the segments from the root up.

    Each is divided by the sum of its lever arms, as if the blade tapered to suit them. So a force
    of one length a second squared across it turns each joint by 1 / tension radians.
    """
    first = get(tuft, t.ANGLE, i)
    second = first + get(tuft, t.ANGLE + 1, i)
    third = second + get(tuft, t.ANGLE + 2, i)
    tip = carry(JointLoad(-0.0, -0.0, -0.0), third + get(tuft, t.ANGLE + 3, i), d, viscosity)
    upper = carry(tip, third, c, viscosity)
    lower = carry(upper, second, b, viscosity)
    root = carry(lower, first, a, viscosity).torque * (DEGREES / 10.0)
    return Angles(
        root, lower.torque * (DEGREES / 6.0), upper.torque * (DEGREES / 3.0), tip.torque * DEGREES
    )


@equation
def swing(tuft: Array, i: int, it: Record, torques: Angles, strongest: float, dt: float) -> None:
    """One step of a blade. The `strongest` load bounds how fast the torques change as it turns."""
    stiffness = it.tension + it.restoration + f32(SEGMENTS) * strongest
    give = 1.0 / (it.mass + dt * (it.drag + dt * stiffness))
    lean = _turn_joint(tuft, i, 0, it, -get(tuft, t.TILT, i), torques.a, give, dt)
    lean = _turn_joint(tuft, i, 1, it, lean, torques.b, give, dt)
    lean = _turn_joint(tuft, i, 2, it, lean, torques.c, give, dt)
    _turn_joint(tuft, i, 3, it, lean, torques.d, give, dt)


@equation
def buckle(
    plastic: float, bend: float, breaks: float, elastic: float, recovered: float, pops: float
) -> float:
    """A joint's new plastic angle. `recovered` is this step's degrees."""
    left = abs(plastic) - recovered
    left = left if left > pops + 1e-3 else 0.0  # 30 less 300 / 60 must count as 25
    yielded = abs(bend) - elastic if abs(bend) > breaks else 0.0
    if yielded > left:
        return yielded if bend > 0.0 else -yielded
    return left if plastic > 0.0 else -left
