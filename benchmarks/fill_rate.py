"""What games draw on a Surface: large soft sprites, points, lines, presets and tall grass.

Each world keeps running, with births and deaths. Only drawing is timed, except for the presets.
"""

import numpy as np
import pygame
from first_use import PRESETS, WEATHER, make_preset
from harness import Contender, measure, report, verdict, verdict_in_yardsticks, yardstick

import tuftfx as fx

SIZE, FRAME = (1280, 720), 1 / 60
PUFFS, SIDE, TINT = 500, 96, (200, 180, 160, 200)


class Stage:
    """A world of `count` particles spread over a picture, which is cleared before each frame.

    Attributes:
        particles: Their arrays, read before the timing starts, for the baselines to draw from.
        mapped: Their colours, as the picture's pixels.
    """

    def __init__(self, count, margin, flags=0, **fields):
        self.world, self.surface = fx.World(), pygame.Surface(SIZE, flags, 32)
        area = self.surface.get_rect().inflate(-2 * margin, -2 * margin)
        effect = fx.Effect(life=(1, 2), **{"jitter": 10} | fields)
        self.world.add(fx.Emitter(effect, fx.Rate(count / 1.5), shape=area))
        self.world.prewarm(3)

    def prepare(self, reads=False):
        """Step the world. A baseline then `reads` it, so each side's data is what was used last."""
        self.world.step()
        if reads:
            self._read()
        self.surface.fill(0)

    def _read(self):
        self.particles = self.world.particles()
        red, green, blue = np.rint(self.particles.color).astype(np.uint32).T[:3]
        self.mapped = red << 16 | green << 8 | blue

    def contender(self, name="tuftfx", baseline=None):
        draw = baseline or (lambda: self.world.draw(self.surface))

        def light():
            self._read()
            self.surface.fill(0)
            draw()
            shown = pygame.Surface(SIZE, depth=32)
            shown.blit(self.surface, (0, 0))
            return pygame.surfarray.array3d(shown).sum() / (3 * 255)

        return Contender(name, draw, light, lambda: self.prepare(reads=baseline is not None))


def as_surface(texture, side=SIDE):
    """A texture as tuftfx draws it at this size, in `TINT`, as an image for pygame to blit."""
    world, image = fx.World(), pygame.Surface((side, side), pygame.SRCALPHA)
    world.burst(fx.Effect(size=side, color=TINT, look=fx.Sprite(texture)), 1, at=(side / 2,) * 2)
    world.draw(image)
    return image


def colored_smoke():
    """The built-in smoke, with a hue that changes across it."""
    pixels = fx.Sprite("smoke").texture.pixels.copy()
    y, x = np.mgrid[: len(pixels), : len(pixels)] / len(pixels)
    pixels[..., :3] = 255 * np.dstack([1 - 0.5 * x, 0.5 + 0.5 * y, 0.4 + 0.6 * x])
    return pixels


def _upright(title, flags):
    stage = Stage(PUFFS, SIDE / 2, flags, size=SIDE, color=TINT, look=fx.Sprite("smoke"))
    image = as_surface("smoke")

    def fblits():
        corners = (stage.particles.position - (SIDE - 1) / 2).astype(np.int32).tolist()
        stage.surface.fblits([(image, corner) for corner in corners])

    contenders = [stage.contender(), stage.contender("fblits of a pre-tinted image", fblits)]
    measure([*contenders, stick := yardstick()], 120)
    report(title, contenders, items=PUFFS, work_name="light")
    return contenders[0].mean, stick.mean


def large_sprites():
    """Tinted smoke, upright, beside `fblits`."""
    ours, stick = _upright(f"Large sprites: {PUFFS} of {SIDE} px", 0)
    verdict("Faster than the yardstick", stick / ours, 1.25)


def transparent_target():
    """The same, on a layer with per-pixel alpha."""
    _upright("Large sprites on a transparent Surface", pygame.SRCALPHA)


def _transformed(title, target, texture="smoke", **fields):
    fields = {"size": SIDE, "color": TINT, "rotation": (0, 360), "spin": 90} | fields
    stage = Stage(PUFFS, SIDE / 2, look=fx.Sprite(texture), **fields)
    image = as_surface(texture, 128)

    def rotozoom():
        columns = (stage.particles.position, stage.particles.rotation, stage.particles.size)
        for position, angle, size in zip(*(column.tolist() for column in columns), strict=True):
            turned = pygame.transform.rotozoom(image, -angle, size / 128)
            stage.surface.blit(turned, turned.get_rect(center=position))

    contenders = [stage.contender(), stage.contender("rotozoom and blit", rotozoom)]
    measure([contenders[0], stick := yardstick()], 120)
    measure(contenders[1:], 12)
    report(title, contenders, items=PUFFS, work_name="light", tolerance=0.05)
    verdict_in_yardsticks("Cost", contenders[0].mean, stick, target)


def spinning_sprites():
    """The large sprites, spinning, beside `rotozoom`."""
    _transformed("Large sprites, spinning", 1.6)


def stretched_sprites():
    """Smoke in streaks of up to 144 by 64 px, beside `smoothscale` and `rotozoom`."""
    speed, longest, width = 120, 144, 64
    look = fx.OrientedSprite("smoke", stretch=longest / (speed * FRAME))
    stage = Stage(PUFFS, 200, size=width, color=TINT, jitter=0, speed=speed, spread=180, look=look)
    image = as_surface("smoke", 128)

    def scale_and_turn():
        particles = stage.particles
        lengths = np.minimum(particles.age * speed, longest)
        centers = particles.position - particles.velocity * (lengths / (2 * speed))[:, None]
        angles = np.degrees(np.arctan2(*particles.velocity.T[::-1]))
        columns = (centers.tolist(), lengths.tolist(), angles.tolist())
        for center, length, angle in zip(*columns, strict=True):
            streak = pygame.transform.smoothscale(image, (max(length, width), width))
            turned = pygame.transform.rotozoom(streak, -angle, 1)
            stage.surface.blit(turned, turned.get_rect(center=center))

    contenders = [stage.contender(), stage.contender("smoothscale, rotozoom, blit", scale_and_turn)]
    measure([contenders[0], stick := yardstick()], 120)
    measure(contenders[1:], 12)
    report("Large sprites, stretched", contenders, items=PUFFS, work_name="light", tolerance=0.05)
    verdict_in_yardsticks("Cost", contenders[0].mean, stick, 2.5)


