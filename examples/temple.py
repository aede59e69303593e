"""Light the six braziers: a 3D game with its own geometry and camera, on moderngl and PyGLM.

    pip install moderngl pyglm
    python temple.py

Arrows or WASD fly the wisp. Space sends out a shock wave, which blows out fires nearby.
"""

import math
import sys

import moderngl
import numpy as np
import pygame
from pyglm import glm

import tuftfx as fx
import tuftfx.gl

SIZE, NIGHT = (960, 600), (0.02, 0.025, 0.06)
VERTEX_SHADER = """#version 330 core
uniform mat4 camera;
in vec3 corner, center, size;
out vec3 position;
void main() { position = center + corner * size; gl_Position = camera * vec4(position, 1); }
"""
FRAGMENT_SHADER = f"""#version 330 core
uniform vec3 lamps[7], glows[7];
in vec3 position;
out vec4 pixel;
void main() {{
    vec3 normal = normalize(cross(dFdx(position), dFdy(position)));
    vec3 light = vec3(0.07, 0.09, 0.17) * (1.1 + dot(normal, vec3(0.5, 0.6, 0.3)));
    for (int i = 0; i < 7; i++) {{
        vec3 ray = lamps[i] - position;
        light += glows[i] * max(dot(normal, normalize(ray)), 0.05) / (1 + 0.35 * dot(ray, ray));
    }}
    vec3 joint = abs(fract(position * 0.8 + 0.13) - 0.5) + abs(normal);
    light *= mix(0.6, 1.0, smoothstep(0.0, 0.03, min(joint.x, min(joint.y, joint.z))));
    pixel = vec4(mix(1 - exp(-light), vec3{NIGHT}, smoothstep(8.0, 15.0, length(position.xz))), 1);
}}
"""

flame = fx.Effect(
    life=(0.5, 1), speed=(0.6, 1.3), spread=12, size=fx.Curve(0.7, 0.8, 0.45, 0.1), weight=-0.25,
    color=fx.Gradient("#ffc06000", "#ff781e70", "#e8381060", "#90100000"), rotation=(0, 360),
    look=fx.Sprite("smoke", blend="add"), deflectors=(),
)  # fmt: skip
sparks = fx.Effect(
    life=(0.8, 2), speed=(2, 8), spread=55, size=0.06, end_size=0.02, bounce=0.45,
    color="#ffe9a8", end_color="#ff400000", look=fx.OrientedSprite(blend="add", stretch=2),
)  # fmt: skip
halo = fx.Effect(
    life=0.25, size=0.9, end_size=0.3, color="#70d8ff50", end_color="#3060ff00", weight=0,
    look=fx.Sprite(blend="add"), deflectors=(),
)  # fmt: skip
motes = halo.replace(life=(0.6, 1.6), size=(0.05, 0.16), end_size=0, jitter=0.6, color="#b0f0ff")
wave = sparks.replace(speed=(9, 11), yaw=180, pitch=4, color="#b0f0ff", end_color="#3060ff00")
rain = fx.Effect(
    life=2, velocity=(1, -11, 0), size=0.025, color="#9db8ff70", weight=0, contact="die",
    look=fx.OrientedSprite(stretch=2.5),
    on_hit=fx.Child(fx.Effect(life=0.25, speed=1.3, spread=60, size=0.05, color="#9db8ff90"), 2),
)  # fmt: skip


def ring(radius, offset):
    """Six points on a circle on the ground, turned by `offset` times the gap between them."""
    angles = (math.tau * (nth + offset) / 6 for nth in range(6))
    return [glm.vec3(radius * math.cos(angle), 0, radius * math.sin(angle)) for angle in angles]


