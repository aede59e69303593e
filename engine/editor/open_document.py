"""What the panels share of an open document: its timeline, the selection and the last message."""

from collections.abc import Callable
from typing import Any

from tuftfx.editing import outline
from tuftfx.editing.document import EditError, SceneDocument
from tuftfx.editing.outline import OutlineItem
from tuftfx.editing.timeline import PreviewTimeline
from tuftfx.editing.toml_edits import starts_with
from tuftfx.formats.problems import Place

SETTINGS: dict[Place, str] = {("scene",): "Scene", ("world",): "World", ("camera",): "Camera"}
"""What can be selected besides the items of the outline."""


class OpenDocument:
    """A document, and how it is being looked at.

    Attributes:
        is_dragging_about: The viewport moves the emitter as a game would, and edits nothing.
    """

    def __init__(self, document: SceneDocument) -> None:
        self.document, self.timeline = document, PreviewTimeline(document)
        self.is_dragging_about = False
        self._selection: Place = ()
        self._message, self._is_error, self._message_revision = "", False, -1
        self._items: tuple[OutlineItem, ...] = ()
        self._by_path: dict[Place, OutlineItem] = {}
        self._revision = -1

    @property
    def items(self) -> tuple[OutlineItem, ...]:
        """The top level of the outline."""
        if self._revision != self.document.revision:
            self._revision, self._items = self.document.revision, outline.outline_of(self.document)
            self._by_path = {each.path: each for item in self._items for each in item.walk()}
        return self._items

    def item_at(self, path: Place) -> OutlineItem | None:
        return self._by_path.get(path) if self.items else None

    @property
    def selection(self) -> Place:
        """A path that exists. If what was selected has gone, it is whatever held that."""
        if not (self._selection and self.document.has(self._selection)):
            # By default, the first entity that emits.
            items = sorted(self.items, key=lambda top: all(e.kind != "emitter" for e in top.walk()))
            first = items[0].path if items else ("scene",)
            holders = (path for path in self._by_path if starts_with(self._selection, path))
            self._selection = max(holders, key=len, default=first)
        return self._selection

    @selection.setter
    def selection(self, path: Place) -> None:
        self._selection = path

    @property
    def message(self) -> tuple[str, bool]:
        """What was last said, until the next edit, and whether it is an error."""
        is_current = self._message_revision == self.document.revision
        return (self._message, self._is_error) if is_current else ("", False)

    def say(self, message: str, *, is_error: bool = False) -> None:
        self._message, self._is_error = message, is_error
        self._message_revision = self.document.revision

    def edit(self, change: Callable[..., Place | None], *arguments: Any) -> None:
        """Call one of `outline_edits`, and select what it returns, or else say why it refused."""
        try:
            self._selection = change(self.document, *arguments) or self._selection
        except EditError as error:
            self.say(str(error), is_error=True)

    def close(self) -> None:
        self.timeline.close()
        self.document.close()
