"""Translates how a node's particles are drawn: their image, blend, frames, size and rotation."""

import math
from typing import Any

import numpy as np

from tuftfx.components.base.builtin_textures import SHAPES
from tuftfx.components.curves import Curve
from tuftfx.components.looks import MAX_FRAMES, Blend, Ribbon, Sprite
from tuftfx.components.texture import Texture, as_texture
from tuftfx.components.variation import choice, driven
from tuftfx.formats.curve_fitting import (
    Keys,
    Samples,
    between_curves,
    curve_or_number,
    fitted_keys,
    number_or_range,
    short_float,
)
from tuftfx.formats.godot.launch import Fields
from tuftfx.formats.godot.particles import Parameter, ParticleNode, midpoints
from tuftfx.formats.godot.ramps import Spline, level, spline_in
from tuftfx.formats.godot.resources import Resource
from tuftfx.formats.godot.textures import texture_in

_MIX, _ADD, _SUBTRACT, _MULTIPLY, _PREMULTIPLIED = range(5)
_REVERSE_LIFETIME = 2
_STAND_IN_WIDTH = 32  # pixels, for a built-in texture in the place of an image
_THINNEST = 0.01  # of a scale curve's peak, so that a ratio of two stays finite
_FRAME_RATES = 16


def look_of(particles: ParticleNode, given: Texture | None) -> Fields:
    """The fields of an effect that draw it, but for its colour. `given` replaces its texture."""
    node, owner = particles.node, particles.inherited.material_owner
    material = owner.readable("material", "CanvasItemMaterial") if owner else None
    own = None if given and node.value("texture") else texture_in(node, "texture")
    image = given or own or as_texture("square")
    is_built_in = image.name in SHAPES
    # With no texture, Godot draws a hard square of one pixel, which its scale enlarges.
    is_pixel = own is None and not (given and node.value("texture"))
    width = 1 if is_pixel else _STAND_IN_WIDTH if is_built_in else image.pixels.shape[1]
    blend = _blend(material)
    is_reversed = particles.is_gpu and node.number("draw_order") == _REVERSE_LIFETIME
    fields: Fields = {"order": "reverse" if is_reversed else "birth"}
    if particles.is_gpu and node.flag("trail_enabled"):
        seconds = node.number("trail_lifetime", 0.3, within=(0.01, 10)) / particles.pace
        # The top of Godot's texture leads, and the right of ours.
        strip = image if is_built_in else Texture(np.rot90(image.pixels, -1), "<trail>")
        fields["look"] = Ribbon(strip, length=short_float(seconds), blend=blend)
        return fields | {"size": _size(particles, width)["size"]}
    frames = _flip_book(particles, material) if material and not is_built_in else {}
    is_aligned = particles.process.flag("particle_flag_align_y")
    is_crisp = is_pixel and not given if is_built_in else particles.inherited.is_crisp
    fields["look"] = Sprite(image, blend=blend, crisp=is_crisp, face_velocity=is_aligned, **frames)
    fields |= _size(particles, width / frames.get("grid", [1])[0])
    # Godot points the image's +Y along the velocity, and `face_velocity` its +X.
    return fields | (
        {"rotation": -90 * particles.handedness} if is_aligned else _rotation(particles)
    )


def _blend(material: Resource | None) -> Blend:
    mode = material.number("blend_mode") if material else _MIX
    if material and mode == _SUBTRACT:
        material.note("blend_mode", "subtracting is drawn as multiplying by the inverse colour")
        return ("zero", "one_minus_src_color")
    if material and mode == _PREMULTIPLIED:
        material.note("blend_mode", "premultiplied alpha is drawn as ordinary alpha")
    return "add" if mode == _ADD else "multiply" if mode == _MULTIPLY else "alpha"


def _flip_book(particles: ParticleNode, material: Resource) -> Fields:
    """The fields of a sprite's frames. Godot counts its offset and speed in whole animations."""
    keys = ("particles_anim_h_frames", "particles_anim_v_frames")
    columns, rows = (int(material.number(key, 1, within=(1, MAX_FRAMES))) for key in keys)
    if not material.flag("particles_animation") or (count := columns * rows) == 1:
        return {}
    process, loops = particles.process, material.flag("particles_anim_loop")
    offset, speed = particles.parameter("anim_offset"), particles.parameter("anim_speed")
    first = min(max(math.floor(offset.low * count), 0), count - 1)
    last = min(max(math.ceil(offset.high * count) - 1, first), count - 1)
    fields = {"grid": (columns, rows), "start_frame": number_or_range(first, last)}
    if offset.curve:
        process.note("anim_offset_curve", "it is left out")
    if speed.curve and not speed.is_zero:
        process.note("anim_speed_curve", "the frames play at a steady rate")
        factor = float(speed.curve(midpoints(32)).mean())
        speed = Parameter(speed.low * factor, speed.high * factor)
    if speed.low < 0:
        process.note("anim_speed_min", "the frames play forward, and never backward")
    if speed.is_zero:
        return fields
    if speed.low == speed.high == 1 and (loops or last == 0):
        return fields | {"playback": "life"}
    if particles.life_randomness:
        process.note("anim_speed_max", "the frames keep time with the mean life, not with each one")
    rates = abs(speed.low + (speed.high - speed.low) * midpoints(_FRAME_RATES)) * count
    times = [short_float(particles.mean_life / max(rate, 1e-6)) for rate in rates]
    frame_time = choice(times) if len(set(times)) > 1 else times[0]
    return fields | {"frame_time": frame_time, "playback": "loop" if loops else "once"}


