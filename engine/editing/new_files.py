"""The first text of a document that starts from nothing, a preset or another program's effect."""

from pathlib import Path

from tuftfx.catalogue import find_preset
from tuftfx.components.composite import EmitterOrComposite
from tuftfx.components.transform import Transform
from tuftfx.editing import toml_edits
from tuftfx.editing.rewriting import Rewriter
from tuftfx.editing.starters import new_emitter
from tuftfx.editing.storage import FileText
from tuftfx.editing.toml_tree import parse
from tuftfx.formats.framing import framing_of
from tuftfx.formats.scene_toml.toml_text import dumps
from tuftfx.formats.scene_toml.type_registry import VERSION
from tuftfx.formats.scene_toml.writer import unused_name
from tuftfx.render.cameras import Camera2D, Camera3D
from tuftfx.scene import Scene

_CENTER = (Scene.size[0] / 2, Scene.size[1] / 2)


def new_text(preset: str | EmitterOrComposite | None, dims: int) -> FileText:
    """A scene with one entity, which has a preset or else a plain emitter."""
    name = preset if isinstance(preset, str) else "effect"
    emitter = find_preset(preset)(dims=dims) if isinstance(preset, str) else preset
    emitter = new_emitter(dims) if emitter is None else emitter
    anchor = _free_path(Path.cwd(), name)
    if dims == 3:
        camera = Camera3D((0, 2.5, 7), (0, 1, 0))
        return _text(anchor, name, {"world": {"dims": 3}}, camera, Transform((0, 0, 0)), emitter)
    return _text(anchor, name, {}, None, Transform(_CENTER), emitter)


def imported_text(emitter: EmitterOrComposite, source: Path) -> FileText:
    """A scene that shows an imported effect, as `load_scene` does."""
    place = Transform(_CENTER)
    camera, picture_time = framing_of(emitter, place, Scene.size)
    header = {"sky": "black", "picture_time": round(picture_time, 2)}
    return _text(
        _free_path(source.parent, source.stem), source.stem, header, camera, place, emitter
    )


def _free_path(folder: Path, stem: str) -> Path:
    taken = {path.stem for path in folder.glob("*.toml")}
    return folder / f"{unused_name(stem, taken)}.toml"


def _text(
    anchor: Path, name: str, header: dict[str, object], camera: Camera2D | Camera3D | None,
    place: Transform, emitter: EmitterOrComposite,
) -> FileText:  # fmt: skip
    tree = parse(dumps({"tuftfx": VERSION, **header}))
    rewriter = Rewriter(tree, {"shared": {}, "effects": {}}, anchor)
    rewriter.effect_name, entity = name, ("entities", name)
    if camera:
        rewriter.tree = toml_edits.put(tree, ("camera",), rewriter.spell(camera, as_table=True))
    table = {"Transform": rewriter.spell(place.position)}
    rewriter.tree = toml_edits.put(rewriter.tree, entity, table)
    rewriter.add_component(entity, emitter)
    return FileText(rewriter.tree, anchor)
