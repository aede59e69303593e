"""Every public call that changes a `FragileWorld`, to be cut short at each of its lines."""

import contextlib
import itertools
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple
from unittest import mock

import pygame
import pytest

import tuftfx as fx
from support.fragile_world import PUFF, SHELL, FragileWorld, Meddler
from support.interruption import Interrupt, interrupted
from support.memory import memory_for


class Call(NamedTuple):
    """Something that a game does. Each function takes a `FragileWorld`.

    Attributes:
        is_atomic: Whether, after an exception, it must have happened in full or not at all.
        may_hide: Whether the game's own code catches the exception.
    """

    act: Callable
    prepare: Callable = lambda game: None
    is_atomic: bool = True
    is_fused: bool = False
    may_lose_particles: bool = False
    may_hide: bool = False


def _assignment(entity, kind, field, value):
    return lambda game: setattr(game.world.get(getattr(game, entity), kind), field, value)


_ASSIGNMENTS = {
    "generators": lambda game: _assignment(
        "ring", fx.Emitter, "generators", [fx.EvenRing(life=0.04), fx.Rate(fx.Curve(9, 90))]
    )(game),
    "capacity": _assignment("ring", fx.Emitter, "capacity", fx.ParticleSet(9)),
    "shape": _assignment("ring", fx.Emitter, "shape", fx.DiscShape(1)),
    "restart": lambda game: game.world.get(game.ring, fx.Emitter).restart(),
    "rate": lambda game: setattr(
        game.world.get(game.follower, fx.Emitter).generators[0], "per_second", 50
    ),
    "points": _assignment("points", fx.spawn, "points", [(0, 0), (1, 1), (2, 0)]),
    "lifetime": _assignment("points", fx.spawn, "lifetime", 0.05),
    "homes": _assignment("springs", fx.SpringPoints, "points", [(0, 0), (1, 1), (2, 0)]),
    "position": _assignment("ring", fx.Transform, "position", (2, 2)),
    "rotation": _assignment("ball", fx.Transform, "rotation", 30),
    "scale": _assignment("ring", fx.Transform, "scale", (-0.5, 1)),
    "radius": _assignment("ball", fx.SphereDeflector, "radius", 1.5),
    "height": _assignment("lawn", fx.GrassPatch, "height", 5),
}


def _assign_all(game):
    for assign in _ASSIGNMENTS.values():
        assign(game)
    game.sprite.kill()


def _add(game):
    effect = SHELL.replace(size=(1, 3))
    emitter = fx.Emitter(effect, fx.EvenRing(life=0.1), capacity=game.shared, shape=fx.DiscShape(1))
    game.world.add(fx.Follow(pygame.Vector2()), emitter, fx.SpringPoints([(1, 1)]))


def _add_scenery(game):
    force = fx.Vortex(9, radius=4, group="swirl")
    game.world.add(fx.TileDeflector([[0, 1]], size=1), force, fx.GrassPatch([(0, 9)], height=2))


def _burst(game):
    game.world.burst(PUFF, 1100, shape=fx.DiscShape(1), flip_x=True, color="red", jitter=5)


def _composite():
    parts = fx.Emitter(PUFF, fx.Bursts((0, 2))), fx.Emitter(SHELL, fx.Rate(90), delay=0.01)
    return fx.Composite(*parts, duration=0.03, prewarm=0.02)


def _set_composite(game):
    game.world.set(game.ring, _composite())


def _swap_a_part(game):
    composite = game.world.get(game.ring, fx.Composite)
    composite.emitters = composite[1], fx.Emitter(PUFF, fx.Rate(90))


def _start_composites(game):
    _set_composite(game)
    game.world.burst(_composite())
    _swap_a_part(game)


def _edit(game):
    with game.world.edit(PUFF, teleport=True) as particles:
        particles.position *= 0.5
        particles.weight, particles.sway = 2, 1
        particles.life[0] = 0.1
        particles.kill(-1)


def _read(game):
    world = game.world
    world.draw(pygame.Surface((16, 16)), debug=True)
    _ = world.digest(), world.snapshot(), world.particles(), world.hits(), world.events()
    _ = world.stats, world.guide(game.springs), world.grass(game.lawn).near((3, 8), 1)


def _change_everything(game):
    for change in (_assign_all, _add, _add_scenery, _burst):
        change(game)


def _change_systems(game):
    game.world.add_system(system := Meddler(), before="Motion")
    game.world.remove_system(system)


def _in_step(after, act):
    """A call from a system of the game's. Only that call is traced, and not the step round it."""

    def step(game):
        tracer = sys.gettrace()

        def traced():
            sys.settrace(tracer)
            try:
                act(game)
            finally:
                sys.settrace(None)

        sys.settrace(None)
        game.meddlers[after].calls.append(traced)
        game.world.step()

    return Call(step, is_atomic=False, may_hide=True)


def _recovery_from(function, act):
    """The recovery that is due after one Ctrl-C in `function`, and another as recovery began."""

    def damage(game):
        first = mock.patch(f"tuftfx.systems.{function}", _interrupt)
        second = mock.patch("tuftfx.world.guard.Guard._recover", _interrupt)
        with first, second, pytest.raises(Interrupt):
            act(game)

    return Call(lambda game: game.world.time, damage, is_atomic=False)


def _interrupt(*arguments):
    raise Interrupt


