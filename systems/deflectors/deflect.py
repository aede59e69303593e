"""The collision kernel, which follows each particle through its step from contact to contact."""

from typing import NamedTuple

from tuftfx.systems.deflectors import response, sweep
from tuftfx.systems.deflectors.broad_phase import mark_near
from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.deflectors.grid import NONE
from tuftfx.systems.deflectors.hits import HitRows
from tuftfx.systems.deflectors.kinds import TILES
from tuftfx.systems.deflectors.shapes import round_mask
from tuftfx.systems.deflectors.sweep import Contact, DeflectorTables, Leg, pose_at, skin_at
from tuftfx.systems.deflectors.table import DeflectorRows
from tuftfx.systems.deflectors.tiles import is_clear_of_tiles
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Ints, Record, f64, index
from tuftfx.systems.math.pose import Pose, read_pose, rotate_back, same_rotation, to_local, to_world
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
from tuftfx.systems.motion.contacts import follow_contact, hold_still, offset_approach
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import BOUNCE, DIE
from tuftfx.systems.storage.pool import (
    BLOCK,
    DIMS,
    NOW,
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
from tuftfx.systems.storage.rotation import stop_spinning
from tuftfx.systems.storage.stuck_turns import turn_with

MAX_CONTACTS = 8
_MAX_DODGES = 6


class SweptParticle(NamedTuple):
    """A particle's motion from one contact to the next.

    Attributes:
        extra_travel: Travel in a whole step that is not from its velocity, such as a magnet's pull.
        rest_normal: The normal of its last resting contact in this step, or zero.
        impact_speed: How fast it hit, if its last contact was not a resting one.
    """

    velocity: Vec
    extra_travel: Vec
    rest_normal: Vec
    impact_speed: float


class ContactSurface(NamedTuple):
    """A deflector's surface where a particle touches it, at a fraction `time` of the step."""

    velocity: Vec
    normal: Vec
    time: float
    skin: float


@equation
def _storable(v: Vec) -> Vec:
    return to_float32(keep_finite(v))


@equation
def no_motion() -> Vec:
    return Vec(f64(0.0), 0.0, 0.0)


@equation
def velocity_of_surface(deflector: Record, local: Vec, dt: float) -> Vec:
    start, end = read_pose(deflector.start), read_pose(deflector.end)
    return (to_world(end, local) - to_world(start, local)) / dt


@equation
def respond(
    particle: SweptParticle, surface: ContactSurface, friction: float, bounce: float, gained: Vec,
    dt: float,
) -> SweptParticle:  # fmt: skip
    """Bounce a particle off a surface or, if it comes slowly, let it slide or rest there."""
    surface_velocity, normal, time, skin = surface
    v = particle.velocity - surface_velocity
    approach, max_resting_speed = -dot(v, normal), response.resting_speed(gained, skin, dt)
    extra_travel = particle.extra_travel - normal * minimum(dot(particle.extra_travel, normal), 0.0)
    if approach > max_resting_speed:
        v = response.bounce(v, normal, friction, bounce, gained, time)
        return SweptParticle(
            v + surface_velocity, extra_travel, particle.rest_normal * 0.0, approach
        )
    if approach >= 0.0:
        wedged = response.is_wedged(v, normal, particle.rest_normal, gained, max_resting_speed)
        v = response.allowed_part(v, normal, particle.rest_normal, wedged)
        push = response.allowed_part(gained, normal, particle.rest_normal, wedged)
        kept = (1.0 - friction) ** (60.0 * dt)
        if response.is_held(v, push, gained, friction, kept):
            v = v * 0.0
        elif dot(particle.rest_normal, particle.rest_normal) == 0.0:  # friction acts once a step
            v = v * kept
    return SweptParticle(v + surface_velocity, extra_travel, normal, f64(0.0))


@equation
def slide(particle: SweptParticle, surface: ContactSurface) -> SweptParticle:
    """Take away a particle's motion into a surface, with no bounce, no friction and no impact."""
    normal = surface.normal
    approach = minimum(dot(particle.velocity - surface.velocity, normal), 0.0)
    extra_travel = particle.extra_travel - normal * minimum(dot(particle.extra_travel, normal), 0.0)
    return SweptParticle(particle.velocity - normal * approach, extra_travel, normal, f64(0.0))


@equation
def surface_at(deflector: Record, contact: Contact, time: float, dt: float) -> ContactSurface:
    normal = sweep.world_normal(deflector, contact, time)
    velocity = velocity_of_surface(deflector, contact.local, dt)
    return ContactSurface(velocity, normal, time, contact.skin)


@equation
def react(
    pool: PoolArray, row: int, effect: Record, particle: SweptParticle, deflector: Record,
    surface: ContactSurface, gained: Vec, dt: float,
) -> tuple[SweptParticle, Vec, int, float]:  # fmt: skip
    """What a contact does to a particle's motion.

    Returns that motion, its velocity relative to the surface, whether it is to bounce, stick or
    die, and the speed of the hit. A bounce with a speed of 0 is no hit.
    """
    normal, mode = surface.normal, effect.contact
    before, swing = particle.velocity - surface.velocity, offset_approach(pool, row, normal)
    speed = maximum(swing - dot(before, normal), 0.0)
    slides = (-normal.y if pool[DIMS] == 2 else normal.y) < effect.min_upward
    if slides:
        particle, mode, speed = slide(particle, surface), BOUNCE, f64(0.0)
    elif mode == BOUNCE:
        # An orbit or a sway has no weight behind it, so a wall that it brushes has no grip.
        friction = 0.0 if swing > 0.0 and dot(before, normal) >= 0.0 else deflector.friction
        bounce = get(pool, c.BOUNCE, row) * deflector.response
        particle = respond(particle, surface, friction, bounce, gained, dt)
    after, impact = particle.velocity - surface.velocity, particle.impact_speed
    if mode == BOUNCE:
        is_pressed = not slides and impact == 0.0 and -dot(gained, normal) > 0.5 * length(gained)
        was_free = follow_contact(pool, row, before, after, normal, is_pressed)
        is_swinging = was_free and swing > 0.0
        swings_in = is_swinging and speed > response.resting_speed(gained, surface.skin, dt)
        speed = speed if swings_in or (impact > 0.0 and speed > 0.0) else impact
    return particle, after, mode, speed


@equation
def next_leg_end(deflector: Record, contact: Contact, at: Vec, time: float, travel: Vec) -> Vec:
    """Where `travel`, relative to the deflector, takes a particle by the end of the step."""
    now, end = pose_at(deflector, time), read_pose(deflector.end)
    is_close = contact.gap < 0.5 * contact.skin
    lift = contact.normal * (contact.skin - contact.gap if is_close else 0.0)
    local = to_local(now, to_float64(at)) + (rotate_back(now, travel) + lift) / now.scale
    if deflector.shape.traits.round_axes:
        # Inside a round wall a straight slide leaves it at once, so bend the slide along it.
        axes = round_mask(deflector.shape.traits)
        radius, outward = length(contact.local * axes), contact.local * axes / now.scale
        beyond = length(local * axes) / radius
        leaving = dot(rotate_back(now, travel), contact.normal)
        is_inside = radius < 1.0 and dot(outward, contact.normal) < 0.0
        if is_inside and beyond > 1.0 and leaving <= 0.05 * length(travel):
            local = local - local * axes * (1.0 - 1.0 / beyond) + lift / now.scale
    return _storable(to_world(end, local))


@equation
def _death_time(pool: PoolArray, row: int, dt: float) -> float:
    """The fraction of this step at which a particle's life runs out, or more than 1."""
    return get(pool, c.LIFE, row) / dt - age_in_steps(pool, row, 0.0)


@equation
def carry_stuck(pool: PoolArray, row: int, deflector: Record, dt: float) -> None:
    """Move a particle that was already stuck through a step.

    It starts where its deflector does, so that a jump leaves no streak.
    """
    pose = read_pose(deflector.start)
    start = _storable(to_world(pose, to_float64(get_vec(pool, c.ANCHOR, row))))
    jump = start - get_vec(pool, c.PREVIOUS, row)
    put_vec(pool, c.PREVIOUS, row, start)
    put_vec(pool, c.OLDER, row, get_vec(pool, c.OLDER, row) + jump)
    _move_with(pool, row, deflector, pose, dt)


@equation
def _move_with(pool: PoolArray, row: int, deflector: Record, since: Pose, dt: float) -> None:
    """Carry and turn a stuck particle with its deflector, from the pose `since` to its last."""
    end = read_pose(deflector.end)
    if not same_rotation(read_pose(deflector.start), end):
        turn_with(pool, row, since, end)
    anchor = to_float64(get_vec(pool, c.ANCHOR, row))
    put_vec(pool, c.POSITION, row, _storable(to_world(end, anchor)))
    put_vec(pool, c.VELOCITY, row, _storable(velocity_of_surface(deflector, anchor, dt)))
    hold_still(pool, row)


@equation
def stick(pool: PoolArray, row: int, deflector: Record, at: Vec, time: float, dt: float) -> None:
    """Fix a particle to a deflector, where it is at a fraction `time` of the step."""
    put_int(pool, c.STUCK_TO, row, deflector.tag)
    now = pose_at(deflector, time)
    put_vec(pool, c.ANCHOR, row, to_float32(to_local(now, to_float64(at))))
    _move_with(pool, row, deflector, now, dt)


@equation
def initial_state(pool: PoolArray, row: int, leg: Leg, dt: float) -> tuple[SweptParticle, Vec]:
    """A particle's motion before its first contact, and the velocity that this step gave it."""
    forced, time_left = to_float64(get_vec(pool, c.VELOCITY, row)), 1.0 - leg.start_time
    velocity = forced + get_vec(pool, c.DRIFT, row)
    extra_travel = (to_float64(leg.end) - leg.start) / maximum(time_left, 1e-6) - velocity * dt
    is_rounding = length(extra_travel) * time_left <= skin_at(leg.start) + skin_at(leg.end)
    particle = SweptParticle(
        velocity, extra_travel * (0.0 if is_rounding else 1.0), extra_travel * 0.0, f64(0.0)
    )
    return particle, forced - get_vec(pool, c.OLD_VELOCITY, row)


@equation
def dodge(deflector: Record, contact: Contact, leg: Leg, last_normal: Vec) -> tuple[Vec, Vec]:
    """Where a particle that has stopped short must go, to avoid a deflector that still comes.

    First it moves with the deflector. If rounding leaves that against a wall it steps back, and if
    that hits another wall, far enough between the two to clear both. Also returns the wall's
    normal.
    """
    if same(leg.start, leg.end):
        local = to_local(pose_at(deflector, leg.start_time), to_float64(leg.start))
        return _storable(to_world(read_pose(deflector.end), local)), last_normal
    normal = sweep.world_normal(deflector, contact, f64(1.0))
    away = normal + last_normal
    distance = 3.0 * contact.skin / maximum(dot(away, normal), 1e-4)
    return to_float32(leg.end + away * distance), normal


@equation
def deflect_particle(
    pool: PoolArray, row: int, tables: DeflectorTables, hits: HitRows, count: int, dt: float
) -> tuple[int, int]:
    """Collide one particle as its effect's `contact` says. Returns the new `count`, and its tests.

    Each turn of the loop sweeps one leg, so that the large sweep is compiled once. It looks for a
    contact; or checks the way to one; or, when contacts have run out, checks a place to stop.
    """
    effect, start_time = get_int(pool, c.EFFECT, row), f64(birth_phase(pool, row))
    leg = Leg(get_vec(pool, c.PREVIOUS, row), start_time, get_vec(pool, c.POSITION, row), f64(1.0))
    zero = no_motion()
    particle, gained, wall_normal = SweptParticle(zero, zero, zero, f64(0.0)), zero, zero
    contact, contacts, checking, tests = sweep.no_contact(), 0, False, 0
    while True:
        stopping = contacts >= MAX_CONTACTS
        # Looking two skins ahead keeps a resting particle in contact, however weak the force.
        lookahead = 1e-8 if checking or stopping else 2.0 * skin_at(leg.start)
        found, tested = sweep.first_contact(tables, leg, effect, lookahead)
        clear, tests = found.deflector == NONE, tests + tested
        if not checking:
            # If it is crushed, it runs out of dodges, and the moving deflector passes over it.
            if clear or contacts == MAX_CONTACTS + _MAX_DODGES:
                if contacts:
                    put_vec(pool, c.POSITION, row, leg.end if clear else leg.start)
                    forced = particle.velocity - get_vec(pool, c.DRIFT, row)
                    put_vec(pool, c.VELOCITY, row, _storable(forced))
                return count, tests
            deflector = tables.deflectors[found.deflector]
            if stopping:
                target, wall_normal = dodge(deflector, found, leg, wall_normal)
                leg, contacts = Leg(leg.start, leg.start_time, target, leg.end_time), contacts + 1
                continue
            if not contacts:
                particle, gained = initial_state(pool, row, leg, dt)
            contact, time = found, lerp(leg.start_time, leg.end_time, found.t)
            point = _storable(to_world(pose_at(deflector, time), found.local))
            checking = found.t > 0.0
            leg = Leg(leg.start, leg.start_time, point if checking else leg.start, time)
            if checking:
                continue

        # Rounding the contact to float32 can, very rarely, put it across a neighbouring surface.
        stays = checking and not clear
        at, time = (leg.start, leg.start_time) if stays else (leg.end, leg.end_time)
        checking, contacts = False, contacts + 1
        put_int(pool, c.CONTACTS, row, contacts)
        if contacts == 1:
            put_vec(pool, c.BEND, row, at)
            put(pool, c.BEND + 3, row, time)
        deflector = tables.deflectors[contact.deflector]
        surface = surface_at(deflector, contact, time, dt)
        options = tables.effects[index(effect)]
        particle, relative, mode, speed = react(
            pool, row, options, particle, deflector, surface, gained, dt
        )
        if (speed > 0.0 or mode != BOUNCE) and time <= _death_time(pool, row, dt):
            hit, count = hits[count], count + 1
            write_vec(hit.position, at)
            write_vec(hit.normal, surface.normal)
            hit.speed, hit.entity, hit.phase = minimum(speed, 1e18), deflector.entity, time
            hit.row, hit.effect = row, effect
            hit.tick, hit.id = pool[NOW], get_int(pool, c.ID, row)
        if mode == DIE:
            put_vec(pool, c.POSITION, row, at)
            kill(pool, row)
            return count, tests
        if mode != BOUNCE or (speed == 0.0 and same(relative, zero)):
            stop_spinning(pool, row, age_in_steps(pool, row, time) * dt)
        if mode != BOUNCE:
            stick(pool, row, deflector, at, time, dt)
            return count, tests

        travel = (keep_finite(relative) * dt + particle.extra_travel) * (1.0 - time)
        is_still = not deflector.moving and same(travel, zero)
        stops = (is_still and contact.gap >= 0.5 * contact.skin) or contacts == MAX_CONTACTS
        end = at if stops else next_leg_end(deflector, contact, at, time, travel)
        leg = Leg(at, time, end, f64(1.0))


@equation
def _find_tag(deflectors: DeflectorRows, tag: int) -> int:
    """The row of the deflector with a tag, or NONE. Rows are in the order of their tags."""
    low, high = 0, len(deflectors) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if deflectors[middle].tag < tag else (low, middle)
    return low if deflectors[low].tag == tag and not deflectors[low].is_removed else NONE


@equation
def is_still_stuck(deflector: Record, geometry: Geometry, pool: PoolArray, row: int) -> bool:
    """Whether a stuck particle still has its surface: a tile can be taken away."""
    anchor = to_float64(get_vec(pool, c.ANCHOR, row))
    reach = 4.0 * skin_at(get_vec(pool, c.PREVIOUS, row)) / read_vec(deflector.end.scale)
    reach = absolute(reach) + skin_at(anchor)
    shape, low, high = deflector.shape, anchor - reach, anchor + reach
    return shape.kind != TILES or not is_clear_of_tiles(geometry, shape.grid, low, high)


@kernel
def deflect(
    pool: PoolArray, first: int, last: int, tables: DeflectorTables,
    near: Ints, hits: HitRows, count: int, dt: float,
) -> tuple[int, int, int]:  # fmt: skip
    """Collide the particles in rows `first` up to `last`, and add to the `count` rows of `hits`.

    `near` is scratch space for one block. Returns the row that it reached, the new count, and how
    many cells and deflectors it tested. It stops early if `hits` may overflow, so that the caller
    can grow that and go on.
    """
    deflectors, geometry, tests = tables.deflectors, tables.geometry, 0
    for start in range(first, last, BLOCK):
        rows = minimum(last - start, BLOCK)
        tests += rows * mark_near(pool, start, rows, tables, near)
        for row in range(start, start + rows):
            is_near = near[index(row - start)]
            if not is_near or ticks_left(pool, row) < 0 or not ticks_lived(pool, row):
                continue
            if count + MAX_CONTACTS > len(hits):
                return row, count, tests
            tag = get_int(pool, c.STUCK_TO, row)
            stuck_to = _find_tag(deflectors, tag) if tag else NONE
            if stuck_to != NONE and is_still_stuck(deflectors[stuck_to], geometry, pool, row):
                carry_stuck(pool, row, deflectors[stuck_to], dt)
            else:
                put_int(pool, c.STUCK_TO, row, 0)
                count, tested = deflect_particle(pool, row, tables, hits, count, dt)
                tests += tested
    return last, count, tests
