"""Which back end a world gets."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from tuftfx.components import checks
from tuftfx.components.data import named

BACKENDS = ("cpu", "gl")
_default = ContextVar("backend", default="cpu")


def chosen(backend: Any) -> str:
    return str(
        named(
            "World.backend",
            checks.one_of(*BACKENDS),
            _default.get() if backend is None else backend,
        )
    )


@contextlib.contextmanager
def by_default(backend: str) -> Iterator[None]:
    """Give `backend` to the worlds that are made in this block without one, as a scene's are."""
    token = _default.set(chosen(backend))
    try:
        yield
    finally:
        _default.reset(token)
