"""The viewport's own cameras, which pan, zoom and orbit without changing the document's."""

import math
from typing import TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.editing.handles import Point
from tuftfx.render.cameras import Camera2D, Camera3D
from tuftfx.scene import Scene

Vector2 = pygame.Vector2
ScreenPoints: TypeAlias = NDArray[np.float64]

_ZOOM_LIMITS = (1 / 64, 64)
_DEGREES_PER_POINT = 0.4
_STEEPEST = 2  # degrees from straight up or down


class PanCamera:
    """Looks at a 2D scene. Screen positions are in points, as ImGui's are.

    Attributes:
        area: The viewport, on screen.
        zoom: Points for each pixel of the scene's canvas.
        center: The pixel of that canvas which is in the middle.
    """

    def __init__(self, scene: Scene, area: pygame.FRect) -> None:
        self.area, self.canvas_size = area, Vector2(scene.size)
        self._own = scene.camera if isinstance(scene.camera, Camera2D) else Camera2D()
        self.center, self.zoom = self.canvas_size / 2, 1.0

    def fit(self) -> None:
        """Show the whole canvas."""
        self.center = self.canvas_size / 2
        self.zoom = 0.96 * min(Vector2(self.area.size).elementwise() / self.canvas_size)

    def pan(self, moved: Vector2) -> None:
        self.center -= moved / self.zoom

    def turn(self, moved: Vector2) -> None:
        """There is nothing to orbit in 2D, so this pans."""
        self.pan(moved)

    def zoom_by(self, factor: float, fixed: Vector2) -> None:
        """Zoom about a point of the screen."""
        offset, zoom = (
            fixed - self.area.center,
            pygame.math.clamp(self.zoom * factor, *_ZOOM_LIMITS),
        )
        self.center, self.zoom = self.center + offset / self.zoom - offset / zoom, zoom

    def on_screen(self, canvas_point: Vector2) -> Vector2:
        return (canvas_point - self.center) * self.zoom + self.area.center

    def camera(self, size: tuple[int, int], middle: Vector2, scale: float) -> Camera2D:
        """For a picture of `size`, with `scale` pixels to each of the canvas's, about `middle`."""
        zoom = self._own.zoom * scale
        scroll = self._in_world(middle) - Vector2(size) / 2 / zoom
        return Camera2D(scroll, zoom=zoom, rotation=self._own.rotation)

    def pixel_at(self, point: Point) -> float:
        return 1 / (self.zoom * self._own.zoom)

    def to_screen(self, points: Point) -> ScreenPoints:
        offsets = (points[..., :2] - self._in_world(self.center)) / self.pixel_at(points)
        axes = [Vector2(axis).rotate(-self._own.rotation) for axis in ((1, 0), (0, 1))]
        return np.asarray(offsets @ np.array(axes) + self.area.center)

    def to_world(self, at: Vector2, near: Point) -> Point:
        return np.array([*self._in_world((at - self.area.center) / self.zoom + self.center), 0])

    def _in_world(self, canvas_point: Vector2) -> Vector2:
        own, half = self._own, self.canvas_size / 2
        return ((canvas_point - half).rotate(own.rotation) + half) / own.zoom + own.scroll


class OrbitCamera:
    """Looks at a 3D scene, from around a target. It has `PanCamera`'s methods."""

    def __init__(self, scene: Scene, area: pygame.FRect) -> None:
        self.area = area
        self._own = scene.camera if isinstance(scene.camera, Camera3D) else Camera3D()
        self.fit()

    def fit(self) -> None:
        """Go back to the scene's own camera."""
        self.target = pygame.Vector3(self._own.target)
        self.back = pygame.Vector3(self._own.position) - self.target or pygame.Vector3(0, 0, 1)

    def pan(self, moved: Vector2) -> None:
        middle = Vector2(self.area.center)
        self.target = pygame.Vector3(*self.to_world(middle - moved, np.array(self.target)))

    def turn(self, moved: Vector2) -> None:
        up, right = pygame.Vector3(self._own.up), pygame.Vector3(*self._matrices()[0][0, :3])
        tilt = self.back.angle_to(up)
        wanted = pygame.math.clamp(tilt - moved.y * _DEGREES_PER_POINT, _STEEPEST, 180 - _STEEPEST)
        self.back = self.back.rotate(wanted - tilt, right).rotate(-moved.x * _DEGREES_PER_POINT, up)

    def zoom_by(self, factor: float, fixed: Vector2) -> None:
        distance = self.back.length()
        self.back *= pygame.math.clamp(distance / factor, 2 * self._own.near, self._own.far / 2)
        self.back /= distance

    def camera(self) -> Camera3D:
        return self._own.replace(position=self.target + self.back, target=self.target)

    def pixel_at(self, point: Point) -> float:
        ahead = -float(self._matrices()[0][2] @ (*point, 1))
        height = 2 * math.tan(math.radians(self._own.fov) / 2) * max(ahead, self._own.near)
        return height / self.area.height

    def to_screen(self, points: Point) -> ScreenPoints:
        """A point that is behind the eye gives NaN."""
        view, projection = self._matrices()
        matrix = projection @ view
        clip = points @ matrix[:, :3].T + matrix[:, 3]
        ahead = np.where(clip[..., 3:] > self._own.near, clip[..., 3:], np.nan)
        half = np.array(self.area.size) / 2
        return np.asarray(clip[..., :2] / ahead * half * (1, -1) + self.area.center)

    def to_world(self, at: Vector2, near: Point) -> Point:
        """The point under a place on screen that is as far ahead as `near`."""
        view, (across, down) = self._matrices()[0], (at - self.area.center) * self.pixel_at(near)
        local = np.array((across, -down, view[2] @ (*near, 1))) - view[:3, 3]
        return np.asarray(local @ view[:3, :3])

    def _matrices(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        return self.camera().matrices((round(self.area.width), round(self.area.height)))


ViewportCamera: TypeAlias = PanCamera | OrbitCamera
