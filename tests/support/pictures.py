"""Helpers for tests that look at pixels."""

import numpy as np

import tuftfx as fx
from support import SQUARE, throw

MIDDLE = (64, 48)
QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)
FACING = fx.Camera3D((0, 0, 10), fov=90)  # 4.8 pixels a unit at the origin


def one(at=MIDDLE, velocity=None, steps=0, dims=2, **fields):
    world = throw(fx.World(dims=dims), at, velocity, **{"look": SQUARE} | fields)
    world.step(steps)
    return world


def near(actual, expected, tolerance=1):
    assert np.abs(np.subtract(actual, expected)).max() <= tolerance, (actual, expected)


def centroid(picture):
    light = picture.sum(axis=2)
    return [
        np.average(np.arange(light.shape[axis]) + 0.5, weights=light.sum(axis=1 - axis))
        for axis in (1, 0)
    ]
