"""Hashes the parts of colliders that a tuft can reach, so that a change elsewhere lets it sleep.

A collider's bounds say little: those of a tile map, a terrain or a slope cover a whole level.
"""

from typing import NamedTuple

from tuftfx.components.deflectors import MeshDeflector
from tuftfx.systems.deflectors.geometry import Geometry
from tuftfx.systems.deflectors.kinds import KINDS, TILES
from tuftfx.systems.deflectors.mesh import node_after
from tuftfx.systems.deflectors.tiles import EMPTY, grid_corner, tile_code
from tuftfx.systems.grass.collision.colliders import Colliders
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import Vec, floor, maximum, minimum
from tuftfx.systems.kernels.types import Ints, Record, i32, i64, index
from tuftfx.systems.math.pose import hash_pose, read_pose, rotate_back
from tuftfx.systems.math.random import derive_key, hash_float
from tuftfx.systems.math.vectors import absolute, box_gap, clamp, largest_axis, read_vec

_MESH = KINDS[MeshDeflector].number
_WITH_OWN_EXTENT = sum(1 << kind.number for kind in KINDS.values() if kind.store)
"""A bit for each kind whose shape need not lie within 1 of its origin."""

_MAX_CELLS = 2**16
"""A tuft that is spread over more cells than this is woken by any change to their map."""


class Box(NamedTuple):
    """All that a tuft's blades can reach, in a collider's axes."""

    low: Vec
    high: Vec


@equation
def _reach_in_frame(row: Record, gap: float, collider: Record) -> Box:
    """A tuft's bounds and its gap, about a collider's origin, with a margin for rounding."""
    pose, low, high = read_pose(collider.pose), read_vec(row.low), read_vec(row.high)
    middle, half = (low + high) * 0.5, (high - low) * 0.5
    reach = absolute(rotate_back(pose, Vec(half.x, 0.0, 0.0)))
    reach += absolute(rotate_back(pose, Vec(0.0, half.y, 0.0)))
    reach += absolute(rotate_back(pose, Vec(0.0, 0.0, half.z)))
    margin = gap + 1e-5 * largest_axis(absolute(middle) + absolute(pose.position) + half)
    center = rotate_back(pose, middle - pose.position)
    return Box(center - reach - margin, center + reach + margin)


@equation
def _in_unit_space(box: Box, collider: Record) -> Box:
    a, b = box.low / read_vec(collider.pose.scale), box.high / read_vec(collider.pose.scale)
    return Box(minimum(a, b), maximum(a, b))


@equation
def _reaches_unit_shape(box: Box, collider: Record) -> bool:
    half = absolute(read_vec(collider.pose.scale))
    if collider.traits.is_infinite:
        half = Vec(1e30, 1e30, 1e30)
    half = Vec(half.x, 0.0 if collider.traits.is_flat else half.y, half.z)
    return box_gap(box.low, box.high, -half, half) <= 0.0


@equation
def _cells_key(geometry: Geometry, collider: Record, box: Box, stops_at_first: bool) -> int:
    """A hash of the tiles in a box, or 0 if there are none."""
    grid, key = collider.grid, i32(0)
    low, high = box.low - grid_corner(grid), box.high - grid_corner(grid)
    left, top = i64(clamp(low.x, 0.0, grid.width)), i64(clamp(low.y, 0.0, grid.height))
    right = i64(clamp(floor(high.x) + 1.0, 0.0, grid.width))
    bottom = i64(clamp(floor(high.y) + 1.0, 0.0, grid.height))
    if (right - left) * (bottom - top) > _MAX_CELLS:
        return i32(collider.key)
    for row in range(top, bottom):
        for column in range(left, right):
            code = tile_code(geometry, grid, column, row)
            if code != EMPTY:
                if stops_at_first:
                    return i32(collider.key)
                cell = derive_key(i32(1 + code), i32(grid.top + row))
                cell = derive_key(cell, i32(grid.left + column))
                key = i32(key + cell)
    return key


@equation
def _hash_point(key: int, point: Vec) -> int:
    return hash_float(hash_float(hash_float(key, point.x), point.y), point.z)


@equation
def _faces_key(geometry: Geometry, collider: Record, box: Box, stops_at_first: bool) -> int:
    """A hash of the faces whose bounds reach into a box, in whatever order; or 0 if none does."""
    tree, key, node = collider.tree, i32(0), 1
    while node:
        bounds = geometry.nodes[index(tree.first_node + node)]
        if box_gap(box.low, box.high, read_vec(bounds.low), read_vec(bounds.high)) <= 0.0:
            if node < tree.leaves:
                node *= 2
                continue
            first = tree.first_face + (node - tree.leaves) * tree.leaf_size
            for nth in range(tree.leaf_size):
                face = geometry.faces[index(first + nth)]
                a, b, c = read_vec(face.a), read_vec(face.b), read_vec(face.c)
                low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
                if box_gap(box.low, box.high, low, high) <= 0.0:
                    if stops_at_first:
                        return i32(collider.key)
                    key = i32(key + _hash_point(_hash_point(_hash_point(i32(1), a), b), c))
        node = node_after(node)
    return key


@routine
def surroundings_key(
    row: Record, patch: Record, colliders: Colliders, geometry: Geometry, near: Ints, count: int
) -> int:
    """A hash of what a tuft can touch of the colliders in the first `count` rows of `near`."""
    key = i32(0)
    for nth in range(count):
        collider = colliders[index(near[nth])]
        box = _reach_in_frame(row, patch.material.gap, collider)
        # While either moves, the tuft wakes for any part that it can reach, so one is enough.
        is_moving, part = collider.moving or patch.motion > 0, i32(0)
        if collider.kind == TILES:
            part = i32(_cells_key(geometry, collider, _in_unit_space(box, collider), is_moving))
        elif collider.kind == _MESH:
            part = i32(_faces_key(geometry, collider, _in_unit_space(box, collider), is_moving))
        elif _WITH_OWN_EXTENT >> collider.kind & 1 or _reaches_unit_shape(box, collider):
            part = i32(collider.key)
        if part:
            key = i32(derive_key(key, hash_pose(part ^ collider.tag, read_pose(collider.pose))))
    return key
