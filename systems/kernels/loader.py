"""Gives every listed kernel its machine code at once, so that nothing compiles mid-game."""

import logging
import sys
import threading

from tuftfx.systems.kernels import cache
from tuftfx.systems.kernels.fingerprint import Fingerprints
from tuftfx.systems.kernels.registry import KERNELS, Kernel

_log = logging.getLogger("tuftfx")
_lock = threading.Lock()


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
    saved = [cache.write(kernel.name, key, compiler.build(kernel)) for kernel, key in progress]
    if not all(saved):
        _log.warning(
            "tuftfx cannot write to %s, so it will compile at every start. "
            "Set TUFTFX_CACHE_DIR to a folder that it can write to.",
            cache.cache_folder(),
        )
