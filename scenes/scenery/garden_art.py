"""The garden demo's ground and pixel art.

Each small image is written as rows of letters with spaces between them. A letter is one pixel, in
its colour from `PALETTE`, and a dot is transparent.
"""

import math

import numpy as np
import pygame

from tuftfx.scenes.scenery.text_images import image_from_text

WIDTH, HEIGHT = 320, 200
POND = pygame.Rect(216, 122, 84, 48)
PALETTE = {
    "a": "#1f5a3c", "b": "#2f7d43", "c": "#55a646", "d": "#9ad454", "e": "#d9ee86",
    "w": "#fffaf0", "y": "#ffd23f", "p": "#ff7fae", "v": "#9d8cff", "k": "#2b1d2e",
    "h": "#f0c060", "H": "#c48a3a", "s": "#ffcfa4", "r": "#e0483e", "u": "#3f63c8", "U": "#2a3f8f",
}  # fmt: skip
BLADES = [
    "..e ..d .dd .dc .cc .cc .cb .cb .bb .bb .ba .aa .aa",
    "d.. d.. dc. cc. .c. .cb .cb .bb .bb .ba .aa",
    ".e. .d. .d. dd. dc. dc. cc. cc. cb. cb. bb. bb. ba. aa. aa. aa.",
    "....d c...d c..cc cc.c. .c.cb .bbb. .bbb. .bba. ..aa.",
    ".c. .c. .cc .cb bcb bbb bba .aa .aa",
]
FLOWERS = [
    f".{petal * 3}. {petal * 2}y{petal * 2} .{petal * 3}." + " ..c.." * 4 + " .cb.." + " ..b.." * 7
    for petal in "wpv"
]
REEDS = [
    ".c. HHk HHk HHk HHk .c. .c. .c. .c. .c. .cb .cb .cb .bb .bb .ba .aa",
    ".d. .d. .d. .c. .c. .c. .c. cc. cb. cb. bb. bb. ba.",
]
BUTTERFLY = ["ww.ww wwkww .wkw. .w.w.", "..... .wkw. .wkw. ....."]
DUCK = (
    "......www.. .....wwkwyy .....wwww.. w....www... "
    "wwwwwwwww.. wwvvvwwww.. .wwwwwww... UUUUUUUUU.."
)
GARDENER = (
    "....kkkkk.... ...khhhhhk... ..kkrrrrrkk.. kkhhhhhhhhhkk kHHHHHHHHHHHk .kkssssssskk. "
    "..kssskssk... ..kssskssk... ...ksssssk... ..kruurruk... .krruuuuurk.. .ksruuuuusk.. "
    "..kkuuuuukk.. ...kUUUUUk..."
)
LEGS = (
    " ...kUk.kUk... ...kkk.kkk...",
    " ..kUUk.kkk... ..kkk........",
    " ...kkk.kUUk.. ........kkk..",
)


def pixel_image(text: str) -> pygame.Surface:
    """The image that rows of letters describe."""
    return image_from_text(text, PALETTE)


def pixel_images(texts: list[str]) -> list[pygame.Surface]:
    return [pixel_image(text) for text in texts]


def _path_y(x: float) -> float:
    return 66 + 22 * math.sin(x / 52) + x * 0.04


def grass_mask() -> pygame.Surface:
    """White where grass grows, and black on the path and the pond."""
    mask = pygame.Surface((WIDTH, HEIGHT + 20))
    mask.fill("white")
    pygame.draw.ellipse(mask, "black", POND.inflate(10, 16).move(0, 4))
    for x in range(WIDTH):
        pygame.draw.circle(mask, "black", (x, _path_y(x) + 4), 11)
    return mask


def draw_ground(surface: pygame.Surface) -> None:
    """Draw the turf, the path, and the pond with its stones and lilies."""
    rng = np.random.default_rng(1)
    surface.fill("#2f7340")
    for x, y in rng.integers(0, (WIDTH, HEIGHT), (2200, 2)).tolist():
        surface.fill("#3f8a46" if x % 2 else "#27633c", (x, y, 1, 2))
    for radius, shade in ((12, "#7d6a3e"), (10, "#c2a262")):
        for x in range(WIDTH):
            pygame.draw.circle(surface, shade, (x, _path_y(x)), radius)
    for x, y in rng.integers((0, -8), (WIDTH, 8), (110, 2)).tolist():
        surface.fill("#a98a52" if x % 3 else "#dcc286", (x, _path_y(x) + y, 2, 1))
    for shrink, drop, shade in (
        (-7, 1, "#8a7444"),
        (-2, -1, "#1c4068"),
        (2, 1, "#3f97c4"),
        (14, 1, "#3583b8"),
        (28, 1, "#2d6fa8"),
    ):
        pygame.draw.ellipse(surface, shade, POND.inflate(-shrink, -shrink).move(0, drop))
    for angle in np.linspace(0, math.tau, 34, endpoint=False).tolist():
        stone = pygame.Rect(0, 0, *rng.integers((6, 4), (10, 7)).tolist())
        stone.center = POND.center
        stone.move_ip(round(44 * math.cos(angle)), round(26 * math.sin(angle)))
        for drop, shade in ((2, "#3c4a58"), (0, "#c8ccc4"), (1, "#98a0a4")):
            pygame.draw.ellipse(surface, shade, stone.move(0, drop))
    for x, y in ((236, 138), (270, 153), (278, 137)):
        pygame.draw.ellipse(surface, PALETTE["c"], (x, y, 9, 5))
        surface.fill(PALETTE["p"], (x + 3, y, 2, 2))
        surface.fill("#8fd0ea", (x - 9, y + 7, 6, 1))
