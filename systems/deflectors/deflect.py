"""Follows each particle through its step, from one contact to the next."""

from typing import NamedTuple

from tuftfx.systems.deflectors import response
from tuftfx.systems.deflectors.broad_phase import mark_near
from tuftfx.systems.deflectors.grid import Grid
from tuftfx.systems.deflectors.hits import Hits
from tuftfx.systems.deflectors.mesh import Faces, Nodes
from tuftfx.systems.deflectors.sweep import (
    NONE,
    Contact,
    DeflectorTables,
    Leg,
    first_contact,
    no_contact,
    pose_at,
    skin_at,
    world_normal,
)
from tuftfx.systems.deflectors.table import CYLINDER, SPHERE, TILES, TUBE, DeflectorRows, Geometry
from tuftfx.systems.deflectors.tiles import CellRows, is_in_the_open
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Ints, Record, f64, i64, index
from tuftfx.systems.math.pose import read_pose, rotate_back, to_local, to_world
from tuftfx.systems.math.vectors import (
    absolute,
    dot,
    keep_finite,
    length,
    lerp,
    read_vec,
    same,
    to_float32,
    to_float64,
    write_vec,
)
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import BOUNCE, DIE, EffectRows
from tuftfx.systems.storage.filters import Ignored
from tuftfx.systems.storage.pool import (
    BLOCK,
    PoolArray,
    age_in_steps,
    birth_phase,
    get,
    get_int,
    get_vec,
    kill,
    put,
    put_int,
    put_vec,
    ticks_left,
    ticks_lived,
)

MAX_CONTACTS = 8
_MAX_TURNS = MAX_CONTACTS + 6


class SweptParticle(NamedTuple):
    """A particle between contacts.

    Attributes:
        drift: Travel in a whole step that is not from its velocity, such as a magnet's pull.
        floor: The normal of its last resting contact in this step, or zero.
        struck: How fast it hit, if its last contact was not a resting one.
    """

    velocity: Vec
    drift: Vec
    floor: Vec
    struck: float


@equation
def _surface_velocity(deflector: Record, local: Vec, dt: float) -> Vec:
    start, end = read_pose(deflector.start), read_pose(deflector.end)
    return (to_world(end, local) - to_world(start, local)) / dt


@equation
def _respond(
    flight: SweptParticle, deflector: Record, carried: Vec, normal: Vec, bounce: float, gained: Vec,
    time: float, skin: float, dt: float,
) -> SweptParticle:  # fmt: skip
    v, friction = flight.velocity - carried, deflector.friction
    approach, slow = -dot(v, normal), response.resting_speed(gained, skin, dt)
    drift = flight.drift - normal * minimum(dot(flight.drift, normal), 0.0)
    if approach > slow:
        v = response.bounce(v, normal, friction, bounce * deflector.response, gained, time)
        return SweptParticle(v + carried, drift, flight.floor * 0.0, approach)
    if approach >= 0.0:
        wedged = response.is_wedged(v, normal, flight.floor, gained, slow)
        v = response.freedom(v, normal, flight.floor, wedged)
        push = response.freedom(gained, normal, flight.floor, wedged)
        kept = (1.0 - friction) ** (60.0 * dt)
        if response.is_held(v, push, gained, friction, kept):
            v = v * 0.0
        elif dot(flight.floor, flight.floor) == 0.0:  # friction acts once a step
            v = v * kept
    return SweptParticle(v + carried, drift, normal, f64(0.0))


@equation
def _onward(deflector: Record, contact: Contact, at: Vec, time: float, travel: Vec) -> Vec:
    """Where `travel`, relative to the deflector, takes a particle by the end of the step."""
    now, end = pose_at(deflector, time), read_pose(deflector.end)
    is_close = contact.gap < 0.5 * contact.skin
    lift = contact.normal * (contact.skin - contact.gap if is_close else 0.0)
    local = to_local(now, to_float64(at)) + (rotate_back(now, travel) + lift) / now.scale
    kind = deflector.shape.kind
    if kind == SPHERE or kind == CYLINDER or kind == TUBE:
        # Inside a round wall a straight slide leaves it at once, so bend the slide along it.
        axes = Vec(1.0, 1.0, 1.0 if kind == SPHERE else 0.0)
        radius, outward = length(contact.local * axes), contact.local * axes / now.scale
        beyond = length(local * axes) / radius
        leaving = dot(rotate_back(now, travel), contact.normal)
        is_inside = radius < 1.0 and dot(outward, contact.normal) < 0.0
        if is_inside and beyond > 1.0 and leaving <= 0.05 * length(travel):
            local = local - local * axes * (1.0 - 1.0 / beyond) + lift / now.scale
    return to_float32(keep_finite(to_world(end, local)))


