"""What a formula may hold, on each version of Python: all compile it to different bytecode."""

import math

import pytest
from support import close, throw, world_with

import tuftfx as fx


def scaled(value, by=1, more=0):
    """A docstring is a constant too."""
    return value * by + more


class WithKeywords(fx.Formula):
    gain: float = 2

    def velocity(self, p, site, dt):
        """So is this one."""
        return fx.Vec(z=0, y=scaled(more=math.pi, value=1), x=scaled(5, by=self.gain))


def test_a_formula_can_call_with_keywords():
    world = throw(world_with(WithKeywords()))
    world.step()
    close(world.particles().velocity, [(10, 1 + math.pi)])


def returns_text():
    return "ab"


def returns_names():
    return ("by", "more")


@pytest.mark.parametrize(
    ("velocity", "message"),
    [
        (lambda self, p, site, dt: b"ab", "use b'ab'"),
        (lambda self, p, site, dt: returns_text(), "use 'ab'"),
        (lambda self, p, site, dt: returns_names(), r"use \('by', 'more'\)"),
        (lambda self, p, site, dt: scaled(1, by="ab"), "use 'ab'"),
        (lambda self, p, site, dt: scaled(1, by=("by",)), r"use \('by',\)"),
        (lambda self, p, site, dt: (lambda: p)(), "use <code"),
        (lambda self, p, site, dt: p.velocity[0], "index"),
        (lambda self, p, site, dt: p.velocity[0:2], "(slice|index)"),
    ],
)
def test_a_constant_that_is_no_number_is_refused_wherever_it_stands(velocity, message):
    with pytest.raises(TypeError, match=rf"Bad\.velocity: a formula cannot {message}"):
        fx.World().add(type("Bad", (fx.Formula,), {"velocity": velocity})())
