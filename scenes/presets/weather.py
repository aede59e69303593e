"""Rain, snow and leaves. Each fills a `view`, or else falls from a line, or a square in 3D.

That line is centred on its entity. `width` is its length and `height` how far the slowest fall,
both in world units. `amount` multiplies how much falls.
"""

from collections.abc import Callable
from typing import NamedTuple

import pygame

import tuftfx as fx
from tuftfx.scenes.presets import textures
from tuftfx.scenes.presets.options import Color, PresetOptions, animated, check_positive

_DEFAULT_SIZES = {2: (640, 360), 3: (10, 6)}  # (width, height), by dims
_CRISP_SIZES = _DEFAULT_SIZES | {2: (320, 180)}
_MAX_ALIVE = 100_000
_MARGIN = 64  # pixels around a view: more than the longest streak, or a leaf's sway
STEEPEST_FLOOR = 55  # degrees, so that what settles does so on a ramp of 45


class Weather(NamedTuple):
    """One kind of weather.

    Attributes:
        describe: Gives its effect, in pixels.
        speed: Of the slowest fall, in pixels a second.
        spacing: The usual distance between two, in pixels.
        life_in_view: Seconds. It is long, so that few are seen to end in the air.
    """

    describe: Callable[[PresetOptions], fx.Effect]
    speed: float
    spacing: float
    life_in_view: float


def _weather_emitter(
    name: str,
    options: PresetOptions,
    amount: float,
    view: pygame.Rect | None,
    width: float | None,
    height: float | None,
) -> fx.Emitter:
    if options.crisp:
        from tuftfx.scenes.presets.pixel_art.weather import CRISP_WEATHER  # as in `crisp_form`

        weather = CRISP_WEATHER[name]
    else:
        weather = _SOFT_WEATHER[name]
    effect, gap = options.build(weather.describe), weather.spacing * options.unit
    amount = check_positive("amount", amount)
    if view is not None:
        if options.dims == 3:
            raise ValueError("view: a Rect is for a 2D world; in 3D, give a width and a height")
        if width is not None or height is not None:
            raise ValueError("view: it has its own size, so leave out width and height")
        fill = fx.Fill(
            view, amount / gap**2, outdoors=True, margin=_MARGIN * options.unit,
            max_count=_MAX_ALIVE,
        )  # fmt: skip
        # A pull against a drag, or over so long a life a wind would speed it up without limit.
        steady = effect.replace(life=weather.life_in_view, acceleration=effect.velocity, drag=1)
        return fx.Emitter(steady, fill)
    default = (_CRISP_SIZES if options.crisp else _DEFAULT_SIZES)[options.dims]
    width = default[0] if width is None else check_positive("width", width)
    height = default[1] if height is None else check_positive("height", height)
    life = 1.1 * height / (weather.speed * options.unit)
    # Seen through, a volume looks as dense as a plane when it is far emptier.
    depth = 1 if options.dims == 2 else max(width / (8 * gap), 1)
    alive = min(amount * width * height * depth / gap**2, _MAX_ALIVE)
    line = fx.BoxShape((width, 0, width)[: options.dims])
    return fx.Emitter(effect.replace(life=life), fx.Rate(alive / life), shape=line,
                      prewarm=min(life, 30))  # fmt: skip


def rain(
    *,
    scale: float = 1,
    color: Color = "#74a4e4",
    amount: float = 1,
    view: pygame.Rect | None = None,
    width: float | None = None,
    height: float | None = None,
    layer: str | int = "default",
    dims: int = 2,
    crisp: bool = False,
) -> fx.Emitter:
    """Slanting rain, which splashes on deflectors.

    It fills a `view`, such as the camera's Rect, wherever you move that, except under deflectors.
    Without one the fall is at least `height`, from a line of `width` that is centred on the entity.
    So with `Transform((320, 0))`, the defaults fill a picture of 640x360 pixels. If it is `crisp`,
    they are for one of 320x180.
    """
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    return _weather_emitter("rain", options, amount, view, width, height)


