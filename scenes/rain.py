"""The rain demo: a tile deflector that changes, child effects on hits, and `World.hits`."""

import random

import pygame
from pygame.math import clamp

import tuftfx as fx
from tuftfx.scenes.scenery import rain_art as art
from tuftfx.scenes.scenery.events import horizontal_arrow, numbered_choice, pressed_key
from tuftfx.scenes.scenery.pen import Point
from tuftfx.scenes.scenery.rain_art import CANOPY, HEIGHT, LANTERNS, LEVEL, POND, TILE, WIDTH

SHOWERS = {"drizzle": 260, "rain": 900, "downpour": 2600}

FADING = fx.Gradient({0: "white", 0.7: "white", 1: "#ffffff00"}, tint="#bfe0ff")
SPLASH = fx.Effect(
    life=(0.2, 0.45), speed=(25, 85), spread=65, bounce=0.1, area=0.4, look=fx.Point(), color=FADING
)
RUNOFF = SPLASH.replace(
    life=(0.3, 1.5), speed=(15, 50), spread=85, size=1.6, color=FADING.replace(tint="#8cc0ffb0")
)
DROP = fx.Effect(
    life=1.4, velocity=fx.between((-62, 300), (-48, 420)), weight=0.1, area=(1.5, 2.1), size=1,
    look=fx.OrientedSprite("square", stretch=(1.4, 2.6)), contact="die",
    color=fx.between("#7fa8e040", "#b8d8ffb0"),
    on_hit=[fx.Child(SPLASH, (1, 3)), fx.Child(RUNOFF, (0, 1))],
)  # fmt: skip
FAR_DROP = fx.Effect(
    life=1.4, velocity=fx.between((-34, 190), (-26, 250)), weight=0, look=fx.Line(), deflectors=(),
    color=fx.between("#8fb0e014", "#8fb0e038"), layer="behind",
)  # fmt: skip
MIST = fx.Effect(
    life=(5, 8), jitter=5, weight=0, area=0.2, drag=1, size=(70, 130), rotation=(0, 360),
    color=fx.Gradient("#8fa8d800", "#8fa8d81c", "#8fa8d800"), look=fx.Sprite("smoke"),
    spin=(-6, 6), layer="behind", deflectors=(),
)  # fmt: skip
LAMPLIGHT = fx.Effect(
    life=0.6, size=(45, 85), weight=0, area=0, look=fx.Sprite(blend="add"), deflectors=(),
    color=fx.Gradient("#ff803000", "#ff80301c", "#ff803000"),
)  # fmt: skip
FLASH = fx.Effect(
    life=0.55, size=900, weight=0, area=0, look=fx.Sprite(blend="add"), layer="behind",
    color=fx.Gradient({0: "#b0c4ffa0", 0.2: "#b0c4ff30", 0.3: "#b0c4ff70", 1: "#b0c4ff00"}),
)  # fmt: skip
BOLT = FLASH.replace(size=(1.6, 3), color=fx.Gradient("white", "#b0c4ff60", "#b0c4ff00"))


