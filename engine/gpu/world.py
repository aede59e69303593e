"""What `World(backend="gl")` makes.

Whatever reads particles, or changes them with numpy, first *recalls* them to the CPU's pool, where
the CPU's own code does the work. The next step or GL draw sends them back.
"""

import contextlib
import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

import pygame

from tuftfx import reading
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.editing import ParticleEdit
from tuftfx.gl import contexts
from tuftfx.gpu import refusals
from tuftfx.gpu.device import Device
from tuftfx.gpu.flight import Flight
from tuftfx.gpu.grass import Grass
from tuftfx.gpu.hits import MOST_HITS
from tuftfx.gpu.painter import DevicePainter
from tuftfx.gpu.springs import Springs
from tuftfx.gpu.store import Store
from tuftfx.render.painter import Painter
from tuftfx.snapshots import Snapshot
from tuftfx.systems import springs as cpu_springs
from tuftfx.systems.grass import system as cpu_grass
from tuftfx.systems.order import STEP
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.pool import NEWBORN, ROWS
from tuftfx.world import World

_COUNTERPARTS: dict[type, Any] = {cpu_springs.Springs: Springs, cpu_grass.Grass: Grass}


class GLWorld(World):
    __slots__ = ("_flight", "_mirrors", "_store")
    _painter: DevicePainter

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._painter = DevicePainter(self._store)
        self._desk.vet = refusals.vet_effect

    @property
    def backend(self) -> str:
        return "gl"

    def update(self, seconds: float) -> None:
        with self._borrowed():
            super().update(seconds)

    def step(self, count: int = 1) -> None:
        with self._borrowed():
            super().step(count)

    def clear(self) -> None:
        self._unedited()
        self._store.let_go()
        if not self._store.device.is_in_reach():
            self._move_to(Device.current())
            for mirror in self._mirrors:
                mirror.start_afresh()
        super().clear()

    def draw(self, surface: pygame.Surface, **options: Any) -> None:
        with self._painting_here():
            super().draw(surface, **options)

    def particles(self, effect: Effect | Emitter | None = None) -> reading.Particles:
        self._recall()
        return super().particles(effect)

    def edit(self, effect: Effect | Emitter | None = None, **options: Any) -> ParticleEdit:
        edit = super().edit(effect, **options)
        edit._prepare = self._recall
        return edit

    def hits(self) -> reading.Hits:
        with self._borrowed():
            self._flight.hits.fetch()
        if self._flight.hits.overflowed:
            raise RuntimeError(
                f'hits: backend="gl" keeps {MOST_HITS:,} from one call, and the last made more'
            )
        return super().hits()

    @property
    def stats(self) -> reading.Stats:
        stats = super().stats
        self._flight.count_deaths()
        return dataclasses.replace(stats, alive=stats.alive + self._store.alive)

    def digest(self) -> str:
        self._recall()
        return super().digest()

    def snapshot(self) -> Snapshot:
        self._idle()
        self._recall()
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
                with self._borrowed():  # which deletes the buffers
                    pass
            super().close()
            del self._store, self._flight, self._mirrors

    def _make_systems(self, sim: Simulation) -> list[Any]:
        store = self._store = Store(sim, Device.current())
        systems = [_COUNTERPARTS[k](store) if k in _COUNTERPARTS else k(sim) for k in STEP]
        self._mirrors = [sim.systems[kind] for kind in _COUNTERPARTS]
        flight = self._flight = Flight(store)
        sim.entities.vet = functools.partial(refusals.vet, flight)
        return [flight.shadowed(system) for system in systems]

    def _paint(self, size: tuple[int, int], camera: Any, layer: Any, debug: bool) -> Painter:
        """For a renderer in another context, the world moves there if it can."""
        sim, painter = self._sim, self._painter
        if not painter.is_away:
            return super()._paint(size, camera, layer, debug)
        if not self._store.device.is_current() and contexts.version() >= (4, 3):
            self._recall()
            self._move_to(Device.current())
        if self._store.device.is_current() and not (self._runner.is_running or sim.is_edited):
            with self._borrowed():
                self._store.adopt()
                return super()._paint(size, camera, layer, debug)
        with self._painting_here():
            return super()._paint(size, camera, layer, debug)

    def _borrowed(self) -> contextlib.AbstractContextManager[Device]:
        assert self._sim
        return self._store.device.borrowed()

    @contextlib.contextmanager
    def _painting_here(self) -> Iterator[None]:
        """With the CPU's painter, from the pool."""
        self._recall()
        self._painter.is_away = False
        try:
            yield
        finally:
            self._painter.is_away = True

    def _recall(self) -> None:
        sim = self._sim
        with self._borrowed():
            self._flight.catch_up()
            self._flight.hits.fetch()
            self._store.recall()
            for mirror in self._mirrors:
                mirror.recall()
        if not self._runner.is_running:  # as they would be, had they been sent and recalled
            sim.pool.column(c.DURATION)[:] = sim.dt
            sim.pool.header[NEWBORN] = sim.pool.header[ROWS]

    def _move_to(self, device: Device) -> None:
        """Drop all that is on the GPU."""
        holders: list[Any] = [self._store, self._flight.hits, self._painter, *self._mirrors]
        for holder in holders:
            holder.forget()
        self._store.device = device
