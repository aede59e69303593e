import math

import numpy as np
import pygame

import tuftfx as fx
from tuftfx.scenes._clearing import JAR, JAR_OUTLINE, clearing, jar_image, spider, write

WIDTH, HEIGHT = fx.Scene.size
GRASS_TOP, NIGHT_SECONDS = 500, 40
WEBS = [(640, 300), (390, 230), (800, 420), (190, 330)]
WEB_RADIUS, SPOKES, RINGS = 62, 11, 7

_REACH = np.hypot(*np.mgrid[-1:1:64j, -1:1:64j])
_LIGHT = np.exp(-70 * _REACH**2) + 0.36 * (1 - _REACH).clip(0) ** 2
HALO = fx.Sprite(255 * _LIGHT.clip(0, 1), blend="add")
TRAIL = fx.Effect(
    life=0.3, size=3.5, end_size=1, color="#a8e84080", end_color="#40c06000",
    look=fx.Sprite(blend="add"), interactors=(), deflectors=(),
)  # fmt: skip
FLY = fx.Effect(
    life=(9, 14), velocity=fx.between((-70, -150), (70, -40)), drag=1.5, acceleration=(0, -9),
    area=(0.6, 1.5), bounce=0.5, size=fx.Curve(*[1, 0.65] * 9, 0.2, scale=(26, 42)), look=HALO,
    color=fx.Gradient({0: "#e4ff7000", 0.02: "#e4ff70", 0.9: "#c0ff60", 1: "#80ff6000"}),
    attached=fx.Emitter(TRAIL, fx.PerDistance(0.3)), deflectors="glass",
)  # fmt: skip
KEPT = FLY.replace(
    life=999, velocity=None, jitter=70, drag=0, acceleration=None, bounce=1, size=(20, 34),
    color="#d8f060c0", attached=(), interactors=(), deflectors=("glass", "lid"),
)  # fmt: skip
SNARED = TRAIL.replace(
    life=1.6, size=40, end_size=8, color="#ff6a50", end_color="#c0204000", look=HALO
)
WISP = TRAIL.replace(
    life=0.3,
    jitter=26,
    size=(60, 95),
    end_size=20,
    color="#70c8ff80",
    end_color="#4070ff00",
    look=HALO,
)
SILK = fx.Effect(size=2.5, color="#c8e4ff70")


def web() -> fx.SpringPoints:
    """A grid of springs, bent round until its first column meets its last."""
    ring, spoke = np.mgrid[:RINGS, : SPOKES + 1].reshape(2, -1)
    turn = math.tau * spoke / SPOKES - math.pi / 2
    radius = WEB_RADIUS * (ring + 0.3) / (RINGS - 0.7) * (1 + 0.07 * np.sin(3 * turn + 5))
    points = np.column_stack([radius * np.cos(turn), radius * np.sin(turn)])
    return fx.SpringPoints(points, grid=(SPOKES + 1, RINGS), spring_return=0.05, effect=SILK)


def grass(count: int, layer: str, color: tuple[str, str], tallest: float) -> fx.GrassPatch:
    return fx.GrassPatch(
        pygame.Rect(-20, HEIGHT - 12, WIDTH + 40, 20), density=count / (20 * WIDTH), layer=layer,
        height=(tallest / 2, tallest), width=(3, 6), color=fx.between(*color), root_color="#03100f",
        tension=40, deflectors=(),
    )  # fmt: skip


