"""Ties an entity to one of the game's own objects."""

import operator
from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Any, TypeAlias

import pygame

from tuftfx.components.base import checks
from tuftfx.components.base.checks import VectorLike
from tuftfx.components.base.data import Component, check_axes, described
from tuftfx.components.base.errors import named
from tuftfx.components.vector import Vector

_ANCHORS = (
    "center", "topleft", "midtop", "topright", "midright", "bottomright", "midbottom",
    "bottomleft", "midleft",
)  # fmt: skip
_OPPOSITE_SIDES = (("left", "right"), ("top", "bottom"))


def _target(value: Any) -> Any:
    if isinstance(value, tuple):
        raise TypeError("a tuple never moves: follow a Vector2, or a function that returns one")
    if checks.is_sequence(value):
        checks.vector(value)
    is_position = checks.is_rect(value) or checks.is_sequence(value)
    if isinstance(value, type) or not (is_position or hasattr(value, "rect") or callable(value)):
        raise TypeError(f"must be a Rect, a Sprite, a vector or a function, not {value!r}")
    return value


@described
class Follow(Component):
    """Keeps the entity's `Transform` at one of your objects, and gives it one if it has none.

    The target is read at once, at each `update` or `step` call, and between the steps of one.

    Attributes:
        target: A `Rect`; a `Sprite`, or anything else with a `rect`; a `Vector2` or `Vector3`
            that is changed in place; or a function that returns a position or a `Rect`.
            The entity jumps to a new target, without travel.
        anchor: Which point of a rectangle, by pygame's name for it.
        offset: Added to the position, in the world's axes. A negative scale in the Transform
            mirrors it and the anchor, so that a torch changes hands.
        when_killed: What happens once a sprite has left its last group: "remove" the entity, or
            "pause" its emitter until the sprite is in a group again. Live particles carry on.
    """

    target: Annotated[Any, _target]
    _: KW_ONLY
    anchor: Annotated[str, checks.one_of(*_ANCHORS)] = "center"
    offset: Annotated[VectorLike | None, checks.optional(checks.vector)] = None
    when_killed: Annotated[str, checks.one_of("remove", "pause")] = "remove"

    _in_files = False

    def _check_together(self) -> None:
        for watcher in self._watchers:
            target_position(self, watcher.dims)

    def _check_dims(self, dims: int) -> None:
        super()._check_dims(dims)
        target_position(self, dims)


Attachment: TypeAlias = tuple[str, VectorLike | None]
"""An anchor and an offset."""


def mirrored_attachment(follow: Follow, scale: Sequence[float]) -> Attachment:
    """A follower's anchor and offset, in the mirror of a scale with three axes."""
    anchor, offset = follow.anchor, follow.offset
    for factor, (one, other) in zip(scale, _OPPOSITE_SIDES, strict=False):
        if factor < 0:
            anchor = anchor.replace(one, other) if one in anchor else anchor.replace(other, one)
    if offset is not None:
        offset = [
            -axis if factor < 0 else axis for axis, factor in zip(offset, scale, strict=False)
        ]
    return anchor, offset


def target_position(
    follow: Follow, dims: int, attachment: Attachment | None = None
) -> tuple[float, ...]:
    """Where a follower belongs now. This may call the game's own function.

    An `attachment` takes the place of the follower's own anchor and offset.
    """
    anchor, offset = attachment or (follow.anchor, follow.offset)
    target = follow.target
    target = getattr(target, "rect", target)
    if type(target) is pygame.Rect and dims == 2 and offset is None:  # the usual case
        return getattr(target, anchor)  # type: ignore[no-any-return]
    if callable(target):
        target = target()
    if checks.is_rect(target):
        target = getattr(target, anchor)
    position: Vector = named("Follow.target", checks.vector, target)
    if len(position) != dims:
        named("Follow.target", lambda wrong: check_axes(wrong, dims), position)
    return position if offset is None else Vector(map(operator.add, position, offset))
