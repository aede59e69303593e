"""Runs a scene with no window, and yields its frames."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import pygame

from tuftfx.capture.scene_renderer import SceneRenderer
from tuftfx.scene import Scene
from tuftfx.systems.math.vectors import SNAP

if TYPE_CHECKING:
    from PIL.Image import Image


def as_image(surface: pygame.Surface) -> "Image":
    """A copy of a Surface for Pillow: RGBA if it has per-pixel alpha, and otherwise RGB."""
    from PIL import Image

    if surface.get_masks()[3]:
        return Image.frombytes("RGBA", surface.get_size(), pygame.image.tobytes(surface, "RGBA"))
    return Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB"))


def resized(image: "Image", scale: float) -> "Image":
    """Scale an image. Shrinking averages, and enlarging by an integer keeps pixels square."""
    from PIL.Image import Resampling

    width, height = (max(round(side * scale), 1) for side in image.size)
    enlarging = Resampling.NEAREST if float(scale).is_integer() else Resampling.BICUBIC
    return image.resize((width, height), Resampling.BOX if scale < 1 else enlarging)


def frames_at(
    scene: Scene,
    times: Sequence[float],
    *,
    renderer: str = "surface",
    background: pygame.Color | None = None,
    progress: bool = False,
) -> Iterator["Image"]:
    """Play a scene with no input, and yield its picture at each of some rising times.

    The times are seconds from now. `background` stands in for the scene's backdrop, and `progress`
    shows a bar in the terminal.
    """
    from tqdm import tqdm

    with (
        SceneRenderer(scene, renderer) as scene_renderer,
        tqdm(
            total=times[-1],
            disable=not progress,
            leave=False,
            bar_format="Rendering {percentage:3.0f}%|{bar}| {remaining} left",
        ) as bar,
    ):
        for since, until in zip((0, *times), times, strict=False):
            for seconds in _frame_lengths(until - since, scene.world.dt):
                scene.update(seconds)
                bar.update(min(seconds, times[-1] - bar.n))
            yield as_image(scene_renderer.picture(background))


def still(scene: Scene, renderer: str = "surface") -> "Image":
    """Play a scene until its `picture_time`, and return its picture."""
    (image,) = frames_at(scene, [scene.picture_time], renderer=renderer)
    return image


def _frame_lengths(seconds: float, dt: float) -> Iterable[float]:
    """Split a time into equal frames of at most a step, so that the world never drops any of it."""
    count = math.ceil(seconds / dt - SNAP)
    return (seconds / count for _ in range(count))
