"""Reads both layouts of a pixi emitter's configuration into one form.

Version 5 lists *behaviors*. The older layout, which the web editor saves, has a key for each
setting, and means what the library's `upgradeConfig` makes of it.
"""

from dataclasses import dataclass
from typing import NamedTuple

from tuftfx.formats.curve_fitting import Keys
from tuftfx.formats.pixi.nodes import Node, Pair
from tuftfx.formats.pixi.value_lists import color_of, eases_of, over_life
from tuftfx.formats.scene_toml.hints import hint_for

LEVEL: Keys = ((0, 1), (1, 1))

_OLD_SHAPES = {
    "rect": "spawnRect",
    "circle": "spawnCircle",
    "ring": "spawnCircle",
    "polygonalChain": "spawnPolygon",
}
_TEXTURE_BEHAVIORS = (
    "textureSingle", "textureRandom", "textureOrdered", "animatedSingle", "animatedRandom",
)  # fmt: skip
_SUBJECTS = {
    **{f"{name}Static": name for name in ("alpha", "color", "scale", "rotation")},
    **dict.fromkeys(("moveSpeed", "moveSpeedStatic", "moveAcceleration", "movePath"), "motion"),
    **dict.fromkeys(("spawnShape", "spawnBurst"), "shape"),
    **dict.fromkeys(_TEXTURE_BEHAVIORS, "texture"),
}
"""What each behavior sets, if another can set that too."""


class Torus(NamedTuple):
    """A disc or a ring. If it `aims`, particles are turned to point out of it."""

    center: Pair
    radii: Pair
    aims: bool


class Fan(NamedTuple):
    """pixi's spawn type "burst": a wave's particles are `spacing` degrees apart, or random if 0."""

    start: float
    spacing: float
    distance: float


@dataclass
class Config:
    """What the behaviors say. Speed and scale are their keys times a number from a range.

    Attributes:
        root: The configuration, for the keys that both layouts share.
        angle: The range of the rotation at birth, which is also the direction of launch.
        fixed_rotation: The image's rotation at birth, if that is not the direction.
        faces_velocity: An acceleration turns the image.
        path: The expression of a path.
        shape: The kind of a rectangle or a polygon, and its data.
        art: The type of the behavior that gives the images, and its configuration.
    """

    root: Node
    alpha: Keys = LEVEL
    color: Keys = ((0, (255, 255, 255)),)
    scale: Keys = LEVEL
    scale_range: Pair = (1, 1)
    speed: Keys = LEVEL
    speed_range: Pair = (0, 0)
    acceleration: Pair = (0, 0)
    max_speed: float = 0
    faces_velocity: bool = False
    path: Node | None = None
    angle: Pair = (0, 0)
    spin: Pair = (0, 0)
    spin_acceleration: float = 0
    fixed_rotation: float | None = None
    blend: Node | None = None
    shape: Torus | Fan | tuple[str, Node] | None = None
    art: tuple[str, Node | None] = ("textureRandom", None)

    def numbers(self, node: Node) -> Keys:
        return over_life(node, Node.number, eases_of(self.root["ease"]))

    def colors(self, node: Node) -> Keys:
        return over_life(node, color_of, eases_of(self.root["ease"]))


def config_of(root: Node) -> Config:
    config = Config(root)
    if root["behaviors"].value is None:
        _read_old_look(config, root)
        _read_old_motion(config, root)
        _read_old_shape(config, root)
    else:
        for behavior in _without_rivals(root["behaviors"].items(fewest=0, most=64)):
            with root.file.at(behavior.place):
                _read_behavior(config, behavior["type"], behavior["config"])
    return config


def _without_rivals(behaviors: list[Node]) -> list[Node]:
    """Of those that set the same thing, the last. One that acts all through a life comes first."""
    kept: dict[str, Node] = {}
    for behavior in sorted(behaviors, key=lambda each: not each["type"].text().endswith("Static")):
        name = behavior["type"].text()
        subject = _SUBJECTS.get(name, name)
        if subject in kept:
            kept[subject]["type"].note(f"it is left out, as {name!r} sets the same thing")
        kept[subject] = behavior
    return [each for each in behaviors if each in kept.values()]


