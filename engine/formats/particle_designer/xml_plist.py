"""Reads a .pex or a .plist into one flat list of settings, under the property list's names."""

import contextlib
import io
import itertools
import plistlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn
from xml.parsers import expat

from tuftfx.formats import limits
from tuftfx.formats.io import disk
from tuftfx.formats.problems import FileError
from tuftfx.formats.source_file import SourceFile

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w.-]+)""", re.IGNORECASE)
_DECLARATION = re.compile(r"\A(\s*)<\?xml[^>]*>", re.IGNORECASE)
_BOOLEANS = {"<true>": True, "<false>": False}
_TEXTURE_KEYS = {"name": "textureFileName", "data": "textureImageData"}


class Setting(NamedTuple):
    """One setting of a file.

    Attributes:
        key: Its name in a property list, in any letter case.
        name: As the file spells it, for messages.
        value: XML gives all but booleans as text.
    """

    key: str
    name: str
    value: object
    line: int | None


@dataclass
class _Element:
    """An XML element that knows its line, which those of `xml.etree` do not."""

    tag: str
    attributes: dict[str, str]
    line: int
    text: list[str] = field(default_factory=list)
    children: list["_Element"] = field(default_factory=list)


class _ReadLimitedBytes(io.BytesIO):
    """A stream that refuses to give more than twice its length in all.

    A binary property list can point at one long string from every place in its table.
    """

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._remaining = 2 * len(data)

    def read(self, size: int | None = -1, /) -> bytes:
        piece = super().read(size)
        self._remaining -= len(piece)
        if self._remaining < 0:
            raise ValueError("its values overlap")
        return piece


def read_settings(file: SourceFile, data: bytes) -> tuple[list[Setting], bool]:
    """The settings in the file's order, and whether the file is a property list."""
    if data.startswith(b"bplist"):
        return list(_from_binary(file, data)), True
    root = _parse(file, _text(data))
    is_plist = root.tag.lower() in ("plist", "dict")
    return list(_from_plist(file, root) if is_plist else _from_pex(root)), is_plist


def _text(data: bytes) -> str:
    """The XML as text. A file that is not Unicode is read in its code page, for its image's name.

    The parser cannot be left to do this: it refuses UTF-32, multi-byte code pages, and a file that
    was saved again in another encoding than the one that it declares.
    """
    declared = _DECLARED_ENCODING.match(data)
    for encoding in (None, declared[1].decode()) if declared else (None,):
        with contextlib.suppress(ValueError, LookupError):
            return disk.decode_text(data, encoding, errors="strict")
    return disk.decode_text(data, "cp1252")


def _parse(file: SourceFile, text: str) -> _Element:
    """The root element. Entities are refused, and so is a document that is past the limits."""
    parser, top, count = expat.ParserCreate(), _Element("", {}, 0), 0
    open_elements = [top]

    def refuse(message: str) -> NoReturn:
        file.stop(message, parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        if len(open_elements) > limits.MAX_NESTING:
            refuse(f"it nests deeper than the limit of {limits.MAX_NESTING}")
        if (count := count + 1 + len(attributes)) > limits.MAX_XML_ELEMENTS:
            refuse(f"it has over {limits.MAX_XML_ELEMENTS:,} elements and attributes")
        if len(tag) > limits.MAX_XML_NAME_LENGTH:  # each attribute's setting repeats it
            refuse(f"an element's name is over {limits.MAX_XML_NAME_LENGTH} characters long")
        element = _Element(tag, attributes, parser.CurrentLineNumber)
        open_elements[-1].children.append(element)
        open_elements.append(element)

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: open_elements.pop()
    parser.CharacterDataHandler = lambda text: open_elements[-1].text.append(text)
    parser.EntityDeclHandler = lambda *_: refuse("it declares an XML entity, which is not allowed")
    parser.SkippedEntityHandler = lambda *_: refuse("it uses an XML entity, which is not allowed")
    # Defaults would be copied into every element, which multiplies a file as entities do.
    parser.AttlistDeclHandler = lambda *_: refuse(
        "it declares XML attributes, which is not allowed"
    )
    try:
        # The declaration has done its work, and a file that was saved again often belies it.
        parser.Parse(_DECLARATION.sub(r"\1", text.rstrip("\0\x1a")), True)
    except FileError:
        raise
    except (expat.ExpatError, ValueError) as error:
        if top.children and len(open_elements) == 1:
            return top.children[0]  # the settings are whole, and what follows them is stray text
        cause = expat.ErrorString(parser.ErrorCode) if parser.ErrorCode else error
        file.stop(f"it is damaged, or is not XML: {cause}", parser.ErrorLineNumber)
    return top.children[0]


def _from_pex(root: _Element) -> Iterator[Setting]:
    for element in root.children:
        tag = element.tag
        for name, value in element.attributes.items():
            key, shown = (tag, tag) if name.lower() == "value" else (tag + name, f"{tag}.{name}")
            if tag.lower() == "texture":
                key = _TEXTURE_KEYS.get(name.lower(), key)
            yield Setting(key, shown, value, element.line)
        if not element.attributes and (text := "".join(element.text).strip()):
            yield Setting(tag, tag, text, element.line)


def _from_plist(file: SourceFile, root: _Element) -> Iterator[Setting]:
    table = root.children[0] if root.tag.lower() == "plist" and root.children else root
    items = table.children if table.tag.lower() == "dict" else []
    for key, value in itertools.zip_longest(items[::2], items[1::2]):
        if key.tag.lower() != "key" or value is None or (kind := value.tag.lower()) == "key":
            file.stop("it is damaged: each <key> must be followed by one value", key.line)
        name = "".join(key.text).strip()
        text = f"<{kind}>" if kind in ("true", "false", "dict", "array") else "".join(value.text)
        yield Setting(name, name, _BOOLEANS.get(text, text), value.line)


def _from_binary(file: SourceFile, data: bytes) -> Iterator[Setting]:
    if int.from_bytes(data[-24:-16], "big") > limits.MAX_XML_ELEMENTS:  # the trailer's count
        file.stop(f"it is damaged, or has over {limits.MAX_XML_ELEMENTS:,} values")
    try:
        table = plistlib.load(_ReadLimitedBytes(data), fmt=plistlib.FMT_BINARY)
    except RecursionError:
        file.stop(f"it nests deeper than the limit of {limits.MAX_NESTING}")
    except Exception:  # a damaged table of offsets raises many kinds
        file.stop("it is a damaged binary property list")
    for name, value in table.items() if isinstance(table, dict) else ():
        # A container can hold itself, or one list many times over, so it is never looked into.
        shown = f"<{type(value).__name__}>" if isinstance(value, dict | list) else value
        yield Setting(str(name), str(name), shown, None)
