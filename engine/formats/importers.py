"""The registry of other programs' effect formats. `@importer` declares one.

Loading, checking, the files that a scene names, and each list of suffixes in help and errors all
follow from it. A file that no importer claims is read as tuftfx's own TOML.
"""

import inspect
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeAlias

from tuftfx.components.base import checks
from tuftfx.components.base.data import Check
from tuftfx.components.composite import EmitterOrComposite
from tuftfx.components.looks import MAX_FRAMES
from tuftfx.components.texture import Texture, as_texture
from tuftfx.formats.io import disk
from tuftfx.formats.source_file import SourceFile

EffectReader: TypeAlias = Callable[..., EmitterOrComposite]
Textures: TypeAlias = tuple[Texture, ...]


def _textures(value: Any) -> Textures:
    images = value if isinstance(value, list | tuple) else [value]
    if not 1 <= len(images) <= MAX_FRAMES:
        raise ValueError(f"a list needs from 1 to {MAX_FRAMES} images, not {len(images)}")
    return tuple(map(as_texture, images))


OPTION_CHECKS: dict[str, Check] = {"name": checks.text, "y_up": checks.flag, "texture": _textures}
"""The options of `load_effect`, each with its check."""


class Importer(NamedTuple):
    """One registered format. `options` are those that `read` takes; see `importer` for the rest."""

    name: str
    suffixes: tuple[str, ...]
    marker: str
    magic: tuple[str, ...] | re.Pattern[str]
    read: EffectReader
    options: set[str]
    takes_several_textures: bool

    def recognises(self, text: str) -> bool:
        """Whether a file's text starts as this format's does."""
        magic = self.magic
        return text.startswith(magic) if isinstance(magic, tuple) else bool(magic.match(text))

    def load(self, file: SourceFile, **options: Any) -> EmitterOrComposite:
        """Read a file's effect, or raise `FileError` with every problem that was found."""
        refused = sorted(options.keys() - self.options)
        if "name" in refused:
            raise ValueError(f"name: a {listed(self.suffixes)} file holds only one effect")
        if refused:
            raise ValueError(f"{refused[0]}: a {self.name} file does not take this option")
        if "texture" in options and not self.takes_several_textures:
            if len(options["texture"]) > 1:
                raise ValueError(f"texture: a {self.name} file takes one image, and not a list")
            options["texture"] = options["texture"][0]
        data = file.read()
        with file.at(()):
            emitter = self.read(file, data, **options)
        file.finish()
        return emitter


IMPORTERS: dict[str, Importer] = {}
"""By suffix, in lower case."""


def importer(
    name: str,
    *suffixes: str,
    marker: str,
    magic: tuple[str, ...] | re.Pattern[str] = (),
    takes_several_textures: bool = False,
) -> Callable[[EffectReader], EffectReader]:
    """Register `read(file, data)`, which turns the bytes of a `SourceFile` into an emitter.

    It declares, as keyword arguments with defaults, the options of `load_effect` that it takes.
    A `ValueError` that it raises is reported as a problem of the file. What it approximates or
    leaves out, it tells to `file.note`.

    Args:
        name: The program that makes such files.
        suffixes: In lower case, with the dot.
        marker: A regular expression that `tuftfx check FOLDER` searches for, to pass over other
            programs' files with the same suffix. Keep it loose, so that a damaged file matches.
        magic: What the text of such a file can start with, or a pattern for that. It decides when
            the suffix is unknown.
        takes_several_textures: Its option `texture` is a tuple of images, and not one image.
    """

    def register(read: EffectReader) -> EffectReader:
        if taken := set(suffixes) & set(effect_suffixes()):
            raise ValueError(f"{name}: another format already has the suffix {listed(taken)}")
        options = OPTION_CHECKS.keys() & inspect.signature(read).parameters
        entry = Importer(name, suffixes, marker, magic, read, options, takes_several_textures)
        IMPORTERS.update(dict.fromkeys(suffixes, entry))
        return read

    return register


def effect_suffixes() -> list[str]:
    """The suffix of every kind of file that `load_effect` and `load_scene` read."""
    return [".toml", *IMPORTERS]


def file_kinds() -> str:
    """Those files, with the programs that make them, as a help text lists them."""
    programs = listed(dict.fromkeys(each.name for each in IMPORTERS.values()))
    return f"a {listed(effect_suffixes())}, from tuftfx, {programs}"


def importer_for(path: disk.PathLike) -> Importer | None:
    """The importer of a file, by its suffix or else by how it starts. None means TOML."""
    file = SourceFile(path)
    if (suffix := file.path.suffix.lower()) in effect_suffixes():
        return IMPORTERS.get(suffix)
    text = disk.decode_text(file.read()).lstrip()
    return next((each for each in IMPORTERS.values() if each.recognises(text)), None)


def listed(suffixes: Iterable[str], conjunction: str = "or") -> str:
    """Suffixes or names as a message lists them: ".a, .b or .c"."""
    return f" {conjunction} ".join(", ".join(suffixes).rsplit(", ", 1))
