"""Helpers that several test files share."""

import os
from pathlib import Path

import numpy as np
import pygame
import pytest

import tuftfx as fx

ROOT = Path(__file__).parents[2]
PICTURE = (128, 96)
FOREVER = fx.Effect(life=1e4)
SQUARE = fx.Sprite("square")


def unavailable(reason):
    """A user's machine may lack something. CI must not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def close(actual, expected, tolerance=1e-6):
    """Equal to float32's precision, at the scale of the values."""
    np.testing.assert_allclose(actual, expected, rtol=2e-6, atol=tolerance)


def axes(dims, *values):
    return (*values, 0, 0, 0)[:dims]


def world_with(*components, **options):
    world = fx.World(**options)
    world.add(*components)
    return world


def throw(world, at=None, velocity=None, **fields):
    """One long-lived particle."""
    world.burst(FOREVER.replace(velocity=velocity, **fields), 1, at=at)
    return world


def birth_times(world):
    return world.time - world.particles().age.astype(float)


def births(emitter, seconds, transform=None, **options):
    """The particles that are alive after an emitter has run for a time."""
    world = world_with(emitter, transform or fx.Transform(), **options)
    world.prewarm(seconds)
    return world.particles()


def sample(effect=FOREVER, count=4000, transform=None, dims=2, **emitter):
    """Particles from one shot of an emitter, a step old."""
    return births(
        fx.Emitter(effect, fx.Bursts((0, count)), **emitter), 1 / 60, transform, dims=dims
    )


def pixels_of(surface):
    return pygame.surfarray.array3d(surface).swapaxes(0, 1).astype(int)


def lit(picture, above=0):
    """(left, top, width, height) of the pixels that are brighter than `above`."""
    y, x = np.nonzero(picture.max(axis=2) > above)
    return (x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1) if len(x) else None


class SurfacePainter:
    def __call__(self, world, background="black", **options):
        surface = pygame.Surface(PICTURE, depth=32)
        surface.fill(background)
        world.draw(surface, **options)
        return pixels_of(surface)


class GLPainter:
    def __init__(self, window):
        from tuftfx.gl import Renderer

        self.window, self.renderer = window, Renderer()

    def clear(self, background="black"):
        self.window.fill(pygame.Color(background))

    def read(self):
        """The picture. tuftfx never asks for GL's errors, so any that it caused are found here."""
        from tuftfx.render.opengl.api import GL

        picture = self.window.read()
        assert not GL.glGetError()
        return pixels_of(picture)

    def __call__(self, world, background="black", **options):
        self.clear(background)
        self.renderer.draw(world, **options)
        return self.read()


def cube(half=1.0):
    """A closed mesh, wound outward."""
    vertices = [(x, y, z) for x in (-half, half) for y in (-half, half) for z in (-half, half)]
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return vertices, faces
