"""Choosing a card in the gallery, whose last row is short and centred."""

import pygame

from tuftfx.player.gallery import Gallery


def test_the_arrows_go_to_the_card_that_is_seen_in_that_direction():
    gallery, visited = Gallery(), []
    gallery.page((960, 672))
    for name in ("left", "up", "down", "down", "down", "up", "right"):
        gallery._handle(pygame.event.Event(pygame.KEYDOWN), getattr(pygame, f"K_{name.upper()}"))
        visited.append(gallery._selected)
    assert visited == [0, 0, 5, 10, 10, 6, 7]
