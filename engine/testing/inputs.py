"""Keys and mouse buttons by name, and the events that a scene gets for them."""

from collections.abc import Sequence
from typing import Any

import pygame

from tuftfx.components.base import checks
from tuftfx.components.base.errors import suggestion
from tuftfx.scene import Scene

# pygame's own lookup needs a display, and its names differ from one version to the next.
KEYS: dict[str, int] = {
    name[2:].lower(): code for name, code in vars(pygame.constants).items() if name[:2] == "K_"
}
BUTTONS = {"left": 1, "middle": 2, "right": 3}
check_button = checks.one_of(*BUTTONS)
START_POINTER = (0, 0)
_MODIFIERS = {
    KEYS[side + key]: getattr(pygame, f"KMOD_{side}{key}".upper())
    for side in "lr"
    for key in ("shift", "ctrl", "alt")
}


def _key_code(key: Any) -> int:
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


class InputDevices:
    """A simulated keyboard and mouse, which send a scene the pygame event for each change."""

    def __init__(self, scene: Scene) -> None:
        self.pointer = START_POINTER
        self._scene = scene
        self._keys: set[int] = set()
        self._buttons: set[int] = set()

    def key(self, key: str | int, is_down: bool) -> None:
        code = _key_code(key)
        (self._keys.add if is_down else self._keys.discard)(code)
        mod = sum(_MODIFIERS.get(held, 0) for held in self._keys)
        typed = chr(code) if 32 <= code < 0x110000 and code != pygame.K_DELETE else ""
        typed = typed.upper() if mod & pygame.KMOD_SHIFT else typed
        kind = pygame.KEYDOWN if is_down else pygame.KEYUP
        self._send(kind, key=code, mod=mod, unicode=typed, scancode=0)

    def button(self, name: str, is_down: bool) -> None:
        button = BUTTONS[check_button(name)]
        (self._buttons.add if is_down else self._buttons.discard)(button)
        kind = pygame.MOUSEBUTTONDOWN if is_down else pygame.MOUSEBUTTONUP
        self._send(kind, pos=self.pointer, button=button)

    def move(self, point: Sequence[float]) -> None:
        x, y = map(round, point)
        rel, self.pointer = (x - self.pointer[0], y - self.pointer[1]), (x, y)
        held = tuple(int(button in self._buttons) for button in BUTTONS.values())
        self._send(pygame.MOUSEMOTION, pos=self.pointer, rel=rel, buttons=held)

    def wheel(self, notches: int) -> None:
        self._send(pygame.MOUSEWHEEL, x=0, y=notches, flipped=False)

    def _send(self, kind: int, **attributes: object) -> None:
        self._scene.handle(pygame.event.Event(kind, attributes))
