"""The tuning panel: rows of numbers to drag sideways, and buttons that keep the result."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import pygame

from tuftfx.capture.outputs import unused_path
from tuftfx.formats.problems import Place
from tuftfx.player import text
from tuftfx.player.python_text import as_python
from tuftfx.player.rows import PanelRow
from tuftfx.player.tuning import Tuning

PANEL_WIDTH = 324
_MARGIN, _LABELS, _ROW, _HEADER, _FOOTER, _ARROW = 10, 142, 21, 42, 44, 28
_CHANNELS = ("#8c3440", "#2f7a45", "#35509c", "#555c78")


@dataclass(frozen=True)
class _Drag:
    place: Place
    start: float
    x: int
    is_channel: bool

    def candidates(self, x: int) -> list[float]:
        """The value for the pointer's place, then others to try if the field refuses it."""
        if self.is_channel:
            return [min(max(int(self.start) + 2 * (x - self.x), 0), 255)]
        # Even steps near zero and proportional ones beyond suit a field of any scale.
        unit = min(abs(self.start), 1) or 1
        reach = math.asinh(self.start / unit) + 0.016 * (x - self.x)
        value = float(f"{unit * math.sinh(min(max(reach, -40), 40)):.3g}")
        return [value, round(value), *[0.0] * (value < 0)]


