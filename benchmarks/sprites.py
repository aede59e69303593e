"""20,000 sprites of 8 pixels, tinted and fading, on a 1280x720 picture.

Both sides draw the same particles from a world that keeps running. Only drawing is timed.
"""

import ctypes

import numpy as np
import pygame
from harness import Contender, measure, report, verdict

import tuftfx as fx

COUNT, SIDE, SIZE, SHADES = 20_000, 8, (1280, 720), 32
START, END = (255, 200, 80, 255), (255, 40, 0, 0)


def running_world(**extra):
    world = fx.World()
    effect = fx.Effect(life=(1, 2), jitter=20, size=SIDE, color=START, end_color=END, **extra)
    area = pygame.Rect((0, 0), SIZE).inflate(-60, -60)
    world.add(fx.Emitter(effect, fx.Rate(COUNT / 1.5), shape=area))
    world.prewarm(3)
    return world


def white_dot():
    """Our own soft dot, as a Surface."""
    world, dot = fx.World(), pygame.Surface((SIDE, SIDE), pygame.SRCALPHA)
    world.burst(fx.Effect(size=SIDE), 1, at=(SIDE / 2, SIDE / 2))
    world.draw(dot)
    return dot


def tinted(image, t):
    """A copy of an image, in the particles' colour at the fraction `t` of their life."""
    image = image.copy()
    image.fill(pygame.Color(START).lerp(END, t), special_flags=pygame.BLEND_RGBA_MULT)
    return image


def lit_pixels(surface):
    return np.count_nonzero(pygame.surfarray.array3d(surface).max(axis=2) > 16)


class Frames:
    """Gives each contender a cleared picture, and the particles' arrays, before each frame."""

    def __init__(self, world):
        self.world, self.surface = world, pygame.Surface(SIZE, depth=32)

    def prepare(self):
        self.world.step()
        particles = self.world.particles()
        self.position, self.rotation = particles.position, particles.rotation
        self.life_fraction = particles.age / particles.life
        self.clear()

    def clear(self):
        self.surface.fill(0)

    def picture(self):
        return self.surface

    def contender(self, name, draw):
        def work():
            self.clear()
            draw()
            return lit_pixels(self.picture())

        return Contender(name, draw, work, self.prepare)


def sprites():
    """Upright sprites on a Surface, beside `fblits` of images that are already tinted."""
    frames, dot = Frames(running_world()), white_dot()
    images = np.array([tinted(dot, (shade + 0.5) / SHADES) for shade in range(SHADES)], object)

    def fblits():
        x, y = (frames.position - (SIDE - 1) / 2).astype(np.int32).T.tolist()
        indices = np.minimum((frames.life_fraction * SHADES).astype(np.intp), SHADES - 1)
        shades = images[indices].tolist()
        frames.surface.fblits(zip(shades, zip(x, y, strict=False), strict=False))

    contenders = [
        frames.contender("tuftfx", lambda: frames.world.draw(frames.surface)),
        frames.contender("fblits of pre-tinted images", fblits),
    ]
    measure(contenders, 240)
    report(
        "Sprites: onto a Surface", contenders, items=COUNT, work_name="pixels lit", tolerance=0.05
    )
    verdict("Faster than fblits", contenders[1].mean / contenders[0].mean, 4)


def turned_sprites():
    """Spinning sprites on a Surface, beside `rotozoom`."""
    frames, dot = Frames(running_world(rotation=(0, 360), spin=90)), white_dot()
    start, end = pygame.Color(START), pygame.Color(END)

    def rotozoom():
        columns = (
            frames.position.tolist(),
            frames.rotation.tolist(),
            frames.life_fraction.clip(0, 1).tolist(),
        )
        for position, angle, t in zip(*columns, strict=True):
            image = pygame.transform.rotozoom(dot, -angle, 1)
            image.fill(start.lerp(end, t), special_flags=pygame.BLEND_RGBA_MULT)
            frames.surface.blit(image, image.get_rect(center=position))

    contenders = [
        frames.contender("tuftfx", lambda: frames.world.draw(frames.surface)),
        frames.contender("rotozoom, tint and blit", rotozoom),
    ]
    measure(contenders, 36)
    report("Turned sprites", contenders, items=COUNT, work_name="pixels lit", tolerance=0.08)
    verdict("Faster than rotozoom", contenders[1].mean / contenders[0].mean, 10)


