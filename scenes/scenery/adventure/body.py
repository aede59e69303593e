"""A box that walks, falls and lands in the adventure's level."""

import math

import pygame

from tuftfx.scenes.scenery.adventure import level

GRAVITY, MAX_FALL_SPEED = 820, 300  # pixels and seconds
_STEP = 6  # the pixels that it climbs or descends without leaving the ground
_LONGEST_MOVE = 5  # pixels sideways at once, or a wall could pass for a step


class Body:
    """The place and motion of the hero or an enemy.

    Attributes:
        feet: The middle of the bottom of its box.
        facing: 1 for right, and -1 for left.
    """

    def __init__(self, feet: pygame.Vector2, size: tuple[int, int]) -> None:
        self.feet, self.velocity, self.size = feet.copy(), pygame.Vector2(), size
        self.facing, self.is_grounded, self.is_blocked = 1, False, False

    @property
    def center(self) -> pygame.Vector2:
        return self.feet - (0, self.size[1] / 2)

    @property
    def rect(self) -> pygame.Rect:
        rect = pygame.Rect((0, 0), self.size)
        rect.midbottom = round(self.feet.x), round(self.feet.y)
        return rect

    def move(self, seconds: float, gravity: float = GRAVITY, *, drops: bool = False) -> None:
        """Travel for a frame. If it `drops`, it falls through one-way platforms."""
        parts = max(math.ceil(abs(self.velocity.x) * seconds / _LONGEST_MOVE), 1)
        for _ in range(parts):
            self._move_a_little(seconds / parts, gravity, drops)

    def _move_a_little(self, seconds: float, gravity: float, drops: bool) -> None:
        feet, velocity, height = self.feet, self.velocity, self.size[1]
        x = feet.x + velocity.x * seconds
        front = x + (4 if velocity.x > 0 else -4)
        climb = _STEP + abs(x - feet.x)
        self.is_blocked = level.is_rock(front, feet.y - height, feet.y - climb)
        if not self.is_blocked:
            feet.x = x
        fall_speed = min(velocity.y + gravity * seconds, MAX_FALL_SPEED)
        y, velocity.y = feet.y + (velocity.y + fall_speed) / 2 * seconds, fall_speed
        if velocity.y < 0 and level.is_rock(feet.x, y - height, y - height):
            y, velocity.y = feet.y, 0
        floor = self._floor(y, climb, drops)
        self.is_grounded = floor is not None and velocity.y >= 0
        feet.y = y if floor is None else floor
        if self.is_grounded:
            velocity.y = 0

    def _floor(self, y: float, climb: float, drops: bool) -> int | None:
        """What it lands on as its feet go to `y`. Its toes count only if its middle finds none."""
        is_rising = self.velocity.y < 0
        lowest = y + climb * (self.is_grounded and not is_rising)
        for x in (self.feet.x, self.feet.x - 3, self.feet.x + 3):
            floor = level.first_surface(level.GROUND, x, self.feet.y - climb, lowest)
            if floor is None and not (drops or is_rising):
                floor = level.first_surface(level.PLATFORMS, x, self.feet.y, lowest)
            if floor is not None or is_rising:
                return floor
        return None
