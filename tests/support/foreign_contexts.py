"""A game that opens and closes contexts of its own around GL worlds. It needs a process to itself.

Its contexts are moderngl's, of which SDL knows nothing.
"""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import moderngl
import pygame
import pytest
from OpenGL import GL

import tuftfx as fx
import tuftfx.gl
from support.gl_host import gl_state
from support.interruption import interrupted
from tuftfx.render.opengl.window_systems import current_handles, switch_to

CONTENT = bytes([7]) * 256


class Window:
    """A context that is full of objects, which take the numbers that tuftfx has in any other."""

    def __init__(self, **options):
        self.gl = moderngl.create_context(standalone=True, require=430, **options)
        self.buffers = [self.gl.buffer(CONTENT) for _ in range(40)]
        self.textures = [self.gl.texture((8, 8), 4, CONTENT) for _ in range(40)]
        self.shaders = [GL.glCreateShader(GL.GL_VERTEX_SHADER) for _ in range(40)]
        self.target = self.gl.simple_framebuffer((32, 4))
        self.target.use()
        self.handles = current_handles()

    def assert_intact(self):
        assert current_handles() == self.handles
        assert all(each.read() == CONTENT for each in (*self.buffers, *self.textures))
        assert all(map(GL.glIsShader, self.shaders))
        assert self.gl.error == "GL_NO_ERROR"

    def lit_column(self, renderer, world):
        self.target.clear()
        renderer.draw(world)
        return max(range(32 * 4), key=self.target.read(components=1).__getitem__) % 32

    def close(self):
        switch_to(None)  # or else EGL would keep it alive
        self.gl.release()


def moving_world():
    """Its one particle moves a pixel in each step, and is on the GPU."""
    world = fx.World(backend="gl")
    world.burst(fx.Effect(life=99, velocity=(60, 0), look=fx.Point()), 1, at=(0.5, 2.5))
    world.step(2)
    return world


def x_after(world, steps):
    world.step(steps)
    return int(world.particles().position[0, 0])


class HostSystem:
    """A game's system, which must run in the game's context."""

    def process(self, world):
        self.handles = current_handles()


def play(**options):
    renderer, early, unused = tuftfx.gl.Renderer(), moving_world(), moving_world()
    threaded = [moving_world(), moving_world()]
    assert current_handles() is None

    # Worlds that were made before the window keep to their hidden context, on any thread.
    window = Window(**options)
    before = gl_state()
    early.add_system(system := HostSystem(), after="Motion")
    assert x_after(early, 2) == 4
    assert system.handles == window.handles
    with ThreadPoolExecutor(2) as pool:
        ends = pool.map(x_after, threaded, [20, 20])
        for _ in range(20):
            window.assert_intact()
        assert list(ends) == [22, 22]
    del unused
    gc.collect()
    threaded.pop().close()
    for _ in interrupted(lambda: threaded[0], fx.World.step, within="compute/device/hidden"):
        assert current_handles() == window.handles
        assert gc.isenabled()
    assert gl_state() == before
    window.assert_intact()

    # A draw moves a world into the window's context, which another thread then cannot use.
    early.step()
    assert window.lit_column(renderer, early) == 5
    with ThreadPoolExecutor(1) as pool, pytest.raises(RuntimeError, match="not current"):
        pool.submit(early.step).result()
    assert x_after(early, 1) == 6
    snapshot, cleared, closed, dropped = early.snapshot(), *(moving_world() for _ in range(3))
    springs = cleared.add(fx.SpringPoints([(1, 1)]))
    for world in (early, cleared):
        world.step()
    window.assert_intact()

    # They outlive that window, and meet the next. Reading reset springs makes the world recover.
    window.close()
    cleared.get(springs, fx.SpringPoints).reset()
    for has_window in (False, True):
        if has_window:
            window = Window(**options)
        for call in (early.step, early.particles, lambda: cleared.points(springs)):
            with pytest.raises(RuntimeError, match="not current"):
                call()
        renderer.close()
    before = gl_state()
    closed.close()
    held = [dropped]
    del dropped
    finaliser = threading.Thread(target=lambda: (held.clear(), gc.collect()))
    finaliser.start()
    finaliser.join()
    early.restore(snapshot)
    assert x_after(early, 1) == 7
    assert window.lit_column(renderer, early) == 7
    cleared.clear()
    cleared.step()
    assert (cleared.stats.alive, cleared.points(springs).tolist()) == (0, [[1, 1]])
    assert gl_state() == before
    window.assert_intact()

    # The hidden context goes with pygame's display, and a new one is made.
    window.close()
    threaded[0].step()
    pygame.display.quit()
    with pytest.raises(RuntimeError, match="not current"):
        threaded[0].step()
    assert x_after(moving_world(), 1) == 3
