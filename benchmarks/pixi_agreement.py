"""Compares imported pixi effects with pixi's own library, over time, and fails beyond 5%.

Usage: NODE_PATH=.../node_modules python benchmarks/pixi_agreement.py FOLDER

It needs node, and `npm install @pixi/particle-emitter@5.0.10` somewhere. It prints each file's
largest difference in each measure: that of a place is a share of the spread, that of a colour a
share of 255, and that of a rotation a share of a half turn.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import tuftfx as fx
from tuftfx.components.composite import EmitterOrComposite, independent_copy, parts_of
from tuftfx.formats.check import is_scene_or_effect
from tuftfx.formats.effects import read_effect

STAGES = [7, 11, 17], [23, 31, 43, 59], [83, 127, 179, 251]
"""Steps of 1/60 s, which are prime so as not to fall on a birth or a death at a round time.

Each stage has runs of its own, as the early ones need many more to gather enough particles."""

TOLERANCE = 0.05
PARTICLES = 20_000  # at a stage's fullest step, over all runs
MAX_RUNS = 2000
FEWEST = 4000  # a step with fewer in all is too noisy to compare, but for a count that is far out
WIDTH = 32
MEASURES = ("count", "place", "spread", "size", "colour", "rotation")

Sample = NDArray[np.float64]
"""A row for each particle: x, y, scale, rotation, red, green, blue and alpha."""


def ours(emitter: EmitterOrComposite, steps: list[int], runs: int) -> list[Sample]:
    samples, faces_velocity = [], parts_of(emitter)[0].effect.look.face_velocity
    with fx.World() as world:
        for _ in range(runs):
            copy = independent_copy(emitter)
            for part in parts_of(copy):  # the runs must not share a capacity
                part.capacity = getattr(part.capacity, "capacity", part.capacity)
            world.add(copy)
        for more in np.diff([0, *steps]):
            world.step(int(more))
            p = world.particles()
            heading = np.degrees(np.arctan2(p.velocity[:, 1], p.velocity[:, 0]))
            rotation = p.rotation + heading * faces_velocity
            samples.append(np.column_stack([p.position, p.size / WIDTH, rotation, p.color]))
    return [each.astype(float) for each in samples]


def theirs(path: Path, steps: list[int], runs: int) -> list[Sample]:
    request = json.dumps({"config": json.loads(path.read_bytes()), "runs": runs, "steps": steps})
    command = ["node", str(Path(__file__).with_name("pixi_reference.js"))]
    result = subprocess.run(command, input=request.encode(), stdout=subprocess.PIPE, check=True)
    lengths, numbers = np.split(
        np.frombuffer(result.stdout, np.float32).astype(float), [len(steps)]
    )
    return [each.reshape(-1, 8) for each in np.split(numbers, lengths.cumsum()[:-1].astype(int))]


def differences(a: Sample, b: Sample) -> list[float]:
    """How far our sample `a` is from their `b`, in each of MEASURES."""
    count = abs(len(a) - len(b)) / max(len(b), FEWEST)
    if min(len(a), len(b)) < FEWEST:
        return [count, 0, 0, 0, 0, 0]
    means, deviations = abs(a.mean(0) - b.mean(0)), abs(a.std(0) - b.std(0))
    spread = max(float(np.hypot(*b[:, :2].std(0))), 1)
    turns = [np.exp(1j * np.radians(each[:, 3])).mean() for each in (a, b)]
    return [
        count,
        float(np.hypot(*means[:2])) / spread,
        max(deviations[:2] / np.maximum(b[:, :2].std(0), spread / 10)),
        max(means[2], deviations[2]) / max(b[:, 2].mean(), 1e-9),
        max(*means[4:], *deviations[4:]) / 255,
        abs(turns[0] - turns[1]) / np.pi,
    ]


def main(folder: Path) -> bool:
    """Whether there are effects in the folder, and all agree."""
    print(f"{'':32}", *(f"{name:>8}" for name in MEASURES))
    worst = []
    for path in filter(is_scene_or_effect, sorted(folder.rglob("*.json"))):
        emitter = read_effect(path, texture=np.full((WIDTH, WIDTH), 255)).emitter
        rows = []
        for steps in STAGES:
            fullest = max(map(len, ours(emitter, steps, 1)))
            runs = min(PARTICLES // fullest + 1, MAX_RUNS) if fullest else 100
            rows += map(differences, ours(emitter, steps, runs), theirs(path, steps, runs))
        largest = np.max(rows, axis=0)
        worst.append(largest.max())
        verdict = "" if worst[-1] <= TOLERANCE else "DIFFERS"
        print(f"{path.name:32}", *(f"{each:8.1%}" for each in largest), verdict, flush=True)
    return bool(worst) and max(worst) <= TOLERANCE


if __name__ == "__main__":
    sys.exit(not main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
