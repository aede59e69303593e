"""A format is one registration, which loading, the command line and their messages all follow."""

import re

import pytest
from PIL import Image
from support.effect_files import PLAIN, pex, write

import tuftfx as fx
from tuftfx import cli
from tuftfx.formats.effects import read_effect
from tuftfx.formats.importers import IMPORTERS, importer
from tuftfx.player.playback import Playback

TOY = "TOY small=2 large=9"


def read_toy(file, data, *, name="small", texture=None):
    sizes = dict(word.split("=") for word in data.decode().split()[1:])
    if "colour" in sizes:
        file.report(("colour",), "it has no colours")
    for key in ("glow", "blur"):
        if key in sizes:
            file.note((key,), "it is left out")
    look = fx.Sprite(texture or "soft")
    return fx.Emitter(fx.Effect(size=float(sizes[name]), look=look), fx.Rate(60))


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


def test_play_and_render_pass_on_the_options_of_an_effect(toy, monkeypatch):
    monkeypatch.setattr(cli, "has_display", lambda: False)
    write(toy, "TOY small=2 large=40")
    options = ["puff.toy", "--name", "large", "--texture", "square"]
    assert cli.main(["play", *options]) == cli.main(["render", *options, "-o", "b.png"]) == 0
    for name in ("puff.png", "b.png"):
        with Image.open(name) as picture:
            assert picture.convert("L").getpixel((462, 282)) == 255


def test_the_player_keeps_the_options_when_it_loads_again(toy, tmp_path):
    playback = Playback("puff.toy", print, name="large")
    playback.reset()
    assert playback.scene.effects["effect"].size == 9
    with pytest.raises(RuntimeError, match="A test cannot keep --name"):
        playback.record(tmp_path / "test_puff.toml")


def test_a_name_picks_one_effect_of_a_toml_file_and_none_of_a_demo(tmp_path):
    path = write(tmp_path / "two.toml", "tuftfx = 1\neffects.a.size = 2\neffects.b.size = 3")
    assert fx.load_scene(path, name="b").effects == {"effect": fx.Effect(size=3)}
    with pytest.raises(ValueError, match=r"name: .* 'fountain' is a demo"):
        fx.load_scene("fountain", name="b")


NOTES = ["puff.toy: glow: it is left out", "puff.toy: blur: it is left out"]


@pytest.mark.parametrize("load", [fx.load_effect, fx.load_scene])
@pytest.mark.parametrize("name", ["puff.toy", "twice.toml"])
def test_all_the_notes_of_a_load_are_one_warning_at_the_callers_line(toy, tmp_path, load, name):
    write(toy, TOY + " glow=1 blur=1")
    twice = 'effects.a.file = "puff.toy"\nshared.b = { file = "puff.toy", name = "large" }'
    write(tmp_path / "twice.toml", f"tuftfx = 1\n{twice}")
    with pytest.warns(UserWarning, match="left out") as caught:
        load(name)
    assert [(each.filename, str(each.message)) for each in caught] == [(__file__, "\n".join(NOTES))]
    assert list(map(str, read_effect(name).notes)) == NOTES


@pytest.mark.filterwarnings("default")
def test_commands_print_the_notes_and_succeed(toy, capsys):
    write(toy, TOY + " glow=1 blur=1")
    assert cli.main(["check", "puff.toy"]) == 0
    noted = [line.replace("it is", "note: it is") for line in NOTES]
    assert capsys.readouterr().out.splitlines() == [*noted, "puff.toy: no problems"]
    assert cli.main(["render", "puff.toy", "-o", "b.png"]) == 0
    assert capsys.readouterr().err.startswith("".join(f"tuftfx: warning: {n}\n" for n in NOTES))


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
    help_text = " ".join(capsys.readouterr().out.split())
    assert re.search(r"\.toml, .*\.plist.* or \.toy, from .*Godot.* or Toy", help_text)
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
    with pytest.raises(
        ValueError, match=r"y_up and texture are only for .*\.pex, \.plist.* and \.toy files"
    ):
        fx.load_effect(write(tmp_path / "a.toml", "tuftfx = 1"), texture="disc")


def test_a_suffix_has_one_format():
    with pytest.raises(ValueError, match=r"Toy: another format already has the suffix \.pex"):
        importer("Toy", ".toy", ".pex", marker="")(read_toy)
    assert ".toy" not in IMPORTERS


def test_a_file_that_no_importer_claims_is_read_as_toml(tmp_path):
    with pytest.raises(ValueError, match=r"puff\.toy:1: it is not TOML"):
        fx.load_effect(write(tmp_path / "puff.toy", TOY))
