"""Bad input raises at once, names the field, and changes nothing."""

import dataclasses
import math

import numpy as np
import pygame
import pytest
from support import FOREVER, cube, world_with

import tuftfx as fx
from tuftfx.components.base.data import Data

NAN, INF = math.nan, math.inf
LINE = [(0, 0), (1, 0)]

EXAMPLES = [
    fx.Transform((0, 0)),
    fx.Effect(),
    fx.Child(FOREVER),
    fx.Emitter(FOREVER),
    fx.Composite(),
    fx.ParticleSet(1),
    fx.spawn(LINE),
    fx.Rate(1),
    fx.PerDistance(1),
    fx.Periodic(1),
    fx.Bursts(),
    fx.Burst(0, 1),
    fx.EvenRing(life=1),
    fx.Fill(pygame.Rect(0, 0, 1, 1), 1),
    fx.Curve(1),
    fx.Gradient("red"),
    fx.Point(),
    fx.Line(),
    fx.Sprite(),
    fx.OrientedSprite(),
    fx.RadialSprite(),
    fx.Ribbon(),
    fx.Object(["star"]),
    fx.Mesh(*cube()),
    fx.PointShape(),
    fx.LineShape(1),
    fx.RectangleShape((1, 1)),
    fx.BoxShape((1, 1)),
    fx.DiscShape(1),
    fx.CircleShape(1),
    fx.CylinderShape(1, 1),
    fx.SphereShape(1),
    fx.CurveShape(LINE),
    fx.MeshShape(*cube()),
    fx.PointsShape(LINE),
    fx.MaskShape("star"),
    fx.ImageShape("star"),
    fx.Follow([0, 0]),
    fx.Formula(),
    fx.Gravity(1),
    fx.Atmosphere(1),
    fx.GlobalWind(1),
    fx.LocalWind(1, radius=1),
    fx.Magnet(1, radius=1),
    fx.Vortex(1, radius=1),
    fx.Turbulence(1, size=1),
    fx.DisruptionBox(1),
    fx.MutationBox(1),
    fx.Tunnel(1, radius=1, length=1),
    fx.KillZone(1),
    fx.PlaneDeflector(),
    fx.InfinitePlaneDeflector(),
    fx.SphereDeflector(),
    fx.CylinderDeflector(),
    fx.BoxDeflector(),
    fx.MeshDeflector(LINE),
    fx.TileDeflector([[1]], size=1),
    fx.SpringPoints(LINE),
    fx.Attractor(),
    fx.GrassPatch(LINE, height=1),
    fx.Pusher(1),
    fx.Skin(*cube()),
    fx.TileShape([[1]], size=1),
    fx.Tile(0.5, 1),
    fx.Camera2D(),
    fx.Camera3D(),
    fx.MatrixCamera(np.eye(4), np.eye(4)),
]


