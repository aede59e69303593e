"""A shooter whose entities live in its own esper world: python shooter.py [EXPLOSION]

Arrows or WASD fly, and space fires. Effects are components on the game's entities, and end with
them. Backspace rewinds the last three seconds. It is written for esper 3.

The explosion is blast.toml, or another effect's file. Edit it while the game runs.
"""

import collections
import copy
import math
import random
import sys
from dataclasses import dataclass
from pathlib import Path

import esper
import pygame
from pygame import Vector2

import tuftfx as fx

HERE = Path(__file__).parent
SCREEN = pygame.Rect(0, 0, 800, 500)
GLOW, STREAK = fx.Sprite(blend="add"), fx.OrientedSprite(blend="add", stretch=2)

STARS = fx.Effect(
    life=22, speed=(40, 190), size=(1.5, 3.5), color=fx.between("#5a6fb0a0", "#ffffff"),
    look=fx.OrientedSprite(blend="add"), interactors=fx.KillZone, deflectors=(), layer="sky",
)  # fmt: skip
NEBULA = STARS.replace(
    life=70, speed=(16, 28), size=(220, 380), rotation=(0, 360), interactors=(),
    color=fx.choice("#5020903c", "#10508038", "#80205028"), look=fx.Sprite("smoke", blend="add"),
)  # fmt: skip
EXHAUST = fx.Effect(
    life=(0.15, 0.35), speed=(200, 300), spread=5, size=15, end_size=3, look=GLOW,
    color=fx.Gradient("#d0f4ffc0", "#30a0ffa0", "#4020e000"), deflectors=(), layer="behind",
)  # fmt: skip
FUMES = EXHAUST.replace(speed=(40, 90), size=12, color=fx.Gradient("#ffb060c0", "#ff205000"))
TRACER = fx.Effect(
    life=0.14, size=7, end_size=0, color="#b0ffe0", end_color="#20ff9000", deflectors=(),
    look=fx.Ribbon(through="emitter", blend="add"),
)  # fmt: skip
SPARKS = fx.Effect(
    life=(0.25, 0.9), speed=(90, 520), spread=55, drag=2.5, size=3.5, end_size=1, look=STREAK,
    color=fx.Gradient("#fff8d0", "#ffb030", "#ff301000"),
)  # fmt: skip
BLAST = fx.load_effect(sys.argv[1] if sys.argv[1:] else HERE / "blast.toml", watch=True)


@dataclass
class Body:
    """Anything that flies and collides. It is destroyed when its armour is gone."""

    position: Vector2
    velocity: Vector2
    outline: list
    color: str
    armour: int = 1


class Bullet:
    """Marks a body as one of the player's shots."""


@dataclass
class Raider:
    """Marks a body as an enemy, which weaves from this phase."""

    phase: float


@dataclass
class Pilot:
    """Marks a body as the player's ship. `reload` is the seconds until it can fire."""

    reload: float = 0
    score: int = 0


def spawn(role, body, *effects, tail=0):
    """Create one entity that holds both the game's components and tuftfx's."""
    follow = fx.Follow(lambda: body.position, offset=(tail, 0))
    return esper.create_entity(role, body, follow, *effects)


def explode(position, size=1):
    for _ in range(size):
        world.burst(BLAST, at=position)


def new_game():
    for entity, _ in esper.get_component(Body):
        esper.delete_entity(entity, immediate=True)
    hull = [(22, 0), (2, -6), (-14, -16), (-9, -5), (-13, 0), (-9, 5), (-14, 16), (2, 6)]
    body = Body(Vector2(130, SCREEN.centery), Vector2(), hull, "#7fdcff", armour=3)
    engine = fx.Emitter(EXHAUST, fx.Rate(260), direction=(-1, 0))
    spawn(Pilot(), body, engine, fx.SphereDeflector(30), tail=-12)  # sparks glance off the ship


class PilotSystem(esper.Processor):
    """Steers the ship by the keyboard, and fires."""

    def process(self, seconds):
        keys = pygame.key.get_pressed()
        across = (keys[pygame.K_RIGHT] | keys[pygame.K_d]) - (
            keys[pygame.K_LEFT] | keys[pygame.K_a]
        )
        down = (keys[pygame.K_DOWN] | keys[pygame.K_s]) - (keys[pygame.K_UP] | keys[pygame.K_w])
        for _, (pilot, body, engine) in esper.get_components(Pilot, Body, fx.Emitter):
            body.velocity = body.velocity.lerp(Vector2(across, down) * 340, min(12 * seconds, 1))
            body.position.x = pygame.math.clamp(body.position.x, 20, SCREEN.right - 20)
            body.position.y = pygame.math.clamp(body.position.y, 20, SCREEN.bottom - 20)
            engine.generators[0].per_second = 260 + 170 * across
            pilot.reload -= seconds
            if keys[pygame.K_SPACE] and pilot.reload <= 0:
                pilot.reload, muzzle = 0.13, body.position + Vector2(24, 0)
                bolt = Body(muzzle, Vector2(900, 0), [(9, 0), (0, -2), (-6, 0), (0, 2)], "white")
                spawn(Bullet(), bolt, fx.Emitter(TRACER, fx.Rate(120)), tail=18)
                world.burst(EXHAUST, 5, at=muzzle, toward=(1, 0))


