"""Turns a call of an equation into a compute shader, and its arguments into the shader's inputs.

| Argument | Becomes |
|---|---|
| An int, a float or a float32 | A uniform |
| A numpy array | A table that the shader can read, uploaded when it changes |
| `OneRow` | The same, in a shader that is made for that length |
| `Resident` | A buffer that it can also change |
| `Image` | The same, seen as an image of whole numbers |
| `Local` | An array of each invocation's own |
| A tuple | The same for each item |
| A bool, None, a function or `Constant` | A constant, for which the shader is made |
| Anything else | What its `bind(call)` returns |
"""

import functools
import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from tuftfx.compute.glsl import Shader
from tuftfx.compute.glsl.memory import SampledWords, Table, Texels, Words
from tuftfx.compute.glsl.values import DOUBLE, FLOAT, INT, Code, Value, rebuilt
from tuftfx.systems.kernels.types import Array

GROUP_SIZE = 128
MAX_BUFFERS = 7
"""With images. Both are within what OpenGL 4.3 promises, which is 1,024 and 8."""

INVOCATION = Code("invocation", INT)
ROW = "row"
"""The row of a page that its columns are read at. It starts as the invocation's number."""

OVERRIDES: dict[Any, Callable[..., Value]] = {}
"""What takes the place of the few equations that know where the CPU keeps things."""

_TABLES = SampledWords("tables")
_FIRST, _COUNT, _CONSTANTS = range(3)


@dataclass(frozen=True)
class Constant:
    value: Any

    def bind(self, call: "Call") -> Value:
        return self.value


@dataclass(frozen=True)
class Overrides:
    """Stand-ins for this call alone. The equation gets None for it."""

    overrides: dict[Any, Any]

    def bind(self, call: "Call") -> None:
        call.overrides |= self.overrides


@dataclass(frozen=True)
class OneRow:
    table: Array

    def bind(self, call: "Call") -> Value:
        return call.bind(self.table)._replace(shape=(1,))


@dataclass(frozen=True)
class Resident:
    buffer: Any
    dtype: np.dtype[Any]

    def bind(self, call: "Call") -> Table:
        return Table(call.buffer(self.buffer), self.dtype, 0, (2**30,))


@dataclass(frozen=True)
class Image:
    """For words that neighbouring invocations read side by side, as they do a page's.

    Software GL reads those for all its lanes at once, but a storage block lane by lane.
    With `in_fours`, a texel is four words.
    """

    buffer: Any
    in_fours: bool = False

    def bind(self, call: "Call") -> Table:
        return Table(call.image(self), np.dtype("i4"), 0, (2**30,))


@dataclass(frozen=True)
class Local:
    dtype: DTypeLike
    shape: tuple[int, ...]
    starts_as_zeros: bool = True

    def bind(self, call: "Call") -> Table:
        dtype, name = np.dtype(self.dtype), f"local_{len(call.locals)}"
        words = max(math.ceil(dtype.itemsize * math.prod(self.shape) / 4), 1)
        call.locals.append((name, words, self.starts_as_zeros))
        return Table(Words(name), dtype, 0, self.shape)


@functools.lru_cache(1024)
def uniform(place: Value) -> Code:
    if isinstance(place, Code):
        return Code(f"given[{place.text} >> 2][{place.text} & 3]", INT)
    return Code(f"given[{place // 4}].{'xyzw'[place % 4]}", INT)


@functools.cache
def _uniform_double(place: int) -> Code:
    return Code(f"packDouble2x32(uvec2({uniform(place).text}, {uniform(place + 1).text}))", DOUBLE)


