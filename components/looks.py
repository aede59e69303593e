"""Looks, which say how an effect's particles are drawn.

A look also declares what the simulation must keep for it: see the private members of `Look`.
"""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY
from typing import Annotated, Any, TypeAlias

from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.components.base.attributes import Attribute
from tuftfx.components.base.checks import Flag, VectorLike
from tuftfx.components.base.data import Value, described
from tuftfx.components.mesh import Mesh
from tuftfx.components.texture import Texture, TextureLike, as_texture, drawn_pixels
from tuftfx.components.variation import VaryingNumber

BLENDS = ("alpha", "add", "multiply", "screen")
BLEND_FACTORS = {
    "zero": 0,
    "one": 1,
    "src_color": 0x300,
    "one_minus_src_color": 0x301,
    "src_alpha": 0x302,
    "one_minus_src_alpha": 0x303,
    "dst_alpha": 0x304,
    "one_minus_dst_alpha": 0x305,
    "dst_color": 0x306,
    "one_minus_dst_color": 0x307,
    "src_alpha_saturate": 0x308,
}
"""The number of each of OpenGL's blend factors, by name."""

PLAYBACKS = ("loop", "once", "ping_pong", "life")
MAX_FRAMES = 4096
CENTER = (0.5, 0.5)
_MAX_PIVOT = 10  # which catches most that are given in pixels

Blend: TypeAlias = str | tuple[str | int, str | int]


def _factor(value: Any) -> str:
    names = {number: name for name, number in BLEND_FACTORS.items()}
    name = value.lower() if isinstance(value, str) else names.get(checks.integer(0, 2**16)(value))
    return str(checks.one_of(*BLEND_FACTORS)(name or str(value)))


def _blend(value: Any) -> Blend:
    if not checks.is_sequence(value):
        return str(checks.one_of(*BLENDS)(value))
    if len(value) != 2:
        raise ValueError(f"a pair of factors is (source, destination), not {value!r}")
    return (_factor(value[0]), _factor(value[1]))


vars(_blend)["suggested"] = BLENDS  # for the editor


def _images(value: Any) -> Texture | tuple[Texture, ...]:
    if not isinstance(value, list | tuple):
        return as_texture(value)
    if not 1 <= len(value) <= MAX_FRAMES:
        raise ValueError(f"a list needs from 1 to {MAX_FRAMES} images, not {len(value)}")
    return tuple(map(as_texture, value))


_grid = checks.pair(checks.integer(1, MAX_FRAMES), "(columns, rows)")


def _pivot(value: Any) -> tuple[float, float]:
    x, y = checks.pair(checks.number, "(x, y)")(value)
    if max(abs(x), abs(y)) > _MAX_PIVOT:
        raise ValueError(
            f"is in shares of the image's size, from {-_MAX_PIVOT} to {_MAX_PIVOT}, and not in "
            f"pixels: (0.5, 1) is its bottom centre. It cannot be {value!r}"
        )
    return x, y


def _center(value: Any) -> Any:
    return checks.one_of("emitter")(value) if isinstance(value, str) else checks.vector(value)


vars(_center)["suggested"] = ("emitter",)  # for the editor


def _member(value: Any) -> Mesh | Texture:
    return value if isinstance(value, Mesh) else as_texture(value)


def _members(value: Any) -> tuple[Mesh | Texture, ...]:
    members = checks.several(_member, MAX_FRAMES)(value)
    if len({type(member) for member in members}) != 1:
        raise ValueError("needs at least one member, and either all meshes or all images")
    return tuple(members)


@described
class Look(Value):
    """The base of all looks.

    Attributes:
        blend: "alpha", "add", "multiply", "screen", or a (source, destination) pair of OpenGL
            factors, by name or number, such as ("dst_color", "zero").
    """

    _: KW_ONLY
    blend: Annotated[Blend, _blend] = "alpha"

    def _columns(self) -> tuple[str, ...]:
        """The pool columns that drawing it reads, beyond those of its attributes, by name."""
        return ()

    def _path_seconds(self) -> float:
        """How long a history of each particle's positions it reads."""
        return 0

    def _trail_seconds(self) -> float:
        """How long it may still be drawn after its particle has died."""
        return 0

    def _attribute_values(self) -> dict[str, Any]:
        """What it gives to the attributes of looks, by name. The rest keep their defaults."""
        return {k: v for k, v in self._values().items() if isinstance(self._checks[k], Attribute)}


