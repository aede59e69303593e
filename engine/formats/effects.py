"""One effect from a file of any kind."""

from typing import Any

from tuftfx.components.base import checks
from tuftfx.components.base.errors import named
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.generators import Rate
from tuftfx.components.texture import as_texture
from tuftfx.formats.assets import EFFECT_SUFFIXES, IMPORTED_SUFFIXES
from tuftfx.formats.io import disk
from tuftfx.formats.particle_designer.importer import import_effect
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.hints import hint_for
from tuftfx.formats.scene_toml.scenes import open_scene, read_entities, read_names
from tuftfx.formats.scene_toml.source import Source

PLAIN_RATE = 50


def emitter_for(effect: Effect) -> Emitter:
    """For an effect that has no emitter of its own."""
    return Emitter(effect, Rate(PLAIN_RATE))


def is_imported(path: disk.PathLike) -> bool:
    """Whether it is from another program. If its name does not say, its first bytes do."""
    source = Source(path)
    if source.path.suffix.lower() in EFFECT_SUFFIXES:
        return source.path.suffix.lower() in IMPORTED_SUFFIXES
    return source.read().lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith((b"<", b"bplist"))


def read_effect(
    path: disk.PathLike,
    named_by: Source | None = None,
    *,
    name: Any = None,
    y_up: Any = None,
    texture: Any = None,
) -> Emitter:
    name = named("name", checks.optional(checks.text), name)
    y_up = named("y_up", checks.optional(checks.flag), y_up)
    texture = named("texture", checks.optional(as_texture), texture)
    if is_imported(path):
        if name is not None:
            raise ValueError("name: a .pex or .plist file holds only one effect")
        return import_effect(Source(path, named_by), y_up, texture)
    if y_up is not None or texture is not None:
        raise ValueError("y_up and texture are only for .pex and .plist files")
    return _from_scene(Document(path, named_by), name)


def _from_scene(document: Document, name: str | None) -> Emitter:
    reader = open_scene(document)
    effects = read_names(reader)
    emitters = {
        entity: component
        for entity, _, components in read_entities(reader)
        for component in components
        if isinstance(component, Emitter)
    }
    document.finish()
    choices = effects | emitters if name is not None else emitters or effects
    if not choices:
        document.stop("it has no emitter and no effect")
    if name is None and len(choices) > 1:
        document.stop(f"it has several effects, so give one as name: {', '.join(choices)}")
    if name is not None and name not in choices:
        document.stop(f"it has no emitter or effect named {name!r}{hint_for(name, choices)}")
    chosen = next(iter(choices.values())) if name is None else choices[name]
    with document.at(()):
        emitter = chosen if isinstance(chosen, Emitter) else emitter_for(chosen)
    document.finish()
    return emitter
