"""The kernel layer: its primitives, and a cache that survives what happens to caches."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from types import SimpleNamespace
from typing import Annotated, NamedTuple

import numpy as np
import pytest
from support import unavailable

from tuftfx.systems.kernels import cache, calling, native
from tuftfx.systems.kernels import primitives as p
from tuftfx.systems.kernels.compiler import frontend, machine
from tuftfx.systems.kernels.primitives import Vec, load, store
from tuftfx.systems.kernels.registry import Kernel
from tuftfx.systems.kernels.types import Array, ArrayType, Floats, Ints, Record
from tuftfx.systems.math.vectors import sin_cos

FORMULA = """
from tuftfx.systems.kernels import equation
OFFSET = 1
@equation
def formula(x):
    return x * 2 + OFFSET
"""
PROGRAM = """
import sys
from tuftfx.systems.kernels import kernel, load_kernels, registry
registry.KERNELS.clear()  # only ours, so that a cold compile takes a second
from formula import formula
@kernel
def answer(x: int) -> int:
    return formula(x)
if sys.argv[1:] == ["compile"]:
    from tuftfx.cli import main
    sys.exit(main(["compile"]))
if sys.argv[1:] == ["without numba"]:
    sys.modules["numba"] = None
load_kernels()
print(*filter(sys.modules.get, ("numba", "llvmlite")))
print(answer(20))
"""


class Project:
    """A kernel whose equation is in another file, run in new processes."""

    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        (folder / "formula.py").write_text(FORMULA)
        (folder / "program.py").write_text(PROGRAM)

    def start(self, *arguments, **variables):
        environment = os.environ | {
            "TUFTFX_CACHE_DIR": str(self.cache),
            "PYTHONIOENCODING": "utf-8",
            **variables,
        }
        return subprocess.Popen(
            [sys.executable, "-B", "program.py", *arguments],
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
        self.imported = {"numba", "llvmlite"} & set(out.split())
        return int(out.split()[-1]), "compiling kernels" in self.errors

    def compile(self, **variables):
        """The exit status of `tuftfx compile`, and what it said."""
        process = self.start("compile", **variables)
        said = "".join(process.communicate())
        return process.returncode, said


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


def test_the_cache_also_serves_when_pytest_rewrites_our_modules(project):
    """It does so once tuftfx is installed from a wheel, because tuftfx has a plugin."""
    project.run()
    (project.folder / "test_it.py").write_text(
        "import pytest, runpy\n"
        "pytest.register_assert_rewrite('tuftfx.systems.kernels.compiler.lowering')\n"
        "def test_it(): runpy.run_path('answering.py', run_name='__main__')"
    )
    (project.folder / "program.py").rename(project.folder / "answering.py")
    (project.folder / "program.py").write_text("import pytest; exit(pytest.main(['-s']))")
    process = project.start()
    out, errors = process.communicate()
    assert (process.returncode, "\n41\n" in out, "compiling" in errors) == (0, True, False), out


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


def test_a_folder_that_windows_will_not_write_to_is_tried_once(tmp_path, monkeypatch):
    """There, tempfile takes a PermissionError for a name that is in use, and tries another."""
    tries = []

    def refuse(*arguments):
        tries.append(arguments)
        assert len(tries) < 9
        raise PermissionError

    windows = vars(os) | {"name": "nt", "mkdir": refuse, "open": refuse}
    monkeypatch.setattr(tempfile, "_os", SimpleNamespace(**windows))
    monkeypatch.setattr("pathlib.Path.write_bytes", refuse)
    monkeypatch.setenv("TUFTFX_CACHE_DIR", str(tmp_path))
    assert (cache.write("kernel", "0", b""), len(tries)) == (False, 1)


IMPATIENT = """
import _thread, signal, sys, threading
from tuftfx.systems.kernels import kernel, load_kernels, registry
registry.KERNELS.clear()
from formula import formula
@kernel
def answer(x: int) -> int:
    return formula(x)
@kernel
def half(x: int) -> int:
    return x // 2

# Press Ctrl-C in numba's import and twice in a compile, and go on only once it has been caught.
places = ["numba.core.typing.templates", "numba.core.typeinfer", "llvmlite.ir.builder"]
caught = threading.Semaphore(0)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
def press(frame, event, argument):
    if places and frame.f_globals.get("__name__") == places[0]:
        _thread.interrupt_main()
        assert caught.acquire(timeout=120)
sys.settrace(press), threading.settrace(press)
while places:
    try:
        load_kernels()
        sys.exit(f"it was not interrupted in {places}")
    except KeyboardInterrupt:
        del places[0]
        caught.release()

