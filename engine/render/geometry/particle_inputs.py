"""What a look's equation is given, and helpers that read a particle's motion, shape and frame."""

from typing import NamedTuple

from tuftfx.components.looks import PLAYBACKS
from tuftfx.render.geometry import owners
from tuftfx.render.geometry.mesh_table import MeshInputs
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, floor, maximum, minimum
from tuftfx.systems.kernels.types import Floats, Ints, Record, f32, i64, index
from tuftfx.systems.math.pose import rotate
from tuftfx.systems.math.vectors import clamp, dot, largest_axis, length, lerp
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import ASPECT, InterpolatedState, StateArray
from tuftfx.systems.storage.curve_keys import Keys
from tuftfx.systems.storage.curves import value_over_life
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.local_frames import is_carried, own_travel, share_to_come
from tuftfx.systems.storage.pool import PoolArray, get, get_int, get_vec, is_stored, ticks_lived
from tuftfx.systems.storage.pose_history import TrackRows
from tuftfx.systems.storage.rotation import rotation_at
from tuftfx.systems.storage.sources import SourceRows
from tuftfx.systems.storage.stuck_turns import turn_back_to
from tuftfx.systems.storage.velocity import whole_velocity

LOOP, ONCE, PING_PONG, OVER_LIFE = range(len(PLAYBACKS))

_EDGE_ON = f32(1e-6)
_MIN_SPEED = f32(1e-4)  # any less is what rounding has left of a contact


class ParticleDrawInputs(NamedTuple):
    """The tables that looks read in one draw. A shader has None for the last three.

    Attributes:
        keys: The keys of the effects' curves, for `value_over_life`.
        states: Every row's position, size and colour at the drawn time.
        mutated_frames: Two frames for each number in the NEW_TEXTURE column: smooth, and crisp.
        tracks: As `tracks_of_owners` gives them.
        paths: The recent positions of the particles that keep them.
        links: Two for each row of a strand: the rows of its older and its newer neighbour.
    """

    pool: PoolArray
    effects: EffectRows
    keys: Keys
    states: StateArray
    mutated_frames: Ints
    sources: SourceRows
    tracks: TrackRows
    paths: Floats
    links: Ints
    meshes: MeshInputs


class DrawnParticle(NamedTuple):
    """The particle that a look is to draw.

    Attributes:
        row: Its row of the pool.
        look: Its effect's LOOK row, which has the look's own parameters.
        state: Its position, age, size and colour at the drawn time.
        frame: The row of the atlas's frames that it shows now or, for a mesh, of the models.
        aspect: What multiplies its height now. It is never quite 0.
        step_fraction: How far through the latest step the drawn time is, from 0 to 1.
    """

    row: int
    look: Record
    state: InterpolatedState
    frame: int
    aspect: float
    step_fraction: float


@equation
def frame_of(inputs: ParticleDrawInputs, look: Record, row: int, state: InterpolatedState) -> int:
    """The frame that a particle shows now. A MutationBox's texture replaces a look's images."""
    pool, mutated = inputs.pool, get_int(inputs.pool, c.NEW_TEXTURE, row)
    if mutated and look.is_textured:
        return i64(inputs.mutated_frames[index(2 * mutated + (1 if look.is_crisp else 0))])
    first, count = i64(look.frames.first), look.frames.count
    if count == 1:
        return first
    seconds, start = get(pool, c.FRAME_TIME, row), clamp(get(pool, c.FRAME, row), 0.0, 1e9)
    played = state.age / seconds if seconds > 0.0 else 0.0
    return first + _frame_number(look.playback, count, start, played, state.life_fraction)


@equation
def _frame_number(playback: int, count: int, start: float, played: float, t: float) -> int:
    """`played` is the time since birth in frames, and `t` is that as a fraction of the life."""
    if playback == OVER_LIFE:
        return (i64(start) + minimum(i64(t * f32(count) + 1e-4), count - 1)) % count
    number = i64(start) + i64(floor(clamp(played * (1.0 + 1e-6) + 1e-4, 0.0, 1e15)))
    if playback == PING_PONG:
        number %= 2 * count - 2
        return minimum(number, 2 * count - 2 - number)
    return number % count if playback == LOOP else minimum(number, count - 1)


