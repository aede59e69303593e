"""Blades against pushers and deflectors."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import axes, close, cube
from support.grass import above, lengths, lone_blade, points_along, row_of_blades

import tuftfx as fx


@pytest.mark.parametrize(("steps", "angle"), [(8, 29.8828125), (4, 28.125), (2, 22.5), (0, 0)])
def test_halving_keeps_the_free_angle(steps, angle):
    """A segment of length 1 falls toward a wall 0.5 away. The wall is too low to meet the next."""
    world, blade, patch = lone_blade(height=4, tension=1e9, drag=0, mass=1e-6, halving_steps=steps)
    world.add(fx.Transform((0.5, 0), rotation=90), fx.PlaneDeflector(2 * 0.868))
    patch.lean = 90
    world.step()
    close(world.grass(blade).angles, [(angle, 0, 0, 0)], 1e-5)


@pytest.mark.parametrize("steps", [0, 3, 4, 5, 9, 12])
def test_halving_against_a_pusher_keeps_the_last_free_multiple_of_its_step(dims, steps):
    """The first segment, of length 1, falls toward a ball. It grazes that at 35.3 degrees."""
    world, blade, patch = lone_blade(dims, height=4, tension=1e9, drag=0, mass=1e-6)
    patch.halving_steps, graze, clearance = steps, 35.3, np.degrees(np.arcsin(0.4 / 0.8))
    toward = np.radians(graze + clearance)
    centre = above(dims, 0.8 * np.sin(toward), 0.8 * np.cos(toward))
    world.add(fx.Transform(centre), fx.Pusher(0.4))
    patch.lean = 90
    world.step()
    step = 90 / 2**steps
    close(world.grass(blade).angles[0, 0], graze // step * step, 1e-4)


@pytest.mark.parametrize(("before", "after"), [(63, 0), (63, 100)])
def test_a_blade_finds_its_wall_among_many_colliders(before, after):
    """Some are far away, and the others are specks that are within its reach, but behind it."""
    world, blade, patch = lone_blade(height=4, tension=1e9, drag=0, mass=1e-6, halving_steps=8)

    def add_specks(count, x):
        for _ in range(count):
            world.add(fx.Transform(above(2, x, 2)), fx.SphereDeflector(0.01))

    add_specks(200, 99), add_specks(before, -2)
    world.add(fx.Transform((0.5, 0), rotation=90), fx.PlaneDeflector(2 * 0.868))
    add_specks(after, -2), add_specks(200, 99)
    patch.lean = 90
    world.step()
    close(world.grass(blade).angles, [(29.8828125, 0, 0, 0)], 1e-5)


def wall(kind, dims):
    """Something whose near side is the plane x = 0.5."""
    flat, far = fx.Transform(axes(dims, 0.5), rotation=90), fx.Transform(axes(dims, 500.5))
    square = fx.MeshDeflector([(-5, -5), (5, -5), (5, 5), (-5, 5)])
    return {
        "pusher": (far, fx.Pusher(500)),
        "sphere": (far, fx.SphereDeflector(500)),
        "inside a sphere": (fx.Transform(axes(dims, -499.5)), fx.SphereDeflector(500)),
        "cylinder": (far, fx.CylinderDeflector(500)),
        "inside a tube": (fx.Transform(axes(dims, -499.5)), fx.CylinderDeflector(500, caps=False)),
        "plane": (flat, fx.PlaneDeflector(9)),
        "infinite plane": (flat, fx.InfinitePlaneDeflector()),
        "box": (fx.Transform(axes(dims, 2.5), scale=(2, 7, 3)[:dims]), fx.BoxDeflector()),
        "inside a box": (fx.Transform(axes(dims, -4.5)), fx.BoxDeflector(10)),
        "mesh": (
            fx.Transform(axes(dims, 3), scale=(-0.5, 2, 1)[:dims]),
            square if dims == 2 else fx.MeshDeflector(*cube(5)),
        ),
        "tiles": (fx.TileDeflector(["#"] * 20, size=0.4, offset=(0.5, -4)),),
    }[kind]


@pytest.mark.parametrize("gap", [0, 0.15])
@pytest.mark.parametrize(
    "kind",
    ["pusher", "sphere", "inside a sphere", "cylinder", "inside a tube", "plane", "infinite plane",
     "box", "inside a box", "mesh", "tiles"],
)  # fmt: skip
def test_a_blade_stops_at_its_gap_from_every_collider(kind, dims, gap):
    world, blade, _ = lone_blade(dims, force=axes(dims, 60), gap=gap)
    world.add(*wall(kind, dims))
    reached = [world.step() or world.blades(blade)[0, :, 0].max() for _ in range(60)]
    assert max(reached) < 0.502 - gap
    assert reached[-1] > 0.495 - gap
    assert world.grass(blade).touching.all()


@pytest.mark.parametrize("gap", [0, 0.3])
@pytest.mark.parametrize(
    "floor",
    [
        (fx.InfinitePlaneDeflector(),),
        (fx.Transform((0, 1)), fx.BoxDeflector((20, 2))),
        (fx.TileDeflector(["#" * 10], size=1, offset=(-5, 0)),),
        (fx.TileDeflector(["#" * 10], size=1, offset=(-5, -0.1)),),
        (fx.MeshDeflector([(-9, 0), (9, 0)]),),
    ],
)
def test_the_floor_that_it_stands_on_leaves_it_alone(floor, gap):
    world, row = row_of_blades(force=(8, 0), gap=gap)
    other, same = row_of_blades(force=(8, 0))
    world.add(*floor)
    world.step(40)
    other.step(40)
    close(world.blades(row), other.blades(same))


@given(
    st.sampled_from([2, 3]), st.sampled_from(["pusher", "sphere", "box", "mesh"]),
    st.floats(-1, 1), st.floats(0.15, 0.6), st.floats(0.1, 0.7), st.floats(0, 90),
    st.floats(-40, 40),
)  # fmt: skip
def test_no_blade_ends_inside_a_collider_that_it_could_avoid(
    dims, kind, x, size, room, turn, force
):
    world, row = row_of_blades(dims, force=axes(dims, force), curl=(-40, 40))
    is_round = kind in ("pusher", "sphere")
    corners = [(-size, -size), (size, -size), (size, size), (-size, size)]
    shape = {
        "pusher": fx.Pusher(size),
        "sphere": fx.SphereDeflector(size),
        "box": fx.BoxDeflector(2 * size),
        "mesh": fx.MeshDeflector(corners) if dims == 2 else fx.MeshDeflector(*cube(size)),
    }[kind]
    centre = above(dims, x, room + size * (1 if is_round else 2**0.5))
    place = fx.Transform(centre + above(dims, -1, 0.5), rotation=turn)
    world.add(place, shape)
    place.position = centre
    world.step(30)
    world.step(60)
    offsets = points_along(world.blades(row)) - centre
    sin, cos = math.sin(math.radians(turn)), math.cos(math.radians(turn))
    local = offsets[..., :2] @ np.array([(cos, -sin), (sin, cos)])
    distances = np.linalg.norm(local, axis=2) if is_round else np.abs(local).max(axis=2)
    assert distances.min() > size - 1e-4
    close(lengths(world.blades(row)), 0.25)


@pytest.mark.parametrize("speed", [0.4, 2])
@pytest.mark.parametrize("centre", [0, 0.25, 0.4, 0.6, 1.1])
@pytest.mark.parametrize("gap", [0, 0.05])
def test_a_passing_pusher_never_snaps_a_blade_from_side_to_side(centre, speed, gap):
    world, blade, _ = lone_blade(gap=gap)
    foot = fx.Transform((-1, -centre))
    world.add(foot, fx.Pusher(0.4))
    tips = []
    for x in np.arange(-1, 2, speed / 60):
        foot.position = (x, -centre)
        world.step()
        tips.append(world.blades(blade)[0, -1])
    moves = np.diff(tips, axis=0)
    assert np.max(tips, axis=0)[0] > 0.45
    assert np.linalg.norm(moves, axis=1).max() < 0.25
    assert moves[:, 0].min() > -0.12
    turns_back = np.diff(np.sign(moves[np.abs(moves[:, 0]) > 2e-3, 0])) != 0
    assert turns_back.sum() <= 5, "it judders"


def test_a_pusher_parts_the_grass_that_it_lands_on():
    world, row = row_of_blades()
    world.add(fx.Transform((0.05, 0)), fx.Pusher(0.8))
    world.step(30)
    vertices = world.blades(row)
    roots, leans = vertices[:, 0, 0] - 0.05, vertices[:, -1, 0] - vertices[:, 0, 0]
    assert (leans * np.sign(roots))[np.abs(roots) < 0.5].min() > 0.8
    close(leans[np.abs(roots) > 0.9], 0)


def test_a_blade_bows_along_its_length_when_its_top_is_pushed():
    world, blade, _ = lone_blade()
    foot = fx.Transform((-0.3, -0.8))
    world.add(foot, fx.Pusher(0.2))
    foot.position = (0.1, -0.8)
    world.step(40)
    assert world.grass(blade).angles[0, :3].min() > 5


@pytest.mark.parametrize("dims", [2, 3])
def test_refinement_follows_the_curve_that_a_mesh_implies(dims):
    turns = np.radians(np.arange(8) * 45 + 22.5)
    ring = np.column_stack([np.cos(turns), np.sin(turns)]) * 2
    mesh = fx.MeshDeflector(ring)
    if dims == 3:
        vertices = [(x, y, z) for z in (-6, -2, 2, 6) for x, y in ring]
        quads = [
            (k + n, k + (n + 1) % 8, k + 8 + (n + 1) % 8, k + 8 + n)
            for k in (0, 8, 16)
            for n in range(8)
        ]
        mesh = fx.MeshDeflector(vertices, quads)
    world, blade, patch = lone_blade(dims, force=axes(dims, 60))
    centre = above(dims, 2.4, 0.85)
    world.add(fx.Transform(centre), mesh)

    def clearance():
        world.step(40)
        return np.linalg.norm(points_along(world.blades(blade)) - centre, axis=2).min()

    assert clearance() < 1.87
    patch.refinement = 2
    assert 1.96 < clearance() < 2.02
    patch.refinement = 0
    assert clearance() < 1.87


def lowered_onto(lean, dims=2, **fields):
    world, blade, _ = lone_blade(dims, lean=lean, **fields)
    lid = fx.Transform(above(dims, 0, 1.1))
    world.add(lid, fx.PlaneDeflector(5))
    lid.position = above(dims, 0, 0.7)
    world.step(40)
    return world, blade, lid


def test_a_grabbed_blade_bows_in_an_arch_to_its_pin(dims):
    world, blade, lid = lowered_onto(10, dims, grabbing=True)
    grass, pin = world.grass(blade), math.sin(math.radians(10))
    assert grass.grabbed.all()
    close(world.blades(blade)[0, -1], above(dims, pin, 0.7), 0.01)
    close(lengths(world.blades(blade)), 0.25)
    assert np.ptp(grass.angles[0, 1:]) == 0
    lid.position = above(dims, -0.2, 0.7)
    world.step(10)
    close(world.blades(blade)[0, -1], above(dims, pin - 0.2, 0.7), 0.01)


def test_without_grabbing_it_splays():
    world, blade, _ = lowered_onto(10)
    assert not world.grass(blade).grabbed.any()
    assert world.blades(blade)[0, -1, 0] > 0.55


@pytest.mark.parametrize(
    ("lean", "bias", "is_grabbed"),
    [(25, 0, True), (35, 0, False), (35, 0.5, True), (25, -0.5, False)],
)
def test_grab_bias_sets_how_nearly_head_on(lean, bias, is_grabbed):
    world, blade, _ = lowered_onto(lean, grabbing=True, grab_bias=bias)
    assert world.grass(blade).grabbed[0] == is_grabbed


@pytest.mark.parametrize("leave", ["up", "aside", "vanish", "off"])
def test_a_pin_lets_go(leave):
    world, blade, lid = lowered_onto(10, grabbing=True)
    if leave == "vanish":
        world.remove(blade + 1)
    elif leave == "off":
        world.get(blade, fx.GrassPatch).grabbing = False
    else:
        lid.position = (0, -1.3) if leave == "up" else (1.5, -0.7)
    world.step(20)
    assert not world.grass(blade).grabbed.any()


def test_particles_pass_through_a_pusher():
    world = fx.World()
    world.add(fx.Transform((10, 0)), fx.Pusher(5))
    world.burst(fx.Effect(life=9, velocity=(20, 0)), 1)
    world.step(60)
    close(world.particles().position, [(20, 0)], 1e-3)


def test_a_ball_that_is_sunk_a_little_flattens_the_blades_under_it():
    world, row = row_of_blades()
    world.add(fx.Transform((0, -1)), fx.Pusher(1.1))
    world.step(30)
    vertices = world.blades(row)
    assert vertices[np.abs(vertices[:, 0, 0]) < 0.45, -1, 1].min() > -0.2
