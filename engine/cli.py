"""The `tuftfx` command: its arguments, and a function for each subcommand."""

import argparse
import io
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import pygame

from tuftfx.capture import job
from tuftfx.capture.canvases import RENDERERS
from tuftfx.capture.frames import still
from tuftfx.capture.outputs import save_picture, unused_path
from tuftfx.catalogue import demo_names, description_of
from tuftfx.editor.launch import edit
from tuftfx.formats.check import is_scene_or_effect, problems_in
from tuftfx.formats.importers import OPTION_CHECKS, file_kinds
from tuftfx.formats.io.disk import files_under
from tuftfx.formats.load import load_scene
from tuftfx.formats.problems import Problem
from tuftfx.player.play import browse, play
from tuftfx.player.window import has_display
from tuftfx.testing.script import is_script, problems_in_script, run_script
from tuftfx.world import backends


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, by default the process's own, and return the exit status."""
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe's encoding may lack a file's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    options.renderer = options.renderer or ("gl" if options.backend == "gl" else "surface")
    try:
        with backends.by_default(options.backend), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return int(options.run(options) or 0)
    except (ValueError, RuntimeError, OSError, pygame.error) as error:
        print(f"tuftfx: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _show_warning(message: Warning | str, *where: object, **_: object) -> None:
    """Print a warning without Python's file and line, which say nothing to a command's user."""
    for line in str(message).splitlines():
        print(f"tuftfx: warning: {line}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "tuftfx",
        description="Play, edit, render and test scenes. With no command, open the gallery.",
    )
    parser.add_argument("--version", action="version", version=metadata.version("tuftfx"))
    parser.set_defaults(run=_gallery, backend="cpu", renderer=None)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(
        name: str, run: Callable[[argparse.Namespace], int | None], about: str
    ) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=about, description=f"{about.capitalize()}.")
        added.set_defaults(run=run)
        return added

    command("list", _list, "name the demos")
    player = command("play", _play, "play a scene in a window, and follow edits to its files")
    render = command("render", _render, "save a picture, an animation or a sprite sheet")
    scene_help = f"a demo's name, or {file_kinds()}"
    renderer_help = "to draw with (default: surface, but gl with --backend gl)"
    backend_help = "to simulate on (default: cpu)"
    for each in (player, render):
        each.add_argument("scene", metavar="SCENE", help=scene_help)
        each.add_argument("--renderer", choices=RENDERERS, help=renderer_help)
        each.add_argument("--backend", choices=backends.BACKENDS, default="cpu", help=backend_help)
        _add_effect_options(each)
    player.add_argument("--record", metavar="FILE", type=Path, help="save the play as a scene test")
    job.add_options(render)
    editor = command("edit", _edit, "make or change an effect in a window")
    file_help = f"{file_kinds()} (default: start from a preset, or from nothing)"
    editor.add_argument("file", metavar="FILE", nargs="?", help=file_help)
    _add_effect_options(editor)
    check = command("check", _check, "report every problem in scene, effect and test files")
    test = command("test", _test, "run scene tests")
    for each in (check, test):
        each.add_argument("files", metavar="FILE", type=Path, nargs="+", help="or a folder of them")
    test.add_argument("--update", action="store_true", help="write missing and changed references")
    command("compile", _compile, "build the native module, unless a wheel brought it")
    return parser


def _add_effect_options(parser: argparse.ArgumentParser) -> None:
    """Declare the options of `load_effect`."""
    add = parser.add_argument_group("for an effect's file").add_argument
    add("--name", help="which effect, emitter or Godot node, if the file has several")
    image = "a file or a built-in name, in place of its own image; repeat it for several"
    add("--texture", action="append", metavar="IMAGE", help=image)
    add("--y-up", action=argparse.BooleanOptionalAction, help="whether it was made with y up")


def _effect_options(options: argparse.Namespace) -> dict[str, Any]:
    """The options of `load_effect` that were given."""
    return {key: value for key in OPTION_CHECKS if (value := vars(options)[key]) is not None}


def _gallery(options: argparse.Namespace) -> None:
    if has_display():
        browse(edit)
        return
    print("There is no display for the gallery. `tuftfx render NAME -o FILE` draws any of these:")
    _list(options)


def _list(options: argparse.Namespace) -> None:
    for name in demo_names():
        print(f"{name:12}{description_of(name)}")


def _play(options: argparse.Namespace) -> None:
    if has_display():
        play(options.scene, options.renderer, options.record, **_effect_options(options))
        return
    if options.record:
        raise RuntimeError("there is no display to record on")
    picture = still(load_scene(options.scene, **_effect_options(options)), options.renderer)
    save_picture(picture, path := unused_path(Path(options.scene).stem, ".png"))
    print(f"There is no display to play on, so here is a picture instead: {path}")


def _edit(options: argparse.Namespace) -> None:
    if options.file is None and (given := _effect_options(options)):
        raise ValueError(f"--{min(given).replace('_', '-')}: it needs a FILE")
    edit(options.file, **_effect_options(options))


def _render(options: argparse.Namespace) -> None:
    print(job.RenderJob(options).run(load_scene(options.scene, **_effect_options(options))))


def _check(options: argparse.Namespace) -> bool:
    failed = False
    for path in _files(options.files, is_scene_or_effect, "scene, effect or test file"):
        problems = problems_in_script(path) if is_script(path) else problems_in(path, _print_note)
        print("\n".join(map(str, problems)) or f"{path}: no problems")
        failed |= bool(problems)
    return failed


def _print_note(note: Problem) -> None:
    print(note._replace(message=f"note: {note.message}"))


def _test(options: argparse.Namespace) -> bool:
    paths = _files(options.files, _is_named_as_a_test, "test_*.toml")
    failures = 0
    for path in paths:
        outcome = run_script(path, update=options.update)
        met = f"{outcome.met} expectation{'s' * (outcome.met != 1)} met"
        print(f"FAIL {path}" if outcome.problems else f"ok   {path}: {met}", flush=True)
        for line in (*outcome.problems, *(f"wrote {each}" for each in outcome.updated)):
            print(f"     {line}")
        failures += bool(outcome.problems)
    print(f"{len(paths) - failures} passed, {failures} failed")
    return failures > 0


def _is_named_as_a_test(path: Path) -> bool:
    return path.name.lower().startswith("test_") and path.suffix.lower() == ".toml"


def _files(given: Sequence[Path], is_wanted: Callable[[Path], bool], what: str) -> list[Path]:
    """Each file that is given, and those under each folder that are wanted."""
    paths = []
    for path in given:
        found = list(filter(is_wanted, files_under(path))) if path.is_dir() else [path]
        if not found:
            raise ValueError(f"{path}: it holds no {what}")
        paths += found
    return paths


def _compile(options: argparse.Namespace) -> None:
    from tuftfx.shipping.linking import compile_module

    print(f"The native module is {compile_module()}")