@equation
def _lives_until(pool: PoolArray, row: int, dt: float) -> float:
    """The share of this step at which its life runs out, or more than 1."""
    return get(pool, c.LIFE, row) / dt - age_in_steps(pool, row, 0.0)


@equation
def _stop_spinning(pool: PoolArray, row: int, time: float, dt: float) -> None:
    age = age_in_steps(pool, row, time) * dt
    put(pool, c.ROTATION, row, get(pool, c.ROTATION, row) + get(pool, c.SPIN, row) * age)
    put(pool, c.SPIN, row, 0.0)


@equation
def _ride(pool: PoolArray, row: int, deflector: Record, dt: float) -> None:
    anchor = to_float64(get_vec(pool, c.ANCHOR, row))
    put_vec(
        pool, c.POSITION, row, to_float32(keep_finite(to_world(read_pose(deflector.end), anchor)))
    )
    put_vec(
        pool, c.VELOCITY, row, to_float32(keep_finite(_surface_velocity(deflector, anchor, dt)))
    )


@equation
def _take_off(pool: PoolArray, row: int, leg: Leg, dt: float) -> tuple[SweptParticle, Vec]:
    """A particle's flight before its first contact, and the velocity that this step gave it."""
    velocity, rest = to_float64(get_vec(pool, c.VELOCITY, row)), 1.0 - leg.begins
    drift = (to_float64(leg.end) - leg.start) / maximum(rest, 1e-6) - velocity * dt
    is_rounding = length(drift) * rest <= skin_at(leg.start) + skin_at(leg.end)
    flight = SweptParticle(velocity, drift * (0.0 if is_rounding else 1.0), drift * 0.0, f64(0.0))
    return flight, velocity - get_vec(pool, c.OLD_VELOCITY, row)


@equation
def _make_way(deflector: Record, contact: Contact, leg: Leg, last_normal: Vec) -> tuple[Vec, Vec]:
    """For a particle that has stopped short: where it must go for a deflector that still comes.

    First it rides along. If rounding leaves that against a wall it steps back, and if that meets
    another wall, far enough between the two to clear both. Also returns the wall's normal.
    """
    if same(leg.start, leg.end):
        local = to_local(pose_at(deflector, leg.begins), to_float64(leg.start))
        return to_float32(keep_finite(to_world(read_pose(deflector.end), local))), last_normal
    normal = world_normal(deflector, contact, f64(1.0))
    away = normal + last_normal
    return to_float32(
        leg.end + away * (3.0 * contact.skin / maximum(dot(away, normal), 1e-4))
    ), normal


