"""Cuts polygons into triangles that cover them exactly.

A polygon of n corners always becomes n - 2 triangles, wound as it is, so the numbers of a mesh's
triangles do not depend on where its vertices are. It is a fan from its first corner wherever that
is right, as it is for a convex one. Any other is cut by ear clipping.
"""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MAX_CONCAVE_CORNERS = 100_000

_Floats = NDArray[np.float64]
_Numbers = NDArray[np.int32]
_MAX_ROUNDS = 4  # a simple polygon needs one; one that crosses itself may never be finished
_FEW_CORNERS = 48  # up to here, a loop is quicker than numpy


class Polygons(NamedTuple):
    """The vertex numbers of every polygon, one after another, and how many each has."""

    corners: _Numbers
    sizes: NDArray[np.intp]


def fans(polygons: Polygons) -> _Numbers:
    """Rows of three vertex numbers: a fan from the first corner of each polygon."""
    corners, sizes = polygons
    owners = np.repeat(np.arange(len(sizes)), sizes - 2)
    second = np.arange(len(owners)) + 2 * owners + 1
    first = (np.cumsum(sizes) - sizes)[owners]
    return np.asarray(corners[np.column_stack([first, second, second + 1])])


def triangulate(polygons: Polygons, vertices: NDArray[np.float32]) -> _Numbers:
    """Rows of three vertex numbers. A polygon that is not flat is cut as seen along its normal."""
    corners, sizes = polygons
    triangles, starts = fans(polygons), np.cumsum(sizes) - sizes
    for size in np.unique(sizes[sizes > 3]).tolist():
        which = np.flatnonzero(sizes == size)
        numbers = corners[starts[which, None] + np.arange(size)]
        points = np.zeros((len(which), size, 3))
        points[..., : vertices.shape[1]] = vertices[numbers]
        wrong = _fan_folds_over(points)
        if not wrong.any():
            continue
        which, numbers, points = which[wrong], numbers[wrong], points[wrong]
        if size > MAX_CONCAVE_CORNERS:
            raise ValueError(
                f"row {which[0]} is concave and has {size:,} corners, over the limit of "
                f"{MAX_CONCAVE_CORNERS:,}: split it"
            )
        if size == 4:  # it has only one other diagonal
            cuts = np.array([[(1, 2, 3), (1, 3, 0)]])
        else:
            cuts = np.array([_EarClipper(flat).cut() for flat in _flattened(points)])
        rows = (starts[which] - 2 * which)[:, None] + np.arange(size - 2)
        triangles[rows] = numbers[np.arange(len(which))[:, None, None], cuts]
    return triangles


def _fan_areas(points: _Floats) -> tuple[_Floats, _Floats]:
    """Twice the vector area of each triangle of each polygon's fan, and each polygon's normal."""
    spokes = points[:, 1:] - points[:, :1]
    areas = np.cross(spokes[:, :-1], spokes[:, 1:])
    normals = areas.sum(axis=1, keepdims=True)
    return areas, normals / np.linalg.norm(normals, axis=2, keepdims=True).clip(1e-300)


def _fan_folds_over(points: _Floats) -> NDArray[np.bool_]:
    """Whether a triangle of each polygon's fan faces backward, by more than rounding explains."""
    areas, normals = _fan_areas(points)
    spokes = np.linalg.norm(points[:, 1:] - points[:, :1], axis=2)
    # Vertices are float32, and files commonly give them to six decimals.
    error = 2.0**-24 * np.abs(points).max(axis=(1, 2)) + 1e-6 * spokes.max(axis=1)
    tolerance = error[:, None] * (spokes[:, :-1] + spokes[:, 1:])
    backward = (-(areas * normals).sum(axis=2)).clip(0)
    return np.asarray((backward > tolerance).any(axis=1))


def _flattened(points: _Floats) -> _Floats:
    """Polygons in two axes, each running anticlockwise.

    A flat one just loses an axis, so that corners that are in line stay so. The results are whole
    numbers of 25 bits, for which float64 tells exactly what side of a line a corner is on.
    """
    normals, offsets = _fan_areas(points)[1], points - points[:, :1]
    heights = (offsets * normals).sum(axis=2, keepdims=True)
    is_warped = np.abs(heights).max(axis=(1, 2)) > 1e-6 * np.abs(offsets).max(axis=(1, 2))
    offsets -= heights * normals * is_warped[:, None, None]
    lost = np.abs(normals).argmax(axis=2, keepdims=True)
    kept = np.where(np.take_along_axis(normals, lost, axis=2) > 0, (1, 2), (2, 1))
    flat = np.take_along_axis(offsets, (lost + kept) % 3, axis=2)
    _, exponents = np.frexp(np.abs(flat).max(axis=(1, 2), keepdims=True))
    return np.asarray(np.rint(np.ldexp(flat, 25 - exponents)))


