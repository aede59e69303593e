"""The way in: scenes and effects from files."""

import os

from tuftfx.catalogue import demo_names, find_demo
from tuftfx.components.emitter import Emitter
from tuftfx.components.texture import TextureLike
from tuftfx.formats import disk
from tuftfx.formats.assets import EFFECT_SUFFIXES
from tuftfx.formats.designer import import_effect
from tuftfx.formats.document import Document
from tuftfx.formats.effects import is_imported, read_effect
from tuftfx.formats.problems import FileError, Problem
from tuftfx.formats.scenes import open_scene, read_scene
from tuftfx.formats.showcase import showcase
from tuftfx.formats.source import Source
from tuftfx.scene import Scene


def load_scene(path_or_name: disk.PathLike) -> Scene:
    """A scene from a TOML file, one that shows a .pex or .plist effect, or a demo by its name.

    Raises:
        ValueError: One line that names the file, the place in it and the cause.
    """
    path = disk.as_path(path_or_name)
    is_a_word = isinstance(path_or_name, str) and path.stem == path_or_name
    if is_a_word and (path.name in demo_names() or not os.path.isfile(path)):
        meant = [path.name + end for end in EFFECT_SUFFIXES if os.path.isfile(path.name + end)]
        if meant and path.name not in demo_names():
            raise ValueError(f"there is no demo {path.name!r}; did you mean {meant[0]!r}?")
        return find_demo(path.name)()
    if not is_imported(path):
        return read_scene(open_scene(Document(path)))
    source = Source(path)
    scene = showcase(import_effect(source, None, None), path.stem)
    scene.files = source.files
    return scene


def load_effect(
    path: disk.PathLike,
    *,
    name: str | None = None,
    y_up: bool | None = None,
    texture: TextureLike | None = None,
) -> Emitter:
    """An emitter from a .pex, .plist or TOML file, which `World.add` and `World.burst` take.

    Args:
        name: Which entity's emitter, or which effect, if a TOML file has several.
        y_up: Whether an imported effect was made with y up, if it comes out upside down.
        texture: Replaces an imported effect's own, which then need not exist.

    Raises:
        ValueError: One line that names the file, the place in it and the cause.
    """
    return read_effect(path, name=name, y_up=y_up, texture=texture)


def problems_in(path: disk.PathLike) -> list[Problem]:
    """Everything that keeps a scene file or an effect file from loading, or from emitting."""
    try:
        if is_imported(path):
            read_effect(path)
        else:
            _check_scene(Document(path))
    except FileError as error:
        return error.problems
    return []


def _check_scene(document: Document) -> None:
    scene = read_scene(open_scene(document))
    with scene.world as world:
        for name, entity in scene.entities.items():
            place = ("entities", name, "Emitter")
            is_idle = place in document.lines and not world.get(entity, Emitter).generators
            if is_idle and (*place, "generators") not in document.lines:
                document.report(place, "it emits nothing: add such as generators = { Rate = 50 }")
    document.finish()
