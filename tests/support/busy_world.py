"""A world with every feature in use, and a game that keeps changing it."""

import esper
import numpy as np
import pygame

import tuftfx as fx
from support import cube

SPLASH = fx.Effect(life=0.2, speed=(20, 60), spread=50, size=2, look=fx.Line())
STREAK = fx.Effect(life=0.3, size=3, end_size=0, look=fx.Ribbon(through="emitter"))
EFFECTS = [
    fx.Effect(life=(0.3, 1), jitter=120, size=fx.Curve(2, 6, 0), color=fx.Gradient("red", "blue")),
    fx.Effect(life=0.8, jitter=150, contact="die", on_hit=fx.Child(SPLASH, (1, 3)), message="wet"),
    fx.Effect(life=0.9, jitter=150, contact="stick", spin=90, size=4, look=fx.Sprite("star")),
    fx.Effect(life=0.5, jitter=90, attached=fx.Emitter(STREAK, fx.PerDistance(0.2))),
    fx.Effect(life=0.4, jitter=90, drag=2, look=fx.Ribbon(), on_death=fx.Child(SPLASH, 2)),
    fx.Effect(
        life=0.6, speed=70, size=3, look=fx.OrientedSprite(), interactors=[fx.Gravity, "air"]
    ),
    fx.Effect(life=0.6, jitter=40, size=5, look=fx.Object(["ring", "star"]), layer=2),
]


class Swirl(fx.Formula):
    rate: float = 1

    def velocity(self, p, site, dt):
        return p.velocity + fx.Vec(-p.local.y, p.local.x, 0) * (self.rate * dt * p.random)


class Wrap(esper.Processor):
    def process(self, world):
        with world.edit(EFFECTS[0], teleport=True) as p:
            p.position %= 120
            p.weight *= 0.9
            p.kill(p.id % 17 == 0)


def scenery(dims):
    def at(x, y):
        return (x, y, 0)[:dims]

    lawn = fx.CurveShape([at(10, 80), at(110, 70)])
    parts = [fx.Emitter(SPLASH, fx.Bursts((0, 1)), delay=d, offset=at(0, -20)) for d in (0, 0.1)]
    return [
        (fx.Gravity(200), fx.Atmosphere(0.3), fx.GlobalWind(30, gusts=0.5, group="air")),
        (fx.Transform(at(60, 40)), fx.Magnet(0.02, radius=30), fx.Vortex(90, radius=20), Swirl()),
        (fx.Turbulence(80, size=25), fx.LocalWind(50, radius=30), fx.DisruptionBox(2, size=60)),
        (fx.MutationBox(5, size=90, to_size=4, to_color="green", to_texture="ring"),),
        (fx.Tunnel(40, radius=5, length=30, absorption_radius=20), fx.KillZone(900, outside=True)),
        (fx.Transform(at(0, 90)), fx.InfinitePlaneDeflector(friction=0.4)),
        (
            fx.Transform(at(90, 60)),
            fx.SphereDeflector(9),
            fx.PlaneDeflector(30),
            fx.BoxDeflector(7),
        ),
        (fx.Transform(at(20, 70)), fx.CylinderDeflector(6), fx.TileDeflector(["# #"], size=9)),
        (fx.MeshDeflector(*cube(12)) if dims == 3 else fx.MeshDeflector([(0, 30), (30, 45)]),),
        (fx.SpringPoints([at(x, y) for y in (9, 19) for x in (50, 60, 70)], grid=(3, 2)),),
        (fx.Transform(at(55, 12)), fx.Attractor(strength=1, radius=40)),
        (fx.spawn([at(9, 9), at(30, 9)], rate=40, per_meter=1, lifetime=0.4, size=2, stream="a"),),
        (fx.Transform(at(70, 66)), fx.Pusher(8), fx.Composite(*parts, duration=0.2, loop=True)),
        (fx.GrassPatch(lawn, density=1, height=(9, 25), break_angle=30, grabbing=True),),
    ]


