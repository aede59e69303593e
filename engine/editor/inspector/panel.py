"""The inspector's panel."""

from pathlib import Path

from imgui_bundle import imgui

from tuftfx.editing import outline
from tuftfx.editing.document import SceneDocument
from tuftfx.editor.file_dialog import FileDialog
from tuftfx.formats.problems import Place


class Inspector:
    """Edits the fields of one document. `files` asks for a texture's file."""

    def __init__(self, document: SceneDocument, files: FileDialog) -> None:
        self._document, self._files = document, files

    def draw(self, selection: Place, dropped: Path | None) -> None:
        """Fill the current window. `dropped` is an image that was dropped in this frame.

        `selection` is an item of the outline, or `("scene",)`, `("world",)` or `("camera",)`.
        """
        for path in outline.inspected(self._document, selection):
            imgui.text_wrapped(repr(self._document.get(path)))

    def close(self) -> None:
        """Free its textures."""
