"""Turns a setting's base and variance into the value of an effect's field."""

import math

from tuftfx.components.variation import Vary
from tuftfx.formats.curve_fitting import short_float
from tuftfx.formats.particle_designer.settings import Settings


def varying(settings: Settings, key: str, variance_key: str = "", *, sign: int = 1) -> float | Vary:
    """A setting and its variance, as the value of a field. `sign` multiplies the setting."""
    return varied(sign * settings.number(key), settings.number(variance_key or f"{key}Variance"))


def non_negative(settings: Settings, key: str) -> float | Vary:
    """As `varying`, for a field that the engines clamp at 0."""
    mean, variance = settings.number(key), abs(settings.number(f"{key}Variance"))
    return varied(*clamped(settings, key, mean, variance))


def clamped(
    settings: Settings, key: str, mean: float, variance: float, high: float = math.inf
) -> tuple[float, float]:
    """A mean from 0 to `high`, as a field needs, and a variance that keeps the clamped average."""
    limit = min(max(mean, 0), high)
    reach = variance - abs(mean - limit)  # how far the values come back inside the limit
    if limit == mean or reach <= 0:
        return limit, max(reach, 0)
    settings.note(key, "it is out of range, so its variance is narrowed to give the same average")
    return limit, reach**2 / variance


def varied(mean: float, variance: float) -> float | Vary:
    """A mean and a variance as a field takes them: a plain number if it does not vary."""
    mean, variance = short_float(mean), short_float(abs(variance))
    return Vary(mean, variance) if variance else mean
