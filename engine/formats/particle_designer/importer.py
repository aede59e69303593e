"""Translates Particle Designer's model, which .pex and .plist files share, into an emitter.

Its units are ours: pixels, seconds and degrees. Each value is a base and a variance. Where the
engines differ, a .plist follows cocos2d-x, and a .pex follows Starling and 71squared's emitter.
"""

import math
from typing import Any, TypeAlias

from tuftfx.components.base import checks
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.generators import MAX_TIME, Bursts, Generator, Periodic, Rate
from tuftfx.components.shapes import RectangleShape
from tuftfx.components.texture import Texture
from tuftfx.components.variation import Vary
from tuftfx.formats.curve_fitting import direction_at, short_float
from tuftfx.formats.importers import importer
from tuftfx.formats.limits import MAX_IMPORTED_PARTICLES
from tuftfx.formats.particle_designer.colors import color_fields
from tuftfx.formats.particle_designer.look import sprite_of
from tuftfx.formats.particle_designer.settings import Settings
from tuftfx.formats.particle_designer.variances import non_negative, varied, varying
from tuftfx.formats.source_file import SourceFile

_EffectFields: TypeAlias = dict[str, Any]

_EDITOR_STEP = 1 / 60
_MIN_LIFE = 1e-3  # below this, any rate refills every free slot in each step
_SAME_AS_START = -1  # as an end size or radius, and only in cocos2d
_SHORT_DURATION = 1  # second: in a longer one, a frame more or less does not show
_GRAVITY_MODE, _RADIUS_MODE = 0, 1
_POSITION_GROUPED = 2  # cocos2d's position type "grouped"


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
    is_radial = settings.number("emitterType", _GRAVITY_MODE, checks.integer(0, 1)) == _RADIUS_MODE
    is_flipped = settings.number("yCoordFlipped", -1 if settings.is_starling else 1) < 0
    # In gravity mode, cocos2d flips by moving each particle against its velocity, in x as in y.
    is_reversed = is_flipped and y_up is None and settings.is_cocos and not is_radial
    if y_up is None:
        y_up = is_reversed or not is_flipped
    # Ours is y down. Mirroring turns every angle of motion, but not a sprite's own, the other way.
    y_sign = -1 if y_up else 1
    if is_radial:
        motion = _radius_mode(settings, y_sign)
    else:
        motion = _gravity_mode(settings, y_sign, is_reversed)
    fields = motion | _appearance(settings, texture)
    # An orbit starts opposite its angle.
    direction = direction_at(y_sign * settings.number("angle") + 180 * (is_radial or is_reversed))
    # Even with no variance, as a burst of an effect that has no yaw goes every way.
    yaw = Vary(0.0, short_float(abs(settings.number("angleVariance"))))
    life = non_negative(settings, "particleLifespan")
    capacity = int(settings.number("maxParticles", 0, _particle_count))
    if not capacity:
        settings.note("maxParticles", "it draws nothing: it has no particles", is_mistake=True)
    generator, duration = _schedule(settings, capacity)
    extent = [2 * abs(settings.number(f"sourcePositionVariance{axis}")) for axis in "xy"]
    is_grouped = settings.number("positionType") == _POSITION_GROUPED
    # A .pex's orbits are about where the emitter is now, and cocos2d's about where it was.
    is_local = is_grouped or (is_radial and not settings.is_cocos)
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
    lasts = None if duration < 0 else _emitting_time(settings, short_float(duration))
    if life >= _MIN_LIFE:
        return Rate(capacity / short_float(life)), lasts
    return (Bursts((0, capacity)) if lasts == _EDITOR_STEP else Periodic(0, capacity)), lasts


def _emitting_time(settings: Settings, duration: float) -> float:
    """The engines give birth for whole frames, so a short duration gains up to one.

    Starling stops once the time is used up, and the others once it has been passed.
    """
    if duration >= _SHORT_DURATION:
        return duration
    frames = round(duration / _EDITOR_STEP, 3)
    whole = max(math.ceil(frames), 1) if settings.is_starling else math.floor(frames) + 1
    return whole * _EDITOR_STEP


def _gravity_mode(settings: Settings, y_sign: int, is_reversed: bool) -> _EffectFields:
    sign = -1 if is_reversed else 1
    x, y = settings.number("gravityx"), settings.number("gravityy")
    gravity = (short_float(sign * x), short_float(sign * y_sign * y))
    is_aligned = settings.number("rotationIsDir")
    return {
        "speed": varying(settings, "speed"),
        "acceleration": gravity if any(gravity) else None,
        "radial_acceleration": varying(
            settings, "radialAcceleration", "radialAccelVariance", sign=sign
        ),
        "tangential_acceleration": varying(
            settings, "tangentialAcceleration", "tangentialAccelVariance", sign=sign * y_sign
        ),
    } | (_aligned_rotation(settings, 180 * is_reversed) if is_aligned else _rotation(settings))


def _radius_mode(settings: Settings, y_sign: int) -> _EffectFields:
    is_steady = settings.is_cocos and settings.number("minRadius") == _SAME_AS_START
    return {
        "orbit_radius": varying(settings, "maxRadius"),
        "end_orbit_radius": None if is_steady else varying(settings, "minRadius"),
        "orbit_speed": varying(settings, "rotatePerSecond", sign=y_sign),
    } | _rotation(settings)


def _rotation(settings: Settings) -> _EffectFields:
    start, end = varying(settings, "rotationStart"), varying(settings, "rotationEnd")
    is_steady = start == end and not isinstance(start, Vary)
    return {"rotation": start, "end_rotation": None if is_steady else end}


def _aligned_rotation(settings: Settings, start: float) -> _EffectFields:
    """The direction replaces the start angle, and the particle still turns by end less start."""
    turn = settings.number("rotationEnd") - settings.number("rotationStart")
    variances = [settings.number(f"rotation{end}Variance") for end in ("Start", "End")]
    if all(variances):
        settings.note("rotationIsDir", "the variances of both rotations are merged into one")
    end = varied(start + turn, math.hypot(*variances))
    return {"rotation": start, "end_rotation": None if end == start else end, "aligned": True}


def _appearance(settings: Settings, texture: Texture | None) -> _EffectFields:
    if settings.is_cocos:
        is_steady = settings.number("finishParticleSize") == _SAME_AS_START
    else:
        is_steady = "finishParticleSize" not in settings
    return {
        "size": non_negative(settings, "startParticleSize"),
        "end_size": None if is_steady else non_negative(settings, "finishParticleSize"),
        "look": sprite_of(settings, texture),
    } | color_fields(settings)
