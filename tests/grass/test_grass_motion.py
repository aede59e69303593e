"""How blades swing, feel the air, buckle and sleep."""

import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import axes, close
from support.grass import above, lengths, lone_blade, row_of_blades

import tuftfx as fx
from tuftfx.systems.kernels import threads

MATERIAL = ["tension", "drag", "mass", "viscosity", "restoration"]
STIFF = {"tension": 1e9, "drag": 0}


def test_joint_angles_place_the_tip(dims):
    world, blade, _ = lone_blade(dims, rest_angles=(0, 0, 90, 0))
    expected = [
        above(dims, x, up) for x, up in ((0, 0), (0, 0.25), (0, 0.5), (0.25, 0.5), (0.5, 0.5))
    ]
    close(world.blades(blade), [expected])
    world.step(30)
    close(world.blades(blade), [expected])


def test_one_step_of_a_spring_is_implicit_euler():
    world, blade, patch = lone_blade(tension=90, drag=3, mass=2, dt=0.1)
    patch.lean = 40
    world.step()
    rate = 0.1 * 90 * 40 / (2 + 0.1 * 3 + 0.01 * 90)
    close(world.grass(blade).angles, [(rate * 0.1, 0, 0, 0)], 1e-5)


@pytest.mark.parametrize("height", [0.5, 30])
def test_a_small_force_bends_each_joint_by_force_over_height_and_tension(dims, dt, height):
    world, blade, _ = lone_blade(dims, dt, height, force=axes(dims, 0.2 * height), tension=100)
    world.prewarm(5)
    close(world.grass(blade).angles, np.full((1, 4), math.degrees(0.002)), 2e-3)


def test_a_force_on_one_vertex_bends_only_the_joints_below_it():
    force = np.zeros((1, 5, 2))
    force[0, 2] = (1, 0)
    world, blade, _ = lone_blade(force=force, tension=10, drag=6)
    world.prewarm(8)
    close(world.grass(blade).angles, np.degrees([(2 / 10 / 10, 1 / 6 / 10, 0, 0)]), 0.02)


def test_mass_slows_a_swing():
    def half_period(mass):
        world, blade, patch = lone_blade(dt=1e-3, tension=100, drag=0, mass=mass)
        patch.lean = 5
        angles = [world.step() or world.grass(blade).angles[0, 0] for _ in range(700)]
        return (np.argmax(angles) + 1) * 1e-3

    close([half_period(1), half_period(4)], [math.pi / 10, math.pi / 5], 2e-3)


def test_air_pushes_across_a_segment_and_not_along_it(dims):
    def bend(**fields):
        world, blade, _ = lone_blade(dims, tension=100, **fields)
        world.prewarm(4)
        return world.grass(blade).angles

    close(bend(velocity=above(dims, 0, -3)), 0)
    close(bend(velocity=axes(dims, 0.1), viscosity=5), bend(force=axes(dims, 0.5)), 2e-3)
    close(bend(velocity=axes(dims, 9), viscosity=0), 0)
    both = bend(velocity=axes(dims, 0.1), viscosity=5, force=axes(dims, 0.5))
    close(both, bend(force=axes(dims, 1)), 3e-3)


def test_a_blade_stays_in_its_plane():
    world, blade, _ = lone_blade(3, force=(20, 3, 50))
    world.step(40)
    vertices = world.blades(blade)[0]
    assert vertices[-1, 0] > 0.3
    assert not vertices[:, 2].any()


def test_restoration_turns_the_tip_back_up_when_the_base_is_pushed():
    def tip_heading(restoration):
        force = np.zeros((1, 5, 2))
        force[0, 1] = (300, 0)
        world, blade, _ = lone_blade(force=force, tension=50, restoration=restoration)
        world.prewarm(5)
        angles = world.grass(blade).angles[0]
        return angles.sum() / angles[0]

    close([tip_heading(0), tip_heading(50)], [1, 1 / 8], 0.01)


