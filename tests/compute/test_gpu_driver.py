"""The GL back end as a guest of the driver: what it asks for, and what it leaves."""

import gc

import numpy as np
import pygame
import pytest
from support import FOREVER, pixels_of, world_with
from support.gpu import LEAST_LIMITS, checked, device, strict_device, validate  # noqa: F401
from support.gpu_worlds import DROPS, assert_alike, counted, forces, meadow
from support.pictures import near

import tuftfx as fx

pytestmark = pytest.mark.usefixtures("device")

WAITING = ("glGetBufferSubData", "glBufferSubData", "glGetError")
"""Those of `SIGNATURES` that wait for the GPU or the driver, apart from reading a picture."""


def test_a_plain_step_and_draw_never_wait_and_upload_only_births(gl, monkeypatch):
    from tuftfx.compute.device.buffers import Buffer
    from tuftfx.render.opengl.api import GL

    world, written, write = forces("gl"), [], Buffer.write_parts
    world.add(fx.Transform((30, 30)), fx.KillZone(25))
    world.add(fx.Transform((0, 60)), fx.TileDeflector(np.ones((200, 200)), size=5))
    world.add(fx.SpringPoints([(0, 0), (9, 9)]))
    world.add(
        fx.Emitter(
            fx.Effect(life=(0.02, 0.1), layer=1, look=fx.Point(blend="screen")), fx.Rate(9e3)
        )
    )
    world.burst(DROPS.replace(life=9), count := 6000)
    lawn = meadow("gl")  # apart, since grass among tiles is slow to compile
    world.step(3), lawn.step(3)
    gl(world), gl(world, layer=1), gl(lawn)

    def counting(buffer, parts):
        written.extend(len(content) for _, content in parts)
        write(buffer, parts)

    def is_drawn(world, **options):
        gl.clear()
        gl.renderer.draw(world, **options)
        return pixels_of(gl.window.read()).any()

    monkeypatch.setattr(Buffer, "write_parts", counting)
    for name in WAITING:
        monkeypatch.setattr(GL, name, lambda *a, name=name: pytest.fail(f"{name} waits"))
    first_page = world._backend.device_pool.pages[0]
    for _ in range(25):
        for each in (world, lawn):
            each.update(1 / 50)
            assert is_drawn(each)
        assert is_drawn(world, layer=1)
    assert (
        world._backend.device_pool.pages[0] is not first_page
    )  # the dead were compacted away meanwhile
    assert max(written) < count  # not a byte for each particle, or each tile
    with pytest.raises(pytest.fail.Exception, match="waits"):
        world.particles()
    monkeypatch.undo()


@pytest.mark.parametrize("backend", ["cpu", "gl"])
def test_a_step_and_a_draw_make_all_their_queries_before_their_work(gl, backend, monkeypatch):
    """A query makes a threaded driver finish with every call before it."""
    from tuftfx.render.opengl.api import GL, SIGNATURES

    world, calls = meadow(backend), []
    world.add(fx.SpringPoints([(0, 0), (9, 9)]))
    for layer, look in enumerate([fx.Ribbon(), fx.Sprite(), fx.Sprite(blend="multiply")]):
        world.burst(FOREVER.replace(look=look, layer=layer, order="y"), 9, at=(60, 40), speed=90)
    for _ in range(3):
        world.step(), gl(world)
    gl.window.blit(pygame.Surface((1, 1)))  # which leaves a program in use, as hosts do
    for name in SIGNATURES:
        real = getattr(GL, name)
        monkeypatch.setattr(GL, name, lambda *a, n=name, real=real: calls.append(n) or real(*a))
    world.step()
    in_step = len(calls)
    gl.renderer.draw(world)
    for part in (calls[:in_step], calls[in_step:])[backend == "cpu" :]:
        first = next(n for n, name in enumerate(part) if name.startswith(("glDispatch", "glDraw")))
        assert not [name for name in part[first:] if name.startswith(("glGet", "glIs", "glGen"))]


@pytest.mark.parametrize("backend", ["cpu", "gl"])
def test_a_step_and_a_draw_never_ask_for_errors_and_the_host_still_does(gl, backend):
    """Any call of glGetError, by any route, would take the error that the host left unread."""
    from OpenGL import GL as HOST

    from tuftfx.render.opengl.api import GL

    GL.glEnable(0)
    world = forces(backend)
    for _ in range(20):
        world.update(1 / 50)
        gl.renderer.draw(world)
    with pytest.raises(HOST.GLError) as raised:
        HOST.glFlush()
    assert raised.value.err == GL.GL_INVALID_ENUM
    assert not GL.glGetError()


