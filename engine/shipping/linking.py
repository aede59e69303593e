"""`tuftfx compile`: links every kernel into the native module."""

import ctypes
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tuftfx.systems.kernels import builds, native
from tuftfx.systems.kernels.compiler import machine
from tuftfx.systems.kernels.fingerprint import Fingerprints
from tuftfx.systems.kernels.registry import KERNELS

_COMPILERS = ("cl", "clang") if sys.platform == "win32" else ("cc", "gcc", "clang")
_HOW_TO_GET_ONE = {
    "win32": "Install Microsoft's C++ Build Tools, and use their x64 Native Tools Command Prompt",
    "darwin": "Run `xcode-select --install`",
}.get(sys.platform, "Install one (on Debian or Ubuntu: `sudo apt install gcc libc6-dev`)")


def compile_module() -> Path:
    """Build the native module unless it is up to date, and say where it is."""
    fingerprints = Fingerprints()
    if path := native.find(KERNELS, fingerprints, needs_all=True):
        return path
    compiler = _c_compiler()  # before the long wait
    compiled = list(zip(KERNELS, builds.builds_of(KERNELS, fingerprints), strict=True))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        total = sum(len(build.bitcode) for _, build in compiled)
        with builds.progress("building the native module", total) as bar:
            for kernel, build in compiled:
                for processor in native.PROCESSORS:
                    symbol = native.symbol(kernel, processor)
                    code = machine.object_code(build.bitcode, symbol, processor)
                    Path(scratch, f"{symbol}.o").write_bytes(code)
                bar.update(len(build.bitcode))
        library = _link(compiler, Path(scratch))
        ctypes.CDLL(str(library))  # one that cannot be loaded must not be kept
        return native.save(library.read_bytes(), KERNELS, fingerprints)


def _c_compiler() -> list[str]:
    """The command that runs the C compiler: `CC`, or else the first usual one on the path."""
    chosen = shlex.split(os.environ.get("CC", ""), posix=sys.platform != "win32")
    for name, *options in [chosen] if chosen else [[name] for name in _COMPILERS]:
        if path := shutil.which(name.strip('"')):
            return [os.path.abspath(path), *options]
    missing = f"CC names {chosen[0]!r}, which" if chosen else " or ".join(_COMPILERS)
    raise RuntimeError(
        f"there is no C compiler to link the native module with: {missing} was not found.\n"
        f"{_HOW_TO_GET_ONE}, or name one in the variable CC.\n"
        "Everything works without the module, but a frozen game is larger, and slow to start once."
    )


def _link(compiler: list[str], folder: Path) -> Path:
    """Link the object files in `folder` into a shared library there."""
    library = f"kernels{native.SUFFIX}"
    objects = sorted(path.name for path in folder.glob("*.o"))
    if Path(compiler[0]).stem.lower() == "cl":
        options = ["/nologo", "/LD", f"/Fe{library}", "/link", "/DEFAULTLIB:libcmt"]
    else:
        options = ["-shared", "-o", library, "-llibcmt" if sys.platform == "win32" else "-lm"]
    command = [*compiler, *objects, *options]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if result.returncode or not (folder / library).exists():
        output = (result.stdout + result.stderr).strip()
        raise RuntimeError(f"{compiler[0]} could not link the native module:\n{output}")
    return folder / library
