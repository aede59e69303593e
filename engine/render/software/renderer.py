"""Hands a pygame Surface of any pixel format to the rasteriser."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.components.base import surface_pixels
from tuftfx.render.atlas import Atlas
from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.geometry.batches import BATCHES, QUADS, VERTICES
from tuftfx.render.software.bands import SLICES, cut_into_bands
from tuftfx.render.software.raster import RasterScratch, empty_scratch, forget_texels, rasterise
from tuftfx.systems.kernels import threads

# The formats that are drawn in place, by their red, green and blue masks.
_BLUE_FIRST = {(0xFF0000, 0xFF00, 0xFF): True, (0xFF, 0xFF00, 0xFF0000): False}
_MIN_THREADED_SECONDS = 100e-6
"""The least work that is worth waking a thread for."""


class SurfaceRenderer:
    """Draws a world's batches onto pygame Surfaces.

    Threads divide a slow draw into bands of rows.
    """

    def __init__(self) -> None:
        self._scratch: dict[int, RasterScratch] = {}  # by thread
        self._slices = np.zeros(SLICES, np.float32)
        self._cuts = np.zeros(2 * threads.MAX_THREADS + 1, np.int64)
        self._sampled: tuple[Atlas, int] | None = None  # what the sprite caches hold samples of

    def draw(self, builder: BatchBuilder, surface: pygame.Surface) -> None:
        """Draw the batches that were last built, inside the Surface's clip rectangle."""
        if not builder.counts[BATCHES]:
            return
        clip = surface.get_clip().clip(surface.get_rect())
        if not clip.w or not clip.h:
            return
        # The parent says what the pixels mean: a subsurface of an opaque Surface with an alpha mask
        # has the SRCALPHA flag.
        parent: Any = surface.get_abs_parent()
        area, masks = surface_pixels.area_in_parent(surface, clip), parent.get_masks()
        top_byte = surface_pixels.has_pixel_alpha(parent), not masks[3]
        blue_first, pitch = _BLUE_FIRST.get(masks[:3]), parent.get_pitch()
        if blue_first is not None and parent.get_bytesize() == 4 and not pitch % 4:
            self._rasterise(
                builder, lambda: np.frombuffer(parent.get_buffer(), np.int32),
                (area.y - clip.y) * (pitch // 4) + area.x - clip.x, pitch // 4, clip,
                (blue_first, *top_byte),
            )  # fmt: skip
            return
        # Any other format is drawn on a copy, and only the pixels that change are written back.
        colors = surface_pixels.read_colors(parent, area)
        before, origin = colors.copy(), -clip.top * clip.w - clip.left
        pixels = colors.reshape(-1).view(np.int32)
        self._rasterise(builder, lambda: pixels, origin, clip.w, clip, (False, *top_byte))
        changed = colors != before
        surface_pixels.write_colors(parent, area, changed, colors[changed])

    def _rasterise(
        self, builder: BatchBuilder, pixels: Callable[[], NDArray[np.int32]], origin: int,
        pitch: int, clip: pygame.Rect, channels: tuple[bool, bool, bool],
    ) -> None:  # fmt: skip
        """Draw into what `pixels` returns. `channels` are the last fields of a `RenderTarget`.

        A Surface is locked while an array of its pixels lives. So each call of the kernel has its
        own, in a plain tuple and in no variable, where no traceback or idle thread can keep it.
        """
        if self._sampled != (sampled := (builder.atlas, builder.atlas.revision)):
            for scratch in self._scratch.values():
                forget_texels(scratch)
            self._sampled = sampled
        batches, quads, vertices = builder.batches, builder.writer.quads, builder.writer.vertices
        texels, cuts = builder.atlas.texels.rows, self._cuts.data
        left, right = clip.left, clip.right

        def draw_bands(first: int, last: int, thread: int) -> None:
            if cuts[first] == cuts[last]:
                return
            if thread not in self._scratch:
                self._scratch[thread] = empty_scratch()
            rasterise(
                batches, quads, vertices, texels, self._scratch[thread],
                (pixels(), origin, pitch, left, cuts[first], right, cuts[last], *channels),  # type: ignore[arg-type]
            )  # fmt: skip

        workers = cut_into_bands(
            batches, quads, vertices, builder.counts[QUADS] + builder.counts[VERTICES], clip.top,
            clip.bottom, threads.count, _MIN_THREADED_SECONDS, self._slices, self._cuts,
        )  # fmt: skip
        threads.parallel_for(draw_bands, 0, 2 * workers, min_per_thread=2)
