"""The texture atlas: the texels that a world draws, in one array that both renderers read.

A *frame* is one image. It has a *slot* for each of its mip levels, which says where that level's
texels are. A level is copied in only once something is drawn with it: `find_level` marks an empty
slot as wanted, and `Atlas.add_wanted_levels` fills it before the draw is rasterised.
`mip_levels.py` makes the levels, and describes their texels.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Annotated, TypeAlias

import numpy as np

from tuftfx.components.texture import Texture
from tuftfx.render.blade_atlas import BakedPoses, bake_poses
from tuftfx.render.mip_levels import MipImage, last_level, mip_level_for
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import Array, ArrayType, Ints, Record, f32, index
from tuftfx.systems.storage.heap import Heap, record_type

FRAME = record_type(
    first_slot="i4", slots_across="i4", width="i4", height="i4",
    native_width="f4", aspect="f4", max_crisp_level="i4",
    x="f4", y="f4", blade_length="f4",  # for a pose of a blade: its centre, from the root
    first_texel="i4",  # for a pose, which is stored whole and is never a mask
)  # fmt: skip
"""An image in the atlas. Sizes are in texels, and `aspect` is height over width.
`native_width` is the image's own, which can be more than is stored.

Its slots are a grid, by level of height and then of width. A crisp draw reads the full size, unless
it is at most `max_crisp_level` pixels long."""

Frames: TypeAlias = Annotated[Array, ArrayType(FRAME)]
_WantedSlots: TypeAlias = dict[int, list[int]]  # by frame

SOLID = 1
"""The frame that is plain white. Every atlas stores it first, and a `Heap` starts at row 1."""

SOLID_TEXEL = 1
"""Where that frame's one texel is, for the same reason."""

MAX_TEXELS = 2**28
_ANY_WANTED = 0  # the slot that is no level's, and says whether any other is wanted
_MAX_SILHOUETTE_LEVEL = 4  # in fewer pixels, the nearest texels can miss a thin shape
_MAX_REMEMBERED_WRITES = 64
_FULL_SIZE = f32(1e9)
_WHITE = MipImage(np.full((1, 1, 4), 255, np.uint8))


@equation
def find_level(frame: Record, width: float, height: float, is_crisp: bool) -> tuple[int, int, int]:
    """The slot of the level that suits a size in pixels, and that level's width and height."""
    if is_crisp:
        width = width if width <= f32(frame.max_crisp_level) else _FULL_SIZE
        height = height if height <= f32(frame.max_crisp_level) else _FULL_SIZE
    across, columns = mip_level_for(width, frame.width)
    down, rows = mip_level_for(height, frame.height)
    return frame.first_slot + down * frame.slots_across + across, columns, rows


@equation
def is_filled(slots: Ints, slot: int) -> bool:
    return bool(slots[index(slot)] > 0)


@equation
def read_slot(slots: Ints, slot: int) -> tuple[int, int]:
    """The first texel of the level in a filled slot, and 1 if it is a mask, or else 0."""
    return slots[index(slot)] >> 1, slots[index(slot)] & 1


@equation
def want_level(slots: Ints, slot: int, frame: int) -> None:
    """Mark an empty slot of a frame as wanted. Any number of threads may do so at once."""
    slots[index(slot)], slots[_ANY_WANTED] = -frame, 1


@dataclass(eq=False)
class _Entry:
    """What is stored under one key: a run of frames, a run of slots, and runs of texels.

    Attributes:
        images: Those of its frames. The poses of blades have none, as they are stored whole.
        is_complete: Whether it has every level that a draw could want.
    """

    first_frame: int
    first_slot: int
    images: Sequence[MipImage] = ()
    is_crisp: bool = True
    is_complete: bool = False
    blocks: list[int] = field(default_factory=list)


