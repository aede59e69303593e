"""Every effect of the adventure. Its layers are "behind" the characters, "default" and "top"."""

import functools
from typing import Any

import numpy as np
import pygame

import tuftfx as fx
from tuftfx.scenes.scenery.adventure import level, sprites
from tuftfx.scenes.scenery.adventure.palette import AUTUMN, GREEN, LETTERS, STONE, WATER

_SQUARE, _DISC = fx.Sprite("square", crisp=True), fx.Sprite("disc", crisp=True)
_UNMOVED: dict[str, Any] = {"interactors": (), "deflectors": ()}
_FALLING: dict[str, Any] = {"interactors": (), "deflectors": fx.TileDeflector}  # into the pool too


def _pixel_art(images: Any, **options: Any) -> fx.Sprite:
    return fx.Sprite(images, crisp=True, native_size=True, **options)


def _steps(*colors: str) -> fx.Gradient:
    return fx.Gradient(*colors, ease="step")


@functools.lru_cache(64)
def damage_number(amount: int, *, is_critical: bool) -> fx.Effect:
    image = sprites.number(amount, LETTERS["y" if is_critical else "w"], 1 + is_critical)
    return fx.Effect(
        life=0.75, speed=fx.Curve(130, 10, 0, 0, scale=(0.7, 1.3)), spread=30,
        look=_pixel_art(image),
        opacity=fx.Curve({0: 1, 0.8: 0, 0.87: 1, 0.94: 0}, ease="step"), layer="top", **_UNMOVED,
    )  # fmt: skip


class Effects:
    """The effects that the game bursts."""

    def __init__(self) -> None:
        presets = fx.presets
        self.hit = presets.hit(crisp=True, color="#ffb03c")
        self.hurt = presets.hit(crisp=True, color=LETTERS["r"])
        self.bow_flash = presets.muzzle_flash(crisp=True, color=LETTERS["C"], scale=0.7)
        self.dust = presets.dust(crisp=True, color=STONE[6], scale=0.6)
        self.splash = presets.splash(crisp=True, color="#4a9ce0")
        self.pickup = presets.pickup(crisp=True, color="#40d8e8")
        self.blast = fx.Composite(
            presets.smoke(crisp=True, color=STONE[4]).replace(delay=0.25, duration=0.7),
            presets.debris(crisp=True, color=LETTERS["l"]).replace(delay=0.04),
            presets.explosion(crisp=True),
        )
        self.shards = fx.Effect(
            life=(0.7, 1.7), speed=(10, 55), acceleration=(0, 330), bounce=(0.2, 0.6),
            size=fx.Curve({0: 1, 0.08: 1.9, 0.6: 1}), **_FALLING,
        )  # fmt: skip
        self.clippings = fx.Effect(
            life=(0.5, 0.9), velocity=(0, -60), jitter=50, acceleration=(0, 170), drag=2.5,
            size=(1, 2), color=fx.choice(*GREEN[3:]), look=_SQUARE, **_FALLING,
        )  # fmt: skip
        self.ripple = fx.Effect(
            life=0.35, velocity=fx.between((-35, -80), (35, -40)), acceleration=(0, 400),
            size=(1, 2), color=_steps(WATER[3], WATER[2]), look=_SQUARE, **_UNMOVED,
        )  # fmt: skip
        glitter = fx.Effect(
            life=(0.1, 0.3), jitter=6, color=_steps(*(LETTERS[each] for each in "wcCB")),
            look=fx.Point(), layer="behind", **_UNMOVED,
        )  # fmt: skip
        self.arrow = fx.Effect(
            life=3, speed=330, velocity=(0, -14), acceleration=(0, 90), contact="stick",
            look=_pixel_art(sprites.plain(sprites.ARROW), face_velocity=True, pivot=(0.8, 0.5)),
            attached=fx.Emitter(glitter, fx.PerDistance(0.8)), **_FALLING,
        )  # fmt: skip
        self.coin = fx.Effect(
            life=4, speed=(70, 130), spread=50, acceleration=(0, 300), **_UNMOVED,
            look=_pixel_art([sprites.outlined(each) for each in sprites.COIN], frame_time=0.07,
                            start_frame=(0, 3)),
        )  # fmt: skip

    def carried_by_hero(self) -> fx.Composite:
        """What goes about with the hero, from his feet. It is mirrored when he faces left."""
        behind: dict[str, Any] = {"layer": "behind", **_UNMOVED}
        scarf = fx.Effect(
            life=0.2, velocity=(-42, 0), inherit=0.55, drift_y=fx.driven("time", -12, 26, -12),
            size=fx.Curve(3, 2, 2, 1), color=_steps(*(LETTERS[each] for each in "rrR")),
            look=_SQUARE, layer="behind", bounce=0, **_FALLING,
        )  # fmt: skip
        afterimage = fx.Effect(
            life=0.28, color=_steps(*(LETTERS[each] for each in "bBVV")),
            opacity=fx.Curve(0.9, 0.7, 0.5, 0.3, ease="step"),
            look=_pixel_art(sprites.silhouette(sprites.hero("dash"), "white")), **behind,
        )  # fmt: skip
        streak = fx.Effect(life=0.2, velocity=(-220, 0), drag=9, look=fx.Line(), **behind)
        footstep = fx.Effect(
            life=(0.25, 0.4), velocity=fx.between((-18, -16), (-4, -6)), color=STONE[6],
            size=fx.Curve(0.6, 1, 0.3, scale=(3, 4.5)), look=_DISC, **behind,
        )  # fmt: skip
        slash = fx.Effect(life=0.17, look=_pixel_art(sprites.slash(), playback="life"), **_UNMOVED)
        stroke = fx.Emitter(slash, fx.Bursts((0, 1)), offset=(3, -9), space="local", enabled=False)
        chest = (0, -7.5)
        return fx.Composite(
            fx.Emitter(footstep, fx.PerDistance(1 / 13), offset=(-2, -2), name="footsteps"),
            fx.Emitter(afterimage, fx.PerDistance(1 / 14), offset=chest, name="afterimages"),
            fx.Emitter(streak, fx.PerDistance(0.25), shape=fx.LineShape(16), offset=chest,
                       name="streaks"),
            fx.Emitter(scarf, fx.Rate(130), offset=(-2, -7), duration=0.4, loop=True),
            stroke.replace(name="downstroke"),
            stroke.replace(name="upstroke", effect=slash.replace(aspect=-1)),
        )  # fmt: skip


