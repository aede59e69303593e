"""Pictures and digests that are kept beside a test, and what to do when one differs."""

import platform
import re
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import pygame
from numpy.typing import NDArray
from PIL.Image import Image

from tuftfx.capture.frames import as_image, resized
from tuftfx.capture.outputs import save_picture
from tuftfx.components.base import checks
from tuftfx.components.base.errors import named
from tuftfx.formats.io.disk import write_atomically

_ROLES = ("expected", "actual", "difference")
_HOW_TO_UPDATE = "`tuftfx test --update` or `pytest --tuftfx-update`"


def reference_name(value: Any) -> str:
    """Check the name of a reference, which must be safe as a file's name."""
    name: str = checks.text(value).removesuffix(".png")
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        raise ValueError(f"must be a short name of letters, digits, _, - and ., not {value!r}")
    return name


class References:
    """Compares results with one test file's references, in `references/STEM/` beside it.

    Args:
        update: Write each one that is missing or differs, in place of failing.
        case: Keeps apart the failures of tests that share the file, and may run at once.
    """

    def __init__(self, test_file: Path, *, update: bool = False, case: str = "") -> None:
        self.folder = test_file.parent / "references" / test_file.stem
        self.updated: list[Path] = []
        self._failures = test_file.parent / "tuftfx-failures"
        self._case = Path(test_file.stem, re.sub(r"[^\w-]+", "_", case)[:100])
        self._update = update

    def expect_digest(self, digest: str, name: str) -> None:
        """Raise `AssertionError` unless a digest is that of the reference of that name."""
        path = self.folder / f"{named('digest name', reference_name, name)}.digest"
        here = f"{platform.system()} {platform.machine()}"
        stored = path.read_text("utf-8-sig", "replace").strip() if path.is_file() else None
        expected, _, there = (stored or "").partition(" ")
        if expected == digest:
            return
        if self._update:
            write_atomically(self._mark_updated(path), f"{digest} {here}\n".encode())
            return
        if stored is None:
            raise AssertionError(f"there is no reference {path}: make it with {_HOW_TO_UPDATE}")
        raise AssertionError(
            f"the digest is {digest[:12]} here on {here}, but {path} has {expected[:12]} "
            f"from {there or 'elsewhere'}"
        )

    def expect_picture(
        self,
        surface: pygame.Surface,
        name: str,
        *,
        tolerance: int = 8,
        share: float = 0.01,
        scale: float = 1,
        backdrop: pygame.Surface | None = None,
    ) -> None:
        """Raise `AssertionError` unless a Surface looks like the reference of that name.

        Args:
            tolerance: Levels out of 255 by which a pixel's channels can be off.
            share: The fraction of the pixels that were drawn on that can be further off than that.
            scale: Shrinks the picture first, for a smaller and more forgiving reference.
            backdrop: What the picture was drawn over. The default is its commonest colour.
        """
        named("picture", checks.instance_of(pygame.Surface, "a pygame.Surface"), surface)
        name = named("picture name", reference_name, name)
        tolerance = named("tolerance", checks.integer(0, 254), tolerance)
        share = named("share", checks.within(0, 0.5), share)
        scale = named("scale", checks.within(0.01, 1), scale)
        path, actual = self.folder / f"{name}.png", resized(as_image(surface), scale)
        failure_paths = [self._failures / self._case / f"{name}.{role}.png" for role in _ROLES]
        for stale in failure_paths:
            stale.unlink(missing_ok=True)

        expected, difference = _read_image(path), None
        if expected is None:
            state = "cannot be read" if path.exists() else "is missing"
            message = f"the reference {path} {state}: make it with {_HOW_TO_UPDATE}"
        elif expected.size != actual.size:
            sizes = ["{}x{}".format(*image.size) for image in (actual, expected)]
            message = f"the picture is {sizes[0]}, but {path} is {sizes[1]}"
            difference = _highlighted(actual, _distance(actual, expected.resize(actual.size)) > 0)
        else:
            background = resized(as_image(backdrop), scale) if backdrop else _solid_like(actual)
            allowed = int(share * (_distance(actual, background) > tolerance).sum())
            wrong = _distance(actual, expected) > tolerance
            if wrong.sum() <= allowed:
                return
            message = f"{wrong.sum():,} pixels differ from {path}, and {allowed:,} may"
            difference = _highlighted(actual, wrong)
        if self._update:
            save_picture(actual, self._mark_updated(path))
            return
        failure_paths[0].parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._failures / ".gitignore", b"*\n")
        for image, failure_path in zip((expected, actual, difference), failure_paths, strict=True):
            if image:
                save_picture(image, failure_path)
        raise AssertionError(f"{message}; see {failure_paths[1].with_name(name)}.*.png")

    def _mark_updated(self, path: Path) -> Path:
        if path in self.updated:
            raise AssertionError(f"{path} was just made from something else: use another name")
        path.parent.mkdir(parents=True, exist_ok=True)
        self.updated.append(path)
        return path


def _read_image(path: Path) -> Image | None:
    try:
        with PIL.Image.open(path) as image:
            return image.convert("RGBA")
    except Exception:  # Pillow's decoders raise many kinds for a damaged file
        return None


def _distance(one: Image, other: Image) -> NDArray[np.int16]:
    """For each pixel, the most that a channel differs. Colour counts as far as it is opaque."""
    a, b = (np.asarray(image.convert("RGBA").convert("RGBa"), np.int16) for image in (one, other))
    return np.asarray(np.abs(a - b).max(axis=2))


def _solid_like(image: Image) -> Image:
    """An image of the same size, filled with its commonest colour."""
    colors, counts = np.unique(np.asarray(image.convert("RGBA")).view("u4"), return_counts=True)
    return PIL.Image.new("RGBA", image.size, tuple(colors[counts.argmax()].tobytes()))


def _highlighted(actual: Image, wrong: NDArray[np.bool_]) -> Image:
    """The picture in dim grey, with what is wrong in magenta."""
    grey = np.asarray(actual.convert("L"))[..., None] // 3
    return PIL.Image.fromarray(np.where(wrong[..., None], (255, 0, 255), grey).astype(np.uint8))
