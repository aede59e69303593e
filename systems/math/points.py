"""Applies a `Transform` to arrays of points, in Python. Kernels use `pose.py` instead."""

import numpy as np

from tuftfx.components.base.checks import in_3d
from tuftfx.components.transform import Transform, quaternion, scale_in_3d
from tuftfx.systems.kernels.types import Array


def transform_points(points: Array, transform: Transform | None, *, scaled: bool = True) -> Array:
    """Take local points, whose last axis has length 3, into the world. No transform leaves them.

    Unless `scaled`, the scale only mirrors them.
    """
    if transform is None:
        return points
    x, y, z, w = quaternion(transform.rotation)
    scale = scale_in_3d(transform)
    points = points * (scale if scaled else np.copysign(1, scale))
    crossing = np.array([(0, z, -y), (-z, 0, x), (y, -x, 0)])  # np.cross is ten times as slow
    twice = 2 * points @ crossing
    return np.asarray(points + w * twice + twice @ crossing + in_3d(tuple(transform.position)))
