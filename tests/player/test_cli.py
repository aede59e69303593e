"""The commands that need no window."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence
from support.effect_files import PLAIN, binary_plist, pex, write
from support.scene_files import DOTS, check_the_sandwich

import tuftfx as fx
from tuftfx.catalogue import demo_names, find_demo
from tuftfx.cli import main
from tuftfx.components.looks import frame_pixels


@pytest.fixture
def tuftfx(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds dots.toml, and gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dots.toml").write_text(DOTS)
    return lambda line: (main(line.split()), *capsys.readouterr())


def rgba(path):
    with Image.open(path) as image:
        return [np.asarray(frame.convert("RGBA"), int) for frame in ImageSequence.Iterator(image)]


def red_x(frame):
    return np.flatnonzero(frame[20, :, 0] * frame[20, :, 3] > 128 * 128).mean() + 0.5


def test_list_and_the_bare_command_describe_each_demo(tuftfx):
    for line in ("list", ""):
        listed = tuftfx(line)[1]
        assert all(f"{name:12}{find_demo(name).__doc__}" in listed for name in demo_names())


def test_a_picture_is_taken_after_the_warm_up_or_at_a_time(tuftfx):
    for options, x in (("", 39), ("--seconds 1", 69), ("--start 1 --seconds 0.25 --scale 1", 84)):
        status, _, errors = tuftfx(f"render dots.toml -o a.PNG {options}")
        assert (status, "Rendering" in errors, red_x(*rgba("a.PNG"))) == (0, True, x)


@pytest.mark.parametrize("background", ["scene", "transparent"])
@pytest.mark.parametrize("output", ["a.gif", "a.webp", "frames/", "new/f-%02d.png"])
def test_an_animation_holds_every_frame(output, background, tuftfx, tmp_path):
    line = f"render dots.toml -o {output} --seconds 0.2 --fps 30 --background {background}"
    assert tuftfx(line)[0] == 0
    files = sorted(set(tmp_path.rglob("*.*")) - {tmp_path / "dots.toml"})
    frames = [frame for file in files for frame in rgba(file)]
    np.testing.assert_allclose([red_x(frame) for frame in frames], np.arange(11, 22, 2), atol=1)
    assert {frame[0, 99, 3] for frame in frames} == {255 * (background == "scene")}
    if output == "a.gif":
        with Image.open(output) as gif:
            assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 200


@pytest.mark.parametrize("output", ["frames/", "frames/f%d-of.png"])
def test_a_shorter_sequence_is_not_mixed_with_a_longer_one(output, tuftfx, tmp_path):
    for name in ("notes.png", "007.png", "f07-of.png"):
        write(tmp_path / "frames" / name, "mine")
    for seconds in (0.1, 0.2, 0.2):
        assert tuftfx(f"render dots.toml -o {output} --seconds {seconds}")[0] == 0
    before = {path: path.read_bytes() for path in tmp_path.glob("frames/*")}
    status, _, errors = tuftfx(f"render dots.toml -o {output} --seconds 0.1 --start 1")
    assert (status, len(before), "left over" in errors) == (1, 9, True)
    assert ("0003.png to 0005.png" if output == "frames/" else "f3-of.png to f5-of.png") in errors
    assert {path: path.read_bytes() for path in tmp_path.glob("frames/*")} == before


def test_pixel_art_can_be_rendered_at_its_own_size(tuftfx, tmp_path):
    (tmp_path / "big.toml").write_text(DOTS.replace("picture_time", "upscale = 3\npicture_time"))
    for flag, shape in (("", (180, 300, 4)), ("--no-upscale", (60, 100, 4))):
        tuftfx(f"render big.toml -o sheet.png --sheet --seconds 0.1 --fps 10 {flag}")
        assert rgba("sheet.png")[0].shape == shape


def test_the_debug_overlay_can_be_rendered(tuftfx, tmp_path):
    write(tmp_path / "dots.toml", DOTS + "[entities.a]\nTransform = [70, 40]\nBoxDeflector = 20")
    for options, colors in (("", 1), ("--debug", 2)):
        tuftfx(f"render dots.toml -o a.png --background black {options}")
        assert len(np.unique(rgba("a.png")[0][38:42, 75:85, :3].any(axis=2))) == colors


def test_a_test_is_rendered_as_the_scene_that_it_names(tuftfx, tmp_path):
    write(tmp_path / "tests/test_a.toml", "tuftfx = 1\nscene = '../dots.toml'")
    tuftfx("render tests/test_a.toml -o a.png")
    assert red_x(*rgba("a.png")) == 39


def test_only_the_command_hides_the_banner_of_pygame():
    environment = {k: v for k, v in os.environ.items() if k != "PYGAME_HIDE_SUPPORT_PROMPT"}
    script = Path(sysconfig.get_path("scripts"), "tuftfx")
    host = "import os, tuftfx; print('PYGAME_HIDE_SUPPORT_PROMPT' in os.environ)"
    by_script, by_module, by_host = (
        subprocess.check_output(command, env=environment, text=True).split()
        for command in (
            [script, "--version"],
            [sys.executable, "-m", "tuftfx", "--version"],
            [sys.executable, "-c", host, "tuftfx"],
        )
    )
    assert by_script == by_module == [fx.__version__]
    assert (by_host[0][:6], by_host[-1]) == ("pygame", "False")


def test_a_sheet_has_true_transparency_and_plays_as_a_sprite(tuftfx):
    _, said, _ = tuftfx("render dots.toml -o sheet.png --sheet --seconds 0.5 --fps 10 --trim")
    assert "frames=5, grid=(3, 3), each 34x30" in said
    frames = frame_pixels(fx.Sprite("sheet.png", frames=5))
    assert [red_x(np.roll(frame.astype(int), 15, axis=0)) for frame in frames] == [
        5,
        11,
        17,
        23,
        29,
    ]
    assert frames[0][5, 5].tolist() == [255, 0, 0, 160]
    assert frames[0][25, 10].tolist() == [0, 0, 255, 128]
    assert frames[0][15, :, 3].max() == 0
    tuftfx("render dots.toml -o strip.png --columns 5 --seconds 0.5 --fps 10 --scale 2")
    assert rgba("strip.png")[0].shape == (120, 1000, 4)


def test_a_scene_draws_between_layers_on_a_crisp_canvas():
    check_the_sandwich("surface")


def test_both_renderers_give_the_same_pictures(tuftfx, gl):
    lines = ["rain --seconds 0.7", "dots.toml --sheet"]
    program = f"""
