"""Samples each blade's size, resting shape and colours from its patch's fields."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from tuftfx.components.base.grass_checks import SEGMENTS
from tuftfx.components.grass import rows_above_root
from tuftfx.components.variation import Between, Vary, WeightedOptions, distribution_of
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
    "pivot": (t.HEIGHT, t.WIDTH),
}
"""The columns that each field affects."""

_GREENS = Between((84, 150, 52, 255), (168, 204, 84, 255))
_WHITE = (255, 255, 255, 255)
_ROOT_SHADE = (0.3, 0.42, 0.4, 1)
_WIDTH_TO_HEIGHT, _CRISP_WIDTH_TO_HEIGHT = 1 / 11, 1 / 5
_NATURAL_LEAN, _NATURAL_CURL = Vary(0, 12), Vary(0, 40)


def sample_blade_attributes(
    fields: dict[str, Any], key: int, ids: Array, first_id: int
) -> dict[int, Array]:
    """The values of the blades `ids`, by their first column. A blade always gets the same ones.

    Row 0 of an array among the `fields` is for the blade with `first_id`. They may also have
    "curves", with a row of a length and the joints' angles for each blade that was given as one.
    """
    patch, curves = SimpleNamespace(**fields), fields.get("curves")
    scattered = patch.density is not None and curves is None

    def sampled(name: str, default: Any, use: str | None = None) -> Array:
        value = getattr(patch, name)
        if isinstance(value, np.ndarray):  # blades that were planted later go round it again
            return np.asarray(value[(ids - first_id) % len(value)], np.float64)
        return _sample(default if value is None else value, key, ids, use or name)

    rooted = [(rows_above_root(each, patch.pivot), each.pixels.shape[1]) for each in patch.textures]
    sizes = np.array(rooted or [(1, 1)])
    images = (chances(key, ids, "image") * len(sizes)).astype(int)
    image_height, image_width = sizes[images].T[..., None]
    usual_height, rest = image_height, patch.rest_angles
    if isinstance(rest, np.ndarray):
        rest = sampled("rest_angles", None)
    if curves is not None:
        usual_height, angles = np.hsplit(sampled("curves", None), [1])
        rest = angles + rest
    height = (usual_height if patch.height is None else sampled("height", None)).clip(1e-6, 1e9)
    slimness = _CRISP_WIDTH_TO_HEIGHT if patch.crisp else _WIDTH_TO_HEIGHT
    usual_width = height * (image_width / image_height if patch.textures else slimness)
    natural = scattered and not patch.textures
    lean = sampled("lean", _NATURAL_LEAN if scattered else 0)
    curl = sampled("curl", _NATURAL_CURL if natural else 0) / (SEGMENTS - 1)
    color = sampled("color", _WHITE if patch.textures else _GREENS)
    shaded = color if patch.textures else color * _ROOT_SHADE
    root_color = shaded if patch.root_color is None else sampled("root_color", None, "color")
    return {
        t.HEIGHT: height,
        t.WIDTH: usual_width if patch.width is None else sampled("width", None).clip(1e-6, 1e9),
        t.REST: np.hstack([lean, *[curl] * (SEGMENTS - 1)]) + rest,
        t.COLOR: _packed(color),
        t.ROOT_COLOR: _packed(root_color),
    }


def _sample(value: Any, key: int, ids: Array, use: str) -> Array:
    """A row for each blade: one number, or four channels."""
    variation, chance = distribution_of(value, np.asarray), chances(key, ids, use)[:, None]
    if isinstance(variation, WeightedOptions):
        ends = np.cumsum(variation.weights)
        picks = np.searchsorted(ends, chance[:, 0] * ends[-1], "right")
        return np.asarray(np.array(variation.options, np.float64).reshape(len(ends), -1)[picks])
    if variation.is_centered:
        channels = range(variation.origin.size)
        chance = 2 * np.column_stack([chances(key, ids, f"{use} {nth}") for nth in channels]) - 1
    return np.asarray(variation.origin + chance * variation.extent)


def _packed(colors: Array) -> Array:
    """Each colour's four bytes, in the bits of a float32."""
    return np.ascontiguousarray(np.rint(colors).clip(0, 255), np.uint8).view(np.float32)
