"""Turns arrays into pixel art. Every array is indexed `[x, y]`, as pygame's are."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

Field: TypeAlias = NDArray[Any]
"""A number or a truth for each pixel."""


def paint(image: pygame.Surface, where: Field, ramp: Sequence[str], tone: Field | int = 0) -> None:
    """Colour some of an image's pixels. `tone` is each one's place in the ramp, rounded down."""
    colors = np.array([image.map_rgb(pygame.Color(color)) for color in ramp]).astype(np.uint32)
    chosen = colors[np.clip(tone, 0, len(ramp) - 1).astype(int)]
    np.copyto(pygame.surfarray.pixels2d(image), chosen, where=where)


def grid(size: Sequence[int]) -> tuple[Field, Field]:
    """Each pixel's x and y, as arrays that broadcast together."""
    return np.arange(size[0])[:, None], np.arange(size[1])[None, :]


def noise(x: Field, period: float, seed: int) -> Field:
    """Jagged values from 0 to 1 along a line, which change direction once in each period."""
    values = np.random.default_rng(seed).random(2048)
    return np.asarray(np.interp(x / period, np.arange(len(values)), values))


def shifted(field: Field, right: int, down: int) -> Field:
    """A field that has been moved by some pixels. Its edges stretch to fill the gap."""
    margin = max(abs(right), abs(down))
    padded, (width, height) = np.pad(field, margin, "edge"), field.shape
    return padded[margin - right :][:width, margin - down :][:, :height]
