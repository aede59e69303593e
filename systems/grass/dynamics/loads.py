"""Gathers the force and the air at each blade, as they act in its plane."""

from typing import Annotated, NamedTuple, TypeAlias

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.interactors import GlobalWind, LocalWind
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patches import Vectors
from tuftfx.systems.grass.storage.tufts import BLADES, get, get_vec, put, put_vec
from tuftfx.systems.interactors.formulas import (
    distance_downwind,
    global_wind,
    gust_clock,
    gust_phase,
    gusting_force,
    local_wind,
)
from tuftfx.systems.interactors.kinds import KINDS, Particle, Site, site_of
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, copy_record, floor, maximum
from tuftfx.systems.kernels.types import Array, ArrayType, Floats, Record, f32, i32, i64, index
from tuftfx.systems.math.noise import noise_in_span, noise_span, value_noise
from tuftfx.systems.math.pose import hash_pose
from tuftfx.systems.math.random import derive_key, hash_float
from tuftfx.systems.math.vectors import absolute, clamp, dot, largest_axis, length, read_vec, same
from tuftfx.systems.storage.filters import Ignored
from tuftfx.systems.storage.pose_history import TrackRows

_ROWS = {kind.component: kind.dtype for kind in KINDS}
GlobalWinds: TypeAlias = Annotated[Array, ArrayType(_ROWS[GlobalWind])]
LocalWinds: TypeAlias = Annotated[Array, ArrayType(_ROWS[LocalWind])]

# The columns of the scratch block. A load's four are given once, or once for each segment.
WIND, MAX_LOAD = 0, 3
TORQUE, SIN, COS, LOAD = range(4, 4 + 4 * SEGMENTS, SEGMENTS)  # SIN and COS are of the headings
LOAD_WIDTH = 4
LOAD_COLUMNS = LOAD + LOAD_WIDTH * SEGMENTS

FLUTTER_PERIOD = 64  # seconds
_INERTIA = f32(0.6)  # gives the swing of a rod that is carried by its end


class WindInputs(NamedTuple):
    """A world's winds at a `time` in seconds. `ignored` is by filter class, then by patch.

    `flutter_clock` is that time wrapped to FLUTTER_PERIOD, which float32 holds precisely.
    """

    global_winds: GlobalWinds
    local_winds: LocalWinds
    tracks: TrackRows
    ignored: Ignored
    time: float
    flutter_clock: float
    dims: int


class PatchWinds(NamedTuple):
    """The global winds that blow on a patch.

    Attributes:
        key: A hash of them, which is new in each step unless they are steady.
        only: If one of them is all the load that the patch has, its row. Otherwise it is -1.
        exposure_key: A hash of that wind's pose.
        clock: That wind's `gust_clock`.
    """

    key: int
    only: int
    exposure_key: int
    clock: float


class BladeLoad(NamedTuple):
    """The force and the air at a segment, along tangent and up, in blade lengths.

    In the scratch block the air's velocity is multiplied by the viscosity.
    """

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
def _in_plane(tuft: Array, i: int, v: Vec) -> tuple[float, float]:
    """A vector's parts along a blade's tangent and its up, in blade lengths.

    A cut blade is as stiff as the foot of a whole one, so it bends less.
    """
    per_length = get(tuft, t.GROWN, i) / (get(tuft, t.LENGTH, i) + 1e-18)
    across, up = dot(v, get_vec(tuft, t.TANGENT, i)), dot(v, get_vec(tuft, t.UP, i))
    return across * per_length, up * per_length


@equation
def _put_load(scratch: Floats, column: int, i: int, load: BladeLoad, viscosity: float) -> float:
    """Write a load, and return the hardest that it can push."""
    a, b = _finite(load.force_across), _finite(load.force_up)
    c, d = viscosity * _finite(load.air_across), viscosity * _finite(load.air_up)
    put_vec(scratch, column, i, Vec(a, b, c))
    put(scratch, column + 3, i, d)
    return abs(a) + abs(b) + (abs(c) + abs(d))


