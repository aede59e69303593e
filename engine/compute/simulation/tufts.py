"""Keeps blades in GPU memory. Each invocation sees a tuft of one blade, with its own TUFT row."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tuftfx.compute.device.buffers import Buffer
from tuftfx.compute.device.calls import INVOCATION, ShaderCall
from tuftfx.compute.device.device import Device
from tuftfx.compute.glsl.memory import ArrayRef
from tuftfx.compute.glsl.values import INT, Code, Value
from tuftfx.systems.grass.dynamics.loads import LOAD, LOAD_WIDTH, BladeLoad, read_load
from tuftfx.systems.grass.storage import tufts as cpu
from tuftfx.systems.grass.storage.tufts import BLADES, COLUMNS, SIZE, TUFT
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import Array, Floats, f32
from tuftfx.systems.math.vectors import axes_of

_ROW_WORDS = TUFT.itemsize // 4


@equation
def _get(tuft: Array, column: int, i: int) -> float:
    return f32(tuft[column])


@equation
def _put(tuft: Array, column: int, i: int, value: float) -> None:
    tuft[column] = value


@equation
def _read_load(scratch: Floats, i: int, segment: int, stride: int) -> BladeLoad:
    own = LOAD + segment * LOAD_WIDTH
    first = cpu.get_vec(scratch, own, i) if stride else cpu.get_vec(scratch, LOAD, i)
    return BladeLoad(first.x, first.y, first.z, scratch[own + 3] if stride else scratch[LOAD + 3])


_FOR_ONE_BLADE = {"BLADES": 1, cpu.get: _get, cpu.put: _put, read_load: _read_load}
"""These use only constant indices, so that a blade's scratch block can stay in registers."""


class TuftBuffers:
    """As many tufts as one buffer holds, with `count` blades. A shader receives it as a `Tuft`."""

    def __init__(self, device: Device, blades: Array, rows: Array) -> None:
        self.count = rows.size
        self.blades, self.rows = Buffer(device, blades.size), Buffer(device, rows.size * _ROW_WORDS)
        self.blades.write(0, blades)
        self.rows.write(0, rows)

    def bind(self, call: ShaderCall) -> "Tuft":
        call.overrides |= _FOR_ONE_BLADE
        nth = INVOCATION.text
        first = Code(f"({nth} / {BLADES} * {SIZE} + {nth} % {BLADES})", INT)
        words = call.buffer(self.blades)
        blades: Value = ArrayRef(words, np.dtype("f4"), first, (COLUMNS,), BLADES)
        row_start = Code(f"({nth} * {_ROW_WORDS})", INT)
        rows: Value = ArrayRef(call.buffer(self.rows), TUFT, row_start, (1,))
        return Tuft(blades, rows)


class Tuft(NamedTuple):
    """A kernel's `blades` and `tufts` arguments, for one invocation's tuft of one blade."""

    blades: Array
    rows: Array


class _UploadedTufts:
    """The GPU's side of `DeviceTufts`. It is not a `State`, so snapshots skip it."""

    def __init__(self, device: Callable[[], Device]) -> None:
        self.device = device
        self.buffers: list[TuftBuffers] | None = None


class DeviceTufts(cpu.Tufts):
    """Tufts that move to the GPU for its shaders, and back when the CPU reads or writes them."""

    def __init__(self, device: Callable[[], Device]) -> None:
        super().__init__()
        self._gpu = _UploadedTufts(device)
        self._blade_rows = np.zeros((0, BLADES), TUFT)
        """Each blade's TUFT row, as it was when they were last downloaded."""

    def buffers(self) -> list[TuftBuffers]:
        """The buffers that hold the blades, which are uploaded first if they are on the CPU."""
        if self._gpu.buffers is None:
            device, rows = self._gpu.device(), self._row_for_each_blade()
            max_tufts = device.max_buffer_bytes // (4 * SIZE)
            blocks = super().blocks()[: len(rows)]
            self._gpu.buffers = [
                TuftBuffers(device, blocks[first:][:max_tufts], rows[first:][:max_tufts])
                for first in range(0, len(rows), max_tufts)
            ]
        return self._gpu.buffers

    def download(self) -> None:
        """Bring the blades to the CPU, and combine each tuft's row from those of its blades."""
        if not self._gpu.buffers:
            self.forget()
            return
        blade_rows, first = np.zeros(len(self.rows) * BLADES, TUFT), 0
        for part in self._gpu.buffers:
            blades = self.blades[first * COLUMNS :][: part.count * COLUMNS]
            self._gpu.device().call(part.blades.read, 0, blades)
            self._gpu.device().call(part.rows.read, 0, blade_rows[first : first + part.count])
            first += part.count
        rows = self._blade_rows = blade_rows.reshape(-1, BLADES)
        is_blade = rows["count"] > 0
        low, high = axes_of(rows["low"]), axes_of(rows["high"])
        axes_of(self.rows["low"])[:] = low.min(axis=1, where=is_blade[..., None], initial=1e30)
        axes_of(self.rows["high"])[:] = high.max(axis=1, where=is_blade[..., None], initial=-1e30)
        self.rows["calm"] = rows["calm"].min(axis=1, where=is_blade, initial=1)
        cpu.bound_groups(self.rows, self.groups)
        self.forget()

    @property
    def is_on_device(self) -> bool:
        """Whether the GPU has the blades, and the CPU's copy is stale."""
        return bool(self._gpu.buffers)

    def forget(self) -> None:
        """Drop the GPU's copy, without downloading it."""
        self._gpu.buffers = None

    def blocks(self) -> Array:
        self.download()
        return super().blocks()

    def _row_for_each_blade(self) -> Array:
        """A TUFT row for each blade. Those of a tuft that the CPU has changed start again."""
        rows, each = self.rows[:, None], np.zeros((len(self.rows), BLADES), TUFT)
        each[: len(self._blade_rows)] = self._blade_rows[: len(each)]
        each["patch"], each["count"] = rows["patch"], np.arange(BLADES) < rows["count"]
        each["needs_placing"] |= rows["needs_placing"]
        each["needs_waking"] |= rows["needs_waking"]
        each["touched"] |= rows["needs_placing"]
        return each
