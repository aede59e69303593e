"""The kernel for an effect's own motion: all that it has beyond a velocity and forces.

It runs after the rows have moved in straight lines, and corrects them. So it leaves the fused path
open, and gives the same bits on either path.
"""

from typing import Annotated, NamedTuple

from tuftfx.systems.interactors.system import FUSIBLE_KINDS
from tuftfx.systems.kernels import kernel
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Floats, f32
from tuftfx.systems.motion.blocks import Block, find_life_fractions
from tuftfx.systems.motion.offsets import add_offsets
from tuftfx.systems.motion.speed_curves import follow_speed_curves
from tuftfx.systems.motion.steering import any_steers, steer
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.curve_keys import Keys
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.filters import Ignored
from tuftfx.systems.storage.pool import BLOCK, PoolArray, is_stored

_, _ATMOSPHERE, _ = (ArrayType(kind.dtype) for kind in FUSIBLE_KINDS)


class MotionInputs(NamedTuple):
    """What the kernel reads of the step. `ignored` counts only if `is_filtered`."""

    effects: EffectRows
    keys: Keys
    atmospheres: Annotated[Array, _ATMOSPHERE]
    ignored: Ignored
    is_filtered: bool
    dt: float


@kernel
def apply_motion_fields(
    pool: PoolArray, first: int, last: int, inputs: MotionInputs, scratch: Floats
) -> None:
    """Apply them to the rows from `first` up to `last`. `scratch` has room for a block's lanes.

    A burst that has not been stepped stays where it is, and gets its velocities.
    """
    effects, keys, atmospheres, ignored, is_filtered, dt = inputs
    for start in range(first, last, BLOCK):
        block = Block(pool, effects, keys, scratch, start, minimum(last - start, BLOCK))
        find_life_fractions(block, f32(dt))
        if is_stored(pool, c.SPEED_SCALE):
            follow_speed_curves(block, atmospheres, ignored, is_filtered)
        if any_steers(block):
            steer(block)
        add_offsets(block)
