"""Interactors are whole after an exception at any line of a call that changes or uses them."""

import pygame
import pytest
from support import FOREVER, close, throw
from support.interruption import interrupted
from support.wholeness import assert_whole

import tuftfx as fx
from tuftfx.systems.interactors.system import Interactors


class Lift(fx.Formula):
    force: float

    def velocity(self, p, site, dt):
        return p.velocity + fx.Vec(0, self.force * dt, 0)


def two_gravities():
    world = fx.World()
    world.add(fx.Gravity(60))
    world.add(fx.Gravity(120))
    world.step()
    return world


def add(world):
    world.add(Lift(240), fx.Gravity(480))


def change(world):
    world.get(1, fx.Gravity).force = 960
    world.step()


def remove(world):
    world.remove(2)
    world.remove(1, fx.Gravity)


@pytest.mark.parametrize("act", [add, change, remove])
def test_exactly_the_interactors_that_exist_act_after_an_exception_at_any_line(act):
    for world, where in interrupted(two_gravities, act, within="interactors/system"):
        assert_whole(world)
        world.add(Lift(30))
        throw(world).step()
        parts = [part for of in world._sim.entities.components.values() for part in of.values()]
        close(world.particles().velocity[0], (0, sum(part.force for part in parts) / 60))
        kinds = [kind for kind, _ in world._sim.systems[Interactors]._tables]
        assert len(set(kinds)) == len(kinds), where


def plain_texture(color):
    image = pygame.Surface((2, 2))
    image.fill(color)
    return image


RED, GREEN, BLUE = map(plain_texture, ("red", "green", "blue"))


def about_to_forget_a_texture():
    """A particle has GREEN from a box that has gone, another box gives BLUE, and RED is unused."""
    world = fx.World()
    world._sim.set_tick(510)
    for x, texture in ((-9, RED), (2, GREEN), (6, BLUE)):
        world.add(fx.Transform((x, 2)), fx.MutationBox(1, to_texture=texture))
    world.burst(FOREVER.replace(size=2), 1, at=(2, 2))
    world.step()
    world.remove(1)
    world.remove(2)
    return world


def test_particles_keep_their_textures_if_forgetting_one_is_cut_short():
    runs = interrupted(about_to_forget_a_texture, fx.World.step, within="interactors/system")
    forgotten = 0
    for world, where in runs:
        world.burst(FOREVER.replace(size=2), 1, at=(6, 2))
        world.step()
        world.draw(surface := pygame.Surface((8, 4), depth=32))
        assert [surface.get_at((x, 2))[:3] for x in (2, 6)] == [(0, 255, 0), (0, 0, 255)], where
        forgotten += len(world._sim.new_textures) == 2
    assert forgotten > 4
