"""One GL context, as a place to keep buffers and run compute shaders."""

import contextlib
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pygame
from OpenGL import GL
from OpenGL.raw.GL.VERSION import GL_2_0

from tuftfx.compute.device.bindings import Bindings
from tuftfx.compute.device.calls import GROUP_SIZE, ShaderCall
from tuftfx.compute.device.hidden_context import HiddenContext
from tuftfx.compute.device.tables import TableBuffer
from tuftfx.compute.errors import no_opengl
from tuftfx.render.opengl import contexts, state
from tuftfx.render.opengl.pipeline import link

_BARRIERS = (  # what a shader wrote may next be read by a shader, a copy or a draw
    GL.GL_SHADER_STORAGE_BARRIER_BIT
    | GL.GL_SHADER_IMAGE_ACCESS_BARRIER_BIT
    | GL.GL_BUFFER_UPDATE_BARRIER_BIT
    | GL.GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT
    | GL.GL_COMMAND_BARRIER_BIT
)
_devices: deque["Device"] = deque(maxlen=8)


class _Program(NamedTuple):
    name: int
    uniform_location: int
    tables: TableBuffer


class Device:
    """A GL context's limits, and the shaders that were compiled in it. Get one from `current`.

    Attributes:
        max_buffer_bytes: The size of the largest storage block.
        max_groups: The most work groups in one dispatch.
        max_texels: Words in a buffer texture, which is how a shader sees its tables and a page.
        staging: The buffer that every upload goes through.
        garbage: What to delete when the context is next current, as (GL function, name).
    """

    def __init__(self, hidden: HiddenContext | None) -> None:
        self._context_id, self._hidden = contexts.ContextId(), hidden
        block_size = np.zeros(1, np.int64)
        GL.glGetInteger64v(GL.GL_MAX_SHADER_STORAGE_BLOCK_SIZE, block_size)
        self.max_buffer_bytes = min(int(block_size[0]), 2**31 - 1)
        self.max_groups = state.get_indexed(GL.GL_MAX_COMPUTE_WORK_GROUP_COUNT, 0)[0] % 2**32
        self.max_texels = state.get_integer(GL.GL_MAX_TEXTURE_BUFFER_SIZE)
        self.staging = int(GL.glGenBuffers(1))
        self.garbage: list[tuple[Callable[..., None], int]] = []
        self._programs: dict[Hashable, _Program] = {}
        self._compiled: dict[str, int] = {}
        self._bindings: Bindings | None = None

    @staticmethod
    def current() -> "Device":
        """The device of the current context. If there is none, that of a hidden one.

        It raises RuntimeError if OpenGL 4.3 cannot be had.
        """
        version, hidden = contexts.version(), None
        for device in _devices:
            if device.is_current() if version else device.is_available():
                return device
        if not version:
            try:
                hidden = HiddenContext()
            except pygame.error as error:
                raise no_opengl(f"there is none ({error})") from None
        elif version < (4, 3):
            raise no_opengl(f"the current context has {'.'.join(map(str, version))}")
        _devices.appendleft(Device(hidden))
        return _devices[0]

    def is_current(self) -> bool:
        return bool(contexts.version()) and self._context_id.is_current()

    def is_available(self) -> bool:
        """Whether `context_scope` will work: its context is current, or is our hidden one."""
        return self.is_current() or (self._hidden is not None and self._hidden.exists())

    @contextlib.contextmanager
    def context_scope(self) -> Iterator["Device"]:
        """Make its context current, and afterwards restore every binding that we use. It nests."""
        if self._bindings:
            yield self
            return
        with contextlib.ExitStack() as undo:
            if not self.is_current():
                if self._hidden is None or not self._hidden.exists():
                    raise RuntimeError(
                        "this world's GL context is not current. If it has gone, the particles "
                        "went with it: `clear()` or `restore(snapshot)` carries on in a new one"
                    )
                undo.enter_context(self._hidden.current())
            self._bindings = Bindings(undo)
            try:
                yield self
            finally:
                self._bindings = None
                self._collect_garbage()

    def run(self, entry: Callable[..., None], count: int, *arguments: Any) -> None:
        """Call `entry(i, *arguments)` on the GPU for each `i` below `count`, without waiting.

        `entry` is an equation, and `calls` lists what the arguments can be. The first call of each
        specialisation compiles a shader. It must be called inside `context_scope`.
        """
        if not count:
            return
        assert self._bindings
        self._collect_garbage()
        call = ShaderCall(entry, arguments)
        program = self._programs.get(call.key) or self._compile(call)
        program.tables.update(call.tables, call.table_words)
        GL.glUseProgram(program.name)
        self._bindings.bind(program.tables.buffer, call.buffers, call.images)
        for first in range(0, count, self.max_groups * GROUP_SIZE):
            uniforms = call.uniform_bytes(first, count)
            GL_2_0.glUniform4iv(program.uniform_location, len(uniforms) // 16, uniforms)
            GL.glDispatchCompute(min(-((first - count) // GROUP_SIZE), self.max_groups), 1, 1)
        GL.glMemoryBarrier(_BARRIERS)

    def await_reads(self) -> None:
        """Have later shaders' writes follow what earlier draws read. The CPU does not wait."""
        GL.glMemoryBarrier(GL.GL_SHADER_STORAGE_BARRIER_BIT)

    def _compile(self, call: ShaderCall) -> _Program:
        source, constants = call.translated()
        if source not in self._compiled:
            self._compiled[source] = link({GL.GL_COMPUTE_SHADER: source})
        name = self._compiled[source]
        location = GL.glGetUniformLocation(name, "given")
        self._programs[call.key] = _Program(name, location, TableBuffer(self, constants))
        return self._programs[call.key]

    def _collect_garbage(self) -> None:
        while self.garbage:
            delete, name = self.garbage.pop()
            delete(1, [name])
