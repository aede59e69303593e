"""What the GL back end asks a driver to compile: how much, in what precision, and when."""

from functools import partial
from random import Random

import pygame
import pytest
from collision import test_large_floors as floors
from support import FOREVER
from support.gpu import RUNS_ALL, device, strict_device  # noqa: F401
from support.gpu_worlds import DROPS, Spiral, assert_alike
from support.rooms import Storm
from support.shader_worlds import WORLDS, shaders_not_run, spraying

import tuftfx as fx
from tuftfx.catalogue import presets
from tuftfx.compute.glsl import IN_FLOAT32, uses_float64
from tuftfx.systems.deflectors import deflect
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


@pytest.mark.skipif(not RUNS_ALL, reason="each is another collision shader")
@pytest.mark.parametrize(
    ("part", "test"),
    [
        (deflect.dodge, floors.test_no_particle_leaves_a_moving_crevice),
        (
            deflect.next_leg_end,
            partial(floors.test_particles_slide_freely_on_a_large_floor, "box", 0),
        ),
        (deflect.is_still_stuck, floors.test_particles_stay_stuck_to_the_last_tiles_of_a_wide_map),
    ],
    ids=["leak", "stall", "fall off"],
)
def test_with_another_part_in_float32_particles_would(part, test, monkeypatch):
    from tuftfx.compute.simulation.collision import PRECISIONS

    with by_default("gl"):
        test()
        monkeypatch.setitem(PRECISIONS, part, IN_FLOAT32)
        with pytest.raises(AssertionError):
            test()


PUFF = fx.Effect(life=(0.1, 0.4), speed=50, drag=2, layer=1, look=fx.Sprite("smoke"))
SPARK = fx.Effect(life=0.2, speed=90, look=fx.Line(blend="add"))
SHELL = FOREVER.replace(life=0.1, on_death=fx.Child(SPARK, 30))
LATER = (fx.Vortex(50, radius=30), fx.GlobalWind(30, gusts=1), fx.Gravity(-20))
OVERRIDES = (
    {"life": 0.3, "size": (1, 9)}, {"look": fx.Ribbon()}, {"look": fx.Point(blend="screen")},
    {"order": "y"}, {"interactors": ()}, {"rotation": (0, 90), "opacity": 0.5},
)  # fmt: skip
"""Each changes how a burst looks, or what acts on it, but adds no motion of a new kind."""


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


def play_with_overrides(world, draw):
    fill = fx.Fill(pygame.Rect(0, 0, 99, 99), 20)
    world.add(fx.Emitter(SPARK.replace(life=9, speed=400), fill))
    for overrides in OVERRIDES:
        world.burst(DROPS, 99, at=(60, 40), **overrides)
        world.step(2)
        draw(world)


def test_no_shader_is_compiled_after_a_preload(gl, device, monkeypatch):  # noqa: F811
    from tuftfx.compute.draw import mixed_pipeline
    from tuftfx.gl import Renderer
    from tuftfx.render.opengl.api import GL

    monkeypatch.setattr(device, "_programs", {})
    monkeypatch.setattr(mixed_pipeline, "_pipelines", {})
    (world, hero), (twin, _), renderer = level(), level("cpu"), Renderer()
    start = world.snapshot()
    world.preload(PUFF, SHELL, LATER[0])
    world.preload(*LATER[1:])
    world.restore(start)
    renderer.draw(world)
    with monkeypatch.context() as patch:
        patch.setattr(type(device), "_compile", lambda _, call: pytest.fail(str(call.key[0])))
        patch.setattr(GL, "glCompileShader", lambda _: pytest.fail("the renderer compiled"))
        play_as_expected(world, hero, renderer.draw)
        play_with_overrides(world, renderer.draw)
    play_as_expected(twin, hero, lambda *_, **__: None)
    play_with_overrides(twin, lambda _: None)
    for each in (world, twin):  # what was not preloaded still works
        each.add(fx.Transform((50, 50)), fx.Magnet(0.01, radius=30))
        each.burst(DROPS, 99, at=(60, 40), sway=3)
        each.step(2)
    assert_alike(world, twin)


def test_a_preload_tells_no_handler_and_moves_nothing():
    world, heard = level()[0], []
    world.set_handler("started", lambda *event: heard.append(event))
    world.step(5)
    before = world.digest(), world.time, len(heard)
    world.preload(fx.presets.explosion(), fx.Transform())
    assert (world.digest(), world.time, len(heard)) == before
    world.step(5), (twin := level()[0]).step(10)
    assert_alike(world, twin)


def test_no_shader_is_new_to_grass_springs_or_presets_after_a_preload(gl):
    def later():
        return [
            fx.Pusher(9), fx.BoxDeflector(9), fx.SpringPoints([(0, 0), (9, 9)]), fx.Attractor(),
            fx.GrassPatch([(0, 0)], height=9, textures=["spark"]), fx.LocalWind(9, radius=9),
            *(make() for make in presets().values()),
        ]  # fmt: skip

    with shaders_not_run() as shaders:
        world, random = fx.World(backend="gl"), Random(2)
        world.add(fx.GrassPatch([(0, 0)], height=9))
        world.preload(*later())
        known, parts = dict(shaders), later() + [fx.Pusher(9) for _ in range(70)]
        random.shuffle(parts)
        for part in parts:
            world.add(fx.Transform((5, 5), scale=(random.choice([1, 1, 1, -1]), 1)), part)
            world.step(3)
            gl(world)
    assert [name for source, name in shaders.items() if source not in known] == []


def test_a_preload_plays_few_particles_however_many_the_level_has(monkeypatch):
    from tuftfx.compute.simulation.pages import Page

    world, rows, append = fx.World(backend="gl"), [], Page.append
    monkeypatch.setattr(Page, "append", lambda page, *a: (append(page, *a), rows.append(page.rows)))
    world.add(fx.Transform(), fx.Emitter(FOREVER, fx.Bursts((0, 8_000_000))))
    world.add(fx.Transform(), fx.Emitter(FOREVER, fx.Rate(1e6), prewarm=1))
    with shaders_not_run():
        world.preload()
    assert 0 < max(rows) < 20_000
