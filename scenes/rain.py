import functools
import math
import random

import pygame

import tuftfx as fx
from tuftfx.scenes import _scenery as scenery

TILE = 12
LEVEL = """\
........................................
........................................
........................................
........................................
........................................
........................................
........................................
........................................
.....====...............................
...========.............................
.============...................#####...
.................................###....
..................................#.....
.........................####...........
..........................##............
..==========............................
==============..........................
...................................=====
.................................=======
........................................
........................................
###############.........................
################..............##########
################.............###########
#################...........############
""".splitlines()
WIDTH, HEIGHT = TILE * len(LEVEL[0]), TILE * len(LEVEL)
POND = HEIGHT - 29
LANTERNS = [(23, 145), (145, 145), (11, 217), (157, 217), (407, 241)]
CANOPY = [
    (27 * math.sin(n * math.pi / 12), 6 - 17 * math.cos(n * math.pi / 12)) for n in range(-6, 7)
]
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
        self.brush: bool | None = None
        self.dice, self.shower = random.Random(2), "rain"
        self.stonework, self.parasol = stonework(self.cells), parasol()
        ripple = fx.Effect(
            life=0.6, size=3, end_size=(14, 26), weight=0, area=0, color="#d0e8ffe0",
            end_color="#b8d8ff00", look=fx.Sprite(ripple_image()), deflectors=(),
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
            self.brush = None
        elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION):
            self.point_at(*event.pos, is_click=getattr(event, "button", 0) == pygame.BUTTON_LEFT)
        elif event.type == pygame.KEYDOWN and 0 <= event.key - pygame.K_1 < len(SHOWERS):
            self.shower = list(SHOWERS)[event.key - pygame.K_1]
            self.rate.per_second = SHOWERS[self.shower]
        elif event.type == pygame.KEYDOWN and event.key in (pygame.K_LEFT, pygame.K_RIGHT):
            push = 50 if event.key == pygame.K_RIGHT else -50
            self.wind.force = min(max(self.wind.force + push, -200), 250)
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
            self.strike()

    def point_at(self, x: int, y: int, *, is_click: bool) -> None:
        self.umbrella.position = (x, y - 22)  # held by its handle
        cell = (y // TILE, x // TILE)
        if is_click:
            self.brush = cell not in self.cells
        on_map = 0 <= x < WIDTH and 0 <= y < HEIGHT
        if on_map and self.brush is not None and self.brush != (cell in self.cells):
            self.tiles[cell] = self.brush
            if self.brush:
                self.cells[cell] = "#"
            else:
                del self.cells[cell]
            self.stonework = stonework(self.cells)

    def strike(self) -> None:
        bolt = self.jagged((self.dice.uniform(200, 380), -5), slant=0, bottom=POND)
        self.world.burst(FLASH, 1, at=bolt[4])
        self.world.burst(BOLT, 700, shape=fx.CurveShape(bolt))
        for fork, slant in ((bolt[3], -7), (bolt[7], 7), (bolt[11], -6)):
            branch = self.jagged(fork, slant, bottom=fork[1] + 55)
            self.world.burst(BOLT, 110, shape=fx.CurveShape(branch), size=1.3)

    def jagged(self, start: scenery.Point, slant: float, bottom: float) -> list[scenery.Point]:
        points = [start]
        while points[-1][1] < bottom:
            x, y = points[-1]
            points.append(
                (x + slant + self.dice.uniform(-9, 9), min(y + self.dice.uniform(4, 15), bottom))
            )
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
        canvas.blit(self.stonework)
        x, y = self.umbrella.position
        canvas.blit(self.parasol, (x - 28, y - 12))
        canvas.draw(self.world, layer="default", debug=self.debug)

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        scenery.glow(surface, (310, 58), 240, "#2c3458", flat=1.6)
        pygame.draw.circle(surface, "#8f9fd4", (310, 58), 19)
        scenery.glow(surface, (306, 54), 44, "#484c50")
        pen = scenery.Pen(surface, 1)
        scenery.hill(pen, "#283158", scenery.ridge(150, 26, 420, 4), self.size)
        scenery.forest(pen, "#20284c", scenery.ridge(196, 14, 300, 9), self.size, 26, 1)
        scenery.forest(pen, "#161d3a", scenery.ridge(246, 8, 260, 3), self.size, 52, 2)
        for depth in range(HEIGHT - POND):
            water = pygame.Color("#3d5488").lerp("#151d3c", depth / (HEIGHT - POND))
            surface.fill(water if depth else "#7c9ad0", (0, POND + depth, WIDTH, 1))
            if depth % 3 == 2:  # the moon's reflection
                half = 13 - depth // 4 + depth * 5 % 7
                surface.fill(water.lerp("#c0ccf8", 0.4), (310 - half, POND + depth, 2 * half, 1))
        for left, top, width, height in ((42, 132, 84, 48), (30, 204, 108, 48), (426, 228, 60, 36)):
            paper_wall(surface, pygame.Rect(left, top, width, height))
        for x, y in LANTERNS:
            surface.fill("#120e1c", (x, y - 13, 1, 9))
            pygame.draw.rect(surface, "#e8542c", (x - 4, y - 5, 9, 11), border_radius=3)
            pygame.draw.rect(surface, "#ffc060", (x - 2, y - 3, 5, 7), border_radius=2)


def paper_wall(surface: pygame.Surface, wall: pygame.Rect) -> None:
    surface.fill("#3a1c26", wall)
    for left in range(wall.left + 5, wall.right - 20, 26):
        pane = pygame.Rect(left, wall.top + 8, 22, wall.height - 16)
        surface.fill("#c8823c", pane)
        scenery.glow(surface, pane.center, 34, "#605030")
        for x in range(pane.left + 7, pane.right - 1, 7):
            surface.fill("#6a3426", (x, pane.top, 1, pane.height))
        for y in range(pane.top + 8, pane.bottom, 8):
            surface.fill("#6a3426", (pane.left, y, pane.width, 1))


def stonework(cells: dict[tuple[int, int], str]) -> pygame.Surface:
    image = pygame.Surface((WIDTH, HEIGHT), pygame.SRCALPHA)
    for (row, column), kind in cells.items():
        look = tile(kind, seed=(row * 97 + column) % 23, is_top=(row - 1, column) not in cells)
        image.blit(look, (column * TILE, row * TILE))
    return image


@functools.cache
def tile(kind: str, seed: int, *, is_top: bool) -> pygame.Surface:
    """Roof tiles for "=", and stones with moss on top for "#"."""
    image, dice = pygame.Surface((TILE, TILE)), random.Random(seed)
    image.fill("#0e1226")
    if kind == "=":
        for x in range(0, TILE, 4):
            image.fill("#24405c", (x, 0, 3, TILE - 1))
            image.fill("#38648a", (x, 0, 1, TILE - 2))
        image.fill("#7fb0d8" if is_top else "#1a2c48", (0, 0, TILE, 1))
        return image
    for x, y, width in ((0, 0, 11), (0, 6, 5), (6, 6, 6)):
        image.fill(pygame.Color("#222946").lerp("#343c60", dice.random()), (x, y, width, 5))
    for x in range(TILE * is_top):
        image.fill("#27604c", (x, 0, 1, dice.randint(2, 5)))
        image.fill("#5cb078", (x, 0, 1, dice.randint(1, 2)))
    return image


def parasol() -> pygame.Surface:
    image = pygame.Surface((57, 38), pygame.SRCALPHA)
    image.fill("#c9a070", (28, 0, 1, 34))
    pygame.draw.lines(image, "#c9a070", False, [(28, 33), (27, 36), (24, 36), (23, 33)])
    for narrowing, color in ((1, "#c02c40"), (0.68, "#f0e0d0"), (0.28, "#e8404c")):
        pygame.draw.polygon(image, color, [(28 + x * narrowing, 12 + y) for x, y in CANOPY])
    for x in (5, 15, 28, 41, 51):
        pygame.draw.ellipse(image, (0, 0, 0, 0), (x - 5, 16, 11, 5))
    image.fill("#c9a070", (28, 16, 1, 6))
    return image


def ripple_image() -> pygame.Surface:
    image = pygame.Surface((48, 12), pygame.SRCALPHA)
    pygame.draw.ellipse(image, "white", image.get_rect(), 2)
    return image
