"""Parses a TOML file, keeps the line of each value, and explains common syntax errors."""

import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypeAlias

from tuftfx.formats.io import disk
from tuftfx.formats.problems import Place
from tuftfx.formats.scene_toml.hints import hint_for, in_toml
from tuftfx.formats.scene_toml.toml_lines import find_lines
from tuftfx.formats.source_file import SourceFile

TomlValue: TypeAlias = "bool | int | float | str | Sequence[TomlValue] | Mapping[str, TomlValue]"
"""What a scene file can hold. A date in one is refused by whichever check it reaches."""

TomlTable: TypeAlias = dict[str, TomlValue]

_POSITION = re.compile(r" \(at line (\d+), column \d+\)$")
_HINTS = {
    r'"[^"]*\\': "write a path with forward slashes, or in single quotes",
    r"=\s*-?\d+,\d+\s*(#|$)": "write a decimal point, not a comma",
    r"[=\[,]\s*(True|False)\b": "write true and false in lower case",
    r"[=\[,]\s*\(": "write a vector or a range in square brackets",
    r"[\u2018\u2019\u201c\u201d]": "write straight quotes, not curly ones",
    r"\u00a0": "the line has a no-break space",
    r"=\s*#[0-9a-fA-F]{6}|=\s*(?!true|false)[A-Za-z][\w./]*\s*$": "put text in quotes",
}


class Document(SourceFile):
    """A parsed TOML file, whose top table is `data`. Making one raises `FileError` if it fails.

    `contents` stands in for the bytes of a file that is not yet saved.
    """

    def __init__(
        self, path: disk.PathLike, named_by: SourceFile | None = None, contents: bytes = b""
    ) -> None:
        super().__init__(path, named_by)
        text = self._text(contents or self.read())
        find_lines(self, text)
        try:
            self.data: dict[str, Any] = tomllib.loads(text)
        except ValueError as error:
            position = _POSITION.search(str(error))
            line = int(position[1]) if position else text.count("\n") + 1
            hint = _hint_for_line(text.split("\n")[line - 1][:500])
            self.stop(f"it is not TOML: {_POSITION.sub('', str(error))}{hint}", line)

    def report(self, place: Place, message: str) -> None:
        super().report(place, in_toml(message))

    def table(
        self, raw: object, place: Place, known: Collection[str] | None = None
    ) -> dict[str, Any]:
        """`raw` if it is a table, less the keys that are not `known`. Problems are reported."""
        if not isinstance(raw, dict):
            self.report(place, f"must be a table, not {raw!r}")
            return {}
        if known is None:
            return raw
        for key in (key for key in raw if key not in known):
            self.report((*place, key), f"unknown key{hint_for(key, known)}")
        return {key: value for key, value in raw.items() if key in known}

    def _text(self, data: bytes) -> str:
        try:
            return disk.decode_text(data, errors="strict")  # names and titles must not be garbled
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            self.stop(f"it is not {error.encoding.upper()} text: save it as UTF-8", line)


def _hint_for_line(written: str) -> str:
    hints = [hint for pattern, hint in _HINTS.items() if re.search(pattern, written)]
    if written.count("{") > written.count("}"):
        hints.append("a table in braces must fit on one line: use a dotted key for each field")
    return "".join(f"; {hint}" for hint in hints)
