"""Reads and writes the pixels of a pygame Surface of any format, with the meaning that blits give.

A pixel's *value* is its bytes as one number. Its *colour* is RGBA, with red in the lowest byte.

A view of a Surface's memory locks it for as long as the view lives. So no variable ever holds one,
because the traceback of an exception would keep that variable.
"""

import functools
from typing import Any, cast

import numpy as np
import pygame
from numpy.typing import NDArray

_Bytes = NDArray[np.uint8]
_Words = NDArray[np.uint32]
_Flags = NDArray[np.bool_]
_Pixels = NDArray[np.void]
_Masks = tuple[int, ...]
_RGB, _ALL_BITS = np.uint32(0xFFFFFF), 0xFFFFFFFF
_COLORS_PER_SEARCH = 4096


def has_pixel_alpha(surface: pygame.Surface) -> bool:
    """Whether a blit of a Surface uses each pixel's alpha.

    Neither sign is enough alone. On macOS an opaque Surface has an alpha mask, and `set_alpha`
    gives the flag to a Surface with no mask.
    """
    return bool(surface.get_flags() & pygame.SRCALPHA and surface.get_masks()[3])


def area_in_parent(surface: pygame.Surface, area: pygame.Rect) -> pygame.Rect:
    """Where an area of a Surface lies in the outermost Surface, which owns the memory."""
    moved = area.move(surface.get_abs_offset())
    if not surface.get_abs_parent().get_rect().contains(moved):
        raise ValueError("surface: it reaches outside its parent, which may have been resized")
    return moved


def read_colors(surface: pygame.Surface, area: pygame.Rect) -> _Words:
    """The colours in an area, as `[row, column]`. With no alpha mask, alpha is 255."""
    pixels, masks = _view(surface, area).copy(), _masks(surface)
    if pixels.itemsize > 2:
        return _unpacked(pixels, masks)
    table = _colors_of_16_bits(masks) if any(masks) else _palette(surface)
    return table.take(pixels.view(f"u{pixels.itemsize}"), mode="clip")


def write_colors(surface: pygame.Surface, area: pygame.Rect, where: _Flags, colors: _Words) -> None:
    """Set some pixels of an area to the nearest that the Surface has to a list of colours.

    Bits that belong to no channel stay as they are, because a colour key is compared with them.
    """
    old, masks, size = _values(_view(surface, area)[where]), _masks(surface), surface.get_bytesize()
    if any(masks):
        new: NDArray[Any] = old & (_ALL_BITS ^ sum(masks))
        for nth, mask in enumerate(masks):
            if mask:
                levels = ((colors >> 8 * nth & 255) * (mask >> _shift(mask)) + 127) // 255
                new |= levels << _shift(mask)
    else:
        palette = _palette(surface) & _RGB
        new = _nearest_indices(palette, colors & _RGB)
        # Another index of the same colour would differ from a colour key, or cycle differently.
        new = np.where(palette[new] == palette.take(old, mode="clip"), old, new)
    _view(surface, area)[where] = _bytes_of(new)[:, :size].view(f"V{size}")[:, 0]


def blitted_rgba(surface: pygame.Surface) -> _Bytes:
    """What a blit of a Surface shows, as `[row, column, channel]` with straight alpha."""
    rgba, overall = _bytes_of(read_colors(surface, surface.get_rect())), surface.get_alpha()
    if not has_pixel_alpha(surface):
        rgba[..., 3] = 255
    if overall is not None and overall != 255:
        rgba[..., 3] = np.rint(rgba[..., 3] * (overall / 255))
    if surface.get_colorkey() is not None:
        rgba[_is_keyed(surface), 3] = 0
    return rgba


def _is_keyed(surface: pygame.Surface) -> _Flags:
    """Which pixels a blit leaves out: those whose value, but for its alpha, is the colour key's."""
    key, alpha_mask = surface.get_colorkey(), _masks(surface)[3]
    # SDL's run-length encoding of 32 bits takes per-pixel alpha or a key, and prefers the alpha.
    is_encoded = surface.get_flags() & pygame.RLEACCELOK and surface.get_bitsize() == 32
    if key is None or (is_encoded and has_pixel_alpha(surface) and surface.get_alpha() == 255):
        return np.zeros(surface.get_size()[::-1], bool)
    if not alpha_mask:  # the key's colour would not tell its index in a palette, or its unused bits
        return cast(_Flags, pygame.surfarray.array_colorkey(surface).T == 0)
    values = _values(_view(surface, surface.get_rect()).copy())
    return cast(_Flags, values | alpha_mask == surface.map_rgb(key) & _ALL_BITS | alpha_mask)


def _view(surface: pygame.Surface, area: pygame.Rect) -> _Pixels:
    """The memory of an area, as `[row, column]`."""
    # A subsurface's own buffer can run past the end of its parent's memory.
    parent, (left, top, width, height) = surface.get_abs_parent(), area_in_parent(surface, area)
    pitch, size = parent.get_pitch(), parent.get_bytesize()
    buffer_of: Any = parent.get_buffer
    shape, offset, strides = (height, width), top * pitch + left * size, (pitch, size)
    return np.ndarray(shape, f"V{size}", np.frombuffer(buffer_of(), np.uint8), offset, strides)


def _bytes_of(pixels: NDArray[Any]) -> _Bytes:
    """A view with one more axis, for the bytes of each pixel."""
    return pixels[..., None].view(np.uint8)


def _values(pixels: _Pixels) -> _Words:
    values = np.zeros(pixels.shape, np.uint32)
    for byte in range(pixels.itemsize):
        _bytes_of(values)[..., byte] = _bytes_of(pixels)[..., byte]
    return values


def _masks(surface: pygame.Surface) -> _Masks:
    return tuple(mask & _ALL_BITS for mask in surface.get_masks())


def _shift(mask: int) -> int:
    return (mask & -mask).bit_length() - 1


def _palette(surface: pygame.Surface) -> _Words:
    entries = [(color.r, color.g, color.b, 255) for color in surface.get_palette()]
    return np.array(entries, np.uint8).view(np.uint32)[:, 0]


def _unpacked(pixels: _Pixels, masks: _Masks) -> _Words:
    colors = np.full(pixels.shape, _ALL_BITS, np.uint32)
    for nth, mask in enumerate(masks):
        if mask in (0xFF, 0xFF00, 0xFF0000, 0xFF000000):
            _bytes_of(colors)[..., nth] = _bytes_of(pixels)[..., _shift(mask) // 8]
        elif mask:
            levels = (_values(pixels) & mask) >> _shift(mask)
            _bytes_of(colors)[..., nth] = levels * 255 // (mask >> _shift(mask))
    return colors


@functools.lru_cache(8)
def _colors_of_16_bits(masks: _Masks) -> _Words:
    return _unpacked(np.arange(2**16, dtype=np.uint16).view("V2"), masks)


def _nearest_indices(palette: _Words, colors: _Words) -> _Words:
    """The nearest entry to each colour. One that is not in the palette is first cut to 18 bits."""
    is_entry = np.isin(colors, palette, kind="table")
    coarse = np.where(is_entry, colors, colors & 0xFCFCFC | 0x020202)
    wanted, inverse = np.unique(coarse, return_inverse=True)
    entries, points = (_bytes_of(each).astype(np.float32) for each in (palette, wanted))
    nearest = [
        ((entries**2).sum(axis=1) - 2 * some @ entries.T).argmin(axis=1)
        for some in np.array_split(points, len(points) // _COLORS_PER_SEARCH + 1)
    ]
    return np.concatenate(nearest).astype(np.uint32)[inverse]
