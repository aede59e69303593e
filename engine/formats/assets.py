"""Loads the images, meshes and arrays that a scene file names, each only once."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.mesh import Mesh
from tuftfx.components.texture import Texture
from tuftfx.formats.source_file import SourceFile
from tuftfx.formats.wavefront import MeshFields, read_obj

_Asset = TypeVar("_Asset")


def read_asset(file: SourceFile, name: str, dims: int) -> NDArray[Any] | Mesh | Texture:
    """The value of `{ file = name }`, where that is not a scene or an effect."""
    match Path(name).suffix.lower():
        case ".npy":
            return _read_once(file, name, _read_array)
        case ".obj":
            return Mesh(**read_mesh(file, name, dims))
    return file.texture(name)


def read_mesh(file: SourceFile, name: str, dims: int) -> MeshFields:
    """The mesh in a file that `file` names, with only the first `dims` axes of its vertices."""
    if Path(name).suffix.lower() != ".obj":
        raise ValueError(f"a mesh file must be a Wavefront .obj, not {name!r}")
    mesh = _read_once(file, name, read_obj)
    return mesh | {"vertices": mesh["vertices"][:, :dims]}


def _read_once(file: SourceFile, name: str, read: Callable[[Path], _Asset]) -> _Asset:
    """A path has endless spellings, and each must not cost another copy."""
    path, results = file.locate(name), file.session.results
    key = (path.resolve(), read)
    if key not in results:
        results[key] = read(path)
    asset: _Asset = results[key]
    return asset


def _read_array(path: Path) -> NDArray[Any]:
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
