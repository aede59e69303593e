"""The fountain on each back end, beside a bare hand-written compute shader.

Drivers differ in which kind of memory they read faster, so the bare shader runs on each of two,
and the faster is the baseline. Each GL frame ends with glFinish, so that it is the GPU's time and
not only the driver's.
"""

import os

import numpy as np
from fountain import DRAG, DT, GRAVITY, LIFE, SPEED, SPREAD
from harness import Contender, measure, report, verdict

import tuftfx as fx

SIZE = (1280, 720)
WARM_UP_STEPS = 150

ON_BLOCKS = """
layout(std430, binding = 0) restrict buffer Motion { vec4 motion[]; };
layout(std430, binding = 1) restrict buffer Lives { vec2 lives[]; };
#define LOAD(i) vec4 body = motion[i]; vec2 life = lives[i]
#define STORE(i, body, life) motion[i] = body; lives[i] = life
"""
ON_IMAGES = """
layout(rgba32f, binding = 0) restrict uniform imageBuffer motion;
layout(rg32f, binding = 1) restrict uniform imageBuffer lives;
#define LOAD(i) vec4 body = imageLoad(motion, i); vec2 life = imageLoad(lives, i).xy
#define STORE(i, body, life) imageStore(motion, i, body); imageStore(lives, i, vec4(life, 0.0, 0.0))
"""

# The simplest possible fountain: a fixed number of slots, each born again where it died.
BARE = f"""
layout(local_size_x = 128) in;
layout(location = 0) uniform uint count;
layout(location = 1) uniform uint seed;

float random(uint x) {{
    x = (x ^ x >> 16) * 0x7FEB352Du;
    x = (x ^ x >> 15) * 0x846CA68Bu;
    return float((x ^ x >> 16) >> 8) / 16777216.0;
}}

void main() {{
    uint i = gl_GlobalInvocationID.x, key = seed + 3u * i;
    if (i >= count) return;
    LOAD(int(i));
    if (life.x >= life.y) {{
        float angle = radians({SPREAD}.0) * (2.0 * random(key) - 1.0);
        float speed = mix({SPEED[0]}.0, {SPEED[1]}.0, random(key + 1u));
        body = vec4(0.0, 0.0, speed * sin(angle), -speed * cos(angle));
        life = vec2(0.0, mix({LIFE[0]}.0, {LIFE[1]}.0, random(key + 2u)));
    }}
    body.zw = (body.zw + vec2(0.0, {GRAVITY * DT})) * {1 - DRAG * DT};
    STORE(int(i), vec4(body.xy + body.zw * {DT}, body.zw), vec2(life.x + {DT}, life.y));
}}"""


def open_window():
    from OpenGL import GL

    from tuftfx.gl.canvas import hidden_canvas
    from tuftfx.world.backends import by_default

    if not os.environ.get("DISPLAY") and os.name == "posix":
        os.environ.setdefault("SDL_VIDEODRIVER", "offscreen")
    with by_default("gl"):  # for a context that has compute shaders
        window = hidden_canvas(SIZE)
    print(f"\nGL renderer: {GL.glGetString(GL.GL_RENDERER).decode()}")
    return window


