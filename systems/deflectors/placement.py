"""Poses the deflectors that have moved or changed, and lists them in the grid."""

import math
from typing import Annotated, NamedTuple, TypeAlias

from tuftfx.systems.deflectors.grid import NONE, HashGrid, Listing, chain_levels, level_for, relist
from tuftfx.systems.deflectors.table import DeflectorRows
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, bits_from_float, maximum, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f32, f64, i64
from tuftfx.systems.math.pose import (
    POSE,
    Pose,
    has_zero_scale,
    read_pose,
    rotate,
    same_pose,
    same_rotation,
    scale_signs,
    to_world,
    with_scale,
    write_pose,
)
from tuftfx.systems.math.vectors import (
    VEC,
    absolute,
    clamp,
    dot,
    largest_axis,
    length,
    read_vec,
    same,
    to_float32,
    to_float64,
    write_vec,
)
from tuftfx.systems.storage.heap import record_type
from tuftfx.systems.storage.pose_history import TrackRows

PLACEMENT = record_type(
    is_settled="?", is_listed="?", level="i2", track="i4", pose=POSE,
    low=VEC, high=VEC, log_size="f4",  # the logarithm of its size, if it is in cells, or else 0
)  # fmt: skip
"""How a deflector was last placed. A settled one needs no work while its track stays at `pose`."""

PlacementRows: TypeAlias = Annotated[Array, ArrayType(PLACEMENT)]


class PlacementStep(NamedTuple):
    """The step that deflectors are posed for. A prewarm's steps leave changes of size alone."""

    tick: int
    dims: int
    is_prewarm: bool


@equation
def _shape_pose(pose: Pose, fit: Record) -> Pose:
    """An entity's pose as the float64 pose of its unit shape."""
    axis, w = to_float64(pose.axis), f64(pose.w)
    size = math.sqrt(dot(axis, axis) + w * w)
    exact = Pose(to_float64(pose.position), axis / size, w / size, to_float64(pose.scale))
    center = to_world(exact, read_vec(fit.center))
    return Pose(center, exact.axis, exact.w, exact.scale * read_vec(fit.half))


@equation
def _rotated_half_extent(pose: Pose, half: Vec) -> Vec:
    """Half the extent of the axis-aligned box around a rotated one."""
    size = half * pose.scale
    x, y = rotate(pose, Vec(size.x, 0.0, 0.0)), rotate(pose, Vec(0.0, size.y, 0.0))
    z = rotate(pose, Vec(0.0, 0.0, size.z))
    return absolute(x) + absolute(y) + absolute(z)


@equation
def _write_matrix(record: Record, pose: Pose) -> None:
    write_vec(record.x, rotate(pose, Vec(1.0, 0.0, 0.0)) / pose.scale.x)
    write_vec(record.y, rotate(pose, Vec(0.0, 1.0, 0.0)) / pose.scale.y)
    write_vec(record.z, rotate(pose, Vec(0.0, 0.0, 1.0)) / pose.scale.z)


@equation
def _pose_and_bound(deflector: Record, track: Record, start_fit: Record, dims: int) -> None:
    """At a scale of 0 its bounds are empty, so it stops nothing. It grows from there at once."""
    shape, before, after = deflector.shape, read_pose(track.start), read_pose(track.end)
    is_gone = has_zero_scale(after, dims)
    if shape.traits.is_infinite:  # it has no size, and a change of one would drag what lies on it
        signs = scale_signs(after)
        before, after = with_scale(before, signs), with_scale(after, signs)
    elif has_zero_scale(before, dims):
        before = with_scale(before, after.scale)
    start, end = _shape_pose(before, start_fit), _shape_pose(after, shape.fit)
    write_pose(deflector.start, start)
    write_pose(deflector.end, end)
    _write_matrix(deflector.from_start, start)
    _write_matrix(deflector.from_end, end)
    deflector.moving = not same_pose(start, end)

    axes = Vec(1.0, 1.0, f32(dims - 2))
    center, half = read_vec(shape.extent.center), read_vec(shape.extent.half) * axes
    first, last = to_world(start, center), to_world(end, center)
    reach = maximum(_rotated_half_extent(start, half), _rotated_half_extent(end, half))
    if not same_rotation(start, end):  # on the way it may point anywhere
        first, last, far = start.position, end.position, absolute(center) + half
        reach = reach * 0.0 + maximum(length(far * start.scale), length(far * end.scale))
    if not same(start.scale, end.scale):
        reach = reach * 2.0
    farthest = maximum(largest_axis(first), largest_axis(last))
    margin = 1e-5 * (farthest + minimum(largest_axis(reach), 1e6))
    low, high = minimum(first, last) - reach - margin, maximum(first, last) + reach + margin
    write_vec(deflector.low, to_float32(clamp(low * axes, -1e19, 1e19)))
    write_vec(deflector.high, to_float32(clamp(high * axes, -1e19, 1e19)))
    if is_gone:
        write_vec(deflector.low, Vec(1e30, 1e30, 1e30))
        write_vec(deflector.high, Vec(-1e30, -1e30, -1e30))


