"""What surrounds a scene: its counts and times above, its controls below, and any notice."""

import functools
from collections.abc import Mapping, Sequence

import pygame

from tuftfx.capture.canvases import CaptureCanvas
from tuftfx.player import text
from tuftfx.player.text import TextRuns
from tuftfx.scene import Scene

TOP_BAR, BOTTOM_BAR = 26, 46
"""The bars' heights, in pixels."""

_REFRESH_SECONDS, _NOTICE_SECONDS = 0.25, 4
_MAX_LINES, _LINE_HEIGHT = 12, 20


class Overlay:
    """Draws the player's two bars, its notices, and the banner that lists a file's problems.

    Times are averaged over a quarter of a second, so that they can be read.
    """

    def __init__(self, shared_controls: Mapping[str, str]) -> None:
        self._shared_hints = text.hints(shared_controls.items(), text.MUTED)
        self._times: list[tuple[float, float, float]] = []
        self._stats: TextRuns = []
        self._notice, self._notice_seconds = "", 0.0

    def notify(self, notice: str) -> None:
        """Show a line for a few seconds, and leave it in the terminal."""
        print(notice, flush=True)
        self._notice, self._notice_seconds = notice, _NOTICE_SECONDS

    def add_times(
        self, scene: Scene, renderer: str, frame: float, update: float, draw: float
    ) -> None:
        """Count one frame: its length, and its time in updating and in drawing, in seconds."""
        self._notice_seconds -= frame
        self._times.append((frame, update, draw))
        frame, update, draw = (sum(times) for times in zip(*self._times, strict=True))
        if frame >= _REFRESH_SECONDS:
            count, stats = len(self._times), scene.world.stats
            where = f", {stats.on_gpu:,} on the GPU" if scene.world.backend == "gl" else ""
            self._stats = text.hints([
                (f"{stats.alive:,}", f"particles{where}"),
                (f"{1000 * update / count:.1f} ms", "update"),
                (f"{1000 * draw / count:.1f} ms", renderer),
                (f"{count / frame:.0f}", "fps"),
            ])  # fmt: skip
            self._times.clear()

    def draw(
        self, canvas: CaptureCanvas, scene: Scene, state: TextRuns, problems: Sequence[str]
    ) -> None:
        """Draw over the window's canvas. `state` is shown after the scene's title."""
        width, height = canvas.size
        top, bottom = _bar(width, TOP_BAR), _bar(width, BOTTOM_BAR)
        left = [(f"{title_of(scene)}    ", text.ACCENT), *state, (scene.status, text.BRIGHT)]
        text.draw(top, left, 10, TOP_BAR // 2)
        stats_x = max(width - text.width_of(self._stats) + 8, text.width_of(left) + 30)
        text.draw(top, self._stats, stats_x, TOP_BAR // 2)
        text.draw(bottom, text.hints(scene.controls.items(), text.ACCENT), 10, 13)
        y = 33 if scene.controls else BOTTOM_BAR // 2
        text.draw(bottom, self._shared_hints, 10, y, text.SMALL)
        canvas.blit(top)
        canvas.blit(bottom, (0, height - BOTTOM_BAR))
        if self._notice_seconds > 0:
            notice = _message_box(text.wrapped(self._notice, width - 60), text.BRIGHT, text.EDGE)
            canvas.blit(notice, (12, height - BOTTOM_BAR - 12 - notice.get_height()))
        if problems:
            canvas.blit(_banner(tuple(problems[:_MAX_LINES]), width), (12, TOP_BAR + 12))


@functools.lru_cache(maxsize=1)
def _banner(problems: tuple[str, ...], width: int) -> pygame.Surface:
    lines = [line for problem in problems for line in text.wrapped(problem, width - 60)]
    lines = [*lines[:_MAX_LINES], "The last good scene runs on until the file is mended."]
    return _message_box(lines, "#ffd9d9", text.ALARM)


def title_of(scene: Scene) -> str:
    return scene.title or type(scene).__name__


def _bar(width: int, height: int) -> pygame.Surface:
    bar = pygame.Surface((width, height), depth=32)
    bar.fill(text.BAR)
    return bar


def _message_box(lines: Sequence[str], color: str, edge: str) -> pygame.Surface:
    width = max(text.render(line, color).get_width() for line in lines) + 28
    box = pygame.Surface((width, len(lines) * _LINE_HEIGHT + 16), pygame.SRCALPHA)
    pygame.draw.rect(box, text.PANEL + "ee", box.get_rect(), border_radius=7)
    pygame.draw.rect(box, edge, box.get_rect(), 1, border_radius=7)
    for row, line in enumerate(lines):
        text.draw(box, [(line, color)], 14, 18 + row * _LINE_HEIGHT)
    return box
