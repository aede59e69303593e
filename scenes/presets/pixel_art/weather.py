"""The crisp forms of rain, snow and leaves."""

import tuftfx as fx
from tuftfx.scenes.presets.options import PresetOptions
from tuftfx.scenes.presets.pixel_art import drawings
from tuftfx.scenes.presets.pixel_art.palette import BASE, LIGHT, SHADE, TO_TINT
from tuftfx.scenes.presets.pixel_art.style import LINE, Style, looping
from tuftfx.scenes.presets.weather import STEEPEST_FLOOR, Weather

_STANDING = (0.5, 1)


def _drop(options: PresetOptions) -> fx.Effect:
    style, vector = Style(options), options.vector
    landing = style.drawn(
        drawings.drop_landing, {"playback": "life", "pivot": _STANDING}, life=(0.16, 0.24),
        interactors=(), deflectors=(),
    )  # fmt: skip
    return style.plain(
        LINE, velocity=fx.between(vector(-70, -290), vector(-85, -380)),
        color=style.any_of(SHADE, BASE, LIGHT), contact="die", on_hit=fx.Child(landing, (0, 1)),
    )  # fmt: skip


def _flake(options: PresetOptions) -> fx.Effect:
    drift = fx.between(options.vector(-7, -24, -7), options.vector(7, -38, 7))
    mostly_small = fx.choice(*range(8), weights=(6, 4, 3, 4, 2, 2, 2, 0.6))
    return Style(options).drawn(
        drawings.flakes, {"start_frame": mostly_small}, velocity=drift, acceleration=drift, drag=1,
        sway=(1, 4), sway_frequency=(0.2, 0.5), contact="stick", slope_limit=STEEPEST_FLOOR,
    )  # fmt: skip


def _leaf(options: PresetOptions) -> fx.Effect:
    style, tinted = Style(options), Style(options, TO_TINT)
    fallen = tinted.drawn(
        drawings.fallen_leaf, looping(3, 0, pivot=_STANDING), life=(2, 4), area=0, deflectors=(),
        color=fx.driven("parent_color"),
    )  # fmt: skip
    drift = fx.between(options.vector(-13, -18, -10), options.vector(13, -30, 10))
    return tinted.drawn(
        drawings.tumbling_leaf, looping(8, (0.11, 0.2)), velocity=drift, acceleration=drift, drag=1,
        sway=(4, 11), sway_frequency=(0.3, 0.5), color=style.any_of(SHADE, BASE, BASE, LIGHT),
        contact="die", slope_limit=STEEPEST_FLOOR, on_hit=fx.Child(fallen),
    )  # fmt: skip


CRISP_WEATHER = {
    "rain": Weather(_drop, speed=290, spacing=20, life_in_view=20),
    "snow": Weather(_flake, speed=24, spacing=18, life_in_view=20),
    "leaves": Weather(_leaf, speed=18, spacing=32, life_in_view=30),
}