@equation
def _deflect_one(
    pool: PoolArray,
    row: int,
    obstacles: DeflectorTables,
    mode: int,
    hits: Hits,
    count: int,
    dt: float,
) -> int:
    """Returns the new number of hits.

    Each turn of the loop sweeps one leg, so that the large sweep is compiled once. It looks for
    a contact; or checks the way to one; or, when contacts have run out, checks a place to stop.
    """
    effect, begins = get_int(pool, c.EFFECT, row), f64(birth_phase(pool, row))
    leg = Leg(get_vec(pool, c.PREVIOUS, row), begins, get_vec(pool, c.POSITION, row), f64(1.0))
    still = to_float64(leg.start) * 0.0
    flight, gained, wall = SweptParticle(still, still, still, f64(0.0)), still, still
    contact, contacts, checking = no_contact(), 0, False
    while True:
        stopping = contacts >= MAX_CONTACTS
        # Looking two skins ahead keeps a resting particle in contact, however weak the force.
        probe = 1e-8 if checking or stopping else 2.0 * skin_at(leg.start)
        found = first_contact(obstacles, leg, effect, probe)
        clear = found.deflector == NONE
        if not checking:
            if clear or contacts == _MAX_TURNS:  # if it is crushed, the moving one passes over it
                if contacts:
                    put_vec(pool, c.POSITION, row, leg.end if clear else leg.start)
                    put_vec(pool, c.VELOCITY, row, to_float32(keep_finite(flight.velocity)))
                return count
            deflector = obstacles.deflectors[found.deflector]
            if stopping:
                way, wall = _make_way(deflector, found, leg, wall)
                leg, contacts = Leg(leg.start, leg.begins, way, leg.ends), contacts + 1
                continue
            if not contacts:
                flight, gained = _take_off(pool, row, leg, dt)
            contact, time = found, lerp(leg.begins, leg.ends, found.share)
            point = to_float32(keep_finite(to_world(pose_at(deflector, time), found.local)))
            checking = found.share > 0.0
            leg = Leg(leg.start, leg.begins, point if checking else leg.start, time)
            if checking:
                continue

        # Rounding the contact to float32 can, very rarely, put it across a neighbouring surface.
        at, time = (leg.start, leg.begins) if checking and not clear else (leg.end, leg.ends)
        checking, contacts = False, contacts + 1
        put_int(pool, c.CONTACTS, row, contacts)
        if contacts == 1:
            put_vec(pool, c.BEND, row, at)
            put(pool, c.BEND + 3, row, time)
        deflector, skin = obstacles.deflectors[contact.deflector], contact.skin
        normal = world_normal(deflector, contact, time)
        carried = _surface_velocity(deflector, contact.local, dt)
        if mode == BOUNCE:
            bounce = get(pool, c.BOUNCE, row)
            flight = _respond(flight, deflector, carried, normal, bounce, gained, time, skin, dt)
            speed = flight.struck
        else:
            speed = maximum(-dot(flight.velocity - carried, normal), 0.0)
        if (speed > 0.0 or mode != BOUNCE) and time <= _lives_until(pool, row, dt):
            hit, count = hits[count], count + 1
            write_vec(hit.position, at)
            write_vec(hit.normal, normal)
            hit.speed, hit.entity, hit.phase = minimum(speed, 1e18), deflector.entity, time
            hit.row, hit.effect = row, effect
        if mode == DIE:
            put_vec(pool, c.POSITION, row, at)
            kill(pool, row)
            return count
        if mode != BOUNCE or (speed == 0.0 and same(flight.velocity, carried)):
            _stop_spinning(pool, row, time, dt)
        if mode != BOUNCE:
            put_int(pool, c.STUCK_TO, row, deflector.tag)
            put_vec(
                pool, c.ANCHOR, row, to_float32(to_local(pose_at(deflector, time), to_float64(at)))
            )
            _ride(pool, row, deflector, dt)
            return count

        travel = (keep_finite(flight.velocity - carried) * dt + flight.drift) * (1.0 - time)
        is_settled = not deflector.moving and same(travel, still) and contact.gap >= 0.5 * skin
        if is_settled or contacts == MAX_CONTACTS:
            leg = Leg(at, time, at, f64(1.0))
        else:
            leg = Leg(at, time, _onward(deflector, contact, at, time, travel), f64(1.0))


@equation
def _find_tag(deflectors: DeflectorRows, tag: int) -> int:
    """Rows are in the order of their tags."""
    low, high = 0, len(deflectors) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if deflectors[middle].tag < tag else (low, middle)
    return low if deflectors[low].tag == tag else NONE


@equation
def _still_holds(deflector: Record, cells: CellRows, pool: PoolArray, row: int) -> bool:
    """The tile that a particle is stuck to can be taken away."""
    anchor = to_float64(get_vec(pool, c.ANCHOR, row))
    reach = 4.0 * skin_at(get_vec(pool, c.PREVIOUS, row)) / read_vec(deflector.end.scale)
    reach = absolute(reach) + skin_at(anchor)
    grid = deflector.shape.grid
    return deflector.shape.kind != TILES or not is_in_the_open(
        cells, grid, anchor - reach, anchor + reach
    )


@kernel
def deflect(
    pool: PoolArray,
    first: int,
    last: int,
    effects: EffectRows,
    deflectors: DeflectorRows,
    nodes: Nodes,
    faces: Faces,
    cells: CellRows,
    layout: Grid,
    lists: Ints,
    ignored: Ignored,
    near: Ints,
    hits: Hits,
    count: int,
    dt: float,
) -> tuple[int, int]:
    """Returns the row to go on from once `hits` is longer, and the number of hits."""
    obstacles = DeflectorTables(
        deflectors, Geometry(nodes, faces, cells), layout[0], lists, ignored
    )
    for start in range(first, last, BLOCK):
        rows = minimum(last - start, BLOCK)
        mark_near(pool, start, rows, obstacles, near)
        for row in range(start, start + rows):
            if (
                not near[index(row - start)]
                or ticks_left(pool, row) < 0
                or not ticks_lived(pool, row)
            ):
                continue
            if count + MAX_CONTACTS > len(hits):
                return row, count
            tag = get_int(pool, c.STUCK_TO, row)
            stuck_to = _find_tag(deflectors, tag) if tag else NONE
            if stuck_to != NONE and _still_holds(deflectors[stuck_to], cells, pool, row):
                _ride(pool, row, deflectors[stuck_to], dt)
            else:
                put_int(pool, c.STUCK_TO, row, 0)
                mode = i64(effects[index(get_int(pool, c.EFFECT, row))].contact)
                count = _deflect_one(pool, row, obstacles, mode, hits, count, dt)
    return last, count
