"""The presets of things that burn: fire, smoke, an explosion and sparks.

Added light is invisible on white, so each has an alpha-blended body, and adds only its glow.
"""

import tuftfx as fx
from tuftfx.scenes.presets import textures
from tuftfx.scenes.presets.options import Color, PresetOptions, animated, by_chance

_GLOW = fx.Sprite(blend="add")


def fire(
    *, scale: float = 1, color: Color = "#ff7a14", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """A camp fire about 90 pixels tall. Its flames go with their entity, and shed embers."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("fire")
    hearth = fx.SphereShape(10 * options.unit)
    flame = options.build(_flame)
    return fx.Emitter(flame, fx.Rate(95), shape=hearth, direction=options.up, space="local")


def _flame(options: PresetOptions) -> fx.Effect:
    """The whole flame as one effect, which gives off its own glow and embers.

    The young are drawn last: they are the pale core, and grow into the red tongues behind it.
    """
    tone = options.tone
    # Sorted by depth, outer flames pass in front of inner ones, and must let them show.
    middle, outer = (tone(2.2, 0.65), 0.6) if options.dims == 2 else (tone(4.5, 0.7), 0.28)
    glow = options.effect(
        life=0.035, size=(130, 170), area=0, look=_GLOW, color=tone(0.8, 0.075), deflectors=()
    )
    ember = options.effect(
        life=(0.7, 1.5), inherit=0.9, jitter=50, lift=35, drag=0.7, size=(2, 3.5), end_size=1.2,
        color=fx.Gradient(tone(3), tone(1.4), tone(0.7), tone(0.4, 0)), look=fx.Sprite("disc"),
    )  # fmt: skip
    return options.effect(
        life=(0.6, 1.05), speed=(2, 22), spread=24, lift=135, area=0.5, rotation=(-9, 9),
        size=fx.Curve({0: 12, 0.16: 22, 0.36: 40, 0.72: 23, 1: 6}, scale=(0.7, 1.1)),
        color=fx.Gradient({0: tone(14, 0), 0.04: tone(12, 0.6), 0.14: tone(6, 0.6),
                           0.26: middle, 0.42: tone(1, outer), 0.7: tone(0.5, outer),
                           1: tone(0.25, 0, dim=0.85)}),
        look=animated(textures.flame_frames(), (0.014, 0.024)), deflectors=(),
        attached=[by_chance(glow, 1, after=0.35).replace(space="local"),
                  by_chance(ember, 0.14, after=0.4)],
    )  # fmt: skip


def smoke(
    *, scale: float = 1, color: Color = "#9a9ca6", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """A plume about 160 pixels tall, which leans with the world's wind."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("smoke")
    vent = fx.SphereShape(4 * options.unit)
    gapless = fx.PerDistance(0.1 / options.unit)  # behind something that moves
    return fx.Emitter(options.build(_plume), fx.Rate(16), gapless, shape=vent, direction=options.up)


def _plume(options: PresetOptions) -> fx.Effect:
    return options.effect(
        life=(2.4, 3.4), speed=(48, 66), spread=10, jitter=7, lift=18, drag=0.45, bounce=0.1,
        size=fx.Curve({0: 12, 0.2: 32, 1: 78}, scale=(0.7, 1.15)),
        rotation=(-50, 50), spin=(-22, 22), look=fx.Sprite(textures.puff()),
        color=options.fade(
            {0: 0, 0.05: 0.8, 0.35: 0.5, 0.7: 0.17, 1: 0},
            fx.between(options.tone(dim=0.72), options.tone()),
        ),
    )  # fmt: skip


def explosion(
    *, scale: float = 1, color: Color = "#ff7a14", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """One blast about 200 pixels wide: a flash, a ring, a fireball, sparks, and then smoke."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("explosion")
    return options.one_shot(options.build(_blast), 1)


def _blast(options: PresetOptions) -> fx.Effect:
    tone = options.tone
    around = options.all_around | {"spread": 8} if options.dims == 2 else {}
    soot = fx.between((70, 64, 72, options.color[3]), (128, 120, 126, options.color[3]))
    fumes = options.effect(
        life=(0.9, 1.7), speed=(30, 300), lift=70, drag=4.5, rotation=(-50, 50), spin=(-30, 30),
        size=fx.Curve({0: 12, 0.2: 50, 1: 72}, scale=(0.7, 1.1)), bounce=0,
        color=options.fade({0.12: 0, 0.3: 0.75, 0.5: 0.45, 1: 0}, soot),
        look=fx.Sprite(textures.puff()), **around,
    )  # fmt: skip
    fireball = options.effect(
        life=(0.4, 0.75), speed=(60, 350), lift=90, drag=6, rotation=(-50, 50), spin=(-60, 60),
        size=fx.Curve({0: 36, 0.2: 56, 1: 64}, scale=(0.65, 1.1)), bounce=0,
        color=fx.Gradient(
            {0: tone(4), 0.2: tone(1.6), 0.42: tone(0.85, 0.95), 0.68: tone(0.45, 0.6, dim=0.62),
             1: tone(0.6, 0, dim=0.25)}
        ),
        look=fx.Sprite(textures.puff()), **around,
    )  # fmt: skip
    heart = options.effect(
        life=(0.25, 0.5), speed=(20, 170 if options.dims == 2 else 330), lift=90, drag=6,
        rotation=(0, 360), bounce=0,
        size=fx.Curve({0: 24, 0.25: 54, 1: 16}, scale=(0.7, 1.1)),
        color=fx.Gradient(tone(20), tone(10, 0.9), tone(4, 0.7), tone(1.5, 0)),
    )  # fmt: skip
    ring = options.effect(
        life=0.35, size=fx.Curve({0: 20, 0.25: 130, 0.6: 195, 1: 225}), area=0,
        color=fx.Gradient(tone(3, 0.9), tone(1.5, 0.3), tone(1, 0)),
        look=fx.Sprite(textures.shock_ring()),
    )  # fmt: skip
    shrapnel = _spark(options).replace(speed=(260, 560), drag=2.8, **around)
    hearts = 10 if options.dims == 2 else 20
    counts = {ring: 1, fumes: 26, shrapnel: 28, fireball: 12 * options.dims, heart: hearts}
    return options.effect(
        life=0.45, size=fx.Curve({0: 120, 0.15: 280, 1: 240}), area=0, look=_GLOW,
        color=fx.Gradient({0: tone(1.5, 0.8), 0.3: tone(0.8, 0.35), 1: tone(0.6, 0)}),
        on_birth=[fx.Child(effect, count) for effect, count in counts.items()],
    )  # fmt: skip


def sparks(
    *, scale: float = 1, color: Color = "#ff9a1f", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """One spray of sparks, upward, which bounce off deflectors."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("sparks")
    return options.one_shot(options.build(_spark), 40, direction=options.up)


def _spark(options: PresetOptions) -> fx.Effect:
    tone = options.tone
    tail = options.effect(
        life=0.2, size=3.4, end_size=0.6, area=0, deflectors=(),
        color=fx.Gradient(tone(1.4), tone(0.7, 0.8), tone(0.4, 0)),
        look=fx.Ribbon(textures.band(), through="emitter"),
    )  # fmt: skip
    glow = options.effect(
        life=0.12, size=20, area=0, color=tone(0.8, 0.1), end_color=tone(0.5, 0), look=_GLOW,
        deflectors=(),
    )  # fmt: skip
    return options.effect(
        life=(0.35, 1), speed=(110, 380), spread=65, lift=-520, drag=1.2, bounce=0.45, area=0.3,
        size=fx.Curve({0: 5, 0.7: 4, 1: 1.5}), look=fx.OrientedSprite(stretch=1.5),
        color=fx.Gradient(tone(12), tone(6), tone(2), tone(0.6)),
        attached=[fx.Emitter(glow, fx.Rate(30)), fx.Emitter(tail, fx.Rate(60))],
    )  # fmt: skip
