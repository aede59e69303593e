"""The other files' tests, run again with `backend="gl"` as every world's default.

Those that take thousands of steps, or shaders that software GL is slow to compile, run only with
TUFTFX_ALL_ON_GL=1, as in `.ci/run`. test_gpu_parity.py has shorter ones like them.
"""

import importlib

import pytest
from formats.test_watching import save  # noqa: F401
from support.gpu import RUNS_ALL, device, strict_device  # noqa: F401

from tuftfx.world import backends

SUBJECTS = (
    "forces.test_interactors",
    "collision.test_deflectors",
    "emission.test_generators",
    "emission.test_even_rings",
    "emission.test_moving_emitters",
    "emission.test_emitter_lifecycle",
    "emission.test_shapes",
    "emission.test_composites",
    "emission.test_rings_and_images",
    "emission.test_spawn",
    "emission.test_turns",
    "emission.test_empty_points",
    "emission.test_effects",
    "emission.test_values_over_life",
    "forces.test_springs",
    "render.test_drawing",
    "grass.test_grass_motion",
    "grass.test_grass_region",
)
SLOW_SUBJECTS = (
    "frames.test_mirrors",
    "frames.test_zero_scale",
    "frames.test_drawn_on_owner",
    "frames.test_stuck_sprites",
    "grass.test_grass_collision",
    "render.test_grass_drawing",
    "grass.test_grass_planting",
    "collision.test_resting",
    "collision.test_slope_limit",
    "emission.test_fill",
    "emission.test_sub_emitters",
    "emission.test_aimed_children",
    "emission.test_attached_rings",
    "render.test_trails",
    "collision.test_ramps",
    "grass.test_grass_on_ramps",
    "collision.test_leaks",
    "collision.test_large_floors",
    "world.test_user_systems",
    "forces.test_orbits",
    "forces.test_motion_over_life",
    "world.test_following",
    "render.test_looks",
    "render.test_sprite_shapes",
    "render.test_cameras",
    "render.test_debug_overlay",
    "formats.test_watching",
)
SLOW_TESTS = {
    "test_no_parameter_makes_anything_nan",
    "test_gusts_are_smooth_bounded_and_average_out_even_after_100_hours",
    "test_counts_are_exact_at_any_step",
    "test_no_birth_is_lost_after_thirty_days",
    "test_every_blend_pair_follows_opengl",
    "test_a_tiny_sprite_stays_visible_and_does_not_shimmer",
    "test_a_patch_chooses_its_winds_and_deflectors",
    "test_any_change_of_colliders_wakes_a_sleeping_blade",
    "test_any_change_of_load_wakes_a_sleeping_blade",
    "test_grass_in_the_region_moves_just_as_it_does_without_one",
    "test_a_lone_wind_blows_as_it_does_beside_a_second_that_is_too_faint_to_feel",
    "test_a_still_scene_comes_to_rest",
    "test_lengths_hold_and_nothing_blows_up",
    "test_gusts_are_as_smooth_after_a_hundred_hours",
    "test_any_number_of_threads_gives_the_same_bits",
}
# Each of its examples compiles shaders of its own. Here, test_any_axes_mirror_every_field_at_once
# and the test of each preset cover the same fields.
CPU_TESTS = {"test_any_effect_that_faces_left_draws_the_flipped_picture"}
LEFT_OUT = CPU_TESTS if RUNS_ALL else CPU_TESTS | SLOW_TESTS


@pytest.fixture(autouse=True)
def _on_the_gpu(device):  # noqa: F811
    with backends.by_default("gl"):
        yield


if not RUNS_ALL:

    @pytest.fixture
    def dt():
        return 1 / 60


@pytest.fixture
def draw(gl):
    return gl


for subject in SUBJECTS + SLOW_SUBJECTS * RUNS_ALL:
    for name, test in vars(importlib.import_module(subject)).items():
        if name.startswith("test_") and name not in LEFT_OUT:
            globals()[f"{subject.partition('.')[2]}_{name[5:]}"] = test
del test
