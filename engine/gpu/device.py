"""One GL context, as a place to keep buffers and run shaders."""

import contextlib
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from ctypes import c_int64, c_void_p
from typing import Any

import numpy as np
import pygame
from numpy.typing import DTypeLike
from OpenGL import GL
from OpenGL.raw.GL.VERSION import GL_1_5

from tuftfx.backends import no_opengl
from tuftfx.gl import contexts, state
from tuftfx.gl.pipeline import link
from tuftfx.gpu.calls import GROUP_SIZE, MOST_BUFFERS, Call, Resident
from tuftfx.gpu.hidden import HiddenContext
from tuftfx.systems.kernels.types import Array

_STORAGE, _READ, _WRITE = (
    GL.GL_SHADER_STORAGE_BUFFER,
    GL.GL_COPY_READ_BUFFER,
    GL.GL_COPY_WRITE_BUFFER,
)
_BARRIERS = (  # what a shader wrote may next be read by a shader, a copy or a draw
    GL.GL_SHADER_STORAGE_BARRIER_BIT
    | GL.GL_BUFFER_UPDATE_BARRIER_BIT
    | GL.GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT
)
_Long = c_int64 * 1
_devices: deque["Device"] = deque(maxlen=8)


class Buffer:
    """Words of GPU memory. Its methods need the device to be `borrowed`."""

    def __init__(self, device: "Device", words: int) -> None:
        if 4 * words > device.largest_buffer:
            raise MemoryError(
                f"this needs a buffer of {4 * words:,} bytes, but the GL driver's largest "
                f"is {device.largest_buffer:,}"
            )
        self.words, self.name = words, int(GL.glGenBuffers(1))
        weakref.finalize(self, device.garbage.append, self.name)
        GL.glBindBuffer(_WRITE, self.name)
        GL.glBufferData(_WRITE, 4 * max(words, 4), None, GL.GL_DYNAMIC_COPY)

    def of(self, dtype: DTypeLike = np.int32) -> Resident:
        """As an array that a shader can change."""
        return Resident(self.name, np.dtype(dtype))

    def write(self, first: int, values: Array) -> None:
        if values.size:
            data = np.ascontiguousarray(values)
            GL.glBindBuffer(_WRITE, self.name)
            GL_1_5.glBufferSubData(_WRITE, 4 * first, data.nbytes, c_void_p(data.ctypes.data))

    def fill(self, first: int, count: int, bits: int) -> None:
        GL.glBindBuffer(_WRITE, self.name)
        word = np.array([bits], np.int32)
        GL.glClearBufferSubData(
            _WRITE, GL.GL_R32I, 4 * first, 4 * count, GL.GL_RED_INTEGER, GL.GL_INT, word
        )

    def copy(self, first: int, source: "Buffer", source_first: int, count: int) -> None:
        GL.glBindBuffer(_READ, source.name)
        GL.glBindBuffer(_WRITE, self.name)
        GL.glCopyBufferSubData(_READ, _WRITE, 4 * source_first, 4 * first, 4 * count)

    def read(self, first: int, into: Array) -> Array:
        """The one operation that waits for the GPU."""
        if into.size:
            GL.glBindBuffer(_READ, self.name)
            GL.glGetBufferSubData(_READ, 4 * first, into.nbytes, into.view(np.uint8))
        return into


