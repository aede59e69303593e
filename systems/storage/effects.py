"""The table of effects in use. A particle's EFFECT column is a slot in it."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.curves import Curve, Gradient
from tuftfx.components.effect import CONTACTS, Effect
from tuftfx.components.looks import Line, Object, OrientedSprite, RadialSprite, Ribbon
from tuftfx.components.variation import Driven
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.ramps import SPAN
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.heap import Heap, new_revision, record_type
from tuftfx.systems.storage.pool import Pool
from tuftfx.systems.storage.rules import RULE, Rule, StampLayout, rules_for, single_values
from tuftfx.systems.storage.state import State

EFFECT = record_type(
    rules=SPAN, size_curve=SPAN, gradient=SPAN, aims="?", path_points="i4", contact="i4",
    ends_rotation="?", aligned="?",
)  # fmt: skip

EffectRows: TypeAlias = Annotated[Array, ArrayType(EFFECT)]
Rules: TypeAlias = Annotated[Array, ArrayType(RULE)]
Numbers: TypeAlias = Annotated[Array, ArrayType(np.float64)]

BOUNCE, STICK, DIE = range(len(CONTACTS))
MAX_PATH_STEPS = 256
_SWEEP_FLOOR = 32
_SHELVED = 2


class EffectVariant(NamedTuple):
    """An effect as one source uses it. It is drawn and read as part of `family`."""

    effect: Effect
    family: Effect
    stamps: StampLayout = ()
    stream: str | None = None


@dataclass(eq=False)
class EffectEntry(State):
    """One slot's bookkeeping.

    Attributes:
        columns: What it claims of the pool.
        idleness: How many times running `release_unused` has found it unused.
        holds: How many emitters and other effects keep it, whether or not it has rows.
        numbers: Where its runs in `EffectTable.numbers` start.
    """

    variant: EffectVariant
    columns: dict[int, int | None] = field(default_factory=dict)
    idleness: int = 0
    holds: int = 0
    numbers: list[int] = field(default_factory=list)


class EffectTable(State):
    """Gives each variant a slot, and takes it back once nothing uses it.

    Attributes:
        entries: By slot, in order of first use.
        numbers: Float64 data that rows here and elsewhere point into, such as curve keys.
        on_added, on_released: Called with a slot, for tables that run parallel to this one.
    """

    def __init__(self, pool: Pool, dt: float) -> None:
        self.table, self.rules, self.numbers = Heap(EFFECT), Heap(RULE), Heap(np.float64)
        self.entries: dict[int, EffectEntry] = {}
        self.streams: dict[str, int] = {}
        self.revision = 0
        self.has_curves = False
        self.sweep_above = _SWEEP_FLOOR
        self.on_added: list[Callable[[int], None]] = []
        self.on_released: list[Callable[[int], None]] = []
        self._pool, self._dt = pool, dt
        self._slots: dict[EffectVariant, int] = {}

    def slot(self, variant: EffectVariant) -> int:
        """The slot is safe until the next step. Hold it, or give it particles, to keep it."""
        slot = self._slots.get(variant) or self._add(variant)
        entry = self.entries[slot]
        if entry.idleness >= _SHELVED:
            self._pool.admit(entry.columns, entry)
        entry.idleness = 0
        return slot

    def store(self, slot: int, *columns: int) -> None:
        """Let values differ in `columns` of the pool, for as long as an effect is in use."""
        entry = self.entries[slot]
        entry.columns |= dict.fromkeys(columns)
        self._pool.store(*columns, owner=entry)

    def hold(self, variant: EffectVariant) -> int:
        slot = self.slot(variant)
        self.entries[slot].holds += 1
        return slot

    def release_hold(self, slot: int) -> None:
        if slot:
            self.entries[slot].holds -= 1

    def sweep(self) -> None:
        """Release the effects that have no rows and that nothing holds."""
        used = self._with_rows()
        # Releasing an effect lets go of the effects inside it, so repeat until none is left.
        while unused := [s for s, e in self.entries.items() if not e.holds and s not in used]:
            for slot in unused:
                self._release(slot)
        self.sweep_above = max(_SWEEP_FLOOR, 2 * len(self.entries))

    def release_unused(self) -> None:
        """An idle effect gives up its columns, but keeps its tables and its turn to be drawn."""
        loose = [(s, e) for s, e in self.entries.items() if not e.holds and e.idleness < _SHELVED]
        used = self._with_rows() if loose else set()
        for slot, entry in loose:
            entry.idleness = 0 if slot in used else entry.idleness + 1
            if entry.idleness == _SHELVED:
                self._pool.release(entry)

    def _with_rows(self) -> set[int]:
        return set(np.flatnonzero(np.bincount(self._pool.column(c.EFFECT, np.int32))).tolist())

    def _add(self, variant: EffectVariant) -> int:
        effect, pool = variant.effect, self._pool
        rules = rules_for(effect, variant.stamps, pool.dims)
        slot = self._slots[variant] = self.table.allocate()
        entry = self.entries[slot] = EffectEntry(variant)
        if variant.stream is not None:
            self.streams.setdefault(variant.stream, len(self.streams))
        stamps = range(c.STAMPS, c.STAMPS + sum(width for _, width in variant.stamps))
        extra = dict.fromkeys(itertools.chain(stamps, _look_columns(effect, pool.dims)))
        if effect.spin != 0 or effect.end_rotation is not None or effect.aligned:
            extra |= {c.ROTATION: None, c.SPIN: None}  # births and contacts work them out
        extra |= dict.fromkeys(_orbit_columns(effect, pool.dims))
        entry.columns = single_values(rules) | {c.EFFECT: slot} | extra
        pool.admit(entry.columns, entry)

        def keys(rows: object) -> tuple[int, int]:
            table = np.array(rows, np.float64)
            entry.numbers.append(self.numbers.store(table.reshape(-1)))
            return entry.numbers[-1], len(table)

        def rule_row(rule: Rule) -> tuple[float, ...]:
            draw = rule.draw
            ramp = keys(draw.keys) if draw.keys else (0, 0)
            places = (draw.mode, rule.target, rule.needs, draw.source, rule.salt)
            return (*places, *ramp, draw.low, draw.high, rule.least, rule.most)

        size, color, look = effect.size, effect.color, effect.look
        self.table.rows[slot] = (
            (self.rules.store([rule_row(rule) for rule in rules]), len(rules)),
            keys(size.keys if isinstance(size, Curve) else ()),
            keys([(t, *rgba) for t, rgba in color.keys] if isinstance(color, Gradient) else ()),
            any(isinstance(angle, Driven) or angle != 0 for angle in (effect.yaw, effect.pitch)),
            self._path_points(look),
            CONTACTS.index(effect.contact),
            effect.end_rotation is not None,
            effect.aligned and pool.dims == 2,
        )
        self._note_change()
        for listener in self.on_added:
            listener(slot)
        return slot

    def _note_change(self) -> None:
        rows, self.revision = self.table.rows, new_revision()
        self.has_curves = bool(rows["size_curve"]["count"].any() or rows["gradient"]["count"].any())

    def _path_points(self, look: object) -> int:
        if not isinstance(look, Ribbon) or look.through != "path":
            return 0
        steps = max(1, round(min(look.length / self._dt, MAX_PATH_STEPS)))
        return steps + 2  # both ends lie between two steps

    def _release(self, slot: int) -> None:
        for listener in self.on_released:
            listener(slot)
        entry = self.entries.pop(slot)
        del self._slots[entry.variant]
        self._pool.release(entry)
        for start in entry.numbers:
            self.numbers.free(start)
        self.rules.free(self.table.rows[slot]["rules"]["first"])
        self.table.free(slot)
        self._note_change()


def _orbit_columns(effect: Effect, dims: int) -> list[int]:
    """What the `orbits` module needs. It runs once RADIAL or ORBIT_RADIUS is stored."""
    numbers: list[int] = []
    vectors: list[int] = []
    if effect.radial_acceleration != 0 or effect.tangential_acceleration != 0:
        numbers, vectors = [c.RADIAL], [c.ORIGIN]
    if effect.orbit_radius != 0 or effect.end_orbit_radius not in (None, 0):
        numbers, vectors = [*numbers, c.ORBIT_RADIUS], [*vectors, c.SPOKE]
    if vectors and dims == 3:
        vectors.append(c.AXIS)
    return numbers + [column + axis for column in vectors for axis in range(dims)]


def _look_columns(effect: Effect, dims: int) -> list[int]:
    """What a look needs to know about a particle, beyond what the rules give it."""
    look = effect.look
    vectors: tuple[int, ...] = ()
    match look:
        case Line():
            vectors = (c.OLDER,)
        case OrientedSprite():
            vectors = (c.OLDER, c.HEADING)
        case RadialSprite() if look.center == "emitter":
            vectors = (c.ORIGIN,)
        case Ribbon():
            return [c.PATH if look.through == "path" else c.STRAND]
        case Object():
            return [c.KEY]
    return [column + axis for column in vectors for axis in range(dims)]
