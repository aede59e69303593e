"""The player's loop, and the keys that every scene shares."""

from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import pygame

from tuftfx.capture.frames import as_image
from tuftfx.capture.outputs import save_picture, unused_path
from tuftfx.capture.view import View
from tuftfx.player import text
from tuftfx.player.gallery import Gallery
from tuftfx.player.overlay import BOTTOM, TOP, Overlay, title_of
from tuftfx.player.panel import PANEL_WIDTH, Panel
from tuftfx.player.playback import Playback
from tuftfx.player.window import Window, fitted
from tuftfx.scene import Scene

_NARROWEST = 800  # of a new window, so that the bars fit


def play(source: str, renderer: str, record: Path | None = None) -> None:
    """Play a demo or a file until the window is closed."""
    if record and (record.exists() or not record.parent.is_dir()):
        fault = "it exists already" if record.exists() else f"there is no folder {record.parent}"
        raise ValueError(f"{record}: {fault}")
    player = Player(source)  # before the window opens, which would not answer during a cold compile
    if record:
        player.playback.record(record)
    scene = player.playback.scene
    player.run(Window(renderer, _window_size(scene.size, scene.upscale)))


def browse() -> None:
    """Play whatever is picked from the gallery, and come back to it after each."""
    gallery = Gallery()
    window = Window("surface", _window_size(Scene.size, Scene.upscale))
    while (name := gallery.pick(window)) and Player(name, escape="gallery").run(window):
        pass


def _window_size(size: tuple[int, int], upscale: int) -> tuple[int, int]:
    return max(size[0] * upscale, _NARROWEST), size[1] * upscale + TOP + BOTTOM


class Player:
    """`escape` says where the Esc key leads."""

    _window: Window

    def __init__(self, source: str, escape: str = "quit") -> None:
        playback = self.playback = Playback(source, lambda notice: self._overlay.tell(notice))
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
        self._panel, self._shows_panel = Panel(self._overlay.tell), False
        self._viewed: tuple[Scene, View] | None = None

    def run(self, window: Window) -> bool:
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
            self._close_view()
            self.playback.close()

    def _handle(self, event: pygame.event.Event) -> None:
        if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key in self._commands:
            try:
                if event.type == pygame.KEYDOWN:
                    self._commands[event.key][2]()
            except (OSError, RuntimeError) as error:  # a full disk, or no OpenGL
                self._overlay.tell(str(error))
        elif self._is_tuning and self._panel.handle(event, self.playback.tuning):
            return
        elif event.type != pygame.MOUSEBUTTONDOWN or self._picture_area().collidepoint(event.pos):
            self.playback.handle(self._on_canvas(event))

    def _on_canvas(self, event: pygame.event.Event) -> pygame.event.Event:
        """The event, with its pointer in the canvas's pixels."""
        if not hasattr(event, "pos"):
            return event
        area, (width, height) = self._picture_area(), self.playback.scene.size

        def placed(x: int, y: int) -> tuple[int, int]:
            return (x - area.left) * width // area.width, (y - area.top) * height // area.height

        x, y = placed(*event.pos)
        moved = {"pos": (x, y)}
        if hasattr(event, "rel"):
            before = placed(event.pos[0] - event.rel[0], event.pos[1] - event.rel[1])
            moved["rel"] = (x - before[0], y - before[1])
        return pygame.event.Event(event.type, event.dict | moved)

    def _frame(self, seconds: float) -> None:
        window, playback, started = self._window, self.playback, perf_counter()
        playback.update(seconds)
        scene, view, updated = playback.scene, self._view(), perf_counter()
        view.draw()
        drawn = perf_counter()
        window.begin_frame()
        canvas, area = window.canvas, self._picture_area()
        canvas.copy(view.canvas, area, crisp=scene.upscale > 1 and area.width >= scene.size[0])
        if self._is_tuning:
            canvas.blit(self._panel.image(playback.tuning, self._room()), self._panel.area.topleft)
        self._overlay.note(scene, window.renderer, seconds, updated - started, drawn - updated)
        self._overlay.draw(canvas, canvas.size, scene, self._state(), playback.problems)
        window.end_frame()

    def _state(self) -> text.Words:
        playback = self.playback
        states = {
            "recording": playback.recording,
            "paused": playback.is_paused,
            f"{playback.speed:g}x": playback.speed != 1,
        }
        return [(f"{state}    ", text.ALARM) for state, holds in states.items() if holds]

    def _room(self) -> pygame.Rect:
        width, height = self._window.canvas.size
        return pygame.Rect(0, TOP, width, max(height - TOP - BOTTOM, 1))

    def _picture_area(self) -> pygame.Rect:
        """It moves aside for the panel as far as there is room, but does not shrink for it."""
        scene = self.playback.scene
        area = fitted(scene.size, self._room(), crisp=scene.upscale > 1)
        return area.move(-min(PANEL_WIDTH // 2, area.left) if self._is_tuning else 0, 0)

    def _view(self) -> View:
        scene = self.playback.scene
        if self._viewed is None or self._viewed[0] is not scene:
            self._close_view()
            self._viewed = (scene, View(scene, self._window.renderer))
            pygame.display.set_caption(f"tuftfx: {text.printable(title_of(scene))}")
        return self._viewed[1]

    def _close_view(self) -> None:
        if self._viewed:
            self._viewed[1].close()
        self._viewed = None

    @property
    def _is_tuning(self) -> bool:
        return self._shows_panel and not self.playback.recording

    def _toggle_panel(self) -> None:
        if self.playback.recording:
            self._overlay.tell("A test cannot replay tuning, so the panel stays shut for now.")
        else:
            self._shows_panel = not self._shows_panel
            self._panel.release_hold()

    def _switch_renderer(self) -> None:
        if self._window.renderer == self.playback.scene.world.backend == "gl":
            raise RuntimeError("The particles are in this window's GL context, so it must stay.")
        self._close_view()
        self._window.switch_renderer()

    def _take_screenshot(self) -> None:
        if self.playback.recording:
            self.playback.recording.checkpoint()
            self._overlay.tell("The test will expect this moment.")
        else:
            path = unused_path(self.playback.name, ".png")
            save_picture(as_image(self._view().picture()), path)
            self._overlay.tell(f"Wrote {path}")
