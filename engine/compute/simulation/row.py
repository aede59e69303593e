"""Shows each invocation of a shader a page as a pool of one row, so that CPU kernels run on it.

A kernel that loops over blocks and rows then has nothing left to loop over. Only the handful of
equations that know the pool's layout need overrides.
"""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from tuftfx.compute.device.buffers import Buffer
from tuftfx.compute.device.calls import OVERRIDES, ROW, BufferImage, ShaderCall, uniform
from tuftfx.compute.glsl import Shader
from tuftfx.compute.glsl.lines import Lines
from tuftfx.compute.glsl.memory import Words
from tuftfx.compute.glsl.operators import binary
from tuftfx.compute.glsl.values import BOOL, FLOAT, INT, Code, UntranslatableError, Value, text
from tuftfx.compute.glsl.writer import CodeWriter
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage import pool as p

SWAPPED_COLUMNS = {c.POSITION + n: c.PREVIOUS + n for n in range(3)}
SWAPPED_COLUMNS |= {previous: position for position, previous in SWAPPED_COLUMNS.items()}

_HEADER = {p.FIRST: 0, p.ROWS: 1, p.NEWBORN: 1}
SELDOM_STEPPED = frozenset((
    c.LIFE, c.ID, c.ID + 1, c.KEY, c.EFFECT, c.SOURCE, c.SIZE, c.END_SIZE, c.COLOR, c.END_COLOR,
    c.OPACITY, c.ROTATION, c.BOUNCE, c.STRETCH, c.FRAME, c.FRAME_TIME,
    *range(c.BURST_POSITION, c.GENERATOR_STATE),
))  # fmt: skip
"""Every shader asks as it runs whether these are stored. So a tint, say, needs no new shader."""


class PageLayout(NamedTuple):
    """Where a page's columns are, as uniforms.

    `words` has each stored column's start or else its single value, and then a bit for each.
    `stored` has the stored columns that a shader can be specialised for.
    """

    stored: frozenset[int]
    words: list[int]

    @staticmethod
    def of(starts: dict[int, int], singles: dict[int, int]) -> "PageLayout":
        mask = sum(1 << column for column in starts)
        words = [starts.get(column, singles.get(column, 0)) for column in range(c.COUNT)]
        words += [mask >> n & 2**32 - 1 for n in range(0, c.COUNT, 32)]
        return PageLayout(frozenset(starts) - SELDOM_STEPPED, words)

    def moved(self, starts: dict[int, int]) -> "PageLayout":
        """The same layout, with new starts for its stored columns."""
        words = self.words.copy()
        for column, start in starts.items():
            words[column] = start
        return PageLayout(self.stored, words)


@dataclass(frozen=True)
class Rows:
    """A shader argument: a page's rows, one for each invocation."""

    buffer: Buffer
    layout: PageLayout
    dims: int
    now: int

    def bind(self, call: ShaderCall) -> "Row":
        page, first = call.image(BufferImage(self.buffer)), len(call.words)
        call.words += self.layout.words
        return Row(page, first, call.bind(self.now), call.bind(self.dims))


@dataclass(frozen=True)
class SpecialisedRows(Rows):
    """As `Rows`, in a shader that is made for one set of stored columns, and so is smaller."""

    def bind(self, call: ShaderCall) -> "Row":
        row = super().bind(call)
        return SpecialisedRow(row.page, row.layout, row.now, self.dims, self.layout.stored)


@dataclass(frozen=True)
class RegisterRows(Rows):
    """A shader argument: a page's `count` rows, four of which each invocation keeps in registers.

    It loads and stores them once, however many kernels work on them, but the shader is made for
    one set of stored columns. It suits a small shader that every row runs.

    Attributes:
        has_swapped: POSITION and PREVIOUS have just swapped their storage, because the
            shader begins by copying the one to the other. That copy then needs no store.
    """

    count: int
    has_swapped: bool

    def bind(self, call: ShaderCall) -> "Row":
        page, first = call.image(BufferImage(self.buffer, in_fours=True)), len(call.words)
        call.words += self.layout.words
        now, count, stored = call.bind(self.now), call.bind(self.count), self.layout.stored
        row = RegisterRow(page, first, now, self.dims, stored, count, self.has_swapped)
        call.wrappers.append(row)
        return row


@dataclass(frozen=True)
class Row:
    """What `Rows` is during translation: it writes the GLSL that loads and stores a column."""

    page: Words
    layout: int
    now: Code
    dims: Value

    def get_item(self, out: CodeWriter, key: Value) -> Value:
        header = _HEADER | {p.NOW: self.now, p.DIMS: self.dims}
        if key not in header:
            raise UntranslatableError("a shader reaches the pool only by its columns")
        return header[key]

    def is_stored(self, column: Value) -> Value:
        mask = self._word(binary(ast.Add, c.COUNT, binary(ast.RShift, column, 5)))
        return Code(f"(({mask} >> ({text(column, INT)} & 31) & 1) != 0)", BOOL)

    def load(self, out: CodeWriter, column: Value) -> Code:
        stored, single = self.is_stored(column).text, self._word(column)
        return out.let(f"{stored} ? int({self.page.at(self._cell(column))}) : {single}", INT)

    def store(self, out: CodeWriter, column: Value, bits: str) -> None:
        put = self.page.put(self._cell(column), f"uint({bits})")
        out.write(f"if {self.is_stored(column).text} {put}")

    def _word(self, place: Value) -> str:
        return uniform(binary(ast.Add, self.layout, place)).text

    def _cell(self, column: Value) -> Code:
        return Code(f"{self._word(column)} + {ROW}", INT)


