"""The immutable types that a field stores a vector, or an array of them, as."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np


def _axis(axis: int) -> Any:
    def refuse(vector: "Vector", value: float) -> None:
        raise AttributeError("a vector is immutable: assign a whole one, or add one with +=")

    return property(lambda vector: vector[axis] if axis < len(vector) else 0.0, refuse)


def _arithmetic(operate: Callable[[Any, Any], Any]) -> Any:
    def method(vector: "Vector", other: Any) -> Any:
        if np.ndim(other) > 1:
            return operate(np.array(vector), other)
        others = other if np.ndim(other) else [other] * len(vector)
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
