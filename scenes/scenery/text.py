"""Text for the demos."""

import functools
from collections.abc import Sequence

import pygame

import tuftfx as fx


@functools.lru_cache(128)
def caption(text: str, size: int, color: str) -> pygame.Surface:
    """It is drawn large and shrunk, as pygame's font spaces its small letters unevenly."""
    pygame.font.init()
    large = pygame.font.Font(None, 3 * size).render(text, True, color)
    return pygame.transform.smoothscale_by(large, 1 / 3)


def write(
    target: fx.Canvas | pygame.Surface, text: str, center: Sequence[float], size: int, color: str
) -> None:
    image = caption(text, size, color)
    target.blit(image, image.get_rect(center=(center[0], center[1])).topleft)
