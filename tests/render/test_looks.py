"""The registry of looks, and animated textures, objects and ribbons in both renderers."""

import numpy as np
import pytest
from support import FOREVER, PICTURE, cube, lit, throw, world_with
from support.pictures import FACING, MIDDLE, near, one

import tuftfx as fx
from tuftfx.components import looks
from tuftfx.render.geometry.look_registry import LookKind, LookRegistry
from tuftfx.render.geometry.looks import LOOKS


def test_every_look_is_registered():
    classes = {c for c in vars(looks).values() if isinstance(c, type) and issubclass(c, looks.Look)}
    assert {kind.component for _, kind in LOOKS.kinds} == classes - {looks.Look}


def test_a_look_with_no_registration_raises(draw):
    class Halo(looks.Look):
        pass

    with pytest.raises(TypeError, match=r"Effect\.look: Halo cannot be drawn"):
        draw(one(look=Halo()))


@pytest.mark.parametrize("base", [fx.Point, fx.Sprite, fx.OrientedSprite, fx.Ribbon])
def test_a_subclass_of_a_look_is_drawn_as_its_base(base, draw):
    ours, theirs = (
        draw(one(velocity=(600, 0), steps=2, size=6, look=look()))
        for look in (base, type("Mine", (base,), {}))
    )
    assert ours.any()
    assert np.array_equal(ours, theirs)


def test_looks_share_a_parameter_only_if_it_has_one_type():
    registry = LookRegistry()
    registry.kinds = [(0, LookKind(fx.Point, parameters={"arm": ("f4", id)}))] * 2
    assert registry.row_type()["arm"] == np.float32
    registry.kinds.append((1, LookKind(fx.Line, parameters={"arm": ("i4", id)})))
    with pytest.raises(ValueError, match="arm"):
        registry.row_type()


def frame_grid(count, columns, rows):
    """Frame n is all of red n * 20 + 20."""
    reds = np.zeros(columns * rows, np.uint8)
    reds[:count] = np.arange(count) * 20 + 20
    return np.dstack(
        [
            reds.reshape(rows, columns).repeat(4, 0).repeat(4, 1),
            *np.zeros((2, 4 * rows, 4 * columns)),
        ]
    )


@pytest.mark.parametrize(
    ("options", "frames"),
    [
        ({"playback": "ping_pong"}, [0, 1, 2, 3, 2, 1, 0, 1]),
        ({"playback": "once"}, [0, 1, 2, 3, 3, 3, 3, 3]),
        ({"start_frame": 2}, [2, 3, 0, 1, 2, 3, 0, 1]),
        ({"playback": "life"}, [0, 0, 1, 1, 2, 2, 3, 3]),
        ({"start_frame": 3, "frame_time": 0}, [3] * 8),
        ({"texture": frame_grid(7, 3, 3), "frames": 7}, [0, 1, 2, 3, 4, 5, 6, 0]),
        (
            {"texture": frame_grid(5, 5, 1), "frames": None, "grid": (5, 1)},
            [0, 1, 2, 3, 4, 0, 1, 2],
        ),
        ({"texture": np.hsplit(frame_grid(3, 3, 1), 3), "frames": None}, [0, 1, 2, 0, 1, 2, 0, 1]),
    ],
)
def test_frames_play_in_order_with_no_bleeding(options, frames, draw):
    look = fx.Sprite(**{"texture": frame_grid(4, 2, 2), "frames": 4, "frame_time": 0.1} | options)
    world = throw(one(size=40, life=0.8, look=look), (10, 10), size=2, life=0.8, look=look)
    for frame in frames:
        reds = draw(world)[..., 0]
        assert set(reds[28:68, 44:84].ravel()) == set(reds[9:11, 9:11].ravel()) == {frame * 20 + 20}
        world.step(6)


