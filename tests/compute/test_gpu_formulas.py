"""A game's `Formula` gives the same numbers on both back ends, at the edges too."""

import math

import esper
import numpy as np
import pytest
from support import FOREVER
from support.gpu import device, strict_device  # noqa: F401

import tuftfx as fx

pytestmark = pytest.mark.usefixtures("device")

NUMBERS = (0, 1, -1, 0.5, -0.75, 3, -4, 6, 33, 63, 100, -100, 12345.678, 2e9, -5e12)


def whole_numbers(case, a, count):
    n = int(a)
    if case == 0:
        return n % 1000 + n // -7 % 100
    if case == 1:
        return (10**15 >> abs(n) % 64) % 997 + (-5 << abs(n) % 60 >> 3) % 13
    if case == 2:
        return (n * 6364136223846793005 + count >> 33) % 1000
    if case == 3:
        total = 1
        for nth in range(count % 9):
            total = total * count + nth ^ ~n
        return total // (abs(n) + 2**33) % 1000
    return max(-n, min(n * count, 2**40)) / 2**20 + (n < -(2**32)) + round(a) % 5 + math.ceil(a) % 3


def real_numbers(case, a, time):
    if case == 5:
        return math.sqrt(a) + math.acos(a / 50)
    if case == 6:
        return a**0.5 + pow(a, 3) * 1e-30
    if case == 7:
        return max(math.log(a), -1e6) if a >= 0 else math.log(a)
    if case == 8:
        return math.atan2(-0.0 * a, -1.0) + math.atan(1.0 / a) + math.atan2(a, -a)
    if case == 9:  # `time` is float64, and so is all that it meets
        return math.exp(a + time) / (1 + math.exp(a + time)) + math.tanh(a * time)
    if case == 10:
        return (math.log(math.exp(time) * (1 + abs(a))) - math.log(1 + abs(a) + 0 * time)) / time
    if case == 11:
        return math.sin(a % 20000) + math.cos(a % 20000) + a % 3.0 + a // 3.0 % 2
    return (
        (a > 0 and a)
        + (a or True)
        + (a < 0 or 7.5)
        + (a and 7.0)
        + math.hypot(a * 1e20, 1.0) / 1e30
    )


class Edges(fx.Formula):
    """A particle's x picks the case, and its y is the number. An undefined result is ignored."""

    count: int = 2**31 - 3

    def velocity(self, p, site, dt):
        case, a = int(p.position.x), p.position.y
        if case < 5:
            return fx.Vec(whole_numbers(case, a, self.count), 1, 0)
        return fx.Vec(real_numbers(case, a, site.time), 1, 0)


def test_a_formula_agrees_with_the_cpu_at_the_edges():
    points = [(case, a) for case in range(13) for a in NUMBERS]

    def results(backend):
        world = fx.World(backend=backend)
        world.add(Edges())
        for point in points:
            world.burst(FOREVER, 1, at=point)
        world.step()
        return world.particles().velocity

    ours, theirs = results("gl"), results("cpu")
    assert 5 < (theirs[:, 1] == 0).sum() < 30
    differ = ~np.isclose(ours, theirs, rtol=1e-5, atol=1e-6).all(axis=1)
    assert [(points[n], ours[n], theirs[n]) for n in np.flatnonzero(differ)] == []


class Gamma(fx.Formula):
    def velocity(self, p, site, dt):
        return p.velocity * math.gamma(p.age)


NO_GLSL = r"Gamma: .* stay on the CPU.*formulas\.py:\d+: `math.gamma\(p.age\)` cannot become"


class AddsGamma(esper.Processor):
    def process(self, world):
        if round(world.time / world.dt) == 3:
            self.entity = world.add(Gamma(group="odd"))


@pytest.mark.parametrize("before", ["Transforms", "Interactors", "Events"])
def test_a_formula_with_no_glsl_keeps_only_its_own_particles_on_the_cpu(before):
    def play(backend):
        world, system, places = fx.World(backend=backend), AddsGamma(), []
        world.add_system(system, before=before)
        world.burst(FOREVER, 3, speed=(0.01, 0.02), size=(1, 2), interactors=["odd"])
        world.burst(FOREVER, 20, speed=50, interactors=["even"])
        for change in (
            lambda: None,
            lambda: None,
            lambda: setattr(world.get(system.entity, Gamma), "group", "other"),
            lambda: setattr(world.get(system.entity, Gamma), "group", "odd"),
            lambda: world.remove(system.entity),
        ):
            change()
            world.step(2)
            places.append((world.stats.on_cpu, world.stats.on_gpu))
        return world, places

    with pytest.warns(UserWarning, match=NO_GLSL):
        ours, places = play("gl")
    assert places == [(0, 23), (3, 20), (0, 23), (3, 20), (0, 23)]
    assert ours._backend.device_pool.alive == 23
    theirs = play("cpu")[0].particles()
    assert np.linalg.norm(theirs.velocity[:3], axis=1).min() > 1
    for name in ("position", "velocity", "size"):
        np.testing.assert_allclose(getattr(ours.particles(), name), getattr(theirs, name), 1e-4)
