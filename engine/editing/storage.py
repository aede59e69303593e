"""Reads a document's text from a file of any format, and writes it to a TOML file anywhere."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from tuftfx.catalogue import demo_names
from tuftfx.editing import toml_edits
from tuftfx.editing.reading import named_files
from tuftfx.editing.recovery import is_staged
from tuftfx.editing.toml_tree import TomlTree, parse
from tuftfx.formats.io import disk
from tuftfx.formats.load import load_scene
from tuftfx.formats.save import check_loads
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.scenes import open_scene, read_entities, read_names
from tuftfx.formats.source_file import SourceFile

_CODECS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


class FileText(NamedTuple):
    """A document's text.

    Attributes:
        anchor: The file that its relative paths start from, which may not exist.
        encoding: Its byte-order mark, if it has one, and its codec.
    """

    tree: TomlTree
    anchor: Path
    encoding: tuple[str, str] = ("", "utf-8")


def digest_of(path: Path) -> str | None:
    """A hash of a file's bytes, or None if it is missing."""
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except FileNotFoundError:
        return None


def scene_file(given: disk.PathLike) -> Path:
    """The absolute path of a file to edit. Raises `ValueError` for Python."""
    path = disk.as_path(given)
    if path.suffix.lower() == ".py" or (str(given) in demo_names() and not path.is_file()):
        raise ValueError(
            f"{given} is written in Python, which cannot be edited here: "
            "save an effect from it with fx.save_effect, or with T in `tuftfx play`"
        )
    return path.absolute()


def tested_scene(test: Path, text: FileText) -> disk.PathLike:
    """The file, or the demo, that a scene test names."""
    name = str(text.tree.data["scene"])
    if name in demo_names():
        return name
    load_scene(test).world.close()  # which refuses a test that leads back to itself
    return disk.find(test.parent, name)


def read_text(path: Path) -> tuple[FileText, str]:
    """The text of a TOML file, and its digest. Raises `FileError`, with lines, if it is broken."""
    data = SourceFile(path).read()
    reader = open_scene(Document(path, contents=data))
    if "scene" not in reader.document.data:
        read_names(reader)
        read_entities(reader)
    reader.document.finish()
    text = data.decode(json.detect_encoding(data))
    encodings = ((mark, codec) for mark in ("", "\ufeff") for codec in _CODECS)
    encoding = next(each for each in encodings if (each[0] + text).encode(each[1]) == data)
    return FileText(parse(text), path, encoding), hashlib.sha256(data).hexdigest()


def write_text(text: FileText, path: Path) -> str:
    """Save a text, whose paths then start from `path`, and return the digest of what was written.

    Images and arrays that have no file yet go in a folder beside it, NAME_files.
    """
    tree = text.tree
    for place, name, file in named_files(text.anchor, tree.data):
        if (moved := _name_from(path, name, file, text.anchor)) != name:
            for each in _places_of(name, place, text.tree.data):
                tree = toml_edits.put(tree, each, moved)
    mark, codec = text.encoding
    data = (mark + tree.text).encode(codec)
    check_loads(path, data)
    disk.write_atomically(path, data)
    return hashlib.sha256(data).hexdigest()


def _name_from(path: Path, name: str, file: Path, anchor: Path) -> str:
    """How the scene file at `path` names a file, which the one at `anchor` calls `name`."""
    folder = path.parent.resolve()
    if is_staged(file):
        copy = folder / f"{path.stem}_files" / file.name
        if digest_of(copy) != digest_of(file):
            copy.parent.mkdir(exist_ok=True)
            disk.write_atomically(copy, file.read_bytes())
        file = copy
    elif folder == anchor.parent.resolve() or os.path.isabs(name):
        return name
    try:
        relative = Path(os.path.relpath(file.parent.resolve() / file.name, folder))
    except ValueError:  # it is on another drive
        return file.resolve().as_posix()
    return relative.as_posix() if relative.suffix else f"./{relative.as_posix()}"


def _places_of(name: str, near: tuple[Any, ...], data: dict[str, Any]) -> list[tuple[Any, ...]]:
    """Where a file's name is written: in the value at `near`, or in one that it or a step uses."""
    return [
        place
        for place, text in toml_edits.strings_in(data)
        if text == name
        and (toml_edits.starts_with(place, near) or place[0] in ("shared", "step"))
        and place[-1] not in ("name", "entity", "effect", "use")
    ]
