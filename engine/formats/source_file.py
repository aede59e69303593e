"""The state of a file that is being loaded, whatever its format."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from tuftfx.components.base.builtin_textures import SHAPES
from tuftfx.components.base.errors import suggestion
from tuftfx.components.texture import Texture, texture_from_file
from tuftfx.formats import limits
from tuftfx.formats.io import disk
from tuftfx.formats.problems import FileError, MissingFileError, Place, Problem, ReportedError


class LoadSession:
    """The caches and totals of one load, shared by a file and all that it names, however deeply.

    Attributes:
        files: Each that was read or looked for, in order.
        results, textures: What was made of them, so that none is read twice.
        notes: What importers approximated or left out, in order.
        mistakes: Those notes that `tuftfx check` counts as problems.
        arrays, pixels: How much the values that have been made so far hold.
    """

    def __init__(self) -> None:
        self.files: dict[Path, None] = {}
        self.results: dict[object, Any] = {}
        self.textures: dict[Path, Texture] = {}
        self.notes: list[Problem] = []
        self.mistakes: list[Problem] = []
        self.arrays = limits.array_total()
        self.pixels = limits.RunningTotal(limits.MAX_TEXTURE_BYTES, "bytes of pixels")


class SourceFile:
    """A file that is being loaded: it reads the bytes, collects problems, and finds named files.

    Reading carries on past a problem, so that `finish` can raise them all.

    Attributes:
        lines: The line number of each place, as far as the format's parser knows it.
        ancestors: The chain of files that led to this one, outermost first.
    """

    def __init__(self, path: disk.PathLike, named_by: "SourceFile | None" = None) -> None:
        self.path = disk.as_path(path)
        self.problems: list[Problem] = []
        self.lines: dict[Place, int] = {}
        self.session: LoadSession = named_by.session if named_by else LoadSession()
        self.ancestors: tuple[Path, ...] = (*named_by.ancestors, named_by.path) if named_by else ()
        self.session.files[self.path.absolute()] = None

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(self.session.files)

    def read(self) -> bytes:
        """Its bytes. Raises `FileError` if it is missing, empty, unreadable or too large."""
        if not os.path.exists(self.path):
            message = f"there is no such file{disk.spelling_hint(self.path)}"
            raise MissingFileError([Problem(self.path, None, (), message)], self.files)
        with self.at(()):
            disk.check_size(self.path, limits.MAX_DESCRIPTION_BYTES)
            if data := self.path.read_bytes():
                return data
            raise ValueError("it is empty")
        raise self.error()

    def line(self, place: Place) -> int | None:
        """The line of a value or, if it is not in the file, of the nearest that would hold it."""
        outer = (place[:length] for length in range(len(place), 0, -1))
        return next((self.lines[each] for each in outer if each in self.lines), None)

    def report(self, place: Place, message: str) -> None:
        """Record a problem, and carry on."""
        self._add(Problem(self.path, self.line(place), place, message))

    def note(self, place: Place, message: str, *, is_mistake: bool = False) -> None:
        """Record something that was approximated or left out. The file still loads.

        A mistake, such as a setting that draws nothing, also fails `tuftfx check`.
        """
        note, session = Problem(self.path, self.line(place), place, message), self.session
        if note not in session.notes and len(session.notes) < limits.MAX_PROBLEMS:
            session.notes.append(note)
            if is_mistake:
                session.mistakes.append(note)

    def stop(self, message: str, line: int | None = None) -> NoReturn:
        """Raise `FileError` now, for a problem that makes the rest of the file meaningless."""
        raise FileError([*self.problems, Problem(self.path, line, (), message)], self.files)

    def finish(self) -> None:
        """Raise `FileError` if any problem has been reported."""
        if self.problems:
            raise self.error()

    def error(self) -> FileError:
        """The problems so far: this file's by line, and then those of the files that it names."""
        in_order = sorted(self.problems, key=lambda each: (each.file != self.path, each.line or 0))
        return FileError(in_order, self.files)

    @contextlib.contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Report an error that the block raises as a problem at `place`, and carry on after it."""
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
    def required(self, place: Place) -> Iterator[None]:
        """As `at`, but what follows cannot do without the block, so it raises `ReportedError`."""
        with self.at(place):
            yield
            return
        raise ReportedError

    def locate(self, name: str, hint: str = "") -> Path:
        """The path of a file that this one names. Raises unless it exists and is within limits."""
        path = disk.find(self.path.parent, name)
        self.session.files[path.absolute()] = None
        if not os.path.exists(path):
            raise ValueError(f"there is no file {str(path)!r}{disk.spelling_hint(path) or hint}")
        self._admit(path, name)
        return path

    def texture(self, name: str) -> Texture:
        """The image in a file that this one names. Each is decoded once in a load."""
        return self.texture_at(self.locate(name, suggestion(name, SHAPES)))

    def texture_at(self, path: Path) -> Texture:
        """As `texture`, for a file that has been found already."""
        session = self.session
        self._admit(path, path.name)
        if path not in session.textures:
            session.pixels.add(0)  # once it is past the limit, no more are decoded
            session.textures[path] = texture_from_file(path)
            session.pixels.add(session.textures[path].pixels.nbytes)
        return session.textures[path]

    def check_may_include(self, path: Path) -> None:
        """Raise if loading that scene or effect file from this one would loop, or go too deep."""
        if any(outer.exists() and path.samefile(outer) for outer in (self.path, *self.ancestors)):
            raise ValueError(f"{path.name!r} names itself, or a file that names it")
        if len(self.ancestors) >= limits.MAX_INCLUDE_DEPTH:
            limit = limits.MAX_INCLUDE_DEPTH
            raise ValueError(f"files name files deeper than the limit of {limit}")

    def _admit(self, path: Path, name: str) -> None:
        """Count a file among this load's, and raise unless it is within limits."""
        self.session.files[path.absolute()] = None
        try:
            disk.check_size(path, limits.MAX_ASSET_BYTES)
        except ValueError as error:
            raise ValueError(f"cannot read {name!r}: {error}") from None

    def _add(self, problem: Problem) -> None:
        if problem not in self.problems:
            self.problems.append(problem)
        if len(self.problems) >= limits.MAX_PROBLEMS:
            self.stop(f"reading stopped after {limits.MAX_PROBLEMS} problems")
