"""Frames that a formula paints. Each function takes a scale, and keeps its outlines a pixel thick.

Light has a pale core and a darker outline, so that it shows on any background.
"""

import math

import numpy as np

from tuftfx.scenes.presets.pixel_art.canvas import (
    Field,
    Frames,
    by_frame,
    dither,
    grid,
    layered,
    length,
    shrunk,
)
from tuftfx.scenes.presets.pixel_art.palette import (
    ASH,
    BASE,
    DEEP,
    GLINT,
    LIGHT,
    SHADE,
    SMOKE,
    SOOT,
)

PUFF_SIZES, PUFF_FRAMES = 3, 10
PORTAL_FRAMES = 8


def tongue(scale: float) -> Frames:
    """A flame that starts small and white, swells, and reddens as it thins to a flick."""
    x, y = grid(5, 8, scale)
    radius = by_frame(1.2, 1.8, 3, 4, 4.8, 4.8, 4.2, 3.4, 2.6, 1.9, 1.3, 0.8)
    tone = by_frame(GLINT, GLINT, LIGHT, LIGHT, BASE, BASE, BASE, SHADE, SHADE, SHADE, SHADE, DEEP)
    up = np.maximum(2 - y, 0) / (1.5 * radius + 2.5)
    lean = by_frame(0, 0, 0, 1, 1, 0, -1, -1.5, -1, 1, 1.5, 0) * up * up
    pointed = np.abs(x - lean) < radius * (1 - up**1.5)
    return layered((np.where(y < 2, pointed, length(x, y - 2) < radius), tone))


def _puffs(
    scale: float, radii: Field, eaten: Field, tones: tuple[int | Field, int | Field, int | Field]
) -> Frames:
    """Runs of a ball that is lit from the upper left, in three sizes. It is eaten away from below.

    `tones` are those of its shadow, its body and its highlight.
    """
    x, y = grid(radii.max(), radii.max(), scale)
    shadow, body, highlight = tones
    runs = []
    for size, side in ((1, 0.5), (0.8, -0.6), (0.6, 0.2)):
        radius = size * radii
        reach = radius * (2 - 1.85 * eaten)
        hole = length(x - reach * side * 0.8, y - reach * math.sqrt(1 - 0.64 * side**2)) < radius
        ball = (length(x, y) < radius) & ~hole
        lit = length(x + 0.2 * radius, y + 0.3 * radius) < 0.95 * radius
        top = length(x + 0.3 * radius, y + 0.42 * radius) < 0.5 * radius
        runs.append(layered((ball, shadow), (ball & lit, body), (ball & top, highlight)))
    return np.concatenate(runs)


def smoke_puffs(scale: float) -> Frames:
    radii = by_frame(2.6, 3.7, 4.7, 5.6, 6.3, 6.7, 6.3, 5.4, 4, 2.4)
    eaten = by_frame(0, 0, 0, 0, 0, 0, 0.2, 0.35, 0.4, 0)
    puffs = _puffs(scale, radii, eaten, (SHADE, BASE, LIGHT))
    kept = np.tile(by_frame(1, 1, 1, 1, 1, 1, 1, 1, 0.5, 0.5), (PUFF_SIZES, 1, 1))
    return puffs * (dither(puffs) < kept)


def dust_puffs(scale: float) -> Frames:
    radii = by_frame(2.4, 3.6, 4.3, 4.4, 4.2, 3.7, 3.2, 2.6, 1.9, 1.2)
    eaten = by_frame(0, 0, 0, 0, 0.1, 0.25, 0.35, 0.35, 0.2, 0)
    return _puffs(scale, radii, eaten, (SHADE, BASE, LIGHT))


def fireballs(scale: float) -> Frames:
    radii = by_frame(6.5, 8.3, 9.2, 9.2, 8.6, 7.7, 6.5, 5.2, 3.6, 1.9)
    eaten = by_frame(0, 0, 0, 0, 0.15, 0.35, 0.55, 0.7, 0.75, 0.5)
    shadow = by_frame(LIGHT, BASE, SHADE, SHADE, DEEP, DEEP, DEEP, DEEP, DEEP, DEEP)
    body = by_frame(GLINT, LIGHT, BASE, BASE, SHADE, SHADE, SHADE, SHADE, SHADE, DEEP)
    highlight = by_frame(GLINT, GLINT, LIGHT, LIGHT, BASE, BASE, BASE, SHADE, SHADE, DEEP)
    return _puffs(scale, radii, eaten, (shadow, body, highlight))


def fumes(scale: float) -> Frames:
    radii = by_frame(3, 6, 7.7, 8.3, 8, 7.3, 6.2, 4.7, 3.3, 1.9)
    eaten = by_frame(0, 0, 0, 0, 0.1, 0.25, 0.4, 0.45, 0.35, 0)
    return _puffs(scale, radii, eaten, (SOOT, SMOKE, ASH))


def _rings(x: Field, y: Field, outer: Field, inner: Field, scale: float) -> tuple[Field, Field]:
    """The ring between two radii, at least a clean pixel thick, and its outer edge alone."""
    distance = length(x, y)
    disc = distance < (np.floor(outer * scale) + 0.45) / scale  # so that it has no lone pixels
    edge = disc & ~shrunk(disc)
    return edge | (disc & (distance >= inner)), edge


