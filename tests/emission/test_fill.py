"""`Fill`, which keeps a moving view evenly full."""

import numpy as np
import pygame
import pytest
from support import PICTURE, close, world_with

import tuftfx as fx
from tuftfx.editing.python_text import as_python

SIZE, DENSITY = (160, 120), 0.25
FLAKE = fx.Effect(life=20, velocity=fx.between((-40, 20), (40, 200)))
needs_frect = pytest.mark.skipif(not hasattr(pygame, "FRect"), reason="FRect is pygame-ce's")


def filled(effect=FLAKE, *others, density=DENSITY, **options):
    """A world with a fill that has yet to run, its view, and its emitter."""
    view = pygame.Rect((0, 0), SIZE)
    emitter = fx.Emitter(effect, fx.Fill(view, density, **{"margin": 8} | options))
    world = world_with(emitter)
    for other in others:
        world.add(other)
    return world, view, emitter


def fullness(world, view, density=DENSITY):
    """The density in each of six parts of the view, as a fraction of what was asked for."""
    sides = [(view.left, view.right), (view.top, view.bottom)]
    counts, *_ = np.histogram2d(*world.particles().position.T, (3, 2), sides)
    return counts * 6 / (view.width * view.height * density)


def assert_even(world, view):
    """Each part expects 800, so this allows four standard deviations, and the whole three."""
    parts = fullness(world, view)
    assert np.abs(parts - 1).max() < 0.14
    assert parts.mean() == pytest.approx(1, abs=0.045)


@pytest.mark.parametrize("move", [(0, 0), (5, 0), (83, 0), (0, 2), (0, -5), (-900, 900)], ids=str)
def test_it_stays_even_at_any_speed(move):
    world, view, _ = filled()
    for step in range(1, 121):
        view.move_ip(move)
        world.step()
        if step % 60 == 0:
            assert_even(world, view)
    assert world.stats.alive == pytest.approx(DENSITY * 176 * 136, rel=0.045)


def test_fast_and_slow_ones_keep_their_shares():
    """More of the fast ones cross an edge. Equal numbers would leave the view full of slow ones."""
    world, _, _ = filled(fx.Effect(life=99, velocity=fx.choice((0, 100), (0, 900))))
    world.step(120)
    assert (world.particles().velocity[:, 1] > 500).mean() == pytest.approx(0.5, abs=0.03)


def test_a_wind_leaves_no_wedge_and_those_that_arrive_are_already_blown():
    world, view, _ = filled(fx.Effect(life=99, acceleration=(0, 200), drag=2), fx.GlobalWind(600))
    for steps in (0, 90):
        world.step(steps)
        assert_even(world, view)
        close(np.median(world.particles().velocity, axis=0), (300, 100 * (1 - 2 / 60)), 1.5)


def test_with_no_drag_each_has_fallen_for_its_age():
    world, _, _ = filled(fx.Effect(life=2), fx.Gravity(30))
    world.step(10)
    particles = world.particles()
    close(particles.velocity[:, 1], 30 * particles.age, 0.05)


@pytest.mark.parametrize("life", [0.2, (0.1, 0.6), fx.choice(0.1, 0.8)], ids=str)
def test_those_that_die_of_age_are_replaced_and_ages_stay_even(life):
    world, view, _ = filled(fx.Effect(life=life))
    for steps in (0, 8, 60):
        world.step(steps)
        assert_even(world, view)
        particles = world.particles()
        assert (particles.age / particles.life).mean() == pytest.approx(0.47, abs=0.04)


def test_it_is_full_in_a_frame_that_takes_no_step_and_does_not_double_on_coming_back():
    world, view, _ = filled()
    for place in [(0, 0), (9000, -4000), (0, 0), (70, 30), (0, 0)]:
        view.topleft = place
        world.update(1 / 1000)
        assert_even(world, view)
    assert world.time == 0


