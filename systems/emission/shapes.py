"""The names of `systems.shapes` that the spawn kernels use."""

from tuftfx.systems.shapes import *  # noqa: F403
