"""Decides what a draw shows, and in what order. Both back ends carry out the same plan."""

import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.base.errors import named
from tuftfx.components.effect import layer_name
from tuftfx.render.atlas import Atlas
from tuftfx.render.cameras import CameraLike
from tuftfx.render.geometry.blade_styles import BladeStyleTable
from tuftfx.render.geometry.look_table import NO_LAYER, LayerName, LookTable, in_drawing_order
from tuftfx.render.view import VIEW, ViewValues, view_of
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.springs.system import Springs

Layers: TypeAlias = LayerName | Sequence[LayerName]


def chosen_layers(value: object) -> LayerName | tuple[LayerName, ...] | None:
    """Check a `layer` argument, and return one layer, a tuple of them, or None for all."""
    if isinstance(value, list | tuple):
        return tuple(map(layer_name, value))
    return None if value is None else layer_name(value)


class DrawItem(NamedTuple):
    """One thing to draw: particles, blades, or both, mixed from far to near.

    Attributes:
        layer: The index of the particles' layer in their look table, EVERY_LAYER or NO_LAYER.
        by_depth: Whether the particles of each layer are sorted from far to near.
        grass_layer: The index of the blades' layer in their style table, or NO_LAYER.
        is_springs: Whether the particles are the sprites of spring points, and not the world's.
    """

    layer: int
    by_depth: bool
    grass_layer: int = NO_LAYER
    is_springs: bool = False


_item = functools.lru_cache(256)(DrawItem)  # a small draw would notice the time to make them anew


def plan_draw(
    chosen: LayerName | tuple[LayerName, ...] | None, by_depth: bool, particles: LookTable,
    springs: LookTable | None, grass_layers: Mapping[LayerName, int],
) -> list[DrawItem]:  # fmt: skip
    """List what to draw for the `chosen` layers, or for all of them, from back to front.

    Spring sprites come first. A layer's blades go under its particles, or among them if the camera
    sorts `by_depth`. Particles that are all additive need sorting only to go among blades.
    """
    plan, sorts = [], by_depth and not particles.all_additive
    for name in chosen if isinstance(chosen, tuple) else (chosen,):
        if springs and (layer := springs.layer_index(name)) != NO_LAYER:
            plan.append(_item(layer, by_depth and not springs.all_additive, is_springs=True))
        names: Sequence[LayerName | None] = (name,)
        if name is None and grass_layers:  # without grass, one item can hold every layer
            only_grass = [each for each in grass_layers if each not in particles.layers]
            names = in_drawing_order([*only_grass, *particles.layers])
        for each in names:
            layer = particles.layer_index(each)
            blades = NO_LAYER if each is None else grass_layers.get(each, NO_LAYER)
            if blades != NO_LAYER and (layer == NO_LAYER or not by_depth):
                plan.append(_item(NO_LAYER, False, blades))
                blades = NO_LAYER
            if layer != NO_LAYER:
                plan.append(_item(layer, sorts or blades != NO_LAYER, blades))
    return plan


class DrawPlanner:
    """Keeps the tables that say how one world is drawn, and plans each draw from them.

    Attributes:
        view: One VIEW row, for the latest draw.
        grass: The styles of its patches.
        particles, springs: The looks of the world's particles, and of its spring sprites.
    """

    def __init__(self, atlas: Atlas) -> None:
        self.view, self._atlas = np.zeros(1, VIEW), atlas
        self.particles, self.springs = LookTable(atlas), LookTable(atlas)
        self.grass = BladeStyleTable(atlas)
        self._last_view: ViewValues = ()
        self._default_view_size: tuple[int, int] | None = None  # if the last draw had no camera
        self._by_depth = False

    def plan(
        self, sim: Simulation, size: tuple[int, int], camera: CameraLike | None,
        layer: Layers | None,
    ) -> list[DrawItem]:  # fmt: skip
        """Bring the view, the tables and the atlas up to date, and list what to draw."""
        if camera is not None or size != self._default_view_size:
            view, self._by_depth = view_of(camera, sim.dims, *size)
            self._default_view_size = size if camera is None else None
            if view != self._last_view:
                self.view[0] = self._last_view = view
        chosen = None if layer is None else named("layer", chosen_layers, layer)
        particles, springs, grass = self.particles, self.springs, self.grass
        sprites = sim.systems[Springs].sprites
        changed = particles.update(sim) | grass.update(sim.systems[Grass])
        if (sprites and springs.update(sprites.sim)) or changed:
            self._atlas.keep_only(particles.textures | springs.textures | grass.textures)
        in_use = springs if sprites else None
        return plan_draw(chosen, self._by_depth, particles, in_use, grass.layers)
