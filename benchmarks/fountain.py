"""One step of a 2D fountain: lives of 1 to 2 s, gravity and drag, births and deaths."""

import math

import numpy as np
import peers
from harness import Contender, measure, report, verdict
from peers import DRAG, DT, GRAVITY, LIFE, SPEED, SPREAD

import tuftfx as fx
from tuftfx.systems.kernels import threads

WARM_UP_STEPS = 150


def fountain_world(alive, **fields):
    """A world whose fountain settles at about `alive` particles."""
    world = fx.World()
    world.add(fx.Gravity(GRAVITY), fx.Atmosphere(DRAG))
    water = fx.Effect(life=LIFE, speed=SPEED, spread=SPREAD).replace(**fields)
    world.add(fx.Transform(toward=(0, -1)), fx.Emitter(water, fx.Rate(alive / np.mean(LIFE))))
    return world


def ours(alive, name="tuftfx", thread_count=threads.count):
    world = fountain_world(alive)

    def prepare():
        threads.count = thread_count

    return Contender(name, world.step, lambda: world.stats.alive, prepare)


class TunedNumpy:
    """The baseline: the fountain in numpy, on six float32 columns that are changed in place.

    Births are appended, and the columns are compacted in every step.
    """

    def __init__(self, alive):
        self.columns, self.spare = (np.zeros((6, 2 * alive), np.float32) for _ in range(2))
        self.scratch = np.zeros(2 * alive, np.float32)
        self.count, self.births = 0, peers.births_per_step(alive)
        self.rng = np.random.default_rng(0)

    def step(self):
        old, new = self.count, self.count + self.births
        angle_t, speed_t, life_t = self.rng.random((3, self.births), np.float32)
        angle = (2 * angle_t - 1) * math.radians(SPREAD)
        speed = SPEED[0] + speed_t * (SPEED[1] - SPEED[0])
        born = self.columns[:, old:new]
        born[:] = 0
        born[2], born[3] = speed * np.sin(angle), -speed * np.cos(angle)
        born[5] = LIFE[0] + life_t * (LIFE[1] - LIFE[0])

        x, y, vx, vy, age, life = self.columns[:, :new]
        vy += GRAVITY * DT
        for position, velocity in ((x, vx), (y, vy)):
            velocity *= 1 - DRAG * DT
            position += np.multiply(velocity, DT, out=self.scratch[:new])
        age += DT
        living = np.flatnonzero(age < life)
        self.count = len(living)
        for column, packed in zip(self.columns, self.spare, strict=True):
            column.take(living, out=packed[: self.count], mode="clip")  # "clip" spares a copy
        self.columns, self.spare = self.spare, self.columns


def tuned_numpy(alive):
    system = TunedNumpy(alive)
    return Contender("tuned numpy", system.step, lambda: system.count)


def _warm_up(contenders):
    for contender in contenders:
        for _ in range(WARM_UP_STEPS):
            contender.frame()


def _run(title, alive, frames):
    """Time and report the fountain. Returns each baseline's time over ours, numpy's first."""
    contenders = [ours(alive), tuned_numpy(alive), *peers.installed(alive)]
    _warm_up(contenders)
    measure(contenders, frames, may_cut=True)
    report(title, contenders, items=alive, work_name="alive", tolerance=0.05)
    return [contender.mean / contenders[0].mean for contender in contenders[1:]]


def fountain():
    """100,000 particles, beside numpy and the installed peers."""
    numpy, *others = _run("Fountain: 100,000 alive, one step", 100_000, 1200)
    verdict("Faster than tuned numpy", numpy, 5)
    if others:
        verdict("Faster than the fastest peer", min(others), 4)


def curved_fountain():
    """The same fountain with curves on speed and spin, beside the plain one."""
    curves = {"speed": fx.Curve(1, 0.4, 0, scale=SPEED), "spin": fx.Curve(360, 0)}
    world = fountain_world(100_000, **curves)
    curved = Contender("tuftfx, curved", world.step, lambda: world.stats.alive)
    contenders = [curved, plain := ours(100_000, "tuftfx, plain")]
    _warm_up(contenders)
    measure(contenders, 1200)
    report("Curved fountain: 100,000 alive, one step", contenders, items=100_000, work_name="alive")
    verdict("Cost, beside the plain fountain", curved.mean / plain.mean, 2.5, at_most=True)


def million():
    """A million particles: the cost of each, the gain from a second thread, and the memory."""
    default_count = threads.count
    two, one, numpy, tenth = contenders = [
        ours(1_000_000, "tuftfx, two threads", 2),
        ours(1_000_000, "tuftfx, one thread", 1),
        tuned_numpy(1_000_000),
        ours(100_000),
    ]
    _warm_up(contenders)
    measure(contenders, 360)
    report(
        "Fountain: 1,000,000 alive, one step", [two, one, numpy], items=1_000_000, work_name="alive"
    )
    worlds = [contender.frame.__self__ for contender in (two, one)]
    if worlds[0].digest() != worlds[1].digest():
        raise SystemExit("the number of threads changed the result")
    verdict("Cost of a particle, beside 100,000", two.mean / tenth.mean / 10, 1.5, at_most=True)
    verdict("Two threads, beside one", one.mean / two.mean, 1.4)
    print(f"  On this machine, two threads stream as much memory {_streaming_gain():.2f}x as fast")
    size = worlds[0]._sim.pool.data.nbytes / two.work()
    print(f"  Bytes for each particle: {size:.0f}; the target is under 100")
    threads.count = default_count


def _streaming_gain():
    """What a second thread can give a loop that is bound by memory, as a large fountain is."""
    columns = np.ones(7_000_000, np.float32)

    def scale(first, last, thread):
        columns[first:last] *= -1

    def contender(count):
        return Contender(
            "",
            lambda: threads.parallel_for(scale, 0, len(columns), min_per_thread=1),
            int,
            lambda: setattr(threads, "count", count),
        )

    measure(both := [contender(1), contender(2)], 120)
    return both[0].mean / both[1].mean


def small_fountain():
    """900 particles, where the fixed cost of a step counts most."""
    verdict("Faster than all", min(_run("Small fountain: 900 alive, one step", 900, 12000)), 1)
