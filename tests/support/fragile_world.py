"""A small world that has everything which takes several statements to change."""

import esper
import numpy as np
import pygame

import tuftfx as fx
from support.wholeness import assert_usable, assert_whole

SPARK = fx.Effect(life=0.06, jitter=60, look=fx.Ribbon())
SHELL = fx.Effect(
    life=(0.03, 0.08),
    jitter=400,
    message="hit",
    on_death=fx.Child(SPARK, 2),
    on_hit=fx.Child(SPARK, 1),
    attached=fx.Emitter(SPARK, fx.PerDistance(0.1)),
)
MARKED = fx.Effect(life=0.2, jitter=900, size=fx.driven("burst_position"))
BRIEF = fx.Effect(life=0.02)
PUFF = fx.Effect(life=0.05, size=(1, 2))
WALL = 12
WOUND_UP = 508  # so that the next steps give back unused columns


class Meddler(esper.Processor):
    """A game's system that makes the calls it is left, hides their errors, and goes on."""

    def __init__(self):
        self.calls = []

    def process(self, world):
        while self.calls:
            try:
                self.calls.pop()()
            except BaseException:
                continue


class FragileWorld:
    """Its next two steps prewarm, compact, sort, repack paths, release columns and finish emitters.

    With `is_fused` it leaves out what rules out the fused path, and the deflectors too.
    """

    def __init__(self, *, is_fused=False):
        world = self.world = fx.World(seed=3)
        self.is_fused, self.heard = is_fused, []
        world._sim.set_tick(WOUND_UP)
        world.add(fx.Gravity(200))
        if not is_fused:
            world.add(fx.BoxDeflector(2 * WALL))
            self.ball = world.add(
                fx.Transform((5, 5)), fx.SphereDeflector(1), fx.Magnet(9, radius=3)
            )
        self.shared = fx.ParticleSet(5)
        self.group = pygame.sprite.Group()
        self.sprite = pygame.sprite.Sprite(self.group)
        self.sprite.rect = pygame.Rect(0, 0, 2, 2)
        space = "world" if is_fused else "local"
        rate = fx.Emitter(PUFF, fx.Rate(200), capacity=self.shared, space=space)
        self.follower = world.add(fx.Follow(self.sprite), rate)
        ring = fx.Emitter(PUFF, fx.EvenRing(life=0.05), capacity=self.shared)
        self.ring = world.add(fx.Transform((1, 1)), ring)
        world.add(fx.Emitter(SHELL, fx.Rate(150)))
        self.points = world.add(fx.spawn([(0, 0), (2, 2)], rate=90, per_meter=1, lifetime=0.04))
        self.springs = world.add(fx.SpringPoints([(0, 0), (5, 0)]), fx.Attractor(radius=9))
        self.lawn = world.add(fx.GrassPatch([(3, 8), (4.5, 8), (7, 8)], height=4))
        world.remove(world.add(fx.Emitter(fx.Effect(drag=(1, 2)), fx.Rate(1))))
        self.one_shots = [self._one_shot(fx.Effect(life=0.06))]
        for name in ("started", "finished", "hit"):
            world.set_handler(name, self.heard.append)
        self.meddlers = {name: Meddler() for name in ("Transforms", "Deflectors")}
        for name, meddler in self.meddlers.items():
            world.add_system(meddler, after=name)
        world.burst(MARKED, 12)
        world.step(2)
        world.burst(BRIEF.replace(life=0.01), 150)
        world.step()
        self.sprite.rect.x += 1
        self.one_shots += [self._one_shot(BRIEF), self._one_shot(PUFF, prewarm=0.03)]
        self.marked, self.snapshot = _traits(world.particles(MARKED)), world.snapshot()
        self._heard_before, self._systems = list(self.heard), list(world._scheduler.order.systems)

    def _one_shot(self, effect, **fields):
        emitter = fx.Emitter(effect, fx.Bursts((0, 3)), remove_when_finished=True, **fields)
        return self.world.add(emitter)

    def rewind(self):
        """Go back to how it was made, which is much quicker than making another."""
        self.world.restore(self.snapshot)
        self.heard[:] = self._heard_before
        self.group.add(self.sprite)
        for meddler in self.meddlers.values():
            meddler.calls.clear()
        for system in set(self.world._scheduler.order.systems) - set(self._systems):
            self.world.remove_system(system)

    def check(self, *, may_lose_particles=False):
        """Assert what must hold after an exception, and then run until the one-shots have gone."""
        world = self.world
        assert_whole(world)
        marked = world.particles(MARKED)
        assert _traits(marked) == self.marked or (may_lose_particles and not len(marked))
        assert self.is_fused or (np.abs(marked.position) < WALL).all()
        world.step(5)
        for entity in self.one_shots:
            told = [event.kind for event in self.heard if event.entity == entity]
            assert (told, entity in world) == (["started", "finished"], False)

    def check_to_the_end(self):
        """After `check`, assert that it rolls back, draws, and empties when its entities go."""
        world = self.world
        assert_usable(world)
        for entity in list(world._sim.entities.components):
            world.remove(entity)
        world.step(12)
        assert_whole(world)
        assert world.stats.alive == 0


def _traits(particles):
    """Columns that no step changes, so that a row made of several particles shows."""
    columns = (particles.id, particles.size, particles.burst_position, particles.life)
    return np.column_stack(columns).tolist()
