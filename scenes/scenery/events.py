"""Reads the key presses that several demos respond to. Each function takes an event of any type."""

from collections.abc import Iterable

import pygame


def pressed_key(event: pygame.event.Event) -> int:
    """The key that an event presses, or else `pygame.K_UNKNOWN`."""
    return int(event.key) if event.type == pygame.KEYDOWN else pygame.K_UNKNOWN


def horizontal_arrow(event: pygame.event.Event) -> int:
    """-1 for a press of the left arrow, 1 for the right, and otherwise 0."""
    return {pygame.K_LEFT: -1, pygame.K_RIGHT: 1}.get(pressed_key(event), 0)


def numbered_choice(event: pygame.event.Event, names: Iterable[str]) -> str | None:
    """The name that a press of a number key picks, counting from 1, or else None."""
    return dict(enumerate(names, pygame.K_1)).get(pressed_key(event))
