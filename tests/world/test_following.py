"""A game's own loop and objects: following them, and drawing among them."""

import re

import numpy as np
import pygame
import pytest
from support import FOREVER, SQUARE, close, pixels_of

import tuftfx as fx


class Ship(pygame.sprite.Sprite):
    def __init__(self, *groups, at=(100, 50), color="blue"):
        super().__init__(*groups)
        self.image = pygame.Surface((20, 10))
        self.image.fill(color)
        self.rect = self.image.get_rect(center=at)


def trail():
    return fx.Emitter(FOREVER, fx.PerDistance(1))


def a_rect():
    rect = pygame.Rect(90, 45, 20, 10)
    return rect, lambda: rect.move_ip(10, 0)


def a_sprite():
    ship = Ship()
    return ship, lambda: setattr(ship, "rect", ship.rect.move(10, 0))


def a_vector():
    vector = pygame.Vector2(100, 50)
    return vector, lambda: vector.update(110, 50)


def a_function():
    places = [(100, 50)]
    return lambda: places[-1], lambda: places.append(pygame.Rect(100, 45, 20, 10))


@pytest.mark.parametrize("make", [a_rect, a_sprite, a_vector, a_function])
def test_an_entity_travels_with_its_target(make):
    world, (target, move) = fx.World(), make()
    entity = world.add(trail(), fx.Follow(target))
    assert world.get(entity, fx.Transform).position == (100, 50)
    world.step()
    move()
    world.update(3 / 60)
    close(world.particles().position, [(x, 50) for x in range(101, 111)], 1e-3)


def test_an_anchor_and_an_offset_leave_the_rotation_alone():
    world, follow = fx.World(), fx.Follow(Ship(), anchor="midbottom", offset=(1, 2))
    place = fx.Transform(rotation=90)
    world.add(follow, place)
    assert (place.position, place.rotation) == ((101, 57), 90)
    follow.anchor = "topleft"
    world.step()
    assert place.position == (91, 47)


def test_a_vector3_is_followed_in_3d_and_a_rect_is_refused():
    world, vector = fx.World(dims=3), pygame.Vector3(1, 2, 3)
    world.add(fx.Follow(vector), fx.Emitter(FOREVER, fx.Rate(1)))
    world.step()
    close(world.particles().position, [(1, 2, 3)])
    with pytest.raises(ValueError, match=r"Follow\.target: has 2 axes"):
        world.add(fx.Follow(pygame.Rect(0, 0, 1, 1)))


def test_a_function_of_time_is_read_between_the_steps_of_one_call():
    digests = []
    for run in (lambda world: world.step(30), lambda world: [world.step() for _ in range(30)]):
        with fx.World() as world:
            world.add(trail(), fx.Follow(lambda: (0, 0)))
            world.step()
            world.get(1, fx.Follow).target = lambda world=world: (world.time**2 * 500, 0)
            run(world)
            assert world.stats.alive > 100
            digests.append(world.digest())
    assert digests[0] == digests[1]


def test_placing_a_new_sprite_a_new_target_and_a_teleport_leave_no_streak():
    world, ship = fx.World(), Ship()
    entity = world.add(fx.Follow(ship), trail())
    ship.rect.x = 500
    world.step(2)
    ship.rect.x = 900
    world.teleport(entity)
    world.step(2)
    world.get(entity, fx.Follow).target = Ship()
    world.step(2)
    assert world.stats.born == 0
    assert world.get(entity, fx.Transform).position == (100, 50)


def test_a_killed_sprite_ends_its_entity_and_one_in_no_group_does_not():
    world, ship = fx.World(), Ship()
    entity = world.add(fx.Follow(ship), fx.Emitter(FOREVER, fx.Rate(60)))
    world.step(5)
    group = pygame.sprite.Group(ship)
    world.step(5)
    group.empty()
    world.step(5)
    assert entity not in world
    assert world.stats.alive == 10


def test_a_sprite_killed_before_the_first_step_emits_nothing():
    world, ship = fx.World(), Ship(pygame.sprite.Group())
    world.add(fx.Follow(ship), fx.Emitter(FOREVER, fx.Rate(60)))
    ship.kill()
    world.step()
    assert world.stats.born == 0


