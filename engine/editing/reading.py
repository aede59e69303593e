"""Reads a document's TOML again after each edit, and reuses every value that has not changed."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tuftfx.components.base.data import Component, same_objects
from tuftfx.components.base.merging import are_alike, detached
from tuftfx.components.effect import Effect
from tuftfx.editing.settings import SceneSettings, WorldSettings
from tuftfx.formats.problems import Place, Problem
from tuftfx.formats.scene_toml.document import Document, TomlValue
from tuftfx.formats.scene_toml.reader import NamedValues, SceneReader
from tuftfx.formats.scene_toml.scenes import open_scene, read_entities, read_names, read_scene
from tuftfx.formats.source_file import LoadSession, SourceFile
from tuftfx.render.cameras import Camera2D, Camera3D, CameraLike
from tuftfx.render.view import scroll_of
from tuftfx.scene import Scene
from tuftfx.world.internals import add_without_warnings


class Contents(NamedTuple):
    """What a document's text describes. Nothing in it may be changed, or added to a world.

    Attributes:
        values: The root of every path, by "scene", "world", "camera", "effects", "shared" and
            "entities". An entity is its components, by their keys in the file.
        numbers: Each entity's number.
    """

    values: dict[str, Any]
    numbers: dict[str, int]


class _Result(NamedTuple):
    """What was read from a TOML value, with the named values that it used."""

    raw: TomlValue
    used: dict[str, object]
    value: Any


class _ParsedFile(Document):
    """A scene file whose text has been parsed already, and may not be on disk.

    Attributes:
        named_files: The place and the name of each file that was looked for.
    """

    def __init__(self, path: Path, data: dict[str, Any]) -> None:
        SourceFile.__init__(self, path)
        self.data = data
        self._place: Place = ()
        self.named_files: list[tuple[Place, str, Path]] = []

    @contextlib.contextmanager
    def at(self, place: Place) -> Iterator[None]:
        outer, self._place = self._place, place
        with super().at(place):
            yield
        self._place = outer

    def locate(self, name: str, hint: str = "") -> Path:
        path = super().locate(name, hint)
        self.named_files.append((self._place, name, path))
        return path


class _TrackedNames(NamedValues):
    """Notes each name that is looked up in all of `readers`."""

    readers: list[dict[str, object]]

    def __getitem__(self, name: str) -> object:
        value = super().__getitem__(name)
        for used in self.readers:
            used[name] = value
        return value


class _CachingReader(SceneReader):
    def __init__(self, document: Document, results: dict[object, _Result]) -> None:
        super().__init__(document)
        self._results, self._readers = results, list[dict[str, object]]()
        self.names = names = _TrackedNames(document, self._named)
        names.readers = self._readers

    def field(self, kind: Any, name: str, raw: TomlValue, place: Place) -> Any:
        read = super().field
        return self._cached((kind, name, place), raw, lambda: read(kind, name, raw, place))

    def component(self, name: str, raw: TomlValue, place: Place) -> Component:
        read = super().component
        component: Component = self._cached(place, raw, lambda: read(name, raw, place))
        return component

    def _named(self, raw: TomlValue, place: Place, annotation: object) -> object:
        def read() -> object:
            value = self.value(raw, place, annotation)
            # One that only uses another is a copy, so that an effect has one name.
            return value.replace() if isinstance(value, Effect) else value

        return self._cached(place, raw, read)

    def _cached(self, key: object, raw: TomlValue, read: Callable[[], Any]) -> Any:
        old = self._results.get(key := (self.dims, key))
        if old and are_alike(old.raw, raw):  # a mesh file's fields are arrays
            with contextlib.suppress(ValueError):  # reading it again reports a name that has gone
                if all(self.names[name] is value for name, value in old.used.items()):
                    return old.value
        self._readers.append(used := dict[str, object]())
        try:
            self._results[key] = _Result(raw, used, read())
        finally:
            self._readers.pop()
        return self._results[key].value


class ContentsReader:
    """Reads one file's data many times. `path` is where its relative paths start from.

    It reads each file that the data names only once, so make another when one of those changes.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._results: dict[object, _Result] = {}
        self._session = LoadSession()
        self._empty: tuple[dict[str, Any], Scene] | None = None
        self._tried: dict[str, list[Component]] = {}

    @property
    def files(self) -> list[Path]:
        """The other files that have been read or looked for."""
        return [file for file in self._session.files if file != self.path]

    @property
    def notes(self) -> list[Problem]:
        """What importers approximated in those."""
        return self._session.notes

    def read(self, data: dict[str, Any]) -> Contents:
        """Raises `FileError` unless `load_scene` would load it."""
        reader = self._open(data)
        effects, entities = read_names(reader), read_entities(reader)
        reader.document.finish()
        scene = self._empty_scene(data)
        for name, _, components in entities:
            with reader.document.at(("entities", name)):
                if not same_objects(components, self._tried.get(name, ())):
                    copies = [detached(each, {}) for each in components]
                    scene.world.remove(add_without_warnings(scene.world, copies))
                    self._tried[name] = components
        reader.document.finish()
        keys = {name: [k for k in data["entities"][name] if k != "id"] for name, *_ in entities}
        values = {
            "scene": SceneSettings.of(scene),
            "world": WorldSettings.of(scene.world),
            "camera": _as_camera(scene.camera, scene.world.dims),
            "effects": effects,
            "shared": {name: reader.names[name] for name in data.get("shared", {})},
            "entities": {n: dict(zip(keys[n], held, strict=True)) for n, _, held in entities},
        }
        return Contents(values, dict(scene.entities))

    def _open(self, data: dict[str, Any]) -> SceneReader:
        file, kept = _ParsedFile(self.path, data), self._session
        kept.results = {key: each for key, each in kept.results.items() if each is not None}
        for name in ("files", "results", "textures", "notes"):  # its running totals begin again
            setattr(file.session, name, getattr(kept, name))
        return open_scene(file, lambda document: _CachingReader(document, self._results))

    def _empty_scene(self, data: dict[str, Any]) -> Scene:
        """The scene with no components. Its world tries those that have changed."""
        ids = {
            name: {"id": table["id"]} if "id" in table else {}
            for name, table in data.get("entities", {}).items()
        }
        header = {key: each for key, each in data.items() if key not in ("effects", "entities")}
        header["entities"] = list(ids.items())  # their order counts
        if self._empty is None or self._empty[0] != header:
            scene = read_scene(self._open(data | {"entities": ids}))
            self.close()
            self._empty, self._tried = (header, scene), {}
        return self._empty[1]

    def close(self) -> None:
        if self._empty:
            self._empty[1].world.close()
        self._empty = None


def named_files(path: Path, data: dict[str, Any]) -> list[tuple[Place, str, Path]]:
    """Each file that some data names: the place of the value, the name, and its path."""
    reader = open_scene(file := _ParsedFile(path, data))
    read_names(reader)
    read_entities(reader)
    return file.named_files


def _as_camera(camera: CameraLike | None, dims: int) -> object:
    if camera is None:
        return Camera3D() if dims == 3 else Camera2D()
    return Camera2D(scroll_of(camera)) if isinstance(camera, list) else camera
