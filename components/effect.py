"""`Effect`, which says what a particle is like from birth to death, and `Child`.

A field with an `Attribute` gives each particle a value. That line is its only declaration.
"""

import functools
import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Any, ClassVar, Self, TypeAlias

import numpy as np

from tuftfx.components.base import checks
from tuftfx.components.base.attributes import Attribute, declared_attributes, speed_driver
from tuftfx.components.base.checks import Flag, OptionalText
from tuftfx.components.base.data import Check, Component, Value, described
from tuftfx.components.base.scaling import scaled
from tuftfx.components.curves import Curve, Gradient, curves_in
from tuftfx.components.deflectors import Deflector
from tuftfx.components.interactors import Interactor
from tuftfx.components.looks import LOOK_TYPES, Look, Sprite
from tuftfx.components.variation import (
    BirthCount,
    Variation,
    VaryingColor,
    VaryingNumber,
    VaryingVector,
)

MAX_NESTING = 8
MAX_CHILDREN = 8
MAX_ATTACHED_GENERATORS = 4
MAX_NESTED_RINGS = 3
CONTACTS = ("bounce", "stick", "die")
ORDERS = ("birth", "reverse", "y")
_NOT_BY_SPEED = ("speed", "yaw", "orbit_radius", "orbit_speed", "sway_frequency")
_NESTING_FIELDS = ("attached", "on_birth", "on_death", "on_hit")

Filter: TypeAlias = type | str | Sequence[type | str]


def kinds_or_groups(base: type) -> Check:
    """The check of a filter: None, or any number of group names and subclasses of `base`."""

    def kind_or_group(item: Any) -> Any:
        if not isinstance(item, str) and not (isinstance(item, type) and issubclass(item, base)):
            raise TypeError(f"must list group names and {base.__name__} types, not {item!r}")
        return item

    return checks.optional(checks.several(kind_or_group))


def layer_name(value: Any) -> str | int:
    """Check a layer, which is a name or an integer."""
    if not isinstance(value, str) and not checks.is_number(value):
        raise TypeError(f"must be one name or one whole number, not {value!r}")
    return value if isinstance(value, str) else int(checks.integer(-(2**31), 2**31)(value))


def an_effect(value: Any) -> "Effect":
    if not isinstance(value, Effect):
        raise TypeError(f"must be an Effect, not {value!r}")
    return value


def _attached(value: Any) -> tuple[Component, ...]:
    if type(value) is tuple and not value:
        return value
    from tuftfx.components.composite import flattened  # an emitter holds an effect in turn
    from tuftfx.components.emitter import attachable

    return tuple(map(attachable, flattened(value)))


@described
class Child(Value):
    """A burst that a particle sets off.

    Attributes:
        effect: What is born.
        count: How many: a whole number, or a range that includes both ends.
        aimed: Go along the parent's heading, within the effect's spread, and not in all
            directions. A still parent keeps its last heading, or else the one that it was
            launched with. A child at a hit always goes along the normal.
    """

    effect: Annotated["Effect", an_effect]
    count: BirthCount = 1
    _: KW_ONLY
    aimed: Flag = False


_children = checks.several(checks.instance_of(Child, "a Child(effect, count)"), MAX_CHILDREN)
_look = checks.instance_of(Look, 'a look, such as fx.Sprite() or fx.Sprite("my.png")')
_SOFT_SPRITE = Sprite()


