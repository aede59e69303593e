"""Keys and mouse buttons by name, and the events that a scene gets for them."""

from typing import Any

import pygame

from tuftfx.components.base import checks
from tuftfx.components.base.errors import suggestion

# pygame's own lookup needs a display, and its names differ from one version to the next.
KEYS: dict[str, int] = {
    name[2:].lower(): code for name, code in vars(pygame.constants).items() if name[:2] == "K_"
}
BUTTONS = {"left": 1, "middle": 2, "right": 3}
START_POINTER = (0, 0)
_MODIFIERS = {
    KEYS[side + key]: getattr(pygame, f"KMOD_{side}{key}".upper())
    for side in "lr"
    for key in ("shift", "ctrl", "alt")
}


def key_code(key: Any) -> int:
    """The code of a key, given a name such as "space", one character, or such as `pygame.K_a`."""
    if not isinstance(key, str):
        code: int = checks.integer(0, 2**31)(key)
        if code < 8:  # no key has such a code, so it was meant as a digit
            raise ValueError(f'a digit\'s key is a string: write "{code}"')
        return code
    if key.lower() in KEYS:
        return KEYS[key.lower()]
    if len(key) != 1:
        raise ValueError(f"there is no key {key!r}{suggestion(key.lower(), KEYS)}")
    return ord(key.lower()[0])


def key_name(code: int) -> str | int:
    """What a test file calls a key: its name if it has one, and otherwise its code."""
    return next((name for name, known in KEYS.items() if known == code), code)


class InputState:
    """A simulated keyboard and mouse. Each change returns the pygame event that reports it."""

    def __init__(self) -> None:
        self.pointer = START_POINTER
        self._keys: set[int] = set()
        self._buttons: set[int] = set()

    def key(self, code: int, is_down: bool) -> pygame.event.Event:
        (self._keys.add if is_down else self._keys.discard)(code)
        mod = sum(_MODIFIERS.get(held, 0) for held in self._keys)
        typed = chr(code) if 32 <= code < 0x110000 and code != pygame.K_DELETE else ""
        return pygame.event.Event(
            pygame.KEYDOWN if is_down else pygame.KEYUP,
            key=code,
            mod=mod,
            unicode=typed.upper() if mod & pygame.KMOD_SHIFT else typed,
            scancode=0,
        )

    def button(self, button: int, is_down: bool) -> pygame.event.Event:
        (self._buttons.add if is_down else self._buttons.discard)(button)
        kind = pygame.MOUSEBUTTONDOWN if is_down else pygame.MOUSEBUTTONUP
        return pygame.event.Event(kind, pos=self.pointer, button=button)

    def move(self, x: float, y: float) -> pygame.event.Event:
        before, self.pointer = self.pointer, (round(x), round(y))
        return pygame.event.Event(
            pygame.MOUSEMOTION,
            pos=self.pointer,
            rel=(self.pointer[0] - before[0], self.pointer[1] - before[1]),
            buttons=tuple(int(button in self._buttons) for button in BUTTONS.values()),
        )

    def wheel(self, notches: int) -> pygame.event.Event:
        return pygame.event.Event(pygame.MOUSEWHEEL, x=0, y=notches, flipped=False)
