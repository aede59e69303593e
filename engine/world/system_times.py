"""Times each system, for `stats.times`."""

from operator import add, sub


class SystemTimes:
    """The seconds that each system has taken in one `update` or `step` call.

    A small step would notice the arithmetic, so steps only read the clock. The differences are
    taken when they are asked for.

    Attributes:
        readings: For each recent step, the clock at its start and at the end of each system. The
            last step may not have finished.
    """

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.readings: list[list[float]] = []
        self._earlier: list[float] = []

    def seconds(self, count: int) -> list[float]:
        """The total of each of `count` systems, in order."""
        totals = self._earlier or [0.0] * count
        if not self.readings:
            return totals.copy()
        *steps, last = self.readings
        steps.append(last + last[-1:] * (count + 1 - len(last)))
        sums = list(map(sum, zip(*steps, strict=True)))
        return list(map(add, totals, map(sub, sums[1:], sums)))

    def set_seconds(self, totals: list[float]) -> None:
        """Put totals in place of the readings: when the order changes, or there are many."""
        self.readings, self._earlier = [], totals
