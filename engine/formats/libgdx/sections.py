"""Splits a .p file into its emitters' sections, and reads the values in those.

An emitter is a line with its name, and then sections: a title such as `- Life -`, and lines of
`key: value`. The last section lists images.
"""

import io
import re
from collections.abc import Sequence
from typing import TypeAlias

from tuftfx.components.base import checks
from tuftfx.components.base.data import Check
from tuftfx.components.composite import MAX_PARTS
from tuftfx.formats import limits
from tuftfx.formats.problems import Place
from tuftfx.formats.source_file import SourceFile

IMAGES = "Image Paths"
_TITLES = (
    "Delay", "Duration", "Count", "Emission", "Life", "Life Offset", "X Offset", "Y Offset",
    "Spawn Shape", "Spawn Width", "Spawn Height", "X Scale", "Y Scale", "Velocity", "Angle",
    "Rotation", "Wind", "Gravity", "Tint", "Transparency", "Options", IMAGES,
)  # fmt: skip
_OLD_TITLES = {"Scale": "X Scale", "Image Path": IMAGES}
_TITLE = re.compile(r"- (.+) -")
_MAX_ITEMS = 3000  # in one list, which is 1,000 colours


class Section:
    """The values under one title. A getter reports one that is bad, and raises `ReportedError`.

    Attributes:
        place: The emitter's name and the title.
        paths: The lines of the section that lists images.
    """

    def __init__(self, file: SourceFile, place: Place) -> None:
        self.file, self.place = file, place
        self.values: dict[str, str] = {}
        self.paths: list[str] = []

    def number(self, key: str, check: Check = checks.number) -> float:
        with self.file.required((*self.place, key)):
            text = self._text(key)
            try:
                number = float(text)
            except ValueError:
                raise ValueError(f"must be a number, not {text!r}") from None
            return float(check(number))

    def numbers(self, key: str) -> list[float]:
        """A list, whose items follow its count: `timelineCount`, `timeline0`, `timeline1`..."""
        count = int(self.number(f"{key}Count", checks.integer(1, _MAX_ITEMS)))
        return [self.number(f"{key}{nth}") for nth in range(count)]

    def word(self, key: str, choices: Sequence[str], default: str | None = None) -> str:
        """One of `choices`. A key that older files lack has a `default`."""
        with self.file.required((*self.place, key)):
            return str(checks.one_of(*choices)(self._text(key, default).lower()))

    def flag(self, key: str, default: str | None = None) -> bool:
        return self.word(key, ("true", "false"), default) == "true"

    def note(self, message: str) -> None:
        self.file.note(self.place, message)

    def _text(self, key: str, default: str | None = None) -> str:
        if (text := self.values.get(key, default)) is None:
            raise ValueError("it is missing")
        return text


Sections: TypeAlias = dict[str, Section]
"""One emitter's, by their titles in the newer layout."""


def emitters_in(file: SourceFile, text: str) -> dict[str, Sections]:
    """Each emitter by its name. One whose name is taken has a number after it."""
    if text.count("\n") > limits.MAX_KEYS:
        file.stop(f"it has over the limit of {limits.MAX_KEYS:,} lines")
    lines = [line.strip() for line in io.StringIO(text)]
    starts = [nth for nth, line in enumerate(lines) if line == "- Delay -"]
    if not starts:
        if text.lstrip().startswith("{"):
            file.stop("it is JSON, as libGDX's 3D effects are, and only its 2D ones can be read")
        file.stop("it is not a libGDX particle effect: it has no line '- Delay -'")
    if len(starts) > MAX_PARTS:
        file.stop(f"it has {len(starts):,} emitters, and the limit is {MAX_PARTS}")
    if any(lines[: max(starts[0] - 1, 0)]):
        file.stop("only an emitter's name can come before the first '- Delay -'", 1)
    emitters: dict[str, Sections] = {}
    for start, end in zip(starts, [*starts[1:], len(lines) + 1], strict=True):
        name = given = (start and lines[start - 1]) or "Untitled"
        names = (f"{given} {nth}" for nth in range(2, MAX_PARTS + 2))
        while name in emitters:
            name = next(names)
        file.lines[name,] = max(start, 1)
        emitters[name] = _sections(file, name, lines[start : end - 1], start + 1)
    return emitters


def _sections(file: SourceFile, name: str, lines: list[str], first_line: int) -> Sections:
    sections: Sections = {}
    for number, line in enumerate(lines, first_line):
        key, colon, value = (part.strip() for part in line.partition(":"))
        if match := _TITLE.fullmatch(line):
            title = _OLD_TITLES.get(match[1], match[1])
            if title not in _TITLES or title in sections:
                file.stop(f"the section {line!r} is unknown, or is here twice", number)
            section = sections[title] = Section(file, (name, match[1]))
            file.lines[section.place] = number
        elif line and title == IMAGES:
            section.paths.append(line)
        elif colon and key not in section.values:
            section.values[key], file.lines[*section.place, key] = value, number
        elif line:
            file.stop(f"{line!r} is not a new 'key: value' of the section {title}", number)
    for title in _TITLES:
        is_optional = title == "Y Scale" and sections["X Scale"].place[1] == "Scale"
        if title not in sections and not is_optional:
            file.stop(f"the emitter {name!r} has no section '- {title} -'", first_line)
    return sections
