"""The few kinds of particle that crisp forms are made of, none of which can blur or mix colours.

Particles are never turned, and never fade. They shrink, step down their palette, or dither away.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

import tuftfx as fx
from tuftfx.scenes.presets.options import PresetOptions
from tuftfx.scenes.presets.pixel_art.canvas import Frames, dither
from tuftfx.scenes.presets.pixel_art.palette import RGB, Palette, palette_of

DISC = fx.Sprite("disc", crisp=True)
POINT, LINE = fx.Point(), fx.Line()

_LARGEST_PAINTING = 3  # the scale beyond which a painting's pixels grow, to bound its cost
_SIZES_PER_DOUBLING = 4  # so that scales which are picked at random share a few paintings
_SMALLEST_PAINTING = 0.25


@functools.lru_cache(64)
def _painted(paint: Callable[[float], Frames], scale: float) -> Frames:
    return paint(scale)


@functools.lru_cache(256)
def _colored(
    paint: Callable[[float], Frames], scale: float, palette: Palette, alpha: int
) -> fx.Sprite:
    """A painting's frames in a palette's colours. `alpha` is the share of its pixels to keep."""
    frames = _painted(paint, scale)
    if alpha < 255:
        frames = frames * (dither(frames) < alpha / 255)
    colors = np.array([(0, 0, 0, 0), *((*color, 255) for color in palette[1:])], np.uint8)
    sheet = colors.take(np.concatenate(frames), axis=0)
    return fx.Sprite(sheet, grid=(1, len(frames)), crisp=True, native_size=True)


class Style:
    """Makes the effects of one crisp form, in pixels. Keywords are the fields of an `Effect`."""

    def __init__(self, options: PresetOptions, palette: Palette | None = None) -> None:
        self._options, self._alpha = options, options.color[3]
        self._palette = palette or palette_of(options.color[:3])

    def any_of(self, *tones: int) -> Any:
        """A colour that is one of some tones, for life."""
        return fx.choice(*(self._palette[tone] for tone in tones))

    def steps(self, *tones: int) -> fx.Gradient:
        """A colour that holds each of some tones in turn, for an equal share of life."""
        return fx.Gradient(*(self._palette[tone] for tone in tones), ease="step")

    def tone(self, tone: int) -> RGB:
        return self._palette[tone]

    def plain(self, look: Any, **fields: Any) -> fx.Effect:
        """Particles of one colour each: `DISC`, `POINT` or `LINE`."""
        if self._alpha < 255:
            fields["opacity"] = fx.choice(1, 0, weights=(self._alpha, 255 - self._alpha))
        return self._options.effect(look=look, **fields)

    def each_pixel(self) -> fx.PerDistance:
        """Births along a path, close enough for `POINT`s to make an unbroken line."""
        return fx.PerDistance(min(self._options.scale, _LARGEST_PAINTING))

    def painted(
        self, paint: Callable[[float], Frames], play: dict[str, Any] | None = None, **fields: Any
    ) -> fx.Effect:
        """Particles that show frames which `paint` makes for the scale, in pixels of one size.

        `play` has the fields of their `Sprite`. By default the frames play once, over life.
        """
        zoom = math.ceil(self._options.scale / _LARGEST_PAINTING)
        scale = max(self._options.scale / zoom, _SMALLEST_PAINTING)
        scale = 2 ** (round(_SIZES_PER_DOUBLING * math.log2(scale)) / _SIZES_PER_DOUBLING)
        return self._showing(paint, scale, zoom, play, fields)

    def drawn(
        self, drawing: Callable[[float], Frames], play: dict[str, Any] | None = None, **fields: Any
    ) -> fx.Effect:
        """As `painted`, for frames that have one size. They grow only by whole multiples."""
        return self._showing(drawing, 1, max(int(self._options.scale), 1), play, fields)

    def _showing(
        self, paint: Callable[[float], Frames], scale: float, zoom: int,
        play: dict[str, Any] | None, fields: dict[str, Any],
    ) -> fx.Effect:  # fmt: skip
        look = _colored(paint, scale, self._palette, self._alpha)
        look = look.replace(**play or {"playback": "life"})
        # The whole effect is multiplied by the scale afterwards.
        return self._options.effect(look=look, size=zoom / self._options.scale, **fields)


def one_of(runs: int, frames: int, life: float, **more: Any) -> dict[str, Any]:
    """The `play` of frames that hold several runs: each particle plays one, in `life` seconds."""
    starts = fx.choice(*range(0, runs * frames, frames))
    # A little slow, so that a particle's last moment never shows the next run's first frame.
    return {"start_frame": starts, "frame_time": 1.01 * life / frames, **more}


def looping(frames: int, frame_time: float | tuple[float, float], **more: Any) -> dict[str, Any]:
    """The `play` of frames that loop from a random one. A `frame_time` of 0 holds that one."""
    return {"start_frame": (0, frames - 1), "frame_time": frame_time, **more}
