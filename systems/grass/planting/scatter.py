"""Spreads roots over a shape: at random, but without the clumps and gaps of pure chance."""

from typing import Any

import numpy as np

from tuftfx.components.shapes import Shape
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.random import derive_key, key_of, random
from tuftfx.systems.math.vectors import GOLDEN
from tuftfx.systems.shapes.elements import TRIANGLES
from tuftfx.systems.shapes.registry import ElementSamples, Roots, registration_of


def chances(key: int, ids: Any, use: str) -> Array:
    """A random number from 0 to 1 for each blade in `ids`. Each `use` gives its own numbers."""
    return np.asarray(random(derive_key(key_of(key, use), ids), 0), np.float64)


def spread(weights: Array, count: int, key: int, *, triangles: bool) -> ElementSamples:
    """Stratified samples over elements that have the given lengths or areas.

    One falls in each equal part of the total weight, and the golden ratio spaces them across it.
    For `triangles`, `u` and `v` are barycentric.
    """
    ids, ends = np.arange(count), np.cumsum(weights)
    along = (ids + chances(key, ids, "along")) / max(count, 1) * ends[-1]
    last_with_weight = np.flatnonzero(ends < ends[-1]).size
    element = np.minimum(np.searchsorted(ends, along, "right"), last_with_weight)
    u = 1 - (ends[element] - along) / weights[element]
    jitter = (weights[element] / ends[-1] * count) ** -0.5  # about the distance between neighbours
    v = (ids * GOLDEN + chances(key, ids, "across") * np.minimum(jitter, 1)) % 1
    if triangles:
        u, v = np.sqrt(u.clip(0)) * (1 - v), np.sqrt(u.clip(0)) * v
    return ElementSamples(element, u, v)


def scatter(shape: Shape, count: int, key: int, dims: int) -> Roots:
    """Roots on a shape, and its normal at each. A line, or a flat shape in 3D, is laid level."""
    if not count:
        return np.zeros((0, 3)), np.zeros((0, 3))
    make_rows, make_roots, is_flat = registration_of(shape)
    if make_roots is None:
        raise TypeError(f"{type(shape).__name__} has a _measure, but registers no roots")
    rows = make_rows(shape, dims)
    weights = np.diff(rows.elements["total"][:-1], prepend=0) if len(rows.elements) else np.ones(1)
    samples = spread(weights, count, key, triangles=rows.kind == TRIANGLES)
    points, normals = make_roots(rows, samples, dims)
    axes = (0, 2, 1) if is_flat and dims == 3 else slice(None)
    return points[:, axes], normals[:, axes]
