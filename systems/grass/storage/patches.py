"""The table of patches, with one row for what all the blades of each share."""

import math
from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.components.base.checks import in_3d
from tuftfx.components.grass import GrassPatch
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.pose import POSE
from tuftfx.systems.math.vectors import VEC
from tuftfx.systems.storage.heap import record_type

_COPIED_FIELDS = (
    "tension", "drag", "mass", "viscosity", "restoration", "flutter", "gap",
    "elastic_angle", "recovery_rate", "pop_angle",
)  # fmt: skip
MATERIAL = record_type(
    **dict.fromkeys(_COPIED_FIELDS, "f4"), break_angle="f4", halving_steps="i4", refinement="i4",
    grab_cosine="f4", force=VEC, velocity=VEC,
)  # fmt: skip
PATCH = record_type(
    material=MATERIAL, track="i4", revision="i4",
    force="i4", velocity="i4",  # where the loads given for each segment start, or 0
    first_vertex="i4", first_corner="i4",  # of its skin, or 0
    placed=POSE, deforming="?",  # the pose that its blades are at, and whether its skin is moving
    placed_key="i4",  # a hash of that pose
    jumped="?",  # whether the latest placement teleports it
    motion="i4",  # counts down the steps in which its roots still feel travel
)  # fmt: skip
PatchRows: TypeAlias = Annotated[Array, ArrayType(PATCH)]
Vectors: TypeAlias = Annotated[Array, ArrayType(VEC)]

_UNBREAKABLE = 1e9
_NO_GRABBING = 2.0
_HEAD_ON_DEGREES = 30


def material_of(patch: GrassPatch) -> tuple[object, ...]:
    """A patch's MATERIAL row: how its blades respond, and the loads that all of them feel."""
    grab_cosine = math.cos(math.radians(_HEAD_ON_DEGREES * (1 + patch.grab_bias)))
    return (
        *(getattr(patch, name) for name in _COPIED_FIELDS),
        _UNBREAKABLE if patch.break_angle is None else patch.break_angle,
        patch.halving_steps,
        patch.refinement,
        grab_cosine if patch.grabbing else _NO_GRABBING,
        _uniform(patch.force),
        _uniform(patch.velocity),
    )


def _uniform(load: Array | tuple[float, ...] | None) -> tuple[float, ...]:
    return (0.0, 0.0, 0.0) if load is None or isinstance(load, np.ndarray) else in_3d(load)
