"""For `tuftfx check`: which files of a folder are ours, and what is wrong with one."""

import re
from pathlib import Path

from tuftfx.formats import limits
from tuftfx.formats.effects import is_imported, read_effect
from tuftfx.formats.io import disk
from tuftfx.formats.load import scene_of
from tuftfx.formats.problems import FileError, Problem
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.scenes import open_scene
from tuftfx.world import mistakes
from tuftfx.world.internals import simulation_of

# These are loose, so that a file of ours that is damaged is still known, and so reported.
_SCENE = re.compile(
    rb"(?im)^[^\w\n#]*+(tuftfx[^\w\n=]*+=[ \t]*+\d++(?!\.)|(entities|effects)\.|expect[ .=])"
)
_EFFECT = re.compile(rb"(?i)particleEmitterConfig|maxParticles|particleLifespan")
_SIGNS = {".toml": _SCENE, ".pex": _EFFECT, ".plist": _EFFECT}


def is_ours(path: Path) -> bool:
    """Other programs' files have the same suffixes: pyproject.toml, or a sprite sheet's .plist."""
    sign = _SIGNS.get(path.suffix.lower())
    if sign is None:
        return False
    try:
        with path.open("rb") as file:
            start = file.read(limits.LARGEST_DESCRIPTION)
    except OSError:
        return True  # checking it says why it cannot be read
    return bool(sign.search(start.replace(b"\0", b"")))  # it may be UTF-16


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
    scene = scene_of(open_scene(document))
    with scene.world as world:
        for name, entity in scene.entities.items():
            for kind, caution in mistakes.about_entity(
                simulation_of(world).entities.components[entity].values()
            ):
                if (place := ("entities", name, kind.__name__)) in document.lines:
                    document.report(place, caution)
    document.finish()
