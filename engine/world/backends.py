"""Which back end a world gets."""

import contextlib
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from importlib import import_module
from typing import Any

from tuftfx.components.base import checks
from tuftfx.components.base.errors import named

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


def no_opengl(reason: str) -> RuntimeError:
    return RuntimeError(
        f'World.backend: "gl" needs OpenGL 4.3, but {reason}. '
        'Use backend="cpu", which `tuftfx.gl.Renderer` can draw with OpenGL 3.3'
    )


def gl_world_type() -> Any:
    if sys.platform == "darwin":
        raise no_opengl("macOS stops at 4.1")
    try:
        import_module("OpenGL.GL")
    except (ImportError, AttributeError, OSError) as error:
        raise no_opengl(f"there is no OpenGL library ({error})") from None
    from tuftfx.compute.backend import GLWorld

    return GLWorld
