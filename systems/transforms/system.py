"""Finds each entity's pose at the start and the end of the step."""

import numpy as np

from tuftfx.systems.kernels import kernel
from tuftfx.systems.kernels.types import Longs, f32
from tuftfx.systems.math.pose import lerp_poses, read_pose, write_pose
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage.pose_history import TrackRows
from tuftfx.systems.transforms.following import Following


@kernel
def advance_tracks(
    tracks: TrackRows, count: int, travelled: float, tick: int, last_tick: Longs
) -> None:
    """Start each track where it ended, and end it `travelled` of the way to its target.

    `last_tick[0]` is the tick at which it last did, so a second call in one step does nothing.
    """
    if last_tick[0] == tick:
        return
    last_tick[0] = tick
    for slot in range(count):
        track = tracks[slot]
        pose = lerp_poses(read_pose(track.recorded), read_pose(track.target), f32(travelled))
        write_pose(track.start, read_pose(track.end))
        write_pose(track.end, pose)


@kernel
def record_tracks(tracks: TrackRows, count: int) -> None:
    """Note each target, as the pose that the next call starts from."""
    for slot in range(count):
        write_pose(tracks[slot].recorded, read_pose(tracks[slot].target))


class Transforms(System):
    """Interpolates each entity between the poses that successive `update` or `step` calls saw."""

    def __init__(self, sim: Simulation) -> None:
        super().__init__(sim)
        self.following = Following(sim)
        self._last_tick = np.zeros(1, np.int64)

    def process(self, world: object = None) -> None:
        sim, tracks = self.sim, self.sim.tracks
        if tracks.are_moving:
            tracks.revision += 1
            heap = tracks.heap
            advance_tracks(heap.rows, heap.used, sim.travelled, sim.tick, self._last_tick)
            tracks.steps_to_rest = max(tracks.steps_to_rest - 1, 0)

    def recover(self) -> None:
        self.following.recover()

    def resume(self) -> None:
        tracks = self.sim.tracks
        tracks.steps_to_rest += tracks.steps_to_rest > 0  # this step may have been counted
        self.process()

    def record(self) -> None:
        """End a call: the next one interpolates from the poses as they are now."""
        tracks = self.sim.tracks
        if tracks.unrecorded:
            record_tracks(tracks.heap.rows, tracks.heap.used)
            tracks.unrecorded, tracks.steps_to_rest = False, 2
