"""The back end of `World(backend="gl")`, on OpenGL compute shaders. It has no physics of its own.

The CPU keeps all that is decided once: schedules, births, and each particle's first step. Then
the particle moves to a page of GPU memory, where every invocation of a compute shader sees a pool
of one row, and runs the CPU's own kernels on it.

`glsl/` translates kernels, `device/` runs shaders, `simulation/` steps and `draw/` draws.
"""
