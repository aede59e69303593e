"""Reads a .pex or a .plist into one flat table of settings, under the property list's names."""

import io
import plistlib
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn
from xml.parsers import expat

from tuftfx.formats import limits
from tuftfx.formats.io import disk
from tuftfx.formats.problems import FileError
from tuftfx.formats.scene_toml.source import Source

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w.-]+)""", re.IGNORECASE)
_DECLARATION = re.compile(r"\A(\s*)<\?xml[^>]*>", re.IGNORECASE)
_TRUTHS = {"<true>": True, "<false>": False}
_TEXTURE_KEYS = {"name": "textureFileName", "data": "textureImageData"}


class Setting(NamedTuple):
    """`name` is as the file spells it. `value` is text, unless the file is binary."""

    name: str
    value: Any


@dataclass
class _Element:
    tag: str
    attributes: dict[str, str]
    line: int
    text: list[str] = field(default_factory=list)
    children: list["_Element"] = field(default_factory=list)


class _Rationed(io.BytesIO):
    """A binary property list can point at one long string from every place in its table."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._left = 2 * len(data)

    def read(self, size: int | None = -1, /) -> bytes:
        piece = super().read(size)
        self._left -= len(piece)
        if self._left < 0:
            raise ValueError("its values overlap")
        return piece


def read_settings(source: Source) -> tuple[dict[str, Setting], bool]:
    """The settings by their names in lower case, and whether the file is a property list."""
    data = source.read()
    if data.startswith(b"bplist"):
        return _from_binary(source, data), True
    root = _parse(source, _text(data))
    if root.tag.lower() in ("plist", "dict"):
        return _from_plist(source, root), True
    return _from_pex(source, root), False


def _text(data: bytes) -> str:
    try:
        return disk.decoded(data)
    except UnicodeDecodeError:
        declared = _DECLARED_ENCODING.match(data)
    # Only a name can hold such letters, and one that is misread is a file that is not found.
    try:
        return disk.decoded(data, declared[1].decode() if declared else "cp1252")
    except (ValueError, LookupError):
        return data.decode("cp1252", "replace")


def _parse(source: Source, text: str) -> _Element:
    parser, top, count = expat.ParserCreate(), _Element("", {}, 0), 0
    open_elements = [top]

    def refuse(message: str) -> NoReturn:
        source.stop(message, parser.CurrentLineNumber)

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        if len(open_elements) > limits.MAX_NESTING:
            refuse(f"it nests deeper than the limit of {limits.MAX_NESTING}")
        if (count := count + 1 + len(attributes)) > limits.MAX_XML_ELEMENTS:
            refuse(f"it has over {limits.MAX_XML_ELEMENTS:,} elements and attributes")
        if len(tag) > limits.LONGEST_XML_NAME:  # each attribute's setting repeats it
            refuse(f"an element's name is over {limits.LONGEST_XML_NAME} characters long")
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
        cause = expat.ErrorString(parser.ErrorCode) if parser.ErrorCode else error
        source.stop(f"it is damaged, or is not XML: {cause}", parser.ErrorLineNumber)
    return top.children[0]


def _from_pex(source: Source, root: _Element) -> dict[str, Setting]:
    settings: dict[str, Setting] = {}
    for element in root.children:
        for name, value in element.attributes.items():
            key = element.tag + ("" if name.lower() == "value" else name)
            if element.tag.lower() == "texture":
                key = _TEXTURE_KEYS.get(name.lower(), key)
            shown = element.tag if name.lower() == "value" else f"{element.tag}.{name}"
            _put(source, settings, key, Setting(shown, value), element.line)
        if not element.attributes and (text := "".join(element.text).strip()):
            _put(source, settings, element.tag, Setting(element.tag, text), element.line)
    return settings


def _from_plist(source: Source, root: _Element) -> dict[str, Setting]:
    table = root.children[0] if root.tag.lower() == "plist" and root.children else root
    settings: dict[str, Setting] = {}
    items = table.children if table.tag.lower() == "dict" else []
    for nth in range(0, len(items), 2):
        key, name = items[nth], "".join(items[nth].text).strip()
        if key.tag.lower() != "key" or nth + 1 == len(items) or items[nth + 1].tag.lower() == "key":
            source.stop("it is damaged: each <key> must be followed by one value", key.line)
        value = items[nth + 1]
        is_word = value.tag.lower() in ("true", "false", "dict", "array")
        text = f"<{value.tag.lower()}>" if is_word else "".join(value.text)
        _put(source, settings, name, Setting(name, _TRUTHS.get(text, text)), value.line)
    return settings


def _from_binary(source: Source, data: bytes) -> dict[str, Setting]:
    if int.from_bytes(data[-24:-16], "big") > limits.MAX_XML_ELEMENTS:  # the trailer's count
        source.stop(f"it is damaged, or has over {limits.MAX_XML_ELEMENTS:,} values")
    try:
        table = plistlib.load(_Rationed(data), fmt=plistlib.FMT_BINARY)
    except RecursionError:
        source.stop(f"it nests deeper than the limit of {limits.MAX_NESTING}")
    except Exception:  # a damaged table of offsets raises many kinds
        source.stop("it is a damaged binary property list")
    settings: dict[str, Setting] = {}
    for name, value in table.items() if isinstance(table, dict) else ():
        # A container can hold itself, or one list many times over, so it is never looked into.
        shown = f"<{type(value).__name__}>" if isinstance(value, dict | list) else value
        _put(source, settings, str(name), Setting(str(name), shown), None)
    return settings


def _put(
    source: Source, settings: dict[str, Setting], key: str, setting: Setting, line: int | None
) -> None:
    """As in the programs that these files are made for, a key that is repeated takes the last."""
    settings[key.lower()] = setting
    if line:
        source.lines[(setting.name,)] = line
