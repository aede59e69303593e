"""Translates a pixi emitter's configuration, by the rules of @pixi/particle-emitter 5.

Its units are ours: pixels with y down, seconds, and degrees from +X toward +Y.
"""

from typing import Any, TypeAlias

from tuftfx.components.base.builtin_textures import SHAPES
from tuftfx.components.composite import Composite, EmitterOrComposite
from tuftfx.components.effect import Effect
from tuftfx.components.emitter import Emitter, ParticleSet
from tuftfx.components.looks import BLENDS, Sprite
from tuftfx.components.variation import Choice, Driven, driven
from tuftfx.formats.curve_fitting import (
    Keys,
    between_curves,
    curve_or_number,
    gradient_or_color,
    number_or_range,
    short_float,
)
from tuftfx.formats.importers import Textures
from tuftfx.formats.pixi.art import Art, arts_of
from tuftfx.formats.pixi.config import Config, config_of
from tuftfx.formats.pixi.launch import Launch, launch_fields, launch_of
from tuftfx.formats.pixi.nodes import Node, Pair, root_of
from tuftfx.formats.pixi.paths import route_of
from tuftfx.formats.pixi.waves import Waves, capacity_of, waves_of
from tuftfx.formats.scene_toml.hints import hint_for
from tuftfx.formats.source_file import SourceFile

_EffectFields: TypeAlias = dict[str, Any]

_BUILT_IN_WIDTH = 44  # pixels at a scale of 1, as the editor's default image has
_ALIKE = 1.25  # the ratio of lives or of speeds up to which their mean can stand for them
_MAX_ORDERED = 1024
_STEP = 1 / 60  # seconds: a world's default


def effect_of(
    file: SourceFile, data: bytes, name: str | None, images: Textures | None
) -> EmitterOrComposite:
    """A file's emitter or, if it picks among animations, a composite with a part for each."""
    root = _chosen(root_of(file, data), name)
    config, waves, capacity = config_of(root), waves_of(root), capacity_of(root)
    file.finish()
    arts = arts_of(config, images)
    if len(arts) == 1:
        return _emitter(config, waves, capacity, arts[0])
    shared = ParticleSet(capacity)
    shares = [waves.share(nth, len(arts)) for nth in range(len(arts))]
    return Composite(*(_emitter(config, w, shared, a) for w, a in zip(shares, arts, strict=True)))


def _is_config(value: object) -> bool:
    marks = {"frequency", "behaviors", "emitterLifetime"}
    return isinstance(value, dict) and "lifetime" in value and not marks.isdisjoint(value)


def _chosen(root: Node, name: str | None) -> Node:
    """The configuration: the whole file, or one of several that it holds by name."""
    file, table = root.file, root.value if isinstance(root.value, dict) else {}
    if _is_config(table):
        if name is not None:
            file.stop("it holds only one effect, so it takes no name")
        return root
    names = [key for key, value in table.items() if _is_config(value)]
    if not names and "frames" in table:
        file.stop("it is a sprite sheet's list of frames, not a particle effect")
    if not names:
        missing = "frequency" if "lifetime" in table else "lifetime"
        file.stop(f"it is JSON, but not a pixi particle effect: it has no {missing}")
    if name is None and len(names) > 1:
        file.stop(f"it has several effects, so give one as name: {', '.join(names)}")
    if name is not None and name not in names:
        file.stop(f"it has no effect named {name!r}{hint_for(name, names)}")
    return root[names[0] if name is None else name]


def _emitter(config: Config, waves: Waves, capacity: int | ParticleSet, art: Art) -> Emitter:
    root, launch = config.root, launch_of(config, waves)
    low, high = (max(each, 0) for each in root["lifetime"].pair("min", "max", None))
    if not (low or high):
        root.file.note(root["lifetime"].place, "it draws nothing: this is 0", is_mistake=True)
    fields = _motion(config, launch) | _rotation(config, (low, high)) | _look(config, art, waves)
    if config.path:
        fields |= _along_path(config, config.path, launch, (low, high))
    (x, y), (shape_x, shape_y) = root["pos"].pair("x", "y"), launch.offset
    offset = (x + shape_x, y + shape_y)
    return Emitter(
        Effect(life=number_or_range(low, high), weight=0, **fields),
        *waves.generators(counts_shots=art.use == "ordered"),
        shape=launch.shape,
        offset=offset if any(offset) else None,
        direction=launch.direction,
        capacity=capacity,
        delay=waves.delay,
        duration=waves.duration,
    )


