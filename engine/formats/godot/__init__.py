"""Imports the 2D particles of Godot 4. The rest of the package loads with the first scene."""

from tuftfx.components.composite import EmitterOrComposite
from tuftfx.components.texture import Texture
from tuftfx.formats.importers import importer
from tuftfx.formats.source_file import SourceFile


@importer("Godot", ".tscn", marker='type="[CG]PUParticles2D', magic=("[gd_scene",))
def read_godot(
    file: SourceFile, data: bytes, *, name: str | None = None, texture: Texture | None = None
) -> EmitterOrComposite:
    """The particle nodes of a Godot scene. The options are `load_effect`'s."""
    from tuftfx.formats.godot.scene import effect_of_scene

    return effect_of_scene(file, data, name, texture)