def test_every_public_description_has_an_example():
    kinds = {getattr(fx, name) for name in fx.__all__}
    assert {k for k in kinds if isinstance(k, type) and issubclass(k, Data)} == set(
        map(type, EXAMPLES)
    )


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: type(example).__name__)
def test_every_field_refuses_nonsense_by_name(example):
    assert repr(example.replace()) == repr(example)
    for field in dataclasses.fields(example):
        for bad in (
            NAN,
            INF,
            -INF,
            (NAN, 0),
            [(0, INF), (1, 1), (2, 2)],
            object(),
            {None: 1},
            10**400,
        ):
            with pytest.raises((ValueError, TypeError), match=rf"\.{field.name}: "):
                example.replace(**{field.name: bad})


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: fx.Effect(life=-1), "Effect.life: must be at least 0"),
        (lambda: fx.Effect(life=(2, 1)), r"Effect.life: a range is \(low, high\)"),
        (lambda: fx.Effect(life=fx.choice(1, -1)), "Effect.life"),
        (lambda: fx.Effect(life=fx.Curve(1, 2)), "cannot be a Curve, which is for: .*opacity, "),
        (
            lambda: fx.Effect(color="gld"),
            "Effect.color: 'gld' is not a colour; did you mean 'gold'",
        ),
        (lambda: fx.Effect(color=(1.0, 0.5, 0.0)), r"write \(255, 128, 0\)"),
        (lambda: fx.Effect(color=("red", "blue")), "fx.between"),
        (lambda: fx.Effect(color=(300, 0, 0)), "Effect.color"),
        (lambda: fx.Effect(size=fx.Curve(1, 2), end_size=1), "Effect.end_size"),
        (lambda: fx.Effect(size=fx.Curve({0: 1, 2: 1})), "from 0 to 1"),
        (lambda: fx.Effect(interactors=fx.SphereDeflector), "Effect.interactors"),
        (lambda: fx.Effect(attached=fx.Emitter(FOREVER, capacity=3)), "cannot have capacity"),
        (lambda: fx.Effect().replace(colour="red"), "did you mean 'color'"),
        (lambda: fx.Effect(colour="red"), "Effect has no field 'colour'; did you mean 'color'"),
        (lambda: fx.Effect(lifetime=2), "did you mean 'life'"),
        (lambda: fx.Effect(color=["red", "gold", "blue"]), "Effect.color: .* fx.choice"),
        (lambda: fx.Emitter(FOREVER, rate=50), r"no field 'rate'; .* fx.Rate\(50\)"),
        (lambda: fx.Magnet(1, raduis=5), "Magnet has no field 'raduis'; did you mean 'radius'"),
        (lambda: fx.TileDeflector(["#"], 32), r"takes 1 by position: .* size=\.\.\.$"),
        (lambda: fx.GlobalWind((40, 0)), "GlobalWind.force: .* `toward`"),
        (lambda: fx.GrassPatch([pygame.Rect(0, 0, 9, 9)] * 2), "GrassPatch.roots: takes one Rect"),
        (lambda: fx.Emitter(FOREVER, fx.Burst(0, 9)), "fx.Bursts"),
        (lambda: fx.Magnet(1), "missing .* 'radius'"),
        (lambda: fx.Transform(toward=3), "Transform.toward: must be a vector"),
        (lambda: fx.Curve({1: 0, 0: 1}), "must not decrease"),
        (
            lambda: fx.Sprite("missing.png"),
            "Sprite.texture: there is no texture file 'missing.png'",
        ),
        (lambda: fx.Sprite("smok"), "did you mean 'smoke'"),
        (lambda: fx.Sprite(np.zeros((0, 4, 4))), "Sprite.texture"),
        (lambda: fx.Sprite(np.full((2, 2), 0.5)), "multiply the array by 255"),
        (lambda: fx.Sprite(frames=9, grid=(2, 2)), "Sprite.frames"),
        (lambda: fx.Sprite(blend=("one", "two")), "Sprite.blend"),
        (lambda: fx.Transform((1, 2, 3, 4)), "Transform.position: must have 2 or 3 axes"),
        (lambda: fx.Transform(toward=(0, 0)), "Transform.toward"),
        (lambda: fx.Transform(scale=1e10), "Transform.scale: must be from"),
        (lambda: fx.Transform(scale=(1, -1e10)), "Transform.scale"),
        (lambda: fx.World().burst(fx.Effect(), 1, flip_x=-1), "burst flip_x"),
        (lambda: fx.Rate(1e12), "Rate.per_second"),
        (
            lambda: fx.Bursts({"time": 1, "count": 5, "cycle": 3}),
            "no key 'cycle'; did you mean 'cycles'",
        ),
        (lambda: fx.Burst(0, 1, cycles=2), "Burst.interval"),
        (lambda: fx.EvenRing(life=1, burst=2.5), "EvenRing.burst: must be a whole number"),
        (lambda: fx.Emitter(FOREVER, fx.EvenRing(life=1)), "Emitter.capacity: an EvenRing needs"),
        (lambda: fx.Emitter(FOREVER, capacity=10**9), "Emitter.capacity"),
        (lambda: fx.Emitter(FOREVER, 50), "such as fx.Rate"),
        (lambda: fx.Emitter(FOREVER, loop=True), "needs a duration"),
        (
            lambda: fx.Emitter(fx.Effect(size=fx.driven("heat"))),
            "Effect.size: it is driven by 'heat'",
        ),
        (lambda: fx.spawn([1, 2]), "spawn.points: P: must have shape"),
        (lambda: fx.spawn(LINE, speed=(1, 2)), "spawn.speed: the points have no 'N'"),
        (lambda: fx.spawn({"P": LINE, "heat": [1]}), "heat has 1 rows for 2 points"),
        (lambda: fx.spawn({"P": LINE, "id": [4, 4]}), "id: must all differ"),
        (lambda: fx.MaskShape(np.zeros((4, 4))), "no filled pixel"),
        (lambda: fx.MeshShape(cube()[0], cube()[1][1:], hollow=False), "only a closed mesh"),
        (lambda: fx.MeshDeflector(cube()[0], [(0, 1, 8)]), "MeshDeflector.faces: row 0"),
        (lambda: fx.MeshDeflector(cube()[0], [(0, 1, -1)]), "MeshDeflector.faces: row 0"),
        (lambda: fx.MeshDeflector([(0, 0), (NAN, 1)]), "MeshDeflector.vertices: .* row 1"),
        (lambda: fx.TileDeflector({(0, 0), (10**6, 10**6)}, size=1), "TileDeflector.cells"),
        (lambda: fx.SpringPoints(LINE, grid=(2, 2)), "SpringPoints.grid"),
        (lambda: fx.TileDeflector([pygame.Rect(0, 0, 8, 8)], size=8), "cells: for Rects, write"),
        (lambda: fx.TileDeflector([(10, 2), (10, 3)], size=8), "cells: .* make them a set"),
        (lambda: fx.spawn(LINE, effect=fx.Effect(life=9)), "give the spawn its lifetime"),
        (lambda: fx.Effect(yaw=-90), r"Effect.yaw: .* write \(-90, -90\)"),
        (lambda: fx.Effect(color=(255, 0, 0, 0.5)), "alpha runs from 0 to 255"),
        (lambda: fx.Effect(velocity=((0, 0), (1, 1))), "Effect.velocity: .* fx.between"),
        (lambda: fx.Sprite(frames=4, playback="once"), "Sprite.frame_time"),
        (lambda: fx.World(dims=4), "World.dims"),
        (lambda: fx.World(dt=0), "World.dt"),
        (lambda: fx.World(max_particles=10**9), "World.max_particles"),
    ],
)
def test_mistakes_get_clear_errors(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


@pytest.mark.parametrize("first", ["colour", "lifetime", "sped", "sise"])
def test_of_several_misspelt_fields_the_first_is_named(first):
    fields = dict.fromkeys([first, "colour", "lifetime", "sped", "sise"], 1)
    with pytest.raises(TypeError, match=f"has no field '{first}'"):
        fx.Effect().replace(**fields)


def test_a_guess_at_a_name_is_shown_those_like_it():
    with pytest.raises(AttributeError, match="'TileMap'; there is Tile, TileDeflector, TileShape"):
        fx.TileMap  # noqa: B018


def set_field(kind, name, value):
    return lambda world: setattr(world.get(1, kind), name, value)


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (set_field(fx.Transform, "position", (NAN, 0)), "Transform.position"),
        (set_field(fx.Transform, "position", (1, 2, 3)), "Transform.position: has 3 axes"),
        (set_field(fx.Transform, "rotation", (1, 2, 3)), "Transform.rotation: has 3 axes"),
        (set_field(fx.Transform, "toward", (1, 2, 3)), "Transform.toward: has 3 axes"),
        (set_field(fx.Transform, "postion", (1, 2)), "did you mean 'position'"),
        (
            set_field(fx.Emitter, "effect", fx.Effect(velocity=(0, 0, 1))),
            "Effect.velocity: has 3 axes",
        ),
        (set_field(fx.Emitter, "shape", fx.BoxShape((1, 1, 1))), "BoxShape.size: has 3 axes"),
        (set_field(fx.Emitter, "generators", [fx.EvenRing(life=1)]), "Emitter.capacity"),
        (lambda world: setattr(world.get(1, fx.Emitter).effect, "life", 2), "immutable"),
        (lambda world: setattr(world, "time_scale", -1), "time_scale"),
        (lambda world: world.add(fx.Gravity(5), fx.Transform((0, 0, 0))), "Transform.position"),
        (lambda world: world.add(fx.Gravity(5), fx.Gravity(6)), "one Gravity at most"),
        (lambda world: world.add(fx.Gravity(5), FOREVER), "use fx.Emitter"),
        (lambda world: world.add(fx.InfinitePlaneDeflector), "call it"),
        (lambda world: world.add(pygame.Rect(0, 0, 1, 1)), "BoxDeflector"),
        (lambda world: world.add(fx.spawn([(0, 0, 0)])), "spawn.points"),
        (lambda world: world.set(1, fx.Gravity((0, 0, 1))), "Gravity.force"),
        (lambda world: world.get(1, fx.Gravity), "has no Gravity"),
        (lambda world: world.teleport(1, (INF, 0)), "position"),
        (lambda world: world.burst(FOREVER, -1), "burst count"),
        (lambda world: world.burst(FOREVER, 2.5), "burst count"),
        (lambda world: world.burst(FOREVER, 10**12), "burst count: must be from 0 to 16,000,000"),
        (lambda world: world.burst(FOREVER, 1, at=(0, 0, 0)), "burst at"),
        (lambda world: world.burst(FOREVER, 1, toward=(0, 0)), "burst toward"),
        (lambda world: world.burst(FOREVER, 1, life=NAN), "Effect.life"),
        (lambda world: world.burst(FOREVER, 1, shape=fx.BoxShape((1, 1, 1))), "has 3 axes"),
        (lambda world: setattr(world, "timescale", 0), "timescale"),
        (lambda world: world.remove(world.get(1, fx.Emitter)), "a number from World.add"),
        (lambda world: world.remove(1, world.get(1, fx.Emitter)), "must be a type"),
        (lambda world: world.update(NAN), "update seconds"),
        (lambda world: world.update(-1), "update seconds"),
        (lambda world: world.step(1.5), "step count"),
        (lambda world: world.draw(None), "surface"),
        (lambda world: world.draw(pygame.Surface((1, 1)), camera=(NAN, 0)), "camera"),
    ],
)
def test_a_refused_call_leaves_the_world_as_it_was(use, message):
    tried, untouched = (
        world_with(fx.Transform((3, 4)), fx.Emitter(fx.Effect(jitter=9), fx.Rate(200)))
        for _ in "ab"
    )
    with pytest.raises((ValueError, TypeError, AttributeError), match=message):
        use(tried)
    for world in (tried, untouched):
        world.add(fx.Emitter(FOREVER, fx.Rate(70)))
        world.update(0.1)
    assert tried.digest() == untouched.digest()


