"""The presets' own images. They are white or grey, to be tinted, and none needs an asset."""

import functools
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Channel: TypeAlias = NDArray[np.float64]
Image: TypeAlias = NDArray[np.uint8]  # (height, width, 4), as RGBA

FRAMES = 24
_PHASES = (np.arange(FRAMES) + 0.5) * 2 * np.pi / FRAMES
_SIDE = 64
_X, _Y = np.meshgrid(*[(np.arange(_SIDE) + 0.5) * 2 / _SIDE - 1] * 2)
_RADIUS = np.hypot(_X, _Y)


def _ramp(value: Channel) -> Channel:
    """A smoothstep from 0 to 1."""
    clipped = np.clip(value, 0, 1)
    return np.asarray(clipped * clipped * (3 - 2 * clipped))


def _image(alpha: Channel, *shades: Channel) -> Image:
    """A white image from its alpha, or a shaded one from a grey or from red, green and blue.

    All run from 0 to 1.
    """
    channels = np.broadcast_arrays(*(shades * 3)[:3] or (1, 1, 1), alpha)
    return np.asarray(np.rint(255 * np.clip(np.dstack(channels), 0, 1)), np.uint8)


@functools.cache
def puff() -> Image:
    """A lumpy cloud, lit from the upper left, so that it has form on any background."""
    alpha, shade = np.zeros_like(_X), np.full_like(_X, 0.8)
    for lump in range(9, -1, -1):
        reach, heading = 0.16 * lump**0.5, lump * 2.39996
        x, y = _X - reach * np.cos(heading), _Y - reach * np.sin(heading)
        cover = _ramp((0.55 - 0.012 * lump - np.hypot(x, y)) / 0.3)
        alpha += cover * (1 - alpha) * 0.8
        shade += cover * (0.88 - 0.22 * (x + y) - 0.06 * (_X + _Y) - shade)
    return _image(alpha * _ramp((1 - _RADIUS) / 0.1), shade)


@functools.cache
def flame_frames() -> list[Image]:
    """The frames of a flame that is twice as tall as it is wide, with a wave running up it."""
    x, y = np.repeat(_X, 2, axis=0), np.linspace(1, -1, 2 * _SIDE)[:, None]
    height = np.clip((y + 0.72) / 1.72, 0, 1)
    half_width = 2.3 * np.sqrt(height) * (1 - height) ** 1.6
    sways = [0.4 * height * np.sin(7 * height - phase) for phase in _PHASES]
    return [_image(_ramp((half_width - np.abs(x - sway)) / 0.42)) for sway in sways]


@functools.cache
def glint() -> Image:
    """A star with four thin rays."""
    rays = _ramp((1.06 - np.abs(_X) ** 0.45 - np.abs(_Y) ** 0.45) / 0.25)
    return _image(np.maximum(rays, 0.6 * _ramp(1 - _RADIUS / 0.6)))


@functools.cache
def glint_to_swirl() -> list[Image]:
    """The frames of a star that gives way to a haze, within three arcs that thicken clockwise."""
    along = (np.arctan2(_Y, _X) * 3 / (2 * np.pi)) % 1
    line = _ramp((0.03 + 0.06 * along - np.abs(_RADIUS - 0.7 - 0.2 * along)) / 0.06)
    swirl = np.maximum(line * along * _ramp((1 - along) / 0.08), 0.5 * _ramp(1 - _RADIUS))
    fractions = _ramp((np.linspace(0, 1, FRAMES) - 0.1) / 0.2)
    star = glint()[..., 3] / 255
    return [_image(star + (swirl - star) * t) for t in fractions]


@functools.cache
def shock_ring() -> Image:
    """A ring that is sharp outside and fades inward."""
    return _image(_ramp((1 - _RADIUS) / 0.06) * _ramp((_RADIUS - 0.62) / 0.36) ** 2)


@functools.cache
def streak() -> Image:
    """A line that is solid at its head, on the right, and thins to nothing at its tail."""
    along = (_X + 1) / 2
    return _image(_ramp((1 - np.abs(_Y)) / 0.6) * along * _ramp((1 - along) / 0.08))


@functools.cache
def band() -> Image:
    """A ribbon's cross-section, with soft edges."""
    return _image(_ramp((1 - np.abs(_Y)) / 0.55))


def cored_band(core: Sequence[int], edge: Sequence[int]) -> Image:
    """A ribbon's cross-section in two colours of its own, so it needs no tint."""
    inside = _ramp((0.5 - np.abs(_Y)) / 0.4)
    shades = [(b + (a - b) * inside) / 255 for a, b in zip(core[:3], edge[:3], strict=True)]
    return _image(_ramp((1 - np.abs(_Y)) / 0.55), *shades)


def _frosted(alpha: Channel, cold: Channel) -> Image:
    """White that turns blue where it is `cold`, which is what shows of it against white."""
    return _image(alpha, 1 - 0.56 * cold, 1 - 0.39 * cold, 1 - 0.12 * cold)


@functools.cache
def flakes() -> list[Image]:
    """Round flakes of several sizes, and one crystal with six branched arms."""
    angle = np.abs((np.arctan2(_Y, _X) + np.pi / 6) % (np.pi / 3) - np.pi / 6)
    along, across = _RADIUS * np.cos(angle), _RADIUS * np.sin(angle)
    arm = np.hypot(across, np.maximum(along - 0.84, 0))
    twig = np.hypot(0.8 * (along - 0.45 - 0.8 * across), np.maximum(across - 0.2, 0))
    distance = np.minimum(arm, twig)
    dots = [
        _frosted(_ramp((radius - _RADIUS) / 0.16), _ramp(0.45 + 0.35 * (_X + _Y) / radius))
        for radius in (0.2, 0.24, 0.28, 0.34, 0.42)
    ]
    return [*dots, _frosted(_ramp((0.15 - distance) / 0.1), _ramp(0.1 + distance / 0.11))]


@functools.cache
def paper() -> list[Image]:
    """The frames of a slip of paper that turns over."""
    return [
        _image(
            _ramp((0.95 - np.abs(_X)) / 0.08) * _ramp((0.6 * abs(face) + 0.06 - np.abs(_Y)) / 0.08),
            np.full(1, 0.92 + 0.08 * face),
        )
        for face in np.cos(_PHASES)
    ]


@functools.cache
def leaf(face: float) -> Image:
    """A pointed leaf on a stalk, with one half in shade.

    `face` is the cosine of its tilt: 1 is face on, 0 edge on, and -1 shows its back.
    """
    along = np.clip((_X + 0.68) / 1.64, 0, 1)
    across = _Y + 0.25 * (1 - abs(face)) * np.sin(np.pi * along) - 0.1
    half_width = (0.1 + 0.42 * abs(face)) * np.sin(np.pi * along**0.8)
    blade = _ramp((half_width - np.abs(across)) / 0.07)
    stalk = _ramp((0.075 - np.abs(across)) / 0.06) * (_X > -0.98) * (_X < 0.6)
    shade = np.where(across * face > 0, 0.84, 1) * (0.96 + 0.04 * face) - 0.22 * stalk
    return _image(np.maximum(blade, stalk), shade)


def tumbling_leaf() -> list[Image]:
    """The frames of a leaf that turns over."""
    return [leaf(face) for face in np.cos(_PHASES)]
