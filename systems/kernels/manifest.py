"""The record inside a native module of what it was built from, and the check that it still holds.

A fingerprint hashes bytecode, which differs between versions of Python. A module in a wheel serves
them all, so its manifest has checksums of source files instead.
"""

import os
import pickle
import sys
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tuftfx.systems.kernels.layout import binary_interface

KERNEL_PACKAGES = ("tuftfx.components", "tuftfx.render", "tuftfx.systems")
"""These define the kernels, and import no other part of tuftfx, so no other part can shape one."""


class Manifest(NamedTuple):
    """What a native module was built from, and for.

    Attributes:
        processors: LLVM's names of those that it has a copy of each kernel for, oldest first.
        interface: The `binary_interface` of the process that built it.
        sources: For each package or module, its files' checksums, by their paths from its folder.
    """

    processors: Sequence[str]
    interface: dict[str, object]
    sources: dict[str, dict[str, str | None]]

    def to_bytes(self) -> bytes:
        """Text with no zero byte. numpy has imported pickle, and json would delay each start."""
        return pickle.dumps(tuple(self), protocol=0)

    def mismatch(self, *, needs_sources: bool) -> str | None:
        """Why its module must not be called in this process, or None if it fits.

        A frozen game may have no source files. Without `needs_sources`, a missing one is excused.
        """
        for name, here in binary_interface().items():
            if (built := self.interface.get(name)) != here:
                return (
                    f"it was built for another Python or numpy ({name}: {built}, but {here} here)"
                )
        for module, files in self.sources.items():
            if module not in sys.modules:
                return f"it was built with {module}, which is not imported"
            folder = os.path.dirname(_file_of(module))
            for name, built in files.items():
                now = _source_checksum(path := os.path.join(folder, name))
                if now != built and (now is not None or needs_sources):
                    return f"{os.path.normpath(path)} has changed since it was built"
        return None


def read_manifest(content: bytes) -> Manifest:
    """The inverse of `Manifest.to_bytes`."""
    return Manifest(*pickle.loads(content))


def make_manifest(processors: Sequence[str], modules: Iterable[str]) -> Manifest:
    """Describe this process and its sources. `modules` are those with code in the kernels."""
    files = {name: sorted(Path(_file_of(name)).parent.rglob("*.py")) for name in KERNEL_PACKAGES}
    for name in sorted(modules):
        if ".".join(name.split(".")[:2]) not in KERNEL_PACKAGES:
            files[name] = [Path(_file_of(name))]
    sources = {}
    for name, paths in files.items():
        folder = Path(_file_of(name)).parent
        sources[name] = {p.relative_to(folder).as_posix(): _source_checksum(p) for p in paths}
    if not all(each and all(each.values()) for each in sources.values()):
        raise RuntimeError("the native module can be built only where tuftfx has its source files")
    return Manifest(list(processors), binary_interface(), sources)


def checksum(content: bytes) -> str:
    """Twelve or more hex digits that reveal an edit or damage. Every start runs it on megabytes."""
    return f"{len(content):04x}{zlib.crc32(content):08x}"


def _file_of(module: str) -> str:
    return getattr(sys.modules[module], "__file__", None) or ""


def _source_checksum(path: str | Path) -> str | None:
    """None if it cannot be read. Line endings do not count, since git may change them."""
    try:
        with open(path, "rb", buffering=0) as file:
            return checksum(file.read().replace(b"\r\n", b"\n"))
    except OSError:
        return None
