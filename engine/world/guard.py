"""Notices that an exception has cut one of a world's calls short, so that the world recovers.

An `except` or a `finally` is not enough for that, because a second Ctrl-C can land inside it. So
each call notes its own frame when it begins, and removes the note when the world is whole again. A
note whose frame is no longer running is a call that was cut short, and the next call finds it.
"""

import contextlib
import functools
import sys
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any, ParamSpec, TypeVar, cast

from tuftfx.systems.kernels import threads

_Result = TypeVar("_Result")
_Parameters = ParamSpec("_Parameters")
_Method = TypeVar("_Method", bound=Callable[..., Any])

_REFUSALS = (TypeError, ValueError, RuntimeError)
_CHANGING_MODULES = ("tuftfx.systems", "tuftfx.world.scheduler", "tuftfx.compute.device")


class Guard:
    """Runs each call that may change one world, and has the world recover if it raises.

    Attributes:
        calls: The frame of each call in progress, outermost first, and then any that were cut
            short. Systems and handlers make calls within calls.
        recover: Makes the world whole. It is given how many calls are still in progress. It is
            None once the world is closed.
    """

    __slots__ = ("_unfinished", "calls", "recover")

    def __init__(self) -> None:
        self.calls: list[FrameType] = []
        self.recover: Callable[[int], None] | None = None
        self._unfinished: Callable[[], object] | None = None

    @property
    def is_closed(self) -> bool:
        return self.recover is None

    @property
    def is_damaged(self) -> bool:
        """Whether a call was cut short, and the world has yet to recover."""
        return bool(self.calls) and not _is_running(self.calls[-1])

    def run(
        self,
        action: Callable[_Parameters, _Result],
        /,
        *arguments: _Parameters.args,
        **keywords: _Parameters.kwargs,
    ) -> _Result:
        """Call `action` on a world that is open and whole, and leave it whole."""
        calls = self.calls
        if calls or self.recover is None:
            self.settle()
        depth = len(calls)
        try:
            calls.append(sys._getframe())
            result = action(*arguments, **keywords)
            calls.pop()
        except BaseException as error:
            if _is_refusal(error) and not self._unfinished and len(calls) == depth + 1:
                calls.pop()
            else:
                with contextlib.suppress(Exception):  # the next call tries again, and raises it
                    self._recover(depth)
            raise
        return result

    def complete(self, action: Callable[[], object]) -> None:
        """Within `run`, call an action that can be done twice. If cut short, it is done again."""
        self._unfinished = action
        action()
        self._unfinished = None

    def settle(self) -> None:
        """Raise if the world is closed. Recover if an earlier recovery was itself cut short."""
        if self.recover is None:
            raise RuntimeError("this world is closed")
        if self.calls and self.is_damaged:
            self._recover(next(n for n, call in enumerate(self.calls) if not _is_running(call)))

    def _recover(self, depth: int) -> None:
        """Recover from every call but the outermost `depth`."""
        self.calls[depth:] = [sys._getframe()]
        threads.wait_for_workers()
        if self._unfinished:
            self.complete(self._unfinished)
        if self.recover:
            self.recover(depth)
        del self.calls[depth:]


def guarded(method: _Method) -> _Method:
    """Have a method run under the `Guard` that is in its object's `_guard`."""

    @functools.wraps(method)
    def call(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return self._guard.run(method, self, *arguments, **keywords)

    return cast(_Method, call)


def _is_running(frame: FrameType) -> bool:
    """Whether a function has yet to return, on whichever thread."""
    try:
        frame.clear()  # which Python refuses to do to a frame that is running
    except RuntimeError:
        return True
    return False


def _is_refusal(error: BaseException) -> bool:
    """Whether our own checks raised an error, with no change in progress for it to cut short.

    Recovery looks at the whole world, which is too much work for each mistyped value.
    """
    frames = traceback.walk_tb(error.__traceback__)
    modules = (frame.f_globals.get("__name__", "") for frame, _ in frames)
    return isinstance(error, _REFUSALS) and all(
        module.startswith("tuftfx.") and not module.startswith(_CHANGING_MODULES)
        for module in modules
    )
