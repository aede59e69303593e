"""Values that change along a time line: `Curve` for numbers, `Gradient` for colours."""

import itertools
from collections.abc import Mapping
from typing import Annotated, Any

from tuftfx.components.base import checks
from tuftfx.components.base.checks import RGBA
from tuftfx.components.base.data import Check, Value, described
from tuftfx.components.variation import varying_color, varying_number

_MAX_KEYS = 1024


def _keys(check: Check) -> Check:
    def check_keys(given: Any) -> tuple[tuple[float, Any], ...]:
        items = list(given.items()) if isinstance(given, Mapping) else list(given)
        if not 1 <= len(items) <= _MAX_KEYS:
            raise ValueError(f"needs from 1 to {_MAX_KEYS} keys, not {len(items)}")
        if not all(checks.is_sequence(item) and len(item) == 2 for item in items):
            items = [(i / max(len(items) - 1, 1), item) for i, item in enumerate(items)]
        keys = tuple((checks.number(time), check(value)) for time, value in items)
        if any(later[0] < earlier[0] for earlier, later in itertools.pairwise(keys)):
            raise ValueError(f"times must not decrease: {[time for time, _ in keys]}")
        return keys

    return check_keys


def _unpacked(keys: tuple[Any, ...]) -> Any:
    """The keys, whether they came as arguments or in one list or dict."""
    return keys[0] if len(keys) == 1 and isinstance(keys[0], list | Mapping) else keys


@described
class Curve(Value):
    """A number that runs in straight lines between keys, and holds beyond them.

    Give values, spread evenly from 0 to 1: `Curve(0, 8, 0)`. Or give their times:
    `Curve({0: 0, 0.1: 8, 1: 0})`, or the same as pairs. In an effect, time is the fraction of a
    particle's life; in a rate, it is seconds.

    `scale` multiplies the whole curve. In an effect it can vary from one particle to the next.
    """

    keys: Annotated[tuple[tuple[float, float], ...], _keys(checks.number)]
    scale: Annotated[Any, varying_number(0)] = 1.0

    def __init__(self, *keys: Any, scale: Any = 1.0) -> None:
        self._assign(keys=_unpacked(keys), scale=scale)


@described
class Gradient(Value):
    """A colour that blends between keys, given as for a `Curve`: `Gradient("white", "red")`.

    `tint` multiplies every key, and can vary from one particle to the next.
    """

    keys: Annotated[tuple[tuple[float, RGBA], ...], _keys(checks.color)]
    tint: Annotated[Any, varying_color] = "white"

    def __init__(self, *keys: Any, tint: Any = "white") -> None:
        self._assign(keys=_unpacked(keys), tint=tint)
