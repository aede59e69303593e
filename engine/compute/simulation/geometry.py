"""Sends the deflectors' meshes and tiles to the GPU only when they change."""

from typing import Any

from tuftfx.compute.device.tables import frozen
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.simulation import Simulation


class FrozenGeometry:
    """Frozen copies of the deflectors' meshes and tiles, which can be large."""

    def __init__(self, sim: Simulation) -> None:
        self._sim, self._revision = sim, 0
        self._copies: list[Array] = []

    def among(self, tables: tuple[Any, ...]) -> tuple[Any, ...]:
        """A kernel's arguments, with the copies in place of their originals."""
        shapes = self._sim.systems[Deflectors].shapes
        originals = (shapes.nodes.rows, shapes.faces.rows, shapes.cells.rows)
        if shapes.revision != self._revision:
            self._revision, self._copies = shapes.revision, list(map(frozen, originals))
        copies = dict(zip(map(id, originals), self._copies, strict=True))
        return tuple(copies.get(id(table), table) for table in tables)
