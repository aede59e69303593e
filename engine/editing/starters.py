"""First values for what is added in the editor, chosen so that it shows at once."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import pygame

from tuftfx.components.base.data import Data
from tuftfx.components.base.introspection import check_dims, non_default_values
from tuftfx.components.curves import Gradient
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.generators import Burst, Bursts, EvenRing, Fill, Generator, Rate
from tuftfx.components.grass import GrassPatch
from tuftfx.components.looks import Look, Sprite
from tuftfx.components.shapes import DiscShape, LineShape
from tuftfx.editing.fields import FieldInfo, fields_of
from tuftfx.scene import Scene

_PIXELS_PER_METRE = 64
_LENGTHS = {"radius": 40, "length": 160, "size": 120, "force": 300, "velocity": 200}
"""In pixels, or pixels and seconds."""

_NUMBERS = {"per_second": 50, "per_unit": 0.5, "interval": 0.5, "time": 0, "capacity": 200}

_USUAL_SIZES = {
    "units": 20, "units/s": 100, "units/s^2": 200, "degrees": 100, "degrees/s": 200, "1/s": 2,
    "1/units": 0.2, "1/units^2": 0.001,
}  # fmt: skip


def usual_size(field: FieldInfo, dims: int, unit: str = "") -> float:
    """Roughly how large a field's numbers are, by its unit or by another."""
    unit = unit or field.unit
    is_metres = dims == 3 and unit.startswith("units")
    return _USUAL_SIZES.get(unit, 1) / (_PIXELS_PER_METRE if is_metres else 1)


def new_effect(dims: int, *, crisp: bool = False) -> Effect:
    """Dots that fly out and shrink. They are soft and fade, unless they are `crisp`."""
    effect = Effect(
        life=(0.6, 1.2), speed=(60, 160), spread=180, size=18, end_size=4,
        color=Gradient("#fff0c0", "#ff9030", "#ff301000"), look=Sprite(blend="add"),
    )  # fmt: skip
    if crisp:
        colors = Gradient("#fff0c0", "#ff9030", "#c02818")
        effect = effect.replace(color=colors, look=Sprite("disc", crisp=True))
    if crisp and dims == 2:
        effect = effect.replace(speed=(20, 50), size=5, end_size=1)
    return effect.scaled(1 / _PIXELS_PER_METRE) if dims == 3 else effect


def new_emitter(dims: int, *, bursts: bool = False, crisp: bool = False) -> Emitter:
    """An emitter of `new_effect`: a steady one, or one burst."""
    return Emitter(new_effect(dims, crisp=crisp), Bursts((0, 40)) if bursts else Rate(50))


def with_generator(emitter: Emitter, generator: Generator) -> Emitter:
    """An emitter with one more generator, and with whatever else that needs."""
    if isinstance(generator, Fill):
        return emitter.replace(generators=generator, shape=None, offset=None, space="world")
    needs_capacity = isinstance(generator, EvenRing) and emitter.capacity is None
    capacity = _NUMBERS["capacity"] if needs_capacity else emitter.capacity
    return emitter.replace(generators=(*emitter.generators, generator), capacity=capacity)


def starter(kind: type[Data], dims: int, *, crisp: bool = False) -> Data:
    """A new generator, shape, look or component. Raises if it needs what only a user can give.

    With `crisp` it suits a small scene of pixel art.
    """
    unit = 1 / _PIXELS_PER_METRE if dims == 3 else 1 / 4 if crisp else 1
    given = _particular(unit).get(kind.__name__, {})
    if kind is GrassPatch and dims == 3:
        given |= {"roots": DiscShape(2), "height": 0.4, "density": 60}
    if crisp and kind is GrassPatch:
        given |= {"crisp": True, "density": 0.5 if dims == 2 else given["density"]}
    for field in fields_of(kind):
        is_sized = field.name in ("radius", "size", "length") and not issubclass(kind, Look)
        if field.name not in given and (field.is_required or is_sized):
            given[field.name] = _required(field, dims, unit)
    made = Bursts((0, 40)) if kind is Bursts else kind(**given)
    check_dims(made, dims)
    return made


def can_start(kind: type[Data], dims: int) -> bool:
    """Whether `starter` can make one. A mesh, for example, needs its vertices."""
    try:
        starter(kind, dims)
    except (TypeError, ValueError):
        return False
    return True


def changed_class(old: object, kind: type[Data], dims: int) -> Data:
    """A `starter` of another class, with each of the old one's fields that it can take."""
    new = starter(kind, dims)
    for name, value in non_default_values(old).items() if isinstance(old, Data) else ():
        with contextlib.suppress(TypeError, ValueError):
            new = new.replace(**{name: value})
    return new


def next_item(items: tuple[Data, ...], kind: type[Data], dims: int) -> Data:
    """One more for a list of one class. A burst is like the last, and a little later."""
    last = items[-1] if items else None
    return last.replace(time=last.time + 0.25) if isinstance(last, Burst) else starter(kind, dims)


def first_value(holder: Data | None, field: FieldInfo, dims: int) -> Any:
    """A stored value for a field of `holder` that is unset, or a new item for a list."""
    for candidate in _candidates(holder, field, dims):
        with contextlib.suppress(TypeError, ValueError):
            stored = field.check(candidate)
            return stored[0] if field.is_list else stored
    raise ValueError(f"{field.name} takes a value that cannot be made here: write it in the file")


def _candidates(holder: Data | None, field: FieldInfo, dims: int) -> Iterator[Any]:
    if holder and (start := getattr(field.check, "end_of", "")):
        yield getattr(holder, start)
    if field.kind == "object":
        yield from (starter(kind, dims) for kind in field.classes if can_start(kind, dims))
    usual = usual_size(field, dims) if field.unit.startswith("units") else 1
    numbers = (_NUMBERS.get(field.name, usual), 45, field.low)
    by_kind: dict[str, Iterable[Any]] = {
        "color": ["white"], "texture": ["soft"], "text": ["name"], "flag": [True],
        "option": field.options, "vector": [(0,) * dims, (0, -1, 0)[:dims]],
        "pair": [(1, 1), (0.5, 0.5)], "number": numbers, "integer": numbers,
        "other": [(0,) * dims],
    }  # fmt: skip
    yield from by_kind.get(field.kind, ())


def _particular(unit: float) -> dict[str, dict[str, Any]]:
    """The fields whose names alone do not say what suits them."""
    return {
        "Atmosphere": {"force": 1.5},
        "Burst": {"count": 20},
        "EvenRing": {"life": 1},
        "Fill": {"view": pygame.Rect((0, 0), Scene.size), "density": 0.001},
        "GlobalWind": {"force": 60 * unit},
        "GrassPatch": {"roots": LineShape(400 * unit), "height": 40 * unit, "density": 0.5 / unit},
        "LocalWind": {"force": 120 * unit, "radius": 120 * unit},
        "Magnet": {"radius": 200 * unit},
        "MaskShape": {"image": "star"},
        "ImageShape": {"image": "star"},
        "Object": {"members": ["star", "disc"]},
        "Periodic": {"count": 10},
        "Vortex": {"radius": 200 * unit},
    }


def _required(field: FieldInfo, dims: int, unit: float) -> Any:
    if field.name not in _LENGTHS:
        return first_value(None, field, dims)
    length = _LENGTHS[field.name] * unit
    for axes in (dims, 2) if field.kind == "vector" else ():
        with contextlib.suppress(ValueError):
            return field.check((length,) * axes)
    return length
