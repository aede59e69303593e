"""Runs a scene with no window, and yields its frames."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import pygame

from tuftfx.capture.view import View
from tuftfx.scene import Scene
from tuftfx.systems.math.vectors import SNAP

if TYPE_CHECKING:
    from PIL.Image import Image


def as_image(surface: pygame.Surface) -> "Image":
    from PIL import Image

    if surface.get_masks()[3]:
        return Image.frombytes("RGBA", surface.get_size(), pygame.image.tobytes(surface, "RGBA"))
    return Image.frombytes("RGB", surface.get_size(), pygame.image.tobytes(surface, "RGB"))


def resized(image: "Image", scale: float) -> "Image":
    """Averages to shrink, and keeps pixels square to enlarge by a whole number."""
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
    """The scene at each of some rising times, in seconds from now, with no input."""
    from tqdm import tqdm

    with (
        View(scene, renderer) as view,
        tqdm(
            total=times[-1],
            disable=not progress,
            leave=False,
            bar_format="Rendering {percentage:3.0f}%|{bar}| {remaining} left",
        ) as bar,
    ):
        for since, until in zip((0, *times), times, strict=False):
            for seconds in _frames_in(until - since, scene.world.dt):
                scene.update(seconds)
                bar.update(min(seconds, times[-1] - bar.n))
            yield as_image(view.picture(background))


def still(scene: Scene, renderer: str = "surface") -> "Image":
    """The scene at its `picture_time`."""
    (image,) = frames_at(scene, [scene.picture_time], renderer=renderer)
    return image


def _frames_in(seconds: float, dt: float) -> Iterable[float]:
    """No frame is longer than a step, so the world never has more to catch up than it allows."""
    count = math.ceil(seconds / dt - SNAP)
    return (seconds / count for _ in range(count))
