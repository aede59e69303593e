"""Checks every target's wheel without running it: check_wheels.py FOLDER. `.ci/wheels` runs it."""

import email
import hashlib
import re
import struct
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from targets import SYSTEM_LIBRARIES, TARGETS, WheelTarget
from wheel.wheelfile import WheelFile

from tuftfx.systems.kernels import native
from tuftfx.systems.kernels.registry import KERNELS


def check_wheel(folder: Path, target: WheelTarget) -> None:
    tag = f"py3-none-{target.tag}"
    path = folder / f"tuftfx-{metadata.version('tuftfx')}-{tag}.whl"
    with WheelFile(path) as wheel, tempfile.TemporaryDirectory() as scratch:
        wheel.extractall(scratch)  # it checks each file against the wheel's RECORD
        about, package = (
            email.message_from_bytes(Path(scratch, wheel.dist_info_path, name).read_bytes())
            for name in ("WHEEL", "METADATA")
        )
        assert (about.get_all("Tag"), about["Root-Is-Purelib"]) == ([tag], "false")
        numba = [r for r in map(Requirement, package.get_all("Requires-Dist")) if r.name == "numba"]
        assert all(r.marker and 'extra == "formula"' in str(r.marker) for r in numba)
        assert any(r.marker.evaluate({"extra": "formula"}) for r in numba)
        (module,) = filter(native.is_module, Path(scratch).rglob("*"))
        assert module.name == native.file_name(module.read_bytes(), target.suffix)
        check_module(module, target)
    print(f"checked {path.name}: {path.stat().st_size / 1e6:.1f} MB")


def check_module(module: Path, target: WheelTarget) -> None:
    headers = _output("llvm-readobj", "--needed-libs", module)
    assert f"Format: {target.file_format}\n" in headers, headers
    needed = set(headers.partition("NeededLibraries [")[2].partition("]")[0].split())
    allowed = SYSTEM_LIBRARIES[target.suffix]
    assert {name for name in needed if not name.startswith("@rpath/")} == set(allowed), needed

    exports, imports = _symbols(module)
    kernels = {native.symbol(each, level) for each in KERNELS for level in target.code.processors}
    assert exports == {native.MANIFEST_SYMBOL, *kernels}, exports ^ kernels
    assert imports
    assert imports <= set().union(*allowed.values()), imports

    if target.suffix == ".dylib":
        oldest = ".".join(target.tag.split("_")[1:3])
        commands = _output("llvm-objdump", "--macho", "--private-headers", module)
        assert re.search(rf"^ *(minos|version) {re.escape(oldest)}$", commands, re.M), commands
        signature = re.search(r"LC_CODE_SIGNATURE\n.*\n *dataoff (\d+)", commands)
        assert signature, "it is not signed"
        check_signature(module.read_bytes(), int(signature[1]))


def _symbols(module: Path) -> tuple[set[str], set[str]]:
    """The C names that a library exports, and those that it imports."""
    if module.suffix == ".dll":
        listing = _output("llvm-readobj", "--coff-exports", "--coff-imports", module)
        patterns = (r"Name: (\w+)\n", r"Symbol: (\w+)")
    elif module.suffix == ".dylib":
        listing = _output("llvm-objdump", "--macho", "--exports-trie", module)
        listing += _output("llvm-nm", "--undefined-only", "--format=posix", module)
        patterns = (r"(?m)^0x\w+ +_(\w+)", r"(?m)^_(\w+) U")
    else:
        listing = _output("llvm-nm", "--dynamic", "--format=posix", module)
        patterns = (r"(?m)^(\S+) [^U]", r"(?m)^(\S+) U")
    exports, imports = (set(re.findall(pattern, listing)) for pattern in patterns)
    return exports, imports


def check_signature(library: bytes, start: int) -> None:
    """Hash each page before the ad hoc signature at `start` as macOS will, and compare."""
    magic, _, _, kind, offset = struct.unpack_from(">5I", library, start)
    assert (magic, kind) == (0xFADE0CC0, 0), "it does not begin with a code directory"
    directory = library[start + offset :]
    magic, _, _, flags, hashes, _, _, pages, limit, size, algorithm, _, page_bits = (
        struct.unpack_from(">9I4B", directory)
    )
    is_ad_hoc, is_sha256, page = bool(flags & 2), (size, algorithm) == (32, 2), 1 << page_bits
    assert (magic, is_ad_hoc, is_sha256, limit) == (0xFADE0C02, True, True, start)
    signed = library[:limit]
    actual = [hashlib.sha256(signed[at : at + page]).digest() for at in range(0, limit, page)]
    assert directory[hashes : hashes + pages * size] == b"".join(actual), "its signature is wrong"


def _output(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


if __name__ == "__main__":
    for each in TARGETS:
        check_wheel(Path(sys.argv[1]), each)
