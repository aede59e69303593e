"""Exports a document as Python, an animation or a sprite sheet."""

import argparse
from pathlib import Path

from tuftfx.capture import job
from tuftfx.components.effect import Effect
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.python_text import as_python
from tuftfx.editing.timeline import PreviewTimeline
from tuftfx.formats.io import disk
from tuftfx.formats.problems import Place
from tuftfx.render.cameras import CameraLike

_IMPORTS = {"np.load(": "import numpy as np\n", "pygame.": "import pygame\n"}
_HERE = "HERE / "


def python_source(
    document: SceneDocument, path: Place | None = None, folder: Path = Path(), prefix: str = ""
) -> str:
    """Python that makes one item, or all the entities and effects. Names are only ever strings.

    `folder` and `prefix` are as for `as_python`.
    """
    values: dict[str, object] = {}
    if path is None:
        entities = document.get(("entities",))
        values["entities"] = {name: list(held.values()) for name, held in entities.items()}
        values = values if entities else {"effects": document.get(("effects",))}
    elif isinstance(value := document.get(path), dict):
        values["components"] = list(value.values())
    else:
        values["effect" if isinstance(value, Effect) else type(value).__name__.lower()] = value
    code = "".join(f"{name} = {as_python(v, folder, prefix)}\n" for name, v in values.items())
    imports = "".join(line for use, line in _IMPORTS.items() if use in code) + "import tuftfx as fx"
    if prefix and prefix in code:
        imports = f"from pathlib import Path\n\n{imports}\n\nHERE = Path(__file__).parent"
    return f"{imports}\n\n{code}"


def save_python(document: SceneDocument, file: disk.PathLike, path: Place | None = None) -> str:
    """Write a module, which finds its images from its own folder. Returns a line that says so."""
    file = _with_suffix(file, ".py")
    disk.write_atomically(file, python_source(document, path, file.parent, _HERE).encode())
    return f"Wrote {file}"


def save_animation(
    document: SceneDocument,
    file: disk.PathLike,
    *,
    seconds: float | None = None,
    fps: float = 30,
    background: str = "scene",
    camera: CameraLike | None = None,
) -> str:
    """Write a .gif or a .webp of the preview, by default for the timeline's length.

    `background` is "scene", "transparent" or a colour. Returns a line that says what was written.
    """
    file = _with_suffix(file, ".gif", ".webp")
    return _render(document, file, seconds, camera, fps=fps, background=background)


def save_sheet(
    document: SceneDocument,
    file: disk.PathLike,
    *,
    seconds: float | None = None,
    fps: float = 30,
    columns: int | None = None,
    trim: bool = True,
    camera: CameraLike | None = None,
) -> str:
    """Write a clear sprite sheet, as `save_animation` does. Pixel art has its own size."""
    options = {"fps": fps, "columns": columns, "trim": trim, "sheet": True, "no_upscale": True}
    return _render(document, _with_suffix(file, ".png"), seconds, camera, **options)


def _with_suffix(file: disk.PathLike, *suffixes: str) -> Path:
    """Refuse any other name, which might be that of an effect's own file."""
    path = disk.as_path(file)
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"{path}: its name must end in {' or '.join(suffixes)}")
    return path


def _render(
    document: SceneDocument,
    file: Path,
    seconds: float | None,
    camera: CameraLike | None,
    **options: object,
) -> str:
    """Run `tuftfx render` on the preview. `options` are its own, by their names in Python."""
    parser, timeline = argparse.ArgumentParser(), PreviewTimeline(document)
    job.add_options(parser)
    arguments = parser.parse_args([f"--output={file}"])
    vars(arguments).update(options, renderer="surface", seconds=seconds or timeline.length)
    try:
        timeline.scene.camera = timeline.scene.camera if camera is None else camera
        return job.RenderJob(arguments).run(timeline.scene)
    finally:
        timeline.close()
