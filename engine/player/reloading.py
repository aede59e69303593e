"""Loads a scene, and loads it again when one of its files changes."""

from pathlib import Path
from typing import Any

from tuftfx.formats.io.watched_files import WatchedFiles
from tuftfx.formats.load import load_scene
from tuftfx.formats.problems import FileError
from tuftfx.scene import Scene


class SceneLoader:
    """Loads a scene, and keeps track of the files that it was read from, for hot reloading.

    Attributes:
        source: A demo's name, or a path.
        options: The keyword arguments of `load_scene`.
        problems: Why the latest load failed. It is empty after one that did not.
    """

    def __init__(self, source: str, **options: Any) -> None:
        self.source, self.options = source, options
        self.problems: list[str] = []
        self.files = WatchedFiles([Path(source).absolute()])

    def load(self) -> Scene:
        """A fresh scene."""
        try:
            scene = self.files.load(
                lambda: load_scene(self.source, **self.options), lambda scene: scene.files
            )
        except FileError as error:
            self.problems = list(map(str, error.problems))
            raise
        self.problems = []
        return scene
