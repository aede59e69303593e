"""The editor's colours, fonts and icons. Lengths are in points, which `Gui` turns into pixels."""

import functools
import warnings
from importlib import resources

import pygame
import pygame.font
from imgui_bundle import icons_fontawesome_6, imgui

BACKGROUND, PANEL, FIELD, RAISED, HOVERED = "#0d0f16", "#171a24", "#232838", "#2c3247", "#3a425e"
BRIGHT, MUTED, DIM = "#e8ecf8", "#b4bcd8", "#8690b0"
ACCENT, ALARM, HANDLE = "#ffc857", "#ff7b7b", "#6cc7ff"
FONT_SIZE = 15

_FALLBACK_FONTS = (
    "segoeui, arialunicodems, dejavusans",
    "microsoftyahei, pingfangsc, hiraginosansgb, notosanscjksc, notosanscjkjp, wenquanyimicrohei",
    "malgungothic, applesdgothicneo",
)
"""Installed fonts, for the scripts that Roboto lacks. Of each line, the first found is used."""

_COLORS = {
    BRIGHT: "text input_text_cursor",
    DIM: "text_disabled scrollbar_grab_active",
    PANEL: "window_bg",
    BACKGROUND: "menu_bar_bg title_bg title_bg_collapsed",
    "#1d2130": "popup_bg table_header_bg",
    FIELD: "frame_bg checkbox_selected_bg title_bg_active tab table_border_light",
    RAISED: "button header header_hovered frame_bg_hovered border separator table_border_strong",
    HOVERED: "button_hovered frame_bg_active header_active scrollbar_grab tab_selected tree_lines",
    "#4b5578": "button_active scrollbar_grab_hovered tab_hovered",
    ACCENT: "check_mark slider_grab slider_grab_active separator_active drag_drop_target text_link"
    " nav_cursor resize_grip_active tab_selected_overline plot_histogram",
    f"{ACCENT}60": "text_selected_bg separator_hovered resize_grip_hovered",
    "#00000000": "child_bg scrollbar_bg resize_grip",
    "#000000a0": "modal_window_dim_bg",
}
_SIZES = {
    "window_padding": (10, 8), "frame_padding": (7, 4), "item_spacing": (6, 5),
    "item_inner_spacing": (4, 4), "indent_spacing": 14, "scrollbar_size": 11, "grab_min_size": 8,
    "window_border_size": 0,
    "window_rounding": 6, "child_rounding": 0, "frame_rounding": 4, "popup_rounding": 6,
    "grab_rounding": 3, "tab_rounding": 4, "separator_text_border_size": 1,
    "separator_text_padding": (0, 4), "disabled_alpha": 0.4, "font_size_base": FONT_SIZE,
}  # fmt: skip


def rgba(color: str) -> imgui.ImVec4:
    """A colour as ImGui's styles take it."""
    return imgui.ImVec4(*pygame.Color(color).normalize())


@functools.cache
def packed(color: str, alpha: float = 1) -> int:
    """A colour as ImGui's draw lists take it."""
    red, green, blue, own = pygame.Color(color)
    return imgui.IM_COL32(red, green, blue, round(own * alpha))


def icon(name: str) -> str:
    """The character of a solid icon of Font Awesome 6, such as "folder-open"."""
    return str(getattr(icons_fontawesome_6, f"ICON_FA_{name.upper().replace('-', '_')}"))


@functools.lru_cache(1024)
def literal(text: str) -> str:
    """A user's text, fit for one line of a label. ImGui would hide whatever follows ##."""
    shown = "".join(char if char.isprintable() else "\ufffd" for char in text)
    return shown.replace("#", "#\u200b")


def bold_font() -> imgui.ImFont:
    """For `imgui.push_font`."""
    return imgui.get_io().fonts.fonts[1]


def apply_theme() -> None:
    """Give the current ImGui context its style and its fonts."""
    style = imgui.get_style()
    for color, names in _COLORS.items():
        for name in names.split():
            style.set_color_(imgui.Col_[name], rgba(color))
    for name, size in _SIZES.items():
        setattr(style, name, size)
    io = imgui.get_io()
    folder, fonts = resources.files("imgui_bundle") / "assets" / "fonts", io.fonts
    merged = imgui.ImFontConfig()
    merged.merge_mode = True
    for weight in ("Regular", "Bold"):
        fonts.add_font_from_file_ttf(str(folder / "Roboto" / f"Roboto-{weight}.ttf"), FONT_SIZE)
        icons = folder / "Font_Awesome_6_Free-Solid-900.otf"
        fonts.add_font_from_file_ttf(str(icons), FONT_SIZE - 2, merged)
        io.config_error_recovery_enable_assert = False  # so one that it cannot read is left out
        for path in _fallback_fonts():
            fonts.add_font_from_file_ttf(path, FONT_SIZE, merged)
        io.config_error_recovery_enable_assert = True


@functools.cache
def _fallback_fonts() -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # pygame warns if it cannot list any
        return list(filter(None, map(pygame.font.match_font, _FALLBACK_FONTS)))
