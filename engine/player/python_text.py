"""Spells a description as the Python that would make it."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from tuftfx.components.builtin_textures import SHAPES
from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.data import Data
from tuftfx.components.region import Region
from tuftfx.components.texture import Texture
from tuftfx.components.variation import Between, Choice, Driven, Vary
from tuftfx.filming.outputs import save_picture
from tuftfx.formats import vocabulary as words

_WIDTH = 96
_IMAGES = Path("tuftfx-images")


def as_python(value: Any) -> str:
    """An expression that needs `tuftfx as fx` and `pygame`. Images with no file are given one."""
    match value:
        case Data():
            return _call(*_parts(value))
        case Texture() if value.name in SHAPES:
            return repr(value.name)
        case Texture():
            path, here = value.path or _stored(value), Path.cwd().resolve()
            return repr((path.relative_to(here) if path.is_relative_to(here) else path).as_posix())
        case np.ndarray():
            return repr(value.tolist())
        case type():
            return f"fx.{value.__name__}"
        case float():
            return repr(int(value) if value.is_integer() and abs(value) < 1e15 else value)
        case (int(), int(), int(), int()) if all(0 <= each <= 255 for each in value):
            return f'"#{bytes(value[:3] if value[3] == 255 else value).hex()}"'
        case dict():
            pairs = [f"{as_python(key)}: {as_python(item)}" for key, item in value.items()]
            return _listed("{", pairs, "}")
        case tuple() if len(value) > 1 and all(isinstance(each, int | float) for each in value):
            return _listed("(", list(map(as_python, value)), ")")
        case tuple() | list():
            return _listed("[", list(map(as_python, value)), "]")
    return repr(value)


def _stored(texture: Texture) -> Path:
    from PIL import Image

    content = repr(texture.pixels.shape).encode() + texture.pixels.tobytes()
    path = _IMAGES / f"{hashlib.sha256(content).hexdigest()[:12]}.png"
    if not path.exists():
        _IMAGES.mkdir(exist_ok=True)
        save_picture(Image.fromarray(texture.pixels), path)
    return path


def _parts(data: Data) -> tuple[str, list[Any], dict[str, Any]]:
    """The function that makes it, and its arguments without and with names."""
    fields = data._given()
    match data:
        case Between() | Vary():
            return f"fx.{type(data).__name__.lower()}", list(data._values().values()), {}
        case Choice():
            return "fx.choice", list(fields.pop("options")), fields
        case Driven():
            return "fx.driven", [data.source, *_mapping(data)], {}
        case Region():
            box = [*map(float, (*(data.center - data.size / 2), *data.size))]
            return "pygame.Rect" if all(map(float.is_integer, box)) else "pygame.FRect", box, {}
        case Curve() | Gradient():
            keys = fields.pop("keys")
            times = dict(keys)
            return f"fx.{type(data).__name__}", [times if len(times) == len(keys) else keys], fields
    kind, ordered = words.public_kind(type(data)) or type(data), list[Any]()
    for name, parameter in words.parameters(kind).items():
        if name not in fields or parameter.kind is parameter.KEYWORD_ONLY:
            break
        value = fields.pop(name)
        ordered += value if parameter.kind is parameter.VAR_POSITIONAL else [value]
    if "stamps" in fields:
        fields["stamps"] = dict(fields["stamps"])
    return f"fx.{kind.__name__}", ordered, fields


def _mapping(driven: Driven) -> list[Any]:
    values = [value for _, value in driven.keys]
    if driven.in_turn:
        return [Choice(tuple(values))]
    if all(time == nth / max(len(values) - 1, 1) for nth, (time, _) in enumerate(driven.keys)):
        return values if len(values) != 1 else values * 2
    return [(Curve if isinstance(values[0], float) else Gradient)(*driven.keys)]


def _call(name: str, ordered: list[Any], named: dict[str, Any]) -> str:
    arguments = [*map(as_python, ordered), *(f"{k}={as_python(v)}" for k, v in named.items())]
    return _listed(f"{name}(", arguments, ")")


def _listed(opening: str, items: list[str], closing: str) -> str:
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= _WIDTH and "\n" not in line:
        return line
    rows = "".join(f"\n{item}," for item in items).replace("\n", "\n    ")
    return f"{opening}{rows}\n{closing}"
