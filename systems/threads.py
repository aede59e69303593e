"""Shares a large job among threads. Kernels release the GIL, so they run side by side.

A job must give the same bits however it is cut up: each piece writes only its own part.
"""

import contextlib
import functools
import os
from collections.abc import Callable
from typing import Any

MOST_THREADS = 8
_PIECES_EACH = 2  # so that a thread that starts late holds nobody up for long


def _thread_count() -> int:
    chosen = os.environ.get("TUFTFX_THREADS")
    if not chosen:
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        return min(len(cores) or os.cpu_count() or 1, MOST_THREADS)
    if not chosen.isdecimal() or not 1 <= int(chosen) <= MOST_THREADS:
        raise ValueError(f"TUFTFX_THREADS: must be from 1 to {MOST_THREADS}, not {chosen!r}")
    return int(chosen)


count = _thread_count()
"""The most threads that one job uses, the caller's included."""


def share(
    job: Callable[[int, int, int], object], first: int, last: int, *, least: int, align: int = 1
) -> None:
    """Call `job(start, stop, thread)` on pieces that cover `first` to `last`, and wait for all.

    Args:
        job: `thread` is below MOST_THREADS, and no two calls have the same one at once.
        least: The smallest share that is worth waking a thread for: about 100 us of work.
        align: Pieces start a multiple of this from `first`.
    """
    threads = min(count, (last - first) // least)
    if threads < 2:
        job(first, last, 0)
        return
    size = align * -((first - last) // (threads * _PIECES_EACH * align))
    starts = iter(list(range(first, last, size)))

    def work(thread: int) -> None:
        for start in starts:
            job(start, min(start + size, last), thread)

    helpers: list[Any] = []
    with contextlib.suppress(RuntimeError):  # Python is closing, or can start no thread
        helpers.extend(_pool(os.getpid()).submit(work, thread) for thread in range(1, threads))
    try:
        work(0)
    finally:
        failures = [helper.exception() for helper in helpers if not helper.cancel()]
    for failure in filter(None, failures):
        raise failure


@functools.cache
def _pool(process: int) -> Any:
    """A forked process has none of its parent's threads, so each has a pool of its own."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(MOST_THREADS - 1, "tuftfx")
