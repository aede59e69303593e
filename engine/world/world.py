"""`World`: the entry point to a simulation, which checks each call and hands it to a part."""

import contextlib
import functools
import weakref
from collections.abc import Callable
from typing import Any, NoReturn, Self, TypeVar

import esper
import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.components.base import checks, outlines
from tuftfx.components.base.checks import MAX_PARTICLES, VectorLike
from tuftfx.components.base.errors import named, warn
from tuftfx.components.grass import GrassPatch
from tuftfx.components.shapes import Shape
from tuftfx.components.springs import Attractor, SpringPoints, attractor_center
from tuftfx.components.transform import Transform
from tuftfx.render.cameras import CameraLike
from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.geometry.draw_plan import Layers
from tuftfx.render.software.renderer import SurfaceRenderer
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.events import Events
from tuftfx.systems.grass.storage.patch_instance import PatchInstance
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.kernels import load_kernels
from tuftfx.systems.math.points import transform_points
from tuftfx.systems.simulation import Event, Simulation, SimulationSettings
from tuftfx.systems.springs.system import Springs
from tuftfx.systems.storage.pool import ALIVE
from tuftfx.world import backends, clearing, mistakes, preloading, queries
from tuftfx.world.bursts import BurstResolver
from tuftfx.world.clock import Clock
from tuftfx.world.entities import EntitySync
from tuftfx.world.esper_context import esper_context
from tuftfx.world.events import Handler, Handlers
from tuftfx.world.grass_view import GrassView
from tuftfx.world.guard import Guard, guarded
from tuftfx.world.particle_edit import ParticleEdit
from tuftfx.world.recovery import recovery_for
from tuftfx.world.scheduler import Scheduler
from tuftfx.world.snapshot import Snapshot
from tuftfx.world.spelling import SpellChecker
from tuftfx.world.state_walk import StateWalk
from tuftfx.world.validation import EffectLike, effects_of

_Component = TypeVar("_Component")
_step_count = checks.integer(0, 2**40)


