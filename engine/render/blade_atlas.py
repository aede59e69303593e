"""Bakes a small image of a blade of grass into every pose that pixel art can show.

A pose is the image bent along an arc to one lean, and cut to one height. `atlas.py` stores them.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from tuftfx.components.grass import rows_above_root
from tuftfx.components.texture import Texture
from tuftfx.render.mip_levels import MARGIN, premultiplied
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import floor, maximum, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Ints, Record, f32, f64, i64, index
from tuftfx.systems.storage.heap import record_type

LEAN_COUNT, CUT_COUNT = 61, 4
"""Poses lean from flat one way to flat the other, and keep from a quarter to all of the blade."""

DEGREES_PER_LEAN = f32(180 / (LEAN_COUNT - 1))
MAX_POSED_SIZE = 48  # pixels

_BOX = record_type(left="i4", top="i4", width="i4", height="i4", first_texel="i4")
_ARC = record_type(cos="f8", sin="f8", turn="f8")
"""The direction of a bent blade at its root, from upright, and the radians that it then turns."""

_BENT = record_type(texel="i4", cut="i4")
"""A pixel of a bent blade, and the shortest cut that keeps it."""


def _arcs() -> Array:
    lean = np.radians(np.linspace(-90, 90, LEAN_COUNT) + 1e-4)  # so that every arc has a radius
    root_angle = lean * (0.4 + 0.59 * (lean / (np.pi / 2)) ** 2)  # a flattened blade is straight
    fields = np.cos(root_angle), np.sin(root_angle), 2 * (lean - root_angle)
    return np.column_stack(fields).view(_ARC)[:, 0]


_ARCS = _arcs()


class BakedPoses(NamedTuple):
    """The poses of one image: every lean of the shortest cut, then every lean of the next.

    Attributes:
        texels: Premultiplied RGBA. Each pose is trimmed to its box, and lies row by row.
        boxes: For each pose, its `left`, `top`, `width` and `height` in pixels from the root, and
            its `first_texel`.
        length: The blade's, in pixels.
    """

    texels: Ints
    boxes: Array
    length: int


def bake_poses(image: Texture, pivot: tuple[float, float]) -> BakedPoses:
    """Bend and cut an upright image, whose root is at `pivot`, to the nearest half of a pixel.

    The poses are kept with the texture, for every world to use.
    """
    root = round(2 * pivot[0] * image.pixels.shape[1]) / 2, rows_above_root(image, pivot)
    return image.cached((BakedPoses, root), lambda: _bake(image.pixels, *root))


def _bake(pixels: Array, root_x: float, length: int) -> BakedPoses:
    height, width = pixels.shape[:2]
    margin, below = int(max(root_x, width - root_x)) + 1, height - length
    reach = max(length, below) + margin
    canvas = np.empty((reach + below + margin, 2 * reach), _BENT)
    boxes = np.zeros(CUT_COUNT * LEAN_COUNT, _BOX)
    room = np.empty(len(boxes) * canvas.size, np.int32)  # memory that is not written costs nothing
    image = premultiplied(pixels)[0].view(np.int32)[..., 0]
    used = bend_and_cut(image, root_x, length, _ARCS, canvas, boxes, room)
    after = np.zeros(canvas.shape[1] + 1 + MARGIN, np.int32)
    return BakedPoses(np.concatenate([room[:used], after]), boxes, length)


@equation
def _small_arctan(tangent: float) -> float:
    """By its series, which is good to 1e-7 for a `tangent` within a half of 0."""
    total, power = f64(0.0), tangent
    for term in range(9):
        total += power / f64(2 * term + 1)
        power *= -tangent * tangent
    return total


@equation
def _arc_coordinates(arc: Record, length: int, x: float, y: float) -> tuple[float, float]:
    """How far along and across a bent blade a point is, with y up. Below its root it is straight.

    Far off, along is past the tip.
    """
    radius, side = abs(f64(length) / arc.turn), 1.0 if arc.turn > 0.0 else -1.0
    # From the arc's centre: along the blade's direction at its root, and toward that root.
    ahead, outward = x * arc.sin + y * arc.cos, radius - side * (x * arc.cos - y * arc.sin)
    if ahead < 0.0:
        return ahead, x * arc.cos - y * arc.sin
    distance = math.sqrt(ahead * ahead + outward * outward)
    across = side * (radius - distance)
    if not ahead < 0.5 * (distance + outward):
        return f64(length + 1), across
    return 2.0 * radius * _small_arctan(ahead / (distance + outward)), across


@kernel
def bend_and_cut(
    image: Annotated[Array, ArrayType(np.int32, 2)],
    root_x: float,
    length: int,
    arcs: Annotated[Array, ArrayType(_ARC)],
    canvas: Annotated[Array, ArrayType(_BENT, 2)],
    boxes: Annotated[Array, ArrayType(_BOX)],
    texels: Ints,
) -> int:
    """Fill `boxes` and `texels` as `BakedPoses` has them, and return how many texels that takes.

    The root is `root_x` pixels from the image's left, and `length` from its top.
    Each lean is first drawn whole on `canvas`, which reaches as far up from the root as sideways.
    """
    (height, width), (rows, columns), used = image.shape, canvas.shape, 0
    reach = columns >> 1
    centre_x = 0.5 - (root_x - floor(root_x))  # the root is at a pixel's corner, or its middle
    for lean in range(LEAN_COUNT):
        for cut in range(CUT_COUNT):  # for now, a box holds its least and its greatest x and y
            box = boxes[index(cut * LEAN_COUNT + lean)]
            box.left, box.top, box.width, box.height = columns, rows, 0, 0
        for y in range(rows):
            for x in range(columns):
                at_x, at_y = f64(x - reach) + centre_x, f64(reach - y) - 0.5
                along, across = _arc_coordinates(arcs[index(lean)], length, at_x, at_y)
                row, column = i64(floor(f64(length) - along)), i64(floor(across + root_x))
                pixel = canvas[index(y), index(x)]
                pixel.cut = CUT_COUNT
                if 0 <= row < height and 0 <= column < width and image[index(row), index(column)]:
                    pixel.texel = image[index(row), index(column)]
                    pixel.cut = maximum(i64(along * f64(CUT_COUNT) / f64(length)), 0)
                    for cut in range(pixel.cut, CUT_COUNT):
                        box = boxes[index(cut * LEAN_COUNT + lean)]
                        box.left, box.top = minimum(box.left, x), minimum(box.top, y)
                        box.width, box.height = maximum(box.width, x), maximum(box.height, y)
        for cut in range(CUT_COUNT):
            box = boxes[index(cut * LEAN_COUNT + lean)]
            # A pose that shows nothing is one clear texel.
            left, top = minimum(box.left, box.width), minimum(box.top, box.height)
            right, bottom, box.first_texel = box.width + 1, box.height + 1, used
            for y in range(top, bottom):
                for x in range(left, right):
                    pixel = canvas[index(y), index(x)]
                    texels[index(used)] = pixel.texel if pixel.cut <= cut else 0
                    used += 1
            box.left, box.top = left - reach, top - reach
            box.width, box.height = right - left, bottom - top
    return used
