"""One step of every tuft that is awake."""

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.deflectors.mesh import Faces, Nodes
from tuftfx.systems.deflectors.table import Geometry
from tuftfx.systems.deflectors.tiles import CellRows
from tuftfx.systems.grass.blade import read_angles, write_angles
from tuftfx.systems.grass.collision.colliders import ANY_REFINEMENT, Colliders, may_touch
from tuftfx.systems.grass.collision.contacts import Nearby, collide_tuft
from tuftfx.systems.grass.dynamics.loads import (
    FLUTTER_PERIOD,
    LOAD,
    STRONGEST,
    TORQUE,
    GlobalWinds,
    LocalWinds,
    WindInputs,
    gather_loads,
    gather_winds,
    read_load,
    winds_key,
)
from tuftfx.systems.grass.dynamics.solver import JOINT_LIMIT, buckle, swing, torques_on
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patches import PatchRows, Vectors
from tuftfx.systems.grass.storage.tufts import BLADES, CALM_TO_SLEEP, TuftRows, get, put, tuft_at
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, held, int_window, maximum, minimum, prefetch
from tuftfx.systems.kernels.types import Array, Floats, Ints, Record, f32, i32, index
from tuftfx.systems.math.random import derive_key
from tuftfx.systems.math.vectors import read_vec
from tuftfx.systems.storage.filters import Ignored
from tuftfx.systems.storage.pose_history import TrackRows

GROUP = 32
"""So many tufts, which were planted side by side, look for colliders together."""

# Degrees a second. Halving leaves a blade that touches something less exact.
_STILL, _STILL_IN_CONTACT = f32(0.02), f32(1.5)
_TIME_TO_JAM = f32(5)
"""A blade that still works against the same colliders, or itself, after this long is jammed."""


@equation
def _list_near_group(
    tufts: TuftRows, first: int, last: int, patches: PatchRows, colliders: Colliders, rows: Ints
) -> int:
    low, high, count = Vec(1e30, 1e30, 1e30), Vec(-1e30, -1e30, -1e30), 0
    for number in range(first, last if len(colliders) else first):
        row = tufts[index(number)]
        if row.count:
            gap = patches[index(row.patch)].material.gap
            low = minimum(low, read_vec(row.low) - gap)
            high = maximum(high, read_vec(row.high) + gap)
    for nth in range(len(colliders)):
        rows[index(count)] = nth
        count += may_touch(colliders[nth], low, high, 0.0)
    return count


@equation
def _avoids(row: Record, material: Record, it: Record, ignored: Ignored) -> bool:
    return (
        may_touch(it, read_vec(row.low), read_vec(row.high), material.gap)
        and (it.refinement == ANY_REFINEMENT or it.refinement == material.refinement)
        and not ignored[index(it.filter_class), index(row.patch)]
    )


@equation
def _fetch_next(blades: Floats, number: int, first: int, last: int) -> None:
    """Columns are too short for the processor to foresee, and it drops too many hints at once."""
    for word in range(first * BLADES, last * BLADES, 16):
        prefetch(blades, (number + 1) * t.SIZE + word)


@equation
def _swing_tuft(tuft: Array, material: Record, scratch: Floats, stride: int, dt: float) -> None:
    it = held(material)
    for i in range(BLADES):
        a, b = read_load(scratch, LOAD, i), read_load(scratch, LOAD + stride, i)
        c, d = read_load(scratch, LOAD + 2 * stride, i), read_load(scratch, LOAD + 3 * stride, i)
        write_angles(scratch, i, TORQUE, torques_on(tuft, i, it.viscosity, a, b, c, d))
    for i in range(BLADES):  # in one loop, the chain is too long for the processor to overlap
        swing(tuft, i, it, read_angles(scratch, i, TORQUE), get(scratch, STRONGEST, i), dt)


