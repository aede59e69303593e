"""Spring points and their puppets, on the GPU."""

import numpy as np

from tuftfx.components.springs import SpringPoints
from tuftfx.compute.device.buffers import Buffer
from tuftfx.compute.device.calls import Resident
from tuftfx.compute.device.tables import frozen
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.pages import Columns, Page
from tuftfx.compute.simulation.row import select_row
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.lifetime import begin_block
from tuftfx.systems.math.vectors import read_vec
from tuftfx.systems.springs import system as cpu
from tuftfx.systems.springs.sprites import SpringSprites
from tuftfx.systems.springs.system import POINT, Attractors, Fields, Points
from tuftfx.systems.storage.pool import NOW, ROWS, PoolArray
from tuftfx.systems.storage.pose_history import TrackRows

_WORDS = POINT.itemsize // 4


@equation
def _step_point(
    nth: int, points: Points, homes: Array, fields: Fields, number: int, tracks: TrackRows,
    share: float, attractors: Attractors,
) -> None:  # fmt: skip
    field = fields[number]
    place, pose = field.points.first + nth, cpu.pose_at(tracks[field.track], share)
    cpu.step_point(points[place], read_vec(homes[place]), field, pose, attractors)


@equation
def _show_point(
    nth: int, points: Points, homes: Array, fields: Fields, number: int, tracks: TrackRows,
    share: float, pool: PoolArray, jump: int,
) -> None:  # fmt: skip
    field = fields[number]
    place = field.points.first + nth
    select_row(field.first_row + nth)
    if not jump:
        begin_block(pool, 0, 1)
    shown = cpu.shown_point(points[place], read_vec(homes[place]), field, tracks, share)
    cpu.put_sprite(pool, 0, shown, jump != 0)


class _OnDevice:
    """What no snapshot notes. `homes` is apart from the points because the CPU changes it."""

    def __init__(self, store: DevicePool) -> None:
        self.store = store
        self.points: Buffer | None = None
        self.page: Page | None = None
        self.homes: Array | None = None


class DeviceSprings(cpu.Springs):
    """While points or puppets are on the GPU, the CPU's copies of them are out of date."""

    def __init__(self, store: DevicePool) -> None:
        super().__init__(store.sim)
        self._gpu = _OnDevice(store)

    def page(self) -> Page:
        assert self._sprites is not None
        gpu, sim = self._gpu, self._sprites.sim
        if gpu.page is None:
            rows = sim.pool.header[ROWS]
            gpu.page = Page(gpu.store.device, Columns.of(sim.pool, sim.dt), rows)
            gpu.page.append(sim.pool, slice(0, rows))
        return gpu.page

    def positions(self, entity: int) -> Array:
        assert self.sprites is not None
        with self._gpu.store.device.context_scope():
            self._read_points(self._installed[entity].first, len(self._installed[entity].points))
        return super().positions(entity)

    def download(self) -> None:
        sprites, page = self.sprites, self._gpu.page
        self._read_points(0, len(self._points.rows))
        if sprites and page:
            for column in filter(sprites.sim.pool.is_stored, page.columns.stored):
                page.read(column, sprites.sim.pool.column(column, np.int32))
        self.forget()

    def forget(self) -> None:
        self._gpu.points = self._gpu.page = self._gpu.homes = None

    def start_afresh(self) -> None:
        for entity in self._fields.entities:
            self._restart(entity)

    def _step(self, share: float) -> None:
        fields, attractors = self._fields.rows, self._attractors.rows
        tracks, run = self.sim.tracks.heap.rows, self._gpu.store.device.run
        cpu.step_springs(fields[:0], self._points.rows, attractors, tracks, share)  # places them
        for number in np.flatnonzero(fields["enabled"]):
            count = fields["points"]["count"][number]
            run(_step_point, count, *self._state(), fields, number, tracks, share, attractors)
        fields["restart"] &= ~fields["enabled"]

    def _show(self, sprites: SpringSprites, share: float, *, jump: bool) -> None:
        gpu, fields, tracks = self._gpu, self._fields.rows, self.sim.tracks.heap.rows
        gpu.page = None if jump else gpu.page  # they have just been cast
        with gpu.store.device.context_scope():
            pool = self.page().argument(self.sim.dims, sprites.sim.pool.header[NOW])
            for number, count in enumerate(fields["points"]["count"]):
                tables = (*self._state(), fields, number, tracks)
                gpu.store.device.run(_show_point, count, *tables, float(share), pool, int(jump))

    def _state(self) -> tuple[Resident, Array]:
        gpu, rows = self._gpu, self._points.rows
        if gpu.points is None or gpu.points.words < len(rows) * _WORDS:
            old, gpu.points = gpu.points, Buffer(gpu.store.device, len(rows) * _WORDS)
            gpu.points.write(0, rows)
            if old:
                gpu.points.copy(0, old, 0, old.words)
        if gpu.homes is None:
            gpu.homes = frozen(rows["home"])
        return gpu.points.of(POINT), gpu.homes

    def _read_points(self, first: int, count: int) -> None:
        if buffer := self._gpu.points:
            rows = self._points.rows[first : min(first + count, buffer.words // _WORDS)]
            moving = ["position", "velocity", "before"]
            rows[moving] = buffer.read(first * _WORDS, np.empty_like(rows))[moving]

    def _put_points(self, entity: int, it: SpringPoints) -> None:
        super()._put_points(entity, it)
        self._gpu.homes = None
