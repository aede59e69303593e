"""The adventure's enemies, and how each kind moves."""

import math

import pygame

from tuftfx.scenes.scenery.adventure import level, sprites
from tuftfx.scenes.scenery.adventure.body import Body

_SIGHT = 130  # pixels
_STUN_SECONDS, _FLASH_SECONDS = 0.35, 0.07


class Enemy(Body):
    """Something that can be struck until it shatters. A subclass says how it moves."""

    drawings: tuple[str, ...]
    health: int
    is_harmful = True

    def __init__(self, feet: pygame.Vector2) -> None:
        super().__init__(feet, sprites.outlined(self.drawings[0]).get_rect().inflate(-4, -2).size)
        self.facing, self.home = -1, feet.copy()
        self.since_struck, self.last_swing = 9.0, 0
        self.time, self.frame = feet.x / 37, 0  # so that no two move in step

    def update(self, seconds: float, target: pygame.Vector2) -> None:
        self.time += seconds
        self.since_struck += seconds
        is_alert = abs(target.x - self.feet.x) < _SIGHT and self.since_struck > _STUN_SECONDS
        if is_alert:
            self.facing = 1 if target.x > self.feet.x else -1
        self.act(seconds, target if is_alert else None)

    def act(self, seconds: float, target: pygame.Vector2 | None) -> None:
        """Move for a frame. There is no `target` while it is stunned, or the hero is far away."""
        if self.is_grounded:
            self.velocity.x *= math.exp(-14 * seconds)
        self.move(seconds)

    def strike(self, damage: int, away: int) -> None:
        self.health, self.since_struck = self.health - damage, 0
        self.velocity.update(60 * away, -70)

    def pixels(self) -> pygame.Surface:
        """What it shatters into. Its outline is left out, as that would muddy the colours."""
        return sprites.facing(sprites.plain(self.drawings[self.frame]), self.facing)

    def image(self) -> pygame.Surface:
        """Its picture, whose middle goes at `center`."""
        image = sprites.facing(sprites.outlined(self.drawings[self.frame]), self.facing)
        is_flashing = self.since_struck < _FLASH_SECONDS
        return sprites.silhouette(image, "white") if is_flashing else image


class Slime(Enemy):
    drawings, health = sprites.SLIME, 20

    def act(self, seconds: float, target: pygame.Vector2 | None) -> None:
        is_crouching = self.time % 1.3 > 1
        if target and self.is_grounded and self.frame == 1 and not is_crouching:
            self.velocity.update(48 * self.facing, -170)
        super().act(seconds, target)
        self.frame = int(is_crouching) if self.is_grounded else 2


class Skeleton(Enemy):
    drawings, health = sprites.SKELETON, 38

    def act(self, seconds: float, target: pygame.Vector2 | None) -> None:
        if target and self.is_grounded:
            self.velocity.x, self.frame = 26 * self.facing, int(self.time * 5) % 2
        super().act(seconds, target)


class Bat(Enemy):
    drawings, health = sprites.BAT, 7

    def act(self, seconds: float, target: pygame.Vector2 | None) -> None:
        goal = (target or self.home) + pygame.Vector2(0, 12 * math.sin(3 * self.time))
        wanted = pygame.Vector2().move_towards(2 * (goal - self.center), 42)
        self.velocity.move_towards_ip(wanted, 160 * seconds)
        self.frame = (0, 1, 2, 1)[int(self.time * 12) % 4]
        self.move(seconds, gravity=0, drops=True)


class Keg(Enemy):
    drawings, health, is_harmful = sprites.KEG, 1, False


def all_enemies() -> list[Enemy]:
    """Every enemy, where the map starts it."""
    kinds = {"s": Slime, "k": Skeleton, "v": Bat, "x": Keg}
    return [kind(feet) for letter, kind in kinds.items() for feet in level.places(letter)]
