"""Which way the arrow keys, or W, A, S and D, point."""

import pygame

_WAYS = {
    (pygame.K_LEFT, pygame.K_a): (-1, 0),
    (pygame.K_RIGHT, pygame.K_d): (1, 0),
    (pygame.K_UP, pygame.K_w): (0, -1),
    (pygame.K_DOWN, pygame.K_s): (0, 1),
}


class Keys:
    """`used` is whether any has been pressed yet."""

    def __init__(self) -> None:
        self.used = False
        self._held: set[int] = set()

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.KEYDOWN and any(event.key in keys for keys in _WAYS):
            self._held.add(event.key)
            self.used = True
        elif event.type == pygame.KEYUP:
            self._held.discard(event.key)

    @property
    def way(self) -> pygame.Vector2:
        """Of length 1 or 0, with y down."""
        way = pygame.Vector2()
        for keys, step in _WAYS.items():
            way += step if self._held.intersection(keys) else (0, 0)
        return way.normalize() if way else way
