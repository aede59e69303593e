"""The back end: optimises LLVM IR, emits object code, and loads that. It needs no numba."""

import functools
import hashlib
import sys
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


class Build(NamedTuple):
    """A compiled kernel.

    Attributes:
        bitcode: Optimised LLVM code, from which any processor's object code can be made.
        code: Object code for this process, whose entry point is `symbol`.
        needs_numba: Whether it may call a helper that only numba provides.
    """

    bitcode: bytes
    code: bytes
    symbol: str
    needs_numba: bool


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
    processor = (llvm.get_process_triple(), llvm.get_host_cpu_name(), _host_features())
    return repr((processor, llvmlite.__version__))


def _target_machine(processor: str | None = None) -> Any:
    """LLVM's code generator for a shared library on `processor`, or else for this process."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    if processor is not None:
        return target.create_target_machine(processor, opt=3, reloc="pic", codemodel="default")
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        llvm.get_host_cpu_name(), _host_features(), opt=3, reloc=reloc, jit=True
    )


def build(module: Any) -> Build:
    """Optimise a whole kernel for this machine, hiding all of it but `ENTRY`."""
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != ENTRY:
            value.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    passes = llvm.create_pass_builder(_target_machine(), tuning)
    passes.getModulePassManager().run(module, passes)
    if any(function.name == HIGH_PRODUCT for function in module.functions):
        module.link_in(llvm.parse_assembly(_HIGH_PRODUCT_IR))
        inliner = llvm.create_new_module_pass_manager()
        inliner.add_always_inliner_pass()
        inliner.run(module, llvm.create_pass_builder(_target_machine(), tuning))

    bitcode = bytes(module.as_bitcode())
    symbol = f"tuftfx_{hashlib.sha256(bitcode).hexdigest()[:32]}"
    imports = [function.name for function in module.functions if function.is_declaration]
    # On other systems, numba also stands in for parts of the C library.
    needs_numba = sys.platform != "linux" or any("numba" in name for name in imports)
    return Build(bitcode, object_code(bitcode, symbol), symbol, needs_numba)


def object_code(bitcode: bytes, symbol: str, processor: str | None = None) -> bytes:
    """Emit an object file that exports `symbol`, for a named processor or else for this process.

    There is no fast math, so floats round alike on every processor, whatever instructions it has.
    """
    module = llvm.parse_bitcode(bitcode)
    entry = module.get_function(ENTRY)
    entry.name = symbol
    if processor is not None and sys.platform == "win32":
        entry.storage_class = "dllexport"
    return bytes(_target_machine(processor).emit_object(module))


@functools.cache
def _engine() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())


def load(build: Build) -> int:
    """Load a build into this process, and return the address of its entry point."""
    engine = _engine()
    if not engine.get_function_address(build.symbol):
        engine.add_object_file(llvm.ObjectFileRef.from_data(build.code))
        engine.finalize_object()
    return int(engine.get_function_address(build.symbol))
