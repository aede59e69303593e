"""Where a pixi emitter's particles are born, and which way they go."""

from typing import Any, NamedTuple

import numpy as np

from tuftfx.components import shapes
from tuftfx.components.variation import Driven, Vary
from tuftfx.formats.curve_fitting import direction_at, number_or_range, short_float
from tuftfx.formats.pixi.config import Config, Fan, Torus
from tuftfx.formats.pixi.nodes import Node, Pair
from tuftfx.formats.pixi.waves import Waves

_POINT_COUNT = 1024


class Launch(NamedTuple):
    """Fields of an emitter, and the `yaw` and the `spread` of its effect. Angles are in degrees."""

    direction: str | Pair
    yaw: Any = 0.0
    spread: float = 0
    shape: shapes.Shape | None = None
    offset: Pair = (0, 0)


def launch_of(config: Config, waves: Waves) -> Launch:
    """A shape can give each particle an angle, to which its rotation at birth adds."""
    low, high = sorted(config.angle)
    middle, spread = (low + high) / 2, min(short_float((high - low) / 2), 180)
    aimed, outward = (
        Launch(direction_at(middle), 0.0, spread),
        Launch("normal", middle, spread),
    )
    match config.shape:
        case Torus(center, radii, aims):
            inner, outer = sorted(map(abs, radii))
            shape: shapes.Shape | None = shapes.CircleShape(outer) if outer else None
            if inner < outer:
                shape = shapes.DiscShape(outer, inner_radius=inner, uniform="radius")
            return (outward if aims else aimed)._replace(shape=shape, offset=center)
        case Fan(_, 0, distance) if distance:
            return outward._replace(shape=shapes.CircleShape(abs(distance)))
        case Fan(_, 0, _):
            return aimed._replace(spread=180)
        case Fan(start, spacing, distance):
            start, spacing = start + spacing * waves.first, spacing * waves.stride
            if distance:
                return outward._replace(shape=_spokes(start, spacing, distance, waves.size))
            yaw = Driven("burst_position", ((0, 0), (1, spacing * (waves.size - 1))))
            return Launch(direction_at(start + middle), yaw if waves.size > 1 else 0.0, spread)
        case ("rect", data):
            (x, y), (width, height) = data.pair("x", "y"), data.pair("w", "h", None)
            shape = shapes.RectangleShape((abs(width), abs(height))) if width or height else None
            return aimed._replace(shape=shape, offset=(x + width / 2, y + height / 2))
        case (_, data):
            return aimed._replace(shape=_chains(data))
    return aimed


def launch_fields(launch: Launch) -> dict[str, Any]:
    """The effect's fields. Each has a yaw, as a burst of one that has none goes every way."""
    yaw, spread = launch.yaw, launch.spread
    if isinstance(yaw, float):
        return {"yaw": number_or_range(yaw - spread, yaw + spread) if spread else Vary(yaw, 0.0)}
    return {"yaw": yaw, "spread": spread}


def _spokes(start: float, spacing: float, distance: float, count: int) -> shapes.PointsShape:
    angles = np.radians(start + spacing * np.arange(count))
    normals = np.column_stack([np.cos(angles), np.sin(angles)]).round(7)
    return shapes.PointsShape(normals * distance, normals=normals, order="in_turn")


def _chains(data: Node) -> shapes.Shape | None:
    """One chain of points, or several, uniform by length."""
    items = data.items() if data else []
    lists = (
        [each.items() for each in items] if items and isinstance(items[0].value, list) else [items]
    )
    chains = [np.array([point.pair("x", "y") for point in each]).reshape(-1, 2) for each in lists]
    points = np.concatenate(chains)
    # The step from the end of one chain to the start of the next has no length.
    steps = [np.linalg.norm(np.diff(each, axis=0, prepend=each[:1]), axis=1) for each in chains]
    distances = np.concatenate(steps).cumsum()
    if not distances.any():
        return shapes.PointsShape(points[:1]) if len(points) else None
    if len(chains) == 1:
        return shapes.CurveShape(points)
    along = (np.arange(_POINT_COUNT) + 0.5) * (distances[-1] / _POINT_COUNT)
    spaced = np.column_stack([np.interp(along, distances, axis) for axis in points.T])
    return shapes.PointsShape(spaced.round(4))
