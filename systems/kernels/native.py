"""Finds and loads the native module: all kernels in one shared library, which needs no numba.

`tuftfx compile` leaves it in the cache folder, with the fingerprints of what it holds. A frozen
game carries its own, which was checked against them when the game was frozen.
"""

import ctypes
import hashlib
import logging
import pickle
import platform
import sys
from collections.abc import Sequence
from pathlib import Path

from tuftfx.systems.kernels import cache, calling
from tuftfx.systems.kernels.fingerprint import Fingerprints, digest
from tuftfx.systems.kernels.registry import KERNELS, Kernel

SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
PROCESSORS = ("x86-64-v2", "x86-64-v3") if _IS_X86 else ("generic",)
"""LLVM's targets, each with a copy of every kernel. On x86: any since 2009, and those with AVX2."""

_log = logging.getLogger("tuftfx")
_NAME = "native"


def symbol(kernel: Kernel, processor: str) -> str:
    """The name under which the module exports a kernel's entry point."""
    return f"tuftfx_{digest(kernel.name, processor)}"


def this_processor() -> str:
    """The best of `PROCESSORS` that can run here."""
    features = getattr(sys.modules.get("numpy._core._multiarray_umath"), "__cpu_features__", {})
    has_avx2 = features.get("X86_V3", features.get("AVX2") and features.get("FMA3"))
    return PROCESSORS[-1 if has_avx2 else 0]


def save(library: bytes, kernels: Sequence[Kernel], fingerprints: Fingerprints) -> Path:
    """Make `library` this installation's module."""
    path = cache.write_atomically(_NAME, _checksum(library) + SUFFIX, library)
    contents = {kernel.name: fingerprints.of(kernel) for kernel in kernels}
    if not cache.write(_NAME, _installation(), pickle.dumps((path.name, contents))):
        raise OSError(f"cannot write to {path.parent}")
    return path


def find(kernels: Sequence[Kernel], fingerprints: Fingerprints, *, needs_all: bool) -> Path | None:
    """The path of this installation's module, unless it is damaged or was built from other code.

    It must hold all of `kernels` if `needs_all`, and otherwise at least one.
    """
    record = cache.read(_NAME, _installation())
    if record is None:
        return None
    name, contents = pickle.loads(record)
    relevant = [kernel for kernel in kernels if needs_all or kernel.name in contents]
    if any(contents.get(kernel.name) != fingerprints.of(kernel) for kernel in relevant):
        _log.info("the native module is out of date: run `tuftfx compile` again")
        return None
    path = cache.cache_folder().absolute() / name
    try:
        return path if relevant and _checksum(path.read_bytes()) in name else None
    except OSError:
        return None


def load(kernels: Sequence[Kernel], fingerprints: Fingerprints) -> None:
    """Bind those of `kernels` that the module holds, if there is one."""
    # A user's formula may have the name of one of ours, which was listed first.
    first_listed = {kernel.name: kernel for kernel in reversed(KERNELS)}
    kernels = [kernel for kernel in kernels if first_listed[kernel.name] is kernel]
    if hasattr(sys, "frozen"):
        path = next(Path(__file__).parent.glob(f"{_NAME}-*{SUFFIX}"), None)
    else:
        path = find(kernels, fingerprints, needs_all=False)
    if path is None:
        return
    try:
        library = ctypes.CDLL(str(path))  # ctypes never unloads one
    except OSError as error:
        _log.warning("tuftfx cannot load its native module: %s", error)
        return
    processor = this_processor()
    for kernel in kernels:
        if entry := getattr(library, symbol(kernel, processor), None):
            calling.bind(kernel, ctypes.cast(entry, ctypes.c_void_p).value or 0)


def _installation() -> str:
    return digest(__file__, sys.version, platform.machine())


def _checksum(library: bytes) -> str:
    return hashlib.sha256(library).hexdigest()[:32]
