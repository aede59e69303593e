"""A format is one registration, which loading, the command line and their messages all follow."""

import pytest
from PIL import Image
from support.effect_files import PLAIN, pex, write

import tuftfx as fx
from tuftfx import cli
from tuftfx.formats.importers import IMPORTERS, importer

TOY = "TOY small=2 large=9"


def read_toy(file, data, *, name="small"):
    sizes = dict(word.split("=") for word in data.decode().split()[1:])
    if "colour" in sizes:
        file.report(("colour",), "it has no colours")
    return fx.Emitter(fx.Effect(size=float(sizes[name])), fx.Rate(60))


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    importer("Toy", ".toy", marker="^TOY", magic=("TOY",))(read_toy)
    yield write(tmp_path / "puff.toy", TOY)
    del IMPORTERS[".toy"]


def test_it_loads_as_an_effect_as_a_scene_and_from_a_scene_file(toy, tmp_path):
    assert fx.load_effect(toy).effect.size == 2
    assert fx.load_effect(toy, name="large").effect.size == 9
    for name in ("LOUD.TOY", "unknown.txt"):
        assert fx.load_effect(write(tmp_path / name, TOY)).effect.size == 2
    scene = fx.load_scene(toy)
    scene.world.step(30)
    assert (scene.title, scene.files, scene.world.stats.born) == ("puff", (toy,), 30)
    text = 'tuftfx = 1\neffects.a = { file = "puff.toy", name = "large", life = 3 }'
    scene = fx.load_scene(write(tmp_path / "scene.toml", text))
    assert scene.effects == {"a": fx.Effect(size=9, life=3)}


def test_it_is_played_and_rendered(toy, monkeypatch):
    monkeypatch.setattr(cli, "has_display", lambda: False)
    assert cli.main(["play", "puff.toy"]) == cli.main(["render", "puff.toy", "-o", "b.png"]) == 0
    for name in ("puff.png", "b.png"):
        with Image.open(name) as picture:
            assert picture.convert("L").getbbox() == (479, 299, 481, 301)


def test_it_is_found_and_checked_in_a_folder(toy, tmp_path, capsys):
    write(tmp_path / "bad.toy", "TOY colour=red small=x")
    write(tmp_path / "other.toy", "another program's file")
    assert cli.main(["check", "."]) == 1
    assert capsys.readouterr().out.splitlines() == [
        "bad.toy: colour: it has no colours",
        "bad.toy: could not convert string to float: 'x'",
        "puff.toy: no problems",
    ]


def test_help_and_errors_know_its_suffix_and_its_options(toy, tmp_path, capsys):
    with pytest.raises(SystemExit):
        cli.main(["play", "--help"])
    assert ".toml, .pex, .plist or .toy" in " ".join(capsys.readouterr().out.split())
    with pytest.raises(ValueError, match=r"did you mean 'puff\.toy'"):
        fx.load_scene("puff")
    with pytest.raises(FileNotFoundError, match="there is no such file"):
        fx.load_effect("absent.toy")
    with pytest.raises(ValueError, match="only TOML can be written"):
        fx.save_effect(fx.Effect(), toy)
    with pytest.raises(ValueError, match="y_up: a Toy file does not take this option"):
        fx.load_effect(toy, y_up=False)
    with pytest.raises(ValueError, match=r"name: a \.pex or \.plist file holds only one effect"):
        fx.load_effect(write(tmp_path / "a.pex", pex(PLAIN)), name="a")
    with pytest.raises(ValueError, match=r"y_up and texture are only for \.pex and \.plist files"):
        fx.load_effect(write(tmp_path / "a.toml", "tuftfx = 1"), texture="disc")


def test_a_suffix_has_one_format():
    with pytest.raises(ValueError, match=r"Toy: another format already has the suffix \.pex"):
        importer("Toy", ".toy", ".pex", marker="")(read_toy)
    assert ".toy" not in IMPORTERS


def test_a_file_that_no_importer_claims_is_read_as_toml(tmp_path):
    with pytest.raises(ValueError, match=r"puff\.toy:1: it is not TOML"):
        fx.load_effect(write(tmp_path / "puff.toy", TOY))
