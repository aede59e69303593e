"""Sends the deflectors' meshes and tiles to the GPU only when they change."""

from tuftfx.compute.device.tables import frozen
from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.simulation import Simulation


class FrozenGeometry:
    """Read-only copies of the deflectors' geometry, which can be large.

    A shader's other tables are compared with what it was last sent. A frozen one need not be.
    """

    def __init__(self, sim: Simulation) -> None:
        self._sim, self._revision = sim, 0

    def arrays(self) -> Geometry:
        """The copies to give a shader. They are the same objects until the geometry changes."""
        storage = self._sim.systems[Deflectors].geometry
        if storage.revision != self._revision:
            self._revision, self._copies = storage.revision, Geometry(*map(frozen, storage.arrays))
        return self._copies
