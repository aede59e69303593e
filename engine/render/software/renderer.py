"""Hands a pygame Surface of any pixel format to the rasteriser."""

from time import perf_counter
from typing import cast

import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.geometry.batches import BATCHES, QUADS, VERTICES
from tuftfx.render.software.raster import RasterScratch, rasterise
from tuftfx.render.software.shading import RenderTarget
from tuftfx.render.software.sprite_cache import empty_sprite_cache
from tuftfx.systems.kernels import threads

# The formats that are drawn in place, by their red, green and blue masks.
_BLUE_FIRST = {(0xFF0000, 0xFF00, 0xFF): True, (0xFF, 0xFF00, 0xFF0000): False}
_MIN_THREADED_SECONDS = 600e-6
_MIN_BAND_ROWS = 32
_QUADS_PER_CHUNK = 512


class SurfaceRenderer:
    """Draws a world's batches onto pygame Surfaces.

    It times each draw. If the next is likely to be slow, threads divide it into bands of rows.
    """

    def __init__(self) -> None:
        self._scratch: dict[int, RasterScratch] = {}  # by thread
        self._seconds_per_item = 0.0
        self._atlas_revision = 0

    def draw(self, builder: BatchBuilder, surface: pygame.Surface) -> None:
        """Draw the batches that were last built, inside the Surface's clip rectangle."""
        if not builder.counts[BATCHES]:
            return
        clip, masks = surface.get_clip().clip(surface.get_rect()), surface.get_masks()
        if not clip.w or not clip.h:
            return
        blue_first = _BLUE_FIRST.get(masks[:3])
        if blue_first is None or surface.get_bytesize() != 4 or surface.get_pitch() % 4:
            self._draw_on_copy(builder, surface, clip)
            return
        # A subsurface's own buffer can run past the end of its parent's memory.
        pixels = np.frombuffer(cast(bytes, surface.get_abs_parent().get_buffer()), np.int32)
        try:
            (x, y), pitch = surface.get_abs_offset(), surface.get_pitch() // 4
            self._rasterise(builder, pixels, y * pitch + x, pitch, clip, blue_first, masks[3] != 0)
        finally:
            del pixels  # it keeps the Surface locked, and a traceback would keep it

    def _rasterise(
        self, builder: BatchBuilder, pixels: NDArray[np.int32], origin: int, pitch: int,
        clip: pygame.Rect, blue_first: bool, alpha: bool,
    ) -> None:  # fmt: skip
        if origin + (clip.bottom - 1) * pitch + clip.right > len(pixels):
            raise ValueError("surface: it reaches outside its parent, which may have been resized")
        if self._atlas_revision != builder.atlas.revision:
            self._atlas_revision = builder.atlas.revision
            for scratch in self._scratch.values():
                scratch.sprite_cache.directory[:] = 0
        batches, quads, vertices = builder.batches, builder.writer.quads, builder.writer.vertices
        texels, left, right, spent = builder.atlas.texels.rows, clip.left, clip.right, []

        def draw_band(top: int, bottom: int, thread: int) -> None:
            if thread not in self._scratch:
                visible = np.zeros(_QUADS_PER_CHUNK, np.int32)
                self._scratch[thread] = RasterScratch(empty_sprite_cache(), visible)
            started = perf_counter()
            rasterise(
                batches, quads, vertices, texels, self._scratch[thread],
                # Not in a variable, where a traceback would keep the pixels and lock the Surface.
                RenderTarget(pixels, origin, pitch, left, top, right, bottom, blue_first, alpha),
            )  # fmt: skip
            spent.append(perf_counter() - started)

        count = builder.counts[QUADS] + builder.counts[VERTICES]
        is_slow = count * self._seconds_per_item > _MIN_THREADED_SECONDS
        min_rows = _MIN_BAND_ROWS if is_slow else clip.h
        try:
            threads.parallel_for(draw_band, clip.top, clip.bottom, min_per_thread=min_rows)
        finally:
            pixels = pixels[:0].copy()  # an idle thread may keep `draw_band`, and so the lock
        self._seconds_per_item = sum(spent) / count

    def _draw_on_copy(
        self, builder: BatchBuilder, surface: pygame.Surface, clip: pygame.Rect
    ) -> None:
        """The slower path, for any other pixel format. Only changed pixels are written back."""
        has_alpha, area = surface.get_masks()[3] != 0, surface.subsurface(clip)
        before = np.frombuffer(pygame.image.tobytes(area, "RGBA"), np.int32)
        before = before if has_alpha else before | -(1 << 24)
        after = before.copy()
        origin = -clip.top * clip.w - clip.left
        self._rasterise(builder, after, origin, clip.w, clip, False, has_alpha)
        changed = np.flatnonzero(after != before)
        rgba = after[changed].view(np.uint8).reshape(-1, 4)
        y, x = np.divmod(changed, clip.w)
        if surface.get_bytesize() == 3:
            pygame.surfarray.pixels3d(area)[x, y] = rgba[:, :3]
        else:
            pygame.surfarray.pixels2d(area)[x, y] = _to_surface_format(surface, rgba)


def _to_surface_format(surface: pygame.Surface, rgba: NDArray[np.uint8]) -> NDArray[np.integer]:
    """Colours of shape (n, 4) as the Surface's pixel values, or its nearest palette entries."""
    if surface.get_bytesize() == 1:
        colors, inverse = np.unique(rgba.view(np.uint32)[:, 0] & 0xFCFCFC, return_inverse=True)
        palette = np.array([tuple(color)[:3] for color in surface.get_palette()], np.float32)
        wanted = colors.astype(np.uint32).view(np.uint8).reshape(-1, 4)[:, :3] + np.float32(1.5)
        distances = (palette**2).sum(axis=1) - 2 * wanted @ palette.T
        return np.asarray(distances.argmin(axis=1)[inverse])
    packed = np.zeros(len(rgba), np.uint32)
    for values, mask, shift in zip(rgba.T, surface.get_masks(), surface.get_shifts(), strict=True):
        max_value = (mask & 0xFFFFFFFF) >> shift
        packed |= (values.astype(np.uint32) * max_value + 127) // 255 << shift
    return packed
