"""Finds the new particles of a 2D world that would be inside a tile, or under a roof."""

from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.deflectors.kinds import TILES, cross_shape
from tuftfx.systems.deflectors.shapes import NEVER, ParticleRay
from tuftfx.systems.deflectors.sweep import DeflectorTables, to_unit_space
from tuftfx.systems.deflectors.tiles import is_clear_of_tiles
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum
from tuftfx.systems.kernels.types import Ints, Record, f64, index
from tuftfx.systems.math.vectors import to_float64
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import PoolArray, get_int, get_vec

_MAX_ROOF_HEIGHT = 1e7  # an infinite plane has no top


@equation
def _is_sheltered(geometry: Geometry, deflector: Record, position: Vec, outdoors: bool) -> bool:
    """Whether a point is in one of a deflector's tiles or, if `outdoors`, anywhere below it."""
    point, shape = to_float64(position), deflector.shape
    end = to_unit_space(deflector, f64(1.0), point)
    if not outdoors:
        return shape.kind == TILES and not is_clear_of_tiles(geometry, shape.grid, end, end)
    # The ray comes down as a drop would, so a one-way platform stops it, and so does solid rock.
    sky = Vec(point.x, maximum(f64(deflector.low.y) - 1.0, point.y - _MAX_ROOF_HEIGHT), point.z)
    start = to_unit_space(deflector, f64(1.0), sky)
    return cross_shape(geometry, shape, ParticleRay(start, end - start, f64(1.0))).t != NEVER


@equation
def drop_sheltered(
    pool: PoolArray, rows: Ints, count: int, tables: DeflectorTables, left: float, right: float,
    outdoors: bool,
) -> int:  # fmt: skip
    """Take the sheltered ones out of the first `count` of `rows`, and return how many are left.

    The rows have one effect, and all lie between `left` and `right`.
    """
    for nth in range(len(tables.deflectors)):
        deflector = tables.deflectors[nth]
        low, high = deflector.low, deflector.high
        if not count or low.x > right or high.x < left:
            continue
        if tables.ignored[index(deflector.filter_class), index(get_int(pool, c.EFFECT, rows[0]))]:
            continue
        kept = 0
        for i in range(count):
            at = get_vec(pool, c.POSITION, rows[i])
            is_near = low.x <= at.x <= high.x and at.y >= low.y
            if not (is_near and _is_sheltered(tables.geometry, deflector, at, outdoors)):
                rows[kept] = rows[i]
                kept += 1
        count = kept
    return count
