"""The fireworks demo: child effects, attached emitters and inherited colours."""

import math
import random

import pygame

import tuftfx as fx
from tuftfx.scenes.scenery import landscape
from tuftfx.scenes.scenery.events import pressed_key
from tuftfx.scenes.scenery.water import Water

WIDTH, HEIGHT = fx.Scene.size
GROUND, GRAVITY = HEIGHT - 84, 110
MAX_EMBERS, FINALE_SECONDS = 7_000, 3
COLORS = fx.choice("#ff4d6d", "#ffb347", "#5cff9d", "#4dc3ff", "#c77dff", "#ff7ad9")
PARENT = fx.driven("parent_color")
GLOW, STREAK = fx.Sprite(blend="add"), fx.OrientedSprite(blend="add", stretch=2.5)
COOLING = fx.Gradient({0: "white", 0.8: "white", 1: "#ffffff00"}, tint=PARENT)
GOLD = fx.Gradient({0: "#fff0c0", 0.3: "#ffbe55", 0.7: "#ff8a2090", 1: "#ff601000"})

EMBER = fx.Effect(
    life=(0.6, 1.2), jitter=3, size=4, end_size=2, weight=0.08, look=GLOW, layer="trails",
    color=fx.Gradient("#ffffffe0", "#ffffff70", "#ffffff00", tint=PARENT),
)  # fmt: skip
GLITTER = EMBER.replace(life=(0.9, 2), jitter=5, size=3.2, color=GOLD)
FLASH = fx.Effect(
    life=0.7, size=fx.Curve({0: 60, 0.1: 340, 1: 400}), weight=0, area=0, look=GLOW,
    color=fx.Gradient({0: "#ffffffa0", 0.15: "#ffffff38", 1: "#ffffff00"}, tint=PARENT),
)  # fmt: skip
STAR = fx.Effect(
    life=(1.5, 2.3), jitter=320, drag=1.6, weight=0.35, size=6.5, end_size=4.5, color=COOLING,
    look=STREAK, attached=fx.Emitter(EMBER, fx.PerDistance(0.5)),
)  # fmt: skip
CORE = STAR.replace(
    life=(0.9, 1.6), jitter=120, size=4.5, end_size=3, attached=(),
    color=fx.Gradient("white", "#fff0c0", "#fff0c000"),
)  # fmt: skip
CRACKLE = fx.Effect(
    life=(0.2, 0.7), jitter=80, drag=3, weight=0.3, size=fx.Curve(7, 2, 6, 2, 5, 0),
    color="#fff3d0", look=fx.Sprite("spark", blend="add"),
)  # fmt: skip
RING = STAR.replace(jitter=0, speed=265, life=1.9, yaw=fx.driven("burst_position", 0, 360))
WILLOW = STAR.replace(
    life=(2.4, 3.2), drag=1.3, jitter=210, weight=0.55, size=4, color=GOLD,
    attached=fx.Emitter(GLITTER, fx.PerDistance(0.45)),
)  # fmt: skip
COMET = STAR.replace(
    life=(1.6, 2), jitter=0, speed=(170, 270), size=4, end_size=3, weight=0.7,
    attached=fx.Emitter(GLITTER, fx.Rate(30)), look=fx.Ribbon(blend="add", length=1.1, taper=True),
)  # fmt: skip
CRACKLING = STAR.replace(life=(0.9, 1.4), on_death=fx.Child(CRACKLE, (6, 12)))
SHELLS = {
    "peony": [fx.Child(STAR, 150), fx.Child(CORE, 110)],
    "ring": [fx.Child(RING, 48), fx.Child(CORE, 90)],
    "willow": [fx.Child(WILLOW, 80)],
    "crackle": [fx.Child(CRACKLING, 100)],
    "palm": [fx.Child(COMET, 24), fx.Child(CORE, 50)],
}
ROCKET = fx.Effect(
    size=6, color=COLORS, area=0, look=STREAK,
    attached=fx.Emitter(GLITTER.replace(life=(0.3, 0.8), jitter=14), fx.PerDistance(0.7)),
)  # fmt: skip


