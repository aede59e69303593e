"""Valid calls of the whole public API, chosen at random, for tests that make them in any order.

A *change* looks at one world to choose its arguments, and returns a function that makes the call in
any world with the same history. A *read* makes a call that must change nothing.
"""

import contextlib
import dataclasses
import functools
import warnings
from copy import deepcopy
from random import Random

import esper
import numpy as np
import pygame

import tuftfx as fx
from support.busy_world import EFFECTS, SPLASH, Wrap, scenery

CHANGES, HOST_CHANGES, READS = [], [], []
MAX_ENTITY = 30


def listed_in(calls):
    return lambda call: calls.append(call) or call


@functools.cache
def composites(dims):
    def part(nth, generator, **fields):
        return fx.Emitter(EFFECTS[nth], generator, offset=(nth, 4, 0)[:dims], **fields)

    shot, stream = fx.Bursts((0, 3)), fx.Rate(90)
    pieces = fx.ImageShape(np.ones((2, 3), bool))
    return [
        fx.Composite(part(0, shot), part(1, stream, delay=0.02), duration=0.1, loop=True),
        fx.Composite(part(3, shot, delay=0.05, shape=pieces), remove_when_finished=True, seed=2),
        fx.Composite(part(2, stream, space="local", duration=0.2), part(0, shot), prewarm=0.05),
    ]


@functools.cache
def examples(dims):
    """Components of every type, to copy. Those of one type differ, and lend each other values."""

    def at(x, y):
        return (x, y, 0)[:dims]

    row = [at(x, 70) for x in range(10, 110, 20)]
    tiles = fx.TileDeflector(["", "#  ##", "#####"], size=20, offset=(0, 30))
    points = fx.PointsShape(row[:3], order="in_turn")
    return [
        *(component for entity in scenery(dims) for component in entity),
        fx.Transform(at(30, 40), rotation=40, scale=2),
        fx.Gravity(-50, group="air"),
        fx.Pusher(20),
        fx.SphereDeflector(20, friction=0.2),
        fx.SpringPoints(row, damping=0.5, enabled=False),
        fx.spawn(row, bursts=[(0, 4)], lifetime=0.2, order="in_turn", capacity=9),
        fx.Emitter(EFFECTS[0], fx.Rate(200), space="local", shape=fx.DiscShape(9)),
        fx.Emitter(EFFECTS[1], fx.EvenRing(life=0.2), capacity=9, shape=points, prewarm=0.1),
        fx.Emitter(EFFECTS[2], fx.PerDistance(0.5), capacity=fx.ParticleSet(20), enabled=False),
        fx.Emitter(EFFECTS[3], fx.Bursts((0, 3)), duration=0.05, remove_when_finished=True),
        fx.Emitter(EFFECTS[4], fx.Periodic(0.03, count=2), duration=0.1, loop=True, seed=4),
        *composites(dims),
        tiles,
        fx.GrassPatch(row, height=20, force=np.full((len(row), dims), 9.0), seed=3),
        fx.GrassPatch(row[:2], height=(9, 30), tension=20, velocity=at(30, 0), curl=30),
        *([fx.GrassPatch(tiles, density=0.2, height=15)] if dims == 2 else []),
    ]


class Chooser(Random):
    """Random choices that keep to a few types of component, so that calls meet the same ones."""

    def __init__(self, seed, dims):
        super().__init__(seed)
        self.dims = dims
        # Emitters and grass have the most state, so one of them is always among the types.
        kinds = {self.choice([fx.Emitter, fx.GrassPatch]), fx.Transform}
        kinds.update(type(component) for component in self.sample(examples(dims), 3))
        self.examples = [component for component in examples(dims) if type(component) in kinds]

    def place(self):
        return tuple(self.uniform(10, 90) for _ in range(self.dims))

    def example(self):
        return self.choice(self.examples)

    def holder(self, world, kind=object):
        """An entity that has a component of a type."""
        if entities := holders(world, kind):
            return self.choice(entities)
        raise NoHolderError

    def change(self, world, changes):
        """One of the changes that this world has the entities for."""
        while True:
            with contextlib.suppress(NoHolderError):
                return self.choice(changes)(world, self)


class NoHolderError(Exception):
    """No entity has the component that a change needs."""


def holders(world, kind):
    """The entities that have a component of a type."""
    return [e for e in range(1, MAX_ENTITY) if e in world and has(world, e, kind)]


def has(world, entity, kind):
    try:
        world.get(entity, kind)
    except KeyError:
        return False
    return True


