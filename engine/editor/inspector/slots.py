"""`Slot`, through which a widget reads and changes a value, and the state that all slots share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuftfx.editing.document import EditError, SceneDocument
from tuftfx.editing.fields import FieldInfo, field_of
from tuftfx.editing.paths import value_at, with_value_at
from tuftfx.editing.value_edits import companions
from tuftfx.editor.file_dialog import FileDialog
from tuftfx.editor.inspector.thumbnails import Thumbnails
from tuftfx.formats.problems import Place


class InspectorState:
    """What the inspector remembers between frames. None of it is saved or undone.

    Attributes:
        unfolded: The groups, objects, curves and long lists that the user has opened.
        just_toggled: The last of those, until it has been scrolled into view.
        closed: The titles of the sections that the user has closed.
        edited: Fields that stay in view at their defaults, so that none vanishes in a drag.
        selected_keys: The index of the selected key, by the path of its curve or gradient.
        held: The path of what the mouse holds, and the scale that it keeps until it is let go.
        dropped: An image that was dropped in this frame, until a field takes it.
        picked: The colour picker's own channels, which keep a hue that 8 bits would lose.
    """

    def __init__(self, document: SceneDocument, files: FileDialog) -> None:
        self.document, self.files, self.thumbnails = document, files, Thumbnails()
        self.dims, self.search = document.dims, ""
        self.unfolded: set[Place] = set()
        self.closed: set[str] = set()
        self.just_toggled: Place = ()
        self.edited: set[Place] = set()
        self.selected_keys: dict[Place, int] = {}
        self.held: tuple[Place, Any] = ((), None)
        self.dropped: Path | None = None
        self.picked = [0.0] * 4
        self.error: EditError | None = None
        self._cache: dict[Any, Any] = {}
        self._revision = document.revision

    def begin_frame(self, dropped: Path | None) -> None:
        self.dropped = dropped
        self.thumbnails.free_unused()
        if self._revision != self.document.revision:
            self._revision, self.dims, self.error = self.document.revision, self.document.dims, None
            self._cache.clear()

    def cached(self, key: Any, make: Callable[[], Any]) -> Any:
        """What `make` returns, which is kept until the document changes."""
        if key not in self._cache:
            self._cache[key] = make()
        return self._cache[key]

    def while_held(self, path: Place, otherwise: Any) -> Any:
        """The scale that was noted when the mouse took hold of `path`, if it still holds it."""
        return self.held[1] if self.held[0] == path else otherwise

    def toggle(self, path: Place) -> None:
        self.unfolded ^= {path}
        self.just_toggled = path

    def attempt(self, path: Place, edit: Callable[[], object]) -> bool:
        """Edit the field at a path. If that is refused, the error is kept to show beside it."""
        self.edited.add(path)
        try:
            edit()
        except EditError as error:
            self.error = EditError(path, str(error))
            return False
        self.error = None
        return True


@dataclass(slots=True)
class Slot:
    """A field's value, or a part of one, such as a key of its curve.

    Attributes:
        field: Describes the plain values in it.
        root: The path of the field that is written when it changes.
        keys: What leads from that field to it.
        whole: Makes that field's value from a new value of this. None if they are the same.
    """

    state: InspectorState
    field: FieldInfo
    value: Any
    root: Place
    keys: Place = ()
    whole: Callable[[Any], Any] | None = None

    @property
    def path(self) -> Place:
        return self.root + self.keys

    @property
    def name(self) -> str:
        """For the IDs of its widgets, such as "life.0"."""
        return ".".join(map(str, (self.root[-1], *self.keys)))

    def part(self, key: str | int, field: FieldInfo | None = None) -> "Slot":
        """The slot of one item or field of its value."""
        value = self.value
        return self.view(
            key, value_at(value, (key,)), lambda v: with_value_at(value, (key,), v), field
        )

    def own_field(self, name: str) -> "Slot":
        """A `part` that has a declaration of its own, as a curve's `scale` has."""
        return self.part(name, field_of(type(self.value), name))

    def view(
        self, key: str | int, value: Any, put: Callable[[Any], Any], field: FieldInfo | None = None
    ) -> "Slot":
        """A slot for something worked out from its value. `put` makes its value from that."""
        outer = self.whole
        whole = (lambda new: outer(put(new))) if outer else put
        return Slot(self.state, field or self.field, value, self.root, (*self.keys, key), whole)

    def set(self, value: Any, *, drag: bool = False) -> bool:
        """Change it, and return whether that was allowed. A whole `drag` is one step to undo."""
        return self.make(lambda: value, drag=drag)

    def make(self, value: Callable[[], Any], *, drag: bool = False) -> bool:
        """`set`, for a value whose making can itself raise."""
        document, root = self.state.document, self.root

        def edit() -> None:
            label = f"Change {str(root[-1]).replace('_', ' ')}"
            with document.editing(label, root, drag=drag) as rewriter:
                new = self.whole(value()) if self.whole else value()
                holder, name = document.get(root[:-1]), str(root[-1])
                if others := companions(holder, name, new):
                    document.rewrite(rewriter, root[:-1], holder.replace(**others, **{name: new}))
                else:
                    document.rewrite(rewriter, root, new)

        return self.state.attempt(root, edit)
