"""Saves frames as a picture, an animation, a numbered sequence or a sprite sheet."""

import io
import itertools
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from PIL import ImageChops
from PIL.Image import Dither, Image, Quantize, Resampling

from tuftfx.formats.io.disk import write_atomically

NUMBER_IN_NAME = re.compile(r"%(0\d)?d")
MAX_SHEET_SIDE = 16384
MAX_GIF_FPS = 50  # viewers slow a faster one down
_SAMPLES, _SAMPLE_SIDE = 12, 320  # the frames that a GIF's palette is chosen from
_DITHER_MATRIX = np.array([[0, 7, 3], [6, 5, 2], [4, 1, 8]], np.uint8)
_TRANSPARENT = 255  # the index in a GIF's palette that is kept for transparency


def unused_path(stem: str, suffix: str) -> Path:
    """A name in the current folder that nothing has yet."""
    paths = (Path(f"{stem}{f'-{n}' * (n > 1)}{suffix}") for n in itertools.count(1))
    return next(path for path in paths if not path.exists())


def save_picture(image: Image, path: Path, file_format: str = "PNG", **options: Any) -> None:
    """Write an image atomically. The format and the options are Pillow's."""
    encoded = io.BytesIO()
    image.save(encoded, file_format, **options)
    write_atomically(path, encoded.getvalue())


def save_sequence(frames: Iterable[Image], pattern: Path) -> None:
    """Write a PNG for each frame. The pattern's name has %d, or such as %04d, for its number."""
    for number, frame in enumerate(frames):
        save_picture(frame, _numbered(pattern, number), compress_level=3)


def check_no_later_frames(pattern: Path, count: int) -> None:
    """Raise if there are files that would pass for the end of a sequence of `count` frames.

    They may be anyone's, so they are not deleted.
    """
    before, _, after = NUMBER_IN_NAME.split(pattern.name, maxsplit=1)
    name_pattern = re.compile(f"{re.escape(before)}([0-9]+){re.escape(after)}")
    matches = (name_pattern.fullmatch(path.name) for path in pattern.parent.glob("*"))
    numbers = [int(m[1]) for m in matches if m and _numbered(pattern, int(m[1])).name == m[0]]
    if later := [_numbered(pattern, number) for number in sorted(numbers) if number >= count]:
        which = f"{later[0]} to {later[-1].name}" if len(later) > 1 else later[0]
        raise ValueError(
            f"{which} would be left over, and pass for the end of these {count} frames: "
            "delete or move what is there, or give another output"
        )


def _numbered(pattern: Path, number: int) -> Path:
    before, width, after = NUMBER_IN_NAME.split(pattern.name, maxsplit=1)
    return pattern.with_name(f"{before}{number:{width or ''}d}{after}")


def trimmed(frames: Sequence[Image]) -> list[Image]:
    """Every frame cut to the one box that holds whatever is not clear in any of them."""
    boxes = [box for frame in frames if (box := frame.getbbox())]
    if not boxes:
        raise ValueError("nothing was drawn in that time, so there is nothing to trim to")
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return [frame.crop((min(lefts), min(tops), max(rights), max(bottoms))) for frame in frames]


def sprite_sheet(frames: Sequence[Image], columns: int | None) -> tuple[Image, tuple[int, int]]:
    """One image of the frames, row by row, and its (columns, rows).

    By default the grid is square, as `Sprite.frames` expects.
    """
    side = math.isqrt(len(frames) - 1) + 1
    columns, rows = (columns, math.ceil(len(frames) / columns)) if columns else (side, side)
    width, height = frames[0].size
    if max(columns * width, rows * height) > MAX_SHEET_SIDE:
        raise ValueError(
            f"a sheet of {columns}x{rows} frames of {width}x{height} is over "
            f"{MAX_SHEET_SIDE:,} pixels a side: use --trim, --scale or a lower --fps"
        )
    sheet = PIL.Image.new(frames[0].mode, (columns * width, rows * height))
    for number, frame in enumerate(frames):
        sheet.paste(frame, (number % columns * width, number // columns * height))
    return sheet, (columns, rows)


def save_webp(frames: Sequence[Image], path: Path, fps: float, quality: int = 85) -> None:
    """Write a looping WebP. Every frame is a key frame, or what moves would leave a smear."""
    options = _animation_options(frames, fps, 1)
    save_picture(frames[0], path, "WEBP", quality=quality, method=4, kmax=1, **options)


def save_gif(frames: Sequence[Image], path: Path, fps: float) -> None:
    """Write a looping GIF. The frames share one palette, so what stands still does not flicker."""
    width, height = (min(side, _SAMPLE_SIDE) for side in frames[0].size)
    chosen = frames[:: math.ceil(len(frames) / _SAMPLES)]
    samples = [frame.convert("RGB").resize((width, height), Resampling.NEAREST) for frame in chosen]
    sheet, _ = sprite_sheet(samples, 1)
    palette = sheet.quantize(_TRANSPARENT, Quantize.MAXCOVERAGE, kmeans=20_000)
    # Pillow's own dither would crawl from frame to frame. An ordered one stands still.
    y, x = np.indices(frames[0].size[::-1])
    dither = PIL.Image.fromarray(_DITHER_MATRIX[y % 3, x % 3]).convert("RGB")
    has_alpha, indexed = frames[0].mode == "RGBA", []
    for frame in frames:
        dithered = ImageChops.add(frame.convert("RGB"), dither, offset=-4)
        indexed.append(dithered.quantize(palette=palette, dither=Dither.NONE))
        if has_alpha:  # a GIF's pixel is either clear or solid
            clear = frame.getchannel("A").point(lambda a: 255 * (a < 128))
            indexed[-1].paste(_TRANSPARENT, mask=clear)
    options = {"transparency": _TRANSPARENT, "disposal": 2} if has_alpha else {}
    save_picture(indexed[0], path, "GIF", **options, **_animation_options(indexed, fps, 10))


def _animation_options(frames: Sequence[Image], fps: float, tick_ms: int) -> dict[str, Any]:
    """Pillow's options for a loop, in a format that counts time in ticks of `tick_ms`.

    Rounding the running sums keeps the total length right.
    """
    ends = [tick_ms * round(1000 * n / fps / tick_ms) for n in range(len(frames) + 1)]
    durations = [end - start for start, end in itertools.pairwise(ends)]
    duration = durations if len(frames) > 1 else durations[0]
    return {"save_all": True, "append_images": frames[1:], "duration": duration, "loop": 0}
