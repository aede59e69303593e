"""`ImageShape`: the pixels of an image, which particles take their places and colours from."""

import functools
from dataclasses import KW_ONLY
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks, outlines
from tuftfx.components.base.data import described
from tuftfx.components.base.outlines import Segments
from tuftfx.components.base.scaling import times
from tuftfx.components.effect import Effect
from tuftfx.components.looks import Sprite
from tuftfx.components.shapes import PixelSize, Shape
from tuftfx.components.texture import Texture, TextureLike, as_texture

MAX_PIECES = 2**20
MAX_CHUNK = 256


class Pieces(NamedTuple):
    """The visible pixels or chunks of an image: the (column, row) of each, and its RGBA."""

    cells: NDArray[np.intp]
    colors: NDArray[np.uint8]


@described
class ImageShape(Shape):
    """The visible pixels of an image, centred as a Rect is. Births take them one after another.

    Each particle's colour is multiplied by its pixel's, and its size by the pixel's width. An
    effect with the default look is drawn as crisp squares. So one burst of a plain effect, which
    needs no count, starts as the image. Normals point away from the centre.

    Attributes:
        image: Anything that a `Sprite` takes, such as a Surface with alpha or a colour key.
        pixel_size: World units for each pixel.
        chunk: The side, in pixels, of the square that each particle stands for. It has the colour
            of the most opaque pixel in it.
    """

    image: Annotated[TextureLike, as_texture]
    _: KW_ONLY
    pixel_size: PixelSize = 1
    chunk: Annotated[int, checks.integer(1, MAX_CHUNK)] = 1

    _sets_size = True

    @property
    def count(self) -> int:
        """How many births it takes to cover the image once."""
        return len(pieces_of(self).cells)

    def _check_together(self) -> None:
        pieces_of(self)

    def _is_empty(self) -> bool:
        return not self.count

    def _outline(self, dims: int) -> Segments:
        size = _size_of(self)
        return outlines.box(size / 2 - center_of(self, dims), size / 2, 2)


def _size_of(shape: ImageShape) -> NDArray[np.float64]:
    height, width = as_texture(shape.image).pixels.shape[:2]
    return np.array([width * shape.pixel_size, height * shape.pixel_size], np.float64)


def center_of(shape: ImageShape, dims: int) -> NDArray[np.float64]:
    """From the image's corner to its centre, which on whole pixels is rounded as a Rect's is."""
    size = _size_of(shape)
    return size // 2 if dims == 2 and float(shape.pixel_size).is_integer() else size / 2


def pieces_of(shape: ImageShape) -> Pieces:
    """Its visible pixels or chunks, row by row."""
    texture = as_texture(shape.image)
    return texture.cached(("pieces", shape.chunk), lambda: _cut(texture, shape.chunk))


def _cut(texture: Texture, chunk: int) -> Pieces:
    pixels = texture.pixels if chunk == 1 else _chunk_colors(texture.pixels, chunk)
    if (count := np.count_nonzero(pixels[..., 3])) > MAX_PIECES:
        raise ValueError(
            f"ImageShape.chunk: {count:,} pieces are over the limit of {MAX_PIECES:,}, so give a "
            "larger one"
        )
    rows, columns = np.nonzero(pixels[..., 3])
    return Pieces(np.column_stack([columns, rows]), pixels[rows, columns])


def _chunk_colors(pixels: NDArray[np.uint8], chunk: int) -> NDArray[np.uint8]:
    """Each chunk's most opaque pixel, and the most central of those. A mean would muddy art."""
    height, width = pixels.shape[:2]
    whole = np.pad(pixels, ((0, -height % chunk), (0, -width % chunk), (0, 0)))
    blocks = whole.reshape(len(whole) // chunk, chunk, -1, chunk, 4)
    distances = np.hypot(*(np.indices((chunk, chunk)) - (chunk - 1) / 2)).ravel()
    down, across = np.divmod(np.argsort(distances, kind="stable"), chunk)
    candidates = blocks[:, down, :, across]  # by distance from the centre, then row and column
    best = candidates[..., 3].argmax(axis=0)
    return np.take_along_axis(candidates, best[None, ..., None], axis=0).squeeze(0)


def effect_on(shape: object, effect: Effect) -> Effect:
    """The effect as it is born on a shape. Only an `ImageShape` changes it."""
    if not isinstance(shape, ImageShape):
        return effect
    return _as_pieces(effect, shape.pixel_size * shape.chunk)


@functools.lru_cache(16)
def _as_pieces(effect: Effect, side: float) -> Effect:
    changes: dict[str, Any] = {"size": times(effect.size, side)}
    if effect.end_size is not None:
        changes["end_size"] = times(effect.end_size, side)
    if effect.look == Effect.look:
        changes["look"] = Sprite("square", crisp=True)
    return effect.replace(**changes)
