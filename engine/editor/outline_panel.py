"""The outline's panel: a tree of what the document holds, and the menus that change it."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial

from imgui_bundle import imgui, imgui_ctx

from tuftfx.components.deflectors import Deflector
from tuftfx.components.grass import GrassPatch
from tuftfx.components.interactors import Interactor
from tuftfx.editing import outline_edits
from tuftfx.editing.outline import OutlineItem
from tuftfx.editing.outline_edits import Addition
from tuftfx.editing.toml_edits import starts_with
from tuftfx.editor import theme, widgets
from tuftfx.editor.open_document import SETTINGS, OpenDocument
from tuftfx.formats.problems import Place

_ICONS = {
    "entity": ("cube", theme.DIM), "composite": ("layer-group", theme.ACCENT),
    "emitter": ("fire", theme.ACCENT), "effect": ("star", theme.ACCENT),
    "child": ("code-branch", "#ff9ad5"), "component": ("puzzle-piece", theme.DIM),
    Deflector: ("shield", "#7ddc6a"), Interactor: ("wind", theme.HANDLE),
    GrassPatch: ("seedling", "#7ddc6a"),
}  # fmt: skip
_SETTING_ICONS = {"Scene": "image", "World": "globe", "Camera": "video"}
_PARTICLE_GROUPS = ("Emitter", "Preset", "Generator", "Child effect")
_TOGGLE_WIDTH = 22
_NODE_FLAGS = (
    imgui.TreeNodeFlags_.default_open
    | imgui.TreeNodeFlags_.open_on_arrow
    | imgui.TreeNodeFlags_.span_full_width
    | imgui.TreeNodeFlags_.allow_overlap
    | imgui.TreeNodeFlags_.frame_padding
)


def icon_of(opened: OpenDocument, path: Place) -> tuple[str, str]:
    """The icon of whatever can be selected, and its colour."""
    item, value = opened.item_at(path), opened.document.get(path)
    if item is None:
        return theme.icon(_SETTING_ICONS.get(SETTINGS.get(path, ""), "sliders")), theme.DIM
    kind = next((k for k in _ICONS if isinstance(k, type) and isinstance(value, k)), item.kind)
    return theme.icon(_ICONS[kind][0]), _ICONS[kind][1]


class OutlinePanel:
    """Shows the outline. Its public methods act on the selection."""

    def __init__(self, opened: OpenDocument) -> None:
        self._opened = opened
        self._renaming: Place | None = None
        self._name, self._wants_focus = "", False
        self._dragged: Place = ()
        self._revealed: Place = ()
        self._additions: dict[tuple[int, Place], list[Addition]] = {}
        self._change: Callable[[], None] | None = None  # made once the tree has been drawn

    @property
    def selected(self) -> OutlineItem | None:
        return self._opened.item_at(self._opened.selection)

    def rename(self) -> None:
        if (item := self.selected) and item.can_rename:
            self._renaming, self._name, self._wants_focus = item.path, item.label, True

    def duplicate(self) -> None:
        if (item := self.selected) and item.can_duplicate:
            self._opened.edit(outline_edits.duplicate, item.path)

    def delete(self) -> None:
        if item := self.selected:
            self._opened.edit(outline_edits.delete, item.path)

    def move(self, by: int) -> None:
        if (item := self.selected) and item.can_move:
            self._opened.edit(outline_edits.move, item.path, self._index_of(item.path) + by)

    def toggle_mute(self) -> None:
        if item := self.selected:
            self._opened.document.set_muted(item.path, not item.is_muted)

    def toggle_solo(self) -> None:
        if item := self.selected:
            self._opened.document.set_soloed(item.path, not item.is_soloed)

    def draw(self) -> None:
        self._draw_toolbar()
        footer = len(SETTINGS) * imgui.get_frame_height() + 12
        with imgui_ctx.push_style_var(imgui.StyleVar_.item_spacing, imgui.ImVec2(0, 0)):
            imgui.begin_child("tree", (0, -footer))
            for item in self._opened.items:
                self._draw_item(item, False)
            if not self._opened.items:
                widgets.wrapped_text("There is nothing here yet. Add an emitter.", theme.DIM)
            imgui.end_child()
            imgui.separator()
            imgui.dummy((1, 6))
            for path, label in SETTINGS.items():
                self._draw_node(path, is_leaf=True)
                self._draw_label(path, label, "", theme.MUTED)
        self._revealed, change, self._change = self._opened.selection, self._change, None
        if change:
            change()

    def _draw_toolbar(self) -> None:
        if imgui.button(f"{theme.icon('plus')}  Add"):
            imgui.open_popup("additions")
        if widgets.begin_dropdown("additions"):
            self._draw_add_menu()
            imgui.end_popup()
        item = self.selected
        buttons = (
            ("arrow-up", "Move up", partial(self.move, -1), item and item.can_move),
            ("arrow-down", "Move down", partial(self.move, 1), item and item.can_move),
            ("clone", "Duplicate (Ctrl+D)", self.duplicate, item and item.can_duplicate),
            ("trash", "Delete (Del)", self.delete, item),
        )
        widgets.align_right(len(buttons) * (imgui.get_frame_height() + 2))
        for symbol, about, action, enabled in buttons:
            if widgets.icon_button(symbol, about, enabled=bool(enabled)):
                self._change = action
            imgui.same_line(spacing=0)
        imgui.new_line()

    def _draw_node(self, path: Place, *, is_leaf: bool) -> bool:
        """An empty row, which selects a path. Returns whether it has been opened, to be popped."""
        selection, flags = self._opened.selection, _NODE_FLAGS
        is_new = selection != self._revealed
        if is_new and selection != path and starts_with(selection, path):
            imgui.set_next_item_open(True)
        if is_leaf:
            flags |= imgui.TreeNodeFlags_.leaf | imgui.TreeNodeFlags_.no_tree_push_on_open
        if path == selection:
            flags |= imgui.TreeNodeFlags_.selected
        hovered = theme.HOVERED if path == selection else theme.FIELD  # or two look selected
        with (
            imgui_ctx.push_style_color(imgui.Col_.text, theme.rgba(theme.DIM)),
            imgui_ctx.push_style_color(imgui.Col_.header, theme.rgba(theme.HOVERED)),
            imgui_ctx.push_style_color(imgui.Col_.header_hovered, theme.rgba(hovered)),
        ):
            is_open = imgui.tree_node_ex(f"##{theme.literal(ascii(path))}", flags)
        if is_new and path == selection and not imgui.is_item_visible():
            imgui.set_scroll_here_y()
        if (
            imgui.is_item_clicked(0) or imgui.is_item_clicked(1)
        ) and not imgui.is_item_toggled_open():
            self._opened.selection = path
        return is_open and not is_leaf

    def _draw_label(self, path: Place, label: str, detail: str, color: str) -> None:
        symbol, symbol_color = icon_of(self._opened, path)
        imgui.same_line()
        left = imgui.get_cursor_pos_x() - 8
        imgui.set_cursor_pos_x(left)
        imgui.text_colored(theme.rgba(theme.DIM if color == theme.DIM else symbol_color), symbol)
        imgui.same_line()
        imgui.set_cursor_pos_x(left + 20)
        if path == self._renaming:
            self._draw_name_field(path)
            return
        imgui.text_colored(theme.rgba(color), theme.literal(label))
        if detail:
            imgui.same_line(spacing=6)
            imgui.text_disabled(detail)

    def _draw_item(self, item: OutlineItem, is_in_muted: bool) -> None:
        right = imgui.get_cursor_screen_pos().x + imgui.get_content_region_avail().x
        is_open = self._draw_node(item.path, is_leaf=not item.children)
        low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        is_hovered = imgui.is_window_hovered(
            imgui.HoveredFlags_.allow_when_blocked_by_active_item
        ) and imgui.is_mouse_hovering_rect(low, high)
        if imgui.is_item_hovered() and imgui.is_mouse_double_clicked(0):
            self._change = None if imgui.is_item_toggled_open() else self.rename
        self._drag_and_drop(item)
        imgui.push_id(theme.literal(ascii(item.path)))
        with imgui_ctx.push_style_var(imgui.StyleVar_.item_spacing, imgui.ImVec2(6, 5)):
            if imgui.begin_popup_context_item("menu"):
                self._draw_item_menu(item)
                imgui.end_popup()
        is_muted = is_in_muted or item.is_muted
        has_toggles = is_hovered or item.is_muted or item.is_soloed or item is self.selected
        has_toggles &= item.path != self._renaming
        imgui.push_clip_rect(low, (right - 2 * _TOGGLE_WIDTH * has_toggles, high.y), True)
        self._draw_label(
            item.path, item.label, item.detail, theme.DIM if is_muted else theme.BRIGHT
        )
        imgui.pop_clip_rect()
        if has_toggles:
            self._draw_toggles(item, right)
        imgui.pop_id()
        if is_open:
            for child in item.children:
                self._draw_item(child, is_muted)
            imgui.tree_pop()

    def _draw_toggles(self, item: OutlineItem, right: float) -> None:
        document = self._opened.document
        toggles = (
            ("S", "Solo", "Show only what is soloed", item.is_soloed, document.set_soloed),
            ("M", "Mute", "Leave it out of the preview", item.is_muted, document.set_muted),
        )
        for index, (letter, name, about, is_on, setter) in enumerate(toggles):
            imgui.same_line()
            top = imgui.get_cursor_screen_pos().y
            imgui.set_cursor_screen_pos((right - (2 - index) * _TOGGLE_WIDTH, top))
            imgui.push_style_color(imgui.Col_.button, theme.packed(theme.ACCENT, 0.2 * is_on))
            imgui.push_style_color(
                imgui.Col_.text, theme.packed(theme.ACCENT if is_on else theme.DIM)
            )
            imgui.push_style_var_x(imgui.StyleVar_.frame_padding, 0)
            if imgui.button(f"{letter}###{name}", (_TOGGLE_WIDTH, 0)):
                self._change = partial(setter, item.path, not is_on)
            imgui.pop_style_var()
            imgui.pop_style_color(2)
            widgets.tooltip(f"{name} ({letter}): {about.lower()}. This is not saved.")

    def _draw_name_field(self, path: Place) -> None:
        if self._wants_focus:
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(-1)
        _, self._name = imgui.input_text(
            "##name", self._name, imgui.InputTextFlags_.auto_select_all
        )
        if imgui.is_item_deactivated():
            self._renaming, item = None, self._opened.item_at(path)
            if item and self._name != item.label:
                self._change = partial(self._rename, path, self._name.strip())
        self._wants_focus = False

    def _rename(self, path: Place, name: str) -> None:
        """The click that ended the typing may have selected something else."""
        selection = self._opened.selection
        self._opened.edit(outline_edits.rename, path, name)
        if selection != path and self._opened.document.has(selection):
            self._opened.selection = selection

    def _drag_and_drop(self, item: OutlineItem) -> None:
        """Let the last row be dragged to the place of one of its siblings."""
        if item.can_move and imgui.begin_drag_drop_source():
            self._dragged = item.path
            imgui.set_drag_drop_payload_py_id("outline item", 0)
            imgui.text_unformatted(theme.literal(item.label))
            imgui.end_drag_drop_source()
        if self._dragged[:-1] == item.path[:-1] and imgui.begin_drag_drop_target():
            if imgui.accept_drag_drop_payload_py_id("outline item"):
                index = self._index_of(item.path)
                self._change = partial(self._opened.edit, outline_edits.move, self._dragged, index)
            imgui.end_drag_drop_target()

    def _index_of(self, path: Place) -> int:
        last = path[-1]
        return (
            last if isinstance(last, int) else [*self._opened.document.get(path[:-1])].index(last)
        )

    def _draw_item_menu(self, item: OutlineItem) -> None:
        if imgui.begin_menu("Add"):
            self._draw_add_menu()
            imgui.end_menu()
        entries = (
            ("Rename", "F2", self.rename, item.can_rename),
            ("Duplicate", "Ctrl+D", self.duplicate, item.can_duplicate),
            ("Move up", "", partial(self.move, -1), item.can_move),
            ("Move down", "", partial(self.move, 1), item.can_move),
            ("Unmute" if item.is_muted else "Mute", "M", self.toggle_mute, True),
            ("End solo" if item.is_soloed else "Solo", "S", self.toggle_solo, True),
            ("Delete", "Del", self.delete, True),
        )
        for label, keys, action, enabled in entries:
            if imgui.menu_item(label, keys, False, enabled)[0]:
                self._change = action

    def _draw_add_menu(self) -> None:
        """What can join the selection, and then what can be an entity of its own."""
        item = self.selected
        if item and item.kind == "entity" and [c.kind for c in item.children] == ["emitter"]:
            offers = [(item.children[0].path, self._offered(item.children[0].path))]
            others = [a for a in self._offered(item.path) if a.group not in ("Emitter", "Preset")]
            offers.append((item.path, others))
        else:
            offers = [(item.path, self._offered(item.path))] if item else []
        if item and any(additions for _, additions in offers):
            imgui.separator_text(f"To {theme.literal(item.label[:24])}")
            for path, additions in offers:
                own = [a for a in additions if a.group in _PARTICLE_GROUPS]
                self._draw_additions(path, own)
                others = [a for a in additions if a.group not in _PARTICLE_GROUPS]
                if others and imgui.begin_menu("Component"):
                    self._draw_additions(path, others)
                    imgui.end_menu()
        imgui.separator_text("As a new entity")
        with imgui_ctx.push_id("entity"):
            self._draw_additions((), self._offered(()))

    def _offered(self, path: Place) -> list[Addition]:
        document = self._opened.document
        if (key := (document.revision, path)) not in self._additions:
            self._additions = {k: v for k, v in self._additions.items() if k[0] == key[0]}
            self._additions[key] = outline_edits.additions(document, path)
        return self._additions[key]

    def _draw_additions(self, path: Place, additions: Sequence[Addition]) -> None:
        order = list(dict.fromkeys(each.group for each in additions))
        in_order = sorted(additions, key=lambda a: (a.group == "Other", order.index(a.group)))
        for group, members in itertools.groupby(in_order, lambda each: each.group):
            is_listed_here = group == ("Emitter" if path else "Grass")
            if is_listed_here or imgui.begin_menu(group):
                for each in members:
                    if imgui.menu_item(each.label.replace("_", " ").capitalize(), "", False)[0]:
                        self._change = partial(self._opened.edit, outline_edits.add, path, each)
                if not is_listed_here:
                    imgui.end_menu()
