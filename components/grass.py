"""Patches of grass, and what pushes through them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks, grass_checks, outlines
from tuftfx.components.base.checks import Extent, Flag, Fraction, VectorLike
from tuftfx.components.base.data import Component, described, same_objects
from tuftfx.components.base.errors import abridged
from tuftfx.components.base.grass_checks import MAX_BLADES, SEGMENTS, BladeColor, BladeNumber
from tuftfx.components.base.outlines import Segments
from tuftfx.components.deflectors import Deflector
from tuftfx.components.effect import Filter, kinds_or_groups, layer_name
from tuftfx.components.interactors import Interactor
from tuftfx.components.shapes import Shape
from tuftfx.components.skin import Skin, face_measures
from tuftfx.components.texture import Texture, TextureLike, as_texture

DIRECTIONS = ("up", "tangent", "facing")

LAYOUT = ("roots", "density", "seed", "skin", *DIRECTIONS)
"""Assigning one of these plants the patch again."""

BLADE_ATTRIBUTES = ("height", "width", "lean", "curl", "rest_angles", "color", "root_color")
"""Each blade draws its own value of these."""

LOADS = ("force", "velocity")
"""Each of these can have a row for each blade that the patch has now."""

MAX_REFINEMENT = 3
_MAX_TEXTURES = 256
_MIN_PIVOT_Y = 0.1

_length = checks.in_units("units", checks.optional(grass_checks.blade_number(1e-6, 1e9)))
_lean = checks.in_units("degrees", checks.optional(grass_checks.blade_number(-90, 90)))
_curl = checks.in_units("degrees", checks.optional(grass_checks.blade_number(-360, 360)))
_color = checks.optional(grass_checks.blade_color)
_direction = checks.optional(grass_checks.blade_direction)
_facing = checks.optional(grass_checks.facing)
_load = checks.optional(grass_checks.load)
_gain, _bend = checks.within(0, 1e9), checks.in_units("degrees", checks.within(0, 180))
_coordinate = checks.in_units("units", checks.optional(checks.number))
_skin = checks.optional(checks.instance_of(Skin, "a Skin"))


def _up(value: Any) -> Any:
    return checks.one_of("normal")(value) if isinstance(value, str) else _direction(value)


vars(_up)["suggested"] = ("normal",)  # for the editor


def _pivot(value: Any) -> tuple[float, float]:
    x, y = checks.pair(checks.number, "(x, y)")(value)
    if not (0 <= x <= 1 and _MIN_PIVOT_Y <= y <= 1):
        raise ValueError(
            f"is in shares of the image's size, with x from 0 to 1 and y from {_MIN_PIVOT_Y} to 1: "
            f"(0.5, 1) is its bottom centre. It cannot be {value!r}"
        )
    return x, y


@described
class GrassPatch(Component):
    """Blades of four rigid segments, each blade bending in the plane of its up and its tangent.

    At each joint: mass * acceleration = load - tension * bend - drag * rate - restoration * lean,
    with `bend` measured from the segment below, `lean` from up, and both from rest. Read and edit
    the blades with `World.blades` and `World.grass`.

    Sizes, angles and colours can vary as an `Effect`'s do, or be arrays with a row for each root.

    Attributes:
        roots: Points in the local frame, with shape (n, dims); or a shape, a Rect or a
            `TileDeflector`'s tops to scatter over. A line, and in 3D a flat shape, lies on the
            ground. With a skin it can be left out. Curves, with shape (n, points, dims), each give
            a blade its root and its shape at rest.
        height: A blade's length in world units. The default is its curve's, or else its texture's
            height in pixels above the pivot.
        density: Blades for each unit of a shape's length or area.
        seed: Patches with one seed grow alike. By default each differs.
        skin: A mesh for the roots to ride.
        up: The direction of growth, or "normal" for the shape's. The default is -Y in 2D, +Y in
            3D, and a skin's normal.
        tangent: The direction of a positive bend. In 3D it is random by default.
        facing: In 3D, the way that the flat of a blade looks, which can also be given for each
            vertex, or each point of the curves. It twists toward a bend.
        lean, curl: Degrees of bend at rest: at the root, and over the joints above it. By default
            scattered blades vary, and others are straight.
        rest_angles: Degrees more at each joint: four for all blades, or a row of four for each.
        width: At the widest, in world units. The default follows the height, or the texture.
        color, root_color: At the tip, and at the root, which by default is darker. The colour
            multiplies a texture.
        textures: Images of upright blades. Each blade picks one.
        pivot: The point of each image that sits on the root, as for a `Sprite`. The default is its
            bottom centre. What lies below it turns with the first segment, and does not bend.
        crisp: Whole pixels and hard edges, for pixel art.
        front_layer: The layer of the blades that stand in front of a player. Those are the ones
            whose root has a greater y than `front_from`, or without that a random `front_share`.
        tension, restoration: For each second squared. 40 sways once a second.
        drag: For each second.
        viscosity: The force on a segment for each unit of air speed across it.
        force, velocity: A force, and the air's velocity, in the world's frame. Each is a vector,
            or has a row for each blade, or the shape of `World.blades`.
        flutter: Each blade feels the world's winds waver by this fraction.
        interactors, deflectors: Which winds and deflectors act on it, as for an `Effect`.
        gap: World units to keep clear around colliders.
        halving_steps: Each one halves the error in the angle of a contact.
        refinement: How many times to subdivide mesh colliders toward the curve that they imply.
        grabbing: Pin a tip that is struck within 30 * (1 + `grab_bias`) degrees of head-on.
        break_angle: A joint that is bent further than this buckles. By default none does.
        elastic_angle: A buckled joint rests at its greatest bend less this.
        recovery_rate: Degrees that it recovers in a second.
        pop_angle: At this bend it springs back the rest of the way.
    """

    roots: Annotated[Any, grass_checks.roots] = None
    _: KW_ONLY
    height: Annotated[BladeNumber | None, _length] = None
    density: Annotated[float | None, checks.optional(checks.non_negative)] = None
    seed: Annotated[int | None, checks.optional(checks.any_seed)] = None
    skin: Annotated[Skin | None, _skin] = None
    up: Annotated[VectorLike | str | None, _up] = None
    tangent: Annotated[VectorLike | None, _direction] = None
    facing: Annotated[VectorLike | None, _facing] = None
    lean: Annotated[BladeNumber | None, _lean] = None
    curl: Annotated[BladeNumber | None, _curl] = None
    rest_angles: Annotated[Sequence[float] | NDArray[Any], grass_checks.rest_angles] = (0, 0, 0, 0)

    width: Annotated[BladeNumber | None, _length] = None
    color: Annotated[BladeColor | None, _color] = None
    root_color: Annotated[BladeColor | None, _color] = None
    textures: Annotated[Sequence[TextureLike], checks.several(as_texture, _MAX_TEXTURES)] = ()
    pivot: Annotated[tuple[float, float], _pivot] = (0.5, 1)
    crisp: Flag = False
    layer: Annotated[str | int, layer_name] = "default"
    front_layer: Annotated[str | int | None, checks.optional(layer_name)] = None
    front_from: Annotated[float | None, _coordinate] = None
    front_share: Fraction = 0.3

    tension: Annotated[float, _gain] = 70
    drag: Annotated[float, _gain] = 6
    mass: Annotated[float, checks.within(1e-6, 1e9)] = 1
    viscosity: Annotated[float, _gain] = 4
    restoration: Annotated[float, _gain] = 10
    force: Annotated[Any, _load] = None
    velocity: Annotated[Any, _load] = None
    flutter: Annotated[float, checks.within(0, 10)] = 0.25
    interactors: Annotated[Filter | None, kinds_or_groups(Interactor)] = None

    deflectors: Annotated[Filter | None, kinds_or_groups(Deflector)] = None
    gap: Annotated[float, checks.in_units("units", _gain)] = 0
    halving_steps: Annotated[int, checks.integer(0, 20)] = 8
    refinement: Annotated[int, checks.integer(0, MAX_REFINEMENT)] = 0
    grabbing: Flag = False
    grab_bias: Annotated[float, checks.within(-1, 1)] = 0

    break_angle: Annotated[float | None, checks.optional(_bend)] = None
    elastic_angle: Annotated[float, _bend] = 5
    recovery_rate: Annotated[float, checks.in_units("degrees/s", _gain)] = 4
    pop_angle: Annotated[float, _bend] = 5

    _groups: ClassVar[Mapping[str, str]] = {
        "Planting": "roots density seed skin up tangent facing",
        "Blades": "height width lean curl rest_angles",
        "Look": "color root_color textures pivot crisp layer front_layer front_from front_share",
        "Motion": "tension drag mass viscosity restoration force velocity flutter interactors",
        "Collision": "deflectors gap halving_steps refinement grabbing grab_bias",
        "Buckling": "break_angle elastic_angle recovery_rate pop_angle",
    }

    _has_parts = True
    _counted = None  # what the last count was made from, and the count
    _load_ids = ()  # see `note_load_ids`

    def _check_together(self) -> None:
        if self.height is None and not self.textures and not has_curves(self):
            raise ValueError("GrassPatch.height: is needed, unless there are textures or curves")
        if self.break_angle is not None and self.pop_angle > self.break_angle:
            raise ValueError(
                f"GrassPatch.pop_angle: must be at most the break angle, {self.break_angle:g}, "
                f"not {self.pop_angle:g}"
            )
        if self._watchers or not isinstance(self.roots, Shape):
            self._check_layout(self._dims())

    def _check_dims(self, dims: int) -> None:
        super()._check_dims(dims)
        self._check_layout(dims)
        unfitted = [name for name in LOADS if _noted_ids(self, getattr(self, name)) is None]
        check_loads(self, unfitted, blade_count(self, dims))

    def _dims(self) -> int:
        """The number of axes of its world or, if it is in none, of its roots."""
        if self._watchers:
            return self._watchers[0].dims
        points = self.skin.vertices if self.skin else self.roots
        return 3 if points is None else int(points.shape[-1])

    def _check_layout(self, dims: int) -> None:
        count = blade_count(self, dims)
        for name in (*BLADE_ATTRIBUTES, *DIRECTIONS):
            _check_rows(name, getattr(self, name), count)
        if isinstance(self.facing, np.ndarray) and self.facing.ndim == 3:
            given, vertices = self.facing.shape[1], SEGMENTS + 1
            if given not in (vertices, self.roots.shape[1] if has_curves(self) else vertices):
                raise ValueError(
                    f"GrassPatch.facing: has {given} for each blade, but needs one for each of its "
                    f"{vertices} vertices, or for each point of its curve"
                )
        if isinstance(self.up, str) and not self.skin and not isinstance(self.roots, Shape):
            raise ValueError('GrassPatch.up: "normal" needs a shape or a skin')
        if self.tangent is None or isinstance(self.up, str) or (self.up is None and self.skin):
            return
        up = grass_checks.directions((0, 1) if self.up is None else self.up)
        if (np.abs((up * grass_checks.directions(self.tangent)).sum(axis=1)) > 1 - 1e-6).any():
            raise ValueError("GrassPatch.tangent: is parallel to up, so it gives no way to bend")

    def _recount(self, dims: int) -> int:
        skin = self.skin
        bindings = skin.bindings if skin else None
        if self.roots is None and not skin:
            raise ValueError("GrassPatch.roots: are needed, unless there is a skin")
        if skin and bindings is None and not face_measures(skin).any():
            raise ValueError("GrassPatch.skin: every face that roots could bind to is empty")
        given = bindings if self.roots is None else self.roots
        if isinstance(given, np.ndarray):
            if self.density is not None:
                raise ValueError(
                    "GrassPatch.density: is for scattering, but the roots are given; to plant "
                    "along them, use fx.CurveShape(points)"
                )
            count = float(len(given))
        elif self.density is None:
            raise ValueError("GrassPatch.density: is needed, to scatter blades over a shape")
        elif skin and self.roots is None:
            count = self.density * face_measures(skin).sum()
        elif (extent := self.roots._measure(dims)) is None:
            rule = "grass is scattered along a line or over an area"
            raise ValueError(abridged(f"GrassPatch.roots: {rule}, and {self.roots!r} is neither"))
        else:
            count = self.density * extent
        if count > MAX_BLADES:
            culprit = "roots" if self.density is None else "density"
            raise ValueError(
                f"GrassPatch.{culprit}: that is {count:,.0f} blades; the most is {MAX_BLADES:,}"
            )
        _check_rows("skin", bindings, round(count))
        return round(count)

    def _outline(self, dims: int) -> Segments:
        return self.skin._outline() if self.skin else outlines.NOTHING


def has_curves(patch: GrassPatch) -> bool:
    """Whether a patch's `roots` give each blade's whole shape at rest."""
    return isinstance(patch.roots, np.ndarray) and patch.roots.ndim == 3


def rows_above_root(image: Texture, pivot: tuple[float, float]) -> int:
    """How many rows of a blade's image make up its length."""
    return max(round(pivot[1] * len(image.pixels)), 1)


