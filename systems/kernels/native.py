"""Finds and loads the native module: all kernels in one shared library, which needs no numba.

A wheel or a frozen game has it in this folder, and `tuftfx compile` leaves it in the cache folder.
Its file's name ends in its checksum, and it exports a `Manifest`. Opening it runs none of its code,
so both are checked before anything in it is called.
"""

import ctypes
import functools
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from numpy._core import _multiarray_umath  # type: ignore[attr-defined]

from tuftfx.systems.kernels import calling
from tuftfx.systems.kernels.layout import check_layout
from tuftfx.systems.kernels.manifest import checksum, read_manifest
from tuftfx.systems.kernels.registry import Kernel

SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
PACKAGE_FOLDER = Path(__file__).parent
MANIFEST_SYMBOL = "tuftfx_manifest"
_NAME = "native"


class UnusableModuleError(Exception):
    """A native module is damaged, or does not fit this process. The message says why."""


class NativeModule(NamedTuple):
    """An open module that fits this process, and the best of its processors that can run here."""

    path: Path
    library: ctypes.CDLL
    processor: str

    def address_of(self, kernel: Kernel) -> int | None:
        """Where a kernel's entry point is, or None if the module lacks it."""
        return _address(self.library, symbol(kernel, self.processor))

    def bind(self, kernels: Iterable[Kernel]) -> None:
        """Give their machine code to those of `kernels` that it holds."""
        check_layout()
        for kernel in kernels:
            if address := self.address_of(kernel):
                kernel.bind(functools.partial(_first_call, kernel, address))


def _first_call(kernel: Kernel, address: int, *arguments: object) -> object:
    """Binding takes a tenth of a millisecond, so a start leaves it to the kernels that are used."""
    calling.bind(kernel, address)
    return kernel(*arguments)


def symbol(kernel: Kernel, processor: str) -> str:
    """The name under which a module exports a kernel's entry point."""
    return f"{kernel.name}.{processor}".replace(".", "_").replace("-", "_")


def file_name(library: bytes, suffix: str) -> str:
    """What a module must be called in `PACKAGE_FOLDER`."""
    return f"{_NAME}-{checksum(library)}{suffix}"


def is_module(path: Path) -> bool:
    """Whether a file is a native module, of any platform."""
    return path.name.startswith(f"{_NAME}-")


def save(library: bytes) -> Path:
    """Make `library` this installation's module, in the cache folder."""
    from tuftfx.systems.kernels import cache

    return cache.write_atomically(_NAME, f"{_installation()}-{checksum(library)}{SUFFIX}", library)


def find() -> tuple[NativeModule | None, list[str]]:
    """The module to use, if there is one, and what is wrong with each that was passed over."""
    problems: list[str] = []
    for candidates in (in_package, _in_cache):
        for path in candidates():
            try:
                return open_module(path), problems
            except UnusableModuleError as error:
                problems.append(f"The native module {path} is not used: {error}.")
    return None, problems


def open_module(path: Path) -> NativeModule:
    """Open a module, or raise `UnusableModuleError`."""
    is_packaged = path.parent == PACKAGE_FOLDER
    # Freezers rewrite a library. So does signing a Mac app, and then macOS checks it.
    may_be_rewritten = is_packaged and (hasattr(sys, "frozen") or sys.platform == "darwin")
    try:
        if not (may_be_rewritten or path.stem.endswith(f"-{checksum(path.read_bytes())}")):
            raise UnusableModuleError("it is damaged")
        library = ctypes.CDLL(str(path))  # ctypes never unloads one
    except OSError as error:
        raise UnusableModuleError(f"it cannot be loaded ({error})") from None
    if not (address := _address(library, MANIFEST_SYMBOL)):
        raise UnusableModuleError("it has no manifest")
    manifest = read_manifest(ctypes.string_at(address))
    if reason := manifest.mismatch(needs_sources=not is_packaged):
        raise UnusableModuleError(reason)
    if not (processors := list(filter(_can_run, manifest.processors))):
        raise UnusableModuleError(f"this processor is older than {manifest.processors[0]}")
    return NativeModule(path, library, processors[-1])


def _can_run(processor: str) -> bool:
    """numpy has asked the processor already. Only its later versions name x86's levels."""
    has = _multiarray_umath.__cpu_features__.get
    if processor == "x86-64-v3":
        return bool(has("X86_V3", has("AVX2") and has("FMA3")))
    if processor == "x86-64-v2":
        return bool(has("X86_V2", has("SSE42") and has("POPCNT")))
    return True


def _address(library: ctypes.CDLL, name: str) -> int | None:
    return ctypes.cast(getattr(library, name, None) or 0, ctypes.c_void_p).value


def in_package() -> list[Path]:
    """The modules that came with this installation: one in a wheel, and none in a clone."""
    return _files(PACKAGE_FOLDER, f"{_NAME}-")


def _in_cache() -> list[Path]:
    from tuftfx.systems.kernels import cache  # a wheel's start does not wait for it

    return _files(cache.cache_folder().absolute(), f"{_NAME}-{_installation()}-")


def _files(folder: Path, prefix: str) -> list[Path]:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return []
    return [folder / name for name in names if name.startswith(prefix) and name.endswith(SUFFIX)]


def _installation() -> str:
    """Tells apart the installations that share a cache folder."""
    return checksum(os.fsencode(__file__))
