"""Moves entities to the game's objects that they follow."""

from dataclasses import dataclass
from typing import Any

import pygame

from tuftfx.components.composite import Composite
from tuftfx.components.emitter import Emitter
from tuftfx.components.follow import Follow, mirrored_attachment, target_position
from tuftfx.components.spawn import spawn
from tuftfx.components.transform import Transform, scale_in_3d
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.state import State

_UNSCALED = (1.0, 1.0, 1.0)


@dataclass
class _Follower(State):
    """The state of one entity that has a `Follow`.

    Attributes:
        jumps: Whether the next move is a teleport. A sprite is often placed after it is followed.
        was_alive: A sprite that has never been in a group has not been killed.
        scale: Its Transform's, at the last move.
    """

    scratch_attributes = ("target",)  # a snapshot must not walk into the game's own objects

    follow: Follow
    target: Any
    is_sprite: bool
    was_alive: bool
    jumps: bool = True
    scale: tuple[float, ...] = _UNSCALED


class Following(State):
    """Keeps the Transform of each entity that has a `Follow` at its target."""

    def __init__(self, sim: Simulation) -> None:
        self.followers: dict[int, _Follower] = {}
        self._sim = sim
        sim.entities.listen(Follow, self._put, self._drop)

    def move_all(self) -> list[int]:
        """Move every follower. Returns those to be removed, because their sprites were killed.

        A target that is a function can remove any entity meanwhile, even its own.
        """
        sim, followers, lost_target = self._sim, self.followers, []
        for entity in list(followers):
            follower = followers.get(entity)
            if follower is None:
                continue
            if follower.follow.target is not follower.target:
                sim.entities.flush_one(entity, Follow)
                follower = followers[entity]
            if follower.is_sprite and follower.target.alive() != follower.was_alive:
                if follower.was_alive and follower.follow.when_killed == "remove":
                    lost_target.append(entity)
                    continue
                self._set_paused(entity, paused=follower.was_alive)
                follower.was_alive = follower.jumps = not follower.was_alive
            self.move(entity)
            if follower.jumps and entity in followers:
                sim.tracks.teleport(entity)
                follower.jumps = False
        return [entity for entity in lost_target if entity in followers]

    def move(self, entity: int) -> None:
        """Put one follower at its target. One that a flip takes to the other side must jump."""
        transform = self._sim.entities.components[entity].get(Transform)
        if transform is not None:
            follower, attachment = self.followers[entity], None
            if transform.scale != 1.0 or follower.scale is not _UNSCALED:
                follow, scale = follower.follow, scale_in_3d(transform)
                attachment = mirrored_attachment(follow, scale)
                follower.jumps |= attachment != mirrored_attachment(follow, follower.scale)
                follower.scale = scale
            position = target_position(follower.follow, self._sim.dims, attachment)
            if position != transform.position:
                transform.position = position

    def recover(self) -> None:
        """Forget the entities whose `Follow` has gone."""
        following = self._sim.entities.entities_with(Follow)
        self._sim.paused &= following
        for entity in self.followers.keys() - following:
            del self.followers[entity]

    def _set_paused(self, entity: int, *, paused: bool) -> None:
        sim = self._sim
        if paused != (entity in sim.paused):
            sim.paused ^= {entity}
            for kind in (Emitter, spawn, Composite):
                sim.entities.touch(entity, kind)

    def _put(self, entity: int, follow: Follow) -> None:
        old, target = self.followers.get(entity), follow.target
        if old is not None and old.target is target:
            old.follow = follow
            return
        self._set_paused(entity, paused=False)
        is_sprite = isinstance(target, pygame.sprite.Sprite)
        self.followers[entity] = _Follower(follow, target, is_sprite, is_sprite and target.alive())

    def _drop(self, entity: int) -> None:
        self._set_paused(entity, paused=False)
        del self.followers[entity]
