"""The texture atlas: every image that a world draws, in one array that both renderers read.

A *frame* is one image. It has mip levels for its width and its height separately (a ripmap), each
an exact average, so a sprite of any size or stretch reads about one texel a pixel and does not
shimmer. Frames do not overlap, and reads are clamped to one, so they never bleed.

A texel is premultiplied RGBA, with red in the lowest byte. A *mask*, which is a white image, holds
instead the alphas of a 2x2 neighbourhood, so that one read serves a bilinear sample.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.texture import Texture
from tuftfx.render.blade_atlas import bake_poses
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.kernels.types import Array, ArrayType, i64, index
from tuftfx.systems.storage.heap import Heap, record_type

FRAME = record_type(
    first_texel="i4", pitch="i4", width="i4", height="i4", aspect="f4", is_mask="?",
    x="f4", y="f4", blade_length="f4",  # for a pose of a blade: its centre, from the root
)  # fmt: skip
"""Where an image lies in the atlas. Sizes are in texels, and `aspect` is height over width."""

Frames: TypeAlias = Annotated[Array, ArrayType(FRAME)]
_FrameRow: TypeAlias = tuple[int, int, int, int, float, bool, float, float, float]

SOLID = 1
"""The frame that is plain white. Every atlas stores it first, and a `Heap` starts at row 1."""

MAX_LEVEL_SIZE = 1024
MAX_TEXELS = 2**28
_LEVEL_SIZES = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256, 512, MAX_LEVEL_SIZE])
_LEVEL_STARTS = np.cumsum(_LEVEL_SIZES) - _LEVEL_SIZES
_LEVEL_FOR = np.searchsorted(_LEVEL_SIZES, np.arange(MAX_LEVEL_SIZE + 1)).astype(np.uint8)


@equation
def mip_level_for(pixels: float, full_size: int) -> tuple[int, int]:
    """Pick the mip level for one axis of a frame that is drawn so many `pixels` long.

    Returns the level's offset along that axis, and its size, in texels.
    """
    # A finer level is sharper, but in a tiny sprite its detail would flicker.
    wanted = minimum(pixels + (0.75 if pixels > 4.0 else 0.125), full_size)
    level = _LEVEL_FOR[index(i64(wanted))]
    return i64(_LEVEL_STARTS[level]), minimum(i64(_LEVEL_SIZES[level]), full_size)


def _mip_levels(image: Array, axis: int) -> Array:
    """Every mip level along one axis, side by side from the smallest, each box filtered."""
    image = np.moveaxis(image, axis, 0)
    length = len(image)
    full_size = min(length, MAX_LEVEL_SIZE)
    sums = np.concatenate([np.zeros_like(image[:1]), np.cumsum(image, axis=0)])
    levels = []
    for size in [*_LEVEL_SIZES[full_size > _LEVEL_SIZES], full_size]:
        edges = np.arange(size + 1) * (length / size)
        texel = np.minimum(edges.astype(int), length - 1)
        integral = sums[texel] + image[texel] * (edges - texel).astype(np.float32)[:, None, None]
        scale = np.float32(size / length)
        levels.append(image if size == length else np.diff(integral, axis=0) * scale)
    return np.moveaxis(np.concatenate(levels), 0, axis)


def _premultiplied(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    alpha = pixels[..., 3:].astype(np.float32)
    return np.concatenate([pixels[..., :3] * (alpha / 255), alpha], axis=-1)


def _packed_levels(pixels: NDArray[np.uint8]) -> tuple[NDArray[np.int32], bool]:
    """An image's mip levels as a 2D array of texels, and whether it is a mask."""
    is_mask = bool((pixels[..., :3][pixels[..., 3] > 0] == 255).all())
    image = pixels[..., 3:].astype(np.float32) if is_mask else _premultiplied(pixels)
    levels = np.rint(_mip_levels(_mip_levels(image, 1), 0)).clip(0, 255).astype(np.uint8)
    # A sample on the last row or column also reads its neighbours, with no weight.
    levels = np.pad(levels, ((0, 1), (0, 1), (0, 0)))
    if is_mask:
        shifts = ((0, 0), (0, -1), (-1, 0), (-1, -1))
        levels = np.concatenate([np.roll(levels, shift, (0, 1)) for shift in shifts], axis=2)
    return np.ascontiguousarray(levels).view(np.int32)[..., 0], is_mask


class Atlas:
    """Stores sequences of frames by key, until `keep_only` leaves the key out.

    Attributes:
        texels: Those of every frame, as int32.
        frames: A FRAME row for each. A frame's number is its index here.
        revision: Changes whenever texels do, so that a renderer knows when its copy is stale.
        has_colors: Whether any frame but a blade's pose has ever been more than a mask.
    """

    def __init__(self) -> None:
        self.texels, self.frames = Heap(np.int32), Heap(FRAME)
        self.revision, self.has_colors = 0, False
        # For each key: its first frame, its number of frames, and its blocks of texels.
        self._entries: dict[Hashable, tuple[int, int, list[int]]] = {}
        self.frames.store([self._store(np.full((1, 1, 4), 255, np.uint8))])  # SOLID

    def frames_for(
        self, key: Hashable, images: Callable[[], Sequence[NDArray[np.uint8]]]
    ) -> tuple[int, int]:
        """The first frame and the number of frames that are stored under `key`.

        If the key is new, `images` is called for them: RGBA arrays of shape (height, width, 4).
        """
        if key not in self._entries:
            rows = [self._store(pixels) for pixels in images()]
            self._entries[key] = (self.frames.store(rows), len(rows), [row[0] for row in rows])
        return self._entries[key][:2]

    def poses_for(self, key: Hashable, images: Sequence[Texture]) -> int:
        """The first frame of the baked poses of some blade images, stored under `key`.

        They are baked if the key is new. Poses are drawn crisp, so they have one mip level.
        """
        if key not in self._entries:
            blocks, poses = zip(*map(self._store_poses, images), strict=True)
            rows = np.concatenate(poses, dtype=FRAME)
            self._entries[key] = (self.frames.store(rows), len(rows), list(blocks))
        return self._entries[key][0]

    def keep_only(self, keys: set[Hashable]) -> None:
        """Free the frames and the texels of every other key."""
        for key in self._entries.keys() - keys:
            first, _, blocks = self._entries.pop(key)
            for block in blocks:
                self.texels.free(block)
            self.frames.free(first)

    def _store(self, pixels: NDArray[np.uint8]) -> _FrameRow:
        texels, is_mask = _packed_levels(pixels)
        self.has_colors |= not is_mask
        height, width = pixels.shape[:2]
        size = (min(width, MAX_LEVEL_SIZE), min(height, MAX_LEVEL_SIZE))
        first = self._store_texels(texels)
        return (first, texels.shape[1], *size, height / width, is_mask, 0, 0, 0)

    def _store_poses(self, image: Texture) -> tuple[int, Array]:
        pixels, boxes = bake_poses(image)
        left, top, width, height = boxes.T
        rgba = np.rint(_premultiplied(pixels)).astype(np.uint8)
        first = self._store_texels(np.pad(rgba.view(np.int32)[:, 0], (0, width.max() + 1)))
        rows, sizes = np.zeros(len(boxes), FRAME), width * height
        # Drawing adds the offset of the largest mip level, which is the only one that is stored.
        offsets = _LEVEL_STARTS[_LEVEL_FOR[height]] * width + _LEVEL_STARTS[_LEVEL_FOR[width]]
        rows["first_texel"] = first + np.cumsum(sizes) - sizes - offsets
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
