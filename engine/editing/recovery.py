"""Keeps unsaved work in the user's state folder, so that it outlasts a crash."""

import contextlib
import json
import os
import sys
import time
import uuid
import weakref
from dataclasses import asdict, dataclass, field
from pathlib import Path

import platformdirs

from tuftfx.formats.io import disk

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_STAGED_SECONDS = 30 * 24 * 3600  # longer than any editor stays open


def state_folder() -> Path:
    """`TUFTFX_STATE_DIR`, or else the user's state folder. It may not exist yet."""
    chosen = os.environ.get("TUFTFX_STATE_DIR")
    return Path(chosen or platformdirs.user_state_path("tuftfx", appauthor=False)).resolve()


def stage(name: str, data: bytes) -> Path:
    """Keep an image or an array that has no file yet, until a save copies it beside its document.

    `name` is made from the content, so documents share these files.
    """
    path = state_folder() / "unsaved_files" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        disk.write_atomically(path, data)
    path.touch()  # for `prune_staged`
    return path


def prune_staged() -> None:
    """Delete the staged files that have long gone unused, unless unsaved work names them."""
    texts, oldest = [each.text for each in _all_kept()], time.time() - _STAGED_SECONDS
    for file in (state_folder() / "unsaved_files").glob("*"):
        with contextlib.suppress(OSError):
            if file.stat().st_mtime < oldest and not any(file.name in text for text in texts):
                file.unlink()


def is_staged(path: Path) -> bool:
    """Whether a file is one that `stage` keeps."""
    return path.resolve().parent == state_folder() / "unsaved_files"


class Claim:
    """Marks a `Recovery` as an open editor's, until it is released or the process ends.

    Raises `BlockingIOError` if another has it, and `OSError` if it cannot be made.
    """

    def __init__(self, recovery: "Recovery") -> None:
        recovery.file.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(recovery.lock_file, os.O_RDWR | os.O_CREAT, 0o600)
        self.release = weakref.finalize(self, os.close, descriptor)
        try:
            if sys.platform == "win32":
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            else:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            self.release()
            raise BlockingIOError(f"{recovery.title} is open in another editor") from None


@dataclass
class Recovery:
    """A document's unsaved text.

    Attributes:
        path: The file that it was open on, if any.
        anchor: The file that its relative paths start from.
        on_disk: The digest of `path` as it was last read or saved.
        time: When it was last kept, in seconds since the epoch.
    """

    title: str = ""
    path: str | None = None
    anchor: str = ""
    text: str = ""
    encoding: tuple[str, str] = ("", "utf-8")
    on_disk: str | None = None
    time: float = 0
    name: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def file(self) -> Path:
        return state_folder() / "recovery" / f"{self.name}.json"

    @property
    def lock_file(self) -> Path:
        return self.file.with_suffix(".lock")

    @property
    def is_claimed(self) -> bool:
        """Whether an editor that is still open has it."""
        try:
            Claim(self).release()
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def write(self) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        disk.write_atomically(self.file, json.dumps(asdict(self)).encode())

    def discard(self) -> None:
        self.file.unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # Windows keeps one that is claimed
            self.lock_file.unlink()


def recoverable() -> list[Recovery]:
    """The work that editors left unsaved when they stopped, newest first."""
    return [each for each in _all_kept() if not each.is_claimed]


def _all_kept() -> list[Recovery]:
    found = []
    for file in (state_folder() / "recovery").glob("*.json"):
        try:
            found.append(Recovery(**json.loads(file.read_bytes()) | {"name": file.stem}))
        except (OSError, TypeError, ValueError):
            continue  # it is damaged, or is another version's, so it is left alone
    return sorted(found, key=lambda each: -each.time)
