"""Turns a world into batches on the CPU. It never changes the simulation."""

from typing import TYPE_CHECKING, Any

from tuftfx.render.atlas import Atlas
from tuftfx.render.cameras import CameraLike
from tuftfx.render.geometry.batches import (
    BATCHES,
    QUADS,
    VERTICES,
    Primitives,
    empty_writer,
    fits,
    with_room,
)
from tuftfx.render.geometry.debug import WIRE_STYLE, Wireframes
from tuftfx.render.geometry.draw_plan import DrawItem, DrawPlanner, Layers
from tuftfx.render.geometry.grass import NO_PARTICLES, GrassBatcher
from tuftfx.render.geometry.look_table import NO_LAYER
from tuftfx.render.geometry.particle_kernels import add_wires
from tuftfx.render.geometry.particles import ParticleBatcher
from tuftfx.render.geometry.pending_levels import resolve_pending
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.springs.system import Springs

if TYPE_CHECKING:
    from tuftfx.render.opengl.pipeline import SelectPipeline

_CLOSED = 16
"""Added to a batch's kind, so that nothing more joins it."""


class BatchBuilder:
    """Builds what a renderer draws, for one world. Its attributes are those of the latest `build`.

    Attributes:
        writer: Has the primitives, which `batches` lists in runs and `atlas` has textures for.
        particles: Builds those of the world's particles.
        counts: How many are in use, at QUADS, VERTICES and BATCHES.
        device_draws: Each builds primitives on the GPU and draws them, so only that back end has
            any. `draw_on_device` carries them out.
    """

    def __init__(self) -> None:
        self._is_whole = True
        self._start_afresh()

    def _start_afresh(self) -> None:
        """Make every table and cache anew. They fill themselves from the simulation."""
        self.atlas = Atlas()
        self.planner = planner = DrawPlanner(self.atlas)
        self.device_draws: list[Any] = []
        self.writer = empty_writer(self.atlas, planner.view)
        self.counts = self.writer.counts.data  # quicker to index than the array
        self.particles = ParticleBatcher(planner.particles)
        self._springs = ParticleBatcher(planner.springs)
        self._grass, self._wireframes = GrassBatcher(planner.grass), Wireframes()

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
        return self.writer.batches[1 : self.counts[BATCHES] + 1]

    def build(
        self, sim: Simulation, size: tuple[int, int], camera: CameraLike | None,
        layer: Layers | None, debug: bool, step_fraction: float,
    ) -> None:  # fmt: skip
        """Build one draw, `size` pixels large, of the time `step_fraction` into the latest step.

        An exception can leave any table half written, so the build after one trusts none of them.
        """
        if not self._is_whole:
            self._start_afresh()
        self._is_whole = False
        self.plan_and_fill(sim, size, camera, layer, debug, step_fraction)
        self._is_whole = True

    def plan_and_fill(
        self, sim: Simulation, size: tuple[int, int], camera: CameraLike | None,
        layer: Layers | None, debug: bool, step_fraction: float,
    ) -> None:  # fmt: skip
        """The work of `build`, which a back end can do in its own way."""
        plan = self.planner.plan(sim, size, camera, layer)
        if self.planner.grass.layers:
            sim.systems[Grass].place_new_blades()
            self.planner.grass.note_mirrors(sim.systems[Grass].storage.patches.rows)
        self.fill_batches(sim, plan, debug, step_fraction)

    def draw_on_device(self, select: "SelectPipeline") -> None:
        """Carry out `device_draws`. The GL renderer calls it before it draws the batches."""

    def fill_batches(
        self, sim: Simulation, plan: list[DrawItem], debug: bool, step_fraction: float
    ) -> None:
        """Replace the batches with those of a plan, and then of the debug overlay.

        Kernels cannot allocate, so if the arrays prove too short, they grow and it starts again.
        """
        self.particles.inputs = self._springs.inputs = None
        atlas, writer = self.atlas, self.writer
        if writer.frames is not atlas.frames.rows or writer.slots is not atlas.slots.rows:
            self._make_room()
        while True:
            writer = self.writer
            self.counts[QUADS] = self.counts[VERTICES] = self.counts[BATCHES] = 0
            for item in plan:
                if item.is_springs and (sprites := sim.systems[Springs].sprites):
                    self._springs.add(writer, sprites.sim, item, step_fraction, sprites.edges)
                elif item.grass_layer == NO_LAYER:
                    self.particles.add(writer, sim, item, step_fraction)
                else:
                    among = self._set_aside(sim, item, step_fraction)
                    storage = sim.systems[Grass].storage
                    self._grass.add(writer, storage, item.grass_layer, among, step_fraction)
            if debug:
                add_wires(writer, self._wireframes.of(sim), WIRE_STYLE)
            if fits(writer):
                break
            self._make_room()
        if atlas.add_wanted_levels():
            quads, vertices, _ = self.counts
            resolve_pending(writer.quads[:quads], writer.vertices[:vertices], writer.slots)

    def _set_aside(self, sim: Simulation, item: DrawItem, step_fraction: float) -> Primitives:
        """Build an item's particles, and take them out again, for its blades to go among them."""
        if item.layer == NO_LAYER:
            return NO_PARTICLES
        writer, before = self.writer, self.writer.counts.copy()
        last_kind = writer.batches["kind"][before[BATCHES] :][:1]  # empty if they overran
        last_kind += _CLOSED
        self.particles.add(writer, sim, item, step_fraction)
        last_kind -= _CLOSED
        if not fits(writer):
            return NO_PARTICLES  # it will all be built again
        quads = writer.quads[before[QUADS] : self.counts[QUADS]].copy()
        vertices = writer.vertices[before[VERTICES] : self.counts[VERTICES]].copy()
        batches = self.batches[before[BATCHES] :].copy()
        batches["first"] -= before[batches["kind"]]
        writer.counts[:] = before
        return Primitives(quads, vertices, batches)

    def _make_room(self) -> None:
        """Grow the writer's arrays to hold `counts`, and give it the atlas's latest tables."""
        frames, slots = self.atlas.frames.rows, self.atlas.slots.rows
        self.writer = with_room(self.writer)._replace(frames=frames, slots=slots)
