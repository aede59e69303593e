"""Turns stored values back into the short forms that a person writes, in TOML or in Python."""

import hashlib
import io
import itertools
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base.builtin_textures import SHAPES
from tuftfx.components.base.tile_cells import Cells, IndexedGrid
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.region import Region
from tuftfx.components.texture import Texture, as_texture
from tuftfx.components.tile_legend import CellValue, cell_value
from tuftfx.components.variation import Choice, Driven

_Keys = tuple[tuple[float, Any], ...]


def is_color(value: Any) -> bool:
    """Whether a stored value is a colour. Checks store one as four ints, and numbers as floats."""
    is_four = isinstance(value, tuple | list) and len(value) == 4
    return is_four and all(type(each) is int and 0 <= each <= 255 for each in value)


def as_hex(color: tuple[int, ...]) -> str:
    return "#" + bytes(color[:3] if color[3] == 255 else color).hex()


def as_rect(region: Region) -> list[float]:
    """Left, top, width and height."""
    return [*map(float, (*(region.center - region.size / 2), *region.size))]


def saved_values(cells: Cells) -> IndexedGrid:
    """A tile map's values as a file has them: "." if empty, and "#" for any plain block."""
    indices, values = cells.indexed()
    block = next(mark for mark in map(chr, itertools.count(ord("#"))) if _is_block(cells, mark))
    saved = (block if _is_block(cells, value) else value or "." for value in values)
    return IndexedGrid(indices, tuple(saved))


def _is_block(cells: Cells, value: CellValue) -> bool:
    return cells.legend.tile_for(cell_value(value)) is True and value not in cells.legend


def is_plain(cells: Cells) -> bool:
    """Whether to know which cells are solid is to know all of a tile map."""
    return not cells.legend and not cells.has_shapes


def as_rows(cells: Cells) -> list[str] | None:
    """A tile map as text. None if it is empty, starts off (0, 0), or a value is no character."""
    indices, values = saved_values(cells)
    marks = [value for value in values if isinstance(value, str) and len(value) == 1]
    if cells.top or cells.left or not indices.size or len(marks) < len(values):
        return None
    return ["".join(map(marks.__getitem__, row)) for row in indices.tolist()]


def texture_name(texture: Texture, folder: Path) -> str | None:
    """A built-in name, or the path from a folder to a file that still holds these pixels."""
    if texture.name in SHAPES and as_texture(texture.name) == texture:
        return texture.name
    try:
        if texture.path is None or as_texture(texture.path) != texture:
            return None
        relative = Path(os.path.relpath(texture.path, folder.resolve())).as_posix()
    except ValueError:  # it is gone or damaged, or is on another drive
        return None
    return f"./{relative}" if relative in SHAPES else relative


def as_file(value: Texture | NDArray[Any]) -> tuple[str, bytes]:
    """The name and bytes of a .png or .npy file that holds the value.

    The name is a hash of the value, so writing the file harms no other version. It is not a hash
    of the PNG, because the same pixels compress to other bytes on another platform.
    """
    from PIL import Image

    data = io.BytesIO()
    np.save(data, value.pixels if isinstance(value, Texture) else value, allow_pickle=False)
    stem = hashlib.sha256(data.getvalue()).hexdigest()[:12]
    if not isinstance(value, Texture):
        return f"{stem}.npy", data.getvalue()
    image = io.BytesIO()
    Image.fromarray(value.pixels).save(image, "PNG")
    return f"{stem}.png", image.getvalue()


def shortest_keys(curve: Curve | Gradient) -> list[object]:
    """The keys of a curve or a gradient, without their times if those are implied."""
    values: list[object] = [value for _, value in curve.keys]
    return values if type(curve)(values, ease=curve.ease).keys == curve.keys else list(curve.keys)


def driven_arguments(driven: Driven) -> list[object]:
    """What `fx.driven` would take, to make it."""
    keys, values = list(driven.keys), [value for _, value in driven.keys]
    if driven.in_turn:
        return [driven.source, Choice(tuple(values))]
    if len(values) != 1 and _are_even(driven.keys) and driven.ease == "linear":
        return [driven.source, *values]
    if all(map(is_color, values)):
        return [driven.source, Gradient(keys, ease=driven.ease)]
    are_numbers = all(type(value) is float for value in values)
    return [driven.source, Curve(keys, ease=driven.ease) if are_numbers else keys]


def _are_even(keys: _Keys) -> bool:
    return all(time == index / max(len(keys) - 1, 1) for index, (time, _) in enumerate(keys))
