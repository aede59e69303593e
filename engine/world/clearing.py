"""The work of `World.clear`: removes every particle, or some effects' and their children."""

import functools
from collections.abc import Collection

import numpy as np

from tuftfx.components.effect import Effect, inner_effects
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.events import Events
from tuftfx.systems.lifetime import Lifetime
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import MAX_PATH_STEPS, EffectVariant
from tuftfx.systems.storage.pool import NOW, wrap_int32
from tuftfx.world.backends import Backend

_LONG_AGO = 4 * MAX_PATH_STEPS  # steps: so that nothing of a trail is left to draw


def clear(backend: Backend, effects: Collection[Effect] | None) -> None:
    """Remove particles at once, setting nothing off, and stop the timed bursts of them."""
    sim = backend.sim
    hits, bursts = sim.systems[Deflectors].hits, sim.systems[Emission].timed_bursts
    bursts.stop([s for s, family in bursts.running.items() if effects is None or family in effects])
    sim.systems[Events].fills.note_clear()
    if effects is None:
        hits.step_start = hits.count  # their rows will be gone, so they set nothing off
        backend.clear()
        sim.systems[Lifetime].clear()
        return
    backend.download()

    @functools.cache  # many effects can share one inner effect
    def descendants(effect: Effect) -> set[Effect]:
        return {each for inner in inner_effects(effect) for each in (inner, *descendants(inner))}

    def is_cleared(variant: EffectVariant, effect: Effect) -> bool:
        if effect in (variant.family, variant.effect, variant.root):
            return True
        is_below = variant.root is not None and variant.effect in descendants(effect)
        return is_below and effect in descendants(variant.root)

    entries, pool = sim.effects.entries, sim.pool
    slots = [s for s in entries if any(is_cleared(entries[s].variant, each) for each in effects)]
    this_step = hits.rows["effect"][hits.step_start : hits.count]
    this_step[np.isin(this_step, slots)] = 0  # which has no children and no message
    rows = np.isin(pool.column(c.EFFECT, np.int32), slots)
    pool.column(c.EXPIRY, np.int32)[rows] = wrap_int32(pool.header[NOW] - _LONG_AGO)
    sim.sources.recount(pool)
