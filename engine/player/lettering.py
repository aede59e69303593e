"""The player's colours, and its text."""

import functools
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import pygame

BAR, PANEL, RAISED, EDGE = "#0b0d16", "#11141f", "#1c2133", "#323a58"
BRIGHT, MUTED, DIM, ACCENT, ALARM = "#e8ecf8", "#b4bcd8", "#8690b0", "#ffc857", "#ff6b6b"
SMALL, NORMAL, LARGE, HUGE = 17, 19, 23, 46

Words: TypeAlias = list[tuple[str, str]]
"""Pieces of one line, each with its colour."""


@functools.cache
def _font(size: int) -> pygame.font.Font:
    pygame.font.init()
    pygame.register_quit(_font.cache_clear)  # a font that outlives pygame crashes when it is used
    return pygame.font.Font(None, size)


def printable(text: str) -> str:
    """A file can put anything in a title or a message, and pygame refuses some characters."""
    return "".join(char if char.isprintable() and ord(char) < 0x10000 else "?" for char in text)


@functools.lru_cache(maxsize=1024)
def label(text: str, color: str = BRIGHT, size: int = NORMAL) -> pygame.Surface:
    return _font(size).render(printable(text[:400]), True, color)


def width_of(words: Words, size: int = NORMAL) -> int:
    return sum(label(text, color, size).get_width() for text, color in words)


def write(surface: pygame.Surface, words: Words, x: int, middle: int, size: int = NORMAL) -> None:
    for text, color in words:
        image = label(text, color, size)
        surface.blit(image, (x, middle - image.get_height() // 2 + 1))
        x += image.get_width()


def hints(controls: Mapping[str, str] | Iterable[tuple[str, str]], color: str = BRIGHT) -> Words:
    pairs = controls.items() if isinstance(controls, Mapping) else controls
    return [word for key, text in pairs for word in ((key, color), (f" {text}     ", DIM))]


def wrapped(text: str, width: int, size: int = NORMAL) -> list[str]:
    """Lines that fit a width. They break at a space where there is one."""
    lines, font = [], _font(size)
    text = printable(text[:2000])
    while text:
        end = min(len(text), 300)
        while end > 1 and font.size(text[:end])[0] > width:
            end -= 1
        if end < len(text) and " " in text[1 : end + 1]:
            end = text.rindex(" ", 1, end + 1)
        lines.append(text[:end])
        text = text[end:].lstrip()
    return lines
