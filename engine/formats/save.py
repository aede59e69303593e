"""Saves scenes and effects as TOML files."""

import contextlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from tuftfx.components.base import checks
from tuftfx.components.base.data import Component, Data
from tuftfx.components.base.errors import named, warn
from tuftfx.components.base.introspection import check_dims
from tuftfx.components.composite import Composite
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter, Playable
from tuftfx.components.transform import Transform
from tuftfx.formats import limits
from tuftfx.formats.effects import emitter_for
from tuftfx.formats.importers import IMPORTERS
from tuftfx.formats.io import disk
from tuftfx.formats.problems import FileError
from tuftfx.formats.scene_toml.document import Document, TomlTable
from tuftfx.formats.scene_toml.scenes import PICTURE_KEYS, open_scene, read_entities, read_names
from tuftfx.formats.scene_toml.toml_text import dumps
from tuftfx.formats.scene_toml.type_registry import VERSION, parameters, public_kind
from tuftfx.formats.scene_toml.writer import SceneWriter, snake_case, unused_name
from tuftfx.formats.source_file import SourceFile
from tuftfx.render.cameras import Camera2D, Camera3D, CameraLike
from tuftfx.render.view import scroll_of
from tuftfx.scene import SETTINGS, Scene
from tuftfx.systems.grass.system import Grass
from tuftfx.world.internals import max_catch_up_of, simulation_of
from tuftfx.world.world import World

_Components: TypeAlias = Mapping[int, Mapping[type, object]]
"""By entity, and then by type."""


def save_scene(scene: Scene | World, path: disk.PathLike) -> None:
    """Write a scene, or a bare world, as TOML. The file is replaced whole or not at all.

    It holds the components as they are now, and loads at time 0 with no particles. Images and
    large arrays that have no file yet go in a folder beside it, NAME_files.
    """
    scene = Scene(scene) if isinstance(scene, World) else scene
    named("save_scene scene", checks.instance_of(Scene, "a Scene or a World"), scene)
    components = simulation_of(scene.world).entities.components
    _save(scene, destination(path), scene.effects, components)


def save_entity(scene: Scene, entity: int, path: Path) -> None:
    """Write a scene with only one of its entities."""
    _save(scene, path, {}, {entity: simulation_of(scene.world).entities.components[entity]})


