"""`tuftfx compile`: links the native module for this machine, with its C compiler."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tuftfx.shipping.freezing import native_module
from tuftfx.systems.kernels import load_kernels, native

_LINKED = f"kernels{native.SUFFIX}"
_IS_WINDOWS = sys.platform == "win32"
_COMPILERS = ("cl", "clang", "gcc") if _IS_WINDOWS else ("cc", "gcc", "clang")
_HOW_TO_GET_ONE = {
    "win32": "Install Microsoft's C++ Build Tools, and use their x64 Native Tools Command Prompt",
    "darwin": "Run `xcode-select --install`",
}.get(sys.platform, "Install one (on Debian or Ubuntu: `sudo apt install gcc libc6-dev`)")


def compile_module() -> Path:
    """Build the native module unless it is up to date, as a wheel's is, and say where it is."""
    if path := native_module():
        return path
    compiler = c_compiler()  # before the long wait
    load_kernels()  # it fills the cache, or says how to get numba

    from tuftfx.shipping import library
    from tuftfx.systems.kernels import builds
    from tuftfx.systems.kernels.compiler import machine

    triple, options = link_options(compiler, machine.host_triple())
    processors = library.X86_PROCESSORS if triple.startswith("x86_64") else ("generic",)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        with builds.progress("building the native module", 1) as bar:
            target = library.CodeTarget(triple, processors)
            objects = library.write_objects(target, Path(scratch), bar.update)
        content = _link([*compiler, *(path.name for path in objects), *options], Path(scratch))
    path = native.save(content)
    try:
        native.open_module(path)
    except native.UnusableModuleError as error:
        with contextlib.suppress(OSError):  # Windows cannot delete one that is open
            path.unlink()
        raise RuntimeError(f"{compiler[0]} linked a module that is of no use: {error}") from None
    return path


def c_compiler() -> list[str]:
    """The command that runs the C compiler: `CC`, or else the first usual one on the path."""
    text = os.environ.get("CC", "").strip()
    chosen = [text] if text and shutil.which(text) else split_command(text, windows=_IS_WINDOWS)
    for name, *options in [chosen] if chosen else [[name] for name in _COMPILERS]:
        if path := shutil.which(name):
            return [os.path.abspath(path), *options]
    missing = f"CC names {chosen[0]!r}, which" if chosen else " or ".join(_COMPILERS)
    raise RuntimeError(
        f"there is no C compiler to link the native module with: {missing} was not found.\n"
        f"{_HOW_TO_GET_ONE}, or name one in the variable CC.\n"
        "Everything works without the module, but a frozen game is larger, and slow to start once."
    )


def split_command(text: str, *, windows: bool) -> list[str]:
    """The words of a command, without their quotes. On Windows, only `"` is special."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape, words.quotes = "", '"'
    try:
        return list(words)
    except ValueError as error:
        raise ValueError(f"CC: {error}, in {text}") from None


def link_options(compiler: list[str], triple: str) -> tuple[str, list[str]]:
    """The triple to make object files for, and the options with which `compiler` links them.

    `triple` is this process's. On Windows, Microsoft's tools and MinGW's have different runtimes.
    """
    if "windows" not in triple:
        return triple, ["-shared", "-o", _LINKED, "-lm"]
    if Path(compiler[0]).stem.lower() in ("cl", "clang-cl"):
        return triple, ["/nologo", "/LD", f"/Fe{_LINKED}", "/link", "/DEFAULTLIB:libcmt"]
    answer = subprocess.run([*compiler, "-dumpmachine"], capture_output=True, check=False)
    if b"msvc" in answer.stdout:
        return triple, ["-shared", "-o", _LINKED, "-llibcmt"]
    return f"{triple.partition('-')[0]}-w64-windows-gnu", ["-shared", "-o", _LINKED]


def _link(command: list[str], folder: Path) -> bytes:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if result.returncode or not (folder / _LINKED).exists():
        output = (result.stdout + result.stderr).strip()
        raise RuntimeError(f"{command[0]} could not link the native module:\n{output}")
    return (folder / _LINKED).read_bytes()
