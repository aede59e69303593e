"""Looks up the settings of a .pex or .plist file, and tells which engine it was made for."""

import math
import re

from tuftfx.components.base import checks
from tuftfx.components.base.data import Check
from tuftfx.formats.particle_designer.xml_plist import read_settings
from tuftfx.formats.problems import Place
from tuftfx.formats.source_file import SourceFile

_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)(e[-+]?\d++)?f?", re.ASCII | re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+]?\d++,\d++(e[-+]?\d++)?", re.ASCII | re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}", re.ASCII)
_WORDS = {"": 0, "true": 1, "yes": 1, "false": 0, "no": 0, "inf": math.inf, "infinity": math.inf}
_in_range = checks.within(-1e9, 1e9)


class Settings:
    """The settings of one file, looked up by their property-list names in any letter case.

    A value that is bad is reported, and its default stands in, so that reading can go on.

    Attributes:
        is_cocos: It is a property list.
        is_starling: It is a .pex without `yCoordFlipped`, as Starling's editors write. Any other
            .pex follows 71squared's emitter, which is Particle Designer's own.
    """

    def __init__(self, file: SourceFile, data: bytes) -> None:
        self.file = file
        settings, self.is_cocos = read_settings(file, data)
        # A repeated key takes the last value, as in the files' own engines.
        self._all = {each.key.lower(): each for each in settings}
        self.is_starling = not self.is_cocos and "yCoordFlipped" not in self
        file.lines = {(each.name,): each.line for each in settings if each.line}
        # A set, because a binary file can give one long text to every key.
        texts = {each.value for each in self._all.values() if isinstance(each.value, str)}
        self._has_decimal_commas = any(
            _DECIMAL_COMMA.fullmatch(text) and not _THOUSANDS.fullmatch(text)
            for text in map(str.strip, texts)
        )

    def __contains__(self, key: str) -> bool:
        return key.lower() in self._all

    def number(self, key: str, default: float = 0, check: Check = _in_range) -> float:
        """A setting as a number that has passed `check`, however the file spells it."""
        if key in self:
            value = self._all[key.lower()].value
            with self.file.at(self.place(key)):
                number = self._parsed(value.strip()) if isinstance(value, str) else value
                return float(check(int(number) if isinstance(number, bool) else number))
        return default

    def _parsed(self, text: str) -> float:
        if text.lower() in _WORDS:
            return _WORDS[text.lower()]
        if _THOUSANDS.fullmatch(text) and not self._has_decimal_commas:
            integer, decimal = text.replace(",", ""), text.replace(",", ".")
            raise ValueError(f"{text!r} could be {integer} or {decimal}: write one of those")
        plain = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
        if not _NUMBER.fullmatch(plain):
            raise ValueError(f"must be a number, not {text!r}")
        return float(plain.rstrip("fF"))

    def text(self, key: str) -> str | bytes:
        """A setting that is text or data, with no space around it. It is empty if it is missing."""
        if key in self:
            value = self._all[key.lower()].value
            with self.file.at(self.place(key)):
                return value if isinstance(value, bytes) else checks.text(value).strip()
        return ""

    def place(self, key: str) -> Place:
        """Where a setting is, for a message: its name as the file spells it."""
        return (self._all[key.lower()].name if key in self else key,)

    def note(self, key: str, message: str, *, is_mistake: bool = False) -> None:
        """As `SourceFile.note`, about one setting."""
        self.file.note(self.place(key), message, is_mistake=is_mistake)
