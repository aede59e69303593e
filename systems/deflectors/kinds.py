"""The registry of deflectors: one `@deflector` for each component, and the dispatch made from it.

Every deflector is a *unit shape* under a pose, such as the sphere of radius 1. A registration says
how a component scales its unit shape, and names the equations that test particles and blades
against it. The tables, the kernels and the GPU's shaders follow from that.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from tuftfx.components import deflectors as components
from tuftfx.components.base.checks import in_3d
from tuftfx.components.region import center_of, half_of
from tuftfx.components.tiles import TileDeflector
from tuftfx.systems.deflectors import mesh, shapes, tiles
from tuftfx.systems.deflectors.geometry import ENDLESS, TILE_GRID, TREE, Geometry, GeometryStorage
from tuftfx.systems.deflectors.shapes import BladeSegment, Crossing, ParticleRay, no_crossing
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import Record
from tuftfx.systems.math.vectors import VEC64
from tuftfx.systems.storage.heap import record_type

_ORIGIN, _ONES = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)


class Traits(NamedTuple):
    """What kernels know of a unit shape, as `shape.traits`. A field added here is in every row.

    Attributes:
        round_axes: 3 if it is round like a sphere, 2 if it is round about Z, or else 0. A particle
            that slides inside a round shape follows its wall.
        is_flat: It lies in the plane y = 0.
        is_infinite: It is the whole of that plane.
        is_open: It has no caps on the ends of Z.
        is_solid: Blades avoid its inside, as well as its surface.
    """

    round_axes: int = 0
    is_flat: bool = False
    is_infinite: bool = False
    is_open: bool = False
    is_solid: bool = False


class UnitShape(NamedTuple):
    """One component's shape: its unit shape is scaled by `half`, and then moved to `center`."""

    half: Sequence[float] = _ONES
    center: Sequence[float] = _ORIGIN
    traits: Traits = Traits()


TRAITS = record_type(**Traits.__annotations__)
FIT = record_type(center=VEC64, half=VEC64)
SHAPE = record_type(
    kind="i4", traits=TRAITS, tree=TREE, grid=TILE_GRID,  # all that a query may read
    fit=FIT,  # from the unit shape's space to the entity's
    extent=FIT,  # the unit shape's bounds
)  # fmt: skip

_Segment = TypeVar("_Segment", ParticleRay, BladeSegment)
Query: TypeAlias = Callable[[Geometry, Record, _Segment], Crossing]
"""An equation that finds where a segment first hits the shape in a row."""

_Store: TypeAlias = Callable[[GeometryStorage, Any, Record], None]
_Describe: TypeAlias = Callable[[Any], UnitShape]


class DeflectorKind(NamedTuple):
    """One registration. `number` is its rows' `kind`, and `deflector` explains the rest."""

    number: int
    describe: _Describe
    particle_query: Query[ParticleRay]
    blade_query: Query[BladeSegment]
    store: _Store | None
    stored_fields: tuple[str, ...]

    def stored_values(self, component: components.Deflector) -> tuple[object, ...]:
        """What `store` would read. While these are the same objects, it need not run again."""
        return tuple(getattr(component, name) for name in self.stored_fields)

    def shape_row(
        self, component: components.Deflector, storage: GeometryStorage, earlier: Record | None
    ) -> Record:
        """A SHAPE row. `earlier` is one with the same stored values, whose geometry it keeps."""
        shape = np.zeros((), SHAPE) if earlier is None else np.array(earlier)
        half, center, traits = self.describe(component)
        shape["fit"], shape["traits"] = (center, half), traits
        if earlier is None:
            extent = ENDLESS if traits.is_infinite else 1.0
            shape["extent"] = (_ORIGIN, (extent, 0.0 if traits.is_flat else extent, extent))
            shape["kind"] = self.number
            if self.store:
                self.store(storage, component, shape)
        return shape


KINDS: dict[type[components.Deflector], DeflectorKind] = {}
"""By component. A world refuses a deflector that is not one of these, or a subclass of one."""


