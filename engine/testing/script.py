"""Runs a *script*, which is a scene test in a TOML file, or checks it without running it."""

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
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.hints import unknown_component
from tuftfx.formats.scene_toml.reader import SceneReader
from tuftfx.formats.scene_toml.scenes import TEST_KEYS, open_scene
from tuftfx.formats.scene_toml.type_registry import components, public_kind, tags
from tuftfx.scene import Scene
from tuftfx.testing.scene_test import SceneTest
from tuftfx.testing.steps import StepCall, read_steps


@dataclass
class ScriptResult:
    """How a test went.

    Attributes:
        problems: Each mistake in the file, and each expectation that was not met.
        met: How many expectations were.
        updated: The references that were written.
    """

    problems: list[Problem] = field(default_factory=list)
    met: int = 0
    updated: list[Path] = field(default_factory=list)


def run_script(path: Path, *, update: bool = False) -> ScriptResult:
    """Run a test file. With `update`, write the references that are missing or differ.

    A failed expectation does not stop the test. A failed action does.
    """
    result = ScriptResult()
    try:
        reader, scene, calls = _open_script(path)
        with _ScriptedTest(scene, path, update=update) as test:
            reader.document.finish()
            result.updated = test.updated
            for call in calls:
                with reader.document.at(call.place):
                    result.met += test.perform(call, reader)
                    continue
                break
        reader.document.finish()
    except FileError as error:
        result.problems = error.problems
    return result


def problems_in_script(path: Path) -> list[Problem]:
    """The mistakes in a test file that can be found without letting time pass."""
    try:
        reader, scene, calls = _open_script(path)
        with (
            tempfile.TemporaryDirectory() as scratch,
            _DryRun(scene, Path(scratch, "dry_run"), update=True) as test,
        ):
            for call in calls:
                with reader.document.at(call.place):
                    test.perform(call, reader)
        reader.document.finish()
    except FileError as error:
        return error.problems
    return []


def is_script(path: Path) -> bool:
    """Whether a file is a scene test, and not only a scene or an effect."""
    try:
        return not Document(path).data.keys().isdisjoint(TEST_KEYS)
    except FileError:
        return False


def _open_script(path: Path) -> tuple[SceneReader, Scene, list[StepCall]]:
    """Load a test file's scene, and read its steps.

    Mistakes in the scene raise, with any in the steps. Those in the steps alone are only reported.
    """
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


class _ScriptedTest(SceneTest):
    """A scene test that takes its calls from a file."""

    @property
    def updated(self) -> list[Path]:
        """The references that have been written."""
        return self._references.updated

    def perform(self, call: StepCall, reader: SceneReader) -> bool:
        """Make one call. Returns whether it was an expectation, and was met."""
        place, method, arguments = call
        if isinstance(arguments.get("inside"), dict):  # a Rect, or a name for a box
            inside = reader.value(arguments["inside"], (*place, "inside"))
            arguments = arguments | {"inside": inside}
        if method == "at":
            frames = self._frames_in(arguments["seconds"]) - self._frame
            if frames < 0:
                message = f"the test is already at {self.time:g} s; `wait` counts from there"
                raise ValueError(message)
            self.wait(frames * self.world.dt)
        elif method == "set":
            self._assign(reader, place, **arguments)
        elif method == "burst":
            self.burst(**_burst_arguments(reader, place, arguments))
        else:
            try:
                getattr(self, method)(**arguments)
            except RuntimeError as error:  # such as there being no OpenGL
                raise ValueError(error) from None
            except AssertionError as error:
                if not method.startswith("expect_"):
                    raise
                if not isinstance(self, _DryRun):
                    reader.document.report(place, f"at {self.time:.4g} s, {error}")
                return False
        return method.startswith("expect_")

    def _assign(
        self, reader: SceneReader, place: Place, entity: str, kind: str, fields: dict[str, Any]
    ) -> None:
        if kind not in components():
            raise ValueError(unknown_component(kind))
        component = self.world.get(self._entity(entity), components()[kind])
        self.set(entity, type(component), **_changes(component, fields, reader, place))


class _DryRun(_ScriptedTest):
    """Makes every call, to find its mistakes, but only counts time and fails no expectation."""

    def wait(self, seconds: float) -> None:
        self._frame += self._frames_in(seconds)


def _changes(
    holder: Data, fields: dict[str, Any], reader: SceneReader, place: Place
) -> dict[str, Any]:
    """The new values for some of the fields of `holder`, from a `set` table.

    An inner table that does not say what it is changes some fields of the value that is there.
    """
    changes, kind = {}, public_kind(type(holder))
    for name, raw in fields.items():
        inner = field_values(holder).get(name)
        if isinstance(inner, Data) and isinstance(raw, dict) and raw.keys().isdisjoint(tags()):
            changes[name] = inner.replace(**_changes(inner, raw, reader, (*place, name)))
        else:
            changes[name] = reader.field(kind, name, raw, (*place, name))
    return changes


def _is_played_whole(effect: dict[str, Any], given: dict[str, Any]) -> bool:
    """Whether a burst's table is an emitter or a composite. With a count, a preset or a file stands
    for its effect alone, as it does in any other field that takes an effect."""
    is_reference = "preset" in effect or "file" in effect
    return "Emitter" in effect or "Composite" in effect or (is_reference and "count" not in given)


def _burst_arguments(reader: SceneReader, place: Place, given: dict[str, Any]) -> dict[str, Any]:
    def read(name: str, raw: Any) -> Any:
        if name in ("count", "at", "toward", "flip_x") or (
            name == "effect" and isinstance(raw, str)
        ):
            return raw
        if name == "effect" and isinstance(raw, dict) and _is_played_whole(raw, given):
            return reader.value(raw, (*place, name), Emitter)
        kind = Emitter if name in ("effect", "shape") else Effect
        return reader.field(kind, name, raw, (*place, name))

    if isinstance(given["effect"], str) and not given.keys() & {"count", "shape"}:
        raise ValueError("it needs count")
    return {name: read(name, raw) for name, raw in given.items()}
