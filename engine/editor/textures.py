"""Shows pygame Surfaces in ImGui."""

import pygame
from imgui_bundle import imgui

from tuftfx.render.opengl.api import GL, delete, generate


class SurfaceTexture:
    """A GL texture that holds a copy of a Surface. Give `ref` to ImGui, and `close` it after."""

    def __init__(self) -> None:
        self._name = generate(GL.glGenTextures)
        self.ref = imgui.ImTextureRef(self._name)

    def upload(self, image: pygame.Surface, *, crisp: bool = False) -> None:
        """Copy an image. With `crisp`, its pixels stay square when it is enlarged."""
        has_alpha = bool(image.get_flags() & pygame.SRCALPHA)
        is_bgra = image.get_bitsize() == 32 and image.get_masks()[:3] == (0xFF0000, 0xFF00, 0xFF)
        if is_bgra and image.get_pitch() == 4 * image.get_width():
            pixels = image.get_buffer().raw
        else:
            pixels = pygame.image.tobytes(image, "BGRA")
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._name)
        for name, value in (
            (GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST if crisp else GL.GL_LINEAR),
            (GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST if crisp else GL.GL_LINEAR),
            (GL.GL_TEXTURE_WRAP_S, GL.GL_CLAMP_TO_EDGE),
            (GL.GL_TEXTURE_WRAP_T, GL.GL_CLAMP_TO_EDGE),
        ):
            GL.glTexParameteri(GL.GL_TEXTURE_2D, name, value)
        GL.glTexImage2D(
            GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8 if has_alpha else GL.GL_RGB8, *image.get_size(), 0,
            GL.GL_BGRA, GL.GL_UNSIGNED_BYTE, pixels,
        )  # fmt: skip

    def close(self) -> None:
        delete(GL.glDeleteTextures, self._name)
