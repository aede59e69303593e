"""One Godot node's particles, against the formulas in Godot's source."""

import cmath

import numpy as np
import pygame
import pytest
from PIL import Image
from support import close
from support.godot_files import (
    HEADING,
    after,
    both,
    cpu,
    curve,
    ext,
    external,
    gpu,
    gradient,
    line,
    load,
    load_with_notes,
    material,
    node,
    resource,
    sub,
)

import tuftfx as fx

SHOT = {"one_shot": True, "explosiveness": 1.0}
ONE = SHOT | {"amount": 1, "lifetime": 2.0}
MANY = SHOT | {"amount": 4000, "lifetime": 2.0}
STRAIGHT = {"spread": 0.0} | both("initial_velocity", 100.0)
SHEET = external("res://sheet.png", "sheet")


@pytest.fixture
def sheet(tmp_path):
    """Four frames of 4 by 8 pixels, whose reds are 60, 120, 180 and 240."""
    pixels = np.full((8, 16, 4), 255, np.uint8)
    pixels[..., 0] = np.repeat([60, 120, 180, 240], 4)
    Image.fromarray(pixels).save(tmp_path / "sheet.png")


def drawn(emitter, seconds):
    world, surface = fx.World(), pygame.Surface((64, 64))
    world.add(fx.Transform((32, 32)), emitter)
    world.step(round(seconds * 60))
    world.draw(surface)
    return pygame.surfarray.array3d(surface)


def drawn_size(emitter, seconds):
    return tuple(np.ptp(np.argwhere(drawn(emitter, seconds).max(axis=2) > 128), axis=0) + 1)


def test_a_node_that_sets_nothing_has_godots_defaults(tmp_path):
    plain = load(tmp_path, HEADING + node("Puff", parent=None))
    square = fx.Sprite("square", crisp=True)
    assert plain.effect == fx.Effect(spread=45, acceleration=(0, 980), weight=0, look=square)
    assert (plain.generators[0].per_second, plain.duration, plain.space) == (8, None, "world")
    unadapted = {"particle_flag_disable_z": False, "gravity": "Vector3(0, -9.8, 0)"}
    effect = load(tmp_path, gpu(process=unadapted | both("angle", 30.0))).effect
    assert (effect.acceleration, effect.rotation) == ((0, 98), -30)


@pytest.mark.parametrize("one_shot", [False, True])
@pytest.mark.parametrize("explosiveness", [0.0, 0.6, 0.9999, 1.0])
def test_births_come_at_godots_restart_times(tmp_path, explosiveness, one_shot):
    text = cpu(
        amount=7, lifetime=2.0, explosiveness=explosiveness, one_shot=one_shot, speed_scale=2
    )
    restarts = np.arange(7) / 7 * (1 - explosiveness)
    for time in (0.25, 0.9, 1.25, 2.05):
        ages = time - restarts if one_shot else np.where(time > restarts, (time - restarts) % 1, -1)
        expected = np.sort(ages[(ages > 0) & (ages < 1)])
        close(np.sort(after(load(tmp_path, text), time).age), expected, 1e-3)


def test_preprocess_amount_ratio_and_a_node_that_waits_for_a_script(tmp_path):
    text = gpu(amount=100, amount_ratio=0.5, preprocess=500.25, emitting=False, explosiveness=1.0)
    close(after(load(tmp_path, text), 0.25).age, [0.5] * 50, 1e-3)


def test_short_lives_thin_a_gpu_node_but_a_cpu_node_refills_itself(tmp_path):
    on_gpu = after(load(tmp_path, gpu(amount=2000, process={"lifetime_randomness": 1.0})), 1.5)
    on_cpu = after(load(tmp_path, cpu(amount=2000, lifetime_randomness=1.0)), 1.5)
    close([len(on_gpu), len(on_cpu)], [1000, 2000], 80)


def test_randomness_makes_slow_births_irregular(tmp_path):
    gaps = np.diff(np.sort(after(load(tmp_path, cpu(amount=40, lifetime=8, randomness=1)), 8).age))
    close([gaps.mean(), gaps.std()], [0.2, 0.2 / 6**0.5], 0.03)


