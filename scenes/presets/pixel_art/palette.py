"""Makes a crisp form's few colours from the one that the caller gave."""

import colorsys
import functools
from typing import TypeAlias

RGB: TypeAlias = tuple[int, ...]
Palette: TypeAlias = tuple[RGB, ...]

CLEAR, DEEP, SHADE, BASE, LIGHT, GLINT, SOOT, SMOKE, ASH = range(9)
"""A palette's tones: none, five of the colour from dark to light, and three greys for smoke."""

_GREYS = ((58, 50, 68), (96, 88, 106), (140, 132, 146))
_SUNLIGHT, _SHADOW = 55, 250  # hues, in degrees
_YELLOWEST_RED = 68  # a hue below this darkens by way of red, and one above it by way of green


def _turned(hue: float, goal: float, most: float) -> float:
    """A hue that has gone the short way toward another, by at most some degrees."""
    return hue + max(-most, min(most, (goal - hue + 180) % 360 - 180))


@functools.lru_cache(256)
def palette_of(color: RGB) -> Palette:
    """A ramp about a colour, by tone. Its lights lean to yellow, and its shadows to violet."""
    hue, saturation, value = colorsys.rgb_to_hsv(*(channel / 255 for channel in color))
    hue = 360 * hue if saturation > 0.04 else 225  # a grey has cool shadows
    shadow = -40 if hue < _YELLOWEST_RED else _SHADOW
    turn = 0.3 + 0.7 * saturation  # a dull colour would seem to change into another

    def tone(hue: float, saturation: float, value: float) -> RGB:
        channels = colorsys.hsv_to_rgb(hue / 360 % 1, saturation, value)
        return tuple(round(255 * channel) for channel in channels)

    def darker(degrees: float, richer: float, dimmed: float) -> RGB:
        turned = _turned(hue, shadow, degrees * turn)
        return tone(turned, saturation + richer * (0.9 - saturation), value * dimmed)

    def lighter(degrees: float, paler: float, lifted: float) -> RGB:
        turned = _turned(hue, _SUNLIGHT if hue < 245 or hue > 275 else 300, degrees * turn)
        return tone(turned, saturation * paler, value + (1 - value) * lifted)

    darks = darker(46, 0.3, 0.5), darker(20, 0.25, 0.8)
    lights = lighter(20, 0.76, 0.45), lighter(30, 0.16, 0.95)
    return ((0, 0, 0), *darks, color, *lights, *_GREYS)


TO_TINT: Palette = ((0, 0, 0), (130, 100, 120), (205, 175, 185), (255, 255, 255))
"""The tones up to BASE, for frames that take each particle's own colour."""