class BareShader:
    """The baseline: the fountain as one hand-written shader. `memory` is ON_BLOCKS or ON_IMAGES."""

    SLOTS_PER_BUFFER = 2**20

    def __init__(self, alive, memory):
        from OpenGL import GL

        from tuftfx.render.opengl.pipeline import link

        self.program = link({GL.GL_COMPUTE_SHADER: f"#version 430 core{memory}{BARE}"})
        self.gl, self.steps, self.on_images = GL, 0, memory is ON_IMAGES
        self.formats, self.pages = (GL.GL_RGBA32F, GL.GL_RG32F), []
        for first in range(0, alive, self.SLOTS_PER_BUFFER):
            count = min(self.SLOTS_PER_BUFFER, alive - first)
            buffers, textures = GL.glGenBuffers(2), GL.glGenTextures(2)
            for index, width in enumerate((4, 2)):
                zeros = np.zeros(count * width, np.float32)
                GL.glBindBuffer(GL.GL_COPY_WRITE_BUFFER, buffers[index])
                GL.glBufferData(GL.GL_COPY_WRITE_BUFFER, zeros.nbytes, zeros, GL.GL_DYNAMIC_COPY)
                GL.glBindTexture(GL.GL_TEXTURE_BUFFER, textures[index])
                GL.glTexBuffer(GL.GL_TEXTURE_BUFFER, self.formats[index], buffers[index])
            self.pages.append((count, buffers, textures))

    def step(self):
        gl = self.gl
        gl.glUseProgram(self.program)
        for count, buffers, textures in self.pages:
            self.steps += 1
            for index, layout in enumerate(self.formats):
                if self.on_images:
                    gl.glBindImageTexture(index, textures[index], 0, 0, 0, gl.GL_READ_WRITE, layout)
                else:
                    gl.glBindBufferBase(gl.GL_SHADER_STORAGE_BUFFER, index, buffers[index])
            gl.glUniform1ui(0, count)
            gl.glUniform1ui(1, self.steps * 0x9E3779B9 % 2**32)
            gl.glDispatchCompute(-(-count // 128), 1, 1)
        written = gl.GL_SHADER_STORAGE_BARRIER_BIT | gl.GL_SHADER_IMAGE_ACCESS_BARRIER_BIT
        gl.glMemoryBarrier(written | gl.GL_BUFFER_UPDATE_BARRIER_BIT)
        gl.glFinish()

    def alive(self):
        """How many slots have had a particle born in them."""
        gl, total = self.gl, 0
        for count, buffers, _ in self.pages:
            lives = np.zeros((count, 2), np.float32)
            gl.glBindBuffer(gl.GL_SHADER_STORAGE_BUFFER, buffers[1])
            gl.glGetBufferSubData(
                gl.GL_SHADER_STORAGE_BUFFER, 0, lives.nbytes, lives.view(np.uint8)
            )
            total += np.count_nonzero(lives[:, 0])
        return total


def fountain_on(backend, alive):
    world = fx.World(backend=backend)
    world.add(fx.Gravity(GRAVITY), fx.Atmosphere(DRAG))
    water = fx.Effect(life=LIFE, speed=SPEED, spread=SPREAD, look=fx.Point(blend="add"))
    transform = fx.Transform((SIZE[0] / 2, SIZE[1] / 2), toward=(0, -1))
    world.add(transform, fx.Emitter(water, fx.Rate(alive / np.mean(LIFE))))
    return world


def add_tracers(world):
    """A hundred ribbons that turn, slow down and send a message, all of which stay on the CPU."""
    tracer = fx.Effect(
        life=1, speed=(100, 300), spread=180, size=(2, 4), drag=1, weight=0.2, turn=90,
        color="gold", look=fx.Ribbon(), message="hit",
    )  # fmt: skip
    world.add(fx.Transform((SIZE[0] / 4, SIZE[1] / 2)), fx.Emitter(tracer, fx.Rate(100)))


def ours(backend, alive, draw=lambda world: None, add=lambda world: None):
    """A warmed-up fountain on one back end, as a contender."""
    from OpenGL import GL

    world = fountain_on(backend, alive)
    add(world)
    world.step(WARM_UP_STEPS)

    def frame():
        world.step()
        draw(world)
        GL.glFinish()

    return Contender(f'backend="{backend}"', frame, lambda: world.stats.alive)


def _compare(alive, frames):
    open_window()
    contenders = [ours("gl", alive), ours("cpu", alive)]
    for name, memory in (("storage blocks", ON_BLOCKS), ("images", ON_IMAGES)):
        bare = BareShader(alive, memory)
        contenders.append(Contender(f"bare shader on {name}", bare.step, bare.alive))
    measure(contenders, frames)
    report(f"Back ends: {alive:,} alive, one step", contenders, items=alive, work_name="alive")
    fastest = min(each.mean for each in contenders[2:])
    verdict("Cost over the faster bare shader", contenders[0].mean / fastest, 2, at_most=True)


def backends():
    """One step, with 100,000 particles and with a million."""
    _compare(100_000, 480)
    _compare(1_000_000, 96)


def backends_10m():
    """One step, with ten million particles."""
    _compare(10_000_000, 48)


def backends_mixed():
    """A fountain on the GPU, alone and beside a small effect on the CPU."""
    from tuftfx.gl import Renderer

    open_window()
    for alive, work, draw, frames in (
        (1_000_000, "one step", lambda world: None, 96),
        (100_000, "stepped and drawn", Renderer().draw, 12),
    ):
        alone, mixed = ours("gl", alive, draw), ours("gl", alive, draw, add_tracers)
        alone.name, mixed.name = "alone", "beside 100 ribbons"
        measure([alone, mixed], frames)
        report(f"{alive:,} on the GPU, {work}", [alone, mixed], items=alive, work_name="alive")
        verdict("Cost of the CPU's effect", mixed.mean / alone.mean, 1.1, at_most=True)


def backends_drawn(alive=5_000_000):
    """One step and one draw, against the time of a 60 Hz frame."""
    from tuftfx.gl import Renderer

    open_window()
    renderer = Renderer()
    contenders = [ours(backend, alive, renderer.draw) for backend in ("gl", "cpu")]
    measure(contenders, 60, may_cut=True)
    report(f"{alive:,} points, stepped and drawn", contenders, items=alive, work_name="alive")
    verdict("Time over 16 ms", contenders[0].mean / 0.016, 1, at_most=True)
