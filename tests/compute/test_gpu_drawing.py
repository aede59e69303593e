"""What the GPU draws is what the CPU would, in the same order."""

import weakref

import numpy as np
import pytest
from support import FOREVER, axes, cube
from support.gpu import LEAST_LIMITS, device, strict_device  # noqa: F401
from support.pictures import near

import tuftfx as fx
from tuftfx.render.geometry.looks import LOOKS

pytestmark = pytest.mark.usefixtures("device")

BLENDS = ("alpha", "multiply", "add", "screen", "alpha")


def overlapping_bursts(backend, dims, *, as_one_effect, layers):
    """Bursts of each blend in turn, which overlap."""
    world = fx.World(backend=backend, dims=dims)
    at, size = (axes(dims, 64, 48), 40) if dims == 2 else (None, 4)
    base = FOREVER.replace(size=size, speed=(0, 30 * size))
    for nth, blend in enumerate(BLENDS * 2):
        own = {"color": (250 - 20 * nth, 90, 25 * nth, 200), "look": fx.Sprite("disc", blend=blend)}
        if as_one_effect:
            world.burst(base, 3, at=at, **own)
        else:
            world.burst(base.replace(layer=-nth % layers, **own), 3, at=at)
    world.step()
    return world


@pytest.mark.parametrize(
    ("as_one_effect", "layers"), [(True, 1), (False, 1), (False, 3), (False, 10)]
)
def test_blends_are_drawn_in_the_cpus_order(gl, dims, as_one_effect, layers):
    ours, theirs = (
        overlapping_bursts(b, dims, as_one_effect=as_one_effect, layers=layers)
        for b in ("gl", "cpu")
    )
    camera = None if dims == 2 else fx.Camera3D((0, 2, 12), (0, 0, 0))
    for layer in (None, 0, [2, 0], "absent"):
        expected = gl(theirs, "gray40", camera=camera, layer=layer)
        near(gl(ours, "gray40", camera=camera, layer=layer), expected, 2)
    assert (gl(theirs, "gray40", camera=camera) != 102).any(axis=2).sum() > 1000


def test_additive_particles_are_sorted_among_blades_though_not_among_themselves(gl):
    glow = FOREVER.replace(size=3, color="red", look=fx.Sprite("disc", blend="add"))
    camera, pictures = fx.Camera3D((0, 0, 12), (0, 0, 0)), {}
    for z in (2, -2):
        world = fx.World(backend="gl", dims=3)
        world.add(fx.GrassPatch([(0, -3, 0)], height=9, width=2, lean=0, color="blue", layer=0))
        world.burst(glow, 1, at=(0, 0, z), speed=0, layer=0)
        pictures[z] = gl(world, camera=camera)
    assert pictures[2][48, 64, 0] > 200
    assert pictures[-2][48, 64, 0] < 50


def test_closing_a_world_lets_its_atlas_go_while_a_snapshot_lives(gl):
    world = overlapping_bursts("gl", 2, as_one_effect=True, layers=1)
    gl(world)
    snapshot, atlas = world.snapshot(), weakref.ref(world._backend._builder.atlas)
    world.close()
    assert atlas() is None  # so the renderer deletes its texture in its next draw
    del snapshot


@pytest.mark.parametrize(
    "kind",
    [kind for _, kind in LOOKS.kinds if not kind.cpu_only],
    ids=lambda k: k.component.__name__,
)
def test_each_look_is_drawn_as_on_the_cpu(gl, kind):
    """A shader drops the quads that are past a look's `max_quads`, and says nothing."""
    look = kind.component(["star", "ring"]) if kind.component is fx.Object else kind.component()
    pictures = []
    for backend in ("gl", "cpu"):
        world = fx.World(backend=backend)
        world.burst(FOREVER.replace(look=look, size=12, speed=(200, 600)), 30, at=(64, 48))
        world.step(4)
        pictures.append(gl(world))
    assert pictures[1].any(axis=2).sum() > 20
    assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 2).sum() < 3


def test_drawing_one_layer_draws_no_quad_of_another(gl):
    from OpenGL import GL

    world, query = fx.World(backend="gl"), int(np.ravel(GL.glGenQueries(1))[0])
    for layer in range(8):
        world.burst(FOREVER.replace(layer=layer, look=fx.Point()), 100 + layer, at=(50, 50))
    GL.glBeginQuery(GL.GL_PRIMITIVES_GENERATED, query)
    gl.renderer.draw(world, layer=5)
    GL.glEndQuery(GL.GL_PRIMITIVES_GENERATED)
    assert GL.glGetQueryObjectuiv(query, GL.GL_QUERY_RESULT) == 2 * 105
    GL.glDeleteQueries(1, [query])


