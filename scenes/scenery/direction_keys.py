"""Steering with the arrow keys, or with W, A, S and D."""

import pygame

_DIRECTIONS = {
    (pygame.K_LEFT, pygame.K_a): (-1, 0),
    (pygame.K_RIGHT, pygame.K_d): (1, 0),
    (pygame.K_UP, pygame.K_w): (0, -1),
    (pygame.K_DOWN, pygame.K_s): (0, 1),
}


class DirectionKeys:
    """Tracks which direction keys are held, from the events that it is given.

    `used` is whether any has been pressed yet, so that a demo can play by itself until then.
    """

    def __init__(self) -> None:
        self.used = False
        self._held: set[int] = set()

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.KEYDOWN and any(event.key in keys for keys in _DIRECTIONS):
            self._held.add(event.key)
            self.used = True
        elif event.type == pygame.KEYUP:
            self._held.discard(event.key)

    @property
    def direction(self) -> pygame.Vector2:
        """Where the held keys point: a vector of length 1 or 0, with y down."""
        direction = pygame.Vector2()
        for keys, step in _DIRECTIONS.items():
            direction += step if self._held.intersection(keys) else (0, 0)
        return direction.normalize() if direction else direction
