"""Adds the blades in view to the batches, from far to near, among any particles."""

import numpy as np

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.render.geometry.batches import QUADS, ROW_TYPES, BatchWriter, Primitives, reserve
from tuftfx.render.geometry.bent_blades import (
    SECTIONS_SIZE,
    TRACE_SCRATCH_SIZE,
    add_traced_blade,
    root_depth,
    trace_tufts,
)
from tuftfx.render.geometry.blade_order import BladeOrder
from tuftfx.render.geometry.blade_styles import POSED, BladeStyleTable
from tuftfx.render.geometry.blades import GrassDrawInputs, blade_in_tuft
from tuftfx.render.geometry.parallel import ParallelWriter
from tuftfx.render.geometry.posed_blades import POSES_SIZE, add_pose, choose_poses, read_pose
from tuftfx.systems.grass.storage.shared import GrassStorage
from tuftfx.systems.grass.storage.tufts import BLADES
from tuftfx.systems.kernels import equation, kernel, threads
from tuftfx.systems.kernels.primitives import maximum, minimum, prefetch
from tuftfx.systems.kernels.types import Floats, Ints, f32, i64, index
from tuftfx.systems.storage.heap import grown_to

NO_PARTICLES = Primitives._make(np.zeros(0, dtype) for dtype in ROW_TYPES)

_MIN_BLADES_PER_THREAD = 3000


@equation
def _add_beyond(
    writer: BatchWriter, particles: Primitives, batch: int, done: int, depth: float,
    copies: bool,
) -> tuple[int, int]:  # fmt: skip
    """Pass the particles beyond `depth`, from `done` rows into `batch`, and return both again.

    If it `copies`, they are added to the writer.
    """
    quads, vertices, batches = particles
    while batch < len(batches):
        run = batches[index(batch)]
        first, size = run.first + done, 1 if run.kind == QUADS else 3
        if done >= run.count:
            batch, done = batch + 1, 0
            continue
        # A streak goes by its leading end, which is where its particle is and was sorted.
        own = quads[first].depth + quads[first].slope if size == 1 else vertices[first].depth
        if own < depth:
            break
        done += size
        if not copies:
            continue
        slot = reserve(writer, i64(run.kind), run.blend, size)
        if size == 1 and slot < len(writer.quads):
            writer.quads[index(slot)] = quads[first]
        for nth in range(size if size == 3 and slot + size <= len(writer.vertices) else 0):
            writer.vertices[index(slot + nth)] = vertices[first + nth]
    return batch, done


@equation
def _place_and_blade(entry: int) -> tuple[int, int]:
    return i64(index(entry) // index(BLADES)), i64(entry & (BLADES - 1))


@kernel
def add_blades(
    writer: BatchWriter, grass: GrassDrawInputs, particles: Primitives,
    numbers: Ints, poses: Floats, sections: Floats, order: Ints, first: int, last: int,
) -> None:  # fmt: skip
    """Add the blades of `order` from `first` up to `last`, and the `particles` that go among them.

    `numbers` and `order` are as a `BladeOrder` gives them. `poses` is from `choose_poses`, and
    `sections` from `trace_tufts`.
    """
    nearest = f32(2.0)
    for nth in range(first if len(particles.batches) else 0):
        place, i = _place_and_blade(order[nth])
        nearest = minimum(nearest, maximum(root_depth(sections, place, i), -2.0))
    batch, done = _add_beyond(writer, particles, 0, 0, nearest, False) if first else (0, 0)
    for nth in range(first, last):
        place, i = _place_and_blade(order[nth])
        number = i64(numbers[index(place)])
        style = grass.styles[index(grass.tufts[index(number)].patch)]
        if style.mode == POSED:  # only in 2D, where no particles go between blades
            add_pose(writer, style, read_pose(poses, place, i))
            continue
        if batch < len(particles.batches):
            depth = minimum(maximum(root_depth(sections, place, i), -2.0), 2.0)
            batch, done = _add_beyond(writer, particles, batch, done, depth, True)
        for ahead in range(3):  # other threads read these rows in the last draw
            prefetch(writer.quads, writer.counts[QUADS] + 16 + ahead * 4 // 3)
        add_traced_blade(writer, style, blade_in_tuft(grass, number, i), sections, place)
    if last == len(order):
        _add_beyond(writer, particles, batch, done, -2.0, True)


class GrassBatcher:
    """Builds the primitives of one world's blades."""

    def __init__(self, styles: BladeStyleTable) -> None:
        self._styles, self._order, self._poses = styles, BladeOrder(), np.zeros(0, np.float32)
        self._sections, self._parallel = np.zeros(0, np.float32), ParallelWriter()
        self._scratch = np.zeros((threads.MAX_THREADS, TRACE_SCRATCH_SIZE), np.float32)

    def add(
        self, writer: BatchWriter, storage: GrassStorage, layer: int, particles: Primitives,
        step_fraction: float,
    ) -> None:  # fmt: skip
        """Add a layer's blades from far to near, with `particles` between them."""
        tufts, patches, styles = storage.tufts, storage.patches.rows, self._styles.rows
        grass = GrassDrawInputs(tufts.blades, tufts.rows, patches, styles, step_fraction)
        numbers, order = self._order.of_layer(grass, tufts.groups, writer.camera, layer)
        if POSED in (modes := self._styles.modes):
            self._poses = grown_to(self._poses, POSES_SIZE * len(numbers))
            choose_poses(grass, writer.camera, numbers, self._poses)
        self._sections = sections = grown_to(self._sections, SECTIONS_SIZE * len(numbers))

        def trace(first: int, last: int, thread: int) -> None:
            trace_tufts(grass, writer.camera, numbers, first, last, sections, self._scratch[thread])

        def add(to: BatchWriter, first: int, last: int, thread: int) -> None:
            add_blades(to, grass, particles, numbers, self._poses, sections, order, first, last)

        if modes == {POSED}:  # joining the quads of threads would cost what making them does
            add(writer, 0, len(order), 0)
            return
        min_tufts = _MIN_BLADES_PER_THREAD // BLADES
        threads.parallel_for(trace, 0, len(numbers), min_per_thread=min_tufts)
        among = len(particles.quads)
        self._parallel.add(writer, add, len(order), _MIN_BLADES_PER_THREAD, SEGMENTS, among)
