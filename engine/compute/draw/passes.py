"""Works out how the GPU sorts an item of a draw plan, and splits it into passes of one blend."""

import itertools
from typing import NamedTuple

from tuftfx.compute.draw.cpu_primitives import NO_KEYS
from tuftfx.render.geometry.batches import OVER
from tuftfx.systems.kernels.types import Array


class Passes(NamedTuple):
    """How to sort some particles or blades, and the draw calls that they then need.

    Attributes:
        blends: Each pass's. With none, blends are mixed in a way that only the GPU knows.
        bits: Of the keys to sort by: birth if `has_births`, the effects' own order if `has_orders`,
            then rank, and then perhaps depth and layer. With none, nothing is sorted or left out.
        firsts: The last of those keys where each pass starts, and after the last one.
        ranks: The lowest and the highest that are drawn. Keys count from that and `min_layer`.
        built: The keys of the CPU's primitives, if they go among blades.
    """

    blends: list[int]
    bits: list[int]
    firsts: list[int]
    ranks: tuple[int, int] = (0, 0)
    min_layer: int = 0
    has_orders: bool = False
    has_births: bool = False
    built: Array = NO_KEYS

    def around(self, built: Array) -> "Passes":
        """The same for one layer, whose key gives way to the places of `among_blades.py`."""
        last = 2 * len(built)
        bits = [*self.bits[:-1], last.bit_length()]
        return self._replace(bits=bits, firsts=[0, last + 1], built=built)


BLADES_ALONE = Passes([OVER], [0, 32, 0], [0, 1])


def unsorted_passes(looks: Array) -> Passes:
    """The passes for items that keep their order, and have the blends of these LOOK rows."""
    blends = set(looks["style"]["blend"].tolist())
    return Passes([] if len(blends) > 1 else list(blends), [], [])


def sorted_passes(
    looks: Array, effects: int, by_depth: bool, *, with_blades: bool, has_births: bool = False
) -> Passes:
    """The passes for the particles with these LOOK rows, out of so many `effects` on the GPU.

    Blades go among them by depth. Without blades, the order of additive particles does not matter.
    `has_births` is for a rank whose particles are not all in one list, and so not in birth order.
    """
    ranks, layers = (looks[key] - looks[key].min() for key in ("rank", "layer"))
    has_order = with_blades or not looks["style"]["is_additive"].all()
    by_depth = with_blades or (by_depth and has_order)
    has_orders = has_order and bool(looks["order"].any())
    bits = [32] * (has_births + has_orders) + [int(ranks.max()).bit_length() * has_order]
    bits += [32, int(layers.max()).bit_length()] * by_depth
    groups, blends = (layers if by_depth else ranks).tolist(), looks["style"]["blend"].tolist()
    pairs = {*zip(groups, blends, strict=True), *[(0, OVER)] * with_blades}
    starts = [next(run) for _, run in itertools.groupby(sorted(pairs), lambda pair: pair[1])]
    is_mixed = len(pairs) > len(set(groups))
    return Passes(
        blends=[] if is_mixed else [blend for _, blend in starts],
        bits=[] if len(looks) == effects and not any(bits) else bits,
        firsts=[*(group for group, _ in starts), max(groups) + 1],
        ranks=(int(looks["rank"].min()), int(looks["rank"].max())),
        min_layer=int(looks["layer"].min()),
        has_orders=has_orders,
        has_births=has_births,
    )