@dataclass(frozen=True)
class SpecialisedRow(Row):
    """What `SpecialisedRows` is during translation."""

    stored: frozenset[int]

    def is_stored(self, column: Value) -> Value:
        if isinstance(column, Code):
            raise UntranslatableError("which column it is must be known at translation")
        return super().is_stored(column) if column in SELDOM_STEPPED else column in self.stored

    def load(self, out: CodeWriter, column: Value) -> Code:
        if self.is_stored(column) is False:
            return Code(self._word(column), INT)
        return out.let(self._either(column, self._read(column), self._word(column)), INT)

    def store(self, out: CodeWriter, column: Value, bits: str) -> None:
        if self.is_stored(column) is not False:
            out.write(self._if_stored(column, self._write(column, bits)))

    def _either(self, column: int, if_stored: str, otherwise: str) -> str:
        """An expression, for a column that may be stored."""
        test = self.is_stored(column)
        return if_stored if test is True else f"{test.text} ? {if_stored} : {otherwise}"

    def _if_stored(self, column: int, statement: str) -> str:
        """A statement, for a column that may be stored."""
        test = self.is_stored(column)
        return statement if test is True else f"if {test.text} {statement}"

    def _read(self, column: int) -> str:
        return f"int({self.page.at(self._cell(column))})"

    def _write(self, column: int, bits: str) -> str:
        return self.page.put(self._cell(column), f"uint({bits})")


@dataclass(frozen=True)
class RegisterRow(SpecialisedRow):
    """What `RegisterRows` is during translation: each column in use is a variable."""

    count: Code
    has_swapped: bool
    changes: dict[int, int] = field(default_factory=dict, compare=False)
    """For each column in use, how many lines assign to it."""

    def wrap(self, shader: Shader) -> tuple[Lines, Lines]:
        """The GLSL before and after the kernels: a loop that loads and stores four rows."""
        swapped = SWAPPED_COLUMNS.keys() & self.stored if self.has_swapped else set()
        used = sorted({*self.changes, *swapped})
        changed = [n for n in used if self._must_store(n, n in swapped)]
        shader.declarations += [f"int column_{n};  // {c.NAMES[n]}" for n in used]
        sources = {n: SWAPPED_COLUMNS[n] if n in swapped else n for n in used}
        loads = {n: f"imageLoad({self._texel(source)})" for n, source in sources.items()}
        before = [
            *(f"uvec4 four_{n} = {self._either(n, loads[n], 'uvec4(0u)')};" for n in used),
            "for (int lane = 0; lane < 4; lane++) {",
            # Past the last row lies garbage. Repeating a real row there is cheaper than a branch.
            f"bool is_real = 4 * {ROW} + lane < {self.count.text};",
            *(f"column_{n} = int(is_real ? four_{n}[lane] : four_{n}.x);" for n in used),
        ]
        after = [
            *(f"four_{n}[lane] = uint(column_{n});" for n in changed),
            "}",
            *(self._if_stored(n, f"imageStore({self._texel(n)}, four_{n});") for n in changed),
        ]
        return before, after

    def _must_store(self, column: int, is_swapped: bool) -> bool:
        changes = self.changes.get(column, 0)
        return (column < c.PREVIOUS or changes != 1) if is_swapped else changes > 0

    def _texel(self, column: int) -> str:
        return f"{self.page.name}, ({self._word(column)} >> 2) + {ROW}"

    def _read(self, column: int) -> str:
        self.changes.setdefault(column, 0)
        return f"column_{column}"

    def _write(self, column: int, bits: str) -> str:
        self.changes[column] = self.changes.get(column, 0) + 1
        return f"column_{column} = {bits};"


class _Column(NamedTuple):
    """What the pool's `ints` and `floats` give in a shader: an array of one element."""

    pool: Row
    column: Value
    holds_floats: bool = False

    def get_length(self) -> int:
        return 1

    def get_item(self, out: CodeWriter, row: Value) -> Code:
        bits = self.pool.load(out, self.column)
        return Code(f"intBitsToFloat({bits.text})", FLOAT) if self.holds_floats else bits

    def set_item(self, out: CodeWriter, row: Value, value: Value) -> None:
        bits = f"floatBitsToInt({text(value, FLOAT)})" if self.holds_floats else text(value, INT)
        self.pool.store(out, self.column, bits)


def select_row(row: int) -> None:
    """In a shader, make the pool's one row another of the page's. It must not be in registers."""


OVERRIDES.update({
    select_row: lambda out, row: out.write(f"{ROW} = {text(row, INT)};"),
    p.is_stored: lambda out, pool, column: pool.is_stored(column),
    p.ints: lambda out, pool, column, start, count: _Column(pool, column),
    p.floats: lambda out, pool, column, start, count: _Column(pool, column, holds_floats=True),
    p.get_int: lambda out, pool, column, row: _Column(pool, column).get_item(out, row),
    p.put_int: lambda out, pool, column, row, bits: _Column(pool, column).set_item(out, row, bits),
    p.list_death: lambda out, pool, row: None,  # a recount finds early deaths
})  # fmt: skip
