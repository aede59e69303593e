"""Runs a test file, or checks it without letting time pass."""

import os
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tuftfx.catalogue import demo_names
from tuftfx.components.data import Data, suggestion
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.formats import disk
from tuftfx.formats import vocabulary as words
from tuftfx.formats.document import Document
from tuftfx.formats.loading import load_scene
from tuftfx.formats.problems import FileError, Place, Problem
from tuftfx.formats.reader import Reader
from tuftfx.formats.scenes import TEST_KEYS, open_scene, read_names, read_scene
from tuftfx.scene import Scene
from tuftfx.testing.scene_test import SceneTest
from tuftfx.testing.steps import Call, read_steps

_BESIDE_A_SCENE = ("tuftfx", "effects", "shared", *TEST_KEYS)


@dataclass
class Outcome:
    """Attributes:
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
        reader = open_scene(Document(path))
        calls = read_steps(reader.document)
        scene = _scene(reader)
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
        reader = open_scene(Document(path))
        calls = read_steps(reader.document)
        with (
            tempfile.TemporaryDirectory() as scratch,
            _Rehearsal(_scene(reader), Path(scratch, "rehearsal"), update=True) as test,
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


def scene_beside(test_file: Path, name: str | os.PathLike[str]) -> Scene:
    """A demo by its name, or a file from the test's folder."""
    path = disk.find(test_file.parent, os.fspath(name))
    is_a_word = isinstance(name, str) and Path(name).stem == name
    return load_scene(name if is_a_word and (name in demo_names() or not path.exists()) else path)


class _Rehearsal(SceneTest):
    def wait(self, seconds: float) -> None:
        self._frame += self._frames(seconds)


def _scene(reader: Reader) -> Scene:
    """The one that the file names, or else the one that it describes."""
    document = reader.document
    if "scene" not in document.data:
        if not document.data.get("entities") and not document.data.get("effects"):
            document.report((), 'it has no scene: name a demo or a file, as in scene = "fountain"')
        return _own_scene(reader)
    for key in document.data:
        if key not in _BESIDE_A_SCENE and not any(p.place == (key,) for p in document.problems):
            document.report((key,), "this describes a scene, but the test names one with `scene`")
    with document.at(("scene",)):
        if not isinstance(name := document.data["scene"], str):
            raise TypeError(f"must be a demo's name or a path, not {name!r}")
        scene = scene_beside(document.path, name)
        reader.dims = scene.world.dims
        for name in scene.effects.keys() - document.table(document.data.get("effects", {}), ()):
            reader.define(name, scene.effects[name])
        scene.effects = read_names(reader) | dict(scene.effects)
        return scene
    raise FileError(document.problems)


def _own_scene(reader: Reader) -> Scene:
    """Mistakes in the steps are set aside, as they are no reason not to read the scene."""
    problems = reader.document.problems
    in_steps, problems[:] = problems[:], []
    try:
        return read_scene(reader)
    except FileError as error:
        raise FileError([*error.problems, *in_steps]) from None
    finally:
        problems[:0] = in_steps


def _perform(call: Call, test: SceneTest, reader: Reader) -> bool:
    """Whether it was an expectation, and was met."""
    place, method, arguments = call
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
    test: SceneTest, reader: Reader, place: Place, entity: str, kind: str, fields: dict[str, Any]
) -> None:
    if kind not in words.kinds():
        raise ValueError(f"there is no component {kind!r}{suggestion(kind, words.kinds())}")
    component = test.world.get(test._entity(entity), words.kinds()[kind])
    test.set(entity, type(component), **_changes(component, fields, reader, place))


def _changes(holder: Data, fields: dict[str, Any], reader: Reader, place: Place) -> dict[str, Any]:
    """A table that does not say what it is changes some fields of the value that is there."""
    changes, kind = {}, words.public_kind(type(holder))
    tags = {*words.kinds(), *words.FUNCTIONS, *words.REFERENCES}
    for name, raw in fields.items():
        inner = holder._values().get(name)
        if isinstance(inner, Data) and isinstance(raw, dict) and tags.isdisjoint(raw):
            changes[name] = inner.replace(**_changes(inner, raw, reader, (*place, name)))
        else:
            changes[name] = reader.field(kind, name, raw, (*place, name))
    return changes


def _burst_arguments(reader: Reader, place: Place, given: dict[str, Any]) -> dict[str, Any]:
    def read(name: str, raw: Any) -> Any:
        if name in ("count", "at", "toward") or (name == "effect" and isinstance(raw, str)):
            return raw
        kind = Emitter if name in ("effect", "shape") else Effect
        return reader.field(kind, name, raw, (*place, name))

    return {name: read(name, raw) for name, raw in given.items()}
