"""Contacts with each shape, and what follows from them."""

import numpy as np
import pygame
import pytest
from support import FOREVER, axes, close, cube, throw, world_with

import tuftfx as fx

SKIN = 1e-3


def floors(dims):
    """Deflectors of each shape, with their top at y = 0 near the origin."""
    below = fx.Transform(axes(dims, 0, -1))
    mesh = fx.MeshDeflector(*cube()) if dims == 3 else fx.MeshDeflector([(-1, 1), (1, 1), (0, -1)])
    return {
        "infinite plane": (fx.InfinitePlaneDeflector(),),
        "plane": (fx.PlaneDeflector(),),
        "box": (fx.BoxDeflector(), below),
        "sphere": (fx.SphereDeflector(), below),
        "cylinder": (fx.CylinderDeflector(), below),
        "mesh": (mesh, below),
        "tiles": (fx.TileDeflector({(-1, -1), (-1, 0)}, size=1),),
    }


every_shape = pytest.mark.parametrize("shape", floors(2))


@every_shape
def test_the_known_bounce(shape, dims):
    deflector, *placement = floors(dims)[shape]
    deflector.friction = 0.25
    world = throw(
        world_with(deflector, *placement, dims=dims), axes(dims, -0.025, 1 / 30), axes(dims, 3, -4)
    )
    world.step()
    particle, hits = world.particles(), world.hits()
    close(particle.velocity, [axes(dims, 2.25, 3.2)], 1e-5)
    close(particle.position, [axes(dims, 2.25 / 120, 3.2 / 120)], 1e-4)
    close(hits.position, [axes(dims, 0, 0)], 1e-4)
    close(hits.normal, [axes(dims, 0, 1)])
    close(hits.speed, [4])
    assert hits.position[0, 1] > 0
    assert hits.entity.tolist() == [1]
    world.step()
    assert len(world.hits()) == 0


@pytest.mark.parametrize("shape", sorted(floors(2).keys() - {"tiles"}))
def test_shells_are_two_sided_and_response_multiplies_bounce(shape, dims):
    deflector, *placement = floors(dims)[shape]
    deflector.response = 0.5
    world = throw(
        world_with(deflector, *placement, dims=dims), axes(dims, 0, -0.05), axes(dims, 0, 6)
    )
    world.step()
    close(world.particles().velocity, [axes(dims, 0, -2.4)], 1e-5)


@pytest.mark.parametrize(
    ("deflector", "at", "velocity", "hits"),
    [
        (fx.PlaneDeflector((10, 4)), (4.9, 1, 1.9), (0, -120, 0), 1),
        (fx.PlaneDeflector((10, 4)), (5.1, 1, 0), (0, -120, 0), 0),
        (fx.PlaneDeflector((10, 4)), (0, 1, 2.1), (0, -120, 0), 0),
        (fx.CylinderDeflector(2, length=6), (1.9, 0, 4), (0, 0, -120), 1),
        (fx.CylinderDeflector(2, length=6, caps=False), (1.9, 0, 4), (0, 0, -120), 0),
        (fx.CylinderDeflector(2, length=6, caps=False), (1, 0, 4), (90, 0, -120), 1),
        (fx.CylinderDeflector(2, length=6), (3, 0, 3.1), (-120, 0, 0), 0),
        (fx.BoxDeflector((2, 4, 6)), (0.9, 1.9, 4), (0, 0, -120), 1),
        (fx.BoxDeflector((2, 4, 6)), (1.1, 0, 4), (0, 0, -120), 0),
        (fx.SphereDeflector(5), (4.9, 9, 0), (0, -6000, 0), 1),
        (fx.SphereDeflector(5), (5.1, 9, 0), (0, -6000, 0), 0),
    ],
)
def test_sizes_are_in_world_units(deflector, at, velocity, hits):
    world = throw(world_with(deflector, dims=3), at, velocity)
    world.step()
    assert len(world.hits()) == hits


def test_normals_follow_rotation_and_uneven_scale():
    ellipse = fx.Transform((10, 0), rotation=90, scale=(4, 1))
    world = throw(world_with(ellipse, fx.SphereDeflector()), (12, 2), (-120, 0))
    world.step()
    close(world.hits().position, [(10 + 0.75**0.5, 2)], SKIN)
    close(world.hits().normal, [np.array((0.75**0.5, 1 / 8)) / 0.875], 1e-5)


