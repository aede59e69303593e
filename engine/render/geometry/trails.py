"""Lets the ribbons of dead particles run out.

A dead ribbon's row stays in the pool for its effect's `trail_steps`. These kernels change only a
draw's own states, so nothing but `ribbons.py` takes it for alive. A path ends where its particle
died, and its tail catches up. On a strand, a dead particle slides into its living neighbour.
"""

from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import maximum, minimum
from tuftfx.systems.kernels.types import Floats, Ints, f32, i64, index
from tuftfx.systems.math.vectors import clamp, lerp
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import AGE, VISIBLE, StateArray, X, Y, Z
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.paths import path_point
from tuftfx.systems.storage.pool import (
    ROWS,
    PoolArray,
    get,
    get_int,
    steps_old,
    ticks_left,
    ticks_lived,
)

NO_LINK = -1
OLDER, NEWER = 0, 1
"""The two links of each row of a strand."""


@equation
def steps_dead(states: StateArray, row: int) -> float:
    """How many steps before the drawn time a visible row died, or 0 if it lives."""
    return f32(states[VISIBLE, index(row)] - 1.0)


@kernel
def show_dead(
    pool: PoolArray, effects: EffectRows, paths: Floats, states: StateArray,
    step_fraction: float, dt: float,
) -> None:  # fmt: skip
    """Make each dead row visible while its trail lasts. A path's is put back where it died.

    Its VISIBLE state becomes 1 more than its `steps_dead`.
    """
    for row in range(pool[ROWS]):
        if states[VISIBLE, index(row)] > 0.0 or ticks_left(pool, row) > 0:
            continue
        effect = effects[index(get_int(pool, c.EFFECT, row))]
        gone, points = -i64(ticks_left(pool, row)), i64(effect.path_points)
        last = ticks_lived(pool, row) - gone  # the step of its life that it died in
        if not effect.trail_steps or last < 1 or states[AGE, index(row)] < 0.0:
            continue
        phase, path = get(pool, c.PHASE, row), get_int(pool, c.PATH, row)
        died = clamp(get(pool, c.LIFE, row) / f32(dt) - steps_old(f32(last), phase, 0.0), 0.0, 1.0)
        dead_for = maximum(f32(gone) + f32(step_fraction) - died, 1e-6)
        if dead_for >= f32(effect.trail_steps) or (points and not path):
            continue
        states[VISIBLE, index(row)] = 1.0 + dead_for
        if points:
            since = phase if last == 1 else 0.0
            t = clamp((died - since) / maximum(1.0 - since, 1e-6), 0.0, 1.0)
            before = path_point(paths, path, points, last - 1)
            at = lerp(before, path_point(paths, path, points, last), t)
            states[X, index(row)], states[Y, index(row)], states[Z, index(row)] = at.x, at.y, at.z


@equation
def _slide(states: StateArray, row: int, target: int, t: float) -> None:
    """Take a row's position, size and colour part of the way to another's."""
    for field in range(VISIBLE):
        if field != AGE:
            own = states[field, index(row)]
            states[field, index(row)] = lerp(own, states[field, index(target)], t)


@kernel
def link_strands(
    pool: PoolArray, effects: EffectRows, states: StateArray, keys: Ints, rows: Ints, links: Ints,
    dt: float,
) -> None:  # fmt: skip
    """With the rows sorted by their strands' keys, note each one's older and newer neighbour.

    A dead row slides for as long as lay between its birth and its neighbour's. So where lives are
    equal, it arrives just as that one dies, and the strand's end moves evenly.
    """
    count, living = len(rows), NO_LINK
    for i in range(count - 1, -1, -1):  # for now, the newer link is to the nearest that lives
        living = living if i + 1 < count and keys[i + 1] == keys[i] else NO_LINK
        links[2 * rows[i] + NEWER] = living
        living = living if steps_dead(states, rows[i]) else i64(rows[i])
    older = NO_LINK
    for i in range(count):
        if i == 0 or keys[i - 1] != keys[i]:
            older = living = NO_LINK
        row, newer = i64(rows[i]), i64(links[2 * rows[i] + NEWER])
        links[2 * row + OLDER] = links[2 * row + NEWER] = NO_LINK
        dead_for = steps_dead(states, row)
        if not dead_for:
            living = row
        elif newer == NO_LINK and living == NO_LINK:
            continue
        else:
            beside = rows[i - 1 if newer == NO_LINK else i + 1]
            gap = abs(states[AGE, index(beside)] - states[AGE, index(row)]) / f32(dt)
            steps = minimum(gap, f32(effects[index(get_int(pool, c.EFFECT, row))].trail_steps))
            if dead_for >= steps:
                continue
            _slide(states, row, living if newer == NO_LINK else newer, dead_for / steps)
        if older != NO_LINK:
            links[2 * row + OLDER], links[2 * older + NEWER] = older, row
        older = row
