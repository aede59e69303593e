"""One frame of what most games run: many small effects on moving things, updated and drawn."""

import math
import random
import tracemalloc
from collections import deque

import numpy as np
import pygame
from harness import Contender, measure, report, verdict

import tuftfx as fx

SIZE, TILE, DT = (640, 360), 20, 1 / 60
EFFECTS, EMITTERS, BURSTS, BURST_SIZE, RATE = 20, 50, 3, 4, 12.3
LIFE, WIDTH, GRAVITY, WIND, BOUNCE = (0.5, 1.0), (2, 6), 300, 30, 0.5
LOOP = 240
"""Frames, after which the emitters' paths and the bursts' positions come round again."""

CELLS = [
    [
        row == 17 or column in (0, 31) or (row in (8, 13) and column % 9 in (3, 4, 5))
        for column in range(32)
    ]
    for row in range(18)
]
COLORS = [tuple(pygame.Color.from_hsva(18 * nth, 70, 100, 100))[:3] for nth in range(EFFECTS)]
SPEEDS = [(30 + 2 * nth, 90 + 4 * nth) for nth in range(EFFECTS)]


def _orbit(nth, frame):
    angle = 2 * math.pi * frame / LOOP * (1 + nth % 3) + nth
    x, y = 60 + nth * 53 % 520, (70, 110, 220)[nth % 3]
    return x + 30 * math.cos(angle), y + 25 * math.sin(angle)


PATHS = [[_orbit(nth, frame) for nth in range(EMITTERS)] for frame in range(LOOP)]
BURSTS_BY_FRAME = [
    [
        ((BURSTS * frame + nth) % EFFECTS, positions[(frame + 17 * nth) % EMITTERS])
        for nth in range(BURSTS)
    ]
    for frame, positions in enumerate(PATHS)
]


class WithTuftfx:
    """The game's frame, written with tuftfx."""

    def __init__(self, screen):
        self.screen, self.frames, self.world = screen, 0, fx.World()
        self.effects = [
            fx.Effect(life=LIFE, speed=speed, spread=180, size=WIDTH, color=color, bounce=BOUNCE,
                      end_color=(*color, 64), look=fx.Sprite("disc"))
            for color, speed in zip(COLORS, SPEEDS, strict=True)
        ]  # fmt: skip
        self.world.add(fx.Gravity(GRAVITY), fx.GlobalWind(WIND), fx.TileDeflector(CELLS, size=TILE))
        self.transforms = [fx.Transform(position) for position in PATHS[-1]]
        for nth, transform in enumerate(self.transforms):
            self.world.add(transform, fx.Emitter(self.effects[nth % EFFECTS], fx.Rate(RATE)))

    def frame(self):
        world, loop_frame = self.world, self.frames % LOOP
        self.frames += 1
        for transform, position in zip(self.transforms, PATHS[loop_frame], strict=True):
            transform.position = position
        for effect, position in BURSTS_BY_FRAME[loop_frame]:
            world.burst(self.effects[effect], BURST_SIZE, at=position)
        world.update(DT)
        world.draw(self.screen)

    def alive(self):
        return self.world.stats.alive


