import math

import numpy as np
import pygame

import tuftfx as fx
from tuftfx.scenes._walking import Keys

WIDTH, HEIGHT = 320, 200
SPEED, REACH, SWING_TIME, REGROWTH = 58, 15, 0.22, 0.012
POND = pygame.Rect(216, 122, 84, 48)
INKS = {
    "a": "#1f5a3c", "b": "#2f7d43", "c": "#55a646", "d": "#9ad454", "e": "#d9ee86",
    "w": "#fffaf0", "y": "#ffd23f", "p": "#ff7fae", "v": "#9d8cff", "k": "#2b1d2e",
    "h": "#f0c060", "H": "#c48a3a", "s": "#ffcfa4", "r": "#e0483e", "u": "#3f63c8", "U": "#2a3f8f",
}  # fmt: skip
BLADES = [
    "..e ..d .dd .dc .cc .cc .cb .cb .bb .bb .ba .aa .aa",
    "d.. d.. dc. cc. .c. .cb .cb .bb .bb .ba .aa",
    ".e. .d. .d. dd. dc. dc. cc. cc. cb. cb. bb. bb. ba. aa. aa. aa.",
    "....d c...d c..cc cc.c. .c.cb .bbb. .bbb. .bba. ..aa.",
    ".c. .c. .cc .cb bcb bbb bba .aa .aa",
]
FLOWERS = [
    f".{petal * 3}. {petal * 2}y{petal * 2} .{petal * 3}." + " ..c.." * 4 + " .cb.." + " ..b.." * 7
    for petal in "wpv"
]
GARDENER = (
    "....kkkkk.... ...khhhhhk... ..kkrrrrrkk.. kkhhhhhhhhhkk kHHHHHHHHHHHk .kkssssssskk. "
    "..kssskssk... ..kssskssk... ...ksssssk... ..kruurruk... .krruuuuurk.. .ksruuuuusk.. "
    "..kkuuuuukk.. ...kUUUUUk..."
)
LEGS = (
    " ...kUk.kUk... ...kkk.kkk...",
    " ..kUUk.kkk... ..kkk........",
    " ...kkk.kUUk.. ........kkk..",
)


def _picture(text: str) -> pygame.Surface:
    rows = text.split()
    image = pygame.Surface((len(rows[0]), len(rows)), pygame.SRCALPHA)
    for y, row in enumerate(rows):
        for x, ink in enumerate(row):
            image.set_at((x, y), INKS.get(ink, (0, 0, 0, 0)))
    return image


def _path_y(x: float) -> float:
    return 66 + 22 * math.sin(x / 52) + x * 0.04


def _lawn_mask() -> pygame.Surface:
    mask = pygame.Surface((WIDTH, HEIGHT + 20))
    mask.fill("white")
    pygame.draw.ellipse(mask, "black", POND.inflate(10, 16).move(0, 4))
    for x in range(WIDTH):
        pygame.draw.circle(mask, "black", (x, _path_y(x) + 4), 11)
    return mask


