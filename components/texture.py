"""Loads an image as a `Texture`, from a built-in name, a path, a Surface or an array."""

import contextlib
import functools
import hashlib
import os
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeVar

import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.components.base.builtin_textures import SHAPES, builtin_pixels, builtin_silhouette
from tuftfx.components.base.errors import suggestion
from tuftfx.components.base.image_pixels import image_rgba
from tuftfx.components.base.surface_pixels import blitted_rgba

MAX_SIDE = 4096
# Pillow knows more, but for some, such as EPS, it starts another program.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "TGA", "DDS", "QOI", "PPM", "PCX")
_Derived = TypeVar("_Derived")


class Texture:
    """Immutable RGBA pixels, as `[row, column, channel]` with straight alpha. Equal by content."""

    __slots__ = ("__weakref__", "_cache", "_hash", "_pixels", "name", "path")

    def __init__(self, pixels: NDArray[np.uint8], name: str, path: Path | None = None) -> None:
        _check_size(pixels.shape[1], pixels.shape[0])
        content = pixels.tobytes()  # numpy will never make an array of a bytes object writable
        self._pixels = np.frombuffer(content, np.uint8).reshape(pixels.shape)
        self.name, self.path, self._hash = name, path, hash((pixels.shape, content))
        self._cache: dict[Hashable, Any] = {}

    @property
    def pixels(self) -> NDArray[np.uint8]:
        return self._pixels

    def cached(self, key: Hashable, make: Callable[[], _Derived]) -> _Derived:
        """Something that `make` works out from the pixels, kept for as long as the texture is."""
        if key not in self._cache:
            self._cache.setdefault(key, make())  # another thread may have been quicker
        derived: _Derived = self._cache[key]
        return derived

    def _digest(self) -> Hashable:
        """Stands for the pixels, so that comparing large textures again and again is cheap."""
        pixels = self._pixels
        return self.cached("digest", lambda: (pixels.shape, hashlib.blake2b(pixels.data).digest()))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Texture) or self._hash != other._hash:
            return False
        return self is other or self._digest() == other._digest()

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> tuple[None, dict[str, Any]]:
        """A copy or a pickle hashes afresh, and has nothing cached."""
        return None, {"_pixels": self._pixels, "name": self.name, "path": self.path}

    def __setstate__(self, state: tuple[None, dict[str, Any]]) -> None:
        Texture.__init__(self, *map(state[1].__getitem__, ("_pixels", "name", "path")))

    def __repr__(self) -> str:
        return repr(self.name)


TextureLike: TypeAlias = str | os.PathLike[str] | pygame.Surface | NDArray[Any] | Texture

_files: weakref.WeakValueDictionary[tuple[Path, int, int], Texture] = weakref.WeakValueDictionary()
_finder: ContextVar[Callable[[str], Texture] | None] = ContextVar("finder", default=None)


@contextlib.contextmanager
def textures_found_by(finder: Callable[[str], Texture]) -> Iterator[None]:
    """Within this block, `finder` loads each path that is given as a texture, to any field."""
    earlier = _finder.set(finder)
    try:
        yield
    finally:
        _finder.reset(earlier)


def as_texture(value: Any) -> Texture:
    """Check and load a `TextureLike`."""
    match value:
        case Texture():
            return value
        case str() if value in SHAPES:
            return _builtin(value)
        case str() if finder := _finder.get():
            return finder(value)
        case str() | os.PathLike():
            return texture_from_file(Path(value))
        case pygame.Surface():
            _check_size(*value.get_size())
            return Texture(blitted_rgba(value), "<Surface>")
        case np.ndarray():
            return Texture(_as_rgba(value), "<array>")
    raise TypeError(f"must be a built-in name, a path, a Surface or an array, not {value!r}")


@functools.cache
def _builtin(name: str) -> Texture:
    return Texture(builtin_pixels(name), name)


def _is_builtin(texture: Texture) -> bool:
    return texture.name in SHAPES and texture == _builtin(texture.name)


def drawn_pixels(texture: Texture, crisp: bool) -> NDArray[Any]:
    """What is drawn for a texture: its RGBA pixels or, for a crisp built-in one, a silhouette.

    That is booleans, as `[row, column]`, because soft edges would mix colours.
    """
    return builtin_silhouette(texture.name) if crisp and _is_builtin(texture) else texture.pixels


def drawn_key(textures: Sequence[Texture], crisp: bool) -> Hashable:
    """A key that is equal for lists of textures that are drawn alike."""
    return crisp, *(each.name if crisp and _is_builtin(each) else each for each in textures)


def texture_from_file(path: Path) -> Texture:
    """Load an image file. One that is still in use, and has not changed, is not read again."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        hint = suggestion(path, SHAPES) or f" (the built-in ones are {', '.join(SHAPES)})"
        raise ValueError(f"there is no texture file {str(path)!r}{hint}") from None
    key = (path.resolve(), status.st_mtime_ns, status.st_size)
    found = _files.get(key)
    if found is None:
        pixels = decode_image(path, f"the image {str(path)!r}")
        found = _files[key] = Texture(pixels, str(path), key[0])
    return found


def decode_image(file: Path | IO[bytes], description: str) -> NDArray[np.uint8]:
    """The RGBA pixels of an image file. Errors call it `description`.

    Its bytes say what type it is, and its size is checked before its pixels are unpacked.
    """
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(file, formats=_FORMATS) as image:
            _check_size(*image.size)
            return image_rgba(image)
    except Exception as error:  # Pillow's decoders raise many kinds for a damaged file
        is_unknown = isinstance(error, UnidentifiedImageError)
        cause = f"it is damaged, or is none of {', '.join(_FORMATS)}" if is_unknown else error
        raise ValueError(f"cannot read {description}: {cause}") from None


def _as_rgba(array: NDArray[Any]) -> NDArray[np.uint8]:
    """`[row, column]` is the alpha of a white image; a third axis holds RGB or RGBA."""
    if array.ndim != 2 and (array.ndim != 3 or array.shape[2] not in (3, 4)):
        raise ValueError(f"must have shape (h, w), (h, w, 3) or (h, w, 4), not {array.shape}")
    _check_size(array.shape[1], array.shape[0])
    if array.dtype == np.uint8 and array.shape[2:] == (4,):
        return array
    if array.dtype.kind == "b":
        array = array * np.uint8(255)
    if array.dtype.kind not in "iuf" or not ((array >= 0) & (array <= 255)).all():
        raise ValueError("must hold numbers from 0 to 255")
    if array.dtype.kind == "f" and array.max() <= 1:
        raise ValueError("channels run from 0 to 255, not 0 to 1: multiply the array by 255")
    pixels = np.full((*array.shape[:2], 4), 255, np.uint8)
    channels = 3 if array.ndim == 2 else slice(array.shape[2])
    pixels[..., channels] = np.rint(array) if array.dtype.kind == "f" else array
    return pixels


def _check_size(width: int, height: int) -> None:
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise ValueError(f"must be 1 to {MAX_SIDE} pixels a side, not {width}x{height}")
