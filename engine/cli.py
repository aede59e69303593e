"""The `tuftfx` command."""

import argparse
import itertools
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import pygame

from tuftfx.catalogue import demo_names, find_demo
from tuftfx.components import checks
from tuftfx.components.data import named
from tuftfx.filming.canvases import RENDERERS
from tuftfx.player.play import has_display, picture, play


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except (ValueError, RuntimeError, OSError) as error:
        print(f"tuftfx: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        pygame.quit()
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("tuftfx", description="Play and render tuftfx's demos.")
    parser.add_argument("--version", action="version", version=metadata.version("tuftfx"))
    parser.set_defaults(run=_list)
    scene = argparse.ArgumentParser(add_help=False)
    scene.add_argument("scene", metavar="SCENE", help="a demo's name, from `tuftfx list`")
    scene.add_argument("--renderer", choices=RENDERERS, default="surface")

    commands = parser.add_subparsers(title="commands")
    commands.add_parser("list", help="name the demos").set_defaults(run=_list)
    commands.add_parser("play", parents=[scene], help="play one in a window").set_defaults(
        run=_play
    )
    render = commands.add_parser("render", parents=[scene], help="save a picture of one")
    render.add_argument("-o", "--output", metavar="FILE", type=Path, required=True, help="a .png")
    render.add_argument("--seconds", metavar="S", type=float, help="how long to run it first")
    render.set_defaults(run=_render)
    native = commands.add_parser("compile", help="build the native module, for shipping a game")
    native.set_defaults(run=_compile)
    return parser


def _list(options: argparse.Namespace) -> None:
    for name in demo_names():
        print(f"{name:12}{(find_demo(name).__doc__ or '').splitlines()[0]}")


def _play(options: argparse.Namespace) -> None:
    demo = find_demo(options.scene)
    if has_display():
        play(demo, options.renderer)
        return
    print("There is no display to play on, so here is a picture instead.")
    names = (f"{options.scene}{f'-{n}' * (n > 1)}.png" for n in itertools.count(1))
    _save(picture(demo, options.renderer), next(p for p in map(Path, names) if not p.exists()))


def _render(options: argparse.Namespace) -> None:
    demo, path = find_demo(options.scene), options.output
    seconds = named("--seconds", checks.optional(checks.within(0, 3600)), options.seconds)
    if path.suffix.lower() != ".png":
        raise ValueError(f"{path}: the output must be a .png file")
    if not path.parent.is_dir():
        raise ValueError(f"{path}: there is no folder {path.parent}")
    _save(picture(demo, options.renderer, seconds), path)


def _compile(options: argparse.Namespace) -> None:
    from tuftfx.shipping.linking import compile_module

    print(f"The native module is {compile_module()}")


def _save(surface: pygame.Surface, path: Path) -> None:
    from PIL import Image

    Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB")).save(
        path, "PNG"
    )
    print(f"Wrote {path}")