class RaiderSystem(esper.Processor):
    """Spawns raiders, faster as the score rises, and steers them."""

    def process(self, seconds):
        score = sum(pilot.score for _, pilot in esper.get_component(Pilot))
        if random.random() < seconds * (1.5 + score / 15):
            start = Vector2(SCREEN.right + 25, random.uniform(70, SCREEN.bottom - 70))
            hull = [(-18, 0), (-2, -8), (-8, -17), (14, -11), (8, 0), (14, 11), (-8, 17), (-2, 8)]
            body = Body(start, Vector2(-random.uniform(110, 210), 0), hull, "#ff5a7a", armour=2)
            spawn(Raider(random.uniform(0, 7)), body, fx.Emitter(FUMES, fx.Rate(90)), tail=10)
        for _, (raider, body) in esper.get_components(Raider, Body):
            body.velocity.y = 90 * math.sin(raider.phase + body.position.x / 70)


class CollisionSystem(esper.Processor):
    """Moves every body, deals damage, and removes what is destroyed or far off screen."""

    def process(self, seconds):
        pilots, bullets = esper.get_components(Pilot, Body), esper.get_components(Bullet, Body)
        for _, body in esper.get_component(Body):
            body.position += body.velocity * seconds
        for _, (_, raider) in esper.get_components(Raider, Body):
            for _, (role, other) in bullets + pilots:
                is_near = other.position.distance_to(raider.position) < 26
                if is_near and raider.armour > 0 and other.armour > 0:
                    raider.armour -= 1 if isinstance(role, Bullet) else 2
                    other.armour -= 1
                    world.burst(SPARKS, 14, at=other.position, toward=(-1, 0))
            if raider.armour <= 0:
                explode(raider.position)
                for _, (pilot, _) in pilots:
                    pilot.score += 1
        for entity, body in esper.get_component(Body):
            if body.armour <= 0 or not SCREEN.inflate(120, 400).collidepoint(body.position):
                if esper.has_component(entity, Pilot):
                    explode(body.position, size=3)
                esper.delete_entity(entity)


def save_frame():
    """Add this frame to the history, for `rewind`.

    A snapshot brings back entities and effects, but the game must save the fields of its own
    components.
    """
    own = [part for kind in (Body, Pilot) for _, part in esper.get_component(kind)]
    history.append((world.snapshot(), [(part, copy.deepcopy(vars(part))) for part in own]))


def rewind():
    snapshot, own = history.pop()
    for part, fields in own:
        vars(part).update(fields)
    world.restore(snapshot)


def draw():
    screen.fill("#070714")
    world.draw(screen, layer="sky")
    world.draw(screen, layer="behind")
    for _, body in esper.get_component(Body):
        tilt = body.velocity.y * math.copysign(0.04, body.outline[0][0])  # the nose leads
        corners = [body.position + Vector2(corner).rotate(tilt) for corner in body.outline]
        pygame.draw.polygon(screen, pygame.Color(body.color).lerp("#070714", 0.65), corners)
        pygame.draw.aalines(screen, body.color, True, corners)
    world.draw(screen, layer="default")
    status = "Enter starts again     Backspace rewinds"
    for _, (pilot, body) in esper.get_components(Pilot, Body):
        status = f"Score {pilot.score}     Hull {body.armour}"
    screen.blit(font.render(status, True, "#d8e4ff"), (16, 14))
    keys = "Arrows fly     Space fires     Backspace rewinds"
    screen.blit(font.render(keys, True, "#56608c"), (16, SCREEN.bottom - 30))


pygame.font.init()
pygame.display.set_caption("tuftfx shooter")
screen, clock, font = (
    pygame.display.set_mode(SCREEN.size),
    pygame.time.Clock(),
    pygame.font.Font(None, 24),
)
history = collections.deque(maxlen=180)

world = fx.World(esper_world="default")
for processor in (PilotSystem(), RaiderSystem(), CollisionSystem(), fx.WorldProcessor(world)):
    esper.add_processor(processor)
esper.create_entity(fx.KillZone(SCREEN.inflate(500, 400), outside=True))
for effect, rate in ((NEBULA, 0.25), (STARS, 24)):
    edge = pygame.Rect(SCREEN.right + 200, 0, 1, SCREEN.height)
    esper.create_entity(
        fx.Emitter(effect, fx.Rate(rate), shape=edge, direction=(-1, 0), prewarm=effect.life)
    )
new_game()

while True:
    for event in pygame.event.get():
        if event.type == pygame.QUIT:
            sys.exit()
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_RETURN:
            new_game()
    seconds = min(clock.tick(60) / 1000, 0.05)
    if not pygame.key.get_pressed()[pygame.K_BACKSPACE]:
        esper.process(seconds)
        save_frame()
    elif history:
        rewind()
    draw()
    pygame.display.flip()
