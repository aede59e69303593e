"""The effects in use, as tables that kernels read. A particle's EFFECT column is its slot here."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.effect import ATTRIBUTES, CONTACTS, Effect, attribute_values
from tuftfx.components.looks import look_columns, path_seconds, trail_seconds
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.ramps import SPAN
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.curve_keys import CURVE, KEY
from tuftfx.systems.storage.heap import Heap, bytes_of, new_revision, record_type, set_fields
from tuftfx.systems.storage.motion_columns import motion_columns
from tuftfx.systems.storage.pool import Pool
from tuftfx.systems.storage.rules import RULE, RuleSet, StampLayout, rules_for
from tuftfx.systems.storage.state import State

CURVED_FIELDS = tuple(name for name, each in ATTRIBUTES.items() if each.curve_types)
"""The fields that take a `Curve` or a `Gradient`, in the order of an effect's `curves`."""

_STATE_FIELDS = ("size", "color", "opacity")

EFFECT = record_type(
    # Runs in `EffectTable.rules`, and runs in `EffectTable.keys`.
    rules=SPAN, curves=(CURVE, (len(CURVED_FIELDS),)),
    # Whether it has a yaw or a pitch; the length of a particle's run in `Paths`.
    aims="?", path_points="i4",
    trail_steps="i4",  # how long a dead row is kept, for its ribbon to run out
    contact="i4", ends_rotation="?", aligned="?",
    min_upward="f4",  # `contact` applies where a normal has at least this much that points up
)  # fmt: skip

EffectRows: TypeAlias = Annotated[Array, ArrayType(EFFECT)]
Rules: TypeAlias = Annotated[Array, ArrayType(RULE)]
Numbers: TypeAlias = Annotated[Array, ArrayType(np.float64)]

BOUNCE, STICK, DIE = range(len(CONTACTS))
MAX_PATH_STEPS = 256
_MIN_SWEEP_THRESHOLD = 32
_MAX_IDLE = 2
_SLOPE_TOLERANCE = 1e-5  # so that a ramp of 45 degrees is within a limit of 45


DrawingPlace: TypeAlias = tuple[Effect, int]
"""An effect that stands for a composite in the drawing order, and the number of a part."""


class EffectVariant(NamedTuple):
    """An effect as one source uses it. It is drawn and read as part of `family`.

    Attributes:
        root: For a child, the family of its first ancestor, with which it is cleared.
        place: For a composite's part or a child of one, where it is drawn.
    """

    effect: Effect
    family: Effect
    stamps: StampLayout = ()
    stream: str | None = None
    root: Effect | None = None
    place: DrawingPlace | None = None


@dataclass(eq=False)
class EffectEntry(State):
    """What the table remembers about the effect in one slot.

    Attributes:
        columns: What it claims of the pool.
        idle_count: How many times in a row `release_unused` has found it unused.
        holds: How many emitters and other effects keep it, whether or not it has rows.
        numbers, keys: Where its runs in `EffectTable.numbers` and `EffectTable.keys` start.
        curved: The names of its fields that change over life or with speed.
        is_complete: False while it is being added or released, when no row can have its slot.
    """

    variant: EffectVariant
    columns: Mapping[int, int | None] = field(default_factory=lambda: MappingProxyType({}))
    idle_count: int = 0
    holds: int = 0
    numbers: tuple[int, ...] = ()
    keys: tuple[int, ...] = ()
    curved: frozenset[str] = frozenset()
    is_complete: bool = False