@pytest.mark.parametrize("max_quads", [2, 5])
def test_looks_with_room_for_several_quads_keep_their_order_among_blades(
    gl, max_quads, monkeypatch
):
    kinds = [(mode, kind._replace(max_quads=max_quads)) for mode, kind in LOOKS.kinds]
    monkeypatch.setattr(LOOKS, "kinds", kinds)
    pictures = []
    for backend in ("gl", "cpu"):
        world = overlapping_bursts(backend, 3, as_one_effect=False, layers=1)
        roots = [(x, -3, z) for x in range(-3, 4) for z in (-2, 0.1, 2)]
        world.add(fx.GrassPatch(roots, height=6, width=0.5, layer=0))
        pictures.append(gl(world, "gray40", camera=fx.Camera3D((0, 0, 12), (0, 0, 0))))
    assert (pictures[1] != 102).any(axis=2).sum() > 1000
    assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 2).mean() < 0.002


def both_pictures(gl, populate, dims=3):
    """What each back end draws of one scene: the CPU's picture, and how many pixels differ."""
    pictures, camera = [], fx.Camera3D((0, 0, 12), (0, 0, 0)) if dims == 3 else None
    for backend in ("gl", "cpu"):
        populate(world := fx.World(backend=backend, dims=dims))
        pictures.append(gl(world, camera=camera))
    return pictures[1], (np.abs(pictures[0] - pictures[1]).max(axis=2) > 2).sum()


def plant(world, depths, color, **options):
    """Rows of upright blades that fill the middle of the picture, at some depths from 0."""
    roots, unit = [(x + z / 3, -3, z) for x in range(-4, 5) for z in depths], 1
    if world.dims == 2:
        roots, unit = [(64 + 10 * x, 80 + z) for x, _, z in roots], 10
    size = {"height": 6 * unit, "width": 0.5 * unit}
    world.add(fx.GrassPatch(roots, **size, lean=0, color=color, layer=0, **options))


def test_strips_go_among_other_blades_and_particles(gl, dims, device, monkeypatch):  # noqa: F811
    """The least buffer texture that a driver can have holds only a part of their triangles."""

    def populate(world):
        plant(world, np.linspace(-2, 2.5, 6), "green")
        plant(world, np.linspace(-1.05, 2, 30), "red", textures=[np.full((8, 4, 3), 255, np.uint8)])
        at, unit = ((64, 48), 10) if dims == 2 else (None, 1)
        for look in (fx.Sprite("disc"), fx.Ribbon()):
            effect = FOREVER.replace(look=look, size=unit, color="blue", layer=0)
            world.burst(effect, 6, at=at, speed=40 * unit)
        world.step(4)

    monkeypatch.setattr(device, "max_texels", LEAST_LIMITS["max_texels"])
    picture, differing = both_pictures(gl, populate, dims)
    assert ((picture > 60).sum(axis=(0, 1)) > 100).all()
    assert differing < 4


DEEP_LOOKS = {
    "ribbons": [fx.Ribbon()],
    "meshes": [fx.Object([fx.Mesh(*cube())])],
    "streaks": [fx.Line(), fx.OrientedSprite("disc"), fx.RadialSprite("disc")],
    "ribbons and sprites": [fx.Ribbon(), fx.Sprite("disc"), fx.Ribbon()],
}


@pytest.mark.parametrize("looks", DEEP_LOOKS.values(), ids=DEEP_LOOKS)
def test_what_reaches_through_rows_of_blades_goes_among_them_as_on_the_cpu(gl, looks):
    def populate(world):
        plant(world, np.linspace(-3, 3, 8), "green")
        for nth, look in enumerate(looks):
            color = (255, 0, 100 * nth)
            effect = FOREVER.replace(look=look, size=1.2, color=color, layer=0, rotation=(0, 360))
            world.burst(effect, 12, speed=(20, 90))
        world.step(3)

    picture, differing = both_pictures(gl, populate)
    assert (picture[..., 0] > 100).sum() > 100
    assert differing < 4


@pytest.mark.parametrize("look", [fx.Sprite("disc"), fx.Ribbon()], ids=["sprite", "ribbon"])
def test_a_blade_goes_over_a_particle_that_is_level_with_it(gl, look):
    def populate(world):
        plant(world, [0], "green")
        world.burst(
            FOREVER.replace(look=look, size=3, color="red", layer=0), 1, velocity=(40, 0, 0)
        )
        world.step(3)

    picture, differing = both_pictures(gl, populate)
    assert (picture[..., 0] > 100).sum() > 30
    assert differing < 4


def test_springs_keep_their_own_effect_beside_particles(gl):
    fading = fx.Effect(life=9, color=fx.Gradient("#00000000", "red"), size=fx.Curve(0, 9))
    pictures = []
    for backend in ("gl", "cpu"):
        world = fx.World(backend=backend)
        world.add(fx.Transform(), fx.Emitter(fading, fx.Rate(60), space="local"))
        corners = [(10, 10), (90, 10), (10, 80), (90, 80)]
        world.add(fx.SpringPoints(corners, grid=(2, 2), effect=fx.Effect(size=3, color="cyan")))
        world.step(3)
        pictures.append(gl(world))
    assert pictures[1].any(axis=2).sum() > 300
    near(pictures[0], pictures[1], 2)