@pytest.mark.parametrize("scene", [cpu, lambda **process: gpu(process=process, **ONE)])
def test_all_the_forces_together_follow_godots_own_steps(tmp_path, scene):
    forces = {"radial_accel": -40, "tangential_accel": 70, "linear_accel": 30, "damping": 50}
    forces["orbit_velocity"] = 0.2
    properties = {key: v for name, value in forces.items() for key, v in both(name, value).items()}
    text = scene(**ONE | STRAIGHT | properties | {"gravity": "Vector2(10, 60)"})
    position, velocity, dt = 0j, 100 + 0j, 1e-4
    for _ in range(15_000):
        outward = position / (abs(position) or 1)
        velocity += (10 + 60j + velocity / abs(velocity) * 30 + outward * (-40 + 70j)) * dt
        position *= cmath.rect(1, -0.2 * cmath.tau * dt)
        velocity *= 1 - 50 * dt / abs(velocity)
        position += velocity * dt
    close(after(load(tmp_path, text), 1.5, 1 / 600).position, [(position.real, position.imag)], 0.5)


def test_speed_scale_plays_the_same_path_faster(tmp_path):
    process = (
        STRAIGHT | both("damping", 20) | both("radial_velocity", 9) | both("orbit_velocity", 1)
    )
    process |= both("angular_velocity", 50) | {"gravity": "Vector3(0, 50, 0)"}
    slow = after(load(tmp_path, gpu(process=process, **ONE)), 1.5)
    fast = after(load(tmp_path, gpu(process=process, speed_scale=3.0, **ONE)), 0.5, 1 / 180)
    close(fast.position, slow.position, 0.01)
    close([fast.rotation, slow.rotation], -75, 0.01)


def test_a_linear_acceleration_does_not_start_a_still_particle(tmp_path):
    close(after(load(tmp_path, cpu(**ONE, **both("linear_accel", 99))), 1).position, 0)


def test_the_velocities_that_only_a_material_has(tmp_path):
    def at_one_second(*resources, **process):
        return after(load(tmp_path, gpu(*resources, process=process, **ONE)), 1, 1 / 240)

    close(np.hypot(*at_one_second(**both("radial_velocity", 30)).position[0]), 30, 0.01)
    axes = resource("CurveXYZTexture", "xyz", curve_y=sub("rise"))
    drift = {"directional_velocity_curve": sub("xyz")} | both("directional_velocity", 4)
    close(at_one_second(line("rise", 0, -10), axes, **drift).position, [(0, -10)], 0.01)
    limit = line("limit", 50, 10), resource("CurveTexture", "texture", curve=sub("limit"))
    limited = at_one_second(*limit, velocity_limit_curve=sub("texture"), **STRAIGHT)
    close(limited.velocity, [(30, 0)], 0.01)
    # dv/dt = -0.05 damping v^2
    friction = STRAIGHT | both("damping", 0.2) | {"particle_flag_damping_as_friction": True}
    close(at_one_second(**friction).velocity, [(50, 0)], 0.3)


@pytest.mark.parametrize(
    ("is_gpu", "shape", "mean_radius"),
    [(False, 1, 1 / 2), (False, 2, np.pi / 4), (True, 1, np.pi / 8), (True, 2, np.pi / 4)],
)
@pytest.mark.parametrize("squash", [1, 0.25])
def test_spheres_have_each_nodes_own_distribution(tmp_path, is_gpu, shape, mean_radius, squash):
    sphere = {"emission_shape": shape, "emission_sphere_radius": 20.0}
    own = MANY | {"scale": f"Vector2(2, {2 * squash})"}
    text = gpu(process=sphere, **own) if is_gpu else cpu(**sphere, **own)
    radii = np.hypot(*(after(load(tmp_path, text), 0.1).position / (40, 40 * squash)).T)
    close([radii.mean(), radii.max()], [mean_radius, 1], 0.03)


def test_a_turned_box_a_ring_and_a_ring_seen_edge_on(tmp_path):
    box = cpu(emission_shape=3, emission_rect_extents="Vector2(30, 5)", rotation=0.5, **MANY)
    x, y = after(load(tmp_path, box), 0.1).position.T
    unturned = (x + 1j * y) * cmath.rect(1, -0.5)
    close([abs(unturned.real).max(), abs(unturned.imag).max()], [30, 5], 0.1)
    ring = {"emission_shape": 6, "emission_ring_radius": 9.0, "emission_ring_inner_radius": 6.0}
    ring |= {"emission_ring_height": 4.0, "emission_shape_offset": "Vector3(100, 0, 0)"}
    face_on = load(tmp_path, gpu(process=ring))
    assert (face_on.shape, face_on.offset) == (fx.DiscShape(9, inner_radius=6), (100, 0))
    edge_on = gpu(process=ring | {"emission_ring_axis": "Vector3(0, 1, 0)"}, **MANY)
    close(abs(after(load(tmp_path, edge_on), 0.1).position - (100, 0)).max(axis=0), (9, 2), 0.2)


