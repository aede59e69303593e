"""The renderer for pygame Surfaces."""

from time import perf_counter
from typing import Any, cast

import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.geometry.batches import BATCHES, QUADS, VERTICES
from tuftfx.render.software.raster import rasterise
from tuftfx.render.software.sprite_cache import empty_sprite_cache
from tuftfx.systems.kernels import threads

_BLUE_FIRST = {(0xFF0000, 0xFF00, 0xFF): True, (0xFF, 0xFF00, 0xFF0000): False}
_MIN_THREADED_SECONDS = 600e-6
_LEAST_ROWS = 32
_AT_ONCE = 512


class SurfaceRenderer:
    """A slow draw is shared among threads, as bands of rows, when it next comes round."""

    def __init__(self) -> None:
        self._scratch: dict[int, tuple[NDArray[Any], ...]] = {}
        self._seconds_each = 0.0
        self._revision = 0

    def draw(self, builder: BatchBuilder, surface: pygame.Surface) -> None:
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
        self, builder: BatchBuilder, pixels: NDArray[Any], origin: int, pitch: int, clip: pygame.Rect,
        blue_first: bool, has_alpha: bool,
    ) -> None:  # fmt: skip
        if origin + (clip.bottom - 1) * pitch + clip.right > len(pixels):
            raise ValueError("surface: it reaches outside its parent, which may have been resized")
        if self._revision != builder.atlas.revision:
            self._revision = builder.atlas.revision
            for directory, *_ in self._scratch.values():
                directory[:] = 0
        batches, quads, vertices = builder.batches, builder.quads, builder.vertices
        texels, left, right, spent = builder.atlas.texels.rows, clip.left, clip.right, []

        def band(top: int, bottom: int, thread: int) -> None:
            if thread not in self._scratch:
                self._scratch[thread] = (*empty_sprite_cache(), np.zeros(_AT_ONCE, np.int32))
            directory, samples, listed = self._scratch[thread]
            started = perf_counter()
            rasterise(
                batches, quads, vertices, texels, directory, samples, listed,
                pixels, origin, pitch, left, top, right, bottom, blue_first, has_alpha,
            )  # fmt: skip
            spent.append(perf_counter() - started)

        count = builder.counts[QUADS] + builder.counts[VERTICES]
        min_per_thread = (
            _LEAST_ROWS if count * self._seconds_each > _MIN_THREADED_SECONDS else clip.h
        )
        try:
            threads.parallel_for(band, clip.top, clip.bottom, min_per_thread=min_per_thread)
        finally:
            pixels = pixels[:0].copy()  # an idle thread may keep `band`, and so lock the Surface
        self._seconds_each = sum(spent) / count

    def _draw_on_copy(
        self, builder: BatchBuilder, surface: pygame.Surface, clip: pygame.Rect
    ) -> None:
        """The slower path, for any other pixel format. Only changed pixels are written back."""
        has_alpha, area = surface.get_masks()[3] != 0, surface.subsurface(clip)
        before = np.frombuffer(pygame.image.tobytes(area, "RGBA"), np.int32)
        before = before if has_alpha else before | -(1 << 24)
        after = before.copy()
        self._rasterise(
            builder, after, -clip.top * clip.w - clip.left, clip.w, clip, False, has_alpha
        )
        changed = np.flatnonzero(after != before)
        rgba = after[changed].view(np.uint8).reshape(-1, 4)
        y, x = np.divmod(changed, clip.w)
        if surface.get_bytesize() == 3:
            pygame.surfarray.pixels3d(area)[x, y] = rgba[:, :3]
        else:
            pygame.surfarray.pixels2d(area)[x, y] = _in_format(surface, rgba)


def _in_format(surface: pygame.Surface, rgba: NDArray[np.uint8]) -> NDArray[Any]:
    if surface.get_bytesize() == 1:
        colors, which = np.unique(rgba.view(np.uint32)[:, 0] & 0xFCFCFC, return_inverse=True)
        palette = np.array([tuple(color)[:3] for color in surface.get_palette()], np.float32)
        wanted = colors.astype(np.uint32).view(np.uint8).reshape(-1, 4)[:, :3] + np.float32(1.5)
        return np.asarray(((palette**2).sum(axis=1) - 2 * wanted @ palette.T).argmin(axis=1)[which])
    packed = np.zeros(len(rgba), np.uint32)
    for values, mask, shift in zip(rgba.T, surface.get_masks(), surface.get_shifts(), strict=True):
        top = (mask & 0xFFFFFFFF) >> shift
        packed |= (values.astype(np.uint32) * top + 127) // 255 << shift
    return packed