BARE_VERTEX = f"""#version 330 core
layout(location = 0) in vec2 center;
layout(location = 1) in vec4 color;
out vec2 uv;
out vec4 tint;
void main() {{
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    tint = color;
    vec2 pixel = center + (uv - 0.5) * {SIDE}.0;
    gl_Position = vec4((pixel / vec2{SIZE} * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}}"""
BARE_FRAGMENT = """#version 330 core
in vec2 uv;
in vec4 tint;
uniform sampler2D image;
out vec4 pixel;
void main() { pixel = texture(image, uv) * tint; }"""


def gl_sprites():
    """Upright sprites in OpenGL, beside one hand-written instanced call."""
    from OpenGL import GL
    from OpenGL.GL import shaders

    from tuftfx.gl import Renderer
    from tuftfx.gl.canvas import hidden_canvas

    try:
        window = hidden_canvas(SIZE)
    except pygame.error as error:
        print(f"\nGL sprites: skipped, because there is no OpenGL 3.3 here ({error})")
        return

    class GLFrames(Frames):
        def clear(self):
            """The bare call's buffer is filled here too, so that only the call is timed."""
            particles = self.world.particles()
            rows = np.hstack([particles.position, particles.color / 255])
            GL.glBufferData(GL.GL_ARRAY_BUFFER, rows, GL.GL_STREAM_DRAW)
            GL.glClear(GL.GL_COLOR_BUFFER_BIT)
            GL.glFinish()

        def picture(self):
            return window.read()

    GL.glBindVertexArray(GL.glGenVertexArrays(1))
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, GL.glGenBuffers(1))
    for location, (count, offset) in enumerate(((2, 0), (4, 8))):
        GL.glEnableVertexAttribArray(location)
        GL.glVertexAttribPointer(location, count, GL.GL_FLOAT, False, 24, ctypes.c_void_p(offset))
        GL.glVertexAttribDivisor(location, 1)
    stages = ((BARE_VERTEX, GL.GL_VERTEX_SHADER), (BARE_FRAGMENT, GL.GL_FRAGMENT_SHADER))
    GL.glUseProgram(shaders.compileProgram(*(shaders.compileShader(*stage) for stage in stages)))
    GL.glBindTexture(GL.GL_TEXTURE_2D, GL.glGenTextures(1))
    dot, rgba = pygame.image.tobytes(white_dot(), "RGBA"), GL.GL_RGBA
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, rgba, SIDE, SIDE, 0, rgba, GL.GL_UNSIGNED_BYTE, dot)
    GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
    GL.glEnable(GL.GL_BLEND)
    GL.glBlendFunc(GL.GL_SRC_ALPHA, GL.GL_ONE_MINUS_SRC_ALPHA)
    frames, renderer = GLFrames(running_world()), Renderer()

    def draw():
        renderer.draw(frames.world)
        GL.glFinish()

    def bare():
        GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, len(frames.position))
        GL.glFinish()

    contenders = [
        frames.contender("tuftfx", draw),
        frames.contender("one bare instanced call", bare),
    ]
    measure(contenders, 60)
    title = f"GL sprites: on {GL.glGetString(GL.GL_RENDERER).decode()}"
    report(title, contenders, items=COUNT, work_name="pixels lit", tolerance=0.08)
    verdict("Cost beside the bare call", contenders[0].mean / contenders[1].mean, 1.3, at_most=True)
