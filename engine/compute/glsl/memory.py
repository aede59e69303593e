"""Arrays and records. Each is a run of `uint` words with numpy's layout, byte for byte."""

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
    """A GLSL array of `uint`."""

    name: str

    def at(self, place: Value) -> str:
        return f"{self.name}[{text(place, INT)}]"

    def put(self, place: Value, bits: str) -> str:
        return f"{self.at(place)} = {bits};"


class SampledWords(Words):
    def at(self, place: Value) -> str:
        return f"texelFetch({self.name}, {text(place, INT)}).x"

    def put(self, place: Value, bits: str) -> str:
        raise UntranslatableError("a shader cannot change a table that the CPU keeps")


class Texels(Words):
    """An image's."""

    def at(self, place: Value) -> str:
        return f"imageLoad({self.name}, {text(place, INT)}).x"

    def put(self, place: Value, bits: str) -> str:
        return f"imageStore({self.name}, {text(place, INT)}, uvec4({bits}));"


class Place(NamedTuple):
    """A number or a record, `byte` bytes after a word. Only small numbers have a varying `byte`.

    The translator gives any value attributes and items through methods with these names.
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
        """A record is not copied: as in a kernel, it stays a reference."""
        if self.dtype.names:
            return self._replace(word=self._word_number(), byte=self.byte % 4)
        if self.dtype.subdtype:
            if self.byte % 4:
                raise UntranslatableError("an array in a record must start at a multiple of 4")
            element, shape = self.dtype.subdtype
            return Table(self.words, element, self._word_number(), shape)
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
        kind = BOOL if form[0] == "b" else INT
        return out.let(f"{kind.value}({bits})", kind, hint)

    def store(self, out: CodeWriter, value: Value) -> None:
        if self._straddles():
            raise UntranslatableError("a field that a shader changes must start at a multiple of 4")
        form, first = (self.dtype.kind, self.dtype.itemsize), self._word()
        if self.dtype.names:
            if not isinstance(value, Place) or value.dtype != self.dtype or form[1] % 4:
                raise UntranslatableError("a record can only be given another of its type")
            parts = [value._word(nth) for nth in range(form[1] // 4)]
        elif form == ("f", 4):
            parts = [f"floatBitsToUint({text(value, FLOAT)})"]
        elif form == ("f", 8):
            halves = f"unpackDouble2x32({out.let(text(value, DOUBLE), DOUBLE).text})"
            parts = [f"{halves}.x", f"{halves}.y"]
        elif form[1] < 4:
            small = text(value, BOOL if form[0] == "b" else INT)
            parts = [f"bitfieldInsert({first}, uint({small}), {self._bit_field()})"]
        else:
            whole = out.let(text(value, INT), INT).text
            parts = [f"uint({whole})", f"uint({whole} >> 31)"][: form[1] // 4]
        out.write(*(self.words.put(self._word_number(n), part) for n, part in enumerate(parts)))

    def _field(self, name: str) -> "Place":
        field = self.dtype.fields.get(name) if self.dtype.fields else None
        if field is None:
            raise UntranslatableError(f"the record has no field {name!r}")
        return self._replace(dtype=field[0], byte=self.byte + field[1])

    def _word_number(self, later: int = 0) -> Value:
        return binary(ast.Add, self.word, binary(ast.Add, binary(ast.RShift, self.byte, 2), later))

    def _word(self, later: int = 0) -> str:
        word = self.words.at(self._word_number(later))
        if not self._straddles():
            return word
        shift, following = 8 * (self.byte % 4), self.words.at(self._word_number(later + 1))
        return f"({word} >> {shift} | {following} << {32 - shift})"

    def _straddles(self) -> bool:
        """numpy packs some records, so that a field can lie across two words."""
        return self.dtype.itemsize >= 4 and self.byte % 4 != 0

    def _bit_field(self) -> str:
        first = binary(ast.Mult, binary(ast.BitAnd, self.byte, 3), 8)
        return f"{text(first, INT)}, {8 * self.dtype.itemsize}"


class Table(NamedTuple):
    """An array that starts at a word. Its elements are `stride` places apart."""

    words: Words
    dtype: np.dtype[Any]
    start: Value
    shape: tuple[Value, ...]
    stride: int = 1

    def get_length(self) -> Value:
        return self.shape[0]

    def get_item(self, out: CodeWriter, key: Value) -> Value:
        return self._place(out, key).load(out)

    def set_item(self, out: CodeWriter, key: Value, value: Value) -> None:
        self._place(out, key).store(out, value)

    def window(self, out: CodeWriter, start: Value, count: Value, dtype: type) -> "Table":
        word = out.settled(binary(ast.Add, self.start, binary(ast.Mult, start, self.stride)))
        return Table(self.words, np.dtype(dtype), word, (count,), self.stride)

    def _place(self, out: CodeWriter, key: Value) -> Place:
        keys, size = key if isinstance(key, tuple) else (key,), self.dtype.itemsize
        if len(keys) != len(self.shape):
            raise UntranslatableError(f"the array needs {len(self.shape)} indices")
        nth = keys[0]
        for length, later in zip(self.shape[1:], keys[1:], strict=True):
            nth = binary(ast.Add, binary(ast.Mult, nth, length), later)
        if size % 4:
            if self.dtype.names and isinstance(nth, Code):
                raise UntranslatableError("a record's size must be a multiple of 4 bytes")
            return Place(self.words, self.dtype, self.start, binary(ast.Mult, nth, size))
        offset = binary(ast.Mult, nth, size // 4 * self.stride)
        return Place(self.words, self.dtype, out.settled(binary(ast.Add, self.start, offset), "at"))