def _light(radius: int, color: str) -> fx.Emitter:
    """A pool of light in three steps, whose edges flicker."""
    distance = np.hypot(*np.mgrid[-radius:radius, -radius:radius] + 0.5) / radius
    frames = [85 * np.ceil(3 * (1 - distance / size)).clip(0, 3) for size in (1, 0.94, 0.97, 0.91)]
    look = _pixel_art(frames, frame_time=(0.1, 0.14), blend="add")
    glow = fx.Effect(life=1e5, color=color, look=look, layer="behind", **_UNMOVED)
    return fx.Emitter(glow, fx.Bursts((0, 1)))


def add_surroundings(world: fx.World, view: pygame.Rect) -> dict[str, int]:
    """Add the level, and all that burns, falls and grows in it. Returns their entities by name."""
    presets, pool = fx.presets, level.POOL
    mote = fx.Effect(
        life=(2, 4), jitter=5, sway=(2, 5), sway_frequency=0.4, look=fx.Point(), layer="behind",
        color=_steps(*(LETTERS[each] for each in "BCcwcCB")), **_UNMOVED,
    )  # fmt: skip
    entities = {
        "level": world.add(level.deflector()),
        "pool": world.add(fx.Transform(pool.midtop), fx.PlaneDeflector(pool.width)),
        "wind": world.add(fx.Transform(toward=(-1, 0)), fx.GlobalWind(9, gusts=1, gust_length=200)),
        "rain": world.add(presets.rain(view=view, crisp=True, color="#8c9ce0", amount=0.75)),
        "leaves": world.add(presets.leaves(view=view, crisp=True, color=AUTUMN[3], amount=0.25)),
        "motes": world.add(fx.Emitter(mote, fx.Rate(9), shape=level.CAVE.inflate(-60, -50))),
    }
    torch = fx.Composite(
        _light(26, "#ff803028"), presets.fire(crisp=True, scale=0.55, layer="behind")
    )
    for number, place in enumerate(level.places("t"), 1):
        entities[f"torch {number}"] = world.add(fx.Transform(place - (0, 12)), torch)
    portal = fx.Composite(_light(34, "#30e0c030"), presets.portal(crisp=True, layer="behind"))
    entities["portal"] = world.add(fx.Transform(level.places("P")[0] - (0, 19)), portal)

    outdoors = [x for x in range(level.BOUNDS.width) if not level.CAVE.left < x < level.CAVE.right]
    roots = [(x, level.ground_at(x) + 1) for x in outdoors if level.ground_at(x) < pool.top]
    heights = [4 + 1.3 * np.sin(x / 11) + np.sin(x / 29) + x * 7 % 5 * 0.8 for x, _ in roots]
    grass = fx.GrassPatch(
        roots[::2], height=np.array(heights[::2]), width=2, lean=(-16, 16), curl=(-25, 25),
        color=fx.choice(GREEN[3], GREEN[3], GREEN[4]), root_color=GREEN[2], crisp=True,
        layer="behind", front_layer="default", front_share=0.07, deflectors=(),
    )  # fmt: skip
    flowers = fx.GrassPatch(
        [root for root in roots if root[0] ** 2 % 83 < 3], crisp=True, layer="behind",
        textures=[sprites.plain(each) for each in sprites.FLOWERS], deflectors=(),
    )  # fmt: skip
    return entities | {"grass": world.add(grass), "flowers": world.add(flowers)}
