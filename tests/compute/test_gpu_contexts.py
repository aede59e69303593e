"""How the GL back end finds, loses and lacks a context. Each case needs a process of its own."""

import sys

import pygame
import pytest
from support.gpu import RUNS_ALL, device, strict_device  # noqa: F401
from support.scene_files import DOTS
from support.windows import real_display, run_program, x_display  # noqa: F401

pytestmark = pytest.mark.usefixtures("device")


def run(program, **environment):
    return run_program(f"import pygame, pytest, tuftfx as fx\n{program}", **environment)


CONTEXTS = """
import tuftfx.gl
from tuftfx.compute.device import hidden_context as hidden
world = fx.World(backend="gl")
world.burst(fx.Effect(life=9, velocity=(60, 0), size=4), 1)
def x_after(steps):
    world.step(steps)
    return round(float(world.particles().position[0, 0]))
assert x_after(2) == 2 and pygame.display.get_surface() is None

screen = pygame.display.set_mode((32, 32))
world.draw(screen)
assert screen.get_at((2, 0)).r > 100
sdl, our_id = hidden._sdl(), world._backend.device_pool.device._hidden._id
sdl.SDL_PushEvent(hidden._Event(0x200, 0, our_id + 1, 14))  # the window's close button
assert pygame.event.get(pygame.QUIT)

pygame.display.set_mode((32, 32), pygame.OPENGL)
world.step(2)
tuftfx.gl.Renderer().draw(world)
assert world._backend.device_pool.device.is_current() and x_after(2) == 6

snapshot = world.snapshot()
world.step()
pygame.display.quit()
pygame.display.set_mode((32, 32), pygame.OPENGL)
with pytest.raises(RuntimeError, match="context is not current"):
    world.step()
world.restore(snapshot)
assert x_after(2) == 8
"""


def test_it_makes_a_hidden_context_and_moves_to_the_one_that_draws_it():
    run(CONTEXTS)


WINDOW_SYSTEMS = [("egl", "glx"), ("glx", "glx"), ("egl", "egl"), ("glx", "egl")]
if sys.platform == "win32":
    WINDOW_SYSTEMS = [("wgl", "wgl")]


@pytest.mark.parametrize(("ours", "theirs"), WINDOW_SYSTEMS if RUNS_ALL else WINDOW_SYSTEMS[:1])
def test_it_never_touches_a_context_of_the_games_own(ours, theirs, real_display):  # noqa: F811
    options = "backend='egl'" if theirs == "egl" else ""
    driver = {"SDL_VIDEODRIVER": {"egl": "offscreen", "glx": "x11", "wgl": "windows"}[ours]}
    run(f"from support.foreign_contexts import play; play({options})", **real_display | driver)


LOADING_THREAD = """
import sys
from concurrent.futures import ThreadPoolExecutor
from support.foreign_contexts import moving_world, x_after
def load():
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(moving_world).result()

pygame.display.init()
first = load()
if sys.platform == "win32":
    with pytest.raises(RuntimeError, match="on Windows with the thread that made it"):
        first.step()
else:
    assert x_after(first, 1) == 3

on_the_main_thread = moving_world()
assert x_after(load(), 1) == x_after(on_the_main_thread, 1) == 3
"""


def test_a_world_outlives_a_loading_thread_unless_on_windows_that_made_the_context():
    run(LOADING_THREAD)


LOST = """
from tuftfx.gl.canvas import hidden_canvas
hidden_canvas((32, 32))
world = fx.World(backend="gl")
entity = world.add(fx.GrassPatch([(50, 100)], height=20), fx.SpringPoints([(100, 100)]))
world.burst(fx.Effect(life=9, look=fx.Ribbon(), on_birth=fx.Child(fx.Effect(life=9))), 1)
world.step(3)

ribbons = fx.World(backend="gl")  # all that it had on the GPU has died or been removed
springs = ribbons.add(fx.SpringPoints([(100, 100)]))
ribbons.burst(fx.Effect(life=9, look=fx.Ribbon()), 2)
ribbons.burst(fx.Effect(life=0.02), 1)
ribbons.step(4)
ribbons.remove(springs)

pygame.display.quit()
hidden_canvas((32, 32))
ribbons.add(fx.SpringPoints([(100, 100)]))
ribbons.step()
assert (ribbons.stats.on_cpu, ribbons.stats.on_gpu) == (2, 0)
ribbons.clear()
assert not ribbons._sim.effects.entries
world.clear()
world.step()
assert world.stats.alive == 0
assert world.blades(entity)[0, -1].tolist() == [50, 80]
assert world.points(entity).tolist() == [[100, 100]]
"""