@equation
def _write_load(
    scratch: Floats, column: int, tuft: Array, i: int, force: Vec, air: Vec, viscosity: float
) -> float:
    """As `_put_load`, for a force and an air velocity in the world's frame."""
    (a, b), (c, d) = _in_plane(tuft, i, force), _in_plane(tuft, i, air)
    return _put_load(scratch, column, i, BladeLoad(a, b, c, d), viscosity)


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
def winds_on_patch(winds: WindInputs, row: Record, patch: Record, tick: int) -> PatchWinds:
    """The global winds on a `patch`. `row` is that of any of its tufts."""
    key, only, exposure_key, clock, count = derive_key(0, 0), -1, i32(0), f32(0.0), 0
    for nth in range(len(winds.global_winds)):
        wind = winds.global_winds[nth]
        if _blows_on(winds, wind, row):
            site = _site(winds, wind)
            key, only, count = _wind_key(key, site, wind, patch, tick), nth, count + 1
            exposure_key = i32(hash_pose(1, site.pose) | 1)  # placing a tuft sets its own to 0
            clock = gust_clock(site, wind)
    material, zero = patch.material, Vec(0.0, 0.0, 0.0)
    is_unloaded = same(read_vec(material.force), zero) and same(read_vec(material.velocity), zero)
    is_only = count == 1 and is_unloaded and not _has_own_loads(patch)
    return PatchWinds(key, only if is_only else -1, exposure_key, clock)


@equation
def with_local_winds(
    blowing: PatchWinds, winds: WindInputs, row: Record, patch: Record, tick: int
) -> PatchWinds:
    """A patch's winds, as they are for one tuft, which local winds may reach too."""
    key, only, exposure_key, clock = blowing
    for nth in range(len(winds.local_winds)):
        local = winds.local_winds[nth]
        site = _site(winds, local)
        if _blows_on(winds, local, row) and _reaches(site, local, row):
            key, only = _wind_key(key, site, local, patch, tick), -1
            key = hash_float(hash_float(key, local.radius), local.decay)
    return PatchWinds(key, only, exposure_key, clock)


@equation
def _expose(site: Site, row: Record, tuft: Array) -> None:
    """Note how a wind meets a tuft, and each of its blades."""
    low, high = read_vec(row.low), read_vec(row.high)
    middle = distance_downwind(site, (low + high) * 0.5)
    half = 0.5 * dot(high - low, absolute(site.forward))
    row.least_downwind, row.most_downwind = middle - half, middle + half
    for i in range(BLADES):
        across, up = _in_plane(tuft, i, site.forward)
        downwind = distance_downwind(site, get_vec(tuft, t.ROOT, i))
        put_vec(tuft, t.EXPOSURE, i, Vec(across, up, downwind))


@equation
def load_from_only_wind(
    blowing: PatchWinds, winds: WindInputs, row: Record, material: Record,
    tuft: Array, scratch: Floats, clock: float,
) -> None:  # fmt: skip
    """Do as `gather_winds` and `gather_loads` would, from the EXPOSURE columns alone."""
    wind = copy_record(winds.global_winds[index(blowing.only)])
    amount, viscosity = material.flutter, material.viscosity
    if row.exposure_key != blowing.exposure_key:
        _expose(_site(winds, wind), row, tuft)
        row.exposure_key = blowing.exposure_key
    span = noise_span(gust_phase(blowing.clock, wind, row.most_downwind), wind.key)
    if gust_phase(blowing.clock, wind, row.least_downwind) <= span.start + 2.0:
        for i in range(BLADES):
            phase = gust_phase(blowing.clock, wind, get(tuft, t.EXPOSURE + 2, i))
            force = gusting_force(wind, noise_in_span(span, phase))
            _blow(tuft, i, force * _wavering(tuft, i, clock, amount), viscosity, scratch)
    else:  # gusts are seldom shorter than a tuft
        for i in range(BLADES):
            phase = gust_phase(blowing.clock, wind, get(tuft, t.EXPOSURE + 2, i))
            force = gusting_force(wind, value_noise(phase, wind.key))
            _blow(tuft, i, force * _wavering(tuft, i, clock, amount), viscosity, scratch)


@equation
def _blow(tuft: Array, i: int, speed: float, viscosity: float, scratch: Floats) -> None:
    """Write the load of the wind that a blade's EXPOSURE is for, at a speed."""
    exposure = get_vec(tuft, t.EXPOSURE, i)
    load = BladeLoad(0.0, 0.0, exposure.x * speed, exposure.y * speed)
    put(scratch, MAX_LOAD, i, _put_load(scratch, LOAD, i, load, viscosity))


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
def _wavering(tuft: Array, i: int, clock: float, amount: float) -> float:
    return 1.0 + amount * flutter(clock, get(tuft, t.RANDOM, i))


@equation
def _has_own_loads(patch: Record) -> bool:
    """Whether a patch's blades, or their segments, each have a load of their own."""
    return bool(patch.motion or patch.force or patch.velocity)


@equation
def _wind_at(scratch: Floats, tuft: Array, i: int, clock: float, amount: float) -> Vec:
    return get_vec(scratch, WIND, i) * _wavering(tuft, i, clock, amount)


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
    if not _has_own_loads(patch):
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
