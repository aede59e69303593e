"""`Editor`: lays out the panels."""

from pathlib import Path

import pygame
from imgui_bundle import imgui

from tuftfx.editing import outline
from tuftfx.editing.document import SceneDocument
from tuftfx.editor.file_dialog import FileDialog
from tuftfx.editor.inspector.panel import Inspector
from tuftfx.formats.problems import Place


class Editor:
    """The whole interface, for any `Gui` to draw."""

    def __init__(self, document: SceneDocument) -> None:
        self.document, self.files = document, FileDialog()
        self.inspector = Inspector(document, self.files)
        self.selection: Place = outline.outline_of(document)[0].path
        self._dropped: Path | None = None

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.DROPFILE:
            self._dropped = Path(event.file)

    def draw(self, seconds: float) -> None:
        size = imgui.get_io().display_size
        imgui.set_next_window_pos((size.x - 340, 0))
        imgui.set_next_window_size((340, size.y))
        imgui.begin("inspector", flags=imgui.WindowFlags_.no_title_bar)
        self.inspector.draw(self.selection, self._dropped)
        imgui.end()
        self.files.draw()
        self._dropped = None
        if not imgui.is_any_mouse_down():
            self.document.end_drag()

    def close(self) -> None:
        self.inspector.close()
        self.document.close()
