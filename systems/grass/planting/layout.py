"""Chooses where a patch's blades stand, and which way each one grows and bends."""

from typing import Any, NamedTuple

import numpy as np

from tuftfx.components.base.checks import VectorLike
from tuftfx.components.base.grass_checks import SEGMENTS, directions
from tuftfx.components.base.outlines import padded
from tuftfx.components.grass import GrassPatch, has_curves
from tuftfx.components.shapes import Shape
from tuftfx.components.skin import Skin
from tuftfx.systems.grass.planting import binding
from tuftfx.systems.grass.planting.curves import fit_blades, interpolated
from tuftfx.systems.grass.planting.scatter import chances, scatter
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.kernels.types import Array
from tuftfx.systems.math.vectors import unit_vectors

_NATURAL_TWIST = 70


class Layout(NamedTuple):
    """New blades, with a row of each array for each.

    Attributes:
        columns: By first column. ROOT is in the patch's frame, until they are placed.
        curves: For blades that were given as curves, a length and each joint's angle.
        facings: If there is one for each vertex, its parts along up, tangent and their cross.
    """

    columns: dict[int, Array]
    curves: Array | None
    facings: Array | None


def lay_out(patch: GrassPatch, key: int, ids: Array, dims: int) -> Layout:
    """Lay out one blade for each of `ids`, which with `key` seed its random values."""
    roots, normals, bindings = _roots_of(patch, key + int(ids[:1].sum()), len(ids), dims)
    origins, axes = np.zeros_like(roots), np.eye(3)
    if patch.skin and bindings is not None:
        origins, axes = binding.frames_at(patch.skin, bindings)
        normals = axes[:, 2] if dims == 3 else _outward_in_2d(patch.skin, axes)
    world_up = (0, -1 if dims == 2 else 1, 0)
    up = unit_vectors(normals, world_up)
    if not isinstance(patch.up, str) and (patch.up is not None or not patch.skin):
        up = 0 * roots + directions(world_up if patch.up is None else patch.up)
    tangent = _tangents(patch.tangent, up, chances(key, ids, "tangent"), dims)
    twist = (2 * chances(key, ids, "twist") - 1) * _NATURAL_TWIST * (dims == 3)
    facing: Any = patch.facing
    curves, facings = None, None
    if has_curves(patch):
        fit = fit_blades(padded(patch.roots), up, tangent, keeps_tangent=patch.tangent is not None)
        up, tangent, curves = fit.up, fit.tangent, np.column_stack([fit.length, fit.angles])
        if np.shape(facing)[1:-1] == patch.roots.shape[1:2]:
            facing = interpolated(unit_vectors(padded(facing)), fit.places)
    if np.ndim(facing) == 3:
        facings = padded(facing) @ np.stack([up, tangent, np.cross(up, tangent)], axis=2)
    elif facing is not None:
        facing = directions(facing)
        across, ahead = ((facing * v).sum(axis=1) for v in (np.cross(up, tangent), tangent))
        twist = np.degrees(np.arctan2(across, ahead))
    local = {t.LOCAL_ROOT: roots - origins, t.LOCAL_UP: up, t.LOCAL_TANGENT: tangent}
    columns = {column: (axes @ v[..., None])[..., 0] for column, v in local.items()}
    columns |= {t.ROOT: roots, t.UNDEFORMED_UP: up, t.TWIST: twist, t.GROWN: np.ones(len(ids))}
    columns |= {t.RANDOM: chances(key, ids, "chance"), t.IMAGE_RANDOM: chances(key, ids, "image")}
    return Layout(columns if bindings is None else columns | {t.BINDING: bindings}, curves, facings)


def vertex_twists(facings: Array, angles: Array) -> dict[int, Array]:
    """The TWIST columns that give blades a `Layout`'s facings while their joints have `angles`."""
    headings = np.radians(angles.cumsum(axis=1))[:, [0, *range(SEGMENTS)]]  # of the segment below
    up, tangent, across = np.moveaxis(facings, 2, 0)
    twists = np.degrees(np.arctan2(across, tangent * np.cos(headings) - up * np.sin(headings)))
    steps = np.rint((twists[:, 1:] - twists[:, :1]) / 360 * 2**16) % 2**16
    packed = np.ascontiguousarray(steps, np.uint16).view(np.float32)
    return {t.TWIST: twists[:, 0], t.TWIST_ABOVE: packed}


def _roots_of(
    patch: GrassPatch, key: int, count: int, dims: int
) -> tuple[Array, Array, Array | None]:
    """The roots, the normals there, and the bindings if there is a skin."""
    skin = patch.skin
    bindings = skin.bindings if skin else None
    if skin and patch.roots is None:
        bindings = binding.scattered_bindings(skin, count, key) if bindings is None else bindings
        return binding.frames_at(skin, bindings)[0], np.zeros((count, 3)), bindings
    if isinstance(patch.roots, Shape):
        roots, normals = scatter(patch.roots, count, key, dims)
    else:
        roots = padded(patch.roots[:, 0] if has_curves(patch) else patch.roots)
        normals = np.zeros((count, 3))
    if skin and bindings is None:
        bindings = binding.nearest_bindings(skin, roots)
    return roots, normals, bindings


def _outward_in_2d(skin: Skin, axes: Array) -> Array:
    """An outline's normals face away from what it encloses. A filled mesh has none."""
    if skin.faces is not None and skin.faces.shape[1] == 3:
        return np.zeros_like(axes[:, 0])
    a, b, _ = (binding.corners_of(skin) - padded(skin.vertices).mean(axis=0)).transpose(1, 0, 2)
    return np.asarray(axes[:, 1] * (1 if np.cross(a, b)[:, 2].sum() < 0 else -1))


def _tangents(given: VectorLike | None, up: Array, random: Array, dims: int) -> Array:
    """Unit tangents, square to up. Where the one given is along up, the default stands in."""
    default = np.cross((0, 0, 1), up)
    if dims == 3:
        default = unit_vectors(np.cross(up, (0, 0, 1)), (1, 0, 0))
        turn = 2 * np.pi * random[:, None]
        default = default * np.cos(turn) + np.cross(up, default) * np.sin(turn)
    if given is None:
        return default
    square = directions(given) - up * (directions(given) * up).sum(axis=1, keepdims=True)
    return unit_vectors(square * (np.abs(square).max(axis=1, keepdims=True) > 1e-4), default)