def test_a_wind_is_air_at_the_speed_of_its_force(dims):
    world, blade, _ = lone_blade(dims)
    world.add(fx.Transform(toward=axes(dims, 1)), fx.GlobalWind(2))
    other, same, _ = lone_blade(dims, velocity=axes(dims, 2))
    world.step(50)
    other.step(50)
    assert world.grass(blade).angles.min() > 2
    close(world.blades(blade), other.blades(same))


@pytest.mark.parametrize("gust_length", [None, 0.7, 30])  # none, many in a tuft, and few
def test_a_lone_wind_blows_as_it_does_beside_a_second_that_is_too_faint_to_feel(dims, gust_length):
    """A lone wind takes a shorter way, by what each blade has kept of how it meets that wind."""

    def angles(has_second):
        world, blades = row_of_blades(dims, count=150)
        heading = fx.Transform(toward=axes(dims, 1))
        world.add(heading, fx.GlobalWind(3, gusts=0.9, gust_time=0.3, gust_length=gust_length))
        world.add(fx.Transform(), fx.GlobalWind(1e-12 * has_second))
        for change in (
            lambda: None,
            lambda: setattr(heading, "rotation", 150),
            lambda: setattr(heading, "position", axes(dims, 9)),
            lambda: world.grass(blades).cut(np.arange(20), keep=0.5),
            lambda: world.grass(blades).remove([3]),
            lambda: setattr(world.get(blades, fx.GrassPatch), "height", 2),
            lambda: world.set(blades, fx.Transform(axes(dims, 4), rotation=20)),
        ):
            change()
            world.step(8)
            yield world.grass(blades).angles

    for alone, paired in zip(angles(has_second=False), angles(has_second=True), strict=True):
        assert np.abs(alone).max() > 0.5
        close(alone, paired, 1e-3)


def test_a_local_wind_blows_only_in_its_cylinder():
    world, row = row_of_blades(count=200)
    world.add(fx.Transform((2, -0.5)), fx.LocalWind(3, radius=1))
    world.step(40)
    bent = world.grass(row).angles[:, 0] > 0.1
    assert (bent == (world.blades(row)[:, 0, 0] >= 2)).all()


def test_a_patch_chooses_its_winds_and_deflectors():
    world, blade, patch = lone_blade(interactors=["breeze"], deflectors=[fx.BoxDeflector])
    world.add(fx.GlobalWind(5), fx.Transform((0, -0.5)), fx.InfinitePlaneDeflector())
    world.step(20)
    close(world.grass(blade).angles, 0)
    patch.interactors = [fx.GlobalWind]
    world.step(20)
    assert world.grass(blade).angles.min() > 1


def test_gusts_are_as_smooth_after_a_hundred_hours():
    def jerkiest(tick):
        world, row = row_of_blades()
        world._sim.set_tick(tick)
        world.add(fx.GlobalWind(2, gusts=0.8, gust_length=5))
        world.step(60)
        tips = np.array([world.step() or world.blades(row)[:, -1, 0] for _ in range(300)])
        assert np.ptp(tips, axis=0).min() > 0.03
        return np.abs(np.diff(tips, 3, axis=0)).max()

    assert jerkiest(100 * 3600 * 60 - 200) < 3 * jerkiest(0) < 2e-3


@pytest.mark.parametrize(
    ("peak", "expected"),
    [
        (80, [60, 55, 50, 45, 40, 35, 30, 0]),
        (-80, [-60, -55, -50, -45, -40, -35, -30, 0]),
        (59, [0] * 8),
    ],
)
def test_buckling_recovers_and_pops(peak, expected):
    buckling = {"break_angle": 60, "elastic_angle": 20, "recovery_rate": 300, "pop_angle": 25}
    world, blade, patch = lone_blade(rest_angles=(0, peak, 0, 0), **STIFF, **buckling)
    patch.rest_angles, patch.mass, patch.tension = (0, 0, 0, 0), 1e9, 0
    plastic = []
    for _ in expected:
        world.step()
        plastic.append(world.grass(blade).plastic_angles[0])
        patch.mass, patch.tension = 1, 1e9
    close(plastic, [(0, angle, 0, 0) for angle in expected], 1e-3)


