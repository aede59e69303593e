"""Worlds that between them need every kind of shader, and a way to list those shaders."""

import contextlib
from functools import partial
from unittest import mock

import tuftfx as fx
from support import axes, cube, gpu_worlds
from support.rooms import room

EVERY_MOTION = fx.Effect(
    life=(1, 2), speed=fx.Curve(90, 10), spread=30, spin=fx.Curve(0, 90), drag=fx.Curve(0, 1),
    weight=fx.Curve(1, 2), radial_acceleration=fx.Curve(0, 9), tangential_acceleration=(1, 9),
    orbit_radius=fx.Curve(0, 9), orbit_speed=(9, 90), turn=fx.Curve(0, 90), deceleration=(1, 9),
    max_speed=(50, 80), sway=(1, 4), sway_frequency=(1, 2), drift_x=fx.Curve(0, 9),
)  # fmt: skip
LOOKS = {
    "point": fx.Point(),
    "line": fx.Line(),
    "sprite": fx.Sprite("smoke", face_velocity=True, pivot=(0.2, 0.3)),
    "oriented-sprite": fx.OrientedSprite(),
    "radial-sprite": fx.RadialSprite(),
    "object": fx.Object(["star", "spark"]),
}
DEFLECTORS = {
    "infinite-plane": fx.InfinitePlaneDeflector,
    "plane": lambda: fx.PlaneDeflector(9),
    "cylinder": lambda: fx.CylinderDeflector(9, length=9),
    "mesh": lambda: fx.MeshDeflector(*cube(9)),
    **{name: lambda name=name: room(name, 3)[0] for name in ("sphere", "box", "tiles", "ramps")},
}
COLLIDERS = DEFLECTORS | {"pusher": lambda: fx.Pusher(9)}


def spraying(*effects, dims=2, **options):
    world = fx.World(backend="gl", dims=dims)
    world.add(fx.Gravity(9))
    for effect in effects:
        world.add(fx.Transform(), fx.Emitter(effect, fx.Rate(600), **options))
    return world


def drawn_with(*looks, **options):
    effect = gpu_worlds.DROPS.replace(aspect=fx.Curve(1, 2), order="y")
    return spraying(*(effect.replace(look=look) for look in looks), dims=3, **options)


def among(world, *names):
    for name in names:
        world.add(fx.Transform(axes(world.dims, 5, 5)), COLLIDERS[name]())
    return world


def deflected(*names, effect=gpu_worlds.DROPS):
    return among(spraying(effect, dims=3), *names)


def grass(*names, dims=3, **options):
    world = fx.World(backend="gl", dims=dims)
    world.add(fx.GrassPatch([axes(dims, 0, 0)], height=9, break_angle=30, **options))
    world.add(fx.GlobalWind(20, gusts=1))
    return among(world, *names)


def with_every_interactor():
    world = spraying(gpu_worlds.DROPS)
    for interactor in (*gpu_worlds.interactors(), fx.KillZone(9)):
        world.add(fx.Transform((50, 50)), interactor)
    return world


def with_a_little_of_each():
    """It has few columns, but kernels that need many registers."""
    world = fx.World(backend="gl", dims=3)
    effect = fx.Effect(life=(1, 2), speed=fx.Curve(90, 10), max_speed=(50, 80))
    world.add(fx.Transform(), fx.Emitter(effect, fx.Rate(600)), fx.LocalWind(9, radius=9, gusts=1))
    world.add(fx.Turbulence(9, size=9))
    return world


def preloaded_with_everything():
    """It steps with one shader for every interactor and every motion, which is the largest."""
    world = spraying(EVERY_MOTION, dims=3, space="local")
    world.preload(*gpu_worlds.interactors(), fx.KillZone(9), DEFLECTORS["box"]())
    return world


WORLDS = {
    "fountain": lambda: spraying(fx.Effect(life=(1, 2), speed=(9, 90), spread=20)),
    "forces": partial(gpu_worlds.forces, "gl", 3),
    "interactors": with_every_interactor,
    "motion": partial(spraying, EVERY_MOTION, dims=3),
    "motion-in-wind": with_a_little_of_each,
    "preloaded": preloaded_with_everything,
    "springs": partial(gpu_worlds.springs, "gl"),
    **{f"look-{name}": partial(drawn_with, look) for name, look in LOOKS.items()},
    "look-all": partial(drawn_with, *LOOKS.values(), space="local"),
    "grass": grass,
    "grass-strips": partial(grass, textures=["spark"]),
    "grass-posed": partial(grass, dims=2, textures=["spark"], crisp=True),
    **{f"deflect-{name}": partial(deflected, name) for name in DEFLECTORS},
    "deflect-all": partial(deflected, *DEFLECTORS, effect=EVERY_MOTION),
    **{f"grass-{name}": partial(grass, name) for name in COLLIDERS},
    "grass-tiles-and-pusher": partial(grass, "tiles", "pusher", dims=2),
    "grass-all": partial(grass, *COLLIDERS, grabbing=True),
}


@contextlib.contextmanager
def shaders_not_run():
    """Yields a dict that gains the name of each shader's equation, by the shader's source.

    None is compiled, so every buffer that one would fill holds zeros.
    """
    from tuftfx.compute.device.buffers import Buffer
    from tuftfx.compute.device.calls import ShaderCall
    from tuftfx.compute.device.device import Device

    found, keys, make = {}, set(), Buffer.__init__

    def translate(device, entry, count, *arguments):
        call = ShaderCall(entry, arguments)
        if count and call.key not in keys:
            keys.add(call.key)
            found[call.translated()[0]] = entry.__name__.strip("_")

    def make_zeros(buffer, device, words):
        make(buffer, device, words)
        buffer.fill(0, words, 0)

    with (
        mock.patch.object(Device, "run", translate),
        mock.patch.object(Buffer, "__init__", make_zeros),
    ):
        yield found
