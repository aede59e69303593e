"""Makes a speed follow its curve.

The curve's part of a row's VELOCITY is COURSE times CURVE_SPEED, and the rest is from forces. So
the heading outlasts a speed of zero. Whatever slows or turns the velocity does the same to COURSE,
so a level curve moves a particle just as a plain speed does.
"""

from tuftfx.systems.interactors.formulas import kept_by_drag
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import Array, index
from tuftfx.systems.math.vectors import clamp
from tuftfx.systems.motion.blocks import (
    FIRST_FREE,
    SURPLUS,
    Block,
    column,
    final_values,
    lane,
    step_integrals,
    step_seconds,
)
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.curves import curved_field
from tuftfx.systems.storage.filters import Ignored
from tuftfx.systems.storage.pool import DIMS, ints

SPEED = curved_field("speed", column=c.SPEED_SCALE)
_KEPT, _NEW_SPEED, _DISTANCE = range(FIRST_FREE, FIRST_FREE + 3)


@equation
def _kept_speeds(block: Block, atmospheres: Array, ignored: Ignored, is_filtered: bool) -> Array:
    """The fraction of each row's velocity that drag and atmospheres left it in this step."""
    kept, dt = lane(block, _KEPT), step_seconds(block)
    drag, area = column(block, c.DRAG), column(block, c.AREA)
    slots = ints(block.pool, c.EFFECT, block.start, block.size)
    for i in range(block.size):
        kept[i] = kept_by_drag(drag[i], dt[i])
    for nth in range(len(atmospheres)):
        force, filter_class = atmospheres[nth].force, atmospheres[nth].filter_class
        for i in range(block.size):
            is_ignored = is_filtered and ignored[index(filter_class), index(slots[i])]
            kept[i] *= 1.0 if is_ignored else kept_by_drag(force * area[i], dt[i])
    return kept


@equation
def follow_speed_curves(
    block: Block, atmospheres: Array, ignored: Ignored, is_filtered: bool
) -> None:
    """Bring speeds up to date, and correct the positions, which have moved at the old ones."""
    kept, dt = _kept_speeds(block, atmospheres, ignored, is_filtered), step_seconds(block)
    old, new = column(block, c.CURVE_SPEED), final_values(block, SPEED, _NEW_SPEED)
    distance, surplus = step_integrals(block, SPEED, _DISTANCE), lane(block, SURPLUS)
    for axis in range(block.pool[DIMS]):
        position, velocity = column(block, c.POSITION + axis), column(block, c.VELOCITY + axis)
        course = column(block, c.COURSE + axis)
        for i in range(block.size):
            along = course[i] = course[i] * kept[i]
            forced = velocity[i] - along * old[i]
            # Rounding errors must not stay, or a particle that the curve stops would creep on.
            forced = forced if abs(forced) > 5e-7 * abs(velocity[i]) else 0.0
            velocity[i] = clamp(forced + along * new[i], -1e18, 1e18)
            position[i] = clamp(position[i] + along * (distance[i] - old[i] * dt[i]), -1e18, 1e18)
    for i in range(block.size):
        old[i], surplus[i] = new[i], distance[i] - new[i] * dt[i]
