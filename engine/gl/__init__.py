"""Drawing with OpenGL 3.3. PyOpenGL is imported only when this package is."""

from tuftfx.gl.renderer import Renderer

__all__ = ["Renderer"]