def blast(scale: float) -> Frames:
    """A white ball that hollows into a ring, which thins and breaks up as it spreads."""
    x, y = grid(31, 31, scale)
    outer, inner = by_frame(10, 17, 22, 26, 28, 30, 31), by_frame(0, 0, 18, 24, 99, 99, 99)
    ring, edge = _rings(x, y, outer, inner, scale)
    kept = np.cos(12 * np.arctan2(y, x)) > by_frame(-2, -2, -2, -2, -2, -0.2, 0.7)
    rim = by_frame(BASE, BASE, BASE, BASE, BASE, SHADE, SHADE)
    fill = by_frame(GLINT, GLINT, GLINT, LIGHT, 0, 0, 0)
    return layered((ring & ~edge, fill), (edge & kept, rim))


def _rays(along: Field, across: Field, start: Field, end: Field, width: Field) -> Field:
    """Spikes that are `width` to each side of their line at `start`, and sharp at `end`."""
    left = np.clip((end - along) / np.maximum(end - start, 0.01), 0, 1)
    return np.asarray((along >= start) & (along < end) & (across <= width * left**2 + 0.01))


def impact(scale: float) -> Frames:
    """A star that snaps open, hollows, and flies apart as its rays."""
    x, y = (np.abs(axis) for axis in grid(14, 14, scale))
    far, near = np.maximum(x, y), np.minimum(x, y)
    straight = _rays(far, near, by_frame(0, 0, 0, 8, 11, 13), by_frame(9, 13, 14, 14, 14, 14),
                     by_frame(8, 7, 8, 1.6, 0, 0))  # fmt: skip
    slanted = _rays((far + near) / 2, far - near, by_frame(0, 0, 0, 6, 8, 9),
                    by_frame(5, 7.5, 8.5, 8.5, 9.5, 9), by_frame(9, 8, 11, 1.2, 0, 0))  # fmt: skip
    star = (straight | slanted) & (length(x, y) >= by_frame(0, 0, 4.4, 0, 0, 0))
    rim = by_frame(SHADE, SHADE, SHADE, BASE, BASE, SHADE)
    body = by_frame(GLINT, LIGHT, GLINT, GLINT, LIGHT, LIGHT)
    inside = shrunk(star)
    return layered((star, rim), (inside, body), (shrunk(inside), GLINT))


def halo(scale: float) -> Frames:
    """A bright bead that opens into a thin ring, which ends as dots."""
    x, y = grid(12, 12, scale)
    outer, inner = by_frame(3, 6, 8, 10, 11, 12, 12), by_frame(0, 0, 5.5, 8.5, 99, 99, 99)
    ring, edge = _rings(x, y, outer, inner, scale)
    kept = -np.cos(8 * np.arctan2(y, x)) > by_frame(-2, -2, -2, -2, -2, -0.3, 0.7)
    fill = by_frame(GLINT, GLINT, GLINT, LIGHT, 0, 0, 0)
    rim = by_frame(SHADE, SHADE, SHADE, SHADE, BASE, SHADE, SHADE)
    return layered((ring & ~edge, fill), (edge & kept, rim))


def swirl(scale: float) -> Frames:
    """A star that flares and dwindles, while two crescents chase each other outward from it."""
    x, y = grid(15, 15, scale)
    time = by_frame(*np.linspace(0, 1, 16))
    along = (np.arctan2(y, x) / math.pi - 1.4 * time) % 1  # 1 at each crescent's head
    span = 0.8 * np.sin(math.pi * (0.05 + 0.92 * time))
    head = np.maximum(along - 1 + span, 0) / span
    off = np.abs(length(x, y) - 8 - 6 * time + 2.5 * (1 - along))
    thickness = (1.9 - 1.3 * time) * np.sin(math.pi * head**2.5) + 0.45 / scale
    arcs, heat = (head > 0) & (off < thickness), head - 0.55 * time
    far, near = np.maximum(np.abs(x), np.abs(y)), np.minimum(np.abs(x), np.abs(y))
    reach = by_frame(5, 7, 8, 8, 7, 6, 5, 4, 3, *[0] * 7)
    star = _rays(far, near, 0 * reach, reach, 0.62 * reach)
    return layered(
        (arcs, SHADE), (arcs & (heat > 0.1), BASE), (shrunk(arcs), LIGHT),
        (star, BASE), (shrunk(star), LIGHT), (shrunk(shrunk(star)), GLINT),
    )  # fmt: skip


def vortex(scale: float) -> Frames:
    """A loop of an upright oval with a bright rim, in which three arms wind down into the dark."""
    x, y = grid(12, 17, scale)
    phase = by_frame(*np.arange(PORTAL_FRAMES) * (2 * math.pi / PORTAL_FRAMES))
    radius, angle = length(x / 10.4, y / 15.4), np.arctan2(y / 15.4, x / 10.4)
    oval = np.broadcast_to(radius < 1, (PORTAL_FRAMES, *radius.shape[1:]))
    arms = np.sin(3 * angle + 9 * radius + phase)
    light = radius + 0.3 * arms * np.minimum(2.5 * radius, 1)
    rim, chase = oval & ~shrunk(shrunk(oval)), np.sin(3 * angle + 9 + phase)
    flare = radius < 1.03 + 0.09 * chase
    return layered(
        (flare, SHADE), (oval, DEEP), (oval & (light > 0.55), SHADE),
        (oval & (light > 0.85), BASE), (oval & (light > 1.06), LIGHT),
        (rim, LIGHT), (rim & (chase > 0.2), GLINT), (oval & ~shrunk(oval), BASE),
    )  # fmt: skip
