"""Loads and stores of arrays and records, which are `uint` words in numpy's layout.

The translator gives attributes, items and a length to any value that has the methods
`get_attribute`, `set_attribute`, `get_item`, `set_item` or `get_length`. The classes here do, and
so can a back end's own.
"""

import ast
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tuftfx.compute.glsl.operators import binary
from tuftfx.compute.glsl.values import (
    BOOL,
    DOUBLE,
    FLOAT,
    INT,
    UINT,
    Code,
    UntranslatableError,
    Value,
    text,
)
from tuftfx.compute.glsl.writer import CodeWriter


@dataclass(frozen=True)
class Words:
    """Storage that is a GLSL array of `uint`. Subclasses reach other kinds of storage."""

    name: str

    def at(self, index: Value) -> str:
        """GLSL that reads one word."""
        return f"{self.name}[{text(index, INT)}]"

    def put(self, index: Value, bits: str) -> str:
        """A GLSL statement that writes one word."""
        return f"{self.at(index)} = {bits};"


class SamplerWords(Words):
    """The words of a read-only buffer texture."""

    def at(self, index: Value) -> str:
        return f"texelFetch({self.name}, {text(index, INT)}).x"

    def put(self, index: Value, bits: str) -> str:
        raise UntranslatableError("a shader cannot change a table that the CPU keeps")


class ImageWords(Words):
    """The words of a buffer image, which a shader can read and write."""

    def at(self, index: Value) -> str:
        return f"imageLoad({self.name}, {text(index, INT)}).x"

    def put(self, index: Value, bits: str) -> str:
        return f"imageStore({self.name}, {text(index, INT)}, uvec4({bits}));"


