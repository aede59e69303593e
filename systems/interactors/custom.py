"""Compiles a user's `Formula` subclass into an interactor's kernel.

A kernel checks no bounds, so a formula gets a copy of each name that it uses, and the copies hold
only numbers and arithmetic. With no array in reach, it has nothing to overrun.
"""

import builtins
import dataclasses
import dis
import functools
import itertools
import math
from collections.abc import Callable
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, get_args

import numpy as np

from tuftfx.components.formula import Formula
from tuftfx.systems.interactors.kinds import InteractorKind, Particle, Site, kind_of
from tuftfx.systems.kernels import equation, load_unlisted
from tuftfx.systems.kernels.primitives import Vec
from tuftfx.systems.kernels.types import Record, f32
from tuftfx.systems.math.pose import to_local
from tuftfx.systems.math.random import random
from tuftfx.systems.math.vectors import same
from tuftfx.systems.storage.heap import record_type

_Callers = tuple[FunctionType, ...]

_STORED_AS = {float: "f4", int: "i4", bool: "?"}
_PURE = (abs, min, max, round, pow, range, float, int, bool, *filter(callable, vars(math).values()))
_FORBIDDEN = {
    "SUBSCR": "index",
    "SLICE": "slice",
    "STORE_ATTR": "assign to a field",
    "STORE_GLOBAL": "assign to a global",
    "IMPORT": "import",
    "RAISE": "raise",
}
"""Parts of the names of forbidden bytecode instructions, with what an error calls each."""


class _UserParticle(NamedTuple):
    """The `p` that `Formula.velocity` is given."""

    position: Vec
    velocity: Vec
    local: Vec
    age: float
    life: float
    weight: float
    area: float
    random: float


class _UserSite(NamedTuple):
    """The `site` that `Formula.velocity` is given."""

    position: Vec
    forward: Vec
    time: float


@equation
def _vec(x: float, y: float, z: float) -> Vec:
    """What `fx.Vec` means in a formula: always float32, so that its branches agree."""
    return Vec(f32(x), f32(y), f32(z))


@functools.cache
def compile_formula(component: type[Formula]) -> InteractorKind:
    """Make and load the interactor kind of a `Formula` subclass, once for each class.

    It raises TypeError if the formula does what is forbidden, or does not compile.
    """
    name = f"{component.__name__}.velocity"
    if component.velocity is Formula.velocity:
        raise TypeError(f"{name}: write it, as def velocity(self, p, site, dt)")
    velocity = _restricted_copy(component.velocity, name, ())

    def formula(p: Particle, site: Site, params: Record, dt: float) -> Vec:
        local, chance = to_local(site.pose, p.position), random(p.key, 0)
        particle = _UserParticle(
            p.position, p.velocity, local, p.age, p.life, p.weight, p.area, chance
        )
        user_site = _UserSite(site.pose.position, site.forward, site.time)
        new = velocity(params.own, particle, user_site, dt)
        new = _vec(new.x, new.y, new.z if site.dims == 3 else 0.0)
        # Only a finite value less itself is 0.
        return new if (dt > 0.0) & same(new - new, Vec(0.0, 0.0, 0.0)) else p.velocity

    types = {field.name: get_args(field.type)[0] for field in dataclasses.fields(component)}
    own = {field: _STORED_AS[ty] for field, ty in types.items() if ty in _STORED_AS}
    formula.__module__, formula.__name__ = component.__module__, component.__name__
    kind = kind_of(
        component,
        formula,
        {"own": record_type(**own, _="f4")},  # a record cannot be empty
        lambda instance, sim: ((*(getattr(instance, field) for field in own), 0),),
    )
    try:
        load_unlisted(kind.apply, f"the formula {component.__name__}")
    except Exception as error:
        if type(error).__module__.startswith("numba") or isinstance(error, TypeError):
            hint = "it must return an fx.Vec of three numbers, on every path"
            raise TypeError(f"{name}: it does not compile; {hint}\n{error}") from None
        raise
    return kind


