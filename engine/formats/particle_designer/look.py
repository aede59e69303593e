"""Turns the image and the blend factors of a .pex or .plist file into a `Sprite`."""

import base64
import io
import zlib
from pathlib import Path

import numpy as np

from tuftfx.components.base import checks
from tuftfx.components.base.builtin_textures import SHAPES
from tuftfx.components.looks import BLEND_FACTORS, Sprite
from tuftfx.components.texture import Texture, as_texture, decode_image
from tuftfx.formats import limits
from tuftfx.formats.images import IMAGE_SUFFIXES, find_image, image_or_soft
from tuftfx.formats.particle_designer.settings import Settings
from tuftfx.formats.source_file import SourceFile

_NAME, _DATA = "textureFileName", "textureImageData"
_GZIP, _ZLIB = b"\x1f\x8b", b"\x78"
_FACTORS = {number: name for name, number in BLEND_FACTORS.items()}
_NAMED_BLENDS = {
    ("one", "one_minus_src_alpha"): "alpha",
    ("src_alpha", "one_minus_src_alpha"): "alpha",
    ("src_alpha", "one"): "add",
}


def sprite_of(settings: Settings, given: Texture | None) -> Sprite:
    """The file's look. `given` stands in for its own image."""
    factors = (_blend_factor(settings, "Source", 1), _blend_factor(settings, "Destination", 771))
    if factors in (("zero", "zero"), ("zero", "one")):
        message = "it draws nothing: these blend factors multiply its colours by 0"
        settings.note("blendFuncSource", message, is_mistake=True)
    blend = _NAMED_BLENDS.get(factors, factors)
    image = given or _image(settings)
    if not given and not settings.is_starling:  # which alone keeps an image's shape
        image = _squared(image)
    if isinstance(blend, str) and factors[0] == "src_alpha" and image.name not in SHAPES:
        image = _with_alpha_twice(image, is_additive=blend == "add")
    return Sprite(image, blend=blend)


def _blend_factor(settings: Settings, side: str, default: int) -> str:
    def check(value: float) -> float:
        if checks.number(value) not in _FACTORS:
            raise ValueError(f"{value:g} is not an OpenGL blend factor")
        return value

    return _FACTORS[int(settings.number(f"blendFunc{side}", default, check))]


def _image(settings: Settings) -> Texture:
    """The image that the file's engine would draw, or else the soft dot."""
    file, data, name = settings.file, settings.text(_DATA), settings.text(_NAME)
    with file.at(settings.place(_NAME)):
        name = checks.text(name)
        if name and data and settings.is_cocos and (named := _named_image(file, name)):
            return named
        if name and not data:
            return _image_on_disk(settings, name)
    if data:
        with file.at(settings.place(_DATA)):
            return _embedded(file, data)
    return as_texture("soft")


def _named_image(file: SourceFile, name: str) -> Texture | None:
    """cocos2d prefers the file of that very name to the embedded image, if it can read it."""
    try:
        path = find_image(file, name, any_suffix=False)
        return file.texture_at(path) if path else None
    except ValueError:
        return None


def _image_on_disk(settings: Settings, name: str) -> Texture:
    """Starling never reads the name, so in a .pex it is often the editor's default, and wrong."""
    file = settings.file
    if not settings.is_cocos and not find_image(file, name) and (path := _likely_image(file)):
        settings.note(_NAME, f"the image {name!r} was not found, so {path.name!r} stands in")
        return file.texture_at(path)
    return image_or_soft(file, settings.place(_NAME), name)


def _likely_image(file: SourceFile) -> Path | None:
    """The image that has the effect's own name, or else the only one in its folder."""
    images = [path for path in file.path.parent.iterdir() if path.suffix.lower() in IMAGE_SUFFIXES]
    return find_image(file, f"{file.path.stem}.png") or (images[0] if len(images) == 1 else None)


def _squared(texture: Texture) -> Texture:
    from PIL import Image

    height, width = texture.pixels.shape[:2]
    if height == width:
        return texture
    side = min(max(height, width), 1024)
    image = Image.fromarray(texture.pixels).resize((side, side), Image.Resampling.BILINEAR)
    return Texture(np.asarray(image), texture.name)


def _with_alpha_twice(texture: Texture, *, is_additive: bool) -> Texture:
    """The engines premultiply an image, and the factor `src_alpha` then applies its alpha again.

    Doing that to the pixels keeps the named blends, which draw faster than a pair of factors.
    Added light can take it in the alpha, so that a white image stays white, which is faster still.
    """
    pixels, channels = texture.pixels.copy(), slice(3, 4) if is_additive else slice(3)
    alpha = pixels[..., 3:].astype(np.uint16)
    if np.isin(alpha, (0, 255)).all():
        return texture
    pixels[..., channels] = (pixels[..., channels] * alpha + 127) // 255
    return Texture(pixels, texture.name)


def _embedded(file: SourceFile, value: str | bytes) -> Texture:
    data = value if isinstance(value, bytes) else _from_base64(value)
    if data.startswith((_GZIP, _ZLIB)):
        data = _inflated(data)
    if data[12:16] == b"CgBI":
        raise ValueError("the embedded image is in Xcode's own kind of PNG, which only iOS reads")
    texture = Texture(decode_image(io.BytesIO(data), "the embedded image"), "<embedded>")
    file.session.pixels.add(texture.pixels.nbytes)
    return texture


def _from_base64(text: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()).rstrip("=") + "==")
    except ValueError:
        raise ValueError("the embedded image is damaged: it is not base64") from None


def _inflated(data: bytes) -> bytes:
    """Decompress gzip or zlib data. It is measured first, so that a bomb takes no memory."""
    either_header = zlib.MAX_WBITS | 32
    inflater, rest, size = zlib.decompressobj(either_header), data, 0
    try:
        while not inflater.eof and (piece := inflater.decompress(rest, limits.MIB)):
            size, rest = size + len(piece), inflater.unconsumed_tail
            if size > limits.MAX_EMBEDDED_TEXTURE_BYTES:
                limit = limits.MAX_EMBEDDED_TEXTURE_BYTES // limits.MIB
                raise ValueError(f"the embedded image unpacks to over the limit of {limit} MiB")
        # Some editors leave off the end of the stream. The image says whether it is whole.
        return zlib.decompressobj(either_header).decompress(data)
    except zlib.error as error:
        raise ValueError(f"the embedded image is damaged: {error}") from None
