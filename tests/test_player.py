"""The command line, the demos, and the player in a real window."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pygame
import pytest
from PIL import Image, ImageGrab
from support import pixels_of, unavailable

import tuftfx as fx
from tuftfx.catalogue import demo_names, find_demo
from tuftfx.scenes import fireworks, forces, fountain, springs


def tuftfx(*arguments, folder):
    command = [sys.executable, "-m", "tuftfx", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def key(code):
    return pygame.event.Event(pygame.KEYDOWN, key=code)


def mouse(kind, at, button=pygame.BUTTON_LEFT):
    return pygame.event.Event(kind, pos=at, button=button)


def run(demo, frames):
    for _ in range(frames):
        demo.update(1 / 60)
    surface = pygame.Surface(demo.size, depth=32)
    demo.world.draw(surface, camera=demo.camera, debug=demo.debug)
    return pixels_of(surface)


def test_list_names_and_describes_each_demo(tmp_path):
    listed = tuftfx("list", folder=tmp_path).stdout
    assert {"fireworks", "forces", "fountain", "springs"} <= set(demo_names())
    assert all(f"{name:12}{find_demo(name).__doc__}" in listed for name in demo_names())


def test_render_gives_the_same_picture_with_either_renderer(tmp_path, gl):
    for renderer in ("surface", "gl"):
        result = tuftfx(
            "render",
            "fountain",
            "-o",
            f"{renderer}.png",
            "--seconds",
            "1",
            "--renderer",
            renderer,
            folder=tmp_path,
        )
        assert result.returncode == 0, result.stderr
    on_surface, on_gl = (
        np.asarray(Image.open(tmp_path / f"{n}.png"), int) for n in ("surface", "gl")
    )
    assert (on_surface.max(axis=2) > 150).sum() > 5000
    assert (np.abs(on_surface - on_gl) > 8).mean() < 1e-4


def test_without_a_display_play_says_so_and_overwrites_nothing(tmp_path):
    (tmp_path / "fountain.png").write_text("mine")
    result = tuftfx("play", "fountain", folder=tmp_path)
    assert (result.returncode, "no display" in result.stdout) == (0, True)
    assert (tmp_path / "fountain.png").read_text() == "mine"
    with Image.open(tmp_path / "fountain-2.png") as picture:
        assert picture.size == fx.Scene.size


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("play fontain", "did you mean 'fountain'"),
        ("render fountain -o a.gif", "a.gif: the output must be a .png"),
        ("render fountain -o no/a.png", "there is no folder no"),
        ("render fountain -o a.png --seconds nan", "--seconds"),
    ],
)
def test_mistakes_get_one_line(arguments, message, tmp_path):
    result = tuftfx(*arguments.split(), folder=tmp_path)
    assert (result.returncode, result.stderr.count("\n"), message in result.stderr) == (1, 1, True)


def test_the_fountain_follows_the_mouse_and_has_five_modes():
    demo, looks = fountain.Fountain(), []
    demo.handle(mouse(pygame.MOUSEMOTION, (200, 300)))
    for code in range(pygame.K_1, pygame.K_6):
        demo.handle(key(code))
        demo.world.clear()
        assert run(demo, 30).any(axis=2).sum() > 1500
        looks.append(type(demo.jet.effect.look))
    assert looks == [fx.Point, fx.Line, fx.Sprite, fx.OrientedSprite, fx.RadialSprite]
    np.testing.assert_allclose(demo.world.particles().position[-1], (200, 300), atol=12)


@pytest.mark.parametrize("shell", range(1, len(fireworks.SHELLS) + 1))
def test_each_firework_bursts_where_it_was_clicked(shell):
    demo = fireworks.Fireworks()
    for event in (
        key(pygame.K_a),
        key(pygame.K_0 + shell),
        mouse(pygame.MOUSEBUTTONDOWN, (300, 200)),
    ):
        demo.handle(event)
    assert run(demo, 115)[100:300, 200:400].max(axis=2).mean() > 2
    np.testing.assert_allclose(demo.world.particles(fireworks.FLASH).position, [(300, 200)], atol=3)


def test_every_force_can_be_placed_dragged_and_deleted():
    demo, kinds = forces.Forces(), set()
    demo.handle(key(pygame.K_c))
    for row, make in enumerate(forces.TOOLS.values()):
        demo.handle(
            mouse(pygame.MOUSEBUTTONDOWN, (50, forces.PALETTE_TOP + row * forces.ROW_HEIGHT + 9))
        )
        demo.handle(mouse(pygame.MOUSEBUTTONDOWN, (400, 300)))
        demo.handle(mouse(pygame.MOUSEMOTION, (220, 160)))
        demo.handle(mouse(pygame.MOUSEBUTTONUP, (220, 160)))
        run(demo, 4)
        (entity,) = demo.placed
        kinds.add(type(demo.world.get(entity, type(make()))).__name__)
        assert demo.world.get(entity, fx.Transform).position == (220, 160)
        demo.handle(mouse(pygame.MOUSEBUTTONDOWN, (225, 165), pygame.BUTTON_RIGHT))
        assert entity not in demo.world
    forceful = (
        "tuftfx.components.interactors",
        "tuftfx.components.deflectors",
        "tuftfx.components.tiles",
    )
    assert kinds == {name for name in fx.__all__ if getattr(fx, name).__module__ in forceful}


@pytest.mark.parametrize("attracts", [False, True])
def test_the_cursor_repels_or_attracts_the_springs(attracts):
    demo = springs.Springs()
    demo.handle(mouse(pygame.MOUSEMOTION, (485, 305)))
    if attracts:
        demo.handle(mouse(pygame.MOUSEBUTTONDOWN, (485, 305)))
    run(demo, 200)
    near, at_rest = (
        (np.hypot(*(p - (485, 305)).T) < 50).sum() for p in (demo.world.points(1), demo.net.points)
    )
    assert near > 2 * at_rest if attracts else near < at_rest / 2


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
        "960x600x24",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.mark.parametrize("renderer", ["surface", "gl"])
def test_the_player_in_a_real_window(renderer, display, request, tmp_path):
    if renderer == "gl":
        request.getfixturevalue("gl")
    environment = os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}

    def xdotool(*arguments):
        subprocess.run(["xdotool", *arguments], env=environment, check=True)

    def wait_for_jet(x):
        for nudge in range(300):
            xdotool("mousemove", str(x + nudge % 2), "500")
            if np.asarray(ImageGrab.grab((x - 20, 440, x + 20, 480), xdisplay=display)).max() > 240:
                return
            assert player.poll() is None
            time.sleep(0.2)
        pytest.fail(f"the fountain never reached x = {x}")

    command = [sys.executable, "-m", "tuftfx", "play", "fountain", "--renderer", renderer]
    with subprocess.Popen(command, env=environment, cwd=tmp_path) as player:
        try:
            wait_for_jet(100)
            wait_for_jet(860)
            xdotool("key", "3", "Tab", "r", "Escape")
            assert player.wait(60) == 0
        finally:
            player.kill()
