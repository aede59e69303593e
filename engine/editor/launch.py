"""Starts the editor, or says in one line what it lacks. This module needs no ImGui."""

import importlib
import os
from typing import Any

from tuftfx.player.window import has_display
from tuftfx.world.world import World


def edit(file: str | None = None, **options: Any) -> None:
    """Run the editor until it is closed. `options` are those of `load_effect`.

    Raises `RuntimeError` if it cannot start, and `ValueError` for a file that does not open.
    """
    try:
        importlib.import_module("imgui_bundle")
    except ImportError as error:
        advice = 'run `pip install imgui-bundle`, or `pip install -e ".[editor]"` in a clone'
        raise RuntimeError(f"the editor needs Dear ImGui: {advice} ({error})") from None
    os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")  # or Windows blurs it
    if not has_display():
        raise RuntimeError(
            "the editor needs a display: run it on a desktop, or edit the TOML and look at it "
            "with `tuftfx render FILE -o picture.png`"
        )
    World().close()  # before the window opens, which would not answer during a cold compile
    try:
        from tuftfx.editor.window import EditorWindow
    except (ImportError, AttributeError) as error:  # PyOpenGL raises either, with no GL library
        advice = "update your graphics driver, or install Mesa's software one"
        raise RuntimeError(f"the editor needs OpenGL 3.3 ({error}): {advice}") from None
    from tuftfx.editing.document import SceneDocument  # the other commands need not import it
    from tuftfx.editing.recovery import prune_staged

    prune_staged()
    EditorWindow(None if file is None else SceneDocument.open(file, **options)).run()
