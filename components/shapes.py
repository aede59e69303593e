"""Shapes: where on an emitter particles are born, and where grass is scattered.

They are immutable, and lie in the local frame. Flat shapes lie in the XY plane, which in 3D faces
forward. Each shape has a normal, which `Emitter(direction="normal")` launches along; inside a
solid, it points away from the centre.
"""

import math
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY
from typing import Annotated, Any, ClassVar, TypeAlias

import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.components.base import checks, outlines
from tuftfx.components.base.arcs import Arc, arc_of, check_ring, turns_of
from tuftfx.components.base.checks import Flag, Length, VectorLike, in_units
from tuftfx.components.base.data import Value, described
from tuftfx.components.base.errors import named
from tuftfx.components.base.outlines import Segments, padded
from tuftfx.components.mesh import check_faces, edges_of, triangles, without_repeats
from tuftfx.components.texture import MAX_SIDE, as_texture
from tuftfx.components.vector import Vector

Stamps: TypeAlias = tuple[tuple[str, NDArray[np.float32]], ...]
"""Names and arrays, each with a row for every point of a shape."""

BUILT_IN_SOURCES = ("burst_position", "burst_amount", "shot", "parent_color")
"""What `fx.driven` can name, besides stamps."""

MAX_STAMP_NUMBERS = 16


def _extent(value: Any) -> Vector:
    return Vector(map(checks.non_negative, checks.vector(value)))


_width_and_height = checks.pair(checks.non_negative, "(width, height)")


PixelSize = Annotated[float, in_units("units", checks.positive)]


class Shape(Value):
    """The base of all shapes. Each also has a `@register_shape`, in `tuftfx.systems.shapes`."""

    _sets_size: ClassVar[bool] = False
    """Whether the sizes of the particles that are born on it count in lengths of its own."""

    def _is_empty(self) -> bool:
        return False

    def _outline(self, dims: int) -> Segments:
        """Its wireframe in the local frame, for the debug overlay."""
        raise NotImplementedError(f"{type(self).__name__} has no _outline")

    def _measure(self, dims: int) -> float | None:
        """The length or the area that grass is scattered over, or None if it is neither."""
        return None


def stamps_of(shape: object) -> Stamps:
    """What particles keep of the point that they are born on. Only a set of points can have any."""
    return getattr(shape, "stamps", ())


def is_empty(shape: object) -> bool:
    """Whether it has no points or no visible pixels, so that nothing is born on it."""
    return isinstance(shape, Shape) and shape._is_empty()


@described
class PointShape(Shape):
    """The emitter's own position, which is the default. Its normal points anywhere."""

    def _outline(self, dims: int) -> Segments:
        return outlines.NOTHING


@described
class LineShape(Shape):
    """A line of `length` across the emitter's forward, which is its normal."""

    length: Length

    def _outline(self, dims: int) -> Segments:
        end = np.eye(3, dtype=np.float32)[1 if dims == 2 else 0] * self.length / 2
        return outlines.polyline([-end, end])

    def _measure(self, dims: int) -> float:
        return self.length


def _box_measure(box: "RectangleShape | BoxShape", dims: int) -> float | None:
    sides = [side for side in box.size if side]
    if box.hollow and all(box.size):  # a flat one has no inside to leave out
        return 2 * sum(math.prod(sides) / side for side in sides)
    return None if len(sides) == 3 else math.prod(sides) if sides else 0


@described
class RectangleShape(Shape):
    """A rectangle of `size` (width, height) about `center`; its outline if `hollow`."""

    size: Annotated[VectorLike, in_units("units", _width_and_height)]
    _: KW_ONLY
    center: Annotated[VectorLike | None, in_units("units", checks.optional(checks.vector))] = None
    hollow: Flag = False

    def _outline(self, dims: int) -> Segments:
        return outlines.box(self.center or (0, 0), np.array(self.size) / 2, 2)

    _measure = _box_measure


@described
class BoxShape(Shape):
    """A box whose `size` is its full extent on each axis; its faces if `hollow`."""

    size: Annotated[VectorLike, in_units("units", _extent)]
    _: KW_ONLY
    hollow: Flag = False

    def _outline(self, dims: int) -> Segments:
        return outlines.box((0, 0), np.array(self.size) / 2, dims)

    _measure = _box_measure


