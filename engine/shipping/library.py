"""Makes a native module's object files for any target, for both wheels and `tuftfx compile`."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tuftfx.systems.kernels import builds, cache, native
from tuftfx.systems.kernels.compiler import machine
from tuftfx.systems.kernels.fingerprint import Fingerprints, digest
from tuftfx.systems.kernels.manifest import make_manifest
from tuftfx.systems.kernels.registry import KERNELS

X86_PROCESSORS = ("x86-64-v2", "x86-64-v3")
"""Any x86-64 processor since 2009, and those with AVX2."""


class CodeTarget(NamedTuple):
    """What machine code is made for.

    Attributes:
        triple: LLVM's name for the architecture and the system.
        processors: LLVM's names of those that get a copy of each kernel, oldest first.
    """

    triple: str
    processors: Sequence[str]


def write_objects(
    target: CodeTarget, folder: Path, report: Callable[[float], object] = lambda share: None
) -> list[Path]:
    """Write every kernel and the manifest to `folder`, as object files that are ready to link.

    numba's translation of a kernel serves all targets. That and each object file are cached, so
    only the kernels that changed are made again. `report` is told each one's share of the work.
    """
    if os.environ.get("NUMBA_BOUNDSCHECK") == "1":
        raise RuntimeError("a native module checks no bounds: unset NUMBA_BOUNDSCHECK")
    fingerprints = Fingerprints()
    modules = {f.__globals__["__name__"] for each in KERNELS for f in fingerprints.reached(each)}
    manifest = make_manifest(target.processors, modules).to_bytes()
    objects = [machine.data_object(native.MANIFEST_SYMBOL, manifest + b"\0", target.triple)]
    translations = [build.bitcode for build in builds.builds_of(KERNELS)]
    total = sum(map(len, translations))
    for kernel, bitcode in zip(KERNELS, translations, strict=True):
        fingerprint = digest(fingerprints.of(kernel), machine.host())
        for processor in target.processors:
            symbol = native.symbol(kernel, processor)
            key = (f"{symbol}.{target.triple}", fingerprint)
            if not (code := cache.read(*key)):
                code = machine.library_object(bitcode, symbol, target.triple, processor)
                cache.write(*key, code)
            objects.append(code)
        report(len(bitcode) / total)
    paths = [folder / f"{number}.o" for number in range(len(objects))]
    for path, content in zip(paths, objects, strict=True):
        path.write_bytes(content)
    return paths
