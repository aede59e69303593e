"""What pixel-art frames are made with. A frame holds tones of a palette, and no colours yet."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Frames: TypeAlias = NDArray[np.uint8]
"""Tones, as `[frame, row, column]`."""
Field: TypeAlias = NDArray[Any]
"""A number or a truth for each pixel of each frame, or an array that broadcasts to that."""

_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.float32)


def grid(half_width: float, half_height: float, scale: float) -> tuple[Field, Field]:
    """The x and y of each pixel of a frame at a scale. The middle pixel is (0, 0), and y is down.

    They are divided by the scale, so that a painting is written once, for a scale of 1.
    """
    across, down = (math.ceil(half * scale) + 1 for half in (half_width, half_height))
    x, y = (np.arange(-n, n + 1, dtype=np.float32) / np.float32(scale) for n in (across, down))
    return x[None, None], y[None, :, None]


def by_frame(*values: float) -> Field:
    """One value for each frame."""
    return np.array(values, np.float32)[:, None, None]


def length(x: Field, y: Field) -> Field:
    return np.asarray(np.sqrt(x * x + y * y))


def dither(frames: Field) -> Field:
    """An ordered dither, as large as a frame: a share s of its pixels are below s."""
    rows, columns = (np.arange(side) % 4 for side in frames.shape[1:])
    return (_BAYER[rows[:, None], columns] + 0.5) / 16


def shrunk(mask: Field) -> Field:
    """A shape without its outline, which is one pixel thick."""
    inner = np.zeros_like(mask)
    above, below, row = mask[:, :-2, 1:-1], mask[:, 2:, 1:-1], mask[:, 1:-1]
    inner[:, 1:-1, 1:-1] = above & below & row[..., :-2] & row[..., 1:-1] & row[..., 2:]
    return inner


def layered(*layers: tuple[Field, int | Field]) -> Frames:
    """Frames from pairs of a shape and its tone, from back to front."""
    frames = np.zeros(np.broadcast_shapes(*(mask.shape for mask, _ in layers)), np.uint8)
    for mask, tone in layers:
        np.copyto(frames, tone, where=mask, casting="unsafe")
    return frames


def drawing(*runs: str) -> Callable[[float], Frames]:
    """A painting of one size, from text: frames side by side, with a digit for each pixel's tone.

    A dot is clear. Each of the texts adds its frames after those of the one before.
    """

    def paint(scale: float) -> Frames:
        frames: list[Sequence[str]] = []
        for run in runs:
            frames += zip(*(line.split() for line in run.strip().splitlines()), strict=True)
        digits = "".join(map("".join, frames)).replace(".", "0").encode()
        tones = np.frombuffer(digits, np.uint8) - np.uint8(ord("0"))
        return tones.reshape(len(frames), len(frames[0]), -1)

    return paint
