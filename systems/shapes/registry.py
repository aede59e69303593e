"""The table of shapes: how each class becomes rows for the kernels, and roots for grass."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from tuftfx.components.shapes import Shape
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.vectors import VEC
from tuftfx.systems.storage.heap import record_type

ELEMENT = record_type(corner=VEC, a=VEC, b=VEC, c=VEC, normal=VEC, moved="f4", total="f8")
"""One piece of a shape: a corner, up to three edges from it, and the running total of weights.

For POINTS, `a` leads back to where the point was when the step began, `moved` is extra travel in
this step, and `total` adds up the travel. A pixel's RGB is `b`, and its alpha `c.x`, from 0 to 1.
A formula that needs more numbers than `ShapeRows` has fields for keeps them in an element.
"""


class ShapeRows(NamedTuple):
    """A shape as the kernels read it: the first fields of a `SHAPE` record, then its elements.

    Attributes:
        kind: Which branch of `sample_shape` picks points on it.
        hollow: A round shape has only its skin. Elements with no normal are lines in space.
        in_turn: POINTS are taken one after another, and not at random.
        inner: The fraction of a round shape's area or volume that its hole takes.
        arc_start, arc_sweep: The part of a turn about Z that a round shape covers, in degrees.
        even: The births of a shot are spaced evenly along that arc.
        by_radius: It is uniform by radius, and `inner` is a fraction of that.
        projected: In 2D, a ball is sampled in 3D, and its depth is dropped.
        tints: POINTS have colours, which multiply those of their particles.
        elements: If there are any, one more follows them, whose corner is the shape's centre.
    """

    kind: int
    radius: float = 0
    half_length: float = 0
    hollow: bool = False
    in_turn: bool = False
    inner: float = 0
    arc_start: float = 0
    arc_sweep: float = 360
    even: bool = False
    by_radius: bool = False
    projected: bool = False
    tints: bool = False
    elements: Array = np.zeros(0, ELEMENT)


class ElementSamples(NamedTuple):
    """Evenly spread places on a shape: each is an element, and two fractions from 0 to 1 on it."""

    element: Array
    u: Array
    v: Array


Roots: TypeAlias = tuple[Array, Array]
"""Positions in the local frame and the shape's normal at each, both with shape (n, 3)."""

_Shape = TypeVar("_Shape", bound=Shape)
_MakeRows: TypeAlias = Callable[[_Shape, int], ShapeRows]
_MakeRoots: TypeAlias = Callable[[ShapeRows, ElementSamples, int], Roots]


class ShapeRegistration(NamedTuple):
    """What `register_shape` was given for one class."""

    rows: _MakeRows[Any]
    roots: _MakeRoots | None
    flat: bool


_REGISTRATIONS: dict[type, ShapeRegistration] = {}


def register_shape(
    cls: type[_Shape], *, roots: _MakeRoots | None, flat: bool = False
) -> Callable[[_MakeRows[_Shape]], None]:
    """Register `rows(shape, dims)`, which describes a shape of class `cls` to the kernels.

    `roots(rows, samples, dims)` turns samples into roots of grass. It is None for a shape
    that has no `_measure`, which grass refuses. A `flat` shape lies in the XY plane, so in 3D its
    roots are turned to lie level.
    """

    def register(rows: _MakeRows[_Shape]) -> None:
        _REGISTRATIONS[cls] = ShapeRegistration(rows, roots, flat)

    return register


def registration_of(shape: object) -> ShapeRegistration:
    """That of the shape's class or, for a game's own subclass, of its nearest base."""
    for cls in type(shape).__mro__:
        if cls in _REGISTRATIONS:
            return _REGISTRATIONS[cls]
    raise TypeError(f"{type(shape).__name__} has no @register_shape in tuftfx.systems.shapes")
