"""Gets kernels' machine code from the cache, or compiles it, in several processes if it can."""

import contextlib
import gc
import logging
import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tuftfx.systems.kernels import cache
from tuftfx.systems.kernels.compiler import machine, requirement
from tuftfx.systems.kernels.compiler.machine import Build
from tuftfx.systems.kernels.fingerprint import Fingerprints, digest
from tuftfx.systems.kernels.registry import KERNELS, Kernel
from tuftfx.systems.kernels.threads import usable_cores

_log = logging.getLogger("tuftfx")
_KERNELS_PER_WORKER, _MAX_WORKERS = 8, 3


class _CompileJob:
    """One kernel's build, which this process or another may make. `key` names it in the cache."""

    def __init__(self, kernel: Kernel, fingerprints: Fingerprints) -> None:
        self.kernel, self.size = kernel, 0
        self.key = (kernel.name, digest(fingerprints.of(kernel), machine.host()))
        self.build: Build | None = None
        self.saved = True

    def is_done(self) -> bool:
        if self.build is None and (saved := cache.read(*self.key)):
            self.build = Build(*pickle.loads(saved))
        return self.build is not None

    def run(self) -> None:
        requirement.check_numba()
        from tuftfx.systems.kernels.compiler import frontend

        with _gc_disabled():
            self.build = frontend.compile_kernel(self.kernel)
        self.saved = cache.write(*self.key, pickle.dumps(tuple(self.build)))

    def run_if_unclaimed(self) -> None:
        if not self.is_done() and cache.claim(*self.key):
            self.run()


def builds_of(
    kernels: Sequence[Kernel], before_each: Callable[[], None] = lambda: None
) -> list[Build]:
    """The compiled code of each kernel, in order. What the cache lacks is compiled and saved.

    `before_each` is called before each compile, and can raise to stop them.
    """
    fingerprints = Fingerprints()
    jobs = [_CompileJob(kernel, fingerprints) for kernel in kernels]
    if missing := [job for job in jobs if not job.is_done()]:
        for job in missing:
            job.size = fingerprints.size(job.kernel)
        _compile(sorted(missing, key=lambda job: -job.size), before_each)
    return [job.build for job in jobs if job.build]


def _compile(jobs: list[_CompileJob], before_each: Callable[[], None]) -> None:
    """Processes divide the jobs, largest first, and none ever waits for another."""
    with contextlib.ExitStack() as cleanup:
        for job in jobs:
            cleanup.callback(cache.release, *job.key)
        _start_workers([job.kernel.name for job in jobs], cleanup)
        with progress("compiling kernels, once", sum(job.size for job in jobs)) as bar:
            for job in jobs:
                before_each()
                job.run_if_unclaimed()
                bar.update(job.size)
        for job in jobs:  # whoever claimed these may have died
            if not job.is_done():
                before_each()
                job.run()
    if not all(job.saved for job in jobs):
        _log.warning(
            "tuftfx cannot write to %s, so it will compile at every start. "
            "Set TUFTFX_CACHE_DIR to a folder that it can write to.",
            cache.cache_folder(),
        )


def progress(label: str, total: float) -> Any:
    """A tqdm progress bar on stderr."""
    from tqdm import tqdm

    return tqdm(
        total=total,
        desc=f"tuftfx: {label}",
        bar_format="{desc} |{bar:24}| {percentage:3.0f}% [{elapsed}]",
        disable=sys.stderr is None,  # a windowed program has no console
    )


@contextlib.contextmanager
def _gc_disabled() -> Iterator[None]:
    """numba makes millions of small objects, and searching them for cycles as it goes is slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _start_workers(names: list[str], cleanup: contextlib.ExitStack) -> None:
    """Have other processes fill the cache too, until `cleanup` closes. Nothing depends on them."""
    import subprocess  # a warm start does not wait for it

    is_python = Path(sys.executable or "").name.startswith("python") and not hasattr(sys, "frozen")
    spare_cores = usable_cores() - 1
    wanted = min(spare_cores, len(names) // _KERNELS_PER_WORKER, _MAX_WORKERS) * is_python
    program = f"import sys, {__name__} as builds; builds.fill_cache(sys.argv[1:])"
    with contextlib.suppress(OSError):
        for _ in range(wanted):
            worker = subprocess.Popen(
                [sys.executable, "-P", "-c", program, *names],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            cleanup.callback(worker.wait)
            cleanup.callback(worker.kill)


def fill_cache(names: list[str]) -> None:
    """Compile the named kernels into the cache. A worker process runs this, until a save fails."""
    fingerprints, kernels = Fingerprints(), {kernel.name: kernel for kernel in KERNELS}
    for name in filter(kernels.__contains__, names):
        job = _CompileJob(kernels[name], fingerprints)
        job.run_if_unclaimed()
        if not job.saved:
            return
