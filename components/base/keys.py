"""Checks and evaluates the (time, value) keys of curves, gradients and `fx.driven`."""

import bisect
import itertools
import operator
from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

from tuftfx.components.base import checks
from tuftfx.components.base.data import Check
from tuftfx.components.base.easing import EASINGS, KeyRows
from tuftfx.components.base.errors import suggestion

_MAX_KEYS = 1024
_MAX_EASED_KEYS = 128


def timed_keys(check: Check) -> Check:
    """The check of keys: a dict by time, (time, value) pairs, or values to spread from 0 to 1."""

    def check_keys(given: Any) -> tuple[tuple[float, Any], ...]:
        items = list(given.items()) if isinstance(given, Mapping) else list(given)
        if not 1 <= len(items) <= _MAX_KEYS:
            raise ValueError(f"needs from 1 to {_MAX_KEYS} keys, not {len(items)}")
        if not have_times(items):
            items = [(i / max(len(items) - 1, 1), item) for i, item in enumerate(items)]
        keys = tuple((checks.number(time), check(value)) for time, value in items)
        if any(later[0] < earlier[0] for earlier, later in itertools.pairwise(keys)):
            raise ValueError(f"times must not decrease: {[time for time, _ in keys]}")
        return keys

    return check_keys


def have_times(keys: Any) -> bool:
    """Whether keys were given with their times."""
    return isinstance(keys, Mapping) or all(checks.is_sequence(k) and len(k) == 2 for k in keys)


def _easing(value: Any) -> str:
    if checks.text(value) not in EASINGS:  # all of the names would fill the message
        families = ", ".join(name[4:] for name in EASINGS if name.startswith("out_"))
        raise ValueError(
            "must be 'linear', 'smooth', 'step', or in_, out_ or in_out_ before one of "
            f"{families}, not {value!r}{suggestion(value, EASINGS)}"
        )
    return str(value)


vars(_easing)["names"] = EASINGS  # for the schema
Ease: TypeAlias = Annotated[str, _easing]


def check_eased(name: str, keys: tuple[Any, ...], ease: str) -> None:
    """Raise if there are too many keys to ease, as each becomes dozens."""
    if ease not in ("linear", "step") and len(keys) > _MAX_EASED_KEYS:
        raise ValueError(f"{name}.ease: eases at most {_MAX_EASED_KEYS} keys, not {len(keys)}")


def value_at(rows: KeyRows, time: float) -> tuple[float, ...]:
    """The channels at `time` of keys with straight lines between them. It holds beyond them."""
    passed = bisect.bisect_right(rows, time, key=operator.itemgetter(0))
    if passed in (0, len(rows)):
        return rows[max(passed - 1, 0)][1:]
    before, after = rows[passed - 1], rows[passed]
    share = (time - before[0]) / (after[0] - before[0])
    return tuple(a + (b - a) * share for a, b in zip(before[1:], after[1:], strict=True))