class Game:
    """What it does in a frame depends only on the frame's number and on the world."""

    def __init__(self, dims=2, **options):
        self.world = world = fx.World(dims=dims, seed=5, **options)
        self.dims, self.frame = dims, 0
        self.ship = (pygame.Vector2 if dims == 2 else pygame.Vector3)()
        self.fixed = [world.add(*components) for components in scenery(dims)]
        world.add(fx.Follow(self.ship), fx.Emitter(EFFECTS[0], fx.Rate(90), space="local"))
        world.add_system(Wrap(), after="Motion")
        world.set_handler("wet", lambda event: world.burst(SPLASH, 1, color="cyan"))

    def play(self, frames):
        """Returns all that can be seen of each frame."""
        seen = []
        for _ in range(frames):
            self._act(np.random.default_rng(self.frame))
            self.frame += 1
            world, picture = self.world, pygame.Surface((128, 96))
            world.draw(
                picture, camera=fx.Camera3D((60, 50, 99), (60, 50, 0)) if self.dims == 3 else None
            )
            stats, hits = world.stats, world.hits().position.tobytes()
            pixels = pygame.image.tobytes(picture, "RGB")
            seen.append((world.digest(), stats.born, stats.dropped, world.events(), hits, pixels))
        return seen

    def _act(self, random):
        world, place = self.world, random.uniform(10, 80, self.dims)
        effect = EFFECTS[random.integers(len(EFFECTS))]
        self.ship.update(*random.uniform(40, 60, self.dims))
        world.burst(effect, (1, 5), at=place, color=random.integers(0, 255, 3).tolist())
        generator = [
            fx.Rate(fx.Curve({0: 90, 0.2: 0})), fx.Periodic((0.02, 0.1), count=(1, 3)),
            fx.Bursts((0.05, 6)), fx.EvenRing(life=0.3),
        ][self.frame % 4]  # fmt: skip
        emitter = fx.Emitter(
            effect, generator, shape=fx.DiscShape(4), capacity=fx.ParticleSet(8), duration=0.2,
            prewarm=0.1 * (self.frame % 5 == 0), remove_when_finished=self.frame % 2,
        )  # fmt: skip
        newest = world.add(fx.Transform(place), emitter)
        if (older := newest - 9) > self.fixed[-1] + 1 and older in world:
            [
                lambda: world.remove(older),
                lambda: world.teleport(older, place),
                lambda: world.get(older, fx.Emitter).restart(),
                lambda: world.set(older, fx.SphereDeflector(3)),
            ][random.integers(4)]()
        self._meddle(random, place)
        world.time_scale = random.choice([0.5, 1, 2])
        world.update(random.uniform(0, 0.03))

    def _meddle(self, random, place):
        get, fixed, grass = self.world.get, self.fixed, self.world.grass(self.fixed[13])
        [
            lambda: setattr(get(fixed[1], Swirl), "rate", random.uniform(-9, 9)),
            lambda: setattr(
                get(fixed[3], fx.MutationBox), "to_texture", random.integers(2, 255, (3, 3, 4))
            ),
            lambda: setattr(get(fixed[6], fx.Transform), "position", place),
            lambda: get(fixed[7], fx.TileDeflector).__setitem__((1, random.integers(9)), True),
            lambda: get(fixed[9], fx.SpringPoints).reset(),
            lambda: setattr(get(fixed[11], fx.spawn), "points", [place, place + 9]),
            lambda: setattr(get(fixed[-1] + 1, fx.Emitter).generators[0], "per_second", place[0]),
            lambda: setattr(get(fixed[12], fx.Transform), "position", place),
            lambda: grass.cut(grass.near(place, 20)),
            lambda: grass.plant([place]),
            lambda: grass.remove(self.frame % 50),
        ][self.frame % 11]()