def pick_field(world, random):
    """An entity, one of its types, a field of that, and another example's value for the field."""
    example = random.example()
    kind = type(example)
    entity = random.holder(world, kind)
    held, names = world.get(entity, kind), [field.name for field in dataclasses.fields(kind)]
    differing = [n for n in names if repr(getattr(held, n)) != repr(getattr(example, n))]
    name = random.choice(differing or names)
    return entity, kind, name, getattr(example, name)


def try_assign(component, name, value):
    """Assign, and return the error if the value does not go with the other fields."""
    try:
        setattr(component, name, value)
    except (TypeError, ValueError) as error:
        return str(error)
    return None


@listed_in(CHANGES)
def add(world, random):
    by_type = {type(example): example for example in random.choices(random.examples, k=3)}
    return lambda w: w.add(*deepcopy(by_type).values())


@listed_in(CHANGES)
def set_component(world, random):
    entity, example = random.holder(world), random.example()
    return lambda w: w.set(entity, deepcopy(example))


@listed_in(CHANGES)
def set_again(world, random):
    kind = type(random.example())
    entity = random.holder(world, kind)
    return lambda w: w.set(entity, w.get(entity, kind))


@listed_in(CHANGES)
def remove(world, random):
    kind = random.choice([None, type(random.example())])
    entity = random.holder(world, kind or object)
    return lambda w: w.remove(entity, kind)


@listed_in(CHANGES)
def assign(world, random):
    entity, kind, name, value = pick_field(world, random)
    return lambda w: try_assign(w.get(entity, kind), name, deepcopy(value))


@listed_in(CHANGES)
def assign_and_put_back(world, random):
    entity, kind, name, value = pick_field(world, random)

    def change(w):
        component = w.get(entity, kind)
        before = getattr(component, name)
        refusal = try_assign(component, name, deepcopy(value))
        if w is world:
            for read in READS:
                read(world, random)
        return refusal, try_assign(component, name, before)

    return change


@listed_in(CHANGES)
def move(world, random):
    entity, to = random.holder(world, fx.Transform), random.place()
    return lambda w: try_assign(w.get(entity, fx.Transform), "position", to)


@listed_in(CHANGES)
def rescale(world, random):
    entity, flip = random.holder(world, fx.Transform), (-1, 1, 1)[: world.dims]
    scale = random.choice([0, 0.3, 1, flip])
    return lambda w: try_assign(w.get(entity, fx.Transform), "scale", scale)


@listed_in(CHANGES)
def teleport(world, random):
    entity, to = random.holder(world), random.choice([None, random.place()])
    return lambda w: w.teleport(entity, to)


@listed_in(CHANGES)
def restart(world, random):
    kind, method = random.choice(
        [(fx.Emitter, "restart"), (fx.Composite, "restart"), (fx.SpringPoints, "reset")]
    )
    entity = random.holder(world, kind)
    return lambda w: getattr(w.get(entity, kind), method)()


@listed_in(CHANGES)
def dig(world, random):
    entity = random.holder(world, fx.TileDeflector)
    cell, solid = (random.randrange(4), random.randrange(6)), random.random() < 0.5
    return lambda w: w.get(entity, fx.TileDeflector).__setitem__(cell, solid)


@listed_in(CHANGES)
def burst(world, random):
    effect, at, count = random.choice(EFFECTS), random.place(), random.choice([3, 40, 1100])
    options = random.choice([{}, {"color": "red"}, {"shape": fx.DiscShape(9), "toward": at}])
    options["flip_x"] = count == 40
    return lambda w: w.burst(effect, (1, count), at=at, **options)


@listed_in(CHANGES)
def burst_a_composite(world, random):
    composite, at = random.choice(composites(world.dims)), random.place()
    count, toward = random.choice([None, 9]), random.choice([None, at])
    return lambda w: w.burst(composite, count, at=at, toward=toward, flip_x=count is None)


@listed_in(CHANGES)
def change_a_part(world, random):
    entity, enabled = random.holder(world, fx.Composite), random.random() < 0.5
    return lambda w: setattr(w.get(entity, fx.Composite)[-1], "enabled", enabled)


@listed_in(CHANGES)
def edit(world, random):
    effect, jump = random.choice([None, *EFFECTS]), random.random() < 0.5

    def change(w):
        with w.edit(effect, teleport=jump) as p:
            p.position += 3
            p.size *= 1.5
            p.turn[::2], p.sway[1::2], p.drift_y[::3] = 90, 2, -5
            p.kill(p.id % 3 == 0)

    return change


@listed_in(CHANGES)
def mow(world, random):
    entity = random.holder(world, fx.GrassPatch)
    count = len(world.grass(entity))
    blades, at = random.sample(range(count), random.randint(0, count)), random.place()
    call = random.choice(
        [
            lambda grass: grass.cut(blades).tobytes(),
            lambda grass: grass.remove(blades),
            lambda grass: grass.grow(0.3),
            lambda grass: grass.plant([at]),
        ]
    )
    return lambda w: call(w.grass(entity))