def _restricted_copy(function: object, name: str, callers: _Callers) -> Callable[..., Any]:
    """Check a user's function, and make an equation of it that sees only allowed values.

    `name` is the formula's, for errors, and `callers` are the functions that led here.
    """
    if not isinstance(function, FunctionType) or function in callers:
        raise TypeError(f"{name}: a formula must be a plain function, and cannot call itself")
    code, names = function.__code__, {}

    def copy(label: str, value: Any) -> Any:
        return _restricted_value(value, label, code, name, (*callers, function))

    for instruction in dis.get_instructions(code):
        operation = "SUBSCR" if instruction.argrepr == "[]" else instruction.opname
        for part, action in _FORBIDDEN.items():
            if part in operation:
                raise TypeError(f"{name}: a formula cannot {action}; a vector has .x, .y and .z")
        if operation == "LOAD_GLOBAL":
            label = instruction.argval
            scope = function.__globals__ if label in function.__globals__ else vars(builtins)
            if label not in scope:
                raise TypeError(f"{name}: {label} is not defined")
            names[label] = copy(label, scope[label])
    for constant in _constants_used(code):
        if not _is_numeric(constant):
            raise TypeError(f"{name}: a formula cannot use {constant!r}")
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    closure = tuple(CellType(copy(label, cell.cell_contents)) for label, cell in cells)
    if function.__kwdefaults__:
        raise TypeError(f"{name}: {function.__name__} cannot have keyword-only defaults")
    defaults = tuple(copy(f"the default {value!r}", value) for value in function.__defaults__ or ())
    return equation(FunctionType(code, names | {"__name__": __name__}, None, defaults, closure))


def _restricted_value(value: Any, label: str, code: CodeType, name: str, callers: _Callers) -> Any:
    """What a formula sees in place of `value`, which `code` refers to as `label`."""
    if isinstance(value, int | float | np.integer | np.floating):
        return np.float32(value) if isinstance(value, float) else value
    if value is Vec:
        return _vec
    if any(value is pure for pure in _PURE):
        return value
    if isinstance(value, FunctionType) and not value.__module__.startswith(("numpy", "random")):
        return _restricted_copy(value, name, callers)
    if isinstance(value, ModuleType):
        module = ModuleType(value.__name__)
        for attribute in _attributes_used(code, label):
            inner, path = getattr(value, attribute, None), f"{label}.{attribute}"
            setattr(module, attribute, _restricted_value(inner, path, code, name, callers))
        return module
    raise TypeError(
        f"{name}: it uses {label}, but a formula can use only numbers, math, fx.Vec and plain "
        "functions; p.random is a random number"
    )


def _constants_used(code: CodeType) -> list[object]:
    """The constants that `code` computes with: not its docstring, nor the keywords of its calls.

    Each version of Python loads constants with instructions of its own, which `dis.hasconst` lists.
    Keywords are a constant that is loaded by KW_NAMES or, from 3.13 on, just before CALL_KW.
    """
    instructions = [each for each in dis.get_instructions(code) if each.opcode != dis.EXTENDED_ARG]
    return [
        code.co_consts[load.arg or 0]
        for load, then in itertools.pairwise([*instructions, instructions[0]])
        if load.opcode in dis.hasconst and load.opname != "KW_NAMES" and then.opname != "CALL_KW"
    ]


def _attributes_used(code: CodeType, label: str) -> set[str]:
    """The names that follow `label` and a dot."""
    return {
        then.argval
        for first, then in itertools.pairwise(dis.get_instructions(code))
        if first.argval == label and then.opname in ("LOAD_ATTR", "LOAD_METHOD")
    }


def _is_numeric(constant: object) -> bool:
    if isinstance(constant, tuple):
        return all(map(_is_numeric, constant))
    return constant is None or isinstance(constant, int | float)