def test_the_earliest_contact_wins_and_the_rest_of_the_step_is_spent():
    world = throw(fx.World(), (0, 0), (0, 600), bounce=1)
    far, near, top = (
        world.add(fx.Transform((0, y)), fx.InfinitePlaneDeflector()) for y in (4, 3, -2)
    )
    world.step()
    assert world.hits().entity.tolist() == [near, top]
    assert far not in world.hits().entity
    close(world.particles().position, [(0, 0)], SKIN)


@pytest.mark.parametrize(
    "wall",
    [
        fx.BoxDeflector(pygame.Rect(100, -9000, 1, 18000)),
        fx.TileDeflector(np.ones((18000, 1)), size=1, offset=(100, -9000)),
        fx.MeshDeflector([(100, -9000), (100, 9000)], closed=False),
    ],
)
def test_nothing_crosses_a_one_pixel_wall(wall):
    world = world_with(wall, dt=1 / 30)
    world.burst(FOREVER.replace(speed=5000, spread=70), 500, toward=(1, 0))
    world.step(10)
    assert len(world.hits()) == 500
    assert world.particles().position[:, 0].max() < 100


def test_a_magnet_cannot_pull_a_particle_through_but_slides_it_along():
    world = throw(world_with(fx.InfinitePlaneDeflector()), (40, -5))
    world.add(fx.Transform((0, 30)), fx.Magnet(0.5, radius=50))
    world.step(200)
    x, y = world.particles().position[0]
    assert -SKIN < y < 0
    assert abs(x) < 0.01


def test_a_particle_born_on_a_shell_goes_the_way_it_is_heading():
    world = world_with(fx.InfinitePlaneDeflector())
    throw(throw(world, velocity=(0, 60)), velocity=(0, -60)).step()
    close(world.particles().position, [(0, 1), (0, -1)])


@pytest.mark.parametrize("size", [16, 10, 24, 49])
def test_dust_at_a_players_feet_stays_above_the_tiles_and_the_buried_get_out(size):
    world = world_with(fx.TileDeflector({(3, 0), (3, 1)}, size=size))
    world.burst(FOREVER.replace(speed=50), 100, at=(size, 3 * size))
    throw(world, (8, 3 * size + 4), (0, -100)).step(10)
    assert world.particles().position[:, 1].max() <= 3 * size


@every_shape
@pytest.mark.parametrize("bounce", [0, 0.5])
def test_a_moving_deflector_pushes_still_particles_ahead(shape, bounce, dims):
    deflector, *placement = floors(dims)[shape]
    transform = placement[0] if placement else fx.Transform()
    world = throw(world_with(deflector, transform, dims=dims), axes(dims, 0, 25), bounce=bounce)
    transform.position = np.add(transform.position, axes(dims, 0, 100))
    world.step(10)
    close(world.particles().velocity, [axes(dims, 0, 600 * (1 + bounce))], 1e-2)
    close(world.particles().position[0, 1], 100 + 75 * bounce, 0.01)


def test_a_turning_paddle_a_growing_sphere_and_a_moving_rect_push():
    paddle, ball, box = (
        fx.Transform(),
        fx.Transform((0, 500)),
        fx.BoxDeflector(pygame.Rect(0, 990, 10, 20)),
    )
    world = fx.World()
    for components in ((paddle, fx.PlaneDeflector(40)), (ball, fx.SphereDeflector()), (box,)):
        world.add(*components)
    for at in ((10, 5), (10, 500), (30, 1000)):
        throw(world, at, bounce=0)
    paddle.rotation, ball.scale, box.size = 60, 20, pygame.Rect(50, 990, 10, 20)
    world.step()
    struck, swollen, shoved = world.particles().position
    assert 60 <= np.degrees(np.arctan2(struck[1], struck[0])) < 61
    close([swollen, shoved], [(20, 500), (60, 1000)], 0.01)


def test_a_teleported_deflector_sweeps_nothing():
    world = throw(world_with(fx.InfinitePlaneDeflector()), (0, 5))
    world.step()
    world.teleport(1, (0, 10))
    world.step()
    throw(world, (0, 9.5), (0, 60)).step()
    close(world.particles().velocity, [(0, 0), (0, -48)])


def test_friction_carries_a_particle_on_a_moving_platform():
    platform = fx.Transform()
    world = throw(
        world_with(platform, fx.Gravity(400), fx.PlaneDeflector(900, friction=0.5)), (0, -0.01)
    )
    platform.position = (100, 0)
    world.step(60)
    close(world.particles().velocity, [(100, 0)], 1e-2)


