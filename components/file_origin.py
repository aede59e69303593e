"""Keeps an emitter or a composite in step with its file, for `load_effect(watch=True)`.

Nothing is pushed. A world calls `refresh` for what is on its entities and for what it bursts, so
each change is made on the world's own thread, between steps.

An emitter stays an `Emitter`, so that the game's code still works. If its file has come to hold
several, worlds play a composite in its place: its *stand-in*.
"""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self, TypeVar

from tuftfx.components.base.merging import apply_changes, changed_fields, detached
from tuftfx.components.composite import Composite, EmitterOrComposite, parts_of
from tuftfx.components.emitter import Emitter, restart_count

_Result = TypeVar("_Result")

is_in_use = False
"""Whether this process has watched any file. Until it has, worlds look for nothing."""


class EffectSource(Protocol):
    """The file that an effect came from."""

    def latest(self) -> EmitterOrComposite:
        """Its last good effect, which is the same object until the file changes."""

    def complain(self, error: Exception) -> None:
        """Warn, once, that its effect cannot be used."""


@dataclass(frozen=True, eq=False)
class FileOrigin:
    """What an emitter or a composite knows of its file. A snapshot takes it back with the fields.

    Attributes:
        seen: The source's effect that it last looked at.
        base: The fields that it last took from there. Any that differ are the game's own.
        scale: What `scaled` has multiplied it by since it was loaded.
        several: The file's composite, if this is an emitter and the file has one.
        stand_in: What worlds then play.
        last_burst: As it was when it was last fit for `World.burst`.
    """

    source: EffectSource
    seen: EmitterOrComposite
    base: EmitterOrComposite
    scale: float = 1
    several: Composite | None = None
    stand_in: Composite | None = None
    last_burst: EmitterOrComposite | None = None

    def for_copy(self, factor: float = 1) -> Self:
        """The origin of a copy, which may have been scaled."""
        several = None if self.several is None else _scaled(self.several, factor)
        return replace(
            self, base=_scaled(self.base, factor), scale=self.scale * factor, several=several,
            stand_in=None if several is None else Composite(), last_burst=None,
        )  # fmt: skip

    def __deepcopy__(self, memo: object) -> Self:
        return self.for_copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a pickle keeps the effect as it is


def following(source: EffectSource) -> EmitterOrComposite:
    """A copy of a source's effect, which follows it from now on."""
    global is_in_use
    is_in_use, latest = True, source.latest()
    effect: EmitterOrComposite = detached(latest, {})
    vars(effect)["_origin"] = FileOrigin(source, latest, latest)
    return effect


def refresh(effect: EmitterOrComposite) -> None:
    """Take up any change to its file, or to its parts' files."""
    for part in effect.emitters if isinstance(effect, Composite) else ():
        refresh(part)
    origin = effect._origin
    if origin is None or effect._frozen or (latest := origin.source.latest()) is origin.seen:
        return
    try:
        origin = _take_up(effect, origin, _scaled(latest, origin.scale))
    except (TypeError, ValueError) as error:
        vars(effect)["_origin"] = replace(origin, seen=latest)
        origin.source.complain(error)
    else:
        vars(effect)["_origin"] = replace(origin, seen=latest)


def is_watched(effect: object) -> bool:
    """Whether it is an emitter or a composite that follows a file, or has a part that does."""
    parts = (effect, *parts_of(effect)) if isinstance(effect, Emitter | Composite) else ()
    return any(each._origin is not None for each in parts)


def played(effect: EmitterOrComposite) -> EmitterOrComposite:
    """What a world plays for an emitter or a composite: itself, or else its stand-in.

    What the game has set goes to the stand-in if a composite has that field, and otherwise to its
    first part.
    """
    origin = effect._origin
    if origin is None or origin.several is None or origin.stand_in is None:
        return effect
    wanted, stand_in = detached(origin.several, {}), origin.stand_in
    for name in changed_fields(origin.base, effect):
        for holder in [wanted] if name in Composite._checks else wanted.emitters[:1]:
            with contextlib.suppress(ValueError):  # such as a loop, where there is no duration now
                setattr(holder, name, detached(getattr(effect, name), {}))
    apply_changes(stand_in, detached(stand_in, {}), wanted)
    vars(stand_in)["_restarts"] = restart_count(effect)
    return stand_in


def burst_of(effect: EmitterOrComposite, resolve: Callable[[Any], _Result]) -> _Result:
    """Call `resolve` with the latest form of an effect or, if it refuses that, the last it took.

    A save can add an endless part, say, which no burst can play. That must not end the game.
    """
    if effect._origin and effect._origin.last_burst is None:
        _note_burst(effect, played(effect))
    refresh(effect)
    try:
        result = resolve(latest := played(effect))
    except (TypeError, ValueError) as error:
        if effect._origin is None:
            raise
        result = resolve(effect._origin.last_burst)  # it raises too, if the mistake is the game's
        effect._origin.source.complain(error)
    else:
        _note_burst(effect, latest)
    return result


def _note_burst(effect: EmitterOrComposite, latest: EmitterOrComposite) -> None:
    if effect._origin:
        copy = detached(latest, {})
        vars(copy).pop("_origin", None)
        vars(effect)["_origin"] = replace(effect._origin, last_burst=copy)


def _take_up(effect: EmitterOrComposite, origin: FileOrigin, new: EmitterOrComposite) -> FileOrigin:
    if isinstance(effect, Emitter) and isinstance(new, Composite):
        for watcher in effect._watchers:
            new._check_dims(watcher.dims)
            if watcher.validate:
                watcher.validate(new)
        effect._announce()
        stand_in = Composite() if origin.stand_in is None else origin.stand_in
        return replace(origin, several=new, stand_in=stand_in)
    new = new if isinstance(effect, type(new)) else Composite(new)
    apply_changes(effect, origin.base, new)
    return replace(origin, base=new, several=None, stand_in=None)


def _scaled(effect: Any, factor: float) -> Any:
    return effect if factor == 1 else effect.scaled(factor)
