"""The presets' own images. They are white or grey, to be tinted, and none needs an asset.

Each is painted once, in the frame that first uses it. So the arithmetic is float32, x and y are a
row and a column that numpy broadcasts, and a frame that comes twice is painted once.
"""

import functools
import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import tuftfx as fx

Channel: TypeAlias = NDArray[np.floating[Any]]
Image: TypeAlias = Any  # a look's `texture`, which other looks share and do not copy

FRAMES = 24
_PHASES = [(frame + 0.5) * 2 * math.pi / FRAMES for frame in range(FRAMES)]
_FIRST_HALF = _PHASES[: FRAMES // 2]
_SIDE = 64
_X = ((np.arange(_SIDE, dtype=np.float32) + 0.5) * 2 / _SIDE - 1)[None]
_Y = _X.T


def _length(x: Channel, y: Channel) -> Channel:
    return np.sqrt(x * x + y * y)  # ten times as quick as hypot


_RADIUS = _length(_X, _Y)


def _clipped(value: Channel) -> Channel:
    return value.clip(np.float32(0), np.float32(1))


def _ramp(value: Channel) -> Channel:
    """A smoothstep from 0 to 1."""
    clipped = _clipped(value)
    return clipped * clipped * (3 - 2 * clipped)


def _bytes(channel: Channel) -> NDArray[np.int32]:
    return (channel * 255 + 0.5).astype(np.int32)


def _pixels(alpha: Channel, *shades: Channel) -> NDArray[np.int32]:
    """White pixels from their alpha, or shaded ones from a grey or from red, green and blue.

    All run from 0 to 1. A pixel has red in its lowest byte.
    """
    match [_bytes(_clipped(shade)) for shade in shades]:
        case [grey]:
            return _bytes(alpha) << 24 | grey * 0x010101
        case [red, green, blue]:
            return _bytes(alpha) << 24 | blue << 16 | green << 8 | red
    return _bytes(alpha) << 24 | 0xFFFFFF


def _images(*frames: NDArray[np.int32]) -> list[Image]:
    images: Image = fx.Sprite([frame[..., None].view(np.uint8) for frame in frames]).texture
    return list(images)


def _image(alpha: Channel, *shades: Channel) -> Image:
    return _images(_pixels(alpha, *shades))[0]


@functools.cache
def puff() -> Image:
    """A lumpy cloud, lit from the upper left, so that it has form on any background."""
    alpha, shade, slope = np.zeros_like(_RADIUS), np.full_like(_RADIUS, 0.8), 0.28 * (_X + _Y)
    for lump in range(9, -1, -1):
        reach, heading = 0.16 * lump**0.5, lump * 2.39996
        x, y = reach * math.cos(heading), reach * math.sin(heading)
        cover = _ramp((0.55 - 0.012 * lump - _length(_X - x, _Y - y)) / 0.3)
        alpha += cover * (1 - alpha) * 0.8
        shade += cover * (0.88 + 0.22 * (x + y) - slope - shade)
    return _image(alpha * _ramp((1 - _RADIUS) / 0.1), shade)


@functools.cache
def flame_frames() -> list[Image]:
    """The frames of a flame that is twice as tall as it is wide, with a wave running up it."""
    y = 1 - np.arange(2 * _SIDE, dtype=np.float32)[:, None] * (2 / (2 * _SIDE - 1))
    height = _clipped((y + 0.72) / 1.72)
    half_width = 2.3 * np.sqrt(height) * (1 - height) ** 1.6
    sways = [0.4 * height * np.sin(7 * height - phase) for phase in _FIRST_HALF]
    frames = [_pixels(_ramp((half_width - np.abs(_X - sway)) / 0.42)) for sway in sways]
    return _images(*frames, *(frame[:, ::-1].copy() for frame in frames))


def _glint() -> Channel:
    rays = _ramp((1.06 - np.abs(_X) ** 0.45 - np.abs(_Y) ** 0.45) / 0.25)
    return np.asarray(np.maximum(rays, 0.6 * _ramp(1 - _RADIUS / 0.6)))


@functools.cache
def glint() -> Image:
    """A star with four thin rays."""
    return _image(_glint())


@functools.cache
def glint_to_swirl() -> list[Image]:
    """The frames of a star that gives way to a haze, within three arcs that thicken clockwise."""
    thirds = np.arctan2(_Y, _X) * (3 / (2 * math.pi))
    along, star = thirds - np.floor(thirds), _glint()
    line = _ramp((0.03 + 0.06 * along - np.abs(_RADIUS - 0.7 - 0.2 * along)) / 0.06)
    swirl = np.maximum(line * along * _ramp((1 - along) / 0.08), 0.5 * _ramp(1 - _RADIUS))
    fractions = _ramp((np.arange(FRAMES, dtype=np.float32) / (FRAMES - 1) - 0.1) / 0.2).tolist()
    blends = {t: _image(star + (swirl - star) * t) for t in set(fractions)}
    return [blends[t] for t in fractions]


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
    """A ribbon's cross-section, with soft edges. One column serves for its whole length."""
    return _image(_ramp((1 - np.abs(_Y)) / 0.55))


@functools.lru_cache(64)
def cored_band(core: tuple[int, ...], edge: tuple[int, ...]) -> Image:
    """A ribbon's cross-section in two colours of its own, so it needs no tint."""
    inside = _ramp((0.5 - np.abs(_Y)) / 0.4)
    shades = [(b + (a - b) * inside) / 255 for a, b in zip(core[:3], edge[:3], strict=True)]
    return _image(_ramp((1 - np.abs(_Y)) / 0.55), *shades)


def _frosted(alpha: Channel, cold: Channel) -> NDArray[np.int32]:
    """White that turns blue where it is `cold`, which is what shows of it against white."""
    return _pixels(alpha, 1 - 0.56 * cold, 1 - 0.39 * cold, 1 - 0.12 * cold)


@functools.cache
def flakes() -> list[Image]:
    """Round flakes of several sizes, and one crystal with six branched arms."""
    sixths = np.arctan2(_Y, _X) * (3 / math.pi)
    angle = np.abs(sixths - np.rint(sixths)) * (math.pi / 3)
    along, across = _RADIUS * np.cos(angle), _RADIUS * np.sin(angle)
    arm = _length(across, np.maximum(along - 0.84, 0))
    twig = _length(0.8 * (along - 0.45 - 0.8 * across), np.maximum(across - 0.2, 0))
    distance = np.minimum(arm, twig)
    dots = [
        _frosted(_ramp((radius - _RADIUS) / 0.16), _ramp(0.45 + 0.35 * (_X + _Y) / radius))
        for radius in (0.2, 0.24, 0.28, 0.34, 0.42)
    ]
    return _images(*dots, _frosted(_ramp((0.15 - distance) / 0.1), _ramp(0.1 + distance / 0.11)))


def _tilts() -> Channel:
    """The cosine of the tilt in each frame of half a turn: 1 is face on, and -1 the back."""
    return np.cos(_FIRST_HALF, dtype=np.float32)[:, None, None]


def _there_and_back(half_turn: Iterable[NDArray[np.int32]]) -> list[Image]:
    images = _images(*half_turn)
    return images + images[::-1]


@functools.cache
def paper() -> list[Image]:
    """The frames of a slip of paper that turns over."""
    face = _tilts()
    across = _ramp((0.6 * np.abs(face) + 0.06 - np.abs(_Y)) / 0.08)
    return _there_and_back(_pixels(_ramp((0.95 - np.abs(_X)) / 0.08) * across, 0.92 + 0.08 * face))


def _leaves(faces: Channel) -> list[NDArray[np.int32]]:
    """A pointed leaf on a stalk, with one half in shade, for each cosine of its tilt."""
    along = _clipped((_X + 0.68) / 1.64)
    middles = 0.1 - 0.25 * (1 - np.abs(faces)) * np.sin(math.pi * along)
    half_widths = (0.1 + 0.42 * np.abs(faces)) * np.sin(math.pi * along**0.8)
    stalk_widths, frames = np.float32(0.075) * (_X > -0.98) * (_X < 0.6), []
    for face, middle, half_width in zip(faces.ravel().tolist(), middles, half_widths, strict=True):
        across, light = _Y - middle, 0.96 + 0.04 * face
        distance, is_shaded = np.abs(across), across * face > 0
        blade, stalk = (
            _ramp((half_width - distance) / 0.07),
            _ramp((stalk_widths - distance) / 0.06),
        )
        shade = light - np.float32(0.16 * light) * is_shaded - 0.22 * stalk
        frames.append(_pixels(np.maximum(blade, stalk), shade))
    return frames


@functools.cache
def fallen_leaf() -> Image:
    """A leaf that lies at a slant."""
    return _images(*_leaves(np.full((1, 1, 1), 0.5, np.float32)))[0]


@functools.cache
def tumbling_leaf() -> list[Image]:
    """The frames of a leaf that turns over."""
    return _there_and_back(_leaves(_tilts()))


@functools.cache
def burst_star() -> Image:
    """A star with four long spikes, and four short ones between them."""
    x, y = np.abs(_X), np.abs(_Y)
    long = 1.04 - x**0.5 - y**0.5
    short = 1.1 - (x + y) ** 0.55 - np.abs(x - y) ** 0.55
    return _image(_ramp(np.maximum(long, short) / 0.12))


@functools.cache
def muzzle_flame() -> Image:
    """A ragged fan of flame from the left edge, whose middle tongue is much the longest."""
    x, y, alpha = _X + 0.9, np.abs(_Y), np.zeros_like(_RADIUS)
    for degrees, reach, width in (
        (0, 1.95, 0.4),
        (19, 1.4, 0.2),
        (42, 0.95, 0.17),
        (75, 0.55, 0.14),
    ):
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        way = _clipped((cos * x + sin * y) / reach)
        half_width = 2.6 * width * np.sqrt(way) * (1 - way)
        alpha += (1 - alpha) * _ramp((half_width - np.abs(sin * x - cos * y)) / 0.16)
    return _image(alpha)


@functools.cache
def jet() -> Image:
    """A spout of liquid that is thick near its root, on the left, and draws out to a point."""
    along = (_X + 1) / 2
    half_width = 2.2 * np.sqrt(along) * (1 - along) + 0.25 * along
    return _image(_ramp((half_width - np.abs(_Y)) / 0.2) * _ramp((1 - along) / 0.05))


@functools.cache
def shards() -> list[Image]:
    """Three angular chunks. Each has a flat top, and a bevel of another shade along each side."""
    x, y, frames = _X[:, ::2], _Y[::2], []
    for sides in (
        ((10, 0.6), (85, 0.5), (150, 0.7), (215, 0.62), (290, 0.55)),
        ((30, 0.4), (140, 0.45), (200, 0.8), (275, 0.38)),
        ((0, 0.8), (70, 0.4), (120, 0.45), (185, 0.75), (265, 0.42)),
    ):
        angles, reaches = np.array(sides, np.float32).T[..., None, None]
        angles = np.radians(angles)
        depths = reaches - x * np.cos(angles) - y * np.sin(angles)
        depth, bevels = depths.min(axis=0), 0.74 - 0.26 * np.sin(angles.ravel() + 0.6)
        shade = np.where(depth > 0.24, np.float32(0.88), bevels[depths.argmin(axis=0)])
        frames.append(_pixels(_ramp(depth / 0.08 + 0.5), shade))
    return _images(*frames)


@functools.cache
def _vortex_light() -> tuple[Channel, Channel]:
    """The alpha of `vortex`, and its brightness: 0 in the hole, 1 for its colour and 2 at most."""
    arms = np.sin(3 * np.arctan2(_Y, _X) + 11 * _RADIUS)
    rim = _ramp(1 - np.abs(_RADIUS - 0.76) / 0.13)
    light = _ramp(_RADIUS / 0.8) * (0.62 + 0.42 * arms) + rim * (0.95 + 0.2 * arms)
    return _ramp((0.93 + 0.06 * arms - _RADIUS) / 0.16), light + 0.5 * _ramp(_RADIUS / 0.1 - 7.6)


@functools.lru_cache(64)
def vortex(hole: tuple[int, ...], arm: tuple[int, ...], rim: tuple[int, ...]) -> Image:
    """Three arms that wind from a bright rim into a dark hole, in colours of its own."""
    alpha, light = _vortex_light()
    low, high = _clipped(light), _clipped(light - 1)
    channels = zip(hole[:3], arm[:3], rim[:3], strict=True)
    return _image(alpha, *((a + (b - a) * low + (c - b) * high) / 255 for a, b, c in channels))
