"""Loads a scene, and loads it again when one of its files changes."""

from collections.abc import Iterable
from pathlib import Path

from tuftfx.formats.load import load_scene
from tuftfx.formats.problems import FileError
from tuftfx.scene import Scene

_Stamp = tuple[int, int, int] | None


class Loader:
    """Remembers what each of a scene's files was like when it was read.

    Attributes:
        source: A demo's name, or a path.
        problems: Why the latest load failed. It is empty after one that did not.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        self.problems: list[str] = []
        self._stamps: dict[Path, _Stamp] = _stamps([Path(source).absolute()])

    def load(self) -> Scene:
        # Stamps are from before the reading, so that an edit made during it is not missed.
        before = _stamps(self._stamps)
        try:
            scene = load_scene(self.source)
        except FileError as error:
            self._stamps = _stamps(error.files) | before
            self.problems = list(map(str, error.problems))
            raise
        self._stamps = {path: before.get(path, now) for path, now in _stamps(scene.files).items()}
        self.problems = []
        return scene

    def has_changed(self) -> bool:
        return _stamps(self._stamps) != self._stamps


def _stamps(paths: Iterable[Path]) -> dict[Path, _Stamp]:
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
