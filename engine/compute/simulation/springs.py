"""Steps spring points, and places their sprites, on the GPU."""

from typing import Any, NamedTuple

import numpy as np

from tuftfx.components.springs import SpringPoints
from tuftfx.compute.device.buffers import Buffer
from tuftfx.compute.device.calls import OVERRIDES
from tuftfx.compute.device.tables import frozen
from tuftfx.compute.glsl import IN_FLOAT32
from tuftfx.compute.simulation.cpu_only import is_drawn_on_cpu
from tuftfx.compute.simulation.device_pool import DevicePool
from tuftfx.compute.simulation.pages import Columns, Page
from tuftfx.compute.simulation.row import select_row
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.lifetime import begin_block
from tuftfx.systems.math.vectors import read_vec
from tuftfx.systems.springs import dynamics
from tuftfx.systems.springs.dynamics import POINT, Attractors, Points, SpringSets
from tuftfx.systems.springs.sprites import SpringSprites
from tuftfx.systems.springs.system import Springs
from tuftfx.systems.storage.pool import NOW, ROWS, PoolArray
from tuftfx.systems.storage.pose_history import TrackRows

_WORDS_PER_POINT = POINT.itemsize // 4


class _SetInputs(NamedTuple):
    """What a dispatch over the points of the spring set in row `number` reads."""

    points: Points
    homes: Array
    sets: SpringSets
    number: int
    tracks: TrackRows
    t: float


@equation
def _step_point(nth: int, inputs: _SetInputs, attractors: Attractors) -> None:
    points, homes, sets, number, tracks, t = inputs
    springs = sets[number]
    i, pose = springs.points.first + nth, dynamics.pose_at(tracks[springs.track], t)
    dynamics.step_point(points[i], read_vec(homes[i]), springs, pose, attractors)


@equation
def _place_sprite(nth: int, inputs: _SetInputs, pool: PoolArray, jump: int) -> None:
    points, homes, sets, number, tracks, t = inputs
    springs = sets[number]
    i = springs.points.first + nth
    select_row(springs.first_row + nth)
    if not jump:
        begin_block(pool, 0, 1)
    position = dynamics.drawn_position(points[i], read_vec(homes[i]), springs, tracks, t)
    dynamics.move_sprite(pool, 0, position, jump != 0)


OVERRIDES.update({_step_point: IN_FLOAT32, _place_sprite: IN_FLOAT32})


class _DeviceState:
    """The springs' GPU memory, in an object that snapshots skip.

    Each is assigned only once it is filled, so an exception leaves none half made. `homes` is apart
    from the points because the CPU changes it.
    """

    points: Buffer | None = None
    page: Page | None = None
    homes: Array | None = None


