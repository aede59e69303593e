"""Where a world is simulated: the interface that `World` holds, and how one is chosen."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from importlib import import_module
from typing import Any, Protocol

from tuftfx.components.base import checks
from tuftfx.components.base.errors import named
from tuftfx.compute.errors import no_opengl
from tuftfx.render.cameras import CameraLike
from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.geometry.draw_plan import Layers
from tuftfx.systems.order import STEP
from tuftfx.systems.simulation import NamedSystem, Simulation, SimulationSettings

BACKENDS = ("cpu", "gl")
_default = ContextVar("backend", default="cpu")


class Backend(Protocol):
    """Makes a world's simulation and systems, and looks after any state that is off the CPU.

    Attributes:
        sim: The state that the systems share.
        systems: The nine systems of a step, in order.
    """

    sim: Simulation
    systems: Sequence[NamedSystem]

    def require_ready(self) -> None:
        """Raise if no step can run now, as in another GL context. It changes nothing."""

    def run_built_in(self, work: Callable[..., None], /, *arguments: Any) -> None:
        """Call `work(*arguments)`, which runs built-in systems and no code of the game's."""

    def download(self) -> None:
        """Bring all state into the simulation's own arrays, to be read, edited or saved."""

    def recover(self) -> None:
        """After an exception at any line, bring all state into the simulation's own arrays.

        It comes before the systems' `recover`, and can be cut short and called again. It raises
        `RuntimeError`, and loses nothing, if the state is in a GL context that is not current.
        """

    def accept_loss(self) -> None:
        """Let `recover` drop the state that it cannot reach, because `clear` or `reset` follows."""

    def download_hits(self) -> None:
        """Bring only the hits of the last call."""

    def count_offloaded(self) -> int:
        """The exact number of live particles that are outside the simulation's pool."""

    def count_on_gpu(self) -> int:
        """The number of live particles that shaders step, wherever their rows are now."""

    def build_on_device(
        self, size: tuple[int, int], camera: CameraLike | None, layer: Layers | None, debug: bool,
        step_fraction: float,
    ) -> BatchBuilder | None:  # fmt: skip
        """Make the batches of a GL draw without a download, or return None if that cannot be."""

    def clear(self) -> None:
        """Drop the particles that are outside the pool."""

    def reset(self) -> None:
        """Drop all that is off the CPU, because a snapshot has replaced it."""

    def close(self) -> None:
        """Free all that is off the CPU."""


class CpuBackend:
    """The default back end. All its state is in the simulation, so it has nothing to move."""

    def __init__(self, settings: SimulationSettings) -> None:
        self.sim = Simulation(settings)
        self.systems: Sequence[NamedSystem] = [system(self.sim) for system in STEP]

    def count_offloaded(self) -> int:
        return 0

    count_on_gpu = count_offloaded

    def run_built_in(self, work: Callable[..., None], /, *arguments: Any) -> None:
        work(*arguments)

    def _do_nothing(self, *arguments: object) -> None:
        pass

    require_ready = download = download_hits = build_on_device = _do_nothing
    clear = reset = recover = accept_loss = close = _do_nothing


def backend_name(name: object) -> str:
    """Check the name of a back end. None gives the default."""
    chosen = _default.get() if name is None else name
    return str(named("World.backend", checks.one_of(*BACKENDS), chosen))


@contextlib.contextmanager
def by_default(name: str) -> Iterator[None]:
    """Give a back end to the worlds that are made in this block without one, as a scene's are."""
    token = _default.set(backend_name(name))
    try:
        yield
    finally:
        _default.reset(token)


def make_backend(name: str, settings: SimulationSettings) -> Backend:
    """The back end of a new world. PyOpenGL is imported only for "gl"."""
    if name == "cpu":
        return CpuBackend(settings)
    if sys.platform == "darwin":
        raise no_opengl("macOS stops at 4.1")
    try:
        import_module("OpenGL.GL")
    except (ImportError, AttributeError, OSError) as error:
        raise no_opengl(f"there is no OpenGL library ({error})") from None
    from tuftfx.compute.backend import GLBackend

    return GLBackend(settings)