def test_a_driver_that_is_out_of_memory_says_so(device, monkeypatch):  # noqa: F811
    from tuftfx.compute.device.buffers import Buffer

    monkeypatch.setattr(device, "max_buffer_bytes", 2**62)
    with pytest.raises(MemoryError, match="no memory for a buffer of 1,125,899,906,842,624 bytes"):
        device.call(Buffer, device, 2**48)


def test_a_shader_that_is_refused_raises_with_the_drivers_reason(gl):
    from tuftfx.render.opengl.api import GL
    from tuftfx.render.opengl.pipeline import link

    with pytest.raises(RuntimeError, match=r"refused a shader: .*misspelt"):
        link({GL.GL_VERTEX_SHADER: "#version 330\nvoid main() { misspelt(); }"})
    with pytest.raises(RuntimeError, match=r"refused a shader: .*main"):
        link({GL.GL_VERTEX_SHADER: "#version 330\nvoid other() {}"})


def test_a_picture_that_is_too_large_for_the_driver_is_refused(gl):
    from tuftfx.gl.canvas import GLCanvas

    with pytest.raises(ValueError, match="cannot make a picture of"):
        GLCanvas((2**20, 1))


def test_drawing_again_allocates_nothing(gl, monkeypatch):
    from tuftfx.render.opengl.api import GL

    world = forces("gl", dims=3)
    world.step(30)
    picture = gl(world)
    monkeypatch.setattr(GL, "glGenBuffers", lambda *_: pytest.fail("it made a buffer"))
    assert np.array_equal(gl(world), picture)


def sprays(backend, count):
    world = fx.World(backend=backend, dims=3)
    for nth, color in enumerate(("red", "#00ff0080")):
        effect = fx.Effect(life=(0.05, 0.5), jitter=9, size=0.3, color=color, layer=-nth)
        world.add(fx.Emitter(effect, fx.Rate(4000)))
    world.burst(FOREVER.replace(jitter=9, size=0.2, layer=0), count)
    return world


def test_the_least_limits_that_a_driver_can_have_are_enough(device, monkeypatch):  # noqa: F811
    for name, least in LEAST_LIMITS.items():
        monkeypatch.setattr(device, name, least)
    worlds = [sprays(backend, 5000) for backend in ("gl", "cpu")]
    for world in worlds:
        world.step(3)
    assert len(worlds[0]._backend.device_pool.pages) > 2
    assert_alike(*worlds)
    worlds[0].add(fx.TileDeflector(np.ones((600, 600)), size=5))
    with pytest.raises(MemoryError, match="largest buffer texture is 262,144"):
        worlds[0].step()


def test_tiny_limits_change_nothing(gl, device, monkeypatch):  # noqa: F811
    monkeypatch.setattr(device, "max_buffer_bytes", 150_000)
    monkeypatch.setattr(device, "max_groups", 1)
    worlds = [sprays(backend, 1500) for backend in ("gl", "cpu")]
    for world in worlds:
        world.step(32)
    assert len(worlds[0]._backend.device_pool.pages) > 8
    assert worlds[0]._backend.device_pool.rows < 1.5 * worlds[0].stats.alive
    near(gl(worlds[0]), gl(worlds[1]), 2)
    assert_alike(*worlds)
    worlds = [meadow(backend) for backend in ("gl", "cpu")]
    monkeypatch.setattr(device, "max_buffer_bytes", 30_000)
    for world in worlds:
        world.step(3)
    near(gl(worlds[0]), gl(worlds[1]), 2)
    with pytest.raises(MemoryError, match="largest is 30,000"):
        world_with(fx.SpringPoints(np.zeros((5000, 2))), backend="gl").step()


def test_a_changed_tile_is_sent_again_even_after_a_rollback():
    tiles = fx.TileDeflector(np.ones((1, 3)), size=10)
    world = world_with(fx.Transform((0, 20)), tiles, backend="gl")
    for x in (5, 15, 25):
        world.burst(FOREVER.replace(velocity=(0, 60), bounce=0), 1, at=(x, 0))
    world.step()
    snapshot = world.snapshot()
    for column in (0, 2):
        world.restore(snapshot)
        tiles[0, column] = False
        world.step(40)
        assert np.flatnonzero(world.particles().position[:, 1] > 30).tolist() == [column]