@described
class Point(Look):
    """One pixel, whatever the particle's size."""


@described
class Line(Look):
    """A line one pixel wide, from where the particle was a step ago to where it is."""

    def _columns(self) -> tuple[str, ...]:
        return ("older",)


@described
class Sprite(Look):
    """An image that faces the camera, as wide as the particle's size.

    Attributes:
        texture: "soft", "disc", "square", "spark", "ring", "star" or "smoke"; a path; a Surface;
            an array as `[row, column, channel]`; or a list of these, as frames.
        crisp: Take the nearest texel and keep hard edges, for pixel art. A built-in texture
            becomes a solid shape.
        frames: How many frames the texture holds, row by row, in a square grid of side
            ceil(sqrt(frames)).
        grid: (columns, rows), for a grid that is not square.
        start_frame: The frame at birth. A range includes both of its ends.
        frame_time: Seconds a frame. 0 holds the start frame.
        playback: "loop", "once" (the last frame holds), "ping_pong", or "life" (all frames once
            over the particle's life).
        pivot: The point of the image that sits on the particle, and that it turns about. (0, 0) is
            its top left corner, and (1, 1) its bottom right.
        face_velocity: Turn the image's +X along the particle's travel. Its rotation adds to that.
        native_size: The particle's size multiplies each frame's own width in pixels.
    """

    texture: Annotated[TextureLike | Sequence[TextureLike], _images] = "soft"
    _: KW_ONLY
    crisp: Flag = False
    frames: Annotated[int | None, checks.optional(checks.integer(1, MAX_FRAMES))] = None
    grid: Annotated[tuple[int, int] | None, checks.optional(_grid)] = None
    start_frame: Annotated[
        VaryingNumber, Attribute(min=0, max=MAX_FRAMES, integer=True, salt="frame")
    ] = 0
    frame_time: Annotated[VaryingNumber, Attribute(min=0, unit="s")] = 0
    playback: Annotated[str, checks.one_of(*PLAYBACKS)] = "loop"
    pivot: Annotated[tuple[float, float], _pivot] = CENTER
    face_velocity: Flag = False
    native_size: Flag = False

    def _columns(self) -> tuple[str, ...]:
        return ("older", "heading") if self.face_velocity else ()

    def _check_together(self) -> None:
        kind = type(self).__name__
        is_placed = self.pivot != CENTER or self.face_velocity
        if is_placed and isinstance(self, OrientedSprite | RadialSprite):
            raise ValueError(
                f"{kind}.{'face_velocity' if self.face_velocity else 'pivot'}: its two ends "
                "already place and turn it; for an image that keeps its shape, use a Sprite"
            )
        if self.playback in ("once", "ping_pong") and self.frame_time == 0:
            raise ValueError(f"{kind}.frame_time: {self.playback!r} needs one, in seconds a frame")
        if not isinstance(self.texture, Texture):
            assert isinstance(self.texture, tuple)
            if self.grid or self.frames not in (None, len(self.texture)):
                raise ValueError(f"{kind}.frames: a list of images is its own frames")
            return
        count, columns, rows = self._layout()
        height, width = self.texture.pixels.shape[:2]
        if count > min(columns * rows, MAX_FRAMES) or columns > width or rows > height:
            raise ValueError(
                f"{kind}.frames: {count} frames do not fit a {columns}x{rows} grid "
                f"on {width}x{height} pixels"
            )

    def _layout(self) -> tuple[int, int, int]:
        """The number of frames, and the columns and rows of their grid."""
        side = math.isqrt((self.frames or 1) - 1) + 1
        columns, rows = self.grid or (side, side)
        return self.frames or columns * rows, columns, rows


@described
class OrientedSprite(Sprite):
    """A sprite that covers the last step's travel, with the texture's +X leading.

    It is as wide as the particle's size, never shorter than that, and keeps its heading at rest.

    Attributes:
        stretch: Multiplies its length, up to the distance that the particle has travelled.
    """

    _: KW_ONLY
    stretch: Annotated[VaryingNumber, Attribute(min=0)] = 1

    def _columns(self) -> tuple[str, ...]:
        return ("older", "heading", "travelled")


