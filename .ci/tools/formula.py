"""With a wheel and numba, a formula works, and is all that compiles. Give it an empty cache.

With `--warm`, it must come from the cache, without numba being imported.
"""

import math
import sys

import tuftfx as fx
from tuftfx.systems.kernels import cache


class Steer(fx.Formula):
    angle: float = 0.5

    def velocity(self, p, site, dt):
        speed = math.hypot(p.velocity.x, p.velocity.y)
        return fx.Vec(math.cos(self.angle), math.sin(self.angle), 0) * speed


world = fx.World()
assert "llvmlite" not in sys.modules, "the native module was not used"
world.add(Steer())
world.burst(fx.Effect(velocity=(30, 40)), 1)
world.step(3)
assert math.dist(world.particles().velocity[0], (50 * math.cos(0.5), 50 * math.sin(0.5))) < 1e-3
assert len(list(cache.cache_folder().iterdir())) == 1, "more than the formula was compiled"
assert ("numba" in sys.modules) != ("--warm" in sys.argv)
print("the formula works")
