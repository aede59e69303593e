"""The player's loop, and the keys that every scene shares."""

from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import pygame

from tuftfx.capture.frames import as_image
from tuftfx.capture.outputs import save_picture, unused_path
from tuftfx.capture.scene_renderer import SceneRenderer
from tuftfx.player import text
from tuftfx.player.gallery import EDITOR, Gallery
from tuftfx.player.overlay import BOTTOM_BAR, TOP_BAR, Overlay, title_of
from tuftfx.player.panel import PANEL_WIDTH, Panel
from tuftfx.player.playback import Playback
from tuftfx.player.window import PlayerWindow, fitted
from tuftfx.scene import Scene
from tuftfx.world.internals import leave_gl_context

_MIN_WINDOW_WIDTH = 800  # when it opens, so that the bars fit


def play(source: str, renderer: str, record: Path | None = None, **options: Any) -> None:
    """Play a demo or a file until the window is closed. `options` are those of `load_scene`."""
    if record and (record.exists() or not record.parent.is_dir()):
        fault = "it exists already" if record.exists() else f"there is no folder {record.parent}"
        raise ValueError(f"{record}: {fault}")
    # Before the window opens, which would not answer during a cold compile.
    player = Player(source, **options)
    if record:
        player.playback.record(record)
    player.run(PlayerWindow(renderer, _window_size(player.playback.scene)))


def browse(edit: Callable[[], None]) -> None:
    """Play whatever is picked from the gallery, and come back to it after each.

    `edit` runs the editor in place of the gallery, or raises `RuntimeError` to say why it cannot.
    """
    gallery = Gallery()
    window = PlayerWindow("surface", _window_size(Scene))
    while name := gallery.pick(window):
        if name == EDITOR:
            try:
                return edit()
            except RuntimeError as error:
                gallery.notice, window = str(error), PlayerWindow("surface", _window_size(Scene))
        elif not Player(name, escape="gallery").run(window):
            break
    return None


def _window_size(scene: Scene | type[Scene]) -> tuple[int, int]:
    width, height = (side * scene.upscale for side in scene.size)
    return max(width, _MIN_WINDOW_WIDTH), height + TOP_BAR + BOTTOM_BAR


