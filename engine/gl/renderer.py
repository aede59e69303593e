"""The OpenGL renderer."""

import re
import weakref
from dataclasses import dataclass

import numpy as np
from OpenGL import GL, error

from tuftfx.components.looks import BLEND_FACTORS
from tuftfx.gl import state
from tuftfx.gl.pipeline import Pipeline
from tuftfx.render.atlas import Atlas
from tuftfx.render.batches import QUAD, QUADS, VERTEX, VERTICES
from tuftfx.render.camera import CameraLike
from tuftfx.world import World

_FACTORS = list(BLEND_FACTORS.values())


@dataclass
class _Upload:
    atlas: weakref.ref[Atlas]
    buffer: int
    texture: int
    revision: int = -1


class Renderer:
    """Draws worlds with OpenGL 3.3, into whichever context is current at its first draw."""

    def __init__(self) -> None:
        self._pipelines: dict[int, Pipeline] = {}
        self._uploads: list[_Upload] = []
        self._switches: dict[object, bool] = {}

    def draw(
        self,
        world: World,
        *,
        camera: CameraLike | None = None,
        layer: str | int | None = None,
        debug: bool = False,
    ) -> None:
        """Draw into the current framebuffer and viewport, and leave GL's state as it was.

        The arguments are those of `World.draw`. A framebuffer with alpha is left premultiplied.
        """
        if not isinstance(world, World):
            raise TypeError(f"world: must be a World, not {world!r}")
        if self._pipelines and not GL.glIsProgram(self._pipelines[QUADS].program):
            self._pipelines, self._uploads = {}, []  # they went with their context
        if not self._pipelines:
            _require_context()
            self._switches = state.switches_of_this_context()
        _, _, width, height = state.integers(GL.GL_VIEWPORT)
        painter = world._paint((width, height), camera, layer, debug)
        if not len(painter.batches):
            return
        with state.borrowed(self._switches):
            self._pipelines = self._pipelines or _make_pipelines()
            self._bind(painter.atlas)
            for kind, rows in ((QUADS, painter.quads), (VERTICES, painter.vertices)):
                if painter.counts[kind]:
                    self._pipelines[kind].upload(rows[: painter.counts[kind]], (width, height))
            for kind, blend, first, count in painter.batches.tolist():
                source, destination = _FACTORS[blend >> 4], _FACTORS[blend & 15]
                GL.glBlendFuncSeparate(source, destination, GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
                self._pipelines[kind].draw(first, count)

    def close(self) -> None:
        """Delete its GL objects, with their context current. It can be used again afterwards."""
        for pipeline in self._pipelines.values():
            pipeline.delete()
        for upload in self._uploads:
            _delete(upload)
        self._pipelines, self._uploads = {}, []

    def _bind(self, atlas: Atlas) -> None:
        for upload in [upload for upload in self._uploads if upload.atlas() is None]:
            self._uploads.remove(upload)
            _delete(upload)
        found = next((upload for upload in self._uploads if upload.atlas() is atlas), None)
        if found is None:
            found = _Upload(weakref.ref(atlas), int(GL.glGenBuffers(1)), int(GL.glGenTextures(1)))
            self._uploads.append(found)
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, found.texture)
        if found.revision != atlas.revision:
            texels = atlas.texels.rows[: atlas.texels.used]
            if len(texels) > state.integer(GL.GL_MAX_TEXTURE_BUFFER_SIZE):
                raise ValueError("texture: the textures in use are more than this GL driver holds")
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, found.buffer)
            GL.glBufferData(
                GL.GL_ARRAY_BUFFER, texels.nbytes, texels.view(np.uint8), GL.GL_STATIC_DRAW
            )
            GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, GL.GL_RGBA8, found.buffer)
            found.revision = atlas.revision


def _make_pipelines() -> dict[int, Pipeline]:
    return {
        QUADS: Pipeline("quad.vert", QUAD, [("x", 2), ("ux", 4), ("depth", 1)], instanced=True),
        VERTICES: Pipeline("triangle.vert", VERTEX, [("x", 3), ("along", 3)], instanced=False),
    }


def _delete(upload: _Upload) -> None:
    GL.glDeleteTextures([upload.texture])
    GL.glDeleteBuffers(1, [upload.buffer])


def _require_context() -> None:
    try:
        version = (GL.glGetString(GL.GL_VERSION) or b"").decode()
    except error.Error:
        version = ""
    if not version:
        raise RuntimeError("there is no current OpenGL context: open a window with pygame.OPENGL")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < (3, 3):
        raise RuntimeError(f"tuftfx needs OpenGL 3.3, but this context is {version}")