class World:
    """Entities and their particles, on a fixed timestep. One thread at a time may use it.

    Args:
        dims: 2 is pygame's space: pixels, y down, forward +X. 3 is right-handed, with y up and
            forward +Z.
        seed: The same seed and the same calls give the same bits.
        dt: Seconds in a step.
        max_catch_up: A frame longer than this many seconds counts as only this long.
        max_particles: The most that can be alive at once, up to 16 million. Births beyond it
            are dropped and counted.
        esper_world: The name of your esper world, such as "default", to share its entities.
            In esper 2, give the `esper.World` itself. Otherwise it has one of its own.
        backend: "cpu", the default, or "gl" to simulate on the GPU with OpenGL 4.3.
    """

    # With slots, a misspelt `world.timescale = 0` is an error.
    __slots__ = (
        "__weakref__",
        "_backend",
        "_backend_name",
        "_builder",
        "_bursts",
        "_clock",
        "_components",
        "_context",
        "_emission",
        "_entity_sync",
        "_guard",
        "_handlers",
        "_last_walk",
        "_release",
        "_scheduler",
        "_spelling",
        "_surfaces",
    )

    def __init__(
        self,
        *,
        dims: int = 2,
        seed: int = 0,
        dt: float = 1 / 60,
        max_catch_up: float = 0.25,
        max_particles: int = MAX_PARTICLES,
        esper_world: str | Any | None = None,
        backend: str | None = None,
    ) -> None:
        self._backend_name = backends.backend_name(backend)
        dims = named("World.dims", checks.integer(2, 3), dims)
        seed = named("World.seed", checks.any_seed, seed)
        dt = named("World.dt", checks.within(1e-5, 1), dt)
        max_particles = named("World.max_particles", checks.particle_count, max_particles)
        self._clock = Clock(dt, named("World.max_catch_up", checks.within(0, 60), max_catch_up))
        self._context = esper_context(esper_world)
        load_kernels()
        settings = SimulationSettings(dims, seed, dt, max_particles)
        self._backend = backends.make_backend(self._backend_name, settings)
        sim = self._backend.sim
        self._entity_sync = EntitySync(sim, self._context)
        self._spelling = SpellChecker(sim)
        self._handlers = Handlers(self._context, self._spelling)
        guard = self._guard = Guard()
        self._scheduler = Scheduler(
            self._backend, self._context, self._entity_sync, self._handlers, guard
        )
        self._emission = sim.systems[Emission]
        self._bursts = BurstResolver(self._emission)
        self._builder, self._surfaces = BatchBuilder(), SurfaceRenderer()
        self._components = self._entity_sync.fast_lookup
        self._last_walk: Callable[[], StateWalk | None] = lambda: None
        self._release = weakref.finalize(self, sim.entities.release)
        guard.recover = recovery_for(self._backend, self._entity_sync, self._scheduler)

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a World cannot be copied or pickled: to go back to a moment, use World.snapshot and "
            "World.restore; to keep its entities in a file, use save_scene"
        )

    @property
    def _sim(self) -> Simulation:
        """The simulation, open and whole. To change it, even by reading, be `guarded`."""
        self._guard.settle()
        return self._backend.sim

    @property
    def backend(self) -> str:
        """Where it simulates: "cpu" or "gl"."""
        return self._backend_name

    @property
    def dims(self) -> int:
        """2 or 3."""
        return self._sim.dims

    @property
    def dt(self) -> float:
        """Seconds in a step."""
        return self._sim.dt

    @property
    def time(self) -> float:
        """Seconds that have been stepped."""
        return self._sim.tick * self._sim.dt

    @property
    def time_scale(self) -> float:
        """Multiplies the seconds given to `update`, from 0 (paused) to 100."""
        return self._clock.scale

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        self._clock.scale = named("World.time_scale", checks.within(0, 100), scale)

    @property
    def grass_region(self) -> pygame.Rect | tuple[VectorLike, VectorLike] | None:
        """Where grass moves, so that a long level costs only what is in play. None is everywhere.

        It is a Rect, which is read at each step, so you can move it; or a box's two corners, (low,
        high). In 3D a Rect lies on the ground. Blades that are outside it sleep as they stand.
        """
        return self._sim.systems[Grass].region.value  # type: ignore[no-any-return]

    @grass_region.setter
    def grass_region(self, region: pygame.Rect | tuple[VectorLike, VectorLike] | None) -> None:
        self._sim.systems[Grass].region.set(region)

    @guarded
    def add(self, *components: object) -> int:
        """Make an entity, and return its number. Only a `restore` makes numbers come again."""
        entity = self._entity_sync.add(components)
        try:
            for kind, mistake in mistakes.about_entity(self._entity_sync.parts(entity).values()):
                warn(f"{kind.__name__}: {mistake}")
            self._spelling.note_components(components)
        except Warning:  # warnings are errors, so the caller will never learn the entity's number
            self._entity_sync.remove(entity)
            raise
        return entity

    def get(self, entity: int, kind: type[_Component]) -> _Component:
        """The entity's component of a type. Assign to its fields to change it."""
        try:
            return self._components[entity][kind]  # type: ignore[no-any-return]
        except KeyError:
            pass
        return self._get(entity, kind)

    @guarded
    def set(self, entity: int, component: object) -> None:
        """Add a component to an entity, in place of any that it has of the same type.

        Failing that, a `Composite` takes the place of an `Emitter`, and the other way about.
        """
        self._entity_sync.set(entity, component)
        self._spelling.note_components([component], self._entity_sync.parts(entity).values())

    @guarded
    def remove(self, entity: int, kind: type | None = None) -> None:
        """Remove an entity, or only its component of one type. Its live particles carry on."""
        self._entity_sync.remove(entity, kind)

    def __contains__(self, entity: int) -> bool:
        return not self._guard.is_closed and self._guard.run(self._entity_sync.__contains__, entity)

    @guarded
    def teleport(self, entity: int, position: VectorLike | None = None) -> None:
        """Move an entity without travel: no births on the way, and nothing swept aside.

        A new rotation or scale takes effect at once too. Without a `position`, it jumps to what
        it follows, or else to where its Transform is.
        """
        self._entity_sync.teleport(entity, position)

    def burst(
        self,
        effect: EffectLike,
        count: int | tuple[int, int] | None = None,
        *,
        at: VectorLike | None = None,
        toward: VectorLike | None = None,
        shape: Shape | pygame.Rect | None = None,
        flip_x: bool = False,
        **overrides: Any,
    ) -> None:
        """Give birth to `count` particles now, `at` a point, with nothing to keep or clean up.

        They go `toward` a direction, within the effect's spread. Without one they go every way,
        unless the effect has a yaw or a pitch. `count` can be a range, and `shape` is as for an
        `Emitter`. `overrides` are `Effect` fields for this burst alone. A `layer` also moves the
        effects within it that shared its layer. `flip_x` gives the mirror image, as a scale of
        (-1, 1) does; `at` and `toward` are still in the world's axes.

        An `Emitter` in place of the effect lends its effect, shape, direction, offset and delay.
        Without a `count`, each entry of its `Bursts` fires once, together; with no `Bursts`, it
        plays through its `duration`. If its direction is a vector, `toward` replaces that. An
        `ImageShape` needs no count either.

        A `Composite` plays through once, turned as a whole `toward` the direction. A `count` is
        shared among its parts, in place of their generators.
        """
        self._guard.settle()  # not `guarded`: passing keywords on is slow, and bursts are many
        self._guard.run(*self._bursts.resolve(effect, count, at, toward, shape, flip_x, overrides))

    def preload(self, *effects: object) -> None:
        """Make effects ready while a game loads, so that their first frame has less to do.

        It takes effects, looks, and any components, such as a preset's emitter or a grass patch.
        It filters their images, bakes their blades' poses and compiles their formulas, for every
        world, and moves nothing in this one. Keep what you give it: the work is kept with that.

        With `backend="gl"` it also compiles the shaders for those, and for this world's entities.
        So call it once the window is open and the level has been added, and not during a step.
        The world then stores those effects' fields for all particles, which can change digests.
        """
        preloading.preload(effects, self.dims)
        if self.backend == "gl":
            self._compile_shaders(effects)

    @guarded
    def _compile_shaders(self, effects: tuple[object, ...]) -> None:
        from tuftfx.world.shader_preloading import compile_shaders

        sim = self._backend.sim
        if not (sim.is_stepping or sim.is_edited):
            compile_shaders(self, World, effects)

    def update(self, seconds: float) -> None:
        """Let a frame's time pass. It runs whole steps, and drawing interpolates the remainder."""
        self._advance(self._update, named("update seconds", checks.non_negative, seconds))

    def step(self, count: int = 1) -> None:
        """Run whole steps, whatever the time scale. Drawing then shows the end of the last."""
        self._advance(self._step, named("step count", _step_count, count))

    def prewarm(self, seconds: float) -> None:
        """Run for `seconds` at once, so that the first frame shows effects in full flow."""
        self.step(round(named("prewarm seconds", checks.within(0, 86400), seconds) / self.dt))

    def clear(self, effect: EffectLike | None = None) -> None:
        """Remove every particle, or those of one effect and their children, setting nothing off.

        Entities stay, and emitters carry on. Bursts that are still playing stop.
        """
        if effect is None:
            self._accept_loss()
        self._clear(effect)

    @guarded
    def _clear(self, effect: EffectLike | None) -> None:
        self._require_idle(may_be_stepping=True)
        clearing.clear(self._backend, effects_of(effect))

    @guarded
    def add_system(self, system: esper.Processor, *, before: Any = None, after: Any = None) -> None:
        """Call `system.process(world)` in every step, with this world current in esper.

        It runs last, unless it is `before` or `after` another: one that was added, or a name
        from `stats.times`, such as "Motion".
        """
        self._require_idle()
        self._scheduler.order.add(system, before, after)

    @guarded
    def remove_system(self, system: esper.Processor | type | str) -> None:
        """Take out a system that was added, given as itself, as its type or by its name."""
        self._require_idle()
        self._scheduler.order.remove(system)

    def set_handler(self, name: str, handler: Handler) -> None:
        """Call `handler(event)` at the end of each step that has an event of that name.

        The name is a kind of event, or a message's text.
        """
        if not callable(handler):
            raise TypeError(f"handler: must be callable, not {handler!r}")
        self._handlers.add(named("handler name", checks.text, name), handler)

    def remove_handler(self, name: str, handler: Handler) -> None:
        """Undo `set_handler`. It is no error if that was never called."""
        self._handlers.remove(name, handler)

    def draw(
        self,
        surface: pygame.Surface,
        *,
        camera: CameraLike | None = None,
        layer: Layers | None = None,
        debug: bool = False,
    ) -> None:
        """Draw onto any Surface, within its clip rectangle.

        `camera` is a `Camera2D`, a `Camera3D`, an (x, y) scroll, which is subtracted, or a Rect,
        whose top left is the scroll. `layer` picks one layer, or a list to draw in that order.
        `debug` adds a wireframe of every component.
        """
        self._guard.run(self._draw, surface, camera, layer, debug)  # quicker than `guarded`

    def _draw(
        self, surface: pygame.Surface, camera: CameraLike | None, layer: Layers | None, debug: bool
    ) -> None:
        if not isinstance(surface, pygame.Surface):
            raise TypeError(f"draw surface: must be a pygame.Surface, not {surface!r}")
        sim, size = self._downloaded(), surface.get_size()
        self._builder.build(sim, size, camera, layer, debug, self._clock.step_fraction)
        self._surfaces.draw(self._builder, surface)
        if layer is not None:
            self._spelling.note_draw(layer)

    @guarded
    def particles(self, effect: EffectLike | None = None) -> queries.Particles:
        """The live particles, or those of one effect, with or without overrides."""
        return queries.read_particles(self._downloaded(), effects_of(effect))

    def edit(self, effect: EffectLike | None = None, *, teleport: bool = False) -> ParticleEdit:
        """`with world.edit() as p:` gives the live particles, or one effect's, as arrays to change.

        The changes are checked and made when the block ends. A new position is travel, which
        deflectors stop and lines show, unless `teleport`.
        """
        teleport = named("edit teleport", checks.flag, teleport)
        return ParticleEdit(self._sim, effects_of(effect), teleport, self._downloaded, self._guard)

    @guarded
    def hits(self) -> queries.Hits:
        """The hits of the last `update` or `step` call."""
        sim = self._backend.sim
        self._backend.download_hits()
        return queries.read_hits(sim.systems[Deflectors].hits, sim.dims)

    def events(self) -> list[Event]:
        """The events of the last `update` or `step` call."""
        sim = self._sim
        # Those that an exception kept from the handlers belong to the next call.
        return sim.events[: None if sim.is_stepping else sim.systems[Events].delivered]

    @guarded
    def points(self, entity: int) -> NDArray[np.float32]:
        """Where an entity's spring points are, with shape (n, dims)."""
        self._entity_sync.get(entity, SpringPoints)
        self._backend.sim.entities.flush_one(entity, SpringPoints)
        return self._backend.sim.systems[Springs].positions(entity)

    @guarded
    def blades(self, entity: int) -> NDArray[np.float32]:
        """The vertices of an entity's blades, from root to tip, with shape (n, 5, dims)."""
        system, instance = self._patch_instance(entity)
        return system.vertices_of(instance)

    @guarded
    def grass(self, entity: int) -> GrassView:
        """An entity's blades, to find, cut, remove, add to and inspect."""
        self._patch_instance(entity)
        return GrassView(functools.partial(self._patch_instance, entity), self._guard)

    def guide(self, entity: int) -> NDArray[np.float32]:
        """A closed circle of 65 points at an attractor's radius, with shape (65, dims)."""
        attractor = self.get(entity, Attractor)
        transform = self._sim.entities.components[entity].get(Transform)
        scale = np.abs(transform.scale).max() if transform else 1
        center = transform_points(np.array(attractor_center(attractor, self.dims)), transform)
        circle = outlines.circle_points(attractor.radius * scale) + center
        return np.asarray(circle[:, : self.dims], np.float32)

    @property
    @guarded
    def stats(self) -> queries.Stats:
        """Counts of particles, and the time that each system took."""
        sim, times = self._backend.sim, self._scheduler.order.times_by_name()
        alive = self._backend.count_offloaded() + sim.pool.header[ALIVE]
        return queries.Stats(alive, sim.born, sim.dropped, times, self._backend.count_on_gpu())

    @guarded
    def digest(self) -> str:
        """A hash of the time and of every particle, spring point and blade."""
        sim = self._downloaded()
        springs = [e for e, parts in sim.entities.components.items() if SpringPoints in parts]
        patches = sorted(sim.systems[Grass].instances)
        return queries.digest(sim, [*map(self.points, springs), *map(self.blades, patches)])

    @guarded
    def snapshot(self) -> Snapshot:
        """Note everything, for `restore`. The fields of your own objects are yours to note."""
        sim = self._require_idle()
        self._backend.download()
        if self._context.is_shared:
            self._entity_sync.sync()
        walk = self._last_walk()
        if walk is None or not walk.is_current():
            walk = StateWalk((sim, self._clock))
            self._last_walk = weakref.ref(walk)  # it holds old arrays, so only snapshots keep it
        return Snapshot(sim, self._context.save(), walk)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back, or forward, to a snapshot of this world. It can be restored many times."""
        if isinstance(snapshot, Snapshot):
            self._accept_loss()
        self._restore(snapshot)

    @guarded
    def _restore(self, snapshot: Snapshot) -> None:
        sim = self._require_idle()
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"snapshot: must be from World.snapshot, not {snapshot!r}")
        if snapshot._owner is not sim:
            raise ValueError("snapshot: it was taken of another world")
        snapshot._restore(self._guard, self._context, self._backend)

    def close(self) -> None:
        """Let go of everything. Using the world afterwards raises `RuntimeError`."""
        guard = self._guard
        if not guard.is_closed:
            with contextlib.suppress(Exception):  # one that cannot recover can still be closed
                guard.settle()
            if not guard.is_damaged:
                self._require_idle()
            self._components, guard.recover = {}, None
        if hasattr(self, "_backend"):  # a close that was cut short is finished by the next
            self._backend.sim.entities.release()
            self._release.detach()
            self._context.close()
            self._backend.sim.entities.components.clear()
            self._backend.close()
            del self._backend, self._scheduler, self._emission, self._entity_sync
            del self._bursts, self._builder, self._surfaces

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self.close()

    def _advance(self, take_steps: Callable[[Any], BaseException | None], amount: float) -> None:
        """Take steps under the guard. The game's own error did no harm, so is raised outside it."""
        failure = self._guard.run(take_steps, amount)
        if failure is not None:
            raise failure
        if self._spelling.pairs:
            self._spelling.report()

    def _update(self, seconds: float) -> BaseException | None:
        clock, tick = self._clock, self._require_idle().tick
        self._scheduler.prepare()
        since = tick + clock.remainder
        steps = clock.advance(seconds)
        return self._scheduler.run(self, steps, since, tick + steps + clock.remainder)

    def _step(self, steps: int) -> BaseException | None:
        tick = self._require_idle().tick
        self._scheduler.prepare()
        if steps:
            self._clock.step_fraction = 1.0
        return self._scheduler.run(self, steps, tick, tick + steps)

    @guarded
    def _get(self, entity: int, kind: type[_Component]) -> _Component:
        return self._entity_sync.get(entity, kind)

    def _patch_instance(self, entity: int) -> tuple[Grass, PatchInstance]:
        self._entity_sync.get(entity, GrassPatch)
        system = self._backend.sim.systems[Grass]
        return system, system.instance_to_read(entity)

    def _require_idle(self, *, may_be_stepping: bool = False) -> Simulation:
        sim = self._backend.sim
        if sim.open_edit and sim.is_edited:
            raise RuntimeError("this cannot be done inside a `with world.edit()` block")
        if sim.is_stepping and not may_be_stepping:
            raise RuntimeError("this cannot be done from inside a step")
        return sim

    def _accept_loss(self) -> None:
        """Let a recovery that is due go on without particles whose GL context has gone."""
        if not self._guard.is_closed and self._guard.is_damaged:
            self._backend.accept_loss()

    def _downloaded(self) -> Simulation:
        self._backend.download()
        return self._backend.sim
