"""The player: its controls, hot reload, recording and tuning, and then a real window."""

import contextlib
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pygame
import pytest
from PIL import Image, ImageGrab
from support import ROOT, unavailable
from support.scene_files import DOTS

import tuftfx as fx
from tuftfx.catalogue import demo_names
from tuftfx.editing.python_text import as_python
from tuftfx.player.panel import Panel
from tuftfx.player.playback import Playback
from tuftfx.player.tuning import Tuning
from tuftfx.testing.script import run_script


@pytest.fixture
def dots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dots.toml").write_text(DOTS)
    return tmp_path / "dots.toml"


def playing(source):
    return Playback(str(source), notify=print)


def red_of(playback):
    return playback.scene.world.get(playback.scene.entities["red"], fx.Emitter).effect


def test_pause_step_slow_motion_and_reset(dots):
    playback, times = playing(dots), []
    controls = ["step", "toggle_pause", "change_speed", "toggle_pause", "reset"]
    for control in controls:
        getattr(playback, control)()
        playback.update(0.2)
        times.append(round(playback.scene.world.time * 60))
    assert times == [1, 13, 16, 16, 0]


def test_the_debug_overlay_outlasts_a_reset_and_stays_out_of_a_recording(dots, tmp_path):
    dots.write_text(DOTS + "[entities.a]\nTransform = [70, 40]\nBoxDeflector = 20")
    playback = playing(dots)
    playback.toggle_debug()
    for restart in (playback.reset, playback.toggle_recording):
        restart()
        assert playback.scene.debug
    playback.close()
    assert run_script(tmp_path / "test_dots.toml").problems == []


def test_a_broken_edit_is_shown_while_the_last_good_scene_runs_on(dots):
    playback = playing(dots)
    first = playback.scene
    for edit, message in [
        (lambda: dots.write_text(DOTS.replace("speed", "sped")), "did you mean 'speed'"),
        (dots.unlink, "no such file"),
        (lambda: dots.write_text(DOTS.replace('"square" }', '"dot.png" }')), "dot.png"),
    ]:
        edit()
        before = first.world.time
        playback.update(0.2)
        playback.reset()
        assert (playback.scene, message in playback.problems[0]) == (first, True)
        assert first.world.time > before
    for side in (2, 30):  # the file that was missing, and then a change to it
        Image.new("RGB", (side, side)).save("dot.png")
        playback.update(0.2)
        assert (playback.problems, len(red_of(playback).look.texture.pixels)) == ([], side)
    last = playback.scene
    playback.update(0.2)
    assert playback.scene is last


def test_a_recording_replays_to_the_same_bits(dots, tmp_path):
    playback, event = playing("fountain"), pygame.event.Event
    playback.update(0.1)
    playback.toggle_recording()
    for seconds, *events in [
        (0.007, event(pygame.KEYDOWN, key=pygame.K_3), event(pygame.KEYUP, key=pygame.K_3)),
        (0.051, event(pygame.MOUSEMOTION, pos=(9, 9)), event(pygame.MOUSEMOTION, pos=(300, 200))),
        (0.02, *[event(pygame.MOUSEBUTTONDOWN, pos=(x, 250), button=1) for x in (320, 500)]),
        (0.1, event(pygame.MOUSEWHEEL, y=1), event(pygame.KEYDOWN, key=0x444)),
    ]:
        for each in events:
            playback.handle(each)
        playback.update(seconds)
    playback.scene.debug = True
    playback.recording.checkpoint()
    playback.handle(event(pygame.KEYDOWN, key=pygame.K_LEFT))
    playback.step()
    digest, path = playback.scene.world.digest(), tmp_path / "test_fountain.toml"
    playback.close()

    (tmp_path / "references" / "test_fountain" / "end.digest").write_text(digest)
    path.write_text(path.read_text() + "[[step]]\nexpect.digest = 'end'")
    outcome = run_script(path)
    assert (outcome.problems, outcome.met) == ([], 7)
    path.write_text(path.read_text().replace("[500, 250]", "[400, 250]"))
    assert {problem.place[-1] for problem in run_script(path).problems} == {"picture", "digest"}


def test_a_recording_finds_its_scene_from_another_folder(dots, tmp_path):
    (tmp_path / "tests").mkdir()
    playback = playing("dots.toml")
    playback.record(path := tmp_path / "tests" / "test_dots.toml")
    playback.update(0.1)
    playback.close()
    assert ('scene = "../dots.toml"' in path.read_text(), run_script(path).met) == (True, 2)


def test_tuning_reaches_an_effect_wherever_it_is_used():
    scene = fx.load_scene("fireworks")
    tuning = Tuning(scene)
    tuning.set("ember", ("size",), 9)
    tuning.set("ember", ("life", 1), 5)
    for shell in ("peony", "ring", "crackle"):
        ember = scene.effects[shell].on_death[1].effect.attached[0].effect
        assert (ember.size, ember.life, ember) == (9, (0.6, 5), scene.effects["ember"])
    with pytest.raises(ValueError, match="life"):
        tuning.set("ember", ("life", 0), 6)
    assert fx.load_scene("fireworks").effects["ember"].size == 4


