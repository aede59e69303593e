"""What the GPU paints is what the CPU would, in the same order."""

import numpy as np
import pytest
from support import FOREVER, axes
from support.gpu import device, strict_device  # noqa: F401
from support.pictures import near

import tuftfx as fx

pytestmark = pytest.mark.usefixtures("device")

BLENDS = ("alpha", "multiply", "add", "screen", "alpha")


def heaps(backend, dims, *, as_one_effect, layers):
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
        heaps(b, dims, as_one_effect=as_one_effect, layers=layers) for b in ("gl", "cpu")
    )
    camera = None if dims == 2 else fx.Camera3D((0, 2, 12), (0, 0, 0))
    for layer in (None, 0, [2, 0], "absent"):
        expected = gl(theirs, "gray40", camera=camera, layer=layer)
        near(gl(ours, "gray40", camera=camera, layer=layer), expected, 2)
    assert (gl(theirs, "gray40", camera=camera) != 102).any(axis=2).sum() > 1000


def test_drawing_one_layer_draws_no_piece_of_another(gl):
    from OpenGL import GL

    world, query = fx.World(backend="gl"), int(np.ravel(GL.glGenQueries(1))[0])
    for layer in range(8):
        world.burst(FOREVER.replace(layer=layer, look=fx.Point()), 100 + layer, at=(50, 50))
    GL.glBeginQuery(GL.GL_PRIMITIVES_GENERATED, query)
    gl.renderer.draw(world, layer=5)
    GL.glEndQuery(GL.GL_PRIMITIVES_GENERATED)
    assert GL.glGetQueryObjectuiv(query, GL.GL_QUERY_RESULT) == 2 * 105
    GL.glDeleteQueries(1, [query])
