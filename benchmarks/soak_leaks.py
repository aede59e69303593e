"""Counts particles that leave closed rooms, over 100 million particle-steps.

Usage: python benchmarks/soak_leaks.py [SEED]

The rooms are those of the leak tests: still and shaken, near the origin and far from it.
"""

import itertools
import sys
from pathlib import Path

import numpy as np
from tqdm import tqdm

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from support.rooms import ROOMS, Storm

PARTICLE_STEPS = 100_000_000
PARTICLES, STEPS = 2000, 250


def main(first_seed=0):
    rng, leaks, done = np.random.default_rng(first_seed), 0, 0
    with tqdm(total=PARTICLE_STEPS, unit_scale=True, unit=" particle-steps") as progress:
        rooms = itertools.cycle(itertools.product(ROOMS, (2, 3)))
        for seed, (name, dims) in enumerate(rooms, first_seed):
            options = {
                "place": rng.choice([0, 300, -20000]),
                "angle": rng.choice([0, 90, rng.uniform(0, 360)]),
                "stretch": rng.choice([1, 0.2, 7, -1]),
                "shake": rng.choice([0, 0, 3, 25]),
                "bounce": rng.choice([0, 0.8, 1.5]),
                "friction": rng.choice([0, 0.3, 1]),
            }
            storm = Storm(name, dims, seed=seed, count=PARTICLES, **options)
            escaped = max(storm.step() for _ in range(STEPS))
            if escaped:
                progress.write(f"{escaped} left the {dims}D {name}, with seed {seed} and {options}")
            leaks, done = leaks + escaped, done + storm.world.stats.alive * STEPS
            progress.update(min(done, PARTICLE_STEPS) - progress.n)
            if done >= PARTICLE_STEPS:
                break
    print(f"{leaks} leaks in {done:,} particle-steps")
    return int(leaks > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