def _read_behavior(config: Config, kind: Node, node: Node) -> None:
    match kind.text():
        case "alpha":
            config.alpha = config.numbers(node["alpha"])
        case "alphaStatic":
            config.alpha = [(0, node["alpha"].number())]
        case "color":
            config.color = config.colors(node["color"])
        case "colorStatic":
            config.color = [(0, color_of(node["color"]))]
        case "scale":
            config.scale = config.numbers(node["scale"])
            config.scale_range = node["minMult"].number(1), 1
        case "scaleStatic":
            config.scale_range = node.pair("min", "max", None)
        case "moveSpeed" | "movePath" as name:
            config.speed = config.numbers(node["speed"])
            config.speed_range = node["minMult"].number(1), 1
            config.path = node["path"] if name == "movePath" else None
        case "moveSpeedStatic":
            config.speed_range = node.pair("min", "max", None)
        case "moveAcceleration":
            config.speed_range = node.pair("minStart", "maxStart", None)
            config.acceleration = node["accel"].pair("x", "y")
            config.max_speed = node["maxSpeed"].number(0)
            config.faces_velocity = bool(node["rotate"])
        case "rotation":
            config.angle = node.pair("minStart", "maxStart", None)
            config.spin = node.pair("minSpeed", "maxSpeed", None)
            config.spin_acceleration = node["accel"].number(0)
        case "rotationStatic":
            config.angle = node.pair("min", "max", None)
        case "noRotation":
            config.fixed_rotation = node["rotation"].number(0)
        case "blendMode":
            config.blend = node["blendMode"]
        case "spawnBurst":
            config.shape = Fan(*node.pair("start", "spacing"), node["distance"].number(0))
        case "spawnShape":
            _read_shape(config, node["type"], node["data"])
        case name if name in _TEXTURE_BEHAVIORS:
            config.art = name, node
        case name if name != "spawnPoint":
            kind.note(f"{name!r} is not one of pixi's own behaviors, so it is left out")


def _read_shape(config: Config, kind: Node, data: Node) -> None:
    if (name := kind.text()) in ("torus", "circle"):
        radii = data["innerRadius"].number(0), data["radius"].number()
        config.shape = Torus(data.pair("x", "y"), radii, bool(data["affectRotation"]))
    elif name in ("rect", "polygonalChain"):
        config.shape = name, data
    else:
        kind.note(f"{name!r} is not one of pixi's own shapes, so a point stands in")


def _read_old_look(config: Config, root: Node) -> None:
    if root["alpha"]:
        config.alpha = config.numbers(root["alpha"])
    if root["color"]:
        config.color = config.colors(root["color"])
    if root["scale"]:
        config.scale = config.numbers(root["scale"])
        config.scale_range = _multiplier(root, "scale", "minimumScaleMultiplier"), 1
    config.blend = root["blendMode"]
    config.art = "textureOrdered" if root["orderedArt"] else "textureRandom", None


def _read_old_motion(config: Config, root: Node) -> None:
    if root["speed"]:
        config.speed = config.numbers(root["speed"])
        config.speed_range = _multiplier(root, "speed", "minimumSpeedMultiplier"), 1
    config.acceleration = root["acceleration"].pair("x", "y")
    if any(config.acceleration):  # it rules out any change of speed
        config.speed = config.speed[:1]
        config.max_speed, config.faces_velocity = root["maxSpeed"].number(0), not root["noRotation"]
    elif isinstance(root["extraData"].value, dict) and root["extraData"]["path"]:
        config.path = root["extraData"]["path"]
    config.angle = root["startRotation"].pair("min", "max")
    config.spin = root["rotationSpeed"].pair("min", "max")
    config.spin_acceleration = root["rotationAcceleration"].number(0)
    config.fixed_rotation = 0 if root["noRotation"] else None


def _multiplier(root: Node, setting: str, key: str) -> float:
    """Version 5 reads it beside a start and an end, but outside a list. Version 4 read either."""
    read, ignored = root[setting][key], root[key]
    if root[setting]["list"]:
        read, ignored = ignored, read
    if read.value is None and ignored.number(1) != 1:
        ignored.note(f"it is left out, as pixi 5 reads it only as {'.'.join(map(str, read.place))}")
    return read.number(1)


def _read_old_shape(config: Config, root: Node) -> None:
    kind = root["spawnType"].text() if root["spawnType"] else "point"
    if kind == "burst":
        config.shape = Fan(*root.pair("angleStart", "particleSpacing"), 0)
    elif kind in ("circle", "ring"):
        circle = root[_OLD_SHAPES[kind]]
        radii = circle["minR"].number(0) if kind == "ring" else 0, circle["r"].number()
        config.shape = Torus(circle.pair("x", "y"), radii, kind == "ring")
    elif kind in _OLD_SHAPES:
        config.shape = kind, root[_OLD_SHAPES[kind]]
    elif kind != "point":
        hint = hint_for(kind, ["point", "burst", *_OLD_SHAPES])
        root["spawnType"].note(f"{kind!r} is unknown, so a point stands in{hint}")