def test_the_panel_drags_copies_and_saves(dots, capsys):
    playback, panel = playing(dots), Panel(print)

    def drag(label, by=0, cell=0.5):
        panel.image(playback.tuning, pygame.Rect(0, 0, 324, 900))
        labels = [row.label for row in playback.tuning.rows("red")]
        x, y = (
            label if isinstance(label, tuple) else (152 + 160 * cell, 50 + 21 * labels.index(label))
        )
        for kind, at in ((pygame.MOUSEBUTTONDOWN, x), (pygame.MOUSEMOTION, x + by)):
            assert panel.handle(pygame.event.Event(kind, pos=(at, y), button=1), playback.tuning)
        panel.handle(pygame.event.Event(pygame.MOUSEBUTTONUP, button=1), playback.tuning)

    drag("speed", 50)
    drag("size", -900)
    drag("color", 20, cell=0.3)
    drag("end_color")
    playback.reset()
    tuned = red_of(playback)
    assert (tuned.speed, tuned.size, tuned.color) == (134, 0, (255, 40, 0, 160))
    assert tuned.end_color == (255, 255, 255, 0)
    drag((80, 880))
    assert eval(capsys.readouterr().out.rpartition(")")[0] + ")").effect == tuned
    drag((220, 880))
    assert fx.load_effect(dots, name="red").effect == tuned
    assert dots.read_text().count("\n") == DOTS.count("\n")


def test_tuning_outlasts_a_reload_and_is_saved_among_outside_edits(dots):
    playback = playing(dots)
    for field, value in (("size", 20), ("speed", 5)):
        playback.tuning.set("red", ("effect", field), value)
    dots.write_text(edited := "# mine\n" + DOTS.replace("speed = 60", "speed = 70"))
    playback.update(0.2)
    assert (red_of(playback).size, red_of(playback).speed) == (20, 70)  # the newer of each
    playback.tuning.save_to_file()
    assert dots.read_text() == edited.replace("70, size = 10", "70, size = 20")
    dots.write_text(DOTS)
    playback.update(0.2)
    assert red_of(playback).size == 10


@pytest.mark.parametrize(
    "entity", ["", "[entities.a]\nEmitter = { effect = 'a', enabled = false }"]
)
def test_named_effects_are_tuned_in_their_file(dots, entity):
    dots.write_text(text := f"tuftfx = 1\n[effects]\na.size = 2\nb.use = 'a'\n{entity}")
    playback = playing(dots)
    playback.tuning.set("a", ("effect", "size"), 3)
    assert list(playback.tuning.tunables()) == ["a", "b"]
    assert playback.scene.world.get(1, fx.Emitter).effect.size == 3
    assert playback.scene.effects["b"].size == 3
    playback.tuning.save_to_file()
    assert dots.read_text() == text.replace("2", "3")


def test_the_panel_stays_on_its_tunable_while_entities_come_and_go(dots):
    playback, panel, bounds = playing(dots), Panel(print), pygame.Rect(0, 0, 324, 900)
    playback.tuning = Tuning(playback.scene)  # as for a demo, which has no file to save to
    playback.scene.world.add(fx.Gravity(5))
    for x, y in ((20, 20), (220, 880)):  # back to the last, and then save
        panel.image(playback.tuning, bounds)
        click = pygame.event.Event(pygame.MOUSEBUTTONDOWN, pos=(x, y), button=1)
        panel.handle(click, playback.tuning)
        playback.scene.world.add(fx.Emitter(fx.Effect(), fx.Rate(1)))
    assert fx.load_scene("3-Gravity.toml").world.get(3, fx.Gravity).force == 5


@pytest.mark.parametrize("name", demo_names())
def test_every_effect_of_a_demo_can_be_tuned_and_copied(name, dots):
    tuning = Tuning(fx.load_scene(name))
    titles = [title for title in tuning.tunables() if ": " not in title]
    for title in titles[:12]:
        row = next(row for row in tuning.rows(title) if row.label.startswith("weight"))
        tuning.set(title, row.key_path, 0.125)
        tunable = tuning.tunables()[title]
        source = as_python(tunable)
        assert "weight=0.125" in source
        copy = eval(source)
        assert getattr(copy, "effect", copy) == getattr(tunable, "effect", tunable)
        assert as_python(copy) == source
        assert len(source) < 10_000


