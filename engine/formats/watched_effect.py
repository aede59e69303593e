"""An effect's file that is read again when it changes, for `load_effect(watch=True)`."""

import weakref
from pathlib import Path

from tuftfx.components.base.errors import warn
from tuftfx.components.composite import EmitterOrComposite
from tuftfx.formats.effects import read_effect
from tuftfx.formats.io.watched_files import WatchedFiles
from tuftfx.formats.problems import warn_of


class WatchedEffect:
    """The last good effect of a file. Making one raises, as `load_effect` does, if there is none.

    `options` are those of `load_effect`.
    """

    def __init__(self, path: Path, options: dict[str, object]) -> None:
        self._path, self._options = path, options
        self._files, self._complaint = WatchedFiles([path]), ""
        self._read()

    def latest(self) -> EmitterOrComposite:
        if self._files.poll():
            try:
                self._read()
            except (OSError, TypeError, ValueError) as error:
                self._warn(str(error))
        return self._effect

    def complain(self, error: Exception) -> None:
        self._warn(f"{self._path}: {error}")

    def _read(self) -> None:
        loaded = self._files.load(
            lambda: read_effect(self._path, None, **self._options), lambda loaded: loaded.files
        )
        self._effect, self._complaint = loaded.emitter, ""
        warn_of(loaded.notes)

    def _warn(self, problem: str) -> None:
        if problem != self._complaint:
            self._complaint = problem
            warn(f"{problem}; the last good effect runs on")


_in_use: weakref.WeakValueDictionary[tuple[object, ...], WatchedEffect]
_in_use = weakref.WeakValueDictionary()


def watched_effect(path: Path, **options: object) -> WatchedEffect:
    """The one watcher of a file with some options, however often a game loads it."""
    path = path.absolute()
    key = (path, *(each if isinstance(each, str) else id(each) for each in options.values()))
    found = _in_use.get(key)
    if found is None:
        found = _in_use[key] = WatchedEffect(path, options)
    return found
