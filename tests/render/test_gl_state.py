"""The GL renderer as a guest in someone else's context."""

import subprocess
import sys

import numpy as np
import pytest
from support import FOREVER, lit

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
    assert np.array_equal(gl.read(), expected)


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


def test_calls_do_not_grow_with_particles_and_textures_are_uploaded_once(gl, opengl, monkeypatch):
    calls = []
    for name in ("glDrawArrays", "glDrawArraysInstanced", "glBufferData", "glTexBuffer"):
        real = getattr(opengl, name)
        monkeypatch.setattr(
            opengl, name, lambda *a, name=name, real=real: calls.append(name) or real(*a)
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


def test_without_a_context_it_says_so(gl):
    program = "import tuftfx as fx, tuftfx.gl; fx.gl.Renderer().draw(fx.World())"
    result = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=False
    )
    assert "RuntimeError: there is no current OpenGL context" in result.stderr
