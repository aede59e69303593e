"""A negative scale gives the mirror image of everything, at once."""

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import FOREVER, SurfacePainter, axes, close, cube, world_with
from support.frames import CAMERAS, FLAG, assert_alike, carried, move, pose
from support.interruption import interrupted
from support.pictures import QUARTERS

import tuftfx as fx

PLAIN, LEFT = (1, 1, 1), (-1, 1, 1)
SPACES = ["world", "local"]
SPRAY = fx.Effect(life=9, speed=(10, 30), spread=180, size=5, look=FLAG)
SPARK = fx.Effect(life=0.2, speed=40, yaw=(10, 50), size=4, spin=200, look=FLAG)
LOOKS = [
    FLAG.replace(pivot=(0.1, 0.9)),
    FLAG.replace(face_velocity=True, pivot=(1, 0.2)),
    fx.OrientedSprite(QUARTERS),
    fx.RadialSprite(QUARTERS, center="emitter"),
]


def lopsided_fields(dims):
    """For each field that could tell left from right, a value that does."""
    return {
        "speed": (20, 40),
        "spread": 30,
        "yaw": (10, 60),
        "pitch": (10, 40),
        "velocity": axes(dims, 20, -9, 5),
        "jitter": 25,
        "inherit": 0.5,
        "rotation": (10, 70),
        "spin": (60, 200),
        "aligned": True,
        "acceleration": axes(dims, 70, 0, 20),
        "radial_acceleration": 60,
        "tangential_acceleration": 90,
        "radial_speed": 15,
        "swirl": 70,
        "orbit_radius": 12,
        "orbit_speed": fx.Curve(100, 300),
        "turn": 80,
        "deceleration": 9,
        "sway": 3,
        "drift_x": 20,
        "drift_y": 9,
        "drift_z": 9,
        "aspect": 0.6,
    }


def lopsided_shapes(dims):
    points = [axes(dims, 9, 2, 1), axes(dims, -3, 8, 4), axes(dims, 5, -6, -2)]
    return [
        fx.PointShape(),
        fx.DiscShape(9, arc=(10, 100)),
        fx.CurveShape(points),
        fx.PointsShape(points, normals=points[::-1]),
    ]


