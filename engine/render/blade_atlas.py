"""Bakes a small image of a blade of grass into every pose that pixel art can show.

A pose is the image bent along an arc to one lean, and cut to one height. `atlas.py` stores them.
"""

import functools
from typing import NamedTuple

import numpy as np

from tuftfx.components.texture import Texture
from tuftfx.systems.kernels.types import Array, f32

LEAN_COUNT, CUT_COUNT = 61, 4
"""Poses lean from flat one way to flat the other, and keep from a quarter to all of the blade."""

DEGREES_PER_LEAN = f32(180 / (LEAN_COUNT - 1))
MAX_POSED_SIZE = 48  # pixels


class BakedPoses(NamedTuple):
    """The poses of one image: every lean of the shortest cut, then every lean of the next.

    Attributes:
        pixels: RGBA of shape (n, 4), pose after pose, each row by row and trimmed to its box.
        boxes: (left, top, width, height) of each pose, in pixels from the root.
    """

    pixels: Array
    boxes: Array


@functools.lru_cache(maxsize=32)
def bake_poses(image: Texture) -> BakedPoses:
    """Bend and cut an upright image, whose root is the middle of its bottom edge."""
    height, width = image.pixels.shape[:2]
    margin = width // 2 + 1
    xs, ys = np.arange(-height - margin, height + margin), np.arange(-height - margin, margin)
    # The root of a blade of odd width is the middle of a pixel, and of any other a corner.
    along, across = _arc_coordinates(xs + 0.5 - width % 2 / 2, -(ys[:, None] + 0.5), height)
    rows, columns = np.floor(height - along).astype(int), np.floor(across + width / 2).astype(int)
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    packed = image.pixels.view(np.uint32)[..., 0]
    bent = np.where(inside, packed[rows.clip(0, height - 1), columns.clip(0, width - 1)], 0)
    cut_heights = np.arange(1, CUT_COUNT + 1)[:, None, None, None] * (height / CUT_COUNT)
    shown = ((bent >> 24 > 0) & (along < cut_heights)).reshape(-1, len(ys), len(xs))

    (in_x, left), (in_y, top) = _covered_spans(shown.any(axis=1)), _covered_spans(shown.any(axis=2))
    in_box = in_y[:, :, None] & in_x[:, None]
    pixels = np.tile(bent, (CUT_COUNT, 1, 1))[in_box] * shown[in_box]
    boxes = np.column_stack([xs[left], ys[top], in_x.sum(axis=1), in_y.sum(axis=1)])
    return BakedPoses(pixels.astype(np.uint32).view(np.uint8).reshape(-1, 4), boxes)


def _arc_coordinates(x: Array, y: Array, length: int) -> tuple[Array, Array]:
    """For each lean, how far along and across the bent blade each point is. Here y is up."""
    lean = np.radians(np.linspace(-90, 90, LEAN_COUNT) + 1e-4)[:, None, None]
    root_angle = lean * (0.4 + 0.59 * (lean / (np.pi / 2)) ** 2)  # a flattened blade is straight
    radius = length / (2 * (lean - root_angle))
    right = (x - radius * np.cos(root_angle)) * np.sign(radius)
    up = (y + radius * np.sin(root_angle)) * np.sign(radius)
    along = (np.arctan2(up, -right) - root_angle) * radius
    return along, radius - np.sign(radius) * np.hypot(right, up)


def _covered_spans(covered: Array) -> tuple[Array, Array]:
    """For each row: a mask from its first true element to its last, and the index of the first."""
    first, last = covered.argmax(axis=1), covered.shape[1] - 1 - covered[:, ::-1].argmax(axis=1)
    indices = np.arange(covered.shape[1])
    return (indices >= first[:, None]) & (indices <= (last * covered.any(axis=1))[:, None]), first
