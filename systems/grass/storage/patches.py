"""One row for each patch: what its blades share."""

import math
from typing import Annotated, Any, TypeAlias

import numpy as np

from tuftfx.components.base.checks import in_3d
from tuftfx.components.grass import GrassPatch
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.pose import POSE
from tuftfx.systems.math.vectors import VEC
from tuftfx.systems.storage.heap import record_type

_PLAIN = (
    "tension", "drag", "mass", "viscosity", "restoration", "flutter", "gap",
    "elastic_angle", "recovery_rate", "pop_angle",
)  # fmt: skip
MATERIAL = record_type(
    **dict.fromkeys(_PLAIN, "f4"), break_angle="f4", halving_steps="i4", refinement="i4",
    grab_cosine="f4", force=VEC, velocity=VEC,
)  # fmt: skip
PATCH = record_type(
    material=MATERIAL, track="i4", revision="i4",
    forces="i4", velocities="i4",  # where its runs of vectors start, or 0
    first_vertex="i4", first_corner="i4",  # of its skin, or 0
    placed=POSE, deforming="?",
    jumped="?", motion="i4",  # `motion` counts down the steps in which its roots still feel travel
)  # fmt: skip
PatchRows: TypeAlias = Annotated[Array, ArrayType(PATCH)]
Vectors: TypeAlias = Annotated[Array, ArrayType(VEC)]

UNBREAKABLE = 1e9
NO_GRABBING = 2.0
_HEAD_ON = 30


def material_of(it: GrassPatch) -> tuple[Any, ...]:
    return (
        *(getattr(it, name) for name in _PLAIN),
        UNBREAKABLE if it.break_angle is None else it.break_angle,
        it.halving_steps,
        it.refinement,
        math.cos(math.radians(_HEAD_ON * (1 + it.grab_bias))) if it.grabbing else NO_GRABBING,
        *(_uniform(load) for load in (it.force, it.velocity)),
    )


def _uniform(load: Any) -> tuple[float, ...]:
    return (0.0, 0.0, 0.0) if load is None or isinstance(load, np.ndarray) else in_3d(load)
