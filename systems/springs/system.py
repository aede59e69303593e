"""Keeps the tables of spring points and attractors, and steps them."""

import math
from typing import NamedTuple

import numpy as np

from tuftfx.components.base.checks import in_3d
from tuftfx.components.base.outlines import padded
from tuftfx.components.springs import Attractor, SpringPoints, attractor_center, reset_count
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.vectors import SNAP, axes_of
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.springs import dynamics
from tuftfx.systems.springs.sprites import SpringSprites, SpriteGroup
from tuftfx.systems.storage.entity_table import EntityTable
from tuftfx.systems.storage.heap import Heap

HERTZ = 60


class SpringInstance(NamedTuple):
    """A `SpringPoints` as it was when last read. `first` is its first row among all points."""

    component: SpringPoints
    homes: Array
    first: int
    sprites: SpriteGroup
    resets: int
    enabled: bool


class Springs(System):
    """Steps spring points on a 60 Hz clock of their own, because longer steps are unstable.

    A back end overrides `step_points` and `place_sprites` to do that work elsewhere.
    """

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self.sets, self.points = EntityTable(dynamics.SPRING_SET), Heap(dynamics.POINT)
        self.attractors = EntityTable(dynamics.ATTRACTOR)
        self.instances: dict[int, SpringInstance] = {}
        self._sprites: SpringSprites | None = None
        self._stale: dict[int, None] = {}  # the entities whose sprites are to be replaced
        sim.entities.listen(SpringPoints, self.put_points, self.drop_points)
        sim.entities.listen(Attractor, self._put_attractor, self.attractors.drop)
        sim.tracks.on_jump.append(self.restart)

    def process(self, world: object = None) -> None:
        if not self.instances:
            return
        sim, sprites = self.sim, self.sprites
        assert sprites is not None
        start, end = (sim.tick - 1) * sim.dt * HERTZ, sim.tick * sim.dt * HERTZ
        last = math.floor(end + SNAP)
        for step in range(math.floor(start + SNAP) + 1, last + 1):
            self.step_points((step - start) / (end - start))
        sprites.begin_step()
        # Steps shorter than a spring's show it up to one spring step late, to move smoothly.
        self.place_sprites(sprites, min(end - last + (end - start), 1.0), jump=False)
        sprites.end_step()

    def recover(self) -> None:
        entities, instances = self.sim.entities, self.instances
        whole = entities.entities_with(SpringPoints) & instances.keys()
        for entity in {*instances, *self.sets.entities} - whole:
            self._stale[entity] = None
            self.sets.drop(entity)
            instances.pop(entity, None)
        for entity in set(self.attractors.entities) - entities.entities_with(Attractor):
            self.attractors.drop(entity)
        self.points.keep_only(instance.first for instance in instances.values())

    def resume(self) -> None:
        """Leave the points where they are, and make their sprites afresh."""
        self._stale.update(dict.fromkeys(self.instances))
        self._sprites = None

    @property
    def sprites(self) -> SpringSprites | None:
        """The particles that the points are drawn as, which may be None if there are no points."""
        if self._stale:
            self._replace_stale_sprites()
        return self._sprites

    @property
    def sprites_if_current(self) -> SpringSprites | None:
        """The same, or None if reading `sprites` would have to replace some."""
        return None if self._stale else self._sprites

    def _replace_stale_sprites(self) -> None:
        instances = self.instances
        # Until they are whole nothing else has them, so an exception throws them all away.
        sprites, self._sprites = self._sprites, None
        stale = self._stale if sprites else instances
        sprites = sprites or SpringSprites(self.sim)
        sprites.replace({e: self._sprites_of(e) if e in instances else None for e in stale})
        self.sets.rows["first_row"] = np.searchsorted(sprites.owners, self.sets.entities)
        self.place_sprites(sprites, 1.0, jump=True)
        self._sprites, self._stale = sprites, {}

    def _sprites_of(self, entity: int) -> SpriteGroup:
        scale = in_3d(self.sim.tracks.scale_of(entity)[: self.sim.dims], 1.0)
        signs = tuple(math.copysign(1.0, factor) for factor in scale)
        return self.instances[entity].sprites._replace(signs=signs)

    def restart(self, entity: int) -> None:
        """Send an entity's points home, if it has any."""
        if entity in self.instances:
            self._stale[entity] = None
            self.sets.row(entity)["restart"] = True

    def positions(self, entity: int) -> Array:
        """Where an entity's points are, with shape (n, dims)."""
        instance = self.instances[entity]
        assert self.sprites is not None  # rebuilding them also puts new points at home
        rows = self.points.rows[instance.first :][: len(instance.homes)]
        axes = self.sim.dims if instance.component.use_3d else 2
        return axes_of(rows["position"])[:, :axes].astype(np.float32)

    def step_points(self, t: float) -> None:
        """Take one spring step, which falls `t` of the way through the world's step."""
        tracks = self.sim.tracks.heap.rows
        dynamics.step_springs(self.sets.rows, self.points.rows, self.attractors.rows, tracks, t)

    def place_sprites(self, sprites: SpringSprites, t: float, *, jump: bool) -> None:
        """Put the sprites where their points are, `t` of the way through the last spring step."""
        pool, tracks = sprites.sim.pool.data, self.sim.tracks.heap.rows
        dynamics.place_spring_sprites(pool, self.sets.rows, self.points.rows, tracks, t, jump)

    def put_points(self, entity: int, new: SpringPoints) -> None:
        """Write the rows of a component that was added or changed."""
        old, count, resets = self.instances.get(entity), len(new.points), reset_count(new)
        row = self.sets.row(entity).copy() if old else np.zeros((), dynamics.SPRING_SET)
        if old and len(old.homes) == count:
            first, is_switched_on = old.first, new.enabled and not old.enabled
            restart = old.component is not new or old.resets != resets or is_switched_on
        else:
            self.points.free(self.instances.pop(entity).first if old else 0)
            first, restart = self.points.allocate(count), True
        if old is None or old.homes is not new.points:
            axes_of(self.points.rows["home"])[first : first + count] = padded(new.points)
        group = SpriteGroup(new.effect, count, new.grid, first)
        if restart or old is None or old.sprites != group:
            self._stale[entity] = None
        self.sets.put(entity, (
            (first, count), self.sim.tracks.slot(entity), row["first_row"],
            new.spring_return, new.spring_bounce, new.damping,
            (1, 1, new.use_3d), new.enabled, restart or row["restart"],
        ))  # fmt: skip
        self.instances[entity] = SpringInstance(new, new.points, first, group, resets, new.enabled)

    def drop_points(self, entity: int) -> None:
        """Free the rows of a component that was removed."""
        self._stale[entity] = None
        self.points.free(self.instances.pop(entity).first)
        self.sets.drop(entity)

    def _put_attractor(self, entity: int, new: Attractor) -> None:
        own = (new.strength, new.radius, new.falloff_power, attractor_center(new, self.sim.dims))
        self.attractors.put(entity, (self.sim.tracks.slot(entity), *own, (0, 0, 0), 0))