@equation
def _differing_bits(a: Record, b: Record) -> int:
    bits = bits_from_float(a.x) ^ bits_from_float(b.x) | bits_from_float(a.y) ^ bits_from_float(b.y)
    return bits | bits_from_float(a.z) ^ bits_from_float(b.z)


@equation
def _is_identical(a: Record, b: Record) -> bool:
    """Whether two POSE fields have the same bits, so that posing again would change none."""
    bits = _differing_bits(a.position, b.position) | _differing_bits(a.axis, b.axis)
    bits |= _differing_bits(a.scale, b.scale) | bits_from_float(a.w) ^ bits_from_float(b.w)
    return bits == 0


@equation
def _same_fit(a: Record, b: Record) -> bool:
    return same(read_vec(a.center), read_vec(b.center)) & same(read_vec(a.half), read_vec(b.half))


@equation
def _place(deflector: Record, placement: Record, track: Record, step: PlacementStep) -> None:
    """Pose one deflector. Doing so again in the same step loses nothing."""
    start_fit = deflector.shape.fit
    if not step.is_prewarm:
        if deflector.fit_tick != step.tick:
            deflector.start_fit, deflector.fit_tick = deflector.end_fit, step.tick
        deflector.end_fit = deflector.shape.fit
        start_fit = deflector.start_fit
    _pose_and_bound(deflector, track, start_fit, step.dims)
    placement.track = deflector.track
    write_pose(placement.pose, read_pose(track.end))
    is_resized = not _same_fit(
        deflector.end_fit if step.is_prewarm else start_fit, deflector.shape.fit
    )
    placement.is_settled = _is_identical(track.start, track.end) and not is_resized


@equation
def _is_up_to_date(placement: Record, tracks: TrackRows) -> bool:
    if not placement.is_settled or not placement.track:
        return bool(placement.is_settled)
    track, pose = tracks[placement.track], placement.pose
    return _is_identical(track.start, pose) & _is_identical(track.end, pose)


@equation
def _list(grid: HashGrid, nth: int, deflector: Record, placement: Record) -> None:
    """List a deflector where its bounds now are, or nowhere if they are empty."""
    old_level = i64(placement.level) if placement.is_listed else NONE
    old = Listing(old_level, read_vec(placement.low), read_vec(placement.high))
    low, high = read_vec(deflector.low), read_vec(deflector.high)
    level = NONE if low.x > high.x else level_for(grid, low, high)
    relist(grid, nth, old, Listing(level, low, high))
    placement.is_listed, placement.level = level != NONE, level
    placement.low, placement.high = deflector.low, deflector.high
    placement.log_size = math.log(maximum(largest_axis(high - low), 1e-9)) if level > 0 else 0.0


@kernel
def place_deflectors(
    deflectors: DeflectorRows, placements: PlacementRows, tracks: TrackRows, grid: HashGrid,
    step: PlacementStep,
) -> tuple[int, int, float]:  # fmt: skip
    """Pose and list the deflectors that need it, and unlist those that have been removed.

    Returns how many rows that was, and how many of them will need it in the next step too. Last
    comes the typical size of all that are bounded: their geometric mean, or 1 if there are none.
    """
    placed = unsettled = bounded = 0
    log_size_sum = f64(0.0)
    for nth in range(len(deflectors)):
        placement = placements[nth]
        if not _is_up_to_date(placement, tracks):
            deflector = deflectors[nth]
            if deflector.is_removed:
                placement.is_settled, placement.track = True, 0
            else:
                _place(deflector, placement, tracks[deflector.track], step)
            _list(grid, nth, deflector, placement)
            placed, unsettled = placed + 1, unsettled + (not placement.is_settled)
        bounded, log_size_sum = bounded + (placement.level > 0), log_size_sum + placement.log_size
    if placed:
        chain_levels(grid)
    return placed, unsettled, math.exp(log_size_sum / f64(maximum(bounded, 1)))