class WithLists:
    """The baseline: the same frame in plain Python, with a list of tuples.

    A particle tests only the tile that it lands in, and fades by a table.
    """

    def __init__(self, screen):
        self.screen, self.frames, self.particles = screen, 0, []
        self.owed = [nth / EMITTERS for nth in range(EMITTERS)]
        self.random = random.Random(0).random
        self.fades = [
            [pygame.Color(color).lerp("black", 0.75 * shade / 32) for shade in range(32)]
            for color in COLORS
        ]
        self.solid = {(x, y) for y, row in enumerate(CELLS) for x, cell in enumerate(row) if cell}

    def emit(self, effect, position):
        rand, (slow, fast) = self.random, SPEEDS[effect]
        angle, speed = rand() * math.tau, slow + rand() * (fast - slow)
        ageing = 32 * DT / (LIFE[0] + rand() * (LIFE[1] - LIFE[0]))
        radius = (WIDTH[0] + rand() * (WIDTH[1] - WIDTH[0])) / 2 + 0.5  # pygame rounds it down
        velocity = math.cos(angle) * speed * DT, math.sin(angle) * speed * DT
        self.particles.append((*position, *velocity, 0.0, ageing, radius, self.fades[effect]))

    def frame(self):
        loop_frame, owed = self.frames % LOOP, self.owed
        self.frames += 1
        for nth, position in enumerate(PATHS[loop_frame]):
            owed[nth] += RATE * DT
            if owed[nth] >= 1:
                owed[nth] -= 1
                self.emit(nth % EFFECTS, position)
        for effect, position in BURSTS_BY_FRAME[loop_frame]:
            for _ in range(BURST_SIZE):
                self.emit(effect, position)

        screen, circle, solid, survivors = self.screen, pygame.draw.circle, self.solid, []
        blown, fallen, tile = WIND * DT * DT, GRAVITY * DT * DT, TILE
        for x, y, vx, vy, age, ageing, radius, fade in self.particles:
            age += ageing
            if age < 32:
                vx += blown
                vy += fallen
                if ((x + vx) // tile, (y + vy) // tile) not in solid:
                    x += vx
                    y += vy
                elif ((x + vx) // tile, y // tile) in solid:
                    vx *= -BOUNCE
                else:
                    vy *= -BOUNCE
                circle(screen, fade[int(age)], (x, y), radius)
                survivors.append((x, y, vx, vy, age, ageing, radius, fade))
        self.particles = survivors

    def alive(self):
        return len(self.particles)


def _contender(name, kind):
    game = kind(pygame.Surface(SIZE, depth=32))
    for _ in range(LOOP):
        game.frame()
    return game, Contender(name, game.frame, game.alive, lambda: game.screen.fill(0))


def _pixels_lit(game):
    return np.count_nonzero(pygame.surfarray.array3d(game.screen).max(axis=2) > 48)


def small_game():
    """The game's frame beside plain Python, and the cost of an empty world."""
    ours, tuftfx = _contender("tuftfx", WithTuftfx)
    theirs, lists = _contender("lists and pygame.draw.circle", WithLists)
    empty = fx.World()
    idle = Contender("an empty world", lambda: (empty.update(DT), empty.draw(ours.screen)), int)
    measure([idle, tuftfx, lists], 12 * LOOP)
    title = "Small game: 20 effects, 50 moving emitters, 3 bursts, a tile map; update and draw"
    report(title, [tuftfx, lists], items=1000, work_name="alive", tolerance=0.05)
    lit = [_pixels_lit(game) for game in (ours, theirs)]
    print(f"  Pixels lit: {lit[0]:,} and {lit[1]:,}. An empty world takes {idle.mean * 1e6:.1f} us")
    if not 0.75 < lit[0] / lit[1] < 1.33:
        raise SystemExit("the two did not draw as much as each other")
    verdict("Faster than lists", lists.mean / tuftfx.mean, 6)
    verdict("An empty world's share of the baseline", idle.mean / lists.mean, 0.05, at_most=True)


def rollback():
    """A snapshot after each frame of the small game, and a restore, beside one of its frames.

    The game keeps its last eight snapshots, as one that predicts another player's input would.
    """
    game, frame = _contender("a frame", WithTuftfx)
    world, recent = game.world, deque(maxlen=8)

    def play():
        frame.prepare()
        game.frame()

    def play_and_add():
        play()
        world.remove(world.add(fx.Transform(), fx.Vortex(1, radius=1)))

    def take():
        recent.append(world.snapshot())

    snapshot = Contender("a snapshot", take, game.alive, play)
    changed = Contender("one after an add and a remove", take, game.alive, play_and_add)
    restore = Contender("a restore", lambda: world.restore(recent[-1]), game.alive, play)
    measure(contenders := [frame, snapshot, changed, restore], 4 * LOOP)
    report("Rollback: the small game", contenders, items=1000, work_name="alive")
    tracemalloc.start()
    take()
    print(f"  A snapshot holds {tracemalloc.get_traced_memory()[0] / 1000:.0f} kB")
    tracemalloc.stop()
    verdict("A snapshot, in frames", snapshot.mean / frame.mean, 1.5, at_most=True)
