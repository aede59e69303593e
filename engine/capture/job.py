"""What `tuftfx render` does: it picks a kind of output from the file's name, and makes it."""

import argparse
import math
import os
from collections.abc import Iterator
from pathlib import Path

import pygame
from PIL.Image import Image

from tuftfx.capture import outputs
from tuftfx.capture.frames import frames_at, resized
from tuftfx.components.base import checks
from tuftfx.components.base.errors import named
from tuftfx.scene import MAX_SIDE, Scene

MAX_PIXELS_IN_MEMORY = 500_000_000
"""The limit on all the frames of an animation or a sprite sheet, which are held together."""

_ANIMATIONS = {".gif": outputs.save_gif, ".webp": outputs.save_webp}
_check_seconds = checks.within(0, 3600)
_check_columns = checks.integer(1, 4096)


def add_options(parser: argparse.ArgumentParser) -> None:
    """Declare the options of `tuftfx render` that a `RenderJob` reads."""
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", required=True,
        help="a .png, .gif or .webp; for a sequence, FOLDER/ or NAME-%%04d.png")  # fmt: skip
    add("--seconds", metavar="S", type=float, help="how long to run it (default: picture_time)")
    add("--start", metavar="S", type=float, default=0, help="seconds to run unseen before that")
    add("--fps", metavar="N", type=float, default=30, help="frames a second (default: 30)")
    add("--sheet", action="store_true", help="put the frames in one .png, row by row")
    add("--columns", metavar="N", type=int, help="of a sheet (default: a square grid)")
    add("--background", metavar="COLOR",
        help="scene, transparent or a colour (default: scene, but for a sheet)")  # fmt: skip
    add("--trim", action="store_true", help="cut off margins that stay transparent")
    add("--scale", metavar="X", type=float, default=1, help="resize the frames")
    add("--no-upscale", action="store_true", help="keep pixel art at its own size")
    add("--debug", action="store_true", help="draw the debug overlay")


class RenderJob:
    """One run of `tuftfx render`: a picture, an animation, a sequence or a sprite sheet.

    Making one checks the options, so that no time is spent before a mistake is reported.
    """

    def __init__(self, options: argparse.Namespace) -> None:
        self._seconds = named("--seconds", checks.optional(_check_seconds), options.seconds)
        self._start = named("--start", _check_seconds, options.start)
        self._scale = named("--scale", checks.within(0.01, 16), options.scale)
        self._columns = named("--columns", checks.optional(_check_columns), options.columns)
        self._is_sheet = options.sheet or self._columns is not None
        self._renderer, self._trims, self._debug = options.renderer, options.trim, options.debug
        self._keeps_size = options.no_upscale
        background = options.background or ("transparent" if self._is_sheet else "scene")
        self._background = named("--background", _parse_background, background)
        if self._trims and (self._background is None or self._background.a):
            raise ValueError("--trim: it needs --background transparent")

        is_folder = options.output.endswith(("/", os.sep)) or os.path.isdir(options.output)
        path = self._path = Path(options.output, "%04d.png" if is_folder else "")
        self._suffix = path.suffix.lower()
        self._is_sequence = bool(outputs.NUMBER_IN_NAME.search(path.name))
        max_fps = outputs.MAX_GIF_FPS if self._suffix == ".gif" else 1000
        self._fps = named("--fps", checks.within(0.1, max_fps), options.fps)
        if self._is_sheet and (self._is_sequence or self._suffix != ".png"):
            raise ValueError(f"{options.output}: a sheet must be one .png file")
        if self._suffix != ".png" and (self._is_sequence or self._suffix not in _ANIMATIONS):
            kinds = ".png files" if self._is_sequence else "a .png, .gif or .webp file, or FOLDER/"
            raise ValueError(f"{path}: the output must be {kinds}")
        if not self._is_sequence and not path.parent.is_dir():
            raise ValueError(f"{path}: there is no folder {path.parent}")

    def run(self, scene: Scene) -> str:
        """Play the scene and write the output. Returns a line that says what was written."""
        scene.debug |= self._debug
        scene.upscale = 1 if self._keeps_size else scene.upscale
        seconds = scene.picture_time if self._seconds is None else self._seconds
        times = [(n + 1) / self._fps for n in range(max(round(seconds * self._fps), 1))]
        is_still = not (self._is_sheet or self._is_sequence or self._suffix in _ANIMATIONS)
        stream, path = self._frames(scene, [seconds] if is_still else times), self._path
        if self._is_sequence:
            outputs.check_no_later_frames(path, len(times))
            path.parent.mkdir(parents=True, exist_ok=True)
            outputs.save_sequence(outputs.trimmed(list(stream)) if self._trims else stream, path)
            return f"Wrote {path}: {len(times)} frames"
        frames = outputs.trimmed(list(stream)) if self._trims else list(stream)
        size = "{}x{}".format(*frames[0].size)
        if is_still:
            outputs.save_picture(frames[0], path)
            return f"Wrote {path}: {size}"
        if not self._is_sheet:
            _ANIMATIONS[self._suffix](frames, path, self._fps)
            return f"Wrote {path}: {len(frames)} frames of {size}"
        sheet, grid = outputs.sprite_sheet(frames, self._columns)
        outputs.save_picture(sheet, path)
        return f"Wrote {path}: frames={len(frames)}, grid={grid}, each {size}"

    def _frames(self, scene: Scene, times: list[float]) -> Iterator[Image]:
        size = [math.ceil(side * scene.upscale * self._scale) for side in scene.size]
        if max(size) > MAX_SIDE:
            raise ValueError(f"--scale: a frame can be {MAX_SIDE} pixels a side")
        held = len(times) if self._trims or not self._is_sequence else 1
        if held * math.prod(size) > MAX_PIXELS_IN_MEMORY:
            raise ValueError(
                f"{len(times):,} frames of {size[0]}x{size[1]} are too much to hold at once: "
                "lower --seconds, --fps or --scale, or write a sequence to FOLDER/"
            )
        times = [self._start + time for time in times]
        frames = frames_at(
            scene, times, renderer=self._renderer, background=self._background, progress=True
        )
        return (resized(frame, self._scale) for frame in frames)


def _parse_background(name: str) -> pygame.Color | None:
    """The colour to draw over, or None for the scene's own backdrop."""
    if name in ("scene", "transparent"):
        return None if name == "scene" else pygame.Color(0, 0, 0, 0)
    color = pygame.Color(*checks.color(name))
    if color.a not in (0, 255):
        raise ValueError(f"must be opaque or transparent, not {name!r}")
    return color