from support.scene_files import check_the_sandwich
from tuftfx.cli import main
check_the_sandwich("gl")
for n, line in enumerate({lines}):
    assert main(f"render {{line}} -o gl{{n}}.png --renderer gl".split()) == 0
"""
    paths = {"PYTHONPATH": os.pathsep.join(sys.path)}  # in its own process, for its own context
    subprocess.run([sys.executable, "-c", program], env=os.environ | paths, check=True)
    for n, line in enumerate(lines):
        tuftfx(f"render {line} -o surface.png")
        (on_surface,), (on_gl,) = rgba("surface.png"), rgba(f"gl{n}.png")
        assert on_surface.std() > 20
        assert (np.abs(on_surface - on_gl) > 8).mean() < 1e-4


def test_without_a_display_play_says_so_and_overwrites_nothing(tuftfx, tmp_path):
    (tmp_path / "dots.png").write_text("mine")
    status, said, _ = tuftfx("play dots.toml")
    assert (status, "no display" in said, red_x(*rgba("dots-2.png"))) == (0, True, 39)
    assert (tmp_path / "dots.png").read_text() == "mine"


def test_check_lists_every_problem_of_every_file(tuftfx, tmp_path):
    (tmp_path / "bad.toml").write_text(
        DOTS.replace("speed", "sped").replace("size = 10, c", "sise = 1, c")
    )
    (tmp_path / "test_bad.toml").write_text("tuftfx = 1\nscene = 'dots.toml'\n[[step]]\nwait = 1")
    assert tuftfx("check dots.toml")[:2] == (0, "dots.toml: no problems\n")
    status, said, _ = tuftfx("check bad.toml test_bad.toml gone.pex dots.toml")
    places = [line.split(": ")[0] for line in said.splitlines()]
    assert places == ["bad.toml:10"] * 2 + ["bad.toml:15", "test_bad.toml", "gone.pex", "dots.toml"]
    assert (status, "did you mean 'speed'" in said) == (1, True)


def test_check_finds_our_files_in_a_folder_and_leaves_the_rest(tuftfx, tmp_path):
    ours = {
        "art/A.PEX": pex(PLAIN).encode("utf-16"),
        "art/b.plist": binary_plist(PLAIN),
        "art/cut.pex": pex(PLAIN)[:50],
        "unversioned.toml": "[entities.a]",
    }
    others = {
        "pyproject.toml": '[tool.poetry.dependencies]\ntuftfx = "^0.1"',
        "art/sheet.plist": binary_plist({"frames": {}}),
        ".git/a.toml": DOTS,
        "env/pyvenv.cfg": "",
        "env/lib/a.toml": DOTS,
    }
    for name, content in (ours | others).items():
        write(tmp_path / name, content)
    status, said, _ = tuftfx("check .")
    found = {Path(line.split(":")[0]): "no problems" in line for line in said.splitlines()}
    sound = {"art/A.PEX", "art/b.plist", "dots.toml"}
    assert (status, found) == (1, {Path(name): name in sound for name in (*ours, "dots.toml")})
    assert "it holds no scene" in tuftfx("check env")[2]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play fontain", "did you mean 'fountain'"),
        ("play dot.toml", "did you mean 'dots.toml'"),
        ("play dots.toml --record test_a.toml", "no display"),
        ("render dots.toml -o dots.toml", "dots.toml: the output must be a .png"),
        ("render dots.toml -o no/a.png", "there is no folder no"),
        ("render dots.toml -o a%d.gif", "must be .png files"),
        ("render dots.toml -o a.gif --sheet", "a sheet must be one .png"),
        ("render dots.toml -o a.gif --fps 60", "--fps"),
        ("render dots.toml -o a.png --seconds nan", "--seconds"),
        ("render dots.toml -o a.png --background blu", "did you mean 'blue'"),
        ("render dots.toml -o a.png --trim", "--background transparent"),
        ("render dots.toml -o a.gif --seconds 3600", "too much to hold"),
        ("render dots.toml -o a.png --columns 200", "pixels a side"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(line, message, tuftfx, tmp_path):
    status, _, errors = tuftfx(line)
    assert (status, errors.count("\n"), message in errors) == (1, 1, True), errors
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("dots.toml", DOTS)]


@pytest.mark.parametrize(
    "setting",
    [{"size": (0, 9)}, {"sky": "nope"}, {"upscale": 60}, {"camera": 3}, {"titel": ""}],
)
def test_a_bad_scene_setting_is_named(setting):
    with pytest.raises((TypeError, ValueError), match=next(iter(setting))):
        fx.Scene(fx.World(), **setting)
