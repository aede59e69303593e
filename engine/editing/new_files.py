"""The first text of a document that starts from nothing, a preset or another program's effect."""

from collections.abc import Sequence
from pathlib import Path

from tuftfx.catalogue import child_names, find_preset
from tuftfx.components.composite import EmitterOrComposite
from tuftfx.components.transform import Transform
from tuftfx.editing import toml_edits
from tuftfx.editing.rewriting import Rewriter
from tuftfx.editing.spelling import names_by_child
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
_CRISP_SIZE = (320, 180)  # what the presets' pixel-art forms are made for


def new_text(preset: str | EmitterOrComposite | None, dims: int, crisp: bool) -> FileText:
    """A scene with one entity, which has a preset or else a plain emitter."""
    name = preset if isinstance(preset, str) else "effect"
    emitter = find_preset(preset)(dims=dims, crisp=crisp) if isinstance(preset, str) else preset
    emitter = new_emitter(dims, crisp=crisp) if emitter is None else emitter
    anchor = _free_path(Path.cwd(), name)
    children = child_names(preset, crisp) if isinstance(preset, str) else []
    header: dict[str, object] = {"size": list(_CRISP_SIZE), "upscale": 3} if crisp else {}
    if dims == 3:
        camera, header["world"] = Camera3D((0, 2.5, 7), (0, 1, 0)), {"dims": 3}
        return _text(anchor, name, header, camera, Transform((0, 0, 0)), emitter, children)
    size = _CRISP_SIZE if crisp else Scene.size
    place = Transform(
        (size[0] / 2, _height_in_view(emitter, size) if name == preset else size[1] / 2)
    )
    return _text(anchor, name, header, None, place, emitter, children)


def imported_text(emitter: EmitterOrComposite, source: Path) -> FileText:
    """A scene that shows an imported effect, as `load_scene` does."""
    place = Transform(_CENTER)
    camera, picture_time, sky = framing_of(emitter, place, Scene.size)
    header = {"sky": sky, "picture_time": round(picture_time, 2)}
    return _text(
        _free_path(source.parent, source.stem), source.stem, header, camera, place, emitter
    )


def _height_in_view(emitter: EmitterOrComposite, size: tuple[int, int]) -> float:
    """The middle of a picture or, for what would fall or rise out of it, above or below that."""
    x, y = size[0] / 2, size[1] / 2
    camera = framing_of(emitter, Transform((x, y)), size).camera
    if camera and camera.zoom <= 1:
        y = round(2 * y - camera.scroll[1] - y / camera.zoom)
    return min(max(y, 0), size[1])


def _free_path(folder: Path, stem: str) -> Path:
    taken = {path.stem for path in folder.glob("*.toml")}
    return folder / f"{unused_name(stem, taken)}.toml"


def _text(
    anchor: Path, name: str, header: dict[str, object], camera: Camera2D | Camera3D | None,
    place: Transform, emitter: EmitterOrComposite, children: Sequence[str] = (),
) -> FileText:  # fmt: skip
    tree = parse(dumps({"tuftfx": VERSION, **header}))
    rewriter = Rewriter(tree, {"shared": {}, "effects": {}}, anchor)
    rewriter.effect_name, entity = name, ("entities", name)
    rewriter.suggested_names = names_by_child(emitter, children)
    if camera:
        rewriter.tree = toml_edits.put(tree, ("camera",), rewriter.spell(camera, as_table=True))
    table = {"Transform": rewriter.spell(place.position)}
    rewriter.tree = toml_edits.put(rewriter.tree, entity, table)
    rewriter.add_component(entity, emitter)
    return FileText(rewriter.tree, anchor)
