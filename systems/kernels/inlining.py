"""Makes equations callable from kernels, as LLVM functions that are optimised only once inlined.

numba's `register_jitable` does the same job, but it optimises each function and generates its
machine code again at every level of nesting, which doubles the time of a cold compile.
"""

import functools
import inspect
from types import FunctionType
from typing import Any

from numba import types
from numba.core import codegen, compiler, utils
from numba.core.registry import cpu_target
from numba.core.typing import signature, templates
from numba.extending import lower_builtin


class _LinkOnlyLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def declare(function: FunctionType, body: FunctionType) -> None:
    """Let compiled code call `function`, and get `body`, compiled for each set of types."""

    @functools.cache
    def compiled(arguments: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.forceinline, flags.nrt, flags.error_model = True, False, "numpy"
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _LinkOnlyLibrary(target.codegen(), body.__qualname__)
        return compiler.compile_extra(typing, target, body, arguments, None, flags, {}, library)

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            bound = inspect.signature(body).bind(*arguments, **keywords)
            plain = tuple(map(types.unliteral, bound.args))
            result = signature(compiled(plain).signature.return_type, *plain)
            return result.replace(pysig=utils.pysignature(body))

    def lower(context: Any, builder: Any, call: Any, values: Any) -> Any:
        callee = compiled(call.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, call, values)

    templates.infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(lower)
