"""Gathers the force and the air at each blade, as they act in its plane."""

from typing import Annotated, NamedTuple, TypeAlias

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.interactors import GlobalWind, LocalWind
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patches import Vectors
from tuftfx.systems.grass.storage.tufts import BLADES, get, get_vec, put, put_vec
from tuftfx.systems.interactors.formulas import global_wind, local_wind
from tuftfx.systems.interactors.kinds import KINDS, Particle, Site, site_of
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, copy_record, floor, maximum
from tuftfx.systems.kernels.types import Array, ArrayType, Floats, Record, f32, i64, index
from tuftfx.systems.math.pose import hash_pose
from tuftfx.systems.math.random import derive_key, hash_float
from tuftfx.systems.math.vectors import clamp, dot, largest_axis, length, read_vec
from tuftfx.systems.storage.filters import Ignored
from tuftfx.systems.storage.pose_history import TrackRows

_ROWS = {kind.component: kind.dtype for kind in KINDS}
GlobalWinds: TypeAlias = Annotated[Array, ArrayType(_ROWS[GlobalWind])]
LocalWinds: TypeAlias = Annotated[Array, ArrayType(_ROWS[LocalWind])]

# The columns of the scratch block. A load's four are given once, or once for each segment.
WIND, MAX_LOAD, TORQUE, LOAD = 0, 3, 4, 8
LOAD_WIDTH = 4
LOAD_COLUMNS = LOAD + LOAD_WIDTH * SEGMENTS

FLUTTER_PERIOD = 64  # seconds
_INERTIA = f32(0.6)  # gives the swing of a rod that is carried by its end


class WindInputs(NamedTuple):
    """A world's winds at a `time` in seconds. `ignored` is by filter class, then by patch."""

    global_winds: GlobalWinds
    local_winds: LocalWinds
    tracks: TrackRows
    ignored: Ignored
    time: float
    dims: int


class BladeLoad(NamedTuple):
    """The force and the air's velocity at a segment, along tangent and up, in blade lengths."""

    force_across: float
    force_up: float
    air_across: float
    air_up: float


@equation
def read_load(scratch: Floats, i: int, segment: int, stride: int) -> BladeLoad:
    """The load on a segment of a blade. `stride` is what `gather_loads` returned."""
    column = LOAD + segment * stride
    first = get_vec(scratch, column, i)
    return BladeLoad(first.x, first.y, first.z, get(scratch, column + 3, i))


@equation
def _write_load(
    scratch: Floats, column: int, tuft: Array, i: int, force: Vec, air: Vec, viscosity: float
) -> float:
    """Write a `BladeLoad`, and return the hardest that it can push.

    A cut blade is as stiff as the foot of a whole one, so it bends less.
    """
    per_length = get(tuft, t.GROWN, i) / (get(tuft, t.LENGTH, i) + 1e-18)
    across, up = get_vec(tuft, t.TANGENT, i), get_vec(tuft, t.UP, i)
    a, b = _finite(dot(force, across) * per_length), _finite(dot(force, up) * per_length)
    c, d = _finite(dot(air, across) * per_length), _finite(dot(air, up) * per_length)
    put_vec(scratch, column, i, Vec(a, b, c))
    put(scratch, column + 3, i, d)
    return abs(a) + abs(b) + viscosity * (abs(c) + abs(d))


@equation
def _finite(load: float) -> float:
    return clamp(load, -1e9, 1e9)


@equation
def flutter(clock: float, random: float) -> float:
    """A blade's own wave in the wind, from -1 to 1, once or twice a second.

    Whole cycles fit FLUTTER_PERIOD, so it never jumps when the `clock` wraps.
    """
    cycles = clock * floor(56.0 + 80.0 * random) / f32(FLUTTER_PERIOD) + 97.0 * random
    x = 2.0 * (cycles - floor(cycles)) - 1.0
    return 4.0 * x * (1.0 - abs(x))


@equation
def _test_particle(position: Vec) -> Particle:
    """A particle at rest. A wind counts as the air velocity that it gives this in a second."""
    still = Vec(0.0, 0.0, 0.0)
    return Particle(position, still, 1.0, 1.0, still, 0.0, 0, 0.0, 1.0)


@equation
def _site(winds: WindInputs, wind: Record) -> Site:
    return site_of(wind, winds.tracks, winds.time, winds.dims)


@equation
def _blows_on(winds: WindInputs, wind: Record, row: Record) -> bool:
    return wind.force != 0.0 and not winds.ignored[index(wind.filter_class), index(row.patch)]


