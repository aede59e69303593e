"""Draws a world's batches with OpenGL, into whichever context is current."""

import weakref
from collections import defaultdict, deque

import numpy as np

from tuftfx.components.base import checks
from tuftfx.components.base.errors import named
from tuftfx.components.looks import BLEND_FACTORS
from tuftfx.render.atlas import Atlas
from tuftfx.render.cameras import CameraLike, MatrixCamera
from tuftfx.render.geometry.batch_builder import BatchBuilder
from tuftfx.render.geometry.batches import QUADS, VERTICES
from tuftfx.render.geometry.draw_plan import Layers
from tuftfx.render.opengl import contexts, state
from tuftfx.render.opengl.api import GL, delete, generate
from tuftfx.render.opengl.buffers import allocate
from tuftfx.render.opengl.pipeline import DrawPipeline
from tuftfx.render.opengl.undo import Undo, with_undo
from tuftfx.world.internals import build_for_gl
from tuftfx.world.world import World

_FACTORS = list(BLEND_FACTORS.values())
_MAX_CONTEXTS = 8  # nothing says when a context has gone, so the oldest is forgotten


class Renderer:
    """Draws worlds with OpenGL 3.3, into whichever context is current."""

    def __init__(self) -> None:
        self._resources: deque[_ContextResources] = deque(maxlen=_MAX_CONTEXTS)

    def draw(
        self,
        world: World,
        *,
        camera: CameraLike | None = None,
        layer: Layers | None = None,
        debug: bool = False,
        depth_test: bool | None = None,
    ) -> None:
        """Draw into the current framebuffer and viewport, and leave GL's state as it was.

        `depth_test` hides what lies behind the depth buffer's contents, which are not changed.
        It is on by default for a 3D world with a `MatrixCamera`. The other arguments are those
        of `World.draw`. A framebuffer with alpha is left premultiplied.
        """
        if not isinstance(world, World):
            raise TypeError(f"world: must be a World, not {world!r}")
        if named("depth_test", checks.optional(checks.flag), depth_test) is None:
            depth_test = world.dims == 3 and isinstance(camera, MatrixCamera)
        contexts.require_for_drawing()
        _, _, width, height = state.get_integers(GL.GL_VIEWPORT)
        builder = build_for_gl(world, (width, height), camera, layer, debug)
        resources = self._current_resources()
        if resources is None:  # even with nothing to draw, so that no later frame compiles
            self._resources.appendleft(resources := _ContextResources())
        if builder.device_draws or len(builder.batches):
            with_undo(resources.draw, builder, (width, height), bool(depth_test))

    def close(self) -> None:
        """Delete the GL objects that it has in the current context. It can be used again."""
        if resources := self._current_resources():
            self._resources.remove(resources)
            resources.delete()

    def _current_resources(self) -> "_ContextResources | None":
        return next((each for each in self._resources if each.context.is_current()), None)


class _AtlasTexture:
    """One world's atlas in a context, as a buffer texture."""

    def __init__(self) -> None:
        self._buffer, self._texture = generate(GL.glGenBuffers), generate(GL.glGenTextures)
        self._length = self._writes = 0

    def bind(self, atlas: Atlas) -> None:
        """Bind the texture, and upload the texels that have been added since it was last bound."""
        GL.glBindTexture(GL.GL_TEXTURE_BUFFER, self._texture)
        if self._writes == atlas.writes:
            return
        texels, runs = atlas.texels.rows, atlas.written_since(self._writes)
        GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffer)
        if runs is None or any(run.stop > self._length for run in runs):
            runs = [slice(0, atlas.texels.used)]
            self._allocate(atlas.texels.used)
        for run in runs:
            part = texels[run].view(np.uint8)
            GL.glBufferSubData(
                GL.GL_ARRAY_BUFFER, run.start * texels.itemsize, len(part), part.ctypes
            )
        self._writes = atlas.writes

    def _allocate(self, needed: int) -> None:
        """Empty the bound buffer, and give it room for more texels than are `needed` now."""
        limit = state.get_integer(GL.GL_MAX_TEXTURE_BUFFER_SIZE)
        if needed > limit:
            raise ValueError("texture: the textures in use are more than this GL driver holds")
        length = min(needed * 3 // 2, limit)
        self._length = self._writes = 0  # so if this is cut short, all is sent again
        allocate(GL.GL_ARRAY_BUFFER, 4 * length, GL.GL_DYNAMIC_DRAW)
        GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, GL.GL_RGBA8, self._buffer)
        self._length = length

    def delete(self) -> None:
        delete(GL.glDeleteTextures, self._texture)
        delete(GL.glDeleteBuffers, self._buffer)


class _ContextResources:
    """The pipelines and the textures that a renderer keeps in one context."""

    def __init__(self) -> None:
        self.context, self._state_guard = contexts.ContextId(), state.StateGuard()
        self._textures: dict[weakref.ref[Atlas], _AtlasTexture] = defaultdict(_AtlasTexture)
        self._quads = DrawPipeline(QUADS), DrawPipeline(QUADS, only_masks=True)
        self._pipelines = {QUADS: self._quads[0], VERTICES: DrawPipeline(VERTICES)}

    def draw(
        self, undo: Undo, builder: BatchBuilder, size: tuple[int, int], depth_test: bool
    ) -> None:
        sign = builder.depth_sign
        comparison = GL.GL_LEQUAL if sign > 0 else GL.GL_GEQUAL
        self._pipelines[QUADS] = self._quads[builder.has_only_masks]
        self._state_guard.prepare(undo, comparison if depth_test else None)
        for gone in [atlas for atlas in self._textures if atlas() is None]:  # of closed worlds
            self._textures.pop(gone).delete()
        texture = self._textures[weakref.ref(builder.atlas)]
        texture.bind(builder.atlas)
        for kind, rows in ((QUADS, builder.writer.quads), (VERTICES, builder.writer.vertices)):
            pipeline, count = self._pipelines[kind], builder.counts[kind]
            pipeline.set_uniforms(size, sign)
            if count:
                pipeline.buffer.upload(rows[:count])

        def select_with_atlas(kind: int, blend: int) -> DrawPipeline:
            texture.bind(builder.atlas)  # compute shaders use the same texture unit
            return self._select(kind, blend)

        if builder.device_draws:
            builder.draw_on_device(select_with_atlas)
        for kind, blend, first, count in builder.batches.tolist():
            self._select(kind, blend).draw(first, count)

    def _select(self, kind: int, blend: int) -> DrawPipeline:
        """Set a blend, and return the pipeline for a kind of primitive."""
        source, destination = _FACTORS[blend >> 4], _FACTORS[blend & 15]
        self._state_guard.blend(source, destination, GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
        return self._pipelines[kind]

    def delete(self) -> None:
        for pipeline in (*self._quads, self._pipelines[VERTICES]):
            pipeline.delete()
        for texture in self._textures.values():
            texture.delete()
        self.context.delete()