def _skin_inputs(skin: Skin | None) -> tuple[object, ...]:
    """What bindings depend on."""
    return (skin.vertices, skin.faces, skin.bind_to, skin.bindings) if skin else (None,) * 4


def _check_rows(name: str, value: object, count: int) -> None:
    if isinstance(value, np.ndarray) and len(value) != count:
        raise ValueError(f"GrassPatch.{name}: has {len(value):,} rows for {count:,} blades")


@described
class Pusher(Component):
    """A solid ball that bends grass, and flattens the blades that it stands on.

    Particles pass through it.

    Attributes:
        radius: World units. The Transform's largest scale multiplies it.
    """

    radius: Extent

    def _outline(self, dims: int) -> Segments:
        return outlines.ball(self.radius, dims)


def blade_count(patch: GrassPatch, dims: int) -> int:
    """How many blades a patch plants in a world of `dims` axes."""
    inputs = (patch.roots, patch.density, dims, *_skin_inputs(patch.skin))
    # Measuring a mesh is too slow to do in every frame.
    if patch._counted is None or not same_objects(patch._counted[0], inputs):
        vars(patch)["_counted"] = (inputs, patch._recount(dims))
    return int(vars(patch)["_counted"][1])


def layout_inputs(patch: GrassPatch) -> tuple[object, ...]:
    """What planting depends on. While these are the same objects, the blades stay as planted."""
    return (*(getattr(patch, name) for name in LAYOUT if name != "skin"), *_skin_inputs(patch.skin))


