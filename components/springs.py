"""Points on springs, and the attractors that disturb them.

Their numbers are for one step of a 60 Hz clock, whatever the world's `dt`.
"""

from dataclasses import KW_ONLY
from typing import Annotated, Any

from tuftfx.components.base import checks, outlines
from tuftfx.components.base.checks import Flag, Fraction, Number
from tuftfx.components.base.data import Component, described
from tuftfx.components.base.outlines import Segments
from tuftfx.components.effect import Effect, an_effect
from tuftfx.components.emitter import check_driven
from tuftfx.components.looks import Point

_DOTS = Effect(look=Point())
_grid = checks.optional(checks.pair(checks.integer(1, 2**24), "(columns, rows)"))
_viewer_position = checks.optional(checks.pair(checks.number, "(x, y)"))


class _DefaultZ(float):
    """The `viewer_z` of an attractor that was given none."""


_DEFAULT_Z = _DefaultZ(0.5)


def _viewer_z(value: Any) -> float:
    return value if isinstance(value, _DefaultZ) else checks.number(value)


@described
class SpringPoints(Component):
    """Points that spring back to their homes. Read them with `World.points`.

    Each step: v += k (home - p) - k b v; the attractors add to v; v *= damping; p += v.
    They restart from home when enabled, when their number changes, and on `reset`.

    Attributes:
        points: The homes, in the local frame, with shape (n, dims). Assign to move them.
        spring_return: k, from 0 to 1.
        spring_bounce: b, from 0 to 1.
        damping: The fraction of its speed that a point keeps in a step.
        use_3d: If False, Z takes no part, and `World.points` leaves it out.
        effect: Gives the points their size, colour, look and layer, as at a particle's birth.
        grid: (columns, rows): also join neighbours by lines. The points go row by row.
    """

    points: Annotated[Any, checks.vectors(1)]
    _: KW_ONLY
    spring_return: Fraction = 0.1
    spring_bounce: Fraction = 0.9
    damping: Fraction = 0.9
    use_3d: Flag = True
    enabled: Flag = True
    effect: Annotated[Effect, an_effect] = _DOTS
    grid: Annotated[tuple[int, int] | None, _grid] = None

    _resets = 0

    def reset(self) -> None:
        """Start again from home, at rest."""
        self._announce()  # first, so that an exception cannot leave a change unheard
        vars(self)["_resets"] = self._resets + 1

    def _check_together(self) -> None:
        check_driven(self.effect, ())
        if len(self.points) > checks.MAX_PARTICLES:
            raise ValueError(f"SpringPoints.points: at most {checks.MAX_PARTICLES:,}")
        if self.grid and self.grid[0] * self.grid[1] != len(self.points):
            raise ValueError(
                f"SpringPoints.grid: {self.grid} does not hold {len(self.points)} points; "
                "to change both, set grid to None first"
            )


@described
class Attractor(Component):
    """Pulls the spring points within `radius`. It leaves particles alone: see `Magnet`.

    At distance d: v += strength * (1 - (d / radius)^falloff_power), toward the attractor.

    Attributes:
        strength: World units a step, each step; try 2 in pixels. Negative repels.
        radius: World units; try 100 in pixels. The Transform's largest scale multiplies it.
        viewer_position: Optionally (x, y) in a viewer whose centre is (0.5, 0.5). It puts the
            attractor at ((x - 0.5) / multiplier, (y - 0.5) / multiplier, viewer_z), locally.
        viewer_z: Given alone, it puts the attractor at (0, 0, viewer_z). With neither this nor
            `viewer_position`, the attractor is at its entity's origin. It does nothing in 2D.
    """

    _: KW_ONLY
    strength: Number = 0.001
    radius: Annotated[float, checks.within(1e-6, 1e9)] = 1
    falloff_power: Annotated[float, checks.within(0.01, 100)] = 1
    viewer_position: Annotated[tuple[float, float] | None, _viewer_position] = None
    viewer_z: Annotated[float, _viewer_z] = _DEFAULT_Z
    multiplier: Annotated[float, checks.within(1e-6)] = 1

    def _outline(self, dims: int) -> Segments:
        return outlines.ball(self.radius, dims) + attractor_center(self, dims)

    def _non_default_values(self) -> dict[str, Any]:
        """A `viewer_z` that was given has an effect even if it equals the default."""
        given = {} if isinstance(self.viewer_z, _DefaultZ) else {"viewer_z": self.viewer_z}
        return super()._non_default_values() | given

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_marks_default_z": True}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """In an older pickle, the default is a plain number."""
        super().__setstate__(state)
        if not vars(self).pop("_marks_default_z", False) and self.viewer_z == _DEFAULT_Z:
            vars(self)["viewer_z"] = _DEFAULT_Z


def reset_count(points: SpringPoints) -> int:
    """How many times `reset` has been called, by which a world notices a new call."""
    return points._resets


def attractor_center(attractor: Attractor, dims: int) -> tuple[float, float, float]:
    """Where an attractor pulls toward, in its entity's frame."""
    if attractor.viewer_position is None and isinstance(attractor.viewer_z, _DefaultZ):
        return (0.0, 0.0, 0.0)
    x, y = ((axis - 0.5) / attractor.multiplier for axis in attractor.viewer_position or (0.5, 0.5))
    return (x, y, attractor.viewer_z if dims == 3 else 0.0)
