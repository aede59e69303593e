"""Plans a draw from the looks of its effects: the order, and a pass for each run of one blend."""

import itertools
from typing import NamedTuple

from tuftfx.render.geometry.batches import OVER
from tuftfx.systems.kernels.types import Array


class Plan(NamedTuple):
    """How to sort and draw some items.

    Attributes:
        blends: Each pass's. With none, blends are mixed in a way that only the GPU knows.
        bits: Of the keys to sort by: rank, and then perhaps depth and layer. With none, every item
            is painted where it lies.
        firsts: The last of those keys where each pass starts, and after the last one.
        ranks: The lowest and the highest that are drawn. Keys count from that and `first_layer`.
    """

    blends: list[int]
    bits: list[int]
    firsts: list[int]
    ranks: tuple[int, int] = (0, 0)
    first_layer: int = 0


BLADES_ALONE = Plan([OVER], [0, 32, 0], [0, 1])


def unsorted(looks: Array) -> Plan:
    blends = set(looks["style"]["blend"].tolist())
    return Plan([] if len(blends) > 1 else list(blends), [], [])


def plan(looks: Array, *, are_all: bool, by_depth: bool, with_blades: bool) -> Plan:
    """`looks` are rows for the effects to draw, and `are_all` says that there are no others."""
    ranks, layers = (looks[key] - looks[key].min() for key in ("rank", "layer"))
    has_order = with_blades or not looks["style"]["glows"].all()
    by_depth = by_depth and has_order
    bits = [int(ranks.max()).bit_length() * has_order]
    bits += [32, int(layers.max()).bit_length()] * by_depth
    groups = (layers if by_depth else ranks).tolist()
    pairs = {
        *zip(groups, looks["style"]["blend"].tolist(), strict=True),
        *[(0, OVER)] * with_blades,
    }
    starts = [next(run) for _, run in itertools.groupby(sorted(pairs), lambda pair: pair[1])]
    is_mixed = len(pairs) > len(set(groups))
    return Plan(
        blends=[] if is_mixed else [blend for _, blend in starts],
        bits=[] if are_all and not any(bits) else bits,
        firsts=[*(group for group, _ in starts), max(groups) + 1],
        ranks=(int(looks["rank"].min()), int(looks["rank"].max())),
        first_layer=int(looks["layer"].min()),
    )
