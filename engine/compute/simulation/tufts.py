"""Blades in GPU memory. Each invocation sees a tuft of one blade, with a TUFT row of its own."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tuftfx.compute.device.buffers import Buffer
from tuftfx.compute.device.calls import INVOCATION, Call
from tuftfx.compute.device.device import Device
from tuftfx.compute.glsl.memory import Table
from tuftfx.compute.glsl.values import INT, Code
from tuftfx.systems.grass.storage import tufts as cpu
from tuftfx.systems.grass.storage.tufts import BLADES, COLUMNS, SIZE, TUFT
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.vectors import axes_of

_ROW_WORDS = TUFT.itemsize // 4


class Strip:
    """As many tufts as one buffer holds. As an argument, it is a kernel's `blades` and `tufts`."""

    def __init__(self, device: Device, blades: Array, rows: Array) -> None:
        self.count = len(rows)
        self.blades, self.rows = Buffer(device, len(blades)), Buffer(device, len(rows) * _ROW_WORDS)
        self.blades.write(0, blades)
        self.rows.write(0, rows)

    def bind(self, call: Call) -> "Tuft":
        call.overrides["BLADES"] = 1
        nth = INVOCATION.text
        first = Code(f"({nth} / {BLADES} * {SIZE} + {nth} % {BLADES})", INT)
        return Tuft(
            Table(call.buffer(self.blades), np.dtype("f4"), first, (COLUMNS,), BLADES),
            Table(call.buffer(self.rows), TUFT, Code(f"({nth} * {_ROW_WORDS})", INT), (1,)),
        )


class Tuft(NamedTuple):
    blades: Any
    rows: Any


class _OnDevice:
    """What no snapshot notes."""

    def __init__(self, device: Callable[[], Device]) -> None:
        self.device = device
        self.strips: list[Strip] | None = None


class DeviceTufts(cpu.Tufts):
    """Reading or writing blades on the CPU recalls them first."""

    def __init__(self, device: Callable[[], Device]) -> None:
        super().__init__()
        self._gpu = _OnDevice(device)
        self._own_rows = np.zeros((0, BLADES), TUFT)
        """Each blade's, as it was when they were recalled."""

    def strips(self) -> list[Strip]:
        if self._gpu.strips is None:
            device, rows = self._gpu.device(), self._row_for_each_blade()
            most = device.max_buffer_bytes // (4 * SIZE)
            self._gpu.strips = [
                Strip(device, self.blades[first * SIZE :][: len(part) * SIZE], part.reshape(-1))
                for first in range(0, len(rows), most)
                if len(part := rows[first : first + most])
            ]
        return self._gpu.strips

    def download(self) -> None:
        if not self._gpu.strips:
            self.forget()
            return
        own, first = np.zeros(len(self.rows) * BLADES, TUFT), 0
        with self._gpu.device().context_scope():
            for strip in self._gpu.strips:
                strip.blades.read(0, self.blades[first * COLUMNS :][: strip.count * COLUMNS])
                strip.rows.read(0, own[first : first + strip.count])
                first += strip.count
        self.forget()
        own = self._own_rows = own.reshape(-1, BLADES)
        real = own["count"] > 0
        axes_of(self.rows["low"])[:] = axes_of(own["low"]).min(
            1, where=real[..., None], initial=1e30
        )
        axes_of(self.rows["high"])[:] = axes_of(own["high"]).max(
            1, where=real[..., None], initial=-1e30
        )
        self.rows["calm"] = own["calm"].min(axis=1, where=real, initial=1)

    def forget(self) -> None:
        self._gpu.strips = None

    def add(self, patch: int, points: Array) -> Array:
        self.download()
        return super().add(patch, points)

    def _blocks(self) -> Array:
        self.download()
        return super()._blocks()

    def _row_for_each_blade(self) -> Array:
        """Any change on the CPU leaves its tuft unplaced, and its blades' own rows start afresh."""
        rows, own = self.rows[:, None], np.zeros((len(self.rows), BLADES), TUFT)
        own[: len(self._own_rows)] = self._own_rows[: len(own)]
        own["patch"], own["count"] = rows["patch"], np.arange(BLADES) < rows["count"]
        own["unplaced"] |= rows["unplaced"]
        own["touched"] |= rows["unplaced"]
        return own
