"""The adventure's hero: how the buttons move him, and the effects that he sets off."""

import pygame

import tuftfx as fx
from tuftfx.scenes.scenery.adventure import level, sprites
from tuftfx.scenes.scenery.adventure.body import GRAVITY, Body
from tuftfx.scenes.scenery.adventure.controls import Controls
from tuftfx.scenes.scenery.adventure.effects import Effects

HEARTS = 5
RUN_SPEED, WADE_SPEED, DASH_SPEED, JUMP_SPEED, ACCELERATION = 92, 62, 270, 268, 1000
SWING_SECONDS, SHOT_SECONDS, DASH_SECONDS, DASH_REST, SAFE_SECONDS = 0.26, 0.3, 0.16, 0.3, 1.1
LEDGE_SECONDS = 0.09  # for which he can still jump after running off an edge


class Hero(Body):
    """Each `since_` attribute is the seconds since he last did that."""

    def __init__(self, world: fx.World, effects: Effects) -> None:
        super().__init__(level.places("@")[0], (8, 15))
        self._world, self._effects = world, effects
        self._transform = fx.Transform(self.feet)
        self._carried = effects.carried_by_hero()
        self.entity = world.add(self._transform, self._carried, fx.Pusher(7))
        self.hearts, self.swings = HEARTS, 0
        self.since_swing = self.since_shot = self.since_dash = self.since_hurt = 9.0
        self._since_ground, self._stride, self._can_dash = 0.0, 0.0, True

    @property
    def is_dashing(self) -> bool:
        return self.since_dash < DASH_SECONDS

    @property
    def is_wading(self) -> bool:
        return bool(level.POOL.collidepoint(self.feet - (0, 1)))

    @property
    def blade(self) -> pygame.Rect | None:
        """What his sword cuts in this frame."""
        is_cutting = self.since_swing < SWING_SECONDS / 2
        return self.rect.inflate(20, 12).move(13 * self.facing, -2) if is_cutting else None

    def update(self, seconds: float, controls: Controls) -> None:
        self.since_swing += seconds
        self.since_shot += seconds
        self.since_dash += seconds
        self.since_hurt += seconds
        self._since_ground = 0 if self.is_grounded else self._since_ground + seconds
        if controls.direction and not self.is_dashing and not self.blade:
            self.facing = controls.direction
        self._attack(controls)
        self._run_and_jump(seconds, controls)
        self._travel(seconds, controls)
        self._transform.position, self._transform.scale = self.feet, (self.facing, 1)
        self._carried["afterimages"].enabled = self._carried["streaks"].enabled = self.is_dashing
        self._carried["footsteps"].enabled = self.is_grounded and not self.is_wading

    def hurt(self, away: int) -> bool:
        """Lose a heart and be thrown to one side, unless he is safe. Returns whether he did."""
        if self.is_dashing or self.since_hurt < SAFE_SECONDS:
            return False
        self.hearts, self.since_hurt = self.hearts - 1, 0
        self.velocity.update(170 * away, -150)
        return True

    def image(self, time: float) -> pygame.Surface:
        """His picture, whose middle goes at `center`."""
        if self.is_dashing:
            legs = "dash"
        elif not self.is_grounded:
            legs = "rise" if self.velocity.y < 0 else "fall"
        elif abs(self.velocity.x) > 10:
            legs = f"run{int(self._stride / 8) % 4}"
        else:
            legs = "stand" if time % 1 < 0.6 else "breathe"
        arms = "shoot" if self.since_shot < SHOT_SECONDS else "free"
        if self.since_swing < SWING_SECONDS:
            is_low = (self.since_swing > 0.08) == (self.swings % 2 == 1)
            arms = "level" if 0.03 < self.since_swing <= 0.08 else "low" if is_low else "high"
        return sprites.facing(sprites.hero(legs, arms), self.facing)

    def _attack(self, controls: Controls) -> None:
        if self.since_swing < SWING_SECONDS or self.since_shot < SHOT_SECONDS:
            return
        if controls.take("swing") or "swing" in controls.held:
            self.since_swing, self.swings = 0, self.swings + 1
            self._carried["downstroke" if self.swings % 2 else "upstroke"].restart()
        elif controls.take("shoot") or "shoot" in controls.held:
            self.since_shot = 0
            self.velocity.x -= 50 * self.facing
            # The arrow starts within his box, as his bow can be inside a wall.
            self._burst(self._effects.arrow, self.center + pygame.Vector2(3 * self.facing, 1), 1)
            self._burst(self._effects.bow_flash, self.center + pygame.Vector2(12 * self.facing, 1))

    def _run_and_jump(self, seconds: float, controls: Controls) -> None:
        self._can_dash |= self.is_grounded
        is_rested = self.since_dash > DASH_SECONDS + DASH_REST
        if self._can_dash and is_rested and controls.take("dash"):
            self.since_dash, self._can_dash = 0, False
        if self.is_dashing:
            self.velocity.update(DASH_SPEED * self.facing, 0)
            return
        wanted = controls.direction * (WADE_SPEED if self.is_wading else RUN_SPEED)
        if self.is_grounded and self.since_swing < SWING_SECONDS:
            wanted //= 3
        grip = ACCELERATION * seconds * (2 if abs(self.velocity.x) > 2 * RUN_SPEED else 1)
        self.velocity.x += pygame.math.clamp(wanted - self.velocity.x, -grip, grip)
        if self._since_ground < LEDGE_SECONDS and controls.take("jump"):
            self.velocity.y, self._since_ground = -JUMP_SPEED, LEDGE_SECONDS
            self._raise_dust()

    def _travel(self, seconds: float, controls: Controls) -> None:
        was_wading, fall_speed = self.is_wading, self.velocity.y
        is_cut_short = fall_speed < 0 and "jump" not in controls.held
        gravity = 0 if self.is_dashing else GRAVITY * (2.2 if is_cut_short else 1)
        self.move(seconds, gravity, drops="down" in controls.held)
        stride, self._stride = self._stride, self._stride + abs(self.velocity.x) * seconds
        surface = (self.feet.x, level.POOL.top - 1)
        if self.is_wading != was_wading and abs(fall_speed) > 60:
            self._world.burst(self._effects.splash, at=surface)
        elif self.is_wading and stride // 12 != self._stride // 12:
            self._world.burst(self._effects.ripple, 4, at=surface)
        if self.is_grounded and fall_speed > 150:
            self._raise_dust()

    def _raise_dust(self) -> None:
        if not self.is_wading:
            self._world.burst(self._effects.dust, at=self.feet - (0, 1))

    def _burst(
        self, effect: fx.Effect | fx.Emitter, at: pygame.Vector2, count: int | None = None
    ) -> None:
        self._world.burst(effect, count, at=at, toward=(self.facing, 0), flip_x=self.facing < 0)
