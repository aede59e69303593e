"""A hit, a muzzle flash, a splash, debris, a pickup and a portal: the presets of an action game."""

from typing import Any

import tuftfx as fx
from tuftfx.scenes.presets import textures
from tuftfx.scenes.presets.options import Color, PresetOptions, animated

_GLOW = fx.Sprite(blend="add")
_UNMOVED: dict[str, Any] = {"interactors": (), "deflectors": ()}


def hit(
    *, scale: float = 1, color: Color = "#ffae1f", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """The flash of one blow, about 90 pixels wide, with streaks that fly the way it is aimed."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("hit")
    return options.one_shot(options.build(_impact), 1)


def _impact(options: PresetOptions) -> fx.Effect:
    tone = options.tone
    ring = options.effect(
        life=0.24, size=fx.Curve(14, 84, ease="out_cubic"), look=fx.Sprite(textures.shock_ring()),
        color=fx.Gradient(tone(3), tone(1, 0.6), tone(0.6, 0)), **_UNMOVED,
    )  # fmt: skip
    streak = options.effect(
        life=(0.18, 0.36), speed=(450, 1000), spread=40, drag=9, size=fx.Curve(7, 5, 0),
        look=fx.OrientedSprite("spark", stretch=7), **_UNMOVED,
        color=fx.Gradient(tone(4), tone(1.2), tone(0.6)),
    )  # fmt: skip
    star = options.effect(
        life=0.2, size=fx.Curve({0: 56, 0.2: 104, 0.55: 70, 1: 0}), rotation=(12, 12), spin=60,
        aligned=True, look=fx.Sprite(textures.burst_star()), **_UNMOVED,
        color=fx.Gradient(tone(1.6), tone(), tone(0.5)),
    )  # fmt: skip
    core = star.replace(size=fx.Curve({0: 44, 0.2: 72, 0.55: 40, 0.85: 0}), color=tone(24))
    counts = {ring: 1, streak: 11, star: 1, core: 1}
    return options.effect(
        life=0.22, size=130, look=_GLOW, color=tone(0.8, 0.5), end_color=tone(0.5, 0), **_UNMOVED,
        on_birth=[fx.Child(effect, count, aimed=True) for effect, count in counts.items()],
    )  # fmt: skip


def muzzle_flash(
    *, scale: float = 1, color: Color = "#ff9a1f", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """The flame of one shot, about 60 pixels long, from a muzzle along the way that it is aimed."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("muzzle_flash")
    return options.one_shot(options.build(_shot), 1)


def _shot(options: PresetOptions) -> fx.Effect:
    tone = options.tone
    wisp = options.effect(
        life=(0.35, 0.7), speed=(50, 300), spread=14, drag=7, lift=110, rotation=(-50, 50),
        size=fx.Curve(8, 26, ease="out_quad", scale=(0.6, 1.1)), look=fx.Sprite(textures.puff()),
        color=options.fade({0.05: 0, 0.2: 0.4, 1: 0}, (160, 158, 166, options.color[3])),
        deflectors=(),
    )  # fmt: skip
    spark = options.effect(
        life=(0.12, 0.28), speed=(350, 800), spread=17, drag=6, inherit=1, size=3, end_size=1,
        look=fx.OrientedSprite(textures.streak(), stretch=2), color=tone(3), end_color=tone(0.7),
        **_UNMOVED,
    )  # fmt: skip
    # In 3D only its heading can aim it, and the gun's own travel would turn that.
    in_3d = options.dims == 3
    flame = options.effect(
        life=0.1, size=fx.Curve({0: 50, 0.3: 68, 1: 46}), aspect=fx.Curve(1, 1, 0.3),
        look=fx.Sprite(textures.muzzle_flame(), pivot=(0.08, 0.5), face_velocity=in_3d),
        aligned=not in_3d, inherit=0 if in_3d else 1, **_UNMOVED,
        color=fx.Gradient(tone(1.4), tone(), tone(0.6, 0.5)),
    )  # fmt: skip
    core = flame.replace(size=fx.Curve({0: 34, 0.3: 44, 1: 12}), color=tone(20), end_color=tone(4))
    counts = {wisp: 5, spark: 6, flame: 1, core: 1}
    return options.effect(
        life=0.12, inherit=1, size=110, look=_GLOW, color=tone(1, 0.35), end_color=tone(0.5, 0),
        on_birth=[fx.Child(effect, count, aimed=True) for effect, count in counts.items()],
        **_UNMOVED,
    )  # fmt: skip


def splash(
    *, scale: float = 1, color: Color = "#3d9bf0", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """One splash of a liquid, upward, about 70 pixels high. Its drops break on deflectors."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("splash")
    return options.one_shot(options.build(_drop), 26, direction=options.up)


def _drop(options: PresetOptions) -> fx.Effect:
    tone, vector = options.tone, options.vector
    spray = options.effect(
        life=(0.15, 0.3), speed=(40, 110), spread=60, lift=-900, size=(2, 3.5), end_size=1,
        color=tone(1.6), look=fx.Sprite("disc"), area=0, contact="die",
    )  # fmt: skip
    jet = options.effect(
        life=(0.28, 0.42), inherit=(0.8, 1), drag=5, size=fx.Curve(13, 9, 0, scale=(0.7, 1)),
        look=fx.OrientedSprite(textures.jet(), stretch=60),
        color=fx.between(tone(0.8, 0.8), tone(2.4, 0.8)), opacity=fx.Curve(1, 1, 0),
        area=0, contact="die",
    )  # fmt: skip
    foam = options.effect(
        life=(0.35, 0.7), velocity=fx.between(vector(-210, 0, -210), vector(210, 26, 210)), drag=5,
        size=fx.Curve(12, 26, ease="out_cubic", scale=(0.6, 1.1)), aspect=0.55, **_UNMOVED,
        look=fx.Sprite(textures.puff()), color=fx.Gradient(tone(5), tone(2.5, 0.6), tone(1.5, 0)),
    )  # fmt: skip
    return options.effect(
        life=(0.55, 0.8), speed=(190, 410), spread=30, lift=-1000, area=0.1, contact="die",
        size=fx.Curve({0: 5, 0.3: 6, 0.8: 4, 1: 0}, scale=(0.5, 1.1)),
        look=fx.OrientedSprite("disc", stretch=2.2), color=fx.between(tone(0.9), tone(2.2)),
        on_birth=[fx.Child(jet), fx.Child(foam)], on_hit=fx.Child(spray, 2),
    )  # fmt: skip


def debris(
    *, scale: float = 1, color: Color = "#b08058", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """The chunks of something that breaks, thrown upward. They bounce and settle on deflectors."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("debris")
    return options.one_shot(options.build(_chunk), 14, direction=options.up)


def _chunk(options: PresetOptions) -> fx.Effect:
    tone = options.tone
    puff = options.effect(
        life=(0.35, 0.7), speed=(30, 170), drag=6, lift=60, rotation=(-40, 40), deflectors=(),
        size=fx.Curve(14, 36, ease="out_cubic", scale=(0.6, 1.1)), look=fx.Sprite(textures.puff()),
        color=options.fade({0: 0.45, 1: 0}, tone(1.6)),
    )  # fmt: skip
    shards = animated(textures.shards(), 0)
    crumb = options.effect(
        life=(0.5, 1.1), inherit=0.9, jitter=150, lift=-1000, bounce=0.3, area=0.2, look=shards,
        size=fx.Curve({0.7: 1, 1: 0}, scale=(2.5, 5)), color=tone(dim=0.85),
    )  # fmt: skip
    return options.effect(
        life=(1.3, 1.9), speed=(190, 400), spread=44, lift=-1000, bounce=(0.3, 0.5), area=0.1,
        drag=fx.Curve({0.3: 0.4, 0.7: 7}), size=fx.Curve({0.85: 1, 1: 0}, scale=(8, 19)),
        rotation=(0, 360), spin=fx.Curve({0.3: 1, 0.6: 0}, scale=(-600, 600)), look=shards,
        color=fx.between(tone(0.9, dim=0.85), tone(1.3)),
        on_birth=[fx.Child(puff, (0, 1)), fx.Child(crumb, (1, 2))],
    )  # fmt: skip


def pickup(
    *, scale: float = 1, color: Color = "#ffc21f", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """One ring of stars that drift up, about 90 pixels wide, as when a coin is collected."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("pickup")
    return options.one_shot(options.build(_halo), 1)


def _halo(options: PresetOptions) -> fx.Effect:
    tone, glint = options.tone, fx.Sprite(textures.glint())
    ring = options.effect(
        life=0.4, size=fx.Curve(10, 78, ease="out_cubic"), look=fx.Sprite(textures.shock_ring()),
        color=fx.Gradient(tone(3), tone(1, 0.7), tone(0.7, 0)), **_UNMOVED,
    )  # fmt: skip
    star = options.effect(
        life=(0.5, 0.75), speed=(280, 330), drag=7, lift=130, look=glint, deflectors=(),
        size=fx.Curve(8, 28, 16, 22, 0, scale=(0.7, 1.1)), **options.all_around,
        color=fx.Gradient(tone(2), tone(0.9), tone(0.6)),
    )  # fmt: skip
    mote = options.effect(
        life=(0.6, 1.05), speed=(30, 140), drag=5, lift=300, look=glint, deflectors=(),
        size=fx.Curve(0, 14, 6, 16, 6, 0, scale=(0.5, 1.1)), color=fx.choice(tone(0.8), tone(2)),
    )  # fmt: skip
    flash = options.effect(
        life=0.28, size=fx.Curve({0: 30, 0.25: 84, 1: 0}), look=glint, **_UNMOVED,
        color=fx.Gradient(tone(), tone(0.7)),
    )  # fmt: skip
    core = flash.replace(size=fx.Curve({0: 20, 0.25: 52, 0.9: 0}), color=tone(24))
    counts = {ring: 1, mote: 9, star: 8, flash: 1, core: 1}
    return options.effect(
        life=0.4, size=120, look=_GLOW, color=tone(0.8, 0.4), end_color=tone(0.6, 0), **_UNMOVED,
        on_birth=[fx.Child(effect, count) for effect, count in counts.items()],
    )  # fmt: skip


def portal(
    *, scale: float = 1, color: Color = "#22c8b4", layer: str | int = "default",
    dims: int = 2, crisp: bool = False,
) -> fx.Emitter:  # fmt: skip
    """A whirling hole about 100 pixels tall, which goes with its entity and draws motes in."""
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    if crisp:
        return options.crisp_form("portal")
    return fx.Emitter(options.build(_vortex), fx.Rate(2.5), space="local")


def _vortex(options: PresetOptions) -> fx.Effect:
    tone = options.tone
    mote = options.effect(
        life=(0.7, 1.1), spread=180, orbit_speed=-150, look=fx.Sprite(textures.glint()),
        orbit_radius=fx.Curve(1, 0.1, ease="in_quad", scale=(58, 78)), **_UNMOVED,
        size=fx.Curve(0, 16, 12, 0, scale=(0.5, 1.1)), color=fx.Gradient(tone(), tone(3), tone(9)),
    )  # fmt: skip
    return options.effect(
        life=1.2, size=fx.Curve({0: 118, 0.3: 112, 1: 108}), rotation=(0, 360), spin=-170,
        color=options.fade({0: 0, 0.25: 1, 0.7: 1, 1: 0}, (255, 255, 255, options.color[3])),
        look=fx.Sprite(textures.vortex(tone(0.5, dim=0.14), tone(), tone(9))),
        attached=fx.Emitter(mote, fx.Rate(7)), **_UNMOVED,
    )  # fmt: skip