@listed_in(CHANGES)
def load_each_blade(world, random):
    entity = random.holder(world, fx.GrassPatch)
    name = random.choice(["force", "velocity"])
    loads = np.full((len(world.grass(entity)), world.dims), random.uniform(-9, 9))
    return lambda w: try_assign(w.get(entity, fx.GrassPatch), name, loads)


@listed_in(CHANGES)
def limit_grass(world, random):
    at, size = random.place(), random.choice([1, 30, 500])
    corners = at, tuple(axis + size for axis in at)
    region = random.choice([None, corners, pygame.Rect(at[:2], (size, size))])
    return lambda w: setattr(w, "grass_region", region)


@listed_in(CHANGES)
def clear(world, random):
    effect = random.choice([None, None, *EFFECTS, *composites(world.dims)])
    return lambda w: w.clear(effect)


@listed_in(CHANGES)
def scale_time(world, random):
    scale = random.choice([0, 0.3, 1, 2])
    return lambda w: setattr(w, "time_scale", scale)


def pass_time(world, random):
    seconds, steps = random.uniform(0, 0.1), random.randrange(5)
    calls = [lambda w: w.update(seconds), lambda w: w.step(steps), lambda w: w.prewarm(seconds)]
    return random.choice(calls)


CHANGES += [pass_time] * 4


class GameSystem(Wrap):
    """Edits particles, and changes an entity through esper."""

    def process(self, world):
        super().process(world)
        for entity, _ in esper.get_component(fx.Pusher):
            esper.add_component(entity, fx.Atmosphere(0.1))


@listed_in(HOST_CHANGES)
def toggle_system(world, random):
    if "GameSystem" in world.stats.times:
        return lambda w: w.remove_system(GameSystem)
    before = random.choice(list(world.stats.times))
    return lambda w: w.add_system(GameSystem(), before=before)


@dataclasses.dataclass(frozen=True)
class Splash:
    """A handler that makes a burst. Two for one world are equal, so one can remove the other."""

    world: fx.World

    def __call__(self, event):
        self.world.burst(SPLASH, 2)


@listed_in(HOST_CHANGES)
def toggle_handler(world, random):
    name, is_on = random.choice(["started", "finished", "wet"]), random.random() < 0.7
    return lambda w: w.set_handler(name, Splash(w)) if is_on else w.remove_handler(name, Splash(w))


@listed_in(CHANGES)
def follow(world, random):
    entity, at = random.holder(world), random.place()

    def target(w):
        return lambda: (at[0] + 90 * w.time, *at[1:])

    return lambda w: w.set(entity, fx.Follow(target(w)))


@listed_in(READS)
def read_particles(world, random):
    assert len(world.particles()) == world.stats.alive
    return world.particles(random.choice(EFFECTS)), world.hits(), world.events(), world.digest()


@listed_in(READS)
def read_entities(world, random):
    for entity in holders(world, fx.SpringPoints):
        world.points(entity)
    for entity in holders(world, fx.Attractor):
        world.guide(entity)
    for entity in holders(world, fx.GrassPatch):
        grass = world.grass(entity)
        assert len(world.blades(entity)) == len(grass)
        grass.near(random.place(), 20)
        for name, member in vars(type(grass)).items():
            if isinstance(member, property):
                assert len(getattr(grass, name)) == len(grass)


@listed_in(READS)
def draw(world, random):
    camera = fx.Camera3D((60, 50, 99), (60, 50, 0)) if world.dims == 3 else None
    picture = pygame.Surface((128, 96))
    world.draw(picture, camera=camera, debug=random.random() < 0.3)
    return pygame.image.tobytes(picture, "RGB")


@listed_in(READS)
def preload(world, random):
    world.preload(random.choice(EFFECTS), deepcopy(random.example()))


@listed_in(READS)
def save_and_restore_at_once(world, random):
    world.restore(world.snapshot())


@listed_in(READS)
def make_a_bad_call(world, random):
    call = random.choice(
        [
            lambda: world.add(fx.Gravity(9), fx.Gravity(9)),
            lambda: world.burst(EFFECTS[0], 9, life=-1),
            lambda: world.remove(MAX_ENTITY * 9),
            lambda: world.teleport(1, "there"),
            lambda: world.update(-1),
        ]
    )
    try:
        call()
    except (TypeError, ValueError, KeyError):
        return
    raise AssertionError("a bad call was taken")


def quietly(call, *arguments):
    """Make a call without its warnings of likely mistakes, which random entities are full of."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return call(*arguments)
