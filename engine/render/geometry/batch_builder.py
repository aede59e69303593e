"""Turns a world into batches on the CPU. It never changes the simulation."""

import numpy as np

from tuftfx.render.atlas import Atlas
from tuftfx.render.cameras import CameraLike
from tuftfx.render.geometry.batches import (
    BATCH,
    BATCHES,
    QUAD,
    QUADS,
    STYLE,
    VERTEX,
    VERTICES,
    BatchWriter,
    DeviceDraw,
    style_of,
)
from tuftfx.render.geometry.debug import Wireframes
from tuftfx.render.geometry.draw_plan import DrawItem, DrawPlanner, Layers
from tuftfx.render.geometry.grass import NO_PARTICLES, GrassBatcher, Primitives
from tuftfx.render.geometry.look_table import NO_LAYER
from tuftfx.render.geometry.particle_kernels import add_wires
from tuftfx.render.geometry.particles import ParticleBatcher
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.springs.system import Springs
from tuftfx.systems.storage.heap import grown_to

_WIRE_STYLE = np.array([style_of("alpha", crisp=True)], STYLE)
_CLOSED = 16
"""Added to a batch's kind, so that nothing more joins it."""


class BatchBuilder:
    """Builds what a renderer draws, for one world. Its attributes are those of the latest `build`.

    Attributes:
        quads, vertices: The primitives, which `batches` lists in runs and `atlas` has textures for.
        counts: How many are in use, at QUADS, VERTICES and BATCHES.
        device_draws: What the GL renderer calls before it draws the batches. Only the GPU back end
            has any.
    """

    def __init__(self) -> None:
        self.atlas = Atlas()
        self.planner = planner = DrawPlanner(self.atlas)
        self.device_draws: list[DeviceDraw] = []
        self.quads, self.vertices = np.zeros(256, QUAD), np.zeros(0, VERTEX)
        self._batches, self._counts = np.zeros(16, BATCH), np.zeros(3, np.int64)
        self._batches["kind"][0] = -1
        self.counts = self._counts.data
        self._particles = ParticleBatcher(planner.particles)
        self._springs = ParticleBatcher(planner.springs)
        self._grass, self._wireframes = GrassBatcher(planner.grass), Wireframes()
        self._make_room()

    @property
    def has_only_masks(self) -> bool:
        """Whether every quad is a white image in one colour, which a simpler shader can draw."""
        return not self.atlas.has_colors and not self.planner.grass.layers

    @property
    def depth_sign(self) -> float:
        """-1 if the camera's depth buffer holds nearer things as greater, and else 1."""
        return float(self.planner.view["depth_sign"][0])

    @property
    def batches(self) -> Array:
        """The BATCH rows to draw, in order."""
        return self._batches[1 : self.counts[BATCHES] + 1]

    def build(
        self, sim: Simulation, size: tuple[int, int], camera: CameraLike | None,
        layer: Layers | None, debug: bool, step_fraction: float,
    ) -> None:  # fmt: skip
        """Build one draw, `size` pixels large, of the time `step_fraction` into the latest step."""
        plan = self.planner.plan(sim, size, camera, layer)
        if self.planner.grass.layers:
            sim.systems[Grass].place_new_blades()
        self.fill_batches(sim, plan, debug, step_fraction)

    def fill_batches(
        self, sim: Simulation, plan: list[DrawItem], debug: bool, step_fraction: float
    ) -> None:
        """Replace the batches with those of a plan, and then of the debug overlay.

        Kernels cannot allocate, so if the arrays prove too short, they grow and it starts again.
        """
        self._particles.inputs = self._springs.inputs = None
        if self._writer.frames is not self.atlas.frames.rows:
            self._make_room()
        while True:
            writer = self._writer
            self.counts[QUADS] = self.counts[VERTICES] = self.counts[BATCHES] = 0
            for item in plan:
                if item.is_springs and (sprites := sim.systems[Springs].sprites):
                    self._springs.add(writer, sprites.sim, item, step_fraction, sprites.edges)
                elif item.grass_layer == NO_LAYER:
                    self._particles.add(writer, sim, item, step_fraction)
                else:
                    among = self._set_aside(sim, item, step_fraction)
                    storage = sim.systems[Grass].storage
                    self._grass.add(writer, storage, item.grass_layer, among, step_fraction)
            if debug:
                add_wires(writer, self._wireframes.of(sim), self.atlas.solid, _WIRE_STYLE)
            if self._fits():
                return
            self._make_room()

    def _set_aside(self, sim: Simulation, item: DrawItem, step_fraction: float) -> Primitives:
        """Build an item's particles, and take them out again, for its blades to go among them."""
        if item.layer == NO_LAYER:
            return NO_PARTICLES
        before = self._counts.copy()
        last_kind = self._batches["kind"][before[BATCHES] :][:1]  # empty if they overran
        last_kind += _CLOSED
        self._particles.add(self._writer, sim, item, step_fraction)
        last_kind -= _CLOSED
        if not self._fits():
            return NO_PARTICLES  # it will all be built again
        quads = self.quads[before[QUADS] : self.counts[QUADS]].copy()
        vertices = self.vertices[before[VERTICES] : self.counts[VERTICES]].copy()
        batches = self.batches[before[BATCHES] :].copy()
        batches["first"] -= before[batches["kind"]]
        self._counts[:] = before
        return Primitives(quads, vertices, batches)

    def _fits(self) -> bool:
        quads, vertices, batches = self.counts
        return (
            quads <= len(self.quads)
            and vertices <= len(self.vertices)
            and batches < len(self._batches)
        )

    def _make_room(self) -> None:
        """Grow the arrays to hold `counts`, and make a writer of them and the atlas's frames."""
        quads, vertices, batches = self.counts
        self.quads, self.vertices = grown_to(self.quads, quads), grown_to(self.vertices, vertices)
        self._batches = grown_to(self._batches, batches + 1)
        arrays = self.quads, self.vertices, self._batches, self._counts
        self._writer = BatchWriter(*arrays, self.atlas.frames.rows, self.planner.view)
