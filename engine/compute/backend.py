"""The back end that `World(backend="gl")` holds. `world/backends.py` describes each method.

Whatever reads particles, or changes them with numpy, first downloads them to the CPU's pool, where
the CPU's own code does the work. The next step or GL draw uploads them again. An exception
is mended in the same way: all comes back to the CPU, and the GPU's side is built again from that.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from tuftfx.components.base.errors import warn
from tuftfx.components.formula import Formula
from tuftfx.compute.device.device import NOT_CURRENT, Device
from tuftfx.compute.draw.batch_builder import DeviceBatchBuilder
from tuftfx.compute.draw.indirect_draw import IndirectDraw
from tuftfx.compute.glsl import TranslationError
from tuftfx.compute.simulation.collision import MAX_HITS
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.grass import DeviceGrass
from tuftfx.compute.simulation.particle_pass import ParticlePass
from tuftfx.compute.simulation.row import SELDOM_STEPPED
from tuftfx.compute.simulation.springs import DeviceSprings
from tuftfx.render.cameras import CameraLike
from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.geometry.draw_plan import Layers
from tuftfx.render.opengl import contexts
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.interactors.custom import compile_formula
from tuftfx.systems.order import STEP
from tuftfx.systems.simulation import NamedSystem, Simulation, SimulationSettings
from tuftfx.systems.springs.system import Springs

_DEVICE_SYSTEMS = {Springs: DeviceSprings, Grass: DeviceGrass}
_Result = TypeVar("_Result")


class GLBackend:
    """Simulates with compute shaders, in the current GL context or else in a hidden one."""

    def __init__(self, settings: SimulationSettings) -> None:
        sim = self.sim = Simulation(settings, self)
        pool = self.device_pool = DevicePool(sim, Device.to_start_in(), self._on_device)
        systems = [_DEVICE_SYSTEMS[k](pool) if k in _DEVICE_SYSTEMS else k(sim) for k in STEP]
        self._device_systems = sim.systems[DeviceSprings], sim.systems[DeviceGrass]
        self._particle_pass = ParticlePass(pool)
        self._hits = self._particle_pass.hits
        self._builder: DeviceBatchBuilder | None = None
        self._accepts_loss = False
        self.systems: Sequence[NamedSystem] = list(map(self._particle_pass.wrap, systems))

    @property
    def has_mutated_particles(self) -> bool:
        return self.device_pool.has_mutated_particles

    def require_ready(self) -> None:
        """Only checks, because a step enters the context for itself."""
        self._require_device()

    def run_built_in(self, work: Callable[..., None], /, *arguments: Any) -> None:
        """The systems then share one entry to the context, and one saving of the host's state."""
        self._on_device(work, *arguments)

    def add_formula_type(self, component: type) -> None:
        """Warn of a formula that cannot become GLSL, and leave its particles to the CPU."""
        kind = compile_formula(component)
        try:
            self._particle_pass.try_translating(kind)
        except TranslationError as error:
            warn(f"{component.__name__}: the particles that it acts on stay on the CPU. {error}")
            self.device_pool.cpu_only.without_glsl.add(kind)

    def download(self) -> None:
        if self._is_on_device():
            self._on_device(self._download)
        else:
            self.device_pool.clear()
        self._match_pool_to_pages()

    def recover(self) -> None:
        if self._accepts_loss:
            self._drop_if_lost()
            self._accepts_loss = False
        if self._is_on_device():
            self._on_device(self._recover)
        else:
            self._recover()

    def accept_loss(self) -> None:
        self._accepts_loss = True

    def download_hits(self) -> None:
        if self._hits.is_on_device:
            self._on_device(self._hits.fetch)
        if self._hits.overflowed:
            raise RuntimeError(
                f'hits: backend="gl" keeps {MAX_HITS:,} from one call, and the last made more'
            )

    def count_offloaded(self) -> int:
        """This waits for the GPU, if it may have killed any early."""
        if self.device_pool.needs_recount and self.device_pool.pages:
            self._on_device(self._recount)
        return self.device_pool.alive

    def count_on_gpu(self) -> int:
        """Those that a birth or a download has left in the pool for now count too."""
        self._particle_pass.follow_formulas()
        waiting = self.sim.pool.living() & ~self.device_pool.cpu_only.by_row()
        return self.count_offloaded() + int(np.count_nonzero(waiting))

    def build_on_device(
        self, size: tuple[int, int], camera: CameraLike | None, layer: Layers | None, debug: bool,
        step_fraction: float,
    ) -> BatchBuilder | None:  # fmt: skip
        """Build on the GPU. A world in another context first moves to this one, if it can."""
        if not self.device_pool.device.is_current():
            if contexts.version() < (4, 3):
                return None
            self.download()
            self._move_to(Device.current())
        if self.sim.is_stepping or self.sim.is_edited:
            return None
        return self._on_device(self._build, size, camera, layer, debug, step_fraction)

    def has_glsl(self, component: object) -> bool:
        """It is False only for a formula that shaders cannot run."""
        try:
            if isinstance(component, Formula):
                kind: type = type(component)
                self._particle_pass.try_translating(compile_formula(kind))
        except TranslationError:
            return False
        return True

    def expect_all_in(self, other: "GLBackend", transient: Iterable[type] = ()) -> None:
        """Keep for good the columns, interactors and colliders that another has now, or keeps.

        The two then step with the same shaders, whichever of those things are in use, and however
        many components of the `transient` types they have.
        """
        stored, singles = other.device_pool.cpu_only.other_columns()
        values = (singles | dict.fromkeys(stored)).items()
        self.device_pool.preloaded = {n: bits for n, bits in values if n not in SELDOM_STEPPED}
        self.sim.pool.claim(self.device_pool.preloaded, "preload")
        self._particle_pass.expect_all_in(other._particle_pass, transient)
        self.sim.systems[DeviceGrass].expect_colliders_of(other.sim.systems[DeviceGrass])

    def compile_draws(self) -> None:
        """Run the shaders that would draw every layer."""
        self._on_device(self._build_without_drawing)

    def compile_the_rest(self) -> None:
        """Run the shaders that only some steps need, such as those that compact a page.

        It spoils the particles.
        """
        self._on_device(self.device_pool.rebuild_every_page)
        self._on_device(self._particle_pass.run_occasional_kernels)

    def clear(self) -> None:
        self.device_pool.clear()
        self._drop_if_lost()

    def reset(self) -> None:
        self._move_to(self.device_pool.device)
        if self.device_pool.preloaded:  # the snapshot may be from before that
            self.sim.pool.claim(self.device_pool.preloaded, "preload")

    def close(self) -> None:
        device = self.device_pool.device
        self._move_to(device)
        # `sim` refers to us, and a renderer keeps a texture for as long as an atlas lives.
        self._builder = None
        if device.is_available():
            device.call(lambda: None)  # leaving it deletes the buffers

    def _is_on_device(self) -> bool:
        """Whether the GPU has anything that the CPU lacks. If not, any context will do."""
        holders = (self._hits, *self._device_systems)
        return bool(self.device_pool.pages) or any(each.is_on_device for each in holders)

    def _require_device(self) -> None:
        """Move to another context if ours cannot be used, or raise if that would lose anything."""
        if not self.device_pool.device.is_available():
            if self._is_on_device():
                raise RuntimeError(NOT_CURRENT)
            self.device_pool.clear()  # it still holds the effects whose particles died lately
            self._move_to(Device.to_start_in())

    def _drop_if_lost(self) -> None:
        if self._is_on_device() and not self.device_pool.device.is_available():
            for system in self._device_systems:
                system.start_afresh()
            self.device_pool.clear()
            self._move_to(self.device_pool.device)

    def _on_device(self, work: Callable[..., _Result], *arguments: Any) -> _Result:
        """Return `work(*arguments)`, which runs in the GL context."""
        self._require_device()
        return self.device_pool.device.call(work, *arguments)

    def _recover(self) -> None:
        self._particle_pass.flush()
        self.device_pool.recover()
        self._hits.fetch()
        for system in self._device_systems:
            system.save_from_device()
        self._match_pool_to_pages()

    def _download(self) -> None:
        self._particle_pass.flush()
        self._hits.fetch()
        self.device_pool.download()
        for system in self._device_systems:
            system.download()

    def _match_pool_to_pages(self) -> None:
        if not self.sim.is_stepping:
            self.device_pool.match_pool_to_pages()

    def _recount(self) -> None:
        self._particle_pass.flush()
        self.device_pool.recount()

    def _build(self, *draw: Any) -> BatchBuilder:
        self.device_pool.upload()
        builder, self._builder = self._builder, None  # one that is cut short is not used again
        builder = builder or DeviceBatchBuilder(self.device_pool, *self._device_systems)
        builder.build(self.sim, *draw)
        self._builder = builder
        return builder

    def _build_without_drawing(self) -> None:
        for draw in self._build((1, 1), None, None, False, 1.0).device_draws:
            if isinstance(draw, IndirectDraw):
                draw.build_without_drawing()

    def _move_to(self, device: Device) -> None:
        """Drop all that is on the GPU, and use `device` from now on."""
        for holder in (self.device_pool, self._particle_pass, self._hits, *self._device_systems):
            holder.forget()
        if self._builder:
            self._builder.forget()
        self.device_pool.device = device
