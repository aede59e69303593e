"""Lets a game change live particles with numpy.

The arrays are not the pool's own memory: that holds dead rows and indices too, and an array that
the game kept could put a NaN in it at any time. So they are gathered when first asked for, and
checked and written back when the block ends: all of them, or after an exception perhaps none.
"""

import functools
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base.attributes import Attribute
from tuftfx.components.base.checks import MAX_MAGNITUDE
from tuftfx.components.base.errors import suggestion
from tuftfx.components.effect import ATTRIBUTES, Effect
from tuftfx.systems.emission.init_attributes import ticks_of_life
from tuftfx.systems.events import Events
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import appearance
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.mirrors import handedness_of
from tuftfx.systems.storage.motion_columns import columns_for_value
from tuftfx.systems.storage.pool import NOW
from tuftfx.world.guard import Guard, guarded
from tuftfx.world.queries import ids_of, rotations_of, rows_of

_Array = NDArray[Any]
_AXES = 0


class _EditedField(NamedTuple):
    """Where one of an edit's arrays is in the pool, and the limits that it is clamped to.

    Attributes:
        width: How many columns it has, or _AXES for one for each of the world's axes.
        state: Its index in the interpolated states, if it is read from there.
    """

    column: int
    width: int = 1
    min: float = -MAX_MAGNITUDE
    max: float = MAX_MAGNITUDE
    state: int | None = None


_WIDTHS = {"number": 1, "vector": _AXES, "color": 4}
_MUTATED = {"size": (c.NEW_SIZE, appearance.SIZE), "color": (c.NEW_COLOR, appearance.RED)}
"""These are read as they are drawn, and written as a mutation box writes them."""

_CURVE_SCALES = {"weight": c.WEIGHT_SCALE, "area": c.AREA_SCALE, "drag": c.DRAG_SCALE}
"""A zero in one of these columns takes a particle off that field's curve."""


def _edited(field: Attribute) -> _EditedField:
    column, state = _MUTATED.get(field.name, (c.column_of(field.column), None))
    column += state is not None  # a mutation's values follow the fraction that they replace
    return _EditedField(column, _WIDTHS[field.kind], field.min, field.max, state)


_FIELDS = {"position": _EditedField(c.POSITION, _AXES), "velocity": _EditedField(c.VELOCITY, _AXES)}
_FIELDS |= {name: _edited(field) for name, field in ATTRIBUTES.items() if field.editable}


class _Changes(NamedTuple):
    """All that an edit is to change, worked out before any of it is.

    Attributes:
        writes: Each is a column, some rows, and their new values.
        shifts: Some rows, and how far the past positions of each are to move.
        killed: The rows whose lives end.
    """

    writes: list[tuple[int, _Array, _Array]]
    shifts: list[tuple[_Array, _Array]]
    killed: list[_Array]


class _BlockExit:
    """Makes an `__exit__` that is a new object for each `with` block, which alone holds it.

    A weak reference to that shows whether the block is open, even if a Ctrl-C lands just as
    `__exit__` is called, and so none of it runs.
    """

    def __init__(self, method: Callable[..., None]) -> None:
        self._method = method

    def __get__(self, edit: "ParticleEdit | None", owner: type) -> Callable[..., None]:
        if edit is None:
            return self._method
        bound = functools.partial(self._method, edit)
        edit._block = weakref.ref(bound)
        return bound


