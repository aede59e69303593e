"""What the 3D demos share: smooth-shaded meshes, rotation, and picking with the pointer."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tuftfx as fx

Array = NDArray[Any]
X, Y, Z = np.eye(3)
_LIGHT = np.array((-0.5, 0.55, 0.67))
_MESH_EFFECT = fx.Effect(life=1e6, interactors=(), deflectors=())


def unit_sphere(rings: int, sides: int) -> tuple[Array, Array]:
    """A unit sphere about Y, wound outward: its vertices ring by ring from the top, and faces."""
    down, around = np.mgrid[: rings + 1, :sides].reshape(2, -1)
    radius, angle = np.sin(np.pi * down / rings).round(9), 2 * np.pi * around / sides
    vertices = [radius * np.sin(angle), np.cos(np.pi * down / rings), radius * np.cos(angle)]
    here = np.arange(rings * sides)
    beside = here - here % sides + (here + 1) % sides
    upper = np.column_stack([here, beside + sides, beside])[sides:]
    lower = np.column_stack([here, here + sides, beside + sides])[:-sides]
    return np.column_stack(vertices) + 0.0, np.concatenate([upper, lower])


def rotation_matrix(axis: Array, radians: float) -> Array:
    """A rotation about an axis of length 1, to apply as `points @ matrix`."""
    x, y, z = axis
    cross = np.array([(0, z, -y), (-z, 0, x), (y, -x, 0)])
    sin, cos = math.sin(radians), math.cos(radians)
    return np.asarray(np.eye(3) + sin * cross + (1 - cos) * cross @ cross)


class SmoothMesh:
    """Shows a world's one smooth-shaded mesh, which changes in every frame.

    It is a particle, so it is sorted among the blades before it and behind it.

    The renderer shades a mesh facet by facet. So that this one looks smooth, it is pressed flat
    along the lines of sight, onto a plane that slopes toward the light, and its vertices bring
    their own shades. It must be made of convex parts.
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
        at: tuple[float, float, float] | Array = (0, 0, 0),
        rank: Array | float = 0,
    ) -> None:
        """Replace the last frame's mesh.

        `points` are its vertices, (n, 3), relative to `at`, and `colors` has a row for each. `rank`
        is one number, or one for each vertex: parts of a greater rank are drawn over the rest.
        """
        eye, slope = self._eye - at, (-0.25, 0.45, 0.86) @ self._axes
        rays = points - eye
        flattened = eye + rays * ((0.1 * rank - eye @ slope) / (rays @ slope))[:, None]
        a, b, c = (flattened @ self._axes[:2].T)[self._faces.T]
        is_front_facing = ((b - a) * (c - a)[:, ::-1]) @ (1, -1) > 0
        mesh = fx.Mesh(flattened, self._faces[is_front_facing], colors=colors)
        with world.edit(_MESH_EFFECT) as old:
            old.kill()
        world.burst(_MESH_EFFECT, 1, at=at, look=fx.Object([mesh]))


def shaded(normals: Array, shadow: Array, lit: Array) -> Array:
    """A colour from `shadow` to `lit` for each normal, in light from the upper left."""
    return np.asarray(shadow + (lit - shadow) * (0.25 + normals @ _LIGHT).clip(0, 1)[:, None])


def point_under_pixel(
    camera: fx.Camera3D, size: tuple[int, int], pixel: Sequence[float], level: float = 0
) -> Array:
    """The point under a pixel, on the level plane at that height. The sky counts as far away."""
    view, projection = camera.matrices(size)
    x, y = 2 * pixel[0] / size[0] - 1, 1 - 2 * pixel[1] / size[1]
    ray = (x / projection[0, 0], y / projection[1, 1], -1) @ view[:3, :3]
    eye, up = np.array(camera.position), np.array(camera.up)
    return np.asarray(eye + ray * (eye @ up - level) / max(-ray @ up, 0.05))
