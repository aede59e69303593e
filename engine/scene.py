"""`Scene`, which the player, the recorder and scene tests run, and the `Canvas` it draws on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, Protocol

import pygame

from tuftfx.components.base import checks
from tuftfx.components.base.checks import ColorLike
from tuftfx.components.base.data import Check
from tuftfx.components.base.errors import named, suggestion
from tuftfx.components.effect import Effect, an_effect
from tuftfx.render.cameras import CameraLike
from tuftfx.render.view import view_of
from tuftfx.world.world import World

MAX_SIDE = 8192


class Canvas(Protocol):
    """What `Scene.draw` is given. It is the same with either renderer."""

    def draw(self, world: World, **options: Any) -> None:
        """Draw a world. The options are those of `World.draw`."""

    def blit(self, image: pygame.Surface, at: Sequence[float] = (0, 0)) -> None:
        """Lay an image over what is there, with its top left corner `at` a pixel."""


def _by_name(check: Check) -> Check:
    a_mapping = checks.instance_of(Mapping, "a dict by name")
    return lambda value: {
        checks.text(name): named(name, check, item) for name, item in a_mapping(value).items()
    }


def _sky(value: Any) -> tuple[ColorLike, ...]:
    ends = value if checks.is_sequence(value) and len(value) == 2 else (value, value)
    return tuple(map(checks.color, ends))


SETTINGS: dict[str, Check] = {
    "title": checks.text,
    "size": checks.pair(checks.integer(1, MAX_SIDE), "(width, height)"),
    "upscale": checks.integer(1, 64),
    "sky": _sky,
    "picture_time": checks.within(0, 3600),
    "camera": lambda camera: camera,  # it depends on the world, so `__init__` checks it
    "entities": _by_name(checks.integer(0, 2**63)),
    "effects": _by_name(an_effect),
    "controls": _by_name(checks.text),
    "status": checks.text,
    "debug": checks.flag,
    "files": checks.several(Path),
}
"""The check of each keyword argument of `Scene`."""


class Scene:
    """A world, how it is shown, and what input does to it.

    Make one with `Scene(world, size=..., camera=...)`, or subclass it: set `world` in `__init__`,
    and any other attribute there or on the class. A subclass's docstring describes it.

    Attributes:
        title: What the player calls it. The default is its class's name.
        size: Of the canvas, in pixels. Drawing and pointer events are in these.
        upscale: Pixels on screen for each of the canvas's. Above 1, they are kept crisp.
        sky: The background's colours at the top and the bottom. `Scene(...)` also takes one.
        picture_time: Seconds to run before a still picture is taken.
        camera: As for `World.draw`.
        entities, effects: The ones that have names, for scene tests and the tuning panel.
        controls: What each key or gesture does, for the player to show.
        status: One line for the player to show.
        debug: Whether the debug overlay is on.
        files: Those that it was read from. The player reloads it when one changes.
    """

    world: World
    title = ""
    size: tuple[int, int] = (960, 600)
    upscale = 1
    sky: tuple[ColorLike, ColorLike] = ("#05060f", "#131a33")
    picture_time: float = 3
    camera: CameraLike | None = None
    entities: Mapping[str, int] = MappingProxyType({})
    effects: Mapping[str, Effect] = MappingProxyType({})
    controls: Mapping[str, str] = MappingProxyType({})
    status = ""
    debug = False
    files: tuple[Path, ...] = ()

    def __init__(self, world: World, **settings: Any) -> None:
        self.world = named("Scene.world", checks.instance_of(World, "a World"), world)
        for name, value in settings.items():
            if name not in SETTINGS:
                raise TypeError(f"Scene has no setting {name!r}{suggestion(name, SETTINGS)}")
            setattr(self, name, named(f"Scene.{name}", SETTINGS[name], value))
        view_of(self.camera, world.dims, *self.size)
        if max(self.size) * self.upscale > MAX_SIDE:
            raise ValueError(f"Scene.upscale: the picture can be {MAX_SIDE} pixels a side")

    def handle(self, event: pygame.event.Event) -> None:
        """React to one input event.

        Take all input from here, and none from `pygame.key.get_pressed` or `pygame.mouse`, so that
        a test can play it.
        """

    def update(self, seconds: float) -> None:
        """Let one frame pass. The player has already slowed `seconds`, and skips this to pause."""
        self.world.update(seconds)

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        """Draw scenery that never changes, over the sky. It is called once."""

    def draw(self, canvas: Canvas) -> None:
        """Draw one frame over the backdrop. Override it to put images between layers."""
        canvas.draw(self.world, camera=self.camera, debug=self.debug)
