"""Closed rooms with a storm inside, for the leak tests and the leak soak."""

import itertools

import numpy as np

import tuftfx as fx
from support import cube

SIZE = 10
TILES = ["######", "#    #", "# #  #", "#  # #", "#    #", "######"]
RAMPS = ["...###..", "..F   7#", ".F  -- ]", "#   p  #", ".L   ab#", "..Lh/..."]
"""Nothing backs these ramps, so that many meet only at their tips. "." is outside."""
RAMP_TILES = {
    "F": (fx.Tile(1, 0, flip_v=True), lambda x, y: x + y > 1),
    "7": (fx.Tile(0, 1, flip_v=True), lambda x, y: y > x),
    "L": (fx.Tile(1, 0), lambda x, y: y < x),
    "/": (fx.Tile(0, 1), lambda x, y: x + y < 1),
    "a": (fx.Tile(0, 0.5), lambda x, y: y < 1 - x / 2),
    "b": (fx.Tile(0.5, 1), lambda x, y: y < 0.5 - x / 2),
    "h": (fx.Tile(0.5, 0.5), lambda x, y: y < 0.5),
    "]": (fx.Tile(0.5, 0.5, transpose=True), lambda x, y: x < 0.5),
    "-": (fx.Tile(one_way=True), lambda x, y: True),
    "p": (fx.Tile(0, 1, one_way=True), lambda x, y: True),
    " ": (False, lambda x, y: True),
}
"""Each character's tile, and a test for the open part of its cell."""
STAR = [(r * np.cos(n * np.pi / 4), r * np.sin(n * np.pi / 4)) for n, r in enumerate([SIZE, 4] * 4)]


def _in_star(q):
    eighth = np.abs((np.arctan2(q[:, 1], q[:, 0]) + np.pi / 4) % (np.pi / 2) - np.pi / 4)
    x, y = np.hypot(q[:, 0], q[:, 1]) * (np.cos(eighth), np.sin(eighth))
    return (x - SIZE) * STAR[1][1] + y * (SIZE - STAR[1][0]) < 0


def _in_tiles(q):
    column, row = np.clip(np.floor(q[:, :2] / 4 + (1.5, 1.5)), 0, 5).astype(int).T
    return np.array([[mark == " " for mark in line] for line in TILES])[row, column]


def _in_ramps(q):
    cell, part = np.divmod(q[:, :2] / 4 + 3, 1)
    marks = np.pad([list(line) for line in RAMPS], 1, constant_values=".")
    column, row = np.clip(cell + 1, 0, (9, 7)).astype(int).T
    tests = RAMP_TILES.items()
    return np.any([(marks[row, column] == mark) & test(*part.T) for mark, (_, test) in tests], 0)


def _in_box(q):
    return np.abs(q).max(axis=1) < SIZE


def room(name, dims):
    """A deflector, and a test for local points that are inside it."""
    if name == "sphere" or (name == "cylinder" and dims == 2):
        return fx.SphereDeflector(SIZE), lambda q: np.linalg.norm(q, axis=1) < SIZE
    if name == "cylinder":
        return fx.CylinderDeflector(
            SIZE, length=2 * SIZE
        ), lambda q: (np.hypot(q[:, 0], q[:, 1]) < SIZE) & _in_box(q)
    if name == "mesh":
        return (
            (fx.MeshDeflector(STAR), _in_star)
            if dims == 2
            else (fx.MeshDeflector(*cube(SIZE)), _in_box)
        )
    if name == "tiles":
        return fx.TileDeflector(TILES, size=4, offset=(-6, -6)), _in_tiles
    if name == "ramps":
        legend = {mark: tile for mark, (tile, _) in RAMP_TILES.items()}
        return fx.TileDeflector(RAMPS, size=4, offset=-12, legend=legend), _in_ramps
    return fx.BoxDeflector(2 * SIZE), _in_box


ROOMS = ("box", "sphere", "cylinder", "mesh", "tiles", "ramps")


class Storm:
    """Particles of every speed, some aimed exactly at corners and seams, pulled at from outside."""

    def __init__(
        self,
        name,
        dims,
        *,
        seed,
        count,
        place=0,
        angle=0,
        stretch=1,
        shake=0,
        bounce=0.8,
        friction=0,
    ):
        self.world, self.shake, self.dims = fx.World(dims=dims, seed=seed), shake, dims
        deflector, self.is_inside = room(name, dims)
        deflector.friction = friction
        self.center = np.full(dims, float(place))
        self.transform = fx.Transform(self.center, rotation=angle, scale=(stretch, 1, 1)[:dims])
        self.world.add(self.transform, deflector)
        self.world.add(fx.Gravity(200), fx.Transform(self.center + 14), fx.Magnet(0.3, radius=20))
        self.world.add(fx.Transform(self.center - 5), fx.Vortex(2000, radius=15))
        speeds = fx.choice(0, 10, 120, 600, 5e3, 1e6, 1e12)
        effect = fx.Effect(life=1e6, speed=speeds, bounce=bounce)
        self.world.burst(effect, count, at=self.center)
        for aim in filter(any, itertools.product((-1, 0, 1), repeat=dims)):
            self.world.burst(effect, 12, at=self.center, toward=aim)

    def step(self):
        """Returns how many particles are outside."""
        time = self.world.time
        self.transform.position = self.center + self.shake * np.sin(
            time * np.array((23, 31, 17))[: self.dims]
        )
        self.transform.rotation += self.shake
        self.world.step()
        half = np.radians(self.transform.rotation) / 2
        turn = 2 * np.arctan2(*np.float32([np.sin(half), np.cos(half)]).astype(float))  # as stored
        q = self.world.particles().position.astype(float) - np.float32(self.transform.position)
        q[:, :2] = q[:, :2] @ [[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]
        return int((~self.is_inside(q / np.float32(self.transform.scale))).sum())
