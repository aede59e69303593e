"""Notices when files change, by asking for their status. It starts no thread."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from tuftfx.formats.problems import FileError

POLL_SECONDS = 0.3

_Loaded = TypeVar("_Loaded")
_FileVersion = tuple[int, int, int] | None
"""A file's time of change, size and inode, or None if it is missing."""


class WatchedFiles:
    """The files that something was loaded from, each as it was then."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self._versions = _versions(paths)
        self._next_poll = 0.0

    def add(self, paths: Iterable[Path]) -> None:
        """Watch more files, from how they are now."""
        self._versions |= _versions(path for path in paths if path not in self._versions)

    def load(
        self, load: Callable[[], _Loaded], files_of: Callable[[_Loaded], Iterable[Path]]
    ) -> _Loaded:
        """Call `load`, and watch its files or, if it fails, any that might mend it."""
        # Versions are from before the reading, so that an edit made during it is not missed.
        before = self._versions = _versions(self._versions)
        try:
            loaded = load()
        except FileError as error:
            self.add(error.files)
            raise
        self._versions = {p: before.get(p, now) for p, now in _versions(files_of(loaded)).items()}
        return loaded

    def has_changed(self) -> bool:
        """Whether any of the files has changed since the latest load."""
        return _versions(self._versions) != self._versions

    def poll(self) -> bool:
        """As `has_changed`, for every frame: it looks only once in `POLL_SECONDS`."""
        if (now := time.monotonic()) < self._next_poll:
            return False
        self._next_poll = now + POLL_SECONDS
        return self.has_changed()


def _versions(paths: Iterable[Path]) -> dict[Path, _FileVersion]:
    return {path: _version(path) for path in paths}


def _version(path: Path) -> _FileVersion:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
