"""The player's colours, and its text."""

import bisect
import functools
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import pygame
import pygame.freetype

BAR, PANEL, RAISED, EDGE = "#0b0d16", "#11141f", "#1c2133", "#323a58"
BRIGHT, MUTED, DIM, ACCENT, ALARM = "#e8ecf8", "#b4bcd8", "#8690b0", "#ffc857", "#ff6b6b"
SMALL, NORMAL, LARGE, HUGE = 12, 13, 16, 32

_FINER = 4
"""Text is drawn this much larger and shrunk, as letters on whole pixels are spaced unevenly."""

Words: TypeAlias = list[tuple[str, str]]
"""Pieces of one line, each with its colour."""


@functools.cache
def _font(size: int) -> pygame.freetype.Font:
    """Not `pygame.font`, which cannot turn off this font's lopsided kerning."""
    pygame.freetype.init()
    pygame.register_quit(_font.cache_clear)  # a font that outlives pygame crashes when it is used
    font = pygame.freetype.Font(None, size * _FINER)
    font.pad = True
    return font


def printable(text: str) -> str:
    """A file can put anything in a title or a message, and pygame refuses some characters."""
    return "".join(char if char.isprintable() and ord(char) < 0x10000 else "?" for char in text)


@functools.lru_cache(maxsize=1024)
def label(text: str, color: str = BRIGHT, size: int = NORMAL) -> pygame.Surface:
    clear = pygame.Color(f"{color}00")  # clear black would darken the edges as they shrink
    large, _ = _font(size).render(printable(text[:400]), pygame.Color(color), clear)
    return pygame.transform.smoothscale(large, [-(-side // _FINER) for side in large.get_size()])


def _width(text: str, size: int) -> int:
    return _font(size).get_rect(text).width // _FINER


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


@functools.lru_cache(maxsize=256)
def shortened(text: str, width: int, size: int = NORMAL) -> str:
    """Its middle is left out until it fits, as names and labels differ most at their ends."""
    text = shown = printable(text)
    kept = min(len(text) // 2, 100)
    while kept > 1 and _width(shown, size) > width:
        kept -= 1
        shown = f"{text[:kept]}..{text[-kept:]}"
    return shown


def wrapped(text: str, width: int, size: int = NORMAL) -> list[str]:
    """Lines that fit a width. They break at a space where there is one."""
    lines = []
    text = printable(text[:2000])
    while text:
        ends = range(1, min(len(text), 300) + 1)
        end = max(bisect.bisect(ends, width, key=lambda end: _width(text[:end], size)), 1)
        if end < len(text) and " " in text[1 : end + 1]:
            end = text.rindex(" ", 1, end + 1)
        lines.append(text[:end])
        text = text[end:].lstrip()
    return lines
