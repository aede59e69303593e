"""Steps the particles that are on the GPU, with the kernels that the CPU's systems use.

As each of those systems runs, its kernel is queued. All that are queued run as one shader, so a
row is loaded once and stored once. The deflectors' sweep is large, and has a shader of its own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np

from tuftfx.components.interactors import KillZone, MutationBox
from tuftfx.compute.device.buffers import Buffer
from tuftfx.compute.device.calls import OVERRIDES, Constant, Float64, LocalArray, OneRow, ShaderCall
from tuftfx.compute.glsl import IN_FLOAT32
from tuftfx.compute.simulation.clocks import with_clocks
from tuftfx.compute.simulation.collision import DeviceHits, deflect_pages
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.row import PageLayout, RegisterRows
from tuftfx.compute.simulation.stages import ONE_ROW, KernelCall, run_stages
from tuftfx.systems.deflectors.flips import flip_stuck
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.fill_kernels import FillBox, remove_outside
from tuftfx.systems.emission.local_space import carry_particles, jump_particles
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.events import Events
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.interactors.curved_forces import (
    accelerate_about_origins,
    curve_inputs,
    refresh_from_curves,
)
from tuftfx.systems.interactors.formulas import kill_zone
from tuftfx.systems.interactors.kinds import InteractorKind
from tuftfx.systems.interactors.system import FUSIBLE_KINDS, OWN_FORCES, Interactors
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.lifetime import Lifetime, begin_block
from tuftfx.systems.motion.blocks import LANE_COUNT
from tuftfx.systems.motion.fields import apply_motion_fields
from tuftfx.systems.motion.system import Motion, move
from tuftfx.systems.simulation import NamedSystem, System
from tuftfx.systems.springs.system import Springs
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import NOW, put_int
from tuftfx.systems.storage.sources import RUNNING, STOPPED

_UNLIMITED = np.iinfo(np.int32).max
_MIN_ROWS_TO_RECOUNT = 2**16

OVERRIDES[kill_zone] = IN_FLOAT32  # it shares the deflectors' box, but nothing bounces off it


@dataclass
class _WrappedSystem:
    """A CPU system, which works on this step's newborns, and then the GPU's part of its work."""

    name: str
    parts: tuple[Callable[[], object], ...]

    def process(self, world: object = None) -> None:
        for part in self.parts:
            part()


class ParticlePass:
    """Does the GPU's part of each system that moves particles.

    Each part enters the GL context for itself, so that a game's own systems and handlers, which run
    between them, have the game's own context.
    """

    def __init__(self, device_pool: DevicePool) -> None:
        self._on_device = device_pool.on_device
        self._device_pool, self._sim = device_pool, device_pool.sim
        self.hits = DeviceHits(self._sim)
        self._queued: list[KernelCall] = []
        self._alive_at_recount = 0
        self._interactors = self._sim.systems[Interactors]
        self._sim.tracks.on_jump.append(self._jump)
        self._sim.systems[Deflectors].on_flip.append(self._flip_stuck)
        self._sim.systems[Events].fills.on_remove.append(self._remove_outside)

    def wrap(self, system: System) -> NamedSystem:
        """What runs in a system's place, under the same name."""
        if isinstance(system, Springs | Grass):
            return _WrappedSystem(system.name, (partial(self._run_on_device, system),))
        before_lifetime = partial(self._on_device, self._before_lifetime)
        after_deflectors = partial(self._on_device, self._after_deflectors)
        parts = {
            Lifetime: (before_lifetime, system.process, self._after_lifetime),
            Emission: (system.process, self._after_emission),
            Interactors: (self.follow_formulas, system.process, self._after_interactors),
            Motion: (system.process, self._after_motion),
            Deflectors: (system.process, after_deflectors),
        }.get(type(system))
        return system if parts is None else _WrappedSystem(system.name, parts)

    def try_translating(self, kind: InteractorKind) -> None:
        """Raise `TranslationError` now, and not in a step, for an interactor that has no GLSL."""
        no_buffer, layout = cast(Buffer, None), PageLayout.of({}, {})
        pool = RegisterRows(no_buffer, layout, self._sim.dims, 0, 0, has_swapped=False)
        call = self._interactor_call(kind, np.zeros(0, kind.dtype))
        ShaderCall(run_stages, (pool, (call,))).translated()

    def follow_formulas(self) -> None:
        """Decide again which particles stay, if a formula with no GLSL has come or gone."""
        cpu_only = self._device_pool.cpu_only
        if (formulas := cpu_only.find_formulas()) != cpu_only.formulas:
            if self._device_pool.pages:
                self._on_device(self.flush)
                self._on_device(self._device_pool.download)
            cpu_only.formulas = formulas

    def flush(self) -> None:
        """Run the kernels that are queued."""
        device_pool, stages, self._queued = self._device_pool, tuple(self._queued), []
        dims, now = self._sim.dims, self._sim.pool.header[NOW]
        device_pool.match_columns()
        for page in device_pool.pages if stages else ():
            page.run_stages(dims, now, stages)

    def forget(self) -> None:
        """Drop the kernels that are queued."""
        self._queued = []

    def _run_on_device(self, system: Springs | Grass) -> None:
        if system.instances:
            self._on_device(system.process)
        else:
            system.process()

    def _before_lifetime(self) -> None:
        device_pool = self._device_pool
        self.follow_formulas()
        device_pool.upload()
        has_grown = device_pool.alive > 2 * self._alive_at_recount + _MIN_ROWS_TO_RECOUNT
        if device_pool.needs_recount and (has_grown or self._counts_matter()):
            device_pool.recount()
        if not device_pool.needs_recount:
            self._alive_at_recount = device_pool.alive
        device_pool.compact()

    def _after_lifetime(self) -> None:
        self._device_pool.count_expired()
        self._queued.append((begin_block, ONE_ROW))

    def _after_emission(self) -> None:
        sim = self._sim
        if sim.systems[Emission].local and sim.systems[Emission].carries:
            self._queued.append((carry_particles, (sim.sources.table.rows, sim.tracks.heap.rows)))

    def _after_interactors(self) -> None:
        cpu_only = self._device_pool.cpu_only
        columns = cpu_only.other_columns()
        if columns.any_set(c.REFRESHED_FIELDS):
            self._queued.append((refresh_from_curves, (*ONE_ROW, *curve_inputs(self._sim))))
        for kind, table in self._interactors.acting():
            if kind in cpu_only.without_glsl:  # every particle on the GPU ignores it
                continue
            if kind.component or columns.any_set(OWN_FORCES):
                self._queued.append(self._interactor_call(kind, table))
            self._device_pool.needs_recount |= kind.component is KillZone
            if kind.component is MutationBox:
                self._device_pool.note_mutation()

    def _after_motion(self) -> None:
        sim, columns = self._sim, self._device_pool.cpu_only.other_columns()
        if c.RADIAL in columns.stored:
            self._queued.append((accelerate_about_origins, (*ONE_ROW, *curve_inputs(sim))))
        self._queued.append((move, ONE_ROW))
        if columns.any_set(c.MOTION_FIELDS):
            arguments = sim.systems[Motion].inputs(), LocalArray(np.float32, (LANE_COUNT,))
            self._queued.append((apply_motion_fields, (*ONE_ROW, *arguments)))

    def _after_deflectors(self) -> None:
        has_any = self._device_pool.pages and len(self._sim.systems[Deflectors].placed_rows())
        if not has_any and self._sim.pool.is_stored(c.STUCK_TO):
            self._queued.append((put_int, (Constant(c.STUCK_TO), Constant(0), Constant(0))))
        self.flush()
        if has_any:
            deflect_pages(self._device_pool, self.hits)
        if self._device_pool.needs_recount and self._counts_matter():
            self._device_pool.recount()

    def _jump(self, entity: int) -> None:
        """Take an entity's local-space particles along when it is teleported."""
        sim, emission = self._sim, self._sim.systems[Emission]
        for slot in [slot for slot in emission.local if emission.instances[slot].entity == entity]:
            no_paths, sources = LocalArray(np.float32, (1,)), sim.sources.table.rows
            arguments = (sim.effects.table.rows, no_paths, slot, sources, sim.tracks.heap.rows)
            if self._device_pool.pages:
                self._on_device(self._run_now, (jump_particles, arguments))

    def _flip_stuck(self, *arguments: Any) -> None:
        if self._device_pool.pages:
            self._on_device(self._run_now, (flip_stuck, arguments))

    def _remove_outside(self, slot: int, box: FillBox) -> None:
        """Remove the particles that have left the view of a `Fill`."""
        own = (each.sources[each.are_descendants == 0] for each in self._device_pool.deaths())
        if any(slot in sources for sources in own):
            self._device_pool.needs_recount = True
            self._on_device(self._run_now, (remove_outside, (slot, *box)))

    def _run_now(self, call: KernelCall) -> None:
        self._queued.append(call)
        self.flush()

    def _interactor_call(self, kind: InteractorKind, rows: Array) -> KernelCall:
        # Most worlds have one gravity and one atmosphere, and a loop costs more than they do.
        is_single = len(rows) == 1 and (kind in FUSIBLE_KINDS or kind.component is None)
        inputs: Any = self._interactors.inputs()
        rows = with_clocks(rows, inputs.time)
        table = OneRow(rows) if is_single else rows
        exposures = LocalArray(np.float32, (int(self._sim.filters.in_use),))
        inputs = inputs._replace(time=Float64(inputs.time))  # only a game's `Formula` reads it
        return kind.apply, (*ONE_ROW, table, inputs, exposures)

    def _counts_matter(self) -> bool:
        """Whether a birth or an event could hang on a GPU particle's having been killed."""
        rows = self._sim.sources.table.rows[: self._sim.sources.table.used]
        has_run = (rows["state"] == RUNNING) | (rows["composite"] != 0)
        ending = (rows["state"] == STOPPED) | (has_run & ~rows["runs_on"])
        with_descendants = ending | (rows["ring"] != 0)
        own = with_descendants | (rows["capacity"] < _UNLIMITED) | (rows["shared"] != 0)
        matters = np.array([own, with_descendants])
        return bool(own.any()) and any(
            matters[each.are_descendants, each.sources].any() for each in self._device_pool.deaths()
        )
