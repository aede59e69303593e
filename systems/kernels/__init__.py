"""The kernel layer: compiles the plain Python functions of the hot loops to machine code.

An *equation* is a small function that kernels call, and is inlined into them. A *routine* is a
large one, which is not inlined. A *kernel* is a loop that Python calls; its annotations are its one
signature. Three rules hold inside all of them:

- A float literal is float32, as in GLSL. A module-level Python float is float64.
- Nothing allocates: scratch space is an argument.
- Nothing checks bounds: every index comes from a table that validated data filled.

To write one, you need `registry` (the decorators), `types` (annotations and casts), `primitives`
(vectors, SIMD lanes and other intrinsics) and perhaps `threads` (a parallel for).

The rest gives kernels their code. `loader` first tries `native`, the prebuilt shared library, whose
`manifest` says whether it fits. For what is left it asks `builds`, which reads `cache`, keyed by
`fingerprint`, or else runs `compiler/`. Last, `calling` makes a Python function of each entry
point, which reads objects as `layout` describes them.
"""

from tuftfx.systems.kernels.loader import load_kernels, load_unlisted
from tuftfx.systems.kernels.registry import equation, kernel, routine

__all__ = ["equation", "kernel", "load_kernels", "load_unlisted", "routine"]
