"""A pygame window with a GL context, and pixels to and from it, for tests and benchmarks."""

import numpy as np
import pygame
from OpenGL import GL

from tuftfx.gl.canvas import open_context


class Window:
    """Makes the display a GL 3.3 core context. Raises `pygame.error` if there can be none.

    A hidden window's own pixels are undefined, so that one draws into a framebuffer instead.
    """

    def __init__(self, size: tuple[int, int], *, hidden: bool = False) -> None:
        open_context(size, pygame.HIDDEN if hidden else 0)
        self.size = size
        self._source, self._source_texture = self._framebuffer()
        self._target = self._framebuffer()[0] if hidden else 0
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._target)
        GL.glViewport(0, 0, *size)

    def paste(self, surface: pygame.Surface, top: int = 0) -> None:
        """Copy a Surface to the left edge of the picture, with no blending."""
        width, height = surface.get_size()
        pixels = pygame.image.tobytes(surface, "RGBX")
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._source_texture)
        GL.glTexSubImage2D(
            GL.GL_TEXTURE_2D, 0, 0, 0, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels
        )
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._source)
        upper = self.size[1] - top
        GL.glBlitFramebuffer(
            0,
            0,
            width,
            height,
            0,
            upper,
            width,
            upper - height,
            GL.GL_COLOR_BUFFER_BIT,
            GL.GL_NEAREST,
        )
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._target)

    def read(self) -> pygame.Surface:
        pixels = np.zeros((self.size[1], self.size[0], 4), np.uint8)
        GL.glReadPixels(0, 0, *self.size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels)
        return pygame.image.frombytes(pixels[::-1, :, :3].tobytes(), self.size, "RGB")

    def _framebuffer(self) -> tuple[int, int]:
        framebuffer, texture = int(GL.glGenFramebuffers(1)), int(GL.glGenTextures(1))
        GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
        GL.glTexImage2D(
            GL.GL_TEXTURE_2D, 0, GL.GL_RGB8, *self.size, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, None
        )
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
        GL.glFramebufferTexture2D(
            GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, GL.GL_TEXTURE_2D, texture, 0
        )
        return framebuffer, texture
