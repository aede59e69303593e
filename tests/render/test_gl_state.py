"""The GL renderer as a guest in someone else's context."""

import numpy as np
import pytest
from support import FOREVER, lit
from support.windows import run_program

import tuftfx as fx


@pytest.fixture
def opengl(gl):
    from OpenGL import GL

    return GL


def scene(count=40):
    world = fx.World()
    for look in (fx.Sprite("smoke"), fx.Sprite(blend="add"), fx.Ribbon(blend="screen")):
        world.burst(
            FOREVER.replace(jitter=300, size=12, color="#ff8040c0", look=look), count, at=(64, 48)
        )
    world.step(8)
    return world


def test_unusual_state_neither_spoils_the_picture_nor_is_changed(gl, opengl):
    from tuftfx.gl import Renderer
    from tuftfx.render.opengl import state

    GL = opengl  # noqa: N806
    expected = gl(scene(), "navy")
    switches = [GL.GL_CULL_FACE, GL.GL_DEPTH_TEST, GL.GL_STENCIL_TEST, GL.GL_RASTERIZER_DISCARD,
                GL.GL_COLOR_LOGIC_OP, GL.GL_CLIP_DISTANCE0, GL.GL_FRAMEBUFFER_SRGB]  # fmt: skip
    watched = [
        *switches,
        GL.GL_BLEND,
        GL.GL_BLEND_SRC_RGB,
        GL.GL_BLEND_DST_ALPHA,
        GL.GL_BLEND_EQUATION_RGB,
        GL.GL_COLOR_WRITEMASK,
        GL.GL_POLYGON_MODE,
        GL.GL_ACTIVE_TEXTURE,
        GL.GL_CURRENT_PROGRAM,
        GL.GL_ARRAY_BUFFER_BINDING,
        GL.GL_VERTEX_ARRAY_BINDING,
        GL.GL_UNPACK_ROW_LENGTH,
        GL.GL_VIEWPORT,
        GL.GL_TEXTURE_BINDING_2D,
        GL.GL_TEXTURE_BINDING_BUFFER,
        GL.GL_DRAW_FRAMEBUFFER_BINDING,
    ]
    gl.clear("navy")
    for name in switches:
        GL.glEnable(name)
    GL.glCullFace(GL.GL_FRONT_AND_BACK)
    GL.glBlendFunc(GL.GL_ZERO, GL.GL_DST_COLOR)
    GL.glBlendEquation(GL.GL_FUNC_REVERSE_SUBTRACT)
    GL.glColorMask(False, True, False, True)
    GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_LINE)
    GL.glPixelStorei(GL.GL_UNPACK_ROW_LENGTH, 3)
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, GL.glGenBuffers(1))
    GL.glBindVertexArray(GL.glGenVertexArrays(1))
    GL.glActiveTexture(GL.GL_TEXTURE5)
    try:
        before, renderer = [state.get_integers(name) for name in watched], Renderer()
        renderer.draw(scene())
        renderer.close()
        assert [state.get_integers(name) for name in watched] == before
    finally:
        for name in switches:
            GL.glDisable(name)
        GL.glColorMask(True, True, True, True)
        GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_FILL)
        GL.glPixelStorei(GL.GL_UNPACK_ROW_LENGTH, 0)
        GL.glBlendEquation(GL.GL_FUNC_ADD)
    assert np.array_equal(gl.read(), expected)


@pytest.mark.parametrize("depth_mode", ["GL_NEGATIVE_ONE_TO_ONE", "GL_ZERO_TO_ONE"])
def test_clip_control_neither_changes_the_picture_nor_is_changed(gl, opengl, depth_mode):
    from tuftfx.render.opengl import state

    GL = opengl  # noqa: N806
    world = fx.World(dims=3)
    world.burst(FOREVER.replace(jitter=9, size=0.5, look=fx.Sprite("star")), 20, at=(1, 2, 0))
    world.step(8)
    camera, mode = fx.Camera3D(near=5, far=5000), getattr(GL, depth_mode)  # either side of depth 0
    expected = gl(world, camera=camera)
    GL.glClipControl(GL.GL_UPPER_LEFT, mode)
    try:
        found = gl(world, camera=camera)
        assert state.get_integer(GL.GL_CLIP_ORIGIN) == GL.GL_UPPER_LEFT
        assert state.get_integer(GL.GL_CLIP_DEPTH_MODE) == mode
    finally:
        GL.glClipControl(GL.GL_LOWER_LEFT, GL.GL_NEGATIVE_ONE_TO_ONE)
    assert not np.array_equal(expected, expected[::-1])
    assert np.array_equal(found, expected)


def test_it_draws_within_the_viewport(gl, opengl):
    world = fx.World()
    world.burst(FOREVER.replace(size=4, look=fx.Sprite("square")), 1, at=(10, 10))
    gl.clear()
    opengl.glViewport(64, 0, 64, 48)
    try:
        gl.renderer.draw(world)
    finally:
        opengl.glViewport(0, 0, 128, 96)
    assert lit(gl.read()) == (72, 56, 4, 4)


def test_calls_do_not_grow_with_particles_and_textures_are_uploaded_once(gl, monkeypatch):
    from tuftfx.render.opengl.api import GL

    calls = []
    for name in ("glDrawArrays", "glDrawArraysInstanced", "glBufferData", "glTexBuffer"):
        real = getattr(GL, name)
        monkeypatch.setattr(
            GL, name, lambda *a, name=name, real=real: calls.append(name) or real(*a)
        )
    for count in (10, 2000):
        world = scene(count)
        gl(world)
        assert calls.count("glTexBuffer") == 1
        calls.clear()
        gl(world)
        assert sorted(calls) == [
            "glBufferData",
            "glBufferData",
            "glDrawArrays",
            "glDrawArraysInstanced",
        ]


TOO_OLD = """
import pygame, pytest, tuftfx as fx, tuftfx.gl
with pytest.raises(RuntimeError, match="there is no current OpenGL context"):
    fx.gl.Renderer().draw(fx.World())
pygame.display.set_mode((32, 32), pygame.OPENGL)
with pytest.raises(RuntimeError, match="context is 2.1.*GL_CONTEXT_PROFILE_CORE"):
    fx.gl.Renderer().draw(fx.World())
"""


def test_without_a_context_or_with_an_old_one_it_gives_the_remedy(gl, opengl):
    if b"Mesa" not in opengl.glGetString(opengl.GL_VERSION):
        pytest.skip("only Mesa can be told to be older")
    run_program(TOO_OLD, MESA_GL_VERSION_OVERRIDE="2.1")
