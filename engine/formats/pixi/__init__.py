"""Imports PixiJS particle emitters. The rest of the package loads with the first such file."""

from tuftfx.components.composite import EmitterOrComposite
from tuftfx.formats.importers import Textures, importer
from tuftfx.formats.source_file import SourceFile


@importer(
    "pixi",
    ".json",
    marker=r'(?s)"emitterLifetime"|\A(?=.*"lifetime"\s*:\s*\{)(?=.*"frequency")',
    takes_several_textures=True,
)
def read_pixi(
    file: SourceFile, data: bytes, *, name: str | None = None, texture: Textures | None = None
) -> EmitterOrComposite:
    """The emitter that a .json file configures. The options are `load_effect`'s."""
    from tuftfx.formats.pixi.translation import effect_of

    return effect_of(file, data, name, texture)
