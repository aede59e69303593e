"""What the GL back end asks a driver to compile: how much, in what precision, and when."""

from random import Random

import pygame
import pytest
from support import FOREVER
from support.gpu import RUNS_ALL, device, strict_device  # noqa: F401
from support.gpu_worlds import DROPS, Spiral, assert_alike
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


PUFF = fx.Effect(life=(0.1, 0.4), speed=50, drag=2, layer=1, look=fx.Sprite("smoke"))
SPARK = fx.Effect(life=0.2, speed=90, look=fx.Line(blend="add"))
SHELL = FOREVER.replace(life=0.1, on_death=fx.Child(SPARK, 30))
LATER = (fx.Vortex(50, radius=30), fx.GlobalWind(30, gusts=1), fx.Gravity(-20))
OVERRIDES = (
    {"life": 0.3, "size": (1, 9)}, {"look": fx.Ribbon()}, {"look": fx.Point(blend="screen")},
    {"order": "y"}, {"interactors": ()}, {"sway": 3}, {"weight": fx.Curve(1, 2)},
    {"radial_acceleration": 9}, {"contact": "stick"},
)  # fmt: skip


def level(backend="gl"):
    world = fx.World(backend=backend)
    world.add(fx.Gravity(90))
    torch = fx.Emitter(DROPS.replace(life=(0.1, 2)), fx.Rate(200), space="local")
    return world, world.add(fx.Transform((60, 40)), torch)


def play_as_expected(world, hero, draw):
    """Interactors come and go, and a hero walks and turns, among bursts that may be tinted."""
    random, present, body = Random(1), {}, world.get(hero, fx.Transform)
    for _ in range(25):
        if (nth := random.randrange(len(LATER))) in present:
            world.remove(present.pop(nth))
        else:
            present[nth] = world.add(fx.Transform((50, 50)), LATER[nth])
        options = random.choice([{}, {"color": "red"}, {"flip_x": True}])
        world.burst(random.choice([PUFF, SHELL]), random.choice([1, 99]), at=(60, 40), **options)
        body.position, body.scale = (random.choice([60, 62]), 40), (random.choice([1, 1, -1]), 1)
        world.step(2)
        draw(world, layer=random.choice([None, 0, 1]))


def play_the_unforeseen(world, draw):
    fill = fx.Fill(pygame.Rect(0, 0, 99, 99), 20)
    world.add(fx.Emitter(SPARK.replace(life=9, speed=400), fill))
    for overrides in OVERRIDES:
        world.burst(DROPS, 99, at=(60, 40), **overrides)
        world.step(2)
        draw(world)


def test_no_shader_is_compiled_after_a_preload(gl, device, monkeypatch):  # noqa: F811
    from tuftfx.compute.draw import mixed_pipeline
    from tuftfx.compute.simulation.particle_pass import ParticlePass
    from tuftfx.gl import Renderer
    from tuftfx.render.opengl.api import GL

    monkeypatch.setattr(device, "_programs", {})
    monkeypatch.setattr(mixed_pipeline, "_pipelines", {})
    (world, hero), (twin, _), renderer = level(), level("cpu"), Renderer()
    world.preload(PUFF, SHELL, LATER[0])
    world.preload(*LATER[1:])
    renderer.draw(world)
    general, run_general = set(), ParticlePass._run_general

    def note_general(self, page, stages):
        general.add(len(stages))
        run_general(self, page, stages)

    with monkeypatch.context() as patch:
        patch.setattr(type(device), "_compile", lambda _, call: pytest.fail(str(call.key[0])))
        patch.setattr(GL, "glCompileShader", lambda _: pytest.fail("the renderer compiled"))
        patch.setattr(ParticlePass, "_run_general", note_general)
        play_as_expected(world, hero, renderer.draw)
        assert general == {1}  # for a turn of the hero's, and never for a whole step
        play_the_unforeseen(world, renderer.draw)
        assert max(general) > 1
    play_as_expected(twin, hero, lambda *_, **__: None)
    play_the_unforeseen(twin, lambda _: None)
    assert_alike(world, twin)


def test_a_preload_tells_no_handler_and_moves_nothing():
    world, heard = level()[0], []
    world.set_handler("started", lambda *event: heard.append(event))
    world.step(5)
    before = world.digest(), world.time, len(heard)
    world.preload(fx.presets.explosion(), fx.Transform())
    assert (world.digest(), world.time, len(heard)) == before
