"""Short spellings of what the editor's panels often ask of ImGui."""

from imgui_bundle import imgui, imgui_ctx

from tuftfx.editor import theme


def tooltip(text: str) -> None:
    """Explain the last item while the pointer rests on it."""
    if text and imgui.begin_item_tooltip():
        with imgui_ctx.push_text_wrap_pos(26 * theme.FONT_SIZE):
            imgui.text_unformatted("\n".join(map(theme.literal, text.splitlines())))
        imgui.end_tooltip()


def wrapped_text(text: str, color: str = theme.BRIGHT) -> None:
    with imgui_ctx.push_style_color(imgui.Col_.text, theme.rgba(color)):
        imgui.text_wrapped(text)


def heading(text: str, size: float = theme.FONT_SIZE, color: str = theme.BRIGHT) -> None:
    imgui.push_font(theme.bold_font(), size)
    imgui.text_colored(theme.rgba(color), text)
    imgui.pop_font()


def icon_button(name: str, about: str, *, is_on: bool = False, enabled: bool = True) -> bool:
    """A square button with an icon. `about` is its tooltip and its ID."""
    imgui.begin_disabled(not enabled)
    imgui.push_style_color(imgui.Col_.button, theme.packed(theme.RAISED, float(is_on)))
    imgui.push_style_color(imgui.Col_.text, theme.packed(theme.ACCENT if is_on else theme.MUTED))
    imgui.push_style_var_x(imgui.StyleVar_.frame_padding, 0)
    side = imgui.get_frame_height()
    is_pressed = imgui.button(f"{theme.icon(name)}###{about}", (side + 2, side))
    imgui.pop_style_var()
    imgui.pop_style_color(2)
    imgui.end_disabled()
    tooltip(about)
    return is_pressed


def main_button(label: str, width: float = 0) -> bool:
    """The button that a user most likely wants."""
    imgui.push_style_color(imgui.Col_.text, theme.packed(theme.BACKGROUND))
    imgui.push_style_color(imgui.Col_.button, theme.packed(theme.ACCENT, 0.9))
    imgui.push_style_color(imgui.Col_.button_hovered, theme.packed(theme.ACCENT))
    imgui.push_style_color(imgui.Col_.button_active, theme.packed(theme.ACCENT, 0.7))
    is_pressed = imgui.button(label, (width, 0))
    imgui.pop_style_color(4)
    return is_pressed


def centered_modal(title: str, size: tuple[float, float]) -> bool:
    """Begin a dialog in the middle of the window. A height of 0 fits its contents.

    If this returns True, end it with `imgui.end_popup`.
    """
    if not imgui.is_popup_open(title):
        imgui.open_popup(title)
    screen = imgui.get_main_viewport()
    imgui.set_next_window_pos(screen.get_center(), pivot=(0.5, 0.5))
    imgui.set_next_window_size((min(size[0], screen.size.x - 20), min(size[1], screen.size.y - 20)))
    flags = imgui.WindowFlags_.no_resize | imgui.WindowFlags_.no_move
    return imgui.begin_popup_modal(title, flags=flags)[0]


def begin_dropdown(name: str, pivot: float = 0) -> bool:
    """Begin a popup under the last item. A `pivot` of 1 lines up their right edges."""
    low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    imgui.set_next_window_pos((low.x + pivot * (high.x - low.x), high.y + 2), pivot=(pivot, 0))
    return imgui.begin_popup(name)


def align_right(width: float) -> None:
    """Go on with the same line, where there is `width` left of it."""
    imgui.same_line()
    spare = imgui.get_content_region_avail().x - width
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(spare, 0))


def toggle_button(label: str, is_on: bool) -> bool:
    """One of a row of buttons, of which one is on."""
    imgui.push_style_color(imgui.Col_.button, theme.packed(theme.HOVERED if is_on else theme.FIELD))
    imgui.push_style_color(imgui.Col_.text, theme.packed(theme.ACCENT if is_on else theme.MUTED))
    is_pressed = imgui.button(label)
    imgui.pop_style_color(2)
    return is_pressed
