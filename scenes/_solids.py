"""Round meshes for the 3D demos, and a way to show one that changes in every frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import tuftfx as fx

Array = NDArray[Any]
_SOLID = fx.Effect(life=1e6, interactors=(), deflectors=())


def globe(rings: int, sides: int) -> tuple[Array, Array]:
    """A unit sphere about Y, wound outward: its vertices ring by ring from the top, and faces."""
    down, around = np.mgrid[: rings + 1, :sides].reshape(2, -1)
    radius, turn = np.sin(np.pi * down / rings).round(9), 2 * np.pi * around / sides
    vertices = [radius * np.sin(turn), np.cos(np.pi * down / rings), radius * np.cos(turn)]
    here = np.arange(rings * sides)
    beside = here - here % sides + (here + 1) % sides
    upper = np.column_stack([here, beside + sides, beside])[sides:]
    lower = np.column_stack([here, here + sides, beside + sides])[:-sides]
    return np.column_stack(vertices) + 0.0, np.concatenate([upper, lower])


def rotation(axis: Array, radians: float) -> Array:
    """A matrix to multiply rows of points by."""
    across = np.cross(axis, np.eye(3))
    return np.asarray(
        np.eye(3) + np.sin(radians) * across + (1 - np.cos(radians)) * across @ across
    )


def show(world: fx.World, meshes: list[fx.Mesh], at: Any) -> None:
    """Each mesh is one particle, so that blades are drawn behind it and in front of it."""
    with world.edit(_SOLID) as old:
        old.kill()
    for mesh in meshes:
        world.burst(_SOLID, 1, at=at, look=fx.Object([mesh]))
