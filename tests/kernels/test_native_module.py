"""A native module is called only where it fits. `.ci/run` also runs the wheels' real ones."""

import ctypes
import importlib
import shutil
import sys
import tomllib

import pytest
from numpy._core import _multiarray_umath
from support import ROOT, unavailable

from tuftfx.shipping import freezing, library, linking
from tuftfx.systems.kernels import layout, loader, manifest, native
from tuftfx.systems.kernels.compiler import requirement
from tuftfx.systems.kernels.fingerprint import Fingerprints
from tuftfx.systems.kernels.registry import KERNELS, Kernel

SOURCE = b"FACTOR = 2\ndef double(x: int) -> int:\n    return x * FACTOR\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The source file of one small kernel, and the module that `tuftfx compile` makes of it."""
    if not any(map(shutil.which, ("cc", "cl"))):
        unavailable("there is no C compiler")
    folder = tmp_path_factory.mktemp("built")
    (source := folder / "doubling.py").write_bytes(SOURCE)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("TUFTFX_CACHE_DIR", str(folder / "cache"))
        patch.setattr(native, "PACKAGE_FOLDER", folder)
        patch.setattr(library, "KERNELS", [Kernel(importlib.import_module("doubling").double)])
        module = linking.compile_module()
    yield source, module
    del sys.modules["doubling"]


class Wheel:
    """An installation that has that module in its package, and no numba."""

    def __init__(self, built, folder, patch):
        self.source, self.patch, content = built[0], patch, built[1].read_bytes()
        self.source.write_bytes(SOURCE)
        self.module = folder / native.file_name(content, native.SUFFIX)
        self.module.write_bytes(content)
        patch.setenv("TUFTFX_CACHE_DIR", str(folder / "cache"))
        patch.setattr(native, "PACKAGE_FOLDER", folder)
        patch.setitem(sys.modules, "numba", None)

    def double(self, number):
        self.patch.setattr(loader, "KERNELS", [kernel := Kernel(sys.modules["doubling"].double)])
        loader.load_kernels()
        return kernel(number)


@pytest.fixture
def wheel(built, tmp_path, monkeypatch):
    return Wheel(built, tmp_path, monkeypatch)


def test_a_wheel_needs_no_numba_and_no_cache(wheel, tmp_path):
    assert wheel.double(21) == 42
    assert list(tmp_path.iterdir()) == [wheel.module]


def test_an_edited_source_is_named_with_the_command_that_gets_numba(wheel):
    wheel.source.write_bytes(SOURCE.replace(b"2", b"3"))
    with pytest.raises(RuntimeError, match=r'(?s)doubling\.py has changed.*pip install "numba>='):
        wheel.double(21)


def test_other_line_endings_are_no_edit(wheel):
    wheel.source.write_bytes(SOURCE.replace(b"\n", b"\r\n"))
    assert wheel.double(21) == 42


def test_only_a_module_that_came_with_the_code_is_trusted_without_sources(wheel, built):
    wheel.source.unlink()
    assert wheel.double(21) == 42
    with pytest.raises(native.UnusableModuleError, match="has changed"):
        native.open_module(built[1])


@pytest.mark.parametrize("name", layout.binary_interface())
def test_another_kind_of_python_or_numpy_is_refused(wheel, monkeypatch, name):
    other = layout.binary_interface() | {name: "other"}
    monkeypatch.setattr(manifest, "binary_interface", lambda: other)
    with pytest.raises(
        RuntimeError, match=f"another Python or numpy \\({name}: .*, but other here"
    ):
        wheel.double(21)


@pytest.mark.skipif(sys.platform != "linux", reason="it changes a library that may be signed")
def test_a_changed_library_is_refused_unless_a_freezer_changed_it(wheel, monkeypatch):
    wheel.module.write_bytes(wheel.module.read_bytes() + b"a signature")
    with pytest.raises(RuntimeError, match="it is damaged"):
        wheel.double(21)
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    assert wheel.double(21) == 42


