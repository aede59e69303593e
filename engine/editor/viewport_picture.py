"""Draws the preview over a background, with the Surface renderer, and shows it in the viewport."""

import math
import time
from collections import deque
from pathlib import Path

import pygame
from imgui_bundle import imgui

from tuftfx.capture.scene_renderer import sky_picture
from tuftfx.components.texture import texture_from_file
from tuftfx.editor.textures import SurfaceTexture
from tuftfx.editor.viewport_camera import OrbitCamera, Vector2, ViewportCamera
from tuftfx.render.cameras import CameraLike
from tuftfx.scene import Scene

BACKGROUNDS = {"Scene's sky": None, "Dark": "#101014", "Grey": "#6e7178", "Light": "#f2f1ec"}
SCREENSHOT = "Screenshot"
TIMED_FRAMES = 15  # of which the median cost is shown
_SKY_STRIP = 64  # pixels, which are repeated so that a resize is quick


class ViewportPicture:
    """The viewport's picture, which is drawn again only when it would differ.

    Attributes:
        background: A key of `BACKGROUNDS`, or `SCREENSHOT`.
        pixel_scale: Above 1, it is drawn in the game's pixels, which are then enlarged. A
            screenshot has this many pixels to each of those, unless it has the canvas's size.
        draw_seconds: What each of the last few draws took.
    """

    def __init__(self) -> None:
        self.background, self.pixel_scale = next(iter(BACKGROUNDS)), 1
        self.draw_seconds = deque[float](maxlen=TIMED_FRAMES)
        self.screenshot: pygame.Surface | None = None
        self._texture = SurfaceTexture()
        self._backdrop = self._surface = pygame.Surface((1, 1), depth=32)
        self._backdrop_key: object = None
        self._drawn_key: object = None

    def load_screenshot(self, path: Path) -> None:
        """Make an image the background. Raises `ValueError` if it cannot be read."""
        pixels = texture_from_file(path).pixels
        self.screenshot = pygame.Surface(pixels.shape[1::-1], depth=32)
        pygame.surfarray.blit_array(self.screenshot, pixels[..., :3].swapaxes(0, 1))
        self.background = SCREENSHOT

    def show(self, scene: Scene, view: ViewportCamera, moment: object) -> None:
        """Fill the viewport. `moment` must differ whenever the scene's particles do."""
        density, area = imgui.get_io().display_framebuffer_scale.x, view.area
        camera: CameraLike
        if isinstance(view, OrbitCamera):
            size = _even_size(area, density / self.pixel_scale)
            shown = pygame.FRect(area)
            camera, canvas = view.camera(), pygame.FRect((0, 0), size)
            image_area = _covering(self.screenshot or self._surface, canvas)
        else:
            is_enlarged = self.pixel_scale > 1 and view.zoom * density > 1
            scale = 1 if is_enlarged else view.zoom * density
            size = _even_size(area.inflate(view.zoom, view.zoom), scale / view.zoom)
            middle = round(view.center * scale) / scale  # so that panning keeps the game's grid
            shown = pygame.FRect((0, 0), Vector2(size) * view.zoom / scale)
            shown.center = round(view.on_screen(middle) * density) / density
            camera = view.camera(size, middle, scale)
            canvas = pygame.FRect(Vector2(size) / 2 - middle * scale, view.canvas_size * scale)
            image_area = self._screenshot_area(scene, canvas)
        is_placed = self.background == SCREENSHOT
        key = size, self.background, scene.sky, self.screenshot, is_placed and tuple(image_area)
        if key != self._backdrop_key:
            self._backdrop_key, self._backdrop = key, self._draw_backdrop(scene, size, image_area)
            self._surface = self._backdrop.copy()
        if (drawn := (key, scene, moment, repr(camera))) != self._drawn_key:
            self._drawn_key = drawn
            self._draw(scene, camera)
        imgui.get_window_draw_list().add_image(self._texture.ref, shown.topleft, shown.bottomright)

    def close(self) -> None:
        self._texture.close()

    def _draw(self, scene: Scene, camera: CameraLike) -> None:
        self._surface.blit(self._backdrop, (0, 0))
        started = time.perf_counter()
        scene.world.draw(self._surface, camera=camera, debug=scene.debug)
        self.draw_seconds.append(time.perf_counter() - started)
        self._texture.upload(self._surface, crisp=True)

    def _screenshot_area(self, scene: Scene, canvas: pygame.FRect) -> pygame.FRect:
        """Where the screenshot goes in a 2D picture, in which the scene's canvas is at `canvas`."""
        if self.screenshot is None or self.screenshot.get_size() == scene.size:
            return canvas
        scale = canvas.width / scene.size[0]
        size = Vector2(self.screenshot.get_size()) / self.pixel_scale
        return pygame.FRect(canvas.topleft + (scene.size - size) // 2 * scale, size * scale)

    def _draw_backdrop(
        self, scene: Scene, size: tuple[int, int], image_area: pygame.FRect
    ) -> pygame.Surface:
        backdrop = pygame.Surface(size, depth=32)
        if color := BACKGROUNDS.get(self.background, BACKGROUNDS["Dark"]):
            backdrop.fill(color)
        else:
            strip = sky_picture(scene, (_SKY_STRIP, size[1]))
            backdrop.blits([(strip, (x, 0)) for x in range(0, size[0], _SKY_STRIP)])
        if self.screenshot and self.background == SCREENSHOT:
            _blit_stretched(backdrop, self.screenshot, image_area)
        return backdrop


def _even_size(area: pygame.FRect, scale: float) -> tuple[int, int]:
    """Pixels that cover an area, with a corner between pixels in their middle."""
    return 2 * math.ceil(area.width * scale / 2), 2 * math.ceil(area.height * scale / 2)


def _covering(image: pygame.Surface, area: pygame.FRect) -> pygame.FRect:
    scale = max(area.width / image.get_width(), area.height / image.get_height())
    return image.get_frect(center=area.center).scale_by(scale)


def _blit_stretched(target: pygame.Surface, image: pygame.Surface, area: pygame.FRect) -> None:
    """Stretch an image over an area. Only what shows is scaled, as the whole may be huge."""
    scale = area.width / image.get_width()
    corner, size = -Vector2(area.topleft) / scale, Vector2(target.get_size()) / scale
    part = pygame.Rect(corner, size).inflate(4, 4).clip(image.get_rect())
    if part.width and part.height:
        stretched = pygame.transform.scale(
            image.subsurface(part), round(scale * Vector2(part.size))
        )
        target.blit(stretched, round(area.topleft + scale * Vector2(part.topleft)))
