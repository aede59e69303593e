"""The crisp forms of a hit, a muzzle flash, a splash, debris, a pickup and a portal."""

from typing import Any

import tuftfx as fx
from tuftfx.scenes.presets.options import PresetOptions
from tuftfx.scenes.presets.pixel_art import drawings, paintings
from tuftfx.scenes.presets.pixel_art.paintings import PORTAL_FRAMES
from tuftfx.scenes.presets.pixel_art.palette import BASE, GLINT, LIGHT, SHADE
from tuftfx.scenes.presets.pixel_art.style import DISC, LINE, POINT, Style, one_of

_UNMOVED: dict[str, Any] = {"interactors": (), "deflectors": ()}
_PORTAL_LOOP = 0.6  # seconds


def _in_turn(*values: Any) -> Any:
    """A value that runs through these, from the first of a burst to its last."""
    return fx.driven("burst_position", *values)


def hit(options: PresetOptions) -> fx.Emitter:
    return options.one_shot(options.build(_impact), 1)


def _impact(options: PresetOptions) -> fx.Effect:
    style = Style(options)
    tail = style.plain(POINT, life=0.06, color=style.steps(BASE, SHADE), **_UNMOVED)
    streak = style.plain(
        LINE, life=(0.18, 0.32), speed=(130, 260), drag=8, orbit_radius=9, **options.fanned(32),
        color=style.steps(GLINT, LIGHT, BASE), **_UNMOVED,
        attached=fx.Emitter(tail, style.each_pixel()),
    )  # fmt: skip
    return style.painted(
        paintings.impact, life=0.22, on_birth=fx.Child(streak, 5, aimed=True), **_UNMOVED
    )


def muzzle_flash(options: PresetOptions) -> fx.Emitter:
    return options.one_shot(options.build(_shot), 1)


def _shot(options: PresetOptions) -> fx.Effect:
    """Its flames are rows of discs, which point any way with no image to turn."""
    style = Style(options)
    # Sorted by depth, the rim passes in front of the core, and must be bright itself.
    rim = style.steps(BASE, SHADE, SHADE) if options.dims == 2 else style.steps(LIGHT, LIGHT, BASE)
    core = style.steps(GLINT, GLINT, LIGHT)

    def flame(reach: tuple[float, float], *widths: float, **fields: Any) -> fx.Effect:
        size = fx.Curve(0.85, 1, 0.6, ease="step", scale=_in_turn(*widths))
        return style.plain(
            DISC, size=size, orbit_radius=_in_turn(*reach), speed=_in_turn(20, 60), inherit=1,
            **_UNMOVED, **fields,
        )  # fmt: skip

    wisp = style.drawn(
        drawings.wisp, life=(0.3, 0.5), speed=_in_turn(35, 130), spread=14, drag=7, lift=90,
        area=0.5, deflectors=(),
    )  # fmt: skip
    spark = style.plain(
        LINE, life=(0.1, 0.22), speed=(170, 320), spread=22, drag=6, inherit=1,
        color=style.steps(LIGHT, BASE, SHADE), **_UNMOVED,
    )  # fmt: skip
    prong = flame((3, 10), 3.4, 2.2, 1, life=0.07, color=style.steps(BASE, SHADE))
    counts = {
        wisp: 3, spark: 3, prong.replace(yaw=(-45, -45)): 8, prong.replace(yaw=(45, 45)): 8,
        flame((2, 17), 4, 9, 6, 3.4, 1, life=0.1, color=rim): 15,
        flame((2, 13), 2, 7, 4, 1.4, life=0.1, color=style.tone(LIGHT)): 12,
        flame((3, 10), 2, 5, 3, 1, life=0.08, color=core): 8,
    }  # fmt: skip
    return style.plain(
        DISC, life=0.03, size=3, inherit=1, color=style.tone(BASE), **_UNMOVED,
        on_birth=[fx.Child(effect, count, aimed=True) for effect, count in counts.items()],
    )  # fmt: skip


def splash(options: PresetOptions) -> fx.Emitter:
    return options.one_shot(options.build(_drop), 9, direction=options.up)


