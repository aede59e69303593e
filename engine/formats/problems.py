"""The problems that are found in a file, and the errors and the warning that carry them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from tuftfx.components.base.errors import warn

Place: TypeAlias = tuple[str | int, ...]
"""The keys and indices that lead to a value."""

_MAX_PART_LENGTH = 400


class Problem(NamedTuple):
    """One thing that is wrong with a file. Its text is one line: file, line, place and message."""

    file: Path
    line: int | None
    place: Place
    message: str

    def __str__(self) -> str:
        keys = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.place)
        where = f"{self.file}:{self.line}" if self.line else str(self.file)
        return ": ".join(_one_line(part) for part in (where, keys[1:], self.message) if part)


def _one_line(text: str) -> str:
    """Shorten and escape text, as a damaged file can put anything into a message."""
    if len(text) > _MAX_PART_LENGTH:
        text = f"{text[: _MAX_PART_LENGTH // 2]} ... {text[-_MAX_PART_LENGTH // 2 :]}"
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def warn_of(notes: Sequence[Problem]) -> None:
    """Give one warning, at the caller's own line, that lists every note of a load."""
    if notes:
        warn("\n".join(map(str, notes)))


class FileError(ValueError):
    """A file cannot be used. The message is one line: the first problem, with its place.

    Attributes:
        problems: All of them.
        files: Those that were read or looked for, any of which an edit might mend.
    """

    def __init__(self, problems: Sequence[Problem], files: Sequence[Path] = ()) -> None:
        super().__init__(problems, files)
        self.problems, self.files = list(problems), tuple(files)

    def __str__(self) -> str:
        more = len(self.problems) - 1
        return f"{self.problems[0]}{f' (and {more} more)' if more else ''}"


class MissingFileError(FileError, FileNotFoundError):
    """The file that was asked for is not there."""


class ReportedError(ValueError):
    """A value is unusable, and the problem that says why is already on the list."""