class Call:
    """An equation and its arguments, as one dispatch needs them.

    Attributes:
        key: Equal for calls that one shader serves.
        tables: Each array, after the word that it starts at.
        overrides: Arguments can add to them.
        frames: Objects whose `frame(shader)` returns the lines before and after the equation.
    """

    def __init__(self, entry: Callable[..., None], arguments: tuple[Any, ...]) -> None:
        self.words = [0, 0, 0]
        self.tables: list[tuple[int, Array]] = []
        self.table_words = 0
        self.buffers: list[Any] = []
        self.images: list[Image] = []
        self.locals: list[tuple[str, int, bool]] = []
        self.frames: list[Any] = []
        self.overrides: dict[Any, Any] = {}
        self._bound: dict[int, Table] = {}
        self._entry, self._values = entry, self.bind(arguments)
        self.key = (entry, self._values, *self.overrides.items())

    def bind(self, argument: Any) -> Value:
        if callable(argument) or argument is None:
            return argument
        if hasattr(argument, "bind"):
            return argument.bind(self)
        match argument:
            case tuple():
                return rebuilt(argument, map(self.bind, argument))
            case bool():
                return argument
            case int() | np.integer():
                return self._word(argument)
            case np.ndarray():
                return self._bound.get(id(argument)) or self._table(argument)
            case np.floating() if argument.itemsize == 4:
                return Code(f"intBitsToFloat({self._word(argument.view(np.int32)).text})", FLOAT)
            case float():
                self.words += struct.unpack("ii", struct.pack("d", argument))
                return _uniform_double(len(self.words) - 2)
        raise TypeError(f"a shader cannot take {argument!r}")

    def buffer(self, buffer: Any) -> Words:
        return Words(f"buffer_{self._place_among(self.buffers, buffer)}")

    def image(self, image: Image) -> Words:
        return Texels(f"image_{self._place_among(self.images, image)}")

    def given(self, first: int, count: int) -> bytes:
        words = [first, count, self.table_words, *self.words[3:], *[0] * (-len(self.words) % 4)]
        return np.array(words, np.int64).astype(np.int32).tobytes()

    def translated(self) -> tuple[str, bytes]:
        """The shader's text, and the constants that must follow the tables."""
        shader = Shader(
            Table(_TABLES, np.dtype("i4"), uniform(_CONSTANTS), ()), OVERRIDES | self.overrides
        )
        block = "layout(std430, binding = {0}) restrict buffer Block{0} {{ uint buffer_{0}[]; }};"
        image = "layout({1}, binding = {0}) restrict uniform uimageBuffer image_{0};"
        forms = ["rgba32ui" if each.in_fours else "r32ui" for each in self.images]
        shader.declarations += [
            f"layout(local_size_x = {GROUP_SIZE}) in;",
            f"uniform ivec4 given[{math.ceil(len(self.words) / 4)}];",
            f"layout(binding = 0) uniform usamplerBuffer {_TABLES.name};",
            *map(block.format, range(len(self.buffers))),
            *(image.format(*each) for each in enumerate(forms)),
            *(f"uint {name}[{words}];" for name, words, _ in self.locals),
            f"int {INVOCATION.text}, {ROW};",
        ]
        out = shader.out
        out.write(
            f"{ROW} = {INVOCATION.text} = {uniform(_FIRST).text} + int(gl_GlobalInvocationID.x);",
            f"if ({INVOCATION.text} >= {uniform(_COUNT).text}) return;",
            *(
                f"for (int n = 0; n < {size}; n++) {name}[n] = 0u;"
                for name, size, is_zeroed in self.locals
                if is_zeroed
            ),
        )
        opening = out.hole()
        shader.call(self._entry, [INVOCATION, *self._values], {})
        for before, after in (each.frame(shader) for each in self.frames):
            opening += before
            out.write(after)
        return shader.source(), shader.constants

    def _place_among(self, others: list[Any], buffer: Any) -> int:
        """A buffer that is given twice is declared once, so that no two overlap."""
        if buffer not in others:
            others.append(buffer)
        assert len(self.buffers) + len(self.images) <= MAX_BUFFERS
        return others.index(buffer)

    def _table(self, array: Array) -> Table:
        """One that is given to several kernels is sent once."""
        start, shape = self._word(self.table_words), tuple(map(self._word, array.shape))
        self.tables.append((self.table_words, array))
        self.table_words += -(-array.nbytes // 4)
        self._bound[id(array)] = Table(_TABLES, array.dtype, start, shape)
        return self._bound[id(array)]

    def _word(self, value: Any) -> Code:
        self.words.append(value)
        return uniform(len(self.words) - 1)