class DeviceSprings(Springs):
    """The Springs system of the GL back end. The CPU's rows are stale until `download`.

    Attributes:
        stays_on_cpu: Whether any set has a look that only the CPU draws. All then stay there.
    """

    def __init__(self, device_pool: DevicePool) -> None:
        super().__init__(device_pool.sim)
        self._device_pool, self._gpu, self.stays_on_cpu = device_pool, _DeviceState(), False

    def page(self, sprites: SpringSprites) -> Page:
        """The sprites' rows on the GPU, which are uploaded if they are not there."""
        gpu = self._gpu
        if gpu.page is None:
            pool, rows = sprites.sim.pool, sprites.sim.pool.header[ROWS]
            page = Page(self._device_pool.device, Columns.of(pool, self.sim.dt), rows)
            page.append({n: pool.column(n, np.int32) for n in pool.stored_columns})
            gpu.page = page
        return gpu.page

    @property
    def is_on_device(self) -> bool:
        """Whether the GPU has the points or their sprites, and the CPU's copy is stale."""
        return bool(self._gpu.points or (self._gpu.page and self._gpu.page.rows))

    def positions(self, entity: int) -> Array:
        assert self.sprites is not None  # rebuilding them also puts new points at home
        if self._gpu.points:
            instance = self.instances[entity]
            self._device_pool.on_device(self._download_points, instance.first, len(instance.homes))
        return super().positions(entity)

    def download(self) -> None:
        """Move the points and the sprites back to the CPU."""
        if self.sprites is not None:  # which rebuilds them, if that is due
            self.save_from_device()

    def save_from_device(self) -> None:
        """As `download`, after an exception. It leaves out sprites that are due to be rebuilt."""
        sprites, page = self.sprites_if_current, self._gpu.page
        self._download_points(0, len(self.points.rows))
        if sprites and page:
            for column in filter(sprites.sim.pool.is_stored, page.columns.stored):
                page.read(column, sprites.sim.pool.column(column, np.int32))
        self.forget()

    def forget(self) -> None:
        """Drop what is on the GPU, unread."""
        self._gpu.points = self._gpu.page = self._gpu.homes = None

    def start_afresh(self) -> None:
        """Send every point home, because the context that held them has gone."""
        for entity in self.sets.entities:
            self.restart(entity)

    def step_points(self, t: float) -> None:
        if self.stays_on_cpu:
            super().step_points(t)
            return
        sets, attractors, tracks = self.sets.rows, self.attractors.rows, self.sim.tracks.heap.rows
        dynamics.step_springs(sets[:0], self.points.rows, attractors, tracks, t)  # poses attractors
        for number in np.flatnonzero(sets["enabled"]).tolist():
            count = sets["points"]["count"][number]
            self._device_pool.device.run(_step_point, count, self._inputs(number, t), attractors)
        sets["restart"] &= ~sets["enabled"]

    def place_sprites(self, sprites: SpringSprites, t: float, *, jump: bool) -> None:
        if jump:  # they have just been rebuilt
            self._gpu.page = None
            looks = [each.sprites.effect.look for each in self.instances.values()]
            self.stays_on_cpu = any(map(is_drawn_on_cpu, looks))
            if self.stays_on_cpu and self.is_on_device:
                self._device_pool.on_device(self.save_from_device)
        if self.is_on_device:
            self._device_pool.on_device(self._place_on_device, sprites, float(t), jump)
        else:
            super().place_sprites(sprites, t, jump=jump)

    def _place_on_device(self, sprites: SpringSprites, t: float, jump: bool) -> None:
        device = self._device_pool.device
        pool = self.page(sprites).argument(self.sim.dims, sprites.sim.pool.header[NOW])
        for number, count in enumerate(self.sets.rows["points"]["count"]):
            device.run(_place_sprite, count, self._inputs(number, t), pool, int(jump))

    def put_points(self, entity: int, new: SpringPoints) -> None:
        self._gpu.homes = None
        super().put_points(entity, new)

    def drop_points(self, entity: int) -> None:
        super().drop_points(entity)
        if not self.instances:  # or dead buffers would tie the world to their context
            self.forget()

    def _inputs(self, number: int, t: float) -> _SetInputs:
        """A dispatch's arguments, after uploading any points and homes that are new."""
        gpu, rows = self._gpu, self.points.rows
        if gpu.points is None or gpu.points.words < len(rows) * _WORDS_PER_POINT:
            grown = Buffer(self._device_pool.device, len(rows) * _WORDS_PER_POINT)
            grown.write(0, rows)
            if gpu.points:
                grown.copy(0, gpu.points, 0, gpu.points.words)
            gpu.points = grown
        if gpu.homes is None:
            gpu.homes = frozen(rows["home"])
        points: Any = gpu.points.as_array(POINT)  # the shader sees it as `Points`
        return _SetInputs(points, gpu.homes, self.sets.rows, number, self.sim.tracks.heap.rows, t)

    def _download_points(self, first: int, count: int) -> None:
        if buffer := self._gpu.points:
            rows = self.points.rows[first : min(first + count, buffer.words // _WORDS_PER_POINT)]
            moving = ["position", "velocity", "previous"]
            rows[moving] = buffer.read(first * _WORDS_PER_POINT, np.empty_like(rows))[moving]