@described
class DiscShape(Shape):
    """A filled circle of `radius`, or a ring or a slice of one.

    Attributes:
        inner_radius: The radius of a hole in the middle.
        arc: Degrees, centred on +X; or (start, end), which count from +X toward +Y.
        even: The births of one shot are spaced evenly along the arc, in order.
        uniform: By "area", or by "radius": as many at each distance, so denser in the middle.
    """

    radius: Length
    _: KW_ONLY
    inner_radius: Length = 0
    arc: Arc = 360
    even: Flag = False
    uniform: Annotated[str, checks.one_of("area", "radius")] = "area"

    _check_together = check_ring

    def _outline(self, dims: int) -> Segments:
        return outlines.sector(self.radius, self.inner_radius, *arc_of(self))

    def _measure(self, dims: int) -> float:
        return math.pi * (self.radius**2 - self.inner_radius**2) * turns_of(self)


@described
class CircleShape(Shape):
    """The outline of a circle of `radius`, or an arc of it.

    Attributes:
        arc, even: As for a `DiscShape`.
    """

    radius: Length
    _: KW_ONLY
    arc: Arc = 360
    even: Flag = False

    def _outline(self, dims: int) -> Segments:
        return outlines.sector(self.radius, None, *arc_of(self))

    def _measure(self, dims: int) -> float:
        return math.tau * self.radius * turns_of(self)


@described
class CylinderShape(Shape):
    """A cylinder of `radius` and `length` about Z; its wall if `hollow`. In 2D, a disc.

    Attributes:
        inner_radius, arc: As for a `DiscShape`.
    """

    radius: Length
    length: Length
    _: KW_ONLY
    hollow: Flag = False
    inner_radius: Length = 0
    arc: Arc = 360

    _check_together = check_ring

    def _outline(self, dims: int) -> Segments:
        inner = None if self.hollow else self.inner_radius
        end = outlines.sector(self.radius, inner, *arc_of(self))
        return end if dims == 2 else outlines.prism(end, self.length)


@described
class SphereShape(Shape):
    """A ball of `radius`; its skin if `hollow`. In 2D, a disc.

    Attributes:
        inner_radius: The radius of an empty ball in the middle.
        arc: As for a `DiscShape`, about Z.
        uniform: By "volume", or by "radius": as many at each distance, so denser in the middle.
        projected: In 2D it is a ball seen from the front, and not a slice through one. So a hollow
            one fills its disc, most densely at the rim.
    """

    radius: Length
    _: KW_ONLY
    hollow: Flag = False
    inner_radius: Length = 0
    arc: Arc = 360
    uniform: Annotated[str, checks.one_of("volume", "radius")] = "volume"
    projected: Flag = False

    _check_together = check_ring

    def _outline(self, dims: int) -> Segments:
        inner, arc = None if self.hollow else self.inner_radius, arc_of(self)
        equator = outlines.sector(self.radius, inner, *arc)
        return equator if dims == 2 else np.vstack([equator, outlines.meridians(self.radius, *arc)])

    def _measure(self, dims: int) -> float | None:
        if self.projected and dims == 2:
            return None
        circumference = math.tau * self.radius * turns_of(self)
        return circumference * (1 if dims == 2 else 2 * self.radius) if self.hollow else None


@described
class CurveShape(Shape):
    """Straight lines through `points`, uniform by length; back to the first if `closed`.

    In 2D the normal is on the left of travel as seen on screen. In 3D it is any perpendicular.
    """

    points: Annotated[Any, in_units("units", checks.vectors(2))]
    _: KW_ONLY
    closed: Flag = False

    def _check_together(self) -> None:
        if (self.points == self.points[0]).all():
            raise ValueError("CurveShape.points: they are all the same, so the curve has no length")

    def _outline(self, dims: int) -> Segments:
        return outlines.polyline(self.points, closed=self.closed)

    def _measure(self, dims: int) -> float:
        ends = self._outline(dims)
        return float(np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1).sum())


