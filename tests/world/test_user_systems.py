"""A game's own systems: particles as numpy arrays, and interactors as formulas."""

import itertools
import math

import esper
import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FOREVER, axes, close, throw, world_with

import tuftfx as fx

WRITABLE = [
    "position",
    "velocity",
    "acceleration",
    "weight",
    "area",
    "bounce",
    "drag",
    "size",
    "color",
    "rotation",
    "life",
]
TABLE = np.arange(4.0)
STIFFNESS = 60


class Editor(esper.Processor):
    def __init__(self, change, effect=None):
        self.change, self.effect = change, effect

    def process(self, world):
        with world.edit(self.effect) as particles:
            self.change(particles)


def test_a_system_that_adds_to_the_velocity_is_gravity(dims):
    def fall(p):
        p.velocity[:, 1] += 2

    ours, theirs = throw(world_with(fx.Gravity(120), dims=dims)), throw(fx.World(dims=dims))
    theirs.add_system(Editor(fall), before="Motion")
    for world in (ours, theirs):
        world.step(20)
    close(theirs.particles().position, ours.particles().position)


def test_an_edit_sees_only_the_living_of_its_effect_and_changes_no_others():
    world, brief = world_with(fx.Gravity(60)), fx.Effect(life=fx.driven("burst_position"))
    throw(world).burst(brief, 11)
    world.prewarm(0.55)
    with world.edit(brief) as p:
        assert p.id.tolist() == world.particles(brief).id.tolist()
        assert 0 < len(p) < 11
        close(p.age, 0.55)
        p.velocity, p.weight, p.acceleration = 0, 0, (60, 0)
    world.step()
    close(world.particles(brief).velocity[0], (1, 0))
    close(world.particles(FOREVER).velocity, [(0, 34)], 1e-4)


def test_a_size_a_colour_and_an_angle_stay_as_they_were_set():
    world = fx.World()
    world.burst(fx.Effect(size=8, end_size=0, end_color="black", spin=60), 2)
    world.step(15)
    with world.edit() as p:
        p.size[0] *= 2
        p.color[0] = (300, -5, 7, 255)
        p.rotation[0] = 100
    world.step(15)
    close(world.particles().size, [12, 4])
    close(world.particles().color, [(255, 0, 7, 255), (127.5, 127.5, 127.5, 255)])
    close(world.particles().rotation, [115, 30])


def test_a_life_can_be_lengthened_or_cut():
    world = fx.World()
    world.burst(fx.Effect(life=1), 3)
    world.step(30)
    with world.edit() as p:
        p.life = (2, 0.75, 0.5)
    alive = [world.stats.alive]
    for steps in (14, 1, 74, 1):
        world.step(steps)
        alive.append(world.stats.alive)
    assert alive == [2, 2, 1, 1, 0]


@pytest.mark.parametrize("before", ["Transforms", "Emission", "Motion", "Events", None])
def test_a_kill_anywhere_in_the_order_frees_its_room_and_sets_off_its_children(before):
    shell = FOREVER.replace(on_death=fx.Child(FOREVER.replace(size=2), 3))
    world = fx.World()
    for effect in (shell, FOREVER):
        world.add(fx.Emitter(effect, fx.Bursts((0, 4), (0.2, 4)), capacity=4))
    world.add_system(Editor(lambda p: p.kill((p.size == 1) & (p.age > 0.05))), before=before)
    world.step(30)
    assert (world.stats.born, world.stats.dropped) == (16 + 24, 0)
    assert world.stats.alive == len(world.particles()) == 24


def test_a_move_before_the_deflectors_is_swept_and_a_teleport_leaves_no_streak(draw):
    world = throw(world_with(fx.Transform((0, 50)), fx.InfinitePlaneDeflector()))
    world.add_system(Editor(lambda p: setattr(p, "position", (0, 90))), before="Deflectors")
    world.step()
    assert 49 < world.particles().position[0, 1] < 50
    for look in (fx.Line(), fx.Ribbon(length=0.1)):
        world = throw(fx.World(), (5, 20), (60, 0), look=look, size=2)
        world.step(9)
        with world.edit(teleport=True) as p:
            p.position += (90, 0)
        world.step()
        assert draw(world)[:, 90:].any()
        assert not draw(world)[:, :90].any()


