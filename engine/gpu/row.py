"""A pool of one row, which is what each invocation of a shader sees of a page.

A kernel that loops over blocks and rows then has nothing left to loop over. Only the handful of
equations that know the pool's layout need stand-ins.
"""

import ast
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tuftfx.gpu.calls import ROW, STAND_INS, Call, uniform
from tuftfx.gpu.glsl import Shader
from tuftfx.gpu.glsl.memory import Words
from tuftfx.gpu.glsl.operators import binary
from tuftfx.gpu.glsl.values import BOOL, FLOAT, INT, Code, UntranslatableError, Value, text
from tuftfx.gpu.glsl.writer import Lines, Writer
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage import pool as p

_HEADER = {p.FIRST: 0, p.ROWS: 1, p.NEWBORN: 1}


class Layout(NamedTuple):
    """`words` has each stored column's start or else its single value, and then a bit for each."""

    stored: frozenset[int]
    words: list[int]

    @staticmethod
    def of(starts: dict[int, int], singles: dict[int, int]) -> "Layout":
        mask = sum(1 << column for column in starts)
        words = [starts.get(column, singles.get(column, 0)) for column in range(c.COUNT)]
        return Layout(
            frozenset(starts), words + [mask >> n & 2**32 - 1 for n in range(0, c.COUNT, 32)]
        )


@dataclass(frozen=True)
class Rows:
    """An argument: a page's rows, as a pool for each invocation.

    If `held`, the row is loaded once and stored once, however many kernels work on it, but the
    shader is made for one set of stored columns. That suits a small shader that every row runs.
    """

    buffer: Any
    layout: Layout
    dims: int
    now: int
    held: bool = False

    def bind(self, call: Call) -> "Row":
        page, now, first = call.image(self.buffer), call.bind(self.now), len(call.words)
        call.words += self.layout.words
        if not self.held:
            return Row(page, first, now, call.bind(self.dims))
        call.frames.append(row := HeldRow(page, first, now, self.dims, self.layout.stored))
        return row


@dataclass(frozen=True)
class Row:
    page: Words
    layout: int
    now: Code
    dims: Value

    def get_item(self, out: Writer, key: Value) -> Value:
        header = _HEADER | {p.NOW: self.now, p.DIMS: self.dims}
        if key not in header:
            raise UntranslatableError("a shader reaches the pool only by its columns")
        return header[key]

    def is_stored(self, column: Value) -> Value:
        mask, bit = self._word(binary(ast.Add, c.COUNT, binary(ast.RShift, column, 5))), column
        return Code(f"(({mask} >> ({text(bit, INT)} & 31) & 1) != 0)", BOOL)

    def load(self, out: Writer, column: Value) -> Code:
        stored, single = self.is_stored(column).text, self._word(column)
        return out.let(f"{stored} ? {self._read(column)} : {single}", INT)

    def store(self, out: Writer, column: Value, bits: str) -> None:
        out.write(f"if {self.is_stored(column).text} {self._write(column, bits)}")

    def _word(self, place: Value) -> str:
        return uniform(binary(ast.Add, self.layout, place)).text

    def _read(self, column: Value) -> str:
        return f"int({self.page.at(self._cell(column))})"

    def _write(self, column: Value, bits: str) -> str:
        return self.page.put(self._cell(column), f"uint({bits})")

    def _cell(self, column: Value) -> Code:
        return Code(f"{self._word(column)} + {ROW}", INT)


@dataclass(frozen=True)
class HeldRow(Row):
    stored: frozenset[int]
    changed: dict[int, bool] = field(default_factory=dict, compare=False)

    def is_stored(self, column: Value) -> Value:
        if isinstance(column, Code):
            raise UntranslatableError("which column it is must be known at translation")
        return column in self.stored

    def load(self, out: Writer, column: Value) -> Code:
        if not self.is_stored(column):
            return Code(self._word(column), INT)
        return out.let(self._variable(column, changes=False), INT)

    def store(self, out: Writer, column: Value, bits: str) -> None:
        if self.is_stored(column):
            out.write(f"{self._variable(column, changes=True)} = {bits};")

    def frame(self, shader: Shader) -> tuple[Lines, Lines]:
        used = sorted(self.changed)
        shader.declarations += [f"int column_{n};  // {c.NAMES[n]}" for n in used]
        loads = [f"column_{n} = {self._read(n)};" for n in used]
        return loads, [self._write(n, f"column_{n}") for n in used if self.changed[n]]

    def _variable(self, column: Value, *, changes: bool) -> str:
        self.changed[column] = changes or self.changed.get(column, False)
        return f"column_{column}"


class _Column(NamedTuple):
    """What `ints` and `floats` give."""

    pool: Row
    column: Value
    holds_floats: bool = False

    def get_length(self) -> int:
        return 1

    def get_item(self, out: Writer, row: Value) -> Code:
        bits = self.pool.load(out, self.column)
        return Code(f"intBitsToFloat({bits.text})", FLOAT) if self.holds_floats else bits

    def set_item(self, out: Writer, row: Value, value: Value) -> None:
        bits = f"floatBitsToInt({text(value, FLOAT)})" if self.holds_floats else text(value, INT)
        self.pool.store(out, self.column, bits)


def look_at(row: int) -> None:
    """In a shader, make the pool's one row another of the page's. It must not be held."""


STAND_INS.update({
    look_at: lambda out, row: out.write(f"{ROW} = {text(row, INT)};"),
    p.is_stored: lambda out, pool, column: pool.is_stored(column),
    p.ints: lambda out, pool, column, start, count: _Column(pool, column),
    p.floats: lambda out, pool, column, start, count: _Column(pool, column, holds_floats=True),
    p.get_int: lambda out, pool, column, row: _Column(pool, column).get_item(out, row),
    p.put_int: lambda out, pool, column, row, bits: _Column(pool, column).set_item(out, row, bits),
    p.list_death: lambda out, pool, row: None,  # the ledger's census finds early deaths
})  # fmt: skip
