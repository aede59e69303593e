"""The steps of a test file, as calls to a `SceneTest`. Its methods are the file's vocabulary."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tuftfx.formats.problems import Place
from tuftfx.formats.scene_toml.document import Document
from tuftfx.testing.scene_test import SceneTest
from tuftfx.testing.timeline import Timeline, duration

_Method = Callable[..., None]
TIMES = ("at", "wait")
ACTIONS: dict[str, _Method] = {
    name: method
    for name, method in vars(Timeline).items()
    if inspect.isfunction(method) and name[0] != "_" and name not in TIMES
}
EXPECTATIONS: dict[str, _Method] = {
    name.removeprefix("expect_"): method
    for name, method in vars(SceneTest).items()
    if name.startswith("expect_")
}


class StepCall(NamedTuple):
    """`method` is a method's name, or "at". The arguments are as the file has them."""

    place: Place
    method: str
    arguments: dict[str, Any]


def read_steps(document: Document) -> list[StepCall]:
    """In each step time passes, then its actions happen as written, then it is checked."""
    steps = document.data.get("step", [])
    if not isinstance(steps, list):
        document.report(("step",), "write [[step]] for each, with double brackets")
        return []
    calls = [call for n, step in enumerate(steps) for call in _step(document, step, ("step", n))]
    if not any(isinstance(step, dict) and step.get("expect") for step in steps):
        document.report((), "it expects nothing: add such as `expect.count = 10` to a [[step]]")
    return calls


def _step(document: Document, raw: Any, place: Place) -> Iterator[StepCall]:
    step = document.table(raw, place, (*TIMES, *ACTIONS, "expect"))
    if step.keys() >= set(TIMES):
        document.report(place, "give `at`, from the start, or `wait`, from the step before")
    for key in (key for key in TIMES if key in step):
        with document.at((*place, key)):
            yield StepCall((*place, key), key, {"seconds": duration(step[key])})
    for key in (key for key in step if key in ACTIONS):
        if key == "set":
            yield from _assignments(document, step[key], (*place, key))
        else:
            yield from _calls(document, ACTIONS[key], step[key], (*place, key))
    place = (*place, "expect")
    for key, each in document.table(step.get("expect", {}), place, EXPECTATIONS).items():
        yield from _calls(document, EXPECTATIONS[key], each, (*place, key))


def _assignments(document: Document, raw: Any, place: Place) -> Iterator[StepCall]:
    for entity, components in document.table(raw, place).items():
        for kind, fields in document.table(components, (*place, entity)).items():
            if isinstance(fields, dict):
                arguments = {"entity": entity, "kind": kind, "fields": fields}
                yield StepCall((*place, entity, kind), "set", arguments)
            else:
                document.report((*place, entity, kind), "write set.ENTITY.Component.field = value")


def _calls(document: Document, method: _Method, raw: Any, place: Place) -> Iterator[StepCall]:
    """A table names its arguments, another value is the first, and a list of either repeats."""
    if isinstance(raw, list) and raw and all(isinstance(each, dict | str) for each in raw):
        for nth, each in enumerate(raw):
            yield from _calls(document, method, each, (*place, nth))
        return
    _, *parameters = inspect.signature(method).parameters.values()
    takes_more = parameters[-1].kind is inspect.Parameter.VAR_KEYWORD
    named = parameters[:-1] if takes_more else parameters
    given = raw if isinstance(raw, dict) and "Rect" not in raw else {named[0].name: raw}
    arguments = document.table(given, place, None if takes_more else [p.name for p in named])
    missing = [p.name for p in named if p.default is p.empty and p.name not in arguments]
    if len(arguments) == len(given) and missing:  # else it is likely to be there, misspelt
        document.report(place, f"it needs {' and '.join(missing)}")
    elif len(arguments) == len(given):
        yield StepCall(place, method.__name__, arguments)
