"""Imports libGDX's 2D particle effects. The rest of the package loads with the first such file."""

import re

from tuftfx.components.composite import EmitterOrComposite
from tuftfx.formats.importers import Textures, importer
from tuftfx.formats.source_file import SourceFile


@importer(
    "libGDX",
    ".p",
    marker=r"(?m)^- (Delay|Duration|Emission) -",
    magic=re.compile(r"(.*\n)?- Delay -"),  # its editors add no suffix, so people choose their own
    takes_several_textures=True,
)
def read_libgdx(
    file: SourceFile,
    data: bytes,
    *,
    name: str | None = None,
    y_up: bool = True,
    texture: Textures | None = None,
) -> EmitterOrComposite:
    """The emitter, or the composite, that a .p file describes. The options are `load_effect`'s."""
    from tuftfx.formats.libgdx.translation import effect_of

    return effect_of(file, data, name, -1 if y_up else 1, texture)