def _step(game):
    game.world.step(2)


CALLS = {
    "step": Call(_step, is_atomic=False),
    "fused step": Call(_step, is_atomic=False, is_fused=True),
    "update": Call(lambda game: game.world.update(1 / 60), _assign_all, is_atomic=False),
    **{f"assign {field}": Call(assign) for field, assign in _ASSIGNMENTS.items()},
    "add": Call(_add),
    "add scenery": Call(_add_scenery),
    "set emitter": Call(lambda g: g.world.set(g.ring, fx.Emitter(SHELL, fx.Rate(50)))),
    "set springs": Call(lambda game: game.world.set(game.springs, fx.SpringPoints([(1, 1)]))),
    **{
        f"remove {name}": Call(lambda game, name=name: game.world.remove(getattr(game, name)))
        for name in ("follower", "springs", "points", "ball", "lawn")
    },
    "remove transform": Call(lambda game: game.world.remove(game.ring, fx.Transform)),
    **{
        f"teleport {name}": Call(
            lambda game, name=name: game.world.teleport(getattr(game, name), (3, 3)),
            is_atomic=False,
        )
        for name in ("follower", "springs", "points", "ball")
    },
    "burst": Call(_burst),
    "set composite": Call(_set_composite),
    "remove composite": Call(lambda g: g.world.remove(g.ring, fx.Composite), _set_composite),
    "burst composite": Call(lambda game: game.world.burst(_composite()), is_atomic=False),
    "step composites": Call(_step, _start_composites, is_atomic=False),
    "clear effect": Call(lambda game: game.world.clear(SHELL), _start_composites, is_atomic=False),
    "edit": Call(_edit),
    "clear": Call(lambda game: game.world.clear(), may_lose_particles=True),
    "read": Call(_read),
    "read changes": Call(_read, _assign_all),
    "mow": Call(lambda game: game.world.grass(game.lawn).remove([1])),
    "plant": Call(lambda game: game.world.grass(game.lawn).plant([(1, 8)])),
    "grass region": Call(lambda game: setattr(game.world, "grass_region", ((0, 0), (4, 9)))),
    "preload": Call(lambda game: game.world.preload(SHELL, fx.GrassPatch([(0, 9)], height=2))),
    "restore": Call(lambda game: game.world.restore(game.snapshot), _change_everything),
    "systems": Call(_change_systems),
    "add in a step": _in_step("Transforms", _add),
    "burst in a step": _in_step("Deflectors", _burst),
    "edit in a step": _in_step("Deflectors", _edit),
    "recover compaction": _recovery_from("storage.compaction.finish_compaction", _step),
    "recover prewarm": _recovery_from("emission.spawner.spawn_particles", _step),
    "recover children": _recovery_from("emission.spawner.reorder_newborns", _step),
    "recover add": _recovery_from("emission.emitter_rows.EmitterRows._schedule", _add),
}


class Trials:
    """Makes one of `CALLS` again and again, each time on a world that is as it was at first.

    After each exception it checks the world, and one time in `end_every` runs it to its end.
    """

    def __init__(self, name, *, end_every=25):
        self.name, self.call, self.checks, self._end_every = name, CALLS[name], 0, end_every
        self.game, self.returned = FragileWorld(is_fused=self.call.is_fused), False
        undone = self._digest_after_check(self.make())
        self.act(self.make())
        self._outcomes = {undone, self._digest_after_check(self.game)}

    def make(self):
        self.game.rewind()
        self.call.prepare(self.game)
        self.returned = False
        return self.game

    def act(self, game):
        self.call.act(game)
        self.returned = True

    def at_each_line(self, *, error=Interrupt, **options):
        """Raise at each line in turn. Returns how often. `options` are those of `interrupted`."""
        for _, where in interrupted(self.make, self.act, error=error, **options):
            assert self.call.may_hide or not self.returned, f"swallowed at {where}"
            self._check(where, error)
        return self.checks

    def without_memory(self):
        """Have memory run out at each allocation in turn, and for the rest of the call."""
        for arrays in itertools.count():
            game = self.make()
            with memory_for(arrays) as refused, contextlib.suppress(MemoryError):
                self.act(game)
            if not refused:
                break
            self._check(f"allocation {arrays}", MemoryError)
        return self.checks

    def with_signals(self, ctrl_c, *, hits):
        """Make the call until real signals have cut it short `hits` times, up to three in each."""
        while self.checks < hits:
            before = len(ctrl_c.places)
            if ctrl_c.cut_short(partial(self.act, self.make()), times=1 + self.checks % 3):
                self._check(" and ".join(ctrl_c.places[before:]))
        return self.checks

    def _check(self, where, error=Interrupt):
        """Assert all that must hold once the call has been cut short."""
        may_restart = self.name.startswith("set ") and error is MemoryError  # the old component
        try:
            digest = self._digest_after_check(self.game)
            assert digest in self._outcomes or may_restart, "it was neither done nor left undone"
            if self.checks % self._end_every == 0:
                self.game.check_to_the_end()
        except Exception as failure:
            failure.add_note(f"in {self.name!r}, after an exception at {where}")
            raise
        self.checks += 1

    def _digest_after_check(self, game):
        game.check(may_lose_particles=self.call.may_lose_particles)
        return self.call.is_atomic and game.world.digest()
