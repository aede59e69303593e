"""Grass in a gusting wind, with pushers that keep moving through it."""

import math

import numpy as np
import pygame
from harness import Contender, measure, report, verdict

import tuftfx as fx
from tuftfx.systems.math.noise import PERIOD
from tuftfx.systems.math.random import key_of, random

F = np.float32
DT, BLADES, SIDE = 1 / 60, 100_000, 40
WIND = {"force": 2, "gusts": 0.8, "gust_time": 2, "gust_length": 10}
PICTURE, PIXEL_BLADES = (640, 360), 13_824


class MovingPushers:
    """Adds pushers to a world, and moves each to `position_of(nth, time)` before every step."""

    def __init__(self, world, count, radius, position_of):
        self.world, self.position_of = world, position_of
        self.transforms = [fx.Transform(position_of(nth, 0)) for nth in range(count)]
        for transform in self.transforms:
            world.add(transform, fx.Pusher(radius))

    def step(self):
        time = self.world.time
        for nth, transform in enumerate(self.transforms):
            transform.position = self.position_of(nth, time)
        self.world.update(DT)


def meadow_world(blades=BLADES, pushers=8, side=SIDE):
    """A 3D meadow. Returns its `MovingPushers`, and the entities of its grass and its wind."""
    world = fx.World(dims=3)
    wind = world.add(fx.GlobalWind(**WIND))
    area = fx.RectangleShape((side, side))
    patch = world.add(fx.GrassPatch(area, density=blades / side**2, height=(0.4, 0.8)))
    centers = np.random.default_rng(0).uniform(3 - side / 2, side / 2 - 3, (pushers, 2)).tolist()

    def position_of(nth, time):
        x, z = centers[nth]
        return (x + 2 * math.cos(time + nth), 0.4, z + 2 * math.sin(time + nth))

    return MovingPushers(world, pushers, 0.4, position_of), patch, wind


class NumpyMeadow:
    """The baseline: the same model in numpy, in float32, with a row for each joint.

    It has no collision and nothing sleeps.
    """

    def __init__(self, world, patch, wind):
        vertices, self.patch = world.blades(patch), world.get(patch, fx.GrassPatch)
        self.rest = np.radians(world.grass(patch).angles.T.copy())
        self.angle, self.rate = self.rest.copy(), np.zeros_like(self.rest)
        steps = np.diff(vertices, axis=1)
        sines = np.sin(np.cumsum(self.rest, axis=0)).T
        length = 4 * np.linalg.norm(steps[:, 0], axis=1)
        toward_wind = 4 * (steps[..., 2] * sines).sum(axis=1) / (sines**2).sum(axis=1) / length
        self.exposure = (toward_wind / length * self.patch.viscosity * WIND["force"]).astype(F)
        self.downwind = (2 * vertices[:, 0, 2] / WIND["gust_length"]).astype(F)
        t = np.random.default_rng(0).random(len(length), F)
        self.hertz, self.phase = np.floor(56 + 80 * t) / 64, 97 * t
        keys = np.full(PERIOD + 1, key_of(0, wind), np.int64)
        self.noise = random(keys, np.arange(PERIOD + 1) % PERIOD) * 2 - 1
        self.time = 0

    def step(self):
        patch, dt = self.patch, F(DT)
        self.time += DT
        x = F(2 * self.time / WIND["gust_time"] + PERIOD) - self.downwind
        cell = x.astype(np.int32)
        x -= cell
        cell &= PERIOD - 1
        here = self.noise.take(cell)
        gust = here + (self.noise.take(cell + 1) - here) * (x * x * x * (x * (x * 6 - 15) + 10))
        waver = np.sin(F(2 * np.pi) * (F(self.time % 64) * self.hertz + self.phase))
        air = self.exposure * (1 + F(WIND["gusts"]) * gust) * (1 + F(patch.flutter) * waver)

        heading, across, up, torque, torques = self.angle.sum(axis=0), 0, 0, 0, []
        for joint in (3, 2, 1, 0):
            sin, cos = np.sin(heading), np.cos(heading)
            blow = air * cos
            across, up = across + blow * cos, up - blow * sin
            torque = torque + across * cos - up * sin
            torques.insert(0, torque)
            heading -= self.angle[joint]
        stiffness = F(patch.tension + patch.restoration) + 4 * np.abs(air)
        gain, lean = 1 / (F(patch.mass + DT * patch.drag) + dt * dt * stiffness), 0
        for angle, rate, rest, torque, arms in zip(
            self.angle, self.rate, self.rest, torques, (10, 6, 3, 1), strict=True
        ):
            bend = angle - rest
            pull = (
                torque * F(1 / arms)
                - F(patch.tension) * bend
                - F(patch.restoration) * (lean + bend)
            )
            rate += dt * pull
            rate *= gain
            angle += dt * rate
            np.clip(angle, F(-np.pi), F(np.pi), out=angle)
            lean = lean + angle - rest


