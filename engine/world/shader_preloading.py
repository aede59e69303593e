"""The part of `World.preload` that compiles the GL back end's shaders.

Which shaders a world needs follows from all that is in it. So its entities and the preloaded
effects are played for a few steps in a scratch world, whose shaders stay with the GL context.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeGuard, cast

from tuftfx.components.base.data import Component
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter, stamps_needed
from tuftfx.components.follow import Follow
from tuftfx.components.transform import Transform
from tuftfx.world.preloading import parts_of

if TYPE_CHECKING:
    from tuftfx.compute.backend import GLBackend
    from tuftfx.world.world import World

_BURST_COUNT = 100  # enough that a sort needs all of its shaders


def compile_shaders(
    world: "World", new_world: Callable[[], "World"], given: Sequence[object]
) -> None:
    """Compile for `world` as it is, and as it would be with all the `given` components."""
    world._entity_sync.sync()
    components = world._backend.sim.entities.components
    present = [_simulated(entity.values()) for entity in components.values()]
    added = [[Transform(), part] for part in _simulated(given) if not isinstance(part, Transform)]
    parts = parts_of([*given, *(part for entity in present for part in entity)])
    bursts = list(filter(_can_burst, parts))
    for entities in (present + added, present)[: 1 + bool(added)]:
        with new_world() as scratch:
            _play(scratch, entities, bursts, _backend_of(world))


def _play(
    scratch: "World", entities: list[list[Component]], bursts: list[Effect | Emitter],
    real: "GLBackend",
) -> None:  # fmt: skip
    backend = _backend_of(scratch)
    numbers = [scratch._entity_sync.add(parts) for parts in entities if parts]
    backend.keep_columns_of(real)
    scratch.step()
    for effect in bursts:
        scratch.burst(effect, _BURST_COUNT)
    # A step's shader is made for a set of columns, so both worlds keep this set from now on.
    backend.keep_columns_of(backend)
    real.keep_columns_of(backend)
    for alive in (bursts, *([each] for each in bursts)):
        scratch.clear()
        for effect in alive:
            scratch.burst(effect, _BURST_COUNT)
        backend.compile_draws()
        scratch.step()
        backend.compile_draws()
    for entity in filter(scratch.__contains__, numbers):  # one that has finished may have gone
        scratch.teleport(entity)


def _simulated(objects: Iterable[object]) -> list[Component]:
    """Those that are our components, less any that would read a game's object."""
    return [each for each in objects if isinstance(each, Component) and type(each) is not Follow]


def _can_burst(part: object) -> TypeGuard[Effect | Emitter]:
    """An effect that reads its emitter's shape can be burst only through that emitter."""
    if isinstance(part, Emitter):
        return bool(stamps_needed(part.effect))
    return isinstance(part, Effect) and not stamps_needed(part)


def _backend_of(world: "World") -> "GLBackend":
    return cast("GLBackend", world._backend)
