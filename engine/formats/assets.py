"""The files that a scene names and that are not descriptions: images, meshes and arrays."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.mesh import Mesh
from tuftfx.formats import limits
from tuftfx.formats.io import disk
from tuftfx.formats.problems import FileError, Problem
from tuftfx.formats.scene_toml.source import Source

IMPORTED_SUFFIXES = (".pex", ".plist")
EFFECT_SUFFIXES = (".toml", *IMPORTED_SUFFIXES)
_MESH_LINE = re.compile(r"^[^\S\n]*+([vf])(?![^\s#])([^#\n]*)", re.IGNORECASE | re.MULTILINE)


def read_asset(source: Source, name: str, dims: int) -> Any:
    match Path(name).suffix.lower():
        case ".npy":
            return _once(source, source.locate(name), _array)
        case ".obj":
            return Mesh(**read_mesh(source, name, dims))
    return source.texture(name)


def read_mesh(source: Source, name: str, dims: int) -> dict[str, Any]:
    """The vertices and faces of a Wavefront file, and its vertex colours if it has them."""
    if Path(name).suffix.lower() != ".obj":
        raise ValueError(f"a mesh file must be a Wavefront .obj, not {name!r}")
    mesh: dict[str, Any] = _once(source, source.locate(name), _wavefront)
    return mesh | {"vertices": mesh["vertices"][:, :dims]}


def _once(source: Source, path: Path, read: Callable[[Path], Any]) -> Any:
    """One file has endless spellings, and each must not cost another copy."""
    key = (path.resolve(), read)
    if key not in source.load.results:
        source.load.results[key] = read(path)
    return source.load.results[key]


def _array(path: Path) -> NDArray[Any]:
    try:
        # Mapping checks the shape that its header claims against its length. The map is dropped
        # unread: it would lock the file on Windows, and crash if an editor then cut the file short.
        np.lib.format.open_memmap(path, mode="r")
        array: NDArray[Any] = np.load(path, allow_pickle=False)
    except Exception as error:  # a damaged header raises many kinds
        raise ValueError(f"cannot read the array {str(path)!r}: {error}") from None
    if array.dtype.kind not in "biuf" or not array.size:
        raise ValueError(f"the array {str(path)!r} holds no numbers")
    return array


def _wavefront(path: Path) -> dict[str, Any]:
    data = path.read_bytes()
    try:
        text = disk.decoded(data)
    except UnicodeDecodeError:
        text = disk.decoded(data, "latin-1")  # only comments and names can hold such letters
    vertices: list[list[float]] = []
    faces = []
    _check_length(path, text)
    for line in _MESH_LINE.finditer(text):
        kind, parts = line[1].lower(), line[2].split()
        try:
            if kind == "v":
                vertices.append(_vertex(parts))
            else:
                faces.append(_face(parts, len(vertices)))
        except ValueError:
            needs = (
                "a vertex is x y z" if kind == "v" else "a face is three or more earlier vertices"
            )
            number = text.count("\n", 0, line.start()) + 1
            raise FileError([Problem(path, number, (), f"{needs}, not {line[0]!r}")]) from None
    if not faces:
        raise FileError([Problem(path, None, (), "it has no faces")])
    mesh = {"vertices": np.array([vertex[:3] for vertex in vertices]), "faces": faces}
    if all(len(vertex) == 6 for vertex in vertices):
        shades = np.clip([vertex[3:] for vertex in vertices], 0, 1)
        mesh["colors"] = np.rint(255 * shades).astype(int).tolist()
    return mesh


def _check_length(path: Path, text: str) -> None:
    most, count = limits.MAX_MESH_WORDS, 0
    for line in _MESH_LINE.finditer(text):
        count += len(line[0].split(maxsplit=most))
        if count > most:
            message = f"its vertices and faces are over the limit of {most:,} words"
            raise FileError([Problem(path, None, (), message)])


def _vertex(parts: list[str]) -> list[float]:
    numbers = [float(part.replace(",", ".")) for part in parts]
    if len(numbers) < 3 or not all(abs(number) <= 1e18 for number in numbers):
        raise ValueError
    return numbers


def _face(parts: list[str], known: int) -> list[int]:
    """A corner is "vertex/texture/normal". It counts from 1, or back from the latest vertex."""
    corners = [int(part.partition("/")[0]) for part in parts]
    if len(corners) < 3 or not all(0 < abs(corner) <= known for corner in corners):
        raise ValueError
    return [corner - 1 if corner > 0 else known + corner for corner in corners]
