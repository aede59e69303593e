"""Turns an image that Pillow has opened into 8-bit RGBA, whatever its mode and depth."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

_BITS_PER_SAMPLE, _PHOTOMETRIC, _WHITE_IS_ZERO = 258, 262, 0  # two TIFF tags, and a value

# Pillow scales the pixels of these kinds of PNG to 8 bits, but not their transparent colour.
_PNG_KEYS_IN_8_BITS: dict[str, Callable[[Any], object]] = {
    "1": lambda key: 255 if key else 0,
    "L;2": lambda key: key * 85,
    "L;4": lambda key: key * 17,
    "RGB;16B": lambda key: tuple(channel >> 8 for channel in key),
}


def image_rgba(image: "ImageFile") -> NDArray[np.uint8]:
    """The pixels of an image that has not been loaded yet, upright, as `[row, column, channel]`."""
    from PIL import ImageOps

    key = image.info.get("transparency")
    is_keyed_png = key is not None and image.format == "PNG"
    if is_keyed_png and (in_8_bits := _PNG_KEYS_IN_8_BITS.get(str(image.tile[0][3]))):
        image.info["transparency"] = in_8_bits(key)
    tags = dict(getattr(image, "tag_v2", {}))
    upright = ImageOps.exif_transpose(image)
    if image.mode[0] not in "IF":
        return np.asarray(upright.convert("RGBA"))
    # Pillow would clip deep greys to 8 bits, and not scale them.
    values = np.asarray(upright)
    bits = tags.get(_BITS_PER_SAMPLE, (32 if image.mode == "F" else 16,))[0]
    grey = _grey_in_8_bits(values, bits)
    if tags.get(_PHOTOMETRIC) == _WHITE_IS_ZERO:
        grey = 255 - grey
    return np.dstack([grey, grey, grey, np.where(values == key, np.uint8(0), np.uint8(255))])


def _grey_in_8_bits(values: NDArray[Any], bits: int) -> NDArray[np.uint8]:
    """Scale greys that have so many `bits`. A file of 32 does not say which value is white."""
    whites = [2**bits - 1] if bits < 32 else [1] * (values.dtype.kind == "f") + [255, 65535]
    low, high = values.min(), values.max()
    if not (low >= 0 and high <= whites[-1]):
        raise ValueError(f"its greys run from {low} to {high}; save it with 8 or 16 unsigned bits")
    white = next(white for white in whites if high <= white)
    if values.dtype.kind == "f":
        return np.asarray(np.rint(values * (255 / white)), np.uint8)
    return np.asarray(values >> (white.bit_length() - 8), np.uint8)