def _drop(options: PresetOptions) -> fx.Effect:
    splash = options.effect(
        life=(0.25, 0.4), speed=(55, 130), spread=58, lift=-600, size=(2, 3), end_size=1.2,
        color=options.fade({0.6: 0.9, 1: 0}), look=fx.Sprite("disc"), area=0, contact="die",
    )  # fmt: skip
    return options.effect(
        velocity=fx.between(options.vector(-66, -480), options.vector(-54, -570)), size=(1.6, 2.8),
        # Some are darker and some paler, so that it shows against a sky of its own colour.
        color=fx.between(options.tone(0.6, 0.8, dim=0.8), options.tone(2.6)),
        look=fx.OrientedSprite(textures.streak(), stretch=(1.8, 3)),
        contact="die", on_hit=fx.Child(splash, (2, 4)),
    )  # fmt: skip


def snow(
    *,
    scale: float = 1,
    color: Color = "white",
    amount: float = 1,
    view: pygame.Rect | None = None,
    width: float | None = None,
    height: float | None = None,
    layer: str | int = "default",
    dims: int = 2,
    crisp: bool = False,
) -> fx.Emitter:
    """Drifting snow, which lies on floors and ramps for a while.

    It fills a `view`, such as the camera's Rect, wherever you move that, except under deflectors.
    Without one the fall is at least `height`, from a line of `width` that is centred on the entity.
    So with `Transform((320, 0))`, the defaults fill a picture of 640x360 pixels. If it is `crisp`,
    they are for one of 320x180.
    """
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    return _weather_emitter("snow", options, amount, view, width, height)


def _flake(options: PresetOptions) -> fx.Effect:
    # A pull against a drag: each flake has its own drift, and a wind adds a steady one.
    drift = fx.between(options.vector(-14, -34, -14), options.vector(14, -62, 14))
    return options.effect(
        size=(10, 17), velocity=drift, acceleration=drift, drag=1, spin=(-70, 70),
        look=animated(textures.flakes(), 0),
        color=options.fade({0: 0, 0.02: 1, 0.9: 1, 1: 0}),
        contact="stick", slope_limit=STEEPEST_FLOOR,
    )  # fmt: skip


def leaves(
    *,
    scale: float = 1,
    color: Color = "#ff9424",
    amount: float = 1,
    view: pygame.Rect | None = None,
    width: float | None = None,
    height: float | None = None,
    layer: str | int = "default",
    dims: int = 2,
    crisp: bool = False,
) -> fx.Emitter:
    """Tumbling leaves, which settle on floors and ramps.

    It fills a `view`, such as the camera's Rect, wherever you move that, except under deflectors.
    Without one the fall is at least `height`, from a line of `width` that is centred on the entity.
    So with `Transform((320, 0))`, the defaults fill a picture of 640x360 pixels. If it is `crisp`,
    they are for one of 320x180.
    """
    options = PresetOptions.checked(scale, color, layer, dims, crisp)
    return _weather_emitter("leaves", options, amount, view, width, height)


def _leaf(options: PresetOptions) -> fx.Effect:
    tone = options.tone
    shades = fx.choice(tone(), tone(1.7), tone(0.45, dim=0.9), tone(0.8, dim=0.8))
    # A child at a hit goes along the normal, so in 2D a quarter turn from that lies on the slope.
    flat = fx.choice(*(turn + 90 * (options.dims == 2) for turn in (-12, 6, 172, 190)))
    fallen = options.effect(
        life=(2, 4), size=(16, 21), rotation=flat, aligned=True, area=0, deflectors=(),
        color=options.fade({0.7: 1, 1: 0}, fx.driven("parent_color")),
        look=fx.Sprite(textures.fallen_leaf()),
    )  # fmt: skip
    drift = fx.between(options.vector(-26, -36, -20), options.vector(26, -60, 20))
    return options.effect(
        size=(15, 24), velocity=drift, acceleration=drift, drag=1,
        rotation=(0, 360), spin=(-110, 110), sway=(8, 22), sway_frequency=(0.3, 0.5),
        color=options.fade({0: 0, 0.02: 1, 0.92: 1, 1: 0}, shades),
        look=animated(textures.tumbling_leaf(), (0.05, 0.1)),
        contact="die", slope_limit=STEEPEST_FLOOR, on_hit=fx.Child(fallen),
    )  # fmt: skip


_SOFT_WEATHER = {
    "rain": Weather(_drop, speed=480, spacing=27, life_in_view=20),
    "snow": Weather(_flake, speed=34, spacing=27, life_in_view=20),
    "leaves": Weather(_leaf, speed=36, spacing=50, life_in_view=30),
}
