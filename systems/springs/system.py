"""Step 7: spring points, on a 60 Hz clock of their own, because longer steps are unstable."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import numpy as np

from tuftfx.components.base.outlines import padded
from tuftfx.components.springs import Attractor, SpringPoints
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Array, ArrayType, Record, f32, f64
from tuftfx.systems.math.pose import Pose, lerp_poses, read_pose, to_world
from tuftfx.systems.math.ramps import SPAN
from tuftfx.systems.math.vectors import (
    SNAP,
    VEC,
    VEC64,
    axes_of,
    keep_finite,
    largest_axis,
    length,
    lerp,
    read_vec,
    to_float32,
    to_float64,
    write_vec,
)
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.springs.sprites import SpringSprites
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.entity_table import EntityTable
from tuftfx.systems.storage.heap import Heap, record_type
from tuftfx.systems.storage.pool import PoolArray, put_vec
from tuftfx.systems.storage.pose_history import TrackRows
from tuftfx.systems.storage.state import State

HERTZ = 60

POINT = record_type(home=VEC, position=VEC64, velocity=VEC64, before=VEC64)
FIELD = record_type(
    points=SPAN, track="i4", first_row="i4", spring_return="f8", spring_bounce="f8", damping="f8",
    axes=VEC, enabled="?", restart="?",
)  # fmt: skip
ATTRACTOR = record_type(
    track="i4", strength="f8", radius="f8", falloff_power="f8", center=VEC64,
    position=VEC64, reach="f8",  # in the world, for the present spring step
)  # fmt: skip
Points: TypeAlias = Annotated[Array, ArrayType(POINT)]
Fields: TypeAlias = Annotated[Array, ArrayType(FIELD)]
Attractors: TypeAlias = Annotated[Array, ArrayType(ATTRACTOR)]


@equation
def spring_pull(field: Record, home: Vec, position: Vec, velocity: Vec) -> Vec:
    k, b = f64(field.spring_return), f64(field.spring_bounce)
    return (home - position) * k - velocity * (k * b)


@equation
def attraction(attractor: Record, toward: Vec) -> Vec:
    distance = length(toward)
    if not 0.0 < distance < attractor.reach:
        return toward * 0.0
    falloff = 1.0 - (distance / attractor.reach) ** attractor.falloff_power
    return toward / distance * f64(attractor.strength * falloff)


@equation
def pose_at(track: Record, share: float) -> Pose:
    return lerp_poses(read_pose(track.start), read_pose(track.end), f32(share))


@equation
def step_point(point: Record, home: Vec, field: Record, pose: Pose, attractors: Attractors) -> None:
    home, axes = to_world(pose, to_float64(home)), read_vec(field.axes)
    position = home if field.restart else read_vec(point.position)
    velocity = home * 0.0 if field.restart else read_vec(point.velocity)
    write_vec(point.before, position)
    velocity += spring_pull(field, home, position, velocity)
    for other in range(len(attractors)):
        toward = (read_vec(attractors[other].position) - position) * axes
        velocity += attraction(attractors[other], toward)
    velocity = keep_finite(velocity * axes * field.damping)
    write_vec(point.velocity, velocity)
    write_vec(point.position, keep_finite((position + velocity) * axes + home * (1.0 - axes)))


@equation
def shown_point(point: Record, home: Vec, field: Record, tracks: TrackRows, share: float) -> Vec:
    if field.restart:
        home = keep_finite(to_world(read_pose(tracks[field.track].end), to_float64(home)))
        write_vec(point.before, home)
        write_vec(point.position, home)
    share = share if field.enabled else 1.0
    return to_float32(lerp(read_vec(point.before), read_vec(point.position), share))


@equation
def put_sprite(pool: PoolArray, row: int, position: Vec, jump: bool) -> None:
    for column in (c.POSITION, c.PREVIOUS, c.OLDER):
        if column == c.POSITION or jump:
            put_vec(pool, column, row, position)


@kernel
def step_springs(
    fields: Fields, points: Points, attractors: Attractors, tracks: TrackRows, share: float
) -> None:
    """One spring step, which falls `share` of the way through the world's step."""
    for nth in range(len(attractors)):
        attractor = attractors[nth]
        pose = pose_at(tracks[attractor.track], share)
        write_vec(attractor.position, to_world(pose, read_vec(attractor.center)))
        attractor.reach = attractor.radius * largest_axis(pose.scale)
    for nth in range(len(fields)):
        field = fields[nth]
        pose = pose_at(tracks[field.track], share)
        for place in range(field.points.count if field.enabled else 0):
            point = points[field.points.first + place]
            step_point(point, read_vec(point.home), field, pose, attractors)
        field.restart &= not field.enabled