def save_effect(effect: Emitter | Composite | Effect, path: disk.PathLike) -> None:
    """Write an emitter, a composite or an effect as a small scene that `load_effect` reads."""
    emitter = emitter_for(effect) if isinstance(effect, Effect) else effect
    named("save_effect effect", checks.instance_of(Playable, "an Emitter or an Effect"), emitter)
    path = destination(path)
    writer = SceneWriter(path)
    header: TomlTable
    try:
        check_dims(emitter, 2)
        header = {"camera": {"scroll": [-side // 2 for side in Scene.size]}}
    except ValueError:
        check_dims(emitter, 3)
        header = {"world": {"dims": 3}}
    _write(path, writer, header, _entities({1: {type(emitter): emitter}}, {path.stem: 1}, writer))


def _save(scene: Scene, path: Path, effects: Mapping[str, Effect], components: _Components) -> None:
    """Write a scene's settings, with those of its effects and components that are given."""
    writer = SceneWriter(path, effects)
    header = _header(scene, path, writer)
    for name, effect in effects.items():
        writer.effects[name] = writer.fields(effect)
    patches = map(simulation_of(scene.world).systems[Grass].instances.get, components)
    if any(patch and patch.is_edited and patch.is_current for patch in patches):
        warn("a file cannot hold blades that were planted or removed, so a patch is as it began")
    _write(path, writer, header, _entities(components, scene.entities, writer))


def destination(given: disk.PathLike) -> Path:
    """The path to save TOML to. Raises for another program's suffix, or a missing folder."""
    path = disk.as_path(given)
    if path.suffix.lower() in IMPORTERS:
        raise ValueError(f"{path}: only TOML can be written, so name it {path.stem}.toml")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"{path}: there is no folder {path.parent}")
    return path


def _header(scene: Scene, path: Path, writer: SceneWriter) -> TomlTable:
    """The top of the file: how the scene is shown, its `[world]` and its `[camera]`."""
    world = scene.world
    header: TomlTable = {}
    for key in PICTURE_KEYS:
        value = named(f"Scene.{key}", SETTINGS[key], getattr(scene, key))
        if value != SETTINGS[key](getattr(Scene, key)) and (key, value) != ("title", path.stem):
            header[key] = writer.value(value[0] if key == "sky" and value[0] == value[1] else value)
    header["world"] = writer.value(_world_options(world))
    if scene.camera is not None:
        header["camera"] = _camera(scene.camera, world.dims, writer)
    return header


def _world_options(world: World) -> TomlTable:
    """The `[world]` table: those options that differ from their defaults."""
    sim, defaults = simulation_of(world), parameters(World)
    options = {name: getattr(sim, name) for name in ("dims", "seed", "dt", "max_particles")}
    options["max_catch_up"] = max_catch_up_of(world)
    changed = {name: value for name, value in options.items() if value != defaults[name].default}
    if "dt" in changed and 1 / round(1 / world.dt) == world.dt:
        changed["dt"] = f"1/{round(1 / world.dt)}"
    return changed | ({"time_scale": world.time_scale} if world.time_scale != 1 else {})


def _camera(camera: CameraLike, dims: int, writer: SceneWriter) -> TomlTable:
    camera = camera if isinstance(camera, Data) else Camera2D(scroll_of(camera))
    is_usual = isinstance(camera, Camera3D if dims == 3 else Camera2D)
    return writer.fields(camera) if is_usual else writer.component(camera)


def _entities(components: _Components, names: Mapping[str, int], writer: SceneWriter) -> TomlTable:
    """The `[entities]` table. An entity that has no name is called after its main component."""
    savable = {entity: _savable(held.values()) for entity, held in sorted(components.items())}
    writer.count_uses(component for held in savable.values() for component in held)
    name_of = {entity: name for name, entity in reversed([*names.items()])}
    tables: TomlTable = {}
    taken, last = set(names), 0
    for entity, held in savable.items():
        if not held and entity not in name_of:
            continue
        main = next((each for each in held if not isinstance(each, Transform)), None)
        stem = snake_case(type(main).__name__) if main is not None else "entity"
        stem = f"{stem}_{entity}" if stem in tables else stem
        name = name_of.get(entity) or unused_name(stem, taken)
        taken.add(name)
        writer.effect_name = name if entity in name_of else "effect"
        table: TomlTable = {} if entity == last + 1 else {"id": entity}
        for component in held:
            table |= writer.component(component)
        tables[name], last = table, entity
    return tables


def _savable(components: Iterable[object]) -> list[Component]:
    """The components that a file can hold. A game's own are left out with no warning."""
    kept = []
    for each in (each for each in components if isinstance(each, Component)):
        if public_kind(type(each)):
            kept.append(each)
        else:
            warn(f"a file cannot hold a {type(each).__name__}, so it is left out")
    return kept


def _write(path: Path, writer: SceneWriter, header: TomlTable, entities: TomlTable) -> None:
    """Write the file and its sidecars, if it would load again. A failure changes nothing."""
    tables = header | {"shared": writer.shared, "effects": writer.effects, "entities": entities}
    # With no [entities] at all, it could pass for a file of effects, which loads as a show of them.
    written = {key: value for key, value in tables.items() if value != {} or key == "entities"}
    text = dumps({"tuftfx": VERSION} | written).encode()
    with contextlib.ExitStack() as undo:
        for sidecar, data in writer.sidecars.items():
            if not sidecar.parent.exists():
                sidecar.parent.mkdir()
                undo.callback(sidecar.parent.rmdir)
            if not sidecar.exists():
                undo.callback(sidecar.unlink, missing_ok=True)
            elif sidecar.read_bytes() == data:
                continue
            disk.write_atomically(sidecar, data)
        check_loads(path, text)
        disk.write_atomically(path, text)
        undo.pop_all()


def check_loads(path: Path, text: bytes) -> None:
    """Raise `ValueError` unless a file of these bytes would load."""
    try:
        if len(text) > (limit := limits.MAX_DESCRIPTION_BYTES):
            SourceFile(path).stop(f"it is over the limit of {limit // limits.MIB} MiB")
        reader = open_scene(Document(path, contents=text))
        read_names(reader)
        read_entities(reader)
        reader.document.finish()
    except FileError as error:
        problem = error.problems[0]._replace(line=None)
        raise ValueError(f"{problem}; it would not load again, so it was not saved") from None
