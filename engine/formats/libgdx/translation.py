"""Translates the emitters of a .p file, by the rules of libGDX's ParticleEmitter.java.

Its angles turn from +X toward +Y, and its y is up, so `y_sign` multiplies both angles and y.
"""

from typing import Any, TypeAlias

from tuftfx.components.composite import Composite, EmitterOrComposite
from tuftfx.components.curves import curves_in
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.variation import Vary
from tuftfx.formats.curve_fitting import direction_at, number_or_range
from tuftfx.formats.importers import Textures
from tuftfx.formats.io import disk
from tuftfx.formats.libgdx.look import look_fields
from tuftfx.formats.libgdx.placement import placement_of
from tuftfx.formats.libgdx.sections import Sections, emitters_in
from tuftfx.formats.libgdx.timing import Timing
from tuftfx.formats.libgdx.values import PAIR_COUNT, Scaled, over_life, scaled_value, value_at
from tuftfx.formats.scene_toml.hints import hint_for
from tuftfx.formats.source_file import SourceFile

_EffectFields: TypeAlias = dict[str, Any]

_UNSEEN = 0.005  # of a life: a ramp this short at either end of it falls between two frames
_NO_YAW = Vary(0.0, 0.0)  # a burst of an effect that has no yaw at all goes every way


def effect_of(
    file: SourceFile, data: bytes, name: str | None, y_sign: int, images: Textures | None
) -> EmitterOrComposite:
    """All of a file's emitters, or the one with a `name`. `images` stand in for their own."""
    emitters = emitters_in(file, disk.decode_text(data))
    if name is not None:
        if name not in emitters:
            file.stop(f"it has no emitter named {name!r}{hint_for(name, emitters)}")
        emitters = {name: emitters[name]}
    parts = []
    for label, sections in emitters.items():
        with file.at((label,)):
            parts.append(_emitter(label, sections, y_sign, images))
    file.finish()
    if not any(part.capacity and part.effect.life != 0 for part in parts):
        file.note((), "it draws nothing: its Count's max or its Life is 0", is_mistake=True)
    return parts[0] if len(parts) == 1 else Composite(*parts)


def _emitter(name: str, sections: Sections, y_sign: int, images: Textures | None) -> Emitter:
    timing = Timing(sections)
    generators, capacity = timing.births()
    placement = placement_of(sections, y_sign, capacity)
    velocity, angle, rotation = (
        scaled_value(sections, t) for t in ("Velocity", "Angle", "Rotation")
    )
    direction: str | tuple[float, float] = "normal"
    fields: _EffectFields = {"yaw": _NO_YAW}
    if angle.has_timeline or not placement.is_on_edge:
        direction, fields = _heading(
            angle if velocity.is_active else angle.between_times(0, 0), y_sign
        )
    if velocity.is_active:  # without it, libGDX applies no wind and no gravity either
        fields["speed"] = over_life(velocity)
        fields["drift_x"] = over_life(scaled_value(sections, "Wind"))
        fields["drift_y"] = over_life(scaled_value(sections, "Gravity"), lambda y: y_sign * y)
    fields |= _life_offset(sections, timing, velocity) | _rotation(rotation, timing, y_sign)
    is_aligned = sections["Options"].flag("aligned") and _can_align(velocity, angle, rotation)
    faces_velocity = is_aligned and bool(curves_in(fields["yaw"]))
    fields |= look_fields(sections, images, faces_velocity)
    return Emitter(
        Effect(life=timing.life, aligned=is_aligned and not faces_velocity, weight=0, **fields),
        *generators,
        shape=placement.shape,
        offset=placement.offset,
        direction=direction,
        capacity=capacity,
        delay=timing.delay,
        duration=timing.duration,
        loop=timing.loop,
        space="local" if sections["Options"].flag("attached") else "world",
        name=name,
    )


def _heading(angle: Scaled, y_sign: int) -> tuple[tuple[float, float], _EffectFields]:
    """The emitter's direction, which is the mean angle at birth, and the fields that vary it."""
    times = [time for time, _ in angle.timeline]
    start = max(time for time in times if time <= _UNSEEN)
    angle = angle.between_times(start, min(time for time in times if time >= 1 - _UNSEEN))
    middle, spread = angle.drawn()[0][1], 0.0
    if angle.low_varies and (angle.high_varies or not angle.is_level):
        if angle.is_relative or angle.is_level:  # the low draw adds the same at every age
            spread = abs(angle.drawn(1, 0.5)[0][1] - middle)
            angle = angle._replace(low=(sum(angle.low) / 2,) * 2)
        elif angle.high_varies:  # it fills the gaps between the pairs of draws
            lowest, highest = angle.extremes()
            spread = (highest[0][1] - lowest[0][1]) / (2 * PAIR_COUNT)
    yaw = over_life(angle, lambda degrees: y_sign * (degrees - middle))
    fields = {"yaw": _NO_YAW if isinstance(yaw, float) else yaw, "spread": min(spread, 180)}
    return direction_at(y_sign * middle), fields


def _rotation(rotation: Scaled, timing: Timing, y_sign: int) -> _EffectFields:
    """A random start that turns steadily by a random amount is common, and is just a spin."""
    (_, first), *_, (_, last) = rotation.timeline
    line = [(time, first + (last - first) * time) for time, _ in rotation.timeline]
    is_steady = first == 0 and all(abs(value_at(rotation.timeline, t) - s) < 0.02 for t, s in line)
    if not (is_steady and rotation.low_varies and rotation.high_varies and timing.mean_life):
        return {"rotation": over_life(rotation, lambda degrees: y_sign * degrees)}
    fields = {"rotation": number_or_range(*(y_sign * end for end in rotation.low))}
    if rotation.is_relative:
        spins = (y_sign * end * last / timing.mean_life for end in rotation.high)
        return fields | {"spin": number_or_range(*spins)}
    lowest, highest = rotation.extremes()
    return fields | {
        "end_rotation": number_or_range(y_sign * lowest[-1][1], y_sign * highest[-1][1])
    }


def _can_align(velocity: Scaled, angle: Scaled, rotation: Scaled) -> bool:
    """Whether libGDX acts on the option `aligned`, which it does on only some of its paths."""
    if velocity.is_active:
        return rotation.has_timeline or not angle.has_timeline
    return rotation.is_active and not rotation.has_timeline and not angle.has_timeline


def _life_offset(sections: Sections, timing: Timing, velocity: Scaled) -> _EffectFields:
    """libGDX also moves a particle on by its offset. An orbit that never turns starts it there."""
    low, high = timing.life_offset
    if not high:
        return {}
    slowest, fastest = velocity.extremes()
    nearest = value_at(slowest, low) * low * timing.mean_life
    farthest = value_at(fastest, high) * high * timing.mean_life
    drifts = velocity.is_active and any(sections[t].flag("active") for t in ("Wind", "Gravity"))
    if nearest != farthest or drifts:
        sections["Life Offset"].note("how far along its way a particle starts is approximate")
    return {
        "life_offset": number_or_range(low, high),
        "orbit_radius": number_or_range(nearest, farthest),
    }
