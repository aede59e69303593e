"""A GL world, and the host's GL state, are whole after an exception at any line.

By default one line in `STRIDE` is tried. With TUFTFX_ALL_ON_GL, all are.
"""

import itertools

import numpy as np
import pytest
from support.gl_host import gl_state, unusual_bindings
from support.gpu import RUNS_ALL, device, strict_device  # noqa: F401
from support.interruption import interrupted
from support.wholeness import assert_whole

import tuftfx as fx

pytestmark = pytest.mark.usefixtures("device")

STRIDE = 1 if RUNS_ALL else 23
MARKED = fx.Effect(life=9, jitter=30, size=(1, 4))
BRIEF = MARKED.replace(life=0.04)
ON_CPU = MARKED.replace(look=fx.Ribbon(), on_death=fx.Child(BRIEF.replace(size=2)))


class Game:
    """Its next step uploads newborns, grows a page, compacts, kills early and moves springs.

    Rows that stay on the CPU lie between those that move, in birth order and in drawing order.
    """

    def __init__(self):
        world = self.world = fx.World(backend="gl")
        world.add(fx.Transform((99, 0)), fx.KillZone(5))
        world.add(fx.Transform((99, 0)), fx.Emitter(BRIEF, fx.Rate(200), capacity=9))
        self.springs = world.add(fx.SpringPoints([(10, 10), (20, 10)]))
        if RUNS_ALL:  # their shaders are slow to compile
            world.add(fx.Transform((50, 50)), fx.BoxDeflector(4))
            self.grass = world.add(fx.GrassPatch([(20, 90)], height=20, deflectors=()))
        world.burst(MARKED, 5, at=(50, 50))
        world.burst(ON_CPU, 2, at=(50, 50))
        world.burst(BRIEF, 40)
        world.burst(ON_CPU, 2, at=(50, 50))
        self.marked = self.read_marked()
        self.snapshot = world.snapshot()
        world.step(3)
        world.burst(BRIEF, 1100)
        world.burst(ON_CPU.replace(life=5), 2, at=(50, 50))

    def read_marked(self):
        marked = map(self.world.particles, (MARKED, ON_CPU))
        return [(each.id.tolist(), each.size.tolist()) for each in marked]

    def check(self):
        world = self.world
        assert_whole(world)
        assert self.read_marked() == self.marked
        world.step(5)
        assert_whole(world)
        assert self.read_marked() == self.marked
        assert len(world.particles(BRIEF)) <= 9
        assert np.allclose(world.points(self.springs), [(10, 10), (20, 10)])
        if RUNS_ALL:
            assert np.abs(world.particles(MARKED).position - 50).max() <= 2
            assert np.allclose(world.blades(self.grass)[0, -1], (20, 70))


CALLS = {
    "step": lambda game, gl: game.world.step(),
    "read": lambda game, gl: (game.world.stats, game.world.digest()),
    "draw": lambda game, gl: gl.renderer.draw(game.world),
    "restore": lambda game, gl: game.world.restore(game.snapshot),
}


@pytest.mark.parametrize("call", CALLS)
def test_an_exception_leaves_the_world_and_the_host_whole(gl, call):
    numbers, tried = itertools.count(), 0

    def runs(file, line, count):
        is_gl = any(part in file.replace("\\", "/") for part in ("/compute/", "/opengl/", "/gl/"))
        return {1, count} if is_gl and next(numbers) % STRIDE == 0 else ()

    with unusual_bindings():
        before = gl_state()
        for game, where in interrupted(Game, lambda game: CALLS[call](game, gl), runs=runs):
            try:
                assert gl_state() == before
                game.check()
            except Exception as error:
                error.add_note(f"cut short at {where}")
                raise
            tried += 1
    assert tried
