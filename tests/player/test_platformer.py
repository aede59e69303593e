"""The platformer example can be played, and won."""

import runpy

import numpy as np
import pygame
import pytest
from support import ROOT, pixels_of


@pytest.fixture(scope="module")
def example():
    pygame.font.init()
    return runpy.run_path(ROOT / "examples" / "platformer.py")


def play(game, seconds, *keys):
    for key in keys:
        game.handle(pygame.event.Event(pygame.KEYDOWN, key=key))
    for _ in range(round(60 * seconds)):
        game.update(1 / 60)
    for key in keys:
        game.handle(pygame.event.Event(pygame.KEYUP, key=key))


def test_keys_run_and_jump_and_a_landing_raises_dust(example):
    game = example["Game"]()
    start = game.player.rect.copy()
    play(game, 1.5, pygame.K_RIGHT)
    assert game.player.rect.bottomright == (12 * 32, start.bottom), "it stops at the first step"
    play(game, 0.3, pygame.K_SPACE)
    assert game.player.rect.bottom < start.bottom - 100
    play(game, 0.6)
    assert game.player.rect.bottom == start.bottom
    assert len(game.world.particles(example["dust"]().effect))


def test_rain_stops_at_the_tiles(example):
    game = example["Game"]()
    play(game, 0.5)
    x, y = game.world.hits().position.T
    assert len(x)
    assert not ((x < 5 * 32) & (y > 8 * 32)).any(), "the fire is under a roof"


def test_the_player_parts_the_grass(example):
    game = example["Game"]()
    play(game, 0.3, pygame.K_RIGHT)
    blades = game.world.blades(game.grass)
    heights = blades[:, 0, 1] - blades[:, -1, 1]
    underfoot = np.linalg.norm(blades[:, 0] - game.player.rect.midbottom, axis=1) < 10
    assert 2 * heights[underfoot].mean() < heights.mean()


def test_it_can_be_won(example):
    game, screen = example["Game"](), pygame.Surface(example["VIEW"].size, depth=32)
    assert len(game.wisps) == 5
    while game.wisps and game.world.time < 12:
        game.steer()
        game.update(1 / 60)
    assert not game.wisps
    game.draw(screen)
    pixels = pixels_of(screen.subsurface(game.player.rect.move(-game.scroll.x, 0)))
    assert (pixels == (255, 201, 60)).all(axis=2).sum() > 100, "the view has followed the player"
