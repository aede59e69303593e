"""A draw that an exception cuts short spoils no later one, and draws on two threads never meet."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pygame
import pytest
from support import FOREVER, SurfacePainter, throw
from support.interruption import interrupted

import tuftfx as fx
from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.software.renderer import SurfaceRenderer
from tuftfx.world.internals import simulation_of

SIZE = (24, 24)


def dot(color):
    return fx.Sprite(np.array([[color]]))


def scene():
    """It uses every table of a draw, and more quads than a new builder has room for."""
    world, patch = fx.World(dims=3), fx.GrassPatch([(0, -2, 0)], height=4, width=1)
    world.add(patch)
    world.add(
        fx.SpringPoints(
            [(-3, 3, 0), (3, 3, 0)], grid=(2, 1), effect=FOREVER.replace(look=fx.Point())
        )
    )
    world.burst(FOREVER, 300, jitter=200, look=fx.Point(), color="gold")
    throw(world, (-3, 0, 0), size=3, look=dot((255, 0, 0)))
    triangle = fx.Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    throw(world, (2, 0, 0), size=3, look=fx.Object([triangle]))
    world.step()
    return world


def draw_on(surface, world, builder, renderer):
    builder.build(simulation_of(world), SIZE, None, None, False, 1.0)
    renderer.draw(builder, surface)


def picture(world, builder, renderer):
    surface = pygame.Surface(SIZE, depth=32)
    draw_on(surface, world, builder, renderer)
    return surface.get_buffer().raw


def test_the_draw_after_an_exception_at_any_line_is_right():
    world, renderer = scene(), SurfaceRenderer()
    # Its sprite has the same size and place in the atlas, so a stale sample of it would show.
    earlier = throw(fx.World(dims=3), (-3, 0, 0), size=3, look=dot((0, 0, 255)))
    expected = picture(world, BatchBuilder(), SurfaceRenderer())

    def used_builder():
        picture(earlier, builder := BatchBuilder(), renderer)
        return builder

    def draw(builder):
        return picture(world, builder, renderer)

    for builder, where in interrupted(used_builder, draw, within="/render/"):
        assert draw(builder) == expected, where


@pytest.mark.parametrize("depth", [8, 16, 32])
@pytest.mark.parametrize("within", ["render/software", "surface_pixels"])
def test_no_traceback_keeps_a_surface_locked(depth, within):
    world, kept = throw(fx.World(), (9, 9), size=9), []

    def use(surface):
        try:
            world.draw(surface)
            fx.Sprite(surface)
        except BaseException as error:
            kept.append(error)
            raise

    for surface, where in interrupted(
        lambda: pygame.Surface(SIZE, depth=depth), use, within=within
    ):
        assert not surface.get_locked(), where
    assert kept


def test_worlds_that_draw_on_two_threads_share_nothing():
    def crowd(seed):
        world, triangle = fx.World(seed=seed), fx.Mesh([(0, 0), (1, 0), (0, 1)], [(0, 1, 2)])
        world.add(fx.GrassPatch(pygame.Rect(0, 50, 128, 40), density=0.02, height=20))
        for look in (fx.Sprite(), dot((seed, 200, 9)), fx.Object([triangle])):
            world.burst(FOREVER, 300, at=(64, 48), jitter=400, size=(2, 9), look=look)
        return world

    def film(world):
        return [SurfacePainter()(world, camera=(x, 0)).tobytes() for x in range(20)]

    worlds = [crowd(seed) for seed in (1, 2)]
    for world in worlds:
        world.step(9)
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(film, worlds))
    assert together == [film(world) for world in worlds]


def test_a_mutated_texture_is_not_remembered_across_a_rollback():
    world = throw(fx.World(), (9, 9), size=9)
    box = world.get(world.add(fx.MutationBox(0, size=1000, to_texture="disc")), fx.MutationBox)
    world.step()
    snapshot = world.snapshot()
    for color in ([255, 0, 0], [0, 0, 255]):
        world.restore(snapshot)
        box.to_texture = np.array([[color]])
        world.step()
        assert SurfacePainter()(world)[9, 9].tolist() == color
