"""Translates Particle Designer's model, which .pex and .plist files share, into an emitter.

Its units are ours: pixels, seconds and degrees. Each value is a base and a variance.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from tuftfx.components.base import checks
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.generators import MAX_TIME, Bursts, Generator, Periodic, Rate
from tuftfx.components.looks import BLEND_FACTORS, Sprite
from tuftfx.components.shapes import RectangleShape
from tuftfx.components.texture import Texture
from tuftfx.components.variation import Vary
from tuftfx.formats.importers import importer
from tuftfx.formats.limits import MAX_IMPORTED_PARTICLES
from tuftfx.formats.particle_designer.settings import Settings
from tuftfx.formats.source_file import SourceFile

_EffectFields: TypeAlias = dict[str, Any]

_EDITOR_STEP = 1 / 60
_MIN_LIFE = 1e-3  # below this, any rate refills every free slot in each step
_SAME_AS_START = -1
_GRAVITY_MODE, _RADIUS_MODE = 0, 1
_POSITION_GROUPED = 2  # cocos2d's position type "grouped"
_CHANNELS = ("Red", "Green", "Blue", "Alpha")
_FACTORS = {number: name for name, number in BLEND_FACTORS.items()}
_NAMED_BLENDS = {
    ("one", "one_minus_src_alpha"): "alpha",
    ("src_alpha", "one_minus_src_alpha"): "alpha",
    ("src_alpha", "one"): "add",
}


@importer(
    "Particle Designer",
    ".pex",
    ".plist",
    marker="(?i)particleEmitterConfig|maxParticles|particleLifespan",
    magic=("<", "bplist"),
)
def read_particle_designer(
    file: SourceFile, data: bytes, *, y_up: bool | None = None, texture: Texture | None = None
) -> Emitter:
    """The emitter that a .pex or .plist file describes. The options are `load_effect`'s."""
    settings = Settings(file, data)
    _check_is_effect(settings)
    if y_up is None:
        y_up = settings.number("yCoordFlipped", 1 if settings.is_plist else -1) >= 0
    is_radial = settings.number("emitterType", _GRAVITY_MODE, checks.integer(0, 1)) == _RADIUS_MODE
    # Ours is y down. Mirroring turns every angle of motion, but not a sprite's own, the other way.
    y_sign = -1 if y_up else 1
    motion = (_radius_mode if is_radial else _gravity_mode)(settings, y_sign)
    fields = motion | _appearance(settings, texture)
    # An orbit starts opposite its angle.
    direction = _direction(y_sign * settings.number("angle") + (180 if is_radial else 0))
    # Even with no variance, as a burst of an effect that has no yaw goes every way.
    yaw = Vary(0.0, _short_float(abs(settings.number("angleVariance"))))
    life = _varying(settings, "particleLifespan", minimum=0)
    capacity = int(settings.number("maxParticles", 0, _particle_count))
    generator, duration = _schedule(settings, capacity)
    extent = [2 * abs(settings.number(f"sourcePositionVariance{axis}")) for axis in "xy"]
    is_local = settings.number("positionType") == _POSITION_GROUPED
    file.finish()
    return Emitter(
        Effect(life=life, yaw=yaw, weight=0, **fields),  # it has a gravity of its own
        generator,
        shape=RectangleShape(extent) if any(extent) and not is_radial else None,
        direction=direction,
        capacity=capacity,
        duration=duration,
        space="local" if is_local else "world",
    )


def _check_is_effect(settings: Settings) -> None:
    if "frames" in settings and "maxParticles" not in settings:
        settings.file.stop("it is a sprite sheet's list of frames, not a particle effect")
    for key in ("maxParticles", "particleLifespan"):
        if key not in settings:
            settings.file.stop(f"it is not a particle effect: it has no {key}")


def _particle_count(value: float) -> float:
    if 0 <= checks.number(value) <= MAX_IMPORTED_PARTICLES:
        return value
    raise ValueError(f"must be from 0 to the limit of {MAX_IMPORTED_PARTICLES:,}, not {value:g}")


def _duration(value: object) -> float:
    """Check a duration. Besides -1, files say "endless" with the largest float or with infinity."""
    return -1 if isinstance(value, float) and value >= MAX_TIME else checks.number(value)


def _schedule(settings: Settings, capacity: int) -> tuple[Generator, float | None]:
    """The emitter's generator and duration, which keep about `capacity` particles alive."""
    life, duration = settings.number("particleLifespan"), settings.number("duration", -1, _duration)
    lasts = None if duration < 0 else max(_short_float(duration), _EDITOR_STEP)
    if life >= _MIN_LIFE:
        return Rate(capacity / _short_float(life)), lasts
    return (Bursts((0, capacity)) if lasts == _EDITOR_STEP else Periodic(0, capacity)), lasts