results = []
def play():
    load_kernels()
    results.append(half(answer(20)))
threads = [threading.Thread(target=play) for _ in range(3)]
[thread.start() for thread in threads], [thread.join() for thread in threads]
print(sum(results))
"""


def test_compiling_goes_on_after_ctrl_c_and_from_several_threads_at_once(project):
    (project.folder / "program.py").write_text(IMPATIENT)
    assert project.run()[0] == 60
    assert [path.suffix for path in project.cache.iterdir()] == [".kernel"] * 2


def test_a_claim_that_a_killed_process_left_does_no_harm(project):
    project.run()
    (saved,) = project.cache.iterdir()
    saved.rename(saved.with_suffix(".claim"))
    assert project.run()[0] == 41
    assert list(project.cache.iterdir()) == [saved]


def test_a_warm_start_does_not_import_numba(project):
    project.run()
    project.run()
    assert project.imported == {"llvmlite"}


@pytest.fixture
def native_module(project):
    if not any(map(shutil.which, ("cc", "cl"))):
        unavailable("there is no C compiler")
    status, said = project.compile()
    assert status == 0, said
    (module,) = project.cache.glob(f"*{native.SUFFIX}")
    assert str(module) in said
    return module


def test_the_native_module_is_used_until_it_is_stale_or_damaged(project, native_module):
    assert (project.run(), project.imported) == ((41, False), set())
    assert project.compile(CC="none-needed")[0] == 0

    (project.folder / "formula.py").write_text(FORMULA.replace("= 1", "= 5"))
    assert project.run() == (45, True)
    (project.folder / "formula.py").write_text(FORMULA)
    assert (project.run(), project.imported) == ((41, False), set())

    native_module.write_bytes(native_module.read_bytes()[:2000])
    assert project.run()[0] == 41
    assert "llvmlite" in project.imported


def test_compile_says_what_is_wrong_with_the_c_compiler(project):
    status, said = project.compile(PATH="", CC="")
    assert (status, "there is no C compiler" in said, "Traceback" in said) == (1, True, False)
    status, said = project.compile(CC=f'"{sys.executable}" -c "exit(\'out of order\')"')
    assert (status, "could not link" in said, "out of order" in said) == (1, True, True)
    assert not list(project.cache.glob("native*"))


def test_without_numba_only_the_native_module_can_be_loaded(project, native_module):
    def start():
        return project.start("without numba")

    assert project.run(start()) == (41, False)
    native_module.unlink()
    assert "needs numba to compile its kernels. Run `pip install" in start().communicate()[1]


def test_importing_needs_neither_numba_nor_opengl():
    program = "import sys, tuftfx; sys.exit(bool({'numba', 'OpenGL'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_importing_lists_every_kernel():
    """One that was listed later would compile mid-game, and be missing from the native module."""
    program = """
import importlib, pkgutil, tuftfx
from tuftfx.systems.kernels.registry import KERNELS
listed = len(KERNELS)
for package in ("tuftfx.render", "tuftfx.systems"):
    for module in pkgutil.walk_packages(importlib.import_module(package).__path__, package + "."):
        importlib.import_module(module.name)
assert len({kernel.name for kernel in KERNELS}) == len(KERNELS) == listed
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def compiled(function):
    kernel = Kernel(function)
    calling.bind(kernel, machine.load(frontend.compile_kernel(kernel)))
    return kernel


def test_a_kernel_checks_its_arguments_and_returns_plain_values():
    def pick(grid: Annotated[Array, ArrayType(np.int32, 2)], row: int, scale: float, flip: bool):
        if row < 0:
            raise IndexError("no such row")
        return grid[row, 1], grid[row, 2] * scale, not flip

    pick, grid = compiled(pick), np.arange(6, dtype=np.int32).reshape(2, 3)
    assert repr(pick(grid, np.int32(1), 2, np.True_)) == "(4, 10.0, False)"
    read_only = grid.copy()
    read_only.flags.writeable = False
    for wrong in (grid.astype(np.float32), grid[0], grid.T, read_only, grid.tolist(), None):
        with pytest.raises(
            TypeError, match="grid must be a writable, contiguous 2D array of int32"
        ):
            pick(wrong, 0, 1, False)
    for arguments, message in [
        ((None, 1, False), "row must be"), ((0, "1", False), "scale must be"),
        ((0, 1, grid), "flip must be"), ((0, 1), "takes 4 arguments"),
    ]:  # fmt: skip
        with pytest.raises(TypeError, match=message):
            pick(grid, *arguments)
    with pytest.raises(IndexError, match="no such row"):
        pick(grid, -1, 1, False)


