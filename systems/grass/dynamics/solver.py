"""Integrates how a blade swings and buckles. Angles are in degrees."""

from typing import NamedTuple

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.grass.blade import Angles, read_angles, write_angles
from tuftfx.systems.grass.dynamics.loads import COS, MAX_LOAD, SIN, TORQUE, read_load
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import BLADES, get, put
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import copy_record, floor
from tuftfx.systems.kernels.types import Array, Floats, Record, f32
from tuftfx.systems.math.vectors import DEGREES_PER_RADIAN, clamp

ROOT_LIMIT, JOINT_LIMIT = f32(90), f32(180)


class _Response(NamedTuple):
    """How a blade's joints respond in a step of implicit Euler.

    A joint's new rate is `retained` times its old one, plus `gain` times its net torque.
    """

    retained: float
    gain: float
    dt: float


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
def _write_rough_headings(tuft: Array, i: int, scratch: Floats) -> None:
    heading = f32(-0.0)
    for segment in range(SEGMENTS):
        heading += get(tuft, t.ANGLE + segment, i)
        sin, cos = _rough_sin_cos(heading)
        put(scratch, SIN + segment, i, sin)
        put(scratch, COS + segment, i, cos)


@equation
def _add_segment(above: JointLoad, scratch: Floats, i: int, segment: int, stride: int) -> JointLoad:
    """The load one joint lower. Air pushes a segment only with its velocity across it."""
    sin, cos = get(scratch, SIN + segment, i), get(scratch, COS + segment, i)
    load = read_load(scratch, i, segment, stride)
    air_force = load.air_across * cos - load.air_up * sin
    across = above.across + (load.force_across + air_force * cos)
    up = above.up + (load.force_up - air_force * sin)
    return JointLoad(across, up, above.torque + (across * cos - up * sin))


@equation
def _turn_joint(
    tuft: Array, i: int, joint: int, material: Record,
    below: float, torque: float, response: _Response,
) -> float:  # fmt: skip
    """Step a joint. `below` is the lean from rest of the segment below; returns this one's."""
    angle, rest = get(tuft, t.ANGLE + joint, i), get(tuft, t.REST + joint, i)
    (retained, gain, dt), limit = response, JOINT_LIMIT if joint else ROOT_LIMIT
    own_torque = torque - (material.tension + material.restoration) * (angle - rest)
    # `below` comes in last, so that the rest need not wait for the joint below.
    rate = retained * get(tuft, t.RATE + joint, i) + gain * own_torque
    rate -= gain * material.restoration * below
    free = angle + rate * dt
    turned = clamp(free, -limit, limit)
    put(tuft, t.OLD_ANGLE + joint, i, angle)
    put(tuft, t.ANGLE + joint, i, turned)
    # A rate that decayed for ever would end among the denormals, where arithmetic crawls.
    put(tuft, t.RATE + joint, i, rate if (turned == free) & (abs(rate) > 1e-12) else 0.0)
    return f32(below - rest + turned)


@equation
def _torques(scratch: Floats, i: int, stride: int) -> Angles:
    """The torque at each joint, from the loads on the segments from the root up.

    Each is divided by the sum of its lever arms, as if the blade tapered to suit them. So a force
    of one length a second squared across it turns each joint by 1 / tension radians.
    """
    tip = _add_segment(JointLoad(-0.0, -0.0, -0.0), scratch, i, 3, stride)
    upper = _add_segment(tip, scratch, i, 2, stride)
    lower = _add_segment(upper, scratch, i, 1, stride)
    root = _add_segment(lower, scratch, i, 0, stride)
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
    response = _Response(material.mass * compliance, dt * compliance, dt)
    lean = _turn_joint(tuft, i, 0, material, -0.0, torques.a, response)
    lean = _turn_joint(tuft, i, 1, material, lean, torques.b, response)
    lean = _turn_joint(tuft, i, 2, material, lean, torques.c, response)
    _turn_joint(tuft, i, 3, material, lean, torques.d, response)


@equation
def _shift_rest(tuft: Array, i: int, material: Record, scratch: Floats) -> None:
    """Add the torques by which buckling and a deformed skin move a blade's rest shape."""
    lean = get(tuft, t.TILT, i)
    for joint in range(SEGMENTS):
        plastic = get(tuft, t.PLASTIC + joint, i)
        lean += plastic
        shift = material.tension * plastic + material.restoration * lean
        put(scratch, TORQUE + joint, i, get(scratch, TORQUE + joint, i) + shift)


@equation
def write_torques(tuft: Array, patch: Record, scratch: Floats, stride: int) -> None:
    """Work out the torques at a tuft's joints, from the loads in the scratch block."""
    material = copy_record(patch.material)
    for i in range(BLADES):  # in one loop, the chain is too long for the processor to overlap
        _write_rough_headings(tuft, i, scratch)
    for i in range(BLADES):
        write_angles(scratch, i, TORQUE, _torques(scratch, i, stride))
    if can_buckle(material) or patch.first_corner:
        for i in range(BLADES):
            _shift_rest(tuft, i, material, scratch)


@equation
def can_buckle(material: Record) -> bool:
    return bool(material.break_angle <= 360.0)


@equation
def swing_tuft(tuft: Array, shared: Record, scratch: Floats, dt: float) -> None:
    """Step a tuft's joints under the torques in the scratch block. `shared` is a MATERIAL row."""
    material = copy_record(shared)
    for i in range(BLADES):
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
