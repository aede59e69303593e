"""Files from earlier releases, in tests/kept. None may be edited, and each must always open."""

import re
import shutil
import tomllib

import pytest
from PIL import Image
from support import ROOT

import tuftfx as fx
from tuftfx.formats.scene_toml import type_registry
from tuftfx.formats.scene_toml.scenes import PICTURE_KEYS, TABLES, WORLD_KEYS
from tuftfx.testing.script import run_script

KEPT = ROOT / "tests" / "kept"


@pytest.fixture
def kept(tmp_path):
    return shutil.copytree(KEPT / "format-1", tmp_path / "kept")


def keys_in(value):
    if isinstance(value, dict):
        yield from (*value, *keys_in(list(value.values())))
    elif isinstance(value, list):
        yield from (key for item in value for key in keys_in(item))


def test_every_word_of_the_format_is_in_a_kept_scene():
    """A new word needs a scene.toml in a new folder."""
    scenes = [tomllib.loads(path.read_text("utf-8")) for path in KEPT.glob("*/scene.toml")]
    factories = [
        name for kind in type_registry.kinds().values() for name in type_registry.factories(kind)
    ]
    forms = (
        *type_registry.kinds(),
        *factories,
        *type_registry.FUNCTIONS,
        *type_registry.REFERENCES,
        "scaled",
        "id",
    )
    assert {*forms, *PICTURE_KEYS, *TABLES, *WORLD_KEYS} - set(keys_in(scenes)) == set()


@pytest.mark.parametrize("path", sorted(KEPT.glob("*/scene.toml")), ids=lambda p: p.parent.name)
def test_every_kept_scene_opens_and_runs(path):
    with fx.load_scene(path).world as world:
        world.step(30)
        assert world.stats.born > 0


def saved_lines(folder):
    """The lines of saved.toml, with each saved image's pixels in place of its name."""

    def pixels(name):
        with Image.open(folder / name[0]) as image:
            return f"{image.size} {image.convert('RGBA').tobytes().hex()}"

    text = (folder / "saved.toml").read_text("utf-8")
    return set(re.sub(r"saved_files/\w+\.png", pixels, text).splitlines())


def test_a_written_scene_and_a_saved_one_mean_what_they_did(kept):
    written, saved = (fx.load_scene(kept / name) for name in ("scene.toml", "saved.toml"))
    written.entities = dict(written.entities)
    for name in ("preset", "text"):
        written.world.remove(written.entities.pop(name))
    for scene in (written, saved):
        fx.save_scene(scene, kept / "saved.toml")
        assert saved_lines(KEPT / "format-1") <= saved_lines(kept)
        scene.world.step(60)
    assert written.world.stats.born == saved.world.stats.born > 100


def test_a_recorded_test_still_passes_and_can_fail(kept):
    """Drawing may be improved, so its pictures are made again. All else must hold as it is."""
    recorded, scene = kept / "recorded.toml", kept / "scene.toml"
    outcome = run_script(recorded, update=True)
    assert (outcome.problems, outcome.met) == ([], 6)
    text = scene.read_text("utf-8").replace("score 7", "").replace("Rate = 20", "Rate = 40")
    scene.write_text(text, "utf-8")
    failed = [problem.place[-1] for problem in run_script(recorded).problems]
    assert failed == ["count", "picture", "status"] * 2
