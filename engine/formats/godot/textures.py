"""Turns Godot's kinds of texture into pixels: files, SVG, atlases, gradients and saved images."""

import base64
import io
import math
import re
from pathlib import Path

import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.texture import MAX_SIDE, Texture, as_texture
from tuftfx.formats import limits
from tuftfx.formats.curve_fitting import Samples
from tuftfx.formats.godot.ramps import color_ramp_in
from tuftfx.formats.godot.resources import MAX_NUMBER, Resource, numbers_of
from tuftfx.formats.godot.syntax import Call
from tuftfx.formats.images import note_missing_image
from tuftfx.formats.io import disk
from tuftfx.formats.source_file import SourceFile

_RADIAL, _SQUARE, _CONIC = 1, 2, 3
_REPEAT, _MIRROR = 1, 2
_GRADIENT_STEPS = 4096
_WRAPPERS = {"AtlasTexture": "atlas", "CanvasTexture": "diffuse_texture"}
_IMAGE_FORMATS = {
    "Lum8": ("u1", [0, 0, 0]), "LumAlpha8": ("u1", [0, 0, 0, 1]),
    "RGB8": ("u1", [0, 1, 2]), "RGBA8": ("u1", [0, 1, 2, 3]), "RGFloat": ("<f4", [0, 1]),
    "RGBFloat": ("<f4", [0, 1, 2]), "RGBAFloat": ("<f4", [0, 1, 2, 3]),
}  # fmt: skip
"""The type of each channel, and which of them give red, green, blue and alpha."""

_SVG_TAG = re.compile(r"<svg\b[^<>]*+")
_SVG_LENGTH = r"""\s{}\s*=\s*["']\s*([0-9]++\.?+[0-9]*+)\s*+(px|pt|pc|mm|cm|in|)["']"""
_SVG_VIEW_BOX = re.compile(r"""\sviewBox\s*=\s*["']([^"']*+)""")
_PIXELS_PER_UNIT = {
    "": 1,
    "px": 1,
    "pt": 4 / 3,
    "pc": 16,
    "mm": 96 / 25.4,
    "cm": 96 / 2.54,
    "in": 96,
}

_side = checks.integer(1, MAX_SIDE)


def texture_in(owner: Resource, key: str, depth: int = 0) -> Texture | None:
    """The image of a property, or None if it has none. The soft dot stands in for a missing one."""
    resource = owner.resource(key)
    if resource is None:
        return None
    results = resource.document.file.session.results
    if resource not in results:
        with owner.checking(key):
            if depth > limits.MAX_INCLUDE_DEPTH:
                raise ValueError("it holds itself, or too many textures one within another")
            results[resource] = _texture(resource, depth)
    texture: Texture | None = results[resource]
    return texture


def _texture(resource: Resource, depth: int) -> Texture | None:
    file = resource.document.file
    # An image that was made unique names its imported copy, such as "fire.png-0a1b.ctex".
    imported = str(resource.value("load_path", "")).rpartition("/")[2].rpartition("-")[0]
    if name := resource.path or imported:
        if (path := resource.document.project.find(file, name, is_image=True)) is None:
            note_missing_image(*resource.place_of(None), name)
            return as_texture("soft")
        if path.suffix.lower() != ".res":
            return _svg(file, path) if path.suffix.lower() == ".svg" else file.texture_at(path)
    elif resource.kind in _WRAPPERS:
        inner = texture_in(resource, _WRAPPERS[resource.kind], depth + 1)
        return _region(resource, inner) if inner and inner is not as_texture("soft") else inner
    elif resource.kind in ("GradientTexture1D", "GradientTexture2D"):
        return _gradient(resource)
    elif resource.kind == "ImageTexture" and (image := resource.readable("image", "Image")):
        return _made(file, np.rint(_pixels(image).clip(0, 1) * 255).astype(np.uint8))
    resource.note(None, "this kind of texture is not read, so a soft dot stands in")
    return as_texture("soft")


def _made(file: SourceFile, pixels: NDArray[np.uint8]) -> Texture:
    file.session.pixels.add(pixels.nbytes)
    return Texture(pixels, "<embedded>")


def _region(atlas: Resource, whole: Texture) -> Texture:
    left, top, width, height = map(round, atlas.vector("region", 0, 0, 0, 0).clip(0))
    if not width and not height:
        return whole
    pixels = whole.pixels[top : top + (height or MAX_SIDE), left : left + (width or MAX_SIDE)]
    with atlas.checking("region"):
        if not pixels.size:
            raise ValueError("it lies outside its image")
    return _made(atlas.document.file, pixels)


