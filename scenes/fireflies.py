"""The fireflies demo: a game whose pieces are particles, read and killed with `World.edit`."""

import math

import numpy as np
import pygame

import tuftfx as fx
from tuftfx.scenes.scenery import fireflies_art as art
from tuftfx.scenes.scenery.fireflies_art import JAR, JAR_OUTLINE
from tuftfx.scenes.scenery.text import draw_text

WIDTH, HEIGHT = fx.Scene.size
GOALS, NIGHT_SECONDS, DAWN_SECONDS = (50, 60, 70, 80, 90), 45, 12
BROOD, BROOD_SECONDS, NESTS = 28, 3, (170, 430, 110, 330, 520, 230)
WEBS = [(640, 290), (390, 230), (520, 400), (200, 330), (730, 130), (780, 440)]
WEB_RADIUS, SPOKES, RINGS = 62, 11, 7

_RADIUS = np.hypot(*np.mgrid[-1:1:64j, -1:1:64j])
LIGHT = 255 * (np.exp(-70 * _RADIUS**2) + 0.36 * (1 - _RADIUS).clip(0) ** 2).clip(0, 1)
HALO = fx.Sprite(LIGHT, blend="add")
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
JARRED = FLY.replace(
    life=999, velocity=None, jitter=70, drag=0, acceleration=None, bounce=1, size=(20, 34),
    color="#d8f060c0", attached=(), interactors=(), deflectors=("glass", "lid"),
)  # fmt: skip
SLEEPER = fx.Effect(
    life=999, size=(32, 46), color="#d8ff80", layer="front", interactors=(), deflectors=(),
    look=fx.Sprite([LIGHT * (0.5 + 0.05 * n) for n in range(11)], blend="add", playback="ping_pong",
                   frame_time=(0.04, 0.08), start_frame=(0, 10)),
)  # fmt: skip
SNARED = TRAIL.replace(
    life=1.6, size=40, end_size=8, color="#ff6a50", end_color="#c0204000", look=HALO
)
WISP = TRAIL.replace(
    jitter=26, size=(60, 95), end_size=20, color="#70c8ff80", end_color="#4070ff00", look=HALO
)
SILK = fx.Effect(size=2.5, color="#c8e4ff70")


def web() -> fx.SpringPoints:
    """A grid of springs, bent round until its first column meets its last."""
    ring, spoke = np.mgrid[:RINGS, : SPOKES + 1].reshape(2, -1)
    angle = math.tau * spoke / SPOKES - math.pi / 2
    radius = WEB_RADIUS * (ring + 0.3) / (RINGS - 0.7) * (1 + 0.07 * np.sin(3 * angle + 5))
    points = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return fx.SpringPoints(points, grid=(SPOKES + 1, RINGS), spring_return=0.05, effect=SILK)


def grass_patch(count: int, layer: str, color: tuple[str, str], max_height: float) -> fx.GrassPatch:
    return fx.GrassPatch(
        pygame.Rect(-20, HEIGHT - 12, WIDTH + 40, 20), density=count / (20 * WIDTH), layer=layer,
        height=(max_height / 2, max_height), width=(4, 7), color=fx.between(*color),
        root_color="#03100f", tension=40, deflectors=(),
    )  # fmt: skip


