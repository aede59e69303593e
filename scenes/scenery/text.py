"""Draws the demos' labels and messages."""

import functools
from collections.abc import Sequence

import pygame

import tuftfx as fx


@functools.lru_cache(128)
def text_image(text: str, size: int, color: str) -> pygame.Surface:
    """One line of text as an image, which is cached and so must not be changed.

    It is drawn large and shrunk, as pygame's font spaces its small letters unevenly.
    """
    pygame.font.init()
    large = pygame.font.Font(None, 3 * size).render(text, True, color)
    return pygame.transform.smoothscale_by(large, 1 / 3)


def draw_text(
    target: fx.Canvas | pygame.Surface, text: str, center: Sequence[float], size: int, color: str
) -> None:
    """Draw one line of text, centred on a pixel."""
    image = text_image(text, size, color)
    target.blit(image, image.get_rect(center=(center[0], center[1])).topleft)