@kernel
def show_springs(
    pool: PoolArray, fields: Fields, points: Points, tracks: TrackRows, share: float, jump: bool
) -> None:
    """Put each point's puppet `share` of the way through the last spring step."""
    for nth in range(len(fields)):
        field = fields[nth]
        for place in range(field.points.count):
            point = points[field.points.first + place]
            shown = shown_point(point, read_vec(point.home), field, tracks, share)
            put_sprite(pool, field.first_row + place, shown, jump)


@dataclass
class _Installed(State):
    component: SpringPoints
    points: Any
    first: int
    look: tuple[Any, ...]
    resets: int
    enabled: bool


class Springs(System):
    """`sprites` holds a particle for each point, so that points can be drawn with any look."""

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self._sprites: SpringSprites | None = None
        self._needs_rebuild = False
        self._fields, self._attractors, self._points = (
            EntityTable(FIELD),
            EntityTable(ATTRACTOR),
            Heap(POINT),
        )
        self._installed: dict[int, _Installed] = {}
        sim.entities.listen(SpringPoints, self._put_points, self._drop_points)
        sim.entities.listen(Attractor, self._put_attractor, self._attractors.drop)
        sim.tracks.on_jump.append(self._restart)

    def process(self, world: object = None) -> None:
        if not self._installed:
            return
        sim, sprites = self.sim, self.sprites
        assert sprites is not None
        start, end = (sim.tick - 1) * sim.dt * HERTZ, sim.tick * sim.dt * HERTZ
        last = math.floor(end + SNAP)
        for step in range(math.floor(start + SNAP) + 1, last + 1):
            self._step((step - start) / (end - start))
        sprites.begin_step()
        # Steps shorter than a spring's show it up to one spring step late, to move smoothly.
        self._show(sprites, min(end - last + (end - start), 1.0), jump=False)
        sprites.end_step()

    @property
    def sprites(self) -> SpringSprites | None:
        if self._needs_rebuild:
            self._needs_rebuild, self._sprites = False, self._sprites or SpringSprites(self.sim)
            entities = self._fields.entities
            self._fields.rows["first_row"] = self._sprites.rebuild(
                [self._installed[e].look for e in entities]
            )
            self._show(self._sprites, 1.0, jump=True)
        return self._sprites

    def _restart(self, entity: int) -> None:
        if entity in self._installed:
            self._fields.row(entity)["restart"] = self._needs_rebuild = True

    def positions(self, entity: int) -> Array:
        instance = self._installed[entity]
        assert self.sprites is not None  # casting them also puts new points at home
        rows = self._points.rows[instance.first :][: len(instance.points)]
        axes = self.sim.dims if instance.component.use_3d else 2
        return axes_of(rows["position"])[:, :axes].astype(np.float32)

    def _step(self, share: float) -> None:
        tables = (self._fields.rows, self._points.rows, self._attractors.rows)
        step_springs(*tables, self.sim.tracks.heap.rows, share)

    def _show(self, sprites: SpringSprites, share: float, *, jump: bool) -> None:
        pool, tracks = sprites.sim.pool.data, self.sim.tracks.heap.rows
        show_springs(pool, self._fields.rows, self._points.rows, tracks, share, jump)

    def _put_points(self, entity: int, it: SpringPoints) -> None:
        old, count = self._installed.get(entity), len(it.points)
        row = self._fields.row(entity).copy() if old else np.zeros((), FIELD)
        resized = old is None or len(old.points) != count
        restart = resized or old is None or old.component is not it or old.resets != it._resets
        restart |= old is not None and it.enabled and not old.enabled
        if old and resized:
            self._points.free(old.first)
        first = self._points.allocate(count) if old is None or resized else old.first
        if old is None or old.points is not it.points:
            axes_of(self._points.rows["home"])[first : first + count] = padded(it.points)
        look = (it.effect, count, it.grid)
        self._needs_rebuild |= restart or old is None or old.look != look
        self._installed[entity] = _Installed(it, it.points, first, look, it._resets, it.enabled)
        self._fields.put(entity, (
            (first, count), self.sim.tracks.slot(entity), row["first_row"],
            it.spring_return, it.spring_bounce, it.damping,
            (1, 1, it.use_3d), it.enabled, restart or row["restart"],
        ))  # fmt: skip

    def _drop_points(self, entity: int) -> None:
        self._points.free(self._installed.pop(entity).first)
        self._fields.drop(entity)
        self._needs_rebuild = True

    def _put_attractor(self, entity: int, it: Attractor) -> None:
        own = (it.strength, it.radius, it.falloff_power, it._center(self.sim.dims))
        self._attractors.put(entity, (self.sim.tracks.slot(entity), *own, (0, 0, 0), 0))