@described
class RadialSprite(Sprite):
    """A sprite that reaches from a centre to the particle, as wide as the particle's size.

    Attributes:
        center: A point, or "emitter". The default is the world's origin.
    """

    _: KW_ONLY
    center: Annotated[VectorLike | str | None, checks.optional(_center)] = None

    def _columns(self) -> tuple[str, ...]:
        return ("origin",) if self.center == "emitter" else ()


@described
class Object(Look):
    """One member of a group, picked at birth: all meshes, or all images.

    An image is drawn as a sprite. A mesh is scaled by the particle's size and, in 3D, shaded
    and tumbled by its spin.

    Attributes:
        members: `Mesh` values, or anything that a `Sprite` takes as a texture.
        crisp: As for a `Sprite`.
        pivot, native_size: As for a `Sprite`, for images. A mesh has its own origin and size.
    """

    members: Annotated[Sequence[Mesh | TextureLike], _members]
    _: KW_ONLY
    crisp: Flag = False
    pivot: Annotated[tuple[float, float], _pivot] = CENTER
    native_size: Flag = False

    def _check_together(self) -> None:
        if self.pivot != CENTER and isinstance(self.members[0], Mesh):
            raise ValueError("Object.pivot: is for images; a mesh turns about its own origin")

    def _columns(self) -> tuple[str, ...]:
        return ("key",)

    def _attribute_values(self) -> dict[str, Any]:
        return super()._attribute_values() | {"start_frame": (0.0, len(self.members) - 1.0)}


@described
class Ribbon(Look):
    """A strip that faces the camera, and takes its width and colour from particles.

    Attributes:
        texture: As for a `Sprite`. It is stretched along the strip, with +X at the newest end.
        through: "path" draws a strip through each particle's last positions. "emitter" draws
            one through each emitter's particles, in birth order.
        length: Seconds of path to keep, up to 256 steps. A path takes this long to run out after
            its particle dies, and a dead particle's piece of an "emitter" strip at most this long.
        taper: Narrow to a point at the oldest end of a path.
    """

    texture: Annotated[TextureLike, as_texture] = "square"
    _: KW_ONLY
    through: Annotated[str, checks.one_of("path", "emitter")] = "path"
    length: Annotated[float, checks.in_units("s", checks.positive)] = 0.25
    taper: Flag = False

    def _columns(self) -> tuple[str, ...]:
        return ("path" if self.through == "path" else "strand",)

    def _path_seconds(self) -> float:
        return self.length if self.through == "path" else 0

    def _trail_seconds(self) -> float:
        return self.length


LOOK_TYPES = [kind for kind in list(vars().values()) if type(kind) is type and Look in kind.__mro__]
"""Every look above this line."""


def look_columns(look: Look) -> tuple[str, ...]:
    """The names of the columns that the pool must store for a look."""
    return look._columns()


def path_seconds(look: Look) -> float:
    """How long a history of positions must be kept for a look, or 0."""
    return look._path_seconds()


def trail_seconds(look: Look) -> float:
    """How long a dead particle must be kept for its trail to run out, or 0."""
    return look._trail_seconds()


def textures_of(sprite: Sprite) -> tuple[Texture, ...]:
    """A sprite's one texture, or its list of them."""
    value = _images(sprite.texture)
    return value if isinstance(value, tuple) else (value,)


def frame_layout(sprite: Sprite) -> tuple[int, int, int]:
    """The number of frames in each of a sprite's images, and the columns and rows of their grid."""
    return sprite._layout() if isinstance(sprite.texture, Texture) else (1, 1, 1)


def frame_pixels(sprite: Sprite, crisp: bool = False) -> list[NDArray[Any]]:
    """Each of a sprite's frames, in the form that `drawn_pixels` gives."""
    if not isinstance(sprite.texture, Texture):
        return [drawn_pixels(image, crisp) for image in textures_of(sprite)]
    count, columns, rows = sprite._layout()
    pixels = drawn_pixels(sprite.texture, crisp)
    height, width = pixels.shape[0] // rows, pixels.shape[1] // columns
    corners = [
        (row * pixels.shape[0] // rows, column * pixels.shape[1] // columns)
        for row, column in (divmod(frame, columns) for frame in range(count))
    ]
    return [pixels[top : top + height, left : left + width] for top, left in corners]
