"""The order of a world's systems: the nine that are built in, and the game's own among them."""

from typing import Any

import esper

from tuftfx.components.base.errors import suggestion
from tuftfx.systems.order import STEP
from tuftfx.systems.simulation import NamedSystem, System
from tuftfx.world.backends import Backend
from tuftfx.world.esper_context import EsperContext
from tuftfx.world.system_times import SystemTimes


class SystemList:
    """The systems that a step runs.

    Attributes:
        systems: In order, the built-in ones and the game's.
        times: How long each took in the last call.
        has_user_systems: Whether any is the game's.
    """

    def __init__(self, backend: Backend, context: EsperContext) -> None:
        self.systems: list[NamedSystem | esper.Processor] = list(backend.systems)
        self.times = SystemTimes()
        self.has_user_systems = False
        self._sim, self._context = backend.sim, context
        self._roles = dict(zip(map(id, backend.systems), STEP, strict=True))

    def add(self, system: Any, before: Any, after: Any) -> None:
        """Insert a game's system: last, or else `before` or `after` another."""
        if isinstance(system, type) or not callable(getattr(system, "process", None)):
            raise TypeError(f"system: must be an esper.Processor instance, not {system!r}")
        if any(system is other for other in self.systems):
            raise ValueError("system: it is already in this world")
        if before is not None and after is not None:
            raise ValueError("add_system: give before or after, not both")
        position = len(self.systems) if before is None else self._position_of("before", before)
        if after is not None:
            position = self._position_of("after", after) + 1
        self._context.adopt(system)
        self._splice(slice(position, position), [system])
        self.note_user_systems()

    def remove(self, system: Any) -> None:
        """Take out a game's system."""
        position = self._position_of("system", system)
        if self.role_of(self.systems[position]):
            raise ValueError(f"system: {system!r} is built in, and stays")
        self._splice(slice(position, position + 1), [])
        self.note_user_systems()

    def role_of(self, system: object) -> type[System] | None:
        """Which of the nine built-in systems it is, or None for a game's own."""
        return self._roles.get(id(system))

    def times_by_name(self) -> dict[str, float]:
        """`times`, as `stats.times` gives them. Systems of one name are added together."""
        times: dict[str, float] = {}
        totals = self.times.seconds(len(self.systems))
        for name, seconds in zip(map(self._name_of, self.systems), totals, strict=True):
            times[name] = times.get(name, 0) + seconds
        return times

    def _splice(self, place: slice, systems: list[Any]) -> None:
        """Put systems in place of some of the order. The others keep their times."""
        totals = self.times.seconds(len(self.systems))
        totals[place] = [0.0] * len(systems)
        self.times.clear()  # in case an exception follows the next line
        self.systems[place] = systems
        self.times.set_seconds(totals)

    def _name_of(self, system: Any) -> str:
        return str(system.name if self.role_of(system) else type(system).__name__)

    def _position_of(self, argument: str, system: Any) -> int:
        """Where a system is in the order. It is given as itself, as its type, or by its name."""
        names = list(map(self._name_of, self.systems))
        for position, other in enumerate(self.systems):
            if system is other or system in (type(other), names[position]):
                return position
        known = ", ".join(names) + suggestion(system, names)
        raise ValueError(f"{argument}: there is no system {system!r} among {known}")

    def note_user_systems(self) -> None:
        """Note whether there are any, and whether one lies where the fused path would skip it."""
        is_users = [not self.role_of(system) for system in self.systems]
        start, end = (self._position_of("system", name) for name in ("Lifetime", "Motion"))
        self._sim.block_fusion(SystemList, applies=any(is_users[start:end]))
        self.has_user_systems = any(is_users)
