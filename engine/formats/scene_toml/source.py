"""A file that is being read: its problems, and the other files that it names."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from tuftfx.components.base.builtin_textures import SHAPES
from tuftfx.components.base.errors import suggestion
from tuftfx.components.texture import Texture, texture_from_file
from tuftfx.formats import limits
from tuftfx.formats.io import disk
from tuftfx.formats.problems import FileError, MissingFileError, Place, Problem, ReportedError
from tuftfx.formats.scene_toml.budgets import Total, array_total


@dataclass
class LoadSession:
    """What a file shares with those that it names, however indirectly.

    Attributes:
        files: Each that was read or looked for, in order.
        results: What was made of them, so that none is read twice.
        arrays, pixels: How much the values that have been made so far hold.
    """

    files: dict[Path, None] = field(default_factory=dict)
    results: dict[object, Any] = field(default_factory=dict)
    textures: dict[Path, Texture] = field(default_factory=dict)
    arrays: Total = field(default_factory=array_total)
    pixels: Total = field(
        default_factory=lambda: Total(limits.MAX_TEXTURE_BYTES, "bytes of pixels")
    )


class Source:
    """Reading carries on past a problem, so that `finish` can raise them all."""

    def __init__(self, path: disk.PathLike, named_by: "Source | None" = None) -> None:
        self.path = disk.as_path(path)
        self.problems: list[Problem] = []
        self.lines: dict[Place, int] = {}
        self.load: LoadSession = named_by.load if named_by else LoadSession()
        self.ancestors: tuple[Path, ...] = (*named_by.ancestors, named_by.path) if named_by else ()
        self.load.files[self.path.absolute()] = None

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(self.load.files)

    def read(self) -> bytes:
        if not os.path.exists(self.path):
            missing = Problem(self.path, None, (), f"there is no such file{disk.nearby(self.path)}")
            raise MissingFileError([missing], self.files)
        with self.at(()):
            disk.check_size(self.path, limits.LARGEST_DESCRIPTION)
            if data := self.path.read_bytes():
                return data
            raise ValueError("it is empty")
        raise self.error()

    def line(self, place: Place) -> int | None:
        """Of a value or, if it is not in the file, of the nearest that would hold it."""
        outer = (place[:length] for length in range(len(place), 0, -1))
        return next((self.lines[each] for each in outer if each in self.lines), None)

    def report(self, place: Place, message: str) -> None:
        self._add(Problem(self.path, self.line(place), place, message))

    def stop(self, message: str, line: int | None = None) -> NoReturn:
        """For a problem that makes the rest of the file meaningless."""
        raise FileError([*self.problems, Problem(self.path, line, (), message)], self.files)

    def finish(self) -> None:
        if self.problems:
            raise self.error()

    def error(self) -> FileError:
        """The problems so far: this file's by line, and then those of the files that it names."""
        in_order = sorted(self.problems, key=lambda it: (it.file != self.path, it.line or 0))
        return FileError(in_order, self.files)

    @contextlib.contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Report what the block objects to, and carry on after it."""
        try:
            yield
        except ReportedError:
            pass
        except FileError as error:
            if len(self.problems) >= limits.MAX_PROBLEMS:
                raise
            for problem in error.problems:
                self._add(problem)
        except (TypeError, ValueError) as error:
            self.report(place, str(error))
        except OSError as error:
            self.report(place, f"cannot read {error.filename or 'it'}: {error.strerror}")
        except RecursionError:
            self.report(place, "it nests too deeply")

    @contextlib.contextmanager
    def needed(self, place: Place) -> Iterator[None]:
        """As `at`, but what follows cannot do without the block, so it raises `ReportedError`."""
        with self.at(place):
            yield
            return
        raise ReportedError

    def locate(self, name: str, hint: str = "") -> Path:
        """A file that this one names. It exists, and is of a size that can be read."""
        path = disk.find(self.path.parent, name)
        self.load.files[path.absolute()] = None
        if not os.path.exists(path):
            raise ValueError(f"there is no file {str(path)!r}{disk.nearby(path) or hint}")
        try:
            disk.check_size(path, limits.LARGEST_ASSET)
        except ValueError as error:
            raise ValueError(f"cannot read {name!r}: {error}") from None
        return path

    def texture(self, name: str) -> Texture:
        path, load = self.locate(name, suggestion(name, SHAPES)), self.load
        if path not in load.textures:
            load.pixels.add(0)  # once it is past the limit, no more are decoded
            load.textures[path] = texture_from_file(path)
            load.pixels.add(load.textures[path].pixels.nbytes)
        return load.textures[path]

    def check_may_include(self, path: Path) -> None:
        """Raise unless this file can name another description."""
        if any(path.samefile(outer) for outer in (self.path, *self.ancestors)):
            raise ValueError(f"{path.name!r} names itself, or a file that names it")
        if len(self.ancestors) >= limits.DEEPEST_INCLUSION:
            most = limits.DEEPEST_INCLUSION
            raise ValueError(f"files name files deeper than the limit of {most}")

    def _add(self, problem: Problem) -> None:
        if problem not in self.problems:
            self.problems.append(problem)
        if len(self.problems) >= limits.MAX_PROBLEMS:
            self.stop(f"reading stopped after {limits.MAX_PROBLEMS} problems")
