"""Runs a scene with no window, and yields its frames."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Literal

import pygame
from PIL.Image import Image, Resampling, frombytes

from tuftfx.capture.scene_renderer import SceneRenderer
from tuftfx.components.base.surface_pixels import has_pixel_alpha
from tuftfx.scene import Scene
from tuftfx.systems.math.vectors import SNAP


def as_image(surface: pygame.Surface) -> Image:
    """A copy of a Surface for Pillow: RGBA if it has per-pixel alpha, and otherwise RGB."""
    mode: Literal["RGBA", "RGB"] = "RGBA" if has_pixel_alpha(surface) else "RGB"
    return frombytes(mode, surface.get_size(), pygame.image.tobytes(surface, mode))


def resized(image: Image, scale: float) -> Image:
    """Scale an image. Shrinking averages, and enlarging by an integer keeps pixels square."""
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
) -> Iterator[Image]:
    """Play a scene with no input, and yield its picture at each of some rising times.

    The times are seconds from now. `background` stands in for the scene's backdrop, and `progress`
    shows a bar in the terminal.
    """
    from tqdm import tqdm

    bar_format = "Rendering {percentage:3.0f}%|{bar}| {remaining} left"
    with (
        SceneRenderer(scene, renderer) as scene_renderer,
        tqdm(total=times[-1], disable=not progress, leave=False, bar_format=bar_format) as bar,
    ):
        for since, until in itertools.pairwise((0, *times)):
            # Equal frames of at most a step, so that the world never drops any of the time.
            count = math.ceil((until - since) / scene.world.dt - SNAP)
            for _ in range(count):
                scene.update(seconds := (until - since) / count)
                bar.update(min(seconds, times[-1] - bar.n))
            yield as_image(scene_renderer.picture(background))


def still(scene: Scene, renderer: str = "surface") -> Image:
    """Play a scene until its `picture_time`, and return its picture."""
    (image,) = frames_at(scene, [scene.picture_time], renderer=renderer)
    return image
