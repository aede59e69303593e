"""`SceneDocument`: a scene file that is open for editing, with its undo history."""

import contextlib
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from tuftfx.components.base.data import Data
from tuftfx.components.base.errors import warn
from tuftfx.components.composite import EmitterOrComposite
from tuftfx.editing import storage
from tuftfx.editing.fields import field_of
from tuftfx.editing.new_files import imported_text, new_text
from tuftfx.editing.paths import value_at, with_value_at
from tuftfx.editing.reading import Contents, ContentsReader
from tuftfx.editing.recovery import Claim, Recovery
from tuftfx.editing.rewriting import Rewriter
from tuftfx.editing.storage import FileText
from tuftfx.editing.toml_tree import parse
from tuftfx.formats.effects import read_effect
from tuftfx.formats.importers import importer_for
from tuftfx.formats.io import disk
from tuftfx.formats.io.watched_files import WatchedFiles
from tuftfx.formats.problems import FileError, Place, Problem
from tuftfx.formats.save import destination

_AUTOSAVE_SECONDS = 1.0
_ROOT_LENGTHS = {"entities": 3, "effects": 2, "shared": 2}


class EditError(ValueError):
    """An edit was refused, and nothing has changed. `path` is what was being edited."""

    def __init__(self, path: Place, message: str) -> None:
        super().__init__(message)
        self.path = path


class OutsideEditError(OSError):
    """Another program has changed the file since it was read, so it was not saved."""


@dataclass(frozen=True)
class _State:
    """One step of the history. `label` says what led to it."""

    label: str
    text: FileText
    contents: Contents
    muted: frozenset[Place] = frozenset()
    soloed: frozenset[Place] = frozenset()


