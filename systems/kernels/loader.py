"""Gives every listed kernel its machine code at once, so that nothing compiles mid-game."""

import importlib.util
import sys
import threading

from tuftfx.systems.kernels import calling, native
from tuftfx.systems.kernels.fingerprint import Fingerprints
from tuftfx.systems.kernels.registry import KERNELS, Kernel

_lock = threading.Lock()


def load_kernels() -> None:
    """Load each kernel from the native module, or else from the cache, or else compile it."""
    with _lock:
        unloaded = [kernel for kernel in KERNELS if not kernel.loaded]
        if not unloaded:
            return
        fingerprints = Fingerprints()
        native.load(unloaded, fingerprints)
        if unloaded := [kernel for kernel in unloaded if not kernel.loaded]:
            _load_builds(unloaded, fingerprints)


def _load_builds(kernels: list[Kernel], fingerprints: Fingerprints) -> None:
    if not importlib.util.find_spec("numba"):
        remedy = (
            "This game was frozen without it: add `import numba` to the game, and freeze it again."
            if hasattr(sys, "frozen")
            else "Run `pip install numba`."
        )
        raise RuntimeError(f"tuftfx needs numba to compile {kernels[0].name}. {remedy}")
    from tuftfx.systems.kernels import builds
    from tuftfx.systems.kernels.compiler import machine

    for kernel, build in zip(kernels, builds.builds_of(kernels, fingerprints), strict=True):
        if build.needs_numba:
            from tuftfx.systems.kernels.compiler import frontend

            frontend.export_helpers()
        calling.bind(kernel, machine.load(build))
