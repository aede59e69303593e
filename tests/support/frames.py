"""Helpers for tests of mirrored, scaled and moving entities."""

import numpy as np

import tuftfx as fx
from support import PICTURE, axes
from support.pictures import QUARTERS

CAMERAS = {2: (-PICTURE[0] / 2, -PICTURE[1] / 2), 3: fx.Camera3D((0, 0, 48), fov=90)}
"""Each has the origin in the middle of the picture, where a unit is a pixel."""

FLAG = fx.Sprite(QUARTERS)
"""An image that shows any flip or turn."""


def pose(dims, signs, position=(0, 0, 0), rotation=(0, 0, 0), size=1):
    """A Transform's fields, as the mirror with these `signs` shows them."""
    signs = np.array([*signs[:dims], 1][:3])
    angles = np.multiply(rotation, signs) * signs.prod()
    return {
        "position": tuple(np.multiply(position, signs)[:dims]),
        "rotation": angles[2] if dims == 2 else tuple(angles),
        "scale": tuple(signs[:dims] * size),
    }


def move(transform, fields):
    for name, value in fields.items():
        setattr(transform, name, value)


def carried(effect, dims, count=12, position=(0, 0, 0), scale=1, **emitter):
    """A world with one shot of an emitter in local space, and that emitter's Transform."""
    world, transform = fx.World(dims=dims), fx.Transform(axes(dims, *position), scale=scale)
    world.add(transform, fx.Emitter(effect, fx.Bursts((0, count)), space="local", **emitter))
    return world, transform


def assert_alike(picture, expected, share=0.01):
    """The same picture, but for a `share` of its light. Any edge may round by 1/8 of a pixel."""
    assert expected.any(), "nothing is drawn"
    difference = (
        np.maximum(np.abs(picture - expected) - expected.max() / 8, 0).sum() / expected.sum()
    )
    assert difference <= share, difference
