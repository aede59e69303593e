"""What `World(backend="gl")` makes.

Whatever reads particles, or changes them with numpy, first *recalls* them to the CPU's pool, where
the CPU's own code does the work. The next step or GL draw sends them back.
"""

import contextlib
import dataclasses
import functools
from typing import Any

import pygame

from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.compute import unsupported
from tuftfx.compute.device.device import Device
from tuftfx.compute.draw.batch_builder import DeviceBatchBuilder
from tuftfx.compute.simulation.collision import MAX_HITS
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.grass import DeviceGrass
from tuftfx.compute.simulation.particle_pass import ParticlePass
from tuftfx.compute.simulation.springs import DeviceSprings
from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.opengl import contexts
from tuftfx.systems.grass import system as cpu_grass
from tuftfx.systems.order import STEP
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.springs import system as cpu_springs
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import NEWBORN, ROWS
from tuftfx.world import queries
from tuftfx.world.particle_edit import ParticleEdit
from tuftfx.world.snapshot import Snapshot
from tuftfx.world.world import World

_COUNTERPARTS: dict[type, Any] = {cpu_springs.Springs: DeviceSprings, cpu_grass.Grass: DeviceGrass}


class GLWorld(World):
    __slots__ = ("_device_builder", "_mirrors", "_particle_pass", "_store")

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._device_builder = DeviceBatchBuilder(self._store)
        self._bursts.validate = unsupported.validate_effect

    @property
    def backend(self) -> str:
        return "gl"

    def update(self, seconds: float) -> None:
        with self._context_scope():
            super().update(seconds)

    def step(self, count: int = 1) -> None:
        with self._context_scope():
            super().step(count)

    def clear(self) -> None:
        self._unedited()
        self._store.release_hold()
        if not self._store.device.is_in_reach():
            self._move_to(Device.current())
            for mirror in self._mirrors:
                mirror.start_afresh()
        super().clear()

    def draw(self, surface: pygame.Surface, **options: Any) -> None:
        self._download()
        super().draw(surface, **options)

    def particles(self, effect: Effect | Emitter | None = None) -> queries.Particles:
        self._download()
        return super().particles(effect)

    def edit(self, effect: Effect | Emitter | None = None, **options: Any) -> ParticleEdit:
        edit = super().edit(effect, **options)
        edit._download = self._download
        return edit

    def hits(self) -> queries.Hits:
        with self._context_scope():
            self._particle_pass.hits.fetch()
        if self._particle_pass.hits.overflowed:
            raise RuntimeError(
                f'hits: backend="gl" keeps {MAX_HITS:,} from one call, and the last made more'
            )
        return super().hits()

    @property
    def stats(self) -> queries.Stats:
        stats = super().stats
        self._particle_pass.count_deaths()
        return dataclasses.replace(stats, alive=stats.alive + self._store.alive)

    def digest(self) -> str:
        self._download()
        return super().digest()

    def snapshot(self) -> Snapshot:
        self._idle()
        self._download()
        return super().snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        device = self._store.device
        self._move_to(device if device.is_in_reach() else Device.current())

    def close(self) -> None:
        if not self._closed:
            self._idle()
            self._move_to(self._store.device)
            if self._store.device.is_in_reach():
                with self._context_scope():  # which deletes the buffers
                    pass
            super().close()
            del self._store, self._particle_pass, self._mirrors

    def _make_systems(self, sim: Simulation) -> list[Any]:
        store = self._store = DevicePool(sim, Device.current())
        systems = [_COUNTERPARTS[k](store) if k in _COUNTERPARTS else k(sim) for k in STEP]
        self._mirrors = [sim.systems[kind] for kind in _COUNTERPARTS]
        flight = self._particle_pass = ParticlePass(store)
        sim.entities.validate = functools.partial(unsupported.validate, flight)
        return [flight.shadowed(system) for system in systems]

    def _build_for_gl(self, *arguments: Any) -> BatchBuilder:
        """For a renderer in another context, the world moves there if it can."""
        sim = self._sim
        if not self._store.device.is_current() and contexts.version() >= (4, 3):
            self._download()
            self._move_to(Device.current())
        if self._store.device.is_current() and not (self._scheduler.is_running or sim.is_edited):
            with self._context_scope():
                self._store.upload()
                self._device_builder.build(sim, *arguments, self._clock.step_fraction)
                return self._device_builder
        self._download()
        return super()._build_for_gl(*arguments)

    def _context_scope(self) -> contextlib.AbstractContextManager[Device]:
        assert self._sim
        return self._store.device.context_scope()

    def _download(self) -> None:
        sim = self._sim
        with self._context_scope():
            self._particle_pass.catch_up()
            self._particle_pass.hits.fetch()
            self._store.download()
            for mirror in self._mirrors:
                mirror.download()
        if not self._scheduler.is_running:  # as they would be, had they been sent and recalled
            sim.pool.column(c.DURATION)[:] = sim.dt
            sim.pool.header[NEWBORN] = sim.pool.header[ROWS]

    def _move_to(self, device: Device) -> None:
        """Drop all that is on the GPU."""
        holders: list[Any] = [
            self._store,
            self._particle_pass.hits,
            self._device_builder,
            *self._mirrors,
        ]
        for holder in holders:
            holder.forget()
        self._store.device = device
