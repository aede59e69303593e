"""Reads numbers and the texture from the settings of a .pex or .plist file."""

import base64
import io
import math
import os
import re
import zlib
from pathlib import PurePosixPath

from tuftfx.components.base import checks
from tuftfx.components.base.data import Check
from tuftfx.components.texture import Texture, decode_image
from tuftfx.formats import limits
from tuftfx.formats.io import disk
from tuftfx.formats.particle_designer.xml_plist import read_settings
from tuftfx.formats.source_file import SourceFile

_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)(e[-+]?\d++)?f?", re.ASCII | re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+]?\d++,\d++(e[-+]?\d++)?", re.ASCII | re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}", re.ASCII)
_WORDS = {"": 0, "true": 1, "yes": 1, "false": 0, "no": 0, "inf": math.inf, "infinity": math.inf}
_in_range = checks.within(-1e9, 1e9)
_GZIP, _ZLIB = b"\x1f\x8b", b"\x78"


class Settings:
    """The settings of one file, looked up by their property-list names in any letter case.

    A value that is bad is reported, and its default stands in, so that reading can go on.
    """

    def __init__(self, file: SourceFile, data: bytes) -> None:
        self.file = file
        settings, self.is_plist = read_settings(file, data)
        # A repeated key takes the last value, as in the files' own engines.
        self._all = {each.key.lower(): each for each in settings}
        file.lines = {(each.name,): each.line for each in settings if each.line}
        # A set, because a binary file can give one long text to every key.
        texts = {each.value for each in self._all.values() if isinstance(each.value, str)}
        self._has_decimal_commas = any(
            _DECIMAL_COMMA.fullmatch(text) and not _THOUSANDS.fullmatch(text)
            for text in map(str.strip, texts)
        )

    def __contains__(self, key: str) -> bool:
        return key.lower() in self._all

    def number(self, key: str, default: float = 0, check: Check = _in_range) -> float:
        """A setting as a number that has passed `check`, however the file spells it."""
        if key in self:
            _, name, value, _ = self._all[key.lower()]
            with self.file.at((name,)):
                number = self._parsed(value.strip()) if isinstance(value, str) else value
                return float(check(int(number) if isinstance(number, bool) else number))
        return default

    def _parsed(self, text: str) -> float:
        if text.lower() in _WORDS:
            return _WORDS[text.lower()]
        if _THOUSANDS.fullmatch(text) and not self._has_decimal_commas:
            integer, decimal = text.replace(",", ""), text.replace(",", ".")
            raise ValueError(f"{text!r} could be {integer} or {decimal}: write one of those")
        plain = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
        if not _NUMBER.fullmatch(plain):
            raise ValueError(f"must be a number, not {text!r}")
        return float(plain.rstrip("fF"))

    def texture(self) -> Texture | None:
        """The embedded image, else the file that is named, else None."""
        readers = {"textureimagedata": self._embedded, "texturefilename": self._from_file}
        for key, name, value, _ in (self._all[key] for key in readers if key in self):
            if not isinstance(value, str | bytes) or value.strip():
                with self.file.at((name,)):
                    return readers[key.lower()](value)
                break
        return None

    def _embedded(self, value: object) -> Texture:
        data = value if isinstance(value, bytes) else _from_base64(checks.text(value))
        if data.startswith((_GZIP, _ZLIB)):
            data = _inflated(data)
        if data[12:16] == b"CgBI":
            message = "the embedded image is in Xcode's own kind of PNG, which only iOS reads"
            raise ValueError(message)
        texture = Texture(decode_image(io.BytesIO(data), "the embedded image"), "<embedded>")
        self.file.session.pixels.add(texture.pixels.nbytes)
        return texture

    def _from_file(self, value: object) -> Texture:
        """The image at a path or else by its bare name, as editors store their own machine's."""
        name = checks.text(value).strip()
        bare = PurePosixPath(disk.portable(name)).name
        folder = self.file.path.parent
        is_relative = not re.match(r"[/\\]|[A-Za-z]:", name)
        found = is_relative and os.path.exists(disk.find(folder, name))
        try:
            return self.file.texture(name if found else f"./{bare}")
        except ValueError as error:
            raise ValueError(f"{error} (the option texture can name another)") from None


def _from_base64(text: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()).rstrip("=") + "==")
    except ValueError:
        raise ValueError("the embedded image is damaged: it is not base64") from None


def _inflated(data: bytes) -> bytes:
    """Decompress gzip or zlib data. It is measured first, so that a bomb takes no memory."""
    either_header = zlib.MAX_WBITS | 32
    inflater, rest, size = zlib.decompressobj(either_header), data, 0
    try:
        while not inflater.eof and (piece := inflater.decompress(rest, limits.MIB)):
            size, rest = size + len(piece), inflater.unconsumed_tail
            if size > limits.MAX_EMBEDDED_TEXTURE_BYTES:
                limit = limits.MAX_EMBEDDED_TEXTURE_BYTES // limits.MIB
                raise ValueError(f"the embedded image unpacks to over the limit of {limit} MiB")
        # Some editors leave off the end of the stream. The image says whether it is whole.
        return zlib.decompressobj(either_header).decompress(data)
    except zlib.error as error:
        raise ValueError(f"the embedded image is damaged: {error}") from None
