"""Helpers for the tests of grass."""

import numpy as np

import tuftfx as fx
from support import axes

BARE = {"restoration": 0, "flutter": 0}
"""A blade with nothing but its springs."""


def above(dims, x, height):
    """The point that is `x` along the ground and `height` up."""
    return np.array(axes(dims, x, -height if dims == 2 else height), float)


def lone_blade(dims=2, dt=1 / 60, height=1, **fields):
    """A world, its entity and its patch: one blade at the origin, which bends along X."""
    patch = fx.GrassPatch([axes(dims)], height=height, tangent=axes(dims, 1), **BARE | fields)
    world = fx.World(dims=dims, dt=dt)
    return world, world.add(patch), patch


def row_of_blades(dims=2, count=40, spacing=0.1, **fields):
    roots = [above(dims, spacing * (n - count / 2), 0) for n in range(count)]
    world = fx.World(dims=dims)
    fields = {"height": 1, "tangent": axes(dims, 1)} | fields
    return world, world.add(fx.GrassPatch(roots, **fields))


def lengths(vertices):
    return np.linalg.norm(np.diff(vertices.astype(float), axis=1), axis=2)


def points_along(vertices, skip=0.01):
    """Many points on each blade, from just above its root, with shape (n, points, dims)."""
    places = np.linspace(4 * skip, 4, 101)[:-1]
    below, rest = places.astype(int), (places % 1)[:, None]
    between = vertices[:, below] * (1 - rest) + vertices[:, below + 1] * rest
    return np.concatenate([between, vertices[:, -1:]], axis=1)