def test_another_machines_library_is_refused(wheel):
    wheel.module.unlink()
    wheel.module.with_name(native.file_name(b"for ARM", native.SUFFIX)).write_bytes(b"for ARM")
    with pytest.raises(RuntimeError, match="it cannot be loaded"):
        wheel.double(21)


@pytest.mark.parametrize(
    ("features", "best"),
    [
        ("X86_V2 X86_V3", ["x86-64-v2", "x86-64-v3"]),
        ("SSE42 POPCNT AVX2 FMA3", ["x86-64-v2", "x86-64-v3"]),
        ("SSE42 POPCNT AVX", ["x86-64-v2"]),
        ("SSE3", []),
    ],
)
def test_only_code_that_the_processor_can_run_is_chosen(monkeypatch, features, best):
    monkeypatch.setattr(_multiarray_umath, "__cpu_features__", dict.fromkeys(features.split(), 1))
    assert list(filter(native._can_run, library.X86_PROCESSORS)) == best


def test_arrays_whose_fields_have_moved_reach_no_kernel(monkeypatch):
    fields = dict(layout.ArrayFields._fields_)
    swapped = [
        ({"base": "dtype", "dtype": "base"}.get(name, name), fields[name]) for name in fields
    ]
    monkeypatch.setattr(
        layout, "ArrayFields", type("Moved", (ctypes.Structure,), {"_fields_": swapped})
    )
    with pytest.raises(RuntimeError, match="not laid out as it expects"):
        layout.check_layout.__wrapped__()


def test_the_manifest_covers_every_file_that_has_a_kernels_code():
    fingerprints = Fingerprints()
    modules = {f.__globals__["__name__"] for each in KERNELS for f in fingerprints.reached(each)}
    sources = manifest.make_manifest([], modules).sources
    assert set(sources) == set(manifest.KERNEL_PACKAGES)
    assert {"grass/step.py", "kernels/compiler/entry.py"} <= set(sources["tuftfx.systems"])


def test_a_frozen_game_is_not_given_a_module_that_lacks_kernels(wheel):
    assert native.find()[0].path == wheel.module
    assert freezing.native_module() is None


def test_the_command_for_numba_agrees_with_the_projects_requirements(monkeypatch):
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    anywhere, on_intel_macs = (each for each in listed if each.startswith("numba"))
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    assert requirement.install_command() == f'pip install "{anywhere}"'
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.setattr(sys, "platform", "darwin")
    assert on_intel_macs.startswith("numba<" + requirement.install_command()[:-1].split("<")[1])


@pytest.mark.parametrize("version", [(0, 61), requirement.FIRST_UNTESTED], ids=str)
def test_a_numba_that_is_too_old_or_too_new_is_refused(monkeypatch, version):
    numba = importlib.import_module("numba")
    monkeypatch.setattr(numba, "version_info", numba.version_info._replace(short=version))
    with pytest.raises(RuntimeError, match=r"cannot compile with numba .* Run `pip install"):
        requirement.check_numba()


def test_cc_loses_its_quotes_and_keeps_windows_backslashes():
    command = r'"C:\Program Files\zig.exe" cc -L"C:\a b" C:\Bob' + "'s#1"
    words = [r"C:\Program Files\zig.exe", "cc", r"-LC:\a b", r"C:\Bob's#1"]
    assert linking.split_command(command, windows=True) == words
    assert linking.split_command(r"'/a b/cc' c\ d", windows=False) == ["/a b/cc", "c d"]


@pytest.mark.parametrize("runtime", ["gnu", "msvc"])
def test_only_microsofts_runtime_is_linked_with_libcmt(runtime):
    compiler = [sys.executable, "-S", "-c", f"print('x86_64-pc-windows-{runtime}')"]
    triple, options = linking.link_options(compiler, "x86_64-pc-windows-msvc")
    assert (triple.endswith(runtime), "-llibcmt" in options) == (True, runtime == "msvc")