def test_particles_stay_put_as_the_view_passes():
    world, view, _ = filled(fx.Effect(life=1e4))
    world.step()
    before = world.particles()
    view.x += 100
    world.step()
    after = world.particles()
    kept = before.position[:, 0] >= 92
    assert np.isin(before.id[kept], after.id).mean() > 0.999
    close(
        after.position[np.isin(after.id, before.id)], before.position[np.isin(before.id, after.id)]
    )
    assert (after.position[~np.isin(after.id, before.id), 0] >= 168).mean() > 0.999


def test_it_follows_a_change_of_size_and_an_empty_view_holds_nothing():
    world, view, _ = filled()
    for size in [(40, 30), (0, 90), SIZE, (320, 90)]:
        view.size = size
        world.step()
        expected = DENSITY * (size[0] + 16) * (size[1] + 16) * bool(size[0])
        assert world.stats.alive == pytest.approx(expected, rel=0.05)
    assert_even(world, view)


def test_a_negative_size_means_the_same_as_in_pygame():
    world, view, _ = filled()
    view.update(160, 120, -160, -120)
    world.step()
    assert_even(world, pygame.Rect((0, 0), SIZE))


def test_a_huge_view_is_thinned_to_its_max_count():
    world, view, _ = filled(max_count=3000)
    view.update(-(2**29), -(2**29), 2**30, 2**30)
    world.step(5)
    assert world.stats.alive == pytest.approx(3000, rel=0.02)
    assert world.stats.born < 3100


def test_it_keeps_within_a_capacity():
    world, view, emitter = filled()
    emitter.capacity = 500
    for _ in range(5):
        view.x += 50
        world.step()
        assert 250 < world.stats.alive <= 500


@needs_frect
def test_a_view_that_has_become_nonsense_is_named_and_can_be_mended():
    world, _, emitter = filled()
    view = emitter.generators[0].view = pygame.FRect((0, 0), SIZE)
    for bad in (float("nan"), float("inf"), 1e30):
        view.x = bad
        with pytest.raises(ValueError, match=r"Fill\.view: must be a finite number"):
            world.step()
    view.x = 0.5
    world.step()
    assert_even(world, view)


def test_leaving_sets_off_nothing_and_the_refused_are_not_counted():
    spark = fx.Effect(life=9)
    world, view, _ = filled(fx.Effect(life=1e6, velocity=(0, 300), on_death=fx.Child(spark)))
    seen = set()
    for _ in range(10):
        view.x += 40
        world.step()
        seen.update(world.particles().id.tolist())
    assert not len(world.particles(spark))
    assert seen == set(range(world.stats.born))


def test_it_leaves_other_particles_alone():
    world, view, _ = filled()
    world.burst(other := fx.Effect(life=9), 5, at=(-500, 0))
    view.x += 900
    world.step(3)
    assert len(world.particles(other)) == 5


def test_turned_off_it_runs_out_and_started_again_it_never_doubles():
    world, view, emitter = filled(fx.Effect(life=9, velocity=(0, 600)))
    world.step(2)
    emitter.restart()
    world.step(2)
    assert_even(world, view)
    emitter.enabled = False
    world.step(20)
    assert world.stats.alive == 0
    emitter.enabled = True
    world.step()
    assert_even(world, view)
    world.clear()
    world.update(0)
    assert_even(world, view)


def test_it_stops_after_its_duration_and_finishes():
    world, _, emitter = filled(fx.Effect(life=9, velocity=(0, 600)))
    emitter.duration, emitter.remove_when_finished = 0.1, True
    world.step(5)
    assert world.stats.alive > 5000
    world.step(20)
    assert 1 not in world


@pytest.mark.parametrize(
    "motion",
    [
        {"drift_y": (50, 400)},
        {"velocity": (0, 90), "sway": 6, "sway_frequency": 2},
        {"acceleration": (0, 900), "max_speed": 200},
        {"speed": fx.Curve(0, 600), "life": 1},
    ],
    ids=lambda motion: "+".join(motion),
)
def test_it_stays_even_however_an_effect_moves(motion):
    world, view, _ = filled(fx.Effect(**{"life": 9} | motion))
    world.step(90)
    assert_even(world, view)


