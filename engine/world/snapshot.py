"""Saves a world's state for a rollback.

A snapshot copies the fields of each component, and the contents of each container that a
`StateWalk` finds. Restoring puts each back *into the same object*, so references between them,
callbacks and the components that the game holds all stay good. Immutable values are shared, and
whatever belongs to the game is left alone.
"""

from itertools import chain
from typing import NoReturn

import numpy as np

from tuftfx.components.base.change_tracking import restore_fields
from tuftfx.systems.simulation import Simulation
from tuftfx.world.backends import Backend
from tuftfx.world.esper_context import EsperContext, SavedEntities
from tuftfx.world.guard import Guard
from tuftfx.world.state_walk import StateWalk


class Snapshot:
    """A world's state at one moment, for `World.restore`. It lives in memory only."""

    def __init__(self, sim: Simulation, entities: SavedEntities, walk: StateWalk) -> None:
        self._owner, self._entities, self._walk = sim, entities, walk
        self._parts = {watcher: watcher.parts for watcher in sim.entities.watchers()}
        components = [*chain.from_iterable(self._parts.values()), *walk.components]
        dicts, arrays = walk.dicts(), walk.arrays()
        # Each is the containers, and then a copy of each.
        self._dicts = dicts, list(map(dict.copy, dicts))
        self._sets = walk.sets, list(map(set.copy, walk.sets))
        self._lists = walk.lists, list(map(list.copy, walk.lists))
        self._arrays = arrays, [array.tobytes("A") for array in arrays]
        self._fields = components, [each.__dict__.copy() for each in components]

    def __copy__(self) -> "Snapshot":
        return self  # nothing changes it

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a snapshot belongs to one world in one process, and cannot be copied or pickled: "
            "World.restore can use the same one many times; to keep entities in a file, use "
            "save_scene"
        )

    def _restore(self, guard: Guard, context: EsperContext, backend: Backend) -> None:
        """Put everything back. Once that has begun, recovery from an exception finishes it."""
        index, then = backend.sim.entities, self._parts
        now = {watcher: watcher.parts for watcher in index.watchers()}
        leaving = [watcher for watcher, parts in now.items() if then.get(watcher) is not parts]
        returning = [watcher for watcher, parts in then.items() if now.get(watcher) is not parts]

        def restore() -> None:
            for watcher in leaving:
                watcher.release()
            context.load(self._entities)
            for component, fields in zip(*self._fields, strict=True):
                restore_fields(component, fields, index.changed)
            self._restore_containers()
            for watcher in returning:
                watcher.parts = then[watcher]
                watcher.attach()
            backend.reset()

        guard.complete(restore)

    def _restore_containers(self) -> None:
        for table, saved in zip(*self._dicts, strict=True):
            table.clear()
            table.update(saved)
        for members, saved_members in zip(*self._sets, strict=True):
            members.clear()
            members.update(saved_members)
        for items, saved_items in zip(*self._lists, strict=True):
            items[:] = saved_items
        for array, content in zip(*self._arrays, strict=True):
            array.ravel("A").view(np.uint8).data[:] = content