@equation
def _buckle_tuft(tuft: Array, material: Record, is_jammed: bool, dt: float) -> bool:
    """Says whether any joint is recovering."""
    breaks, elastic, pops = material.break_angle, material.elastic_angle, material.pop_angle
    recovered, changed = material.recovery_rate * dt, i32(0)
    for joint in range(SEGMENTS):
        for i in range(BLADES):
            was = get(tuft, t.PLASTIC + joint, i)
            bend = get(tuft, t.ANGLE + joint, i) - get(tuft, t.REST + joint, i)
            plastic = buckle(was, bend, breaks, elastic, recovered, pops)
            put(tuft, t.PLASTIC + joint, i, plastic)
            counts = (not is_jammed) | (get(tuft, t.CONTACT, i) == 0.0)
            changed = i32(changed | (counts & (abs(was) - abs(plastic) > 0.5 * recovered)))
    return changed != 0 and recovered > 0.0


@equation
def _is_folded(tuft: Array, i: int) -> bool:
    """A crushed blade, doubled back on itself, has so little leverage that it creeps on and on."""
    sharpest = f32(0.0)
    for joint in range(1, SEGMENTS):
        sharpest = maximum(sharpest, abs(get(tuft, t.ANGLE + joint, i)))
    return sharpest >= JOINT_LIMIT


@equation
def _has_moved(tuft: Array, count: int, is_jammed: bool, dt: float) -> bool:
    for i in range(count):
        if is_jammed and (get(tuft, t.CONTACT, i) or _is_folded(tuft, i)):
            continue
        still = (_STILL_IN_CONTACT if get(tuft, t.CONTACT, i) else _STILL) * dt
        for joint in range(SEGMENTS):
            if abs(get(tuft, t.ANGLE + joint, i) - get(tuft, t.OLD_ANGLE + joint, i)) > still:
                return True
    return False


@kernel
def step_tufts(
    first: int, last: int, scratch: Floats, lists: Ints,
    blades: Floats, tufts: TuftRows, patches: PatchRows, given: Vectors, ignored: Ignored,
    global_winds: GlobalWinds, local_winds: LocalWinds, tracks: TrackRows,
    colliders: Colliders, nodes: Nodes, faces: Faces, cells: CellRows,
    tick: int, time: float, seconds: float, dims: int,
) -> None:  # fmt: skip
    """`lists` has room for three times the colliders."""
    dt, room = f32(seconds), len(colliders)
    clock = f32(time % FLUTTER_PERIOD)
    weather = WindInputs(global_winds, local_winds, tracks, ignored, time, clock, dims)
    in_group, near = int_window(lists, 0, room), int_window(lists, room, room)
    listed = 0
    for number in range(first, last):
        if (number - first) % GROUP == 0:
            end = minimum(number + GROUP, last)
            listed = _list_near_group(tufts, number, end, patches, colliders, in_group)
        row = tufts[index(number)]
        if not row.count:
            continue
        patch, tuft = patches[index(row.patch)], tuft_at(blades, number)
        key, count = derive_key(winds_key(weather, row, patch, tick), patch.revision), 0
        for nth in range(listed):
            it = colliders[index(in_group[nth])]
            if _avoids(row, patch.material, it, ignored):
                near[index(count)], key, count = in_group[nth], derive_key(key, it.key), count + 1
        if key != row.surroundings:
            row.surroundings, row.calm, row.steady = key, 0.0, 0.0
        elif row.calm >= CALM_TO_SLEEP:
            continue

        _fetch_next(blades, number, t.ROOT, t.HOT_COLUMNS)
        gather_winds(weather, row, tuft, scratch)
        _fetch_next(blades, number, t.ANGLE, t.RATE)
        stride = gather_loads(weather, row, patch, given, tuft, scratch)
        _fetch_next(blades, number, t.RATE, t.PLASTIC)
        _swing_tuft(tuft, patch.material, scratch, stride, dt)
        _fetch_next(blades, number, t.PLASTIC, t.ROOT)
        if count or row.touched:
            spare = int_window(lists, 2 * room, room)
            nearby = Nearby(colliders, Geometry(nodes, faces, cells), near, count, spare)
            row.touched = collide_tuft(tuft, row.count, nearby, patch.material, scratch, dt)
        passed = minimum(dt, 0.05)  # a step or two says little, however long they are
        row.steady += passed
        is_jammed, buckles = row.steady > _TIME_TO_JAM, patch.material.break_angle <= 360.0
        is_busy = buckles and _buckle_tuft(tuft, patch.material, is_jammed, dt)
        is_busy = is_busy or _has_moved(tuft, row.count, is_jammed, dt)
        row.calm = 0.0 if is_busy else row.calm + passed
