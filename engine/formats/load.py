"""Loads scenes and effects from files of any format, and demos by name."""

import os
from collections.abc import Sequence
from pathlib import Path

from tuftfx.catalogue import demo_names, find_demo
from tuftfx.components.base import checks
from tuftfx.components.base.errors import named
from tuftfx.components.composite import EmitterOrComposite
from tuftfx.components.file_origin import following
from tuftfx.components.texture import TextureLike
from tuftfx.formats.effects import read_effect
from tuftfx.formats.importers import effect_suffixes, importer_for
from tuftfx.formats.io import disk
from tuftfx.formats.problems import warn_of
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.reader import SceneReader
from tuftfx.formats.scene_toml.scenes import TEST_KEYS, open_scene, read_names, read_scene
from tuftfx.formats.showcase import show_effects, showcase
from tuftfx.formats.source_file import SourceFile
from tuftfx.formats.watched_effect import watched_effect
from tuftfx.scene import Scene

_EFFECT_LIBRARY_KEYS = {"tuftfx", "effects", "shared"}


def load_scene(
    path_or_name: disk.PathLike,
    *,
    name: str | None = None,
    y_up: bool | None = None,
    texture: TextureLike | Sequence[TextureLike] | None = None,
) -> Scene:
    """A scene from a TOML file, one that shows another program's effect, or a demo by its name.

    The options are those of `load_effect`. With any of them, the scene shows that one effect.

    Raises:
        ValueError: One line that names the file, the place in it and the cause.
    """
    path = disk.as_path(path_or_name)
    return _load(path_or_name, path, None, name=name, y_up=y_up, texture=texture)


def load_effect(
    path: disk.PathLike,
    *,
    name: str | None = None,
    y_up: bool | None = None,
    texture: TextureLike | Sequence[TextureLike] | None = None,
    watch: bool = False,
) -> EmitterOrComposite:
    """An emitter or a composite, from a TOML file or another program's, for `World.add` or `burst`.

    One warning lists whatever had to be approximated or left out.

    Args:
        name: Which entity's emitter, or which effect, if the file has several.
        y_up: Whether an imported effect was made with y up, if it comes out upside down.
        texture: The image of an imported effect, in place of any that the file names. A
            libGDX or pixi effect also takes a list, to pick from or to animate.
        watch: Follow each save of the file, and of the images that it names, while the game runs.
            After a broken one it warns, and the last good effect runs on.

    Raises:
        ValueError: One line that names the file, the place in it and the cause.
    """
    if named("watch", checks.flag, watch):
        return following(watched_effect(disk.as_path(path), name=name, y_up=y_up, texture=texture))
    loaded = read_effect(path, name=name, y_up=y_up, texture=texture)
    warn_of(loaded.notes)
    return loaded.emitter


def scene_beside(file: Path, name: disk.PathLike, named_by: SourceFile | None = None) -> Scene:
    """A demo by its name, or a scene whose path starts from a file's folder."""
    return _load(name, disk.find(file.parent, os.fspath(name)), named_by)


def scene_of(reader: SceneReader) -> Scene:
    """The scene that a TOML file describes or, if it is a test with a `scene` key, names."""
    if "scene" in reader.document.data:
        return _named_scene(reader)
    scene = read_scene(reader)
    if reader.document.data.keys() <= _EFFECT_LIBRARY_KEYS:
        show_effects(scene)
    return scene


def _named_scene(reader: SceneReader) -> Scene:
    """The scene that a test names, with the test's own effects added. They can use the scene's."""
    document = reader.document
    for key in document.data:
        is_reported = any(problem.place == (key,) for problem in document.problems)
        if key not in (*_EFFECT_LIBRARY_KEYS, *TEST_KEYS) and not is_reported:
            document.report((key,), "this describes a scene, but the test names one with `scene`")
    with document.at(("scene",)):
        scene = scene_beside(document.path, checks.text(document.data["scene"]), document)
        reader.dims = scene.world.dims
        for name, effect in scene.effects.items():
            reader.names.add_external(name, effect)
        scene.effects, scene.files = read_names(reader) | dict(scene.effects), document.files
        if not document.problems:
            return scene
        scene.world.close()
    raise document.error()


def _load(
    given: disk.PathLike, path: Path, named_by: SourceFile | None, **options: object
) -> Scene:
    """The demo that `given` names or, if it names none, the scene in the file at `path`."""
    options = {key: value for key, value in options.items() if value is not None}
    word = given if isinstance(given, str) and Path(given).stem == given else None
    if word is not None and (word in demo_names() or not os.path.isfile(path)):
        meant = [word + end for end in effect_suffixes() if os.path.isfile(f"{path}{end}")]
        if meant and word not in demo_names():
            raise ValueError(f"there is no demo {word!r}; did you mean {meant[0]!r}?")
        demo = find_demo(word)
        if options:
            raise ValueError(f"{min(options)}: it is for an effect's file, and {word!r} is a demo")
        return demo()
    if named_by and os.path.exists(path):
        named_by.check_may_include(path)
    if options or importer_for(path):
        emitter, notes, files = read_effect(path, named_by, **options)
        scene = showcase(emitter, path.stem)
        scene.files = files
    else:
        scene = scene_of(open_scene(document := Document(path, named_by)))
        notes = tuple(document.session.notes)
    if not named_by:  # otherwise the outermost file's load has them too
        warn_of(notes)
    return scene
