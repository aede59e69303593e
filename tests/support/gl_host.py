"""A game with a GL context of its own, for the renderer to draw into."""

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
