"""Links a native module for any target with LLVM's linker, which needs no SDK.

Each system library is stood in for by a stub, which has only the names of its functions.
"""

import subprocess
from pathlib import Path

from targets import SYSTEM_LIBRARIES, WheelTarget


def link(target: WheelTarget, objects: list[Path], folder: Path) -> bytes:
    """The shared library that `objects` make. `folder` is for scratch files."""
    output = folder / f"tuftfx-kernels{target.suffix}"
    command = {".so": _elf, ".dll": _windows, ".dylib": _mac}[target.suffix](target, output)
    _run(*command, *objects)
    return output.read_bytes()


def _run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True)


def _elf(target: WheelTarget, output: Path) -> list[object]:
    stubs = []
    for library, functions in SYSTEM_LIBRARIES[".so"].items():
        stub, source, code = (output.with_name(library + suffix) for suffix in ("", ".s", ".o"))
        source.write_text("".join(f".globl {f}\n.type {f}, @function\n{f}:\n" for f in functions))
        _run("llvm-mc", "-triple", target.code.triple, "-filetype=obj", source, "-o", code)
        _run("ld.lld", "-shared", "-soname", library, code, "-o", stub)
        stubs.append(stub)
    options = ["-shared", "--no-undefined", "--strip-all", "-z", "noexecstack", "-z", "now"]
    return ["ld.lld", *options, "-o", output, *stubs]


def _windows(target: WheelTarget, output: Path) -> list[object]:
    stubs = []
    for library, functions in SYSTEM_LIBRARIES[".dll"].items():
        stub, source = (output.with_name(library + suffix) for suffix in (".lib", ".def"))
        source.write_text("\n".join([f"LIBRARY {library}", "EXPORTS", *sorted(functions), ""]))
        _run("llvm-dlltool", "-m", "i386:x86-64", "-d", source, "-l", stub)
        stubs.append(stub)
    # MinGW's name for the function that grows the stack, which Windows has as __chkstk.
    stack_probe = ["/alternatename:___chkstk_ms=__chkstk", "/include:__chkstk"]
    options = ["/dll", "/noentry", "/nodefaultlib", "/lldmingw", "/Brepro", *stack_probe]
    return ["lld-link", *options, f"/out:{output}", *stubs]


def _mac(target: WheelTarget, output: Path) -> list[object]:
    architecture, _, oldest = target.code.triple.partition("-apple-macosx")
    ((library, functions),) = SYSTEM_LIBRARIES[".dylib"].items()
    symbols = ", ".join(["dyld_stub_binder", *(f"_{name}" for name in sorted(functions))])
    stub = output.with_name("libSystem.tbd")
    stub.write_text(
        f"--- !tapi-tbd\ntbd-version: 4\ntargets: [{architecture}-macos]\n"
        f"install-name: {library}\n"
        f"exports:\n  - targets: [{architecture}-macos]\n    symbols: [{symbols}]\n...\n"
    )
    platform = ["-arch", architecture, "-platform_version", "macos", oldest, oldest]
    # The padding leaves room for the names that PyInstaller and codesign write into the header.
    names = ["-install_name", f"@rpath/{output.name}", "-headerpad_max_install_names"]
    options = ["-dylib", "-adhoc_codesign", *platform, *names]
    return ["lld", "-flavor", "darwin", *options, "-o", output, stub]
