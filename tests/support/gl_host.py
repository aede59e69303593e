"""A game with a GL context of its own, for the renderer to draw into."""

import contextlib

import moderngl
import numpy as np
from pyglm import glm

from support import PICTURE

VIEW = glm.translate((0, 0, -10))
WALL = """#version 330 core
uniform mat4 camera;
void main() {
    gl_Position = camera * vec4(-20 * (gl_VertexID & 1), 40 * (gl_VertexID >> 1) - 20, 0, 1);
}"""
GREEN = (
    "#version 330 core\nout vec4 pixel[2]; void main() { pixel[0] = pixel[1] = vec4(0,.2,0,1); }"
)


class Host:
    """A moderngl game with two colour buffers, whose one wall covers x < 0 at z = 0."""

    def __init__(self):
        moderngl.init_context()
        gl = self.gl = moderngl.get_context()
        colors = [gl.renderbuffer(PICTURE), gl.renderbuffer(PICTURE)]
        self.target = gl.framebuffer(colors, gl.depth_renderbuffer(PICTURE))
        self.wall = gl.vertex_array(gl.program(vertex_shader=WALL, fragment_shader=GREEN), [])

    def draw(self, projection, is_reversed=False):
        self.target.use()
        self.target.clear(depth=0.0 if is_reversed else 1.0)
        self.gl.enable(moderngl.DEPTH_TEST)
        self.gl.depth_func = ">" if is_reversed else "<"
        self.wall.program["camera"].write((projection * VIEW).to_bytes())
        self.wall.render(moderngl.TRIANGLE_STRIP, vertices=4)

    def read(self, attachment=0):
        pixels = np.frombuffer(self.target.read(attachment=attachment), np.uint8)
        return pixels.reshape(PICTURE[1], PICTURE[0], 3)[::-1].astype(int)

    def depths(self):
        return self.target.read(components=1, attachment=-1, dtype="f4")


def gl_state():
    """All of the current context's state that tuftfx changes for a while."""
    from OpenGL import GL

    from tuftfx.render.opengl import state

    single = """
        CURRENT_PROGRAM ACTIVE_TEXTURE TEXTURE_BINDING_BUFFER VERTEX_ARRAY_BINDING
        ARRAY_BUFFER_BINDING COPY_READ_BUFFER_BINDING COPY_WRITE_BUFFER_BINDING
        SHADER_STORAGE_BUFFER_BINDING DRAW_INDIRECT_BUFFER_BINDING BLEND BLEND_SRC_RGB
        BLEND_DST_ALPHA BLEND_EQUATION_RGB COLOR_WRITEMASK CULL_FACE DITHER DEPTH_TEST DEPTH_FUNC
        POLYGON_MODE CLIP_ORIGIN
    """
    found = {name: state.get_integers(getattr(GL, f"GL_{name}")) for name in single.split()}
    for name in ("SHADER_STORAGE_BUFFER_BINDING", "IMAGE_BINDING_NAME"):
        for index in range(8):
            found[name, index] = state.get_indexed(getattr(GL, f"GL_{name}"), index)
    return found


@contextlib.contextmanager
def unusual_bindings():
    """Bind a buffer of the host's wherever tuftfx binds its own, and check that it stays intact."""
    from OpenGL import GL

    buffer, content = int(GL.glGenBuffers(1)), bytes(range(256))
    for target in (
        GL.GL_ARRAY_BUFFER, GL.GL_COPY_READ_BUFFER, GL.GL_COPY_WRITE_BUFFER,
        GL.GL_DRAW_INDIRECT_BUFFER,
    ):  # fmt: skip
        GL.glBindBuffer(target, buffer)
    GL.glBufferData(GL.GL_ARRAY_BUFFER, content, GL.GL_STATIC_DRAW)
    for index in range(3):
        GL.glBindBufferBase(GL.GL_SHADER_STORAGE_BUFFER, index, buffer)
    GL.glActiveTexture(GL.GL_TEXTURE5)
    GL.glEnable(GL.GL_CULL_FACE)
    try:
        yield
        assert bytes(GL.glGetBufferSubData(GL.GL_ARRAY_BUFFER, 0, len(content))) == content
    finally:
        GL.glDisable(GL.GL_CULL_FACE)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        GL.glDeleteBuffers(1, [buffer])
