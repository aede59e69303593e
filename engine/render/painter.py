"""Turns a world into batches. It never changes the simulation."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from tuftfx.components.effect import layer_name
from tuftfx.components.errors import named
from tuftfx.render.atlas import Atlas
from tuftfx.render.batches import (
    BATCHES,
    CRISP,
    HARD_EDGED,
    QUAD,
    QUADS,
    STYLE,
    VERTEX,
    VERTICES,
    CanvasArrays,
    empty_batches,
)
from tuftfx.render.crowd import Crowd
from tuftfx.render.lawn import NO_PARTICLES, Lawn, Painted
from tuftfx.render.looks import in_drawing_order, style_of
from tuftfx.render.strokes import paint_wires
from tuftfx.render.view import VIEW, view_of
from tuftfx.render.wireframes import Wireframes
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.springs import Springs
from tuftfx.systems.storage.heap import at_least

Layers: TypeAlias = str | int | Sequence[str | int]

_WIRE_STYLE = np.array([style_of("alpha", CRISP | HARD_EDGED)], STYLE)
_CLOSED = 16
"""Added to a batch's kind, so that nothing more joins it."""


def chosen_layers(value: Any) -> Layers | None:
    """One layer, a tuple of them, or None for all."""
    if isinstance(value, list | tuple):
        return tuple(map(layer_name, value))
    return None if value is None else layer_name(value)


class Painter:
    """After `paint`, `batches` lists runs of `quads` and `vertices`, which read from `atlas`."""

    def __init__(self) -> None:
        self.atlas = Atlas()
        self.quads, self.vertices = np.zeros(256, QUAD), np.zeros(0, VERTEX)
        self._batches = empty_batches(16)
        self._counts, self._view = np.zeros(3, np.int64), np.zeros(1, VIEW)
        self.counts = self._counts.data
        self._last_view: tuple[Any, ...] = ()
        self._crowd, self._puppets, self._lawn = Crowd(self.atlas), Crowd(self.atlas), Lawn()
        self._wireframes = Wireframes()

    @property
    def has_only_masks(self) -> bool:
        return not self.atlas.has_colors and not self._lawn.layers

    @property
    def depth_sign(self) -> float:
        """-1 if the camera's depth buffer holds nearer things as greater, and else 1."""
        return float(self._view["depth_sign"][0])

    @property
    def batches(self) -> Array:
        return self._batches[1 : self.counts[BATCHES] + 1]

    def paint(
        self, sim: Simulation, size: tuple[int, int], camera: Any, layer: Any, debug: bool,
        blend: float,
    ) -> None:  # fmt: skip
        view, by_depth = view_of(camera, sim.dims, *size)
        if view != self._last_view:
            self._view[0] = self._last_view = view
        chosen = named("layer", chosen_layers, layer)
        puppets, grass, lawn = sim.systems[Springs].puppets, sim.systems[Grass], self._lawn
        changed = self._crowd.follow(sim) | lawn.follow(grass, self.atlas)
        if (puppets and self._puppets.follow(puppets.sim)) or changed:
            in_use = self._crowd.looks.textures | self._puppets.looks.textures | lawn.textures
            self.atlas.keep_only(in_use)
        while True:
            self.counts[QUADS] = self.counts[VERTICES] = self.counts[BATCHES] = 0
            for each in chosen if isinstance(chosen, tuple) else (chosen,):
                if puppets:
                    self._paint(puppets.sim, self._puppets, each, by_depth, blend, puppets.edges)
                if lawn.layers:
                    self._paint_with_grass(grass, each, by_depth, blend)
                else:
                    self._paint(sim, self._crowd, each, by_depth, blend, None)
            if debug:
                wires = self._wireframes.of(sim)
                paint_wires(*self._canvas(), self.atlas.solid, wires, _WIRE_STYLE)
            if self._fits():
                return
            self._make_room()

    def _paint(
        self, sim: Simulation, crowd: Crowd, layer: Any, by_depth: bool, blend: float, edges: Any
    ) -> None:
        """One layer of particles, or all. The GPU back end does this and the next its own way."""
        crowd.paint(sim, self._canvas(), layer, by_depth, blend, edges)

    def _paint_with_grass(self, grass: Grass, chosen: Any, by_depth: bool, blend: float) -> None:
        """A layer's blades go under its particles, or among them if it is sorted by depth."""
        sim, crowd, lawn = grass.sim, self._crowd, self._lawn
        grass.settle()
        for layer in self._layers(chosen):
            if layer in lawn.layers and by_depth and layer in crowd.looks.layers:
                before = self._counts.copy()
                last_kind = self._batches["kind"][before[BATCHES] :][:1]  # empty if they overran
                last_kind += _CLOSED
                self._paint(sim, crowd, layer, by_depth, blend, None)
                last_kind -= _CLOSED
                lawn.paint(grass, self._canvas(), layer, blend, self._lift(before))
                continue
            if layer in lawn.layers:
                lawn.paint(grass, self._canvas(), layer, blend, NO_PARTICLES)
            self._paint(sim, crowd, layer, by_depth, blend, None)

    def _layers(self, chosen: Any) -> list[str | int]:
        """The one that was chosen, or else those of the grass and the effects, in order."""
        if chosen is not None:
            return [chosen]
        of_effects = self._crowd.looks.layers
        only_grass = [name for name in self._lawn.layers if name not in of_effects]
        return in_drawing_order([*only_grass, *of_effects])

    def _lift(self, before: Array) -> Painted:
        """Take back what was painted since the counts were `before`."""
        if not self._fits():
            return NO_PARTICLES  # it will all be painted again
        quads = self.quads[before[QUADS] : self.counts[QUADS]].copy()
        vertices = self.vertices[before[VERTICES] : self.counts[VERTICES]].copy()
        runs = self.batches[before[BATCHES] :].copy()
        runs["first"] -= before[runs["kind"]]
        self._counts[:] = before
        return Painted(quads, vertices, runs)

    def _canvas(self) -> CanvasArrays:
        frames = self.atlas.frames.rows
        return self.quads, self.vertices, self._batches, self._counts, frames, self._view

    def _fits(self) -> bool:
        quads, vertices, batches = self.counts
        return (
            quads <= len(self.quads)
            and vertices <= len(self.vertices)
            and batches < len(self._batches)
        )

    def _make_room(self) -> None:
        quads, vertices, batches = self.counts
        self.quads, self.vertices = at_least(self.quads, quads), at_least(self.vertices, vertices)
        self._batches = at_least(self._batches, batches + 1)
