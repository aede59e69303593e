"""The hair demo's face, which is a mesh, and its backdrop of shoulders before a sunset."""

import math

import numpy as np
import pygame

from tuftfx.scenes.scenery import landscape
from tuftfx.scenes.scenery.geometry_3d import Array, shaded, unit_sphere
from tuftfx.scenes.scenery.pen import Pen, smooth_pen

SKIN, SHADE, RIM = np.array([(255, 206, 168), (176, 84, 112), (255, 150, 120)])
SKULL = np.array((0.9, 1.02, 0.95))


class Face:
    """The mesh of a skull, with ears, a nose, sunglasses and a grin.

    The skull's vertices come first in `vertices`.
    """

    def __init__(self) -> None:
        sphere, self.skull_faces = unit_sphere(16, 32)
        self.skull = sphere * SKULL * (1 + 0.1 * np.maximum(-sphere[:, 1:2], 0) * (1, 0, 1))
        ball, ball_faces = unit_sphere(6, 12)
        parts = [(self.skull, self.skull_faces, sphere)]
        nose, ear = (0.15, 0.17, 0.2), (0.13, 0.23, 0.15)
        for size, at in ((nose, (0, -0.2, 1)), (ear, (-0.95, -0.08, 0)), (ear, (0.95, -0.08, 0))):
            parts.append((ball * size + at, ball_faces, ball))
        self._normals = np.concatenate([normals for *_, normals in parts])
        strips = _mouth_and_glasses()
        self._strip_colors = np.concatenate([colors for *_, colors in strips])
        vertices, faces, _ = zip(*parts, *strips, strict=True)
        counts = self._counts = [len(each) for each in vertices]
        self.vertices = np.concatenate(vertices)
        self.faces = np.concatenate([each + sum(counts[:n]) for n, each in enumerate(faces)])
        _, height, ahead = self.vertices[: len(self._normals)].T
        self._stubble = (9 * (height + 0.04 - 0.56 * ahead)).clip(0, 1)[:, None]
        self._stubble[len(self.skull) :] = 0

    def rank(self, rotation: Array) -> Array:
        """Each vertex's drawing order, for `SmoothMesh.show`, once the face is turned by a matrix.

        An ear is drawn over the skull once it is turned toward the camera.
        """
        ears = [5 if side * rotation[0, 2] > 0.42 else -1 for side in (-1, 1)]
        return np.repeat([0, 5, *ears, 1, 2, 3, 4], self._counts)

    def colors(self, rotation: Array, stubble: Array) -> Array:
        """Each vertex's colour, once the face is turned by a matrix. `stubble` is the scalp's."""
        normals = self._normals @ rotation
        skin = shaded(normals, SHADE, SKIN)
        skin += (RIM - skin) * (1 - normals[:, 2:].clip(0, 1)) ** 4
        return np.concatenate([skin + (stubble - skin) * self._stubble, self._strip_colors])


def _mouth_and_glasses() -> list[tuple[Array, Array, Array]]:
    along = np.linspace(-1, 1, 37)
    lens = np.sin((np.abs(along) * 1.62).clip(0, 1) * np.pi).clip(0) ** 0.5
    brow = 0.27 + 0.05 * np.abs(along)
    smile, gape = -0.55 + 0.15 * along**2 + 0.05 * along, (1 - along**2) ** 0.7
    return [
        _strip(0.56 * along + 0.05, smile + 0.02, smile - 0.22 * gape - 0.01, "#5a1430", "#8a2848"),
        _strip(0.5 * along + 0.05, smile - 0.01, smile - 0.13 * gape - 0.01, "white", "#f0e0e8"),
        _strip(1.5 * along, brow, brow - 0.08 - 0.36 * lens, "#100a20", "#100a20"),
        _strip(1.5 * along, brow - 0.07, brow - 0.07 - 0.32 * lens**1.5, "#3a1470", "#ff7a8a"),
    ]


def _strip(angle: Array, top: Array, bottom: Array, *colors: str) -> tuple[Array, Array, Array]:
    """The vertices, faces and colours of a band that lies on the face.

    `angle` is in radians from the face's middle, and `colors` are of the top and bottom edges.
    """
    angle, y, count = np.tile(angle, 2), np.concatenate([top, bottom]), len(angle)
    radius = np.sqrt(1.08 - y**2)
    n = np.arange(count - 1)
    faces = np.concatenate([[n, n + count, n + 1], [n + 1, n + count, n + count + 1]], axis=1).T
    edges = np.repeat([tuple(pygame.Color(color))[:3] for color in colors], count, axis=0)
    vertices = np.column_stack([radius * np.sin(angle), y, radius * np.cos(angle)]) * SKULL
    return vertices, faces, edges


def draw_sunset_and_shoulders(surface: pygame.Surface) -> None:
    (width, height), horizon = surface.get_size(), 470
    x = width // 2
    landscape.stars(surface, 420, 400, seed=4)
    landscape.glow(surface, (x, 400), 620, "#8a2860", aspect=1.5)
    sun = pygame.Surface((540, 540), pygame.SRCALPHA)
    with smooth_pen(sun) as pen:
        pen.ellipse("white", (270, 270), 268, 268)
    for y in range(540):
        color = pygame.Color("#e0208c70").lerp("#ffc850", min(y / 380, 1) ** 1.6)
        color.a *= y % 24 > (y - 250) / 20
        sun.fill(color, (0, y, 540, 1), pygame.BLEND_RGBA_MULT)
    surface.blit(sun, (x - 270, 50))
    with smooth_pen(surface) as pen:
        landscape.hill(pen, "#3a1656", landscape.ridge(horizon - 22, 16, 300, 2))
        pen.polygon("#170b30", [(0, horizon), (width, horizon), (width, height), (0, height)])
        for n in range(-16, 17):
            pen.stroke("#7a2a86", [(x + 34 * n, horizon), (x + 150 * n, height)], 0.8, 2)
        for n in range(8):
            pen.stroke("#7a2a86", [(0, horizon + 2.6 * n * n), (width, horizon + 2.6 * n * n)], 1.3)
        _draw_shoulders(pen, x, height)


def _draw_shoulders(pen: Pen, x: int, bottom: int) -> None:
    pen.ellipse("#ff7a8a", (x, bottom + 22), 223, 96)
    pen.ellipse("#281c4c", (x, bottom + 25), 222, 96)
    pen.stroke("#b05a70", [(x, 470), (x, 535)], 88)
    pen.polygon("#22b8c8", [(x - 62, 545), (x, 562), (x + 62, 545), (x + 40, 600), (x - 40, 600)])
    for side in (-1, 1):
        lapel = [(48, 528), (84, 508), (128, 566), (98, 574), (104, 600), (30, 600)]
        pen.polygon("#463878", [(x + side * out, y) for out, y in lapel])
        for out, y in ((84, 530), (95, 545), (106, 560)):
            pen.ellipse("#e0d8ff", (x + side * out, y), 3, 3)
    choker = [(x + 44 * math.sin(n / 3), 516 + 17 * math.cos(n / 3)) for n in range(-4, 5)]
    pen.stroke("#15102a", choker, 14)
    for stud in choker[1::2]:
        pen.ellipse("#e0d8ff", stud, 3.2, 3.2)