@described
class Effect(Value):
    """An immutable description of a kind of particle.

    Each number can be a range `(low, high)`. Numbers, vectors and colours also take
    `fx.between`, `fx.vary`, `fx.choice` and `fx.driven`. All are drawn at birth.
    A field that takes a `Curve` or a `Gradient` also takes an `fx.choice` or an `fx.between` of
    them, and `fx.driven("speed", ...)`.

    Attributes:
        life: Seconds.
        life_offset: The share of its life, from 0 to 1, that has passed at its birth. Its curves
            start that far along, and it dies that much sooner.
        speed: World units a second, along the emitter's forward. A `Curve` is the speed along its
            own heading over life: forces add to it, drag slows it, and a bounce turns it.
        spread: The half-angle of a cone about the emitter's forward, in degrees. 180 is every way.
        yaw: Degrees to the side of forward. One number means anywhere within plus or minus it.
            With a `Curve` it is launched at the first value, and its heading then follows the rest.
        pitch: Degrees upward, with one number as for `yaw`. It does nothing in 2D.
        velocity: Added to the launch velocity, in the world's axes.
        jitter: The length of the largest random velocity that is added.
        inherit: The fraction of the emitter's or parent's velocity that is added. An emitter in
            local space carries its particles instead.
        size: The full width in world units, or a `Curve` over life.
        end_size: The size at death, reached linearly.
        aspect: Multiplies the drawn height. A negative one flips the image, so a `Curve` through
            zero tumbles it.
        color: A colour, or a `Gradient` over life.
        end_color: The colour at death, reached linearly.
        opacity: From 0 to 1, or a `Curve` over life. It multiplies the colour's alpha.
        rotation: Degrees at birth, or a `Curve` over life. A spin adds to it.
        spin: Degrees a second, until it sticks or comes to rest.
        end_rotation: Instead of a spin: degrees at death, reached linearly.
        aligned: In 2D, rotations count from the direction of launch.
        weight: Multiplies gravity.
        area: Multiplies wind and atmosphere.
        bounce: The fraction of its speed into a deflector that a particle gets back.
        acceleration: The effect's own, in world units a second squared.
        drag: The effect's own: the fraction of its speed lost in a second, at the current rate.
        radial_acceleration: Away from where its emitter stood at its birth.
        tangential_acceleration: Around that place: it turns +X toward +Y or, in 3D, about the
            emitter's forward.
        radial_speed: World units a second away from that place. A negative one stops there. From
            the place itself, it goes along its direction of launch.
        swirl: Degrees a second that it is carried around that place, at whatever distance it is,
            turning as the tangential acceleration does.
        orbit_radius: It starts this far along its direction of launch, and circles its birthplace
            at this distance. Any other motion adds to that.
        end_orbit_radius: The radius at death, reached linearly.
        orbit_speed: Degrees a second around the orbit, turning as the tangential acceleration does.
        turn: Degrees a second that its heading turns, +X toward +Y. In 3D it turns about the axis
            across its launch that is nearest to +Z or, if it is launched along +Z, toward +Y.
        deceleration: World units a second squared against its motion, down to rest. A negative
            one speeds it up.
        max_speed: A limit on its speed. Drift, orbits, swirl and sway come on top of it.
        sway: How far it swings to each side of its travel, in world units, from a random phase.
            It stops when the particle comes to rest or sticks.
        sway_frequency: Swings a second, each of them there and back.
        drift_x: World units a second along the world's X axis, which forces and drag leave alone.
        drift_y: The same, along Y.
        drift_z: The same, along Z. It does nothing in 2D.
        look: How it is drawn.
        layer: The name that `World.draw` picks it by. Layers that are numbers draw in order.
            The effects within it have their own.
        order: Which of its particles are drawn in front: the newest for "birth", the oldest for
            "reverse", and the lowest for "y", among all those of its layer that have "y".
        attached: An `Emitter`, several or a `Composite`, which each particle carries as it lives.
        on_birth: A `Child`, or several, set off where a particle is born.
        on_death: The same, where it dies.
        on_hit: The same, where it hits a deflector. The child goes along the normal there.
        contact: What it does at a deflector: "bounce", "stick" or "die".
        slope_limit: The steepest surface on which `contact` applies, in degrees: 0 is a floor, 90
            a wall and 180 a ceiling. On any steeper it slides freely, and makes no hit.
        message: Sent to each deflector that it hits, at most once a step.
        interactors: Which ones act on it: any that is of a type, or in a group, listed here.
            The default is all, and `()` is none.
        deflectors: The same, for deflectors.
    """

    _: KW_ONLY
    life: Annotated[VaryingNumber, Attribute(min=0, unit="s", editable=True)] = 1
    life_offset: Annotated[VaryingNumber, Attribute(min=0, max=1)] = 0
    speed: Annotated[VaryingNumber | Curve, Attribute(unit="units/s")] = 0
    spread: Annotated[VaryingNumber, Attribute(min=0, max=180, unit="degrees")] = 0
    yaw: Annotated[VaryingNumber | Curve, Attribute(unit="degrees", plus_or_minus=True)] = 0
    pitch: Annotated[VaryingNumber, Attribute(unit="degrees", plus_or_minus=True)] = 0
    velocity: Annotated[
        VaryingVector | None, Attribute(column="extra_velocity", unit="units/s")
    ] = None
    jitter: Annotated[VaryingNumber, Attribute(min=0, unit="units/s")] = 0
    inherit: Annotated[VaryingNumber, Attribute()] = 0
    size: Annotated[VaryingNumber | Curve, Attribute(min=0, unit="units", editable=True)] = 1
    end_size: Annotated[VaryingNumber | None, Attribute(min=0, unit="units", end_of="size")] = None
    aspect: Annotated[VaryingNumber | Curve, Attribute(editable=True)] = 1
    color: Annotated[VaryingColor | Gradient, Attribute(editable=True)] = "white"
    end_color: Annotated[VaryingColor | None, Attribute(end_of="color")] = None
    opacity: Annotated[VaryingNumber | Curve, Attribute(min=0, max=1, editable=True)] = 1
    rotation: Annotated[VaryingNumber | Curve, Attribute(unit="degrees", editable=True)] = 0
    spin: Annotated[VaryingNumber | Curve, Attribute(unit="degrees/s")] = 0
    end_rotation: Annotated[VaryingNumber | None, Attribute(unit="degrees")] = None
    aligned: Flag = False
    weight: Annotated[VaryingNumber | Curve, Attribute(editable=True)] = 1
    area: Annotated[VaryingNumber | Curve, Attribute(min=0, editable=True)] = 1
    bounce: Annotated[VaryingNumber, Attribute(min=0, editable=True)] = 0.8
    acceleration: Annotated[VaryingVector | None, Attribute(unit="units/s^2", editable=True)] = None
    drag: Annotated[VaryingNumber | Curve, Attribute(min=0, unit="1/s", editable=True)] = 0
    radial_acceleration: Annotated[VaryingNumber | Curve, Attribute(unit="units/s^2")] = 0
    tangential_acceleration: Annotated[VaryingNumber | Curve, Attribute(unit="units/s^2")] = 0
    orbit_radius: Annotated[VaryingNumber | Curve, Attribute(unit="units", affects_motion=True)] = 0
    end_orbit_radius: Annotated[
        VaryingNumber | None, Attribute(unit="units", end_of="orbit_radius")
    ] = None
    orbit_speed: Annotated[VaryingNumber | Curve, Attribute(unit="degrees/s")] = 0
    turn: Annotated[
        VaryingNumber | Curve, Attribute(unit="degrees/s", affects_motion=True, editable=True)
    ] = 0
    deceleration: Annotated[
        VaryingNumber | Curve, Attribute(unit="units/s^2", affects_motion=True, editable=True)
    ] = 0
    max_speed: Annotated[
        VaryingNumber | Curve | None,
        Attribute(
            min=0, unit="units/s", affects_motion=True, if_none=checks.MAX_MAGNITUDE, editable=True
        ),
    ] = None
    sway: Annotated[
        VaryingNumber | Curve, Attribute(min=0, unit="units", affects_motion=True, editable=True)
    ] = 0
    sway_frequency: Annotated[
        VaryingNumber | Curve, Attribute(min=0, unit="1/s", editable=True)
    ] = 1
    drift_x: Annotated[
        VaryingNumber | Curve, Attribute(unit="units/s", affects_motion=True, editable=True)
    ] = 0
    drift_y: Annotated[
        VaryingNumber | Curve, Attribute(unit="units/s", affects_motion=True, editable=True)
    ] = 0
    drift_z: Annotated[
        VaryingNumber | Curve, Attribute(unit="units/s", affects_motion=True, editable=True)
    ] = 0
    radial_speed: Annotated[
        VaryingNumber | Curve, Attribute(unit="units/s", affects_motion=True)
    ] = 0
    swirl: Annotated[VaryingNumber | Curve, Attribute(unit="degrees/s", affects_motion=True)] = 0
    look: Annotated[Look, _look] = _SOFT_SPRITE
    layer: Annotated[str | int, layer_name] = "default"
    order: Annotated[str, checks.one_of(*ORDERS)] = "birth"
    attached: Annotated[Component | Sequence[Component], _attached] = ()
    on_birth: Annotated[Child | Sequence[Child], _children] = ()
    on_death: Annotated[Child | Sequence[Child], _children] = ()
    on_hit: Annotated[Child | Sequence[Child], _children] = ()
    contact: Annotated[str, checks.one_of(*CONTACTS)] = "bounce"
    slope_limit: Annotated[float, checks.in_units("degrees", checks.within(0, 180))] = 180
    message: OptionalText = None
    interactors: Annotated[Filter | None, kinds_or_groups(Interactor)] = None
    deflectors: Annotated[Filter | None, kinds_or_groups(Deflector)] = None

    _advice: ClassVar[Mapping[str, str]] = {
        "lifetime": "did you mean 'life'?",
        "damping": "drag takes a share of its speed, and deceleration a fixed amount",
        "drift": "write drift_x or drift_y",
        "gravity": "give it an acceleration, or add fx.Gravity(400) to the world",
        "angle": "spread widens the launch, yaw turns it, and rotation turns the particle",
        "scale": "use its size, or .scaled(factor) for a larger copy",
        "alpha": "use its opacity, or give the color a fourth channel",
        **dict.fromkeys(("image", "texture"), "write look=fx.Sprite(image)"),
        "blend": 'write look=fx.Sprite(blend="add")',
        **dict.fromkeys(("rate", "count"), "write fx.Emitter(effect, fx.Rate(50)), or world.burst"),
    }
    _groups: ClassVar[Mapping[str, str]] = {
        "Life": "life life_offset",
        "Launch": "speed spread yaw pitch velocity jitter inherit",
        "Size": "size end_size aspect",
        "Colour": "color end_color opacity",
        "Look": "look layer order",
        "Rotation": "rotation spin end_rotation aligned",
        "Motion": "acceleration drag deceleration max_speed turn weight area "
        "radial_acceleration tangential_acceleration",
        "Sway and drift": "sway sway_frequency drift_x drift_y drift_z",
        "Orbit": "orbit_radius end_orbit_radius orbit_speed",
        "Collision": "contact bounce slope_limit message",
        "Children": "attached on_birth on_death on_hit",
        "Filters": "interactors deflectors",
    }

    def scaled(self, factor: float) -> Self:
        """A copy that is `factor` times as large: its sizes, speeds and accelerations, and its
        children's. Its timing is the same."""
        return scaled(self, factor)

    def _check_together(self) -> None:
        if self.spin != 0 and self.end_rotation is not None:
            raise ValueError("Effect.end_rotation: a spin already says how it turns")
        values = vars(self)
        if self.end_rotation is not None and curves_in(self.rotation):
            raise ValueError("Effect.end_rotation: a Curve as the rotation says how it ends")
        for name in _NOT_BY_SPEED:
            if isinstance(values[name], Value) and speed_driver(values[name]):
                raise ValueError(f"Effect.{name}: can follow a Curve, but not the particle's speed")
        for end, start in _ENDS:
            if values[end] is not None and curves_in(values[start.name]):
                raise ValueError(
                    f"Effect.{end}: a {start.curve_types[0].__name__} as the {start.name} "
                    "already says how it ends"
                )
        generators = [each for part in values["attached"] for each in part.generators]
        if sum(len(getattr(g, "entries", [g])) for g in generators) > MAX_ATTACHED_GENERATORS:
            raise ValueError(
                f"Effect.attached: at most {MAX_ATTACHED_GENERATORS} generators and Bursts entries"
            )
        # An immutable effect cannot contain itself, so bounding the depth bounds every chain.
        depth = 1 + max((vars(inner)["_depth"] for inner in inner_effects(self)), default=0)
        if depth > MAX_NESTING:
            raise ValueError(f"Effect: effects nest at most {MAX_NESTING} deep")
        values["_depth"] = depth
        # An attached emitter has a capacity only if it has a ring.
        rings = (nested_rings(part.effect) + bool(part.capacity) for part in values["attached"])
        values["_nested_rings"] = max(rings, default=0)
        if values["_nested_rings"] > MAX_NESTED_RINGS:
            raise ValueError(f"Effect.attached: even rings nest at most {MAX_NESTED_RINGS} deep")

    def _check_dims(self, dims: int) -> None:
        # Bursts ask again every frame, and effects can share inner effects many times over.
        if vars(self).get("_fits") != dims:
            super()._check_dims(dims)
            vars(self)["_fits"] = dims


