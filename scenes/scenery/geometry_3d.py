"""What the 3D demos share: smooth solids, turning, and finding what the pointer is over."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tuftfx as fx

Array = NDArray[Any]
X, Y, Z = np.eye(3)
_LIGHT = np.array((-0.5, 0.55, 0.67))
_SOLID = fx.Effect(life=1e6, interactors=(), deflectors=())


def globe(rings: int, sides: int) -> tuple[Array, Array]:
    """A unit sphere about Y, wound outward: its vertices ring by ring from the top, and faces."""
    down, around = np.mgrid[: rings + 1, :sides].reshape(2, -1)
    radius, turn = np.sin(np.pi * down / rings).round(9), 2 * np.pi * around / sides
    vertices = [radius * np.sin(turn), np.cos(np.pi * down / rings), radius * np.cos(turn)]
    here = np.arange(rings * sides)
    beside = here - here % sides + (here + 1) % sides
    upper = np.column_stack([here, beside + sides, beside])[sides:]
    lower = np.column_stack([here, here + sides, beside + sides])[:-sides]
    return np.column_stack(vertices) + 0.0, np.concatenate([upper, lower])


def rotation(axis: Array, radians: float) -> Array:
    """A matrix to multiply rows of points by. The axis has length 1."""
    x, y, z = axis
    across = np.array([(0, z, -y), (-z, 0, x), (y, -x, 0)])
    return np.asarray(
        np.eye(3) + math.sin(radians) * across + (1 - math.cos(radians)) * across @ across
    )


class Solid:
    """A mesh that changes in every frame. As one particle, it has blades before it and behind it.

    A mesh is shaded facet by facet. So that this one looks smooth, it is pressed flat along the
    lines of sight, onto a plane that slopes toward the light, and its vertices bring their own
    shades. It must be made of convex parts: those of a greater `rank` are drawn over the rest.
    """

    def __init__(self, camera: fx.Camera3D, faces: Array) -> None:
        self._eye, self._axes = np.array(camera.position), camera.matrices((1, 1))[0][:3, :3]
        self._faces = faces

    def show(
        self,
        world: fx.World,
        points: Array,
        colors: Array,
        *,
        at: Any = (0, 0, 0),
        rank: Array | float = 0,
    ) -> None:
        eye, slope = self._eye - at, (-0.25, 0.45, 0.86) @ self._axes
        rays = points - eye
        flat = eye + rays * ((0.1 * rank - eye @ slope) / (rays @ slope))[:, None]
        a, b, c = (flat @ self._axes[:2].T)[self._faces.T]
        is_seen = ((b - a) * (c - a)[:, ::-1]) @ (1, -1) > 0
        mesh = fx.Mesh(flat, self._faces[is_seen], colors=colors)
        with world.edit(_SOLID) as old:
            old.kill()
        world.burst(_SOLID, 1, at=at, look=fx.Object([mesh]))


def lit(normals: Array, shade: Array, color: Array) -> Array:
    """A colour for each normal, in light from the upper left."""
    return np.asarray(shade + (color - shade) * (0.25 + normals @ _LIGHT).clip(0, 1)[:, None])


def pointed_at(
    camera: fx.Camera3D, size: tuple[int, int], pixel: Sequence[float], level: float = 0
) -> Array:
    """The point under a pixel, on the level plane at that height. The sky counts as far away."""
    view, projection = camera.matrices(size)
    x, y = 2 * pixel[0] / size[0] - 1, 1 - 2 * pixel[1] / size[1]
    ray = (x / projection[0, 0], y / projection[1, 1], -1) @ view[:3, :3]
    eye, up = np.array(camera.position), np.array(camera.up)
    return np.asarray(eye + ray * (eye @ up - level) / max(-ray @ up, 0.05))