def _gradient(texture: Resource) -> Texture | None:
    if (ramp := color_ramp_in(texture, "gradient")) is None:
        return None
    is_strip = texture.kind == "GradientTexture1D"
    with texture.checking("width"):
        width = _side(texture.number("width", 256 if is_strip else 64))
    with texture.checking("height"):
        height = 1 if is_strip else _side(texture.number("height", 64))
    start, fill = texture.vector("fill_from", 0, 0), texture.number("fill")
    dx, dy = (texture.vector("fill_to", 1, 0) - start).tolist()
    x = (np.linspace(0, 1, width) - start[0]).astype(np.float32)[None]
    y = (np.linspace(0, 1, height) - start[1]).astype(np.float32)[:, None]
    if (length := math.hypot(dx, dy)) < 1e-6:
        offsets = 0 * (x + y)
    elif fill == _RADIAL:
        offsets = np.hypot(x, y) / length
    elif fill == _SQUARE:
        offsets = np.maximum(abs(x), abs(y)) / max(abs(dx), abs(dy))
    elif fill == _CONIC:
        offsets = (np.arctan2(y, x) - math.atan2(dy, dx)) / math.tau % 1
    else:
        offsets = (x * dx + y * dy) / length**2
    if (repeat := texture.number("repeat")) in (_REPEAT, _MIRROR):
        offsets = offsets % 1 if repeat == _REPEAT else 1 - abs(offsets % 2 - 1)
    table = np.rint(ramp(np.linspace(0, 1, _GRADIENT_STEPS + 1)).clip(0, 1) * 255).astype(np.uint8)
    steps = np.rint(offsets.clip(0, 1) * _GRADIENT_STEPS).astype(np.uint16)
    return _made(texture.document.file, table[steps])


def texels_in(owner: Resource, key: str) -> Samples:
    """The RGBA rows of a texture that holds data, such as emission points. By default, none."""
    texture = owner.readable(key, "ImageTexture")
    image = texture.readable("image", "Image") if texture else None
    return _pixels(image).reshape(-1, 4) if image else np.zeros((0, 4))


def _pixels(image: Resource) -> Samples:
    """An `Image` as `[row, column, channel]`, in which a byte of 255 is 1."""
    with image.checking("data"):
        fields = checks.instance_of(dict, "a dictionary")(image.value("data"))
        width, height = _side(fields.get("width")), _side(fields.get("height"))
        kind, channels = _IMAGE_FORMATS[checks.one_of(*_IMAGE_FORMATS)(fields.get("format"))]
        data, count = _bytes(fields.get("data")), width * height * (max(channels) + 1)
        if len(data) < count * np.dtype(kind).itemsize:
            raise ValueError(f"it has too few bytes for {width}x{height} pixels")
        image.document.file.session.arrays.add(4 * width * height)
        stored = np.frombuffer(data, kind, count).reshape(height, width, -1)
    # Past its last emission point, Godot leaves in an image whatever was in memory.
    with np.errstate(invalid="ignore"):
        stored = np.where(np.abs(stored) <= MAX_NUMBER, stored, 0)
    pixels = np.ones((height, width, 4))
    pixels[..., : len(channels)] = stored[..., channels] / (255 if kind == "u1" else 1)
    return pixels


def _bytes(array: object) -> bytes:
    """A PackedByteArray, which since Godot 4.3 can be in base64."""
    if isinstance(array, Call) and not isinstance(array.arguments, str):
        return base64.b64decode(array.text)
    return numbers_of(array).astype(np.int64).astype(np.uint8).tobytes()


def _svg(file: SourceFile, path: Path) -> Texture:
    """An SVG at its own size. That is checked first, since a short file can ask for any."""
    data = SourceFile(path, file).read()
    try:
        size = [_side(max(round(min(each, MAX_NUMBER)), 1)) for each in _svg_size(data)]
        surface = pygame.image.load_sized_svg(io.BytesIO(data), size)
    except (ValueError, pygame.error) as error:
        raise ValueError(f"cannot read the image {path.name!r}: {error}") from None
    return _made(file, as_texture(surface).pixels)


def _svg_size(data: bytes) -> list[float]:
    tag = found[0] if (found := _SVG_TAG.search(disk.decode_text(data))) else ""
    sides = [re.search(_SVG_LENGTH.format(side), tag) for side in ("width", "height")]
    if all(sides):
        return [float(side[1]) * _PIXELS_PER_UNIT[side[2]] for side in sides if side]
    box = found[1].replace(",", " ").split() if (found := _SVG_VIEW_BOX.search(tag)) else []
    if len(box) != 4:
        raise ValueError("it has no <svg> tag with a width and a height, or a viewBox")
    return [checks.number(float(each)) for each in box[2:]]