class Player:
    """Plays one scene in a window, with the overlay, the tuning panel and the shared keys.

    `source` is a demo's name or a path, and `options` are those of `load_scene`. `escape` is the
    word for where the Esc key leads.
    """

    _window: PlayerWindow

    def __init__(self, source: str, escape: str = "quit", **options: Any) -> None:
        playback = self.playback = Playback(
            source, lambda notice: self._overlay.notify(notice), **options
        )
        # For each key: its name, what it does, and the command.
        self._commands: dict[int, tuple[str, str, Callable[[], None]]] = {
            pygame.K_p: ("P", "pause", playback.toggle_pause),
            pygame.K_PERIOD: ("Period", "step", playback.step),
            pygame.K_COMMA: ("Comma", "slow", playback.change_speed),
            pygame.K_r: ("R", "reset", playback.reset),
            pygame.K_TAB: ("Tab", "debug", playback.toggle_debug),
            pygame.K_t: ("T", "tune", self._toggle_panel),
            pygame.K_F2: ("F2", "renderer", self._switch_renderer),
            pygame.K_F9: ("F9", "record", playback.toggle_recording),
            pygame.K_F12: ("F12", "screenshot", self._take_screenshot),
        }
        shared = {key: what for key, what, _ in self._commands.values()}
        self._overlay: Overlay = Overlay(shared | {"Esc": escape})
        self._panel, self._shows_panel = Panel(self._overlay.notify), False
        self._renderer: SceneRenderer | None = None

    def run(self, window: PlayerWindow) -> bool:
        """Play until Esc, or until the window is closed. Returns whether it is still open."""
        self._window, last = window, perf_counter()
        try:
            while True:
                for event in pygame.event.get():
                    if event.type == pygame.QUIT:
                        return False
                    if event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE:
                        return True
                    self._handle(event)
                seconds, last = perf_counter() - last, perf_counter()
                self._frame(seconds)
        finally:
            self._close_renderer()
            self.playback.close()

    def _handle(self, event: pygame.event.Event) -> None:
        if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key in self._commands:
            try:
                if event.type == pygame.KEYDOWN:
                    self._commands[event.key][2]()
            except (OSError, RuntimeError) as error:  # a full disk, or no OpenGL
                self._overlay.notify(str(error))
        elif self._is_tuning and self._panel.handle(event, self.playback.tuning):
            return
        elif event.type != pygame.MOUSEBUTTONDOWN or self._picture_area().collidepoint(event.pos):
            self.playback.handle(self._in_canvas_pixels(event))

    def _in_canvas_pixels(self, event: pygame.event.Event) -> pygame.event.Event:
        """The event, with its pointer in the canvas's pixels."""
        if not hasattr(event, "pos"):
            return event
        area, (width, height) = self._picture_area(), self.playback.scene.size

        def to_canvas(x: int, y: int) -> tuple[int, int]:
            return (x - area.left) * width // area.width, (y - area.top) * height // area.height

        x, y = to_canvas(*event.pos)
        moved = {"pos": (x, y)}
        if hasattr(event, "rel"):
            before = to_canvas(event.pos[0] - event.rel[0], event.pos[1] - event.rel[1])
            moved["rel"] = (x - before[0], y - before[1])
        return pygame.event.Event(event.type, event.dict | moved)

    def _frame(self, seconds: float) -> None:
        window, playback, started = self._window, self.playback, perf_counter()
        playback.update(seconds)
        scene, renderer, updated = playback.scene, self._current_renderer(), perf_counter()
        renderer.draw()
        drawn = perf_counter()
        window.begin_frame()
        canvas, area = window.canvas, self._picture_area()
        canvas.copy(renderer.canvas, area, crisp=scene.upscale > 1 and area.width >= scene.size[0])
        if self._is_tuning:
            image = self._panel.image(playback.tuning, self._between_bars())
            canvas.blit(image, self._panel.area.topleft)
        self._overlay.add_times(scene, window.renderer, seconds, updated - started, drawn - updated)
        self._overlay.draw(canvas, scene, self._state(), playback.problems)
        window.end_frame()

    def _state(self) -> text.TextRuns:
        playback = self.playback
        states = {
            "recording": playback.recording,
            "paused": playback.is_paused,
            f"{playback.speed:g}x": playback.speed != 1,
        }
        return [(f"{state}    ", text.ALARM) for state, holds in states.items() if holds]

    def _between_bars(self) -> pygame.Rect:
        width, height = self._window.canvas.size
        return pygame.Rect(0, TOP_BAR, width, max(height - TOP_BAR - BOTTOM_BAR, 1))

    def _picture_area(self) -> pygame.Rect:
        """Where the scene is in the window. It moves aside for the panel, but does not shrink."""
        scene = self.playback.scene
        area = fitted(scene.size, self._between_bars(), crisp=scene.upscale > 1)
        return area.move(-min(PANEL_WIDTH // 2, area.left) if self._is_tuning else 0, 0)

    def _current_renderer(self) -> SceneRenderer:
        scene = self.playback.scene
        if self._renderer is None or self._renderer.scene is not scene:
            self._close_renderer()
            self._renderer = SceneRenderer(scene, self._window.renderer)
            pygame.display.set_caption(f"tuftfx: {text.printable(title_of(scene))}")
        return self._renderer

    def _close_renderer(self) -> None:
        if self._renderer:
            self._renderer.close()
        self._renderer = None

    @property
    def _is_tuning(self) -> bool:
        return self._shows_panel and not self.playback.recording

    def _toggle_panel(self) -> None:
        if self.playback.recording:
            self._overlay.notify("A test cannot replay tuning, so the panel stays shut for now.")
        else:
            self._shows_panel = not self._shows_panel
            self._panel.end_drag()

    def _switch_renderer(self) -> None:
        leave_gl_context(self.playback.scene.world)
        self._close_renderer()
        self._window.switch_renderer()

    def _take_screenshot(self) -> None:
        if self.playback.recording:
            self.playback.recording.checkpoint()
            self._overlay.notify("The test will expect this moment.")
        else:
            path = unused_path(self.playback.name, ".png")
            save_picture(as_image(self._current_renderer().picture()), path)
            self._overlay.notify(f"Wrote {path}")
