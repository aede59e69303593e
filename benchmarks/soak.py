"""Plays an hour of game time, and fails unless memory, textures and step time stay flat.

Usage: python benchmarks/soak.py [MINUTES]

Bursts never stop, each second brings a new effect with a new texture, and entities, snapshots and
whole worlds come and go.
"""

import collections
import gc
import sys
import time

import esper
import numpy as np
import pygame
from harness import resident_bytes

import tuftfx as fx

PERIODS, FPS = 12, 60
LOOKS = (fx.Sprite, fx.OrientedSprite, lambda image: fx.Ribbon(texture=image))
ALLOWED_GROWTH = {"resident MB": 1.05, "objects": 1.05, "texels": 1.25, "step us": 1.3}


class Game:
    """A game that keeps making and dropping everything that could leak."""

    def __init__(self):
        self.rng = np.random.default_rng(0)
        self.screen, self.world = pygame.Surface((320, 180)), fx.World()
        self.box = fx.MutationBox(4, size=pygame.Rect(0, 0, 90, 180), to_color="cyan")
        self.world.add(fx.Gravity(200), fx.GlobalWind(30, gusts=0.5), self.box)
        self.world.add(fx.TileDeflector([""] * 8 + ["#" * 16], size=20))
        self.effects = collections.deque([self.new_effect(0)], maxlen=8)
        self.snapshots = collections.deque(maxlen=4)
        self.sprites = pygame.sprite.Group()

    def new_effect(self, nth):
        image = self.rng.integers(2, 255, (8, 8, 4))
        splash = fx.Effect(life=0.2, speed=self.rng.uniform(20, 60), deflectors=())
        return fx.Effect(
            life=(0.3, 0.9), jitter=self.rng.uniform(30, 90), size=(2, 5), spin=nth % 3 * 90,
            contact=("bounce", "stick", "die")[nth % 3], on_hit=[fx.Child(splash, 2)][: nth % 2],
            look=LOOKS[nth // 3 % 3](image), message=f"hit {nth}", layer=nth % 4,
        )  # fmt: skip

    def frame(self, nth):
        """Play one frame. Returns the seconds that the step took."""
        world, position = self.world, self.rng.uniform(0, 150, 2)
        effect = self.effects[nth % len(self.effects)]
        world.burst(effect, (2, 8), at=position)
        if nth % 10 == 0:
            self.launch(effect, position, nth)
        if nth % FPS == 0:
            self.effects.append(self.new_effect(nth // FPS))
            self.box.to_texture = self.rng.integers(2, 255, (8, 8, 4))
            world.burst(effect, 20, at=position, color=self.rng.integers(2, 255, 3))
            self.snapshots.append(world.snapshot())
            world.restore(self.snapshots[-1])
        if nth % (5 * FPS) == 0:
            self.run_another_world(effect, closes=nth % 2)
        for sprite in self.sprites:
            sprite.rect.x += 3
            if sprite.rect.x > 320:
                sprite.kill()
        started = time.perf_counter()
        world.update(1 / FPS)
        seconds = time.perf_counter() - started
        if nth % 10 == 0:
            world.draw(self.screen)
        return seconds

    def launch(self, effect, position, nth):
        """Add an entity that follows a new sprite, and one that removes itself."""
        sprite = pygame.sprite.Sprite(self.sprites)
        sprite.rect = pygame.Rect(*position, 4, 4)
        trail = fx.Emitter(effect, fx.PerDistance(0.1))
        self.world.add(fx.Follow(sprite), trail, fx.SphereDeflector(4, group=f"shield {nth}"))
        puff = fx.Emitter(effect, fx.Bursts((0, 5)), remove_when_finished=True)
        self.world.add(fx.Transform(position), puff)

    def run_another_world(self, effect, closes):
        other = fx.World()
        other.add(fx.Emitter(effect, fx.Rate(100)), fx.SpringPoints([(9, 9), (19, 9)]))
        other.step(5)
        other.draw(self.screen)
        if closes:  # the rest are left to the garbage collector
            other.close()


def main(minutes=60.0):
    game, frames, rows = Game(), round(minutes * 60 * FPS / PERIODS), []
    print(f"{'minute':>7}{'alive':>8}{''.join(f'{name:>13}' for name in ALLOWED_GROWTH)}")
    for period in range(PERIODS):
        seconds = [game.frame(period * frames + nth) for nth in range(frames)]
        gc.collect()
        texels = len(game.world._builder.atlas.texels.rows)
        objects = sys.getallocatedblocks()
        rows.append((resident_bytes() / 1e6, objects, texels, np.median(seconds) * 1e6))
        figures = "".join(f"{figure:13,.0f}" for figure in rows[-1])
        print(f"{game.world.time / 60:7.1f}{game.world.stats.alive:8}{figures}", flush=True)
    # The first period is the warm-up. The least of several hides the machine's slow spells.
    growth = np.min(rows[-3:], axis=0) / np.min(rows[1:4], axis=0)
    print(f"{'growth':>15}{''.join(f'{ratio:12.2f}x' for ratio in growth)}")
    ratios = dict(zip(ALLOWED_GROWTH, growth, strict=True))
    grown = [name for name, max_ratio in ALLOWED_GROWTH.items() if ratios[name] > max_ratio]
    if len(esper.list_worlds()) > 2:
        grown.append("esper worlds")
    return f"not flat: {', '.join(grown)}" if grown else 0


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
