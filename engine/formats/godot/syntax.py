"""Parses the text of Godot's .tscn and .tres files into sections, without giving them meaning.

A file is a list of `[tag key=value ...]` headings, each followed by `key = value` lines. A value
is a string, a number, true, false, null, a list, a dictionary, or a call such as `Vector2(1, 2)`.
"""

import functools
import re
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from tuftfx.formats import limits
from tuftfx.formats.source_file import SourceFile

_QUOTED = r'"((?:[^"\\]++|\\.)*+)"'
_BLANKS = re.compile(r"(?:\s++|[;#][^\n]*+)*+")
_STRING = re.compile(rf"[&^@]?{_QUOTED}", re.DOTALL)
_NUMBER = re.compile(r"[-+]?(?:(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?|inf\b|nan\b)")
_WORD = re.compile(r"\w++")
_CALL = re.compile(r"(\w++)(\[[^\]\n]*+\])?+[ \t]*+\(")
_PLAIN_ARGUMENTS = re.compile(r'([^()\[\]{}";#]*+)\)')
_KEY = re.compile(rf'(?:{_QUOTED}[ \t]*+|([^=\n"]++))=')
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r"}
_CONSTANTS = {"true": True, "false": False, "null": None, "nil": None, "inf_neg": -np.inf}


@dataclass(eq=False)
class Call:
    """A value such as `Color(1, 0, 0, 1)` or `SubResource("a")`.

    Attributes:
        arguments: Their values or, if they have no string, list or call among them, their text.
            Most of a large scene is long lists of numbers, which are parsed only if they are used.
    """

    name: str
    arguments: list[Any] | str

    @functools.cached_property
    def numbers(self) -> NDArray[np.float64]:
        """Its arguments. Raises `ValueError` unless all are numbers."""
        if not isinstance(self.arguments, str):
            raise ValueError(f"a {self.name} must hold only numbers")
        if not (text := self.arguments.replace("\n", " ").strip(", \t")):
            return np.zeros(0)
        try:
            return np.loadtxt([text], delimiter=",", comments=None, ndmin=1)
        except ValueError:
            raise ValueError(f"a {self.name} must hold numbers, with commas between") from None

    @property
    def text(self) -> str:
        """Its one argument, such as a path or an id. Older files do not quote an id."""
        if isinstance(self.arguments, str):
            return self.arguments.strip()
        if len(self.arguments) != 1 or not isinstance(self.arguments[0], str):
            raise ValueError(f"a {self.name} must hold one string")
        return self.arguments[0]

    def __repr__(self) -> str:
        return f"a {self.name}"


class TaggedSection(NamedTuple):
    """A heading and the lines below it. Each of its `properties` is a value and a line number."""

    tag: str
    line: int
    heading: dict[str, Any]
    properties: dict[str, tuple[Any, int]]


def parse(file: SourceFile, text: str, values: limits.RunningTotal) -> list[TaggedSection]:
    """The sections of a file. Raises `FileError` at the first mistake, or past a limit."""
    parser = _Parser(text, values)
    try:
        return parser.sections()
    except ValueError as error:
        file.stop(str(error), parser.line())


class _Parser:
    def __init__(self, text: str, values: limits.RunningTotal) -> None:
        self._text, self._values = text, values
        self._at, self._counted, self._line = 0, 0, 1

    def line(self) -> int:
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def sections(self) -> list[TaggedSection]:
        sections: list[TaggedSection] = []
        while self._peek():
            line = self.line()
            if self._take("["):
                self._values.add(1)
                tag = self._match(_WORD) or self._expected("a heading, such as [node]")
                sections.append(TaggedSection(tag[0], line, self._heading(), {}))
            else:
                key = self._match(_KEY) if sections else None
                key = key or self._expected("key = value, or a [heading]")
                sections[-1].properties[(key[2] or key[1]).strip()] = self._value(0), line
        return sections

    def _heading(self) -> dict[str, Any]:
        heading = {}
        while not self._take("]"):
            key = self._match(_WORD)
            if not key or not self._take("="):
                self._expected("key=value, or the ] that ends a heading")
            heading[key[0]] = self._value(0)
        return heading

    def _value(self, depth: int) -> Any:
        self._values.add(1)
        if depth > limits.MAX_NESTING:
            raise ValueError(f"its values nest deeper than the limit of {limits.MAX_NESTING}")
        if found := self._match(_NUMBER):
            return float(found[0])
        if found := self._match(_STRING):
            return _ESCAPE.sub(_unescaped, found[1])
        if self._take("["):
            return self._items("]", depth)
        if self._take("{"):
            items = self._items("}", depth)
            return {k: v for k, v in zip(items[::2], items[1::2], strict=False) if type(k) is str}
        if call := self._match(_CALL):
            plain = self._match(_PLAIN_ARGUMENTS)
            arguments = plain[1] if plain else self._items(")", depth)
            is_typed_container = call[2] and not plain and len(arguments) == 1  # Array[int]([1])
            return arguments[0] if is_typed_container else Call(call[1], arguments)
        # Object(InputEventKey, "a": 1) names its class with a bare word.
        word = _WORD.match(self._text, self._at)
        if not word or not (word[0] in _CONSTANTS or depth):
            self._expected("the quote that ends a string" if self._peek() == '"' else "a value")
        self._at = word.end()
        return _CONSTANTS.get(word[0], word[0])

    def _items(self, closer: str, depth: int) -> list[Any]:
        items = []
        while not self._take(closer):
            items.append(self._value(depth + 1))
            if not (self._take(",") or self._take(":") or self._peek() == closer):
                self._expected(f"a comma or {closer}")
        return items

    def _peek(self) -> str:
        """The next character that is not blank or in a comment. At the end there is none."""
        if blanks := _BLANKS.match(self._text, self._at):
            self._at = blanks.end()
        return self._text[self._at : self._at + 1]

    def _take(self, character: str) -> bool:
        is_next = self._peek() == character
        self._at += is_next
        return is_next

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self._peek()
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _expected(self, wanted: str) -> NoReturn:
        rest = self._text[self._at : self._at + 30].partition("\n")[0]
        raise ValueError(f"expected {wanted}, but " + (f"found {rest!r}" if rest else "it ends"))


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
