"""Components that push particles around, or change them. Their effects add up.

In the formulas, p is a particle's position, v its velocity and q its position in the entity's
local frame. A Transform's scale multiplies every radius, length and size.
"""

from dataclasses import KW_ONLY
from typing import Annotated, Any

import numpy as np

from tuftfx.components.base import checks, outlines
from tuftfx.components.base.checks import (
    ColorLike,
    Extent,
    Flag,
    Number,
    OptionalText,
    VectorLike,
    in_units,
)
from tuftfx.components.base.data import Component, described
from tuftfx.components.base.outlines import Segments
from tuftfx.components.region import BoxSize, box_size, center_of, half_of
from tuftfx.components.texture import TextureLike, as_texture
from tuftfx.components.vector import Vector

_number_or_vector = checks.number_or_vector(checks.number)
_period = checks.within(1e-3, 1e9)


def _wind_force(value: Any) -> float:
    if checks.is_sequence(value):
        raise TypeError(f"must be a number, not {value!r}: aim it with its Transform's `toward`")
    return checks.number(value)


_PerSecond = Annotated[float, in_units("1/s", checks.non_negative)]


@described
class Interactor(Component):
    """The base of all interactors.

    Attributes:
        group: A name that an effect can choose it by, in `Effect(interactors=...)`.
    """

    _: KW_ONLY
    group: OptionalText = None


@described
class Gravity(Interactor):
    """Accelerates every particle in one direction.

    v += force * weight * dt

    Attributes:
        force: World units a second squared, along +Y, or a vector. +Y is down in 2D (try 400)
            and up in 3D (try -9.8).
    """

    force: Annotated[float | VectorLike, in_units("units/s^2", _number_or_vector)]


@described
class Atmosphere(Interactor):
    """Air resistance, which slows every particle.

    v *= max(0, 1 - force * area * dt)

    Attributes:
        force: The fraction of speed lost in a second, at the current rate.
    """

    force: _PerSecond


@described
class Wind(Interactor):
    """The base of both winds.

    Attributes:
        force: World units a second squared, along the entity's forward.
        gusts: The force wanders smoothly by up to this fraction of itself, either way.
        gust_time: Roughly the seconds from one gust to the next.
        gust_length: Gusts travel downwind, about this far apart. By default each is felt
            everywhere at once.
    """

    force: Annotated[float, in_units("units/s^2", _wind_force)]
    _: KW_ONLY
    gusts: Annotated[float, checks.within(0, 100)] = 0
    gust_time: Annotated[float, in_units("s", _period)] = 2
    gust_length: Annotated[float | None, in_units("units", checks.optional(checks.extent))] = None


@described
class GlobalWind(Wind):
    """Wind that blows everywhere, along the entity's forward.

    v += forward * force * area * dt
    """


@described
class LocalWind(Wind):
    """Wind inside a cylinder that starts at the entity and runs forward without end.

    v += forward * force * area * dt / (1 + distance from the base * decay)

    Attributes:
        radius: Of the cylinder.
        decay: For each world unit; try 0.01 in pixels.
    """

    _: KW_ONLY
    radius: Extent
    decay: Annotated[float, in_units("1/units", checks.non_negative)] = 0

    def _outline(self, dims: int) -> Segments:
        return outlines.tube(self.radius, 0, 4 * self.radius, dims)


@described
class Magnet(Interactor):
    """Draws particles toward the entity by moving them: their velocity is untouched.

    With q in units of `radius` and t = 1 + |q|^2: q *= t / max(t + force * 60 * dt, t / 2)

    Attributes:
        force: Negative repels. Try 0.05.
        radius: Where it moves particles fastest. It reaches further.
    """

    force: Number
    _: KW_ONLY
    radius: Extent

    def _outline(self, dims: int) -> Segments:
        return outlines.ball(self.radius, dims)


