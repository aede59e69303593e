"""The arrays that all of a world's patches of grass share."""

import numpy as np

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.base.outlines import padded
from tuftfx.components.grass import LOADS
from tuftfx.systems.grass.storage.patches import PATCH
from tuftfx.systems.grass.storage.tufts import Tufts
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.vectors import VEC, axes_of
from tuftfx.systems.storage.heap import Heap
from tuftfx.systems.storage.state import State


class GrassStorage(State):
    """The blades and the rows of some patches, and the runs that those rows point to.

    Attributes:
        loads: Forces and air velocities that were given for each segment of each blade.
        vertices, corners: Each skin's vertices as they are now, and three of their numbers a face.
    """

    def __init__(self, dims: int, tufts: Tufts) -> None:
        self.dims, self.tufts, self.patches = dims, tufts, Heap(PATCH)
        self.loads, self.vertices, self.corners = Heap(VEC), Heap(VEC), Heap(np.int32)

    def store_load(self, name: str, given: Array) -> int:
        """Store a force or a velocity for each blade or vertex, by segment. Returns its start.

        A force acts at the top of each segment, and air along all of it.
        """
        loads = padded(given)
        if loads.ndim == 2:
            loads = np.repeat(loads[:, None], SEGMENTS + 1, axis=1)
        tops = loads[:, 1:]
        return self._store_segments(tops if name == "force" else (tops + loads[:, :-1]) / 2)

    def copy_load(self, start: int, kept: Array, count: int) -> int:
        """Store a load for `count` blades: that of the blades `kept` of another, and then zeros."""
        loads = np.zeros((count, SEGMENTS, 3), np.float32)
        places = start + kept[:, None] * SEGMENTS + np.arange(SEGMENTS)
        loads[: len(kept)] = axes_of(self.loads.rows)[places]
        return self._store_segments(loads)

    def free_patch(self, number: int, tufts: Array) -> None:
        """Free a patch's row, all that it points to, and its tufts."""
        row = self.patches.rows[number]
        self.tufts.recount(tufts, tufts[:0])
        for name in LOADS:
            self.loads.free(row[name])
        self.vertices.free(row["first_vertex"])
        self.corners.free(row["first_corner"])
        self.patches.free(number)

    def keep_only(self, slots: dict[int, Array]) -> None:
        """After an exception, free all but some patches. `slots` has their blades', by number."""
        rows = self.patches.rows[list(slots)]
        self.tufts.keep_only(np.concatenate([np.zeros(0, np.int64), *slots.values()]))
        self.loads.keep_only(start for name in LOADS for start in rows[name].tolist())
        self.vertices.keep_only(rows["first_vertex"].tolist())
        self.corners.keep_only(rows["first_corner"].tolist())
        self.patches.keep_only(slots)

    def _store_segments(self, loads: Array) -> int:
        return self.loads.store(np.ascontiguousarray(loads, np.float32).reshape(-1).view(VEC))
