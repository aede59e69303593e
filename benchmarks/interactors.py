"""What each interactor costs, and whether its loop is vectorised. A game's own is among them."""

import math
import re
import zlib

import esper
import llvmlite.binding as llvm
from harness import Contender, measure

import tuftfx as fx
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.kernels.compiler import frontend, machine

ALIVE = 20_000


class Whirl(fx.Formula):
    """An interactor of a game's own."""

    force: float

    def velocity(self, p, site, dt):
        away = p.position - site.position
        distance = math.sqrt(away.x * away.x + away.y * away.y)
        return p.velocity + fx.Vec(-away.y, away.x, 0) * (self.force * dt / distance)


class FusionBlocker(esper.Processor):
    """Does nothing, but keeps the interactors off the fused path, so that each is timed alone."""

    def process(self, world):
        pass


EXAMPLES = [
    fx.Gravity(9), fx.Atmosphere(1), fx.GlobalWind(9), fx.GlobalWind(9, gusts=0.5, gust_length=99),
    fx.LocalWind(9, radius=99), fx.Magnet(0.001, radius=99), fx.Vortex(9, radius=99),
    fx.Turbulence(9, size=99), fx.DisruptionBox(1, size=200), fx.Tunnel(9, radius=30, length=99),
    fx.MutationBox(1, size=200, to_size=3), fx.KillZone(1e6, outside=True), Whirl(9),
]  # fmt: skip


def _is_vectorised(kernel):
    module = llvm.parse_bitcode(zlib.decompress(frontend.compile_kernel(kernel).bitcode))
    machine._optimise(module, machine._host_machine())
    return bool(re.search(r"= f(mul|add|div) <\d+ x float>", str(module)))


def interactors():
    """Print each interactor's time for one particle, and whether its loop is vectorised."""
    print(f"\nInteractors: {ALIVE:,} particles, one of each kind alone")
    for component in EXAMPLES:
        world = fx.World()
        world.add(component)
        world.add_system(FusionBlocker(), before="Motion")
        world.burst(fx.Effect(life=1e6), ALIVE, shape=fx.DiscShape(200))
        world.step(2)
        system = world._sim.systems[Interactors]
        measure([alone := Contender("", system.process, int)], 120)
        kernel = next(kind.apply for kind, _ in system._active if kind.component is type(component))
        name = type(component).__name__ + ", gusting" * bool(getattr(component, "gusts", 0))
        loop = "vectorised" if _is_vectorised(kernel) else "one by one"
        print(f"  {name:30}{alone.mean / ALIVE * 1e9:8.2f} ns  {loop}")
