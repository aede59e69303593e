"""A pop-in takes the scale to 0 and back."""

import numpy as np
import pytest
from support import FOREVER, SQUARE, axes, close, cube, lit, world_with
from support.frames import CAMERAS, assert_alike, carried

import tuftfx as fx

SWARM = fx.Effect(life=9, speed=(0, 20), spread=180, orbit_radius=8, orbit_speed=200, size=4)
RING = fx.CircleShape(15)
FAR = (900, 700, 500)
POPS = {
    "at once": [0, 0, 0, 1],
    "eased": [*np.linspace(1, 0, 7) ** 5, 1e-16, *np.linspace(0, 1, 7) ** 5],
    "overshooting": [0.3, 0, 0.8, 1.3, 0.9, 1],
    "through a mirror": [0.5, 0, -0.5, -1, 0, 1],
}


@pytest.mark.parametrize("pop", POPS)
@pytest.mark.parametrize("squashed", [(1, 1, 1), (1, 0, 0), (0, 1, 0)], ids=["all", "x", "y"])
def test_local_particles_come_back_as_if_it_had_not_happened(pop, squashed, dims):
    (world, transform), (twin, _) = (carried(SWARM, dims, 12, FAR, shape=RING) for _ in range(2))
    for scale in [1, 1, 1, *POPS[pop], 1]:
        transform.scale = tuple(scale if is_squashed else 1 for is_squashed in squashed[:dims])
        world.step()
        twin.step()
    close(world.particles().position, twin.particles().position, 2e-3)
    close(world.particles().velocity, twin.particles().velocity, 2e-3)


def test_particles_that_are_born_during_a_pop_in_are_not_flung_away(dims):
    worlds = []
    for scales in (np.linspace(0, 1, 20) ** 4, np.ones(20)):
        transform, emitter = fx.Transform(scale=scales[0]), {"shape": RING, "space": "local"}
        worlds.append(world_with(transform, fx.Emitter(SWARM, fx.Rate(90), **emitter), dims=dims))
        for transform.scale in [*scales, 1]:
            worlds[-1].step()
    close(worlds[0].particles().position, worlds[1].particles().position, 1e-3)


@pytest.mark.parametrize("scale", [0.25, 3])
def test_a_steady_scale_changes_the_shape_but_no_speed_or_size(scale, draw):
    effect = FOREVER.replace(speed=60, size=6, look=SQUARE)
    world, _ = carried(effect, 2, 1, scale=scale, shape=fx.PointsShape([(0, 8)]))
    world.step(10)
    close(world.particles().position, [(10, 8 * scale)], 1e-4)
    assert lit(draw(world, camera=CAMERAS[2]), above=127) == (71, 45 + 8 * scale, 6, 6)


@pytest.mark.parametrize("look", [SQUARE, fx.Point(), fx.Line(), fx.OrientedSprite()], ids=repr)
@pytest.mark.parametrize("scale", [0, (0, 1, 1)])
def test_nothing_local_is_drawn_at_a_scale_of_zero(look, scale, dims, draw):
    world, transform = carried(SWARM.replace(look=look), dims, shape=RING)
    world.update(5.5 / 60)
    before = draw(world, camera=CAMERAS[dims])
    transform.scale = scale and scale[:dims]
    world.update(0)
    assert not draw(world, camera=CAMERAS[dims]).any()
    transform.scale = 1
    assert_alike(draw(world, camera=CAMERAS[dims]), before, 0.001)


@pytest.mark.parametrize(("scale", "width"), [(2, 16), (0.5, 16), (0.25, 8), (0.125, 4)])
def test_a_size_shrinks_once_its_emitter_is_below_half_its_scale(scale, width, draw):
    world, transform = carried(FOREVER.replace(size=16, look=SQUARE), 2, 1)
    world.step()
    transform.scale = scale
    world.step()
    assert lit(draw(world, camera=CAMERAS[2]), above=127)[2:] == (width, width)


def every_component(dims):
    points = [axes(dims, 4, 0, 1), axes(dims, 20, 2, 3)]
    walls = fx.MeshDeflector(*cube(9)) if dims == 3 else fx.TileDeflector(["# #"], size=9)
    return [
        fx.Emitter(SWARM, fx.Rate(60), shape=fx.SphereShape(9), direction="normal"),
        *(fx.GlobalWind(90), fx.LocalWind(90, radius=9), fx.Turbulence(90, size=9)),
        *(fx.Magnet(1, radius=9), fx.Vortex(300, radius=9), fx.KillZone(size=1)),
        *(fx.DisruptionBox(9, size=9), fx.MutationBox(9, size=9, to_size=3)),
        fx.Tunnel(60, radius=9, length=30, absorption_radius=40),
        *(fx.InfinitePlaneDeflector(), fx.PlaneDeflector(20), fx.SphereDeflector(9), walls),
        *(fx.CylinderDeflector(9), fx.BoxDeflector(9), fx.Pusher(9), fx.Attractor()),
        *(fx.GrassPatch(points, height=20), fx.SpringPoints(points)),
    ]


@pytest.mark.parametrize("flat", [(0, 0, 0), (0, 1, 1), (1, 0, 1)])
def test_everything_on_an_entity_at_zero_stays_finite_and_nearby(flat, dims, draw):
    transform = fx.Transform(rotation=20)
    world = world_with(transform, *every_component(dims), dims=dims)
    lawn = world.add(fx.GrassPatch([axes(dims, x, 5) for x in (-6, 0, 6)], height=20))
    for contact in ("bounce", "stick"):
        world.add(fx.Emitter(SWARM.replace(speed=90, contact=contact), fx.Rate(120)))
    for transform.scale in [1, 1, 0.5, *[flat[:dims]] * 4, 0.01, 1, 1]:
        world.update(1.3 / 60)
        draw(world, camera=CAMERAS[dims], debug=True)
        particles = world.particles()
        assert np.isfinite(particles.velocity).all()
        for positions in (particles.position, world.points(1), world.blades(1), world.blades(lawn)):
            assert np.abs(positions).max() < 1000


@pytest.mark.parametrize("wall", [fx.BoxDeflector(20), fx.InfinitePlaneDeflector()], ids=repr)
def test_a_deflector_at_zero_stops_nothing_and_keeps_what_is_stuck_in_it(wall, dims):
    world = world_with(transform := fx.Transform(), wall.replace(), dims=dims)
    dart = FOREVER.replace(velocity=axes(dims, 0, -300), contact="stick")
    world.burst(dart, 1, at=axes(dims, 4, 30))
    world.step(10)
    stuck_at, transform.scale = world.particles().position[0], (1, 0, 1)[:dims]
    world.step()
    world.burst(dart, 1, at=axes(dims, 0, 30))
    world.step(12)
    transform.scale = 1
    world.step()
    close(world.particles().position, [stuck_at, axes(dims, 0, -35)], 1e-3)


def test_a_fire_at_zero_leaves_no_glow_or_embers(draw):
    world = world_with(transform := fx.Transform(), fx.presets.fire(scale=0.4))
    for transform.scale in (1, 0, 1):
        world.step()
        world.prewarm(3)
        assert draw(world, camera=CAMERAS[2]).any() == bool(transform.scale)
