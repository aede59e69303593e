"""The images of a pixi emitter: those that are given, or else those that version 5 names.

A name is the path of an image, or a frame of a sprite sheet. Both are looked for in the effect's
folder, in the folders inside it and in the one above.
"""

import contextlib
import functools
import itertools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tuftfx.components.base import checks
from tuftfx.components.looks import MAX_FRAMES
from tuftfx.components.texture import MAX_SIDE, Texture, as_texture
from tuftfx.formats.images import find_image, nearby_folders, note_missing_image
from tuftfx.formats.importers import Textures
from tuftfx.formats.pixi.config import Config
from tuftfx.formats.pixi.nodes import Node, root_of
from tuftfx.formats.problems import FileError
from tuftfx.formats.source_file import SourceFile

_MAX_ANIMATIONS = 32
_MAX_SHEETS = 200  # that are looked through
_DEFAULT_FRAME_RATE = 60
_side = checks.integer(0, MAX_SIDE)


class Art(NamedTuple):
    """Images, and how they are used.

    Attributes:
        use: "random" or "ordered", for one image to a particle; or else a `Sprite`'s playback.
        frame_time: Seconds, for the playbacks that need it.
    """

    images: Textures
    use: str = "random"
    frame_time: float = 0


def arts_of(config: Config, given: Textures | None) -> list[Art]:
    """One, or one for each of several animations. `given` stands in for the file's images."""
    (kind, node), finder = config.art, _Finder(config.root.file)
    if node is None or kind.startswith("texture"):
        use = "ordered" if kind == "textureOrdered" else "random"
        names = [] if node is None else _listed(node["textures"] or node["texture"])
        return [Art(given or finder.images(names), use)]
    animations = node["anims"].items(_MAX_ANIMATIONS) if node["anims"] else [node["anim"]]
    arts = [
        Art(given or finder.images(_listed(each["textures"])), *_playback(each))
        for each in animations
    ]
    return [*dict.fromkeys(arts)]


def _listed(node: Node) -> list[Node]:
    """The name of each frame. A file often has none, as the game's code puts in the textures."""
    names = []
    for each in [] if not node else node.items() if isinstance(node.value, list) else [node]:
        if isinstance(each.value, dict):
            count = int(each["count"].number(1, checks.integer(0, MAX_FRAMES))) or 1
            names += [each["texture"]] * count
        else:
            names.append(each)
        with node.checked():
            if len(names) > MAX_FRAMES:
                raise ValueError(f"it has over the limit of {MAX_FRAMES} frames")
    return [each for each in names if each]


def _playback(animation: Node) -> tuple[str, float]:
    rate = animation["framerate"]
    per_second = -1 if rate.value == "matchLife" else rate.number(0) or _DEFAULT_FRAME_RATE
    if per_second < 0:
        return "life", 0
    return "loop" if animation["loop"] else "once", 1 / per_second


class _Finder:
    """Finds each name once."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._found: dict[str, Texture | None] = {}

    def images(self, names: list[Node]) -> Textures:
        """The images with these names. If any is missing, the soft dot stands in for them all."""
        images = []
        for node in names:
            if (name := node.text()) not in self._found:
                with node.checked():
                    self._found[name] = self._image(name)
                if not self._found[name]:
                    note_missing_image(self._file, node.place, name)
            if not (image := self._found[name]):
                return (as_texture("soft"),)
            images.append(image)
        return tuple(images) or (as_texture("soft"),)

    def _image(self, name: str) -> Texture | None:
        if path := find_image(self._file, name, *self._folders):
            return self._file.texture_at(path)
        for path, sheet in self._sheets.items():
            if name in sheet["frames"]:
                source = SourceFile(path, self._file)
                with source.at(()):
                    return _frame(Node(source, (), sheet), name)
                source.finish()
        return None

    @functools.cached_property
    def _folders(self) -> list[Path]:
        return nearby_folders(self._file)

    @functools.cached_property
    def _sheets(self) -> dict[Path, Any]:
        """Each JSON file that has frames by name, as TexturePacker writes them for pixi."""
        paths = (path for folder in self._folders for path in sorted(folder.glob("*.json")))
        sheets = {}
        for path in itertools.islice(paths, _MAX_SHEETS):
            other = SourceFile(path)
            with contextlib.suppress(FileError), other.at(()):  # most are not sheets at all
                data = other.read()
                if b'"frames"' in data:
                    root = root_of(other, data)
                    if isinstance(root["frames"].value, dict):
                        sheets[path] = root.value
        return sheets


def _frame(sheet: Node, name: str) -> Texture:
    """A frame of a sprite sheet, turned upright, and with the margins that were trimmed off it."""
    file, frame = sheet.file, sheet["frames"][name]
    image_name = sheet["meta"]["image"].text()
    if not (path := find_image(file, image_name)):
        raise ValueError(f"its image {image_name!r} was not found")
    x, y, width, height = (int(frame["frame"][key].number(None, _side)) for key in "xywh")
    pixels = file.texture_at(path).pixels[y:, x:]
    pixels = np.rot90(pixels[:width, :height]) if frame["rotated"] else pixels[:height, :width]
    if frame["trimmed"]:
        left, top = (int(frame["spriteSourceSize"][key].number(0, _side)) for key in "xy")
        size = [int(frame["sourceSize"][key].number(None, _side)) for key in "hw"]
        whole = np.zeros((*size, 4), np.uint8)
        part = whole[top : top + len(pixels), left : left + pixels.shape[1]]
        part[:] = pixels[: len(part), : part.shape[1]]
        pixels = whole
    file.session.pixels.add(pixels.nbytes)
    return Texture(pixels, name)
