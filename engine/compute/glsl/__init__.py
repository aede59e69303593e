"""Translates equations from Python into GLSL 4.30. It needs no GL context.

It is a partial evaluator. What is known at translation, such as a column's number or a loop over
three axes, is worked out then. The rest becomes GLSL, with one function for each equation and
each set of argument types. Floats have the precision that they have in a kernel. Whole numbers
have 32 bits in our equations, which are written for that, and 64 in a game's, as on the CPU.
"""

from tuftfx.compute.glsl.shader import Shader
from tuftfx.compute.glsl.values import TranslationError

__all__ = ["Shader", "TranslationError"]