class _Program:
    """A compiled shader, and the tables that it was last given."""

    def __init__(self, device: "Device", name: int, constants: bytes) -> None:
        self.name, self.given = name, GL.glGetUniformLocation(name, "given")
        self._device, self._constants = device, np.frombuffer(constants, np.uint8)
        self._tables: list[tuple[int, bytes]] = []
        self.buffer = Buffer(device, 0)

    def upload(self, tables: list[tuple[int, Array]], words: int) -> None:
        """Only what has changed. The constants follow the call's own tables."""
        if words + len(self._constants) // 4 > self.buffer.words:
            self.buffer, self._tables = Buffer(self._device, words + len(self._constants) // 4), []
        new = [(first, table.tobytes()) for first, table in (*tables, (words, self._constants))]
        for nth, (first, content) in enumerate(new):
            if self._tables[nth : nth + 1] != [(first, content)]:
                self.buffer.write(first, np.frombuffer(content, np.uint8))
        self._tables = new


class Device:
    """Attributes:
    largest_buffer: In bytes.
    garbage: Buffers to delete when the context is next current.
    """

    def __init__(self, hidden: HiddenContext | None) -> None:
        self.mark, self._hidden = contexts.Mark(), hidden
        self.renderer = GL.glGetString(GL.GL_RENDERER).decode()
        largest = np.zeros(1, np.int64)
        GL.glGetInteger64v(GL.GL_MAX_SHADER_STORAGE_BLOCK_SIZE, largest)
        self.largest_buffer = min(int(largest[0]), 2**31 - 1)
        self.most_groups = state.indexed(GL.GL_MAX_COMPUTE_WORK_GROUP_COUNT, 0)[0] % 2**32
        self.garbage: list[int] = []
        self._texture = int(GL.glGenTextures(1))
        self._most_texels = state.integer(GL.GL_MAX_TEXTURE_BUFFER_SIZE)
        self._programs: dict[Any, _Program] = {}
        self._compiled: dict[str, int] = {}
        self._is_borrowed = False

    @staticmethod
    def current() -> "Device":
        """That of the current context, or else a hidden one."""
        version, hidden = contexts.version(), None
        for device in _devices:
            if device.is_current() if version else device._hidden and device._hidden.exists():
                return device
        if not version:
            try:
                hidden = HiddenContext()
            except pygame.error as error:
                raise no_opengl(f"there is none ({error})") from None
        elif version < (4, 3):
            found = ".".join(map(str, version))
            raise no_opengl(f"the current context has {found}")
        _devices.appendleft(Device(hidden))
        return _devices[0]

    def is_current(self) -> bool:
        return bool(contexts.version()) and self.mark.is_current()

    def is_in_reach(self) -> bool:
        return self.is_current() or (self._hidden is not None and self._hidden.exists())

    @contextlib.contextmanager
    def borrowed(self) -> Iterator["Device"]:
        """Make its context current, and afterwards put back every binding that we use."""
        if self._is_borrowed:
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
            _note_bindings(undo)
            self._is_borrowed = True
            try:
                yield self
            finally:
                self._is_borrowed = False
                self._collect_garbage()

    def prepare(self, entry: Callable[..., None], *arguments: Any) -> tuple[Call, _Program]:
        """Translate and compile, unless that was done for arguments of these types."""
        call = Call(entry, arguments)
        program = self._programs.get(call.key)
        if program is None:
            source, constants = call.translated()
            if source not in self._compiled:
                self._compiled[source] = link({GL.GL_COMPUTE_SHADER: source})
            program = self._programs[call.key] = _Program(self, self._compiled[source], constants)
        return call, program

    def run(self, entry: Callable[..., None], count: int, *arguments: Any) -> None:
        """Call `entry(nth, *arguments)` for each `nth` below `count`, without waiting."""
        if not count:
            return
        self._collect_garbage()
        call, program = self.prepare(entry, *arguments)
        program.upload(call.tables, call.table_words)
        if program.buffer.words > self._most_texels:
            raise MemoryError(
                "this world's meshes, tiles and points are more than the driver holds"
            )
        GL.glUseProgram(program.name)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, self._texture)
        GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, GL.GL_R32UI, program.buffer.name)
        for place, name in enumerate(call.buffers):
            GL.glBindBufferBase(_STORAGE, place, name)
        for first in range(0, count, self.most_groups * GROUP_SIZE):
            given = call.given(first, count)
            GL.glUniform4iv(program.given, len(given) // 4, given)
            GL.glDispatchCompute(min(-((first - count) // GROUP_SIZE), self.most_groups), 1, 1)
        GL.glMemoryBarrier(_BARRIERS)

    def await_reads(self) -> None:
        """Have later shaders' writes follow what earlier draws read. The CPU does not wait."""
        GL.glMemoryBarrier(GL.GL_SHADER_STORAGE_BARRIER_BIT | GL.GL_SHADER_IMAGE_ACCESS_BARRIER_BIT)

    def _collect_garbage(self) -> None:
        while self.garbage:
            GL.glDeleteBuffers(1, [self.garbage.pop()])


def _note_bindings(undo: contextlib.ExitStack) -> None:
    state.note_program_and_texture(undo)
    undo.callback(GL.glBindBuffer, _STORAGE, state.integer(GL.GL_SHADER_STORAGE_BUFFER_BINDING))
    for target in (_READ, _WRITE):  # each is its own query
        undo.callback(GL.glBindBuffer, target, state.integer(target))
    for place in range(MOST_BUFFERS):
        name = state.indexed(GL.GL_SHADER_STORAGE_BUFFER_BINDING, place)[0]
        start, size = _Long(), _Long()
        if name:
            GL.glGetInteger64i_v(GL.GL_SHADER_STORAGE_BUFFER_START, place, start)
            GL.glGetInteger64i_v(GL.GL_SHADER_STORAGE_BUFFER_SIZE, place, size)
        if size[0]:
            undo.callback(GL.glBindBufferRange, _STORAGE, place, name, start[0], size[0])
        else:
            undo.callback(GL.glBindBufferBase, _STORAGE, place, name)
