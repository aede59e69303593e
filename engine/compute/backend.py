"""The back end that `World(backend="gl")` holds. `world/backends.py` describes each method.

Whatever reads particles, or changes them with numpy, first downloads them to the CPU's pool, where
the CPU's own code does the work. The next step or GL draw uploads them again.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from tuftfx.components.base.data import Component
from tuftfx.compute import unsupported
from tuftfx.compute.device.device import Device
from tuftfx.compute.draw.batch_builder import DeviceBatchBuilder
from tuftfx.compute.simulation.collision import MAX_HITS
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.grass import DeviceGrass
from tuftfx.compute.simulation.particle_pass import ParticlePass
from tuftfx.compute.simulation.springs import DeviceSprings
from tuftfx.render.cameras import CameraLike
from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.geometry.draw_plan import Layers
from tuftfx.render.opengl import contexts
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.order import STEP
from tuftfx.systems.simulation import NamedSystem, Simulation, SimulationSettings
from tuftfx.systems.springs.system import Springs
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import NEWBORN, ROWS

_DEVICE_SYSTEMS = {Springs: DeviceSprings, Grass: DeviceGrass}


class GLBackend:
    """Simulates with compute shaders, in the current GL context or else in a hidden one."""

    def __init__(self, settings: SimulationSettings) -> None:
        sim = self.sim = Simulation(settings, self)
        pool = self.device_pool = DevicePool(sim, Device.current())
        systems = [_DEVICE_SYSTEMS[k](pool) if k in _DEVICE_SYSTEMS else k(sim) for k in STEP]
        self._device_systems = sim.systems[DeviceSprings], sim.systems[DeviceGrass]
        self._particle_pass = ParticlePass(pool)
        self._hits = self._particle_pass.hits
        self._builder = DeviceBatchBuilder(pool, *self._device_systems)
        self.systems: Sequence[NamedSystem] = list(map(self._particle_pass.wrap, systems))

    @property
    def has_mutated_particles(self) -> bool:
        return self.device_pool.has_mutated_particles

    def scope(self) -> AbstractContextManager[Device]:
        return self.device_pool.device.context_scope()

    def validate_component(self, component: Component) -> None:
        unsupported.validate(self._particle_pass, component)

    validate_effect = staticmethod(unsupported.validate_effect)

    def download(self) -> None:
        sim = self.sim
        with self.scope():
            self._particle_pass.flush()
            self._hits.fetch()
            self.device_pool.download()
            for system in self._device_systems:
                system.download()
        if not sim.is_stepping:  # as newborns would be, had they been uploaded and downloaded
            sim.pool.column(c.DURATION)[:] = sim.dt
            sim.pool.header[NEWBORN] = sim.pool.header[ROWS]

    def download_hits(self) -> None:
        with self.scope():
            self._hits.fetch()
        if self._hits.overflowed:
            raise RuntimeError(
                f'hits: backend="gl" keeps {MAX_HITS:,} from one call, and the last made more'
            )

    def count_offloaded(self) -> int:
        """This waits for the GPU, if it may have killed any early."""
        if self.device_pool.needs_recount:
            with self.scope():
                self._particle_pass.flush()
                self.device_pool.recount()
        return self.device_pool.alive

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
        with self.scope():
            self.device_pool.upload()
            self._builder.build(self.sim, size, camera, layer, debug, step_fraction)
        return self._builder

    def clear(self) -> None:
        self.device_pool.clear()
        if not self.device_pool.device.is_available():
            self._move_to(Device.current())
            for system in self._device_systems:
                system.start_afresh()

    def reset(self) -> None:
        device = self.device_pool.device
        self._move_to(device if device.is_available() else Device.current())

    def close(self) -> None:
        self._move_to(self.device_pool.device)
        if self.device_pool.device.is_available():
            with self.scope():  # leaving it deletes the buffers
                pass
        del self._builder  # `sim` refers to us, and a renderer keeps a texture while an atlas lives

    def _move_to(self, device: Device) -> None:
        """Drop all that is on the GPU, and use `device` from now on."""
        for holder in (self.device_pool, self._hits, self._builder, *self._device_systems):
            holder.forget()
        self.device_pool.device = device
