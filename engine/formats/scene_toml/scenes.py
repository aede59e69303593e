"""The layout of a scene file: which tables it has, and how they become a `Scene`."""

import re
from collections.abc import Callable
from typing import Any

from tuftfx.components.base import checks
from tuftfx.components.base.data import Component
from tuftfx.components.base.introspection import check_dims
from tuftfx.components.effect import Effect, an_effect
from tuftfx.formats.problems import Place
from tuftfx.formats.scene_toml.budgets import EntityTotals
from tuftfx.formats.scene_toml.document import Document, TomlTable, TomlValue
from tuftfx.formats.scene_toml.reader import SceneReader
from tuftfx.formats.scene_toml.type_registry import VERSION, kinds
from tuftfx.render.cameras import Camera2D, Camera3D
from tuftfx.scene import SETTINGS, Scene
from tuftfx.world.internals import add_without_warnings, set_next_entity
from tuftfx.world.world import World

PICTURE_KEYS = ("title", "status", "size", "upscale", "sky", "picture_time", "debug")
TABLES = ("world", "camera", "effects", "shared", "entities")
TEST_KEYS = ("scene", "step")
"""The keys of a scene test, which a scene file may carry."""

WORLD_KEYS = ("dims", "seed", "dt", "max_catch_up", "max_particles", "time_scale")
"""`backend` is left out as it depends on the machine, and `esper_world` as it is a game's own."""

MAX_ENTITY_ID = 2**30


def open_scene(
    document: Document, make_reader: Callable[[Document], SceneReader] = SceneReader
) -> SceneReader:
    """A reader for a scene file, with the version and top keys checked and the names declared."""
    version = document.data.get("tuftfx")
    if type(version) is not int:
        document.stop(f"a scene file starts with its format's version: tuftfx = {VERSION}")
    if not 1 <= version <= VERSION:
        document.stop(
            f"its format is {version!r}, but this version of tuftfx reads format {VERSION}",
            document.line(("tuftfx",)),
        )
    document.table(document.data, (), ("tuftfx", *PICTURE_KEYS, *TABLES, *TEST_KEYS))
    reader = make_reader(document)
    reader.dims = 3 if _section(document, "world").get("dims") == 3 else 2
    for section, annotation in (("effects", Effect), ("shared", Any)):
        for name, raw in _section(document, section).items():
            reader.names.declare(name, raw, (section, name), annotation)
    return reader


def read_scene(reader: SceneReader) -> Scene:
    """The scene that a file describes. Raises `FileError` with every problem found so far."""
    document = reader.document
    settings = {"title": document.path.stem, "effects": read_names(reader)}
    for key in (key for key in PICTURE_KEYS if key in document.data):
        with document.at((key,)):
            settings[key] = SETTINGS[key](reader.value(document.data[key], (key,)))
    if "camera" in document.data:
        with document.at(("camera",)):
            settings["camera"] = _camera(reader, document.data["camera"])
    world = _world(reader)
    try:
        settings["entities"] = _populate(world, reader)
        with document.at(()):
            scene = Scene(world, **settings)
        document.finish()
    except BaseException:
        world.close()
        raise
    scene.files = document.files
    return scene


def read_names(reader: SceneReader) -> dict[str, Effect]:
    """Read all that has a name, used or not, and return the effects."""
    document, effects = reader.document, {}
    for name in _section(document, "effects"):
        with document.at(("effects", name)):
            effects[name] = an_effect(reader.names[name])
            check_dims(effects[name], reader.dims)
    for name in _section(document, "shared"):
        with document.at(("shared", name)):
            reader.names[name]
    return effects


def read_entities(reader: SceneReader) -> list[tuple[str, object, list[Component]]]:
    """Each entity's name, its `id` or None, and those of its components that are valid."""
    document, entities, totals = reader.document, [], EntityTotals(reader.dims)
    for name, raw in _section(document, "entities").items():
        place: Place = ("entities", name)
        table, components = document.table(raw, place), []
        for kind in (key for key in table if key != "id"):
            with document.at((*place, kind)):
                component = reader.component(kind, table[kind], (*place, kind))
                check_dims(component, reader.dims)
                components.append(component)
        try:
            for component in components:
                totals.add(component)
        except ValueError as error:
            document.stop(str(error), document.line(place))
        entities.append((name, table.get("id"), components))
    return entities


def _section(document: Document, name: str) -> TomlTable:
    raw = document.data.get(name, {})
    if isinstance(raw, list):
        document.report((name,), f"write [{name}.NAME] for each, with single brackets")
        return {}
    return document.table(raw, (name,))


def _camera(reader: SceneReader, raw: TomlValue) -> Any:
    if isinstance(raw, dict) and not raw.keys() & kinds().keys():
        return reader.call(Camera3D if reader.dims == 3 else Camera2D, raw, ("camera",))
    return reader.value(raw, ("camera",))


def _world(reader: SceneReader) -> World:
    """An empty world. A bad option is reported and left out, so that entities can be checked."""
    document = reader.document
    options = document.table(_section(document, "world"), ("world",), WORLD_KEYS)
    if fraction := re.fullmatch(r"1 ?/ ?([1-9]\d{0,5})", str(options.get("dt"))):
        options["dt"] = 1 / int(fraction[1])
    while True:
        try:
            world = World(**{key: options[key] for key in options if key != "time_scale"})
        except (TypeError, ValueError) as error:
            field, _, message = str(error).removeprefix("World.").partition(": ")
            if options.pop(field, None) is None:
                raise
            document.report(("world", field), message)
        else:
            with document.at(("world", "time_scale")):
                world.time_scale = options.get("time_scale", 1)
            return world


def _populate(world: World, reader: SceneReader) -> dict[str, int]:
    """Add the file's entities to the world, and return their numbers by name."""
    entities, last = {}, 0
    for name, number, components in read_entities(reader):
        if number is not None:
            with reader.document.at(("entities", name, "id")):
                # An entity's number seeds its randomness, so a saved world keeps the gaps in them.
                set_next_entity(world, checks.integer(last + 1, MAX_ENTITY_ID)(number))
        with reader.document.at(("entities", name)):
            last = entities[name] = add_without_warnings(world, components)
    return entities
