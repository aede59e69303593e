"""The kernel layer: plain Python functions, listed here and compiled by numba on first use.

An *equation* is a small function that kernels call, and is inlined into them. A *kernel* is a
loop that Python calls; its annotations are its one signature. Three rules hold inside both:

- A float literal is float32, as in GLSL. A module-level Python float is float64.
- Nothing allocates: scratch space is an argument.
- Nothing checks bounds: every index comes from a table that validated data filled.
"""

from tuftfx.systems.kernels.loader import load_kernels
from tuftfx.systems.kernels.registry import equation, kernel, routine

__all__ = ["equation", "kernel", "load_kernels", "routine"]