class Garden(fx.Scene):
    """Pixel art: walk through long grass, and cut it."""

    size = (WIDTH, HEIGHT)
    upscale = 3
    picture_time = 4.1
    controls = {"Arrows or WASD": "walk", "Space": "swing the scythe"}  # noqa: RUF012

    def __init__(self) -> None:
        self.world = world = fx.World()
        area, middle = fx.MaskShape(_lawn_mask()), (WIDTH / 2, HEIGHT / 2 + 10)
        lawn = fx.GrassPatch(
            area, density=0.055, textures=list(map(_picture, BLADES)), crisp=True,
            color=fx.choice("white", "#e4f0e0", "#fff6c8"), layer="behind", front_layer="front",
            break_angle=45, recovery_rate=25,
        )  # fmt: skip
        flowers = lawn.replace(density=0.0016, textures=list(map(_picture, FLOWERS)), color=None)
        self.patches = [lawn, flowers]
        self.feet, self.heading = pygame.Vector2(60, 140), pygame.Vector2(1, 0)
        self.place = fx.Transform(self.feet)
        self.entities = {
            "grass": world.add(fx.Transform(middle), lawn),
            "flowers": world.add(fx.Transform(middle), flowers),
            "gardener": world.add(self.place, fx.Pusher(8)),
            "wind": world.add(fx.GlobalWind(19, gusts=1.2, gust_time=3, gust_length=230)),
        }
        self.effects = {
            name: fx.Effect(
                life=(0.5, 1), velocity=(0, -55), jitter=45, acceleration=(0, 110), drag=2, area=3,
                size=(1, 2.4), color=fx.choice(*(INKS[ink] for ink in inks)),
                look=fx.Sprite("square", crisp=True), layer="front",
            )
            for name, inks in (("grass", "cdde"), ("flowers", "wpvy"))
        }  # fmt: skip
        self.poses = [_picture(GARDENER + legs) for legs in LEGS]
        self.keys, self.walked, self.swing, self.cut = Keys(), 0.0, 0.0, 0
        self.is_swinging = False

    def handle(self, event: pygame.event.Event) -> None:
        self.keys.handle(event)
        if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key == pygame.K_SPACE:
            self.is_swinging, self.keys.used = event.type == pygame.KEYDOWN, True
            if self.is_swinging and self.swing <= 0:
                self.swing = SWING_TIME

    def update(self, seconds: float) -> None:
        seconds, time = min(seconds, 0.1), self.world.time
        stroll = pygame.Vector2(125 - 80 * math.cos(0.5 * time), 145 + 28 * math.sin(time))
        way = self.keys.way if self.keys.used else ((stroll - self.feet) / 12)
        self._walk(way / max(way.length(), 1), seconds)
        self.place.position = self.feet
        wants_to_swing = self.is_swinging if self.keys.used else time % 5 > 2.4
        if wants_to_swing and self.swing <= -0.1:
            self.swing = SWING_TIME
        if self.swing > 0:
            self._mow(self.feet + self._scythe() * REACH * 0.8 + (0, -2))
        self.swing -= seconds
        for patch, name in zip(self.patches, self.effects, strict=True):
            patch.front_from = self.feet.y
            self.world.grass(self.entities[name]).grow(REGROWTH * seconds)
        self.status = f"{self.cut:,} blades cut"
        self.world.update(seconds)

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        random = np.random.default_rng(1)
        surface.fill("#27633c")
        for x, y in random.integers(0, (WIDTH, HEIGHT), (900, 2)).tolist():
            surface.fill("#2f7343" if x % 2 else "#215636", (x, y, 2, 1))
        for radius, shade in ((12, "#7d6a3e"), (10, "#c2a262")):
            for x in range(WIDTH):
                pygame.draw.circle(surface, shade, (x, _path_y(x)), radius)
        for x, y in random.integers((0, -8), (WIDTH, 8), (110, 2)).tolist():
            surface.fill("#a98a52" if x % 3 else "#dcc286", (x, _path_y(x) + y, 2, 1))
        for shrink, shade in ((-8, "#c2a262"), (-2, "#24507f"), (2, "#3583b8"), (22, "#2d6fa8")):
            pygame.draw.ellipse(surface, shade, POND.inflate(-shrink, -shrink))
        for x, y in ((236, 138), (270, 153), (278, 137)):
            pygame.draw.ellipse(surface, INKS["c"], (x, y, 9, 5))
            surface.fill(INKS["p"], (x + 3, y, 2, 2))
            surface.fill("#8fd0ea", (x - 9, y + 7, 6, 1))

    def draw(self, canvas: fx.Canvas) -> None:
        canvas.draw(self.world, layer="behind")
        pose = self.poses[1 + int(self.walked / 9) % 2 if self.walked else 0]
        canvas.blit(
            pygame.transform.flip(pose, self.heading.x < 0, False),
            (self.feet.x - 6, self.feet.y - 16),
        )
        canvas.draw(self.world, layer="front", debug=self.debug)
        if self.swing > 0:
            arc, centre = pygame.Surface((48, 48), pygame.SRCALPHA), pygame.Vector2(24, 24)
            edge = [centre + self._scythe().rotate(-12 * n) * (REACH + 4) for n in range(7)]
            inner = [centre + (point - centre) * (0.7 + 0.05 * n) for n, point in enumerate(edge)]
            pygame.draw.polygon(arc, INKS["w"], edge + inner[::-1])
            canvas.blit(arc, (self.feet.x - 24, self.feet.y - 30))

    def _walk(self, way: pygame.Vector2, seconds: float) -> None:
        self.walked = self.walked + SPEED * seconds if way else 0
        self.heading = way.normalize() if way else self.heading
        for step in ((way.x, 0), (0, way.y)):  # an axis at a time, to slide along the shore
            to = self.feet + pygame.Vector2(step) * SPEED * seconds
            from_pond = (to - POND.center).elementwise() / pygame.Vector2(POND.size)
            if 6 < to.x < WIDTH - 6 and 16 < to.y < HEIGHT and from_pond.length() > 0.52:
                self.feet.update(to)

    def _scythe(self) -> pygame.Vector2:
        return self.heading.rotate(95 - 190 * self.swing / SWING_TIME)

    def _mow(self, point: pygame.Vector2) -> None:
        for name, clippings in self.effects.items():
            grass = self.world.grass(self.entities[name])
            near = grass.near(point, 8)
            tips = grass.cut(near[grass.grown[near] > 0.4])
            if len(tips):
                self.cut += len(tips)
                count = len(tips) * (1 if name == "grass" else 8)
                self.world.burst(clippings, count, shape=fx.PointsShape(tips, order="in_turn"))