def test_only_what_was_on_the_gpu_is_lost_with_its_context():
    run(LOST)


SURFACE_WINDOW = """
pygame.display.set_mode((32, 32), pygame.SCALED)  # which SDL shows through a GL context of its own
world = fx.World(backend="gl")
world.burst(fx.Effect(life=9), 5)
world.step(2)
pygame.display.set_mode((48, 32), pygame.SCALED)
world.step()
assert len(world.particles()) == 5
"""


def test_a_surface_window_can_be_made_again(real_display):  # noqa: F811
    run(SURFACE_WINDOW, **real_display)


PLAYER_WINDOW = """
from tuftfx.player.play import Player
from tuftfx.player.window import PlayerWindow
from tuftfx.world import backends
with backends.by_default("gl"):
    player = Player({path!r})
    world, player._window = player.playback.scene.world, PlayerWindow("gl", (800, 200))
    # Mesa gives its latest version whatever is asked for, but NVIDIA's driver does not.
    assert pygame.display.gl_get_attribute(pygame.GL_CONTEXT_MAJOR_VERSION) == 4
    for renderer in ("gl", "surface"):
        assert player._window.renderer == renderer
        player._frame(0.1), player._frame(0.1)
        assert world.stats.on_gpu == world.stats.born > 0
        player._handle(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_F2))
"""


def test_the_players_window_can_be_made_again(real_display, tmp_path):  # noqa: F811
    (path := tmp_path / "dots.toml").write_text(DOTS)
    run(PLAYER_WINDOW.format(path=str(path)), **real_display)


@pytest.mark.skipif(pygame.version.vernum < (2, 5, 4), reason="pygame-ce crashes: see docs/gpu.md")
def test_the_players_window_can_follow_a_surface_window(real_display, tmp_path):  # noqa: F811
    (path := tmp_path / "dots.toml").write_text(DOTS)
    program = SURFACE_WINDOW + "pygame.display.quit()" + PLAYER_WINDOW
    run(program.format(path=str(path)), **real_display)


WITHOUT = """
import moderngl
def is_refused():
    with pytest.raises(RuntimeError, match='"gl" needs OpenGL 4.3.*backend="cpu"'):
        fx.World(backend="gl")
is_refused()
with moderngl.create_context(standalone=True, backend="egl") as host:
    buffer = host.buffer(b"mine")
    is_refused()
    assert buffer.read() == b"mine"
pygame.display.set_mode((32, 32), pygame.OPENGL)
is_refused()
pygame.display.flip()
"""


def test_without_opengl_4_3_it_says_so():
    from OpenGL import GL

    if b"Mesa" not in GL.glGetString(GL.GL_VERSION):
        pytest.skip("only Mesa can be told to be older")
    run(WITHOUT, MESA_GL_VERSION_OVERRIDE="4.1")


COMMANDS = """
from tuftfx import cli
from tuftfx.compute.draw.indirect_draw import IndirectDraw
from tuftfx.scenes import galaxy
draws, draw, galaxy.USUAL_STARS = [], IndirectDraw.__call__, 2000
IndirectDraw.__call__ = lambda *arguments: draws.append(1) or draw(*arguments)
assert cli.main(["render", "galaxy", "--backend", "gl", "-o", {path!r}]) == 0 and draws
"""


def test_the_command_line_takes_a_back_end(tmp_path):
    run(COMMANDS.format(path=str(tmp_path / "out.png")))
    assert (tmp_path / "out.png").exists()
