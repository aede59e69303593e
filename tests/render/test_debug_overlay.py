"""The debug overlay's wireframes, in both renderers."""

import numpy as np
from support import FOREVER, lit, world_with

import tuftfx as fx

OUTLINED = [
    fx.LocalWind(1, radius=3),
    fx.Magnet(1, radius=3),
    fx.Vortex(1, radius=3),
    fx.DisruptionBox(1, size=6),
    fx.MutationBox(1, size=6),
    fx.Tunnel(1, radius=3, length=3),
    fx.KillZone(6),
    fx.Attractor(radius=3),
    fx.PlaneDeflector(6),
    fx.InfinitePlaneDeflector(),
    fx.SphereDeflector(3),
    fx.CylinderDeflector(3),
    fx.BoxDeflector(6),
    fx.TileDeflector([[1]], size=6, offset=(-3, -3)),
]


def test_the_debug_overlay_outlines_every_component(draw, dims):
    corners = np.array([(-3, -3, 0), (3, -3, 0), (0, 3, 0)])[:, :dims]
    shapes = [
        fx.LineShape(6),
        fx.RectangleShape((6, 6)),
        fx.BoxShape((6,) * dims),
        fx.DiscShape(3),
        fx.CircleShape(3),
        fx.CylinderShape(3, 1),
        fx.SphereShape(3),
        fx.CurveShape(corners),
        fx.MeshShape(corners, [(0, 1, 2)]),
        fx.PointsShape(corners),
        fx.MaskShape(np.ones((6, 6))),
        fx.TileShape([[1]], size=6, offset=(-3, -3)),
        fx.TileShape([[1]], size=6, offset=(-3, -3), tops=True),
    ]
    camera = fx.Camera2D((-6.4, -4.8), zoom=10) if dims == 2 else fx.Camera3D((1, 3, 9))
    emitters = [fx.Emitter(FOREVER, fx.Rate(0), shape=shape) for shape in shapes]
    for component in (
        *OUTLINED,
        *emitters,
        fx.MeshDeflector(corners, [(0, 1, 2)]),
        fx.spawn(corners),
    ):
        world = world_with(component, dims=dims)
        assert lit(draw(world, camera=camera)) is None
        assert max(lit(draw(world, camera=camera, debug=True))[2:]) > 45, component
    for component in (fx.Gravity(1), fx.Atmosphere(1), fx.GlobalWind(1), fx.Turbulence(1, size=1)):
        assert lit(draw(world_with(component, dims=dims), camera=camera, debug=True)) is not None


def test_an_outline_follows_its_transform(draw):
    world = world_with(
        fx.Transform((60.5, 40.5), rotation=90, scale=(2, 1)), fx.BoxDeflector((30, 10))
    )
    assert lit(draw(world, debug=True)) == (55, 10, 11, 61)


def test_an_outline_that_has_been_drawn_shows_each_change_at_once(draw):
    place, box = fx.Transform((60.5, 40.5)), fx.BoxDeflector((30, 10))
    world = world_with(place, box)
    snapshot, first = world.snapshot(), lit(draw(world, debug=True))
    place.position = (70.5, 40.5)
    assert lit(draw(world, debug=True)) == (55, 35, 31, 11)
    box.size = (20, 20)
    assert lit(draw(world, debug=True)) == (60, 30, 21, 21)
    world.restore(snapshot)
    assert lit(draw(world, debug=True)) == first == (45, 35, 31, 11)
    world.remove(1)
    assert lit(draw(world, debug=True)) is None


def test_a_skins_outline_follows_its_deformation(draw):
    skin = fx.Skin([(20.5, 20.5), (60.5, 20.5), (20.5, 60.5)])
    world = world_with(fx.GrassPatch(skin=skin, density=0, height=1))
    assert lit(draw(world, debug=True)) == (20, 20, 41, 41)
    skin.deformed = np.add(skin.vertices, (9, 0))
    assert lit(draw(world, debug=True)) == (29, 20, 41, 41)
