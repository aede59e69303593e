"""Puts a scene file and its companions on disk, but only if it would load again."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

from tuftfx.formats import limits
from tuftfx.formats.io import disk
from tuftfx.formats.problems import FileError
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.scenes import open_scene, read_entities, read_names


def store(path: Path, text: bytes, companions: Mapping[Path, bytes]) -> None:
    """If this raises, the folder is as it was."""
    with contextlib.ExitStack() as undo:
        for companion, data in companions.items():
            if not companion.parent.exists():
                companion.parent.mkdir()
                undo.callback(companion.parent.rmdir)
            if not companion.exists():
                undo.callback(companion.unlink, missing_ok=True)
            elif companion.read_bytes() == data:
                continue
            disk.write_atomically(companion, data)
        _check_loads(path, text)
        disk.write_atomically(path, text)
        undo.pop_all()


class _Draft(Document):
    def __init__(self, path: Path, text: bytes) -> None:
        self._bytes = text
        super().__init__(path)

    def read(self) -> bytes:
        if len(self._bytes) > limits.LARGEST_DESCRIPTION:
            self.stop(f"it is over the limit of {limits.LARGEST_DESCRIPTION // limits.MIB} MiB")
        return self._bytes


def _check_loads(path: Path, text: bytes) -> None:
    try:
        reader = open_scene(_Draft(path, text))
        read_names(reader)
        read_entities(reader)
        reader.document.finish()
    except FileError as error:
        problem = error.problems[0]._replace(line=None)
        raise ValueError(f"{problem}; it would not load again, so it was not saved") from None