def _gravity_mode(settings: Settings, y_sign: int) -> _EffectFields:
    x, y = settings.number("gravityx"), settings.number("gravityy")
    gravity = (_short_float(x), _short_float(y_sign * y))
    return {
        "speed": _varying(settings, "speed"),
        "acceleration": gravity if any(gravity) else None,
        "radial_acceleration": _varying(settings, "radialAcceleration", "radialAccelVariance"),
        "tangential_acceleration": _varying(
            settings, "tangentialAcceleration", "tangentialAccelVariance", sign=y_sign
        ),
    } | _rotation(settings, aligned=bool(settings.number("rotationIsDir")))


def _radius_mode(settings: Settings, y_sign: int) -> _EffectFields:
    is_steady = settings.number("minRadius") == _SAME_AS_START
    return {
        "orbit_radius": _varying(settings, "maxRadius"),
        "end_orbit_radius": None if is_steady else _varying(settings, "minRadius"),
        "orbit_speed": _varying(settings, "rotatePerSecond", sign=y_sign),
    } | _rotation(settings, aligned=False)


def _direction(degrees: float) -> tuple[float, float]:
    """A unit vector, rounded so that straight up is (0, -1) and not nearly that."""
    angle = math.radians(_short_float(degrees))
    return round(math.cos(angle), 15) + 0.0, round(math.sin(angle), 15) + 0.0


def _rotation(settings: Settings, *, aligned: bool) -> _EffectFields:
    start, end = _varying(settings, "rotationStart"), _varying(settings, "rotationEnd")
    is_steady = start == end and not isinstance(start, Vary)
    return {"rotation": start, "end_rotation": None if is_steady else end, "aligned": aligned}


def _appearance(settings: Settings, texture: Texture | None) -> _EffectFields:
    factors = (_blend_factor(settings, "Source", 1), _blend_factor(settings, "Destination", 771))
    image = texture or settings.texture()
    # cocos2d and Particle Designer draw every image on a square. Starling keeps its shape.
    if image and not texture and (settings.is_plist or "yCoordFlipped" in settings):
        image = _squared(image)
    is_steady = settings.number("finishParticleSize", _SAME_AS_START) == _SAME_AS_START
    has_end_color = any(f"finishColor{channel}" in settings for channel in _CHANNELS)
    return {
        "size": _varying(settings, "startParticleSize", minimum=0),
        "end_size": None if is_steady else _varying(settings, "finishParticleSize", minimum=0),
        "color": _color(settings, "startColor"),
        "end_color": _color(settings, "finishColor") if has_end_color else None,
        "look": Sprite(image or "soft", blend=_NAMED_BLENDS.get(factors, factors)),
    }


def _blend_factor(settings: Settings, side: str, default: int) -> str:
    def check(value: float) -> float:
        if checks.number(value) not in _FACTORS:
            raise ValueError(f"{value:g} is not an OpenGL blend factor")
        return value

    return _FACTORS[int(settings.number(f"blendFunc{side}", default, check))]


def _squared(texture: Texture) -> Texture:
    from PIL import Image

    height, width = texture.pixels.shape[:2]
    if height == width:
        return texture
    side = min(max(height, width), 1024)
    image = Image.fromarray(texture.pixels).resize((side, side), Image.Resampling.BILINEAR)
    return Texture(np.asarray(image), texture.name)


def _color(settings: Settings, key: str) -> tuple[int, ...] | Vary:
    means = [255 * settings.number(key + channel, 1) for channel in _CHANNELS]
    variances = [255 * abs(settings.number(f"{key}Variance{channel}")) for channel in _CHANNELS]
    color = tuple(round(min(max(mean, 0), 255)) for mean in means)
    spread = tuple(float(round(variance)) for variance in variances)
    return Vary(color, spread) if any(spread) else color


def _varying(
    settings: Settings, key: str, variance_key: str = "", *, sign: int = 1, minimum: float = -np.inf
) -> float | tuple[float, float] | Vary:
    """A setting and its variance, as the value of a field. `sign` multiplies the setting."""
    mean = _short_float(sign * settings.number(key))
    variance = _short_float(abs(settings.number(variance_key or f"{key}Variance")))
    if mean < minimum:
        return (minimum, max(mean + variance, minimum))
    return Vary(mean, variance) if variance else mean


def _short_float(number: float) -> float:
    """The shortest decimal for a float32, as editors save 0.99 as 0.9900000095367432."""
    return float(str(np.float32(number))) + 0.0
