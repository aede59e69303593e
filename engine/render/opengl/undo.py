"""Puts back what was borrowed from the host, whichever line an exception comes at.

A `with` block cannot promise that: a Ctrl-C can come between its body and its exit.
"""

import contextlib
from collections.abc import Callable
from functools import partial
from threading import RLock
from typing import Concatenate, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Undo(list[Callable[[], object]]):
    """Calls that restore some state, to be made in reverse order.

    Add each before making the change that it undoes. It must do no harm if it is made twice.
    """

    def add(self, function: Callable[..., object], *arguments: object) -> None:
        self.append(partial(function, *arguments))

    def hold(self, lock: "RLock") -> None:
        """Take a lock that this thread does not have, until the calls are made."""
        self.add(_release, lock)
        lock.acquire()

    def run(self) -> None:
        """Make the calls. Each stays listed until it has returned."""
        while self:
            self[-1]()
            self.pop()


def _release(lock: "RLock") -> None:
    with contextlib.suppress(RuntimeError):  # this thread does not have it
        lock.release()


def with_undo(
    work: Callable[Concatenate[Undo, _Arguments], _Result],
    *arguments: _Arguments.args,
    **keywords: _Arguments.kwargs,
) -> _Result:
    """Return `work(undo, ...)`, after making the calls that it added to `undo`."""
    undo = Undo()
    try:
        result = work(undo, *arguments, **keywords)
        undo.run()
    except BaseException:
        with contextlib.ExitStack() as rest:  # which carries on past a call that raises
            for call in undo:
                rest.callback(call)
        raise
    return result