def meadow():
    """One step of 100,000 blades, beside numpy."""
    moving, patch, wind = meadow_world()
    baseline = NumpyMeadow(moving.world, patch, wind)
    for _ in range(60):
        moving.step()
        baseline.step()

    def bent(angles):
        return float(np.median(np.abs(angles - baseline.rest).sum(axis=0))) * 1e3

    def ours():
        return bent(np.radians(moving.world.grass(patch).angles.T))

    contenders = [
        Contender("tuftfx, with 8 pushers", moving.step, ours),
        Contender("numpy, with none", baseline.step, lambda: bent(baseline.angle)),
    ]
    measure(contenders, 240)
    report("Meadow: 100,000 blades; one step", contenders, items=BLADES, work_name="median mrad")
    verdict("Beside numpy", contenders[1].mean / contenders[0].mean, 8)


def blade_images():
    images = []
    for tip, shade in ((8, "#3f8f3a"), (0, "#57a846"), (6, "#2f7d43"), (2, "#74bd4c")):
        image = pygame.Surface((9, 26), pygame.SRCALPHA)
        pygame.draw.polygon(image, shade, [(2, 25), (6, 25), (6, 12), (tip, 0), (2, 12)])
        pygame.draw.line(image, "#9fd65c", (4, 22), (4, 10))
        images.append(image)
    return images


def pixel_world(pushers):
    """A 2D meadow of image blades. Returns its `MovingPushers`, and its grass's entity."""
    world, (width, height) = fx.World(), PICTURE
    area, density = pygame.Rect(0, 10, width, height), PIXEL_BLADES / (width * height)
    patch = world.add(fx.GrassPatch(area, density=density, textures=blade_images(), crisp=True))
    world.add(fx.GlobalWind(40, gusts=0.8, gust_length=300))

    def position_of(nth, time):
        x, y = 95 + nth % 4 * 150, 100 + nth // 4 * 160
        return (x + 50 * math.cos(1.5 * time + nth), y + 50 * math.sin(1.5 * time + nth))

    return MovingPushers(world, pushers, 12, position_of), patch


