"""Reads and writes scenes as TOML, and imports effects from other programs' files.

`load`, `save` and `check` are the entry points. Each import below registers one foreign format.
"""

import tuftfx.formats.godot
import tuftfx.formats.libgdx
import tuftfx.formats.particle_designer.importer
import tuftfx.formats.pixi  # noqa: F401
