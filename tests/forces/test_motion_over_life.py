"""Curves on speed, spin, forces and orbits; turning, deceleration, the speed limit, drift, sway."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SQUARE, axes, close, lit, world_with

import tuftfx as fx
from tuftfx import Curve

FALLING = {0: 100, 0.25: 0}
"""Over a life of 4 s, it falls from 100 to 0 in the first."""


def shot(*others, dims=2, dt=1 / 60, count=1, **fields):
    """A world with a burst along +X, which lives for 4 s unless it is told otherwise."""
    world = fx.World(dims=dims, dt=dt)
    for each in others:
        world.add(*each if isinstance(each, tuple) else (each,))
    world.burst(fx.Effect(**{"life": 4} | fields), count, toward=axes(dims, 1))
    return world


def after(world, seconds):
    world.step(round(seconds / world.dt))
    return world.particles()


def floor(y, dims=2, **options):
    return fx.Transform(axes(dims, 0, y)), fx.InfinitePlaneDeflector(**options)


def wall(x, **options):
    return fx.Transform((x, 0), rotation=90), fx.InfinitePlaneDeflector(**options)


def test_a_speed_curve_travels_its_area_and_then_stays(dims, dt):
    world = shot(speed=Curve(FALLING), dims=dims, dt=dt)
    close(world.particles().velocity, [axes(dims, 100)], 1e-4)
    close(after(world, 1).position, [axes(dims, 50)], 1e-3)
    still = after(world, 1)
    assert not still.velocity.any()
    assert np.array_equal(after(world, 1).position, still.position)


def test_curves_are_exact_for_births_and_keys_within_a_step(dt):
    effect = fx.Effect(speed=Curve({0: 0, 0.13: 100, 1: 0}), spin=Curve(360, 0))
    world = world_with(fx.Emitter(effect, fx.Rate(23)), dt=dt)
    now = after(world, 2)
    rising = 100 / 0.13 * now.age**2 / 2
    falling = 50 - 100 / 0.87 * (1 - now.age) ** 2 / 2
    close(now.position[:, 0], np.where(now.age < 0.13, rising, falling), 1e-3)
    close(now.rotation, 180 - 180 * (1 - now.age) ** 2, 1e-3)


def test_a_speed_curve_keeps_its_heading_through_zero_and_forces_add_to_it():
    now = after(shot(fx.Gravity(60), speed=Curve(100, 0, -100, 0, 100)), 3.5)
    close(now.velocity, [(50, 210)], 1e-3)
    close(now.position[:, 0], -37.5, 1e-3)


def test_each_particle_has_its_own_scale_and_a_burst_can_override_the_speed():
    world, effect = fx.World(), fx.Effect(life=4, speed=Curve({0: 1, 0.25: 0}, scale=(50, 100)))
    world.burst(effect, 40)
    world.burst(effect, 1, speed=7)
    world.burst(effect.replace(speed=7), 1, speed=Curve(FALLING))
    launched = np.linalg.norm(world.particles().velocity, axis=1)
    assert np.ptp(launched[:40]) > 30
    travelled = np.linalg.norm(after(world, 1).position, axis=1)
    close(travelled, [*launched[:40] / 2, 7, 50], 1e-3)


@pytest.mark.parametrize(
    "fields", [{}, {"drag": 0.4}, {"turn": 50}, {"deceleration": 20}, {"interactors": fx.Gravity}]
)
def test_a_level_curve_moves_as_a_plain_speed_does(fields):
    def run(speed):
        forces = fx.Gravity(30), fx.Atmosphere(0.2)
        return after(shot(*forces, wall(40, friction=0.3), speed=speed, **fields), 1)

    curved, plain = run(Curve(90, 90)), run(90)
    assert plain.velocity[0, 0] < 0
    close(curved.position, plain.position, 1e-2)


@pytest.mark.parametrize("slowing", [{"drag": 2}, {"deceleration": 30}, {"max_speed": 40}])
def test_nothing_that_slows_a_speed_curve_sends_it_backward(slowing):
    now = after(shot(speed=Curve(FALLING), **slowing), 2)
    assert 10 < now.position[0, 0] < 49
    assert not now.velocity.any()


def test_a_bounce_turns_a_speed_curve():
    world = shot(wall(20, friction=0), speed=Curve(FALLING), bounce=1)
    close(after(world, 0.5).velocity, [(-50, 0)], 1e-3)
    close(after(world, 1).position, [(-10, 0)], 0.05)


def test_a_start_part_way_through_life_is_part_way_along_each_curve():
    world = shot(
        life=2, life_offset=0.5, speed=Curve(200, 0), orbit_radius=Curve(0, 20), orbit_speed=180
    )
    close(world.particles().position, [(10, 0)], 1e-4)
    close(after(world, 0.5).position, [(37.5, 15)], 1e-3)


def test_a_turn_follows_an_exact_arc(dims, dt):
    now, radius = after(shot(speed=100, turn=90, dims=dims, dt=dt), 1), 200 / np.pi
    close(now.velocity, [axes(dims, 0, 100)], 1e-3)
    close(now.position, [axes(dims, radius, radius)], 1e-3)


def test_a_turn_takes_a_curve_and_turns_a_speed_curve_that_is_at_zero():
    world = shot(speed=Curve({0.25: 0, 0.5: 100}), turn=Curve({0: 180, 0.25: 0}))
    close(after(world, 2).position, [(0, 50)], 1e-3)


def test_in_3d_every_heading_turns_by_the_whole_angle():
    world = fx.World(dims=3)
    world.burst(fx.Effect(life=2, speed=100, turn=90), 1, toward=(0, 0, 1))
    world.burst(fx.Effect(life=2, speed=100, turn=90), 30)
    launched, turned = world.particles().velocity, after(world, 1).velocity
    close(turned[0], (0, 100, 0), 1e-3)
    close((launched * turned).sum(axis=1), 0, 0.2)


@pytest.mark.parametrize(("speed", "distance"), [(100, 50), (73, 26.645)])
def test_deceleration_stops_it_and_it_stays(dims, dt, speed, distance):
    world = shot(speed=speed, deceleration=100, dims=dims, dt=dt)
    still = after(world, 2)
    close(still.position, [axes(dims, distance)], 1e-3)
    assert not still.velocity.any()
    assert np.array_equal(after(world, 1).position, still.position)


def test_deceleration_holds_against_a_weaker_force_and_a_negative_one_speeds_it_up():
    assert not after(shot(fx.Gravity(50), deceleration=100), 1).position.any()
    now = after(shot(deceleration=-100), 1)
    close([now.position[0], now.velocity[0]], [(50, 0), (100, 0)], 1e-3)
    close(after(shot(speed=99, deceleration=Curve(FALLING)), 2).velocity, [(49, 0)], 1e-3)


def test_it_falls_at_its_limit(dims, dt):
    world = shot(fx.Gravity(400), max_speed=50, dims=dims, dt=dt)
    early, late = after(world, 1), after(world, 1)
    close([late.velocity, late.position - early.position], [[axes(dims, 0, 50)]] * 2, 1e-3)


def test_a_limit_takes_a_curve_and_cuts_the_top_off_a_speed_curve():
    close(after(shot(speed=500, max_speed=Curve(FALLING)), 0.5).velocity, [(50, 0)], 1e-3)
    world = shot(speed=Curve(FALLING), max_speed=50)
    close(world.particles().velocity, [(50, 0)], 1e-3)
    close(after(world, 0.75).velocity, [(25, 0)], 1e-3)


def test_drift_is_apart_from_drag_and_the_limit(dims, dt):
    fields = {"drift_x": Curve(FALLING), "drift_y": 8, "drift_z": -3, "drag": 5, "max_speed": 1}
    world = shot(dims=dims, dt=dt, **fields)
    close(world.particles().velocity, [axes(dims, 100, 8, -3)], 1e-4)
    close(after(world, 1).position, [axes(dims, 50, 8, -3)], 1e-3)


def test_drift_bounces_and_a_growing_one_comes_to_rest():
    world = shot(floor(10), drift_y=60, bounce=0.5)
    close(after(world, 0.5).velocity, [(0, -30)], 1e-3)
    close(world.hits().speed, [60], 1e-3)
    world = shot(floor(10), drift_y=Curve(60, 600), bounce=0)
    world.step(30)
    close(after(world, 1).position, [(0, 10)], 0.02)
    assert not len(world.hits())


def test_weight_area_and_drag_follow_curves(dt):
    fading = Curve({0: 1, 0.25: 0}, scale=2)
    world = shot(fx.Gravity(100), fx.GlobalWind(30), weight=fading, area=fading, dt=dt)
    world.burst(fx.Effect(life=4, weight=0.5, area=0), 1)
    close(after(world, 2).velocity, [(30, 100), (0, 100)], 1e-3)
    world = shot(speed=100, drag=Curve({0.25: 0, 0.2501: 1e3}), dt=dt)
    close(after(world, 1).velocity, [(100, 0)], 1e-3)
    close(after(world, 1).velocity, [(0, 0)])


def test_radial_and_tangential_accelerations_follow_curves():
    def kick(**fields):
        emitter = fx.Emitter(
            fx.Effect(life=4, **fields), fx.Bursts((0, 1)), shape=fx.PointsShape([(1e6, 0)])
        )
        return after(world_with(emitter), 2).velocity

    close(kick(radial_acceleration=Curve(FALLING)), [(50, 0)], 1e-2)
    close(kick(tangential_acceleration=Curve(FALLING, scale=-1)), [(0, -50)], 1e-2)


def test_an_orbit_follows_curves_and_is_part_of_the_velocity(dt):
    world = shot(orbit_radius=Curve(10, 50), orbit_speed=Curve({0: 120, 0.5: 0}), dt=dt)
    close(world.particles().position, [(10, 0)], 1e-4)
    now = after(world, 1)
    close([now.position[0], now.velocity[0]], [(0, 20), (-20 * np.pi / 3, 10)], 2e-3)


def test_curves_of_rotation_and_spin_add_and_stop_when_it_sticks(draw):
    bar = SQUARE.replace(texture=np.full((4, 16), 255))
    turning = {"rotation": Curve(0, 160), "spin": Curve(FALLING), "size": 40, "look": bar}
    world = fx.World()
    world.add(*floor(48))
    world.burst(fx.Effect(life=4, velocity=(0, 40), contact="stick", **turning), 1, at=(64, 8))
    close(after(world, 0.5).rotation, [20 + 37.5], 1e-3)
    close(after(world, 2).rotation, [90], 1e-2)
    assert lit(draw(world), 128) == (59, 28, 10, 40)


def test_a_spin_can_follow_the_speed():
    world = shot(speed=Curve({0.25: 100, 0.25001: 0}), spin=fx.driven("speed", {0: 0, 100: 90}))
    close(after(world, 2).rotation, [90], 1.6)


def test_an_edit_keeps_what_it_sets():
    world = shot(fx.Gravity(0), speed=Curve(FALLING), weight=Curve(1, 9), rotation=Curve(0, 40))
    world.step(30)
    with world.edit() as particles:
        close(particles.rotation, [5], 1e-4)
        particles.velocity *= -0.5
        particles.weight, particles.rotation = 3, 100
    now = after(world, 0.25)
    close([*now.velocity[0], *now.rotation], [-12.5, 0, 102.5], 1e-3)
    with world.edit() as particles:
        close(particles.weight, [3])


def test_local_space_turns_a_speed_curve():
    at, effect = fx.Transform(), fx.Effect(life=4, speed=Curve(FALLING))
    world = world_with(at, fx.Emitter(effect, fx.Bursts((0, 1)), space="local"))
    world.step(30)
    at.rotation = 90
    close(after(world, 1).position, [(0, 50)], 1e-3)


def test_a_sway_goes_as_far_as_it_says_across_the_travel_from_a_random_phase(dims):
    world = shot(velocity=axes(dims, 0, 30), sway=8, sway_frequency=2, count=50, dims=dims)
    assert not world.particles().position.any()
    frames = [after(world, 1 / 60) for _ in range(30)]
    path, velocity = np.array([[each.position, each.velocity] for each in frames]).swapaxes(0, 1)
    close(np.linalg.norm(np.ptp(path[..., ::2], axis=0), axis=1), 16, 0.1)
    close(path[-1], [axes(dims, 0, 15)] * 50, 1e-3)
    close(velocity[1:-1], (path[2:] - path[:-2]) * 30, 1)
    assert path[0, :, 0].min() < -1 < 1 < path[0, :, 0].max()


@pytest.mark.parametrize(
    "fields", [{"acceleration": (0, 90)}, {"drift_y": 40, "bounce": 0}, {"contact": "stick"}]
)
def test_a_sway_stops_on_the_ground(fields):
    world = shot(floor(10), velocity=(0, 20), sway=8, count=20, **{"bounce": 0.2} | fields)
    landed = after(world, 2)
    close(after(world, 0.3).position, landed.position, 1e-4)
    close(landed.velocity, 0, 1e-4)


def test_a_sway_neither_crosses_a_wall_nor_clings_to_it():
    world = shot(wall(-3), wall(3), velocity=(0, 30), sway=50, sway_frequency=3, count=30)
    for _ in range(60):
        assert (abs(after(world, 1 / 60).position[:, 0]) < 3).all()
    close(world.particles().position[:, 1], 30, 1e-2)


def test_an_orbit_hits_once_and_at_its_own_speed():
    world = shot(floor(25), orbit_radius=50, orbit_speed=90)
    world.step(50)
    close(world.hits().speed, [25 * np.pi * np.cos(np.pi / 6)], 1.1)


MOTIONS = [
    {"orbit_radius": 50, "orbit_speed": 90},
    {"sway": 20, "speed": 5},
    {"drift_y": Curve(9, 90)},
    {"speed": Curve(90, 9), "turn": 70},
]


@pytest.mark.parametrize("motion", MOTIONS)
def test_children_face_along_the_whole_motion_and_inherit_it(motion):
    aimed, carried = fx.Effect(speed=1), fx.Effect(inherit=1)
    emitters = [fx.Emitter(each, fx.Bursts((0.49, 1))) for each in (aimed, carried)]
    world = shot(attached=emitters, **motion)
    parent = after(world, 0.5).velocity[0]
    assert np.linalg.norm(parent) > 5
    close(world.particles(carried).velocity, [parent], 1e-4)
    close(world.particles(aimed).velocity, [parent / np.linalg.norm(parent)], 0.01)


@pytest.mark.parametrize("motion", MOTIONS)
def test_other_effects_and_the_fused_path_change_nothing(motion):
    effect, plain = fx.Effect(life=(0.2, 0.4), spread=90, **motion), fx.Effect(jitter=50, drag=1)

    def positions(seen, *emitted, blocker=()):
        world = world_with(fx.Gravity(9), fx.Atmosphere(1), *blocker)
        for each in emitted:
            world.add(fx.Emitter(each, fx.Rate(200), seed=1, prewarm=0.2))
        world.step(9)
        return world.particles(seen).position

    together = positions(effect, effect, plain, blocker=[fx.KillZone(1e6, outside=True)])
    assert np.array_equal(together, positions(effect, effect))
    assert np.array_equal(positions(plain, effect, plain), positions(plain, plain))


def test_scaling_multiplies_each_length():
    effect = fx.Effect(
        speed=Curve(90, 9), turn=40, deceleration=5, max_speed=60, sway=3, drift_y=Curve(0, 9)
    )
    small, large = (world_with(fx.Emitter(effect.scaled(k), fx.Rate(9))) for k in (1, 4))
    close(after(large, 0.5).position, 4 * after(small, 0.5).position, 1e-3)


EXTREMES = st.sampled_from([0, 1e-30, 3, 1e18, Curve(1e18, 0, scale=1e18), Curve(0, 1e-30)])
FIELDS = "speed turn deceleration max_speed sway sway_frequency drift_x orbit_radius orbit_speed"
FIELDS += " radial_speed swirl"


@settings(max_examples=25)
@given(
    fields=st.dictionaries(st.sampled_from([*FIELDS.split(), "spin", "drag", "weight"]), EXTREMES),
    life=st.sampled_from([0, 1e-30, 1, 1e18]),
)
def test_no_parameter_makes_anything_nan(fields, life):
    world = shot(fx.Gravity(9), wall(1), life=life, **fields)
    now = after(world, 0.05)
    assert all(np.isfinite(each).all() for each in (now.position, now.velocity, now.rotation))


@pytest.mark.parametrize(
    "fields",
    [
        {"max_speed": -1},
        {"sway": Curve(1, -1)},
        {"orbit_speed": fx.driven("speed", 0, 9)},
        {"end_rotation": 9, "rotation": Curve(0, 9)},
        {"end_orbit_radius": 9, "orbit_radius": Curve(0, 9)},
    ],
)
def test_a_bad_value_is_refused_by_name(fields):
    with pytest.raises(ValueError, match=f"Effect.{next(iter(fields))}"):
        fx.Effect(**fields)


def test_a_yaw_curve_launches_at_its_first_value_and_steers_by_the_rest(dims, dt):
    straightens = Curve({0: 1, 0.25: 0}, scale=(-90, 90))
    world = shot(speed=100, yaw=straightens, dims=dims, dt=dt, count=20)
    launch = world.particles().velocity / 100
    angle = np.arccos(launch[:, 0].clip(-1, 1))
    assert angle.max() > 1
    now = after(world, 1)
    close(now.velocity, [axes(dims, 100)] * 20, 0.01)
    close(now.position[:, 0], 100 * np.sinc(angle / np.pi), 0.01)  # the chord of an arc


def test_a_yaw_curve_adds_to_a_turn_and_leaves_other_effects_alone():
    world = shot(speed=100, yaw=Curve({0: 30, 0.25: 60}), turn=30)
    world.burst(fx.Effect(life=4, speed=100, yaw=(90, 90)), 1, toward=(1, 0))
    close(after(world, 1).velocity, [(0, 100), (0, 100)], 0.01)


@pytest.mark.parametrize(
    "field", ["turn", "deceleration", "max_speed", "drift_x", "drift_y", "drift_z"]
)
@pytest.mark.parametrize("way", [(1, 0, 0), (2, 1, 3), (1e-9, 0, 1)])
def test_an_edit_gives_some_particles_a_motion_as_their_effect_would(field, way, dims):
    effect, edited, born = fx.Effect(life=4, speed=100), fx.World(dims=dims), fx.World(dims=dims)
    edited.burst(effect, 2, toward=way[:dims])
    with edited.edit() as particles:
        getattr(particles, field)[0] = 40
    born.burst(effect, 1, toward=way[:dims], **{field: 40})
    born.burst(effect, 1, toward=way[:dims])
    for world in (edited, born):
        world.burst(effect, 1, toward=way[:dims])  # the edit is not for those born later
    ours, theirs = after(edited, 1), after(born, 1)
    close(ours.position, theirs.position, 1e-3)
    close(ours.velocity, theirs.velocity, 1e-3)


def test_an_edit_starts_a_sway_from_a_phase_of_each_particles_own():
    world = shot(count=20, speed=10)
    with world.edit() as particles:
        particles.sway, particles.sway_frequency = 5, 2
    across = np.array([after(world, 1 / 60).position[:, 1] for _ in range(30)])
    close(np.ptp(across, axis=0), [10] * 20, 0.1)
    assert len(set(across.argmax(axis=0))) > 8


def test_an_edit_of_a_field_with_a_curve_is_of_its_scale():
    world = shot(drift_x=Curve(FALLING))
    with world.edit() as particles:
        particles.drift_x *= 3
    close(after(world, 2).position, [(150, 0)], 1e-2)


def test_particles_have_the_aspect_that_they_are_drawn_with():
    world = shot(aspect=Curve(1, -1, scale=2))
    world.burst(fx.Effect(life=4, aspect=0.25), 1)
    world.burst(fx.Effect(life=4), 1)
    close(after(world, 3).aspect, [-1, 0.25, 1], 1e-5)
    close(after(shot(), 1).aspect, [1])


@pytest.mark.parametrize(
    "fields",
    [{"turn": 90}, {"deceleration": 100}, {"max_speed": 3}, {"speed": 9, "yaw": Curve(0, 900)}],
    ids=str,
)
@pytest.mark.parametrize("slope", [0, 15])
def test_what_has_come_to_rest_does_not_creep(fields, slope):
    ground = fx.Transform((0, 5), rotation=slope), fx.InfinitePlaneDeflector(friction=0.5)
    world = shot(fx.Gravity(400), ground, life=20, bounce=0, **fields)
    settled = after(world, 2.5).position
    close(after(world, 2).position, settled, 1e-3)