class SceneDocument:
    """A scene's TOML text, which is edited through the values that it describes.

    A value's path is its keys, fields and indices from the top, however the file spells it:
    `("entities", "torch", "Emitter", "effect", "size")`. The other roots are `("effects", NAME)`,
    `("shared", NAME)`, `("scene",)`, `("world",)` and `("camera",)`. The text always loads.

    Attributes:
        path: The file that `save` writes. None if it is new or was imported.
        revision: Changes whenever the values, or what is muted, may have.
        notes: What an importer approximated or left out.
        has_outside_edit: `poll` has seen another program change the file, and could not follow.
    """

    def __init__(self, text: FileText, path: Path | None = None, digest: str | None = None) -> None:
        self.path, self._on_disk = path, digest
        self.revision, self.has_outside_edit = 0, False
        self._reader = ContentsReader(text.anchor)
        self._files = WatchedFiles()
        self._history, self._index = [_State("", text, self._read(text))], 0
        self.notes: list[Problem] = list(self._reader.notes)
        self._saved: FileText | None = text
        self._is_dragging = False
        self._recovery, self._next_autosave = Recovery(), 0.0
        self._autosaved: FileText | None = None
        self._claim: Claim | None = None

    @classmethod
    def new(
        cls, preset: str | EmitterOrComposite | None = None, dims: int = 2, *, crisp: bool = False
    ) -> Self:
        """An untitled document with one entity: a plain emitter, or a preset spelt out.

        With `crisp` it is pixel art, in a small scene that is enlarged.
        """
        return cls(new_text(preset, dims, crisp))

    @classmethod
    def open(cls, path: disk.PathLike, **options: Any) -> Self:
        """Open a file that `load_scene` opens, with its options. Raises as that does.

        Another program's effect becomes an untitled TOML document. A scene test that names its
        scene opens that scene.
        """
        file = storage.scene_file(path)
        if importer_for(file):
            loaded = read_effect(file, **options)
            document = cls(imported_text(loaded.emitter, file))
            document.notes = list(loaded.notes)
            return document
        if any(value is not None for value in options.values()):
            read_effect(file, **options)  # for its errors: the whole file is opened in any case
        text, digest = storage.read_text(file)
        if "scene" not in text.tree.data:
            return cls(text, file, digest)
        return cls.open(storage.tested_scene(file, text))

    @classmethod
    def recover(cls, recovery: Recovery) -> Self:
        """Carry on with unsaved work.

        Raises `ValueError` if a file that it names has gone, and `OSError` if it is still open.
        """
        mark, codec = recovery.encoding
        text = FileText(parse(recovery.text), Path(recovery.anchor), (mark, codec))
        document = cls(text, Path(recovery.path) if recovery.path else None, recovery.on_disk)
        document._saved, document._recovery, document._autosaved = None, recovery, text
        document._claim = Claim(recovery)
        return document

    # Reading

    @property
    def contents(self) -> Contents:
        return self._state.contents

    @property
    def text(self) -> str:
        """The TOML. A save writes this, but with its paths made to start from the saved file."""
        return self._state.text.tree.text

    @property
    def data(self) -> dict[str, Any]:
        """The TOML as tomllib reads it. Never change it."""
        return self._state.text.tree.data

    @property
    def dims(self) -> int:
        return int(self.get(("world", "dims")))

    @property
    def suggested_path(self) -> Path:
        """Where to offer to save it."""
        return self.path or self._state.text.anchor

    @property
    def title(self) -> str:
        return self.suggested_path.name

    @property
    def is_modified(self) -> bool:
        """Whether it has changed since it was opened or saved."""
        now, saved = self._state.text, self._saved
        return now is not saved and (saved is None or now.tree.text != saved.tree.text)

    def get(self, path: Place) -> Any:
        """The stored value at a path, which must not be changed. Raises `LookupError` if none."""
        return value_at(self.contents.values, path)

    def has(self, path: Place) -> bool:
        try:
            self.get(path)
        except LookupError:
            return False
        return True

    def name_at(self, path: Place) -> str | None:
        """The innermost named value on a path. An edit there reaches all that use the name."""
        named = self.get(("shared",)) | self.get(("effects",))
        names = {id(value): name for name, value in named.items() if isinstance(value, Data)}
        inward = (id(self.get(path[:length])) for length in range(len(path), 1, -1))
        return next((names[each] for each in inward if each in names), None)

    # Editing

    def set(self, path: Place, value: Any, *, drag: bool = False) -> None:
        """Change one value, to anything that Python would take there. Raises `EditError`.

        All the changes with `drag`, until `end_drag`, are one step to undo.
        """
        field = next(key for key in reversed(path) if isinstance(key, str))
        with self.editing(f"Change {field}", path, drag=drag) as rewriter:
            self.rewrite(rewriter, path, value)

    def update(self, path: Place, fields: Mapping[str, Any], *, drag: bool = False) -> None:
        """Change several fields of one object at once, such as a `loop` and its `duration`."""
        first = next(iter(fields))
        with self.editing(f"Change {first}", (*path, first), drag=drag) as rewriter:
            self.rewrite(rewriter, path, self.get(path).replace(**fields))

    def reset(self, path: Place) -> None:
        """Give a field its default."""
        with self.editing(f"Reset {path[-1]}", path) as rewriter:
            field, rewriter.resets = field_of(type(self.get(path[:-1])), str(path[-1])), True
            if field.is_required:
                raise ValueError(f"{field.name} has no default")
            self.rewrite(rewriter, path, field.default)

    def end_drag(self) -> None:
        self._is_dragging = False

    def rewrite(self, rewriter: Rewriter, path: Place, value: Any) -> None:
        """Change one value, as a part of `editing`."""
        length = _ROOT_LENGTHS.get(str(path[0]), 1)
        if len(path) < length:
            raise ValueError("it is not a value")
        root = path[:length]
        rewriter.change(root, with_value_at(self.get(root), path[length:], value))

    @contextlib.contextmanager
    def editing(
        self,
        label: str,
        path: Place,
        *,
        drag: bool = False,
        moved: Callable[[Place], Place | None] = lambda path: path,
    ) -> Iterator[Rewriter]:
        """Make whatever the block does to the text one step, or else raise `EditError`.

        `moved` gives the new path of each thing that is muted or soloed, or None if it has gone.
        """
        state = self._state
        rewriter = Rewriter(state.text.tree, state.contents.values, state.text.anchor)
        rewriter.effect_name = str(path[1]) if path[1:] else "effect"
        try:
            yield rewriter
            if rewriter.tree is state.text.tree:
                return
            text = state.text._replace(tree=rewriter.tree)
            contents = self._read(text)
        except FileError as error:
            raise EditError(path, error.problems[0].message) from None
        except LookupError:
            raise EditError(path, f"there is no {'.'.join(map(str, path))}") from None
        except (OSError, TypeError, ValueError) as error:
            raise EditError(path, str(error)) from None
        muted, soloed = (
            frozenset(filter(None, map(moved, paths))) for paths in (state.muted, state.soloed)
        )
        self._push(_State(label, text, contents, muted, soloed), drag=drag)

    @property
    def muted(self) -> frozenset[Place]:
        """The paths of what the preview leaves out. They are not saved."""
        return self._state.muted

    @property
    def soloed(self) -> frozenset[Place]:
        """If there are any, the preview shows only these particles, and their children."""
        return self._state.soloed

    def set_muted(self, path: Place, is_muted: bool) -> None:
        paths = self.muted | {path} if is_muted else self.muted - {path}
        self._push(replace(self._state, label="Mute" if is_muted else "Unmute", muted=paths))

    def set_soloed(self, path: Place, is_soloed: bool) -> None:
        paths = self.soloed | {path} if is_soloed else self.soloed - {path}
        self._push(replace(self._state, label="Solo" if is_soloed else "End solo", soloed=paths))

    # History

    @property
    def undo_label(self) -> str | None:
        """What `undo` would take back, or None if there is nothing."""
        return self._state.label if self._index else None

    @property
    def redo_label(self) -> str | None:
        later = self._history[self._index + 1 :]
        return later[0].label if later else None

    def undo(self) -> None:
        self._go_to(max(self._index - 1, 0))

    def redo(self) -> None:
        self._go_to(min(self._index + 1, len(self._history) - 1))

    # Files

    def save(self, *, overwrite: bool = False) -> None:
        """Write the open file, atomically. Raises `OutsideEditError`, unless `overwrite`."""
        if self.path is None:
            raise ValueError(f"{self.title} has no file yet, so give it one with save_as")
        if not overwrite and storage.digest_of(self.path) not in (self._on_disk, None):
            raise OutsideEditError(f"{self.path} has been changed by another program")
        self.save_as(self.path)

    def save_as(self, path: disk.PathLike) -> None:
        """Write a TOML file, which is then the open one. Paths in it lead to the same files."""
        file, text = destination(path).absolute(), self._state.text
        if file != self.path and file.is_file() and file.stat().st_size and importer_for(file):
            raise ValueError(f"{file}: it is another program's effect, so give another name")
        self._on_disk = storage.write_text(text, file)
        self.path, self._saved, self.has_outside_edit = file, text, False
        self._files.add([file])
        self.end_drag()
        self.autosave()

    def reload(self) -> None:
        """Read the open file again, as a step that can be undone. Raises if it does not load."""
        assert self.path is not None
        text, digest = storage.read_text(self.path)
        self._forget_files(text)
        self._push(replace(self._state, label="Reload", text=text, contents=self._read(text)))
        self._saved, self._on_disk, self.has_outside_edit = text, digest, False

    def poll(self) -> None:
        """Call this in every frame. It follows changed files, and keeps unsaved work."""
        if self._files.poll():
            with contextlib.suppress(OSError, ValueError):  # the last good values stay
                self._files.load(self._follow_files, lambda _: self._watched())
        if not self._is_dragging and time.monotonic() >= self._next_autosave:
            self._next_autosave = time.monotonic() + _AUTOSAVE_SECONDS
            self.autosave()

    def autosave(self) -> None:
        """Keep unsaved work for `recover`, now. If that fails it warns, and raises nothing."""
        text, kept = self._state.text, self._recovery
        try:
            if not self.is_modified:
                if self._autosaved:
                    self._discard_kept()
                self._autosaved = None
            elif self._autosaved is not text or not kept.file.exists():
                self._autosaved = text
                self._claim = self._claim or Claim(kept)
                Recovery(
                    self.title, str(self.path) if self.path else None, str(text.anchor), self.text,
                    text.encoding, self._on_disk, time.time(), kept.name,
                ).write()  # fmt: skip
        except OSError as error:
            warn(f"unsaved work cannot be kept for after a crash: {error}")

    def close(self) -> None:
        """Give up any unsaved work. Do not call it on the way out from an error."""
        with contextlib.suppress(OSError):
            self._discard_kept()
        self._reader.close()

    def _discard_kept(self) -> None:
        if self._claim:
            self._claim.release()
        self._claim = None
        self._recovery.discard()

    @property
    def _state(self) -> _State:
        return self._history[self._index]

    def _push(self, state: _State, *, drag: bool = False) -> None:
        index = self._index + (not (drag and self._is_dragging))
        self._history[index:] = [state]
        self._index, self._is_dragging, self.revision = index, drag, self.revision + 1

    def _go_to(self, index: int) -> None:
        self._index, self._is_dragging, self.revision = index, False, self.revision + 1
        with contextlib.suppress(FileError):  # an image that has gone since is still in memory
            self._history[index] = replace(self._state, contents=self._read(self._state.text))

    def _read(self, text: FileText) -> Contents:
        if text.anchor != self._reader.path:
            self._forget_files(text)
        contents = self._reader.read(text.tree.data)
        self._files.add(self._watched())
        return contents

    def _forget_files(self, text: FileText) -> None:
        self._reader.close()
        self._reader = ContentsReader(text.anchor)

    def _watched(self) -> list[Path]:
        return [*self._reader.files, *filter(None, [self.path])]

    def _follow_files(self) -> None:
        if self.path:
            self.has_outside_edit = storage.digest_of(self.path) not in (self._on_disk, None)
        if self.has_outside_edit and not self.is_modified:
            self.reload()
        elif self._reader.files:
            state, reader = self._state, ContentsReader(self._state.text.anchor)
            contents = reader.read(state.text.tree.data)  # if it fails, edits go on with the old
            self._reader.close()
            self._reader, self.revision = reader, self.revision + 1
            self._history[self._index] = replace(state, contents=contents)
