"""A kernel's fingerprint changes with all that can change its machine code, and nothing else."""

import pkgutil
import sys

import pytest

from tuftfx.systems.kernels import compiler, fingerprint
from tuftfx.systems.kernels.registry import Kernel

LISTING = """
import enum
from typing import NamedTuple
from tuftfx.systems.kernels.types import Floats, Ints

class Inner(NamedTuple):
    low: int
    high: int

class Outer(NamedTuple):
    inner: Inner
    values: Floats

class Limits(NamedTuple):
    near: int
    far: int

class Made(NamedTuple):
    size: int = 3
    unused: object = lambda: 0  # its repr has an address

class Mode(enum.IntEnum):
    ON = 4

LIMITS = Limits(1, 2)

@equation
def double(x):
    "Twice."
    result = x * 2
    return result

@equation
def negate(x):
    return -x

@equation
def less(a, b):
    return a - b

def chain(first, rest, settings):
    return equation(lambda x: rest(first(x)) + settings.bias)

STEPS = (less, (double, negate))
chained = chain(negate, chain(equation(lambda x: x + 5), negate, settings(8)), settings(9))

def run(outer: Outer):
    steps = STEPS[0](a=1, b=2) + STEPS[1][0](outer.inner.low)
    return steps + chained(LIMITS.near) + Made().size + Mode.ON
"""


def fingerprint_of(listing):
    equations = []

    def equation(function):
        equations.append(function)
        return function

    def settings(bias):
        module = type(sys)("settings")
        module.bias = bias
        return module

    scope = {"__name__": "listing", "equation": equation, "settings": settings}
    exec(listing, scope)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fingerprint, "EQUATIONS", equations)
        return fingerprint.Fingerprints().of(Kernel(scope["run"]))


EDITS = {
    "fields reordered": ("low: int\n    high: int", "high: int\n    low: int"),
    "a nested field retyped": ("high: int", "high: float"),
    "an array retyped": ("values: Floats", "values: Ints"),
    "a constant's fields reordered": ("near: int\n    far: int", "far: int\n    near: int"),
    "a field's default": ("size: int = 3", "size: int = 6"),
    "an enum's value": ("ON = 4", "ON = 6"),
    "an equation in a tuple": ("x * 2", "x * 3"),
    "a tuple reordered": ("(double, negate)", "(negate, double)"),
    "a closure's equation swapped": ("chain(negate,", "chain(double,"),
    "an equation two closures deep": ("x + 5", "x + 6"),
    "a constant in a closure's module": ("settings(8)", "settings(7)"),
    "keywords swapped": ("(a, b):\n    return a - b", "(b, a):\n    return b - a"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_fingerprint_follows_all_that_can_change_the_code(edit):
    assert fingerprint_of(LISTING.replace(*EDITS[edit])) != fingerprint_of(LISTING)


@pytest.mark.parametrize("edit", [("Twice.", "Doubled."), ("result", "twice")], ids=str)
def test_a_fingerprint_ignores_docstrings_and_the_names_of_locals(edit):
    assert edit[0] in LISTING
    assert fingerprint_of(LISTING.replace(*edit)) == fingerprint_of(LISTING)


def test_fingerprints_cover_every_module_of_the_compiler():
    modules = {module.name for module in pkgutil.iter_modules(compiler.__path__, "compiler.")}
    modules.remove("compiler.requirement")  # it shapes no code
    assert {"calling", "layout", "primitives", *modules} == set(fingerprint._COMPILER_MODULES)
