"""What the GL back end asks a driver to compile: how much, in what precision, and when."""

import numpy as np
import pytest
from support import FOREVER
from support.gpu import RUNS_ALL, device, strict_device  # noqa: F401
from support.gpu_worlds import DROPS, Spiral
from support.rooms import Storm
from support.shader_worlds import WORLDS, shaders_not_run, spraying

import tuftfx as fx
from tuftfx.compute.glsl import IN_FLOAT32, uses_float64
from tuftfx.world.backends import by_default

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize("name", ["motion", "look-all", "springs", "grass-strips", "interactors"])
def test_only_a_sweep_or_a_formula_uses_float64(gl, name):
    with shaders_not_run() as shaders:
        world = WORLDS[name]()
        world.step(3)
        gl(world)
    assert any(equation.startswith("build_") for equation in shaders.values())
    assert [equation for source, equation in shaders.items() if "double" in source] == []


def test_a_driver_with_no_float64_says_so_and_runs_the_rest(gl, device, monkeypatch):  # noqa: F811
    from tuftfx.compute.device import device as module

    def link(sources, link=module.link):
        if any(map(uses_float64, sources.values())):
            raise RuntimeError("this GL driver refused a shader: error 1")
        return link(sources)

    monkeypatch.setattr(module, "link", link)
    monkeypatch.setattr(device, "_programs", {})
    monkeypatch.setattr(device, "_compiled", {})
    world = spraying(FOREVER.replace(velocity=(60, 60)))
    world.add(fx.GlobalWind(9, gusts=1))
    world.step(5)
    world.add(Spiral())
    with pytest.raises(RuntimeError, match=r'no float64.*formulas.*backend="cpu"'):
        world.preload()
    assert world.stats.alive == len(world.particles().id) > 40


@pytest.mark.skipif(not RUNS_ALL, reason="a second collision shader is slow to compile")
@pytest.mark.parametrize(
    ("room", "dims", "options"),
    [
        ("mesh", 2, {"seed": 176, "angle": 90, "stretch": 7, "shake": 25}),
        ("cylinder", 3, {"seed": 0, "angle": 33, "stretch": 0.2}),
    ],
)
def test_a_sweep_in_float32_would_leak(room, dims, options, monkeypatch):
    from tuftfx.compute.simulation.collision import PRECISIONS
    from tuftfx.systems.deflectors.kinds import cross_shape

    def leaks():
        with by_default("gl"):
            storm = Storm(room, dims, count=1500, bounce=0, **options)
        return max(storm.step() for _ in range(50))

    assert leaks() == 0
    monkeypatch.setitem(PRECISIONS, cross_shape, IN_FLOAT32)
    assert leaks() > 0


def level():
    world = fx.World(backend="gl")
    world.add(fx.Gravity(90))
    world.add(fx.Transform((60, 40)), fx.Emitter(DROPS.replace(life=(0.1, 2)), fx.Rate(200)))
    return world


def test_no_shader_is_compiled_after_a_preload(gl, device, monkeypatch):  # noqa: F811
    from tuftfx.gl import Renderer
    from tuftfx.render.opengl.api import GL

    puff = fx.Effect(life=(0.1, 0.4), speed=50, drag=2, layer=1, look=fx.Sprite("smoke"))
    spark = fx.Effect(life=0.2, speed=fx.Curve(90, 0), look=fx.Line(blend="add"))
    shell, swirl = FOREVER.replace(life=0.1, on_death=fx.Child(spark, 30)), fx.Vortex(50, radius=30)
    monkeypatch.setattr(device, "_programs", {})
    world, unloaded, renderer = level(), level(), Renderer()
    world.preload(puff, shell, swirl)
    renderer.draw(world)

    def play(world):
        for frame in range(30):
            if frame % 10 == 3:
                world.burst((puff, shell)[frame // 10 % 2], 200, at=(60, 40))
            if frame == 20:
                world.add(fx.Transform((50, 50)), swirl)
            world.step(600 if frame == 19 else 2)  # after which unused columns are given back
            renderer.draw(world, layer=(None, 0, 1)[frame % 3])
        return world.particles()

    with monkeypatch.context() as patch:
        patch.setattr(type(device), "_compile", lambda _, call: pytest.fail(str(call.key[0])))
        patch.setattr(GL, "glCompileShader", lambda _: pytest.fail("the renderer compiled"))
        ours = play(world)
    theirs = play(unloaded)
    assert np.array_equal(ours.id, theirs.id)
    assert np.array_equal(ours.position, theirs.position)


def test_a_preload_tells_no_handler_and_moves_nothing():
    world, heard = level(), []
    world.set_handler("started", lambda *event: heard.append(event))
    world.step(5)
    before = world.digest(), world.time, len(heard)
    world.preload(fx.presets.explosion(), fx.Transform())
    assert (world.digest(), world.time, len(heard)) == before