@equation
def _reaches(site: Site, wind: Record, row: Record) -> bool:
    """Whether a local wind's cylinder may touch a tuft."""
    low, high = read_vec(row.low), read_vec(row.high)
    offset, reach = (low + high) * 0.5 - site.pose.position, 0.5 * length(high - low)
    ahead = dot(offset, site.forward)
    radius = wind.radius * largest_axis(site.pose.scale)
    return ahead > -reach and length(offset - site.forward * ahead) <= radius + reach


@equation
def _wind_key(key: int, site: Site, wind: Record, patch: Record, tick: int) -> int:
    changes = wind.gusts > 0.0 or patch.material.flutter > 0.0
    return derive_key(hash_float(hash_pose(key, site.pose), wind.force), tick if changes else 0)


@equation
def winds_key(winds: WindInputs, row: Record, patch: Record, tick: int) -> int:
    """A hash of the winds on a tuft, which is new in each step unless they are steady."""
    key = derive_key(0, 0)
    for nth in range(len(winds.global_winds)):
        wind = winds.global_winds[nth]
        if _blows_on(winds, wind, row):
            key = _wind_key(key, _site(winds, wind), wind, patch, tick)
    for nth in range(len(winds.local_winds)):
        local = winds.local_winds[nth]
        site = _site(winds, local)
        if _blows_on(winds, local, row) and _reaches(site, local, row):
            key = _wind_key(key, site, local, patch, tick)
            key = hash_float(hash_float(key, local.radius), local.decay)
    return key


@equation
def gather_winds(winds: WindInputs, row: Record, tuft: Array, scratch: Floats) -> None:
    """Write the sum of the winds at each blade of a tuft in the scratch block's WIND columns."""
    for i in range(BLADES):
        put_vec(scratch, WIND, i, Vec(0.0, 0.0, 0.0))
    for nth in range(len(winds.global_winds)):
        wind = winds.global_winds[nth]
        site = _site(winds, wind)
        if _blows_on(winds, wind, row):
            global_copy = copy_record(wind)
            for i in range(BLADES):
                air = global_wind(_test_particle(get_vec(tuft, t.ROOT, i)), site, global_copy, 1.0)
                put_vec(scratch, WIND, i, get_vec(scratch, WIND, i) + air)
    for nth in range(len(winds.local_winds)):
        local = winds.local_winds[nth]
        site = _site(winds, local)
        if _blows_on(winds, local, row) and _reaches(site, local, row):
            local_copy = copy_record(local)
            for i in range(BLADES):
                half_height = 0.5 * get(tuft, t.LENGTH, i) * get(tuft, t.GROWN, i)
                middle = get_vec(tuft, t.ROOT, i) + get_vec(tuft, t.UP, i) * half_height
                air = local_wind(_test_particle(middle), site, local_copy, 1.0)
                put_vec(scratch, WIND, i, get_vec(scratch, WIND, i) + air)


@equation
def _wind_at(scratch: Floats, tuft: Array, i: int, clock: float, amount: float) -> Vec:
    return get_vec(scratch, WIND, i) * (1.0 + amount * flutter(clock, get(tuft, t.RANDOM, i)))


@equation
def gather_loads(
    row: Record, patch: Record, loads: Vectors, tuft: Array, scratch: Floats, clock: float
) -> int:
    """Write each blade's load in the scratch block, from the winds there, its patch and its root.

    Returns the columns from one segment's load to the next's, which is 0 if they share one.
    """
    material = patch.material
    force, air, amount = read_vec(material.force), read_vec(material.velocity), material.flutter
    viscosity = material.viscosity
    for i in range(BLADES):
        wind = air + _wind_at(scratch, tuft, i, clock, amount)
        put(scratch, MAX_LOAD, i, _write_load(scratch, LOAD, tuft, i, force, wind, viscosity))
    if not (patch.motion or patch.force or patch.velocity):
        return 0
    for i in range(row.count):
        inertia = get_vec(tuft, t.ROOT_ACCELERATION, i) * (material.mass * _INERTIA)
        wind = air + _wind_at(scratch, tuft, i, clock, amount) - get_vec(tuft, t.ROOT_VELOCITY, i)
        for segment in range(SEGMENTS):
            place = i64(get(tuft, t.NUMBER, i)) * SEGMENTS + segment
            own_force = read_vec(loads[index(patch.force + place if patch.force else 0)])
            own_air = read_vec(loads[index(patch.velocity + place if patch.velocity else 0)])
            column, total = LOAD + LOAD_WIDTH * segment, force + own_force - inertia
            push = _write_load(scratch, column, tuft, i, total, wind + own_air, viscosity)
            put(scratch, MAX_LOAD, i, maximum(get(scratch, MAX_LOAD, i), push))
    return LOAD_WIDTH
