"""A small image of a blade, bent ahead of time into every pose that pixel art can show."""

import functools
from typing import NamedTuple

import numpy as np

from tuftfx.components.texture import Texture
from tuftfx.systems.kernels.types import Array, f32

LEANS, CUTS = 61, 4
"""Poses lean from flat one way to flat the other, and keep from a quarter to all of the blade."""

DEGREES_A_LEAN = f32(180 / (LEANS - 1))
MAX_POSED_SIZE = 48


class Poses(NamedTuple):
    """Each cut, at each lean.

    Attributes:
        pixels: RGBA, one pose after another, each row by row and trimmed to what it covers.
        boxes: (left, top, width, height) of each, from the root.
    """

    pixels: Array
    boxes: Array


@functools.lru_cache(maxsize=32)
def poses_of(image: Texture) -> Poses:
    height, width = image.pixels.shape[:2]
    margin = width // 2 + 1
    xs, ys = np.arange(-height - margin, height + margin), np.arange(-height - margin, margin)
    # The root of a blade of odd width is the middle of a pixel, and of any other a corner.
    along, across = _unbent(xs + 0.5 - width % 2 / 2, -(ys[:, None] + 0.5), height)
    rows, columns = np.floor(height - along).astype(int), np.floor(across + width / 2).astype(int)
    inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
    words = image.pixels.view(np.uint32)[..., 0]
    bent = np.where(inside, words[rows.clip(0, height - 1), columns.clip(0, width - 1)], 0)
    kept = np.arange(1, CUTS + 1)[:, None, None, None] * (height / CUTS)
    shown = ((bent >> 24 > 0) & (along < kept)).reshape(-1, len(ys), len(xs))

    (in_x, left), (in_y, top) = _trimmed(shown.any(axis=1)), _trimmed(shown.any(axis=2))
    in_box = in_y[:, :, None] & in_x[:, None]
    pixels = np.tile(bent, (CUTS, 1, 1))[in_box] * shown[in_box]
    boxes = np.column_stack([xs[left], ys[top], in_x.sum(axis=1), in_y.sum(axis=1)])
    return Poses(pixels.astype(np.uint32).view(np.uint8).reshape(-1, 4), boxes)


def _unbent(x: Array, y: Array, length: int) -> tuple[Array, Array]:
    """For each lean, how far along and across its arc a point is. Here y is up."""
    lean = np.radians(np.linspace(-90, 90, LEANS) + 1e-4)[:, None, None]
    at_root = lean * (0.4 + 0.59 * (lean / (np.pi / 2)) ** 2)  # a flattened blade is straight
    radius = length / (2 * (lean - at_root))
    right = (x - radius * np.cos(at_root)) * np.sign(radius)
    up = (y + radius * np.sin(at_root)) * np.sign(radius)
    along = (np.arctan2(up, -right) - at_root) * radius
    return along, radius - np.sign(radius) * np.hypot(right, up)


def _trimmed(covered: Array) -> tuple[Array, Array]:
    """For each row: a mask from its first covered place to its last, and that first place."""
    first, last = covered.argmax(axis=1), covered.shape[1] - 1 - covered[:, ::-1].argmax(axis=1)
    places = np.arange(covered.shape[1])
    return (places >= first[:, None]) & (places <= (last * covered.any(axis=1))[:, None]), first