@pytest.mark.parametrize("name", WRITABLE)
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_number_that_is_not_finite_is_refused_by_name_and_nothing_changes(name, bad):
    def spoil(p):
        p.position += 5
        getattr(p, name)[0] = bad

    world = throw(fx.World())
    before = world.digest()
    with pytest.raises(ValueError, match=f"edit {name}: must be finite, but row 0"):
        Editor(spoil).process(world)
    assert world.digest() == before


@settings(max_examples=25)
@given(
    values=st.dictionaries(
        st.sampled_from(WRITABLE), st.sampled_from([0, 1e-40, -1, 3e38, -3e38, 1e9]), min_size=1
    ),
    before=st.sampled_from(["Lifetime", "Interactors", "Deflectors", "Events", None]),
)
def test_any_finite_number_leaves_the_world_finite_and_drawable(values, before):
    def spoil(p):
        for name, value in values.items():
            getattr(p, name)[::2] = value

    world = world_with(fx.Turbulence(9, size=9), fx.TileDeflector([[1, 0, 1]], size=9))
    world.add(fx.MeshDeflector([(0, 9), (9, 20)]), fx.Vortex(9, radius=9))
    for look in (fx.Sprite(), fx.OrientedSprite(), fx.Ribbon(), fx.Line()):
        world.add(fx.Emitter(fx.Effect(jitter=99, look=look), fx.Rate(200)))
    world.add_system(Editor(spoil), before=before)
    for _ in range(6):
        world.update(1 / 50)
        world.draw(pygame.Surface((32, 32)))
    particles = world.particles()
    assert np.isfinite([particles.position, particles.velocity]).all()
    assert len(particles) == world.stats.alive


def test_arrays_that_are_kept_reach_nothing_and_the_world_stands_still_meanwhile():
    world = throw(fx.World())
    with world.edit() as p:
        kept = p.position
        for call in (world.step, world.clear, world.snapshot, world.edit().__enter__):
            with pytest.raises(RuntimeError, match="edit"):
                call()
        with pytest.raises(ValueError, match=r"edit age: .*read-only"):
            p.age = 1
        with pytest.raises(AttributeError, match="did you mean 'velocity'"):
            p.velocty = 1
        world.burst(FOREVER, 5000, at=(1, 1))  # the pool moves
        kept += 7
    kept[:] = np.nan
    close(world.particles().position[:2], [(7, 7), (1, 1)])
    with pytest.raises(RuntimeError, match=r"with world\.edit"):
        _ = p.position


def hooke(stretch):
    return stretch * -STIFFNESS


class Probe(fx.Formula):
    """Each mode shows one thing that a formula can see or do."""

    mode: int
    gain: float = 1

    def velocity(self, p, site, dt):
        if self.mode == 0:
            return p.velocity + hooke(p.position - site.position) * (self.gain * dt)
        if self.mode == 1:
            return fx.Vec(p.age / p.life, 2 * math.floor(site.time * 60 + 0.5), 5)
        if self.mode == 2:
            return p.local + site.forward * max(p.weight, p.area)
        if self.mode == 3:
            return fx.Vec(p.random, 0, 0)
        return fx.Vec(1 / p.position.x, math.sqrt(self.gain), 0)


def test_a_formula_acts_with_its_fields_which_can_change(dims):
    probe = Probe(0, gain=2)
    world = throw(world_with(fx.Transform(axes(dims, 1)), probe, dims=dims), axes(dims, 4))
    world.step()
    close(world.particles().velocity, [axes(dims, -6)])
    probe.mode = 1
    throw(world, life=1).step(3)
    close(world.particles().velocity[1], (0.05, 8, 5)[:dims])
    assert world.particles().position[0].tolist() != [0] * dims
    with pytest.raises(ValueError, match=r"Probe\.gain: must be a finite"):
        probe.gain = math.nan


def test_a_formula_sees_the_entitys_frame_and_has_random_numbers():
    world = throw(world_with(fx.Transform((1, 0), rotation=90), Probe(2)), (1, 3), weight=10)
    world.step()
    close(world.particles().velocity, [(3, 10)], 1e-5)
    world = world_with(Probe(3))
    world.burst(FOREVER, 4000)
    world.step()
    first = world.particles().velocity[:, 0]
    world.step()
    assert abs(first.mean() - 0.5) < 0.02
    assert abs(np.corrcoef(first, world.particles().velocity[:, 0])[0, 1]) < 0.06