class ElementRef(NamedTuple):
    """A reference to a number or a record, which lies `byte` bytes after the word `word`.

    `byte` is a constant, except in an array of numbers that are smaller than a word.
    """

    words: Words
    dtype: np.dtype[Any]
    word: Value
    byte: Value = 0

    def get_attribute(self, out: CodeWriter, name: str) -> Value:
        return self._field(name).load(out, name)

    def set_attribute(self, out: CodeWriter, name: str, value: Value) -> None:
        self._field(name).store(out, value)

    def load(self, out: CodeWriter, hint: str = "t") -> Value:
        """Read a number. As in a kernel, a record or an array stays a reference."""
        if self.dtype.names:
            return self._replace(word=self._word_index(), byte=self.byte % 4)
        if self.dtype.subdtype:
            if self.byte % 4:
                raise UntranslatableError("an array in a record must start at a multiple of 4")
            element, shape = self.dtype.subdtype
            return ArrayRef(self.words, element, self._word_index(), shape)
        form, bits = (self.dtype.kind, self.dtype.itemsize), self._word()
        if form == ("f", 4):
            return out.let(f"uintBitsToFloat({bits})", FLOAT, hint)
        if form == ("f", 8):
            return out.let(f"packDouble2x32(uvec2({bits}, {self._word(1)}))", DOUBLE, hint)
        if form == ("u", 4):
            return out.let(bits, UINT, hint)
        if self.dtype.itemsize < 4:
            bits = f"{'int' if form[0] == 'i' else 'uint'}({bits})"
            bits = f"bitfieldExtract({bits}, {self._bit_field()})"
        ty = BOOL if form[0] == "b" else INT
        return out.let(f"{ty.value}({bits})", ty, hint)

    def store(self, out: CodeWriter, value: Value) -> None:
        """Write a number, or copy another record of the same dtype."""
        if self._straddles():
            raise UntranslatableError("a field that a shader changes must start at a multiple of 4")
        form, first = (self.dtype.kind, self.dtype.itemsize), self._word()
        if self.dtype.names:
            if not isinstance(value, ElementRef) or value.dtype != self.dtype or form[1] % 4:
                raise UntranslatableError("a record can only be given another of its type")
            parts = [value._word(index) for index in range(form[1] // 4)]
        elif form == ("f", 4):
            parts = [f"floatBitsToUint({text(value, FLOAT)})"]
        elif form == ("f", 8):
            halves = f"unpackDouble2x32({out.let(text(value, DOUBLE), DOUBLE).text})"
            parts = [f"{halves}.x", f"{halves}.y"]
        elif form[1] < 4:
            small = text(value, BOOL if form[0] == "b" else INT)
            parts = [f"bitfieldInsert({first}, uint({small}), {self._bit_field()})"]
        else:
            integer = out.let(text(value, INT), INT).text
            parts = [f"uint({integer})", f"uint({integer} >> 31)"][: form[1] // 4]
        out.write(*(self.words.put(self._word_index(n), part) for n, part in enumerate(parts)))

    def _field(self, name: str) -> "ElementRef":
        field = self.dtype.fields.get(name) if self.dtype.fields else None
        if field is None:
            raise UntranslatableError(f"the record has no field {name!r}")
        return self._replace(dtype=field[0], byte=self.byte + field[1])

    def _word_index(self, offset: int = 0) -> Value:
        return binary(ast.Add, self.word, binary(ast.Add, binary(ast.RShift, self.byte, 2), offset))

    def _word(self, offset: int = 0) -> str:
        """GLSL for the 32 bits that start `offset` words after the element does."""
        word = self.words.at(self._word_index(offset))
        if not self._straddles():
            return word
        shift, following = 8 * (self.byte % 4), self.words.at(self._word_index(offset + 1))
        return f"({word} >> {shift} | {following} << {32 - shift})"

    def _straddles(self) -> bool:
        """numpy packs some records, so that a field can lie across two words."""
        return self.dtype.itemsize >= 4 and self.byte % 4 != 0

    def _bit_field(self) -> str:
        """The offset and the width of a small number within its word, as GLSL arguments."""
        first = binary(ast.Mult, binary(ast.BitAnd, self.byte, 3), 8)
        return f"{text(first, INT)}, {8 * self.dtype.itemsize}"


class ArrayRef(NamedTuple):
    """A reference to an array that begins at the word `start`.

    With a `stride` of n, it has only every nth element of the storage.
    """

    words: Words
    dtype: np.dtype[Any]
    start: Value
    shape: tuple[Value, ...]
    stride: int = 1

    def get_length(self) -> Value:
        return self.shape[0]

    def get_item(self, out: CodeWriter, key: Value) -> Value:
        return self._element(out, key).load(out)

    def set_item(self, out: CodeWriter, key: Value, value: Value) -> None:
        self._element(out, key).store(out, value)

    def view(self, out: CodeWriter, start: Value, count: Value, dtype: type) -> "ArrayRef":
        """Part of an array of 32-bit values, as the primitives `int_view` and `float_view` give."""
        word = out.materialise(binary(ast.Add, self.start, binary(ast.Mult, start, self.stride)))
        return ArrayRef(self.words, np.dtype(dtype), word, (count,), self.stride)

    def _element(self, out: CodeWriter, key: Value) -> ElementRef:
        keys, size = key if isinstance(key, tuple) else (key,), self.dtype.itemsize
        if len(keys) != len(self.shape):
            raise UntranslatableError(f"the array needs {len(self.shape)} indices")
        index = 0 if self.shape[0] == 1 else keys[0]  # a constant index is far cheaper
        for length, inner in zip(self.shape[1:], keys[1:], strict=True):
            index = binary(ast.Add, binary(ast.Mult, index, length), inner)
        if size % 4:
            if self.dtype.names and isinstance(index, Code):
                raise UntranslatableError("a record's size must be a multiple of 4 bytes")
            return ElementRef(self.words, self.dtype, self.start, binary(ast.Mult, index, size))
        word = binary(ast.Add, self.start, binary(ast.Mult, index, size // 4 * self.stride))
        return ElementRef(self.words, self.dtype, out.materialise(word, "at"))
