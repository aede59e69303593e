"""The pytest plugin, as a user's project meets it."""

import subprocess
import sys
from importlib.util import find_spec

from support.scene_files import TAP

IN_PARALLEL = ("-n", "2") if find_spec("xdist") else ()  # today's xdist needs pytest 7
IN_PYTHON = """
import pygame, pytest

@pytest.mark.parametrize("seconds", [1, 1.0])
def test_tap(scene_test, seconds):
    test = scene_test("tap.toml")
    test.wait(seconds + {late})
    test.expect_picture("tap")

def test_surface(expect_picture):
    expect_picture(pygame.Surface((4, 4)), "black")
"""


def pytest_in(folder, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout


def test_references_are_updated_compared_and_missed(tmp_path):
    def write(late):
        (tmp_path / "test_in_python.py").write_text(IN_PYTHON.format(late=late))
        steps = f"tuftfx = 1\nscene = 'tap.toml'\n[[step]]\nat = {1 + late}\nexpect.picture = 'tap'"
        (tmp_path / "test_in_a_file.toml").write_text(steps, "utf-16")

    (tmp_path / "tap.toml").write_text(TAP)
    write(late=0)
    assert "4 passed" in pytest_in(tmp_path, *IN_PARALLEL, "--tuftfx-update")
    write(late=0.05)
    (tmp_path / "references" / "test_in_python" / "black.png").unlink()
    broken = pytest_in(tmp_path, "--tb=short")
    assert ("4 failed" in broken, "black.png is missing" in broken) == (True, True), broken
    assert "test_in_a_file.toml:5: step[0].expect.picture: at 1.05 s" in broken
    assert len(list(tmp_path.glob("tuftfx-failures/**/*.png"))) == 3 * 3 + 1


def test_another_project_pays_nothing_and_keeps_its_files(tmp_path):
    (tmp_path / "test_settings.toml").write_text("[[step]]\nrun = 'make'")
    (tmp_path / "test_light.py").write_text(
        "import sys\n"
        "def test_light():\n"
        "    assert 'pytest_tuftfx' in sys.modules\n"
        "    assert not {'tuftfx', 'numpy', 'pygame', 'numba', 'PIL'} & sys.modules.keys()\n"
    )
    assert pytest_in(tmp_path).splitlines()[-1].startswith("1 passed in")
