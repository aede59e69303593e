"""Tests a blade against a pusher, in the plane that the blade bends in.

There a pusher is a disc, and the test has no branch, so a loop of them vectorises.
"""

from typing import NamedTuple

from tuftfx.systems.grass.blade import BladePlane
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.types import Record
from tuftfx.systems.math.vectors import clamp, cross, dot, read_vec


class Disc(NamedTuple):
    """The part of a pusher that is in a blade's plane. Its centre is measured from a joint.

    `radius_squared` is negative if the plane misses the pusher.
    """

    across: float
    up: float
    radius_squared: float


@equation
def disc_of(plane: BladePlane, pusher: Record, gap: float) -> Disc:
    """A pusher, swollen by `gap`, as seen from a blade's root."""
    offset, reach = read_vec(pusher.pose.position) - plane.root, pusher.pose.scale.x + gap
    aside = dot(offset, cross(plane.up, plane.tangent))
    return Disc(dot(offset, plane.tangent), dot(offset, plane.up), reach * reach - aside * aside)


@equation
def cast_segment(
    disc: Disc, sin: float, cos: float, skipped: float, length: float
) -> tuple[bool, Disc]:
    """Whether a segment touches a disc, and the disc as seen from the segment's far end.

    `sin` and `cos` are of its heading. The first `skipped` of its `length` is not tested.
    """
    nearest = clamp(disc.across * sin + disc.up * cos, skipped, length)
    across, up = disc.across - sin * nearest, disc.up - cos * nearest
    beyond = Disc(disc.across - sin * length, disc.up - cos * length, disc.radius_squared)
    return across * across + up * up < disc.radius_squared, beyond
