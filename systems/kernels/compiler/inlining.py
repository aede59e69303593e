"""Makes equations callable from kernels, as LLVM functions that are optimised only once inlined.

numba's `register_jitable` does the same job, but it optimises each function and generates its
machine code again at every level of nesting, which doubles the time of a cold compile.
"""

import functools
import inspect
from types import FunctionType
from typing import Any

from numba import typeof, types
from numba.core import codegen, compiler, utils
from numba.core.registry import cpu_target
from numba.core.typing import signature, templates
from numba.extending import lower_builtin

from tuftfx.systems.kernels.registry import ROUTINES

# These serve array expressions, closures, parallel loops and `with`, which kernels do not have.
_SKIPPED_PASSES = {
    "DumpParforDiagnostics", "InlineClosureLikes", "NopythonRewrites", "WithLifting",
    "LiteralUnroll", "FindLiterallyCalls", "LiteralPropagationSubPipelinePass",
}  # fmt: skip


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    """numba's nopython pipeline, less the passes that kernels have no use for."""

    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [p for p in manager.passes if p[0].__name__ not in _SKIPPED_PASSES]
        manager.finalize()
        return [manager]


class _UnlinkedLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """One function's LLVM code as numba wrote it, and the libraries that it calls."""

    is_routine = False

    def add_ir_module(self, module: Any) -> None:
        if self.is_routine:  # here, because llvmlite 0.45 cannot mark a function once it is parsed
            next(each for each in module.functions if each.blocks).attributes.add("noinline")
        super().add_ir_module(module)

    def add_llvm_module(self, module: Any) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True


def translate(body: FunctionType, arguments: tuple[Any, ...], *, attribute: str = "") -> Any:
    """Infer types in `body` for these argument types, and lower it to unoptimised LLVM IR.

    `attribute` says whether LLVM is to inline it. It returns numba's `CompileResult`, which
    has no machine code.
    """
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    # Without numba's runtime a kernel cannot allocate, and a slice costs no reference count.
    flags.nrt, flags.error_model = False, "numpy"
    flags.forceinline = attribute == "alwaysinline"
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _UnlinkedLibrary(target.codegen(), body.__qualname__)
    library.is_routine = attribute == "noinline"
    return compiler.compile_extra(
        typing, target, body, arguments, None, flags, {}, library, _Pipeline
    )


def link(module: Any, library: Any) -> None:
    """Add a library's code to an LLVM module, and all the code that it calls, once each."""
    reached = [library]
    for unit in reached:
        if isinstance(unit, _UnlinkedLibrary):  # numba's own functions come linked
            reached += [lib for lib in dict.fromkeys(unit._linking_libraries) if lib not in reached]
        module.link_in(unit._get_module_for_linking(), preserve=True)


def declare(function: FunctionType, body: FunctionType) -> None:
    """Let compiled code call `function`: it gets `body`, specialised for its argument types."""
    # Left to itself, LLVM would inline a routine's lone call, and its loops would lose registers.
    attribute = "noinline" if function in ROUTINES else "alwaysinline"
    specialise = functools.cache(functools.partial(translate, body, attribute=attribute))

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            bound = inspect.signature(body).bind(*arguments, **keywords)
            bound.apply_defaults()
            given = (a if isinstance(a, types.Type) else typeof(a) for a in bound.args)
            plain = tuple(map(types.unliteral, given))
            result = signature(specialise(plain).signature.return_type, *plain)
            return result.replace(pysig=utils.pysignature(body))

    def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
        callee = specialise(call.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, call, values)

    templates.infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(lower)
