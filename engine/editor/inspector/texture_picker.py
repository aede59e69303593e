"""Picks textures, and shows a sheet's frames and an image's pivot."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from imgui_bundle import imgui

from tuftfx.components.base.builtin_textures import SHAPES
from tuftfx.components.looks import Sprite, frame_layout
from tuftfx.components.texture import Texture, as_texture
from tuftfx.editing.fields import fields_of
from tuftfx.editing.value_edits import without
from tuftfx.editor import theme, widgets
from tuftfx.editor.inspector import rows
from tuftfx.editor.inspector.slots import InspectorState, Slot
from tuftfx.formats.images import IMAGE_SUFFIXES

_CHOICE_SIDE, _FRAME_SIDE, _PIVOT_SIDE, _SHEET_HEIGHT = 52, 34, 84, 150
_MAX_LINES, _MAX_NUMBERED = 64, 256
_Box = tuple[float, float, float, float]


def draw_texture(slot: Slot, width: float) -> None:
    """A field that holds one image or a list of them. It takes a file that is dropped on it."""
    state, value, top = slot.state, slot.value, imgui.get_cursor_screen_pos().y
    if type(value) is tuple:
        _draw_list(slot, width)
    else:
        is_pressed = imgui.button(f"##{slot.name}", (width, 0))
        (x, y), side = imgui.get_item_rect_min(), imgui.get_frame_height()
        if isinstance(value, Texture):
            _draw_fitted(state, value, (x + 2, y + 2, x + side - 2, y + side - 2))
            rows.text_over_item(_name_of(value), theme.BRIGHT, side + 3, 3)
        else:
            rows.text_over_item("not set" if value is None else "an image", theme.DIM, 6)
        widgets.tooltip("Click to choose an image, or drop a file on the window.")
        takes_frames = state.cached(("frames", slot.path), lambda: _takes_frames(slot))
        if _pick(slot, is_pressed, slot.set, "Add a frame" * takes_frames):
            slot.set((value, value))
    is_pointed_at = top <= imgui.get_mouse_pos().y < imgui.get_cursor_screen_pos().y
    if state.dropped and is_pointed_at and imgui.is_window_hovered():
        take_dropped(slot)


def take_dropped(slot: Slot) -> None:
    """Give the dropped file to a field. A list gets it as one more."""
    file, slot.state.dropped = slot.state.dropped, None
    slot.set((*slot.value, file) if type(slot.value) is tuple else file)


def draw_sheet(state: InspectorState, sprite: Sprite) -> None:
    """A sprite's own image, cut into its frames. Cells that are not frames are dimmed."""
    texture = sprite.texture
    count, columns, lines = frame_layout(sprite)
    if not isinstance(texture, Texture) or (texture.name in SHAPES and count == 1):
        return
    height, width = texture.pixels.shape[:2]
    tallest = _SHEET_HEIGHT if columns * lines > 1 else _PIVOT_SIDE
    zoom, corner = min(rows.full_width() / width, tallest / height), imgui.get_cursor_screen_pos()
    left, top = corner.x + (rows.full_width() - width * zoom) // 2, corner.y
    right, bottom = left + width * zoom, top + height * zoom
    imgui.dummy((rows.full_width(), height * zoom))
    if imgui.is_item_visible():
        rows.checkerboard((left, top), (right, bottom))
        imgui.get_window_draw_list().add_image(
            state.thumbnails.ref(texture), (left, top), (right, bottom)
        )
        _draw_grid((left, top, right, bottom), count, columns, lines)
    frames = f"{count} frames of " * (count > 1)
    caption = f"{frames}{width // columns} x {height // lines} px"
    imgui.set_cursor_pos_x(
        imgui.get_cursor_pos_x() + (rows.full_width() - imgui.calc_text_size(caption).x) // 2
    )
    rows.note(caption)


def draw_pivot(slot: Slot, holder: Any) -> None:
    """The first frame of a look or of grass, with its pivot to drag."""
    held = [getattr(holder, f.name) for f in fields_of(type(holder)) if f.kind == "texture"]
    texture = held[0][0] if held and type(held[0]) is tuple and held[0] else next(iter(held), None)
    if not isinstance(texture, Texture):
        return
    _, columns, lines = frame_layout(holder) if isinstance(holder, Sprite) else (1, 1, 1)
    rows.to_value(is_same_line=False)
    imgui.invisible_button(f"##image of {slot.name}", (_PIVOT_SIDE, _PIVOT_SIDE))
    box = (*imgui.get_item_rect_min(), *imgui.get_item_rect_max())
    left, top, right, bottom = _draw_fitted(slot.state, texture, box, columns, lines)
    if imgui.is_item_active():
        x, y = imgui.get_mouse_pos()
        shares = (x - left) / (right - left), (y - top) / (bottom - top)
        pivot = tuple(round(20 * min(max(each, 0), 1)) / 20 for each in shares)
        if pivot != slot.value:
            slot.set(pivot, drag=True)
    else:
        widgets.tooltip("Click or drag to place the pivot.")
    x, y = (min(max(each, 0), 1) for each in slot.value)
    at, canvas = (left + x * (right - left), top + y * (bottom - top)), imgui.get_window_draw_list()
    canvas.add_circle_filled(at, 6, theme.packed(theme.BACKGROUND))
    canvas.add_circle_filled(at, 4, theme.packed(theme.HANDLE))


