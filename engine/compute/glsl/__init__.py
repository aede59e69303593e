"""Translates equations from Python into GLSL 4.30. It needs no GL context.

It is a partial evaluator. What is known at translation, such as a column's number or a loop over
three axes, is folded then. The rest becomes GLSL, with one function for each *specialisation*: an
equation, with its arguments' types and constant values. Floats have the precision that they have in
a kernel. Integers have 32 bits in our equations, which are written for that, and 64 in a user's
`Formula`, as on the CPU.

From the top down:

| Module | Job |
|---|---|
| `shader` | `Shader`, the way in: resolves calls, and specialises each equation |
| `statements` | Control flow and assignment, in SSA form |
| `expressions` | One method for each kind of expression in Python's syntax tree |
| `intrinsics`, `operators` | Lower built-in functions and operators, or fold their constants |
| `narrowing` | Runs an equation in float32, though it is written in float64 |
| `subroutines` | Makes real calls, where a driver would inline them |
| `call_stack` | The memory that those calls use |
| `functions`, `liveness` | A GLSL function, what it calls, and which variables it needs where |
| `memory` | Loads and stores of arrays and records |
| `writer` | Writes lines, and names their variables |
| `lines` | Merges and drops variables, and joins the lines into text |
| `values` | Values, types, promotion and conversion |

The `.glsl` files are a prelude for every shader. They give Python's meaning to what GLSL lacks or
leaves undefined.
"""

from tuftfx.compute.glsl.call_stack import KEEP_STACK_IN_MEMORY
from tuftfx.compute.glsl.narrowing import IN_FLOAT32, uses_float64
from tuftfx.compute.glsl.shader import Shader
from tuftfx.compute.glsl.subroutines import AS_SUBROUTINE
from tuftfx.compute.glsl.values import TranslationError

__all__ = [
    "AS_SUBROUTINE",
    "IN_FLOAT32",
    "KEEP_STACK_IN_MEMORY",
    "Shader",
    "TranslationError",
    "uses_float64",
]
