"""Moves entities to the game's objects that they follow."""

from dataclasses import dataclass
from typing import Any

import pygame

from tuftfx.components.emitter import Emitter
from tuftfx.components.follow import Follow
from tuftfx.components.spawn import Spawn
from tuftfx.components.transform import Transform
from tuftfx.systems.simulation import Simulation


@dataclass(slots=True)
class _Leash:
    """Attributes:
    jumps: Whether the next move is a teleport. A new sprite is often placed after it is followed.
    was_alive: A sprite that has never been in a group has not been killed.
    paused: The emitters that were turned off when the sprite was killed.
    """

    follow: Follow
    target: Any
    is_sprite: bool
    was_alive: bool
    jumps: bool = True
    paused: tuple[Emitter | Spawn, ...] = ()


class Following:
    def __init__(self, sim: Simulation) -> None:
        self.leashes: dict[int, _Leash] = {}
        self._sim = sim
        sim.entities.listen(Follow, self._put, self._drop)

    def catch_up(self) -> list[int]:
        """Move every follower. Returns those to be removed, because their sprites were killed."""
        sim, bereft = self._sim, []
        for entity, leash in list(self.leashes.items()):
            if leash.follow.target is not leash.target:
                sim.entities.flush_one(entity, Follow)
                leash = self.leashes[entity]
            if leash.is_sprite and leash.target.alive() != leash.was_alive:
                if leash.was_alive and leash.follow.when_killed == "remove":
                    bereft.append(entity)
                    continue
                self._pause_or_resume(entity, leash)
            self.move(entity)
            if leash.jumps:
                leash.jumps = False
                sim.tracks.teleport(entity)
        return bereft

    def move(self, entity: int) -> None:
        transform = self._sim.entities.components[entity].get(Transform)
        if transform is not None:
            position = self.leashes[entity].follow._position(self._sim.dims)
            if position != transform.position:
                transform.position = position

    def _pause_or_resume(self, entity: int, leash: _Leash) -> None:
        leash.was_alive = leash.jumps = not leash.was_alive
        if not leash.was_alive:
            parts = self._sim.entities.components[entity].values()
            leash.paused = tuple(p for p in parts if isinstance(p, Emitter | Spawn) and p.enabled)
        for emitter in leash.paused:
            emitter.enabled = leash.was_alive

    def _put(self, entity: int, follow: Follow) -> None:
        old, target = self.leashes.get(entity), follow.target
        if old is not None and old.target is target:
            old.follow = follow
            return
        if old is not None and not old.was_alive:
            self._pause_or_resume(entity, old)
        is_sprite = isinstance(target, pygame.sprite.Sprite)
        self.leashes[entity] = _Leash(follow, target, is_sprite, is_sprite and target.alive())

    def _drop(self, entity: int) -> None:
        del self.leashes[entity]
