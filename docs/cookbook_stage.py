"""Plays the cookbook's recipes, for their pictures and their tests.

A recipe's code is read from the page and run as it stands. Its script here is the rest of the game:
it moves the player, calls the recipe's functions, and yields once for each frame.
"""

import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pygame

import tuftfx as fx
from tuftfx.scenes.scenery.adventure import backdrop, sprites, terrain
from tuftfx.scenes.scenery.adventure.palette import GREEN, SKY, STONE

FRAME_RATE = 60
_SHIP = """
    .rr............. .RHh............ ..HHhh..cc...... yYHhhhhcwcchh... wyIHhhhhCChhhhww
    yYIHHHHHHHHHHH.. ..IIHHrrH....... .RIHrrR......... .RRRR...........
"""


def _code_by_heading() -> dict[str, str]:
    page = Path(__file__).with_name("cookbook.md").read_text("utf-8")
    sections = re.findall(r"^##? (.+?)\n.*?```python\n(.*?)```", page, re.DOTALL | re.MULTILINE)
    return {heading.lower().replace(" ", "-"): code for heading, code in sections}


RECIPES = _code_by_heading()
"""Each recipe's code, by the name of its picture."""
_SETUP = RECIPES.pop("cookbook")


class Stage:
    """One recipe in a small game. `game` has the names that the page's code defines."""

    def __init__(self, name: str) -> None:
        self.name, self.game = name, SimpleNamespace()
        exec(_SETUP, vars(self.game))
        self.game.player_image = sprites.hero("dash")
        self.game.arrow_image = sprites.plain(sprites.ARROW)
        self.game.coin_image = sprites.outlined(sprites.COIN[0])
        self.game.leaf_image = sprites.plain("...www .wwwhw wwhhw. hwww.. H.....")
        exec(RECIPES[name], vars(self.game))
        self.player: pygame.Rect = self.game.player
        self.look: pygame.Surface | None = sprites.hero("stand")
        self.facing, self.score = 1, 0
        self.slimes: list[pygame.Rect] = []
        self.scenery = pygame.Surface((480, 80), pygame.SRCALPHA)
        self.is_player_in_front = False

    def play(self) -> Iterator[int]:
        """Run the script, and yield each frame's number once the world has been updated."""
        for frame, _ in enumerate(_SCRIPTS[self.name](self, self.game)):
            self.game.world.update(1 / FRAME_RATE)
            yield frame

    def add_slime(self, x: int) -> pygame.Rect:
        self.slimes.append(_slime().get_rect(midbottom=(x, 65)))
        return self.slimes[-1]

    def run(self, frames: int, speed: int) -> Iterator[None]:
        """Move the player by some pixels in each frame."""
        self.facing = 1 if speed > 0 else -1
        for frame in range(frames):
            self.player.x += speed
            self.look = sprites.hero("dash" if abs(speed) > 2 else f"run{frame // 5 % 4}")
            yield
        self.look = sprites.hero("stand")

    def picture(self) -> pygame.Surface:
        canvas, camera = self.game.canvas, self.game.camera
        canvas.fill(SKY[0])
        pines = backdrop.layers()[-1][0].subsurface((camera.x // 2, 96), camera.size)
        canvas.blit(sprites.silhouette(pines, STONE[1]), (0, 0))
        canvas.blit(self.scenery, (-camera.x, 0))
        for tiles in vars(self.game).values():
            if isinstance(tiles, fx.TileDeflector):
                _draw_tiles(canvas, tiles, camera)
        for slime in self.slimes:
            canvas.blit(sprites.facing(_slime(), 1 if slime.x < self.player.x else -1), slime)
        if self.is_player_in_front:
            self.game.world.draw(canvas, camera=camera)
        if self.look:
            image = sprites.facing(self.look, self.facing)
            canvas.blit(image, image.get_rect(center=self.player.center).move(-camera.x, 0))
        if not self.is_player_in_front:
            self.game.world.draw(canvas, camera=camera)
        return pygame.Surface.copy(canvas)


def _slime() -> pygame.Surface:
    return sprites.outlined(sprites.SLIME[0])


def _draw_tiles(canvas: pygame.Surface, tiles: fx.TileDeflector, camera: pygame.Rect) -> None:
    for row in range(5):
        for column in range(camera.left // 16, camera.right // 16 + 1):
            if cell := tiles[row, column]:
                tile = cell if isinstance(cell, fx.Tile) else fx.Tile()
                x, y = 16 * column - camera.x, 16 * row + 15
                top = [(x, y - 15 * tile.left), (x + 15, y - 15 * tile.right)]
                pygame.draw.polygon(canvas, STONE[3], [*top, (x + 15, y), (x, y)])
                if not tiles[row - 1, column]:
                    pygame.draw.line(canvas, GREEN[2], *top)


Script = Callable[[Stage, Any], Iterator[object]]
_SCRIPTS: dict[str, Script] = {}


def _script(function: Script) -> Script:
    _SCRIPTS[function.__name__.replace("_", "-")] = function
    return function


@_script
def a_sword_hit(stage: Stage, game: Any) -> Iterator[object]:
    stage.player.centerx = 80
    stage.add_slime(106)
    stage.add_slime(54)
    for stage.facing in (1, -1):
        game.swing(stage.facing, stage.slimes)
        for arms, frames in (("level", 4), ("low", 12), ("free", 26)):
            stage.look = sprites.hero("stand", arms)
            yield from range(frames)


@_script
def a_damage_number(stage: Stage, game: Any) -> Iterator[object]:
    stage.player.centerx, slime = 62, stage.add_slime(86)
    for amount, frames in ((12, 20), (9, 20), (64, 54)):
        game.show_damage(amount, slime)
        for frame in range(frames):
            stage.look = sprites.hero("stand", "level" if frame < 8 else "high")
            yield frame


@_script
def a_dash_trail(stage: Stage, game: Any) -> Iterator[object]:
    stage.is_player_in_front = True
    for facing in (1, -1):
        game.update_trail(True, facing)
        yield from stage.run(16, 6 * facing)
        game.update_trail(False, facing)
        yield from range(30)


@_script
def a_shattering_enemy(stage: Stage, game: Any) -> Iterator[object]:
    stage.player.centerx, slime = 50, stage.add_slime(72)
    stage.look = sprites.hero("stand", "high")
    yield from range(24)
    stage.slimes.clear()
    stage.look = sprites.hero("stand", "low")
    game.shatter(sprites.facing(_slime(), -1), slime, 1)
    yield from range(100)


@_script
def a_character_who_faces_left(stage: Stage, game: Any) -> Iterator[object]:
    stage.look = sprites.hero("fall")
    for frame in range(120):
        angle, stage.facing = math.tau * frame / 120, 1 if frame < 60 else -1
        stage.player.center = round(80 - 40 * math.cos(angle)), round(34 + 5 * math.sin(2 * angle))
        game.face(stage.facing)
        yield frame


@_script
def an_arrow_that_sticks(stage: Stage, game: Any) -> Iterator[object]:
    stage.player.centerx, stage.look = 20, sprites.hero("stand", "shoot")
    for direction in ((1, -1.3), (1, -0.35), (0.4, -1)):
        game.shoot(direction)
        yield from range(30)
    yield from range(70)


@_script
def a_shield_on_a_ship(stage: Stage, game: Any) -> Iterator[object]:
    stage.look = sprites.outlined(_SHIP)
    strength = fx.Curve({0.05: 0, 0.2: 1, 0.85: 1, 0.97: 0}, ease="out_back")
    for frame in range(150):
        angle = math.tau * frame / 150
        stage.player.center = round(80 + 55 * math.sin(angle)), round(32 + 10 * math.sin(2 * angle))
        game.set_shield(max(strength.evaluate(frame / 150), 0))
        yield frame


@_script
def rain_outside_a_cave(stage: Stage, game: Any) -> Iterator[object]:
    stage.player.centerx = 80
    stage.scenery.fill(STONE[0], (102, 32, 164, 32))
    for _ in stage.run(120, 2):
        game.camera.centerx = stage.player.centerx
        yield _


@_script
def falling_leaves(stage: Stage, game: Any) -> Iterator[object]:
    terrain.draw_tree(stage.scenery, pygame.Vector2(86, 68), 56)
    yield from range(180)


@_script
def coins_that_fly_to_the_player(stage: Stage, game: Any) -> Iterator[object]:
    game.drop_coins(10, pygame.Rect(105, 50, 14, 14))
    for frame in range(110):
        stage.score += game.collect_coins()
        yield frame


@_script
def a_layered_explosion(stage: Stage, game: Any) -> Iterator[object]:
    stage.look = None
    game.explode((80, 52))
    yield from range(170)


@_script
def footstep_dust(stage: Stage, game: Any) -> Iterator[object]:
    stage.player.right = 0
    for frame, _ in enumerate(stage.run(110, 2)):
        height = max((frame - 36) * (62 - frame) // 8, 0)
        stage.player.bottom = 64 - height
        stage.look = sprites.hero("rise") if height else stage.look
        game.update_footsteps(not height)
        yield frame