def test_the_hosts_bindings_are_kept_and_no_buffer_is_left(gl):
    from OpenGL import GL

    from tuftfx.render.opengl import state

    def buffers():
        gc.collect()
        fx.World(backend="gl").close()
        return sum(GL.glIsBuffer(name) + GL.glIsTexture(name) for name in range(1, 6000))

    def bindings():
        plain = (
            GL.GL_CURRENT_PROGRAM,
            GL.GL_COPY_WRITE_BUFFER,
            GL.GL_DRAW_INDIRECT_BUFFER_BINDING,
            GL.GL_SHADER_STORAGE_BUFFER_BINDING,
        )
        ranged = (
            GL.GL_SHADER_STORAGE_BUFFER_BINDING,
            GL.GL_SHADER_STORAGE_BUFFER_START,
            GL.GL_IMAGE_BINDING_NAME,
            GL.GL_IMAGE_BINDING_FORMAT,
        )
        return [
            *map(state.get_integer, plain),
            *(state.get_indexed(n, i) for n in ranged for i in range(6)),
        ]

    def play(close):
        world = counted("gl")
        world.step(70)
        gl(world), world.hits()
        close(world)

    theirs = int(GL.glGenBuffers(1))
    GL.glBindBuffer(GL.GL_COPY_WRITE_BUFFER, theirs)
    GL.glBufferData(GL.GL_COPY_WRITE_BUFFER, 1024, None, GL.GL_STATIC_DRAW)
    GL.glBindBufferRange(GL.GL_SHADER_STORAGE_BUFFER, 1, theirs, 256, 256)
    image = int(GL.glGenTextures(1))
    GL.glBindTexture(GL.GL_TEXTURE_2D, image)
    GL.glBindImageTexture(0, image, 0, False, 0, GL.GL_WRITE_ONLY, GL.GL_RGBA8)
    before = bindings()
    play(lambda world: world.close())
    count = buffers()
    play(lambda world: None)
    assert bindings() == before
    assert buffers() <= count


def test_a_draw_of_triangles_keeps_the_second_texture_unit_and_allows_a_deleted_program(gl):
    from tuftfx.render.opengl import state
    from tuftfx.render.opengl.api import GL, delete, generate
    from tuftfx.render.opengl.pipeline import DrawPipeline

    world, texture = fx.World(backend="gl"), generate(GL.glGenTextures)
    world.burst(FOREVER.replace(look=fx.Ribbon(), size=5), 1, at=(60, 40), speed=200)
    world.step(3)
    GL.glActiveTexture(GL.GL_TEXTURE0 + 1)
    GL.glBindTexture(GL.GL_TEXTURE_BUFFER, texture)
    theirs = DrawPipeline(0)
    GL.glUseProgram(theirs.program)
    theirs.delete()  # it lasts only until another is used, so restoring it would be an error
    assert gl(world).any()
    kept = GL.GL_ACTIVE_TEXTURE, GL.GL_TEXTURE_BINDING_BUFFER, GL.GL_CURRENT_PROGRAM
    assert list(map(state.get_integer, kept)) == [GL.GL_TEXTURE0 + 1, texture, 0]
    GL.glActiveTexture(GL.GL_TEXTURE0)
    delete(GL.glDeleteTextures, texture)


def test_the_renderers_shaders_are_valid_glsl(tmp_path):
    from tuftfx.render.opengl.pipeline import mixed_vertex_source, source_of

    sources = source_of("quad.vert"), source_of("triangle.vert"), mixed_vertex_source()
    validate(sources, tmp_path, "vert")
    validate([source_of("shade.frag")], tmp_path, "frag")


def test_the_tests_bounds_checks_would_find_a_fault(strict_device):  # noqa: F811
    from OpenGL import GL

    from tuftfx.render.opengl.pipeline import link

    device, faults = strict_device  # noqa: F811
    source = "#version 430\nlayout(local_size_x = 3) in;\nuint local_0[2];\n"
    source += "void main() { local_0[int(gl_LocalInvocationIndex)] = 1u; }"

    def overrun():
        GL.glUseProgram(link({GL.GL_COMPUTE_SHADER: checked(source)}))
        GL.glDispatchCompute(1, 1, 1)
        GL.glMemoryBarrier(GL.GL_BUFFER_UPDATE_BARRIER_BIT)
        assert faults.read(0, np.zeros(1, np.int32))[0]
        faults.fill(0, 1, 0)

    device.call(overrun)
