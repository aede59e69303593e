"""The base of a playable scene."""

from typing import ClassVar

import pygame

from tuftfx.render.camera import CameraLike
from tuftfx.world import World


class Scene:
    """A world, and what input does to it. The first line of its docstring describes it.

    Attributes:
        size: Of the picture, in pixels.
        sky: The background's colours at the top and the bottom.
        controls: What each key or gesture does, for the player to show.
        warm_up: Seconds to run before a still picture is taken.
        status: One line for the player to show.
        debug: Whether the debug overlay is on.
    """

    size: ClassVar[tuple[int, int]] = (960, 600)
    sky: ClassVar[tuple[str, str]] = ("#05060f", "#131a33")
    controls: ClassVar[dict[str, str]] = {}
    warm_up: ClassVar[float] = 3

    world: World
    camera: CameraLike | None = None
    status = ""
    debug = False

    def handle(self, event: pygame.event.Event) -> None:
        """React to one input event."""

    def update(self, seconds: float) -> None:
        """Let one frame pass."""
        self.world.update(seconds)

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        """Draw scenery that never changes, over the sky and behind the world."""
