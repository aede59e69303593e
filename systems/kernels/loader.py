"""Gives every listed kernel its machine code at once, so that nothing compiles mid-game."""

import contextlib
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from tuftfx.systems.kernels import cache
from tuftfx.systems.kernels.fingerprint import Fingerprints
from tuftfx.systems.kernels.registry import KERNELS, Kernel

_log = logging.getLogger("tuftfx")
_lock = threading.Lock()
_WORTH_A_HELPER = 8


def load_kernels() -> None:
    """Load each kernel from the cache, or compile it behind a progress bar."""
    with _lock:
        waiting = [kernel for kernel in KERNELS if not kernel.loaded]
        if not waiting:
            return
        from tuftfx.systems.kernels import compiler  # importing numba takes most of a warm start

        fingerprints = Fingerprints(compiler.target())
        wanted = {kernel: fingerprints.of(kernel) for kernel in waiting}
        missing = {kernel: key for kernel, key in wanted.items() if not _restore(kernel, key)}
        if missing:
            _compile(missing)


def _restore(kernel: Kernel, fingerprint: str) -> bool:
    from tuftfx.systems.kernels import compiler

    saved = cache.read(kernel.name, fingerprint)
    if saved is not None:
        try:
            compiler.restore(kernel, saved)
        except Exception:  # whatever is wrong with the file, compiling again mends it
            _log.debug("could not load %s from the cache", kernel.name, exc_info=True)
    return kernel.loaded


def _compile(fingerprints: dict[Kernel, str]) -> None:
    from tqdm import tqdm

    from tuftfx.systems.kernels import compiler

    progress = tqdm(
        fingerprints.items(),
        desc="tuftfx: compiling kernels, once",
        bar_format="{desc} |{bar:24}| {n}/{total} [{elapsed}]",
        disable=sys.stderr is None,  # a windowed program has no console
    )
    with _helper([kernel.name for kernel in fingerprints]):
        saved = [
            _restore(kernel, key) or cache.write(kernel.name, key, compiler.build(kernel))
            for kernel, key in progress
        ]
    if not all(saved):
        _log.warning(
            "tuftfx cannot write to %s, so it will compile at every start. "
            "Set TUFTFX_CACHE_DIR to a folder that it can write to.",
            cache.cache_folder(),
        )


@contextlib.contextmanager
def _helper(names: list[str]) -> Iterator[None]:
    """Have a second process fill the cache from the far end of the list, if one can.

    Nothing depends on it: each kernel that is not in the cache when its turn comes is compiled.
    """
    process = None
    is_python = Path(sys.executable or "").name.startswith("python") and not hasattr(sys, "frozen")
    if is_python and len(names) >= _WORTH_A_HELPER and (os.cpu_count() or 1) > 1:
        program = f"import sys, {__name__} as loader; loader.fill_cache(sys.argv[1:])"
        with contextlib.suppress(OSError):
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", program, *reversed(names)],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
    try:
        yield
    finally:
        if process:
            process.kill()
            process.wait()


def fill_cache(names: list[str]) -> None:
    """The helper's work. It stops where it meets the other process, or cannot save."""
    from tuftfx.systems.kernels import compiler

    fingerprints, kernels = Fingerprints(compiler.target()), {k.name: k for k in KERNELS}
    for name in filter(kernels.__contains__, names):
        key = fingerprints.of(kernels[name])
        if cache.read(name, key) or not cache.write(name, key, compiler.build(kernels[name])):
            return
