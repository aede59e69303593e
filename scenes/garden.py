"""The garden demo: crisp image blades that a character pushes aside, stands among and cuts."""

import math

import pygame

import tuftfx as fx
from tuftfx.scenes.scenery import garden_art as art
from tuftfx.scenes.scenery.direction_keys import DirectionKeys
from tuftfx.scenes.scenery.garden_art import HEIGHT, PALETTE, POND, WIDTH, pixel_image, pixel_images

SPEED, REACH, SWING_TIME, REGROWTH = 58, 15, 0.22, 0.012
BUTTERFLY = fx.Effect(
    life=(8, 12), drag=2, size=5, interactors=fx.Turbulence, layer="air",
    color=fx.Gradient({0: "#ffffff00", 0.03: "white", 0.97: "white", 1: "#ffffff00"},
                      tint=fx.choice("#ffa030", "#ffe050", "#80d8ff")),
    look=fx.Sprite(pixel_images(art.BUTTERFLY), frame_time=(0.08, 0.14), crisp=True),
)  # fmt: skip


class Garden(fx.Scene):
    """Pixel art: walk through long grass, and cut it."""

    size = (WIDTH, HEIGHT)
    upscale = 3
    picture_time = 4.1
    controls = {"Arrows or WASD": "walk", "Space": "swing the scythe"}  # noqa: RUF012

    def __init__(self) -> None:
        self.world = world = fx.World()
        area, middle = fx.MaskShape(art.grass_mask()), (WIDTH / 2, HEIGHT / 2 + 10)
        grass = fx.GrassPatch(
            area, density=0.055, textures=pixel_images(art.BLADES), crisp=True,
            color=fx.choice("white", "#e4f0e0", "#fff6c8"), layer="behind", front_layer="front",
            break_angle=45, recovery_rate=25,
        )  # fmt: skip
        flowers = grass.replace(density=0.0016, textures=pixel_images(art.FLOWERS), color=None)
        self.patches = [grass, flowers]
        self.feet, self.heading = pygame.Vector2(60, 140), pygame.Vector2(1, 0)
        self.transform = fx.Transform(self.feet)
        self.entities = {
            "grass": world.add(fx.Transform(middle), grass),
            "flowers": world.add(fx.Transform(middle), flowers),
            "gardener": world.add(self.transform, fx.Pusher(8)),
            "wind": world.add(fx.GlobalWind(19, gusts=1.2, gust_time=3, gust_length=230)),
        }
        bank = [
            (POND.centerx + 47 * math.cos(n / 17), POND.centery - 27 * math.sin(n / 17) + n % 4)
            for n in (*range(3, 20), *range(36, 46))
        ]
        world.add(fx.GrassPatch(bank, textures=pixel_images(art.REEDS), crisp=True, layer="behind"))
        everywhere = pygame.Rect(0, 0, WIDTH, HEIGHT)
        butterflies = fx.Emitter(BUTTERFLY, fx.Rate(0.8), shape=everywhere, prewarm=10)
        world.add(butterflies, fx.Turbulence(90, size=22))
        self.duck = pixel_image(art.DUCK)
        self.effects = {
            name: fx.Effect(
                life=(0.5, 1), velocity=(0, -55), jitter=45, acceleration=(0, 110), drag=2, area=3,
                size=(1, 2.4), color=fx.choice(*(PALETTE[letter] for letter in letters)),
                look=fx.Sprite("square", crisp=True), layer="front",
            )
            for name, letters in (("grass", "cdde"), ("flowers", "wpvy"))
        }  # fmt: skip
        self.poses = [pixel_image(art.GARDENER + legs) for legs in art.LEGS]
        self.keys, self.walked, self.swing_left, self.blades_cut = DirectionKeys(), 0.0, 0.0, 0
        self.is_swinging = False

    def handle(self, event: pygame.event.Event) -> None:
        self.keys.handle(event)
        if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key == pygame.K_SPACE:
            self.is_swinging, self.keys.used = event.type == pygame.KEYDOWN, True
            if self.is_swinging and self.swing_left <= 0:
                self.swing_left = SWING_TIME

    def update(self, seconds: float) -> None:
        seconds, time = min(seconds, 0.1), self.world.time
        stroll = pygame.Vector2(125 - 80 * math.cos(0.5 * time), 145 + 28 * math.sin(time))
        direction = self.keys.direction if self.keys.used else ((stroll - self.feet) / 12)
        self.walk(direction / max(direction.length(), 1), seconds)
        self.transform.position = self.feet
        wants_to_swing = self.is_swinging if self.keys.used else time % 5 > 2.4
        if wants_to_swing and self.swing_left <= -0.1:
            self.swing_left = SWING_TIME
        if self.swing_left > 0:
            self.mow(self.feet + self.scythe_heading() * REACH * 0.8 + (0, -2))
        self.swing_left -= seconds
        for patch, name in zip(self.patches, self.effects, strict=True):
            patch.front_from = self.feet.y
            self.world.grass(self.entities[name]).grow(REGROWTH * seconds)
        self.status = f"{self.blades_cut:,} blades cut"
        self.world.update(seconds)

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        art.draw_ground(surface)

    def draw(self, canvas: fx.Canvas) -> None:
        canvas.draw(self.world, layer="behind")
        lap = 0.4 * self.world.time
        duck = pygame.transform.flip(self.duck, math.cos(lap) < 0, False)
        x, y = POND.centerx - 5 + 24 * math.sin(lap), POND.centery - 5 + 4 * math.cos(lap)
        canvas.blit(duck, (x, y))
        pose = self.poses[1 + int(self.walked / 9) % 2 if self.walked else 0]
        gardener = pygame.transform.flip(pose, self.heading.x < 0, False)
        canvas.blit(gardener, (self.feet.x - 6, self.feet.y - 16))
        canvas.draw(self.world, layer=["front", "air"], debug=self.debug)
        if self.swing_left > 0:
            arc, center = pygame.Surface((48, 48), pygame.SRCALPHA), pygame.Vector2(24, 24)
            edge = [center + self.scythe_heading().rotate(-12 * n) * (REACH + 4) for n in range(7)]
            inner = [center + (point - center) * (0.7 + 0.05 * n) for n, point in enumerate(edge)]
            pygame.draw.polygon(arc, PALETTE["w"], edge + inner[::-1])
            canvas.blit(arc, (self.feet.x - 24, self.feet.y - 30))

    def walk(self, direction: pygame.Vector2, seconds: float) -> None:
        """Move the gardener, who stays in the picture and out of the pond."""
        self.walked = self.walked + SPEED * seconds if direction else 0
        self.heading = direction.normalize() if direction else self.heading
        # An axis at a time, to slide along the shore.
        for step in ((direction.x, 0), (0, direction.y)):
            target = self.feet + pygame.Vector2(step) * SPEED * seconds
            from_pond = (target - POND.center).elementwise() / pygame.Vector2(POND.size)
            if 6 < target.x < WIDTH - 6 and 16 < target.y < HEIGHT and from_pond.length() > 0.52:
                self.feet.update(target)

    def scythe_heading(self) -> pygame.Vector2:
        return self.heading.rotate(95 - 190 * self.swing_left / SWING_TIME)

    def mow(self, point: pygame.Vector2) -> None:
        """Cut the grown grass and flowers near a point, and throw clippings from their tips."""
        for name, clippings in self.effects.items():
            grass = self.world.grass(self.entities[name])
            near = grass.near(point, 8)
            tips = grass.cut(near[grass.grown[near] > 0.4])
            if len(tips):
                self.blades_cut += len(tips)
                count = len(tips) * (1 if name == "grass" else 8)
                self.world.burst(clippings, count, shape=fx.PointsShape(tips, order="in_turn"))
