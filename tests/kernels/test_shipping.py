"""Living beside either pygame, and what a frozen game is given. `.ci/ship` freezes one."""

import os
import subprocess
import sys
from pathlib import Path

import pygame
import pytest

from tuftfx import pygame_check
from tuftfx.shipping import freezing


def complaint_of(program):
    command = [sys.executable, "-c", program]
    return subprocess.run(command, capture_output=True, text=True, check=False).stderr


def importing_from(folder):
    return complaint_of(f"import sys; sys.path.insert(0, {str(folder)!r}); import tuftfx")


@pytest.mark.skipif(os.name == "nt", reason="a link needs privileges")
def test_a_mixed_install_is_noticed(tmp_path):
    (tmp_path / "pygame").symlink_to(Path(pygame.__file__).parent)
    for libraries in Path(pygame.__file__).parent.parent.glob("pygame*.libs"):
        (tmp_path / libraries.name).symlink_to(libraries)
    for name in ("pygame-2.6.1", "pygame_gui-0.6"):
        (tmp_path / f"{name}.dist-info").mkdir()
    assert "pygame-ce" not in importing_from(tmp_path)
    (tmp_path / "pygame_ce-2.5.8.dist-info").mkdir()
    complaint = importing_from(tmp_path)
    assert f"pygame and pygame-ce are both installed in {tmp_path}" in complaint
    assert "pip uninstall -y pygame pygame-ce" in complaint


def test_so_is_what_is_left_when_one_of_the_two_is_uninstalled(tmp_path):
    (tmp_path / "pygame" / "docs").mkdir(parents=True)
    search = f"import importlib.util, sys, warnings; sys.path[:] = [{str(tmp_path)!r}]\n"
    complaint = complaint_of(search + Path(pygame_check.__file__).read_text())
    assert "ImportError: tuftfx needs pygame, which is missing or half uninstalled" in complaint


def test_pyinstaller_is_shown_one_package_with_its_data(tmp_path):
    package = freezing.search_folder(tmp_path / "laid-out") / "tuftfx"
    assert (package / "scene.py").exists()
    assert (package / "systems" / "kernels" / "native.py").exists()
    places = {Path(source).name: Path(place) for source, place in freezing.data_files()}
    assert places["shade.frag"] == Path("tuftfx", "render", "opengl")
    assert "tuftfx.scenes.presets" in freezing.modules_found_by_name()


@pytest.mark.parametrize(
    ("game", "keeps_numba"),
    [
        ("import tuftfx as fx; fx.Gravity(1)", False),
        ("from tuftfx import Formula as Base", True),
        ("def level():\n    class Swirl(fx.Formula): ...", True),
    ],
)
def test_a_game_with_a_formula_keeps_numba(game, keeps_numba):
    assert freezing.compiles_at_run_time([compile(game, "game.py", "exec")]) == keeps_numba
