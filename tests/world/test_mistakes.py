"""What is nearly always a mistake gets a warning. Any other warning fails a test."""

import pygame
import pytest
from support import FOREVER

import tuftfx as fx

PLAYER = pygame.Rect(100, 100, 16, 30)


def steady(**options):
    return fx.Emitter(FOREVER, fx.Rate(1), **options)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ([fx.Emitter(FOREVER)], "emits nothing"),
        ([fx.Transform(toward=(0, -5)), fx.presets.fire()], "already has that direction"),
        ([fx.Follow(PLAYER), fx.BoxDeflector(PLAYER)], "BoxDeflector: .* twice"),
        ([fx.Follow(PLAYER, anchor="midtop"), steady(shape=PLAYER)], "Emitter: .* twice"),
        ([fx.Transform(PLAYER.topleft), fx.KillZone(PLAYER)], "KillZone: .* twice"),
    ],
)
def test_a_likely_mistake_is_added_with_a_warning_at_its_line(parts, message):
    world = fx.World()
    with pytest.warns(UserWarning, match=message) as heard:
        entity = world.add(*parts)
    assert [warning.filename for warning in heard] == [__file__]
    assert entity in world


@pytest.mark.parametrize(
    "parts",
    [
        [fx.Emitter(FOREVER, enabled=False)],
        [fx.Transform(rotation=-90), fx.presets.fire()],
        [fx.Transform(toward=(0, -1)), steady(direction=(-1, 0))],
        [fx.Transform(), fx.BoxDeflector(PLAYER)],
        [fx.Follow(PLAYER), fx.BoxDeflector(PLAYER.size)],
        [fx.Transform((2, 2)), steady(shape=pygame.Rect(-8, -8, 16, 16))],
    ],
)
def test_what_may_well_be_meant_gets_none(parts):
    world = fx.World()
    assert world.add(*parts) in world


def test_a_burst_from_a_rect_needs_no_position():
    with pytest.warns(UserWarning, match="burst shape: .* twice"):
        fx.World().burst(FOREVER, 1, at=PLAYER.center, shape=PLAYER)