def test_grass_and_interactors_are_tuned_and_saved_with_their_entities(dots, tmp_path):
    lawn = "GrassPatch = { roots = [[0, 0]], height = 10 }"
    dots.write_text(f"{DOTS}[entities.lawn]\nTransform = [50, 50]\n{lawn}\nGravity = 5")
    playback = playing(dots)
    tuning = playback.tuning
    assert list(tuning.tunables()) == ["red", "blue", "lawn: GrassPatch", "lawn: Gravity"]
    unset = {row.label: row for row in tuning.rows("lawn: GrassPatch") if row.is_unset}
    assert {"color", "width", "break_angle", "force"} <= unset.keys()
    assert {"seed", "density", "skin"}.isdisjoint(unset)
    for row in unset.values():
        tuning.set("lawn: GrassPatch", row.key_path, row.value)
    tuning.set("lawn: GrassPatch", ("height",), 30)
    tuning.set("lawn: Gravity", ("force",), 7)
    playback.reset()
    tuning.save("lawn: GrassPatch", tmp_path / "lawn.toml")
    for scene in (playback.scene, saved := fx.load_scene("lawn.toml")):
        np.testing.assert_allclose(scene.world.blades(3)[0, -1], (50, 20), atol=1e-3)
        assert scene.world.get(3, fx.Gravity).force == 7
    assert (saved.entities, saved.size) == ({"lawn": 3}, (100, 60))


def test_every_kind_of_tunable_has_rows_and_is_copied_as_python_that_runs(dots):
    tuning = Tuning(fx.load_scene(ROOT / "tests/kept/format-1/scene.toml"))
    for title, tunable in tuning.tunables().items():
        assert tuning.rows(title)
        source = as_python(tunable)
        assert as_python(eval(source)) == source


@pytest.fixture(scope="module")
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        unavailable("Xvfb and xdotool are not installed")
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-noreset",
        "-nolisten",
        "tcp",
        "-screen",
        "0",
        "1000x700x24",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


class WindowDriver:
    """Sends input to the `tuftfx` command's window, at the top left, and reads its pixels."""

    def __init__(self, display, player):
        self.display, self.player = display, player

    def do(self, line):
        environment = os.environ | {"DISPLAY": self.display}
        return subprocess.check_output(["xdotool", *line.split()], env=environment, text=True)

    def pixels(self, box):
        return np.asarray(ImageGrab.grab(box, xdisplay=self.display), int)

    def switch_renderer(self):
        """That makes the window again, and keys that are sent meanwhile would be lost."""
        old = self.do("getmouselocation")
        self.do("key F2")
        self.until(
            lambda: self.do("getmouselocation") != old and self.pixels((0, 0, 99, 26)).max() > 200
        )

    def until(self, condition, nudge=""):
        for _ in range(600):
            if condition():
                return
            assert self.player.poll() is None
            if nudge:
                self.do(nudge)
            time.sleep(0.1)
        pytest.fail("it never happened")


@contextlib.contextmanager
def in_a_window(display, *arguments):
    settings = {"DISPLAY": display, "SDL_VIDEODRIVER": "x11", "SDL_VIDEO_WINDOW_POS": "0,0"}
    command = [sys.executable, "-m", "tuftfx", *arguments]
    with subprocess.Popen(command, env=os.environ | settings) as player:
        try:
            yield WindowDriver(display, player)
            assert player.wait(60) == 0
        finally:
            player.kill()


def test_a_file_in_a_real_window(display, dots, gl, tmp_path):
    still = DOTS.replace("speed = 60", "speed = 0").replace("life = 9", "life = 999")
    dots.write_text(still)

    def shows(color, x, y):
        return lambda: np.abs(ui.pixels((x, y, x + 1, y + 1)) - color).max() < 3

    with in_a_window(display, "play", "dots.toml") as ui:
        ui.until(shows((172, 24, 12), 360, 46))
        window = ui.do("mousemove 400 60 getmouselocation").partition("window:")[2]
        ui.do(f"windowsize {window} 800 552")  # the picture is now eight times as large
        ui.until(shows((172, 24, 12), 80, 186))
        ui.switch_renderer()
        dots.write_text(still.replace("#ff0000a0", "yellow"))
        ui.until(shows((255, 255, 0), 80, 186))
        dots.write_text("broken")
        ui.until(shows((255, 107, 107), 100, 38))  # the banner's edge
        ui.until((tmp_path / "dots.png").exists, nudge="key F12")
        ui.switch_renderer()
        ui.do("key t")
        ui.until(shows((17, 20, 31), 503, 30))  # the panel
        ui.do("key Tab p period comma r Escape")
    with Image.open("dots.png") as screenshot:
        assert screenshot.getpixel((10, 20)) == (255, 255, 0)


def test_the_gallery_in_a_real_window(display, dots, tmp_path):
    with in_a_window(display) as ui:
        ui.until(lambda: ui.pixels((0, 0, 300, 70)).max() > 200)
        title = ui.pixels((0, 30, 120, 60))
        ui.do("mousemove 5 5 key" + " Right" * demo_names().index("fountain") + " Return")
        for x in (100, 860):
            jet = (x - 20, 466, x + 20, 506)
            moves = f"mousemove {x + 1} 526 mousemove {x} 526"
            ui.until(lambda jet=jet: ui.pixels(jet).min(axis=2).max() > 250, nudge=moves)
        ui.do("key F9 3 F9")
        ui.until((tmp_path / "test_fountain.toml").exists)
        ui.do("key Escape")
        ui.until(lambda: (ui.pixels((0, 30, 120, 60)) == title).all())  # a star is as bright
        ui.do("key Escape")
    assert run_script(tmp_path / "test_fountain.toml").met == 3
