"""Divides a large job among threads. Kernels release the GIL, so they run side by side.

A job must give the same bits however it is cut up: each piece writes only its own part.
"""

import contextlib
import functools
import os
import threading
from collections.abc import Callable
from queue import SimpleQueue

_Job = Callable[[int, int, int], object]

MAX_THREADS = 8


def usable_cores() -> int:
    """How many cores this process is allowed to run on."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
    return len(allowed) or os.cpu_count() or 1


def _thread_count() -> int:
    chosen = os.environ.get("TUFTFX_THREADS")
    if not chosen:
        return min(usable_cores(), MAX_THREADS)
    if not chosen.isdecimal() or not 1 <= int(chosen) <= MAX_THREADS:
        raise ValueError(f"TUFTFX_THREADS: must be from 1 to {MAX_THREADS}, not {chosen!r}")
    return int(chosen)


count = _thread_count()
"""The most threads that one job uses, the caller's included."""


def parallel_for(
    job: _Job, first: int, last: int, *, min_per_thread: int, align: int = 1, pieces: int = 2
) -> None:
    """Call `job(start, stop, thread)` on pieces that cover `first` to `last`, and wait for all.

    Args:
        job: `thread` is below MAX_THREADS, and no two calls have the same one at once.
        min_per_thread: The fewest items worth waking a thread for: about 100 us of work.
        align: Pieces start a multiple of this from `first`.
        pieces: How many each thread gets. With more, a late thread delays the others less.
    """
    if last - first < 2 * min_per_thread or count == 1:
        job(first, last, 0)
    else:
        _split(job, first, last, min(count, (last - first) // min_per_thread), align, pieces)


def _split(job: _Job, first: int, last: int, threads: int, align: int, pieces: int) -> None:
    size = align * -((first - last) // (threads * pieces * align))
    starts = list(range(first, last, size))
    pending, outcomes = iter(starts), SimpleQueue[BaseException | None]()

    def work(thread: int) -> None:
        for start in pending:
            try:
                job(start, min(start + size, last), thread)
            except BaseException as error:  # the caller raises it, once no piece is running
                outcomes.put(error)
            else:
                outcomes.put(None)

    for thread in range(1, threads):
        with contextlib.suppress(RuntimeError):  # no thread can be started, so this one does more
            inbox = _inbox(os.getpid(), thread)
            if inbox.empty():  # or else it has not woken since the last job, and they would pile up
                inbox.put(work)
    work(0)
    for failure in filter(None, [outcomes.get() for _ in starts]):
        raise failure


@functools.cache
def _inbox(process: int, thread: int) -> SimpleQueue[Callable[[int], None]]:
    """A worker thread's queue. The first call starts it, and so does a forked process's first."""
    inbox = SimpleQueue[Callable[[int], None]]()

    def serve() -> None:
        while True:
            inbox.get()(thread)

    threading.Thread(target=serve, name=f"tuftfx {thread}", daemon=True).start()
    return inbox