@described
class MeshShape(Shape):
    """Faces, convex or not, uniform by area. Unless `hollow`, the inside of a closed 3D mesh."""

    vertices: Annotated[Any, in_units("units", checks.vectors(3))]
    faces: Annotated[Any, triangles]
    _: KW_ONLY
    hollow: Flag = True

    def _check_together(self) -> None:
        check_faces(self)
        normals = self._face_normals()
        if not normals.any():
            raise ValueError("MeshShape.faces: every triangle has zero area")
        if not self.hollow and self.vertices.shape[1] == 3:
            _, welded = np.unique(np.asarray(self.vertices), axis=0, return_inverse=True)
            faces = welded.reshape(-1)[self.faces]
            # A triangle with no area may be a stray one, or may join corners that are in line.
            choices = faces[normals.any(axis=1)], without_repeats(faces)
            if all((edges_of(choice)[1] % 2).any() for choice in choices):
                raise ValueError("MeshShape.hollow: only a closed mesh has an inside")

    def _face_normals(self) -> NDArray[np.float64]:
        """Each is as long as twice its triangle's area."""
        a, b, c = padded(self.vertices)[self.faces.T]
        return np.cross(b - a, c - a)

    def _outline(self, dims: int) -> Segments:
        return outlines.mesh(self.vertices, self.faces)

    def _measure(self, dims: int) -> float | None:
        area = float(np.linalg.norm(self._face_normals(), axis=1).sum() / 2)
        return area if self.hollow or dims == 2 else None


def _stamps(value: Any) -> Stamps:
    if not isinstance(value, Mapping | tuple):
        raise TypeError(f"must be a dict of names and arrays, not {value!r}")
    stamps = tuple(
        (checks.text(name), named(repr(name), checks.float_array, values))
        for name, values in dict(value).items()
    )
    for name, values in stamps:
        if name in BUILT_IN_SOURCES:
            raise ValueError(f"{name!r} is taken: fx.driven already gives it a meaning")
        if values.ndim not in (1, 2) or (values.ndim == 2 and not 2 <= values.shape[1] <= 4):
            raise ValueError(f"{name!r} must hold one number, or 2 to 4, for each point")
    if sum(values[:1].size for _, values in stamps) > MAX_STAMP_NUMBERS:
        raise ValueError(f"a point can carry at most {MAX_STAMP_NUMBERS} numbers in all")
    return stamps


def vectors_or_empty(value: Any) -> NDArray[np.float32]:
    """The check for a vector at each point of a set. An empty array fits a world of any axes."""
    if checks.is_sequence(value) and not len(value):
        return checks.float_array(np.zeros((0, 2 if np.shape(value) == (0, 2) else 3)))
    vectors: NDArray[np.float32] = checks.vectors(1)(value)
    return vectors


def _ids(value: Any) -> NDArray[np.int64]:
    ids = np.array(value)
    is_numbers = ids.ndim == 1 and ids.dtype.kind in "iuf"
    if not is_numbers or not (np.abs(ids) < 2.0**63).all() or (ids % 1).any():
        raise ValueError("must be one whole number for each point")
    if len(np.unique(ids)) != len(ids):
        raise ValueError("must all differ")
    return checks.read_only(ids.astype(np.int64))


@described
class PointsShape(Shape):
    """A set of points. Giving an emitter a new set moves each point there, as travel.

    Attributes:
        points: Shape (n, dims). While there are none, nothing is born.
        normals: A vector for each point. Speed along it is multiplied by its length.
        ids: A number for each point, by which it is found in the next set. Else its place is.
        moved: A vector for each point, whose length counts as travel in each `update` or `step`.
        stamps: Names and arrays. A particle keeps the values of the point that it was born on.
        order: "random", or "in_turn" to take the points one after another.
    """

    points: Annotated[Any, in_units("units", vectors_or_empty)]
    _: KW_ONLY
    normals: Annotated[Any, checks.optional(vectors_or_empty)] = None
    ids: Annotated[Any, checks.optional(_ids)] = None
    moved: Annotated[Any, in_units("units", checks.optional(vectors_or_empty))] = None
    stamps: Annotated[Any, _stamps] = ()
    order: Annotated[str, checks.one_of("random", "in_turn")] = "random"

    def _check_together(self) -> None:
        own = [(name, getattr(self, name)) for name in ("normals", "ids", "moved")]
        for name, values in (*own, *self.stamps):
            if values is not None and len(values) != len(self.points):
                raise ValueError(
                    f"PointsShape: {name} has {len(values)} rows for {len(self.points)} points"
                )

    def _is_empty(self) -> bool:
        return not len(self.points)

    def _outline(self, dims: int) -> Segments:
        return outlines.NOTHING  # the overlay marks each point instead


