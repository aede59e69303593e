"""Fits a blade, which is four equal segments in one plane, to each of a patch's curves."""

from typing import NamedTuple

import numpy as np

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.vectors import unit_vectors

_STRAIGHT = 1e-3  # a curve that strays from a line by less than this fraction has no plane
_MAX_ROUNDS, _EQUAL = 40, 1e-6
_SHARES = np.linspace(0, 1, SEGMENTS + 1)


class FittedBlades(NamedTuple):
    """A row for each blade. `places` says where its vertices are, in points along its curve."""

    up: Array
    tangent: Array
    length: Array
    angles: Array
    places: Array


def fit_blades(curves: Array, up: Array, tangent: Array, *, keeps_tangent: bool) -> FittedBlades:
    """Fit curves of shape (n, points, 3), with each `up` and `tangent` turned into their planes.

    A straight curve has many planes. It takes the one with its up or, with `keeps_tangent`, the one
    with its tangent.
    """
    offsets = curves - curves[:, :1]
    normal = _normals(offsets, *((tangent, up) if keeps_tangent else (up, tangent)))
    offsets -= (offsets @ normal[..., None]) * normal[:, None]
    places = _equal_chords(offsets)
    segments = np.diff(interpolated(offsets, places), axis=1)
    up, first = up - normal * _dot(up, normal), unit_vectors(segments[:, 0], tangent)
    # A root turns at most 90 degrees from up, so a curve that sets out downward needs its own.
    is_usable = (_dot(up, up) > _STRAIGHT) & (_dot(up, first) >= 0)
    up = unit_vectors(np.where(is_usable, up, first))
    ahead = np.cross(normal, up)
    tangent = np.where(_dot(ahead, tangent) < 0, -ahead, ahead)
    headings = np.degrees(np.arctan2(segments @ tangent[..., None], segments @ up[..., None]))
    angles = (np.diff(headings[..., 0], axis=1, prepend=0) + 180) % 360 - 180
    return FittedBlades(up, tangent, np.linalg.norm(segments, axis=2).sum(axis=1), angles, places)


def interpolated(values: Array, places: Array) -> Array:
    """For each row of `values`, with shape (n, points, width), its values at fractional places."""
    below = np.minimum(places.astype(np.int64), values.shape[1] - 2)[..., None]
    start, end = (np.take_along_axis(values, each, axis=1) for each in (below, below + 1))
    return np.asarray(start + (end - start) * (places[..., None] - below))


def _dot(a: Array, b: Array) -> Array:
    return np.asarray((a * b).sum(axis=1, keepdims=True))


def _normals(offsets: Array, preferred: Array, otherwise: Array) -> Array:
    """The normal of the plane through each root that lies nearest to its curve."""
    spreads, axes = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets)  # from the least
    free = np.cross(axes[..., 2], preferred)
    free = np.where(_dot(free, free) > _STRAIGHT**2, free, np.cross(axes[..., 2], otherwise))
    is_straight = spreads[:, 1:2] <= _STRAIGHT**2 * spreads[:, 2:]
    return np.where(is_straight, unit_vectors(free), axes[..., 0])


def _equal_chords(curves: Array) -> Array:
    """Five places on each curve, from its first point to its last, each as far from the next."""
    along = _distances_along(curves)
    distances = along[:, -1:] * _SHARES
    for _ in range(_MAX_ROUNDS):
        places = _places_of(distances, along)
        chords = _distances_along(interpolated(curves, places))
        wanted = chords[:, -1:] * _SHARES
        is_equal = (np.abs(chords - wanted) <= _EQUAL * chords[:, -1:]).all(axis=1, keepdims=True)
        if is_equal.all():
            break
        nearer = interpolated(distances[..., None], _places_of(wanted, chords))[..., 0]
        distances = np.where(is_equal, distances, nearer)
    return places


def _distances_along(curves: Array) -> Array:
    steps = np.diff(curves, axis=1, prepend=curves[:, :1])
    return np.asarray(np.linalg.norm(steps, axis=2).cumsum(axis=1))


def _places_of(wanted: Array, rising: Array) -> Array:
    """The fractional places at which each row of `rising` has the values in that of `wanted`."""
    below = (rising[:, None, 1:-1] < wanted[..., None]).sum(axis=2)
    start, end = (np.take_along_axis(rising, each, axis=1) for each in (below, below + 1))
    return np.asarray(below + ((wanted - start) / np.maximum(end - start, 1e-300)).clip(0, 1))
