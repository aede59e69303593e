"""The crisp forms of fire, smoke, an explosion and sparks."""

import tuftfx as fx
from tuftfx.scenes.presets.options import PresetOptions, by_chance
from tuftfx.scenes.presets.pixel_art import paintings
from tuftfx.scenes.presets.pixel_art.paintings import PUFF_FRAMES, PUFF_SIZES
from tuftfx.scenes.presets.pixel_art.palette import BASE, DEEP, GLINT, LIGHT, SHADE
from tuftfx.scenes.presets.pixel_art.style import DISC, LINE, POINT, Style, one_of


def fire(options: PresetOptions) -> fx.Emitter:
    flame, hearth = options.build(_flame), fx.SphereShape(2.9 * options.unit)
    return fx.Emitter(flame, fx.Rate(50), shape=hearth, direction=options.up, space="local")


def _flame(options: PresetOptions) -> fx.Effect:
    style = Style(options)
    ember = style.plain(
        POINT, life=(0.5, 1), inherit=0.9, jitter=18, lift=14, drag=0.7,
        color=style.steps(LIGHT, BASE, BASE, SHADE, DEEP),
    )  # fmt: skip
    return style.painted(
        paintings.tongue, life=(0.5, 0.85), speed=(0, 6), spread=30, lift=62, area=0.3,
        deflectors=(), attached=by_chance(ember, 0.14, after=0.4),
    )  # fmt: skip


def smoke(options: PresetOptions) -> fx.Emitter:
    vent, gapless = fx.SphereShape(1.5 * options.unit), fx.PerDistance(0.2 / options.unit)
    return fx.Emitter(options.build(_plume), fx.Rate(10), gapless, shape=vent, direction=options.up)


def _plume(options: PresetOptions) -> fx.Effect:
    return Style(options).painted(
        paintings.smoke_puffs, one_of(PUFF_SIZES, PUFF_FRAMES, 2.2), life=2.2,
        speed=(20, 28), spread=14, jitter=3, lift=8, drag=0.45, bounce=0.1,
    )  # fmt: skip


def explosion(options: PresetOptions) -> fx.Emitter:
    return options.one_shot(options.build(_blast), 1)


def _blast(options: PresetOptions) -> fx.Effect:
    style = Style(options)
    around = options.all_around | {"spread": 14}
    fumes = style.painted(
        paintings.fumes, one_of(PUFF_SIZES, PUFF_FRAMES, 0.95), life=0.95,
        speed=(30, 105), lift=55, drag=5, bounce=0, **around,
    )  # fmt: skip
    fireball = style.painted(
        paintings.fireballs, one_of(PUFF_SIZES, PUFF_FRAMES, 0.45), life=0.45,
        speed=(100, 170), lift=60, drag=9, bounce=0, **around,
    )  # fmt: skip
    heart = style.painted(
        paintings.fireballs, one_of(PUFF_SIZES - 1, PUFF_FRAMES, 0.58), life=0.58,
        speed=(15, 50), lift=70, drag=7, bounce=0, **around,
    )  # fmt: skip
    flash = style.painted(paintings.blast, life=0.26, area=0)
    shrapnel = _spark(options).replace(speed=(150, 270), drag=3, **around)
    counts = {fumes: 11, shrapnel: 12, fireball: 5 * options.dims, heart: 4, flash: 1}
    return style.plain(
        DISC, life=0.04, size=15, color=style.tone(GLINT),
        on_birth=[fx.Child(effect, count) for effect, count in counts.items()],
    )  # fmt: skip


def sparks(options: PresetOptions) -> fx.Emitter:
    return options.one_shot(options.build(_spark), 22, direction=options.up)


def _spark(options: PresetOptions) -> fx.Effect:
    style = Style(options)
    tail = style.plain(POINT, life=0.09, area=0, deflectors=(), color=style.steps(BASE, SHADE))
    return style.plain(
        LINE, life=(0.3, 0.85), speed=(70, 195), spread=62, lift=-330, drag=1.2, bounce=0.5,
        area=0.3, color=style.steps(GLINT, LIGHT, LIGHT, BASE, SHADE),
        attached=fx.Emitter(tail, style.each_pixel(), duration=0.35),
    )  # fmt: skip