def _mask(value: Any) -> NDArray[np.bool_]:
    if isinstance(value, pygame.mask.Mask):
        value = value.to_surface(unsetcolor=(0, 0, 0, 0))
    if isinstance(value, np.ndarray) and value.ndim == 2:
        value = checks.float_array(value) != 0
    pixels = as_texture(value).pixels
    opaque = (pixels[..., 3] == 255).all()
    filled = (pixels[..., :3].max(axis=2) if opaque else pixels[..., 3]) >= 128
    if not filled.any():
        raise ValueError("has no filled pixel")
    return checks.read_only(filled)


@described
class MaskShape(Shape):
    """The filled pixels of an image, centred on the emitter and upright.

    Attributes:
        image: Anything that a `Sprite` takes, or a `pygame.mask.Mask`. A pixel is filled if it
            is at least half opaque or, in an opaque image, at least half bright.
        pixel_size: World units for each pixel.
        hollow: Use only the pixels on the outline.
    """

    image: Annotated[Any, _mask]
    _: KW_ONLY
    pixel_size: PixelSize = 1
    hollow: Flag = False

    @classmethod
    def from_text(
        cls, text: str, height: float, *, font: Any = None, hollow: bool = False
    ) -> "MaskShape":
        """The shape of `text`, at `height` world units a line. `font` is a font file's path."""
        from PIL import Image, ImageDraw, ImageFont

        if not isinstance(font, str | os.PathLike | None):
            example = 'MaskShape(font.render(text, True, "white"))'
            raise TypeError(f"MaskShape font: must be a path. For a pygame font, use {example}")
        size = 96
        try:
            face = ImageFont.truetype(font, size) if font else ImageFont.load_default(size)
        except OSError as error:
            raise ValueError(f"MaskShape font: cannot read {font!r}: {error}") from None
        style: dict[str, Any] = {"font": face, "align": "center", "stroke_width": 0 if font else 2}
        words = named("MaskShape text", checks.text, text)
        measure = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox
        box = measure((0, 0), words, **style) if len(words) < 10_000 else (0, 0, MAX_SIDE, 0)
        extent = (int(box[2] - box[0]) + 1, int(box[3] - box[1]) + 1)
        if not words.strip() or max(extent) > MAX_SIDE:
            raise ValueError("MaskShape text: must not be blank, nor over 40 lines or 70 columns")
        image = Image.new("L", extent)
        ImageDraw.Draw(image).text((-box[0], -box[1]), words, fill=255, **style)
        pixel_size = named("MaskShape height", checks.positive, height) / size
        return cls(np.asarray(image) >= 128, pixel_size=pixel_size, hollow=hollow)

    def _outline(self, dims: int) -> Segments:
        edges = outlines.cell_edges(self.image if dims == 2 else self.image[::-1])
        return padded((edges - np.array(self.image.shape[::-1]) / 2) * self.pixel_size)

    def _measure(self, dims: int) -> float | None:
        return None if self.hollow else float(self.image.sum() * self.pixel_size**2)


def shape(value: Any) -> Shape:
    """The check for a field that takes a shape. None is a point, and a Rect is a rectangle."""
    if isinstance(value, Shape):
        return value
    if value is None:
        return PointShape()
    if checks.is_rect(value):
        center, size = checks.center_and_size(value)
        return RectangleShape(size, center=center)
    raise TypeError(f"must be a shape, such as fx.DiscShape(10), or a Rect, not {value!r}")
