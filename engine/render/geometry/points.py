"""Adds a run of points of one effect at once, because there can be so many.

It does what the `point` look does for each, with the arithmetic in a loop that vectorises.
"""

from tuftfx.render.geometry.batches import QUADS, BatchWriter, reserve
from tuftfx.render.geometry.primitives import point_shows, set_point, tint
from tuftfx.render.view import ScreenPoint, project
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import (
    Vec,
    bits_from_float,
    copy_record,
    float_from_bits,
    prefetch,
)
from tuftfx.systems.kernels.types import Floats, Ints, Record, f32, i32, i64, index
from tuftfx.systems.storage.appearance import Color, StateArray, state_of

MIN_RUN, MAX_RUN = 8, 256
_X, _Y, _Z, _RED, _GREEN, _BLUE, _ALPHA, POINT_SCRATCH_SIZE = range(0, 8 * MAX_RUN, MAX_RUN)
_COLOR, _SHOWS = _RED, _GREEN  # results take the place of what they were made from


@equation
def _read_vec(scratch: Floats, column: int, i: int) -> Vec:
    x, y = scratch[index(column + i)], scratch[index(column + MAX_RUN + i)]
    return Vec(x, y, scratch[index(column + 2 * MAX_RUN + i)])


@equation
def _write_vec(scratch: Floats, column: int, i: int, v: Vec) -> None:
    scratch[index(column + i)], scratch[index(column + MAX_RUN + i)] = v.x, v.y
    scratch[index(column + 2 * MAX_RUN + i)] = v.z


@routine
def add_points(
    writer: BatchWriter, states: StateArray, look: Record, rows: Ints, first: int, count: int,
    scratch: Floats,
) -> None:  # fmt: skip
    """Add `count` of `rows` from `first` on, and at most MAX_RUN, which all have one `look`."""
    start = writer.counts[QUADS]
    for i in range(count):
        prefetch(writer.quads, start + i)  # they may be in another thread's cache
        state = state_of(states, rows[index(first + i)])
        red, green, blue, scratch[index(_ALPHA + i)] = state.color
        _write_vec(scratch, _X, i, state.position)
        _write_vec(scratch, _RED, i, Vec(red, green, blue))

    view, style, shown = copy_record(writer.camera[0]), copy_record(look.style), i32(0)
    for i in range(count):
        at, rgb = project(view, _read_vec(scratch, _X, i)), _read_vec(scratch, _RED, i)
        color = tint(style, Color(rgb.x, rgb.y, rgb.z, scratch[index(_ALPHA + i)]), 1.0)
        shows = point_shows(view, at)
        _write_vec(scratch, _X, i, Vec(at.x, at.y, at.depth))
        scratch[index(_COLOR + i)], scratch[index(_SHOWS + i)] = (
            float_from_bits(i32(color)),
            f32(shows),
        )
        shown = i32(shown + shows)

    slot = reserve(writer, QUADS, style.blend, i64(shown)) if shown else 0
    for i in range(count if slot + shown <= len(writer.quads) else 0):
        if bits_from_float(scratch[index(_SHOWS + i)]):
            place, color = _read_vec(scratch, _X, i), bits_from_float(scratch[index(_COLOR + i)])
            set_point(writer.quads[index(slot)], ScreenPoint(place.x, place.y, place.z, 1.0), color)
            slot += 1