class Span(NamedTuple):
    first: int
    last: int


class Source(NamedTuple):
    values: Floats
    span: Span
    scale: float


class Job(NamedTuple):
    source: Source
    negate: bool
    out: Ints


@pytest.fixture(scope="module")
def total():
    def total(offset: int, job: Job, last: Floats) -> float:
        source = job.source
        result = last[0]
        for i in range(source.span.first, source.span.last):
            result += source.values[i] * source.scale
            job.out[i] = i + offset
        return -result if job.negate else result

    return compiled(total)


VALUES, HALF = np.array([1, 2, 4, 8], np.float32), np.array([0.5], np.float32)


def a_job():
    return Job(Source(VALUES, Span(1, 3), 10), True, np.zeros(4, np.int32))


def test_a_kernel_takes_nested_records_as_named_or_plain_tuples(total):
    named, out = a_job(), np.zeros(4, np.int32)
    assert (total(100, named, HALF), named.out.tolist()) == (-60.5, [0, 101, 102, 0])
    plain = ((VALUES, (2, 4), 2), False, out)
    assert (total(7, plain, HALF), out.tolist()) == (24.5, [0, 0, 9, 10])


NOT_A_SPAN = "job.source.span must be of type Span, or a tuple of (first, last)"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ((VALUES.astype(float), (1, 3), 1), "job.source.values must be a writable, contiguous 1D"),
        ((VALUES, (1, None), 1), "job.source.span.last must be of type int"),
        ((VALUES, (1, 3), "1"), "job.source.scale must be of type float"),
        ((VALUES, (1,), 1), NOT_A_SPAN),
        ((VALUES, (1, 3, 4), 1), NOT_A_SPAN),
        ((VALUES, [1, 3], 1), NOT_A_SPAN),
        (None, "job.source must be of type Source, or a tuple of (values, span, scale)"),
    ],
)
def test_a_wrong_field_is_refused_by_name(total, source, message):
    job = a_job()._replace(source=source)
    with pytest.raises(TypeError, match=re.escape(f"total: {message}")):
        total(100, job, HALF)
    assert not job.out.any()


def test_what_follows_a_record_is_checked_against_its_own_type(total):
    with pytest.raises(TypeError, match=r"total: job\.out must be .* array of int32"):
        total(0, a_job()._replace(out=VALUES), HALF)
    with pytest.raises(TypeError, match=r"total: last must be .* array of float32"):
        total(0, a_job(), a_job().out)


@pytest.mark.parametrize("annotation", [Record, Vec, Array, tuple, str, "int"], ids=str)
def test_a_field_that_no_kernel_can_take_is_named(annotation):
    class Inputs(NamedTuple):
        odd: annotation

    def take(inputs: Inputs) -> None: ...

    with pytest.raises(TypeError, match="Inputs: a kernel cannot take odd as"):
        compiled(take)


def mix_lanes(a: Ints, b: Ints, out: Ints) -> None:
    for start in range(0, len(a), 8):
        x, y, at = load(a, start), load(b, start), 14 * start
        store(out, at, p.scale_bytes(x, y))
        store(out, at + 8, p.add_bytes(x, y))
        store(out, at + 16, p.scale_shorts(x, y))
        store(out, at + 24, p.add_shorts(x, y))
        store(out, at + 32, p.spread_top_byte(x) ^ p.permute(x, y & 7))
        store(out, at + 40, p.select(x < y, p.gather(a, y & 255), p.minimum(x, y)))
        store(out, at + 48, p.to_ints(p.to_floats(x & 1023) * 0.5) + p.mask_bits(x > y))
        p.store_masked(out, at + 56, x < y, p.load_masked(b, start, x > 0))
        store(out, at + 64, p.widen_even_bytes(x) ^ p.widen_odd_bytes(y))
        store(out, at + 72, p.spread_low_short(x) ^ p.spread_high_short(y))
        store(out, at + 80, y & 255)
        here, after = p.gather_pairs(b, out, at + 80)
        store(out, at + 88, here - after * 3)
        store(out, at + 96, p.gather_listed(b, out, at + 80))
        store(out, at + 104, p.bits_from_lanes(p.lanes_from_bits(x & 0x3FFFFFFF) * 2.0))


def test_compiled_lanes_match_their_python_definitions():
    every_pair = np.mgrid[:256, :256].reshape(2, -1).astype(np.uint8).view(np.int32)
    noise = np.random.default_rng(0).integers(-(2**31), 2**31, (2, 800), np.int32)
    a, b = np.hstack([every_pair, noise])
    expected, actual = np.zeros((2, 14 * len(a)), np.int32)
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
