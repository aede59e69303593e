"""Runs several of the CPU's kernels, one after another, as one shader."""

from collections.abc import Callable
from typing import TypeAlias

from tuftfx.compute.device.calls import Constant
from tuftfx.systems.kernels import equation
from tuftfx.systems.storage.pool import PoolArray

ONE_ROW = (Constant(0), Constant(1))
"""The `first` and `last` arguments of a kernel, for the pool of one row that a shader sees."""

KernelCall: TypeAlias = tuple[Callable[..., object], tuple[object, ...]]
"""A kernel, and its arguments after the pool."""


@equation
def run_stages(row: int, pool: PoolArray, stages: tuple[KernelCall, ...]) -> None:
    """Call each kernel on the invocation's row."""
    for stage, arguments in stages:
        stage(pool, *arguments)
