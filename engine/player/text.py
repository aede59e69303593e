"""The colours of the player's interface, and the drawing and fitting of its text."""

import bisect
import functools
from collections.abc import Iterable
from typing import TypeAlias

import pygame
import pygame.freetype

BAR, PANEL, RAISED, EDGE = "#0b0d16", "#11141f", "#1c2133", "#323a58"
BRIGHT, MUTED, DIM, ACCENT, ALARM = "#e8ecf8", "#b4bcd8", "#8690b0", "#ffc857", "#ff6b6b"
SMALL, NORMAL, LARGE, HUGE = 12, 13, 16, 32  # font sizes

_SUPERSAMPLING = 4
"""Text is drawn this much larger and shrunk, as letters on whole pixels are spaced unevenly."""

TextRuns: TypeAlias = list[tuple[str, str]]
"""One line, as runs of (text, colour)."""


@functools.cache
def _font(size: int) -> pygame.freetype.Font:
    """The default font. It is not from `pygame.font`, which cannot turn off its uneven kerning."""
    pygame.freetype.init()
    pygame.register_quit(_font.cache_clear)  # a font that outlives pygame crashes when it is used
    font = pygame.freetype.Font(None, size * _SUPERSAMPLING)
    font.pad = True
    return font


def printable(text: str) -> str:
    """The text with ? for each character that pygame might refuse. A file can hold any."""
    return "".join(char if char.isprintable() and ord(char) < 0x10000 else "?" for char in text)


@functools.lru_cache(maxsize=1024)
def render(text: str, color: str = BRIGHT, size: int = NORMAL) -> pygame.Surface:
    """An image of one line of text, on a clear background. It is cached, so do not change it."""
    clear = pygame.Color(f"{color}00")  # clear black would darken the edges as they shrink
    large, _ = _font(size).render(printable(text[:400]), pygame.Color(color), clear)
    shrunk = [-(-side // _SUPERSAMPLING) for side in large.get_size()]
    return pygame.transform.smoothscale(large, shrunk)


def _width(text: str, size: int) -> int:
    return _font(size).get_rect(text).width // _SUPERSAMPLING


def width_of(runs: TextRuns, size: int = NORMAL) -> int:
    return sum(render(text, color, size).get_width() for text, color in runs)


def draw(surface: pygame.Surface, runs: TextRuns, x: int, y: int, size: int = NORMAL) -> None:
    """Draw a line that starts at `x`, and is centred on `y`."""
    for text, color in runs:
        image = render(text, color, size)
        surface.blit(image, (x, y - image.get_height() // 2 + 1))
        x += image.get_width()


def hints(controls: Iterable[tuple[str, str]], color: str = BRIGHT) -> TextRuns:
    """A line of keys in `color`, each followed by what it does, dimmed."""
    return [run for key, text in controls for run in ((key, color), (f" {text}     ", DIM))]


@functools.lru_cache(maxsize=256)
def shortened(text: str, width: int, size: int = NORMAL) -> str:
    """The text without its middle, to fit a width in pixels. Labels differ most at their ends."""
    text = shown = printable(text)
    kept = min(len(text) // 2, 100)
    while kept > 1 and _width(shown, size) > width:
        kept -= 1
        shown = f"{text[:kept]}..{text[-kept:]}"
    return shown


def wrapped(text: str, width: int) -> list[str]:
    """The text as lines that fit a width in pixels. They break at a space where there is one."""
    lines = []
    text = printable(text[:2000])
    while text:
        ends = range(1, min(len(text), 300) + 1)
        end = max(bisect.bisect(ends, width, key=lambda end: _width(text[:end], NORMAL)), 1)
        if end < len(text) and " " in text[1 : end + 1]:
            end = text.rindex(" ", 1, end + 1)
        lines.append(text[:end])
        text = text[end:].lstrip()
    return lines
