"""The tuning panel: rows of numbers to drag sideways, and buttons that keep the result."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import pygame

from tuftfx.capture.outputs import unused_path
from tuftfx.editing.python_text import as_python
from tuftfx.formats.problems import Place
from tuftfx.player import text
from tuftfx.player.panel_rows import PanelRow
from tuftfx.player.tuning import Tuning

PANEL_WIDTH = 324
_MARGIN, _LABEL_WIDTH, _ROW_HEIGHT, _HEADER, _FOOTER, _ARROW = 10, 142, 21, 42, 44, 28
_CHANNEL_COLORS = ("#8c3440", "#2f7a45", "#35509c", "#555c78")
_CAPTURED_EVENTS = (pygame.MOUSEWHEEL, pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION)


@dataclass(frozen=True)
class _Drag:
    """A value that is being dragged, with what it was, and the pointer's x, at the press."""

    key_path: Place
    start: float
    x: int
    is_channel: bool

    def candidates(self, x: int) -> list[float]:
        """The value for the pointer at `x`, then others to try if the field refuses it."""
        if self.is_channel:
            return [min(max(int(self.start) + 2 * (x - self.x), 0), 255)]
        # Even steps near zero and proportional ones beyond suit a field of any scale.
        unit = min(abs(self.start), 1) or 1
        position = math.asinh(self.start / unit) + 0.016 * (x - self.x)
        value = float(f"{unit * math.sinh(min(max(position, -40), 40)):.3g}")
        return [value, round(value), *[0.0] * (value < 0)]