class Temple:
    """The game: it draws its stones with moderngl, and then a tuftfx world among them."""

    def __init__(self, gl):
        self.gl, self.renderer = gl, tuftfx.gl.Renderer()
        self.braziers, self.pillars = ring(6.5, 0), ring(4.2, 0.5)
        self.wisp, self.velocity = glm.vec3(0, 1.2, 1.5), glm.vec3()
        self.shaker = fx.Camera2D()  # only for its shake, which moves our own view

        blocks = [((0, -0.5, 0), (40, 1, 40)), ((0, 0.1, 0), (2.6, 0.2, 2.6))]
        for x, _, z in self.pillars:
            blocks += [((x, 1.6, z), (0.7, 3.2, 0.7)), ((x, 3.3, z), (1.1, 0.25, 1.1))]
        for x, _, z in self.braziers:
            blocks += [((x, 0.35, z), (0.4, 0.7, 0.4)), ((x, 0.8, z), (0.9, 0.2, 0.9))]
        self.stones = self.make_stones(blocks)

        world = self.world = fx.World(dims=3)
        world.add(fx.Gravity(-9.8))
        for center, size in blocks:
            world.add(fx.Transform(center), fx.BoxDeflector(size, friction=0.2))
        clouds = fx.Emitter(rain, fx.Rate(900), shape=fx.BoxShape((24, 0.1, 20)))
        world.add(fx.Transform((0, 10, 0)), clouds)
        self.body = fx.Transform(tuple(self.wisp))
        world.add(self.body, fx.Emitter(halo, fx.Rate(70), space="local"))
        world.add(self.body, fx.Emitter(motes, fx.Rate(40), fx.PerDistance(25)))
        bowl = fx.DiscShape(0.3)
        self.fires = [fx.Emitter(flame, fx.Rate(110), shape=bowl) for _ in self.braziers]
        for nth, ((x, _, z), fire) in enumerate(zip(self.braziers, self.fires, strict=True)):
            fire.enabled = nth == 4
            world.add(fx.Transform((x, 0.95, z), toward=(0, 1, 0)), fire)
        world.prewarm(2)

    def make_stones(self, blocks):
        """A vertex array that draws a cube for each (center, size)."""
        corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2
        sides = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
        cube = corners[np.array(sides)[:, [0, 1, 2, 0, 2, 3]]]
        program = self.gl.program(vertex_shader=VERTEX_SHADER, fragment_shader=FRAGMENT_SHADER)
        layout = [
            (self.gl.buffer(cube.astype("f4")), "3f", "corner"),
            (self.gl.buffer(np.array(blocks, "f4")), "3f 3f/i", "center", "size"),
        ]
        stones = self.gl.vertex_array(program, layout)
        stones.instances = len(blocks)
        return stones

    def update(self, seconds, steer):
        self.velocity += (steer * 7 - self.velocity) * min(5 * seconds, 1)
        self.wisp = glm.clamp(self.wisp + self.velocity * seconds, -9, 9)
        for pillar in self.pillars:
            away = (self.wisp - pillar) * glm.vec3(1, 0, 1)
            if 0 < glm.length(away) < 0.8:
                self.wisp += glm.normalize(away) * 0.8 - away
        self.body.position = tuple(self.wisp)
        for brazier, fire in zip(self.braziers, self.fires, strict=True):
            if not fire.enabled and glm.distance(brazier.xz, self.wisp.xz) < 0.9:
                self.light(brazier, fire)
        self.shaker.update(seconds)
        self.world.update(seconds)

    def light(self, brazier, fire):
        fire.enabled = True
        self.world.burst(sparks, 250, at=(brazier.x, 1.1, brazier.z), toward=(0, 1, 0))
        self.shaker.shake(0.15)
        if all(fire.enabled for fire in self.fires):
            self.world.burst(sparks, 4000, at=(0, 0.4, 0), toward=(0, 1, 0), speed=(5, 14))
            self.shaker.shake(0.4, 1.5)

    def shock(self):
        self.world.burst(wave, 700, at=tuple(self.wisp), toward=(0, 0, 1), spread=0)
        self.shaker.shake(0.25)
        for brazier, fire in zip(self.braziers, self.fires, strict=True):
            fire.enabled &= glm.distance(brazier, self.wisp) > 3.5

    def draw(self):
        target = self.wisp * 0.45
        view = glm.lookAt(target + glm.vec3(0, 6.5, 11.5), target, glm.vec3(0, 1, 0))
        view = glm.translate(glm.vec3(*self.shaker.offset, 0)) * view
        projection = glm.perspective(math.radians(50), SIZE[0] / SIZE[1], 0.5, 100)

        lamps, glows = [self.wisp], [glm.vec3(0.7, 1.7, 3)]
        for nth, (brazier, fire) in enumerate(zip(self.braziers, self.fires, strict=True)):
            flicker = 1 + 0.12 * math.sin(11 * self.world.time + 5 * nth)
            lamps.append(brazier + glm.vec3(0, 1.7, 0))
            glows.append(glm.vec3(4, 1.7, 0.5) * (flicker if fire.enabled else 0.1))
        program = self.stones.program
        program["camera"].write((projection * view).to_bytes())
        program["lamps"].write(np.array(lamps, "f4"))
        program["glows"].write(np.array(glows, "f4"))
        self.gl.clear(*NIGHT)
        self.gl.enable(moderngl.DEPTH_TEST)
        self.stones.render()

        # The stones hide the particles behind them, and moderngl finds its state as it left it.
        self.renderer.draw(self.world, camera=fx.MatrixCamera(view, projection))


def main():
    pygame.display.init()
    pygame.display.gl_set_attribute(pygame.GL_CONTEXT_MAJOR_VERSION, 3)
    pygame.display.gl_set_attribute(pygame.GL_CONTEXT_MINOR_VERSION, 3)
    pygame.display.gl_set_attribute(pygame.GL_CONTEXT_PROFILE_MASK, pygame.GL_CONTEXT_PROFILE_CORE)
    pygame.display.gl_set_attribute(pygame.GL_DEPTH_SIZE, 24)
    pygame.display.set_mode(SIZE, pygame.OPENGL | pygame.DOUBLEBUF)
    temple, clock = Temple(moderngl.get_context()), pygame.time.Clock()
    while True:
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                sys.exit()
            elif event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
                temple.shock()
        held = pygame.key.get_pressed()
        across = (held[pygame.K_RIGHT] | held[pygame.K_d]) - (
            held[pygame.K_LEFT] | held[pygame.K_a]
        )
        along = (held[pygame.K_DOWN] | held[pygame.K_s]) - (held[pygame.K_UP] | held[pygame.K_w])
        temple.update(min(clock.tick(60) / 1000, 0.1), glm.vec3(across, 0, along))
        temple.draw()
        lit = sum(fire.enabled for fire in temple.fires)
        pygame.display.set_caption(f"{lit} of 6 braziers lit. Arrows: fly. Space: shock wave")
        pygame.display.flip()


if __name__ == "__main__":
    main()
