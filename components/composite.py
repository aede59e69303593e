"""`Composite`: one effect that is made of several emitters."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Any, ClassVar, TypeAlias

from tuftfx.components.base import checks
from tuftfx.components.base.checks import Flag
from tuftfx.components.base.data import described
from tuftfx.components.base.errors import suggestion
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Duration, Emitter, Playable, Prewarm, Seed

MAX_PARTS = 128


def flattened(value: Any) -> list[Any]:
    """One item or several, as a list in which each composite has given way to its emitters."""
    items = []
    for item in checks.several(lambda each: each)(value):
        if not isinstance(item, Composite):
            items.append(item)
        elif own := item._non_default_values().keys() - {"emitters", "remove_when_finished"}:
            raise ValueError(f"a Composite here lends only its emitters, so cannot set {min(own)}")
        else:
            items += item.emitters
    return items


def _emitter(value: Any) -> Emitter:
    if not isinstance(value, Emitter):
        hint = "; write fx.Emitter(effect, fx.Bursts((0, 20)))" if isinstance(value, Effect) else ""
        raise TypeError(f"each must be an Emitter, not {type(value).__name__}{hint}")
    return value


def _emitters(value: Any) -> tuple[Emitter, ...]:
    parts: tuple[Emitter, ...] = checks.several(_emitter, MAX_PARTS)(flattened(value))
    return parts


@described
class Composite(Playable):
    """One effect of several emitters, its parts, which start, stop and finish as one.

    It goes wherever an emitter does. `composite["smoke"]` is the first part of that `name`, and
    `composite[0]` is the first of all. A part can be changed at any time.

    Attributes:
        emitters: The parts, from back to front within each layer. A composite among them stands
            for its own parts.
        enabled: Turning it off lets live particles finish. Turning it on starts it afresh.
        duration: Seconds after which every part stops, or starts again if `loop`. The parts then
            keep its time, and have no prewarm or restart of their own.
        loop: Start again after each `duration`. A part that loops by itself keeps its own period.
        prewarm: Seconds that it seems to have been running when it starts with no particles.
        remove_when_finished: Remove the entity after the last particle of the last part. By
            default it does so if every part would.
        seed: Composites with equal seeds repeat each other, but for parts that have their own.
    """

    emitters: Annotated[Sequence[Emitter], _emitters] = ()
    _: KW_ONLY
    enabled: Flag = True
    duration: Duration = None
    loop: Flag = False
    prewarm: Prewarm = 0
    remove_when_finished: Annotated[bool | None, checks.optional(checks.flag)] = None
    seed: Seed = None

    _advice: ClassVar[Mapping[str, str]] = {
        **Playable._advice,
        **dict.fromkeys(
            ("effect", "generators", "shape", "direction", "delay", "offset", "space", "capacity"),
            'each part has its own, as composite[0] or composite["name"]',
        ),
    }

    def __init__(
        self,
        *emitters: "Emitter | Composite | list[Emitter]",
        enabled: bool = True,
        duration: float | None = None,
        loop: bool = False,
        prewarm: float = 0,
        remove_when_finished: bool | None = None,
        seed: int | None = None,
    ) -> None:
        is_listed = len(emitters) == 1 and isinstance(emitters[0], list)
        given = locals() | {"emitters": emitters[0] if is_listed else emitters}
        self._assign(**{name: given[name] for name in self._checks})

    def __getitem__(self, key: str | int) -> Emitter:
        if not isinstance(key, str):
            return self.emitters[key]
        names = [part.name for part in self.emitters]
        if key not in names:
            known = [name for name in names if name is not None]
            hint = suggestion(key, known) or f"; its names are {known}"
            raise KeyError(f"this Composite has no part named {key!r}{hint}")
        return self.emitters[names.index(key)]

    def __contains__(self, part: object) -> bool:
        return any(part in (each, each.name) for each in self.emitters)

    def __iter__(self) -> Iterator[Emitter]:
        return iter(self.emitters)

    def __len__(self) -> int:
        return len(self.emitters)

    def _check_together(self) -> None:
        if self.loop and self.duration is None:
            raise ValueError("Composite.loop: a loop needs a duration")
        for part in self.emitters:  # a world asks this when a part's generator has changed
            part._check_together()


EmitterOrComposite: TypeAlias = Emitter | Composite


def parts_of(effect: EmitterOrComposite) -> Sequence[Emitter]:
    """A composite's emitters, or an emitter alone."""
    return effect.emitters if isinstance(effect, Composite) else (effect,)


def removes_entity(effect: EmitterOrComposite) -> bool:
    """Whether its entity is to be removed when it has finished."""
    if effect.remove_when_finished is None:
        return {part.remove_when_finished for part in parts_of(effect)} == {True}
    return effect.remove_when_finished


def independent_copy(effect: EmitterOrComposite) -> EmitterOrComposite:
    """A copy that shares no part and no generator with the original."""
    if isinstance(effect, Composite):
        return effect.replace(emitters=list(map(independent_copy, effect.emitters)))
    return effect.replace(generators=[each.replace() for each in effect.generators])