@equation
def aspect_of(inputs: ParticleDrawInputs, row: int, life_fraction: float) -> float:
    """A particle's aspect now. It skips 0, where a crisp sprite would blink out for a frame."""
    pool = inputs.pool
    if not is_stored(pool, ASPECT.column):
        return 1.0
    aspect = value_over_life(pool, inputs.effects, inputs.keys, ASPECT, row, life_fraction)
    return aspect if abs(aspect) > _EDGE_ON else _EDGE_ON


@equation
def is_on_owner(inputs: ParticleDrawInputs, row: int) -> bool:
    """Whether a particle is drawn where its emitter now is, as `owners.py` describes."""
    if not len(inputs.tracks):
        return False
    return is_carried(inputs.pool, inputs.sources, row)


@equation
def position_a_step_ago(inputs: ParticleDrawInputs, p: DrawnParticle) -> Vec:
    """Where a particle was one step before the drawn time, or else where it was born.

    In local space, that is in its emitter's frame as it is drawn.
    """
    pool = inputs.pool
    since = get(pool, c.PHASE, p.row) if ticks_lived(pool, p.row) == 2 else 0.0
    t = clamp((p.step_fraction - since) / (1.0 - since), 0.0, 1.0)
    older, previous = get_vec(pool, c.OLDER, p.row), get_vec(pool, c.PREVIOUS, p.row)
    if is_on_owner(inputs, p.row):
        previous += get_vec(pool, c.CARRIED, p.row)
        behind = previous if ticks_lived(pool, p.row) == 1 else lerp(older, previous, t)
        source = owners.source_of(pool, inputs.sources, p.row)
        return owners.on_owner(pool, source, inputs.tracks, p.row, behind)[0]
    return lerp(older, previous, t)


@equation
def _stuck_heading(pool: PoolArray, p: DrawnParticle) -> Vec:
    return rotate(turn_back_to(pool, p.row, p.step_fraction), get_vec(pool, c.HEADING, p.row))


@equation
def direction_of_travel(inputs: ParticleDrawInputs, p: DrawnParticle) -> Vec:
    """The way that a particle is going, at any length. Stuck or at rest, it keeps its last.

    Travel has all that moves a particle, magnets too. The velocity serves where that is so short
    that rounding would turn it, as at birth.
    """
    pool = inputs.pool
    if get_int(pool, c.STUCK_TO, p.row):
        return _stuck_heading(pool, p)
    travel = p.state.position - position_a_step_ago(inputs, p)
    if largest_axis(travel) > 1e-4 * largest_axis(p.state.position) + 1e-7:
        return travel
    velocity = whole_velocity(pool, p.row)
    way = velocity if largest_axis(velocity) > _MIN_SPEED else get_vec(pool, c.HEADING, p.row)
    if is_on_owner(inputs, p.row):
        source = owners.source_of(pool, inputs.sources, p.row)
        way = owners.direction_on_owner(source, inputs.tracks, way)
    return way


@equation
def streak_tail(inputs: ParticleDrawInputs, p: DrawnParticle) -> Vec:
    """The far end of the last step's travel, once that is multiplied by the particle's stretch.

    A streak is no longer than the whole path so far, so it does not pass the birthplace. A stuck
    one has only what is left of its flight, however its deflector moves.
    """
    pool, position, behind = inputs.pool, p.state.position, position_a_step_ago(inputs, p)
    stretch = get(pool, c.STRETCH, p.row)
    this_step = own_travel(pool, p.row) * (1.0 - share_to_come(pool, p.row, p.step_fraction))
    if get_int(pool, c.STUCK_TO, p.row):
        heading, dt = _stuck_heading(pool, p), get(pool, c.DURATION, p.row)
        flown = dot(position - behind - get_vec(pool, c.VELOCITY, p.row) * dt, heading)
        behind = position - heading * maximum(flown, 0.0)
    travel, path = length(position - behind), get(pool, c.TRAVELLED, p.row) + length(this_step)
    return lerp(position, behind, path / travel if travel * stretch > path else stretch)


@equation
def angle_of(inputs: ParticleDrawInputs, p: DrawnParticle) -> float:
    """A particle's rotation at the drawn time, in degrees. A mirrored one turns the other way."""
    return rotation_at(inputs.pool, inputs.effects, inputs.keys, p.row, p.state.age)
