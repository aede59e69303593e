"""Reads a world's particles, hits and digest. Each result is a copy, so later steps leave it be."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.effect import Effect
from tuftfx.systems.deflectors.hits import HitList
from tuftfx.systems.math.vectors import axes_of
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import appearance
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.effects import EffectVariant
from tuftfx.systems.storage.pool import Pool
from tuftfx.systems.storage.rotation import read_rotations
from tuftfx.systems.storage.rules import stamp_columns
from tuftfx.systems.storage.velocity import VELOCITY_PARTS

_Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Particles:
    """Live particles in birth order, with one row of each array for each.

    Attributes:
        position, velocity: Shape (n, dims). The velocity includes drift, an orbit and a sway.
        age, life: Seconds.
        color: RGBA from 0 to 255, with shape (n, 4). The opacity has multiplied its alpha.
        rotation: Degrees.
        id: Unique in its world, and higher for a later birth.
        burst_position, burst_amount, shot: Its place in the shot that it was born in, that shot's
            size, and how many came before. A `Rate` or `PerDistance` gives 0, 1 and 0.
        stream: The place of its emitter's label in `stream_labels`, or -1.
        stamps: By name, the values of the point that it was born on, or zeros.
        aspect: What multiplies its drawn height now.
    """

    position: _Floats
    velocity: _Floats
    age: _Floats
    life: _Floats
    size: _Floats
    color: _Floats
    rotation: _Floats
    id: NDArray[np.int64]
    burst_position: _Floats
    burst_amount: NDArray[np.int64]
    shot: NDArray[np.int64]
    stream: NDArray[np.int64]
    stream_labels: tuple[str, ...]
    stamps: dict[str, _Floats]
    aspect: _Floats = field(default_factory=lambda: np.ones(0, np.float32))

    def __len__(self) -> int:
        return len(self.id)


@dataclass(frozen=True, eq=False)
class Hits:
    """Contacts with deflectors, other than resting ones, with one row of each array for each.

    Attributes:
        position, normal: Shape (n, dims). The normal faces the side that the particle was on.
        speed: How fast it was approaching the surface.
        entity: The deflector's.
    """

    position: _Floats
    normal: _Floats
    speed: _Floats
    entity: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.speed)


@dataclass(frozen=True)
class Stats:
    """A world's counts and timings, from `World.stats`.

    Attributes:
        alive: Particles now.
        born, dropped: Births since the world was made, and those that found no room.
        times: Seconds that each system took in the last `update` or `step` call, by name.
        on_gpu: How many of the living the GPU steps, which is 0 unless the back end is "gl".
    """

    alive: int
    born: int
    dropped: int
    times: dict[str, float]
    on_gpu: int = 0

    @property
    def on_cpu(self) -> int:
        """How many of the living the CPU steps."""
        return self.alive - self.on_gpu


def _variants_of(sim: Simulation, chosen: list[Effect] | None) -> dict[int, EffectVariant]:
    variants = {slot: entry.variant for slot, entry in sim.effects.entries.items()}
    if chosen is None:
        return variants
    wanted = set(chosen)  # a game has many effects, and hashing one is quicker than comparing it
    return {slot: v for slot, v in variants.items() if v.family in wanted or v.effect in wanted}


def rows_of(sim: Simulation, effects: list[Effect] | None) -> NDArray[np.intp]:
    """The living rows, of some effects or of all."""
    chosen = sim.pool.living()
    if effects is not None:
        chosen &= np.isin(sim.pool.column(c.EFFECT, np.int32), list(_variants_of(sim, effects)))
    return np.flatnonzero(chosen)


def ids_of(pool: Pool, rows: NDArray[np.intp]) -> NDArray[np.int64]:
    """The ids of some rows, each joined from its two columns."""
    high = pool.column(c.ID + 1, np.int32)[rows].astype(np.int64)
    return np.asarray(pool.column(c.ID, np.uint32)[rows] | high << 32)


def rotations_of(sim: Simulation, rows: NDArray[np.intp], ages: _Floats) -> _Floats:
    """The rotations of some rows in the world, in degrees."""
    rotations, effects = np.empty(len(rows), np.float32), sim.effects
    read_rotations(sim.pool.data, effects.table.rows, effects.keys.rows, rows, ages, rotations)
    return rotations


def read_particles(sim: Simulation, chosen: list[Effect] | None) -> Particles:
    """Copy the living particles, of some effects or of all."""
    pool, effects = sim.pool, sim.effects
    variants, rows = _variants_of(sim, chosen), rows_of(sim, chosen)

    def column(number: int, dtype: type = np.float32) -> NDArray[Any]:
        return pool.column(number, dtype)[rows]

    def columns(first: int, width: int) -> _Floats:
        return np.column_stack([column(first + nth) for nth in range(width)])

    states = appearance.interpolated_states(sim, 1.0)
    age = states[appearance.AGE, rows]
    slots, stream = column(c.EFFECT, np.int32), np.full(effects.table.used, -1)
    stamps: dict[str, _Floats] = {}
    for slot, variant in variants.items():
        stream[slot] = -1 if variant.stream is None else effects.streams[variant.stream]
        for name, (first, width) in stamp_columns(variant.stamps).items():
            values = stamps.get(name, np.zeros((len(rows), 0), np.float32))
            values = stamps[name] = np.pad(values, ((0, 0), (0, max(width - values.shape[1], 0))))
            values[slots == slot, :width] = columns(first, width)[slots == slot]
    aspect, fractions = np.empty(len(rows), np.float32), states[appearance.LIFE_FRACTION, rows]
    curves = effects.table.rows, effects.keys.rows
    appearance.read_aspects(pool.data, *curves, rows, fractions, aspect)
    return Particles(
        position=columns(c.POSITION, sim.dims),
        velocity=np.sum(
            [columns(part, sim.dims) for part in VELOCITY_PARTS if pool.is_stored(part)], 0
        ),
        age=age,
        life=column(c.LIFE),
        size=states[appearance.SIZE, rows],
        color=states[appearance.RED : appearance.ALPHA + 1, rows].T.copy(),
        rotation=rotations_of(sim, rows, age),
        id=ids_of(pool, rows),
        burst_position=column(c.BURST_POSITION),
        burst_amount=column(c.BURST_AMOUNT).astype(np.int64),
        shot=column(c.SHOT).astype(np.int64),
        stream=stream[slots],
        stream_labels=tuple(effects.streams),
        stamps={name: v[:, 0] if v.shape[1] == 1 else v for name, v in stamps.items()},
        aspect=aspect,
    )


def read_hits(hits: HitList, dims: int) -> Hits:
    """Copy the hits that are listed."""
    rows = hits.rows[: hits.count]
    position, normal = (axes_of(rows[name])[:, :dims].copy() for name in ("position", "normal"))
    return Hits(position, normal, rows["speed"].copy(), rows["entity"].copy())


def digest(sim: Simulation, more: list[NDArray[Any]]) -> str:
    """A hash of the living particles, and of the arrays in `more`.

    It hashes values and not their layout, so it does not depend on which columns are stored. Nor
    does a new field change it, while that has its default.
    """
    state, living = hashlib.sha256(repr((sim.dims, sim.dt, sim.tick)).encode()), sim.pool.living()
    for column in range(c.COUNT):
        values = sim.pool.column(column, np.int32)[living]
        if column not in c.BOOKKEEPING and (values != c.DEFAULT_BITS.get(column, 0)).any():
            state.update(bytes([column]) + values.tobytes())
    for array in more:
        state.update(array.tobytes())
    return state.hexdigest()
