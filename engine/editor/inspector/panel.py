"""The inspector's panel: a search box over the fields of what is selected."""

from pathlib import Path

from imgui_bundle import imgui, imgui_ctx

from tuftfx.editing import field_layout, outline
from tuftfx.editing.document import EditError, SceneDocument
from tuftfx.editor import theme
from tuftfx.editor.file_dialog import FileDialog
from tuftfx.editor.inspector import objects, rows, texture_picker
from tuftfx.editor.inspector.slots import InspectorState, Slot
from tuftfx.formats.problems import Place

_PADDED = imgui.ChildFlags_.always_use_window_padding


class Inspector:
    """Edits the fields of one document. `files` asks for a texture's file."""

    def __init__(self, document: SceneDocument, files: FileDialog) -> None:
        self._state = InspectorState(document, files)
        self._selection: Place = ()

    def draw(self, selection: Place, dropped: Path | None) -> None:
        """Fill the current window. `dropped` is an image that was dropped in this frame.

        `selection` is an item of the outline, or `("scene",)`, `("world",)` or `("camera",)`.
        """
        state, document = self._state, self._state.document
        state.begin_frame(dropped)
        if selection != self._selection:
            self._selection, state.error = selection, None
            state.edited.clear()
        if not imgui.is_mouse_down(0):
            state.held = (), None
        paths = outline.inspected(document, selection)
        with (
            imgui_ctx.push_style_var(imgui.StyleVar_.frame_padding, imgui.ImVec2(6, 3)),
            imgui_ctx.push_style_var(imgui.StyleVar_.item_spacing, imgui.ImVec2(6, rows.GAP)),
        ):
            self._draw_search()
            rows.error_of(state, selection)
            imgui.set_cursor_pos_x(0)
            size = imgui.ImVec2(imgui.get_window_width(), 0)
            with imgui_ctx.begin_child(repr(selection), size, _PADDED):
                self._draw_sections(paths)
        if state.dropped:
            self._drop_on_first_texture(paths)

    def close(self) -> None:
        """Free its textures."""
        self._state.thumbnails.close()

    def _draw_search(self) -> None:
        state = self._state
        imgui.set_next_item_width(rows.value_width() if state.search else rows.full_width())
        hint = f"{theme.icon('magnifying-glass')}  Find a field"
        flags = imgui.InputTextFlags_.escape_clears_all
        _, state.search = imgui.input_text_with_hint("##Find a field", hint, state.search, flags)
        if state.search:
            rows.to_button()
            if rows.flat_button(theme.icon("xmark"), "Clear the search"):
                state.search = ""

    def _draw_sections(self, paths: list[Place]) -> None:
        state, is_found = self._state, False
        holders = [state.document.get(path) for path in paths]  # before any edit moves them
        for index, (path, holder) in enumerate(zip(paths, holders, strict=True)):
            imgui.push_id(index)
            is_found |= objects.draw_section(state, path, holder)
            imgui.pop_id()
        if state.search and not is_found:
            rows.note("No field here matches.")

    def _drop_on_first_texture(self, paths: list[Place]) -> None:
        """An effect comes after its emitter, and its look is likelier meant than a shape."""
        state, document = self._state, self._state.document
        for owner in reversed(paths):
            for path, field in field_layout.texture_fields(document.get(owner), owner):
                texture_picker.take_dropped(Slot(state, field, document.get(path), path))
                if state.error:  # the field may be out of view
                    state.error = EditError(self._selection, str(state.error))
                return
        advice = "Nothing here takes an image. Select an emitter whose look is a sprite."
        state.error = EditError(self._selection, advice)
