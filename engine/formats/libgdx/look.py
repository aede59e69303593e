"""How a libGDX emitter's particles are drawn: their images, blend, size and colour."""

from typing import Any

import numpy as np

from tuftfx.components.looks import MAX_FRAMES, Sprite
from tuftfx.components.texture import Texture, as_texture
from tuftfx.formats.curve_fitting import (
    Keys,
    Samples,
    between_curves,
    fitted_keys,
    gradient_or_color,
)
from tuftfx.formats.images import image_or_soft, nearby_folders
from tuftfx.formats.importers import Textures
from tuftfx.formats.libgdx.sections import IMAGES, Section, Sections
from tuftfx.formats.libgdx.values import Scaled, over_life, scaled_value, timeline_of

_THINNEST = 0.01  # of the greatest width: at a width of 0, no aspect gives any height


def look_fields(sections: Sections, given: Textures | None, faces_velocity: bool) -> dict[str, Any]:
    """The fields of the effect. `given` stands in for the file's images."""
    options = sections["Options"]
    mode = options.word("spriteMode", ("single", "random", "animated"), "single")
    images = given or _images(sections[IMAGES], mode)
    if options.flag("premultipliedAlpha", "false"):
        straight = {image: _with_straight_alpha(image) for image in set(images)}
        images = tuple(map(straight.__getitem__, images))
    is_animated = mode == "animated" and len(images) > 1
    # An animation scales every frame by as much as its first.
    is_native = is_animated and len({image.pixels.shape[1] for image in images}) > 1
    height, width = images[0].pixels.shape[:2]
    x_scale, y_scale = scaled_value(sections, "X Scale"), scaled_value(sections, "Y Scale")
    transparency = scaled_value(sections, "Transparency")
    return {
        "size": over_life(x_scale, lambda size: abs(size) / (width if is_native else 1)),
        "aspect": _aspect(sections, x_scale, y_scale, width / height) if y_scale.is_active else 1,
        "color": _color(sections["Tint"]),
        "opacity": over_life(transparency, lambda alpha: min(max(alpha, 0), 1)),
        "look": Sprite(
            images if len(images) > 1 else images[0],
            blend="add" if options.flag("additive") else "alpha",
            start_frame=(0, len(images) - 1) if len(images) > 1 and not is_animated else 0,
            playback="life" if is_animated else "loop",
            face_velocity=faces_velocity,
            native_size=is_native,
        ),
    }


def _images(section: Section, mode: str) -> Textures:
    paths = [each for each in section.paths if each != "null"]  # as Java writes a missing one
    paths = paths[:1] if mode == "single" else paths
    if len(paths) > MAX_FRAMES:
        raise ValueError(f"it has {len(paths):,} images, and the limit is {MAX_FRAMES}")
    if not paths:
        section.note("it names no image, so a soft dot stands in")
    file, folders = section.file, nearby_folders(section.file)
    found = {p: image_or_soft(file, section.place, p, *folders) for p in dict.fromkeys(paths)}
    return tuple(map(found.__getitem__, paths)) or (as_texture("soft"),)


def _with_straight_alpha(image: Texture) -> Texture:
    """Undo premultiplication. An image that is brighter than its alpha has none to undo: it is the
    artist's original, which a texture packer premultiplies later."""
    colors, alpha = image.pixels[..., :3], image.pixels[..., 3:].astype(np.uint16)
    if (colors > alpha + 1).any() or np.isin(alpha, (0, 255)).all():
        return image
    pixels = image.pixels.copy()
    pixels[..., :3] = ((colors * np.uint16(255) + alpha // 2) // alpha.clip(1)).clip(max=255)
    return Texture(pixels, image.name)


def _aspect(sections: Sections, x_scale: Scaled, y_scale: Scaled, image_shape: float) -> Any:
    """libGDX gives the height in pixels. `image_shape` is the image's width over its height."""
    times, widths = np.transpose(x_scale.drawn())
    if not (thinnest := _THINNEST * np.abs(widths).max()):
        return 1
    if x_scale.low_varies or x_scale.high_varies:
        sections["Y Scale"].note("wider particles are taller too, where libGDX draws each apart")

    def ratios(keys: Keys) -> Keys:
        height_times, heights = np.transpose(keys)

        def ratio(at: Samples) -> Samples:
            width = np.abs(np.interp(at, times, widths)).clip(thinnest)
            return np.asarray(image_shape * np.interp(at, height_times, heights) / width)

        return fitted_keys(ratio, [*times, *height_times])

    return between_curves(*map(ratios, y_scale.extremes()))


def _color(tint: Section) -> Any:
    times = timeline_of(tint, "colors", 3)
    channels = [255 * each for each in tint.numbers("colors")]
    return gradient_or_color([(time, channels[3 * nth :][:3]) for nth, time in enumerate(times)])