class Rain(fx.Scene):
    """Rain on a tile map that you can rebuild, with splashes and an umbrella."""

    size, upscale = (WIDTH, HEIGHT), 2
    sky = ("#141a36", "#7484bc")
    picture_time = 2.5
    controls = {  # noqa: RUF012
        "Mouse": "umbrella",
        "Drag": "add or remove tiles",
        "Left/Right": "wind",
        "1-3": "how hard",
        "Space": "lightning",
    }

    def __init__(self) -> None:
        self.cells = {
            (row, column): kind
            for row, line in enumerate(LEVEL)
            for column, kind in enumerate(line)
            if kind != "."
        }
        self.tiles = fx.TileDeflector(set(self.cells), size=TILE, friction=0.01)
        self.wind, self.rate = fx.GlobalWind(0, gusts=0.6), fx.Rate(SHOWERS["rain"])
        self.umbrella = fx.Transform((205, 168))
        self.drag_fills: bool | None = None  # whether the current drag adds tiles or removes them
        self.rng, self.shower = random.Random(2), "rain"
        self.tile_map_image = art.tile_map_image(self.cells)
        self.umbrella_image = art.umbrella_image()
        ripple = fx.Effect(
            life=0.6, size=3, end_size=(14, 26), weight=0, area=0, color="#d0e8ffe0",
            end_color="#b8d8ff00", look=fx.Sprite(art.ripple_image()), deflectors=(),
        )  # fmt: skip
        self.effects = {"drop": DROP, "splash": SPLASH, "runoff": RUNOFF, "ripple": ripple}

        self.world = fx.World(seed=6)
        add, cloud = self.world.add, pygame.Rect(-140, -14, WIDTH + 380, 8)
        lamps = fx.PointsShape(LANTERNS, order="in_turn")
        fog = pygame.Rect(0, 170, WIDTH + 60, 90)
        self.entities = {
            "rain": add(fx.Emitter(DROP, self.rate, shape=cloud)),
            "far rain": add(fx.Emitter(FAR_DROP, self.rate, shape=cloud)),
            "mist": add(fx.Emitter(MIST, fx.Rate(4), shape=fog, prewarm=6)),
            "lanterns": add(fx.Emitter(LAMPLIGHT, fx.Rate(10 * len(LANTERNS)), shape=lamps)),
            "air": add(fx.Gravity(420), self.wind),
            "tiles": add(self.tiles),
            "pond": add(fx.Transform((0, POND)), fx.InfinitePlaneDeflector(friction=1, response=0)),
            "umbrella": add(self.umbrella, fx.MeshDeflector(CANOPY)),
        }

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self.drag_fills = None
        elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION):
            self.point_at(*event.pos, is_click=getattr(event, "button", 0) == pygame.BUTTON_LEFT)
        elif shower := numbered_choice(event, SHOWERS):
            self.shower, self.rate.per_second = shower, SHOWERS[shower]
        elif side := horizontal_arrow(event):
            self.wind.force = clamp(self.wind.force + 50 * side, -200, 250)
        elif pressed_key(event) == pygame.K_SPACE:
            self.strike_lightning()

    def point_at(self, x: int, y: int, *, is_click: bool) -> None:
        """Move the umbrella to the pointer and, during a drag, add or remove the tile there."""
        self.umbrella.position = (x, y - 22)  # held by its handle
        cell = (y // TILE, x // TILE)
        if is_click:
            self.drag_fills = cell not in self.cells
        on_map = 0 <= x < WIDTH and 0 <= y < HEIGHT
        if on_map and self.drag_fills is not None and self.drag_fills != (cell in self.cells):
            self.tiles[cell] = self.drag_fills
            if self.drag_fills:
                self.cells[cell] = "#"
            else:
                del self.cells[cell]
            self.tile_map_image = art.tile_map_image(self.cells)

    def strike_lightning(self) -> None:
        bolt = self.jagged_line((self.rng.uniform(200, 380), -5), slant=0, bottom=POND)
        self.world.burst(FLASH, 1, at=bolt[4])
        self.world.burst(BOLT, 700, shape=fx.CurveShape(bolt))
        for fork, slant in ((bolt[3], -7), (bolt[7], 7), (bolt[11], -6)):
            branch = self.jagged_line(fork, slant, bottom=fork[1] + 55)
            self.world.burst(BOLT, 110, shape=fx.CurveShape(branch), size=1.3)

    def jagged_line(self, start: Point, slant: float, bottom: float) -> list[Point]:
        """Points that zigzag down to the y `bottom`, each about `slant` right of the last."""
        points = [start]
        while points[-1][1] < bottom:
            x, y = points[-1]
            across, down = self.rng.uniform(-9, 9), self.rng.uniform(4, 15)
            points.append((x + slant + across, min(y + down, bottom)))
        return points

    def update(self, seconds: float) -> None:
        self.world.update(seconds)
        hits = self.world.hits()
        on_pond = (hits.entity == self.entities["pond"]) & (hits.speed > 280)
        for x, y in hits.position[on_pond & (abs(hits.position[:, 0] - 272) < 76)][:3]:
            self.world.burst(self.effects["ripple"], 1, at=(x, y + 1 + 7 * x % 25))
        self.status = f"{self.shower}, wind {self.wind.force:+.0f}, {len(self.cells)} tiles"

    def draw(self, canvas: fx.Canvas) -> None:
        canvas.draw(self.world, layer="behind")
        canvas.blit(self.tile_map_image)
        x, y = self.umbrella.position
        canvas.blit(self.umbrella_image, (x - 28, y - 12))
        canvas.draw(self.world, layer="default", debug=self.debug)

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        art.draw_evening(surface)
