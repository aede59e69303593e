"""What the rest of tuftfx may reach inside a `World`: for files, the player and the GL renderer.

These are functions and not methods, because every public method of `World` is promised to games.
"""

from collections.abc import Sequence

from tuftfx.render.cameras import CameraLike
from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.geometry.draw_plan import Layers
from tuftfx.systems.simulation import Simulation
from tuftfx.world.world import World


def simulation_of(world: World) -> Simulation:
    """The state of a world that is open."""
    return world._sim


def max_catch_up_of(world: World) -> float:
    """The longest frame that a world counts in full, in seconds."""
    return world._clock.max_frame


def add_without_warnings(world: World, components: Sequence[object]) -> int:
    """As `World.add`, for a caller that reports likely mistakes in its own way."""
    return world._guard.run(lambda: world._entity_sync.add(components))


def set_next_entity(world: World, entity: int) -> None:
    """Choose the number of the next entity that is added. It must never have been in use."""
    world._context.set_next_entity(entity)


def leave_gl_context(world: World) -> None:
    """Bring to the CPU all that a world has on the GPU, so that its window can be made again."""
    world._guard.run(world._downloaded)


def build_for_gl(
    world: World,
    size: tuple[int, int],
    camera: CameraLike | None,
    layer: Layers | None,
    debug: bool,
) -> BatchBuilder:
    """Make the batches of one draw, for a renderer in the current GL context."""

    def build() -> BatchBuilder:
        draw = size, camera, layer, debug, world._clock.step_fraction
        if builder := world._backend.build_on_device(*draw):
            return builder
        world._builder.build(world._downloaded(), *draw)
        return world._builder

    builder = world._guard.run(build)
    if layer is not None:
        world._spelling.note_draw(layer)
    return builder
