"""Each recipe of the cookbook is short, has its picture, and does what its heading says."""

import runpy

import numpy as np
import pygame
import pytest
from support import ROOT

STAGE = runpy.run_path(str(ROOT / "docs" / "cookbook_stage.py"))
RECIPES, Stage = STAGE["RECIPES"], STAGE["Stage"]
FLOOR = 64


def played(name, until):
    stage = Stage(name)
    assert until in stage.play()
    return stage


def drawn(stage):
    """The x, the y and the RGB of each pixel that the recipe's particles cover, in the world."""
    layer, camera = pygame.Surface((160, 80), pygame.SRCALPHA), stage.game.camera
    stage.game.world.draw(layer, camera=camera)
    x, y = np.nonzero(pygame.surfarray.array_alpha(layer))
    return x + camera.x, y, pygame.surfarray.array3d(layer)[x, y].astype(int)


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_is_short_and_plain_and_plays_to_its_end(name):
    lines = RECIPES[name].splitlines()
    assert len(lines) <= 15
    assert all(len(line) <= 100 and ";" not in line for line in lines)
    assert f"(cookbook/{name}.webp)" in (ROOT / "docs" / "cookbook.md").read_text("utf-8")
    assert f"test_{name.replace('-', '_')}" in globals()
    stage = Stage(name)
    pictures = {stage.picture().get_buffer().raw for frame in stage.play() if frame % 20 == 5}
    assert len(pictures) > 2


@pytest.mark.parametrize(("frame", "side"), [(2, 1), (44, -1)])
def test_a_sword_hit(frame, side):
    stage = played("a-sword-hit", frame)
    x, y, colors = drawn(stage)
    assert (side * (x - stage.player.centerx)).min() > -7
    assert y.min() < stage.player.top - 8
    is_star = colors[:, 2] < 150
    assert x[is_star].mean() == pytest.approx(stage.player.centerx + 26 * side, abs=8)


def test_a_damage_number():
    stage = played("a-damage-number", 15)
    x, y, _ = drawn(stage)
    text = pygame.mask.from_surface(stage.game.font.render("12", False, "white"))
    assert len(x) == text.count() < 100
    assert y.max() < stage.slimes[0].top - 8
    assert (drawn(played("a-damage-number", 72))[2] == (255, 215, 0)).all()


def test_a_dash_trail():
    right, left = played("a-dash-trail", 15), played("a-dash-trail", 61)
    spacing = np.diff(right.game.world.particles().position[:, 0])
    assert spacing == pytest.approx([14] * 5)
    assert drawn(right)[0].mean() < right.player.left - 20
    assert drawn(left)[0].mean() > left.player.right + 20
    assert not len(drawn(played("a-dash-trail", 45))[0])


def test_a_shattering_enemy():
    stage, image = Stage("a-shattering-enemy"), STAGE["sprites"].hero("stand")
    enemy = image.get_rect(center=(80, 40))
    stage.game.shatter(image, enemy, 1)
    expected, shards = (pygame.Surface((160, 80), depth=32) for _ in range(2))
    expected.blit(image, enemy)
    stage.game.world.draw(shards)
    assert np.array_equal(*map(pygame.surfarray.array3d, (expected, shards)))
    x, y, _ = drawn(played("a-shattering-enemy", 90))
    assert np.ptp(x) > 50
    assert FLOOR - 8 < np.median(y) <= FLOOR


@pytest.mark.parametrize(("frame", "side"), [(45, 1), (105, -1)])
def test_a_character_who_faces_left(frame, side):
    stage = played("a-character-who-faces-left", frame)
    assert (side * (drawn(stage)[0] - stage.player.centerx)).max() < 0
    assert (side * stage.game.world.particles().velocity[:, 0]).max() < 0


def test_an_arrow_that_sticks():
    rising, falling = (drawn(played("an-arrow-that-sticks", frame)) for frame in (5, 150))
    assert np.corrcoef(*rising[:2])[0, 1] < -0.7
    x, y, _ = falling
    assert np.corrcoef(x[x > x.max() - 14], y[x > x.max() - 14])[0, 1] > 0.7
    arrows = played("an-arrow-that-sticks", 150).game.world.particles()
    assert arrows.position[:, 1] == pytest.approx([FLOOR] * 3, abs=0.1)
    assert not arrows.velocity.any()


def test_a_shield_on_a_ship():
    assert not len(drawn(played("a-shield-on-a-ship", 5))[0])
    stage = played("a-shield-on-a-ship", 75)  # at its fastest
    x, y, _ = drawn(stage)
    radii = np.hypot(x + 0.5 - stage.player.centerx, y + 0.5 - stage.player.centery)
    assert len(radii) > 100
    assert 13 < radii.min() < radii.max() < 19.5


def test_rain_outside_a_cave():
    stage = Stage("rain-outside-a-cave")
    seen = [drawn(stage) for frame in stage.play() if frame % 4 == 0]
    x, y, colors = map(np.concatenate, zip(*seen, strict=True))
    x = x[(colors[:, 2] > colors[:, 0] + 20) & (y > 32)]
    assert not ((x > 100) & (x < 250)).any()
    assert min((x < 96).sum(), (x > 330).sum()) > 100


def test_falling_leaves():
    stage = Stage("falling-leaves")
    sideways = {}
    for _ in stage.play():
        leaves = stage.game.world.particles()
        for leaf, (speed, _) in zip(leaves.id, leaves.velocity, strict=True):
            sideways.setdefault(leaf, set()).add(np.sign(speed))
        assert leaves.velocity[:, 1].max() <= 22.5
    assert sum({-1, 1} <= signs for signs in sideways.values()) > 8
    _, y, _ = drawn(stage)
    assert (y > FLOOR - 3).sum() > 20 < (y < FLOOR - 10).sum()


def test_coins_that_fly_to_the_player():
    spilled = played("coins-that-fly-to-the-player", 45)
    assert spilled.score == 0
    assert drawn(spilled)[0].min() > spilled.player.right + 10
    done = played("coins-that-fly-to-the-player", 109)
    assert (done.score, len(drawn(done)[0])) == (10, 0)


def test_a_layered_explosion():
    first, later = (played("a-layered-explosion", frame) for frame in (1, 100))
    smoke = first.game.blast[0]
    assert not len(first.game.world.particles(smoke))
    assert drawn(first)[2][:, 0].mean() > 240
    assert len(later.game.world.particles(later.game.blast[0])) == 6
    assert drawn(later)[2][:, 0].mean() < 160


def test_footstep_dust():
    running, jumping = (played("footstep-dust", frame) for frame in (30, 60))
    x, y, _ = drawn(running)
    assert len(x) > 100
    assert x.max() <= running.player.right
    assert y.min() > FLOOR - 18
    assert drawn(jumping)[0].max() < jumping.player.left - 25
