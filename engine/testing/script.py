"""Runs a test file, or checks it without letting time pass."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tuftfx.components.base.data import Data
from tuftfx.components.base.introspection import field_values
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.formats.load import scene_of
from tuftfx.formats.problems import FileError, Place, Problem
from tuftfx.formats.scene_toml import type_registry as words
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.hints import no_component
from tuftfx.formats.scene_toml.reader import SceneReader
from tuftfx.formats.scene_toml.scenes import TEST_KEYS, open_scene
from tuftfx.scene import Scene
from tuftfx.testing.scene_test import SceneTest
from tuftfx.testing.steps import StepCall, read_steps


@dataclass
class Outcome:
    """How a test went.

    Attributes:
        problems: Each mistake in the file, and each expectation that was not met.
        met: How many expectations were.
        updated: The references that were written.
    """

    problems: list[Problem] = field(default_factory=list)
    met: int = 0
    updated: list[Path] = field(default_factory=list)


def run_script(path: Path, *, update: bool = False) -> Outcome:
    """A failed expectation does not stop the test. A failed action does."""
    outcome = Outcome()
    try:
        reader, scene, calls = _opened(path)
        with SceneTest(scene, path, update=update) as test:
            reader.document.finish()
            outcome.updated = test._references.updated
            for call in calls:
                with reader.document.at(call.place):
                    outcome.met += _perform(call, test, reader)
                    continue
                break
        reader.document.finish()
    except FileError as error:
        outcome.problems = error.problems
    return outcome


def problems_in_script(path: Path) -> list[Problem]:
    """The mistakes that can be found without running it."""
    try:
        reader, scene, calls = _opened(path)
        with (
            tempfile.TemporaryDirectory() as scratch,
            _Rehearsal(scene, Path(scratch, "rehearsal"), update=True) as test,
        ):
            for call in calls:
                with reader.document.at(call.place):
                    _perform(call, test, reader)
        reader.document.finish()
    except FileError as error:
        return error.problems
    return []


def is_script(path: Path) -> bool:
    try:
        return not Document(path).data.keys().isdisjoint(TEST_KEYS)
    except FileError:
        return False


class _Rehearsal(SceneTest):
    def wait(self, seconds: float) -> None:
        self._frame += self._frames(seconds)


def _opened(path: Path) -> tuple[SceneReader, Scene, list[StepCall]]:
    """Mistakes in the scene raise, with any in the steps. Those alone are only reported."""
    reader = open_scene(document := Document(path))
    if "scene" not in document.data and not any(map(document.data.get, ("entities", "effects"))):
        document.report((), 'it has no scene: name a demo or a file, as in scene = "fountain"')
    scene = None
    with document.at(()):
        scene = scene_of(reader)
    calls = read_steps(document)
    if scene is None:
        raise document.error()
    return reader, scene, calls


def _perform(call: StepCall, test: SceneTest, reader: SceneReader) -> bool:
    """Whether it was an expectation, and was met."""
    place, method, arguments = call
    if isinstance(arguments.get("inside"), dict):  # a Rect, or a name for a box
        arguments = arguments | {"inside": reader.value(arguments["inside"], (*place, "inside"))}
    if method == "at":
        frames = test._frames(arguments["seconds"]) - test._frames(test.time)
        if frames < 0:
            raise ValueError(f"the test is already at {test.time:g} s; `wait` counts from there")
        test.wait(frames * test.world.dt)
    elif method == "set":
        _assign(test, reader, place, **arguments)
    elif method == "burst":
        test.burst(**_burst_arguments(reader, place, arguments))
    else:
        try:
            getattr(test, method)(**arguments)
        except RuntimeError as error:  # such as there being no OpenGL
            raise ValueError(error) from None
        except AssertionError as error:
            if not method.startswith("expect_"):
                raise
            if not isinstance(test, _Rehearsal):
                reader.document.report(place, f"at {test.time:.4g} s, {error}")
            return False
    return method.startswith("expect_")


def _assign(
    test: SceneTest,
    reader: SceneReader,
    place: Place,
    entity: str,
    kind: str,
    fields: dict[str, Any],
) -> None:
    if kind not in words.components():
        raise ValueError(no_component(kind))
    component = test.world.get(test._entity(entity), words.components()[kind])
    test.set(entity, type(component), **_changes(component, fields, reader, place))


def _changes(
    holder: Data, fields: dict[str, Any], reader: SceneReader, place: Place
) -> dict[str, Any]:
    """A table that does not say what it is changes some fields of the value that is there."""
    changes, kind = {}, words.public_kind(type(holder))
    tags = {*words.kinds(), *words.FUNCTIONS, *words.REFERENCES}
    for name, raw in fields.items():
        inner = field_values(holder).get(name)
        if isinstance(inner, Data) and isinstance(raw, dict) and tags.isdisjoint(raw):
            changes[name] = inner.replace(**_changes(inner, raw, reader, (*place, name)))
        else:
            changes[name] = reader.field(kind, name, raw, (*place, name))
    return changes


def _burst_arguments(reader: SceneReader, place: Place, given: dict[str, Any]) -> dict[str, Any]:
    def read(name: str, raw: Any) -> Any:
        if name in ("count", "at", "toward") or (name == "effect" and isinstance(raw, str)):
            return raw
        kind = Emitter if name in ("effect", "shape") else Effect
        return reader.field(kind, name, raw, (*place, name))

    return {name: read(name, raw) for name, raw in given.items()}
