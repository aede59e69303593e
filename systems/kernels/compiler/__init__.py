"""Turns a kernel into machine code. Nothing else imports numba or llvmlite.

`frontend` drives it. numba infers types and emits unoptimised LLVM IR, one function at a time:
`inlining` teaches it to call equations, and `lowering` teaches it the primitives. `entry` adds the
entry point that Python calls. `machine` then optimises the whole kernel once, and emits and loads
its object code. That module needs no numba, so a warm start imports it alone. `requirement` says
which versions of numba will do.

In this package `ty` is a numba or an LLVM type, and `Any` is an object of either library.
"""
