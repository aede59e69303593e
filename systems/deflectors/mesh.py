"""Triangles in a bounding-volume tree, and where a segment first crosses one.

The tree is complete and implicit: node n has children 2n and 2n + 1, so walking needs no stack.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tuftfx.systems.deflectors.shapes import Crossing, no_crossing
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum, minimum
from tuftfx.systems.kernels.types import Array, ArrayType, Record, index
from tuftfx.systems.math.vectors import VEC, clamp, cross, dot, read_vec, to_float64
from tuftfx.systems.storage.heap import record_type

NODE = record_type(low=VEC, high=VEC)
FACE = record_type(a=VEC, b=VEC, c=VEC)
Nodes: TypeAlias = Annotated[Array, ArrayType(NODE)]
Faces: TypeAlias = Annotated[Array, ArrayType(FACE)]

_MOST_IN_A_LEAF = 4
_SEAM = 1e-9  # faces overlap by this share, which is far above float64's rounding
_HUGE = 1e150


def build_tree(corners: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Nodes and faces for triangles of shape (n, 3, 3). Each leaf has as many faces."""
    leaves = 1 << max((len(corners) - 1) // _MOST_IN_A_LEAF, 0).bit_length()
    count = leaves * -(-len(corners) // leaves)
    corners = corners[np.arange(count) * len(corners) // count].astype(np.float32)
    centres, order = corners.mean(axis=1), np.arange(count)
    for level in range(leaves.bit_length() - 1):  # halve each node across its longest axis
        groups = order.reshape(1 << level, -1)
        spread = centres[groups]
        longest = np.ptp(spread, axis=1).argmax(axis=1)
        keys = np.take_along_axis(spread, longest[:, None, None], axis=2)[..., 0]
        order = np.take_along_axis(groups, keys.argsort(axis=1, kind="stable"), axis=1).reshape(-1)
    corners = corners[order]

    bounds = np.zeros((2 * leaves, 2, 3), np.float32)
    points = corners.reshape(leaves, -1, 3)
    margin = 1e-6 * np.abs(points).max(axis=(1, 2))[:, None]
    bounds[leaves:, 0] = points.min(axis=1) - margin
    bounds[leaves:, 1] = points.max(axis=1) + margin
    for level in reversed(range(leaves.bit_length() - 1)):
        children = bounds[2 << level : 4 << level].reshape(-1, 2, 2, 3)
        bounds[1 << level : 2 << level, 0] = children[:, :, 0].min(axis=1)
        bounds[1 << level : 2 << level, 1] = children[:, :, 1].max(axis=1)
    return bounds.reshape(-1).view(NODE), corners.reshape(-1).view(FACE)


def walls_of(segments: NDArray[Any]) -> NDArray[Any]:
    """For each 2D segment, an upright triangle whose slice at z = 0 is that segment."""
    height = np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)[:, None] * (0, 0, 1e-3)
    return np.stack([segments[:, 0] - height, segments[:, 0] + height, segments[:, 1]], axis=1)


@equation
def _touches(node: Record, start: Vec, slowness: Vec, reach: float) -> bool:
    a, b = (read_vec(node.low) - start) * slowness, (read_vec(node.high) - start) * slowness
    near, far = minimum(a, b), maximum(a, b)
    enter = maximum(maximum(near.x, near.y), maximum(near.z, 0.0))
    return enter <= minimum(minimum(far.x, far.y), minimum(far.z, reach))


@equation
def _cross_face(face: Record, start: Vec, step: Vec, reach: float) -> Crossing:
    a = to_float64(read_vec(face.a))
    ab, ac, offset = read_vec(face.b) - a, read_vec(face.c) - a, start - a
    normal = cross(ab, ac)
    height, descent = dot(offset, normal), -dot(step, normal)
    share = height / descent
    if not 0.0 < share <= reach:  # a face with no area gives NaN, and ends here too
        return no_crossing()
    point = offset + step * share
    area = dot(normal, normal)
    u, v = dot(cross(point, ac), normal) / area, dot(cross(ab, point), normal) / area
    if u >= -_SEAM and v >= -_SEAM and u + v <= 1.0 + _SEAM:
        return Crossing(share, normal * height)
    return no_crossing()


@equation
def node_after(node: int) -> int:
    """The next to visit once a node's subtree is finished, or 0 at the end."""
    while node & 1:
        node >>= 1
    return node + (node > 0)


@equation
def cross_mesh(
    nodes: Nodes, faces: Faces, tree: Record, start: Vec, step: Vec, reach: float
) -> Crossing:
    found, slowness, node = no_crossing(), clamp(1.0 / step, -_HUGE, _HUGE), 1
    while node:
        if _touches(nodes[index(tree.first_node + node)], start, slowness, reach):
            if node < tree.leaves:
                node *= 2
                continue
            first = tree.first_face + (node - tree.leaves) * tree.leaf_size
            for face in range(first, first + tree.leaf_size):
                crossing = _cross_face(faces[index(face)], start, step, reach)
                if crossing.share < found.share:
                    found, reach = crossing, crossing.share
        node = node_after(node)
    return found
