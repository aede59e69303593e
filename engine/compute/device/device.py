"""One GL context, as a place to keep buffers and run compute shaders."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pygame

from tuftfx.compute.device.bindings import Bindings
from tuftfx.compute.device.calls import GROUP_SIZE, ShaderCall
from tuftfx.compute.device.hidden_context import HiddenContext, sdl_has_own_context
from tuftfx.compute.device.tables import TableBuffer
from tuftfx.compute.errors import NO_FLOAT64, no_opengl
from tuftfx.compute.glsl import KEEP_STACK_IN_MEMORY, uses_float64
from tuftfx.render.opengl import contexts, state
from tuftfx.render.opengl.api import GL, delete
from tuftfx.render.opengl.buffers import StreamBuffer
from tuftfx.render.opengl.pipeline import link
from tuftfx.render.opengl.undo import Undo, with_undo

_BARRIERS = (  # what a shader wrote may next be read by a shader, a copy or a draw
    GL.GL_SHADER_STORAGE_BARRIER_BIT
    | GL.GL_SHADER_IMAGE_ACCESS_BARRIER_BIT
    | GL.GL_BUFFER_UPDATE_BARRIER_BIT
    | GL.GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT
    | GL.GL_TEXTURE_FETCH_BARRIER_BIT
    | GL.GL_COMMAND_BARRIER_BIT
)
NOT_CURRENT = (
    "this world's GL context is not current on this thread. Make it current, and nothing is lost. "
    "If it has gone, the particles went with it: `clear()` or `restore(snapshot)` carries on in a "
    "new one. The hidden context that tuftfx makes goes with `pygame.display.quit()`, and on "
    "Windows with the thread that made it"
)
_FLOAT64_PROBE = """#version 430 core
layout(local_size_x = 1) in;
layout(std430) buffer Numbers { double number; };
void main() { number = sqrt(number); }
"""
_Result = TypeVar("_Result")
_host_devices: deque["Device"] = deque(maxlen=8)
_hidden_device: deque["Device"] = deque(maxlen=1)
_devices_lock = threading.RLock()


class _Program(NamedTuple):
    name: int
    uniform_location: int
    tables: TableBuffer


class Device:
    """A GL context's limits, and the shaders that were compiled in it. Get one from `current`.

    Threads can share a device, and take turns. A host's context is never made current for it,
    because nothing says whether that still exists.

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
        GL.glGetInteger64v(GL.GL_MAX_SHADER_STORAGE_BLOCK_SIZE, block_size.ctypes)
        self.max_buffer_bytes = min(int(block_size[0]), 2**31 - 1)
        self.max_groups = state.get_indexed(GL.GL_MAX_COMPUTE_WORK_GROUP_COUNT, 0)[0] % 2**32
        self.max_texels = state.get_integer(GL.GL_MAX_TEXTURE_BUFFER_SIZE)
        self.staging = StreamBuffer(GL.GL_COPY_READ_BUFFER, GL.GL_STREAM_COPY)
        self.garbage: list[tuple[Callable[..., None], int]] = []
        self._is_software = GL.glGetString(GL.GL_RENDERER).startswith(b"llvmpipe")
        self._programs: dict[Hashable, _Program] = {}
        self._compiled: dict[str, int] = {}
        self._lock, self._bindings = threading.RLock(), Bindings()
        self._thread: int | None = None

    @staticmethod
    def current() -> "Device":
        """The device of the current context if that has OpenGL 4.3, or else of a hidden one.

        It raises RuntimeError if OpenGL 4.3 cannot be had.
        """
        return with_undo(_find_device, contexts.version())

    @staticmethod
    def to_start_in() -> "Device":
        """As `current`, but never in SDL's own context, which the next `set_mode` destroys."""
        return with_undo(_find_device, () if sdl_has_own_context() else contexts.version())

    def is_current(self) -> bool:
        """Whether its context is the host's, and is current on this thread."""
        return self._hidden is None and (self._is_in_call() or self._context_id.is_current())

    def is_available(self) -> bool:
        """Whether `call` will work: its context is current, or is our hidden one."""
        return self._hidden.exists() if self._hidden else self.is_current()

    def call(self, work: Callable[..., _Result], *arguments: Any) -> _Result:
        """Return `work(*arguments)`, which runs in this context, and must run no code of a game's.

        The host's context and bindings are then as they were, whatever was raised. It nests.
        """
        if self._is_in_call():
            return work(*arguments)
        return with_undo(self._enter_and_call, work, arguments)

    def _is_in_call(self) -> bool:
        return self._thread == threading.get_ident()

    def _enter_and_call(
        self, undo: Undo, work: Callable[..., _Result], arguments: tuple[Any, ...]
    ) -> _Result:
        undo.hold(self._lock)
        if not (self._hidden.enter(undo) if self._hidden else self.is_current()):
            raise RuntimeError(NOT_CURRENT)
        self._bindings.begin(undo)
        undo.add(self._collect_garbage)
        undo.add(setattr, self, "_thread", None)
        self._thread = threading.get_ident()
        return work(*arguments)

    def run(self, entry: Callable[..., None], count: int, *arguments: Any) -> None:
        """Call `entry(i, *arguments)` on the GPU for each `i` below `count`, without waiting.

        `entry` is an equation, and `calls` lists what the arguments can be. The first call of each
        specialisation compiles a shader. It must be called inside `call`.
        """
        if not count:
            return
        assert self._is_in_call()
        self._collect_garbage()
        call = ShaderCall(entry, arguments)
        program = self._programs.get(call.key) or self._compile(call)
        program.tables.update(call.tables, call.table_words)
        GL.glUseProgram(program.name)
        self._bindings.bind(program.tables.buffer, call.buffers, call.images)
        for first in range(0, count, self.max_groups * GROUP_SIZE):
            uniforms = call.uniform_bytes(first, count)
            GL.glUniform4iv(program.uniform_location, len(uniforms) // 16, uniforms)
            GL.glDispatchCompute(min(-((first - count) // GROUP_SIZE), self.max_groups), 1, 1)
        GL.glMemoryBarrier(_BARRIERS)

    def await_reads(self) -> None:
        """Have later shaders' writes follow what earlier draws read. The CPU does not wait."""
        GL.glMemoryBarrier(GL.GL_SHADER_STORAGE_BARRIER_BIT)

    def _compile(self, call: ShaderCall) -> _Program:
        source, constants = call.translated()
        if self._is_software:  # it has no registers to run out of, and would compile 4 times longer
            source = source.replace(KEEP_STACK_IN_MEMORY, "")
        if source not in self._compiled:
            self._compiled[source] = _link_compute(source)
        name = self._compiled[source]
        location = GL.glGetUniformLocation(name, b"given")
        self._programs[call.key] = _Program(name, location, TableBuffer(self, constants))
        return self._programs[call.key]

    def _collect_garbage(self) -> None:
        while self.garbage:
            delete(*self.garbage.pop())


def _link_compute(source: str) -> int:
    """OpenGL 4.3 promises float64, but some drivers refuse it. Only a compile shows which."""
    try:
        return link({GL.GL_COMPUTE_SHADER: source})
    except RuntimeError as error:
        if uses_float64(source) and not _compiles(_FLOAT64_PROBE):
            raise RuntimeError(NO_FLOAT64) from error
        raise


def _compiles(source: str) -> bool:
    try:
        GL.glDeleteProgram(link({GL.GL_COMPUTE_SHADER: source}))
    except RuntimeError:
        return False
    return True


def _find_device(undo: Undo, version: tuple[int, ...]) -> Device:
    """`version` is that of the host's current context, or () if it has none."""
    undo.hold(_devices_lock)
    devices = _host_devices if version >= (4, 3) else _hidden_device
    for device in devices:
        if device.is_available():
            return device
    hidden = None
    if devices is _hidden_device:
        try:
            hidden = HiddenContext()
        except pygame.error as error:
            found = f"the current context has {'.'.join(map(str, version))}"
            raise no_opengl(found if version else f"there is none ({error})") from None
        if not hidden.enter(undo):
            raise no_opengl("a context that was made for it cannot be made current")
    devices.appendleft(Device(hidden))
    return devices[0]
