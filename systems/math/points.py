"""Applies a `Transform` to arrays of points, in Python. Kernels use `pose.py` instead."""

import numpy as np

from tuftfx.components.base.checks import in_3d
from tuftfx.components.transform import Transform, quaternion
from tuftfx.systems.kernels.types import Array


def transform_points(points: Array, transform: Transform | None, *, scaled: bool = True) -> Array:
    """Take local points, whose last axis has length 3, into the world. No transform leaves them."""
    if transform is None:
        return points
    x, y, z, w = quaternion(transform.rotation)
    scale = in_3d(transform.scale, 1.0) if isinstance(transform.scale, tuple) else transform.scale
    points = points * scale if scaled else points
    crossing = np.array([(0, z, -y), (-z, 0, x), (y, -x, 0)])  # np.cross is ten times as slow
    twice = 2 * points @ crossing
    return np.asarray(points + w * twice + twice @ crossing + in_3d(tuple(transform.position)))
