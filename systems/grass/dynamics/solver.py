"""Integrates how a blade swings and buckles. Angles are in degrees."""

from typing import NamedTuple

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.grass.blade import Angles, headings_of, read_angles, write_angles
from tuftfx.systems.grass.dynamics.loads import MAX_LOAD, TORQUE, BladeLoad, read_load
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import BLADES, get, put
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import copy_record, floor
from tuftfx.systems.kernels.types import Array, Floats, Record, f32
from tuftfx.systems.math.vectors import DEGREES_PER_RADIAN, clamp

ROOT_LIMIT, JOINT_LIMIT = f32(90), f32(180)


class JointLoad(NamedTuple):
    """What a joint carries: the sum of the forces above it, and their torque about it."""

    across: float
    up: float
    torque: float


@equation
def _rough_sin_cos(degrees: float) -> tuple[float, float]:
    """Sine and cosine within 0.002, and exact near upright: enough for a load, at half the cost."""
    turns = degrees * (1.0 / 360.0)
    x = turns - floor(turns + 0.5)
    xx = x * x
    sin = x * (6.2831853 + xx * (-41.2073 + xx * (78.7258 - xx * 57.7583)))
    return sin, 1.0 + xx * (-19.6034 + xx * (61.5322 - xx * 60.5775))


@equation
def _add_segment(above: JointLoad, heading: float, load: BladeLoad, viscosity: float) -> JointLoad:
    """The load one joint lower. Air pushes a segment only with its velocity across it."""
    sin, cos = _rough_sin_cos(heading)
    air_force = viscosity * (load.air_across * cos - load.air_up * sin)
    across = above.across + load.force_across + air_force * cos
    up = above.up + load.force_up - air_force * sin
    return JointLoad(across, up, above.torque + across * cos - up * sin)


@equation
def _turn_joint(
    tuft: Array, i: int, joint: int, material: Record,
    below: float, torque: float, compliance: float, dt: float,
) -> float:  # fmt: skip
    """Step a joint. `below` is the lean from rest of the segment below; returns this one's."""
    angle = get(tuft, t.ANGLE + joint, i)
    rest = get(tuft, t.REST + joint, i) + get(tuft, t.PLASTIC + joint, i)
    bend, limit = angle - rest, JOINT_LIMIT if joint else ROOT_LIMIT
    net_torque = torque - material.tension * bend - material.restoration * (below + bend)
    momentum = material.mass * get(tuft, t.RATE + joint, i) + dt * net_torque
    rate = f32(momentum) * compliance  # implicit Euler
    free = angle + rate * dt
    turned = clamp(free, -limit, limit)
    put(tuft, t.OLD_ANGLE + joint, i, angle)
    put(tuft, t.ANGLE + joint, i, turned)
    # A rate that decayed for ever would end among the denormals, where arithmetic crawls.
    put(tuft, t.RATE + joint, i, rate if (turned == free) & (abs(rate) > 1e-12) else 0.0)
    return below + turned - rest


@equation
def _torques(tuft: Array, i: int, viscosity: float, scratch: Floats, stride: int) -> Angles:
    """The torque at each joint, from the loads on the segments from the root up.

    Each is divided by the sum of its lever arms, as if the blade tapered to suit them. So a force
    of one length a second squared across it turns each joint by 1 / tension radians.
    """
    headings, unloaded = headings_of(tuft, i), JointLoad(-0.0, -0.0, -0.0)
    tip = _add_segment(unloaded, headings.d, read_load(scratch, i, 3, stride), viscosity)
    upper = _add_segment(tip, headings.c, read_load(scratch, i, 2, stride), viscosity)
    lower = _add_segment(upper, headings.b, read_load(scratch, i, 1, stride), viscosity)
    root = _add_segment(lower, headings.a, read_load(scratch, i, 0, stride), viscosity)
    return Angles(
        root.torque * (DEGREES_PER_RADIAN / 10.0),
        lower.torque * (DEGREES_PER_RADIAN / 6.0),
        upper.torque * (DEGREES_PER_RADIAN / 3.0),
        tip.torque * DEGREES_PER_RADIAN,
    )


@equation
def _swing(tuft: Array, i: int, material: Record, scratch: Floats, dt: float) -> None:
    """Step one blade's joints. Its MAX_LOAD bounds how fast the torques change as it turns."""
    torques, max_load = read_angles(scratch, i, TORQUE), get(scratch, MAX_LOAD, i)
    stiffness = material.tension + material.restoration + f32(SEGMENTS) * max_load
    compliance = 1.0 / (material.mass + dt * (material.drag + dt * stiffness))
    lean = _turn_joint(tuft, i, 0, material, -get(tuft, t.TILT, i), torques.a, compliance, dt)
    lean = _turn_joint(tuft, i, 1, material, lean, torques.b, compliance, dt)
    lean = _turn_joint(tuft, i, 2, material, lean, torques.c, compliance, dt)
    _turn_joint(tuft, i, 3, material, lean, torques.d, compliance, dt)


@equation
def swing_tuft(tuft: Array, shared: Record, scratch: Floats, stride: int, dt: float) -> None:
    """Step a tuft's joints under the loads in the scratch block. `shared` is a MATERIAL row."""
    material = copy_record(shared)
    for i in range(BLADES):
        write_angles(scratch, i, TORQUE, _torques(tuft, i, material.viscosity, scratch, stride))
    for i in range(BLADES):  # in one loop, the chain is too long for the processor to overlap
        _swing(tuft, i, material, scratch, dt)


@equation
def buckle(
    plastic: float, bend: float, break_angle: float, elastic: float, recovered: float, pop: float
) -> float:
    """A joint's new plastic angle, given its `bend` and the degrees `recovered` in this step.

    `break_angle`, `elastic` and `pop` are its patch's break, elastic and pop angles.
    """
    left = abs(plastic) - recovered
    left = left if left > pop + 1e-3 else 0.0  # 30 less 300 / 60 must count as 25
    yielded = abs(bend) - elastic if abs(bend) > break_angle else 0.0
    if yielded > left:
        return yielded if bend > 0.0 else -yielded
    return left if plastic > 0.0 else -left
