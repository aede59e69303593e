"""Finds files as Windows and macOS would, decodes their text, and writes them atomically."""

import errno
import json
import os
import shutil
import stat
import sys
import time
import unicodedata
import uuid
from pathlib import Path
from typing import TypeAlias

from tuftfx.components.base.errors import suggestion
from tuftfx.formats.limits import MIB

PathLike: TypeAlias = str | os.PathLike[str]

# In double quotes, TOML reads the backslash of "art\fire.png" as the start of an escape.
_UNESCAPED = str.maketrans({"\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t", "\\": "/"})
_REMOTE = ("//", "/??/")  # on Windows, even looking for such a path would connect
_RETRY_PAUSES = (0.02, 0.1, 0.3, 0.6) if sys.platform == "win32" else ()


def as_path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"path: must be a string or a Path, not {value!r}")
    return Path(value)


def portable(name: str) -> str:
    """A path as another system wrote it, with forward slashes."""
    return name.translate(_UNESCAPED)


def find(folder: Path, name: str) -> Path:
    """The path that `name` leads to from `folder`, which may not exist.

    As on Windows and macOS, letter case and the way that an accent is encoded make no difference.
    """
    slashed = portable(name)
    if slashed.startswith(_REMOTE):
        raise ValueError(f"{name!r} is on another machine: copy it to a folder near this file")
    if os.path.exists(folder / slashed):
        return folder / slashed
    found = folder
    for part in Path(slashed).parts:
        alike = [each for each in _names_in(found) if _folded(each) == _folded(part)]
        if len(alike) > 1 and part not in alike:
            raise ValueError(f"{name!r} could be {' or '.join(map(repr, sorted(alike)))}")
        found /= alike[0] if len(alike) == 1 else part
    return found


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return []


def files_under(folder: Path) -> list[Path]:
    """Every file below a folder, sorted, but for those hidden or in a virtual environment."""
    found = []
    for parent, folders, names in os.walk(folder):
        is_environment = "pyvenv.cfg" in names
        folders[:] = [] if is_environment else [name for name in folders if name[0] != "."]
        found += [Path(parent, name) for name in names if name[0] != "."]
    return sorted(path for path in found if os.path.isfile(path))


def spelling_hint(path: Path) -> str:
    """A "did you mean" for a file that is not there, or an empty string."""
    return suggestion(path.name, _names_in(path.parent))


def check_size(path: Path, limit: int) -> None:
    """Raise `ValueError` unless it is an ordinary file of at most `limit` bytes."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # a pipe or a device might never end
        raise ValueError("it is a folder" if path.is_dir() else "it is not an ordinary file")
    if status.st_size > limit:
        raise ValueError(f"it has {status.st_size:,} bytes, and the limit is {limit // MIB} MiB")


def decode_text(data: bytes, encoding: str | None = None, errors: str = "replace") -> str:
    """The text of a file, with plain line ends. Every reader turns its bytes into text here.

    By default it is UTF-8, -16 or -32, with a byte-order mark or without, and stray bytes become
    U+FFFD. That is harmless in a comment, and the syntax of each format is ASCII.
    """
    text = data.decode(encoding or json.detect_encoding(data), errors)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file's bytes with all of `data` or, if that fails, leave it as it was."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        _check_replaceable(target)
        with open(temporary, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        _replace(temporary, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def _check_replaceable(target: Path) -> None:
    """Renaming over a file asks only its folder, so it would take a read-only file or a device."""
    if not target.exists():
        return
    if not target.is_file():
        raise OSError(errno.EISDIR if target.is_dir() else errno.EINVAL, "Not an ordinary file")
    if not target.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        raise OSError(errno.EACCES, "The file is read-only")


def _replace(temporary: Path, target: Path) -> None:
    """Rename, with retries: Windows refuses while a virus scanner or a player has either open."""
    for pause in _RETRY_PAUSES:
        try:
            os.replace(temporary, target)
            return
        except PermissionError:
            time.sleep(pause)
    os.replace(temporary, target)
