"""The part of `World.preload` that compiles the GL back end's shaders.

Which shaders a world needs follows from all that is in it. So its entities and the preloaded
effects are played for a few steps in a scratch world, whose shaders stay with the GL context.
`compute/simulation/particle_pass.py` says how those come to serve whatever the game then does.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeGuard, cast

from tuftfx.components.base.data import Component
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter, stamps_needed
from tuftfx.components.follow import Follow
from tuftfx.components.looks import Ribbon
from tuftfx.components.transform import Transform
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.mirrors import store_mirrors
from tuftfx.world.preloading import parts_of

if TYPE_CHECKING:
    from tuftfx.compute.backend import GLBackend
    from tuftfx.world.world import World

_BURST_COUNT = 100  # enough that a sort needs all of its shaders
_SPARE_ROOM = 10_000  # for emitters and children, of which a few need the same shaders as millions
_SORTED = Effect(life=1e9, speed=1, order="y", interactors=(), deflectors=())
"""Sorting it among its ribbons takes every shader that particles can need to be drawn."""


def compile_shaders(
    world: "World", new_world: Callable[..., "World"], given: Sequence[object]
) -> None:
    """Compile for `world` with any of its entities, and any of the `given` components."""
    world._entity_sync.sync()
    components, real = world._backend.sim.entities.components, _backend_of(world)
    present = [_simulated(entity.values(), real) for entity in components.values()]
    later = _simulated(given, real)
    added = [[Transform(), part] for part in later if not isinstance(part, Transform)]
    parts = parts_of([*given, *(part for entity in present for part in entity)])
    bursts = list(filter(_can_burst, parts))
    bursts.sort(key=lambda part: isinstance(part, Emitter))  # which may take all the room
    room = _BURST_COUNT * len(bursts) + _SPARE_ROOM
    with new_world(dims=world.dims, dt=world.dt, max_particles=room, backend="gl") as scratch:
        backend = _backend_of(scratch)
        backend.expect_all_in(real, transient=map(type, later))
        for entities in (present, added):  # a new patch can change how its layer's blades are built
            for entity in filter(None, entities):
                scratch._entity_sync.add(entity)
            scratch.step(0)
            backend.compile_draws()
        if backend.sim.systems[Emission].local:
            backend.sim.pool.store_vector(c.CARRIED)  # as it will be once an emitter has moved
        for _ in range(2):  # the first steps can add to what is stored
            _play(scratch, bursts)
        real.expect_all_in(backend)
        store_mirrors(backend.sim.pool)  # as a world does for good, once anything faces left
        _play(scratch, bursts)
        _make_room(scratch)
        scratch.burst(_SORTED.replace(look=Ribbon()), _BURST_COUNT)
        scratch.step(2)
        scratch.burst(_SORTED, _BURST_COUNT)
        backend.compile_draws()
        backend.compile_the_rest()


def _play(scratch: "World", bursts: Iterable[Effect | Emitter]) -> None:
    """Step some effects, with the shader of a world that keeps all that this one has."""
    scratch.clear()
    for effect in bursts:
        scratch.burst(effect, _BURST_COUNT)
    _backend_of(scratch).expect_all_in(_backend_of(scratch))
    scratch.step(2)  # an emitter's first births reach the GPU in the second


def _make_room(scratch: "World") -> None:
    """Remove every emitter and particle."""
    for entity, parts in list(scratch._backend.sim.entities.components.items()):
        if Emitter in parts:
            scratch.remove(entity, Emitter)
    scratch.clear()


def _simulated(objects: Iterable[object], backend: "GLBackend") -> list[Component]:
    """Our components among them, less any that read a game's object or keep rows on the CPU."""
    ours = (each for each in objects if isinstance(each, Component) and type(each) is not Follow)
    return list(filter(backend.has_glsl, ours))


def _can_burst(part: object) -> TypeGuard[Effect | Emitter]:
    """An effect that reads its emitter's shape can be burst only through that emitter."""
    if isinstance(part, Emitter):
        return bool(stamps_needed(part.effect))
    return isinstance(part, Effect) and not stamps_needed(part)


def _backend_of(world: "World") -> "GLBackend":
    return cast("GLBackend", world._backend)
