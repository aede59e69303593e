"""Shares the making of primitives among threads, and keeps them in order."""

import functools
from collections.abc import Callable
from typing import TypeAlias

from tuftfx.render.geometry.batches import (
    BATCHES,
    QUADS,
    BatchWriter,
    fits,
    reserve,
    with_new_arrays,
    with_room,
)
from tuftfx.systems.kernels import equation, kernel, threads
from tuftfx.systems.kernels.primitives import maximum, minimum
from tuftfx.systems.kernels.types import f32, i64, index

Job: TypeAlias = Callable[[BatchWriter, int, int, int], object]


@kernel
def join_piece(writer: BatchWriter, piece: BatchWriter, start: int) -> None:
    """Add a piece's primitives. Its quads are already in the writer's array, from `start` on.

    They stay there, in a batch of their own, unless the gap before them is longer than they are.
    No batch covers the old rows in a gap.
    """
    counts, gap = writer.counts, start - writer.counts[QUADS]
    is_apart = 0 < gap <= piece.counts[QUADS]
    if is_apart:
        counts[QUADS] = start
    for nth in range(1, piece.counts[BATCHES] + 1):
        batch = piece.batches[nth]
        kind, first, count = i64(batch.kind), i64(batch.first), i64(batch.count)
        if is_apart and nth == 1:
            counts[BATCHES] += 1
            new = writer.batches[index(minimum(counts[BATCHES], len(writer.batches) - 1))]
            new.kind, new.blend, new.first, new.count = kind, batch.blend, counts[kind], 0
        slot = reserve(writer, kind, batch.blend, count)
        if kind == QUADS:
            for i in range(count if slot != start + first else 0):
                writer.quads[index(slot + i)] = piece.quads[index(first + i)]
        else:
            for i in range(count if slot + count <= len(writer.vertices) else 0):
                writer.vertices[index(slot + i)] = piece.vertices[index(first + i)]


@equation
def share_before(piece: int, workers: int, pieces: int) -> float:
    """The fraction of a job that comes before one of its `pieces`: one or two for each worker.

    Second pieces are small. They go to whoever is free, which evens out threads of unequal speed.
    """
    first_round = 1.0 if pieces == workers else 0.7
    later = maximum(piece - workers, 0)
    return (f32(piece - later) * first_round + f32(later) * (1.0 - first_round)) / f32(workers)


@functools.cache
def _shares(workers: int, pieces: int) -> list[float]:
    return [*(float(share_before(n, workers, pieces)) for n in range(pieces)), 1.0]


class ParallelWriter:
    """Gives each thread but the first a writer of its own, and joins what they wrote in order.

    Quads are many, so each thread writes those straight into its own part of the final array.
    """

    def __init__(self) -> None:
        self._writers: dict[int, BatchWriter] = {}  # by piece

    def add(
        self, writer: BatchWriter, job: Job, count: int,
        min_per_thread: int, max_quads: int, more_quads: int = 0,
    ) -> None:  # fmt: skip
        """Call `job(writer, first, last, thread)` on pieces that cover `count` items.

        A piece may add `max_quads` for each of its items, and `more_quads` besides. It is done
        again if its other arrays prove too short.
        """
        workers = min(threads.count, count // min_per_thread)
        if workers < 2:
            job(writer, 0, count, 0)
            return
        pieces = workers if count < 2 * workers * min_per_thread else 2 * workers
        cuts = [int(count * share) for share in _shares(workers, pieces)]
        base = writer.counts.item(QUADS)
        starts = [base + cut * max_quads + n * more_quads for n, cut in enumerate(cuts)]
        if starts[-1] > len(writer.quads):
            writer.counts[QUADS] = starts[-1]  # which asks for a longer array, and another try
            return

        def do_pieces(first: int, last: int, thread: int) -> None:
            for nth in range(first, last):
                if not nth:
                    job(writer, 0, cuts[1], thread)
                    continue
                kept = self._writers.get(nth) or with_new_arrays(writer)
                quads = writer.quads[starts[nth] : starts[nth + 1]]
                own = BatchWriter(quads, kept.vertices, kept.batches, kept.counts, *writer[4:])
                own.counts.fill(0)
                job(own, cuts[nth], cuts[nth + 1], thread)
                if not fits(own):
                    own = with_room(own)
                    own.counts.fill(0)
                    job(own, cuts[nth], cuts[nth + 1], thread)
                self._writers[nth] = own

        threads.parallel_for(do_pieces, 0, pieces, min_per_thread=pieces // workers)
        for nth in range(1, pieces):
            own, room = self._writers[nth], starts[nth + 1] - starts[nth]
            if writer.counts[QUADS] > starts[nth] or own.counts[QUADS] > room:
                raise RuntimeError("a look added more quads than its max_quads")
            join_piece(writer, own, starts[nth])
