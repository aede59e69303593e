"""Drawing into games' own contexts, beside moderngl."""

import numpy as np
import pygame
import pytest
from pyglm import glm
from support import FOREVER, PICTURE, SQUARE, lit
from support.gl_host import VIEW, Host
from support.pictures import one
from support.windows import run_program

import tuftfx as fx


@pytest.fixture
def host(gl):
    from OpenGL import GL

    from tuftfx.render.opengl import state

    framebuffer = state.get_integer(GL.GL_DRAW_FRAMEBUFFER_BINDING)
    yield Host()
    GL.glDisable(GL.GL_DEPTH_TEST)
    GL.glDisable(GL.GL_SCISSOR_TEST)
    GL.glDepthFunc(GL.GL_LESS)
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
    GL.glViewport(0, 0, *PICTURE)


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize(
    "lens", [lambda *z: glm.perspective(1.0, 4 / 3, *z), lambda *z: glm.ortho(-8, 8, -6, 6, *z)]
)
def test_the_hosts_wall_hides_only_what_is_behind_it(gl, host, lens, is_reversed):
    projection = lens(50, 1) if is_reversed else lens(1, 50)
    world = one((0, 2, -1), dims=3, size=2, color="red")
    world.burst(FOREVER.replace(size=2, color="blue", look=SQUARE), 1, at=(0, -2, 1))
    host.draw(projection, is_reversed)
    wall, depths = host.read(), host.depths()
    gl.renderer.draw(world, camera=fx.MatrixCamera(VIEW, projection))
    assert lit(host.read()[..., :1])[0] == 64
    assert lit(host.read()[..., 2:])[0] < 58
    assert host.depths() == depths
    assert np.array_equal(host.read(1), wall)

    host.draw(projection, is_reversed)
    assert np.array_equal(host.read(), wall)
    gl.renderer.draw(world, camera=fx.MatrixCamera(VIEW, projection), depth_test=False)
    assert lit(host.read()[..., :1])[0] < 58
    assert host.gl.error == "GL_NO_ERROR"


@pytest.mark.parametrize("look", [fx.Line(), fx.OrientedSprite("square"), fx.Ribbon(length=0.1)])
def test_a_streak_is_cut_where_it_enters_the_wall(gl, host, look):
    projection = glm.ortho(-8, 8, -6, 6, 1, 50)
    world = one((-7, 0, 3), (360, 0, -360), steps=1, dims=3, size=0.3, color="red", look=look)
    host.draw(projection)
    gl.renderer.draw(world, camera=fx.MatrixCamera(VIEW, projection))
    left, _, width, _ = lit(host.read()[..., :1])
    assert left < 16
    assert abs(left + width - 32) <= 1


def test_an_error_that_the_host_has_not_read_is_not_ours(gl, host):
    host.draw(glm.mat4())
    host.gl.enable_direct(12345)
    gl.renderer.draw(one(size=4, color="red"))
    assert host.gl.error == "GL_INVALID_ENUM"
    assert lit(host.read()[..., :1]) == (62, 46, 4, 4)


REMADE = """
import pygame, pytest, tuftfx.gl
from tuftfx.gl.canvas import hidden_canvas
from pyglm import glm
from support import PICTURE, lit
from support.gl_host import Host
from support.pictures import one
renderer, world = tuftfx.gl.Renderer(), one(size=4, color="red")
canvas = hidden_canvas(PICTURE)
for others in (0, 12, 3):
    pygame.display.quit()
    renderer.close()
    pygame.display.set_mode(PICTURE, pygame.OPENGL)
    hosts = [Host() for _ in range(others + 1)]  # their objects take the numbers that ours had
    with pytest.raises(RuntimeError, match="not current"):
        canvas.read()
    canvas.close()
    hosts[0].draw(glm.mat4())
    renderer.draw(world)
    assert lit(hosts[0].read()[..., :1]) == (62, 46, 4, 4)
    for host in hosts:
        host.draw(glm.ortho(-8, 8, -6, 6, 1, 50))
        assert lit(host.read()) == (0, 0, 64, 96) and host.gl.error == "GL_NO_ERROR"
"""


def test_it_survives_a_context_that_is_made_again(gl):
    run_program(REMADE)


TEMPLE = """
import numpy as np, pygame, temple
from OpenGL import GL
games, make, pictures = [], temple.Temple, []
temple.Temple = lambda gl: games.append(make(gl)) or games[0]
temple.SIZE = (240, 150)
pygame.time.Clock = lambda: type("Clock", (), {"tick": lambda self, rate: 50})()
pygame.key.get_pressed = lambda: type("Keys", (), {"__getitem__": lambda _, key: key in held})()
held = {pygame.K_RIGHT, pygame.K_UP}
def flip():
    pixels = GL.glReadPixels(0, 0, 240, 150, GL.GL_RGB, GL.GL_UNSIGNED_BYTE)
    pictures.append(np.frombuffer(pixels, np.uint8).reshape(-1, 3))
    game, frame = games[0], len(pictures)
    if frame == 4:
        held.remove(pygame.K_UP)
    if game.fires[0].enabled:
        held.clear()
    if frame == 35:
        flames = [((p[:, 0] > 240) & (p[:, 2] < 150)).sum() for p in pictures]
        assert pygame.display.get_caption()[0].startswith("2 of 6") and flames[-1] > flames[0] > 0
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_SPACE))
    if frame == 36:
        assert any(game.shaker.offset)
        pygame.event.post(pygame.event.Event(pygame.QUIT))
pygame.display.flip = flip
temple.main()
"""


def test_the_temple_example_can_be_played(gl):
    run_program(TEMPLE)


def test_the_canvas_shows_an_opaque_surface_that_has_an_alpha_mask(gl):
    as_on_macos = pygame.Surface((4, 4), 0, 32, (0xFF0000, 0xFF00, 0xFF, 0xFF000000))
    pygame.surfarray.pixels2d(as_on_macos)[:] = 0x00FF0000
    gl.clear("navy")
    gl.window.blit(as_on_macos, (8, 8))
    assert (gl.read()[8:12, 8:12] == (255, 0, 0)).all()
