"""Warns of a layer, a group or a handler's name that nearly matches one that is in use.

Any name is allowed, since what it refers to may come later. So only a pair of names can show a
mistake. Each new name is compared once with the others, and a frame without one does no work.
"""

import functools
import os.path
import re
import weakref
from collections.abc import Collection
from typing import Any, NamedTuple

from tuftfx.components.base.data import Component
from tuftfx.components.base.errors import SourceLine, callers_line, warn
from tuftfx.components.deflectors import Deflector
from tuftfx.components.effect import Effect
from tuftfx.components.grass import GrassPatch
from tuftfx.components.springs import SpringPoints
from tuftfx.systems.simulation import Simulation
from tuftfx.world.mistakes import about_vector

MAX_NAMES = 256
"""Of each sort. A game with more makes them up as it runs, and they are no longer checked."""

_KEYBOARD_ROWS = "qwertyuiop asdfghjkl zxcvbnm"
_EVENT_KINDS = ("started", "stopped", "finished", "message")


@functools.lru_cache(4 * MAX_NAMES)
def _words(name: str) -> tuple[str, ...]:
    """The words and the numbers of a name, in lower case: "wallNE_2" has "wall", "ne" and "2"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return tuple(re.findall(r"\d+|[^\d\s_-]+", spaced.casefold()))


def _differing_words(one: str, other: str) -> tuple[str, str] | None:
    """The shorter and the longer word, if two names differ in just one and it is no number."""
    these, those = _words(one), _words(other)
    if len(these) != len(those):
        return None
    pairs = [pair for pair in zip(these, those, strict=True) if pair[0] != pair[1]]
    if len(pairs) != 1 or any(map(str.isdecimal, pairs[0])):
        return None
    short, long = sorted(pairs[0], key=len)
    return short, long


def is_typo(one: str, other: str) -> bool:
    """Whether two names differ only by case and separators, or by one slip in one word."""
    these, those = _words(one), _words(other)
    if "".join(these) == "".join(those):
        return [*filter(str.isdecimal, these)] == [*filter(str.isdecimal, those)]
    words = _differing_words(one, other)
    return words is not None and _is_slip(*words)


def _is_slip(short: str, long: str) -> bool:
    """Whether a letter is swapped, missing or wrong, in a way that seldom makes another word.

    Short words that differ by a letter are mostly both meant, as "glass" and "grass" are. So are
    words that differ at one end, such as "rain" and "train", or "windx" and "windy".
    """
    at = next((n for n, letter in enumerate(short) if letter != long[n]), len(short))
    is_inside = 0 < at < len(long) - 1
    if len(short) != len(long):
        if short[at:] != long[at + 1 :]:
            return False
        is_doubled = 2 * long[at] in long[max(at - 1, 0) : at + 2]
        return len(long) >= (4 if is_inside or is_doubled else 7) and (
            is_doubled or at < len(short)
        )
    if long[at : at + 2][::-1] + long[at + 2 :] == short[at:]:
        return len(long) >= 3
    if short[at + 1 :] != long[at + 1 :]:
        return False
    keys = short[at] + long[at]
    if keys in _KEYBOARD_ROWS or keys[::-1] in _KEYBOARD_ROWS:
        return len(long) >= (5 if is_inside else 7)
    return is_inside and len(long) >= 6


def differs_in_ending(one: str, other: str) -> bool:
    """Whether a word of one name is the other's plural or past tense, or has one more letter."""
    short, long = _differing_words(one, other) or ("", "")
    if len(short) < 3 or not long.startswith(short):
        return False
    ending = long[len(short) :]
    is_letter = len(short) > 3 and len(ending) == 1
    return is_letter or ending in ("s", "es", "ed", short[-1] + "ed")


class _Pair(NamedTuple):
    """Two names that are alike. `given` is the name of a class if `is_type`."""

    names: "_Names"
    wanted: str
    given: str
    is_type: bool = False