class Fireworks(fx.Scene):
    """A display over a harbour. Rockets, trails and bursts are effects within effects."""

    sky = ("#02030c", "#40246c")
    picture_time = 4.3
    controls = {"Click": "launch", "1-5": "shell", "0": "any", "F": "finale", "A": "automatic"}  # noqa: RUF012

    def __init__(self) -> None:
        self.world = fx.World(seed=5)
        self.world.add(fx.Gravity(GRAVITY), fx.GlobalWind(7))
        parts = {"star": STAR, "ember": EMBER, "glitter": GLITTER, "core": CORE, "flash": FLASH}
        self.effects = parts | {
            name: ROCKET.replace(on_death=[fx.Child(FLASH), *shell])
            for name, shell in SHELLS.items()
        }
        self.harbour, self.rng = Water(self.size, GROUND, "#1c1040", squash=0.2), random.Random(3)
        self.shell: str | None = None
        self.automatic, self.launched = True, 0
        self.next_launch = self.finale_ends = 0.0

    def launch(self, x: float, y: float) -> None:
        """Send up a rocket that bursts at (x, y)."""
        start = pygame.Vector2(x + self.rng.uniform(-70, 70), GROUND)
        fuse = 0.9 * math.sqrt(max(GROUND - y, 20) / GRAVITY)
        velocity = (pygame.Vector2(x, y) - start) / fuse - pygame.Vector2(0, GRAVITY * fuse / 2)
        rocket = self.effects[self.shell or list(SHELLS)[self.launched % len(SHELLS)]]
        self.launched += 1
        self.world.burst(rocket, 1, at=start, velocity=velocity, life=fuse)

    def launch_anywhere(self) -> None:
        across = (0.15 + 0.382 * self.launched) % 1  # spreads them out better than chance
        self.launch(130 + across * (WIDTH - 260), self.rng.uniform(120, 290))

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self.launch(*event.pos)
            self.next_launch = self.world.time + 1  # the automatic launches pause
        elif 0 <= pressed_key(event) - pygame.K_0 <= len(SHELLS):
            self.shell = (None, *SHELLS)[event.key - pygame.K_0]
        elif pressed_key(event) == pygame.K_a:
            self.automatic = not self.automatic
        elif pressed_key(event) == pygame.K_f:
            self.finale_ends = self.world.time + FINALE_SECONDS

    def update(self, seconds: float) -> None:
        time = self.world.time
        is_finale = time < self.finale_ends
        if (self.automatic or is_finale) and time >= self.next_launch:
            self.launch_anywhere()
            self.next_launch = time + (0.2 if is_finale else self.rng.uniform(0.25, 0.75))
        self.status = f"{self.shell or 'any'} shell" + (", automatic" if self.automatic else "")
        self.world.update(seconds)
        if self.world.stats.alive > 2 * MAX_EMBERS:
            self.shorten_trails()

    def shorten_trails(self) -> None:
        """Kill the oldest embers, so that every shell in a crowded sky can still burst in full."""
        for name in ("ember", "glitter"):
            with self.world.edit(self.effects[name]) as embers:
                embers.kill(slice(-MAX_EMBERS))

    def draw(self, canvas: fx.Canvas) -> None:
        self.harbour.reflect(canvas, self.world, layer="default")
        super().draw(canvas)

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        landscape.stars(surface, 420, 400, seed=8)
        landscape.glow(surface, (560, GROUND), 620, "#70304c", aspect=3.4)
        rng = random.Random(8)
        rows = (("#281a50", 150, 0.04), ("#171038", 104, 0.14), ("#090720", 52, 0.3))
        for color, max_height, lit_fraction in rows:
            left = -10
            while left < WIDTH:
                downtown = 0.3 + 0.7 * math.exp(-(((left - 600) / 230) ** 2))
                width = rng.randint(14, 36)
                tower = pygame.Rect(left, 0, width, 8 + max_height * downtown * rng.uniform(0.3, 1))
                tower.bottom = GROUND
                draw_building(surface, tower, color, lit_fraction, rng)
                left = tower.right + rng.randint(0, 4)
        for _ in range(46):
            light = rng.choice(("#c08040", "#c08040", "#4080c0", "#c04070"))
            landscape.glow(surface, (rng.randrange(WIDTH), GROUND - 4), rng.uniform(5, 12), light)
        self.harbour.reflect_scenery(surface)


def draw_building(
    surface: pygame.Surface, tower: pygame.Rect, color: str, lit_fraction: float, rng: random.Random
) -> None:
    """Draw one tower of the skyline, with about `lit_fraction` of its windows lit."""
    surface.fill(color, tower)
    if tower.height > 60:
        surface.fill(color, tower.inflate(-10, 0).move(0, -6))
        surface.fill(color, (tower.centerx, tower.top - rng.randint(6, 26), 1, 26))
    for x in range(tower.left + 3, tower.right - 3, 4):
        for y in range(tower.top + 4, tower.bottom - 4, 5):
            if rng.random() < lit_fraction:
                surface.fill(rng.choice(("#e0ac50", "#8a6c40", "#5a74a8")), (x, y, 2, 2))
