"""The base class that marks an object as part of the simulation's state."""

from collections.abc import Sequence
from typing import ClassVar

from tuftfx.systems.kernels.types import Array


class State:
    """An object whose attributes a snapshot saves, along with all that they hold.

    Every mutable class that a `Simulation` reaches must derive from this.
    """

    scratch_attributes: ClassVar[tuple[str, ...]] = ()
    """Attributes whose contents a snapshot skips, as they carry nothing between calls."""

    def arrays_in_use(self) -> Sequence[Array]:
        """The parts of its scratch attributes that a snapshot must save after all."""
        return ()
