"""Loads a scene, and loads it again when one of its files changes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tuftfx.formats.load import load_scene
from tuftfx.formats.problems import FileError
from tuftfx.scene import Scene

_FileVersion = tuple[int, int, int] | None
"""A file's time of change, size and inode, or None if it is missing."""


class SceneLoader:
    """Loads a scene, and polls the files that it was read from, for hot reloading.

    Attributes:
        source: A demo's name, or a path.
        options: The keyword arguments of `load_scene`.
        problems: Why the latest load failed. It is empty after one that did not.
    """

    def __init__(self, source: str, **options: Any) -> None:
        self.source, self.options = source, options
        self.problems: list[str] = []
        self._versions: dict[Path, _FileVersion] = _versions([Path(source).absolute()])

    def load(self) -> Scene:
        """A fresh scene. After a `FileError`, it watches the files that might mend it."""
        # Versions are from before the reading, so that an edit made during it is not missed.
        before = _versions(self._versions)
        try:
            scene = load_scene(self.source, **self.options)
        except FileError as error:
            self._versions = _versions(error.files) | before
            self.problems = list(map(str, error.problems))
            raise
        self._versions = {p: before.get(p, now) for p, now in _versions(scene.files).items()}
        self.problems = []
        return scene

    def has_changed(self) -> bool:
        """Whether any of the files has changed since the latest load."""
        return _versions(self._versions) != self._versions


def _versions(paths: Iterable[Path]) -> dict[Path, _FileVersion]:
    return {path: _version(path) for path in paths}


def _version(path: Path) -> _FileVersion:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