def test_a_path_stays_trodden_and_then_springs_back(dims):
    world, row = row_of_blades(dims, break_angle=25, recovery_rate=10)
    foot = fx.Transform(above(dims, -3, 0.35))
    walker = world.add(foot, fx.Pusher(0.35))
    for x in np.linspace(-3, 0, 60):
        foot.position = above(dims, x, 0.35)
        world.step()
    world.remove(walker)

    def heights():
        return np.abs(world.blades(row)[:, -1, 1])

    world.prewarm(1.5)
    assert heights()[2:18].max() < 0.6
    close(heights()[-8:], 1)
    world.prewarm(12)
    close(heights(), 1, 1e-3)


def test_turning_buckling_off_frees_the_buckled():
    world, blade, patch = lone_blade(force=(900, 0), break_angle=10, recovery_rate=0)
    world.step(30)
    patch.force, patch.break_angle = None, None
    world.prewarm(5)
    close(world.grass(blade).angles, 0, 0.05)


def test_facing_is_carried_along_and_twists_toward_the_bend():
    world, blade, patch = lone_blade(3, facing=(1, 0, 2), curl=60)
    grass = world.grass(blade)
    close(grass.facing[0, 0], np.array((1, 0, 2)) / 5**0.5)
    close(grass.facing[0, :, 2], 2 / 5**0.5)
    patch.force = (30, 0, 0)
    world.prewarm(2)
    facing, along = grass.facing[0], np.diff(world.blades(blade)[0], axis=0)
    close(np.linalg.norm(facing, axis=1), 1)
    close((facing[1:] * along).sum(axis=1), 0)
    assert (np.diff(facing[:, 2]) < 0).all()
    assert facing[-1, 2] < 0.5


def test_only_what_is_disturbed_wakes():
    world, row = row_of_blades(count=640)
    grass, foot = world.grass(row), fx.Transform((-40, 0))
    world.add(foot, fx.Pusher(0.5))
    world.step(20)
    assert grass.asleep.all()
    foot.position = (3, -0.6)
    world.step(2)
    assert 0 < (~grass.asleep).sum() <= 3 * 64
    assert not grass.asleep[grass.touching].any()
    world.prewarm(10)
    assert grass.asleep.all()
    assert grass.touching.any()


def assert_wakes(world, blade, disturb):
    world.prewarm(15)
    assert world.grass(blade).asleep.all()
    before = world.grass(blade).angles
    disturb()
    world.step(30)
    assert np.abs(world.grass(blade).angles - before).max() > 0.2


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (fx.GrassPatch, "force", (9, 0)),
        (fx.GrassPatch, "velocity", np.ones((1, 5, 2))),
        (fx.GrassPatch, "tension", 5),
        (fx.GrassPatch, "lean", -40),
        (fx.GrassPatch, "interactors", []),
        (fx.GlobalWind, "force", -3),
        (fx.LocalWind, "decay", 9),
        (fx.Transform, "rotation", 180),
    ],
)
def test_any_change_of_load_wakes_a_sleeping_blade(kind, name, value):
    world, blade, _ = lone_blade()
    wind = world.add(fx.Transform((-1, 0)), fx.GlobalWind(1), fx.LocalWind(1, radius=9))
    component = world.get(blade if kind is fx.GrassPatch else wind, kind)
    assert_wakes(world, blade, lambda: setattr(component, name, value))