class Panel:
    """`tell` shows a notice. Pointer positions are in the window's pixels."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self.area = pygame.Rect(0, 0, 0, 0)
        self._tell = tell
        self._chosen, self._scroll, self._pointer = 0, 0, (-1, -1)
        self._drag: _Drag | None = None
        self._name = ""
        self._spots: list[tuple[pygame.Rect, Callable[[Tuning], None]]] = []

    def handle(self, event: pygame.event.Event, tuning: Tuning) -> bool:
        """Whether the event was the panel's, and so is not the scene's."""
        self._pointer = getattr(event, "pos", self._pointer)
        is_over = self.area.collidepoint(self._pointer)
        if self._drag and event.type == pygame.MOUSEMOTION:
            for value in self._drag.candidates(self._pointer[0]):
                if tuning.try_to_set(self._name, self._drag.place, value):
                    break
            return True
        if self._drag and event.type == pygame.MOUSEBUTTONUP:
            self.release_hold()
            return True
        if is_over and event.type == pygame.MOUSEWHEEL:
            self._scroll -= 2 * event.y
        elif is_over and event.type == pygame.MOUSEBUTTONDOWN and event.button == 1:
            for area, press in self._spots:
                if area.collidepoint(self._pointer) and self._name in tuning.subjects():
                    press(tuning)
        return is_over and event.type in (
            pygame.MOUSEWHEEL,
            pygame.MOUSEBUTTONDOWN,
            pygame.MOUSEMOTION,
        )

    def release_hold(self) -> None:
        self._drag = None

    def image(self, tuning: Tuning, room: pygame.Rect) -> pygame.Surface:
        """The panel, for `area`, which is at the right of a room."""
        self.area = pygame.Rect(room.right - PANEL_WIDTH, room.top, PANEL_WIDTH, room.height)
        image, self._spots = pygame.Surface(self.area.size, depth=32), []
        image.fill(text.PANEL)
        names = list(tuning.subjects())
        if not names:
            text.write(image, [("This scene has nothing to tune.", text.DIM)], _MARGIN, 22)
            return image
        # Entities come and go, and the one that is shown must not change with them.
        self._chosen = names.index(self._name) if self._name in names else self._chosen % len(names)
        self._name = names[self._chosen]
        self._draw_header(image, len(names))
        self._draw_rows(image, tuning.rows(self._name))
        button = pygame.Rect(_MARGIN, room.height - 34, (PANEL_WIDTH - 3 * _MARGIN) // 2, 25)
        self._button(image, button, "Copy as Python", self._copy)
        self._button(image, button.move(button.width + _MARGIN, 0), "Save as TOML", self._save)
        return image

    def _draw_header(self, image: pygame.Surface, count: int) -> None:
        place = [(f"  {self._chosen + 1}/{count}", text.DIM)]
        room = PANEL_WIDTH - 2 * (_MARGIN + _ARROW + 4) - text.width_of(place)
        title = [(text.shortened(self._name, room), text.ACCENT), *place]
        text.write(image, title, (PANEL_WIDTH - text.width_of(title)) // 2, 21)
        back = pygame.Rect(_MARGIN, 9, _ARROW, 24)
        on = back.move(PANEL_WIDTH - 2 * _MARGIN - _ARROW, 0)
        self._button(image, back, "<", lambda tuning: self._turn(tuning, -1))
        self._button(image, on, ">", lambda tuning: self._turn(tuning, 1))

    def _draw_rows(self, image: pygame.Surface, rows: list[PanelRow]) -> None:
        room = max((image.get_height() - _HEADER - _FOOTER) // _ROW, 1)
        self._scroll = max(min(self._scroll, len(rows) - room), 0)
        for line, row in enumerate(rows[self._scroll : self._scroll + room]):
            left, top = _MARGIN + _LABELS, _HEADER + line * _ROW
            self._draw_row(
                image, row, pygame.Rect(left, top, PANEL_WIDTH - left - _MARGIN, _ROW - 3)
            )
        if len(rows) > room:
            each = room * _ROW / len(rows)
            image.fill(text.EDGE, (PANEL_WIDTH - 6, _HEADER + self._scroll * each, 3, room * each))

    def _draw_row(self, image: pygame.Surface, row: PanelRow, area: pygame.Rect) -> None:
        label = text.shortened(row.label, _LABELS - (26 if row.is_color else 4), text.SMALL)
        text.write(image, [(label, text.DIM)], _MARGIN, area.centery, text.SMALL)
        if row.is_unset:
            self._button(image, area, "+", lambda tuning: self._start(tuning, row))
        elif isinstance(row.value, tuple):
            width = (area.width + 2) / len(row.value)
            for index, value in enumerate(row.value):
                cell = pygame.Rect(area.left + index * width, area.top, width - 2, area.height)
                self._cell(image, cell, (*row.place, index), value, index if row.is_color else None)
        else:
            self._cell(image, area, row.place, row.value, None)
        if row.is_color:
            swatch = pygame.Rect(area.left - 22, area.top, 18, area.height)
            pygame.draw.rect(image, row.value[:3], swatch, border_radius=4)

    def _cell(
        self,
        image: pygame.Surface,
        area: pygame.Rect,
        place: Place,
        value: float,
        channel: int | None,
    ) -> None:
        def press(_: Tuning) -> None:
            self._drag = _Drag(place, value, self._pointer[0], channel is not None)

        is_held = self._drag is not None and self._drag.place == place
        self._button(image, area, "", press)
        share = min(math.asinh(abs(value)) / 8, 1) if channel is None else value / 255
        filled = (*area.topleft, round(area.width * share), area.height)
        color = "#2d3a66" if channel is None else _CHANNELS[channel % 4]
        pygame.draw.rect(image, color, filled, border_radius=4)
        shown = text.label(f"{value:.5g}", text.ACCENT if is_held else text.BRIGHT, text.SMALL)
        image.blit(shown, shown.get_rect(center=(area.centerx, area.centery + 1)))

    def _button(
        self, image: pygame.Surface, area: pygame.Rect, words: str, press: Callable[[Tuning], None]
    ) -> None:
        in_window = area.move(self.area.topleft)
        is_under = in_window.collidepoint(self._pointer) and not self._drag
        pygame.draw.rect(image, text.EDGE if is_under else text.RAISED, area, border_radius=4)
        image.blit(text.label(words), text.label(words).get_rect(center=area.center).move(0, 1))
        self._spots.append((in_window, press))

    def _turn(self, tuning: Tuning, by: int) -> None:
        names = list(tuning.subjects())
        self._name, self._scroll = names[(names.index(self._name) + by) % len(names)], 0

    def _start(self, tuning: Tuning, row: PanelRow) -> None:
        if not tuning.try_to_set(self._name, row.place, row.value):
            self._tell(f"This world cannot give {self._name} a value for {row.label}.")

    def _copy(self, tuning: Tuning) -> None:
        try:
            print(source := as_python(tuning.subjects()[self._name]))
            _put_on_clipboard(source)
        except OSError as error:
            self._tell(str(error))
        except (pygame.error, NotImplementedError):
            self._tell("There is no clipboard, so the Python is in the terminal.")
        else:
            self._tell("Copied as Python. It is in the terminal too.")

    def _save(self, tuning: Tuning) -> None:
        path = unused_path(re.sub(r"\W+", "-", self._name).strip("-") or "effect", ".toml")
        try:
            tuning.save(self._name, path)
        except (OSError, ValueError) as error:
            self._tell(str(error))
        else:
            self._tell(f"Wrote {path}")


def _put_on_clipboard(words: str) -> None:
    if hasattr(pygame.scrap, "put_text"):
        pygame.scrap.put_text(words)
    else:  # upstream pygame has only the older calls
        pygame.scrap.init()
        pygame.scrap.put("text/plain;charset=utf-8", words.encode())
