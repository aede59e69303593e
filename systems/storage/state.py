"""The base class that marks an object as part of the simulation's state."""

from collections.abc import Sequence
from typing import ClassVar

from tuftfx.systems.kernels.types import Array


class State:
    """An object whose attributes a snapshot saves, along with all that they hold.

    Every mutable class that a `Simulation` reaches must derive from this, and needs nothing more.
    The lists of names below only make snapshots quicker. `tests/world/test_rollback.py` checks that
    the last two hide nothing that can change.
    """

    scratch_attributes: ClassVar[tuple[str, ...]] = ()
    """Attributes whose contents a snapshot skips, as they carry nothing between calls."""

    flat_attributes: ClassVar[tuple[str, ...]] = ()
    """Dicts and sets that a snapshot copies without looking at each item, as there are many.

    Every key and value must be immutable, or be reached in another way too.
    """

    record_attributes: ClassVar[tuple[str, ...]] = ()
    """Dicts of records. A snapshot also copies each record, a dict or an object, as a flat one."""

    def arrays_in_use(self) -> Sequence[Array]:
        """The parts of its scratch attributes that a snapshot must save after all."""
        return ()
