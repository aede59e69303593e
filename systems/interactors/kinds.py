"""The `@interactor` decorator, which makes a kernel of a formula and a table for its component."""

import dataclasses
from collections.abc import Callable, Mapping
from types import FunctionType
from typing import Annotated, Any, NamedTuple, TypeVar, cast, get_args

import numpy as np

from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, copy_record, float_view, minimum
from tuftfx.systems.kernels.registry import KERNELS, Kernel
from tuftfx.systems.kernels.types import Array, ArrayType, Floats, Record, f32, i32, index
from tuftfx.systems.math.pose import Pose, direction_to_world, read_pose
from tuftfx.systems.math.random import derive_key
from tuftfx.systems.math.vectors import VEC, forward_axis, keep_finite
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.filters import Ignored
from tuftfx.systems.storage.heap import record_type
from tuftfx.systems.storage.pool import (
    BLOCK,
    DIMS,
    NOW,
    PoolArray,
    axes,
    durations,
    floats,
    get,
    get_int,
    ints,
    steps_old,
    ticks_left,
)
from tuftfx.systems.storage.pose_history import TrackRows


class Particle(NamedTuple):
    """What a formula knows of a particle. `key` is random, and new in each step."""

    position: Vec
    velocity: Vec
    weight: float
    area: float
    acceleration: Vec
    drag: float
    key: int
    age: float
    life: float


class Site(NamedTuple):
    """What a formula knows of its interactor's entity: where it is in this step, and when.

    `key` is a random key of its own.
    """

    pose: Pose
    forward: Vec
    time: float
    dims: int
    key: int


class InteractorInputs(NamedTuple):
    """What every interactor's kernel reads of the step. `time` and `dt` are in seconds."""

    tracks: TrackRows
    time: float
    dt: float
    ignored: Ignored


class InteractorKind(NamedTuple):
    """One registered type of interactor.

    Attributes:
        component: None for the forces that an effect has of its own.
        dtype: Of a row of its table.
        pack: Gives a component's own fields, which follow those that every row has.
        apply: Its kernel.
        is_separable: Whether that treats each particle alone, so that threads can share them.
    """

    component: type | None
    dtype: np.dtype[Any]
    pack: Callable[[Any, Simulation], tuple[Any, ...]]
    apply: Kernel
    is_separable: bool


KINDS: list[InteractorKind] = []
"""In the order that they act, which is the order that their formulas are written in."""

_Formula = TypeVar("_Formula", bound=Callable[..., Any])
_Derived = Mapping[str, Callable[[Any, Simulation], Any]]


def interactor(
    component: type | None,
    *,
    changes: int | None = c.VELOCITY,
    numbers: _Derived | None = None,
    vectors: _Derived | None = None,
) -> Callable[[_Formula], _Formula]:
    """Register `formula(particle, site, params, dt)`, which returns the new value of `changes`.

    With a dt of 0 it must change nothing. If `changes` is None it is `formula(pool, row, site,
    params, dt)` instead, which writes what it likes but does not vectorise.

    `params` has each float and bool field of `component`. `numbers` and `vectors` add others, each
    as a function of the component and the simulation.
    """
    fields = dataclasses.fields(component) if component else ()
    plain = [field.name for field in fields if get_args(field.type)[0] in (float, bool)]
    derived = {**(numbers or {}), **(vectors or {})}
    own: dict[str, Any] = dict.fromkeys([*plain, *(numbers or ())], np.dtype("f4"))
    own |= dict.fromkeys(vectors or (), VEC)

    def pack(instance: Any, sim: Simulation) -> tuple[Any, ...]:
        given = (getattr(instance, name) for name in plain)
        return (*given, *(derive(instance, sim) for derive in derived.values()))

    def register(formula: _Formula) -> _Formula:
        KINDS.append(kind := kind_of(component, formula, own, pack, changes))
        KERNELS.append(kind.apply)
        return formula

    return register