def test_a_pooled_sprite_pauses_its_emitter_and_comes_back_without_a_streak():
    world, group = fx.World(), pygame.sprite.Group()
    ship = Ship(group)
    world.add(fx.Follow(ship, when_killed="pause"), fx.Emitter(FOREVER, fx.Rate(600)))
    world.step()
    ship.kill()
    world.step(5)
    assert world.stats.born == 10
    ship.rect.centerx = 700
    group.add(ship)
    world.step()
    assert world.particles().position[:, 0].tolist() == [100] * 10 + [700] * 10


def test_a_bad_target_is_refused_by_name_and_no_time_passes():
    with pytest.raises(TypeError, match=r"Follow\.target: a tuple never moves"):
        fx.Follow(Ship().rect.center)
    world, vector = fx.World(), pygame.Vector2()
    follow = fx.Follow(vector)
    world.add(follow)
    with pytest.raises(TypeError, match=r"Follow\.target: must be a vector"):
        follow.target = lambda: None
    assert follow.target is vector
    vector.x = float("nan")
    with pytest.raises(ValueError, match=r"Follow\.target: must be a finite"):
        world.update(0.1)
    vector.x = 0
    world.update(0)
    assert world.time == 0


def test_local_particles_go_with_a_first_transform_and_stay_when_the_entity_goes():
    world = fx.World()
    entity = world.add(fx.Emitter(FOREVER, fx.Bursts((0, 1)), space="local"))
    world.step()
    world.set(entity, fx.Transform((30, 40)))
    close(world.particles().position, [(30, 40)])
    world.remove(entity, fx.Transform)
    close(world.particles().position, [(0, 0)])
    world.set(entity, fx.Follow(Ship()))
    world.remove(entity)
    world.step()
    close(world.particles().position, [(100, 50)])


def test_a_burst_takes_an_emitters_effect_shape_and_direction():
    world, effect = fx.World(), FOREVER.replace(speed=10)
    emitter = fx.Emitter(effect, shape=fx.CircleShape(5), direction=(0, -1))
    world.burst(emitter, 20, at=(100, 0))
    world.burst(effect, 1, toward=(1, 0), shape=fx.PointShape())
    particles = world.particles(emitter)
    close(np.hypot(*(particles.position[:20] - (100, 0)).T), 5, 1e-4)
    close(particles.velocity, [(0, -10)] * 20 + [(10, 0)], 1e-5)


@pytest.mark.parametrize("kind", [pygame.sprite.LayeredUpdates, pygame.sprite.LayeredDirty])
def test_a_group_draws_layers_of_a_world_among_its_sprites(kind):
    world, screen, group = fx.World(), pygame.Surface((200, 100)), kind()
    for layer, color, size in ((-1, "red", 40), (1, "green", 4)):
        world.burst(
            FOREVER.replace(look=SQUARE, size=size, color=color, layer=layer), 1, at=(100, 50)
        )
        fx.WorldSprite(world, screen.get_rect(), group, layer=layer)
    ship = pygame.sprite.DirtySprite(group)
    ship.image, ship.rect, ship.dirty = Ship().image, Ship().rect, 2
    group.update(0.1)
    group.draw(screen)
    row = pixels_of(screen)[50, [100, 105, 115, 125]]
    assert row.tolist() == [[0, 255, 0], [0, 0, 255], [255, 0, 0], [0, 0, 0]]
    assert world.time == 0


def test_a_world_sprite_shows_what_its_rect_covers_or_what_its_camera_sees():
    world = fx.World()
    sprite = fx.WorldSprite(world, (500, 0, 40, 30))
    world.burst(FOREVER.replace(look=fx.Point()), 1, at=(510.5, 20.5))
    assert sprite.image.get_bounding_rect() == (10, 20, 1, 1)
    sprite.camera = (505, 15)
    assert sprite.image.get_bounding_rect() == (5, 5, 1, 1)


@pytest.mark.parametrize(
    ("look", "pixels"), [(fx.Point(), 1), (fx.Sprite("square", crisp=True), 9)]
)
def test_a_small_canvas_stays_crisp_wherever_a_particle_and_the_scroll_are(look, pixels):
    world, canvas = fx.World(), pygame.Surface((64, 36))
    world.burst(FOREVER.replace(look=look, size=3, color="gold", velocity=(7, 3)), 1, at=(20, 10))
    for frame in range(40):
        world.update(1 / 47)
        canvas.fill("black")
        world.draw(canvas, camera=(frame * 0.13, frame * -0.07))
        colors, counts = np.unique(pixels_of(canvas).reshape(-1, 3), axis=0, return_counts=True)
        assert (colors.tolist(), counts[1]) == ([[0, 0, 0], [255, 215, 0]], pixels)


