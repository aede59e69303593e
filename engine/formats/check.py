"""For `tuftfx check`: finds a folder's scene and effect files, and lists what is wrong with one."""

import re
from collections.abc import Callable
from pathlib import Path

from tuftfx.formats import limits
from tuftfx.formats.importers import IMPORTERS, effect_suffixes, importer_for
from tuftfx.formats.io import disk
from tuftfx.formats.load import scene_of
from tuftfx.formats.problems import FileError, Problem
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.scenes import open_scene
from tuftfx.formats.source_file import SourceFile
from tuftfx.world import mistakes
from tuftfx.world.internals import simulation_of

# It is loose, so that a scene file that is damaged is still recognised, and so reported.
_SCENE_MARKER = (
    r"(?aim)^[^\w\n#]*+(tuftfx[^\w\n=]*+=[ \t]*+\d++(?!\.)|(entities|effects)\.|expect[ .=])"
)


def is_scene_or_effect(path: Path) -> bool:
    """Whether a file is one to check, and not such as pyproject.toml or a sprite sheet's .plist."""
    suffix = path.suffix.lower()
    if suffix not in effect_suffixes():
        return False
    try:
        with path.open("rb") as file:
            text = disk.decode_text(file.read(limits.MAX_DESCRIPTION_BYTES))
    except OSError:
        return True  # checking it says why it cannot be read
    return bool(re.search(IMPORTERS[suffix].marker if suffix in IMPORTERS else _SCENE_MARKER, text))


def problems_in(
    path: disk.PathLike, on_note: Callable[[Problem], object] = lambda note: None
) -> list[Problem]:
    """Everything that keeps a scene file or an effect file from loading, or from showing anything.

    If it loads, `on_note` is called with each thing that an importer approximated or left out.
    """
    try:
        if importer := importer_for(path):
            importer.load(file := SourceFile(path))
        else:
            _check_scene(file := Document(path))
    except FileError as error:
        return error.problems
    for note in file.session.notes:
        if note not in file.session.mistakes:
            on_note(note)
    return file.session.mistakes


def _check_scene(document: Document) -> None:
    scene = scene_of(open_scene(document))
    with scene.world as world:
        components = simulation_of(world).entities.components
        for name, entity in scene.entities.items():
            for kind, message in mistakes.about_entity(components[entity].values()):
                if (place := ("entities", name, kind.__name__)) in document.lines:
                    document.report(place, message)
    document.finish()
