"""Gives checked access to the properties of a Godot file, and follows its references to others."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuftfx.components.base import checks
from tuftfx.formats import limits
from tuftfx.formats.godot.syntax import Call, TaggedSection, parse
from tuftfx.formats.images import find_image
from tuftfx.formats.io import disk
from tuftfx.formats.problems import FileError, Place, Problem
from tuftfx.formats.source_file import SourceFile

MAX_NUMBER = 1e9
_GODOT_4_FORMAT = 3
_NEAREST_BY_DEFAULT = re.compile(r"(?m)^textures/canvas_textures/default_texture_filter *= *[03]")


class Project:
    """What the files of one scene share: where res:// leads, and the totals that are limited.

    Attributes:
        is_crisp: Whether project.godot sets the default texture filter to nearest.
        skipped: The instanced scenes that could not be read, and have no particles.
    """

    def __init__(self, file: SourceFile) -> None:
        above = list(Path(os.path.abspath(file.path)).parents)
        settings = next((each for p in above if os.path.isfile(each := p / "project.godot")), None)
        # A scene that was copied out of its project may still lie in the same folders.
        self._roots = [settings.parent] if settings else above[:-1][: limits.MAX_PATH_PARTS]
        self._found: dict[tuple[Path, str, bool], Path | None] = {}
        self._names = limits.RunningTotal(limits.MAX_NAMED_FILES, "files that it names")
        self.documents: dict[Path, GodotFile] = {}
        self.skipped: set[Path] = set()
        self.values = limits.RunningTotal(limits.MAX_KEYS, "values")
        self.is_crisp = False
        if settings:
            with contextlib.suppress(FileError):  # an empty one marks the root just as well
                text = disk.decode_text(SourceFile(settings, file).read())
                self.is_crisp = bool(_NEAREST_BY_DEFAULT.search(text))

    def find(self, file: SourceFile, name: str, *, is_image: bool = False) -> Path | None:
        """The file that `file` means by `name`, or else the likeliest one beside it, or None."""
        if (key := (file.path, name, is_image)) not in self._found:
            self._names.add(1)
            self._found[key] = self._from_root(name) or find_image(file, name, any_suffix=is_image)
        return self._found[key]

    def _from_root(self, name: str) -> Path | None:
        parts = [part for part in re.split(r"[/\\:]", name)[1:] if part not in ("", "..")]
        roots = (
            self._roots if name.startswith("res://") and len(name) <= limits.MAX_PATH_LENGTH else []
        )
        return next((p for r in roots if os.path.isfile(p := disk.find(r, "/".join(parts)))), None)


class GodotFile:
    """One parsed .tscn or .tres file."""

    def __init__(self, file: SourceFile, data: bytes, project: Project) -> None:
        self.file, self.project = file, project
        text = disk.decode_text(data)
        if data.startswith((b"RSRC", b"RSCC")):
            file.stop("it is in Godot's binary format: save it as text, .tscn or .tres")
        if not re.search(r"\[gd_(scene|resource)\b", text):
            file.stop("it is not a Godot scene: it has no [gd_scene] heading")
        self.sections = parse(file, text, project.values)
        if self.sections and _is_outdated(self.sections[0]):
            message = "it was saved by Godot 3 or earlier: open it in Godot 4, and save it again"
            file.stop(message, self.sections[0].line)
        self._by_id = {(each.tag, _id_of(each)): each for each in self.sections}
        self._resources: dict[int, Resource] = {}

    def resource(self, reference: Any) -> "Resource":
        """What a `SubResource` or an `ExtResource` stands for.

        Another text resource is read. Any other file, or one that is missing, gives a resource
        with a `path` and no properties.
        """
        section = self._section(reference)
        if section.tag == "ext_resource" and (other := self.named_file(reference, ".tres")):
            if ("resource", "") not in other._by_id:
                other.file.stop("it has no [resource] heading")
            return other._resource_of(other._by_id["resource", ""])
        return self._resource_of(section)

    def named_file(self, reference: Any, suffix: str) -> "GodotFile | None":
        """The file of an `ExtResource`, if it has that suffix and is there."""
        if (path := self.named_path(reference, suffix)) is None:
            return None
        if path not in self.project.documents:
            self.file.check_may_include(path)
            file = SourceFile(path, self.file)
            self.project.documents[path] = GodotFile(file, file.read(), self.project)
        return self.project.documents[path]

    def named_path(self, reference: Any, suffix: str) -> Path | None:
        """As `named_file`, but the file is not read."""
        name = str(self._section(reference).heading.get("path", ""))
        return self.project.find(self.file, name) if name.lower().endswith(suffix) else None

    def _section(self, reference: Any) -> TaggedSection:
        tags = {"SubResource": "sub_resource", "ExtResource": "ext_resource"}
        if not isinstance(reference, Call) or reference.name not in tags:
            raise ValueError(f"must be a SubResource or an ExtResource, not {reference!r}")
        if (key := (tags[reference.name], reference.text)) not in self._by_id:
            raise ValueError(f"there is no [{key[0]}] with the id {key[1]!r}")
        return self._by_id[key]

    def _resource_of(self, section: TaggedSection) -> "Resource":
        if id(section) not in self._resources:
            heading = self.sections[0].heading if section.tag == "resource" else section.heading
            kind = str(heading.get("type", ""))
            resource = self._resources[id(section)] = Resource(kind, kind, self, section.line)
            resource.path = str(heading.get("path", ""))
            resource.update(self, section)
        return self._resources[id(section)]


def _is_outdated(first: TaggedSection) -> bool:
    """Whether a file has Godot 3's nodes or particle settings.

    Its gradients, curves and other resources mean the same in Godot 4, which leaves them as saved.
    """
    version = first.heading.get("format")
    has_changed = first.tag == "gd_scene" or "Particle" in str(first.heading.get("type"))
    return has_changed and isinstance(version, float) and version < _GODOT_4_FORMAT


def _id_of(section: TaggedSection) -> str:
    given = section.heading.get("id", "")
    return f"{given:.0f}" if isinstance(given, float) else str(given)


class _Property(NamedTuple):
    value: Any
    line: int
    document: GodotFile


class Resource:
    """Properties by name: a resource's or a node's. Godot leaves out those that have their default.

    Each getter raises `FileError`, with the property's own file and line, for a wrong value.

    Attributes:
        kind: Its class in Godot.
        label: What messages call it.
        path: For a file that was not read, such as an image, the name that it was given.
    """

    def __init__(self, kind: str, label: str, document: GodotFile, line: int) -> None:
        self.kind, self.label, self.document, self.path = kind, label, document, ""
        self.properties: dict[str, _Property] = {}
        self._line = line

    def update(self, document: GodotFile, section: TaggedSection) -> None:
        """Set the properties of a section, as a scene does on the nodes of one that it holds."""
        for key, (value, line) in section.properties.items():
            self.properties[key] = _Property(value, line, document)

    def value(self, key: str, default: Any = None) -> Any:
        """A property, unchecked."""
        given = self.properties[key].value if key in self.properties else None
        return default if given is None else given

    def number(
        self, key: str, default: float = 0, within: tuple[float, float] | None = None
    ) -> Any:
        """A number. One that is not `within` the range of Godot's inspector is clamped to it."""
        with self.checking(key):
            number = checks.within(-MAX_NUMBER, MAX_NUMBER)(self.value(key, default))
        return min(max(number, within[0]), within[1]) if within else number

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.value(key, default)
        return value if isinstance(value, bool) else bool(self.number(key))

    def rows(self, key: str, width: int) -> NDArray[np.float64]:
        """A packed array, such as of colours, as rows of `width` numbers. By default, no rows."""
        with self.checking(key):
            numbers = numbers_of(self.value(key, []))
            self.document.file.session.arrays.add(len(numbers))
            if len(numbers) % width:
                raise ValueError(f"its {len(numbers)} numbers do not make rows of {width}")
        return numbers.reshape(-1, width)

    def vector(self, key: str, *default: float) -> NDArray[np.float64]:
        """A vector or a colour with as many numbers as `default`, which fills in a last one."""
        with self.checking(key):
            numbers = numbers_of(self.value(key, list(default)))
            if not max(len(default) - 1, 2) <= len(numbers) <= max(len(default), 3):
                raise ValueError(f"must have {len(default)} numbers, not {len(numbers)}")
        return np.array([*numbers, *default[len(numbers) :]][: len(default)])

    def node_path(self, key: str, default: str = "") -> str:
        with self.checking(key):
            value = self.value(key, default)
            return value.text if isinstance(value, Call) else str(checks.text(value))

    def resource(self, key: str) -> "Resource | None":
        """The resource that a property refers to, or None. One in a file may have only a `path`."""
        if self.value(key) is None:
            return None
        with self.checking(key):
            return self.properties[key].document.resource(self.value(key))

    def readable(self, key: str, *kinds: str) -> "Resource | None":
        """As `resource`, but one that is missing or not of these kinds is None, with a note."""
        found = self.resource(key)
        if found and found.path:
            is_text = found.path.lower().endswith(".tres")
            cause = "was not found" if is_text else "is not a .tres file"
            self.note(key, f"{found.path!r} {cause}, so it is left out")
        elif found and found.kind not in kinds:
            self.note(key, f"its {found.kind} is left out")
        else:
            return found
        return None

    def note(self, key: str | None, message: str, *, is_mistake: bool = False) -> None:
        """Say that a property, or else the whole, was approximated or left out."""
        file, place = self.place_of(key)
        file.note(place, message, is_mistake=is_mistake)

    @contextlib.contextmanager
    def checking(self, key: str | None = None) -> Iterator[None]:
        """Turn an error in the block into a `FileError` at a property, or else at the heading."""
        try:
            yield
        except FileError:
            raise
        except (TypeError, ValueError) as error:
            file, place = self.place_of(key)
            problem = Problem(file.path, file.line(place), place, str(error))
            raise FileError([problem], file.files) from None

    def place_of(self, key: str | None) -> tuple[SourceFile, Place]:
        """The file that has a property, or else the heading, and a place whose line it knows."""
        _, line, document = self.properties.get(key or "", (None, self._line, self.document))
        place = (self.label, key) if key else (self.label,)
        document.file.lines[place] = line
        return document.file, place


def numbers_of(value: Any) -> NDArray[np.float64]:
    """The numbers in a call such as `Vector2(1, 2)`, or in a list of numbers and such calls."""
    if isinstance(value, Call):
        numbers = value.numbers
    elif isinstance(value, list):
        pieces = [
            each.numbers if isinstance(each, Call) else [checks.number(each)] for each in value
        ]
        numbers = np.concatenate([[], *pieces])
    else:
        raise TypeError(f"must be a vector, a colour or an array, not {value!r}")
    if not (np.abs(numbers) <= MAX_NUMBER).all():
        raise ValueError(f"its numbers must be finite, and at most {MAX_NUMBER:g} in size")
    return numbers