def test_a_pause_is_for_one_entity_and_ends_with_its_follow():
    world, group, emitter = fx.World(), pygame.sprite.Group(), fx.Emitter(FOREVER, fx.Rate(60))
    ships = [Ship(group, at=(x, 0)) for x in (10, 20)]
    first, _ = (world.add(fx.Follow(ship, when_killed="pause"), emitter) for ship in ships)
    ships[0].kill()
    world.step(2)
    world.remove(first, fx.Follow)
    world.step()
    assert world.particles().position[:, 0].tolist() == [20, 20, 10, 20]
    assert emitter.enabled


@pytest.mark.parametrize("doomed", [1, 2, 3])
def test_a_followed_function_can_remove_any_follower(doomed):
    def place():
        if 3 in world and all(entity in world for entity in (1, 2)):
            world.remove(doomed)
        return (0, 0)

    world, ship = fx.World(), Ship(pygame.sprite.Group())
    for target in (ship, place, Ship()):
        world.add(fx.Follow(target))
    ship.kill()
    world.step()
    assert {entity for entity in (1, 2, 3) if entity in world} == {2, 3} - {doomed}


def test_a_burst_of_an_emitter_takes_its_count_from_its_bursts():
    world = fx.World()
    world.burst(fx.Emitter(FOREVER, fx.Bursts((0, 3), (1, 4)), fx.Rate(9)), at=(1, 2))
    assert world.stats.alive == 7
    for countless in (FOREVER, fx.Emitter(FOREVER, fx.Rate(9))):
        with pytest.raises(TypeError, match="burst count: give one"):
            world.burst(countless)


@pytest.mark.parametrize(
    ("slip", "hint"),
    [
        (lambda world: world.add(fx.presets.fire), r"call it, as fire\(\.\.\.\)"),
        (lambda world: world.add((1, 2), trail()), r"use fx\.Transform\(position\)"),
        (lambda world: world.add([fx.presets.explosion()]), "give each as an argument"),
        (lambda world: world.remove(fx.presets.explosion()), "must be a number from"),
        (lambda world: fx.Emitter(fx.presets.explosion()), "must be an Effect"),
        (lambda world: world.burst(FOREVER, 5, position=(1, 2)), "did you mean 'at'"),
        (lambda world: world.burst(FOREVER, 5, direction=(1, 2)), "did you mean 'toward'"),
    ],
)
def test_a_first_slip_gets_a_short_hint(slip, hint):
    with pytest.raises(TypeError, match=hint) as caught:
        slip(fx.World())
    assert len(str(caught.value)) <= 500


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize(
    "value",
    [
        (1.5, -2.5), (3, 4), (3, 4.5), [1.5, 2.5], pygame.Vector2(5, 6), np.array([7, 8]),
        (1.5, 2, 3), pygame.Vector3(4, 5, 6), (1e18, -1e18), (10**18, 10**18), (2e18, 0.0),
        (10**400, 0), (10**400, 0.0), (1e200, 0.0), (np.nan, 0.0), (True, False), ("1", "2"), (1,),
    ],
    ids=lambda value: repr(value)[:20],
)  # fmt: skip
def test_moving_in_a_world_takes_and_refuses_what_adding_there_does(value, dims):
    moved, placed = fx.World(dims=dims), fx.World(dims=dims)
    moved.add(transform := fx.Transform())
    try:
        placed.add(expected := fx.Transform(value))
    except (TypeError, ValueError) as error:
        with pytest.raises(type(error), match=re.escape(str(error))):
            transform.position = value
        assert transform.position == (0,) * dims
        return
    transform.position = value
    assert repr(transform.position) == repr(expected.position)
    assert type(transform.position) is type(expected.position)
    for world in (moved, placed):
        world.step(2)
        world.set(1, fx.Emitter(FOREVER, fx.Rate(60)))
        world.step()
    assert moved.particles().position.tolist() == placed.particles().position.tolist() != []
