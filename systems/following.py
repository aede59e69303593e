"""Moves entities to the game's objects that they follow."""

from dataclasses import dataclass
from typing import Any

import pygame

from tuftfx.components.emitter import Emitter
from tuftfx.components.follow import Follow
from tuftfx.components.spawn import spawn
from tuftfx.components.transform import Transform
from tuftfx.systems.simulation import Simulation


@dataclass
class _Leash:
    """One follower.

    Attributes:
        jumps: Whether the next move is a teleport. A sprite is often placed after it is followed.
        was_alive: A sprite that has never been in a group has not been killed.
    """

    _scratch = ("target",)  # it is the game's

    follow: Follow
    target: Any
    is_sprite: bool
    was_alive: bool
    jumps: bool = True


class Following:
    def __init__(self, sim: Simulation) -> None:
        self.leashes: dict[int, _Leash] = {}
        self._sim = sim
        sim.entities.listen(Follow, self._put, self._drop)

    def catch_up(self) -> list[int]:
        """Move every follower. Returns those to be removed, because their sprites were killed.

        A target that is a function can remove any entity meanwhile, even its own.
        """
        sim, leashes, bereft = self._sim, self.leashes, []
        for entity in list(leashes):
            leash = leashes.get(entity)
            if leash is None:
                continue
            if leash.follow.target is not leash.target:
                sim.entities.flush_one(entity, Follow)
                leash = leashes[entity]
            if leash.is_sprite and leash.target.alive() != leash.was_alive:
                if leash.was_alive and leash.follow.when_killed == "remove":
                    bereft.append(entity)
                    continue
                leash.was_alive = leash.jumps = not leash.was_alive
                self._set_paused(entity, paused=not leash.was_alive)
            self.move(entity)
            if leash.jumps and entity in leashes:
                leash.jumps = False
                sim.tracks.teleport(entity)
        return [entity for entity in bereft if entity in leashes]

    def move(self, entity: int) -> None:
        transform = self._sim.entities.components[entity].get(Transform)
        if transform is not None:
            position = self.leashes[entity].follow._position(self._sim.dims)
            if position != transform.position:
                transform.position = position

    def _set_paused(self, entity: int, *, paused: bool) -> None:
        sim = self._sim
        if paused != (entity in sim.paused):
            sim.paused ^= {entity}
            for kind in (Emitter, spawn):
                sim.entities.touch(entity, kind)

    def _put(self, entity: int, follow: Follow) -> None:
        old, target = self.leashes.get(entity), follow.target
        if old is not None and old.target is target:
            old.follow = follow
            return
        self._set_paused(entity, paused=False)
        is_sprite = isinstance(target, pygame.sprite.Sprite)
        self.leashes[entity] = _Leash(follow, target, is_sprite, is_sprite and target.alive())

    def _drop(self, entity: int) -> None:
        self._set_paused(entity, paused=False)
        del self.leashes[entity]
