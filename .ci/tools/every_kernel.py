"""Checks that a run calls every kernel."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def calling_every_kernel() -> Iterator[None]:
    """Raise `AssertionError` at the end of the block, unless it has called each kernel."""
    from tuftfx.systems.kernels import load_kernels
    from tuftfx.systems.kernels.registry import KERNELS, Kernel

    load_kernels()
    uncalled = {kernel.name for kernel in KERNELS}

    def watch(kernel: Kernel) -> None:
        machine_code = kernel.__call__

        def first_call(*arguments: object) -> object:
            result = machine_code(*arguments)
            uncalled.discard(kernel.name)
            kernel.bind(machine_code)
            return result

        kernel.bind(first_call)

    for kernel in KERNELS:
        watch(kernel)
    yield
    if uncalled:
        raise AssertionError(f"nothing called these kernels: {', '.join(sorted(uncalled))}")