def test_as_part_of_a_composite_it_waits_for_its_delay_and_drives_by_its_time():
    view, effect = pygame.Rect((0, 0), SIZE), fx.Effect(life=99, size=fx.driven("time", 0, 8))
    part = fx.Emitter(effect, fx.Fill(view, DENSITY), delay=0.1, duration=1)
    world = world_with(fx.Composite(part))
    world.step(5)
    assert world.stats.alive == 0
    world.step(30)
    assert_even(world, view)
    view.x += 9000
    world.step()
    close(world.particles().size, 4, 1e-3)


def test_a_ramp_is_solid_only_under_its_slope_and_a_one_way_platform_is_a_roof():
    legend = {"/": fx.Tile(0, 1), "-": fx.Tile(one_way=True)}
    for outdoors in (False, True):
        tiles = fx.TileDeflector(["/-"], size=80, legend=legend)
        world, _, _ = filled(FLAKE, tiles, outdoors=outdoors)
        world.update(0)
        x, y = world.particles().position.T
        on_ramp = (abs(x - 40) < 40) & (abs(y - 40) < 40)
        assert on_ramp.sum() == pytest.approx(DENSITY * 80 * 80 / 2, rel=0.12)
        assert (x + y)[on_ramp].max() <= 80
        assert ((abs(x - 120) < 40) & (y > 0)).any() != outdoors


def test_none_is_born_in_a_tile_but_a_cave_is_full():
    tiles = fx.TileDeflector(["########", "", "", "####"], size=20)
    world, _, _ = filled(fx.Effect(life=0.1), tiles)
    world.step(12)
    x, y = world.particles().position.T
    assert not ((abs(x - 80) < 80) & (abs(y - 10) < 10)).any()
    assert not ((abs(x - 40) < 40) & (abs(y - 70) < 10)).any()
    assert fullness(world, pygame.Rect(0, 20, 160, 40)).mean() == pytest.approx(1, abs=0.08)


def test_the_open_part_of_a_ramps_cell_is_filled_and_so_is_a_platforms():
    tiles = fx.TileDeflector([[fx.Tile(0, 1), fx.Tile(one_way=True)]], size=80)
    world, _, _ = filled(fx.Effect(life=0.1), tiles)
    world.step(12)
    x, y = world.particles().position.T
    assert not ((x > 0) & (x < 80) & (x + y > 80) & (y < 80)).any()
    for place in (pygame.Rect(0, 0, 40, 40), pygame.Rect(80, 0, 80, 80)):
        assert fullness(world, place).mean() == pytest.approx(1, abs=0.15)


ROOFS = {
    "platform": lambda y: (fx.TileDeflector([[fx.Tile(one_way=True)]], size=80, offset=(40, y)),),
    "tiles": lambda y: (fx.TileDeflector(["####"], size=20, offset=(40, y)),),
    "box": lambda y: (fx.BoxDeflector(pygame.Rect(40, y, 80, 20)),),
    "plane": lambda y: (fx.Transform((80, y)), fx.PlaneDeflector(80)),
    "mesh": lambda y: (fx.MeshDeflector([(40, y), (80, y - 9), (120, y)]),),
}


@pytest.mark.parametrize("height", [30, -50_000])
@pytest.mark.parametrize("roof", ROOFS)
def test_outdoors_none_is_born_under_a_roof_however_high(roof, height):
    world, _, _ = filled(outdoors=True)
    world.add(*ROOFS[roof](height))
    world.update(0)
    x, y = world.particles().position.T
    assert not ((abs(x - 80) < 40) & (y > height)).any()
    for beside in (pygame.Rect(0, 0, 40, 120), pygame.Rect(120, 0, 40, 120)):
        assert fullness(world, beside).mean() == pytest.approx(1, abs=0.1)


def test_outdoors_an_endless_wall_shelters_nothing_and_an_endless_floor_all_below_it():
    world, _, _ = filled(outdoors=True)
    world.add(fx.Transform((80, 0), rotation=90), fx.InfinitePlaneDeflector())
    world.add(fx.Transform((0, 90)), fx.InfinitePlaneDeflector())
    world.update(0)
    assert world.particles().position[:, 1].max() <= 90
    assert fullness(world, pygame.Rect(0, 0, 160, 90)).min() > 0.85


