"""Each entity's pose at the times that a step needs. One entity's row is its *track*."""

import struct
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

from tuftfx.components.base.checks import in_3d
from tuftfx.components.transform import Transform, quaternion
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.pose import POSE
from tuftfx.systems.storage.component_index import ComponentIndex
from tuftfx.systems.storage.heap import Heap, bytes_of, record_type
from tuftfx.systems.storage.state import State

TRACK = record_type(
    target=POSE,  # what the Transform says now
    recorded=POSE,  # what it said at the last update or step call
    start=POSE,  # at the start of the latest step
    end=POSE,
)
TrackRows: TypeAlias = Annotated[Array, ArrayType(TRACK)]

_POSE, _TRACK = struct.Struct("10f"), struct.Struct("40f")
_pack_xy, _pack_xyz = struct.Struct("2f").pack_into, struct.Struct("3f").pack_into
_NO_ROTATION, _UNSCALED = (0.0, 0.0, 0.0, 1.0), (1.0, 1.0, 1.0)
_AT_ORIGIN = (0.0, 0.0, 0.0, *_NO_ROTATION, *_UNSCALED)


class PoseHistory(State):
    """The table of tracks: one for each entity that has a Transform, or needs a position.

    Attributes:
        unrecorded: Whether any target has changed since it was last recorded.
        steps_to_rest: After this many more steps, every track starts and ends at its target.
        revision: Changes whenever the start or the end of any track may have.
        on_jump: Called with an entity that is about to be put at its target, without travel.
    """

    flat_attributes = ("_slots", "_placed")

    def __init__(self, entities: ComponentIndex) -> None:
        self.heap = Heap(TRACK)
        self._bytes = bytes_of(self.heap.rows)  # struct writes a pose fastest
        self.unrecorded = False
        self.steps_to_rest = 0
        self.revision = 0
        self.on_jump: list[Callable[[int], None]] = []
        self._entities = entities
        self._slots: dict[int, int] = {}
        self._placed: set[int] = set()
        entities.listen(Transform, self._put_transform, self._drop_transform)
        entities.on_moved = self._put_positions
        entities.on_removed.append(lambda entity: self.heap.free(self._slots.pop(entity, 0)))

    def slot(self, entity: int) -> int:
        """The row of an entity's track, which starts at the origin if it is new."""
        if entity not in self._slots:
            slot = self.heap.allocate()
            self._bytes = bytes_of(self.heap.rows)
            self._fill_track(slot, _AT_ORIGIN)
            self._slots[entity] = slot
        return self._slots[entity]

    def recover(self) -> None:
        """Have a track for each Transform, and none for an entity that has gone."""
        entities, self._bytes = self._entities, bytes_of(self.heap.rows)
        self._slots = {e: slot for e, slot in self._slots.items() if e in entities.components}
        self.heap.keep_only(self._slots.values())
        with_transforms = entities.entities_with(Transform)
        for entity in sorted(with_transforms):
            self.slot(entity)
        for entity in self._placed - with_transforms:
            if entity in self._slots:
                self._fill_track(self._slots[entity], _AT_ORIGIN)
            self._placed.discard(entity)

    def has_new_targets(self) -> bool:
        """Whether any target differs from the pose that was last recorded."""
        return self.heap.rows["target"].tobytes() != self.heap.rows["recorded"].tobytes()

    def teleport(self, entity: int) -> None:
        """Put the whole track where the entity's Transform says."""
        for kind in list(self._entities.components[entity]):
            self._entities.flush_one(entity, kind)
        start = self.slot(entity) * TRACK.itemsize
        self._teleport_to(entity, _POSE.unpack_from(self._bytes, start))

    def arrive_next_step(self, entity: int) -> None:
        """Have an entity reach its target in the next step, and not at the end of the call."""
        track = self.heap.rows[self.slot(entity)]
        track["recorded"] = track["target"]

    def _put_positions(self, positions: dict[int, tuple[float, ...]]) -> None:
        slots, table, size = self._slots, self._bytes, TRACK.itemsize
        if self._entities.dims == 2:
            for entity, (x, y) in positions.items():
                _pack_xy(table, slots[entity] * size, x, y)
        else:
            for entity, (x, y, z) in positions.items():
                _pack_xyz(table, slots[entity] * size, x, y, z)
        self.unrecorded = True

    def _put_transform(self, entity: int, transform: Any) -> None:
        scale, rotation = transform.scale, transform.rotation
        if scale != 1.0:
            scale = (scale,) * 3 if isinstance(scale, float) else in_3d(scale, 1.0)
        else:
            scale = _UNSCALED
        pose = (*in_3d(transform.position), *(quaternion(rotation) if rotation else _NO_ROTATION))
        if entity in self._placed:
            _POSE.pack_into(self._bytes, self._slots[entity] * TRACK.itemsize, *pose, *scale)
            self.unrecorded = True
        else:  # a first Transform says where the entity is, not where it is going
            self._teleport_to(entity, (*pose, *scale))
            self._placed.add(entity)

    def _drop_transform(self, entity: int) -> None:
        self._teleport_to(entity, _AT_ORIGIN)
        self._placed.discard(entity)

    def _teleport_to(self, entity: int, pose: tuple[float, ...]) -> None:
        slot = self.slot(entity)
        _POSE.pack_into(self._bytes, slot * TRACK.itemsize, *pose)
        for listener in self.on_jump:
            listener(entity)
        self._fill_track(slot, pose)

    def _fill_track(self, slot: int, pose: tuple[float, ...]) -> None:
        self.revision += 1
        _TRACK.pack_into(self._bytes, slot * TRACK.itemsize, *pose * 4)