class Atlas:
    """Stores sequences of frames by key, until `keep_only` leaves the key out.

    Attributes:
        texels: Those of the levels in use, as int32.
        frames: A FRAME row for each. A frame's number is its index here.
        slots: For each level, 0 if it is not here; minus its frame if it is wanted; or else twice
            its first texel, plus 1 if it is a mask.
        revision: Changes whenever texels are freed, after which their place may hold others.
        writes: How many times texels have been added.
        has_colors: Whether any level but a blade's pose has ever been more than a mask.
    """

    def __init__(self) -> None:
        self.texels, self.frames, self.slots = Heap(np.int32), Heap(FRAME), Heap(np.int32)
        self.revision, self.writes, self.has_colors = 0, 0, False
        self._entries: dict[Hashable, _Entry] = {}
        self._owners: dict[int, _Entry] = {}  # by frame
        self._written: deque[slice] = deque(maxlen=_MAX_REMEMBERED_WRITES)
        self._complete(self._add_frames([_WHITE], crisp=False))  # SOLID

    def frames_for(
        self, key: Hashable, images: Callable[[], Sequence[MipImage]], *, crisp: bool
    ) -> tuple[int, int]:
        """The first frame and the number of frames that are stored under `key`.

        If the key is new, `images` is called for them. `crisp` is how they are always drawn.
        """
        entry = self._entries.get(key)
        if entry is None:
            entry = self._entries[key] = self._add_frames(images(), crisp)
        return entry.first_frame, len(entry.images)

    def poses_for(
        self, key: Hashable, images: Sequence[Texture], pivot: tuple[float, float]
    ) -> int:
        """The first frame of the baked poses of some blade images, stored under `key`."""
        if key not in self._entries:
            self._entries[key] = self._add_poses([bake_poses(image, pivot) for image in images])
        return self._entries[key].first_frame

    def add_wanted_levels(self) -> bool:
        """Fill the slots that `want_level` has marked, and say whether there were any."""
        slots = self.slots.rows
        if not slots[_ANY_WANTED]:
            return False
        by_entry: dict[_Entry, _WantedSlots] = defaultdict(lambda: defaultdict(list))
        for slot in (slots < 0).nonzero()[0].tolist():
            frame = -slots.item(slot)
            by_entry[self._owners[frame]][frame].append(slot)
        for entry, wanted in by_entry.items():
            self._add_levels(entry, wanted)
        slots[_ANY_WANTED] = 0
        return True

    def add_every_level(self) -> None:
        """Fill every slot that a draw could want, for a builder that cannot mark any."""
        for entry in self._entries.values():
            if not entry.is_complete:
                self._complete(entry)

    def keep_only(self, keys: set[Hashable]) -> None:
        """Free the frames and the texels of every other key."""
        for key in self._entries.keys() - keys:
            entry = self._entries.pop(key)
            self.revision += 1
            for block in entry.blocks:
                self.texels.free(block)
            for nth in range(len(entry.images)):
                del self._owners[entry.first_frame + nth]
            self.slots.free(entry.first_slot)
            self.frames.free(entry.first_frame)

    def written_since(self, writes: int) -> list[slice] | None:
        """The texels that have been added since there were so many `writes`, if that is known."""
        unknown = len(self._written) - (self.writes - writes)
        return list(self._written)[unknown:] if unknown >= 0 else None

    def _add_frames(self, images: Sequence[MipImage], crisp: bool) -> _Entry:
        first_slot = slot = self.slots.allocate(sum(each.across * each.down for each in images))
        rows = []
        for each in images:
            size = each.width, each.height, each.native_width, each.aspect
            max_crisp_level = _MAX_SILHOUETTE_LEVEL * each.is_silhouette
            rows.append((slot, each.across, *size, max_crisp_level, 0, 0, 0, 0))
            slot += each.across * each.down
        entry = _Entry(self.frames.store(rows), first_slot, images, crisp)
        frames = range(entry.first_frame, entry.first_frame + len(images))
        self._owners |= dict.fromkeys(frames, entry)
        return entry

    def _complete(self, entry: _Entry) -> None:
        wanted, first = {}, entry.first_slot
        for frame, image in enumerate(entry.images, entry.first_frame):
            end = first + image.across * image.down
            only_full_size = entry.is_crisp and not image.is_silhouette
            wanted[frame], first = list(range(end - 1 if only_full_size else first, end)), end
        if wanted:
            self._add_levels(entry, wanted)
        entry.is_complete = True

    def _add_levels(self, entry: _Entry, wanted: _WantedSlots) -> None:
        """Store some levels of an entry's frames, in one run of texels."""
        first_slots, slots, levels = self.frames.rows["first_slot"], self.slots.rows, []
        for frame, its_slots in wanted.items():
            image, first_slot = entry.images[frame - entry.first_frame], first_slots.item(frame)
            levels += image.levels([slot - first_slot for slot in its_slots])
        first = self._add_texels(entry, [level.texels for level in levels])
        for slot, (texels, is_mask) in zip(chain(*wanted.values()), levels, strict=True):
            slots[slot] = 2 * first + is_mask
            self.has_colors |= not is_mask
            first += len(texels)

    def _add_poses(self, baked: Sequence[BakedPoses]) -> _Entry:
        boxes = np.concatenate([each.boxes for each in baked])
        entry = _Entry(self.frames.allocate(len(boxes)), self.slots.allocate(len(boxes)))
        first = self._add_texels(entry, [each.texels for each in baked])
        lengths = [len(each.texels) for each in baked]
        per_image = len(boxes) // len(baked)
        starts = first + np.repeat(np.cumsum(lengths) - lengths, per_image) + boxes["first_texel"]
        slots = entry.first_slot + np.arange(len(boxes))
        self.slots.rows[slots] = 2 * starts
        rows = self.frames.rows[entry.first_frame :][: len(boxes)]
        # A pose is drawn crisp, so its one slot is put where that of its largest level would be.
        rows["first_slot"] = slots - last_level(boxes["width"])
        rows["width"], rows["height"] = boxes["width"], boxes["height"]
        rows["first_texel"] = starts
        rows["x"] = boxes["left"] + boxes["width"] / 2
        rows["y"] = boxes["top"] + boxes["height"] / 2
        rows["blade_length"] = np.repeat([each.length for each in baked], per_image)
        return entry

    def _add_texels(self, entry: _Entry, parts: list[Array]) -> int:
        """Store arrays of texels end to end, and return where the first starts."""
        length = sum(map(len, parts))
        if self.texels.used + length > MAX_TEXELS:
            raise ValueError("texture: the textures in use need over a gigabyte; use smaller ones")
        first = self.texels.allocate(length)
        run = slice(first, first + length)
        np.concatenate(parts, out=self.texels.rows[run])
        entry.blocks.append(first)
        self._written.append(run)
        self.writes += 1
        return first
