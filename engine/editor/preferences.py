"""What the editor remembers from one run to the next."""

import contextlib
import json
from pathlib import Path

from tuftfx.editing.recovery import state_folder
from tuftfx.formats.io import disk

SCALES = (1, 1.25, 1.5, 2, 3)
_MAX_RECENT = 8


class Preferences:
    """They are kept in the state folder. If that fails, they only last for this run.

    Attributes:
        scale: Pixels for each point of the interface, or None to go by the desktop's size.
        recent: The files that were last opened or saved, newest first.
    """

    def __init__(self) -> None:
        self._file = state_folder() / "editor.json"
        self.scale: float | None = None
        self.recent: list[Path] = []
        with contextlib.suppress(OSError, LookupError, TypeError, ValueError):
            kept = json.loads(self._file.read_bytes())
            self.scale = kept["scale"] if kept["scale"] in SCALES else None
            self.recent = [path for path in map(Path, kept["recent"]) if path.is_file()]

    def set_scale(self, scale: float | None) -> None:
        self.scale = scale
        self._save()

    def add_recent(self, path: Path) -> None:
        self.recent = list(dict.fromkeys([path.absolute(), *self.recent]))[:_MAX_RECENT]
        self._save()

    def _save(self) -> None:
        kept = {"scale": self.scale, "recent": list(map(str, self.recent))}
        with contextlib.suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            disk.write_atomically(self._file, json.dumps(kept).encode())