class Panel:
    """Shows one tunable of a `Tuning` at a time, and edits it with the pointer.

    It is an immediate-mode interface: drawing it records the areas that the next click is tested
    against. `notify` shows a notice. `area` and pointer positions are in the window's pixels.
    """

    def __init__(self, notify: Callable[[str], None]) -> None:
        self.area = pygame.Rect(0, 0, 0, 0)
        self._notify = notify
        self._selected, self._scroll, self._pointer = 0, 0, (-1, -1)
        self._drag: _Drag | None = None
        self._name = ""
        self._hit_areas: list[tuple[pygame.Rect, Callable[[Tuning], None]]] = []

    def handle(self, event: pygame.event.Event, tuning: Tuning) -> bool:
        """React to an event. Returns whether it was the panel's, and so is not the scene's."""
        self._pointer = getattr(event, "pos", self._pointer)
        is_over = self.area.collidepoint(self._pointer)
        if self._drag and event.type == pygame.MOUSEMOTION:
            for value in self._drag.candidates(self._pointer[0]):
                if tuning.try_to_set(self._name, self._drag.key_path, value):
                    break
            return True
        if self._drag and event.type == pygame.MOUSEBUTTONUP:
            self.end_drag()
            return True
        if is_over and event.type == pygame.MOUSEWHEEL:
            self._scroll -= 2 * event.y
        elif is_over and event.type == pygame.MOUSEBUTTONDOWN and event.button == 1:
            for area, press in self._hit_areas:
                if area.collidepoint(self._pointer) and self._name in tuning.tunables():
                    press(tuning)
        return is_over and event.type in _CAPTURED_EVENTS

    def end_drag(self) -> None:
        self._drag = None

    def image(self, tuning: Tuning, bounds: pygame.Rect) -> pygame.Surface:
        """Draw the panel, and set `area` to where it belongs, at the right of `bounds`."""
        self.area = pygame.Rect(bounds.right - PANEL_WIDTH, bounds.top, PANEL_WIDTH, bounds.height)
        image, self._hit_areas = pygame.Surface(self.area.size, depth=32), []
        image.fill(text.PANEL)
        names = list(tuning.tunables())
        if not names:
            text.draw(image, [("This scene has nothing to tune.", text.DIM)], _MARGIN, 22)
            return image
        # Entities come and go, and the one that is shown must not change with them.
        is_listed = self._name in names
        self._selected = names.index(self._name) if is_listed else self._selected % len(names)
        self._name = names[self._selected]
        self._draw_header(image, len(names))
        self._draw_rows(image, tuning.rows(self._name))
        button = pygame.Rect(_MARGIN, bounds.height - 34, (PANEL_WIDTH - 3 * _MARGIN) // 2, 25)
        self._draw_button(image, button, "Copy as Python", self._copy)
        label = "Save to its file" if tuning.file else "Save as TOML"
        self._draw_button(image, button.move(button.width + _MARGIN, 0), label, self._save)
        return image

    def _draw_header(self, image: pygame.Surface, count: int) -> None:
        counter = [(f"  {self._selected + 1}/{count}", text.DIM)]
        title_width = PANEL_WIDTH - 2 * (_MARGIN + _ARROW + 4) - text.width_of(counter)
        title = [(text.shortened(self._name, title_width), text.ACCENT), *counter]
        text.draw(image, title, (PANEL_WIDTH - text.width_of(title)) // 2, 21)
        back = pygame.Rect(_MARGIN, 9, _ARROW, 24)
        forward = back.move(PANEL_WIDTH - 2 * _MARGIN - _ARROW, 0)
        self._draw_button(image, back, "<", lambda tuning: self._select_next(tuning, -1))
        self._draw_button(image, forward, ">", lambda tuning: self._select_next(tuning, 1))

    def _draw_rows(self, image: pygame.Surface, rows: list[PanelRow]) -> None:
        visible = max((image.get_height() - _HEADER - _FOOTER) // _ROW_HEIGHT, 1)
        self._scroll = max(min(self._scroll, len(rows) - visible), 0)
        for line, row in enumerate(rows[self._scroll : self._scroll + visible]):
            left, top = _MARGIN + _LABEL_WIDTH, _HEADER + line * _ROW_HEIGHT
            area = pygame.Rect(left, top, PANEL_WIDTH - left - _MARGIN, _ROW_HEIGHT - 3)
            self._draw_row(image, row, area)
        if len(rows) > visible:
            per_row = visible * _ROW_HEIGHT / len(rows)
            scrollbar = (PANEL_WIDTH - 6, _HEADER + self._scroll * per_row, 3, visible * per_row)
            image.fill(text.EDGE, scrollbar)

    def _draw_row(self, image: pygame.Surface, row: PanelRow, area: pygame.Rect) -> None:
        label = text.shortened(row.label, _LABEL_WIDTH - (26 if row.is_color else 4), text.SMALL)
        text.draw(image, [(label, text.DIM)], _MARGIN, area.centery, text.SMALL)
        if row.is_unset:
            self._draw_button(image, area, "+", lambda tuning: self._set_initial(tuning, row))
        elif isinstance(row.value, tuple):
            width = (area.width + 2) / len(row.value)
            for index, value in enumerate(row.value):
                cell = pygame.Rect(area.left + index * width, area.top, width - 2, area.height)
                channel = index if row.is_color else None
                self._draw_cell(image, cell, (*row.key_path, index), value, channel)
        else:
            self._draw_cell(image, area, row.key_path, row.value, None)
        if row.is_color:
            swatch = pygame.Rect(area.left - 22, area.top, 18, area.height)
            pygame.draw.rect(image, row.value[:3], swatch, border_radius=4)

    def _draw_cell(
        self, image: pygame.Surface, area: pygame.Rect, key_path: Place, value: float,
        channel: int | None,
    ) -> None:  # fmt: skip
        def press(_: Tuning) -> None:
            self._drag = _Drag(key_path, value, self._pointer[0], channel is not None)

        is_dragged = self._drag is not None and self._drag.key_path == key_path
        self._draw_button(image, area, "", press)
        fraction = min(math.asinh(abs(value)) / 8, 1) if channel is None else value / 255
        filled = (*area.topleft, round(area.width * fraction), area.height)
        color = "#2d3a66" if channel is None else _CHANNEL_COLORS[channel % 4]
        pygame.draw.rect(image, color, filled, border_radius=4)
        shown = text.render(f"{value:.5g}", text.ACCENT if is_dragged else text.BRIGHT, text.SMALL)
        image.blit(shown, shown.get_rect(center=area.center).move(0, 1))

    def _draw_button(
        self, image: pygame.Surface, area: pygame.Rect, label: str, press: Callable[[Tuning], None]
    ) -> None:
        in_window = area.move(self.area.topleft)
        is_hovered = in_window.collidepoint(self._pointer) and not self._drag
        pygame.draw.rect(image, text.EDGE if is_hovered else text.RAISED, area, border_radius=4)
        shown = text.render(label)
        image.blit(shown, shown.get_rect(center=area.center).move(0, 1))
        self._hit_areas.append((in_window, press))

    def _select_next(self, tuning: Tuning, by: int) -> None:
        names = list(tuning.tunables())
        self._name, self._scroll = names[(names.index(self._name) + by) % len(names)], 0

    def _set_initial(self, tuning: Tuning, row: PanelRow) -> None:
        if not tuning.try_to_set(self._name, row.key_path, row.value):
            self._notify(f"This world cannot give {self._name} a value for {row.label}.")

    def _copy(self, tuning: Tuning) -> None:
        try:
            print(source := as_python(tuning.tunables()[self._name]))
            _put_on_clipboard(source)
        except OSError as error:
            self._notify(str(error))
        except (pygame.error, NotImplementedError):
            self._notify("There is no clipboard, so the Python is in the terminal.")
        else:
            self._notify("Copied as Python. It is in the terminal too.")

    def _save(self, tuning: Tuning) -> None:
        stem = re.sub(r"\W+", "-", self._name).strip("-") or "effect"
        try:
            if path := tuning.file:
                tuning.save_to_file()
            else:
                tuning.save(self._name, path := unused_path(stem, ".toml"))
        except (OSError, ValueError) as error:
            self._notify(str(error))
        else:
            self._notify(f"Wrote {path}")


def _put_on_clipboard(source: str) -> None:
    if hasattr(pygame.scrap, "put_text"):
        pygame.scrap.put_text(source)
    else:  # upstream pygame has only the older calls
        pygame.scrap.init()
        pygame.scrap.put("text/plain;charset=utf-8", source.encode())
