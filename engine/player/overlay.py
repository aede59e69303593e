"""What surrounds a scene: its counts and times above, its controls below, and any notice."""

from collections.abc import Mapping, Sequence

import pygame

from tuftfx.player import text
from tuftfx.player.text import Words
from tuftfx.scene import Canvas, Scene

TOP, BOTTOM = 26, 46
"""The bars' heights."""

_REFRESH_SECONDS, _NOTICE_SECONDS = 0.25, 4
_MAX_LINES, _LINE = 12, 20


class Overlay:
    """Times are averaged over each refresh, so that they can be read."""

    def __init__(self, shared_controls: Mapping[str, str]) -> None:
        self._shared = text.hints(shared_controls, text.MUTED)
        self._frames: list[tuple[float, float, float]] = []
        self._figures: Words = []
        self._notice, self._notice_left = "", 0.0
        self._banner: tuple[object, pygame.Surface] | None = None

    def tell(self, notice: str) -> None:
        """Show a line for a few seconds, and leave it in the terminal."""
        print(notice, flush=True)
        self._notice, self._notice_left = notice, _NOTICE_SECONDS

    def note(self, scene: Scene, renderer: str, frame: float, update: float, draw: float) -> None:
        """Take one frame's times, in seconds."""
        self._notice_left -= frame
        self._frames.append((frame, update, draw))
        frame, update, draw = (sum(times) for times in zip(*self._frames, strict=True))
        if frame >= _REFRESH_SECONDS:
            count = len(self._frames)
            self._figures = text.hints([
                (f"{scene.world.stats.alive:,}", "particles"),
                (f"{1000 * update / count:.1f} ms", "update"),
                (f"{1000 * draw / count:.1f} ms", renderer),
                (f"{count / frame:.0f}", "fps"),
            ])  # fmt: skip
            self._frames.clear()

    def draw(
        self,
        canvas: Canvas,
        size: tuple[int, int],
        scene: Scene,
        state: Words,
        problems: Sequence[str],
    ) -> None:
        width, height = size
        top, bottom = _bar(width, TOP), _bar(width, BOTTOM)
        left = [(f"{title_of(scene)}    ", text.ACCENT), *state, (scene.status, text.BRIGHT)]
        text.write(top, left, 10, TOP // 2)
        figures_at = max(width - text.width_of(self._figures) + 8, text.width_of(left) + 30)
        text.write(top, self._figures, figures_at, TOP // 2)
        text.write(bottom, text.hints(scene.controls, text.ACCENT), 10, 13)
        text.write(bottom, self._shared, 10, 33 if scene.controls else BOTTOM // 2, text.SMALL)
        canvas.blit(top)
        canvas.blit(bottom, (0, height - BOTTOM))
        if self._notice_left > 0:
            notice = _box(text.wrapped(self._notice, width - 60), text.BRIGHT, text.EDGE)
            canvas.blit(notice, (12, height - BOTTOM - 12 - notice.get_height()))
        if problems:
            canvas.blit(self._banner_of(problems, width), (12, TOP + 12))

    def _banner_of(self, problems: Sequence[str], width: int) -> pygame.Surface:
        if self._banner is None or self._banner[0] != (problems, width):
            lines = [line for p in problems[:_MAX_LINES] for line in text.wrapped(p, width - 60)]
            lines = [*lines[:_MAX_LINES], "The last good scene runs on until the file is mended."]
            self._banner = ((problems, width), _box(lines, "#ffd9d9", text.ALARM))
        return self._banner[1]


def title_of(scene: Scene) -> str:
    return scene.title or type(scene).__name__


def _bar(width: int, height: int) -> pygame.Surface:
    bar = pygame.Surface((width, height), depth=32)
    bar.fill(text.BAR)
    return bar


def _box(lines: Sequence[str], color: str, edge: str) -> pygame.Surface:
    width = max(text.label(line, color).get_width() for line in lines) + 28
    box = pygame.Surface((width, len(lines) * _LINE + 16), pygame.SRCALPHA)
    pygame.draw.rect(box, text.PANEL + "ee", box.get_rect(), border_radius=7)
    pygame.draw.rect(box, edge, box.get_rect(), 1, border_radius=7)
    for row, line in enumerate(lines):
        text.write(box, [(line, color)], 14, 18 + row * _LINE)
    return box