def walked(emitter, dims, signs, steps=18):
    """A world in which an emitter has moved and turned, as some mirror shows that."""
    transform = fx.Transform(**pose(dims, signs, (5, 3, 1), (10, 20, 25)))
    world = world_with(transform, emitter.replace(), dims=dims)
    world.step(steps // 2)
    move(transform, pose(dims, signs, (14, -4, 3), (25, 5, 50)))
    world.update((steps // 2 + 0.4) / 60)
    return world


def assert_mirrored(world, plain, signs):
    """Each particle of `world` is the mirror image of its twin in `plain`."""
    signs, mirrored, particles = signs[: world.dims], world.particles(), plain.particles()
    assert len(particles)
    close(mirrored.position, particles.position * signs, 2e-3)
    close(mirrored.velocity, particles.velocity * signs, 2e-2)
    close(mirrored.rotation, particles.rotation * np.prod(signs), 1e-2)


def assert_flipped(draw, world, plain, signs=LEFT, share=0.01):
    picture, unflipped = (draw(each, camera=CAMERAS[world.dims]) for each in (world, plain))
    assert_alike(picture, unflipped[:: signs[1], :: signs[0]], share)


@pytest.mark.parametrize("signs", [LEFT, (1, -1, 1), (-1, -1, 1), (1, 1, -1), (-1, -1, -1)])
@pytest.mark.parametrize("space", SPACES)
def test_any_axes_mirror_every_field_at_once(signs, space, dims):
    effect = SPRAY.replace(**lopsided_fields(dims))
    emitter = fx.Emitter(effect, fx.Rate(40), shape=lopsided_shapes(dims)[2], space=space)
    assert_mirrored(walked(emitter, dims, signs), walked(emitter, dims, PLAIN), signs)


@settings(max_examples=30)
@given(data=st.data())
def test_any_effect_that_faces_left_draws_the_flipped_picture(data):
    dims = data.draw(st.sampled_from([2, 3]))
    fields = data.draw(st.sets(st.sampled_from(list(lopsided_fields(dims))), min_size=3))
    effect = SPRAY.replace(spread=0, look=data.draw(st.sampled_from(LOOKS)))
    emitter = fx.Emitter(
        effect.replace(**{name: lopsided_fields(dims)[name] for name in fields}),
        fx.Rate(30),
        shape=data.draw(st.sampled_from(lopsided_shapes(dims))),
        direction=data.draw(st.sampled_from(["forward", "normal", axes(dims, 1, -2, 1)])),
        space=data.draw(st.sampled_from(SPACES)),
    )
    world, plain = walked(emitter, dims, LEFT), walked(emitter, dims, PLAIN)
    assert_mirrored(world, plain, LEFT)
    assert_flipped(SurfacePainter(), world, plain)


@pytest.mark.parametrize("name", fx.presets.__all__)
@pytest.mark.parametrize(("dims", "crisp"), [(2, False), (3, False), (2, True)])
def test_a_preset_that_faces_left_draws_the_flipped_picture(name, dims, crisp, draw):
    area = {"width": 60, "height": 40, "amount": 9} if name in ("rain", "snow", "leaves") else {}
    emitter = getattr(fx.presets, name)(
        scale=0.6 if dims == 2 else 30, dims=dims, crisp=crisp, **area
    )
    steps = 4 if name in ("hit", "muzzle_flash") else 18
    world, plain = walked(emitter, dims, LEFT, steps), walked(emitter, dims, PLAIN, steps)
    # A pixel at the end of a short trail may differ.
    assert_flipped(draw, world, plain, share=0.03)


@pytest.mark.parametrize("signs", [LEFT, (1, -1, 1), (-1, -1, 1)])
def test_sprites_flip_along_the_mirrored_axes(signs, dims, draw):
    emitter = fx.Emitter(SPRAY.replace(size=16, rotation=20, spin=90), fx.Rate(10))
    assert_flipped(draw, walked(emitter, dims, signs), walked(emitter, dims, PLAIN), signs)


@pytest.mark.parametrize(
    "children",
    [
        {"attached": fx.Emitter(SPARK, fx.Rate(40), shape=fx.LineShape(6))},
        {"on_birth": fx.Child(SPARK, 2, aimed=True)},
        {"on_death": fx.Child(SPARK.replace(yaw=0, on_birth=fx.Child(SPARK)), 3)},
        {"on_hit": fx.Child(SPARK, 3)},
    ],
    ids=lambda children: next(iter(children)),
)
def test_children_are_mirrored_as_their_parents_are(children, dims):
    emitter = fx.Emitter(SPRAY.replace(life=0.15, speed=150, **children), fx.Rate(30))
    worlds = []
    for signs in (LEFT, PLAIN):
        worlds.append(walked(emitter, dims, signs, steps=2))
        worlds[-1].add(fx.SphereDeflector(25))
        worlds[-1].step(16)
    assert worlds[0].stats.born > 10
    assert_mirrored(*worlds, LEFT)


def test_gravity_still_pulls_down_and_so_does_an_own_acceleration():
    effect = FOREVER.replace(velocity=(3, 4), acceleration=(60, 120))
    world = world_with(fx.Transform(scale=-1), fx.Emitter(effect, fx.Bursts((0, 1))))
    world.add(fx.Transform(scale=-1), fx.Gravity((600, 1200)))
    world.step()
    close(world.particles().velocity, [(-3 - 1 + 10, -4 + 2 + 20)], 1e-4)


def test_a_flip_mirrors_live_local_particles_at_once_and_they_carry_on_so(dims, draw):
    effect = SPRAY.replace(**lopsided_fields(dims))
    (world, transform), (plain, _) = carried(effect, dims), carried(effect, dims)
    for each in (world, plain):
        each.update(10.5 / 60)
    transform.scale = LEFT[:dims]
    for seconds in (0, 0.3 / 60, 0.7 / 60, 0.2):
        for each in (world, plain):
            each.update(seconds)
        assert_mirrored(world, plain, LEFT)
        assert_flipped(draw, world, plain)
    transform.scale = 1
    world.update(0)
    assert_mirrored(world, plain, PLAIN)


@pytest.mark.parametrize("look", [fx.Line(), fx.OrientedSprite(QUARTERS), fx.Ribbon()], ids=repr)
def test_a_flip_leaves_no_streak(look, draw):
    effect = SPRAY.replace(speed=200, size=3, look=look)
    (world, transform), (plain, _) = carried(effect, 2), carried(effect, 2)
    for steps in (6.5, 0, 1, 1):
        for each in (world, plain):
            each.update(steps / 60)
        if transform.scale == 1:
            transform.scale = LEFT[:2]
        else:  # a line of three pixels can gain or lose one at an end
            assert_flipped(draw, world, plain, share=0.2 if look == fx.Line() else 0.01)


def test_a_flip_is_no_travel_and_loses_none(dims):
    transform, hand = fx.Transform(), fx.PointsShape([axes(dims, 50)])
    world = world_with(transform, fx.Emitter(FOREVER, fx.PerDistance(1), shape=hand), dims=dims)
    world.step()
    move(transform, {"scale": LEFT[:dims], "position": axes(dims, 0, 10.5)})
    world.step(4)
    born = world.particles().position
    close(born[:, 0], [-50] * 10)
    close(np.diff(born[:, 1]), [1] * 9, 1e-4)


def test_a_rotation_that_comes_with_a_flip_is_not_swept_through():
    gun = fx.Transform(rotation=30)
    world = world_with(gun, fx.Emitter(FOREVER.replace(speed=2), fx.Rate(600)))
    move(gun, {"scale": (1, -1), "rotation": 150})
    world.step(2)
    close(world.particles().velocity, [(-(3**0.5), 1)] * 20, 1e-5)


def test_a_deflector_that_flips_sweeps_nothing_aside(dims):
    corners, faces = cube(5)
    wall = fx.MeshDeflector(np.add(corners, (30, 0, 0)), faces) if dims == 3 else None
    transform = fx.Transform()
    world = world_with(transform, wall or fx.TileDeflector(["  #"], size=10), dims=dims)
    world.burst(FOREVER, 1, at=axes(dims, 0, 2))
    world.burst(FOREVER.replace(velocity=axes(dims, -60), bounce=1), 1, at=axes(dims, 0, 2))
    world.step()
    transform.scale = LEFT[:dims]
    world.step(40)
    close(world.particles().position[0], axes(dims, 0, 2))
    close(world.particles().velocity[1], axes(dims, 60), 1e-3)


@pytest.mark.parametrize("signs", [LEFT, (1, 1, -1)])
@pytest.mark.parametrize(
    "make",
    [
        lambda: fx.GlobalWind(90),
        lambda: fx.GlobalWind(90, gusts=0.5, gust_length=20),
        lambda: fx.LocalWind(200, radius=30, decay=0.1),
        lambda: fx.Magnet(0.02, radius=20),
        lambda: fx.Vortex(300, radius=20),
        lambda: fx.Turbulence(200, size=15),
        lambda: fx.DisruptionBox(9, size=40),
        lambda: fx.Tunnel(60, radius=9, length=30, absorption_radius=40),
        lambda: fx.BoxDeflector(12),
    ],
)
def test_interactors_and_deflectors_are_mirrored_with_their_entity(make, signs, dims):
    worlds = []
    for each in (signs, PLAIN):
        worlds.append(walked(fx.Emitter(SPRAY, fx.Rate(60)), dims, each))
        worlds[-1].add(fx.Transform(**pose(dims, each, (3, 2, 1), (10, 30, 20))), make())
        worlds[-1].step(12)
    assert_mirrored(*worlds, signs)


def test_grass_and_springs_are_mirrored_with_their_entity(dims):
    roots, worlds = [axes(dims, 4, 0, 1), axes(dims, 20, 2, 3)], []
    for signs in (LEFT, PLAIN):
        transform = fx.Transform(**pose(dims, PLAIN, rotation=(0, 40, 0)))
        parts = fx.GrassPatch(roots, height=20), fx.GlobalWind(300), fx.Attractor(strength=0.2)
        world = world_with(transform, *parts, fx.SpringPoints(roots), dims=dims)
        move(transform, pose(dims, signs, rotation=(0, 40, 0)))
        world.teleport(1)
        world.step(10)
        worlds.append(world)
    close(worlds[0].blades(1), worlds[1].blades(1) * LEFT[:dims], 1e-3)
    close(worlds[0].points(1), worlds[1].points(1) * LEFT[:dims], 1e-3)


def test_toward_is_where_forward_points_in_a_mirror_too(dims):
    aim, scale = axes(dims, 0.6, 0.8), (-1, 1, -1)[:dims]
    transform = fx.Transform(toward=aim, scale=scale)
    world = world_with(transform, fx.Emitter(FOREVER.replace(speed=1), fx.Rate(1)), dims=dims)
    world.step()
    close(transform.toward, aim)
    close(world.particles().velocity, [aim])


def test_a_follower_changes_sides_with_no_travel():
    body, follow = pygame.Rect(100, 50, 20, 40), {"anchor": "topright", "offset": (6, -2)}
    world = world_with(fx.Follow(body, **follow), fx.Emitter(FOREVER, fx.PerDistance(1)))
    transform = world.get(1, fx.Transform)
    for scale, hand in [(1, (126, 48)), ((-1, 1), (94, 48)), ((1, -1), (126, 92)), (1, (126, 48))]:
        transform.scale = scale
        world.step(2)
        assert (transform.position, world.stats.born) == (hand, 0)


def slash(dims):
    arc = fx.Emitter(SPARK, fx.Bursts((0, 5)), offset=axes(dims, 12, -4, 2))
    aimed = arc.replace(direction=axes(dims, 2, -1, 1), shape=lopsided_shapes(dims)[2])
    return {
        "effect": SPRAY.replace(**lopsided_fields(dims)),
        "emitter": aimed,
        "delayed": aimed.replace(delay=0.05),
        "composite": fx.Composite(arc, aimed, aimed.replace(generators=fx.Rate(90)), duration=0.2),
    }


@pytest.mark.parametrize("kind", slash(2))
@pytest.mark.parametrize("toward", [None, (3, -1, 1)])
def test_a_flipped_burst_is_the_mirror_image(kind, toward, dims):
    effect, worlds = slash(dims)[kind], []
    for signs in (LEFT, PLAIN):
        at, aim = np.multiply((5, 3, 1), signs)[:dims], toward and np.multiply(toward, signs)[:dims]
        worlds.append(world := fx.World(dims=dims))
        count = 6 if kind == "effect" else None
        world.burst(effect, count, at=at, toward=aim, flip_x=signs == LEFT)
        world.step(8)
    assert_mirrored(*worlds, LEFT)
    assert_flipped(SurfacePainter(), *worlds)


def test_a_composite_flips_as_one_with_its_offsets(dims):
    parts = [fx.Emitter(SPRAY, fx.Rate(30), offset=axes(dims, 9, 4), space=s) for s in SPACES]
    composite = fx.Composite(*parts)
    assert_mirrored(walked(composite, dims, LEFT), walked(composite, dims, PLAIN), LEFT)


def test_spring_sprites_are_flipped(draw):
    springs, worlds = fx.SpringPoints([(20, 9)], effect=SPRAY.replace(size=20)), []
    for signs in (LEFT, PLAIN):
        worlds.append(world := world_with(fx.Transform(), springs.replace()))
        world.step()
        world.get(1, fx.Transform).scale = signs[:2]
        world.step()
    assert_flipped(draw, *worlds)


def test_an_exception_at_any_line_of_a_flip_mirrors_each_particle_once():
    (world, transform), (plain, _) = carried(SPRAY, 2), carried(SPRAY, 2)
    world.step(9)
    plain.step(9)
    snapshot = world.snapshot()

    def make():
        world.restore(snapshot)
        transform.scale = LEFT[:2]

    for _ in interrupted(make, lambda _: world.update(0), within="storage/pose_history"):
        world.update(0)
        assert_mirrored(world, plain, LEFT)


@pytest.mark.parametrize("scale", [0, (-1, 1), -2])
def test_weather_fills_its_view_at_any_scale(scale):
    view = pygame.Rect(100, 0, 320, 180)
    world = world_with(fx.Transform(scale=scale), fx.presets.snow(view=view, amount=9))
    world.step(2)
    close(np.median(world.particles().position, axis=0), view.center, 20)