class ParticleEdit:
    """Live particles in birth order, as arrays to change in place or to assign to.

    Attributes:
        position, velocity, acceleration: Shape (n, dims). The velocity is the part that forces act
            on, without drift, an orbit or a sway.
        bounce, rotation: As for an `Effect`.
        size, color, weight, area, drag: As they are now. One that is changed no longer changes
            over life.
        opacity, aspect: As for an `Effect`. If one has a curve, this is its `scale`.
        turn, deceleration, max_speed, sway, sway_frequency, drift_x, drift_y, drift_z: The same.
            With no limit, `max_speed` is 1e18.
        life: Seconds. A life that is no longer than the age ends the particle.
        age, id: Read-only.
    """

    __slots__ = (
        "_arrays",
        "_block",
        "_effects",
        "_guard",
        "_is_open",
        "_prepare",
        "_rows",
        "_sim",
        "_teleports",
    )

    def __init__(
        self,
        sim: Simulation,
        effects: list[Effect] | None,
        teleports: bool,
        prepare: Callable[[], object],
        guard: Guard,
    ) -> None:
        self._sim, self._effects, self._teleports, self._guard = sim, effects, teleports, guard
        self._arrays: dict[str, _Array] = {}
        self._block: Callable[[], object] = lambda: None
        self._is_open: Callable[[], object] = self._block
        self._prepare = prepare  # it brings every particle to the pool

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "an edit cannot be copied or pickled: for arrays to keep, use World.particles; to go "
            "back to a moment, use World.snapshot and World.restore"
        )

    @guarded
    def __enter__(self) -> Self:
        if self._sim.is_edited:
            raise RuntimeError("World.edit: another edit is still open")
        self._prepare()
        self._rows, self._arrays = rows_of(self._sim, self._effects), {}
        # Without a `with` statement, as under an ExitStack, it is open until `__exit__` says not.
        self._is_open = self._block if self._block() else lambda: True
        self._sim.open_edit = self._is_open
        return self

    @_BlockExit
    def __exit__(self, error: type[BaseException] | None, *rest: object) -> None:
        arrays, self._arrays, self._sim.open_edit = self._arrays, {}, None
        if error is None and len(self._rows):
            for name, array in arrays.items():
                if not np.isfinite(array).all():
                    row = np.argwhere(~np.isfinite(array))[0, 0]
                    raise ValueError(f"edit {name}: must be finite, but row {row} is not")
            self._write_back(arrays)

    def __len__(self) -> int:
        return len(self._open_rows())

    def __getattr__(self, name: str) -> _Array:
        if name not in (*_FIELDS, "age", "id"):
            raise AttributeError(f"particles have no {name!r}{suggestion(name, _FIELDS)}")
        self._open_rows()
        if name not in self._arrays:
            array = self._arrays[name] = self._read(name)
            array.flags.writeable = name in _FIELDS
        return self._arrays[name].view()  # so that its shape and type cannot be changed

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.__slots__:
            object.__setattr__(self, name, value)
            return
        array = getattr(self, name)
        try:
            array[...] = value
        except (TypeError, ValueError) as error:
            raise ValueError(f"edit {name}: {error}") from None

    def kill(self, which: Any = slice(None)) -> None:
        """End the lives of some, chosen by a mask or by their places."""
        self.life[which] = 0

    def _open_rows(self) -> _Array:
        if self._sim.open_edit is not self._is_open or not self._sim.is_edited:
            raise RuntimeError("use this inside a block: with world.edit() as particles:")
        return self._rows

    def _column(self, column: int) -> _Array:
        return self._sim.pool.column(column).take(self._rows)

    def _states(self, first: int, count: int = 1) -> _Array:
        if not len(self._rows):  # a game edits its coins in every frame, and mostly has none
            return np.zeros((count, 0), np.float32)
        states = appearance.interpolated_states(self._sim, 1.0)
        return states[first : first + count].take(self._rows, axis=1)

    def _read(self, name: str) -> _Array:
        """Copy one array out of the pool. Each axis is contiguous, as it is there."""
        if name == "id":
            return ids_of(self._sim.pool, self._rows)
        if name == "age":
            return np.asarray(self._states(appearance.AGE)[0])
        if name == "rotation":
            return rotations_of(self._sim, self._rows, self._read("age"))
        field = _FIELDS[name]
        width = field.width or self._sim.dims
        if field.state is None:
            values = np.array([self._column(field.column + nth) for nth in range(width)])
        else:
            values = self._states(field.state, width)
        if name == "color" and self._sim.pool.is_stored(c.OPACITY):
            values[3] = self._states(appearance.COLOR_ALPHA)[0]
        return np.asarray(values[0] if field.width == 1 else values.T)

    @guarded
    def _write_back(self, arrays: dict[str, _Array]) -> None:
        sim, changes = self._sim, _Changes([], [], [])
        for name in filter(arrays.__contains__, _FIELDS):
            self._plan(name, arrays[name], changes)

        def write() -> None:
            for column, rows, values in changes.writes:
                dtype = np.int32 if column in (c.EXPIRY, c.KEY) else np.float32
                sim.pool.column(column, dtype)[rows] = values

        self._guard.complete(write)
        for rows, shifts in changes.shifts:
            sim.paths.shift(rows, shifts)
        for rows in changes.killed:
            sim.systems[Events].count_killed(rows)

    def _plan(self, name: str, array: _Array, changes: _Changes) -> None:
        """Add one array to `changes`, and have the pool store the columns that it needs."""
        field, sim, pool = _FIELDS[name], self._sim, self._sim.pool
        new = np.atleast_2d(array.T).clip(field.min, field.max)
        if name == "velocity":  # the usual case, and always stored
            for column, values in enumerate(new, field.column):
                changes.writes.append((column, self._rows, values))
            if pool.is_stored(c.SPEED_SCALE):
                self._plan_courses(new, changes)
            return
        old = np.atleast_2d(self._read(name).T)
        # A curve's scale can lie past the field's limits, so clipping alone is no change.
        changed = np.flatnonzero(((new != old) & (old != array.T)).any(axis=0))
        rows, new, old = self._rows[changed], new[:, changed], old[:, changed]
        if name == "rotation":
            mirrors: Any = pool.column(c.MIRROR, np.int32)[rows]
            turn = (new - old) * handedness_of(mirrors)
            new = (turn + pool.column(c.ROTATION)[rows]).clip(field.min, field.max)
        if not len(rows):
            return
        if name in _CURVE_SCALES and pool.is_stored(_CURVE_SCALES[name]):
            changes.writes.append((_CURVE_SCALES[name], rows, np.zeros(1, np.float32)))
        self._plan_values(name, rows, new, changes)
        if name == "turn" and sim.dims == 3:
            self._plan_turn_axes(rows, changes)
        if name == "sway":  # its phase is hashed from a key, which it may have been born without
            keyless = rows[pool.column(c.KEY, np.int32)[rows] == 0]
            changes.writes.append((c.KEY, keyless, pool.column(c.ID, np.int32)[keyless]))
        if name == "position" and self._teleports:
            self._plan_history(rows, new - old, changes)
        if name == "life":
            self._plan_expiry(rows, new[0], changes)

    def _plan_values(self, name: str, rows: _Array, values: _Array, changes: _Changes) -> None:
        """Give some rows new `values` of a field, with one row of that for each of its columns."""
        field, sim = _FIELDS[name], self._sim
        columns = dict(enumerate(values, field.column))
        if field.state is not None:  # the fraction that is replaced, as by a mutation box
            columns[field.column - 1] = np.ones(1, np.float32)
        others = [
            n for each in columns_for_value(name, sim.dims) for n in c.columns_of(each, sim.dims)
        ]
        for slot in np.flatnonzero(np.bincount(sim.pool.column(c.EFFECT, np.int32)[rows])).tolist():
            sim.effects.store(slot, *columns, *others)
        changes.writes.extend((column, rows, each) for column, each in columns.items())

    def _plan_turn_axes(self, rows: _Array, changes: _Changes) -> None:
        """Give each row that was born with no axis to turn about the one that a launch would."""
        pool = self._sim.pool
        rows = rows[~np.any([pool.column(c.TURN_AXIS + n)[rows] for n in range(3)], axis=0)]
        way = np.array([pool.column(c.VELOCITY + n)[rows] for n in range(3)], np.float64)
        way /= np.maximum(np.linalg.norm(way, axis=0), 1e-30)
        across = np.array([[0], [0], [1]]) - way * way[2]
        size = np.linalg.norm(across, axis=0)
        axes = np.where(size > 1e-4, across / np.maximum(size, 1e-4), [[-1], [0], [0]])
        changes.writes.extend((c.TURN_AXIS + n, rows, axes[n]) for n in range(3))

    def _plan_courses(self, velocities: _Array, changes: _Changes) -> None:
        """Slow or reverse each speed curve as its velocity was, or it would undo the edit."""
        old = self._read("velocity").T.astype(np.float64)
        squares = (old * old).sum(axis=0)
        kept = np.divide(
            (velocities * old).sum(axis=0), squares, np.ones_like(squares), where=squares > 0
        )
        for column in c.columns_of("course", self._sim.dims):
            changes.writes.append((column, self._rows, self._column(column) * kept.clip(-1, 1)))

    def _plan_history(self, rows: _Array, shifts: _Array, changes: _Changes) -> None:
        pool = self._sim.pool
        for first in filter(pool.is_stored, (c.PREVIOUS, c.OLDER)):
            for column, shift in enumerate(shifts, first):
                past = (pool.column(column)[rows] + shift).clip(-MAX_MAGNITUDE, MAX_MAGNITUDE)
                changes.writes.append((column, rows, past))
        changes.shifts.append((rows, shifts.T))

    def _plan_expiry(self, rows: _Array, lives: Any, changes: _Changes) -> None:
        pool = self._sim.pool
        phase: Any = pool.column(c.PHASE)[rows]
        ticks: Any = ticks_of_life(phase, lives.astype(np.float64), 1 / self._sim.dt)
        expiry = pool.column(c.BORN, np.int32)[rows] + ticks.astype(np.int32)
        is_over = (expiry - np.int32(pool.header[NOW]) <= 0) | (lives == 0)
        expiry[is_over] = self._sim.systems[Events].expiries_of_killed(rows[is_over])
        changes.writes.append((c.EXPIRY, rows, expiry))
        gone = rows[expiry - np.int32(pool.header[NOW]) < 0]
        changes.writes.append((c.LIFE, gone, pool.column(c.LIFE)[gone]))  # for their trails' colour
        changes.killed.append(rows[is_over])
        # One that waits for a step needs its short life, to set its children off where it is.
        waiting = rows[is_over & (expiry - np.int32(pool.header[NOW]) > 0)]
        slots = pool.column(c.EFFECT, np.int32)[waiting]
        waiting = waiting[self._sim.effects.table.rows["trail_steps"][slots] > 0]
        for name in _MUTATED if len(waiting) else ():
            present = self._read(name)[np.searchsorted(self._rows, waiting)]
            self._plan_values(name, waiting, np.atleast_2d(present.T), changes)
