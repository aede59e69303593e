"""The hair demo: blades bound to a skin that deforms, in air that the game computes."""

import math

import numpy as np
import pygame
from pygame.math import clamp

import tuftfx as fx
from tuftfx.scenes.scenery.events import pressed_key
from tuftfx.scenes.scenery.geometry_3d import Array, SmoothMesh, X, Y, rotation_matrix
from tuftfx.scenes.scenery.hair_art import Face, draw_sunset_and_shoulders

SPIKES, HAIRS_EACH = 64, 16
NECK = np.array((0, -1.1, 0))
STYLES = [
    ("#22d3ee", "#b8ff5c", "#1c2470"),
    ("#ff3d7f", "#ffd23f", "#3b0d4d"),
    ("#a855f7", "#ffffff", "#221047"),
]


def spikes(centers: Array) -> tuple[Array, Array, Array, Array]:
    """Hairs in bunches that meet at a point: their roots, ups, lengths, and each one's bunch."""
    rng = np.random.default_rng(2)
    chosen = [0]
    for _ in range(SPIKES - 1):  # each as far as it can be from the others
        distances = np.linalg.norm(centers[:, None] - centers[chosen], axis=2)
        chosen.append(distances.min(axis=1).argmax())
    bunch = np.repeat(np.arange(SPIKES), HAIRS_EACH)
    bases = centers[chosen]
    points = bases * rng.uniform(1.75, 2.15, (SPIKES, 1)) + Y * 0.3
    offsets = np.cross(bases[bunch], rng.normal(size=(len(bunch), 3))).clip(-1.6, 1.6) * 0.085
    roots = (bases[bunch] + offsets) * 0.98
    ups = points[bunch] - roots
    return roots, ups, np.linalg.norm(ups, axis=1) * rng.uniform(0.8, 1, len(bunch)), bunch


class Hair(fx.Scene):
    """Spiked hair on a head that nods and squashes, in swirling air."""

    sky = ("#0c0a26", "#5a1c66")
    picture_time = 2.6
    controls = {"Mouse": "turn the head", "Hold click": "blow", "Space": "squash", "C": "colour"}  # noqa: RUF012

    def __init__(self) -> None:
        self.world = fx.World(dims=3)
        self.camera = fx.Camera3D((0, 0.9, 7.2), (0, 0.6, 0), fov=36)
        face = self.face = Face()
        self.head = SmoothMesh(self.camera, face.faces)
        centers = face.skull[face.skull_faces].mean(axis=1)
        scalp = np.flatnonzero(centers[:, 1] > 0.2 + 0.54 * centers[:, 2])
        roots, ups, lengths, self.bunch = spikes(centers[scalp])
        self.skin = fx.Skin(face.skull, face.skull_faces, bind_to=scalp)
        self.hair = fx.GrassPatch(
            roots, skin=self.skin, up=ups, height=lengths, width=0.09, tangent=(1, 0.01, 0.2),
            tension=110, drag=8, restoration=0,
        )  # fmt: skip
        self.entities = {"hair": self.world.add(self.hair)}
        self.style, self.blowing = -1, False
        self.restyle()
        self.target: pygame.Vector2 | None = None
        self.gaze, self.squash, self.squash_rate = pygame.Vector2(), 0.0, 0.0
        self.streaks = fx.Effect(
            life=1.2, size=0.022, color=fx.Gradient("#b9a8ff00", "#b9a8ff70", "#b9a8ff00"),
            look=fx.Ribbon(length=0.22, taper=True, blend="add"), layer=-1,
        )  # fmt: skip
        self.world.add(fx.Emitter(self.streaks, fx.Rate(50), shape=fx.BoxShape((9, 6, 1))))

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.MOUSEMOTION:
            self.target = pygame.Vector2(*(np.divide(event.pos, self.size).clip(0, 1) - 0.5))
        elif getattr(event, "button", None) == pygame.BUTTON_LEFT:
            self.blowing = event.type == pygame.MOUSEBUTTONDOWN
        elif pressed_key(event) == pygame.K_SPACE:
            self.squash_rate -= 4
        elif pressed_key(event) == pygame.K_c:
            self.restyle()

    def update(self, seconds: float) -> None:
        seconds, time = min(seconds, 0.05), self.world.time
        idle = pygame.Vector2(0.3 * math.sin(1.1 * time), 0.12 * math.sin(2.6 * time))
        self.gaze += ((idle if self.target is None else self.target) - self.gaze) * 9 * seconds
        self.squash_rate -= (130 * self.squash + 5 * self.squash_rate) * seconds
        self.squash = clamp(self.squash + self.squash_rate * seconds, -0.5, 0.5)
        rotation = rotation_matrix(Y, 1.7 * self.gaze.x) @ rotation_matrix(X, 0.5 * self.gaze.y)
        points = self.deformed(rotation)
        self.skin.deformed = points[: len(self.face.skull)]
        self.hair.velocity = self.air_velocity(self.world.blades(self.entities["hair"]))
        with self.world.edit(self.streaks) as streaks:
            streaks.velocity = self.air_velocity(streaks.position) * 0.8
        self.world.update(seconds)
        colors = self.face.colors(rotation, self.stubble)
        self.head.show(self.world, points, colors, rank=self.face.rank(rotation))
        self.status = f"{SPIKES * HAIRS_EACH:,} hairs, each with its own air at five points"

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        draw_sunset_and_shoulders(surface)

    def restyle(self) -> None:
        """Change to the next of the hair colours."""
        self.style += 1
        colors = STYLES[self.style % len(STYLES)]
        one, other, root = (np.array(pygame.Color(color), int)[:3] for color in colors)
        t = (self.bunch * 0.618 % 1)[:, None] ** 2
        self.hair.color, self.hair.root_color = one + (other - one) * t, root
        self.stubble = root

    def deformed(self, rotation: Array) -> Array:
        """The face's vertices in this frame.

        The head stretches, and turns about its neck: more at the top, so that it bends.
        """
        stretch = 1 + self.squash + 0.03 * math.sin(5.2 * self.world.time)
        points = (self.face.vertices - NECK) * (stretch**-0.5, stretch, stretch**-0.5) @ rotation
        return np.asarray(points + NECK + X * (0.16 * self.gaze.x * points[:, 1:2] ** 2))

    def air_velocity(self, points: Array) -> Array:
        """The wind at each point: eddies that drift across, and a gale while blowing."""
        x, y, time = points[..., 0], points[..., 1], self.world.time
        across = 1.2 * math.sin(0.5 * time) + 2.4 * np.sin(1.3 * y + 0.7 * x - 2.3 * time)
        gale = 13 + 5 * np.sin(3 * x - 21 * time) if self.blowing else 0
        return np.stack([across + gale, 1.6 * np.sin(1.2 * x - 1.7 * time), 0 * x], axis=-1)
