"""The decorators that list equations and kernels. Listing a function compiles nothing."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Kernel:
    """A loop that Python calls, once `load_kernels` has given it machine code.

    Attributes:
        source: The Python function that it is compiled from.
        name: Its module and qualified name, which also name its file in the cache.
    """

    # A slot named __call__ sends a call straight to the machine code, with no Python frame.
    __slots__ = ("__call__", "loaded", "name", "source")
    __call__: Callable[..., Any]

    def __init__(self, source: FunctionType) -> None:
        self.source = source
        self.name = f"{source.__module__}.{source.__qualname__}"
        self.loaded = False

    def bind(self, machine_code: Callable[..., Any]) -> None:
        self.__call__ = machine_code
        self.loaded = True


EQUATIONS: list[FunctionType] = []
ROUTINES: set[FunctionType] = set()
KERNELS: list[Kernel] = []


def equation(function: _Function) -> _Function:
    """Let kernels call `function`. It stays an ordinary Python function too."""
    EQUATIONS.append(cast(FunctionType, function))
    return function


def routine(function: _Function) -> _Function:
    """Like `equation`, but not inlined: for a large function that would be copied many times."""
    ROUTINES.add(cast(FunctionType, function))
    return equation(function)


def kernel(function: _Function) -> _Function:
    """Replace `function` by a `Kernel`, to be compiled for the types in its annotations."""
    KERNELS.append(Kernel(cast(FunctionType, function)))
    return cast(_Function, KERNELS[-1])