def _motion(config: Config, launch: Launch) -> _EffectFields:
    fields = launch_fields(launch) | {
        "speed": curve_or_number(_until_rest(config.speed), number_or_range(*config.speed_range)),
        "max_speed": config.max_speed if config.max_speed > 0 else None,
    }
    if not any(config.acceleration):
        return fields
    # pixi's arcs are exact, and ours run ahead by half a step's gain in speed. A velocity takes
    # that back, but would turn an image that is aligned to its launch, so that one gets a drift.
    x, y = (short_float(-each * _STEP / 2) for each in config.acceleration)
    is_aligned = config.fixed_rotation is None and not config.faces_velocity
    lag = {"drift_x": x, "drift_y": y} if is_aligned else {"velocity": (x, y)}
    return fields | lag | {"acceleration": config.acceleration}


def _until_rest(speed: Keys) -> Keys:
    """pixi keeps a particle's direction only in its velocity, so one that has stopped stays so."""
    if len({value for _, value in speed}) == 1:
        return speed
    for nth, (time, value) in enumerate(speed):
        if value <= 0 and not nth:
            return [(0, 0)]
        if value <= 0:
            earlier, faster = speed[nth - 1]
            return [*speed[:nth], (earlier + (time - earlier) * faster / (faster - value), 0)]
    return speed


def _rotation(config: Config, life: Pair) -> _EffectFields:
    if config.faces_velocity:  # which replaces every other rotation
        return {}
    gain = config.spin_acceleration * sum(life) / 2
    if gain and not _are_alike(life):
        config.root["lifetime"].note("spins speed up by as much in a short life as in a long one")
    # `aligned` goes by the velocity, which a negative speed reverses.
    is_reversed = sum(config.speed_range) * _until_rest(config.speed)[0][1] < 0
    return {
        "aligned": config.fixed_rotation is None,
        "rotation": 180 * is_reversed if config.fixed_rotation is None else config.fixed_rotation,
        "spin": between_curves(*([(0, spin), (1, spin + gain)] for spin in config.spin)),
    }


def _along_path(config: Config, path: Node, launch: Launch, life: Pair) -> _EffectFields:
    if isinstance(launch.yaw, Driven):
        path.note("a path cannot be combined with a burst's spacing, so it is left out")
        return {}
    route = route_of(path, config.speed, sum(life) / 2, sum(config.speed_range) / 2)
    if not (_are_alike(life) and _are_alike(config.speed_range)):
        path.note("a particle that goes farther follows a larger copy of the path, not more of it")
    if abs(route.start) > 1:
        path.note(f"it starts {route.start:.0f} to one side, which is left out")
    yaw = curve_or_number([(time, launch.yaw + degrees) for time, degrees in route.yaw])
    speed = curve_or_number(route.speed, number_or_range(*config.speed_range))
    fields = launch_fields(launch._replace(yaw=yaw)) | {"speed": speed}
    # The image keeps the direction of the path's axis, and not that of its first slope.
    return fields | ({"rotation": -route.yaw[0][1]} if config.fixed_rotation is None else {})


def _are_alike(ends: Pair) -> bool:
    return max(ends) <= _ALIKE * min(ends)


def _look(config: Config, art: Art, waves: Waves) -> _EffectFields:
    """A scale multiplies the image's own width. If all are as wide, the size is in pixels."""
    images, is_animated = art.images, art.use not in ("random", "ordered")
    widths = {_BUILT_IN_WIDTH if each.name in SHAPES else each.pixels.shape[1] for each in images}
    width = min(widths) if len(widths) == 1 else 1
    sizes = [(time, abs(scale) * width) for time, scale in config.scale]
    frames: dict[str, Any] = {}
    if len(images) > 1 and is_animated:
        frames = {"playback": art.use, "frame_time": art.frame_time}
    elif len(images) > 1:
        frames = {"start_frame": _start_frame(config, art, waves)}
    return {
        "size": curve_or_number(sizes, number_or_range(*map(abs, config.scale_range))),
        "color": gradient_or_color(config.color),
        "opacity": curve_or_number([(time, min(max(a, 0), 1)) for time, a in config.alpha]),
        "order": "reverse" if config.root["addAtBack"] else "birth",
        "look": Sprite(
            images if len(images) > 1 else images[0],
            blend=_blend(config.blend),
            native_size=len(widths) > 1,
            face_velocity=config.faces_velocity,
            **frames,
        ),
    }


def _start_frame(config: Config, art: Art, waves: Waves) -> Any:
    count = len(art.images)
    if art.use == "ordered":
        if waves.size == 1 and count <= _MAX_ORDERED:
            return driven("shot", Choice(tuple(range(count))))
        if waves.size % count == 0 and waves.size <= _MAX_ORDERED:
            # Half a frame on, as it is rounded down.
            return driven("burst_position", *(nth % count + 0.5 for nth in range(waves.size)))
        config.root["particlesPerWave"].note("its images are picked at random, and not in order")
    return (0, count - 1)


def _blend(node: Node | None) -> str:
    if not node:
        return "alpha"
    name = node.text().lower().replace(" ", "_").removesuffix("_npm")
    if name not in (*BLENDS, "normal"):
        node.note(f"{node.value!r} is drawn as 'normal'")
    return name if name in BLENDS else "alpha"
