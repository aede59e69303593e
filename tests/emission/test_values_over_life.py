"""What particles get from curves, picks among them, driven values, opacity and life_offset."""

import numpy as np
import pytest
from support import FOREVER, SQUARE, birth_times, births, close, lit, throw, world_with
from support.pictures import MIDDLE, near

import tuftfx as fx

RAMP = fx.Curve(0, 10)
BY_SPEED = fx.driven("speed", {0: 1, 100: 3})


def after(steps, count=1, dims=2, **fields):
    world = fx.World(dims=dims)
    world.burst(fx.Effect(**fields), count)
    world.step(steps)
    return world.particles()


@pytest.mark.parametrize("ease", ["linear", "smooth", "step", "out_elastic"])
def test_particles_get_what_evaluate_gives_within_the_fields_limits(ease):
    size, opacity = fx.Curve({0.1: 8, 0.7: 0}, ease=ease), fx.Curve(0, 1, ease=ease)
    color = fx.Gradient("red", "#00ff0080", "blue", ease=ease)
    effect = fx.Effect(size=size, color=color, opacity=opacity)
    p = births(fx.Emitter(effect, fx.Rate(101.3)), 1)
    close(p.size, [max(size.evaluate(t), 0) for t in p.age], 1e-3)
    expected = np.array([color.evaluate(t) for t in p.age], float)
    expected[:, 3] *= [min(opacity.evaluate(t), 1) for t in p.age]
    close(p.color, expected, 0.51)


def test_a_block_of_one_effect_has_the_same_bits_as_a_mixed_one():
    effect = fx.Effect(
        life=(0.6, 1),
        size=fx.Curve(1, 9, 2, ease="smooth", scale=(1, 2)),
        color=fx.Gradient("red", "blue", "white", tint=fx.between("white", "gray")),
        opacity=fx.Curve(1, 0, ease="in_cubic"),
    )
    seen = []
    for others in (0, 1):
        world = fx.World()
        world.burst(effect, 200)
        world.burst(FOREVER, others)
        world.step(30)
        p = world.particles(effect)
        seen.append((p.size.tobytes(), p.color.tobytes()))
    assert seen[0] == seen[1]


def test_an_eased_rate_follows_its_curve_and_never_runs_backward():
    def born(curve):
        return len(births(fx.Emitter(FOREVER, fx.Rate(curve)), 1))

    assert born(fx.Curve(0, 300, ease="in_quad")) in (100, 101)
    assert born(fx.Curve(0, 1000, ease="in_back")) == pytest.approx(143.5, abs=2)  # its part over 0


def test_each_particle_keeps_one_of_a_choice_of_curves():
    size = fx.choice(RAMP, fx.Curve(1, 1, 3, scale=2), 7, fx.Curve(99), weights=(2, 1, 1, 0))
    early, late = (after(steps, 2000, size=size).size.round(3) for steps in (15, 45))
    pairs, counts = np.unique([early, late], axis=1, return_counts=True)
    assert pairs.T.tolist() == [[2, 4], [2.5, 7.5], [7, 7]]
    close(counts / 2000, [0.25, 0.5, 0.25], 0.04)


def test_each_particle_keeps_one_blend_of_two_curves_and_each_field_has_its_own():
    size, opacity = fx.between(RAMP, fx.Curve(20, 10, 30)), fx.between(0, fx.Curve(1))
    early, late = (after(steps, 2000, size=size, opacity=opacity) for steps in (15, 45))
    blend = (early.size - 2.5) / 12.5
    close(late.size, 7.5 + 12.5 * blend, 1e-4)
    close(np.quantile(blend, [0, 0.25, 0.5, 1]), [0, 0.25, 0.5, 1], 0.04)
    assert abs(np.corrcoef(blend, early.color[:, 3])[0, 1]) < 0.1


def test_gradients_are_picked_and_blended_whole():
    warm, cool = fx.Gradient("red", "black"), fx.Gradient("white", "white", "black", tint="blue")
    picked = after(30, 100, color=fx.choice(warm, cool, "green")).color.round(1)
    expected = [[0, 0, 255, 255], [0, 255, 0, 255], [127.5, 0, 0, 255]]
    assert np.unique(picked, axis=0).tolist() == expected
    red, _, blue, _ = after(30, 100, color=fx.between(warm, cool)).color.T
    close(2 * red + blue, 255, 1e-3)
    assert np.ptp(blue) > 200