def test_a_deflector_that_the_effect_ignores_is_no_roof():
    lid = fx.BoxDeflector(pygame.Rect(-99, -99, 999, 9), group="lid")
    world, view, _ = filled(FLAKE.replace(deflectors="ground"), lid, outdoors=True)
    world.add(fx.Transform((0, 999)), fx.InfinitePlaneDeflector(group="ground"))
    world.update(0)
    assert_even(world, view)


def test_a_rollback_and_a_second_world_give_the_same_bits():
    def scroll(world, view):
        for x in range(0, 200, 25):
            view.x = x
            world.update(1 / 100)
        return world.digest()

    (world, view, _), (twin, twins_view, _) = filled(), filled()
    assert scroll(world, view) == scroll(twin, twins_view)
    snapshot = world.snapshot()
    first = scroll(world, view)
    world.restore(snapshot)
    assert scroll(world, view) == first


def test_scaled_it_keeps_its_view_and_thins_out():
    _, view, emitter = filled()
    fill = emitter.scaled(2).generators[0]
    assert (fill.view is view, fill.density, fill.margin) == (True, DENSITY / 4, 16)


def test_the_tuning_panel_copies_it_as_python():
    fill = fx.Fill(pygame.Rect(1, 2, 3, 4), 0.5)
    assert as_python(fill) == "fx.Fill(pygame.Rect(1, 2, 3, 4), 0.5)"


def test_a_saved_scene_goes_on_from_where_its_view_was(tmp_path):
    world, view, _ = filled(FLAKE.replace(slope_limit=40), outdoors=True)
    view.topleft = (300, -70)
    fx.save_scene(world, tmp_path / "scene.toml")
    loaded = fx.load_scene(tmp_path / "scene.toml").world
    emitter = loaded.get(1, fx.Emitter)
    assert (emitter.generators[0].view, emitter.effect.slope_limit) == (view, 40)
    for each in (world, loaded):
        each.step(3)
    assert loaded.digest() == world.digest()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda fill: fx.Fill((0, 0, 640, 360), 1), "Fill.view: must be a pygame.Rect"),
        (lambda fill: fx.Emitter(FLAKE, fill, fx.Rate(1)), "a Fill must be the only one"),
        (lambda fill: fx.Emitter(FLAKE, fill, space="local"), "Emitter.space"),
        (lambda fill: fx.Emitter(FLAKE, fill, shape=fx.DiscShape(1)), "Emitter.shape"),
        (lambda fill: fx.Effect(attached=fx.Emitter(FLAKE, fill)), "cannot have a Fill"),
        (lambda fill: fx.World(dims=3).add(fx.Emitter(fx.Effect(), fill)), "needs a 2D world"),
    ],
)
def test_what_it_cannot_do_is_refused(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make(fx.Fill(pygame.Rect((0, 0), SIZE), 1))


def test_the_overlay_follows_the_view_and_its_margin(draw):
    view = pygame.Rect(20, 20, 40, 30)
    fill = fx.Emitter(FLAKE, fx.Fill(view, 0, margin=8))
    for world in (world_with(fill), world_with(fx.Composite(fill))):
        for view.x in (20, 50):
            columns = np.flatnonzero(draw(world, debug=True)[35].any(axis=1))
            close(columns, np.add((-8, 0, 40, 48), view.x), 1)


def test_weather_fills_the_view_of_a_game_whose_y_is_up_and_falls_down_it(draw):
    (width, height), left, bottom = PICTURE, 700, 3000
    projection = np.diag([2 / width, 2 / height, -1, 1])
    projection[:2, 3] = -1 - 2 * left / width, -1 - 2 * bottom / height
    camera = fx.MatrixCamera(np.eye(4), projection, flip_y=True)
    view = pygame.Rect(left, -(bottom + height), width, height)
    world = world_with(fx.presets.snow(view=view, amount=5))
    world.update(1 / 60)
    picture = draw(world, camera=camera)
    assert all(part.any() for half in np.split(picture, 2) for part in np.split(half, 2, axis=1))
    assert np.abs(picture - draw(world, camera=view)).mean() < 0.1
