"""A TOML text as an immutable tree that keeps every character, so that an edit can be local.

tomlkit's own tree will not do: it regroups `[[tables]]` that stand apart, ends new lines with LF
in a CRLF file, and visits every number of a large array whenever it is written out. Here an edit
shares all that it does not touch, and a large array is one piece of text. tomlkit still spells
each new key and value, and tomllib reads each one.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tuftfx.formats.problems import Place

_STRING = r'"(?:[^"\\]|\\.)*+"' r"|'[^']*+'"
_LONG_STRING = r'"""(?:[^"\\]|\\.|"(?!""))*+"{3,5}' r"|'''(?:[^']|'(?!''))*+'{3,5}"
KEY_PART = re.compile(rf"[\w-]+|{_STRING}")
_KEY = rf"[ \t]*(?:(?:{KEY_PART.pattern})[ \t.]*)++"
_ASSIGNMENT = re.compile(rf"{_KEY}=[ \t]*")
_HEADER = re.compile(rf"\[\[?{_KEY}\]\]?")
_SCALAR = re.compile(rf"{_LONG_STRING}|{_STRING}|[^\s,\]}}#]+(?: \d\d:[^\s,\]}}#]+)?", re.DOTALL)
_GAP = re.compile(r"(?:\s|#[^\r\n]*)*+")
_COMMA = re.compile(rf"(?:{_GAP.pattern},)?")
_COMMENT = re.compile(r"(?:[ \t]*#[^\r\n]*)?")
_LINE_END = re.compile(r"[ \t]*(?:#[^\r\n]*)?(?:\r\n?|\n)?")
_LONG_NUMBERS = re.compile(r"[-+\d.eE_,\s\[\]]{2000,}+")
_BRACKET = re.compile(r"[\[\]]")
# What stands above a header, and goes with it: blank lines, and then comments with none between.
_ABOVE_HEADER = re.compile(r"(?:^[ \t\r]*\n)*(?:^[ \t]*#.*\n)*[ \t]*\Z", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class TomlLeaf:
    """A number, a string or the like, or a large array of numbers."""

    text: str

    @cached_property
    def value(self) -> Any:
        return tomllib.loads("v=" + re.sub("\r\n?", "\n", self.text))["v"]


@dataclass(frozen=True, eq=False)
class TomlEntry:
    """A `key = value`, or an item of an array. Its text is its fields, in order.

    Attributes:
        before: The spaces, blank lines and comments ahead of it.
        assignment: Its key and the equals sign. An item has none.
        after: The rest of its line. Only in a section does that include the line's end.
    """

    before: str
    assignment: str
    node: "TomlLeaf | TomlBlock"
    comma: str = ""
    after: str = ""

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return keys_in(self.assignment)

    @property
    def text(self) -> str:
        return f"{self.before}{self.assignment}{self.node.text}{self.comma}{self.after}"


@dataclass(frozen=True, eq=False)
class TomlBlock:
    """An inline table or an array, whose `opening` is its bracket, or else a section.

    A section's `opening` is its header's line, which the file's first has not, and `before` is
    what stands above that.
    """

    opening: str
    entries: tuple[TomlEntry, ...]
    closing: str = ""
    before: str = ""

    @property
    def is_inline(self) -> bool:
        return self.opening in ("[", "{")

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """Those in a section's header."""
        header = _HEADER.match(self.opening)
        return keys_in(header[0]) if header else ()

    @property
    def comments(self) -> str:
        """The text above a section's header and after it."""
        return self.before + _HEADER.sub("", self.opening, count=1)

    @property
    def text(self) -> str:
        inner = "".join(entry.text for entry in self.entries)
        return f"{self.before}{self.opening}{inner}{self.closing}"

    @cached_property
    def value(self) -> Any:
        if self.opening == "[":
            return [entry.node.value for entry in self.entries]
        return self.fill({})

    def fill(self, table: dict[str, Any]) -> dict[str, Any]:
        """Add its entries to a table."""
        for entry in self.entries:
            inner = table
            for key in entry.keys[:-1]:
                inner = inner.setdefault(key, {})
            inner[entry.keys[-1]] = entry.node.value
        return table


@dataclass(frozen=True, eq=False)
class TomlTree:
    """A whole file. `newline` is how its lines end."""

    sections: tuple[TomlBlock, ...]
    newline: str

    @property
    def text(self) -> str:
        return "".join(section.text for section in self.sections)

    @property
    def data(self) -> dict[str, Any]:
        """What tomllib would give. Trees share its values, so never change them."""
        return self._layout[0]

    @property
    def places(self) -> list[Place]:
        """The place of each section's table."""
        return self._layout[1]

    def get(self, place: Place) -> Any:
        """The value at a place, or None, which TOML cannot hold, if there is none."""
        value: Any = self.data
        for key in place:
            is_index = isinstance(value, list) and key in range(len(value))
            if not is_index and not (isinstance(value, dict) and key in value):
                return None
            value = value[key]
        return value

    @cached_property
    def _layout(self) -> tuple[dict[str, Any], list[Place]]:
        data: dict[str, Any] = {}
        places = []
        for section in self.sections:
            table, place = data, list[str | int]()
            for depth, key in enumerate(section.keys, 1):
                if depth == len(section.keys) and section.opening.startswith("[["):
                    table.setdefault(key, []).append({})
                inner = table.setdefault(key, {})
                place += [key, len(inner) - 1] if isinstance(inner, list) else [key]
                table = inner[-1] if isinstance(inner, list) else inner
            section.fill(table)
            places.append(tuple(place))
        return data, places


def keys_in(text: str) -> tuple[str, ...]:
    """The parts of a dotted key."""
    parts = KEY_PART.findall(text)
    return tuple(TomlLeaf(part).value if part[0] in "\"'" else part for part in parts)


def parse(text: str) -> TomlTree:
    """The tree of a text that is known to be valid TOML."""
    text.encode()  # which refuses half of a surrogate pair, as no file could hold that
    sections, entries = [], list[TomlEntry]()
    above, opening, position = "", "", 0
    while True:
        gap, position = _take(_GAP, text, position)
        if position < len(text) and text[position] != "[":
            assignment, position = _take(_ASSIGNMENT, text, position)
            node, position = _node(text, position)
            after, position = _take(_LINE_END, text, position)
            entries.append(TomlEntry(gap, assignment, node, "", after))
            continue
        header = _ABOVE_HEADER.search(gap) if position < len(text) else None
        split = header.start() if header else len(gap)
        sections.append(TomlBlock(opening, tuple(entries), gap[:split], above))
        if position == len(text):
            newline = re.search("\r\n?|\n", text)
            return TomlTree(tuple(sections), newline[0] if newline else "\n")
        opening, position = _take(_HEADER, text, position)
        after, position = _take(_LINE_END, text, position)
        above, opening, entries = gap[split:], opening + after, []


def parse_value(text: str) -> TomlLeaf | TomlBlock:
    """The node of one value's text."""
    return parse(f"v = {text}").sections[0].entries[0].node


def _node(text: str, position: int) -> tuple[TomlLeaf | TomlBlock, int]:
    opening = text[position]
    if opening not in "[{":
        scalar, position = _take(_SCALAR, text, position)
        return TomlLeaf(scalar), position
    if end := _end_of_large_array(text, position):
        return TomlLeaf(text[position:end]), end
    entries, position = list[TomlEntry](), position + 1
    while True:
        gap, position = _take(_GAP, text, position)
        if text[position] in "]}":
            return TomlBlock(opening, tuple(entries), gap + text[position]), position + 1
        assignment = ""
        if opening == "{":
            assignment, position = _take(_ASSIGNMENT, text, position)
        node, position = _node(text, position)
        comma, position = _take(_COMMA, text, position)
        after, position = _take(_COMMENT, text, position)
        entries.append(TomlEntry(gap, assignment, node, comma, after))


def _end_of_large_array(text: str, start: int) -> int | None:
    """Where the array at `start` ends, if it is a long one of nothing but numbers."""
    depth = 0
    for bracket in _BRACKET.finditer(text, start) if text[start] == "[" else ():
        depth += 1 if bracket[0] == "[" else -1
        if not depth:
            return bracket.end() if _LONG_NUMBERS.fullmatch(text, start, bracket.end()) else None
    return None


def _take(pattern: re.Pattern[str], text: str, position: int) -> tuple[str, int]:
    match = pattern.match(text, position)
    assert match, "the text is valid TOML"
    return match[0], match.end()
