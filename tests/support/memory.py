"""Makes memory run out, and stay out."""

import contextlib
import itertools
from unittest import mock

import numpy as np


@contextlib.contextmanager
def memory_for(arrays):
    """In this block, `np.zeros` raises after it has made that many. Yields a list of the refusals.

    Every array that grows with the number of particles or of entities comes from there.
    """
    zeros, calls, refused = np.zeros, itertools.count(), []

    def scarce_zeros(*arguments, **keywords):
        if next(calls) >= arrays:
            refused.append(arguments)
            raise MemoryError
        return zeros(*arguments, **keywords)

    with mock.patch.object(np, "zeros", scarce_zeros):
        yield refused