def _drop(options: PresetOptions) -> fx.Effect:
    """Each drop draws a jet out behind it, and the jets' thick roots merge into one body."""
    style, vector = Style(options), options.vector
    falling: dict[str, Any] = {"lift": -480, "area": 0, "contact": "die"}
    landing = style.drawn(
        drawings.drop_landing, {"playback": "life", "pivot": (0.5, 1)}, life=0.2, **_UNMOVED
    )

    def jet(root: float, life: float, color: Any) -> fx.Effect:
        size = fx.Curve(1, 0.85, 0.2, scale=_in_turn(root, 0.7 * root, 0.45 * root, 0.3 * root))
        lives = _in_turn(life, life, 0.7 * life)
        return style.plain(
            DISC, life=lives, inherit=_in_turn(0.2, 0.9), size=size, color=color, **falling
        )

    foam = style.plain(
        DISC, life=(0.35, 0.55), velocity=fx.between(vector(-80, 0, -80), vector(80, 0, 80)),
        drag=4, size=fx.Curve(3, 6, 5, 1), aspect=0.34, color=style.steps(GLINT, LIGHT, BASE, BASE),
        **_UNMOVED,
    )  # fmt: skip
    water = jet(6, 0.38, style.steps(BASE, BASE, BASE, SHADE))
    shine = jet(3.4, 0.24, style.steps(GLINT, LIGHT)).replace(inherit=_in_turn(0.2, 0.5))
    speeds = (165, 120, 148, 118, 105, 105, 118, 148, 120)  # from the middle out, and back
    return style.drawn(
        drawings.drop, life=(0.62, 0.75), speed=_in_turn(*((s, 1.1 * s) for s in speeds)),
        **options.fanned(40), **falling, on_hit=fx.Child(landing),
        on_birth=[fx.Child(water, 18), fx.Child(shine, 8), fx.Child(foam)],
    )  # fmt: skip


def debris(options: PresetOptions) -> fx.Emitter:
    return options.one_shot(options.build(_chunk), 9, direction=options.up)


def _chunk(options: PresetOptions) -> fx.Effect:
    style = Style(options)
    puff = style.plain(
        DISC, life=(0.12, 0.24), speed=(40, 90), drag=8, lift=40, deflectors=(),
        size=fx.Curve(1, 1, 0.6, scale=(6, 8)), color=style.steps(GLINT, LIGHT, LIGHT),
    )  # fmt: skip
    crumb = style.plain(
        POINT, life=(0.4, 0.9), inherit=0.85, jitter=60, lift=-480, bounce=0.3, area=0.2,
        color=style.any_of(SHADE, BASE),
    )  # fmt: skip
    blinking = fx.Curve({0: 1, 0.76: 0, 0.82: 1, 0.88: 0, 0.94: 1}, ease="step")
    return style.drawn(
        drawings.chunks, one_of(3, drawings.CHUNK_FRAMES, 1.6, pivot=(0.5, 1)), life=(1.1, 1.6),
        speed=(85, 160), lift=-480, drag=fx.Curve({0.3: 0.6, 0.6: 8}), area=0.1,
        bounce=(0.3, 0.5), **options.fanned(42), opacity=blinking,
        on_birth=[fx.Child(puff, (0, 1)), fx.Child(crumb)],
    )  # fmt: skip


def pickup(options: PresetOptions) -> fx.Emitter:
    return options.one_shot(options.build(_halo), 1)


def _halo(options: PresetOptions) -> fx.Effect:
    style = Style(options)
    star = style.drawn(
        drawings.twinkle, life=(0.4, 0.6), speed=(60, 70), drag=6, lift=60, deflectors=(),
        orbit_radius=7, **options.all_around,
    )  # fmt: skip
    mote = style.drawn(
        drawings.small_twinkle, life=(0.45, 0.7), spread=180, orbit_radius=(4, 9), drag=5,
        lift=170, deflectors=(),
    )  # fmt: skip
    return style.painted(
        paintings.halo, life=0.3, on_birth=fx.Child(star, 6), **_UNMOVED,
        attached=fx.Emitter(mote, fx.Bursts((0.15, 2), (0.25, 2))),
    )  # fmt: skip


def portal(options: PresetOptions) -> fx.Emitter:
    return fx.Emitter(options.build(_vortex), fx.Rate(1 / _PORTAL_LOOP), space="local")


def _vortex(options: PresetOptions) -> fx.Effect:
    style = Style(options)
    drawn_in: dict[str, Any] = {
        "spread": 180, "orbit_speed": -130, **_UNMOVED,
        "orbit_radius": fx.Curve(1, 0.2, ease="in_quad", scale=(18, 25)),
    }  # fmt: skip
    mote = style.plain(
        POINT, life=(0.6, 0.9), color=style.steps(SHADE, BASE, LIGHT, GLINT), **drawn_in
    )
    star = style.drawn(drawings.small_twinkle, life=(0.6, 0.9), **drawn_in)
    # Each loop outlives the birth of the next, so that no frame falls between the two.
    return style.painted(
        paintings.vortex, {"frame_time": _PORTAL_LOOP / PORTAL_FRAMES}, life=_PORTAL_LOOP + 0.04,
        attached=[fx.Emitter(mote, fx.Rate(16)), fx.Emitter(star, fx.Rate(3))], **_UNMOVED,
    )  # fmt: skip
