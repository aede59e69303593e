"""Carries out a draw plan on the GPU, as draws for the GL renderer to call."""

from functools import partial

import numpy as np

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.compute.device.buffers import ScratchBuffers
from tuftfx.compute.device.calls import LocalArray
from tuftfx.compute.draw import geometry_shaders as shaders
from tuftfx.compute.draw.cpu_primitives import CpuPrimitives, sort_keys
from tuftfx.compute.draw.indirect_draw import Dispatch, IndirectDraw, draw_all
from tuftfx.compute.draw.passes import BLADES_ALONE, Passes, sorted_passes, unsorted_passes
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.grass import DeviceGrass
from tuftfx.compute.simulation.pages import Page
from tuftfx.compute.simulation.springs import DeviceSprings
from tuftfx.render.cameras import CameraLike
from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.geometry.batches import STYLE
from tuftfx.render.geometry.blade_styles import PLAIN, POSED, STRIP
from tuftfx.render.geometry.draw_plan import DrawItem, Layers
from tuftfx.render.geometry.look_table import EVERY_LAYER, NO_LAYER, LookTable
from tuftfx.render.geometry.owners import NO_TRACKS
from tuftfx.render.geometry.particle_inputs import ParticleDrawInputs
from tuftfx.render.opengl.pipeline import SelectPipeline
from tuftfx.render.opengl.undo import with_undo
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import VISIBLE
from tuftfx.systems.storage.pool import NOW, ROWS, wrap_int32

_BLADE_SIZES = {PLAIN: SEGMENTS, POSED: 1, STRIP: 2 * SEGMENTS}
"""The most quads or triangles that a blade has, by its mode."""