class _EarClipper:
    """Cuts one anticlockwise polygon, by taking off a corner at a time.

    An *ear* is a convex corner whose triangle holds no other corner. The polygon may touch itself,
    as one does that reaches a hole by a slit.
    """

    def __init__(self, points: _Floats) -> None:
        count = len(points)
        self._points: list[list[float]] = points.tolist()
        self._before = [(corner - 1) % count for corner in range(count)]
        self._after = [(corner + 1) % count for corner in range(count)]
        self._left = dict.fromkeys(range(count))
        # If any corner is in a triangle, then so is one that is not convex.
        self._not_convex = np.array([self._turn(corner) <= 0 for corner in range(count)])
        if count > _FEW_CORNERS:
            self._orders = np.argsort(points.T, kind="stable")
            self._sorted = [points[order].T.copy() for order in self._orders]

    def cut(self) -> list[tuple[int, int, int]]:
        """Its triangles, as numbers of corners. Whatever is left with no ear becomes a fan."""
        triangles, left = [], self._left
        for attempt in range(_MAX_ROUNDS):
            # Corners with no width go first, as they hide which way their neighbours turn.
            urgent = [corner for corner in left if self._has_no_width(corner, attempt > 0)]
            waiting, postponed = deque(left), set[int]()
            while len(left) > 3 and (urgent or waiting):
                is_urgent = bool(urgent)
                b = urgent.pop() if urgent else waiting.popleft()
                if b in postponed and not is_urgent:  # small ears first: few corners are near them
                    postponed.remove(b)
                    waiting.append(b)
                elif b in left and (self._has_no_width(b, attempt > 0) or self._is_ear(b)):
                    a, c = self._remove(b)
                    triangles.append((a, b, c))
                    urgent += [each for each in (a, c) if self._has_no_width(each, attempt > 0)]
                    waiting += [each for each in (a, c) if each not in postponed]
                    postponed |= {a, c}
        first, *rest = left
        return triangles + [(first, rest[n], rest[n + 1]) for n in range(len(rest) - 1)]

    def _remove(self, corner: int) -> tuple[int, int]:
        """Take a corner off, and return its neighbours."""
        a, c = self._before[corner], self._after[corner]
        self._after[a], self._before[c] = c, a
        del self._left[corner]
        self._not_convex[corner] = False
        self._not_convex[a], self._not_convex[c] = self._turn(a) <= 0, self._turn(c) <= 0
        return a, c

    def _side(self, a: int, b: int, corner: int) -> float:
        """Positive if `corner` is on the left of the line from `a` to `b`."""
        (ax, ay), (bx, by), (x, y) = self._points[a], self._points[b], self._points[corner]
        return (bx - ax) * (y - ay) - (by - ay) * (x - ax)

    def _turn(self, corner: int) -> float:
        return self._side(self._before[corner], corner, self._after[corner])

    def _has_no_width(self, corner: int, or_is_straight: bool) -> bool:
        """Whether it repeats a neighbour, or is the tip of a spike."""
        if self._turn(corner):
            return False
        (ax, ay), (cx, cy) = self._points[self._before[corner]], self._points[self._after[corner]]
        x, y = self._points[corner]
        return or_is_straight or (ax - x) * (cx - x) + (ay - y) * (cy - y) >= 0

    def _is_ear(self, b: int) -> bool:
        if self._turn(b) <= 0:
            return False
        a, c, points, side = self._before[b], self._after[b], self._points, self._side
        for other in self._candidates(a, b, c):
            if points[other] == points[b]:  # it is in the way only if its edges lead inside
                ends = self._before[other], self._after[other]
                if all(side(a, b, end) >= 0 and side(b, c, end) >= 0 for end in ends):
                    return False
            elif points[other] in (points[a], points[c]):
                continue
            elif side(c, a, other) >= 0 and side(a, b, other) >= 0 and side(b, c, other) >= 0:
                return False
        return True

    def _candidates(self, a: int, b: int, c: int) -> list[int]:
        """Corners that are not convex, among which is every such one in a triangle."""
        if len(self._left) <= _FEW_CORNERS:
            return [corner for corner in self._left if self._not_convex[corner]]
        triangle = [self._points[corner] for corner in (a, b, c)]
        spans = []
        for axis, values in enumerate(zip(*triangle, strict=True)):
            along = self._sorted[axis][axis]
            first, end = along.searchsorted(min(values)), along.searchsorted(max(values), "right")
            spans.append((end - first, axis, slice(first, end)))
        count, axis, span = min(spans)
        corners = self._orders[axis][span]
        chosen = self._not_convex[corners]
        if count > _FEW_CORNERS:
            x, y = self._sorted[axis][:, span]
            for (ax, ay), (bx, by) in zip(triangle, triangle[1:] + triangle[:1], strict=True):
                chosen &= (bx - ax) * (y - ay) >= (by - ay) * (x - ax)
        found: list[int] = corners[chosen].tolist()
        return found