def _draw_list(slot: Slot, width: float) -> None:
    items = slot.value
    across = max(int((width + rows.GAP) // (_FRAME_SIDE + rows.GAP)), 1)
    for index in rows.listed(slot.state, slot.path, items):
        part = slot.part(index)
        is_pressed = imgui.button(f"##{part.name}", (_FRAME_SIDE, _FRAME_SIDE))
        if not isinstance(part.value, Texture):
            rows.text_over_item(theme.icon("cube"), theme.MUTED, 10)
        elif imgui.is_item_visible():
            (left, top), (right, bottom) = imgui.get_item_rect_min(), imgui.get_item_rect_max()
            _draw_fitted(slot.state, part.value, (left + 2, top + 2, right - 2, bottom - 2))
            widgets.tooltip(f"{index}: {_name_of(part.value)}")
        if _pick(part, is_pressed, part.set, "Remove"):
            rest = without(items, index)
            slot.set(rest[0] if len(rest) == 1 and not slot.field.is_list else rest)
        if (index + 1) % across:
            imgui.same_line(spacing=rows.GAP)
        else:
            rows.to_value(is_same_line=False)
    size = (_FRAME_SIDE, _FRAME_SIDE if items else 0)
    is_pressed = imgui.button(f"{theme.icon('plus')}###add {slot.name}", size)
    widgets.tooltip("Add an image")
    _pick(slot, is_pressed, lambda image: slot.set((*items, image)), "")


def _pick(slot: Slot, opens: bool, choose: Callable[[Any], object], extra: str) -> bool:
    """The popup of built-in textures. Returns whether its `extra` button was pressed."""
    state, is_extra = slot.state, False
    if opens:
        imgui.open_popup(f"pick {slot.name}")
    if not imgui.begin_popup(f"pick {slot.name}"):
        return False
    chosen: Path | str | None = state.dropped
    state.dropped = None
    for index, name in enumerate(SHAPES):
        if index % 4:
            imgui.same_line()
        imgui.begin_group()
        texture = as_texture(name)
        fill = theme.ACCENT if texture == slot.value else theme.FIELD
        imgui.push_style_color(imgui.Col_.button, theme.packed(fill))
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (2, 2))
        size, dark = (_CHOICE_SIDE, _CHOICE_SIDE), theme.rgba(theme.BACKGROUND)
        if imgui.image_button(name, state.thumbnails.ref(texture), size, bg_col=dark):
            chosen = name
        imgui.pop_style_var()
        imgui.pop_style_color()
        if imgui.invisible_button(f"##name of {name}", (_CHOICE_SIDE + 4, theme.FONT_SIZE + 4)):
            chosen = name
        rows.text_over_item(name, theme.MUTED, (size[0] + 4 - imgui.calc_text_size(name).x) // 2)
        imgui.end_group()
    is_opened = imgui.button(f"{theme.icon('folder-open')} Open a file...")
    if is_opened:
        current = slot.value.path if isinstance(slot.value, Texture) else None
        folder = Path(current or state.document.suggested_path).parent
        state.files.ask_to_open("Open an image", IMAGE_SUFFIXES, choose, folder)
    if extra:
        imgui.same_line()
        is_extra = imgui.button(extra)
    if chosen:
        choose(chosen)
    if chosen or is_opened or is_extra:
        imgui.close_current_popup()
    imgui.end_popup()
    return is_extra


def _takes_frames(slot: Slot) -> bool:
    try:
        return type(slot.field.check(("soft", "soft"))) is tuple
    except (TypeError, ValueError):
        return False


def _name_of(texture: Texture) -> str:
    return theme.literal(texture.path.name if texture.path else texture.name)


def _draw_fitted(
    state: InspectorState, texture: Texture, box: _Box, columns: int = 1, lines: int = 1
) -> _Box:
    """Draw the first cell of a texture in the middle of a box, and return where it went."""
    left, top, right, bottom = box
    height, width = texture.pixels.shape[0] / lines, texture.pixels.shape[1] / columns
    zoom = min((right - left) / width, (bottom - top) / height)
    low = (left + right - width * zoom) / 2, (top + bottom - height * zoom) / 2
    high = low[0] + width * zoom, low[1] + height * zoom
    canvas = imgui.get_window_draw_list()
    canvas.add_rect_filled(low, high, theme.packed(theme.BACKGROUND))
    canvas.add_image(state.thumbnails.ref(texture), low, high, (0, 0), (1 / columns, 1 / lines))
    return (*low, *high)


def _draw_grid(box: _Box, count: int, columns: int, lines: int) -> None:
    (left, top, right, bottom), canvas = box, imgui.get_window_draw_list()
    width, height = (right - left) / columns, (bottom - top) / lines
    full, rest = divmod(count, columns)
    if full < lines:
        shade, below = theme.packed(theme.PANEL, 0.85), top + (full + 1) * height
        canvas.add_rect_filled((left + rest * width, below - height), (right, below), shade)
        canvas.add_rect_filled((left, below), (right, bottom), shade)
    color = theme.packed(theme.HANDLE, 0.7)
    if columns * lines == 1 or max(columns, lines) > _MAX_LINES:
        return
    for x in (left + nth * width for nth in range(columns + 1)):
        canvas.add_line((x, top), (x, bottom), color)
    for y in (top + nth * height for nth in range(lines + 1)):
        canvas.add_line((left, y), (right, y), color)
    for frame in range(count if count <= _MAX_NUMBERED and min(width, height) >= 22 else 0):
        at = left + frame % columns * width + 3, top + frame // columns * height + 1
        canvas.add_text(imgui.get_font(), 11, at, theme.packed(theme.HANDLE), str(frame))
