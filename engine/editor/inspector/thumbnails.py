"""Keeps a small GL copy of each texture that the inspector is showing."""

import pygame
from imgui_bundle import imgui

from tuftfx.components.texture import Texture
from tuftfx.editor.textures import SurfaceTexture

_MAX_SIDE = 512
_PIXEL_ART_SIDE = 128


class Thumbnails:
    """Uploads a texture when it is first asked for, and frees it after a frame without it."""

    def __init__(self) -> None:
        self._copies: dict[Texture, SurfaceTexture] = {}
        self._used: set[Texture] = set()

    def ref(self, texture: Texture) -> imgui.ImTextureRef:
        """The texture, as ImGui takes it."""
        self._used.add(texture)
        if texture not in self._copies:
            height, width = texture.pixels.shape[:2]
            image = pygame.image.frombytes(texture.pixels.tobytes(), (width, height), "RGBA")
            if (share := _MAX_SIDE / max(width, height)) < 1:
                size = max(width * share, 1), max(height * share, 1)
                image = pygame.transform.smoothscale(image, size)
            copy = self._copies[texture] = SurfaceTexture()
            copy.upload(image, crisp=bool(texture.path) and min(width, height) <= _PIXEL_ART_SIDE)
        return self._copies[texture].ref

    def free_unused(self) -> None:
        """Call this once a frame, before any `ref`."""
        for texture in self._copies.keys() - self._used:
            self._copies.pop(texture).close()
        self._used.clear()

    def close(self) -> None:
        self._used.clear()
        self.free_unused()
