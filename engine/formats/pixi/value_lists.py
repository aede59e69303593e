"""pixi's values over life: a start and an end, or a list of timed values, with optional easing."""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tuftfx.formats.curve_fitting import Keys, Samples, fitted_keys
from tuftfx.formats.pixi.nodes import Node

_MAX_KEYS = 500
_COLOR = re.compile(r"(?:#|0x)?(?:[0-9a-f]{2})??([0-9a-f]{6})", re.IGNORECASE | re.ASCII)


class Ease(NamedTuple):
    """Quadratic Bezier segments of equal length, each a row of (start, control point, end)."""

    segments: Samples

    def at(self, times: Samples) -> Samples:
        count = len(self.segments)
        nth = np.clip(times * count, 0, count - 1).astype(int)
        (start, control, end), t = self.segments[nth].T, times * count - nth
        return np.asarray(start + t * (2 * (1 - t) * (control - start) + t * (end - start)))


def eases_of(node: Node) -> tuple[Ease, ...]:
    """The easing in a key `ease`, if there is one."""
    if not node:
        return ()
    rows = [[each[key].number() for key in ("s", "cp", "e")] for each in node.items(_MAX_KEYS)]
    return (Ease(np.array(rows)),)


def over_life(node: Node, read: Callable[[Node], object], eases: Sequence[Ease]) -> Keys:
    """The keys of a value over life. `read` gives each value, and `eases` are the emitter's."""
    if node["list"].value is None:
        keys: Keys = [(0, read(node["start"])), (1, read(node["end"]))]
    else:
        keys = _listed(node, read)
    if not (eases := (*eases, *eases_of(node["ease"]))):
        return keys
    times, values = np.array([time for time, _ in keys]), np.array([value for _, value in keys])
    if len(keys) == 2:  # an easing that overshoots carries the line on
        times, values = np.array([-1, 2]), 2 * values - values[::-1]
    channels = values.reshape(len(times), -1).T

    def eased(at: Samples) -> Samples:
        for ease in eases:
            at = ease.at(at)
        rows = np.column_stack([np.interp(at, times, channel) for channel in channels])
        return rows.reshape(-1, *values.shape[1:])

    with node.checked():
        return fitted_keys(eased)


def _listed(node: Node, read: Callable[[Node], object]) -> Keys:
    entries = node["list"].items(_MAX_KEYS)
    values = [read(each["value"]) for each in entries]
    given = (min(max(each["time"].number(), 0), 1) for each in entries)
    times = [*itertools.accumulate(given, max)]
    if len(times) == 1 or times[1] == 1:  # pixi blends these two, even if the list is stepped
        return [(0, values[0]), (1, values[:2][-1])]
    keys = [*zip(times, values, strict=True)]
    if node["isStepped"]:
        keys = [(t, value) for (start, value), (end, _) in itertools.pairwise([*keys, (1, None)])
                for t in (start, end) if end > start]  # fmt: skip
    return [(0, keys[0][1])] * (keys[0][0] > 0) + keys + [(1, keys[-1][1])] * (keys[-1][0] < 1)


def color_of(node: Node) -> tuple[int, ...]:
    """Red, green and blue. pixi ignores the alpha of a colour that has eight digits."""
    text = node.text()
    with node.checked():
        if match := _COLOR.fullmatch(text.strip()):
            return tuple(bytes.fromhex(match[1]))
        raise ValueError(f'must be a colour such as "#ff8000", not {text!r}')