@described
class Vortex(Interactor):
    """Turns particles about the entity by moving them: their velocity is untouched.

    With q in units of `radius`, q turns about X, then Y, then Z by force * dt / (1 + |q|^2).

    Attributes:
        force: Degrees a second about Z, which turns +X toward +Y. In 3D it can be a vector.
        radius: Where particles turn half as fast as at the centre.
    """

    force: Annotated[float | VectorLike, in_units("degrees/s", _number_or_vector)]
    _: KW_ONLY
    radius: Extent

    def _check_together(self) -> None:
        if isinstance(self.force, Vector) and len(self.force) != 3:
            raise ValueError("Vortex.force: must be a number, or (x, y, z) in 3D")

    def _outline(self, dims: int) -> Segments:
        return np.vstack([outlines.ball(self.radius * k / 3, dims) for k in (1, 2, 3)])


@described
class Turbulence(Interactor):
    """Swirling air that neither gathers particles nor scatters them: curl noise.

    v += swirl(q / size) * force * area * dt, where the swirl is about 1 long.

    Attributes:
        force: World units a second squared.
        size: Of an eddy.
        period: Roughly the seconds in which the pattern changes completely.
    """

    force: Annotated[float, in_units("units/s^2", checks.number)]
    _: KW_ONLY
    size: Extent
    period: Annotated[float, in_units("s", _period)] = 2


class _Box(Interactor):
    """The base of the interactors that act within a box of some `size`."""

    def _outline(self, dims: int) -> Segments:
        size = vars(self)["size"]
        return outlines.box(center_of(size), half_of(size), dims)


@described
class DisruptionBox(_Box):
    """Jostles the particles inside a box at random.

    v += force * (a random point in the box - p) * dt

    Attributes:
        force: For each second squared.
        size: The box's full extent, on all axes or on each, or a `pygame.Rect`.
    """

    force: Number
    _: KW_ONLY
    size: Annotated[BoxSize, in_units("units", box_size)] = 2


@described
class MutationBox(_Box):
    """Changes the size, colour or texture of the particles inside a box.

    A particle closes min(1, speed * dt) of the gap to each target, and keeps its new form when it
    leaves.

    Attributes:
        speed: For each second.
        size: The box's, as for a `DisruptionBox`.
        to_size, to_color: The targets. One that is not given is left alone.
        to_texture: Replaces a sprite's or a ribbon's texture at once.
    """

    speed: _PerSecond
    _: KW_ONLY
    size: Annotated[BoxSize, in_units("units", box_size)] = 2
    to_size: Annotated[float | None, in_units("units", checks.optional(checks.non_negative))] = None
    to_color: Annotated[ColorLike | None, checks.optional(checks.color)] = None
    to_texture: Annotated[TextureLike | None, checks.optional(as_texture)] = None


@described
class Tunnel(Interactor):
    """A tube from the entity along its forward, which conducts particles and draws them in.

    Near the mouth, with w = (1 - distance / absorption_radius)^shape, speed closes
    min(1, w * attraction_speed * dt) of its gap to `velocity`, and the heading turns toward the
    mouth likewise by `attraction_direction`.

    Attributes:
        velocity: The speed of particles inside it, in world units a second.
        radius, length: Of the tube.
        absorption_radius: How far from the mouth it draws particles in.
    """

    velocity: Annotated[float, in_units("units/s", checks.non_negative)]
    _: KW_ONLY
    radius: Extent
    length: Extent
    absorption_radius: checks.Length = 0
    shape: Annotated[float, checks.within(0, 100)] = 1
    attraction_speed: _PerSecond = 10
    attraction_direction: _PerSecond = 10

    def _outline(self, dims: int) -> Segments:
        tube = outlines.tube(self.radius, 0, self.length, dims)
        return np.vstack([tube, outlines.ball(self.absorption_radius, dims)])


@described
class KillZone(_Box):
    """Ends the life of each particle that is in a box, or is about to pass through it.

    Attributes:
        size: As for a `DisruptionBox`.
        outside: Kill those outside the box instead.
    """

    size: Annotated[BoxSize, in_units("units", box_size)]
    _: KW_ONLY
    outside: Flag = False