def test_the_points_of_a_mask_turn_the_launch_and_give_their_colours(tmp_path):
    text = cpu(
        emission_shape=5,
        emission_points="PackedVector2Array(10, 0, 0, 20)",
        emission_normals="PackedVector2Array(1, 0, 0, 1)",
        emission_colors="PackedColorArray(1, 0, 0, 1, 0, 0, 1, 1)",
        direction="Vector2(0, 1)",
        **MANY | STRAIGHT,
    )
    now = after(load(tmp_path, text), 1)
    rows = np.unique(np.column_stack([now.position.round(), now.color]), axis=0)
    close(rows, [(10, -100, 255, 0, 0, 255), (100, 20, 0, 0, 255, 255)])


@pytest.mark.parametrize(
    "data", ['"AAAgQQAAoEH//////////w=="', "0,0,32,65,0,0,160,65" + ",255" * 8]
)
def test_a_gpu_mask_is_an_image_of_floats_whose_padding_is_never_read(tmp_path, data):
    fields = f'{{"data": PackedByteArray({data}), "format": "RGFloat", "height": 1, "width": 2}}'
    image = resource("Image", "i", data=fields), resource("ImageTexture", "t", image=sub("i"))
    mask = {"emission_shape": 4, "emission_point_texture": sub("t"), "emission_point_count": 1}
    close(load(tmp_path, gpu(*image, process=mask)).shape.points, [(10, 20)])


def test_without_disable_z_the_spread_is_a_3d_one_and_sprites_do_not_turn(tmp_path):
    process = STRAIGHT | both("angle", 40) | {"particle_flag_disable_z": False, "spread": 90.0}
    now = after(load(tmp_path, gpu(process=process | {"flatness": 1.0}, **MANY)), 0.1)
    close(now.velocity.mean(axis=0), (200 / np.pi, 0), 2)
    close([now.velocity[:, 1], now.rotation], 0, 1e-4)


def test_a_transform_moves_only_births_unless_the_coordinates_are_local(tmp_path):
    own = ONE | STRAIGHT | both("angle", 10) | both("scale_amount", 3)
    own |= {"rotation": np.pi / 2, "scale": "Vector2(2, 2)", "gravity": "Vector2(0, 50)"}
    free, local = (
        after(load(tmp_path, cpu(**own, local_coords=each)), 1) for each in (False, True)
    )
    close([*free.velocity[0], *free.size, *free.rotation], [0, 250, 3, -10], 0.01)
    close([*local.velocity[0], *local.size, *local.rotation], [-100, 200, 6, 80], 0.01)


def test_a_local_node_in_a_mirror_is_the_mirror_image(tmp_path):
    own = ONE | STRAIGHT | both("tangential_accel", 90) | both("orbit_velocity", 0.1)
    plain = after(load(tmp_path, cpu(**own, local_coords=True)), 1)
    mirrored = after(load(tmp_path, cpu(**own, local_coords=True, scale="Vector2(-1, 1)")), 1)
    close(mirrored.position, plain.position * (-1, 1), 0.01)


def test_a_curve_is_a_bezier_with_its_controls_a_third_of_the_way_along(tmp_path):
    bent = curve("c", (0.2, 1, 0, 6), (0.8, 2, -3, 0))
    size = load(tmp_path, cpu(bent, scale_amount_curve=sub("c"), scale_amount_min=5.0)).effect.size
    halfway = (1 + 3 * (1 + 0.2 * 6) + 3 * (2 + 0.2 * 3) + 2) / 8
    close([size.evaluate(t) for t in (0.1, 0.5, 0.9)], [1, halfway, 2], 0.01)
    assert size.scale == 5
    level = curve("c", (0, 0, 0, 0), (0.1, 1, 0, 0), (1, 0, 0, 0))
    size = load(tmp_path, cpu(level, scale_amount_curve=sub("c"))).effect.size
    assert size == fx.Curve({0: 0, 0.1: 1, 1: 0}, ease="smooth")


def test_the_angle_is_the_age_times_the_present_angular_velocity(tmp_path):
    own = both("angular_velocity", 100) | both("angle", 40)
    text = cpu(line("c", 1, 0), angular_velocity_curve=sub("c"), angle_curve=sub("c"), **ONE | own)
    close(after(load(tmp_path, text), 1.5).rotation, -(40 + 1.5 * 100) * 0.25, 0.1)


