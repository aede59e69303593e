"""The public view of a patch's blades, to read and to edit during play."""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.base.checks import VectorLike
from tuftfx.components.base.errors import named, suggestion
from tuftfx.components.base.grass_checks import MAX_BLADES, SEGMENTS
from tuftfx.components.base.introspection import check_dims, field_checks
from tuftfx.components.grass import BLADE_ATTRIBUTES, DIRECTIONS, GrassPatch, blade_count
from tuftfx.components.region import box_size, half_of
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patch_instance import PatchInstance
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.vectors import axes_of
from tuftfx.world.guard import Guard, guarded
from tuftfx.world.validation import world_vector

_Floats = NDArray[np.float32]
_OWN = (*BLADE_ATTRIBUTES, *DIRECTIONS)  # what new blades can have of their own
_check_keep = checks.within(0.01, 1)


class GrassView:
    """One entity's blades, from `World.grass`.

    Blades are numbered in the order that they were planted, with no gaps. A method that takes
    `blades` takes such numbers, a mask, or a Rect for those that reach into it. Each array that
    is read is a copy, with a row for each blade.
    """

    __slots__ = ("_find", "_guard")

    def __init__(self, find: Callable[[], tuple[Grass, PatchInstance]], guard: Guard) -> None:
        self._find, self._guard = find, guard

    def __copy__(self) -> "GrassView":
        return self  # a copy would show the same patch

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a GrassView cannot be copied or pickled: call World.grass again for another; to go "
            "back to a moment, use World.snapshot and World.restore"
        )

    @guarded
    def __len__(self) -> int:
        return len(self._find()[1].slots)

    @guarded
    def near(
        self, place: VectorLike | pygame.Rect, radius: float | None = None
    ) -> NDArray[np.int64]:
        """The numbers of the blades with some part within `radius` of a point, or in a Rect."""
        grass, instance = self._find()
        dims = grass.sim.dims
        region = named("near place", box_size, place) if checks.is_rect(place) else None
        point = region.center if region else place
        center = np.array(world_vector("near place", checks.vector, point, dims))
        radius = 0 if region and radius is None else radius
        reach = named("near radius", checks.non_negative, radius)
        half = np.array(half_of(region) if region else (0, 0, 0)) + reach
        placed, tufts = grass.placed(instance.storage), t.tufts_of(instance.slots)
        rows = placed.rows
        low, high = axes_of(rows["low"])[tufts], axes_of(rows["high"])[tufts]
        tufts = tufts[(np.maximum(low - center, center - high) <= half).all(axis=1)]
        nth, i = np.nonzero(np.arange(t.BLADES) < rows["count"][tufts, None])
        slots = tufts[nth] * t.BLADES + i
        vertices = grass.trace(slots, instance.storage)[0] - center[:dims]
        found = _in_box(vertices, half[:dims]) if region else _distances(vertices) <= reach
        return np.sort(placed.read(slots[found], t.NUMBER, 1)[:, 0].astype(np.int64))

    @guarded
    def cut(self, blades: Any, *, keep: float = 0.25) -> _Floats:
        """Cut blades down to a fraction of their full height.

        Returns where the tips were, with shape (n, dims), of those that were taller than that.
        """
        numbers, keep = self._chosen("cut", blades), named("cut keep", _check_keep, keep)
        grass, instance = self._to_edit()
        slots, tufts = instance.slots[numbers], grass.storage.tufts
        slots = slots[tufts.read(slots, t.GROWN, 1)[:, 0] > keep]
        tips = grass.trace(slots)[0][:, -1].copy()
        tufts.wake(slots // t.BLADES)
        tufts.write(slots, t.GROWN, np.full(len(slots), keep))
        return tips

    @guarded
    def grow(self, share: float) -> None:
        """Give every blade that was cut this fraction of its full height back."""
        share = named("grow share", checks.non_negative, share)
        grass, instance = self._to_edit()
        tufts = grass.storage.tufts
        grown = tufts.read(instance.slots, t.GROWN, 1)[:, 0]
        short = grown < 1
        tufts.wake(instance.slots[short] // t.BLADES)
        tufts.write(instance.slots[short], t.GROWN, np.minimum(grown[short] + share, 1))

    @guarded
    def remove(self, blades: Any) -> None:
        """Pull blades up. Those after them take lower numbers."""
        if len(numbers := self._chosen("remove", blades)):
            self._to_edit()[1].remove(numbers)

    @guarded
    def plant(self, roots: Any, *, density: float | None = None, **own: Any) -> None:
        """Add blades, at points, as curves or over a shape, in the patch's local frame.

        They are like the patch's others, but for any size, angle, colour or direction given here.
        The density is the patch's by default.
        """
        grass, instance = self._find()
        patch = instance.component
        for name in (name for name in own if name not in _OWN):
            raise TypeError(f"plant: a blade has no {name!r} of its own{suggestion(name, _OWN)}")
        for name in _OWN:
            if name not in own and isinstance(getattr(patch, name), np.ndarray):
                raise ValueError(f"plant {name}: is needed, as the patch's has a row for each root")
        roots = named("plant roots", field_checks(GrassPatch)["roots"], roots)
        if density is None and not isinstance(roots, np.ndarray):
            density = patch.density
        if isinstance(patch.up, str) and isinstance(roots, np.ndarray):
            own = {"up": None, **own}  # points have no normal
        skin = patch.skin and patch.skin.replace(bindings=None)
        more = patch.replace(
            roots=roots, density=density, skin=skin, force=None, velocity=None, **own
        )
        check_dims(more, grass.sim.dims)
        if len(instance.slots) + blade_count(more, grass.sim.dims) > MAX_BLADES:
            raise ValueError(f"plant roots: a patch can hold {MAX_BLADES:,} blades")
        self._to_edit()[1].plant(more, own)

    @property
    @guarded
    def angles(self) -> _Floats:
        """Degrees at each joint from the segment below, toward the tangent. Shape (n, 4)."""
        return self._read(t.ANGLE, SEGMENTS)

    @property
    @guarded
    def plastic_angles(self) -> _Floats:
        """Degrees by which buckling has moved each joint's rest angle. Shape (n, 4)."""
        angles = self._read(t.PLASTIC, SEGMENTS)
        return np.zeros_like(angles) if self._find()[1].component.break_angle is None else angles

    @property
    @guarded
    def facing(self) -> _Floats:
        """The normal of the flat side at each vertex. Shape (n, 5, dims)."""
        grass, instance = self._find()
        return np.ascontiguousarray(grass.trace(instance.slots, instance.storage)[1])

    @property
    @guarded
    def grown(self) -> _Floats:
        """The fraction of its full height that each blade has."""
        return self._read(t.GROWN)[:, 0]

    @property
    @guarded
    def bindings(self) -> _Floats:
        """(face, u, v) for each blade, as a `Skin` takes them. Zeros without one."""
        return self._read(t.BINDING, 3)

    @property
    @guarded
    def touching(self) -> NDArray[np.bool_]:
        """Whether a collider acted on each blade in its last step."""
        return self._read(t.CONTACT)[:, 0] > 0

    @property
    @guarded
    def grabbed(self) -> NDArray[np.bool_]:
        """Whether each one's tip is pinned to a collider."""
        return np.asarray(self._read(t.PINNED_TO).view(np.int32)[:, 0] != 0)

    @property
    @guarded
    def asleep(self) -> NDArray[np.bool_]:
        """Whether each is at rest, and costs nothing until something near it changes."""
        grass, instance = self._find()
        calm = grass.placed(instance.storage).rows["calm"][instance.slots // t.BLADES]
        return np.asarray(calm >= t.CALM_TO_SLEEP)

    def _read(self, column: int, width: int = 1) -> _Floats:
        instance = self._find()[1]
        return instance.storage.tufts.read(instance.slots, column, width)

    def _to_edit(self) -> tuple[Grass, PatchInstance]:
        """As `_find`, but the patch takes on for good what has been assigned to it."""
        grass, instance = self._find()
        return grass, grass.instance_to_edit(instance.entity)

    def _chosen(self, action: str, blades: Any) -> NDArray[np.int64]:
        """The numbers of some blades, each once."""
        if checks.is_rect(blades):
            return self.near(blades)
        count, numbers = len(self), np.atleast_1d(named(f"{action} blades", np.asarray, blades))
        if numbers.dtype == bool and numbers.shape == (count,):
            return np.flatnonzero(numbers)
        are_integers = numbers.ndim == 1 and (not numbers.size or numbers.dtype.kind in "iu")
        if isinstance(blades, tuple) or not are_integers:  # a tuple is more likely a point
            raise TypeError(
                f"{action} blades: must be their numbers, as from near(point, radius), a Rect, "
                f"or a mask of {count:,}"
            )
        if numbers.size and not 0 <= numbers.min() <= numbers.max() < count:
            raise ValueError(f"{action} blades: numbers run from 0 to {count - 1:,}")
        return np.unique(numbers).astype(np.int64)


def _distances(vertices: Array) -> Array:
    """The distance of each blade from the origin."""
    starts, steps = vertices[:, :-1], np.diff(vertices, axis=1)
    fractions = -(starts * steps).sum(axis=2) / np.maximum((steps * steps).sum(axis=2), 1e-60)
    nearest = starts + steps * fractions.clip(0, 1)[..., None]
    return np.asarray(np.linalg.norm(nearest, axis=2).min(axis=1))


def _in_box(vertices: Array, half: Array) -> Array:
    """Whether each 2D blade has a segment that no axis separates from a box about the origin."""
    middles, arms = (vertices[:, 1:] + vertices[:, :-1]) / 2, np.diff(vertices, axis=1) / 2
    across = np.abs(middles[..., 0] * arms[..., 1] - middles[..., 1] * arms[..., 0])
    overlaps = (np.abs(middles) <= half + np.abs(arms)).all(axis=2)
    return np.asarray((overlaps & (across <= np.abs(arms) @ half[::-1])).any(axis=1))
