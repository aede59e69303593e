"""Dust, confetti, magic and a trail: presets that show what a game's characters do."""

from typing import Any

import tuftfx as fx
from tuftfx.scenes.presets import textures
from tuftfx.scenes.presets.options import Color, PresetOptions, animated, by_chance

CONFETTI = fx.choice("#ff4d6d", "#ffb020", "#ffd93b", "#2fd07f", "#2fa8ff", "#a56bff", "#ff7ad9")


def dust(
    *, scale: float = 1, color: Color = "#dcc29c", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """One puff that rolls out along the ground, about 110 pixels wide, as from a landing."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("dust")
    return options.one_shot(options.build(_dust), 28)


def _dust(options: PresetOptions) -> fx.Effect:
    grit = options.effect(
        velocity=fx.between(options.vector(-80, 70, -80), options.vector(80, 150, 80)),
        life=(0.3, 0.5), lift=-560, size=(2, 3.5), end_size=1.5, color=options.tone(dim=0.72),
        look=fx.Sprite("disc"), deflectors=(),
    )  # fmt: skip
    return options.effect(
        life=(0.5, 0.95), lift=30, drag=4.5, rotation=(-40, 40), spin=(-50, 50), deflectors=(),
        velocity=fx.choice(*options.along_the_ground(195, 44)), jitter=48,
        size=fx.Curve({0: 10, 0.25: 24, 1: 36}, scale=(0.5, 1.15)), look=fx.Sprite(textures.puff()),
        color=options.fade({0: 0.85, 0.3: 0.5, 1: 0}), on_birth=fx.Child(grit, (0, 1)),
    )  # fmt: skip


def confetti(
    *, scale: float = 1, color: Color | None = None, layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """One pop of paper, about 170 pixels high, in shades of `color` or else in seven colours."""
    options = PresetOptions.checked(scale, "white" if color is None else color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("multicolored_confetti" if color is None else "confetti")
    paper = options.build(_multicolored_paper if color is None else _shaded_paper)
    return options.one_shot(paper, 130, direction=options.up)


def _multicolored_paper(options: PresetOptions) -> fx.Effect:
    return _paper(options, CONFETTI)


def _shaded_paper(options: PresetOptions) -> fx.Effect:
    tone = options.tone
    return _paper(options, fx.choice(tone(), tone(2), tone(4), tone(0.7, dim=0.8)))


def _paper(options: PresetOptions, shades: Any) -> fx.Effect:
    return options.effect(
        life=(2, 3.2), speed=(180, 700), spread=30, jitter=50, lift=-210, drag=(2.8, 4),
        size=(6, 10), rotation=(0, 360), spin=(-260, 260), bounce=0,
        color=options.fade({0.8: 1, 1: 0}, shades),
        look=animated(textures.paper(), (0.015, 0.04)),
    )  # fmt: skip


def magic(
    *, scale: float = 1, color: Color = "#9a5cff", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """An aura about 100 pixels wide. Its swirls go with their entity, and shed twinkling stars."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("magic")
    return fx.Emitter(options.build(_aura), fx.Rate(7), space="local")


def _aura(options: PresetOptions) -> fx.Effect:
    tone = options.tone
    star = options.effect(
        life=(1, 1.8), speed=(60, 140), spread=180, lift=70, drag=2.4, deflectors=(),
        size=fx.Curve(0, 16, 8, 24, 9, 18, 0, scale=(0.4, 1.2)), look=fx.Sprite(textures.glint()),
        color=fx.choice(tone(), tone(1.6), tone(2.6)),
    )  # fmt: skip
    return options.effect(
        life=(1.1, 1.4), size=fx.Curve({0: 30, 0.14: 66, 0.35: 58, 1: 108}, scale=(0.75, 1.1)),
        rotation=(0, 360), spin=(110, 200), area=0, deflectors=(),
        color=fx.Gradient({0: tone(12, 0), 0.1: tone(12), 0.24: tone(1.4), 0.65: tone(1, 0.8),
                           1: tone(0.8, 0)}),
        look=fx.Sprite(textures.glint_to_swirl(), playback="life"),
        attached=fx.Emitter(star, fx.Periodic((0.2, 0.6))),
    )  # fmt: skip


def trail(
    *, scale: float = 1, color: Color = "#14a0ff", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """A ribbon 16 pixels wide, with glitter, behind an entity for as long as it moves."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("trail")
    return fx.Emitter(options.build(_wake), fx.PerDistance(0.25 / options.unit))


def _wake(options: PresetOptions) -> fx.Effect:
    tone = options.tone
    glitter = options.effect(
        life=(0.4, 0.9), jitter=45, drag=2, size=fx.Curve(4, 17, 7, 13, 0, scale=(0.5, 1.1)),
        color=fx.choice(tone(), tone(2)), look=fx.Sprite(textures.glint()), deflectors=(),
    )  # fmt: skip
    return options.effect(
        life=0.55, size=fx.Curve({0: 0, 0.03: 12, 0.09: 18, 1: 1}), interactors=(), deflectors=(),
        color=options.fade({0.3: 1, 1: 0}, (255, 255, 255, options.color[3])),
        look=fx.Ribbon(textures.cored_band(tone(7), tone()), through="emitter"),
        attached=by_chance(glitter, 0.3, after=0.03),
    )  # fmt: skip
