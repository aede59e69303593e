"""`Editor`: the menu bar and the dialogs, over the start screen or a document's panels."""

from pathlib import Path

import pygame
from imgui_bundle import imgui

from tuftfx.editing.document import SceneDocument
from tuftfx.editor import menus, theme, widgets
from tuftfx.editor.export_dialog import ExportDialog
from tuftfx.editor.file_commands import FileCommands
from tuftfx.editor.file_dialog import FileDialog
from tuftfx.editor.questions import Questions
from tuftfx.editor.start_screen import StartScreen
from tuftfx.editor.workspace import Workspace
from tuftfx.formats.images import IMAGE_SUFFIXES

_ROOT_FLAGS = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_background
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.no_scroll_with_mouse
    | imgui.WindowFlags_.no_bring_to_front_on_focus
)
_ANY_POPUP = imgui.PopupFlags_.any_popup_id | imgui.PopupFlags_.any_popup_level


class Editor:
    """The whole interface, for a `Gui` to draw. With no `document` it shows the start screen."""

    def __init__(self, document: SceneDocument | None = None) -> None:
        self.workspace: Workspace | None = None
        self.has_quit = False
        self._start_screen: StartScreen | None = None
        self._exports: ExportDialog | None = None
        self._dropped: Path | None = None
        # A document waits for the next frame, as the last one's textures are yet to be drawn.
        self._next: list[SceneDocument | None] = []
        self.commands = FileCommands(
            lambda: self.workspace.opened if self.workspace else None, self._next.append
        )
        self.files = self.commands.files
        if document:
            self.commands.start_with(document)
        else:
            self._next.append(None)

    @property
    def document(self) -> SceneDocument | None:
        return self.workspace.opened.document if self.workspace else None

    @property
    def title(self) -> str:
        """For the window."""
        document = self.document
        name = f"{'*' * document.is_modified}{document.title} - " if document else ""
        return f"{name}tuftfx editor"

    @property
    def is_moving(self) -> bool:
        """Whether the next frame would differ even with no input."""
        if self._next or self._is_rendering:
            return True
        is_playing = self.workspace is None or self.workspace.opened.timeline.is_playing
        return is_playing and not self._has_dialog

    def handle(self, event: pygame.event.Event) -> None:
        """React to the events that ImGui does not take."""
        if event.type == pygame.QUIT and not self._has_dialog:
            self.quit()
        elif event.type == pygame.DROPFILE and not self._has_dialog:
            path = Path(event.file)
            if self.workspace and path.suffix.lower() in IMAGE_SUFFIXES:
                self._dropped = path
            else:
                self.commands.open(path)

    def quit(self) -> None:
        self.commands.after_asking_to_save(lambda: setattr(self, "has_quit", True))

    def poll(self) -> bool:
        """Follow changes on disk, and keep unsaved work. Returns whether there is more to show."""
        document = self.document
        if document is None or self._is_rendering:
            return False
        before = document.revision, document.has_outside_edit
        document.poll()
        return before != (document.revision, document.has_outside_edit)

    def draw(self, seconds: float) -> None:
        """Make one frame, `seconds` after the last."""
        while self._next:
            self._show(self._next.pop(0))
        action = self._draw_menu_bar()
        screen = imgui.get_main_viewport()
        imgui.set_next_window_pos(screen.work_pos)
        imgui.set_next_window_size(screen.work_size)
        imgui.push_style_var(imgui.StyleVar_.window_padding, (0, 0))
        imgui.begin("editor", flags=_ROOT_FLAGS)
        imgui.pop_style_var()
        seconds = 0 if self._has_dialog else seconds
        if self.workspace:
            self.workspace.viewport.play(seconds)
            self.workspace.draw(self._dropped)
        elif self._start_screen:
            self._start_screen.draw(seconds)
        imgui.end()
        self._dropped = None
        if action:
            action()
        self._draw_dialog()

    def close(self) -> None:
        """Free everything, and give up any unsaved work."""
        for each in (self.workspace, self._start_screen):
            if each:
                each.close()
        self.workspace = self._start_screen = self._exports = None

    @property
    def _is_rendering(self) -> bool:
        return self._exports is not None and self._exports.is_rendering

    @property
    def _has_dialog(self) -> bool:
        return any(each and each.is_open for each in self._dialogs())

    def _dialogs(self) -> tuple[FileDialog, Questions, ExportDialog | None]:
        return self.files, self.commands.questions, self._exports

    def _draw_dialog(self) -> None:
        if dialog := next((each for each in self._dialogs() if each and each.is_open), None):
            dialog.draw()

    def _show(self, document: SceneDocument | None) -> None:
        self.close()
        if document is None:
            self._start_screen = StartScreen(self.commands)
        else:
            self.workspace = Workspace(document, self.files)
            self._exports = ExportDialog(self.workspace.opened, self.files, self.commands.questions)

    def _draw_menu_bar(self) -> menus.Action | None:
        """Returns what was chosen, which is done after the panels have taken any typed text."""
        entries = menus.menus_of(self.commands, self.workspace, self._exports, self.quit)
        action = None
        if not (self._has_dialog or imgui.is_popup_open("", _ANY_POPUP)):
            action = menus.pressed_shortcut(entries)
        elif imgui.is_key_pressed(imgui.Key.escape) and not imgui.is_any_item_active():
            imgui.internal.close_popups_except_modals()
        if action:
            imgui.internal.clear_active_id()
        if imgui.begin_main_menu_bar():
            action = menus.draw_menus(entries) or action
            if self.document:
                action = self._draw_quick_buttons(self.document) or action
            imgui.end_main_menu_bar()
        return action

    def _draw_quick_buttons(self, document: SceneDocument) -> menus.Action | None:
        buttons = (
            ("rotate-left", "Undo (Ctrl+Z)", document.undo, document.undo_label),
            ("rotate-right", "Redo (Ctrl+Shift+Z)", document.redo, document.redo_label),
            ("floppy-disk", "Save (Ctrl+S)", self.commands.save, True),
        )
        chosen = None
        imgui.dummy((8, 1))
        for symbol, about, action, enabled in buttons:
            if widgets.icon_button(symbol, about, enabled=bool(enabled)):
                chosen = action
        title = theme.literal(document.title)
        middle = (imgui.get_window_width() - imgui.calc_text_size(title).x) / 2
        imgui.set_cursor_pos_x(max(middle, imgui.get_cursor_pos_x()))
        imgui.text_colored(theme.rgba(theme.MUTED), title)
        if document.is_modified or document.path is None:
            imgui.text_colored(theme.rgba(theme.ACCENT), "not saved")
        return chosen
