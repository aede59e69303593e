"""Finding, reading and writing the bytes of a file."""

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
_PAUSES = (0.02, 0.1, 0.3, 0.6) if sys.platform == "win32" else ()


def as_path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"path: must be a string or a Path, not {value!r}")
    return Path(value)


def portable(name: str) -> str:
    """A path as another system wrote it, with forward slashes."""
    return name.translate(_UNESCAPED)


def find(folder: Path, name: str) -> Path:
    """What `name` means from `folder` on Windows and macOS, which ignore letter case, and the
    way that an accent is encoded. It may not exist."""
    if portable(name).startswith(_REMOTE):
        raise ValueError(f"{name!r} is on another machine: copy it to a folder near this file")
    path = folder / portable(name)
    if os.path.exists(path):
        return path
    found = folder
    for part in Path(portable(name)).parts:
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
    """In order, but for those that are hidden or in a virtual environment."""
    found = []
    for parent, folders, names in os.walk(folder):
        is_environment = "pyvenv.cfg" in names
        folders[:] = [] if is_environment else [name for name in folders if name[0] != "."]
        found += [Path(parent, name) for name in names if name[0] != "."]
    return sorted(path for path in found if os.path.isfile(path))


def nearby(path: Path) -> str:
    """A hint for a file that is not there."""
    return suggestion(path.name, _names_in(path.parent))


def check_size(path: Path, limit: int) -> None:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):  # a pipe or a device might never end
        raise ValueError("it is a folder" if path.is_dir() else "it is not an ordinary file")
    if status.st_size > limit:
        raise ValueError(f"it has {status.st_size:,} bytes, and the limit is {limit // MIB} MiB")


def decoded(data: bytes, encoding: str | None = None) -> str:
    """Text with plain line ends. JSON's rule tells UTF-8, -16 and -32 apart, marked or not."""
    text = data.decode(encoding or json.detect_encoding(data))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_atomically(path: Path, data: bytes) -> None:
    """Afterwards the file holds all of `data` or, if this fails, whatever it held before."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        _check_replaceable(target)
        with open(draft, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        _replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _check_replaceable(target: Path) -> None:
    """Renaming over a file asks only its folder, so it would take a read-only file or a device."""
    if not target.exists():
        return
    if not target.is_file():
        raise OSError(errno.EISDIR if target.is_dir() else errno.EINVAL, "Not an ordinary file")
    if not target.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH):
        raise OSError(errno.EACCES, "The file is read-only")


def _replace(draft: Path, target: Path) -> None:
    """Windows refuses while either is open, as it is in a virus scanner or a reloading player."""
    for pause in _PAUSES:
        try:
            os.replace(draft, target)
            return
        except PermissionError:
            time.sleep(pause)
    os.replace(draft, target)
