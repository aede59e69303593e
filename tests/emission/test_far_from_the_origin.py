"""Positions are float32, which limits slow motion far from the origin. The README states how."""

import numpy as np
import pytest
from support import close, throw

import tuftfx as fx


def speed_errors(distance, dt):
    """How far each of many speeds is from the one that its particle really travels at."""
    world = fx.World(dt=dt)
    world.burst(fx.Effect(life=9, speed=(0.01, 30)), 2000, at=(distance, 0), toward=(1, 0))
    world.step(20)
    particles = world.particles()
    travel = particles.position[:, 0].astype(float) - distance
    return np.abs(travel / world.time - particles.velocity[:, 0])


@pytest.mark.parametrize(("distance", "error"), [(1e4, 0.03), (1e5, 0.24), (1e6, 1.9)])
def test_a_speed_is_out_by_at_most_half_a_float_a_step(distance, error, dt):
    worst = speed_errors(distance, dt).max()
    assert worst <= distance * 2**-24 / dt
    assert worst == pytest.approx(error / (60 * dt), rel=0.05)


def test_a_game_can_move_its_origin_with_a_teleporting_edit():
    world = throw(fx.World(), at=(1e6, 0), velocity=(5, 0))
    with world.edit(teleport=True) as particles:
        particles.position -= (1e6, 0)
    world.step(60)
    close(world.particles().position, [(5, 0)], 1e-4)
