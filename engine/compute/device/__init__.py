"""Buffers and compute shaders in one GL context. Nothing here knows about particles.

`device.Device.run` is the way in: it runs an equation as a compute shader. `calls` turns the
arguments into the shader's inputs, and has `glsl/` translate the equation. `tables` uploads those
that are numpy arrays, and `bindings` binds them all, and later restores the host's bindings.

`buffers` is GPU memory, `hidden_context` serves a program that has no GL context, and `sort` has a
prefix sum and a radix sort.
"""