def deflector(
    component: type[components.Deflector],
    particle_query: Query[ParticleRay],
    blade_query: Query[BladeSegment],
    *,
    store: _Store | None = None,
    stored_fields: tuple[str, ...] = (),
) -> Callable[[_Describe], _Describe]:
    """Register a deflector, by decorating the function that gives a component's `UnitShape`.

    The unit shape must lie within 1 of the origin on each axis, unless it is infinite or has a
    `store(storage, component, shape)`. That saves bulky geometry, and writes its place and its
    extent in the row. It runs again only when one of the `stored_fields` is assigned.
    """

    def register(describe: _Describe) -> _Describe:
        KINDS[component] = DeflectorKind(
            len(KINDS), describe, particle_query, blade_query, store, stored_fields
        )
        return describe

    return register


@deflector(components.InfinitePlaneDeflector, shapes.cross_plane, shapes.intersect_convex)
def _infinite_plane(_: components.InfinitePlaneDeflector) -> UnitShape:
    return UnitShape(traits=Traits(is_flat=True, is_infinite=True))


@deflector(components.PlaneDeflector, shapes.cross_plane, shapes.intersect_convex)
def _plane(plane: components.PlaneDeflector) -> UnitShape:
    x, z = components.plane_half_size(plane)
    return UnitShape((x, 1.0, z), traits=Traits(is_flat=True))


@deflector(components.SphereDeflector, shapes.cross_sphere, shapes.intersect_convex)
def _sphere(sphere: components.SphereDeflector) -> UnitShape:
    return UnitShape((sphere.radius,) * 3, traits=Traits(round_axes=3))


@deflector(components.CylinderDeflector, shapes.cross_cylinder, shapes.intersect_convex)
def _cylinder(cylinder: components.CylinderDeflector) -> UnitShape:
    half = (cylinder.radius, cylinder.radius, cylinder.length / 2)
    return UnitShape(half, traits=Traits(round_axes=2, is_open=not cylinder.caps))


@deflector(components.BoxDeflector, shapes.cross_box, shapes.intersect_convex)
def _box(box: components.BoxDeflector) -> UnitShape:
    return UnitShape(half_of(box.size), center_of(box.size))


@deflector(
    components.MeshDeflector, mesh.cross_mesh, mesh.intersect_mesh,
    store=GeometryStorage.store_mesh, stored_fields=("vertices", "faces", "closed"),
)  # fmt: skip
def _mesh(_: components.MeshDeflector) -> UnitShape:
    return UnitShape()


@deflector(
    TileDeflector, tiles.cross_tiles, tiles.intersect_tiles,
    store=GeometryStorage.store_tiles, stored_fields=("cells",),
)  # fmt: skip
def _tiles(tile_map: TileDeflector) -> UnitShape:
    return UnitShape((*np.asarray(tile_map.size), 1.0), in_3d(tuple(tile_map.offset)))


# Registrations end here: what follows is made from them.


@equation
def miss(geometry: Geometry, shape: Record, segment: ParticleRay | BladeSegment) -> Crossing:
    """The query that hits nothing."""
    return no_crossing()


def _dispatch(queries: list[Query[_Segment]]) -> Query[_Segment]:
    """The query that calls `queries[shape.kind]`, for up to 31 kinds.

    Kinds that share an equation share a branch, so that it is compiled once.
    """
    chain: Query[_Segment] = miss
    for query in reversed(dict.fromkeys(queries)):
        kind_bits = sum(1 << kind for kind, each in enumerate(queries) if each is query)
        chain = _branch(kind_bits, query, chain)
    return chain


def _branch(kind_bits: int, query: Query[_Segment], otherwise: Query[_Segment]) -> Query[_Segment]:
    @equation
    def branch(geometry: Geometry, shape: Record, segment: _Segment) -> Crossing:
        if kind_bits >> shape.kind & 1:
            return query(geometry, shape, segment)
        return otherwise(geometry, shape, segment)

    return branch


cross_shape = _dispatch([kind.particle_query for kind in KINDS.values()])
intersect_shape = _dispatch([kind.blade_query for kind in KINDS.values()])

TILES = KINDS[TileDeflector].number
"""Tile maps have a broad phase of their own, and can lose the tile that a particle is stuck to."""