@pytest.mark.parametrize(
    ("options", "red"),
    [
        ({}, 0.25),
        ({"interpolation_mode": 1}, 0),
        ({"interpolation_mode": 2}, 0.5 * (0.25 + 3 * 0.25**2 - 2 * 0.25**3)),
        ({"interpolation_color_space": 1}, 1.055 * 0.25 ** (1 / 2.4) - 0.055),
        ({"interpolation_color_space": 2}, 1.055 * 0.25 ** (3 / 2.4) - 0.055),
    ],
)
def test_a_gradient_blends_as_its_mode_and_colour_space_say(tmp_path, options, red):
    unsorted = gradient("g", "0.9, 0.1", "1, 1, 1, 1, 0, 0, 0, 1", **options)
    color = load(tmp_path, cpu(unsorted, color_ramp=sub("g"))).effect.color
    close([color.evaluate(t)[0] for t in (0.05, 0.3, 0.95)], [0, 255 * red, 255], 1.5)


def test_every_colour_multiplies(tmp_path):
    parts = gradient("g", "0, 1", "1, 1, 0, 1, 1, 1, 1, 1"), line("fade", 1, 0)
    parts += (resource("GradientTexture1D", "start", gradient=sub("g")),)
    process = {"color": "Color(0.8, 1, 1, 1)", "color_initial_ramp": sub("start")}
    own = {"modulate": "Color(0.5, 1, 1, 1)", "self_modulate": "Color(1, 0.2, 1, 1)"}
    text = gpu(*parts, process=process | {"alpha_curve": sub("fade")}, **MANY | own)
    colors = after(load(tmp_path, text), 0.5).color
    close(colors.mean(axis=0), (102, 51, 127.5, 191), 3)
    close(np.ptp(colors, axis=0), (0, 0, 255, 0), 2)


def test_hue_variation_uses_godots_matrix_and_on_the_cpu_needs_a_curve(tmp_path):
    red = {"color": "Color(1, 0, 0, 1)"}
    quarter = load(tmp_path, gpu(process=red | both("hue_variation", 0.25))).effect.color
    close(quarter, [255 * (0.299 + 0.168), 255 * (0.587 + 0.33), 0, 255], 0.6)
    assert (
        len(load(tmp_path, gpu(process=red | {"hue_variation_max": 0.2})).effect.color.options) > 9
    )
    assert load(tmp_path, cpu(**red, **both("hue_variation", 0.25))).effect.color == (
        255,
        0,
        0,
        255,
    )


@pytest.mark.usefixtures("sheet")
def test_sizes_are_the_textures_pixels_on_each_axis(tmp_path):
    assert drawn_size(load(tmp_path, cpu(**ONE, **both("scale_amount", 6))), 1) == (6, 6)
    parts = SHEET, line("x", 2, 2), line("y", 0, 8)
    split = {"split_scale": True, "scale_curve_x": sub("x"), "scale_curve_y": sub("y")}
    assert drawn_size(load(tmp_path, cpu(*parts, texture=ext("sheet"), **ONE | split)), 1) == (
        32,
        32,
    )
    xyz = resource("CurveXYZTexture", "xyz", curve_x=sub("x"), curve_y=sub("y"))
    by_life = gpu(*parts, xyz, process={"scale_curve": sub("xyz")}, texture=ext("sheet"), **ONE)
    assert drawn_size(load(tmp_path, by_life), 1) == (32, 32)
    process = {"scale_over_velocity_curve": sub("xyz"), "scale_over_velocity_max": 8.0}
    process |= both("initial_velocity", 2) | {"spread": 0.0}
    by_speed = gpu(*parts, xyz, process=process, texture=ext("sheet"), **ONE)
    assert drawn_size(load(tmp_path, by_speed), 1) == (32, 16)


@pytest.mark.usefixtures("sheet")
def test_align_y_points_the_bottom_of_the_image_along_the_velocity(tmp_path):
    own = ONE | both("initial_velocity", 1) | {"spread": 0.0, "particle_flag_align_y": True}
    reds = drawn(load(tmp_path, cpu(SHEET, texture=ext("sheet"), **own)), 1)[33, :, 0]
    assert (reds[26], reds[38]) == (240, 60)  # going right, the image's right is at the top


