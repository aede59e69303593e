"""Gives every listed kernel its machine code at once, so that nothing compiles mid-game."""

import importlib.util
import os
import sys
import threading
from collections.abc import Callable, Sequence
from queue import Empty, SimpleQueue

from tuftfx.systems.kernels import calling, native
from tuftfx.systems.kernels.compiler import requirement
from tuftfx.systems.kernels.registry import KERNELS, Kernel

_compiler_lock = threading.Lock()


def load_kernels() -> None:
    """Load each kernel from the native module, or else from the cache, or else compile it.

    Any number of threads may call it at once, and a call that was interrupted can be made again.
    """
    if not (unloaded := _unloaded(KERNELS)):
        return
    module, problems = (None, []) if _wants_bounds_checks() else native.find()
    if module:
        module.bind(unloaded)
    if unloaded := _unloaded(unloaded):
        _require_numba("its kernels", problems)
        if problems:
            import logging

            level = logging.WARNING if native.in_package() else logging.INFO
            logging.getLogger("tuftfx").log(level, "tuftfx: %s", problems[0])
        _load_on_own_thread(unloaded)


def load_unlisted(kernel: Kernel, purpose: str) -> None:
    """Load or compile a kernel that a game made, and no module holds. An error names `purpose`."""
    _require_numba(purpose, [])
    _load_on_own_thread([kernel])


def _unloaded(kernels: Sequence[Kernel]) -> list[Kernel]:
    return [kernel for kernel in kernels if not kernel.loaded]


def _has_numba() -> bool:
    return importlib.util.find_spec("numba") is not None


def _wants_bounds_checks() -> bool:
    """numba's switch for debugging a kernel, which a native module would defeat."""
    return os.environ.get("NUMBA_BOUNDSCHECK") == "1" and _has_numba()


def _require_numba(purpose: str, problems: list[str]) -> None:
    if _has_numba():
        return
    if hasattr(sys, "frozen"):
        remedy = "This game was frozen without it: add `import numba` to it, and freeze it again."
    else:
        remedy = f"Run `{requirement.install_command()}`."
    raise RuntimeError("\n".join([*problems, f"tuftfx needs numba to compile {purpose}. {remedy}"]))


def _load_builds(kernels: list[Kernel], stop_if_abandoned: Callable[[], None]) -> None:
    with _compiler_lock:
        from tuftfx.systems.kernels import builds
        from tuftfx.systems.kernels.compiler import machine

        kernels = _unloaded(kernels)  # another thread may have loaded them meanwhile
        for kernel, build in zip(
            kernels, builds.builds_of(kernels, stop_if_abandoned), strict=True
        ):
            if machine.needs_numba(build):
                from tuftfx.systems.kernels.compiler import frontend

                frontend.export_helpers()
            calling.bind(kernel, machine.load(build))


def _load_on_own_thread(kernels: list[Kernel]) -> None:
    """Call `_load_builds` where no Ctrl-C can reach it, and wait for it.

    An exception at the wrong line of numba or llvmlite leaves a lock held or a table half filled,
    for good. So a Ctrl-C ends only the wait, and the thread stops after the kernel that it is on.
    """
    outcomes, is_awaited = SimpleQueue[BaseException | None](), True

    def stop_if_abandoned() -> None:
        if not is_awaited:
            raise InterruptedError

    def work() -> None:
        try:
            _load_builds(kernels, stop_if_abandoned)
        except BaseException as error:
            outcomes.put(error)
        else:
            outcomes.put(None)

    try:
        threading.Thread(target=work, name="tuftfx compiler").start()
        while True:
            try:
                failure = outcomes.get(timeout=0.1)  # on Windows, a Ctrl-C does not end a wait
                break
            except Empty:
                pass
    finally:
        is_awaited = False
    if failure:
        raise failure
