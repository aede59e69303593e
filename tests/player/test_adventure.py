"""The rules of the adventure demo, and that it can play itself."""

import pygame
import pytest

import tuftfx as fx
from tuftfx.scenes.adventure import Adventure
from tuftfx.scenes.scenery.adventure import level
from tuftfx.scenes.scenery.adventure.enemies import Keg, Skeleton


def run(game, seconds, *held, frame_rate=60):
    """Hold some keys for a time. Returns where the hero's feet were in each frame."""
    for key in held:
        game.handle(pygame.event.Event(pygame.KEYDOWN, key=key))
    path = []
    for _ in range(round(seconds * frame_rate)):
        game.update(1 / frame_rate)
        path.append(game.hero.feet.copy())
    for key in held:
        game.handle(pygame.event.Event(pygame.KEYUP, key=key))
    return path


def alone_at(x):
    game = Adventure()
    game.is_played, game.enemies = True, []
    game.hero.feet.update(x, level.ground_at(x))
    run(game, 0.1)
    return game


@pytest.mark.parametrize("frame_rate", [24, 60])
def test_it_plays_itself_to_the_portal_and_the_cave_stays_dry(frame_rate):
    game, facings = Adventure(), set()
    rain = game.world.get(game.entities["rain"], fx.Emitter).effect
    while not game.rounds:
        run(game, 0.25, frame_rate=frame_rate)
        facings.add(game.hero.facing)
        drops = game.world.particles(rain).position.tolist()
        assert not any(map(level.CAVE.inflate(-40, 0).collidepoint, drops))
        assert game.world.time < 25
    assert facings == {-1, 1}
    assert len(game.enemies) <= 2
    run(game, 1.5, frame_rate=frame_rate)
    assert game.hero.feet.x < 120
    assert len(game.enemies) == 11


def test_he_keeps_his_feet_on_ramps_and_stops_at_the_levels_end():
    game = alone_at(140)
    for feet in run(game, 2, pygame.K_RIGHT) + run(game, 4, pygame.K_LEFT):
        assert feet.y == level.ground_at(feet.x)
    assert 4 <= game.hero.feet.x < 6


def test_he_jumps_through_a_platform_only_if_the_key_is_held_and_can_drop_back():
    game = alone_at(240)
    run(game, 0.05, pygame.K_SPACE)
    assert run(game, 0.8)[-1].y == 144
    assert run(game, 0.8, pygame.K_SPACE)[-1].y == 112
    assert run(game, 0.5, pygame.K_DOWN)[-1].y == 144


def test_a_dash_passes_through_an_enemy_and_walking_does_not():
    game = alone_at(60)
    game.enemies = [Skeleton(pygame.Vector2(80, 160))]
    assert run(game, 0.25, pygame.K_v)[-1].x > 100
    assert game.hero.hearts == 5
    run(game, 0.8, pygame.K_LEFT)
    assert game.hero.hearts == 4


def test_a_dash_stops_at_a_wall_at_a_low_frame_rate():
    game = alone_at(60)
    game.hero.feet.update(30 * level.TILE - 20, 72)  # in the air, before the cliff over the cave
    assert max(feet.x for feet in run(game, 0.2, pygame.K_v, frame_rate=20)) < 30 * level.TILE


def test_with_no_hearts_he_shatters_and_starts_again():
    game = alone_at(100)
    game.enemies, game.hero.hearts, game.score = [Skeleton(pygame.Vector2(104, 160))], 1, 9
    run(game, 0.2)
    assert len(game.world.particles(game.effects["shards"])) > 100
    run(game, 1.3)
    assert game.status == "0 coins, 5 hearts, 11 enemies"


def test_an_arrow_sets_off_a_keg_which_takes_its_neighbour():
    game = alone_at(30)
    game.enemies = [Keg(pygame.Vector2(110, 160)), Skeleton(pygame.Vector2(140, 160))]
    run(game, 0.02, pygame.K_c)
    run(game, 0.4)
    assert not game.enemies
    assert not len(game.world.particles(game.effects["arrow"]))


def test_a_swing_to_the_left_strikes_once():
    game = alone_at(60)
    game.enemies = [skeleton := Skeleton(pygame.Vector2(40, 160))]
    run(game, 0.02, pygame.K_LEFT)
    run(game, 0.2, pygame.K_x)
    assert 11 <= Skeleton.health - skeleton.health <= 16
