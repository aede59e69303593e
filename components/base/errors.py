"""Words errors and warnings: by the name of the field, with a hint, at the user's own line."""

import difflib
import inspect
import warnings
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple


def named(name: str, check: Callable[[Any], Any], value: Any) -> Any:
    """Run `check`, and put `name` in front of whatever it objects to."""
    try:
        return check(value)
    except (TypeError, ValueError) as error:
        raise renamed(name, error) from None


def renamed(name: str, error: Exception) -> Exception:
    """A `TypeError` or `ValueError` like `error`, with `name` in front of its message."""
    return (TypeError if isinstance(error, TypeError) else ValueError)(abridged(f"{name}: {error}"))


def abridged(message: str) -> str:
    """Cut the middle out of a long message. It may quote an effect, which can run to pages."""
    return message if len(message) <= 500 else f"{message[:300]} ... {message[-150:]}"


def suggestion(word: object, known: Iterable[str]) -> str:
    """A "did you mean" to end a message with, or "" if no known name is close to `word`."""
    spellings = {name.lower(): name for name in reversed(list(known))}
    close = difflib.get_close_matches(str(word)[:100].lower(), spellings, n=1)
    return f"; did you mean {spellings[close[0]]!r}?" if close else ""


class SourceLine(NamedTuple):
    """A line of a game's code, with the globals of its module."""

    file: str
    number: int
    module: dict[str, Any]


def callers_line() -> SourceLine:
    """The line of the nearest caller outside tuftfx, however deep in it this is called."""
    frame: Any = inspect.currentframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("tuftfx."):
        frame = frame.f_back
    return SourceLine(frame.f_code.co_filename, frame.f_lineno, frame.f_globals)


def warn(message: str, line: SourceLine | None = None) -> None:
    """Warn at a line that was noted earlier, or else at the caller's."""
    file, number, module = line or callers_line()
    name = module.get("__name__", "<string>")
    registry = module.setdefault("__warningregistry__", {})
    warnings.warn_explicit(message, UserWarning, file, number, name, registry)
