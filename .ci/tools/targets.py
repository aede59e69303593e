"""The platforms that get a wheel. To add one of a known system, add a row."""

from typing import NamedTuple

from tuftfx.shipping.library import X86_PROCESSORS as X86
from tuftfx.shipping.library import CodeTarget


class WheelTarget(NamedTuple):
    """One wheel.

    Attributes:
        tag: The platform in its name. The last part of a Mac's triple is the same oldest macOS.
        suffix: Of its native module.
        file_format: What llvm-readobj calls that.
    """

    tag: str
    code: CodeTarget
    suffix: str
    file_format: str


TARGETS = [
    WheelTarget(tag, CodeTarget(triple, processors), suffix, file_format)
    for tag, triple, processors, suffix, file_format in [
        ("manylinux_2_17_x86_64", "x86_64-unknown-linux-gnu", X86, ".so", "elf64-x86-64"),
        ("win_amd64", "x86_64-w64-windows-gnu", X86, ".dll", "COFF-x86-64"),
        ("macosx_10_13_x86_64", "x86_64-apple-macosx10.13", X86, ".dylib", "Mach-O 64-bit x86-64"),
        ("macosx_11_0_arm64", "arm64-apple-macosx11.0", ["apple-m1"], ".dylib", "Mach-O arm64"),
        ("manylinux_2_17_aarch64", "aarch64-unknown-linux-gnu", ["generic"], ".so",
         "elf64-littleaarch64"),
    ]
]  # fmt: skip

_MATH = (
    "acos asin atan atan2 ceil cos cosh exp exp2 floor fmod log log10 log2 pow rint round sin sinh "
    "sqrt tan tanh trunc"
)
MATH = {name + width for name in _MATH.split() for width in ("", "f")}
MEMORY = {"memcpy", "memmove", "memset"}

SYSTEM_LIBRARIES = {
    ".so": {"libm.so.6": MATH | {"sincos", "sincosf"}, "libc.so.6": MEMORY},
    ".dll": {"ucrtbase.dll": MATH | MEMORY, "ntdll.dll": {"__chkstk"}},
    ".dylib": {
        "/usr/lib/libSystem.B.dylib": MATH
        | MEMORY
        | {"__bzero", "bzero", "memset_pattern16", "__sincos_stret", "__sincosf_stret"}
    },
}
"""All that a native module may import, by its suffix. The oldest system of each tag has them.

The linker is told of these alone, so a kernel that needs anything else fails to link.
"""