ATTRIBUTES = declared_attributes(Effect, *LOOK_TYPES)
"""Every field of an effect or a look that gives each particle a value, by name."""

_DEFAULTS = {name: field.default for name, field in ATTRIBUTES.items()}
_EACH_ATTRIBUTE = operator.itemgetter(*ATTRIBUTES)
_ENDS = [(name, ATTRIBUTES[field.end_of]) for name, field in ATTRIBUTES.items() if field.end_of]


def attribute_values(effect: Effect) -> dict[str, Any]:
    """An effect's value for each of `ATTRIBUTES`. Those of other looks have their defaults."""
    given = _DEFAULTS | effect.look._attribute_values() | vars(effect)
    return dict(zip(ATTRIBUTES, _EACH_ATTRIBUTE(given), strict=True))


def check_speed_drivers(effect: Effect) -> None:
    """Raise unless each `fx.driven("speed", ...)` of an effect can follow the particle's speed."""
    values = attribute_values(effect)
    ends = {start.name: end for end, start in _ENDS if values[end] is not None}
    for name, value in values.items():
        if (driver := speed_driver(value)) is None:
            continue
        label = f"{type(effect if name in vars(effect) else effect.look).__name__}.{name}"
        if not ATTRIBUTES[name].curve_types:
            raise ValueError(f"{label}: it is set once, at birth, so it cannot follow the speed")
        if name in ends:
            raise ValueError(f"Effect.{ends[name]}: the {name} follows the speed, so it has no end")
        has_ranges = any(isinstance(v, Variation) or np.shape(v) == (2,) for _, v in driver.keys)
        if driver.in_turn or has_ranges or not driver.keys or driver.keys[0][0] < 0:
            raise ValueError(
                f"{label}: to follow the speed, give one plain value at each of some speeds from 0 "
                'up, as in fx.driven("speed", {0: a, 300: b})'
            )


def inner_effects(effect: Effect) -> Iterator[Effect]:
    """The effects of its children and of its attached emitters."""
    return (part.effect for name in _NESTING_FIELDS for part in getattr(effect, name))


def nested_rings(effect: Effect) -> int:
    """The most even rings on any one chain of its attached emitters, and of theirs in turn."""
    count: int = vars(effect).get("_nested_rings", 0)  # an older pickle has none
    return count


def with_inner_layers(effect: Effect, old: str | int, new: str | int) -> Effect:
    """A copy in which each effect, however deep, that was on layer `old` is on `new`."""

    @functools.cache  # many effects can share one inner effect
    def moved(outer: Effect) -> Effect:
        inner = {
            name: [part.replace(effect=moved(part.effect)) for part in getattr(outer, name)]
            for name in _NESTING_FIELDS
        }
        return outer.replace(layer=new if outer.layer == old else outer.layer, **inner)

    return moved(effect)