class Fireflies(fx.Scene):
    """A game: flush fireflies from the grass, and lead them past the webs to the jar."""

    sky = ("#04101f", "#2f8a84")
    picture_time = 7
    controls = {"Mouse": "fly", "Click": "start", "Hold click": "huddle, to slip by a web"}  # noqa: RUF012

    def __init__(self) -> None:
        self.world = fx.World(seed=8)
        self.wisp, self.target = fx.Transform((60, 400)), pygame.Vector2(60, 400)
        self.buzz, self.elbows = fx.DisruptionBox(26, size=300), fx.Magnet(-0.3, radius=30)
        self.flush = fx.Emitter(FLY, fx.PerDistance(0.05), shape=fx.DiscShape(22), enabled=False)
        self.wind = fx.GlobalWind(0, gusts=1, gust_length=600)
        self.effects = {"fly": FLY, "kept": KEPT, "snared": SNARED}
        add, jar = self.world.add, fx.Transform(JAR.center)
        meadow, lid = pygame.Rect(0, 520, WIDTH, 40), fx.Transform((JAR.centerx, JAR.top + 16))
        self.entities = {
            "strays": add(fx.Emitter(FLY, fx.Rate(3), shape=meadow, prewarm=5)),
            "flush": add(self.wisp, self.flush, fx.Pusher(30)),
            "wisp": add(
                self.wisp, fx.Magnet(0.12, radius=70), fx.Emitter(WISP, fx.Rate(50)),
                fx.Attractor(strength=0.7, radius=120),
            ),
            "swarming": add(self.wisp, self.buzz, self.elbows),
            "air": add(self.wind, fx.Turbulence(320, size=60, period=1)),
            "jar": add(jar, fx.MeshDeflector(JAR_OUTLINE, closed=False, group="glass")),
            "lid": add(lid, fx.PlaneDeflector(92, group="lid")),
            "tall grass": add(grass(1100, "behind", ("#14524a", "#3f9a72"), 135)),
            "short grass": add(grass(600, "front", ("#06201e", "#124234"), 85)),
        }  # fmt: skip
        self.webs: list[tuple[fx.Transform, list[int]]] = []
        self.jar_image, self.spider = jar_image(), spider()
        self.night, self.score = 1, 0
        self.begin("title")

    @property
    def goal(self) -> int:
        return 30 + 20 * self.night

    def begin(self, state: str) -> None:
        """Each night asks for more, with more webs and more wind."""
        self.state, self.caught, self.time_left = state, 0, float(NIGHT_SECONDS)
        self.world.clear()
        self.wind.force = -15 - 12 * self.night
        for _, entities in self.webs:
            for entity in entities:
                self.world.remove(entity)
        self.webs = []
        for place in map(fx.Transform, WEBS[: self.night + 1]):
            line = [(0, -WEB_RADIUS - 40 * n) for n in range(12)]
            thread = fx.SpringPoints(line, grid=(1, len(line)), spring_return=0.05, effect=SILK)
            self.webs.append((place, [self.world.add(place, each) for each in (web(), thread)]))

    def handle(self, event: pygame.event.Event) -> None:
        self.target.update(getattr(event, "pos", self.target))
        if event.type == pygame.MOUSEBUTTONUP:
            self.huddle(False)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            if self.state == "playing":
                self.huddle(True)
                return
            self.night, self.score = (self.night + 1, self.score) if self.state == "won" else (1, 0)
            self.begin("playing")

    def huddle(self, tightly: bool) -> None:
        """A tight swarm fits through gaps, but is easier to leave behind."""
        self.buzz.size, self.elbows.radius = (130, 12) if tightly else (300, 30)

    def update(self, seconds: float) -> None:
        time, here = self.world.time, pygame.Vector2(*self.wisp.position)
        if self.state == "title" and not self.caught:
            self.keep(self.goal // 2)
        target = tour(time) if self.state == "title" else self.target
        self.wisp.position = here.lerp(target, 1 - math.exp(-12 * seconds))
        self.flush.enabled = GRASS_TOP < here.y < HEIGHT + 20
        for n, (place, _) in enumerate(self.webs):
            place.position = (WEBS[n][0], WEBS[n][1] + 75 * math.sin(0.5 * time + 2.4 * n))
        self.world.update(seconds)
        self.collect()
        if self.state == "playing":
            self.time_left = max(self.time_left - seconds, 0)
            self.judge()
        self.status = f"night {self.night}: {self.caught} of {self.goal}, score {self.score}"

    def collect(self) -> None:
        """Take the flies that have reached the jar or a web."""
        with self.world.edit(self.effects["fly"]) as flies:
            at = np.array(flies.position)
            x, y = at.T
            kept = (abs(x - JAR.centerx) < 35) & (y > JAR.top + 20) & (y < JAR.bottom - 2)
            snared = np.zeros(len(at), bool)
            for place, _ in self.webs:
                snared |= np.hypot(*(at - place.position).T) < WEB_RADIUS - 6
            flies.kill(kept | snared)
        for point in at[snared]:
            self.world.burst(self.effects["snared"], 1, at=point)
        if self.state != "lost":
            self.keep(min(int(kept.sum()), self.goal - self.caught))

    def keep(self, count: int) -> None:
        self.world.burst(self.effects["kept"], count, at=(JAR.centerx, JAR.top + 34))
        self.caught += count
        self.score += 10 * count * (self.state == "playing")

    def judge(self) -> None:
        if self.caught >= self.goal:
            self.state = "won"
            self.score += 25 * math.ceil(self.time_left)
            self.world.burst(
                self.effects["fly"], 220, at=(JAR.centerx, JAR.top - 30), jitter=900, life=(2, 5)
            )
            self.world.add(fx.Transform((WIDTH / 2, 330)), fx.presets.confetti(scale=1.6))
        elif not self.time_left:
            self.state = "lost"

    def draw(self, canvas: fx.Canvas) -> None:
        canvas.draw(self.world, layer="behind")
        canvas.draw(self.world, layer="default")
        canvas.blit(self.jar_image, self.jar_image.get_rect(center=JAR.center).topleft)
        for place, _ in self.webs:
            canvas.blit(self.spider, (place.position[0] - 20, place.position[1] - 20))
        canvas.draw(self.world, layer="front", debug=self.debug)
        write(canvas, f"{self.caught} / {self.goal}", (JAR.centerx, JAR.bottom + 22), 30, "#e4ff90")
        if self.state == "playing":
            color = "#ff9a80" if self.time_left < 10 else "#d8f0f0"
            write(canvas, f"Dawn in {math.ceil(self.time_left)}", (WIDTH / 2, 30), 34, color)
            if not self.score:
                write(
                    canvas, "Brush through the grass to wake them", (WIDTH / 2, 60), 22, "#b8dcdc"
                )
            return
        headline, advice = {
            "title": ("Fireflies", "Lead them to the jar. Click to start."),
            "won": ("The jar is full", f"{self.score:,} points. Click for night {self.night + 1}."),
            "lost": ("Dawn has come", f"{self.score:,} points. Click to play again."),
        }[self.state]
        write(canvas, headline, (196, 56), 58, "#f0ffb0")
        write(canvas, advice, (196, 94), 22, "#b8dcdc")

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        clearing(surface)


def tour(time: float) -> pygame.Vector2:
    """Where the wisp goes by itself: through the grass, up between the webs, and into the jar."""
    stops = [(60, 540), (420, 550), (90, 540), (330, 545), (480, 470), (515, 330), (540, 150),
             (690, 110), (835, 160), (838, 290), (838, 290), (800, 120), (400, 420)]  # fmt: skip
    leg, share = divmod(time / 1.35, 1)
    return pygame.Vector2(stops[int(leg) % len(stops)]).lerp(
        stops[int(leg + 1) % len(stops)], share
    )
