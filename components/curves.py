"""Values that change along a time line: `Curve` for numbers, `Gradient` for colours."""

from collections.abc import Mapping
from typing import Annotated, Any

from tuftfx.components.base import checks
from tuftfx.components.base.checks import RGBA
from tuftfx.components.base.data import Value, described
from tuftfx.components.base.easing import KeyRows, linear_keys
from tuftfx.components.base.errors import named
from tuftfx.components.base.keys import Ease, check_eased, have_times, timed_keys, value_at
from tuftfx.components.variation import Variation, options_of, varying_color, varying_number


def _unpacked(given: tuple[Any, ...], ease: object) -> Any:
    """The keys, whether they came as arguments or in one list or dict."""
    keys = given[0] if len(given) == 1 and isinstance(given[0], list | Mapping) else given
    if isinstance(ease, str) and ease == "step" and not have_times(keys):
        return [(nth / len(keys), value) for nth, value in enumerate(keys)]  # so the last one shows
    return keys


@described
class Curve(Value):
    """A number that runs from key to key, and holds beyond them.

    Give values, spread evenly from 0 to 1: `Curve(0, 8, 0)`. Or give their times:
    `Curve({0: 0, 0.1: 8, 1: 0})`, or the same as pairs. In an effect, time is the fraction of a
    particle's life; in a rate, it is seconds.

    `scale` multiplies the whole curve. In an effect it can vary from one particle to the next, and
    be negative if the field can.

    `ease` is how it gets from each key to the next:

    - "linear": in a straight line.
    - "smooth": with no corner at any key, and never past a key's value.
    - "step": it holds, and then jumps. Values with no times each hold for an equal share.
    - "in_", "out_" or "in_out_", and then "sine", "quad", "cubic", "quart", "quint", "expo",
      "circ", "back", "elastic" or "bounce": the usual easings, such as "out_cubic".
    """

    keys: Annotated[tuple[tuple[float, float], ...], timed_keys(checks.number)]
    scale: Annotated[Any, varying_number()] = 1.0
    ease: Ease = "linear"

    def __init__(self, *keys: Any, scale: Any = 1.0, ease: str = "linear") -> None:
        self._assign(keys=_unpacked(keys, ease), scale=scale, ease=ease)

    def evaluate(self, time: float) -> float:
        """Its value at a time, before `scale` multiplies it."""
        return value_at(key_rows(self), named("Curve.evaluate time", checks.number, time))[0]

    def _check_together(self) -> None:
        check_eased("Curve", self.keys, self.ease)


@described
class Gradient(Value):
    """A colour that blends between keys, given as for a `Curve`: `Gradient("white", "red")`.

    `tint` multiplies every key, and can vary from one particle to the next. `ease` is as for a
    `Curve`: with "step", it shows only the colours of its keys.
    """

    keys: Annotated[tuple[tuple[float, RGBA], ...], timed_keys(checks.color)]
    tint: Annotated[Any, varying_color] = "white"
    ease: Ease = "linear"

    def __init__(self, *keys: Any, tint: Any = "white", ease: str = "linear") -> None:
        self._assign(keys=_unpacked(keys, ease), tint=tint, ease=ease)

    def evaluate(self, time: float) -> RGBA:
        """Its colour at a time, as four whole channels, before `tint` multiplies it."""
        channels = value_at(key_rows(self), named("Gradient.evaluate time", checks.number, time))
        red, green, blue, alpha = (round(min(max(each, 0), 255)) for each in channels)
        return red, green, blue, alpha

    def _check_together(self) -> None:
        check_eased("Gradient", self.keys, self.ease)


def key_rows(keyed: Any) -> KeyRows:
    """The keys of a curve, a gradient or an `fx.driven`, as straight lines join them."""
    if isinstance(keyed.keys[0][1], tuple):
        return linear_keys(tuple((time, *rgba) for time, rgba in keyed.keys), keyed.ease)
    return linear_keys(keyed.keys, keyed.ease)


def curves_in(value: Any) -> list[Curve | Gradient]:
    """The curves or gradients of a field's value: itself, or those that it picks or blends."""
    return [each for each in options_of(value) if isinstance(each, Curve | Gradient)]


def multiplier_of(curve: Curve | Gradient) -> Any:
    """Its `scale` or its `tint`."""
    return curve.scale if isinstance(curve, Curve) else curve.tint


def shared_multiplier(value: Any) -> Any:
    """The `scale` or `tint` that all of a field's curves have, or None if they differ.

    A particle draws just one, so those that differ must be constants, to multiply into the keys.
    """
    curves = curves_in(value)
    multipliers = set(map(multiplier_of, curves))
    is_curve = isinstance(curves[0], Curve)
    if len(curves) < len(options_of(value)):
        multipliers.add(1.0 if is_curve else (255, 255, 255, 255))  # a plain value has none
    if len(multipliers) == 1:
        return multipliers.pop()
    if any(isinstance(each, Variation | tuple if is_curve else Variation) for each in multipliers):
        raise ValueError(
            f"a {'scale' if is_curve else 'tint'} that varies must be the same for every "
            f"{type(curves[0]).__name__} of an fx.choice or an fx.between"
        )
    return None