def _size(particles: ParticleNode, width: float) -> Fields:
    """The `size` and the `aspect`, for an image that is `width` pixels wide."""
    process, is_gpu = particles.process, particles.is_gpu
    low, high, curve = particles.parameter("scale" if is_gpu else "scale_amount", 1)
    curves = [curve, spline_in(process, "scale_curve", "y") if is_gpu else curve]
    if not is_gpu and process.flag("split_scale"):
        curves = [spline_in(process, f"scale_curve_{axis}") for axis in "xy"]
    across, down = np.linalg.norm(particles.axes, axis=0).tolist()
    x, y = (each or level(1) for each in curves)
    widths, aspects = _widths_and_aspects(x, y, is_gpu)
    if is_gpu and high <= 0:
        low, high = -high, -low
    scale = Parameter(max(low, 0), max(high, 0))
    stretch = short_float(round(down / across, 5) * particles.handedness)
    fields = {
        "size": x.field(scale.drawn(width * across), widths),
        "aspect": curve_or_number(aspects, stretch),
    }
    by_speed = [spline_in(process, "scale_over_velocity_curve", axis) for axis in "xy"]
    if not is_gpu or not any(by_speed):
        return fields
    wider, taller = _widths_and_aspects(by_speed[0] or level(1), by_speed[1] or level(1), is_gpu)
    if any(value != 1 for _, value in wider):
        if low != high:
            process.note("scale_max", "beside scale_over_velocity, every particle has the mean")
        fields["size"] = _by_speed(particles, widths, wider, scale.mean * width * across)
    if any(value != 1 for _, value in taller):
        fields["aspect"] = _by_speed(particles, aspects, taller, stretch)
    return fields


def _widths_and_aspects(x: Spline, y: Spline, can_flip: bool) -> tuple[Keys, Keys]:
    """The keys of the width and of the height over it, from the curves of the two."""
    corners = x.corners + y.corners

    def sides(times: Samples) -> Samples:
        both = np.array([x(times), y(times)])
        return both if can_flip else both.clip(0)

    def log_ratio(times: Samples) -> Samples:
        both = np.abs(sides(times))
        wide, tall = both.clip(max(_THINNEST * both.max(), 1e-9))
        return np.asarray(np.log(tall / wide))

    widths = fitted_keys(lambda times: np.abs(sides(times)[0]), corners)
    ratios = fitted_keys(log_ratio, corners)
    signs = np.where(sides(np.array([time for time, _ in ratios])).prod(axis=0) < 0, -1, 1)
    return widths, [(t, sign * math.exp(log)) for (t, log), sign in zip(ratios, signs, strict=True)]


def _by_speed(particles: ParticleNode, over_life: Keys, over_speed: Keys, factor: float) -> Any:
    # Godot divides the speed by the width of this range, and does not subtract its start.
    low, high, _ = particles.parameter("scale_over_velocity")
    fastest = max(high - low, 1e-3) * particles.zoom * particles.pace
    keys = [(short_float(time * fastest), short_float(each * factor)) for time, each in over_speed]
    return Curve([tuple(map(short_float, key)) for key in over_life], scale=driven("speed", keys))


def _rotation(particles: ParticleNode) -> Fields:
    """Godot's particles turn counterclockwise, unlike its nodes and our particles."""
    axes = particles.axes if particles.is_flat else particles.inherited.basis
    tilt = round(math.degrees(math.atan2(axes[1, 0], axes[0, 0])), 3)
    if not particles.is_flat:  # in 3D the angle is left to a billboard material, which 2D lacks
        return {"rotation": tilt}
    sign = -particles.handedness
    angle, spin = particles.parameter("angle"), particles.parameter("angular_velocity")

    def tilted(degrees: float) -> Keys:
        return fitted_keys(lambda t: tilt + sign * degrees * angle.shape(t), angle.shape.corners)

    rotation = between_curves(tilted(angle.low), tilted(angle.high)) if tilt else angle.field(sign)
    if (curve := spin.curve) is None or spin.is_zero:
        return {"rotation": rotation, "spin": spin.drawn(sign * particles.pace)}
    # Godot multiplies the whole age by the present rate, so the true rate is that product's slope.
    keys = fitted_keys(lambda times: curve(times) + times * curve.slope(times), curve.corners)
    return {"rotation": rotation, "spin": curve_or_number(keys, spin.drawn(sign * particles.pace))}