def test_tiles_change_during_play_even_beyond_their_first_extent():
    tiles = fx.TileDeflector({(-3, -2)}, size=(10, 5), offset=(1, 0))
    world = world_with(tiles)

    def lands_at():
        world.clear()
        throw(world, (-15, -100), (0, 12000), contact="die").step()
        return world.hits().position[:, 1].round(2).tolist()

    assert lands_at() == [-15]
    tiles[-3, -2] = False
    assert lands_at() == []
    tiles[7, -2] = True
    assert lands_at() == [35]
    assert (tiles[7, -2], tiles[7, 0], set(tiles.cells)) == (True, False, {(7, -2)})


def test_a_slide_over_tile_seams_is_smooth():
    world = throw(
        world_with(fx.Gravity(400), fx.TileDeflector(np.ones((2, 40)), size=8)),
        (1, -1e-4),
        (240, 0),
    )
    world.prewarm(1)
    close(world.particles().velocity, [(240, 0)])


def test_2d_meshes_take_edges_or_faces_and_degenerate_ones_are_harmless():
    square = [(0, 0), (9, 0), (9, 9), (0, 9), (0, 0)]
    for faces, hits in (([(0, 1, 2), (0, 2, 3)], 0), ([(0, 2), (0, 4)], 1), ([(0, 4, 0)], 0)):
        world = throw(world_with(fx.MeshDeflector(square, faces)), (6, 3), (-180, 180))
        world.step()
        assert len(world.hits()) == hits
    world = throw(
        world_with(fx.MeshDeflector([(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(0, 1, 2)]), dims=3),
        (1, 1, 0),
        (0, -120, 0),
    )
    world.step()
    close(world.particles().position, [(1, -1, 0)])


@pytest.mark.parametrize("count", [3, 400])
def test_the_grid_finds_what_testing_each_deflector_would(count, dims):
    random = np.random.default_rng(count)
    centres, radii = random.uniform(-50, 50, (count, dims)), random.uniform(0.3, 2, count)
    radii[:2] = 30
    world = fx.World(dims=dims)
    for centre, radius in zip(centres, radii, strict=True):
        world.add(fx.Transform(centre), fx.SphereDeflector(radius))
    for start in random.uniform(-60, 60, (300, dims)):
        world.burst(FOREVER.replace(contact="die"), 4, at=start, speed=fx.choice(100, 400, 9000))
    before = world.particles()
    world.step(2)
    offset, travel = before.position[:, None] - centres, before.velocity[:, None].astype(float) / 30
    nearest = np.clip(-(offset * travel).sum(2) / (travel**2).sum(2), 0, 1)[..., None]
    closest, *ends = (np.linalg.norm(offset + travel * t, axis=2) for t in (nearest, 0, 1))
    crosses = ((closest < radii) & (np.maximum(*ends) > radii)).any(axis=1)
    assert crosses.sum() > 20
    assert np.array_equal(world.particles().id, before.id[~crosses])


def test_a_stuck_particle_rides_its_deflector_until_that_is_removed():
    transform = fx.Transform()
    world = throw(world_with(transform, fx.PlaneDeflector(50)), (10, -5), (0, 600), contact="stick")
    world.add(fx.Gravity(60))
    world.step(30)
    assert len(world.hits()) == 1
    transform.position, transform.rotation = (100, 0), 90
    world.step(30)
    world.step(2)
    close(world.particles().position, [(100, 10)], SKIN)
    world.remove(1)
    world.step()
    close(world.particles().velocity, [(0, 1)])


def test_a_splash_starts_at_the_contact_point_along_the_normal(dt):
    still, splash = FOREVER.replace(size=3), FOREVER.replace(speed=10)
    world = world_with(fx.Transform((0, 100)), fx.InfinitePlaneDeflector(), dt=dt)
    throw(
        world,
        (0, 0),
        (700, 2000),
        contact="die",
        on_hit=[fx.Child(splash, 2), fx.Child(still)],
        on_death=fx.Child(still),
    )
    world.prewarm(0.1)
    assert world.stats.alive == 4
    close(world.particles(still).position, [(35, 100)] * 2, SKIN)
    close(world.particles(splash).position, [(35, 99.5)] * 2, SKIN)


def test_a_particle_hits_nothing_after_its_death():
    world = world_with(fx.Transform((0, 5)), fx.InfinitePlaneDeflector())
    for life in (0.4 / 60, 0.6 / 60):
        throw(world, velocity=(0, 600), life=life)
    world.step()
    assert len(world.hits()) == 1


def test_messages_come_once_a_step_and_stay_in_their_world():
    worlds, heard = [fx.World(), fx.World()], [[], []]
    for world, log in zip(worlds, heard, strict=True):
        for y in (5, -5):
            world.add(fx.Transform((0, y)), fx.InfinitePlaneDeflector())
        world.set_handler("ouch", log.append)
    every_message = []
    worlds[0].set_handler("message", every_message.append)
    for speed, message in ((600, "ouch"), (610, "ouch"), (200, "ouch"), (-600, "hi"), (-600, None)):
        throw(worlds[0], velocity=(0, speed), message=message, contact="die")
    for world in worlds:
        world.step(2)
    ouch = fx.Event("message", 1, "ouch")
    assert worlds[0].events() == [ouch, fx.Event("message", 2, "hi"), ouch]
    assert heard == [[ouch, ouch], []]
    assert every_message == worlds[0].events()
    worlds[0].remove_handler("ouch", heard[0].append)
    throw(worlds[0], velocity=(0, 600), message="ouch").step()
    assert (len(heard[0]), len(worlds[0].events())) == (2, 1)


def test_effects_choose_deflectors_by_kind_and_by_group():
    world = fx.World()
    world.add(fx.Transform((0, 1)), fx.PlaneDeflector(group="glass"))
    world.add(fx.Transform((0, 2)), fx.PlaneDeflector())
    world.add(fx.Transform((0, 3)), fx.InfinitePlaneDeflector(group="ground"))
    for chosen in (None, "ground", fx.InfinitePlaneDeflector, ["nothing", fx.PlaneDeflector], ()):
        throw(world, velocity=(0, 600), contact="stick", deflectors=chosen)
    world.step()
    close(world.particles().position[:, 1], [1, 3, 3, 1, 10], SKIN)


@pytest.mark.parametrize("contact", ["stick", "bounce"])
def test_a_particle_that_has_landed_stops_spinning(contact):
    world = world_with(
        fx.Gravity(1), fx.Transform((0, 30)), fx.InfinitePlaneDeflector(friction=0.5)
    )
    throw(world, velocity=(0, 60), spin=360, bounce=0, contact=contact).step(120)
    assert world.particles().rotation[0] == pytest.approx(180, abs=7)


@pytest.mark.parametrize(
    "cells",
    [
        np.array([[0, 7], [1, -1]]),
        [[False, True], [True, False]],
        "\n.#\n#\n",
        [["0", "1"], ["#", " "]],
        {(0, 1), (1, 0)},
        {(0, 1): "grass", (1, 0): {"variant": 2}, (1, 1): 0, (5, 5): None},
    ],
)
def test_every_way_to_write_tiles_follows_one_rule(cells):
    tiles = fx.TileDeflector(cells, size=1)
    for empty in (".", " ", -1, 0, False, None):
        tiles[0, 0] = "#"
        tiles[0, 0] = empty
        assert set(tiles.cells) == {(0, 1), (1, 0)}


def test_a_particle_stays_stuck_as_the_tile_map_grows_and_falls_when_its_tile_goes():
    tiles = fx.TileDeflector({(2, 0), (2, 1)}, size=16)
    world = throw(world_with(tiles, fx.Gravity(60)), (8, 99), (0, -900), contact="stick")
    world.step(9)
    tiles[-3, -5] = True
    world.step(9)
    close(world.particles().position, [(8, 48)], SKIN)
    tiles[2, 0] = False
    world.step()
    close(world.particles().velocity, [(0, 1)])


def test_a_push_is_not_lost_to_a_prewarm_or_a_tile_edit_in_the_same_frame():
    box, tiles = fx.BoxDeflector(pygame.Rect(0, -50, 4, 100)), fx.TileDeflector({(9, 0)}, size=16)
    world = throw(throw(world_with(box, tiles), (10, 0), bounce=0), (18, 150), bounce=0)
    world.step()
    box.size, tiles.offset, tiles[-1, -1] = pygame.Rect(20, -50, 4, 100), (8, 0), True
    world.add(
        fx.Transform((0, 900)), fx.Emitter(fx.Effect(life=0.01), fx.Bursts((0, 1)), prewarm=0.1)
    )
    world.step()
    close(world.particles().position[:, 0], [24, 24], 0.01)


def test_tiles_read_from_a_csv_are_solid_as_their_numbers_are():
    assert list(fx.TileDeflector([["-1", "0", "1", "12", "-"]], size=1).cells) == [
        (0, column) for column in (2, 3, 4)
    ]