def picks(look, draw):
    world = fx.World()
    for place in range(200):
        throw(world, (place % 20 * 6 + 3, place // 20 * 6 + 3), size=4, look=look)
    first = draw(world)[3:60:6, 3:120:6, 0]
    world.step(9)
    assert np.array_equal(draw(world)[3:60:6, 3:120:6, 0], first)
    return dict(zip(*np.unique(first, return_counts=True), strict=True))


def test_start_frames_and_objects_are_picked_at_birth(draw):
    assert picks(fx.Sprite(frame_grid(4, 2, 2), frames=4, start_frame=(1, 3)), draw).keys() == {
        40,
        60,
        80,
    }
    images = picks(fx.Object(np.hsplit(frame_grid(3, 3, 1), 3)), draw)
    assert images.keys() == {20, 40, 60}
    assert min(images.values()) > 45
    square = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
    meshes = [fx.Mesh(square, [(0, 1, 2, 3)], colors=[(red, 0, 0)] * 4) for red in (9, 99)]
    assert picks(fx.Object(meshes), draw).keys() == {9, 99}


def test_a_mesh_is_solid_shaded_and_tumbles(draw):
    look = fx.Object([fx.Mesh(*cube(0.5))])
    world = one((0, 0, 0), dims=3, size=8, spin=50, color=(255, 255, 255, 128), look=look)
    picture = draw(world, camera=FACING)
    assert lit(picture) == (32, 16, 64, 64)
    assert len(np.unique(picture[16:80, 32:96])) == 1  # no seam, and no far side showing through
    world.step(50)
    assert 3 <= len(np.unique(draw(world, camera=FACING))) <= 4


def test_the_near_facets_of_an_open_mesh_cover_the_far_ones(draw):
    vertices = [(x, y, z) for z in (1, -1) for x, y in ((-2, -2), (2, -2), (0, 2))]
    look = fx.Object([fx.Mesh(vertices, [(0, 1, 2), (3, 4, 5)], colors=["red"] * 3 + ["blue"] * 3)])
    for z, channel in ((10, 0), (-10, 2)):
        assert (
            draw(one((0, 0, 0), dims=3, look=look), camera=fx.Camera3D((0, 0, z)))[48, 64].argmax()
            == channel
        )


def test_a_path_ribbon_has_the_particles_width_and_color_and_its_own_length(draw):
    world = one((10, 48), (120, 0), 10, size=6, color=(0, 200, 100), look=fx.Ribbon(length=0.25))
    assert lit(draw(world), 20) == (10, 45, 20, 6)
    world.step(30)
    picture = draw(world)
    assert lit(picture, 20) == (60, 45, 30, 6)
    near(picture[46:50, 60:90], (0, 200, 100))
    world.update(1.5 / 60)
    assert lit(draw(world), 20) == (61, 45, 30, 6)


def test_a_tapered_ribbon_narrows_to_its_tail(draw):
    picture = draw(one((10, 48), (240, 0), 25, size=20, look=fx.Ribbon(taper=True)))[..., 0]
    near(picture[:, [65, 80, 95]].sum(axis=0) / 255, [5, 10, 15], 0.4)


def test_ribbons_have_no_gap_or_overlap_at_their_joints(draw):
    world = one((94, 48), size=8, color=(255, 255, 255, 128), look=fx.Ribbon(length=0.3))
    world.add(fx.Transform(MIDDLE), fx.Vortex(2 * 60 * 18, radius=30))
    world.step(45)
    y, x = np.mgrid[: PICTURE[1], : PICTURE[0]] + 0.5
    picture = draw(world)[..., 0]
    on_the_arc = (np.abs(np.hypot(x - 64, y - 48) - 30) < 2.5) & (y < 48)
    assert picture.max() == picture[on_the_arc].min() == 128


def test_an_emitter_ribbon_runs_in_birth_order_and_breaks_at_a_teleport(draw):
    effect = fx.Effect(
        life=1, size=12, end_size=2, end_color="blue", look=fx.Ribbon(through="emitter")
    )
    world, transforms = fx.World(), [fx.Transform((10, y)) for y in (20, 70)]
    for transform in transforms:
        world.add(transform, fx.Emitter(effect, fx.Rate(20)))
        transform.position = (60, transform.position[1])
    world.step(30)
    picture = draw(world)
    assert picture[20, 11:54, 2].min() == 255
    assert not picture[30:60].any()
    near(picture[20, [15, 50], 0], [141, 230], 2)
    near(picture[:40, [15, 50], 2].sum(axis=0) / 255, [7.5, 11], 0.3)
    world.teleport(1, (90, 20))
    transforms[0].position = (120, 20)
    world.step(12)
    picture = draw(world)
    assert picture[20, 91:110, 2].min() == 255
    assert not picture[:40, 57:89].any()


def test_a_mutation_box_changes_the_texture(draw):
    world = one(size=20)
    world.add(fx.MutationBox(0, size=1000, to_texture="ring"))
    world.step()
    world.remove(1)
    assert np.array_equal(draw(world), draw(one(size=20, look=fx.Sprite("ring"))))


@pytest.mark.parametrize("look", [fx.Point(), fx.Line(), fx.Object([fx.Mesh(*cube(0.5))])])
def test_a_new_texture_leaves_a_look_with_no_image_as_it_was(look, draw):
    plain, mutated = (one((0, 0, 0), (60, 0, 0), dims=3, size=3, look=look) for _ in range(2))
    mutated.add(fx.MutationBox(0, size=1000, to_texture="ring"))
    pictures = [world.step(2) or draw(world, camera=FACING) for world in (plain, mutated)]
    assert pictures[0].any()
    assert np.array_equal(*pictures)


@pytest.mark.parametrize("through", ["path", "emitter"])
def test_a_wide_ribbon_stays_smooth_where_its_nodes_wobble(through, draw):
    look, transform = fx.Ribbon(through=through, length=1), fx.Transform((10, 48))
    effect = FOREVER.replace(size=30, color=(255, 255, 255, 128), look=look)
    generator = fx.Bursts((0, 1)) if through == "path" else fx.PerDistance(0.5)
    space = "local" if through == "path" else "world"
    world = world_with(transform, fx.Emitter(effect, generator, space=space))
    for frame in range(1, 28):
        transform.position = (10 + 4 * frame, 48 + frame % 3)
        world.step()
    assert set(draw(world)[37:61, 35:95, 0].ravel()) == {128}
