"""The menu bar. Each command is declared once, with its shortcut."""

import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from imgui_bundle import imgui

from tuftfx.editor import theme
from tuftfx.editor.export_dialog import ExportDialog
from tuftfx.editor.file_commands import FileCommands
from tuftfx.editor.preferences import SCALES
from tuftfx.editor.viewport_camera import OrbitCamera
from tuftfx.editor.workspace import Workspace

Action: TypeAlias = Callable[[], object]

_KEY_NAMES = {"Ctrl": "mod_ctrl", "Shift": "mod_shift", "Del": "delete", "1": "_1"}


class MenuCommand(NamedTuple):
    """An item of a menu. `keys` are its shortcuts, such as "Ctrl+S". The first is shown."""

    label: str
    action: Action
    keys: str = ""
    enabled: bool = True
    is_checked: bool = False
    repeats: bool = False


class Menu(NamedTuple):
    """A menu, or one within another."""

    label: str
    entries: "Sequence[MenuEntry]"


MenuEntry: TypeAlias = MenuCommand | Menu | None
"""None is a separator."""


def menus_of(
    commands: FileCommands, workspace: Workspace | None, exports: ExportDialog | None, leave: Action
) -> list[Menu]:
    """The menus, for a document or for the start screen. `leave` quits."""
    preferences = commands.preferences
    recent = [
        MenuCommand(theme.literal(str(path)), partial(commands.open, path))
        for path in preferences.recent
    ]
    opening: list[MenuEntry] = [
        MenuCommand("New...", commands.new, "Ctrl+N", workspace is not None),
        MenuCommand("Open...", commands.ask_to_open, "Ctrl+O"),
        Menu("Open recent", recent),
    ]
    closing: list[MenuEntry] = [None, MenuCommand("Quit", leave, "Ctrl+Q")]
    scales = [
        MenuCommand(
            f"{scale:.0%}" if scale else "Automatic",
            partial(preferences.set_scale, scale),
            is_checked=scale == preferences.scale,
        )
        for scale in (None, *SCALES)
    ]
    sizes = Menu("Interface size", scales)
    if workspace is None or exports is None:
        return [Menu("File", [*opening, *closing]), Menu("View", [sizes])]
    return [
        Menu("File", [*opening, None, *_saving(commands, workspace, exports), *closing]),
        Menu("Edit", _editing(workspace, exports)),
        Menu("View", [*_viewing(workspace), None, sizes]),
        Menu("Play", _playing(workspace)),
    ]


def draw_menus(entries: Sequence[MenuEntry]) -> Action | None:
    """Draw menus into the current menu bar, and return the action that was chosen, if any."""
    chosen = None
    for entry in entries:
        if entry is None:
            imgui.separator()
        elif isinstance(entry, MenuCommand):
            keys = entry.keys.partition(" ")[0]
            keys = keys.replace("Ctrl", "Cmd") if sys.platform == "darwin" else keys
            if imgui.menu_item(entry.label, keys, entry.is_checked, entry.enabled)[0]:
                chosen = entry.action
        elif imgui.begin_menu(entry.label, bool(entry.entries)):
            chosen = draw_menus(entry.entries) or chosen
            imgui.end_menu()
    return chosen


def pressed_shortcut(entries: Sequence[MenuEntry]) -> Action | None:
    """The action whose keys have just been pressed. A text field keeps those that it uses."""
    chosen = None
    for entry in entries:
        if isinstance(entry, Menu):
            chosen = pressed_shortcut(entry.entries) or chosen
        elif entry and entry.enabled:
            flags = imgui.InputFlags_.route_global | imgui.InputFlags_.repeat * entry.repeats
            for keys in entry.keys.split():
                is_free = keys.startswith("Ctrl") or not imgui.is_any_item_active()
                if is_free and imgui.shortcut(_chord(keys), flags):
                    chosen = entry.action
    return chosen


@cache
def _chord(keys: str) -> int:
    return sum(imgui.Key[_KEY_NAMES.get(key, key.lower())].value for key in keys.split("+"))


def _saving(
    commands: FileCommands, workspace: Workspace, exports: ExportDialog
) -> list[MenuCommand | Menu]:
    def export_frames(is_sheet: bool) -> None:
        view = workspace.viewport.view
        camera = view.camera() if isinstance(view, OrbitCamera) else None
        exports.ask_for_frames(camera, is_sheet=is_sheet)

    formats = [
        MenuCommand("Python...", exports.ask_for_python),
        MenuCommand("GIF or WebP...", partial(export_frames, False)),
        MenuCommand("Sprite sheet...", partial(export_frames, True)),
    ]
    return [
        MenuCommand("Save", commands.save, "Ctrl+S"),
        MenuCommand("Save as...", commands.save_as, "Ctrl+Shift+S"),
        MenuCommand("Revert", workspace.reload, "", workspace.opened.document.path is not None),
        Menu("Export", formats),
    ]


def _editing(workspace: Workspace, exports: ExportDialog) -> list[MenuCommand | None]:
    document, outline = workspace.opened.document, workspace.outline
    undone, redone, item = document.undo_label, document.redo_label, outline.selected
    undo, redo = f"Undo {undone or ''}".capitalize(), f"Redo {redone or ''}".capitalize()
    is_item = item is not None
    return [
        MenuCommand(f"{undo}###Undo", document.undo, "Ctrl+Z", bool(undone), repeats=True),
        MenuCommand(
            f"{redo}###Redo", document.redo, "Ctrl+Shift+Z Ctrl+Y", bool(redone), repeats=True
        ),
        None,
        MenuCommand("Rename", outline.rename, "F2", bool(item and item.can_rename)),
        MenuCommand("Duplicate", outline.duplicate, "Ctrl+D", bool(item and item.can_duplicate)),
        MenuCommand("Delete", outline.delete, "Del", is_item),
        MenuCommand("Mute", outline.toggle_mute, "M", is_item, bool(item and item.is_muted)),
        MenuCommand("Solo", outline.toggle_solo, "S", is_item, bool(item and item.is_soloed)),
        None,
        MenuCommand("Copy as Python", exports.copy_python, "Ctrl+Shift+C"),
    ]


def _viewing(workspace: Workspace) -> list[MenuCommand]:
    viewport, opened = workspace.viewport, workspace.opened
    return [
        MenuCommand("Whole scene", viewport.fit, "F"),
        MenuCommand("Size in the game", viewport.show_actual_size, "1", opened.document.dims == 2),
        MenuCommand("Handles", viewport.toggle_handles, "H", True, viewport.shows_handles),
        MenuCommand(
            "Drag about", viewport.toggle_dragging_about, "G", True, opened.is_dragging_about
        ),
        MenuCommand("Import notes", workspace.toggle_notes, "", bool(opened.document.notes)),
    ]


def _playing(workspace: Workspace) -> list[MenuCommand]:
    bar, timeline = workspace.timeline_bar, workspace.opened.timeline
    return [
        MenuCommand("Pause" if timeline.is_playing else "Resume", bar.toggle_play, "Space P"),
        MenuCommand("Restart", bar.restart, "R Home"),
        MenuCommand("Step back", partial(bar.step, -1), "Comma Left_arrow", repeats=True),
        MenuCommand("Step forward", partial(bar.step, 1), "Period Right_arrow", repeats=True),
        MenuCommand("Loop", bar.toggle_loop, "L", True, timeline.loops),
    ]