class Fireflies(fx.Scene):
    """A game: wake fireflies in the grass, and lead them past the webs to the jar."""

    sky = ("#04101f", "#2f8a84")
    picture_time = 7
    controls = {  # noqa: RUF012
        "Mouse": "fly",
        "Click": "start",
        "Hold click": "huddle, to slip by a web or into the jar",
    }

    def __init__(self) -> None:
        self.world = fx.World(seed=8)
        self.wisp, self.target = fx.Transform((60, 400)), pygame.Vector2(60, 400)
        self.jostle, self.repulsion = fx.DisruptionBox(26, size=300), fx.Magnet(-0.3, radius=30)
        self.wind = fx.GlobalWind(0, gusts=1, gust_length=600)
        self.effects = {"fly": FLY, "sleeper": SLEEPER, "kept": JARRED, "snared": SNARED}
        add, jar = self.world.add, fx.Transform(JAR.center)
        meadow, lid = pygame.Rect(0, 520, WIDTH, 40), fx.Transform((JAR.centerx, JAR.top + 16))
        self.entities = {
            "strays": add(fx.Emitter(FLY, fx.Rate(0.6), shape=meadow, prewarm=5)),
            "wisp": add(
                self.wisp, fx.Magnet(0.12, radius=70), fx.Emitter(WISP, fx.Rate(50)),
                fx.Attractor(strength=0.7, radius=120), fx.Pusher(30),
            ),
            "swarming": add(self.wisp, self.jostle, self.repulsion),
            "air": add(self.wind, fx.Turbulence(320, size=60, period=1)),
            "jar": add(jar, fx.MeshDeflector(JAR_OUTLINE, closed=False, group="glass")),
            "lid": add(lid, fx.PlaneDeflector(92, group="lid")),
            "tall grass": add(grass_patch(900, "behind", ("#14524a", "#3f9a72"), 135)),
            "short grass": add(grass_patch(520, "front", ("#06201e", "#124234"), 85)),
        }  # fmt: skip
        self.webs: list[tuple[fx.Transform, list[int]]] = []
        self.jar, self.spider, self.dawn = art.jar_image(), art.spider_image(), art.dawn_image()
        self.night, self.score = 1, 0
        self.begin_night("title")

    @property
    def goal(self) -> int:
        return GOALS[self.night - 1]

    def begin_night(self, state: str) -> None:
        """Set up the current night, in the state "title" or "playing".

        Each night asks for more flies, with more webs, quicker ones, and more wind.
        """
        self.state, self.caught, self.time_left = state, 0, float(NIGHT_SECONDS)
        self.broods, self.brood_due, self.end_time = 0, 0.0, -math.inf
        self.world.clear()
        self.wind.force = -15 - 12 * self.night
        for _, entities in self.webs:
            for entity in entities:
                self.world.remove(entity)
        self.webs = []
        for transform in map(fx.Transform, WEBS[: self.night + 1]):
            line = [(0, -WEB_RADIUS - 40 * n) for n in range(12)]
            thread = fx.SpringPoints(line, grid=(1, len(line)), spring_return=0.05, effect=SILK)
            entities = [self.world.add(transform, each) for each in (web(), thread)]
            self.webs.append((transform, entities))

    def handle(self, event: pygame.event.Event) -> None:
        self.target.update(getattr(event, "pos", self.target))
        if getattr(event, "button", None) != pygame.BUTTON_LEFT:
            return
        is_down = event.type == pygame.MOUSEBUTTONDOWN
        self.huddle(is_down)
        # A late huddle must not skip the result.
        has_been_read = self.world.time > self.end_time + 0.7
        if is_down and self.state != "playing" and has_been_read:
            self.night, self.score = (self.night + 1, self.score) if self.state == "won" else (1, 0)
            self.begin_night("playing")

    def huddle(self, tightly: bool) -> None:
        """Tighten or loosen the swarm. A tight one fits through gaps, but is easier to lose."""
        self.jostle.size, self.repulsion.radius = (130, 12) if tightly else (300, 30)

    def update(self, seconds: float) -> None:
        time, here = self.world.time, pygame.Vector2(*self.wisp.position)
        if self.state == "title" and not self.caught:
            self.put_in_jar(self.goal // 2)
        target = title_path(time) if self.state == "title" else self.target
        self.wisp.position = here.lerp(target, 1 - math.exp(-12 * seconds))
        for n, (transform, _) in enumerate(self.webs):
            swing = (0.4 + 0.14 * self.night) * time + 2.4 * n
            transform.position = (WEBS[n][0], WEBS[n][1] + 75 * math.sin(swing))
        self.wake_sleepers()
        self.world.update(seconds)
        self.collect()
        if self.state == "playing":
            self.time_left = max(self.time_left - seconds, 0)
            self.check_for_end()
        self.status = f"night {self.night}: {self.caught} of {self.goal}, score {self.score}"

    def wake_sleepers(self) -> None:
        """Wake the sleepers that the wisp touches. Once a brood is broken up, another comes."""
        with self.world.edit(self.effects["sleeper"]) as sleepers:
            is_near = np.hypot(*(sleepers.position - self.wisp.position).T) < 48
            woken, left = sleepers.position[is_near], len(sleepers)
            sleepers.kill(is_near)
        if len(woken):
            perches = fx.PointsShape(woken, order="in_turn")
            self.world.burst(self.effects["fly"], len(woken), shape=perches)
        if left > 0.6 * BROOD:
            self.brood_due = self.world.time + BROOD_SECONDS
        elif self.world.time >= self.brood_due:
            nest = pygame.Rect(NESTS[self.broods % len(NESTS)] - 90, 520, 180, 55)
            self.world.burst(self.effects["sleeper"], BROOD, shape=nest)
            self.broods += 1

    def collect(self) -> None:
        """Take the flies that have reached the jar or a web."""
        with self.world.edit(self.effects["fly"]) as flies:
            positions = np.array(flies.position)
            x, y = positions.T
            kept = (abs(x - JAR.centerx) < 35) & (y > JAR.top + 20) & (y < JAR.bottom - 2)
            snared = np.zeros(len(positions), bool)
            for transform, _ in self.webs:
                snared |= np.hypot(*(positions - transform.position).T) < WEB_RADIUS - 6
            flies.kill(kept | snared)
        for point in positions[snared]:
            self.world.burst(self.effects["snared"], 1, at=point)
        if self.state == "playing":
            # Strays cost nothing.
            were_led = np.hypot(*(positions[snared] - self.wisp.position).T) < 180
            self.score = max(self.score - 10 * int(were_led.sum()), 0)
        if self.state != "lost":
            self.put_in_jar(min(int(kept.sum()), self.goal - self.caught))

    def put_in_jar(self, count: int) -> None:
        self.world.burst(self.effects["kept"], count, at=(JAR.centerx, JAR.top + 34))
        self.caught += count
        self.score += 10 * count * (self.state == "playing")

    def check_for_end(self) -> None:
        if self.caught >= self.goal:
            self.state = "won" if self.night < len(GOALS) else "finished"
            self.score += 25 * math.ceil(self.time_left)
            above_jar = (JAR.centerx, JAR.top - 30)
            self.world.burst(self.effects["fly"], 90, at=above_jar, jitter=900, life=(2, 5))
            self.world.add(fx.Transform((WIDTH / 2, 330)), fx.presets.confetti(scale=1.6))
        elif not self.time_left:
            self.state = "lost"
        self.end_time = self.world.time

    def draw(self, canvas: fx.Canvas) -> None:
        if self.time_left < DAWN_SECONDS:
            self.dawn.set_alpha(round(255 * (1 - self.time_left / DAWN_SECONDS)))
            canvas.blit(self.dawn)
        canvas.draw(self.world, layer=["behind", "default"])
        canvas.blit(self.jar, self.jar.get_rect(center=JAR.center).topleft)
        for transform, _ in self.webs:
            canvas.blit(self.spider, (transform.position[0] - 20, transform.position[1] - 20))
        canvas.draw(self.world, layer="front", debug=self.debug)
        count = f"{self.caught} / {self.goal}"
        draw_text(canvas, count, (JAR.centerx, JAR.bottom + 22), 30, "#e4ff90")
        headline, advice = self.messages()
        is_late = self.time_left < DAWN_SECONDS
        draw_text(canvas, headline, (186, 50), 52, "#ffb090" if is_late else "#f0ffb0")
        draw_text(canvas, advice, (186, 86), 22, "#b8dcdc")

    def messages(self) -> tuple[str, str]:
        """The headline, and the line of advice under it."""
        points, progress = f"{self.score:,} points.", f"Night {self.night} of {len(GOALS)}."
        if self.state == "playing":
            is_new = self.night == 1 and not self.caught
            advice = "Wake them, and lead them to the jar." if is_new else f"{progress} {points}"
            return f"Dawn in {math.ceil(self.time_left)}", advice
        return {
            "title": ("Fireflies", "Fill the jar before dawn. Click to start."),
            "won": ("The jar is full", f"{points} Click for night {self.night + 1}."),
            "finished": ("You win!", f"{points} Click to play again."),
            "lost": ("Dawn has come", f"{points} Click to play again."),
        }[self.state]

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        art.draw_clearing(surface)


def title_path(time: float) -> pygame.Vector2:
    """Where the wisp goes by itself: through the grass, up between the webs, and into the jar."""
    stops = [(60, 540), (280, 550), (90, 540), (330, 545), (520, 540), (515, 330), (540, 150),
             (690, 110), (835, 160), (838, 290), (838, 290), (800, 120), (400, 420)]  # fmt: skip
    leg, t = divmod(time / 1.35, 1)
    return pygame.Vector2(stops[int(leg) % len(stops)]).lerp(stops[int(leg + 1) % len(stops)], t)
