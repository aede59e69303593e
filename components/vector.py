"""The immutable types that a field stores a vector, or an array of them, as."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pygame

_PLAIN_VECTORS = (tuple, list, pygame.Vector2, pygame.Vector3)


def _axis(axis: int) -> Any:
    def refuse(vector: "Vector", value: float) -> None:
        raise AttributeError("a vector is immutable: assign a whole one, or add one with +=")

    return property(lambda vector: vector[axis] if axis < len(vector) else 0.0, refuse)


def _rank(value: Any) -> int:
    """0 for a number, 1 for a vector, and more for an array of them. numpy is slow to say."""
    if type(value) in (float, int):
        return 0
    is_plain = isinstance(value, _PLAIN_VECTORS) and len(value) and type(value[0]) in (float, int)
    return 1 if is_plain else np.ndim(value)


def _arithmetic(operate: Callable[[Any, Any], Any]) -> Any:
    def method(vector: "Vector", other: Any) -> Any:
        rank = _rank(other)
        if rank > 1:
            return operate(np.array(vector), other)
        others = other if rank else [other] * len(vector)
        if len(others) != len(vector):
            raise ValueError(f"{vector} and {other} have different numbers of axes")
        return Vector(map(operate, vector, others))

    return method


class Vector(tuple[float, ...]):
    """An immutable position or direction. Unlike a tuple's, its arithmetic goes axis by axis."""

    __slots__ = ()
    x, y, z = _axis(0), _axis(1), _axis(2)
    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __truediv__ = _arithmetic(operator.sub), _arithmetic(operator.truediv)
    __rsub__ = _arithmetic(lambda mine, theirs: theirs - mine)


class Vectors(np.ndarray[Any, np.dtype[np.float32]]):
    """A read-only array of shape (n, 2) or (n, 3)."""
