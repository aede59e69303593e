"""What every later release must keep: the public surface, and files that were once saved.

After adding to the surface, run `python tests/test_promises.py`. No line may ever be taken away.
"""

import argparse
import dataclasses
import runpy
import shutil
from types import SimpleNamespace

from support import ROOT

import tuftfx as fx
from tuftfx import cli

KEPT = ROOT / "tests" / "kept"
SURFACE = KEPT / "surface.txt"
reference = SimpleNamespace(**runpy.run_path(str(ROOT / "docs" / "make_reference.py")))


def surface():
    for name, thing in reference.public():
        yield reference.call(name, thing)
        if dataclasses.is_dataclass(thing):
            yield f"{name}: {' '.join(field.name for field in dataclasses.fields(thing))}"
        if isinstance(thing, type):
            yield from (f"{name}.{spelling}" for spelling, _ in reference.members(thing))
    (commands,) = (a for a in cli._parser()._actions if isinstance(a, argparse._SubParsersAction))
    for name, command in commands.choices.items():
        for action in command._actions:
            yield f"tuftfx {name} {' '.join(action.option_strings) or action.dest.upper()}"


def test_the_public_surface_is_the_pinned_one():
    assert list(surface()) == SURFACE.read_text("utf-8").splitlines()


def test_nothing_else_looks_public():
    names = {name for name, value in vars(fx).items() if name[0] != "_" and callable(value)}
    assert names <= set(fx.__all__)


def test_the_reference_is_current_and_everything_in_it_is_described():
    assert reference.PAGE.read_text("utf-8") == reference.page(), "run docs/make_reference.py"
    assert [name for name, thing in reference.public() if not thing.__doc__] == []


def test_a_scene_saved_in_format_1_opens_whole(tmp_path):
    scene = fx.load_scene(KEPT / "format-1" / "scene.toml")
    fx.save_scene(scene, tmp_path / "again.toml")
    original = set((KEPT / "format-1" / "scene.toml").read_text("utf-8").splitlines())
    assert original <= set((tmp_path / "again.toml").read_text("utf-8").splitlines())
    scene.world.step(30)
    assert scene.world.stats.born > 100


def test_a_test_recorded_in_format_1_still_runs(tmp_path):
    """Its count must hold. Its picture is made again, as drawing may be improved."""
    folder = shutil.copytree(KEPT / "format-1", tmp_path / "kept")
    assert cli.main(["test", "--update", str(folder / "recorded.toml")]) == 0


if __name__ == "__main__":
    SURFACE.write_text("\n".join(surface()) + "\n", "utf-8")