def test_filters_choose_a_formula_and_a_result_that_is_not_finite_is_ignored():
    world = world_with(Probe(4, gain=4, group="mine"))
    for x, chosen in ((2, Probe), (2, "mine"), (2, fx.Gravity), (0, None)):
        throw(world, (x, 0), (0, 9), interactors=chosen)
    world.step()
    close(world.particles().velocity, [(0.5, 2), (0.5, 2), (0, 9), (0, 9)])
    world.get(1, Probe).gain = -1
    world.step()
    close(world.particles().velocity[0], (0.5, 2))


def again(self, p, site, dt):
    return again(self, p, site, dt)


def assigns(self, p, site, dt):
    self.gain = 2


@pytest.mark.parametrize(
    ("velocity", "message"),
    [
        (lambda self, p, site, dt: p.velocity * TABLE[int(p.age)], "it uses TABLE"),
        (lambda self, p, site, dt: p.velocity * np.sin(dt), r"it uses np\.sin"),
        (lambda self, p, site, dt: p.velocity[0], "cannot index"),
        (lambda self, p, site, dt: b"ab", "cannot use b'ab'"),
        (lambda self, p, site, dt: (1, 2), "does not compile; it must return an fx.Vec"),
        (lambda self, p, site, dt: p.colour, "colour"),
        (lambda self, p: p.velocity, "does not compile"),
        (again, "cannot call itself"),
        (assigns, "cannot assign"),
        (fx.Formula.velocity, "write it"),
    ],
)
def test_a_formula_that_cannot_run_is_refused_by_name_and_harms_no_world(velocity, message):
    world = fx.World()
    with pytest.raises(TypeError, match=rf"Bad\.velocity: (?s:.*){message}"):
        world.add(type("Bad", (fx.Formula,), {"velocity": velocity})())
    assert world.add(fx.Gravity(1)) == fx.World().add(fx.Gravity(1)) == 1


def test_a_formulas_field_is_a_number_or_a_flag():
    with pytest.raises(TypeError, match=r"Bad\.aim: a formula's field is a float"):
        type("Bad", (fx.Formula,), {"__annotations__": {"aim": tuple}})


@pytest.mark.parametrize("default", [2.0, 3])
def test_a_formulas_helper_keeps_its_default_arguments(default):
    def scaled(value, by=default, more=0):
        return value * by + more

    class Helped(fx.Formula):
        def velocity(self, p, site, dt):
            return fx.Vec(scaled(5), scaled(5, more=1), 0)

    world = throw(world_with(Helped()))
    world.step()
    close(world.particles().velocity, [(5 * default, 5 * default + 1)])


@pytest.mark.parametrize("steps", [1, 3, 200])
def test_each_systems_time_is_summed_over_a_call_and_outlasts_a_change_of_order(steps, monkeypatch):
    class Slow(esper.Processor):
        def process(self, world):
            for _ in range(4):
                next(ticks)

    class Late(Slow):
        pass

    ticks, world = itertools.count(), fx.World()
    monkeypatch.setattr("tuftfx.world.scheduler.perf_counter", ticks.__next__)
    built_in = dict.fromkeys(world.stats.times, steps)
    world.add_system(Slow(), before="Motion")
    world.step(2)
    world.step(steps)
    assert world.stats.times == built_in | {"Slow": 5 * steps}
    world.add_system(Late(), before="Lifetime")
    assert world.stats.times == built_in | {"Slow": 5 * steps, "Late": 0}
    world.remove_system(Slow)
    assert world.stats.times == built_in | {"Late": 0}


def test_an_edit_of_no_particles_has_empty_arrays_and_changes_nothing(dims):
    world = fx.World(dims=dims)
    world.burst(fx.Effect(jitter=5), 3)
    before = world.digest()
    with world.edit(fx.Effect(life=7)) as none:
        assert (none.age.shape, none.size.shape, none.color.shape) == ((0,), (0,), (0, 4))
        none.velocity += none.position * none.age[:, None]
        none.kill(none.rotation > 0)
    assert world.digest() == before
