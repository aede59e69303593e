"""Turns a world into batches. It never changes the simulation."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from tuftfx.components.base.errors import named
from tuftfx.components.effect import layer_name
from tuftfx.render.atlas import Atlas
from tuftfx.render.geometry.batches import (
    BATCHES,
    CRISP,
    HARD_EDGED,
    QUAD,
    QUADS,
    STYLE,
    VERTEX,
    VERTICES,
    BatchArrays,
    empty_batches,
)
from tuftfx.render.geometry.debug import Wireframes
from tuftfx.render.geometry.grass import NO_PARTICLES, GrassBatcher, Painted
from tuftfx.render.geometry.look_table import in_drawing_order, style_of
from tuftfx.render.geometry.particle_kernels import paint_wires
from tuftfx.render.geometry.particles import ParticleBatcher
from tuftfx.render.view import VIEW, view_of
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.springs.system import Springs
from tuftfx.systems.storage.heap import grown_to

Layers: TypeAlias = str | int | Sequence[str | int]

_WIRE_STYLE = np.array([style_of("alpha", CRISP | HARD_EDGED)], STYLE)
_CLOSED = 16
"""Added to a batch's kind, so that nothing more joins it."""


def chosen_layers(value: Any) -> Layers | None:
    """One layer, a tuple of them, or None for all."""
    if isinstance(value, list | tuple):
        return tuple(map(layer_name, value))
    return None if value is None else layer_name(value)


class BatchBuilder:
    """After `paint`, `batches` lists runs of `quads` and `vertices`, which read from `atlas`."""

    def __init__(self) -> None:
        self.atlas = Atlas()
        self.quads, self.vertices = np.zeros(256, QUAD), np.zeros(0, VERTEX)
        self._batches = empty_batches(16)
        self._counts, self._view = np.zeros(3, np.int64), np.zeros(1, VIEW)
        self.counts = self._counts.data
        self._last_view: tuple[Any, ...] = ()
        self._particle_batcher, self._sprites, self._grass_batcher = (
            ParticleBatcher(self.atlas),
            ParticleBatcher(self.atlas),
            GrassBatcher(),
        )
        self._wireframes = Wireframes()

    @property
    def has_only_masks(self) -> bool:
        return not self.atlas.has_colors and not self._grass_batcher.layers

    @property
    def depth_sign(self) -> float:
        """-1 if the camera's depth buffer holds nearer things as maximum, and else 1."""
        return float(self._view["depth_sign"][0])

    @property
    def batches(self) -> Array:
        return self._batches[1 : self.counts[BATCHES] + 1]

    def build(
        self, sim: Simulation, size: tuple[int, int], camera: Any, layer: Any, debug: bool,
        step_fraction: float,
    ) -> None:  # fmt: skip
        view, by_depth = view_of(camera, sim.dims, *size)
        if view != self._last_view:
            self._view[0] = self._last_view = view
        chosen = named("layer", chosen_layers, layer)
        sprites, grass, grass_batcher = (
            sim.systems[Springs].sprites,
            sim.systems[Grass],
            self._grass_batcher,
        )
        changed = self._particle_batcher.follow(sim) | grass_batcher.follow(grass, self.atlas)
        if (sprites and self._sprites.follow(sprites.sim)) or changed:
            in_use = (
                self._particle_batcher.looks.textures
                | self._sprites.looks.textures
                | grass_batcher.textures
            )
            self.atlas.keep_only(in_use)
        while True:
            self.counts[QUADS] = self.counts[VERTICES] = self.counts[BATCHES] = 0
            for each in chosen if isinstance(chosen, tuple) else (chosen,):
                if sprites:
                    self._paint(
                        sprites.sim, self._sprites, each, by_depth, step_fraction, sprites.edges
                    )
                if grass_batcher.layers:
                    self._paint_with_grass(grass, each, by_depth, step_fraction)
                else:
                    self._paint(sim, self._particle_batcher, each, by_depth, step_fraction, None)
            if debug:
                wires = self._wireframes.of(sim)
                paint_wires(*self._canvas(), self.atlas.solid, wires, _WIRE_STYLE)
            if self._fits():
                return
            self._make_room()

    def _paint(
        self,
        sim: Simulation,
        particle_batcher: ParticleBatcher,
        layer: Any,
        by_depth: bool,
        step_fraction: float,
        edges: Any,
    ) -> None:
        """One layer of particles, or all. The GPU back end does this and the next its own way."""
        particle_batcher.paint(sim, self._canvas(), layer, by_depth, step_fraction, edges)

    def _paint_with_grass(
        self, grass: Grass, chosen: Any, by_depth: bool, step_fraction: float
    ) -> None:
        """A layer's blades go under its particles, or among them if it is sorted by depth."""
        sim, particle_batcher, grass_batcher = (
            grass.sim,
            self._particle_batcher,
            self._grass_batcher,
        )
        grass.settle()
        for layer in self._layers(chosen):
            if (
                layer in grass_batcher.layers
                and by_depth
                and layer in particle_batcher.looks.layers
            ):
                before = self._counts.copy()
                last_kind = self._batches["kind"][before[BATCHES] :][:1]  # empty if they overran
                last_kind += _CLOSED
                self._paint(sim, particle_batcher, layer, by_depth, step_fraction, None)
                last_kind -= _CLOSED
                grass_batcher.paint(grass, self._canvas(), layer, step_fraction, self._lift(before))
                continue
            if layer in grass_batcher.layers:
                grass_batcher.paint(grass, self._canvas(), layer, step_fraction, NO_PARTICLES)
            self._paint(sim, particle_batcher, layer, by_depth, step_fraction, None)

    def _layers(self, chosen: Any) -> list[str | int]:
        """The one that was chosen, or else those of the grass and the effects, in order."""
        if chosen is not None:
            return [chosen]
        of_effects = self._particle_batcher.looks.layers
        only_grass = [name for name in self._grass_batcher.layers if name not in of_effects]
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

    def _canvas(self) -> BatchArrays:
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
        self.quads, self.vertices = grown_to(self.quads, quads), grown_to(self.vertices, vertices)
        self._batches = grown_to(self._batches, batches + 1)
