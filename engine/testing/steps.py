"""Reads the steps of a test file as calls to a `SceneTest`, whose methods are the file's keys."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tuftfx.formats.problems import Place
from tuftfx.formats.scene_toml.document import Document
from tuftfx.testing.scene_test import SceneTest
from tuftfx.testing.timeline import Timeline, check_duration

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
    """One call that a test file asks for.

    Attributes:
        place: Where the file has it, for a message.
        method: The name of a method of `SceneTest`, or "at".
        arguments: By name, as the file has them.
    """

    place: Place
    method: str
    arguments: dict[str, Any]


def read_steps(document: Document) -> list[StepCall]:
    """Every call of a test file, in order. Mistakes are reported to the document.

    In each step time passes, then its actions happen as written, then it is checked.
    """
    steps = document.data.get("step", [])
    if not isinstance(steps, list):
        document.report(("step",), "write [[step]] for each, with double brackets")
        return []
    calls = [c for n, step in enumerate(steps) for c in _read_step(document, step, ("step", n))]
    if not any(isinstance(step, dict) and step.get("expect") for step in steps):
        document.report((), "it expects nothing: add such as `expect.count = 10` to a [[step]]")
    return calls


def _read_step(document: Document, raw: Any, place: Place) -> Iterator[StepCall]:
    step = document.table(raw, place, (*TIMES, *ACTIONS, "expect"))
    if step.keys() >= set(TIMES):
        document.report(place, "give `at`, from the start, or `wait`, from the step before")
    for key in (key for key in TIMES if key in step):
        with document.at((*place, key)):
            yield StepCall((*place, key), key, {"seconds": check_duration(step[key])})
    for key in (key for key in step if key in ACTIONS):
        if key == "set":
            yield from _read_set(document, step[key], (*place, key))
        else:
            yield from _read_calls(document, ACTIONS[key], step[key], (*place, key))
    place = (*place, "expect")
    for key, each in document.table(step.get("expect", {}), place, EXPECTATIONS).items():
        yield from _read_calls(document, EXPECTATIONS[key], each, (*place, key))


def _read_set(document: Document, raw: Any, place: Place) -> Iterator[StepCall]:
    for entity, components in document.table(raw, place).items():
        for kind, fields in document.table(components, (*place, entity)).items():
            inner = (*place, entity, kind)
            if isinstance(fields, dict):
                yield StepCall(inner, "set", {"entity": entity, "kind": kind, "fields": fields})
            else:
                document.report(inner, "write set.ENTITY.Component.field = value")


def _read_calls(document: Document, method: _Method, raw: Any, place: Place) -> Iterator[StepCall]:
    """The calls for one key: a table names the arguments, a bare value is the first.

    A list of tables or of strings makes a call for each.
    """
    if isinstance(raw, list) and raw and all(isinstance(each, dict | str) for each in raw):
        for nth, each in enumerate(raw):
            yield from _read_calls(document, method, each, (*place, nth))
        return
    _, *parameters = inspect.signature(method).parameters.values()
    takes_more = parameters[-1].kind is inspect.Parameter.VAR_KEYWORD
    named = parameters[:-1] if takes_more else parameters
    given = raw if isinstance(raw, dict) and "Rect" not in raw else {named[0].name: raw}
    arguments = document.table(given, place, None if takes_more else [p.name for p in named])
    missing = [p.name for p in named if p.default is p.empty and p.name not in arguments]
    if len(arguments) < len(given):  # what is missing is likely to be there, misspelt
        return
    if missing:
        document.report(place, f"it needs {' and '.join(missing)}")
    else:
        yield StepCall(place, method.__name__, arguments)
