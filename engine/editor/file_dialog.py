"""A dialog that picks a file. It is drawn with ImGui, so it needs no program of the desktop's."""

import os
import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from imgui_bundle import imgui

from tuftfx.editor import theme, widgets
from tuftfx.editor.questions import message_of


@dataclass(frozen=True)
class _Request:
    title: str
    suffixes: Sequence[str]
    on_chosen: Callable[[Path], object]
    is_saving: bool


class FileDialog:
    """Asks for one file at a time, and calls a function with it in a later frame.

    If that raises `ValueError` or `OSError`, the dialog stays open and shows the message.
    """

    def __init__(self) -> None:
        self._request: _Request | None = None
        self._folder, self._name, self._error = Path.cwd(), "", ""
        self._entries: list[tuple[bool, str]] = []  # whether each is a file, and its name
        self._replaced: Path | None = None
        self._wants_focus = False

    @property
    def is_open(self) -> bool:
        return self._request is not None

    def ask_to_open(
        self,
        title: str,
        suffixes: Sequence[str],
        on_chosen: Callable[[Path], object],
        folder: Path | None = None,
    ) -> None:
        """Ask for a file that exists. Only those with one of `suffixes`, such as ".png", show."""
        self._request, self._name = _Request(title, suffixes, on_chosen, False), ""
        self._enter(folder or self._folder)

    def ask_to_save(
        self,
        title: str,
        suffixes: Sequence[str],
        on_chosen: Callable[[Path], object],
        suggested: Path,
    ) -> None:
        """Ask for a name, which gets the first suffix if it has none. It asks before replacing."""
        self._request, self._name = _Request(title, suffixes, on_chosen, True), suggested.name
        self._enter(next(filter(os.path.isdir, suggested.parents), suggested.parent))

    def draw(self) -> None:
        if (request := self._request) is None:
            return
        if widgets.centered_modal(f"{request.title}###file dialog", (680, 480)):
            self._draw_folder_bar()
            is_confirmed = self._draw_entries()
            self._draw_footer(request, is_confirmed)
            if self._request is not request:
                imgui.close_current_popup()
            imgui.end_popup()

    def _enter(self, folder: Path) -> None:
        assert self._request
        self._error, self._replaced, self._wants_focus = "", None, True
        suffixes = tuple(self._request.suffixes)
        try:
            with os.scandir(folder) as found:
                entries = [(not os.path.isdir(each), each.name) for each in found]
        except OSError as error:
            self._error = f"{folder}: {error.strerror}"
            return
        self._folder = Path(os.path.abspath(folder))
        self._entries = sorted(
            (
                (is_file, name)
                for is_file, name in entries
                if not name.startswith(".") and (not is_file or name.lower().endswith(suffixes))
            ),
            key=lambda entry: (entry[0], entry[1].casefold()),
        )

    def _draw_folder_bar(self) -> None:
        shortcuts = (
            ("arrow-up", "Parent folder", self._folder.parent),
            ("house", "Home folder", Path(os.path.expanduser("~"))),
            ("terminal", "Working folder", Path()),
        )
        for name, about, folder in shortcuts:
            if widgets.icon_button(name, about):
                self._enter(folder)
            imgui.same_line()
        imgui.set_next_item_width(-1)
        if imgui.begin_combo("##folder", theme.literal(str(self._folder))):
            drives = [Path(f"{each}:/") for each in string.ascii_uppercase if os.name == "nt"]
            for folder in dict.fromkeys([*self._folder.parents, *filter(os.path.isdir, drives)]):
                if imgui.selectable(theme.literal(str(folder)), False)[0]:
                    self._enter(folder)
            imgui.end_combo()

    def _draw_entries(self) -> bool:
        """List the folder, and say whether a file was double-clicked."""
        is_confirmed, entries = False, self._entries
        height = -2 * imgui.get_frame_height_with_spacing() - 14
        imgui.begin_child(theme.literal(str(self._folder)), (0, height), imgui.ChildFlags_.borders)
        clipper = imgui.ListClipper()
        clipper.begin(len(entries))
        while clipper.step():
            for is_file, name in entries[clipper.display_start : clipper.display_end]:
                color, symbol = (theme.DIM, "file") if is_file else (theme.ACCENT, "folder")
                imgui.text_colored(theme.rgba(color), theme.icon(symbol))
                imgui.same_line(32)
                flags = imgui.SelectableFlags_.allow_double_click
                flags |= imgui.SelectableFlags_.no_auto_close_popups
                if imgui.selectable(theme.literal(name), name == self._name, flags)[0]:
                    is_double = imgui.is_mouse_double_clicked(0)
                    if is_file:
                        self._name, self._replaced, is_confirmed = name, None, is_double
                    elif is_double:
                        self._enter(self._folder / name)
        if not entries:
            imgui.text_disabled("There is nothing to choose here.")
        imgui.end_child()
        return is_confirmed

    def _draw_footer(self, request: _Request, is_confirmed: bool) -> None:
        if self._wants_focus:
            imgui.set_keyboard_focus_here()
        self._wants_focus = False
        imgui.set_next_item_width(-2 * 96)
        flags = imgui.InputTextFlags_.enter_returns_true | imgui.InputTextFlags_.auto_select_all
        hint = f"A name or a path: {' '.join(request.suffixes)}"
        shown = self._name.encode(errors="replace").decode()  # a name on disk may not be Unicode
        is_entered, typed = imgui.input_text_with_hint("##file name", hint, shown, flags)
        if typed != shown:
            self._name, self._error, self._replaced = typed, "", None
        imgui.same_line()
        verb = "Replace" if self._replaced else "Save" if request.is_saving else "Open"
        is_confirmed |= widgets.main_button(verb, 90)
        imgui.same_line()
        if imgui.button("Cancel", (90, 0)) or imgui.is_key_pressed(imgui.Key.escape):
            self._request = None
        elif (is_confirmed or is_entered) and self._name.strip():
            try:
                self._choose(request, self._folder / os.path.expanduser(self._name.strip()))
            except (OSError, ValueError) as error:
                self._error, self._wants_focus = message_of(error), True
        widgets.wrapped_text(theme.literal(self._error), theme.ALARM)

    def _choose(self, request: _Request, path: Path) -> None:
        if path.is_dir():
            self._name = self._name if request.is_saving and path.name != self._name else ""
            self._enter(path)
            return
        if request.is_saving:
            if path.suffix.lower() not in request.suffixes:
                path = path.with_name(path.name + request.suffixes[0])
            if path.exists() and path != self._replaced:
                self._replaced = path
                raise ValueError(f"{path.name} exists already. Replace it?")
        request.on_chosen(path)
        if self._request is request:
            self._request = None
