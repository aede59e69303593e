"""A scene's and a world's settings as checked fields, so that they are edited as the rest are."""

from dataclasses import KW_ONLY
from typing import Annotated, Any, Self

from tuftfx.components.base import checks
from tuftfx.components.base.checks import ColorLike, Flag, in_units
from tuftfx.components.base.data import Value, described
from tuftfx.components.base.introspection import field_checks, field_values
from tuftfx.scene import SETTINGS, Scene
from tuftfx.world.internals import max_catch_up_of, simulation_of
from tuftfx.world.world import World


@described
class SceneSettings(Value):
    """How a scene is shown. A game that loads the effect does not use these.

    Attributes:
        size: Of the canvas, in pixels.
        upscale: Pixels on screen for each of the canvas's. Above 1, they are kept crisp.
        sky: The background's colours at the top and the bottom.
        picture_time: Seconds to run before a still picture is taken.
    """

    _: KW_ONLY
    title: Annotated[str, SETTINGS["title"]] = ""
    size: Annotated[tuple[int, int], SETTINGS["size"]] = Scene.size
    upscale: Annotated[int, SETTINGS["upscale"]] = Scene.upscale
    sky: Annotated[tuple[ColorLike, ColorLike], SETTINGS["sky"]] = Scene.sky
    picture_time: Annotated[float, in_units("s", SETTINGS["picture_time"])] = Scene.picture_time
    status: Annotated[str, SETTINGS["status"]] = ""
    debug: Flag = False

    @classmethod
    def of(cls, scene: Scene) -> Self:
        return cls(**{name: getattr(scene, name) for name in field_checks(cls)})


@described
class WorldSettings(Value):
    """The world that a scene runs in. A game that loads the effect has its own.

    Attributes:
        seed: The same seed gives the same particles.
        dt: Seconds in a step.
    """

    _: KW_ONLY
    dims: Annotated[int, checks.integer(2, 3)] = 2
    seed: Annotated[int, checks.any_seed] = 0
    dt: Annotated[float, in_units("s", checks.positive)] = 1 / 60
    max_catch_up: Annotated[float, in_units("s", checks.non_negative)] = 0.25
    max_particles: Annotated[int, checks.particle_count] = checks.MAX_PARTICLES
    time_scale: checks.NonNegative = 1

    @classmethod
    def of(cls, world: World) -> Self:
        sim = simulation_of(world)
        own: dict[str, Any] = {n: getattr(sim, n) for n in ("dims", "seed", "dt", "max_particles")}
        return cls(**own, max_catch_up=max_catch_up_of(world), time_scale=world.time_scale)

    def make_world(self) -> World:
        options = field_values(self)
        time_scale, world = options.pop("time_scale"), World(**options)
        world.time_scale = time_scale
        return world
