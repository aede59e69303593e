"""Adapters that put a world into a game's sprite group, or among its esper processors."""

from typing import Any

import esper
import pygame

from tuftfx.components.base import checks
from tuftfx.components.base.errors import named
from tuftfx.render.cameras import CameraLike
from tuftfx.render.geometry.draw_plan import Layers, chosen_layers
from tuftfx.world.esper_context import ESPER_2_WORLD
from tuftfx.world.world import World

_world = checks.instance_of(World, "a World")


class WorldSprite(pygame.sprite.DirtySprite):
    """Draws a world, or some layers of it, in its turn among a group's sprites.

    Its image is transparent, and is drawn afresh whenever a group asks for it. It does not
    update the world, so that each layer can have a sprite.

    Attributes:
        rect: Where the image goes, and how large it is.
        camera: As for `World.draw`. Without one, the image shows the part of the world that
            `rect` covers, which suits a group that scrolls its sprites.
        world_layer: The `layer` that it draws. One that is a number is also its layer in a group.
    """

    def __init__(
        self,
        world: World,
        rect: Any,
        *groups: Any,
        layer: Layers | None = None,
        camera: CameraLike | None = None,
    ) -> None:
        super().__init__()
        self.world: World = named("WorldSprite.world", _world, world)
        self.rect = named("WorldSprite.rect", pygame.Rect, rect)
        self.world_layer = named("WorldSprite.layer", chosen_layers, layer)
        self.camera = camera
        self.dirty = 2  # always
        self._surface = pygame.Surface((0, 0), pygame.SRCALPHA)
        if isinstance(self.world_layer, int):
            self._layer = self.world_layer
        self.add(*groups)

    @property  # type: ignore[misc]
    def image(self) -> pygame.Surface:
        rect = pygame.Rect(self.rect)  # type: ignore[arg-type]
        rect.normalize()
        if self._surface.get_size() != rect.size:
            self._surface = pygame.Surface(rect.size, pygame.SRCALPHA)
        self._surface.fill(0)
        camera = rect.topleft if self.camera is None and self.world.dims == 2 else self.camera
        self.world.draw(self._surface, camera=camera, layer=self.world_layer)
        return self._surface


class WorldProcessor(esper.Processor):
    """Runs a world as one of your esper processors.

    `esper.process(seconds)` updates it, and `esper.process()` takes one step. Further arguments
    are ignored.
    """

    def __init__(self, world: World) -> None:
        self.world: World = named("WorldProcessor.world", _world, world)

    if ESPER_2_WORLD:
        # esper 2 sets a processor's `world` to its own as it adds one, and clears it on removal.

        def __setattr__(self, name: str, value: object) -> None:
            if name != "world" or isinstance(value, World):
                super().__setattr__(name, value)

        def __delattr__(self, name: str) -> None:
            if name != "world":
                super().__delattr__(name)

    def process(self, seconds: float | None = None, *args: Any, **kwargs: Any) -> None:
        if seconds is None:
            self.world.step()
        else:
            self.world.update(seconds)
