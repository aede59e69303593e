"""Finds the first deflector that a particle hits on one straight leg of its step."""

from typing import NamedTuple

from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.deflectors.grid import (
    NONE,
    HashGrid,
    deflector_of,
    first_entry,
    is_first_in_slot,
    later_axes,
    search_of,
    slot_in_search,
)
from tuftfx.systems.deflectors.kinds import cross_shape
from tuftfx.systems.deflectors.shapes import NEVER, ParticleRay
from tuftfx.systems.deflectors.table import DeflectorRows
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Record, f32, f64, i64, index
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
from tuftfx.systems.storage.effects import EffectRows
from tuftfx.systems.storage.filters import Ignored

_JUST_PAST = 1 + 1e-9


class DeflectorTables(NamedTuple):
    """All that the collision kernel reads and does not write."""

    effects: EffectRows
    deflectors: DeflectorRows
    geometry: Geometry
    grid: HashGrid
    ignored: Ignored


class Leg(NamedTuple):
    """A straight part of a particle's path: two float32 positions, at two fractions of the step."""

    start: Vec
    start_time: float
    end: Vec
    end_time: float


class Contact(NamedTuple):
    """Where a leg stops short of a deflector.

    Attributes:
        deflector: Its row, or NONE.
        t: The fraction of the leg that is travelled.
        local: The particle's position then, in the unit shape's space.
        normal: In the deflector's frame too, but unscaled.
        gap: The particle's distance from the surface, in world units.
        skin: The distance that it should keep, from `skin_at`.
    """

    deflector: int
    t: float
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
    """The pose of a deflector's unit shape, at a fraction of the step."""
    if not deflector.moving:
        return read_pose(deflector.end)
    return lerp_poses(read_pose(deflector.start), read_pose(deflector.end), time)


@equation
def to_unit_space(deflector: Record, time: float, point: Vec) -> Vec:
    """A point of the world in a deflector's unit space, at a fraction of the step."""
    if deflector.moving and 0.0 < time < 1.0:
        return to_local(pose_at(deflector, time), to_float64(point))
    rows = deflector.from_end if time > 0.0 else deflector.from_start
    offset = point - read_vec((deflector.end if time > 0.0 else deflector.start).position)
    x, y, z = read_vec(rows.x), read_vec(rows.y), read_vec(rows.z)
    # Drop the last few bits, so that a point on a wall at a round number is exactly on it.
    return (Vec(dot(offset, x), dot(offset, y), dot(offset, z)) + 8192.0) - 8192.0


@equation
def skin_across(deflector: Record, time: float, local: Vec, normal: Vec) -> float:
    """The skin at a point of a deflector's surface, whose `normal` is in its frame.

    Only rounding across the surface matters, so a particle far along a corridor still fits in it.
    """
    pose = pose_at(deflector, time)
    return skin_at(to_world(pose, local) * rotate(pose, normal))


@equation
def contact_with(
    geometry: Geometry, deflector: Record, nth: int, leg: Leg, lookahead: float
) -> Contact:
    """Sweep one deflector. The leg is taken as straight in its frame, so a moving one works too."""
    start, end = to_unit_space(deflector, leg.start_time, leg.start), read_pose(deflector.end)
    step = to_unit_space(deflector, leg.end_time, leg.end) - start
    max_t = _JUST_PAST + minimum(lookahead / length(step * end.scale), 1e9)
    crossing = cross_shape(geometry, deflector.shape, ParticleRay(start, step, max_t))
    if crossing.t == NEVER:
        return no_contact()
    outward = crossing.normal / end.scale
    outward = outward / largest_axis(outward)
    outward = outward / length(outward)
    time = lerp(leg.start_time, leg.end_time, minimum(crossing.t, 1.0))
    skin = skin_across(deflector, time, start + step * crossing.t, outward)
    closing = -dot(step * end.scale, outward)
    distance = crossing.t * closing
    t = f64(0.0) if distance <= 1.5 * skin else crossing.t - skin / closing
    if crossing.t > _JUST_PAST and t >= 1.0:
        return no_contact()
    t = minimum(maximum(t, 0.0), 1.0)
    return Contact(nth, t, start + step * t, outward, distance - t * closing, skin)


@equation
def first_contact(
    tables: DeflectorTables, leg: Leg, effect: int, lookahead: float
) -> tuple[Contact, int]:
    """The earliest contact on a leg, and how many cells and deflectors it took to find.

    It passes over the deflectors that an effect ignores, and a tie goes to the oldest. It looks
    `lookahead` past the end, so that a leg which ends on a surface always finds it.
    """
    grid, margin = tables.grid, f32(lookahead)
    low, high = minimum(leg.start, leg.end) - margin, maximum(leg.start, leg.end) + margin
    found, tested = no_contact(), 0
    level = 0 if grid.levels[0].members else i64(grid.levels[0].next)
    while True:
        search = search_of(grid, level, low, high)
        dx, dy, dz = 0, 0, 0
        while dz <= search.last_z:
            slot, later = slot_in_search(grid, search, dx, dy, dz), later_axes(dx, dy, dz)
            link, tested = first_entry(grid, slot), tested + 1
            while link != NONE:
                entry, nth = grid.entries[index(link)], deflector_of(link)
                link, tested = i64(entry.next), tested + 1
                if not is_first_in_slot(entry, slot, later):
                    continue
                deflector = tables.deflectors[index(nth)]
                if box_gap(low, high, read_vec(deflector.low), read_vec(deflector.high)) > 0.0:
                    continue
                if not tables.ignored[index(deflector.filter_class), index(effect)]:
                    contact = contact_with(tables.geometry, deflector, nth, leg, lookahead)
                    if contact.t < found.t or (contact.t == found.t and nth < found.deflector):
                        found = contact
            ends_row = dx == search.last_x
            ends_layer = ends_row & (dy == search.last_y)
            dx, dy = 0 if ends_row else dx + 1, 0 if ends_layer else dy + ends_row
            dz += ends_layer
        level = i64(grid.levels[index(level)].next)
        if not level:
            return found, tested


@equation
def world_normal(deflector: Record, contact: Contact, time: float) -> Vec:
    return rotate(pose_at(deflector, time), contact.normal)
