"""Orders blades and the GPU's particles around the primitives that the CPU built, in a 3D layer.

The CPU back end sorts particles whole, and then draws each blade before the first primitive that
is nearer than its root. So a ribbon's triangles part to let blades between them, and no depth key
could give that order. Here the CPU's primitive n has the *place* 2n + 1, and whatever goes just
before it has 2n. The place is then the sort's most significant key.
"""

from collections.abc import Callable
from typing import Any

from tuftfx.render.view import project
from tuftfx.systems.grass.storage.tufts import ROOT, get_vec
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import Array, Record


@equation
def _is_below(key: int, other: int) -> bool:
    """Compare two keys as the sort does, which is without a sign."""
    return bool(key < other if (key ^ other) >= 0 else other < 0)


@equation
def _place(built: Array, precedes: Callable[[Record, Any], bool], item: Any) -> int:
    """Search the keys of the CPU's primitives for the first that does not precede an item."""
    low, high = 0, len(built)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if precedes(built[middle], item) else (low, middle)
    return 2 * low


@equation
def _precedes_particle(primitive: Record, particle: tuple[int, int, int, int]) -> bool:
    depth, rank, order, birth = particle
    if primitive.depth != depth:
        return _is_below(primitive.depth, depth)
    if primitive.rank != rank:
        return bool(primitive.rank < rank)
    if primitive.order != order:
        return _is_below(primitive.order, order)
    return _is_below(primitive.birth, birth)


@equation
def _precedes_blade(primitive: Record, blade: tuple[int, float]) -> bool:
    depth, screen_depth = blade
    return bool(primitive.nearest >= screen_depth and not _is_below(depth, primitive.depth))


@equation
def particle_place(built: Array, depth: int, rank: int, order: int, birth: int) -> int:
    """The place of a particle with these keys, which is 0 if `built` is empty."""
    return _place(built, _precedes_particle, (depth, rank, order, birth))


@equation
def blade_place(built: Array, view: Record, tuft: Array, depth: int) -> int:
    """The place of a tuft's one blade, whose key is `depth`. It is 0 if `built` is empty."""
    root = project(view, get_vec(tuft, ROOT, 0))
    is_ahead = root.pixels_per_unit > 0.0  # behind the eye, depths wrap round to beyond 1
    return _place(built, _precedes_blade, (depth, root.depth if is_ahead else -2.0))
