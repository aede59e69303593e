"""Turns a call of an equation into a compute shader, and its arguments into the shader's inputs.

| Argument | Becomes |
|---|---|
| An int, a float or a float32 | A uniform of 32 bits |
| `Float64` | A uniform of 64 bits |
| A numpy array | A table that the shader can read, uploaded when it changes |
| `OneRow` | The same, in a shader that is specialised for a length of 1 |
| `BufferArray` | A storage block, which it can also change |
| `OptionalArray` | The same or None, in one shader for both |
| `BufferImage` | A `BufferArray`, seen as an image of integers |
| `LocalArray` | An array of each invocation's own |
| Any other tuple or NamedTuple | The same for each item |
| A bool, None, a function or `Constant` | A constant, for which the shader is specialised |
| Anything with a `bind(call)` method | What that returns |
"""

import functools
import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from tuftfx.compute.glsl import Shader
from tuftfx.compute.glsl.memory import ArrayRef, ImageWords, SamplerWords, Words
from tuftfx.compute.glsl.values import DOUBLE, FLOAT, INT, Code, Uniform, Value, tuple_like
from tuftfx.compute.glsl.writer import CodeWriter
from tuftfx.systems.kernels.types import Array

if TYPE_CHECKING:
    from tuftfx.compute.device.buffers import Buffer

GROUP_SIZE = 128  # invocations per work group; GL 4.3 promises 1,024
MAX_BUFFERS = 7  # buffers plus images per call; GL 4.3 promises 8

INVOCATION = Code("invocation", INT)
ROW = "row"
"""The row of a page that its columns are read at. It starts as the invocation's number."""

OVERRIDES: dict[Any, Callable[..., Value]] = {}
"""Every shader's replacements for the few equations that know the CPU's memory layout."""

_MAX_WORDS_IN_REGISTERS = 64  # of an array, in Mesa's AMD drivers
_TABLES = SamplerWords("tables")
_FIRST, _COUNT, _CONSTANTS = range(3)
"""The uniforms that every shader has: the range of invocations, and where its constants start."""


class Constant(NamedTuple):
    """An argument that is compiled into the shader. Each value makes another shader."""

    value: Any

    def bind(self, call: "ShaderCall") -> Value:
        return self.value


class Float64(NamedTuple):
    """An argument that keeps its precision. A shader that uses it needs float64."""

    value: float

    def bind(self, call: "ShaderCall") -> Code:
        call.words += struct.unpack("ii", struct.pack("d", self.value))
        return _uniform_double(len(call.words) - 2)


class Overrides(NamedTuple):
    """An argument that adds `Shader` overrides for this call alone. The equation gets None."""

    overrides: dict[Any, Any]

    def bind(self, call: "ShaderCall") -> None:
        call.overrides |= self.overrides


class OneRow(NamedTuple):
    """An argument: a table of one row, so that the shader's loop over it folds away."""

    table: Array

    def bind(self, call: "ShaderCall") -> Value:
        return call.bind(self.table)._replace(shape=(1,))


class BufferArray(NamedTuple):
    """An argument: a GPU buffer, as an array of `dtype` that the shader can read and write."""

    buffer: "Buffer"
    dtype: np.dtype[Any]

    def bind(self, call: "ShaderCall") -> ArrayRef:
        return ArrayRef(call.buffer(self.buffer), self.dtype, 0, (2**30,))


class OptionalArray(NamedTuple):
    """An argument: a GPU buffer as int32, or None. The shader tests `is None` as it runs.

    `stand_in` is bound in place of None, and must be no other argument of the call.
    """

    buffer: "Buffer | None"
    stand_in: "Buffer"

    def bind(self, call: "ShaderCall") -> "_OptionalRef":
        array = call.bind(BufferArray(self.buffer or self.stand_in, np.dtype("i4")))
        return _OptionalRef(array, call.bind(int(self.buffer is None)))


@dataclass(frozen=True)
class _OptionalRef:
    """What `OptionalArray` is during translation."""

    array: ArrayRef
    is_none: Code

    def get_item(self, out: CodeWriter, key: Value) -> Value:
        return self.array.get_item(out, key)

    def set_item(self, out: CodeWriter, key: Value, value: Value) -> None:
        self.array.set_item(out, key, value)


class BufferImage(NamedTuple):
    """An argument: a GPU buffer, as int32 words that the shader reaches through an image.

    It suits words that neighbouring invocations read side by side, as they do a page's. Software GL
    reads those for all its lanes at once, but a storage block lane by lane. With `in_fours`, a
    texel is four words.
    """

    buffer: "Buffer"
    in_fours: bool = False

    def bind(self, call: "ShaderCall") -> ArrayRef:
        return ArrayRef(call.image(self), np.dtype("i4"), 0, (2**30,))


class LocalArray(NamedTuple):
    """An argument: a scratch array that is private to each invocation.

    A driver keeps a short array in registers, where an index that varies costs a branch for each
    element. So one that `is_indexed_freely` is made long enough to be put in memory.
    """

    dtype: DTypeLike
    shape: tuple[int, ...]
    starts_as_zeros: bool = True
    is_indexed_freely: bool = False

    def bind(self, call: "ShaderCall") -> ArrayRef:
        dtype, name = np.dtype(self.dtype), f"local_{len(call.locals)}"
        words = max(math.ceil(dtype.itemsize * math.prod(self.shape) / 4), 1)
        room = max(words, _MAX_WORDS_IN_REGISTERS + 1) if self.is_indexed_freely else words
        call.locals.append((name, room, words * self.starts_as_zeros))
        return ArrayRef(Words(name), dtype, 0, self.shape)