def growing_sprites():
    """The large sprites, growing from half their size to one and a half times it."""
    growth = {"size": SIDE / 2, "end_size": SIDE * 1.5}
    _transformed("Large sprites, upright and growing", 2.5, rotation=0, spin=0, **growth)
    _transformed("Large sprites, spinning and growing", 2.5, **growth)


def colored_sprites():
    """The large sprites, spinning and growing, with a texture in colour."""
    title = "Large sprites, spinning and growing, in colour"
    _transformed(title, 2.5, colored_smoke(), size=SIDE / 2, end_size=SIDE * 1.5)


def points():
    """100,000 points of many colours, beside numpy's indexed assignment."""
    count = 100_000
    stage = Stage(count, 30, look=fx.Point(), color=fx.between("red", "yellow"))

    def assign():
        x, y = stage.particles.position.astype(np.intp).T
        inside = (x >= 0) & (x < SIZE[0]) & (y >= 0) & (y < SIZE[1])
        pygame.surfarray.pixels2d(stage.surface)[x[inside], y[inside]] = stage.mapped[inside]

    contenders = [stage.contender(), stage.contender("numpy, colours ready", assign)]
    measure(contenders, 120)
    report("Points", contenders, items=count, work_name="light")
    verdict("Faster than numpy", contenders[1].mean / contenders[0].mean, 1)


def lines():
    """20,000 lines of about 10 pixels, beside `pygame.draw.line`."""
    count = 20_000
    stage = Stage(count, 300, look=fx.Line(), jitter=0, speed=600, spread=180)

    def draw_lines():
        heads, velocities = stage.particles.position, stage.particles.velocity
        tails = heads - velocities * np.minimum(stage.particles.age, FRAME)[:, None]
        for tail, head in zip(tails.tolist(), heads.tolist(), strict=True):
            pygame.draw.line(stage.surface, 0xFFFFFF, tail, head)

    contenders = [stage.contender(), stage.contender("pygame.draw.line", draw_lines)]
    measure(contenders, 48)
    report("Lines", contenders, items=count, work_name="light", tolerance=0.05)


def playing(name):
    """A contender that updates and draws one preset at 640x360, as a game would use it.

    One that plays once starts again when it ends, and one that needs motion is moved.
    """
    world, surface = fx.World(), pygame.Surface((640, 360), depth=32)
    emitter = make_preset(name)
    place = fx.Transform((320, 0 if name.startswith(WEATHER) else 240))
    plays_once = emitter.remove_when_finished
    world.add(place, emitter)

    def prepare():
        if name.startswith("trail"):
            place.position = (320 + 200 * np.cos(3 * world.time), 180 + 99 * np.sin(3 * world.time))
        elif not world.stats.alive and plays_once:
            world.burst(emitter, at=place.position)
        surface.fill(0)

    def frame():
        world.update(FRAME)
        world.draw(surface)

    for _ in range(240):
        prepare()
        frame()
    return Contender(name, frame, lambda: world.stats.alive, prepare)


def preset_frames():
    """Each preset, updated and drawn. The first is the fire."""
    contenders = [playing(name) for name in sorted(PRESETS, key=lambda n: n != "fire")]
    measure([*contenders, stick := yardstick()], 480, may_cut=True)
    report("Presets: updated and drawn", contenders, items=1, work_name="alive", tolerance=None)
    verdict_in_yardsticks("One fire", contenders[0].mean, stick, 0.12)
    slowest = max(contenders, key=lambda contender: contender.mean)
    verdict_in_yardsticks(f"The slowest, {slowest.name}", slowest.mean, stick, 0.15)


def tall_meadow():
    """A world of 20,000 tapered blades in a gusting wind, and a camera whose view they fill."""
    world, (x, z) = fx.World(dims=3), np.random.default_rng(0).random((2, 20_000))
    distance = 2.5 + 13.5 * z**0.65
    roots = np.column_stack([(2 * x - 1) * (1.2 + 0.5 * distance), 0 * x, -distance])
    world.add(fx.GrassPatch(roots, height=(0.7, 1.3), width=0.05, lean=(-12, 12), curl=(-50, 50)))
    world.add(fx.GlobalWind(1.5, gusts=0.9, gust_length=11))
    world.step(60)
    return world, fx.Camera3D((0, 3.8, 0), (0, 0, -6.4), fov=36)


def tall_grass():
    """Tapered 3D blades that fill a picture of 960x600."""
    (world, camera), surface = tall_meadow(), pygame.Surface((960, 600), depth=32)

    def prepare():
        world.update(FRAME)
        surface.fill(0)

    def covered():
        return np.count_nonzero(pygame.surfarray.array2d(surface))

    ours = Contender("tuftfx", lambda: world.draw(surface, camera=camera), covered, prepare)
    measure([ours, stick := yardstick()], 60)
    report("Tall grass", [ours], items=20_000, work_name="pixels lit")
    if covered() < 0.9 * 960 * 600:
        raise SystemExit("The grass did not fill the picture")
    verdict_in_yardsticks("Cost", ours.mean, stick, 3)
