"""Every texture that a world draws, in one array of texels that both renderers read.

A frame is kept at a ladder of widths by a ladder of heights, each an exact average, so a sprite
of any size or stretch reads about one texel a pixel and does not shimmer. Frames are apart, and
reads are clamped to one, so they never bleed.

A texel is premultiplied RGBA, with red lowest. A *mask*, which is a white image, holds instead
the alphas of a 2x2 neighbourhood, so that one read serves a bilinear sample.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.texture import Texture
from tuftfx.render.blade_atlas import poses_of
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.kernels.types import Array, ArrayType, i64, index
from tuftfx.systems.storage.heap import Heap, record_type

FRAME = record_type(
    first_texel="i4", pitch="i4", width="i4", height="i4", aspect="f4", is_mask="?",
    x="f4", y="f4", blade_length="f4",  # for a pose of a blade: its centre, from the root
)  # fmt: skip
Frames: TypeAlias = Annotated[Array, ArrayType(FRAME)]

LONGEST_KEPT = 1024
MAX_TEXELS = 2**28
_LADDER = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, 512, LONGEST_KEPT])
_STARTS = np.cumsum(_LADDER) - _LADDER
_RUNG_FOR = np.searchsorted(_LADDER, np.arange(LONGEST_KEPT + 1)).astype(np.uint8)


@equation
def level_for(pixels: float, native: int) -> tuple[int, int]:
    """Where the level for a side of so many `pixels` starts, and its length in texels."""
    # A finer level is sharper, but in a tiny sprite its detail would flicker.
    rung = _RUNG_FOR[index(i64(minimum(pixels + (0.75 if pixels > 4.0 else 0.125), native)))]
    return i64(_STARTS[rung]), minimum(i64(_LADDER[rung]), native)


def _levels(image: NDArray[Any], axis: int) -> NDArray[Any]:
    """Every level along one axis, side by side."""
    image = np.moveaxis(image, axis, 0)
    length = len(image)
    native = min(length, LONGEST_KEPT)
    sums = np.concatenate([np.zeros_like(image[:1]), np.cumsum(image, axis=0)])
    levels = []
    for side in [*_LADDER[native > _LADDER], native]:
        edges = np.arange(side + 1) * (length / side)
        whole = np.minimum(edges.astype(int), length - 1)
        covered = sums[whole] + image[whole] * (edges - whole).astype(np.float32)[:, None, None]
        levels.append(
            image if side == length else np.diff(covered, axis=0) * np.float32(side / length)
        )
    return np.moveaxis(np.concatenate(levels), 0, axis)


def _premultiplied(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    alpha = pixels[..., 3:].astype(np.float32)
    return np.concatenate([pixels[..., :3] * (alpha / 255), alpha], axis=-1)


def _texels(pixels: NDArray[np.uint8]) -> tuple[NDArray[np.int32], bool]:
    is_mask = bool((pixels[..., :3][pixels[..., 3] > 0] == 255).all())
    image = pixels[..., 3:].astype(np.float32) if is_mask else _premultiplied(pixels)
    levels = np.rint(_levels(_levels(image, 1), 0)).clip(0, 255).astype(np.uint8)
    # A sample on the last row or column also reads its neighbours, with no weight.
    levels = np.pad(levels, ((0, 1), (0, 1), (0, 0)))
    if is_mask:
        shifts = ((0, 0), (0, -1), (-1, 0), (-1, -1))
        levels = np.concatenate([np.roll(levels, shift, (0, 1)) for shift in shifts], axis=2)
    return np.ascontiguousarray(levels).view(np.int32)[..., 0], is_mask


class Atlas:
    """Keeps runs of frames by key, until `keep_only` leaves the key out.

    Attributes:
        revision: Changes whenever texels do.
        has_colors: Whether any frame but a pose has ever been more than a mask.
        solid: A frame that is plain white.
    """

    def __init__(self) -> None:
        self.texels, self.frames = Heap(np.int32), Heap(FRAME)
        self.revision, self.has_colors = 0, False
        self._runs: dict[Hashable, tuple[int, int, list[int]]] = {}
        self.solid = self.frames.store([self._store(np.full((1, 1, 4), 255, np.uint8))])

    def frames_for(
        self, key: Hashable, images: Callable[[], Sequence[NDArray[np.uint8]]]
    ) -> tuple[int, int]:
        """The first frame and the number of frames of `images`, which `key` stands for."""
        if key not in self._runs:
            rows = [self._store(pixels) for pixels in images()]
            self._runs[key] = (self.frames.store(rows), len(rows), [row[0] for row in rows])
        return self._runs[key][:2]

    def poses_for(self, key: Hashable, images: Sequence[Texture]) -> int:
        """The first frame of the poses of some blades. They are crisp, so they have one level."""
        if key not in self._runs:
            runs = [self._store_poses(image) for image in images]
            rows = np.concatenate([rows for _, rows in runs], dtype=FRAME)
            self._runs[key] = (self.frames.store(rows), len(rows), [first for first, _ in runs])
        return self._runs[key][0]

    def keep_only(self, keys: set[Hashable]) -> None:
        for key in self._runs.keys() - keys:
            first, _, texels = self._runs.pop(key)
            for texel in texels:
                self.texels.free(texel)
            self.frames.free(first)

    def _store(self, pixels: NDArray[np.uint8]) -> tuple[Any, ...]:
        texels, is_mask = _texels(pixels)
        self.has_colors |= not is_mask
        height, width = pixels.shape[:2]
        kept = (min(width, LONGEST_KEPT), min(height, LONGEST_KEPT))
        first = self._store_texels(texels)
        return (first, texels.shape[1], *kept, height / width, is_mask, 0, 0, 0)

    def _store_poses(self, image: Texture) -> tuple[int, NDArray[Any]]:
        pixels, boxes = poses_of(image)
        left, top, width, height = boxes.T
        rgba = np.rint(_premultiplied(pixels)).astype(np.uint8)
        first = self._store_texels(np.pad(rgba.view(np.int32)[:, 0], (0, width.max() + 1)))
        rows, sizes = np.zeros(len(boxes), FRAME), width * height
        skipped = _STARTS[_RUNG_FOR[height]] * width + _STARTS[_RUNG_FOR[width]]
        rows["first_texel"] = first + np.cumsum(sizes) - sizes - skipped
        rows["pitch"], rows["width"], rows["height"] = width, width, height
        rows["x"] = left + width / 2
        rows["y"] = top + height / 2
        rows["blade_length"] = len(image.pixels)
        return first, rows

    def _store_texels(self, texels: NDArray[np.int32]) -> int:
        if self.texels.used + texels.size > MAX_TEXELS:
            raise ValueError("texture: the textures in use need over a gigabyte; use smaller ones")
        self.revision += 1
        return self.texels.store(texels.reshape(-1))
