"""Reads one emitter or composite from a file: an imported effect, or part of a TOML scene."""

from pathlib import Path
from typing import NamedTuple

from tuftfx.components.base.errors import named
from tuftfx.components.composite import Composite, EmitterOrComposite
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.generators import Rate
from tuftfx.formats.importers import IMPORTERS, OPTION_CHECKS, importer_for, listed
from tuftfx.formats.io import disk
from tuftfx.formats.problems import Problem
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.hints import hint_for
from tuftfx.formats.scene_toml.scenes import open_scene, read_entities, read_names
from tuftfx.formats.source_file import SourceFile

_DEFAULT_RATE = 50


class LoadedEffect(NamedTuple):
    """What was read from an effect's file.

    Attributes:
        notes: What an importer approximated or left out.
        files: Those that were read or looked for.
    """

    emitter: EmitterOrComposite
    notes: tuple[Problem, ...]
    files: tuple[Path, ...]


def emitter_for(effect: Effect) -> Emitter:
    """A steady emitter, for an effect that has none of its own."""
    return Emitter(effect, Rate(_DEFAULT_RATE))


def read_effect(
    path: disk.PathLike, named_by: SourceFile | None = None, **given: object
) -> LoadedEffect:
    """The effect in a file, with no warning. `given` holds options of `load_effect`, or None."""
    options = {
        key: named(key, OPTION_CHECKS[key], value)
        for key, value in given.items()
        if value is not None
    }
    if importer := importer_for(path):
        emitter = importer.load(file := SourceFile(path, named_by), **options)
    elif options.keys() - {"name"}:
        suffixes = [key for key, each in IMPORTERS.items() if each.options & {"y_up", "texture"}]
        raise ValueError(f"y_up and texture are only for {listed(suffixes, 'and')} files")
    else:
        emitter = _from_scene(file := Document(path, named_by), options.get("name"))
    return LoadedEffect(emitter, tuple(file.session.notes), file.files)


def _from_scene(document: Document, name: str | None) -> EmitterOrComposite:
    reader = open_scene(document)
    effects = read_names(reader)
    emitters = {
        entity: component
        for entity, _, components in read_entities(reader)
        for component in components
        if isinstance(component, Emitter | Composite)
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
        emitter = emitter_for(chosen) if isinstance(chosen, Effect) else chosen
    document.finish()
    return emitter
