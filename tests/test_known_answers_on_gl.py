"""The other files' tests, run again with `backend="gl"` as every world's default."""

import functools
import importlib

import pytest
from gpu_support import device  # noqa: F401

from tuftfx import backends

SUBJECTS = (
    "interactors",
    "deflectors",
    "generators",
    "shapes",
    "spawn",
    "effects",
    "springs",
    "drawing",
)

# Each takes thousands of steps or hundreds of shaders. test_gpu.py has shorter ones like them.
TOO_SLOW = {
    "test_no_parameter_makes_anything_nan",
    "test_gusts_are_smooth_bounded_and_average_out_even_after_100_hours",
    "test_counts_are_exact_at_any_step",
    "test_no_birth_is_lost_after_thirty_days",
    "test_every_blend_pair_follows_opengl",
    "test_a_tiny_sprite_stays_visible_and_does_not_shimmer",
}


@pytest.fixture(autouse=True)
def _on_the_gpu(device):  # noqa: F811
    with backends.by_default("gl"):
        yield


@pytest.fixture
def dt():
    return 1 / 60


@pytest.fixture
def draw(gl):
    return gl


def unless_refused(test):
    @functools.wraps(test)
    def run(*arguments, **fixtures):
        try:
            test(*arguments, **fixtures)
        except ValueError as error:
            if 'backend="gl" cannot run this' not in str(error):
                raise
            pytest.skip(str(error))

    return run


for subject in SUBJECTS:
    for name, test in vars(importlib.import_module(f"test_{subject}")).items():
        if name.startswith("test_") and name not in TOO_SLOW:
            globals()[f"test_{subject}_{name[5:]}"] = unless_refused(test)
del test
