"""The first deflector that a particle meets on one straight leg of its step."""

from typing import NamedTuple

from tuftfx.systems.deflectors.grid import cell_of
from tuftfx.systems.deflectors.shapes import NEVER
from tuftfx.systems.deflectors.table import DeflectorRows, Geometry, cross_deflector
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Ints, Record, f32, f64, i64, index
from tuftfx.systems.math.pose import Pose, lerp_poses, read_pose, rotate, to_local, to_world
from tuftfx.systems.math.vectors import (
    box_gap,
    dot,
    largest_axis,
    length,
    lerp,
    read_vec,
    to_float64,
)
from tuftfx.systems.storage.filters import Ignored

NONE = -1
_MAX_CELLS_VISITED = 32
_JUST_PAST = 1 + 1e-9


class DeflectorTables(NamedTuple):
    deflectors: DeflectorRows
    geometry: Geometry
    grid: Record
    lists: Ints
    ignored: Ignored


class Leg(NamedTuple):
    """Between two float32 positions, at two shares of the step."""

    start: Vec
    begins: float
    end: Vec
    ends: float


class Contact(NamedTuple):
    """`share` of the way along a leg, a particle is at `local`, `gap` from a deflector.

    `normal` is in the deflector's frame too, but unscaled.
    """

    deflector: int
    share: float
    local: Vec
    normal: Vec
    gap: float
    skin: float


@equation
def no_contact() -> Contact:
    return Contact(NONE, NEVER, Vec(NEVER, 0.0, 0.0), Vec(NEVER, 0.0, 0.0), NEVER, NEVER)


@equation
def skin_at(position: Vec) -> float:
    """How far from a surface a contact lies: a few float32 steps at this distance out."""
    return largest_axis(position) * 5e-7 + 1e-5


@equation
def pose_at(deflector: Record, time: float) -> Pose:
    if not deflector.moving:
        return read_pose(deflector.end)
    return lerp_poses(read_pose(deflector.start), read_pose(deflector.end), time)


@equation
def seen_from(deflector: Record, time: float, point: Vec) -> Vec:
    if deflector.moving and 0.0 < time < 1.0:
        return to_local(pose_at(deflector, time), to_float64(point))
    rows = deflector.from_end if time > 0.0 else deflector.from_start
    offset = point - read_vec((deflector.end if time > 0.0 else deflector.start).position)
    x, y, z = read_vec(rows.x), read_vec(rows.y), read_vec(rows.z)
    # Drop the last few bits, so that a point on a wall at a round number is exactly on it.
    return (Vec(dot(offset, x), dot(offset, y), dot(offset, z)) + 8192.0) - 8192.0


@equation
def _meet(geometry: Geometry, deflector: Record, nth: int, leg: Leg, probe: float) -> Contact:
    """The leg is straight in the deflector's own frame, which is how a moving one is swept."""
    start, end = seen_from(deflector, leg.begins, leg.start), read_pose(deflector.end)
    step = seen_from(deflector, leg.ends, leg.end) - start
    reach = _JUST_PAST + minimum(probe / length(step * end.scale), 1e9)
    crossing = cross_deflector(geometry, deflector.shape, start, step, reach)
    if crossing.share == NEVER:
        return no_contact()
    outward = crossing.normal / end.scale
    outward = outward / largest_axis(outward)
    outward = outward / length(outward)
    # Only rounding across the surface matters, so a particle far along a corridor still fits in it.
    pose = pose_at(deflector, lerp(leg.begins, leg.ends, minimum(crossing.share, 1.0)))
    skin = skin_at(to_world(pose, start + step * crossing.share) * rotate(pose, outward))
    closing = -dot(step * end.scale, outward)
    distance = crossing.share * closing
    share = f64(0.0) if distance <= 1.5 * skin else crossing.share - skin / closing
    if crossing.share > _JUST_PAST and share >= 1.0:
        return no_contact()
    share = minimum(maximum(share, 0.0), 1.0)
    return Contact(nth, share, start + step * share, outward, distance - share * closing, skin)


@equation
def first_contact(obstacles: DeflectorTables, leg: Leg, effect: int, probe: float) -> Contact:
    """It looks `probe` past the end, so that a leg which ends on a surface always meets it."""
    grid, lists = obstacles.grid, obstacles.lists
    margin = f32(probe)
    low, high = minimum(leg.start, leg.end) - margin, maximum(leg.start, leg.end) + margin
    x0, y0, z0 = cell_of(grid, low)
    x1, y1, z1 = cell_of(grid, high)
    rows = (y1 - y0 + 1) * (z1 - z0 + 1) if grid.cells else 0
    everything = rows * (x1 - x0 + 1) > _MAX_CELLS_VISITED

    found = no_contact()
    y, z = y0, z0
    for row in range(-1, 0 if everything else rows):
        # A row of cells has its lists side by side. Row -1 is the list of large deflectors.
        first, last = i64(lists[index(grid.cells)]), i64(lists[index(grid.cells + 1)])
        if everything:
            first, last = 0, len(obstacles.deflectors)
        elif row >= 0:
            cell = (z * grid.height + y) * grid.width
            first, last = i64(lists[index(cell + x0)]), i64(lists[index(cell + x1 + 1)])
            y, z = (y + 1, z) if y < y1 else (y0, z + 1)
        for place in range(first, last):
            nth = place if everything else i64(lists[index(place)])
            deflector = obstacles.deflectors[index(nth)]
            if box_gap(low, high, read_vec(deflector.low), read_vec(deflector.high)) > 0.0:
                continue
            if not obstacles.ignored[index(deflector.filter_class), index(effect)]:
                contact = _meet(obstacles.geometry, deflector, nth, leg, probe)
                if contact.share < found.share:
                    found = contact
    return found


@equation
def world_normal(deflector: Record, contact: Contact, time: float) -> Vec:
    return rotate(pose_at(deflector, time), contact.normal)
