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


class _LastJob(threading.local):
    """The job that a thread last shared out. Worlds on several threads share the same workers.

    Attributes:
        starts: Where its pieces start. Emptying the list leaves the workers no more to take.
        locks: One for each worker, which holds it while it works on the job.
    """

    def __init__(self) -> None:
        self.starts: list[int] = []
        self.locks: list[threading.RLock] = []


_last_job = _LastJob()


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


def wait_for_workers() -> None:
    """Call off what is left of this thread's last job, and wait until no piece of it is running.

    `parallel_for` does this however it ends, but a second Ctrl-C can cut that short.
    """
    _last_job.starts.clear()
    for lock in _last_job.locks:
        lock.acquire()  # for good, which also keeps out a worker that wakes late


def _split(job: _Job, first: int, last: int, threads: int, align: int, pieces: int) -> None:
    size = align * -((first - last) // (threads * pieces * align))
    starts, locks = list(range(first, last, size)), [threading.RLock() for _ in range(1, threads)]
    pending, failures = iter(starts), list[BaseException]()

    def work(thread: int) -> None:
        for start in pending:
            job(start, min(start + size, last), thread)

    def work_on_worker(thread: int) -> None:
        if locks[thread - 1].acquire(blocking=False):
            try:
                work(thread)
            except BaseException as error:  # the caller raises it, once no piece is running
                failures.append(error)
            finally:
                locks[thread - 1].release()

    wait_for_workers()  # those of another world's job, which is about to be forgotten
    _last_job.starts, _last_job.locks = starts, locks
    try:
        for thread in range(1, threads):
            with contextlib.suppress(RuntimeError):  # no thread can start, so this one does more
                inbox = _inbox(os.getpid(), thread)
                if inbox.empty():  # or else it has not woken since the last job, and they pile up
                    inbox.put(work_on_worker)
        work(0)
    finally:
        wait_for_workers()
    if failures:
        raise failures[0]


@functools.cache
def _inbox(process: int, thread: int) -> SimpleQueue[Callable[[int], None]]:
    """A worker thread's queue. The first call starts it, and so does a forked process's first."""
    inbox = SimpleQueue[Callable[[int], None]]()

    def serve() -> None:
        while True:
            inbox.get()(thread)

    threading.Thread(target=serve, name=f"tuftfx {thread}", daemon=True).start()
    return inbox
