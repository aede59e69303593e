"""Finds each entity's pose at the start and the end of the step."""

from tuftfx.systems.kernels import kernel
from tuftfx.systems.kernels.types import f32
from tuftfx.systems.math.pose import lerp_poses, read_pose, write_pose
from tuftfx.systems.simulation import Simulation, System
from tuftfx.systems.storage.pose_history import TrackRows
from tuftfx.systems.transforms.following import Following


@kernel
def advance_tracks(tracks: TrackRows, count: int, travelled: float) -> None:
    """Start each track where it ended, and end it `travelled` of the way to its target."""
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

    def process(self, world: object = None) -> None:
        tracks = self.sim.tracks
        if tracks.unrecorded or tracks.steps_to_rest:
            advance_tracks(tracks.heap.rows, tracks.heap.used, self.sim.travelled)
            tracks.steps_to_rest = max(tracks.steps_to_rest - 1, 0)
            tracks.revision += 1

    def record(self) -> None:
        """End a call: the next one interpolates from the poses as they are now."""
        tracks = self.sim.tracks
        if tracks.unrecorded:
            record_tracks(tracks.heap.rows, tracks.heap.used)
            tracks.unrecorded, tracks.steps_to_rest = False, 2