@pytest.mark.usefixtures("sheet")
@pytest.mark.parametrize("loops", [False, True])
@pytest.mark.parametrize(("offset", "speed"), [(0, 0), (0.5, 0), (0, 1), (0.5, 1), (0, 2.5)])
def test_a_flip_book_shows_godots_frame(tmp_path, offset, speed, loops):
    frames = {"particles_anim_h_frames": 4, "particles_anim_loop": loops}
    book = resource("CanvasItemMaterial", "book", particles_animation=True, **frames)
    own = ONE | both("anim_offset", offset) | both("anim_speed", speed)
    emitter = load(tmp_path, cpu(SHEET, book, texture=ext("sheet"), material=sub("book"), **own))
    assert drawn_size(emitter, 0.1) == (4, 8)
    for seconds in (0.3, 1.1, 1.9):
        frame = int((offset + seconds / 2 * speed) * 4)
        assert drawn(emitter, seconds)[32, 32, 0] == 60 + 60 * (
            frame % 4 if loops else min(frame, 3)
        )


@pytest.mark.usefixtures("sheet")
def test_blends_filters_draw_order_and_trails(tmp_path):
    for mode, blend in [(0, "alpha"), (1, "add"), (3, "multiply")]:
        text = cpu(resource("CanvasItemMaterial", "m", blend_mode=mode), material=sub("m"))
        assert load(tmp_path, text).effect.look.blend == blend
    effect = load(tmp_path, gpu(SHEET, texture=ext("sheet"), texture_filter=1, draw_order=2)).effect
    assert (effect.look.crisp, effect.order) == (True, "reverse")
    trail = load(tmp_path, gpu(SHEET, texture=ext("sheet"), trail_enabled=True)).effect
    assert (type(trail.look), trail.look.length, trail.size) == (fx.Ribbon, 0.3, 16)


def with_sub_emitter(child_amount=100, **process):
    child = material("child", direction="Vector3(0, -1, 0)", **STRAIGHT)
    text = gpu(child, process=STRAIGHT | process, sub_emitter='NodePath("Sparks")', **ONE)
    own = {"amount": child_amount, "lifetime": 3.0, "position": "Vector2(500, 500)"}
    return text + node("Sparks", "GPUParticles2D", process_material=sub("child"), **own)


def test_a_sub_emitter_starts_at_its_parents_with_its_own_direction_or_their_velocity(tmp_path):
    at_end = {"sub_emitter_mode": 2, "sub_emitter_amount_at_end": 3}
    close(after(load(tmp_path, with_sub_emitter(**at_end)), 2.5).position, [(200, -50)] * 3, 0.01)
    kept = with_sub_emitter(sub_emitter_keep_velocity=True, **at_end)
    close(after(load(tmp_path, kept), 2.5).position, [(250, 0)] * 3, 0.01)
    steady = with_sub_emitter(sub_emitter_mode=1, sub_emitter_frequency=2.0)
    close(after(load(tmp_path, steady), 1.25).position, [(125, 0), (50, -75), (100, -25)], 0.01)
    effect = load(tmp_path, with_sub_emitter(sub_emitter_mode=3, collision_mode=2)).effect
    assert (len(effect.on_hit), effect.contact) == (1, "die")


def test_a_sub_emitter_has_no_more_particles_than_its_amount(tmp_path):
    text = with_sub_emitter(5, sub_emitter_mode=2, sub_emitter_amount_at_end=30)
    emitter, [note] = load_with_notes(tmp_path, text)
    assert len(after(emitter, 2.5)) == 5
    assert "Sparks.amount: it is too few" in note


def test_turbulence_bends_paths_every_way_at_the_same_speed(tmp_path):
    text = gpu(process=STRAIGHT | {"turbulence_enabled": True}, **MANY)
    emitter, [note] = load_with_notes(tmp_path, text)
    now = after(emitter, 1)
    close(np.hypot(*now.velocity.T), 100, 0.1)
    assert abs(now.position[:, 1].mean()) < 5 < 20 < now.position[:, 1].std()
    assert "turbulence_enabled" in note


def test_a_burst_keeps_the_nodes_direction_or_turns_it_toward_another(tmp_path):
    emitter = load(tmp_path, cpu(direction="Vector2(0, -1)", **ONE | STRAIGHT))
    world = fx.World()
    world.burst(emitter)
    world.burst(emitter, toward=(-1, 0))
    close(world.particles().velocity, [(0, -100), (-100, 0)], 1e-3)
