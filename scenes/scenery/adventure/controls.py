"""The adventure's buttons, which the keyboard or the autopilot works."""

import pygame

_KEYS = {
    "left": (pygame.K_LEFT, pygame.K_a),
    "right": (pygame.K_RIGHT, pygame.K_d),
    "down": (pygame.K_DOWN, pygame.K_s),
    "jump": (pygame.K_SPACE, pygame.K_z, pygame.K_UP, pygame.K_w),
    "swing": (pygame.K_x, pygame.K_j),
    "shoot": (pygame.K_c, pygame.K_k),
    "dash": (pygame.K_v, pygame.K_l, pygame.K_LSHIFT, pygame.K_RSHIFT),
}
BUTTON_OF_KEY = {key: button for button, keys in _KEYS.items() for key in keys}
_BUFFER_SECONDS = 0.14


class Controls:
    """Which buttons are held. A press waits a moment, so one that comes early still counts."""

    def __init__(self) -> None:
        self.held: set[str] = set()
        self._waiting: dict[str, float] = {}

    @property
    def direction(self) -> int:
        return ("right" in self.held) - ("left" in self.held)

    def press(self, button: str) -> None:
        self.held.add(button)
        self._waiting[button] = _BUFFER_SECONDS

    def take(self, button: str) -> bool:
        """Use up a recent press, if there is one."""
        return self._waiting.pop(button, 0) > 0

    def update(self, seconds: float) -> None:
        self._waiting = {button: left - seconds for button, left in self._waiting.items()}
