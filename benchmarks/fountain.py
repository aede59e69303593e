"""One step of a 2D fountain: lives of 1 to 2 s, gravity and drag, births and deaths."""

import importlib.util
import math

import numpy as np
from harness import Contender, race, report, verdict

import tuftfx as fx

DT, GRAVITY, DRAG = 1 / 60, 400, 0.5
LIFE, SPEED, SPREAD = (1, 2), (200, 400), 25
WARM_UP_STEPS = 240


def ours(alive):
    world = fx.World()
    world.add(fx.Gravity(GRAVITY), fx.Atmosphere(DRAG))
    water = fx.Effect(life=LIFE, speed=SPEED, spread=SPREAD)
    world.add(fx.Transform(toward=(0, -1)), fx.Emitter(water, fx.Rate(alive / np.mean(LIFE))))
    return Contender("tuftfx", world.step, lambda: world.stats.alive)


class TunedNumpy:
    """Six float32 columns, changed in place. Births are appended and the dead squeezed out."""

    def __init__(self, alive):
        self.columns, self.spare = (np.zeros((6, 2 * alive), np.float32) for _ in range(2))
        self.scratch = np.zeros(2 * alive, np.float32)
        self.count, self.births = 0, round(alive / np.mean(LIFE) * DT)
        self.random = np.random.default_rng(0)

    def step(self):
        old, new = self.count, self.count + self.births
        turn, pace, span = self.random.random((3, self.births), np.float32)
        angle = (2 * turn - 1) * math.radians(SPREAD)
        speed = SPEED[0] + pace * (SPEED[1] - SPEED[0])
        born = self.columns[:, old:new]
        born[:] = 0
        born[2], born[3] = speed * np.sin(angle), -speed * np.cos(angle)
        born[5] = LIFE[0] + span * (LIFE[1] - LIFE[0])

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


def peers(alive):
    if importlib.util.find_spec("particlefx") is None:
        return []
    from particlefx.core import particle_numba, particle_numpy

    def contender(name, system):
        births = round(alive / np.mean(LIFE) * DT)
        angles = tuple(math.radians(-90 + side * SPREAD) for side in (-1, 1))

        def step():
            system.emit_burst(0, 0, births, speed_range=SPEED, life_range=LIFE, angle_range=angles)
            system.update(DT)

        return Contender(name, step, lambda: system.particle_count)

    room, kept = round(alive * 1.1), 1 - DRAG * DT
    plain = particle_numpy.ParticleSystemNumpy(room)
    plain.add_force(particle_numpy.NumpyForceGravity(GRAVITY))
    plain.add_force(particle_numpy.NumpyForceDrag(kept))
    fused = particle_numba.NumbaParticleSystem(room, gravity=GRAVITY, drag=kept)
    return [contender("particlefx, numpy", plain), contender("particlefx, numba", fused)]


def _run(title, alive, frames):
    contenders = [ours(alive), tuned_numpy(alive), *peers(alive)]
    for contender in contenders:
        for _ in range(WARM_UP_STEPS):
            contender.frame()
    race(contenders, frames)
    report(title, contenders, items=alive, work_name="alive", tolerance=0.05)
    return [contender.mean / contenders[0].mean for contender in contenders[1:]]


def fountain():
    numpy, *others = _run("Fountain: 100,000 alive, one step", 100_000, 1200)
    verdict("Faster than tuned numpy", numpy, 5)
    if others:
        verdict("Faster than the fastest peer", min(others), 4)


def small_fountain():
    verdict("Faster than all", min(_run("Small fountain: 900 alive, one step", 900, 12000)), 1)