class _Names:
    """The names of one sort, each with the line where it first came.

    Attributes:
        wanted: Those that a draw, a filter or a handler asks for.
        given: Those that an effect or a component has. A built-in one has no line.
        types: The names of the classes in use, which a filter may have put in quotes.
    """

    def __init__(
        self, pairs: list[_Pair], not_given: str, not_wanted: str, built_in: tuple[str, ...] = ()
    ) -> None:
        self.wanted: dict[str, SourceLine] = {}
        self.given: dict[str, SourceLine | None] = dict.fromkeys(built_in)
        self.types: set[str] = set()
        self._pairs, self._not_given, self._not_wanted = pairs, not_given, not_wanted
        self._reported: set[str] = set()
        self._is_full = False

    def want(self, name: object) -> None:
        if isinstance(name, str) and name not in self.wanted and self._has_room(self.wanted):
            self._pairs += [_Pair(self, name, each) for each in self.given if _alike(name, each)]
            self._pairs += [_Pair(self, name, t, True) for t in self.types if is_typo(name, t)]
            self.wanted[name] = callers_line()

    def give(self, name: object) -> None:
        if isinstance(name, str) and name not in self.given and self._has_room(self.given):
            self._pairs += [_Pair(self, each, name) for each in self.wanted if _alike(each, name)]
            self.given[name] = callers_line()

    def give_type(self, name: str) -> None:
        if name not in self.types:
            self._pairs += [_Pair(self, w, name, True) for w in self.wanted if is_typo(w, name)]
            self.types.add(name)

    def report(self, pair: _Pair) -> None:
        """Warn of a pair, unless what has come since shows that both names are meant."""
        _, wanted, given, is_type = pair
        if self._is_full or wanted not in self.wanted or self._reported & {wanted, given}:
            return
        is_given, is_wanted = wanted in self.given, given in self.wanted
        line = self.given.get(given)
        # "spark" and "sparks" may well both be meant, if either has found its match.
        if not is_type and (is_given or is_wanted) and not is_typo(wanted, given):
            return
        if not is_given:
            advice = f"the type fx.{given}, without quotes" if is_type else repr(given)
            if line:
                advice += f" ({os.path.basename(line.file)}, line {line.number})"
            self._reported.add(wanted)
            warn(f"{self._not_given} {wanted!r}; did you mean {advice}?", self.wanted[wanted])
        elif not is_type and not is_wanted and line:
            self._reported.add(given)
            warn(f"{self._not_wanted} {given!r}; did you mean {wanted!r}?", line)

    def _has_room(self, names: dict[str, Any]) -> bool:
        self._is_full |= len(names) >= MAX_NAMES
        return not self._is_full


def _alike(one: str, other: str) -> bool:
    return one != other and (is_typo(one, other) or differs_in_ending(one, other))


class SpellChecker:
    """Hears each name that one world is given. A rollback leaves it alone, so it warns only once.

    Attributes:
        pairs: The names that are alike, and not yet judged. That waits for the next step, because
            a level's names come in any order while it loads.
    """

    def __init__(self, sim: Simulation) -> None:
        self.pairs: list[_Pair] = []
        self._layers = _Names(
            self.pairs, "draw layer: nothing is on", "layer: no draw names", ("default",)
        )
        self._events = _Names(
            self.pairs, "handler name: no event is called", "message: no handler hears",
            _EVENT_KINDS,
        )  # fmt: skip
        self._groups = {
            field: _Names(self.pairs, f"{field}: none is in the group", "group: no filter names")
            for field in ("interactors", "deflectors")
        }
        self._said: set[str] = set()
        self._effects = weakref.proxy(sim.effects)  # this outlives `World.close`
        sim.effects.on_added.append(self._note_effect)
        sim.filters.on_class_added.append(self._note_class)
        sim.entities.observe(GrassPatch, self._note_patch)
        sim.entities.observe(SpringPoints, self._note_points)

    def note_handler(self, name: str) -> None:
        """Hear a handler's name. If it is a misspelt kind of event, there is no need to wait."""
        self._events.want(name)
        for pair in list(self.pairs):
            is_kind = pair.names is self._events and pair.given in _EVENT_KINDS
            if is_kind and is_typo(pair.wanted, pair.given):
                self._judge(pair)

    def note_draw(self, layer: object) -> None:
        """Hear the `layer` of a draw that has been made."""
        layers, is_repeat = self._layers, True
        for name in layer if isinstance(layer, (list, tuple)) else (layer,):
            if name not in layers.wanted:
                layers.want(name)
                is_repeat = False
        if self.pairs:
            # Until a draw comes round again, the next may be the one that names the other layer.
            for pair in [each for each in self.pairs if each.names is layers]:
                is_sure = pair.wanted not in layers.given and is_typo(pair.wanted, pair.given)
                if is_repeat or is_sure:
                    self._judge(pair)

    def report(self) -> None:
        """Judge every pair that waits."""
        while self.pairs:
            self._judge(self.pairs[0])

    def note_components(self, added: Collection[object], others: Collection[object] = ()) -> None:
        """Hear the components that an entity is given, in case one is a bare vector."""
        for part in added:
            message = None if isinstance(part, Component) else about_vector(part, others or added)
            if message and message not in self._said:
                self._said.add(message)
                warn(message)

    def _judge(self, pair: _Pair) -> None:
        self.pairs.remove(pair)
        pair.names.report(pair)

    def _note_effect(self, slot: int) -> None:
        effect = self._effects.entries[slot].variant.effect
        self._layers.give(effect.layer)
        self._events.give(effect.message)
        self._note_filters(effect)

    def _note_patch(self, patch: GrassPatch) -> None:
        self._layers.give(patch.layer)
        self._layers.give(patch.front_layer)
        self._note_filters(patch)

    def _note_points(self, points: SpringPoints) -> None:
        self._layers.give(points.effect.layer)

    def _note_filters(self, owner: Effect | GrassPatch) -> None:
        for field, groups in self._groups.items():
            for item in getattr(owner, field) or ():
                groups.want(item)

    def _note_class(self, kind: type, group: str | None) -> None:
        groups = self._groups["deflectors" if issubclass(kind, Deflector) else "interactors"]
        groups.give(group)
        for base in kind.__mro__[: kind.__mro__.index(Component)]:
            groups.give_type(base.__name__)
