"""Makes a world whole again after an exception has cut a call short.

What cannot be worked out again changes in one statement or one kernel call, or else by an operation
that can be finished later. Recovery finishes those, and rebuilds everything else: counts, lists,
and the tables that mirror components. It changes no bit of a world that was whole, and can itself
be cut short and run again.
"""

import functools
from collections.abc import Callable

from tuftfx.systems.emission.prewarm import abandon_prewarm
from tuftfx.systems.events import Events
from tuftfx.systems.order import STEP
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.compaction import finish_compaction
from tuftfx.world.backends import Backend
from tuftfx.world.entities import EntitySync
from tuftfx.world.scheduler import Scheduler


def recovery_for(
    backend: Backend, entity_sync: EntitySync, scheduler: Scheduler
) -> Callable[[int], None]:
    """What a world's `Guard` calls to recover, within some calls that are still in progress."""
    sim = backend.sim
    sim.entities.recover_world = functools.partial(recover, sim, backend)

    def recover_all(depth: int) -> None:
        recover(sim, backend)
        entity_sync.recover()
        scheduler.recover(depth)

    return recover_all


def recover(sim: Simulation, backend: Backend | None = None) -> None:
    """Have each system mend its tables, and then read every component again."""
    was_unrecorded, left_out = sim.tracks.unrecorded, set[tuple[int, type]]()
    _recover_tables(sim, backend)
    while not sim.entities.put_again(left_out):
        _recover_tables(sim, backend)
    # Putting a Transform counts as moving it, and the interpolation of that could change a bit.
    sim.tracks.unrecorded = was_unrecorded or sim.tracks.has_new_targets()


def _recover_tables(sim: Simulation, backend: Backend | None) -> None:
    sim.pool.recover()
    finish_compaction(sim.pool)
    abandon_prewarm(sim)
    sim.systems[Events].fills.abandon_candidates()
    sim.entities.recover()
    sim.tracks.recover()
    sim.effects.recover()
    sim.paths.recover()
    if backend:
        backend.recover()
    for role in STEP:
        sim.systems[role].recover()
