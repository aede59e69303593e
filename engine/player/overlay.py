"""The bars above and below a demo: its counts and times, and its controls."""

import pygame

from tuftfx.scene import Scene

BAR_HEIGHT = 26
_BAR, _BRIGHT, _DIM, _ACCENT = "#0b0d16", "#e8ecf8", "#8690b0", "#ffc857"
_SHARED_CONTROLS = {"P": "pause", "Tab": "debug", "R": "reset", "Esc": "quit"}
_REFRESH_SECONDS = 0.25


class Overlay:
    """Times are averaged over each refresh, so that they can be read."""

    def __init__(self, demo: Scene) -> None:
        pygame.font.init()
        self._font = pygame.font.Font(None, 19)
        size = (demo.size[0] * demo.pixel_size, BAR_HEIGHT)
        self.top, self.bottom = (pygame.Surface(size, depth=32) for _ in "tb")
        self._frames: list[tuple[float, float, float]] = []
        self._figures: list[tuple[str, str]] = []
        self._fill(self.bottom, _hints(dict(demo.controls)), _hints(_SHARED_CONTROLS))

    def note(self, demo: Scene, frame: float, update: float, draw: float) -> None:
        """Take one frame's times, in seconds."""
        self._frames.append((frame, update, draw))
        frame, update, draw = (sum(times) for times in zip(*self._frames, strict=True))
        if frame >= _REFRESH_SECONDS:
            count = len(self._frames)
            self._figures = _hints({
                f"{demo.world.stats.alive:,}": "particles",
                f"{1000 * update / count:.2f} ms ": "update",
                f"{1000 * draw / count:.2f} ms": "draw",
                f"{count / frame:.0f} ": "fps",
            })  # fmt: skip
            self._frames.clear()
        status = demo.status + ("   (paused)" if demo.world.time_scale == 0 else "")
        self._fill(
            self.top, [(f"{type(demo).__name__}   ", _ACCENT), (status, _BRIGHT)], self._figures
        )

    def _fill(
        self, bar: pygame.Surface, left: list[tuple[str, str]], right: list[tuple[str, str]]
    ) -> None:
        bar.fill(_BAR)
        for words, from_right in ((left, False), (right, True)):
            images = [self._font.render(text, True, color) for text, color in words]
            x = bar.get_width() - sum(image.get_width() for image in images) if from_right else 10
            for image in images:
                x = bar.blit(image, (x, (BAR_HEIGHT - image.get_height()) // 2 + 1)).right


def _hints(pairs: dict[str, str]) -> list[tuple[str, str]]:
    return [
        word
        for key, text in pairs.items()
        for word in ((key.strip(), _BRIGHT), (f" {text}    ", _DIM))
    ]