@pytest.mark.parametrize(
    "disturb",
    [
        lambda world, blade, roof: setattr(world.get(blade, fx.GrassPatch), "gap", 0.1),
        lambda world, blade, roof: setattr(world.get(blade, fx.GrassPatch), "deflectors", []),
        lambda world, blade, roof: world.get(roof, fx.TileDeflector).__setitem__((0, 0), False),
        lambda world, blade, roof: world.remove(roof),
        lambda world, blade, roof: world.teleport(roof, (50, 0)),
        lambda world, blade, roof: world.add(fx.Transform((-0.1, -0.4)), fx.Pusher(0.35)),
        lambda world, blade, roof: world.teleport(blade, (7, 0)),
        lambda world, blade, roof: world.grass(blade).cut(0),
    ],
)
def test_any_change_of_colliders_wakes_a_sleeping_blade(disturb):
    world, blade, _ = lone_blade()
    roof = world.add(fx.TileDeflector([[1, 0, 0, 0, 1]], size=3, offset=(-1.5, -3.9)))
    assert_wakes(world, blade, lambda: disturb(world, blade, roof))


powers = st.floats(-6, 9).map(lambda power: 10**power)


@given(
    st.sampled_from([2, 3]), st.floats(-5, 0).map(lambda power: 10**power),
    st.fixed_dictionaries(dict.fromkeys(MATERIAL, powers)),
    st.floats(-3, 17), st.floats(-3, 6),
)  # fmt: skip
def test_lengths_hold_and_nothing_blows_up(dims, dt, material, load, size):
    height, push = 10**size, np.array(axes(dims, 1, 0.4, -0.7)) * 10**load
    world = fx.World(dims=dims, dt=dt)
    patch = fx.GrassPatch(
        fx.LineShape(height), density=9 / height, height=height, force=push, velocity=-push,
        break_angle=30, grabbing=True, **material,
    )  # fmt: skip
    row = world.add(patch)
    world.add(
        fx.GlobalWind(10**load, gusts=1),
        fx.Transform(above(dims, 0.3, 1) * height),
        fx.Pusher(height / 2),
    )
    world.step(30)
    np.testing.assert_allclose(lengths(world.blades(row)), height / 4, rtol=1e-4)
    assert np.isfinite(world.grass(row).facing).all()


@given(
    st.sampled_from([1 / 5, 1 / 30, 1 / 60, 1 / 144]), st.floats(20, 1e6), st.floats(2, 30),
    st.floats(-3, 4), st.floats(0, 360), st.floats(-0.8, 0.8), st.floats(0.3, 1.3), st.booleans(),
)  # fmt: skip
@example(1 / 5, 108.95287, 11.529157, 3.2692812, 30.872193, 0.750579, 0.4784062, True)  # crushed
def test_a_still_scene_comes_to_rest(dt, tension, drag, load, angle, x, y, buckles):
    world = fx.World(dt=dt)
    force = np.array((math.cos(math.radians(angle)), math.sin(math.radians(angle)))) * 10**load
    patch = fx.GrassPatch(
        fx.CurveShape([(-1, 0), (1, 0)]), density=6, height=(0.6, 1.2), tension=tension, drag=drag,
        force=force, break_angle=40 if buckles else None, recovery_rate=30,
    )  # fmt: skip
    row = world.add(patch)
    world.add(fx.Transform((x, -y)), fx.Pusher(0.4))
    world.add(fx.Transform((1.3, -0.5)), fx.BoxDeflector((0.4, 3)))
    world.prewarm(60)
    assert world.grass(row).asleep.all()


def test_any_number_of_threads_gives_the_same_bits(monkeypatch):
    def run(count):
        monkeypatch.setattr(threads, "count", count)
        world = fx.World(dims=3)
        world.add(fx.GrassPatch(fx.DiscShape(10), density=160, height=1, break_angle=30))
        world.add(fx.GlobalWind(2, gusts=1, gust_length=4), fx.Pusher(2))
        world.step(5)
        return world.digest()

    assert run(1) == run(3)


def test_filters_follow_groups_that_come_and_go():
    world, blade, _ = lone_blade(interactors=["kept"])
    for nth in range(80):
        world.remove(world.add(fx.GlobalWind(9, group=f"gone {nth}")))
        world.step()
    world.add(fx.GlobalWind(5, group="kept"))
    world.step(20)
    assert world.grass(blade).angles.min() > 1
