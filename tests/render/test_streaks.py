"""A streak reaches back as far as its particle's birthplace, and no farther."""

import numpy as np
import pytest
from support import FOREVER, axes, lit, world_with
from support.gpu import device, strict_device  # noqa: F401
from support.pictures import FACING, one

import tuftfx as fx

STREAK = fx.OrientedSprite("square", stretch=12)
LOOKS = [STREAK, fx.Line(), fx.RadialSprite("square", center="emitter"), fx.Ribbon()]


def left_edges(world, draw, frames=14, **options):
    """The first lit column, at times that fall between steps."""
    boxes = [world.update(0.6 / 60) or lit(draw(world, **options), 20) for _ in range(frames)]
    return [box[0] for box in boxes if box]


def flying(look, dims, motion, backend="cpu"):
    """Particles that go right from the picture's column 64, but not from their emitter's origin."""
    unit = 1 if dims == 2 else 1 / 4.8
    speed, pull, drag = motion
    effect = FOREVER.replace(
        velocity=axes(dims, speed * unit), acceleration=axes(dims, pull * unit), drag=drag,
        size=2 * unit, look=look,
    )  # fmt: skip
    offset = 0 if isinstance(look, fx.RadialSprite) else 30 * unit
    place = fx.Transform((64 - offset, 48) if dims == 2 else (-offset, 0, 0))
    shape = fx.PointsShape([axes(dims, offset)])
    emitter = fx.Emitter(effect, fx.Bursts((0.4 / 60, 1)), shape=shape)
    return world_with(place, emitter, dims=dims, backend=backend)


@pytest.mark.parametrize("motion", [(300, 0, 0), (0, 4000, 0), (600, 0, 9)], ids=str)
@pytest.mark.parametrize("look", LOOKS, ids=lambda look: type(look).__name__)
def test_a_young_particle_shows_nothing_behind_its_birthplace(look, motion, dims, draw):
    edges = left_edges(flying(look, dims, motion), draw, camera=FACING if dims == 3 else None)
    assert min(edges) >= 63  # half of its width, as for any sprite
    assert look != STREAK or max(edges) <= 64


@pytest.mark.usefixtures("device")
def test_the_gl_back_end_clips_streaks_and_is_crisp_too(gl):
    look = STREAK.replace(texture="soft", crisp=True)
    world, twin = (flying(look, 2, (0, 4000, 0), backend) for backend in ("gl", "cpu"))
    assert left_edges(world, gl) == left_edges(twin, gl)
    picture = gl(world)
    assert lit(picture)[2] > 25
    assert set(picture.ravel()) == {0, 255}


def test_a_streak_has_its_whole_length_once_it_has_travelled_that_far(draw):
    world = one((10, 48), (300, 0), size=2, look=STREAK.replace(stretch=4))
    spans = [world.step() or lit(draw(world), 20)[::2] for _ in range(6)]
    assert spans == [(10, 5), (10, 10), (10, 15), (10, 20), (15, 20), (20, 20)]


def test_a_streak_keeps_its_length_as_it_passes_its_birthplace_again(draw):
    world = one((64, 48), (300, 0), size=2, bounce=1, look=STREAK.replace(stretch=4))
    world.add(fx.Transform((100, 0), rotation=90), fx.InfinitePlaneDeflector())
    world.step(9)
    assert [world.step() or lit(draw(world), 200)[2] for _ in range(9)] == [20] * 9


def test_a_moving_emitter_and_a_child_effect(draw):
    spark = FOREVER.replace(velocity=(400, 0), size=2, look=STREAK)
    place = fx.Transform((64, 10))
    moving = world_with(place, fx.Emitter(spark, fx.Rate(140)))
    moving.step()
    place.position = (64, 90)
    shell = fx.Effect(life=2.5 / 60, velocity=(960, 0), size=0, on_death=fx.Child(spark))
    exploding = fx.World()
    exploding.burst(shell, 1, at=(24, 48))
    for world in (moving, exploding):
        assert set(left_edges(world, draw)) <= {63, 64}
        assert np.any(draw(world)[:, 80])


def test_a_prewarmed_jet_and_one_in_its_emitters_own_space(draw):
    spark = fx.Effect(life=0.2, velocity=(300, 0), size=2, look=STREAK)
    for space in ("world", "local"):
        world = world_with(fx.Transform((64, 48)), fx.Emitter(spark, fx.Rate(140), space=space))
        world.prewarm(1)
        assert set(left_edges(world, draw, 5)) <= {63, 64}


def test_a_spring_point_stretches_once_it_has_travelled(draw):
    place, effect = fx.Transform((10, 48)), fx.Effect(size=2, look=STREAK.replace(stretch=3))
    world = fx.World()
    entity = world.add(place, fx.SpringPoints([(0, 0)], effect=effect))
    world.step()
    place.position, path = (70, 48), [10]
    for _ in range(6):
        world.step()
        path.append(world.points(entity)[0, 0])
        left, _, width, _ = lit(draw(world), 20)
        assert left >= 9
    assert width == pytest.approx(3 * (path[-1] - path[-2]), abs=1.5)
    assert width > 6
