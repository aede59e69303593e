"""The kernel layer: its primitives, and a cache that survives what happens to caches."""

import os
import subprocess
import sys

import numpy as np
import pygame
import pytest
from support import world_with

import tuftfx as fx
from tuftfx.systems.kernels import compiler, primitives
from tuftfx.systems.kernels.primitives import Vec, load, store
from tuftfx.systems.kernels.registry import KERNELS, Kernel
from tuftfx.systems.kernels.types import Floats, Ints
from tuftfx.systems.maths import sin_cos

FORMULA = """
from tuftfx.systems.kernels import equation
OFFSET = 1
@equation
def formula(x):
    return x * 2 + OFFSET
"""
PROGRAM = """
from tuftfx.systems.kernels import kernel, load_kernels, registry
registry.KERNELS.clear()  # only ours, so that a cold compile takes a second
from formula import formula
@kernel
def answer(x: int) -> int:
    return formula(x)
load_kernels()
print(answer(20))
"""


class Project:
    """A kernel whose equation is in another file, run in new processes."""

    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        (folder / "formula.py").write_text(FORMULA)
        (folder / "program.py").write_text(PROGRAM)

    def start(self):
        environment = os.environ | {
            "TUFTFX_CACHE_DIR": str(self.cache),
            "PYTHONIOENCODING": "utf-8",
        }
        return subprocess.Popen(
            [sys.executable, "-B", "program.py"],
            cwd=self.folder,
            env=environment,
            encoding="utf-8",
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def run(self, process=None):
        """The answer, and whether a progress bar was shown."""
        process = process or self.start()
        out, self.errors = process.communicate()
        assert process.returncode == 0, self.errors
        return int(out.split()[-1]), "compiling kernels" in self.errors


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def test_the_cache_is_used_until_a_formula_or_a_constant_in_another_file_changes(project):
    assert [project.run(), project.run()] == [(41, True), (41, False)]
    for edited, result in (
        (FORMULA.replace("* 2", "* 3"), (61, True)),
        (FORMULA.replace("= 1", "= 5"), (45, True)),
        ("# only a comment\n" + FORMULA, (41, False)),
    ):
        (project.folder / "formula.py").write_text(edited)
        assert project.run() == result


def test_processes_can_start_at_once(project):
    processes = [project.start() for _ in range(3)]
    assert [project.run(process)[0] for process in processes] == [41] * 3
    assert project.run() == (41, False)
    assert len(list(project.cache.iterdir())) == 1


def test_a_damaged_file_is_replaced(project):
    project.run()
    (saved,) = project.cache.iterdir()
    good = saved.read_bytes()
    middle = len(good) // 2
    for damaged in (b"", good[:middle], good[:middle] + b"\xff" * 8 + good[middle + 8 :]):
        saved.write_bytes(damaged)
        assert project.run() == (41, True)
    assert project.run() == (41, False)


def test_nothing_is_written_beside_the_source_and_no_cache_is_no_error(project):
    project.cache.write_text("a file, so that even root cannot make the folder")
    assert project.run() == (41, True)
    assert "Set TUFTFX_CACHE_DIR" in project.errors
    assert {path.name for path in project.folder.iterdir()} == {"cache", "formula.py", "program.py"}


def test_importing_needs_neither_numba_nor_opengl():
    program = "import sys, tuftfx; sys.exit(bool({'numba', 'OpenGL'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_nothing_compiles_once_a_world_exists():
    world = world_with(fx.Emitter(fx.Effect(look=fx.Ribbon()), fx.Rate(99)), fx.SphereDeflector())
    world.update(0.1)
    world.draw(pygame.Surface((9, 9)))
    assert {len(kernel.__call__.signatures) for kernel in KERNELS} == {1}
    with pytest.raises(TypeError, match="No matching definition"):
        next(k for k in KERNELS if k.name.endswith(".move"))(np.zeros(9, np.float64), 0, 0)


def compiled(function):
    kernel = Kernel(function)
    compiler.build(kernel)
    return kernel


def mix_lanes(a: Ints, b: Ints, out: Ints) -> None:
    p = primitives
    for start in range(0, len(a), 8):
        x, y, at = load(a, start), load(b, start), 8 * start
        store(out, at, p.scale_bytes(x, y))
        store(out, at + 8, p.add_bytes(x, y))
        store(out, at + 16, p.scale_halves(x, y))
        store(out, at + 24, p.add_halves(x, y))
        store(out, at + 32, p.spread_top_byte(x))
        store(out, at + 40, p.select(x < y, p.gather(a, y & 255), p.lesser(x, y)))
        store(out, at + 48, p.to_ints(p.to_floats(x & 1023) * 0.5) + p.mask_bits(x > y))
        p.store_masked(out, at + 56, x < y, p.load_masked(b, start, x > 0))


def test_compiled_lanes_match_their_python_definitions():
    every_pair = np.mgrid[:256, :256].reshape(2, -1).astype(np.uint8).view(np.int32)
    noise = np.random.default_rng(0).integers(-(2**31), 2**31, (2, 800), np.int32)
    a, b = np.hstack([every_pair, noise])
    expected, actual = np.zeros((2, 8 * len(a)), np.int32)
    mix_lanes(a, b, expected)
    compiled(mix_lanes)(a, b, actual)
    assert np.array_equal(actual, expected)


def test_literals_do_not_widen_float32():
    def tenth(values: Floats) -> float:
        return (Vec(values[0], 0.0, 0.0) * 0.1).x + values[0] * 0.1

    assert compiled(tenth)(np.ones(1, np.float32)) == float(np.float32(0.1) * 2)


def test_our_sine_and_cosine():
    def table(angles: Floats, out: Floats) -> None:
        for i in range(len(angles)):
            out[2 * i], out[2 * i + 1] = sin_cos(angles[i])

    angles = np.linspace(-720, 720, 14401).astype(np.float32)
    out = np.zeros((len(angles), 2), np.float32)
    compiled(table)(angles, out.reshape(-1))
    radians = np.radians(angles.astype(float))
    assert np.abs(out - np.column_stack([np.sin(radians), np.cos(radians)])).max() < 2e-7
    assert set(out[::900].ravel()) == {-1, 0, 1}