def pixel_meadow():
    """Crisp image blades, updated and drawn, beside `fblits`.

    The baseline only draws. It is given each blade's lean and order, and trimmed images.
    """
    surface = pygame.Surface(PICTURE, depth=32)

    def contender(name, frame, prepare=lambda: None):
        def work():
            surface.fill(0)
            frame()
            return np.count_nonzero(pygame.surfarray.array2d(surface) & 0xFFFFFF)

        return Contender(name, frame, work, prepare)

    def ours(pushers):
        moving = pixel_world(pushers)[0]
        name = f"tuftfx, {pushers} pusher{'s' * (pushers > 1)}"
        return contender(name, lambda: (moving.step(), moving.world.draw(surface)))

    turned, corners = [], []
    for image in blade_images():
        padded = pygame.Surface((9, 52), pygame.SRCALPHA)
        padded.blit(image, (0, 0))
        for lean in range(-90, 91, 3):
            rotated = pygame.transform.rotate(padded, -lean)
            box = rotated.get_bounding_rect()
            turned.append(rotated.subsurface(box).copy())
            corners.append((box.x - rotated.get_width() // 2, box.y - rotated.get_height() // 2))
    keyed = [pygame.Surface(image.get_size(), depth=32) for image in turned]
    for image, source in zip(keyed, turned, strict=True):
        image.blit(source, (0, 0))
        image.set_colorkey(0, pygame.RLEACCEL)

    moving, patch = pixel_world(8)
    roots = moving.world.blades(patch)[:, 0]
    order, corners, poses = roots[:, 1].argsort(), np.array(corners), np.zeros(len(roots), int)
    roots, firsts = roots[order].astype(int), order % 4 * 61

    def prepare():
        moving.step()
        leans = moving.world.grass(patch).angles[order] @ (1, 0.75, 0.5, 0.25)
        poses[:] = firsts + np.rint((leans.clip(-90, 90) + 90) / 3)

    def fblits(name, images):
        images = np.array(images, object)

        def frame():
            places = zip(*(roots + corners[poses]).T.tolist(), strict=True)
            surface.fblits(zip(images[poses].tolist(), places, strict=True))

        return contender(name, frame, prepare)

    contenders = [ours(8), ours(1), fblits("fblits, alpha", turned), fblits("fblits, RLE", keyed)]
    measure(contenders, 240)
    title = "Pixel meadow: 13,824 image blades; update and draw"
    report(title, contenders, items=PIXEL_BLADES, work_name="pixels lit")
    eight, one, *baselines = (each.mean for each in contenders)
    verdict("Beside the faster fblits", min(baselines) / eight, 3)
    verdict("Eight pushers beside one", eight / one, 1.3, at_most=True)


def _side_on_level(screens):
    """A world with a patch of tapered blades for each screen of its ground, and its first view."""
    world, (width, height) = fx.World(), PICTURE
    world.add(fx.Transform((0, 330)), fx.InfinitePlaneDeflector())
    world.add(fx.GlobalWind(40, gusts=0.8, gust_length=300))
    for screen in range(screens):
        ground = pygame.Rect(screen * width, 330, width, 0)
        world.add(fx.GrassPatch(ground, density=3, height=(14, 30)))
    return world, pygame.Rect(0, 0, width, height)


def _top_down_level(screens):
    """The same for one patch of image blades, on a square of screens."""
    world, (width, height), side = fx.World(), PICTURE, math.isqrt(screens)
    world.add(fx.GlobalWind(40, gusts=0.8, gust_length=300))
    area = pygame.Rect(0, 0, side * width, side * height)
    world.add(fx.GrassPatch(area, density=0.02, textures=blade_images(), crisp=True))
    return world, pygame.Rect(0, 0, width, height)


def long_level(screens=100):
    """A player runs through a level of gusting grass, beside one who runs about a single screen."""
    surface = pygame.Surface(PICTURE, depth=32)

    def contender(name, level, screens, *, has_region):
        (world, view), player = level(screens), fx.Transform()
        world.add(player, fx.Pusher(12))
        nearby = view.inflate(64, 64)
        world.grass_region = nearby if has_region else None

        def frame():
            run = round(120 * world.time)
            view.x = PICTURE[0] + run if screens > 1 else 0
            nearby.center = view.center
            player.position = (view.x + (320 if screens > 1 else 60 + run % 520), 320)
            world.update(DT)
            world.draw(surface, camera=view)

        def work():
            surface.fill(0)
            frame()
            return np.count_nonzero(pygame.surfarray.array2d(surface) & 0xFFFFFF)

        for _ in range(30):
            frame()
        return Contender(name, frame, work)

    for title, level in (("side-on", _side_on_level), ("top-down", _top_down_level)):
        contenders = [
            contender(f"{screens} screens, with a region", level, screens, has_region=True),
            contender("one screen", level, 1, has_region=False),
            contender(f"{screens} screens, with none", level, screens, has_region=False),
        ]
        measure(contenders, 240, may_cut=True)
        heading = f"Long level, {title}: update and draw"
        report(heading, contenders, items=screens, work_name="pixels lit", tolerance=0.1)
        verdict("Beside one screen", contenders[0].mean / contenders[1].mean, 1.5, at_most=True)
