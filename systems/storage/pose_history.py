"""Each entity's pose at the times that a step needs. One entity's row is its *track*."""

import math
import struct
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

from tuftfx.components.base.checks import in_3d
from tuftfx.components.transform import Transform, quaternion, scale_in_3d
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.pose import MIN_SCALE, POSE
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
_unpack_scale = struct.Struct("3f").unpack_from
_END_SCALE = TRACK.itemsize - POSE["scale"].itemsize
_MIN_SCALE = float(MIN_SCALE)
_pack_xy, _pack_xyz = struct.Struct("2f").pack_into, struct.Struct("3f").pack_into
_NO_ROTATION = (0.0, 0.0, 0.0, 1.0)
_UNSCALED: tuple[float, ...] = (1.0, 1.0, 1.0)
_AT_ORIGIN = (0.0, 0.0, 0.0, *_NO_ROTATION, *_UNSCALED)


class PoseHistory(State):
    """The table of tracks: one for each entity that has a Transform, or needs a position.

    The poses of one track have scales of the same signs, because a change of sign is a jump.

    Attributes:
        unrecorded: Whether any target has changed since it was last recorded.
        steps_to_rest: After this many more steps, every track starts and ends at its target.
        revision: Changes whenever the start or the end of any track may have.
        on_jump: Called with an entity that is about to be put at its target, without travel.
        on_scaled: Called with an entity whose target is given a scale other than 1, before a jump.
    """

    flat_attributes = ("_slots", "_placed")

    def __init__(self, entities: ComponentIndex) -> None:
        self.heap = Heap(TRACK)
        self._bytes = bytes_of(self.heap.rows)  # struct writes a pose fastest
        self.unrecorded = False
        self.steps_to_rest = 0
        self.revision = 0
        self.on_jump: list[Callable[[int], None]] = []
        self.on_scaled: list[Callable[[int], None]] = []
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

    @property
    def are_moving(self) -> bool:
        """Whether any track may start or end somewhere other than at its target."""
        return self.unrecorded or self.steps_to_rest > 0

    def scale_of(self, entity: int) -> tuple[float, ...]:
        """The scale of an entity's target."""
        start = self.slot(entity) * TRACK.itemsize
        return _POSE.unpack_from(self._bytes, start)[7:]

    def rows_to_draw(self) -> Array:
        """The tracks, with targets that include what has been assigned since the last flush.

        A change of sign waits for that flush, which mirrors the particles.
        """
        entities = self._entities
        if not entities.changed and not entities.moved:
            return self.heap.rows
        changed = [
            each.entity for each in entities.changed if isinstance(each.component, Transform)
        ]
        rows = self.heap.rows.copy()
        table = bytes_of(rows)
        for entity in self._placed.intersection((*changed, *entities.moved)):
            start = self._slots[entity] * TRACK.itemsize
            held = _unpack_scale(table, start + _END_SCALE)
            pose = _pose_of(entities.components[entity][Transform], held)
            _POSE.pack_into(table, start, *pose[:7], *map(math.copysign, pose[7:], held))
        return rows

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
        start = (self._slots.get(entity) or self.slot(entity)) * _TRACK.size
        x, y, z = held = _unpack_scale(self._bytes, start + _END_SCALE)
        pose = _pose_of(transform, held)
        _POSE.pack_into(self._bytes, start, *pose)
        if transform.scale != 1.0:
            for listener in self.on_scaled:
                listener(entity)
        if entity in self._placed:
            self.unrecorded = True
            if x * pose[7] < 0 or y * pose[8] < 0 or z * pose[9] < 0:
                self._flip(entity, pose)
        else:  # a first Transform says where the entity is, not where it is going
            self._teleport_to(entity, pose)
            self._placed.add(entity)

    def _flip(self, entity: int, pose: tuple[float, ...]) -> None:
        """Jump to the rotation and the scale of `pose`, but still travel to its position."""
        start = self._slots[entity] * TRACK.itemsize
        old = _TRACK.unpack_from(self._bytes, start)
        recorded, first, last = ((*old[at : at + 3], *pose[3:]) for at in (10, 20, 30))
        self._announce_jump(entity, last)
        self.revision += 1
        _TRACK.pack_into(self._bytes, start, *pose, *recorded, *first, *last)

    def _drop_transform(self, entity: int) -> None:
        self._teleport_to(entity, _AT_ORIGIN)
        self._placed.discard(entity)

    def _teleport_to(self, entity: int, pose: tuple[float, ...]) -> None:
        self._announce_jump(entity, pose)
        self._fill_track(self._slots[entity], pose)

    def _announce_jump(self, entity: int, pose: tuple[float, ...]) -> None:
        start = self.slot(entity) * TRACK.itemsize
        _POSE.pack_into(self._bytes, start, *pose)
        for listener in self.on_jump:
            listener(entity)

    def _fill_track(self, slot: int, pose: tuple[float, ...]) -> None:
        self.revision += 1
        _TRACK.pack_into(self._bytes, slot * TRACK.itemsize, *pose * 4)


def _pose_of(transform: Any, held_scale: tuple[float, ...]) -> tuple[float, ...]:
    """A Transform as the numbers of a POSE. An axis at 0 keeps its sign in `held_scale`."""
    rotation, scale = transform.rotation, _UNSCALED
    if transform.scale != 1.0:
        scale = tuple(
            new if abs(new) > _MIN_SCALE else math.copysign(_MIN_SCALE, held)
            for new, held in zip(scale_in_3d(transform), held_scale, strict=True)
        )
    turn = quaternion(rotation) if rotation else _NO_ROTATION
    return (*in_3d(transform.position), *turn, *scale)
