"""When a libGDX emitter gives birth, and how long its particles live.

These timelines run over the emitter's duration, and the file's times are in milliseconds.
"""

import math
from typing import Any

from tuftfx.components.base import checks
from tuftfx.components.curves import Curve
from tuftfx.components.generators import Burst, Bursts, Generator, Periodic, Rate
from tuftfx.components.variation import Driven
from tuftfx.formats.curve_fitting import curve_or_number, number_or_range, short_float
from tuftfx.formats.libgdx.sections import Sections
from tuftfx.formats.libgdx.values import (
    FRAME,
    Scaled,
    for_one_run,
    mean_of,
    middle_of,
    optional_range,
    range_of,
    scaled_value,
)
from tuftfx.formats.limits import MAX_IMPORTED_PARTICLES

_SHORT_DURATION = 1  # second: in a longer one, a frame more or less does not show
_MIXED_RUNS = 3
_FOREVER = 10**9  # cycles
_count = checks.integer(0, MAX_IMPORTED_PARTICLES)


class Timing:
    """An emitter's timing, in seconds.

    Attributes:
        life: The value of `Effect.life`.
        mean_life: Its average.
        life_offset: The least and the most of a life that has passed at birth.
        duration: That of one run, or None if the runs follow each other with no change.
    """

    def __init__(self, sections: Sections) -> None:
        self._sections = sections
        delay, duration = sections["Delay"], sections["Duration"]
        self.delay = max(middle_of(delay, optional_range(delay)), 0) / 1000
        self._stated = self._run = max(middle_of(duration, range_of(duration)), 0) / 1000
        if self._stated < _SHORT_DURATION:  # it gives birth for whole frames
            self._run = max(math.ceil(round(self._stated / FRAME, 3)), 1) * FRAME
        is_continuous = sections["Options"].flag("continuous")
        # If several runs' particles are alive together, they show the whole range of lives.
        stated_life = mean_of(scaled_value(sections, "Life").drawn()) / 1000
        mixes_runs = is_continuous and _MIXED_RUNS * (self.delay + self._run) <= stated_life
        lowest, highest = (
            [(time, max(short_float(each / 1000), 0)) for time, each in keys]
            for keys in self._over_run("Life", FRAME, is_independent=mixes_runs).extremes()
        )
        lives = [(t, number_or_range(a, b)) for (t, a), (_, b) in zip(lowest, highest, strict=True)]
        is_level = len({life for _, life in lives}) == 1
        keys = tuple((short_float(time), life) for time, life in lives)
        self.life: Any = lives[0][1] if is_level else Driven("time", keys)
        self.mean_life = (mean_of(lowest) + mean_of(highest)) / 2
        self._shortest_life = min(life for _, life in lowest)
        self.life_offset = self._life_offset()
        # libGDX drops the fraction of each end of the rate.
        emission = self._over_run("Emission", FRAME / 2)
        emission = emission._replace(low=_whole(emission.low), high=_whole(emission.high))
        self._rates = [(time, max(rate, 0)) for time, rate in emission.drawn()]
        is_steady = is_level and len({rate for _, rate in self._rates}) == 1 and not self.delay
        self.loop = is_continuous and not is_steady
        self.duration = None if is_continuous and is_steady else self._run

    def births(self) -> tuple[list[Generator], int]:
        """The emitter's generators and its capacity."""
        count = self._sections["Count"]
        most = int(count.number("max", _count))
        least = min(int(count.number("min", _count)), most)
        mean_rate = mean_of(self._rates)
        if least and (least == most or not mean_rate):
            return [Periodic(0, least)], least
        if not mean_rate:  # every emitter starts with one particle
            return [Bursts((0, 1))], most
        rate = curve_or_number([(time * self._run, rate) for time, rate in self._rates])
        if self.loop and math.ceil(due := round(mean_rate * self._run, 3)) > 1.25 * due:
            message = f"each loop's {due:g} births are rounded up, where libGDX carries them over"
            self._sections["Emission"].note(message)
        return [Rate(rate), *(self._top_up(least, mean_rate) if least else ())], most

    def _top_up(self, least: int, mean_rate: float) -> list[Generator]:
        """The births that keep `least` particles alive, on top of those of the rate."""
        in_first_frame = 1 + int(self._rates[0][1] * FRAME)
        bursts = [] if self.loop else [Burst(0, max(least - in_first_frame, 0))]
        life = max(self.mean_life, FRAME)
        lacking = max(round(least - mean_rate * life), 0)
        none_dies = self.duration is not None and self.duration <= self._shortest_life
        if not self.loop and (none_dies or not lacking):
            return [Bursts(*bursts)]
        if not self.loop and isinstance(self.life, float):
            # Each burst dies, and is replaced, as one.
            return [Bursts(*bursts, Burst(life, lacking, cycles=_FOREVER, interval=life))]
        self._sections["Count"].note("the min is kept on average, and not at every moment")
        start = 0 if self.loop else self._shortest_life
        rate = Rate(Curve((start, 0), (start, short_float(lacking / life))))
        return [rate] if self.loop else [Bursts(*bursts), rate]

    def _life_offset(self) -> tuple[float, float]:
        offset = self._over_run("Life Offset", FRAME)
        if not offset.is_level:
            self._sections["Life Offset"].note("its timeline is replaced by its average")
        life = 1000 * self.mean_life or math.inf
        low, high = (min(max(mean_of(keys) / life, 0), 1) for keys in offset.extremes())
        return low, high

    def _over_run(self, title: str, lead: float, *, is_independent: bool = False) -> Scaled:
        """A value whose timeline covers one run.

        libGDX moves its time on before each frame's births, so a short run is `lead` seconds ahead.
        """
        section, value = self._sections[title], scaled_value(self._sections, title)
        if not (section.flag("independent", "false") or is_independent):
            value = for_one_run(section, value)
        if self._stated >= _SHORT_DURATION:
            return value
        if not self._stated:
            return value.between_times(1, 1)
        return value.between_times(lead / self._stated, (lead + self._run) / self._stated)


def _whole(ends: tuple[float, float]) -> tuple[float, float]:
    return math.trunc(ends[0]), math.trunc(ends[1])
