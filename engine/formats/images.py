"""Finds the image that another program's effect names, often by a path on its author's machine."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from tuftfx.components.texture import Texture, as_texture
from tuftfx.formats import limits
from tuftfx.formats.io import disk
from tuftfx.formats.problems import Place
from tuftfx.formats.source_file import SourceFile

IMAGE_SUFFIXES = (".png", ".webp", ".tiff", ".tif", ".tga", ".gif", ".bmp", ".jpg", ".jpeg")
"""In the order that they are tried: those that keep alpha come first."""

_MAX_FOLDERS = 16
# A leading slash, a drive, or a scheme such as Godot's res://.
_ROOT = re.compile(r"/|\w+:")


def find_image(file: SourceFile, name: str, *folders: Path, any_suffix: bool = True) -> Path | None:
    """The image that `name` means, in `folders` or else in the file's own. None if there is none.

    It tries the whole path and then shorter and shorter ends of it, in any letter case, and then
    the same with other suffixes. An absolute path is never followed from its root.
    """
    endings = list(_endings(name.strip()))
    names = [str(each) for each in endings]
    if any_suffix:
        names += [
            str(each.parent / (each.stem + end)) for each in endings for end in IMAGE_SUFFIXES
        ]
    for each in names:
        for folder in (*folders, file.path.parent):
            if os.path.isfile(path := disk.find(folder, each)):
                return path
    if endings:  # a program that follows the effect's files then notices the image arrive
        file.session.files[(file.path.parent / endings[-1]).absolute()] = None
    return None


def nearby_folders(file: SourceFile) -> list[Path]:
    """Where a game that loads its images by name may keep them: by its effect, below or above."""
    folder = Path(os.path.abspath(file.path.parent))
    try:
        inner = sorted(each for each in file.path.parent.iterdir() if os.path.isdir(each))
    except OSError:  # a folder can let its files be read, but not listed
        inner = []
    return [file.path.parent, *inner[:_MAX_FOLDERS], folder.parent]


def image_or_soft(file: SourceFile, place: Place, name: str, *folders: Path) -> Texture:
    """The image that `find_image` finds for the value at `place`, or else the soft dot and a note.

    One that is there but cannot be read is reported as a problem of the file.
    """
    with file.at(place):
        if path := find_image(file, name, *folders):
            return file.texture_at(path)
        note_missing_image(file, place, name)
    return as_texture("soft")


def note_missing_image(file: SourceFile, place: Place, name: str) -> None:
    """Say that the soft dot stands in for the image at `place`."""
    missing = f"the image {name!r} was not found, so a soft dot stands in"
    file.note(place, f"{missing} (the option texture can name another)")


def _endings(name: str) -> Iterator[PurePosixPath]:
    """The relative paths that a name could stand for, longest first."""
    slashed = disk.portable(name)
    if len(slashed) > limits.MAX_PATH_LENGTH:
        raise ValueError(f"the image's path is over {limits.MAX_PATH_LENGTH} characters long")
    parts = [part for part in re.split("[/:]", slashed) if part not in ("", ".", "..")]
    if parts and not _ROOT.match(slashed):
        yield PurePosixPath(slashed)
    for count in range(min(len(parts), limits.MAX_PATH_PARTS), 0, -1):
        yield PurePosixPath(*parts[-count:])
