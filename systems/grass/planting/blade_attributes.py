"""Draws each blade's size, resting shape and colours from its patch's fields."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.variation import Between, Choice, Vary
from tuftfx.systems.grass.planting.scatter import chances
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.kernels.types import Array

COLUMNS_OF = {
    "height": (t.HEIGHT, t.WIDTH),
    "width": (t.WIDTH,),
    "crisp": (t.WIDTH,),
    "lean": (t.REST,),
    "curl": (t.REST,),
    "rest_angles": (t.REST,),
    "color": (t.COLOR, t.ROOT_COLOR),
    "root_color": (t.ROOT_COLOR,),
    "textures": (t.HEIGHT, t.WIDTH, t.COLOR, t.ROOT_COLOR),
}
"""The columns that each field has a say in."""

_GREENS = Between((84, 150, 52, 255), (168, 204, 84, 255))
_WHITE = (255, 255, 255, 255)
_ROOT_SHADE = (0.3, 0.42, 0.4, 1)
_WIDTH_TO_HEIGHT, _CRISP_WIDTH_TO_HEIGHT = 1 / 11, 1 / 5
_NATURAL_LEAN, _NATURAL_CURL = Vary(0, 12), Vary(0, 40)


def draw_blade_attributes(
    fields: dict[str, Any], key: int, ids: Array, first_id: int
) -> dict[int, Array]:
    """The values that start at each column. A blade draws the same ones every time.

    Row 0 of an array among the `fields` is for the blade with `first_id`.
    """
    it, scattered = SimpleNamespace(**fields), fields["density"] is not None

    def drawn(name: str, default: Any, use: str | None = None) -> Array:
        value = getattr(it, name)
        if isinstance(value, np.ndarray):  # blades that were planted later go round it again
            return np.asarray(value[(ids - first_id) % len(value)], np.float64)
        return _draw(default if value is None else value, key, ids, use or name)

    sizes = np.array([image.pixels.shape[:2] for image in it.textures] or [(1, 1)])
    tall, wide = sizes[(chances(key, ids, "image") * len(sizes)).astype(int)].T[..., None]
    height = (tall if it.height is None else drawn("height", None)).clip(1e-6, 1e9)
    slimness = _CRISP_WIDTH_TO_HEIGHT if it.crisp else _WIDTH_TO_HEIGHT
    usual_width = height * (wide / tall if it.textures else slimness)
    natural = scattered and not it.textures
    lean = drawn("lean", _NATURAL_LEAN if scattered else 0)
    curl = drawn("curl", _NATURAL_CURL if natural else 0) / (SEGMENTS - 1)
    color = drawn("color", _WHITE if it.textures else _GREENS)
    shaded = color if it.textures else color * _ROOT_SHADE
    root_color = shaded if it.root_color is None else drawn("root_color", None, "color")
    return {
        t.HEIGHT: height,
        t.WIDTH: usual_width if it.width is None else drawn("width", None).clip(1e-6, 1e9),
        t.REST: np.hstack([lean, *[curl] * (SEGMENTS - 1)]) + it.rest_angles,
        t.COLOR: _packed(color),
        t.ROOT_COLOR: _packed(root_color),
    }


def _draw(value: Any, key: int, ids: Array, use: str) -> Array:
    """A row for each blade: one number, or four channels."""
    chance = chances(key, ids, use)[:, None]
    match value:
        case Between(low=low, high=high) | (low, high):
            return np.asarray(np.asarray(low) + chance * np.subtract(high, low))
        case Vary():
            channels = range(np.size(value.mean))
            each = np.column_stack([chances(key, ids, f"{use} {nth}") for nth in channels])
            return np.asarray(value.mean + (2 * each - 1) * value.variance)
        case Choice():
            ends = np.cumsum(value.weights or np.ones(len(value.options)))
            picks = np.searchsorted(ends, chance[:, 0] * ends[-1], "right")
            return np.asarray(np.array(value.options, np.float64).reshape(len(ends), -1)[picks])
    return np.asarray(0 * chance + value)


def _packed(colors: Array) -> Array:
    """Four bytes, in the bits of a float32."""
    return np.ascontiguousarray(np.rint(colors).clip(0, 255), np.uint8).view(np.float32)