class EffectTable(State):
    """Gives each effect variant a slot, and takes it back once nothing uses it.

    Attributes:
        table, rules: An `EFFECT` row for each slot, and the `RULE` rows that those point to.
        entries: By slot, in order of first use.
        numbers: Float64 data that rows here and elsewhere point into, such as a rate's keys.
        keys: The `KEY` rows of the curves and gradients that particles follow.
        streams: The number of each emitter's `stream` label.
        revision: Changes whenever a slot is filled or freed.
        curved: The names of the fields that change over life or with speed, in any effect.
        has_curves: Whether the size, the colour or the opacity is among those.
        sweep_above: How many entries there may be before a step calls `sweep`.
        on_added, on_released: Called with a slot, for tables that run parallel to this one.
    """

    flat_attributes = ("_slots",)
    record_attributes = ("entries",)

    def __init__(self, pool: Pool, dt: float) -> None:
        self.table, self.rules, self.numbers = Heap(EFFECT), Heap(RULE), Heap(np.float64)
        self.keys = Heap(KEY)
        self.entries: dict[int, EffectEntry] = {}
        self.streams: dict[str, int] = {}
        self.revision = 0
        self.curved, self.has_curves = frozenset[str](), False
        self.sweep_above = _MIN_SWEEP_THRESHOLD
        self.on_added: list[Callable[[int], None]] = []
        self.on_released: list[Callable[[int], None]] = []
        self._pool, self._dt = pool, dt
        self._slots: dict[EffectVariant, int] = {}
        # Adding an effect adds those inside it, and one new layout of the pool serves them all.
        self._adding = 0

    def slot(self, variant: EffectVariant) -> int:
        """The slot of a variant, which is added if it is new.

        It is safe until the next step. To keep it longer, hold it or give it particles.
        """
        slot = self._slots.get(variant) or self._add(variant)
        entry = self.entries[slot]
        if entry.idle_count >= _MAX_IDLE:
            self._pool.claim(entry.columns, entry)
        if self._pool.postponed and not self._adding:
            self._pool.claim({})
        entry.idle_count = 0
        return slot

    def store(self, slot: int, *columns: int) -> None:
        """Let values differ in `columns` of the pool, for as long as an effect is in use."""
        entry = self.entries[slot]
        self._pool.claim(dict.fromkeys(columns), entry, postpone=bool(self._adding))
        entry.columns = MappingProxyType({**entry.columns, **dict.fromkeys(columns)})

    def hold(self, variant: EffectVariant) -> int:
        """The slot of a variant, which is kept until `release_hold`."""
        slot = self.slot(variant)
        self.entries[slot].holds += 1
        return slot

    def release_hold(self, slot: int) -> None:
        if slot:
            self.entries[slot].holds -= 1

    def sweep(self) -> None:
        """Release the effects that have no rows and that nothing holds."""
        used = self._slots_with_rows()
        # Releasing an effect lets go of the effects inside it, so repeat until none is left.
        while unused := [s for s, e in self.entries.items() if not e.holds and s not in used]:
            for slot in unused:
                self._release(slot)
            self._note_change()
        self.sweep_above = max(_MIN_SWEEP_THRESHOLD, 2 * len(self.entries))

    def release_unused(self) -> None:
        """Drop idle effects' claims on columns. Each keeps its slot and its turn to be drawn."""
        unheld = {s: e for s, e in self.entries.items() if not e.holds and e.idle_count < _MAX_IDLE}
        used = self._slots_with_rows() if unheld else set()
        for slot, entry in unheld.items():
            entry.idle_count = 0 if slot in used else entry.idle_count + 1
            if entry.idle_count == _MAX_IDLE:
                self._pool.release(entry)

    def recover(self) -> None:
        """Forget each effect that an exception left half added or half released.

        Those who hold effects, or keep a table parallel to this one, then recover in their turn.
        """
        self._adding = 0
        for slot in [slot for slot, entry in self.entries.items() if not entry.is_complete]:
            self._forget(slot)
        self._slots = {entry.variant: slot for slot, entry in self.entries.items()}
        self.table.keep_only(self.entries)
        self.rules.keep_only(self.table.rows["rules"]["first"].tolist())
        self.keys.keep_only(start for entry in self.entries.values() for start in entry.keys)
        self._note_change()

    def set_holds(self, held: Iterable[int]) -> None:
        """Replace every count of holds. `held` has a slot once for each hold on it."""
        counts = Counter(held)
        for slot, entry in self.entries.items():
            entry.holds = counts[slot]

    def _slots_with_rows(self) -> set[int]:
        return set(np.flatnonzero(np.bincount(self._pool.column(c.EFFECT, np.int32))).tolist())

    def _add(self, variant: EffectVariant) -> int:
        effect, pool, values = variant.effect, self._pool, attribute_values(variant.effect)
        rules = rules_for(values, variant.stamps, pool.dims)
        names = _stored_columns(effect, values, rules, pool.dims)
        stored = [column for name in names for column in c.columns_of(name, pool.dims)]
        stored += range(c.STAMPS, c.STAMPS + sum(width for _, width in variant.stamps))
        slot = self._slots[variant] = self.table.allocate()
        entry = self.entries[slot] = EffectEntry(variant)
        if variant.stream is not None:
            self.streams.setdefault(variant.stream, len(self.streams))
        entry.columns = MappingProxyType(rules.columns | {c.EFFECT: slot} | dict.fromkeys(stored))
        pool.claim(entry.columns, entry, postpone=True)
        set_fields(
            self.table.rows,
            slot,
            rules=self._store_rules(entry, rules),
            aims=effect.yaw != 0 or effect.pitch != 0,
            path_points=self._path_points(path_seconds(effect.look)),
            trail_steps=self._path_steps(trail_seconds(effect.look)),
            contact=CONTACTS.index(effect.contact),
            ends_rotation=effect.end_rotation is not None,
            aligned=effect.aligned and pool.dims == 2,
            min_upward=math.cos(math.radians(effect.slope_limit)) - _SLOPE_TOLERANCE,
        )
        if rules.curves:
            self._store_curves(entry, slot, rules)
        self.revision = new_revision()
        self._adding += 1
        for listener in self.on_added:
            listener(slot)
        self._adding -= 1
        entry.is_complete = True
        return slot

    def _store_rules(self, entry: EffectEntry, rules: RuleSet) -> tuple[int, int]:
        """Store an effect's rules, and return their span."""
        count = len(rules.rows) // RULE.itemsize
        first = self.rules.allocate(count)
        bytes_of(self.rules.rows)[first * RULE.itemsize :][: len(rules.rows)] = rules.rows
        for nth, keys in rules.keys.items():
            rule = self.rules.rows[first + nth]
            rule["first_key"], rule["keys"] = self._store_keys(entry, keys)
        return first, count

    def _store_curves(self, entry: EffectEntry, slot: int, rules: RuleSet) -> None:
        """Store the keys of the fields that have curves. The others keep their rows of zeros."""
        rows = self.table.rows["curves"][slot]
        for name, (keys, spans) in rules.curves.items():
            entry.keys += (self.keys.store(keys),)
            rows[CURVED_FIELDS.index(name)] = tuple((entry.keys[-1] + at, n) for at, n in spans)
        entry.curved = frozenset(rules.curves)
        self._set_curved(self.curved | entry.curved)

    def _store_keys(self, entry: EffectEntry, keys: Sequence[tuple[float, ...]]) -> tuple[int, int]:
        """Store the keys of a rule in `numbers`, and return their span."""
        entry.numbers += (self.numbers.store([number for key in keys for number in key]),)
        return entry.numbers[-1], len(keys)

    def _note_change(self) -> None:
        self.revision = new_revision()
        self._set_curved(frozenset[str]().union(*(each.curved for each in self.entries.values())))

    def _set_curved(self, names: frozenset[str]) -> None:
        self.curved, self.has_curves = names, not names.isdisjoint(_STATE_FIELDS)

    def _path_steps(self, seconds: float) -> int:
        return max(1, round(min(seconds / self._dt, MAX_PATH_STEPS))) if seconds else 0

    def _path_points(self, seconds: float) -> int:
        return self._path_steps(seconds) + 2 if seconds else 0  # both ends lie between two steps

    def _release(self, slot: int) -> None:
        self.entries[slot].is_complete = False
        for listener in self.on_released:
            listener(slot)
        self._forget(slot)

    def _forget(self, slot: int) -> None:
        entry = self.entries[slot]
        self._pool.release(entry)
        self._slots.pop(entry.variant, None)
        del self.entries[slot]
        for start in entry.numbers:
            self.numbers.free(start)
        for start in entry.keys:
            self.keys.free(start)
        self.rules.free(self.table.rows[slot]["rules"]["first"])
        self.table.free(slot)
        self.revision = new_revision()


def _stored_columns(effect: Effect, values: dict[str, Any], rules: RuleSet, dims: int) -> list[str]:
    """The names of the columns that an effect needs stored, even if its values never vary."""
    names = [*look_columns(effect.look), *motion_columns(effect, rules.curves, dims)]
    # So `is_stored` tells a new field's reader whether any effect uses it.
    return names + [each.column for each in c.NEW_FIELDS if values[each.name] != each.default]
