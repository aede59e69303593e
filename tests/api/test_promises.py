"""What every later release must keep of the public surface. For files, see test_kept_files.py.

After adding to the surface, run this file with Python. No line may ever be taken away.
"""

import argparse
import dataclasses
import pickle
import runpy
from pathlib import Path
from types import SimpleNamespace

import tuftfx as fx
from tuftfx import cli

ROOT = Path(__file__).parents[2]  # not from `support`, which only pytest puts on the path
SURFACE = ROOT / "tests" / "kept" / "surface.txt"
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


def test_what_the_first_release_pickled_still_loads_and_runs():
    """A pickle names each class's module. The counts are those that the release gave."""
    kept = pickle.loads(SURFACE.with_name("version-0.1.0.pickle").read_bytes())
    world = fx.World()
    *_, grass = [world.add(*components) for components in kept["entities"]]
    world.step(20)
    assert (world.stats.born, world.stats.alive, len(world.blades(grass))) == (116, 86, 10)
    assert (kept["camera"].zoom, len(kept["particles"]), len(kept["hits"])) == (2, 2, 2)
    assert (kept["stats"].born, kept["event"], kept["vec"].y) == (2, fx.Event("finished", 3), 2)
    assert type(kept["error"]) is fx.EntityError


if __name__ == "__main__":
    SURFACE.write_text("\n".join(surface()) + "\n", "utf-8")
