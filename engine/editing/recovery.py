"""Keeps unsaved work in the user's state folder, so that it outlasts a crash."""

import json
import os
import uuid
from dataclasses import asdict, dataclass, field
from pathlib import Path

import platformdirs

from tuftfx.formats.io import disk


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
    return path


def is_staged(path: Path) -> bool:
    """Whether a file is one that `stage` keeps."""
    return path.resolve().parent == state_folder() / "unsaved_files"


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

    def write(self) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        disk.write_atomically(self.file, json.dumps(asdict(self)).encode())

    def discard(self) -> None:
        self.file.unlink(missing_ok=True)


def recoverable() -> list[Recovery]:
    """The work that was never saved or discarded, newest first. An open editor's is among it."""
    found = []
    for file in (state_folder() / "recovery").glob("*.json"):
        try:
            found.append(Recovery(**json.loads(file.read_bytes()) | {"name": file.stem}))
        except (OSError, TypeError, ValueError):
            continue  # it is damaged, or is another version's, so it is left alone
    return sorted(found, key=lambda each: -each.time)