def test_curves_to_choose_among_can_share_a_scale_that_varies():
    size = after(0, 500, size=fx.choice(*(fx.Curve(n, scale=(1, 2)) for n in (1, 10)))).size
    close([size.min(), size[size < 5].max(), size[size > 5].min(), size.max()], [1, 2, 10, 20], 0.2)


@pytest.mark.parametrize(("duration", "loop"), [(2, False), (0.4321, True), (None, False)])
def test_time_is_a_share_of_the_duration_or_else_seconds(duration, loop, dt):
    effect = FOREVER.replace(size=fx.driven("time"))
    world = fx.World(dt=dt)
    world.step(7)
    start, generators = world.time, (fx.Rate(37), fx.Bursts((0.3, 2)))
    world.add(fx.Emitter(effect, *generators, duration=duration, loop=loop))
    world.step(round(1.5 / dt))
    seconds = birth_times(world) - start + 1e-5
    close(world.particles().size, seconds % duration / duration if duration else seconds, 1e-3)


def test_time_is_zero_in_a_burst_or_a_child_and_an_attached_emitter_has_its_own():
    timed = FOREVER.replace(size=fx.driven("time", 1, 11))
    child, carried = timed.replace(layer="child"), timed.replace(layer="carried")
    attached = fx.Emitter(carried, fx.Bursts((0.1, 1)), duration=0.2)
    parent = fx.Effect(life=0.25, on_death=fx.Child(child), attached=attached)
    world = world_with(fx.Emitter(parent, fx.Rate(7), duration=1))
    world.step(40)
    world.burst(timed, 3)
    for effect, size in ((timed, 1), (child, 1), (carried, 6)):
        close(world.particles(effect).size[:3], [size] * 3, 1e-4)


def test_time_counts_from_a_delay_and_through_a_burst_composite():
    effect = FOREVER.replace(size=fx.driven("time", 0, 8))
    part = fx.Emitter(effect, fx.Bursts((0, 1), (0.1, 1), (0.3, 1)), delay=0.2, duration=0.4)
    world = world_with(part)
    world.burst(fx.Composite(part.replace()))
    world.step(40)
    close(world.particles().size, [0, 0, 2, 2, 6, 6], 1e-3)


def test_time_drives_a_scale_a_tint_and_ranges():
    effect = FOREVER.replace(
        size=fx.Curve(2, scale=fx.driven("time", {0: (1, 2), 0.5: 5, 1: fx.vary(10, 1)})),
        color=fx.Gradient("white", tint=fx.driven("time", fx.Gradient("red", "blue", ease="step"))),
        velocity=fx.driven("time", (0, 0), fx.between((0, 0), (8, 8))),
    )
    shots = fx.Bursts((0, 500), (0.25, 500), (0.75, 500))
    p = births(fx.Emitter(effect, shots, duration=1), 1)
    sizes, velocity = p.size.reshape(3, 500), p.velocity[1000:]
    close([sizes.min(axis=1), sizes.max(axis=1)], [[2, 6, 14], [4, 7, 16]], 0.05)
    assert p.color[::500, :3].tolist() == [[255, 0, 0], [255, 0, 0], [0, 0, 255]]
    close([velocity.min(), velocity.max(), np.corrcoef(velocity.T)[0, 1]], [0, 6, 0], 0.15)


def test_size_colour_and_opacity_follow_the_speed_now(dims):
    color = fx.driven("speed", fx.Gradient({0: "black", 200: "red"}))
    opacity = fx.Curve(1, 0, scale=fx.driven("speed", {50: 1, 150: 0.5}))
    p = after(30, 50, dims, jitter=300, drag=1, size=BY_SPEED, color=color, opacity=opacity)
    speed = np.linalg.norm(p.velocity, axis=1)
    close(p.size, np.interp(speed, [0, 100], [1, 3]), 1e-4)
    close(p.color[:, 0], np.interp(speed, [0, 200], [0, 255]), 1e-3)
    close(p.color[:, 3], 127.5 * np.interp(speed, [50, 150], [1, 0.5]), 1e-3)


def test_the_speed_includes_an_orbit():
    p = after(30, orbit_radius=50, orbit_speed=np.degrees(1), size=BY_SPEED)
    close(p.size, [2], 1e-2)


