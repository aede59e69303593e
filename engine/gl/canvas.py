"""The player's canvas in OpenGL: a framebuffer that takes worlds and Surfaces in any order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pygame

from tuftfx.components.base.surface_pixels import blitted_rgba, has_pixel_alpha
from tuftfx.gl.renderer import Renderer
from tuftfx.render.opengl import contexts
from tuftfx.render.opengl.api import GL, delete, generate
from tuftfx.render.opengl.pipeline import link
from tuftfx.world.backends import backend_name
from tuftfx.world.world import World

_BLIT_VERT = """#version 330 core
out vec2 uv;
void main() {
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1);
}"""
_BLIT_FRAG = """#version 330 core
uniform sampler2D image;
in vec2 uv;
out vec4 color;
void main() { color = texture(image, uv); }"""


def open_context(size: tuple[int, int], flags: int) -> None:
    """Make the display a GL 3.3 core context. Raises `pygame.error` if there can be none.

    While "gl" is the default back end it asks for 4.3, because NVIDIA's driver gives no more than
    is asked for, and a world in another context is read back for each draw.
    """
    pygame.display.init()
    for name, value in (
        (pygame.GL_CONTEXT_MAJOR_VERSION, 4 if backend_name(None) == "gl" else 3),
        (pygame.GL_CONTEXT_MINOR_VERSION, 3),
        (pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE),
        (pygame.GL_CONTEXT_FORWARD_COMPATIBLE_FLAG, 1),
    ):
        pygame.display.gl_set_attribute(name, value)
    pygame.display.set_mode(size, pygame.OPENGL | pygame.DOUBLEBUF | flags)


class GLCanvas:
    """A `CaptureCanvas` that draws with OpenGL, in the current context.

    It has a framebuffer of its own or, with `is_window`, draws into the window's. Unlike
    `Renderer`, it does not restore GL's state.
    """

    def __init__(self, size: tuple[int, int], *, is_window: bool = False) -> None:
        contexts.require_for_drawing()
        self.size, self._context, self._renderer = size, contexts.ContextId(), Renderer()
        self._program = link({GL.GL_VERTEX_SHADER: _BLIT_VERT, GL.GL_FRAGMENT_SHADER: _BLIT_FRAG})
        self._empty_vertex_array, self._blit_texture = (
            generate(GL.glGenVertexArrays),
            _new_texture(),
        )
        self._framebuffer = self._color_texture = 0
        if not is_window:
            self._framebuffer, self._color_texture = generate(GL.glGenFramebuffers), _new_texture()
            _upload_texture(size, GL.GL_RGB8, None)
            self._bind()
            GL.glFramebufferTexture2D(
                GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, GL.GL_TEXTURE_2D, self._color_texture, 0
            )
            if GL.glCheckFramebufferStatus(GL.GL_FRAMEBUFFER) != GL.GL_FRAMEBUFFER_COMPLETE:
                GL.glGetError()  # so that the host does not take this failure for its own
                self.close()
                raise ValueError(f"size: this GL driver cannot make a picture of {size} pixels")

    def fill(self, color: pygame.Color) -> None:
        self._bind()
        GL.glClearColor(*color.normalize())
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)

    def draw(self, world: World, **options: Any) -> None:
        self._bind()
        self._renderer.draw(world, **options)

    def blit(self, image: pygame.Surface, at: Sequence[float] = (0, 0)) -> None:
        area = image.get_rect(topleft=(int(at[0]), int(at[1])))
        if not area.colliderect((0, 0), self.size):
            return
        # pygame knows best how palettes, colour keys and both kinds of alpha combine.
        rgba = pygame.Surface(area.size, pygame.SRCALPHA, 32)
        rgba.blit(image, (0, 0))
        if image.get_masks()[3] and not has_pixel_alpha(image):  # its alpha bytes mean nothing
            pygame.surfarray.pixels_alpha(rgba)[:] = blitted_rgba(image)[..., 3].T
        self._bind()
        GL.glViewport(area.left, self.size[1] - area.bottom, *area.size)
        GL.glActiveTexture(GL.GL_TEXTURE0)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._blit_texture)
        _upload_texture(area.size, GL.GL_RGBA8, rgba.get_buffer().raw)
        GL.glUseProgram(self._program)
        GL.glBindVertexArray(self._empty_vertex_array)
        GL.glEnable(GL.GL_BLEND)
        GL.glBlendFuncSeparate(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA, GL.GL_ZERO, GL.GL_ONE)
        GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)

    def copy(self, source: "GLCanvas", area: pygame.Rect, *, crisp: bool = True) -> None:
        self._bind()
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, source._framebuffer)
        low, high = self.size[1] - area.bottom, self.size[1] - area.top
        GL.glBlitFramebuffer(
            0, 0, *source.size, area.left, low, area.right, high,
            GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST if crisp else GL.GL_LINEAR,
        )  # fmt: skip

    def read(self) -> pygame.Surface:
        self._bind()
        pixels = np.zeros((self.size[1], self.size[0], 4), np.uint8)
        GL.glReadPixels(0, 0, *self.size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels.ctypes)
        return pygame.image.frombytes(pixels[::-1, :, :3].tobytes(), self.size, "RGB")

    def close(self) -> None:
        if not self._context.is_current():  # in another, these numbers are someone else's
            return
        self._context.delete()
        self._renderer.close()
        GL.glDeleteProgram(self._program)
        delete(GL.glDeleteVertexArrays, self._empty_vertex_array)
        delete(GL.glDeleteTextures, self._blit_texture)
        delete(GL.glDeleteTextures, self._color_texture)
        delete(GL.glDeleteFramebuffers, self._framebuffer)

    def _bind(self) -> None:
        if not self._context.is_current():
            raise RuntimeError("the OpenGL context that this picture is drawn in is not current")
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glViewport(0, 0, *self.size)


def hidden_canvas(size: tuple[int, int]) -> GLCanvas:
    """Open a context that nothing shows, and return a canvas to draw on in it.

    The canvas has its own framebuffer, as a hidden window's pixels are undefined.
    """
    open_context(size, pygame.HIDDEN)
    return GLCanvas(size)


def _new_texture() -> int:
    """Make a 2D texture with no filtering, and leave it bound."""
    texture = generate(GL.glGenTextures)
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
    for name in (GL.GL_TEXTURE_MIN_FILTER, GL.GL_TEXTURE_MAG_FILTER):
        GL.glTexParameteri(GL.GL_TEXTURE_2D, name, GL.GL_NEAREST)
    return texture


def _upload_texture(size: tuple[int, int], storage: int, pixels: bytes | None) -> None:
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, storage, *size, 0, GL.GL_BGRA, GL.GL_UNSIGNED_BYTE, pixels)
