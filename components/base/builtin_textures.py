"""Draws the textures that need no file. Each is white, with its shape in alpha.

A shape is a function from x and y, each from -1 to 1, to coverage from 0 to 1.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_Grid = NDArray[Any]
_SIDE = 128
_TEXEL = 2 / _SIDE


def _radius(x: _Grid, y: _Grid) -> _Grid:
    return np.asarray(np.sqrt(x * x + y * y))  # far quicker than hypot


def _inside(distance: _Grid) -> _Grid:
    """Coverage of the region where `distance` is negative."""
    return np.clip(0.5 - distance / _TEXEL, 0, 1)


def _smooth(value: _Grid) -> _Grid:
    value = np.clip(value, 0, 1)
    return np.asarray(value * value * (3 - 2 * value))


def _soft(x: _Grid, y: _Grid) -> _Grid:
    return _smooth((1 - _radius(x, y)) / 0.92)


def _spark(x: _Grid, y: _Grid) -> _Grid:
    return _smooth((1 - np.abs(x) - np.abs(y)) / 0.3)


def _star(x: _Grid, y: _Grid) -> _Grid:
    # Fold the plane into half of one point, whose edge runs from the tip to the notch.
    fifth = 2 * np.pi / 5
    angle = np.abs((np.arctan2(x, -y) + fifth / 2) % fifth - fifth / 2)
    along, across = _radius(x, y) * np.cos(angle), _radius(x, y) * np.sin(angle)
    notch_along, notch_across = 0.45 * np.cos(fifth / 2), 0.45 * np.sin(fifth / 2)
    outward = (along - 1) * notch_across + across * (1 - notch_along)
    return _inside(outward / np.hypot(notch_across, 1 - notch_along))


def _smoke(x: _Grid, y: _Grid) -> _Grid:
    # Plane waves at golden-angle headings give billows without a random generator.
    billows = np.zeros_like(x + y)
    for wave in range(24):
        heading, frequency = wave * 2.39996, 3.2 * 1.085**wave
        phase = frequency * (x * np.cos(heading) + y * np.sin(heading)) + wave * wave * 1.7
        billows += np.sin(phase.astype(np.float32)) / frequency  # float64 would cost a frame
    radius = _radius(x, y)
    body = _smooth((0.95 - radius + 0.17 * billows) / 0.7) * _smooth((1 - radius) / 0.2)
    return np.asarray(body * np.clip(0.72 + 0.2 * billows, 0, 1))


SHAPES: dict[str, Callable[[_Grid, _Grid], _Grid]] = {
    "soft": _soft,
    "disc": lambda x, y: _inside(_radius(x, y) - 1),
    "square": lambda x, y: np.ones_like(x + y),
    "spark": _spark,
    "ring": lambda x, y: _inside(np.abs(_radius(x, y) - 0.88) - 0.12),
    "star": _star,
    "smoke": _smoke,
}

_PUFFS = (
    (-0.2, -0.42, 0.52), (0.45, -0.25, 0.48), (0.5, 0.35, 0.5),
    (-0.1, 0.5, 0.48), (-0.55, 0.1, 0.45), (0, 0, 0.5),
)  # fmt: skip
"""The x, y and radius of each disc in a cloud."""

_SOLID_FORMS: dict[str, Callable[[_Grid, _Grid], _Grid]] = {
    "soft": SHAPES["disc"],
    "spark": lambda x, y: np.abs(x) + np.abs(y) <= 1 + _TEXEL,
    "smoke": lambda x, y: np.any([_radius(x - a, y - b) < r for a, b, r in _PUFFS], axis=0),
}
"""What stands for each shape that fades out, where it is drawn crisp."""

_SILHOUETTE_SIDE = 127  # odd, so no pixel's centre ties between texels and spoils a symmetry


def _grid(side: int) -> tuple[_Grid, _Grid]:
    """The x and the y of texels' centres, as a row and a column for numpy to broadcast."""
    centres = (np.arange(side) + 0.5) * (2 / side) - 1
    return centres[None], centres[:, None]


def builtin_silhouette(name: str) -> NDArray[np.bool_]:
    """Which texels of one of `SHAPES` are solid when it is drawn crisp. The rest are clear."""
    return _SOLID_FORMS.get(name, SHAPES[name])(*_grid(_SILHOUETTE_SIDE)) > 0.5


def builtin_pixels(name: str) -> NDArray[np.uint8]:
    """The RGBA pixels of one of `SHAPES`."""
    pixels = np.full((_SIDE, _SIDE, 4), 255, np.uint8)
    pixels[..., 3] = np.rint(255 * SHAPES[name](*_grid(_SIDE)))
    return pixels
