"""Reads a mesh from the `v` and `f` lines of a Wavefront .obj file. Other lines are ignored."""

import re
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from tuftfx.formats import limits
from tuftfx.formats.io import disk
from tuftfx.formats.source_file import SourceFile

MeshFields: TypeAlias = dict[str, Any]
"""Arguments for `Mesh`: `vertices`, `faces` and, if every vertex has one, `colors`."""

# A backslash continues a line, but not a comment, where it is the end of a Windows path.
_CONTINUATION = re.compile(r"\\[^\S\n]*+\n")
_MESH_LINE = re.compile(
    rf"^[^\S\n]*+([vf])(?![^\s#])((?:[^#\n\\]++|{_CONTINUATION.pattern}|\\)*+)",
    re.IGNORECASE | re.MULTILINE,
)
_BRIGHTEST_FRACTION = 2  # colours from 0 to 1 can overshoot a little; above this they are bytes


def read_obj(path: Path) -> MeshFields:
    """The vertices, with shape (n, 3), faces and vertex colours of a file."""
    # Outside comments and names, the only legacy byte with a meaning is the no-break space.
    text = disk.decode_text(path.read_bytes(), errors="surrogateescape").replace("\udca0", " ")
    vertices: list[list[float]] = []
    faces = []
    file = SourceFile(path)
    _check_length(file, text)
    for line in _MESH_LINE.finditer(text):
        is_vertex, parts = line[1] in "vV", _CONTINUATION.sub(" ", line[2]).split()
        try:
            if is_vertex:
                vertices.append(_vertex(parts))
            else:
                faces.append(_face(parts, len(vertices)))
        except ValueError:
            rule = "a vertex is x y z" if is_vertex else "a face is three or more earlier vertices"
            file.stop(f"{rule}, not {line[0]!r}", text.count("\n", 0, line.start()) + 1)
    if not faces:
        file.stop("it has no faces")
    mesh = {"vertices": np.array([vertex[:3] for vertex in vertices]), "faces": faces}
    if all(len(vertex) == 6 for vertex in vertices):
        colors = np.array([vertex[3:] for vertex in vertices])
        scale = 1 if colors.max() > _BRIGHTEST_FRACTION else 255
        mesh["colors"] = np.rint(np.clip(scale * colors, 0, 255)).astype(int).tolist()
    return mesh


def _check_length(file: SourceFile, text: str) -> None:
    max_words, count = limits.MAX_MESH_WORDS, 0
    for line in _MESH_LINE.finditer(text):
        count += len(line[0].split(maxsplit=max_words))
        if count > max_words:
            file.stop(f"its vertices and faces are over the limit of {max_words:,} words")


def _vertex(parts: list[str]) -> list[float]:
    numbers = [float(part.replace(",", ".")) for part in parts]
    if len(numbers) < 3 or not all(abs(number) <= 1e18 for number in numbers):
        raise ValueError
    return numbers


def _face(parts: list[str], vertex_count: int) -> list[int]:
    """A corner is "vertex/texture/normal". It counts from 1, or back from the latest vertex."""
    corners = [int(part.partition("/")[0]) for part in parts]
    if len(corners) < 3 or not all(0 < abs(corner) <= vertex_count for corner in corners):
        raise ValueError
    return [corner - 1 if corner > 0 else vertex_count + corner for corner in corners]