class DeviceBatchBuilder(BatchBuilder):
    """Builds the draws of a world that is on the GPU, as `device_draws`.

    Particles that stay on the CPU are built as on that back end, and join those draws. In the end
    its batches hold only the debug overlay.
    """

    def __init__(self, device_pool: DevicePool, springs: DeviceSprings, grass: DeviceGrass) -> None:
        super().__init__()
        self._pool, self._device_springs, self._device_grass = device_pool, springs, grass
        self._buffers: ScratchBuffers | None = None

    def plan_and_fill(
        self, sim: Simulation, size: tuple[int, int], camera: CameraLike | None,
        layer: Layers | None, debug: bool, step_fraction: float,
    ) -> None:  # fmt: skip
        self.device_draws, self.particles.lists_rows = [], True
        plan = self.planner.plan(sim, size, camera, layer)
        self.atlas.add_every_level()  # only the GPU will know which are drawn
        if self.planner.grass.layers:
            self._device_grass.place_new_blades_on_device()
            self.planner.grass.note_mirrors(self._device_grass.storage.patches.rows)
        for item in plan:
            (self._add_springs if item.is_springs else self._add_layer)(item, step_fraction)
        self.fill_batches(sim, [], debug, step_fraction)

    def draw_on_device(self, select: SelectPipeline) -> None:
        self._pool.device.call(with_undo, draw_all, self.device_draws, select)

    def forget(self) -> None:
        """Drop all that refers to the GPU's buffers."""
        self._buffers, self.device_draws = None, []

    def _add_layer(self, item: DrawItem, step_fraction: float) -> None:
        """Queue an item's blades and particles."""
        pool, looks = self._pool, self.planner.particles
        blades = self._blades(item.grass_layer, step_fraction)
        drawn = _in_layer(looks, pool.effect_slots, item.layer)
        pages = pool.pages if len(drawn) else []
        dispatches = blades + self._particles(pool.sim, looks, pages, step_fraction)
        if item.layer != NO_LAYER and pool.sim.pool.header[ROWS]:
            self._add_with_cpu(item, dispatches, drawn, bool(blades), step_fraction)
        else:
            self._queue(dispatches, self._passes(item, drawn, drawn[:0], bool(blades)))

    def _add_with_cpu(
        self, item: DrawItem, dispatches: list[Dispatch], drawn: Array, has_blades: bool,
        step_fraction: float,
    ) -> None:  # fmt: skip
        """Queue the CPU's particles, and the `dispatches` of blades and of the looks `drawn`.

        Those that are under or over all of the GPU's are drawn apart, which may save it a sort.
        """
        sim, looks = self._pool.sim, self.planner.particles.rows
        built, rows = self._build_on_cpu(item, step_fraction), self.particles.rows_of_primitives()
        slots = sim.pool.column(c.EFFECT, np.int32)[rows]
        first, last = (0, len(rows)) if has_blades else _overlap(looks, slots, drawn, item.by_depth)
        among = built.part(slice(first, last)) if first < last else None
        on_cpu = looks[np.flatnonzero(np.bincount(slots[first:last]))]
        passes = self._passes(item, drawn, on_cpu, has_blades)
        if among:
            keys = sort_keys(self, sim, rows[first:last])
            dispatches.append(_copying(among, keys))
            if has_blades:
                keys["nearest"] = np.minimum.accumulate(among.depths())
                keys["layer"] += 2 * np.arange(len(keys)) + 1
                if not len(drawn):  # a mesh's far facets can only go early if they pass no particle
                    keys["depth"] = 0
                passes = passes.around(keys)
        self._queue_alone(built.part(slice(first)))
        self._queue(dispatches, passes, among)
        self._queue_alone(built.part(slice(last, None)))

    def _passes(self, item: DrawItem, on_gpu: Array, on_cpu: Array, has_blades: bool) -> Passes:
        """The passes for the particles with some LOOK rows, and for any blades among them."""
        looks = np.concatenate([on_gpu, on_cpu]) if len(on_cpu) else on_gpu
        if not len(looks):
            return BLADES_ALONE
        effects = len(self._pool.effect_slots) + len(on_cpu)
        shared = not set(on_cpu["rank"].tolist()).isdisjoint(on_gpu["rank"].tolist())
        return sorted_passes(
            looks, effects, item.by_depth, with_blades=has_blades, has_births=shared
        )

    def _build_on_cpu(self, item: DrawItem, step_fraction: float) -> CpuPrimitives:
        without_grass = item._replace(grass_layer=NO_LAYER)
        self.fill_batches(self._pool.sim, [without_grass], False, step_fraction)
        return CpuPrimitives.of(self)

    def _add_springs(self, item: DrawItem, step_fraction: float) -> None:
        sprites, looks = self._device_springs.sprites, self.planner.springs
        assert sprites is not None
        if self._device_springs.stays_on_cpu:
            self._queue_alone(self._build_on_cpu(item, step_fraction))
            return
        sim, edges, page = sprites.sim, sprites.edges, self._device_springs.page(sprites)
        slots = list(sim.effects.entries)
        drawn = _in_layer(looks, slots, item.layer)
        if not (len(drawn) and page.rows):
            return
        if len(edges):
            scratch = LocalArray(np.int32, (1, 2)), LocalArray(STYLE, (1,))
            own = shaders.EdgeInputs._make([edges, item.layer, *scratch])
            arguments = (self._particle_inputs(sim, looks, page, step_fraction, rows=2), own)
            dispatch = Dispatch(len(edges), 1, shaders.build_edge, arguments)
            self._queue([dispatch], unsorted_passes(drawn))
        passes = sorted_passes(drawn, len(slots), item.by_depth, with_blades=False)
        self._queue(self._particles(sim, looks, [page], step_fraction), passes)

    def _particles(
        self, sim: Simulation, looks: LookTable, pages: list[Page], step_fraction: float
    ) -> list[Dispatch]:
        build, key, size = shaders.build_particle, shaders.key_particle, looks.max_quads
        inputs_of = partial(self._particle_inputs, sim, looks, step_fraction=step_fraction)
        return [Dispatch(page.rows, size, build, (inputs_of(page),), key) for page in pages]

    def _particle_inputs(
        self, sim: Simulation, looks: LookTable, page: Page, step_fraction: float, rows: int = 1
    ) -> shaders.ParticleInputs:
        """The inputs of a shader that has room for the states of so many `rows` of a page."""
        pool, effects = page.argument(sim.dims, sim.pool.header[NOW]), sim.effects
        states = LocalArray(np.float32, (VISIBLE + 1, rows))
        tables = pool, effects.table.rows, effects.keys.rows, states, looks.mutated_frames
        # A tuple leaves out a third of the shader, but local space will then need another.
        no_tracks = () if self._pool.preloaded is None else NO_TRACKS
        tracks = sim.tracks.rows_to_draw() if sim.sources.has_local else no_tracks
        draw = ParticleDrawInputs._make([*tables, sim.sources.table.rows, tracks, None, None, None])
        times = np.float32(step_fraction), np.float32(sim.dt)
        numbers = int(effects.has_curves), wrap_int32(sim.born), *times
        return shaders.ParticleInputs._make([draw, looks.rows, *numbers])

    def _blades(self, layer: int, step_fraction: float) -> list[Dispatch]:
        if layer == NO_LAYER:
            return []
        grass, styles = self._device_grass, self.planner.grass.rows
        in_use = styles[[instance.number for instance in grass.instances.values()]]
        modes = in_use["mode"][(in_use["layer"] == layer) | (in_use["front_layer"] == layer)]
        sizes = [size for mode, size in _BLADE_SIZES.items() if mode in modes]
        if not sizes:
            return []
        tables = (grass.storage.patches.rows, styles, layer, np.float32(step_fraction))
        inputs = shaders.GrassInputs._make(tables)
        size, build, key = max(sizes), shaders.build_blade, shaders.key_blade
        return [
            Dispatch(each.count, size, build, (each, inputs), key, has_triangles=STRIP in modes)
            for each in grass.tufts.buffers()
        ]

    def _queue_alone(self, built: CpuPrimitives) -> None:
        if len(built.rows):
            self._queue([_copying(built, None)], Passes([], [], []), built)

    def _queue(
        self, dispatches: list[Dispatch], passes: Passes, on_cpu: CpuPrimitives | None = None
    ) -> None:
        if dispatches:
            buffers = self._buffers = self._buffers or ScratchBuffers(self._pool.device)
            tables = self.atlas.frames.rows, self.atlas.slots.rows, self.planner.view
            self.device_draws.append(IndirectDraw(buffers, dispatches, passes, *tables, on_cpu))


def _overlap(looks: Array, slots: Array, on_gpu: Array, by_depth: bool) -> tuple[int, int]:
    """The range of the CPU's primitives that go among the particles with the looks `on_gpu`.

    `slots` has each primitive's effect, in drawing order.
    """
    is_additive = looks["style"]["is_additive"][slots].all()
    if not len(on_gpu) or (is_additive and on_gpu["style"]["is_additive"].all()):
        return 0, 0
    key = "layer" if by_depth else "rank"
    first, last = looks[key][slots].searchsorted([on_gpu[key].min(), on_gpu[key].max() + 1])
    return int(first), int(last)


def _copying(built: CpuPrimitives, keys: Array | None) -> Dispatch:
    inputs = shaders.BuiltInputs._make([built.rows, built.blends, keys])
    return Dispatch(len(built.rows), 1, shaders.copy_built, (inputs,), shaders.key_built)


def _in_layer(looks: LookTable, slots: list[int], layer: int) -> Array:
    """The LOOK rows of those effects that are in a layer."""
    rows = looks.rows[slots]
    return rows if layer == EVERY_LAYER else rows[rows["layer"] == layer]
