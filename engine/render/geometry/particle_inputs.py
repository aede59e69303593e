"""What drawing needs to know of a particle beyond its moment: its tail, its angle, its frame."""

from typing import NamedTuple

from tuftfx.render.geometry.look_table import LOOP, OVER_LIFE, PING_PONG
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, floor, minimum
from tuftfx.systems.kernels.types import Ints, Record, f32, i64, index
from tuftfx.systems.math.vectors import clamp, lerp
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import InterpolatedState, StateArray
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.pool import PoolArray, get, get_int, get_vec, ticks_lived


class ParticleDrawInputs(NamedTuple):
    """`step_fraction` is how far through the latest step the drawn time is."""

    pool: PoolArray
    effects: EffectRows
    states: StateArray
    new_frames: Ints
    step_fraction: float


@equation
def position_a_step_ago(pool: PoolArray, row: int, step_fraction: float) -> Vec:
    since = get(pool, c.PHASE, row) if ticks_lived(pool, row) == 2 else 0.0
    share = clamp((step_fraction - since) / (1.0 - since), 0.0, 1.0)
    return lerp(get_vec(pool, c.OLDER, row), get_vec(pool, c.PREVIOUS, row), share)


@equation
def angle_of(pool: PoolArray, row: int, moment: InterpolatedState) -> float:
    return get(pool, c.ROTATION, row) + get(pool, c.SPIN, row) * moment.age


@equation
def frame_number(playback: int, count: int, start: float, played: float, time: float) -> int:
    """`played` is the frames' worth of time since birth, and `time` the share of its life."""
    if playback == OVER_LIFE:
        return (i64(start) + minimum(i64(time * f32(count) + 1e-4), count - 1)) % count
    number = i64(start) + i64(floor(clamp(played * (1.0 + 1e-6) + 1e-4, 0.0, 1e15)))
    if playback == PING_PONG:
        number %= 2 * count - 2
        return minimum(number, 2 * count - 2 - number)
    return number % count if playback == LOOP else minimum(number, count - 1)


@equation
def frame_of(stage: ParticleDrawInputs, look: Record, row: int, moment: InterpolatedState) -> int:
    """A row of the atlas's frames or, for meshes, of the models."""
    pool = stage.pool
    if look.frames.count == 1:
        return i64(look.frames.first)
    seconds, start = get(pool, c.FRAME_TIME, row), clamp(get(pool, c.FRAME, row), 0.0, 1e9)
    played = moment.age / seconds if seconds > 0.0 else 0.0
    return i64(
        look.frames.first
        + frame_number(look.playback, look.frames.count, start, played, moment.time)
    )


@equation
def texture_of(stage: ParticleDrawInputs, look: Record, row: int, moment: InterpolatedState) -> int:
    mutated = get_int(stage.pool, c.NEW_TEXTURE, row)
    return i64(stage.new_frames[index(mutated)]) if mutated else frame_of(stage, look, row, moment)
