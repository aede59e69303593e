"""Steps the particles that are on the GPU, with the kernels that the CPU's systems use.

As each of those systems runs, its kernel is queued. All that are queued run as one shader, so a
row is loaded once and stored once. The deflectors' sweep is large, and has a shader of its own.

A step's shader is made for its kernels and its columns, so a game can need any number. A preloaded
world keeps all those that it expects, and so needs one.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from tuftfx.components.interactors import KillZone, MutationBox
from tuftfx.compute.device.buffers import Buffer
from tuftfx.compute.device.calls import ShaderCall
from tuftfx.compute.simulation.collision import DeviceHits, deflect_pages
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.row import PageLayout, RegisterRows
from tuftfx.compute.simulation.stages import KernelCall, run_stages
from tuftfx.compute.simulation.step_kernels import ARGUMENTS, OCCASIONAL, interactor_call
from tuftfx.systems.deflectors.flips import flip_stuck
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.fill_kernels import FillBox, remove_outside
from tuftfx.systems.emission.local_space import carry_particles, jump_particles
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.events import Events
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.interactors.curved_forces import (
    accelerate_about_origins,
    refresh_from_curves,
)
from tuftfx.systems.interactors.kinds import KINDS, InteractorKind
from tuftfx.systems.interactors.system import OWN_FORCES, Interactors, in_acting_order
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.lifetime import Lifetime, begin_block
from tuftfx.systems.motion.fields import apply_motion_fields
from tuftfx.systems.motion.system import Motion, move
from tuftfx.systems.simulation import NamedSystem, System
from tuftfx.systems.springs.system import Springs
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import NOW, put_int
from tuftfx.systems.storage.sources import RUNNING, STOPPED

_UNLIMITED = np.iinfo(np.int32).max
_MIN_ROWS_TO_RECOUNT = 2**16
_KINDS_OF_EVERY_WORLD = tuple(kind for kind in KINDS if kind.component is None)


@dataclass
class _WrappedSystem:
    """A CPU system, which works on this step's newborns, and then the GPU's part of its work."""

    name: str
    parts: tuple[Callable[[], object], ...]

    def process(self, world: object = None) -> None:
        for part in self.parts:
            part()


class _Expected(NamedTuple):
    """What a preloaded world runs in every step, even idly, so that its shader stays the same.

    Attributes:
        transient: The types of component that may come and go.
    """

    kinds: Sequence[InteractorKind] = _KINDS_OF_EVERY_WORLD
    has_local_space: bool = False
    transient: frozenset[type] = frozenset()


class ParticlePass:
    """Does the GPU's part of each system that moves particles.

    Each part can enter the GL context for itself, so that a game's own systems, which run between
    them, have the game's own context.
    """

    def __init__(self, device_pool: DevicePool) -> None:
        self._on_device = device_pool.on_device
        self._device_pool, self._sim = device_pool, device_pool.sim
        self.hits = DeviceHits(self._sim)
        self._expected: _Expected | None = None
        self._queued: list[KernelCall] = []
        self._alive_at_recount = 0
        self._translated: set[InteractorKind] = set()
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
        if kind not in self._translated:
            no_buffer, layout = cast(Buffer, None), PageLayout.of({}, {})
            pool = RegisterRows(no_buffer, layout, self._sim.dims, 0, 0, has_swapped=False)
            ShaderCall(run_stages, (pool, (self._interactor_call(kind, None),))).translated()
            self._translated.add(kind)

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

    def expect_all_in(self, other: "ParticlePass", transient: Iterable[type]) -> None:
        """Run in every step the kernels that another's entities need, or that it expects."""
        known = other._expected or _Expected()
        kinds = dict.fromkeys([*known.kinds, *dict(other._interactors.acting())])
        has_local_space = known.has_local_space or bool(other._sim.systems[Emission].local)
        self._expected = _Expected(
            in_acting_order(list(kinds)), has_local_space, known.transient.union(transient)
        )

    def run_occasional_kernels(self) -> None:
        """Compile their shaders. It spoils the particles."""
        for kernel in OCCASIONAL:
            self._run_now(kernel)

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
        self._queue(begin_block)

    def _after_emission(self) -> None:
        emission, expected = self._sim.systems[Emission], self._expected
        if (emission.local and emission.carries) or (expected and expected.has_local_space):
            self._queue(carry_particles)

    def _after_interactors(self) -> None:
        cpu_only = self._device_pool.cpu_only
        columns = cpu_only.other_columns()
        if columns.any_set(c.REFRESHED_FIELDS):
            self._queue(refresh_from_curves)
        # Every particle on the GPU ignores a formula that has no GLSL.
        tables = {
            k: rows for k, rows in self._interactors.acting() if k not in cpu_only.without_glsl
        }
        for kind in self._kinds_to_run(list(tables)):
            if kind.component or columns.any_set(OWN_FORCES):
                self._queued.append(self._interactor_call(kind, tables.get(kind)))
        for kind in tables:
            self._device_pool.needs_recount |= kind.component is KillZone
            if kind.component is MutationBox:
                self._device_pool.note_mutation()

    def _after_motion(self) -> None:
        columns = self._device_pool.cpu_only.other_columns()
        if c.RADIAL in columns.stored:
            self._queue(accelerate_about_origins)
        self._queue(move)
        if columns.any_set(c.MOTION_FIELDS):
            self._queue(apply_motion_fields)

    def _after_deflectors(self) -> None:
        has_any = self._device_pool.pages and len(self._sim.systems[Deflectors].placed_rows())
        self.flush()
        if has_any:
            deflect_pages(self._device_pool, self.hits)
        elif self._sim.pool.is_stored(c.STUCK_TO):
            self._run_now(put_int)
        if self._device_pool.needs_recount and self._counts_matter():
            self._device_pool.recount()

    def _jump(self, entity: int) -> None:
        """Take an entity's local-space particles along when it is teleported."""
        emission = self._sim.systems[Emission]
        for slot in [slot for slot in emission.local if emission.instances[slot].entity == entity]:
            if self._device_pool.pages:
                self._on_device(self._run_now, jump_particles, slot)

    def _flip_stuck(self, tag: int, tracks: Array, track: int) -> None:
        if self._device_pool.pages:
            self._on_device(self._run_now, flip_stuck, tag, track)

    def _remove_outside(self, slot: int, box: FillBox) -> None:
        """Remove the particles that have left the view of a `Fill`."""
        own = (each.sources[each.are_descendants == 0] for each in self._device_pool.deaths())
        if any(slot in sources for sources in own):
            self._device_pool.needs_recount = True
            self._on_device(self._run_now, remove_outside, slot, box)

    def _kinds_to_run(self, acting: list[InteractorKind]) -> list[InteractorKind]:
        """The expected kinds, if those that are `acting` are among them and in the same order."""
        expected = list(self._expected.kinds) if self._expected else []
        return expected if [kind for kind in expected if kind in acting] == acting else acting

    def _interactor_call(self, kind: InteractorKind, rows: Array | None) -> KernelCall:
        rows = np.zeros(int(kind.component is None), kind.dtype) if rows is None else rows
        sim, expected = self._sim, self._expected
        comes_and_goes = expected is not None and kind.component in expected.transient
        return interactor_call(
            sim, kind, rows, any_count=comes_and_goes, any_filters=bool(expected)
        )

    def _queue(self, kernel: Callable[..., object]) -> None:
        self._queued.append((kernel, ARGUMENTS[kernel](self._sim)))

    def _run_now(self, kernel: Callable[..., object], *given: object) -> None:
        """Run one of the `OCCASIONAL` kernels, after those that are queued."""
        self.flush()
        sim, stages = self._sim, ((kernel, ARGUMENTS[kernel](self._sim, *given)),)
        for page in self._device_pool.pages:
            rows = page.argument(sim.dims, sim.pool.header[NOW])
            self._device_pool.device.run(run_stages, page.rows, rows, stages)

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