def test_arrays_are_copied_and_cannot_be_changed_after_their_check():
    vertices, faces = map(np.array, cube())
    mesh = fx.MeshDeflector(vertices, faces)
    faces[0] = 10**6
    assert mesh.faces.max() == 7
    for array in (mesh.faces, mesh.vertices, fx.Sprite().texture.pixels):
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True


def test_vectors_take_what_pygame_takes_and_read_back_immutable():
    transform = fx.Transform(pygame.Vector2(1, 2))
    transform.position += pygame.Vector2(1, 1)
    transform.position += (2, 2)
    assert (transform.position, transform.position * 2 - (1, 1)) == ((4, 5), (7, 9))
    assert fx.Transform(np.array([1, 2, 3], np.int16)).position.z == 3
    with pytest.raises(AttributeError):
        transform.position.x = 5
    colors = ("#ff8000", 0xFF8000FF, (255, 128, 0), [255.0, 128, 0, 255], pygame.Color(255, 128, 0))
    assert {fx.Effect(color=color) for color in colors} == {fx.Effect(color=(255, 128, 0, 255))}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fx.Rate(), "Rate: missing a required argument: 'per_second'"),
        (lambda: fx.Rate(1, per_second=2), "Rate: multiple values for argument 'per_second'"),
        (lambda: fx.Rate(1, 2), "Rate: too many positional arguments"),
    ],
)
def test_a_call_with_too_few_or_too_many_values_names_the_class(call, message):
    with pytest.raises(TypeError, match=message):
        call()