def kind_of(
    component: type | None,
    formula: Callable[..., Any],
    fields: Mapping[str, Any],
    pack: Callable[[Any, Simulation], tuple[Any, ...]],
    changes: int | None = c.VELOCITY,
) -> InteractorKind:
    """Make a formula's row type and unlisted kernel. `fields` types what `pack` gives."""
    dtype = record_type(track="i4", filter_class="i4", key="i4", **fields)
    equation(formula)
    loop = _row_loop(formula) if changes is None else _column_loop(formula, changes)
    loop.__annotations__["table"] = Annotated[Array, ArrayType(dtype)]
    loop.__module__, loop.__qualname__ = formula.__module__, f"apply_{formula.__name__}"
    return InteractorKind(
        component, dtype, pack, Kernel(cast(FunctionType, loop)), changes is not None
    )


@equation
def site_of(params: Record, tracks: TrackRows, time: float, dims: int) -> Site:
    """The `Site` of the interactor in a row of a table."""
    pose = read_pose(tracks[params.track].end)
    return Site(pose, direction_to_world(pose, forward_axis(dims)), time, dims, params.key)


@equation
def _exposures(
    pool: PoolArray, start: int, count: int, ignored: Ignored, filter_class: int, scratch: Floats
) -> Array:
    """Seconds that each particle feels the interactor for: none, if its effect ignores it."""
    seconds = durations(pool, start, count)
    if not len(scratch):
        return seconds
    effects = ints(pool, c.EFFECT, start, count)
    for i in range(count):
        scratch[i] = 0.0 if ignored[index(filter_class), index(effects[i])] else seconds[i]
    return float_view(scratch, 0, count)


def _column_loop(formula: Callable[..., Vec], changes: int) -> Callable[..., None]:
    """A kernel that stores what `formula` returns in a vector column, in a loop that vectorises."""

    def loop(
        pool: PoolArray, first: int, last: int, table: Array, inputs: InteractorInputs,
        scratch: Floats,
    ) -> None:  # fmt: skip
        tracks, time, step, ignored = inputs
        dims = pool[DIMS]
        for start in range(first, last, BLOCK):
            count = minimum(last - start, BLOCK)
            x, y, z = axes(pool, c.POSITION, start, count)
            vx, vy, vz = axes(pool, c.VELOCITY, start, count)
            ax, ay, az = axes(pool, c.ACCELERATION, start, count)
            out_x, out_y, out_z = (x, y, z) if changes == c.POSITION else (vx, vy, vz)
            weight, area = floats(pool, c.WEIGHT, start, count), floats(pool, c.AREA, start, count)
            drag, ids = floats(pool, c.DRAG, start, count), ints(pool, c.ID, start, count)
            born, phase = ints(pool, c.BORN, start, count), floats(pool, c.PHASE, start, count)
            life, now = floats(pool, c.LIFE, start, count), pool[NOW]
            for nth in range(len(table)):
                params = copy_record(table[nth])
                site, step_key = site_of(params, tracks, time, dims), derive_key(params.key, now)
                dt = _exposures(pool, start, count, ignored, params.filter_class, scratch)
                for i in range(count):  # whatever the formula does not use is never loaded
                    position, velocity = Vec(x[i], y[i], z[i]), Vec(vx[i], vy[i], vz[i])
                    own, key = Vec(ax[i], ay[i], az[i]), derive_key(step_key, ids[i])
                    age = steps_old(f32(i32(now - born[i])), phase[i], 1.0) * f32(step)
                    particle = Particle(
                        position, velocity, weight[i], area[i], own, drag[i], key, age, life[i]
                    )
                    new = keep_finite(formula(particle, site, params, dt[i]))
                    out_x[i], out_y[i], out_z[i] = new.x, new.y, 0.0 if dims == 2 else new.z

    return loop


def _row_loop(formula: Callable[..., None]) -> Callable[..., None]:
    """A kernel that calls `formula` on each live row, to write what it likes."""

    def loop(
        pool: PoolArray, first: int, last: int, table: Array, inputs: InteractorInputs,
        scratch: Floats,
    ) -> None:  # fmt: skip
        tracks, time, _, ignored = inputs
        for nth in range(len(table)):
            params = table[nth]
            site = site_of(params, tracks, time, pool[DIMS])
            for row in range(first, last):
                dt, effect = get(pool, c.DURATION, row), get_int(pool, c.EFFECT, row)
                is_active = dt > 0.0 and ticks_left(pool, row) >= 0
                if is_active and not ignored[params.filter_class, effect]:
                    formula(pool, row, site, params, dt)

    return loop