def check_loads(patch: GrassPatch, names: Iterable[str], blades: int) -> None:
    """Raise unless each of the named `LOADS` that is an array has a row for each blade.

    In a world the grass system calls this, as only it knows what has been planted and removed.
    """
    for name in names:
        _check_rows(name, getattr(patch, name), blades)


def note_load_ids(patch: GrassPatch, name: str, ids: NDArray[np.int64]) -> None:
    """Note the id of the blade that each row of a load is for. Ids count the blades ever planted.

    The load then stays valid if the patch is planted afresh, without the edits it was made for.
    """
    if isinstance(load := getattr(patch, name), np.ndarray):
        notes: dict[str, Any] = dict(patch._load_ids)
        vars(patch)["_load_ids"] = tuple((notes | {name: (load, ids)}).items())


def _noted_ids(patch: GrassPatch, load: object) -> NDArray[np.int64] | None:
    notes: dict[str, Any] = dict(patch._load_ids)
    return next((ids for noted, ids in notes.values() if noted is load), None)


def load_on(patch: GrassPatch, load: NDArray[Any], ids: NDArray[np.int64]) -> NDArray[np.float32]:
    """The rows of a patch's load for some blades. One that it was not given for has zeros."""
    noted = _noted_ids(patch, load)
    given_for = np.arange(len(load)) if noted is None else noted
    rows = np.zeros((len(ids), *load.shape[1:]), np.float32)
    rows[np.isin(ids, given_for)] = load[np.isin(given_for, ids)]
    return rows


def as_planted(patch: GrassPatch, dims: int) -> GrassPatch:
    """The patch, or else a copy whose loads have a row for each blade as it was first planted."""
    ids, loads = np.arange(blade_count(patch, dims)), {name: getattr(patch, name) for name in LOADS}
    noted = {name: load for name, load in loads.items() if _noted_ids(patch, load) is not None}
    fitted = {name: load_on(patch, load, ids) for name, load in noted.items()}
    return patch.replace(**fitted) if fitted else patch