@functools.lru_cache(1024)
def uniform(index: Value) -> Code:
    """The int32 at `index` in a call's `words`. The shader has them as `ivec4 given[]`."""
    if isinstance(index, Code):
        return Code(f"given[{index.text} >> 2][{index.text} & 3]", INT)
    return Uniform(f"given[{index // 4}].{'xyzw'[index % 4]}", INT)


@functools.cache
def _uniform_double(index: int) -> Code:
    return Code(f"packDouble2x32(uvec2({uniform(index).text}, {uniform(index + 1).text}))", DOUBLE)


class ShaderCall:
    """An equation and its arguments, sorted into the inputs of one dispatch.

    Attributes:
        key: Equal for calls that one shader serves.
        words: The uniforms, as 32-bit integers.
        tables: Each numpy array, as (first word, array). Together they take `table_words`.
        buffers, images: In the order of their binding points.
        locals: Each `LocalArray`, as (name, words, how many of them start as zeros).
        overrides: For the `Shader`. Arguments can add to them.
        wrappers: Objects whose `wrap(shader)` returns the lines before and after the equation.
    """

    def __init__(self, entry: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        self.words = [0, 0, 0]
        self.tables: list[tuple[int, Array]] = []
        self.table_words = 0
        self.buffers: list[Buffer] = []
        self.images: list[BufferImage] = []
        self.locals: list[tuple[str, int, int]] = []
        self.wrappers: list[Any] = []
        self.overrides: dict[Any, Any] = {}
        self._bound: dict[int, ArrayRef] = {}
        self._entry, self._values = entry, self.bind(arguments)
        self.key = (entry, self._values, *self.overrides.items())

    def bind(self, argument: Any) -> Value:
        """Add an argument to the inputs, and return the value that the equation sees for it."""
        if callable(argument) or argument is None:
            return argument
        if hasattr(argument, "bind"):
            return argument.bind(self)
        match argument:
            case tuple():
                return tuple_like(argument, map(self.bind, argument))
            case bool():
                return argument
            case int() | np.integer():
                return self._add_word(argument)
            case np.ndarray():
                return self._bound.get(id(argument)) or self._add_table(argument)
            case float() | np.floating():
                bits = self._add_word(np.float32(argument).view(np.int32))
                return Code(f"intBitsToFloat({bits.text})", FLOAT)
        raise TypeError(f"a shader cannot take {argument!r}")

    def buffer(self, buffer: "Buffer") -> Words:
        """Add a buffer as a storage block, and return the shader's access to it."""
        return Words(f"buffer_{self._binding_among(self.buffers, buffer)}")

    def image(self, image: BufferImage) -> Words:
        """Add an image, and return the shader's access to it."""
        return ImageWords(f"image_{self._binding_among(self.images, image)}")

    def uniform_bytes(self, first: int, count: int) -> bytes:
        """The uniforms for a dispatch of the invocations from `first`, out of `count` in all."""
        words = [first, count, self.table_words, *self.words[3:], *[0] * (-len(self.words) % 4)]
        return np.array(words, np.int64).astype(np.int32).tobytes()

    def translated(self) -> tuple[str, bytes]:
        """The shader's text, and the constants that must follow the tables."""
        constants = ArrayRef(_TABLES, np.dtype("i4"), uniform(_CONSTANTS), ())
        shader = Shader(constants, OVERRIDES | self.overrides)
        block = "layout(std430, binding = {0}) restrict buffer Block{0} {{ uint buffer_{0}[]; }};"
        image = "layout({1}, binding = {0}) restrict uniform uimageBuffer image_{0};"
        formats = ["rgba32ui" if each.in_fours else "r32ui" for each in self.images]
        shader.declarations += [
            f"layout(local_size_x = {GROUP_SIZE}) in;",
            f"uniform ivec4 given[{math.ceil(len(self.words) / 4)}];",
            f"layout(binding = 0) uniform usamplerBuffer {_TABLES.name};",
            *map(block.format, range(len(self.buffers))),
            *(image.format(*each) for each in enumerate(formats)),
            *(f"uint {name}[{words}];" for name, words, _ in self.locals),
            f"int {INVOCATION.text}, {ROW};",
        ]
        out = shader.out
        out.write(
            f"{ROW} = {INVOCATION.text} = {uniform(_FIRST).text} + int(gl_GlobalInvocationID.x);",
            f"if ({INVOCATION.text} >= {uniform(_COUNT).text}) return;",
        )
        for name, _, zeros in self.locals:
            if zeros:
                out.write(f"for (int n = 0; n < {zeros}; n++) {name}[n] = 0u;")
        prologue = out.placeholder()
        shader.call(self._entry, [INVOCATION, *self._values], {})
        for before, after in (each.wrap(shader) for each in self.wrappers):
            prologue += before
            out.write(after)
        return shader.source(), shader.constants

    def _binding_among(self, bound: list[Any], resource: object) -> int:
        """A buffer that is passed twice is declared once, so that no two alias."""
        if resource not in bound:
            bound.append(resource)
        assert len(self.buffers) + len(self.images) <= MAX_BUFFERS
        return bound.index(resource)

    def _add_table(self, array: Array) -> ArrayRef:
        """An array that is passed several times is uploaded once."""
        start, shape = self._add_word(self.table_words), tuple(map(self._add_word, array.shape))
        self.tables.append((self.table_words, array))
        self.table_words += -(-array.nbytes // 4)
        self._bound[id(array)] = ArrayRef(_TABLES, array.dtype, start, shape)
        return self._bound[id(array)]

    def _add_word(self, value: Any) -> Code:
        self.words.append(value)
        return uniform(len(self.words) - 1)
