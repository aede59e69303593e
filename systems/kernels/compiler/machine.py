"""The back end: optimises LLVM IR, emits object code, and loads that. It needs no numba."""

import ctypes
import functools
import hashlib
import sys
import zlib
from typing import Any, NamedTuple

import llvmlite
import llvmlite.binding as llvm

ENTRY = "tuftfx_entry"
"""The one function that a kernel's LLVM code exports."""

HIGH_PRODUCT = "tuftfx_high_product"
"""The top halves of sixteen 16-bit products. It is one instruction only if LLVM meets all of it
in one piece, so it stays a call until the rest is optimised."""

_HIGH_PRODUCT_IR = f"""
define linkonce_odr <16 x i16> @{HIGH_PRODUCT}(<16 x i16> %a, <16 x i16> %b) alwaysinline {{
    %wide_a = zext <16 x i16> %a to <16 x i32>
    %wide_b = zext <16 x i16> %b to <16 x i32>
    %product = mul <16 x i32> %wide_a, %wide_b
    %top = lshr <16 x i32> %product, splat (i32 16)
    %narrow = trunc <16 x i32> %top to <16 x i16>
    ret <16 x i16> %narrow
}}"""

_MATH = (
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh exp exp2 expm1 fabs floor "
    "fma fmax fmin fmod ldexp log log10 log1p log2 nearbyint pow rint round sin sinh sqrt tan tanh "
    "trunc"
)
_IMPLICIT_CALLS = (
    "memcpy", "memmove", "memset", *(name + width for name in _MATH.split() for width in ("", "f")),
)  # fmt: skip
"""The C functions that LLVM may call for an instruction, without declaring them."""


class Build(NamedTuple):
    """A compiled kernel.

    Attributes:
        bitcode: Compressed LLVM code, not yet optimised, from which any target's code can be made.
        code: Object code for this process, whose entry point is `symbol`.
        imports: The functions that `code` declares, and does not define.
    """

    bitcode: bytes
    code: bytes
    symbol: str
    imports: tuple[str, ...]


@functools.cache
def _host_features() -> str:
    try:
        # Code with ARM's scalable vectors could not be moved to another processor.
        return str(llvm.get_host_cpu_features().flatten()).replace("+sve", "-sve")
    except RuntimeError:  # LLVM cannot tell on every platform
        return ""


@functools.cache
def host() -> str:
    """Names this processor and this LLVM, on which cached object code depends."""
    processor = (host_triple(), llvm.get_host_cpu_name(), _host_features())
    return repr((processor, llvmlite.__version__))


def host_triple() -> str:
    """LLVM's name for this process's architecture and system."""
    return str(llvm.get_process_triple())


def _host_machine() -> Any:
    """LLVM's code generator for code that this process loads itself."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(host_triple())
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        llvm.get_host_cpu_name(), _host_features(), opt=3, reloc=reloc, jit=True
    )


def _library_machine(module: Any, triple: str, processor: str) -> Any:
    """LLVM's code generator for a shared library on any target, to which `module` is moved."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(triple)
    generator = target.create_target_machine(processor, opt=3, reloc="pic", codemodel="default")
    module.triple, module.data_layout = triple, str(generator.target_data)
    return generator


def _optimise(module: Any, generator: Any) -> None:
    """There is no fast math, so floats round alike on every processor, whatever it can do."""
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    passes = llvm.create_pass_builder(generator, tuning)
    passes.getModulePassManager().run(module, passes)
    if any(function.name == HIGH_PRODUCT for function in module.functions):
        module.link_in(llvm.parse_assembly(_HIGH_PRODUCT_IR))
        inliner = llvm.create_new_module_pass_manager()
        inliner.add_always_inliner_pass()
        inliner.run(module, llvm.create_pass_builder(generator, tuning))


def build(module: Any) -> Build:
    """Optimise a whole kernel for this machine, hiding all of it but `ENTRY`."""
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != ENTRY:
            value.linkage = "internal"
    bitcode, generator = zlib.compress(module.as_bitcode(), 1), _host_machine()
    symbol = module.get_function(ENTRY).name = f"tuftfx_{hashlib.sha256(bitcode).hexdigest()[:32]}"
    _optimise(module, generator)
    declared = (function.name for function in module.functions if function.is_declaration)
    imports = tuple(name for name in declared if not name.startswith("llvm."))
    return Build(bitcode, bytes(generator.emit_object(module)), symbol, imports)


def library_object(bitcode: bytes, symbol: str, triple: str, processor: str) -> bytes:
    """Optimise a build's `bitcode` for a target, into an object file that exports `symbol`."""
    module = llvm.parse_bitcode(zlib.decompress(bitcode))
    generator, entry = _library_machine(module, triple, processor), module.get_function(ENTRY)
    entry.name = symbol
    if "windows" in triple:
        entry.storage_class = "dllexport"
    _optimise(module, generator)
    return bytes(generator.emit_object(module))


def data_object(symbol: str, content: bytes, triple: str) -> bytes:
    """An object file that exports `content` as the constant `symbol`."""
    storage, text = "dllexport" * ("windows" in triple), "".join(f"\\{b:02X}" for b in content)
    module = llvm.parse_assembly(f'@{symbol} = {storage} constant [{len(content)} x i8] c"{text}"')
    return bytes(_library_machine(module, triple, "").emit_object(module))


@functools.cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


def needs_numba(build: Build) -> bool:
    """Whether a build calls a helper that the C library lacks, and so only numba provides."""
    return not all(hasattr(_c_library(), name) for name in build.imports)


@functools.cache
def _provide(name: str) -> None:
    """Give LLVM a C function. On Windows, it might take one from any C library that is loaded."""
    if function := getattr(_c_library(), name, None):
        llvm.add_symbol(name, ctypes.cast(function, ctypes.c_void_p).value)


@functools.cache
def _engine() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _host_machine())


def load(build: Build) -> int:
    """Load a build into this process, and return the address of its entry point."""
    engine = _engine()
    if not engine.get_function_address(build.symbol):
        for name in (*_IMPLICIT_CALLS, *build.imports):
            _provide(name)
        engine.add_object_file(llvm.ObjectFileRef.from_data(build.code))
        engine.finalize_object()
    return int(engine.get_function_address(build.symbol))