def test_a_scale_can_be_a_range_on_both_sides_of_zero():
    turned = after(30, 1000, spin=fx.Curve(0, 8, scale=(-100, 50))).rotation
    close([turned.min(), turned.max()], [-100, 50], 1)


def test_a_scaled_effect_looks_the_same_at_its_scaled_speed():
    tinted = fx.Gradient("white", "gray", tint=fx.driven("speed", {0: "red", 100: "blue"}))
    effect = fx.Effect(speed=50, size=BY_SPEED, color=tinted)
    worlds = [fx.World(), fx.World()]
    for world, factor in zip(worlds, (1, 4), strict=True):
        world.burst(effect.scaled(factor), 1)
    small, large = (world.particles() for world in worlds)
    close([small.size, large.size], [[2], [8]])
    close([small.color, large.color], [[[127.5, 0, 127.5, 255]]] * 2, 1e-3)


@pytest.mark.parametrize("name", ["speed", "time"])
def test_a_stamp_comes_before_a_source_of_its_name(name):
    effect = fx.Effect(life=fx.driven(name), size=fx.driven(name, {0: 0, 10: 20}))
    shape = fx.PointsShape([(0, 0)], stamps={name: [3]})
    p = births(fx.Emitter(effect, fx.Bursts((0, 1)), shape=shape).scaled(2), 0.1)
    close([p.life, p.size], [[3], [12]])


def test_opacity_multiplies_the_alpha_of_any_colour():
    close(after(30, opacity=fx.Curve(1, 0)).color, [[255, 255, 255, 127.5]], 1e-3)
    close(after(30, opacity=0.5, color="red", end_color="#ff000000").color[:, 3], 63.75, 1e-3)


@pytest.mark.parametrize("look", [SQUARE, fx.Point(), fx.Line(), fx.OrientedSprite("square")])
def test_opacity_is_drawn(look, draw):
    opacity = fx.between(fx.Curve(0.4), 0.4)
    color = fx.choice(fx.Gradient("white", tint=fx.driven("speed", {0: "blue", 60: "red"})))
    world = throw(fx.World(), MIDDLE, (120, 0), size=8, look=look, opacity=opacity, color=color)
    world.step(2)
    near(draw(world).max(axis=(0, 1)), (102, 0, 0))


def test_an_edited_colour_still_fades_and_opacity_can_be_edited():
    world = fx.World()
    world.burst(fx.Effect(color="#ffffffc8", opacity=fx.Curve(0.5, 0, scale=2)), 2)
    world.step(15)
    with world.edit() as particles:
        particles.color[:, 0] = 0
        particles.opacity[1] = 1
    world.step(15)
    close(world.particles().color, [[0, 255, 255, 100], [0, 255, 255, 50]], 1e-3)


def test_life_offset_counts_a_spin_from_the_birth():
    close(after(15, life=1, life_offset=0.5, spin=fx.Curve(0, 160)).rotation, [25], 1e-3)


def test_life_offset_starts_part_of_the_way_and_dies_sooner():
    effect = fx.Effect(
        life=2, life_offset=0.25, velocity=(60, 0), size=RAMP, end_color="black", end_rotation=80
    )
    world = fx.World()
    world.burst(effect, 1)
    for age, share in ((0, 0.25), (0.5, 0.5), (1, 0.75)):
        p = world.particles()
        close([p.age, p.life, p.position[:, 0]], [[age], [1.5], [60 * age]], 1e-4)
        close(np.ravel([p.size / 10, 1 - p.color[:, 0] / 255, p.rotation / 80]), share, 1e-5)
        world.step(29)
        assert world.stats.alive == 1
        world.step()
    assert world.stats.alive == 0


def test_a_whole_life_offset_dies_at_once():
    assert len(after(1, 5, life_offset=1, size=RAMP)) == 0


def test_life_playback_starts_at_the_offset(draw):
    frames = [np.full((2, 2, 3), level, np.uint8) for level in (50, 100, 150, 200)]
    look = fx.Sprite(frames, playback="life")
    picture = draw(throw(fx.World(), MIDDLE, size=8, look=look, life_offset=0.6))
    assert (picture.max(), lit(picture)) == (150, (60, 44, 8, 8))
