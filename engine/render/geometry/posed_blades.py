"""Draws a blade of pixel art as one sprite: the baked pose of its image that leans as it does.

Poses are chosen a tuft at a time, in a loop that vectorises, and then added from far to near.
"""

import math
from typing import NamedTuple

from tuftfx.render.blade_atlas import CUT_COUNT, DEGREES_PER_LEAN, LEAN_COUNT
from tuftfx.render.geometry.batches import BatchWriter
from tuftfx.render.geometry.blade_styles import POSED
from tuftfx.render.geometry.blades import (
    DrawnBlade,
    GrassDrawInputs,
    drawn_angle,
    drawn_time,
    image_of,
    read_blade,
)
from tuftfx.render.geometry.primitives import (
    QuadStyle,
    ScreenRect,
    add_sprite,
    add_whole_pose,
    tint,
)
from tuftfx.render.view import ScreenPoint, View, project
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.tufts import BLADES, get, get_int, put, put_int, tuft_at
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import copy_record, float_view, floor
from tuftfx.systems.kernels.types import Array, Floats, Ints, Record, f32, i32, i64, index
from tuftfx.systems.math.vectors import clamp, dot, read_vec
from tuftfx.systems.storage.appearance import unpack_color

_FRAME, _COLOR, _TINT, _X, _Y, _DEPTH, _LENGTH, _COS, _SIN = range(9)
POSES_SIZE = 9 * BLADES
"""The floats that hold one tuft's poses, with a column for each field of a `BladePose`."""


class BladePose(NamedTuple):
    """A blade on screen, in pixels.

    Attributes:
        frame: Of the atlas.
        color, tint: Its own, and as `tint` packs it.
        x, y: The corner of a pixel that its root is put on.
        length: Before any cut.
        cos, sin: How far its up is turned from the picture's.
    """

    frame: int
    color: int
    tint: int
    x: float
    y: float
    depth: float
    length: float
    cos: float
    sin: float


@equation
def pose_of(view: Record, style: Record, blade: DrawnBlade) -> BladePose:
    """The pose whose tip leans as the blade's does, on the pixel that its root is in."""
    tuft, i, plane = blade.tuft, blade.i, blade.plane
    root, across, down = project(view, plane.root), read_vec(view.x.axis), read_vec(view.y.axis)
    up_x, up_y = dot(plane.up, across), dot(plane.up, down)
    is_upright, size = abs(up_x) < -1e-4 * up_y, math.sqrt(up_x * up_x + up_y * up_y)
    cos, sin = 1.0 if is_upright else -up_y / size, 0.0 if is_upright else up_x / size
    lean = drawn_angle(blade, 0) + 0.75 * drawn_angle(blade, 1) + 0.5 * drawn_angle(blade, 2)
    lean += 0.25 * drawn_angle(blade, 3)
    leans_left = dot(plane.tangent, across) * cos + dot(plane.tangent, down) * sin < 0.0
    if leans_left != style.is_mirrored:  # a mirrored pose is flipped as it is drawn
        lean = -lean
    pose = i32(clamp((lean + 90.0) * (1.0 / DEGREES_PER_LEAN) + 0.5, 0.0, LEAN_COUNT - 1))
    cut = i32(clamp(get(tuft, t.GROWN, i) * f32(CUT_COUNT) - 0.5, 0.0, CUT_COUNT - 1))
    frame = i32(style.first_frame + (image_of(style, blade) * CUT_COUNT + cut) * LEAN_COUNT + pose)
    x, y = floor(root.x + 0.001), floor(root.y + 0.5)
    length = get(tuft, t.LENGTH, i) * root.pixels_per_unit
    color = get_int(tuft, t.COLOR, i)
    packed = tint(style.style, unpack_color(color), 1.0)
    return BladePose(frame, color, packed, x, y, root.depth, length, cos, sin)


@equation
def _write_pose(block: Array, i: int, pose: BladePose) -> None:
    put_int(block, _FRAME, i, pose.frame)
    put_int(block, _COLOR, i, pose.color)
    put_int(block, _TINT, i, pose.tint)
    put(block, _X, i, pose.x)
    put(block, _Y, i, pose.y)
    put(block, _DEPTH, i, pose.depth)
    put(block, _LENGTH, i, pose.length)
    put(block, _COS, i, pose.cos)
    put(block, _SIN, i, pose.sin)


@equation
def read_pose(poses: Floats, place: int, i: int) -> BladePose:
    """Blade `i` of the tuft at a `place` among those that were given to `choose_poses`."""
    block = float_view(poses, place * POSES_SIZE, POSES_SIZE)
    frame, color = get_int(block, _FRAME, i), get_int(block, _COLOR, i)
    x, y, depth = get(block, _X, i), get(block, _Y, i), get(block, _DEPTH, i)
    length, cos, sin = get(block, _LENGTH, i), get(block, _COS, i), get(block, _SIN, i)
    return BladePose(frame, color, get_int(block, _TINT, i), x, y, depth, length, cos, sin)


@kernel
def choose_poses(grass: GrassDrawInputs, view: View, numbers: Ints, poses: Floats) -> None:
    """Write the poses of those of some tufts that have them, each in a block of POSES_SIZE."""
    camera = copy_record(view[0])
    for place in range(len(numbers)):
        row, tuft = grass.tufts[index(numbers[place])], tuft_at(grass.blades, i64(numbers[place]))
        style = copy_record(grass.styles[index(row.patch)])
        if style.mode == POSED:
            block = float_view(poses, place * POSES_SIZE, POSES_SIZE)
            fraction, travels = drawn_time(grass, row)
            for i in range(BLADES):
                _write_pose(
                    block, i, pose_of(camera, style, read_blade(tuft, i, fraction, travels))
                )


@equation
def add_pose(writer: BatchWriter, style: Record, pose: BladePose) -> None:
    frame, cos, sin = writer.frames[index(pose.frame)], pose.cos, pose.sin
    if (sin == 0.0) & (cos > 0.0) & (pose.length == frame.blade_length) & (not style.is_mirrored):
        center = ScreenPoint(pose.x + frame.x, pose.y + frame.y, pose.depth, 1.0)
        add_whole_pose(writer, style.style, i64(pose.frame), pose.tint, center)
        return
    scale = pose.length / frame.blade_length
    across = -scale if style.is_mirrored else scale
    x, y = frame.x * across, frame.y * scale
    center = ScreenPoint(pose.x + x * cos - y * sin, pose.y + x * sin + y * cos, pose.depth, 1.0)
    rect = ScreenRect(center, f32(frame.width) * across, f32(frame.height) * scale, cos, sin, 0.0)
    add_sprite(writer, QuadStyle(style.style, i64(pose.frame), unpack_color(pose.color)), rect)
