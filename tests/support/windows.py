"""Runs a program in a process of its own, which can have real windows."""

import os
import shutil
import subprocess
import sys

import pytest

from support import ROOT, unavailable


@pytest.fixture(scope="session")
def x_display():
    """The environment of a process that opens its windows under Xvfb, where GL is GLX."""
    if not shutil.which("Xvfb"):
        unavailable("Xvfb is not installed")
    options = "-displayfd 1 -noreset -nolisten tcp -screen 0 1000x700x24"
    command = ["Xvfb", *options.split()]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        yield {"DISPLAY": f":{server.stdout.readline().strip()}", "SDL_VIDEODRIVER": "x11"}
        server.terminate()


@pytest.fixture
def real_display(request):
    """The environment of a process that opens real windows: under Xvfb, or on the desktop."""
    return request.getfixturevalue("x_display") if sys.platform == "linux" else {}


def run_program(program, **environment):
    """Run Python that can import `support` and the examples, and return what it wrote to stderr."""
    command = [sys.executable, "-c", f"import sys; sys.path += ['tests', 'examples']\n{program}"]
    result = subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True,
        check=False, timeout=600,
    )  # fmt: skip
    assert result.returncode == 0, result.stderr
    return result.stderr
