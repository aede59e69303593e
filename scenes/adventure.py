"""The adventure demo: a small action game in pixel art, which plays itself until a key is pressed.

This file has the rules. The level, the characters, the art and the effects are in
`scenery/adventure/`.
"""

import math
import random

import numpy as np
import pygame

import tuftfx as fx
from tuftfx.scenes.scenery.adventure import autopilot, backdrop, level, sprites, terrain
from tuftfx.scenes.scenery.adventure.controls import BUTTON_OF_KEY, Controls
from tuftfx.scenes.scenery.adventure.effects import Effects, add_surroundings, damage_number
from tuftfx.scenes.scenery.adventure.enemies import Enemy, Keg, all_enemies
from tuftfx.scenes.scenery.adventure.hero import HEARTS, SAFE_SECONDS, Hero
from tuftfx.scenes.scenery.adventure.palette import INK

SWORD_DAMAGE, ARROW_DAMAGE, BLAST_DAMAGE = (11, 16), (7, 9), (40, 60)
BLAST_RADIUS, GEM_VALUE = 48, 5
HIT_PAUSE, ENDING_SECONDS, FADE_SECONDS = 0.05, 1.3, 0.3
LONGEST_FRAME = 1 / 20  # a slower game runs in slow motion


class Adventure(fx.Scene):
    """A pixel-art action game: fight through the rain and a cave to the portal."""

    size = level.VIEW_SIZE
    upscale = 3
    picture_time = 1.15
    controls = {  # noqa: RUF012
        "Arrows": "run",
        "Space": "jump",
        "X": "sword",
        "C": "shoot",
        "V": "dash",
    }

    def __init__(self) -> None:
        self.world, self.random = fx.World(seed=3), random.Random(2)
        self.view, self.shaker = pygame.Rect((0, 0), self.size), fx.Camera2D()
        self.bursts, self.buttons, self.is_played = Effects(), Controls(), False
        self.entities = add_surroundings(self.world, self.view)
        self.effects = {name: getattr(self.bursts, name) for name in ("arrow", "shards", "coin")}
        self.world.preload(*vars(self.bursts).values())
        self.rounds, self.score = 0, 0
        self.begin()
        self.since_start = FADE_SECONDS

    def begin(self) -> None:
        """Put the hero, the enemies and the gems where the map has them."""
        self.hero, self.enemies = Hero(self.world, self.bursts), all_enemies()
        self.gems = [place - (0, 9) for place in level.places("o")]
        self.pause, self.since_start = 0.0, 0.0
        self.ending: float | None = None  # the seconds until it begins again
        self.focus = self.hero.center
        self.world.grass(self.entities["grass"]).grow(1)
        self.follow_hero(0)

    def handle(self, event: pygame.event.Event) -> None:
        button = BUTTON_OF_KEY.get(getattr(event, "key", pygame.K_UNKNOWN))
        if button and event.type == pygame.KEYDOWN:
            if not self.is_played:
                self.is_played, self.buttons = True, Controls()
            self.buttons.press(button)
        elif button and event.type == pygame.KEYUP:
            self.buttons.held.discard(button)

    def update(self, seconds: float) -> None:
        seconds = min(seconds, LONGEST_FRAME)
        self.since_start += seconds
        if self.ending is not None:
            self.ending -= seconds
            if self.ending <= 0:
                self.begin()
        elif self.pause > 0:  # the characters freeze for a moment at a blow, and the effects go on
            self.pause -= seconds
        else:
            self.play(seconds)
        self.follow_hero(seconds)
        self.world.update(seconds)
        self.status = f"{self.score} coins, {self.hero.hearts} hearts, {len(self.enemies)} enemies"

    def play(self, seconds: float) -> None:
        hero = self.hero
        if not self.is_played:
            autopilot.steer(self.buttons, hero, self.enemies)
        hero.update(seconds, self.buttons)
        self.buttons.update(seconds)
        for enemy in self.enemies:
            if abs(enemy.feet.x - self.view.centerx) < self.view.width:
                enemy.update(seconds, hero.center)
        self.swing_sword()
        self.land_arrows()
        self.collect(seconds)
        self.touch_enemies()
        if hero.hearts <= 0:
            self.shatter(hero.image(0), hero.center, -hero.facing)
            self.score = 0
            self.end()
        elif hero.center.distance_to(level.places("P")[0] - (0, 12)) < 10:
            self.world.burst(self.bursts.pickup, at=hero.center)
            self.world.burst(
                self.bursts.shards, shape=fx.ImageShape(hero.image(0)), at=hero.center,
                speed=(0, 20), acceleration=(0, -50), tangential_acceleration=160, life=(0.4, 1.1),
            )  # fmt: skip
            self.rounds += 1
            self.end()

    def end(self) -> None:
        self.world.remove(self.hero.entity)
        self.ending = ENDING_SECONDS

    def swing_sword(self) -> None:
        hero = self.hero
        if not (blade := hero.blade):
            return
        for enemy in self.enemies.copy():
            if enemy.last_swing != hero.swings and blade.colliderect(enemy.rect):
                enemy.last_swing = hero.swings
                self.strike(enemy, SWORD_DAMAGE, hero.facing)
        grass = self.world.grass(self.entities["grass"])
        near = grass.near((blade.centerx, hero.feet.y), 13)
        if len(tips := grass.cut(near[grass.grown[near] > 0.5], keep=0.35)):
            self.world.burst(self.bursts.clippings, 2 * len(tips), shape=fx.PointsShape(tips))

    def land_arrows(self) -> None:
        """Arrows are particles. One that flies into an enemy is taken out of the world."""
        struck = []
        with self.world.edit(self.effects["arrow"]) as arrows:
            is_spent = np.zeros(len(arrows), bool)
            for index, ((x, y), (speed, _)) in enumerate(
                zip(arrows.position, arrows.velocity, strict=True)
            ):
                reach = pygame.Rect(float(x) - 5, float(y) - 2, 10, 4)
                if speed and (hit := reach.collidelist([each.rect for each in self.enemies])) >= 0:
                    is_spent[index] = True
                    struck.append((self.enemies[hit], 1 if speed > 0 else -1))
            arrows.kill(is_spent)
        for enemy, away in struck:
            self.strike(enemy, ARROW_DAMAGE, away)

    def strike(self, enemy: Enemy, damages: tuple[int, int], away: int) -> None:
        if enemy not in self.enemies:  # a keg has just blown it up
            return
        damage = self.random.randint(*damages)
        enemy.strike(damage, away)
        self.pause = HIT_PAUSE
        self.shaker.shake(1.5, 0.15)
        if enemy.is_harmful:
            number = damage_number(damage, is_critical=damage >= SWORD_DAMAGE[1] - 1)
            self.world.burst(number, 1, at=enemy.rect.midtop, toward=(0, -1))
        if enemy.health > 0:
            self.world.burst(self.bursts.hit, at=enemy.center - (4 * away, 0), toward=(away, -0.3))
            return
        self.enemies.remove(enemy)
        self.shatter(enemy.pixels(), enemy.center, away)
        if isinstance(enemy, Keg):
            self.explode(enemy.center)
        else:
            self.world.burst(self.effects["coin"], 3, at=enemy.center, toward=(0, -1))

    def shatter(self, image: pygame.Surface, center: pygame.Vector2, away: int) -> None:
        thrown = fx.between((20 * away, -105), (50 * away, -65))
        shape = fx.ImageShape(image)
        self.world.burst(self.effects["shards"], shape=shape, at=center, velocity=thrown)

    def explode(self, center: pygame.Vector2) -> None:
        self.world.burst(self.bursts.blast, at=center)
        self.shaker.shake(5, 0.5)
        for enemy in self.enemies.copy():
            if enemy.center.distance_to(center) < BLAST_RADIUS:
                self.strike(enemy, BLAST_DAMAGE, 1 if enemy.feet.x > center.x else -1)

    def touch_enemies(self) -> None:
        hero = self.hero
        for enemy in self.enemies:
            away = 1 if hero.feet.x > enemy.feet.x else -1
            if enemy.is_harmful and enemy.rect.colliderect(hero.rect) and hero.hurt(away):
                self.world.burst(self.bursts.hurt, at=hero.center, toward=(away, -0.3))
                self.shaker.shake(3, 0.25)
                self.pause = 2 * HIT_PAUSE

    def collect(self, seconds: float) -> None:
        """Take the gems that the hero touches, and draw the coins in to him."""
        center = self.hero.center
        for gem in [gem for gem in self.gems if gem.distance_to(center) < 13]:
            self.gems.remove(gem)
            self.score += GEM_VALUE
            self.world.burst(self.bursts.pickup, at=gem)
        with self.world.edit(self.effects["coin"]) as coins:
            to_hero, is_free = np.array(center) - coins.position, coins.age > 0.4
            pull = (1 - math.exp(-20 * seconds)) * is_free[:, None]
            coins.velocity += pull * (7 * to_hero + np.array(self.hero.velocity) - coins.velocity)
            has_arrived = is_free & (np.hypot(*to_hero.T) < 10)
            coins.kill(has_arrived)
        self.score += int(has_arrived.sum())

    def follow_hero(self, seconds: float) -> None:
        """Ease the view toward a point ahead of the hero, and shake it."""
        ahead = self.hero.center + pygame.Vector2(30 * self.hero.facing, -36)
        self.focus = self.focus.lerp(ahead, 1 - math.exp(-4 * seconds))
        self.shaker.update(seconds)
        # The hero keeps his pixel on the screen as he runs, if only the gap to him is rounded.
        gap = round(self.focus - self.hero.center)
        self.view.center = self.hero.rect.move(gap.x, gap.y).center
        self.view.clamp_ip(level.BOUNDS.inflate(-8, -8))
        self.view.move_ip(*map(round, self.shaker.offset))
        self.view.clamp_ip(level.BOUNDS)

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        surface.blit(backdrop.sky(), (0, 0))

    def draw(self, canvas: fx.Canvas) -> None:
        view, time = self.view, self.world.time

        def place(image: pygame.Surface, center: pygame.Vector2) -> None:
            corner = center - pygame.Vector2(image.get_size()) / 2 - view.topleft
            canvas.blit(image, (round(corner.x), round(corner.y)))

        for image, share in backdrop.layers():
            canvas.blit(image.subsurface((int(view.x * share), int(view.y * share)), view.size))
        canvas.blit(terrain.image().subsurface(view))
        canvas.draw(self.world, camera=view, layer="behind")
        for gem in self.gems:
            image = sprites.outlined(sprites.GEM[max(int(time * 10) % 10 - 7, 0)])
            place(image, gem + pygame.Vector2(0, 1.5 * math.sin(4 * time + gem.x)))
        for enemy in self.enemies:
            place(enemy.image(), enemy.center)
        is_blinking = self.hero.since_hurt < SAFE_SECONDS and self.hero.since_hurt % 0.16 > 0.1
        if self.ending is None and not is_blinking:
            place(self.hero.image(time), self.hero.center)
        place(terrain.water(int(time * 8) % 8), pygame.Vector2(level.POOL.center))
        canvas.draw(self.world, camera=view, layer=["default", "top"], debug=self.debug)
        self.draw_counters(canvas)
        self.draw_fade(canvas)

    def draw_counters(self, canvas: fx.Canvas) -> None:
        for heart in range(HEARTS):
            drawing = sprites.HEART if heart < self.hero.hearts else sprites.LOST_HEART
            canvas.blit(sprites.outlined(drawing), (5 + 9 * heart, 5))
        canvas.blit(sprites.outlined(sprites.COIN[0]), (6, 16))
        canvas.blit(sprites.number(self.score), (14, 15))

    def draw_fade(self, canvas: fx.Canvas) -> None:
        """Darken the end of a round, and the start of the next."""
        seconds = self.since_start if self.ending is None else self.ending
        if seconds < FADE_SECONDS:
            shade = pygame.Surface(self.size, depth=32)
            shade.fill(INK)
            shade.set_alpha(round(255 * (1 - seconds / FADE_SECONDS)))
            canvas.blit(shade)
