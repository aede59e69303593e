"""The crisp forms of dust, confetti, magic and a trail."""

from typing import Any

import tuftfx as fx
from tuftfx.scenes.presets.gameplay import CONFETTI
from tuftfx.scenes.presets.options import PresetOptions, by_chance
from tuftfx.scenes.presets.pixel_art import drawings, paintings
from tuftfx.scenes.presets.pixel_art.paintings import PUFF_FRAMES, PUFF_SIZES
from tuftfx.scenes.presets.pixel_art.palette import BASE, DEEP, GLINT, LIGHT, SHADE, TO_TINT
from tuftfx.scenes.presets.pixel_art.style import DISC, POINT, Style, looping, one_of


def dust(options: PresetOptions) -> fx.Emitter:
    return options.one_shot(options.build(_dust), 11)


def _dust(options: PresetOptions) -> fx.Effect:
    style, vector = Style(options), options.vector
    grit = style.plain(
        POINT, velocity=fx.between(vector(-45, 40, -45), vector(45, 85, 45)), life=(0.25, 0.4),
        lift=-380, color=style.any_of(SHADE, DEEP), deflectors=(),
    )  # fmt: skip
    ring = options.along_the_ground(115, 12)  # taken in turn, from one that goes to neither side
    return style.painted(
        paintings.dust_puffs, one_of(PUFF_SIZES, PUFF_FRAMES, 0.5, pivot=(0.5, 0.65)), life=0.5,
        velocity=fx.driven("burst_position", *ring[3:], *ring[:4]), jitter=30,
        lift=50, drag=6, deflectors=(),
        on_birth=fx.Child(grit, (0, 1)),
    )  # fmt: skip


def confetti(options: PresetOptions) -> fx.Emitter:
    return options.one_shot(options.build(_shaded_paper), 60, direction=options.up)


def multicolored_confetti(options: PresetOptions) -> fx.Emitter:
    return options.one_shot(options.build(_multicolored_paper), 60, direction=options.up)


def _shaded_paper(options: PresetOptions) -> fx.Effect:
    return _paper(options, Style(options).any_of(SHADE, BASE, BASE, LIGHT))


def _multicolored_paper(options: PresetOptions) -> fx.Effect:
    return _paper(options, CONFETTI)


def _paper(options: PresetOptions, shades: Any) -> fx.Effect:
    return Style(options, TO_TINT).drawn(
        drawings.paper, looping(8, (0.05, 0.11)), life=(1.2, 2.4), speed=(80, 270), spread=32,
        jitter=20, lift=-90, drag=(3, 4.2), bounce=0, color=shades,
        sway=fx.Curve({0.1: 0, 0.4: 1}, scale=(1, 3)), sway_frequency=(0.8, 1.5),
    )  # fmt: skip


def magic(options: PresetOptions) -> fx.Emitter:
    return fx.Emitter(options.build(_aura), fx.Rate(2.2), space="local")


def _aura(options: PresetOptions) -> fx.Effect:
    style = Style(options)
    star = style.drawn(
        drawings.twinkle, life=(0.45, 0.8), speed=(10, 30), spread=180, lift=50, drag=3,
        orbit_radius=(9, 13), deflectors=(),
    )  # fmt: skip
    mote = style.plain(
        POINT, life=(0.6, 1.1), speed=(5, 25), spread=180, lift=70, drag=3, deflectors=(),
        orbit_radius=(8, 13), color=style.steps(GLINT, LIGHT, BASE, BASE, SHADE),
    )  # fmt: skip
    return style.painted(
        paintings.swirl, life=0.9, area=0, deflectors=(),
        attached=[fx.Emitter(mote, fx.Rate(6)), fx.Emitter(star, fx.Periodic((0.4, 0.9)))],
    )  # fmt: skip


def trail(options: PresetOptions) -> fx.Emitter:
    return fx.Emitter(options.build(_wake), fx.PerDistance(1 / options.unit))


def _wake(options: PresetOptions) -> fx.Effect:
    style = Style(options)
    still: dict[str, Any] = {"interactors": (), "deflectors": ()}
    glitter = style.drawn(drawings.small_twinkle, life=(0.35, 0.7), jitter=30, drag=2, **still)
    core = style.plain(
        DISC, life=0.24, size=fx.Curve(4.4, 0.6), color=style.steps(GLINT, GLINT, LIGHT), **still
    )
    return style.plain(
        DISC, life=0.38, size=fx.Curve(6.4, 0.6), color=style.steps(BASE, BASE, BASE, SHADE),
        on_birth=fx.Child(core), attached=by_chance(glitter, 0.06, after=0.12), **still,
    )  # fmt: skip
