"""The numbers and the texture in the settings of a .pex or .plist file."""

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
from tuftfx.formats.scene_toml.source import Source

_NUMBER = re.compile(r"[-+]?(\d++\.?\d*+|\.\d++)(e[-+]?\d++)?f?", re.ASCII | re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+]?\d++,\d++(e[-+]?\d++)?", re.ASCII | re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}", re.ASCII)
_WORDS = {"": 0, "true": 1, "yes": 1, "false": 0, "no": 0, "inf": math.inf, "infinity": math.inf}
_sane = checks.within(-1e9, 1e9)
_GZIP, _ZLIB = b"\x1f\x8b", b"\x78"


class Settings:
    """A value that is bad is reported, and its default stands in, so that reading can go on."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._all, self.is_plist = read_settings(source)
        # A set, because a binary file can give one long text to every key.
        texts = {each.value for each in self._all.values() if isinstance(each.value, str)}
        self._has_decimal_commas = any(
            _DECIMAL_COMMA.fullmatch(text) and not _THOUSANDS.fullmatch(text)
            for text in map(str.strip, texts)
        )

    def __contains__(self, key: str) -> bool:
        return key.lower() in self._all

    def number(self, key: str, default: float = 0, check: Check = _sane) -> float:
        if key in self:
            name, value = self._all[key.lower()]
            with self.source.at((name,)):
                number = self._parsed(value.strip()) if isinstance(value, str) else value
                return float(check(int(number) if isinstance(number, bool) else number))
        return default

    def _parsed(self, text: str) -> float:
        if text.lower() in _WORDS:
            return _WORDS[text.lower()]
        if _THOUSANDS.fullmatch(text) and not self._has_decimal_commas:
            whole, fraction = text.replace(",", ""), text.replace(",", ".")
            raise ValueError(f"{text!r} could be {whole} or {fraction}: write one of those")
        plain = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
        if not _NUMBER.fullmatch(plain):
            raise ValueError(f"must be a number, not {text!r}")
        return float(plain.rstrip("fF"))

    def texture(self) -> Texture | None:
        """The embedded image, else the file that is named, else None."""
        for key, read in (("textureimagedata", self._embedded), ("texturefilename", self._beside)):
            name, value = self._all.get(key, ("", ""))
            if not isinstance(value, str | bytes) or value.strip():
                with self.source.at((name,)):
                    return read(value)
                break
        return None

    def _embedded(self, value: object) -> Texture:
        data = value if isinstance(value, bytes) else _from_base64(checks.text(value))
        if data.startswith((_GZIP, _ZLIB)):
            data = _inflated(data)
        if data[12:16] == b"CgBI":
            raise ValueError(
                "the embedded image is in Xcode's own kind of PNG, which only iOS reads"
            )
        texture = Texture(decode_image(io.BytesIO(data), "the embedded image"), "<embedded>")
        self.source.load.pixels.add(texture.pixels.nbytes)
        return texture

    def _beside(self, value: object) -> Texture:
        """Editors store paths of the author's own machine, so the name alone is tried too."""
        name = checks.text(value).strip()
        bare = PurePosixPath(disk.portable(name)).name
        folder = self.source.path.parent
        is_relative = not re.match(r"[/\\]|[A-Za-z]:", name)
        found = is_relative and os.path.exists(disk.find(folder, name))
        try:
            return self.source.texture(name if found else f"./{bare}")
        except ValueError as error:
            raise ValueError(f"{error} (the option texture can name another)") from None


def _from_base64(text: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()).rstrip("=") + "==")
    except ValueError:
        raise ValueError("the embedded image is damaged: it is not base64") from None


def _inflated(data: bytes) -> bytes:
    """A piece at a time, and first only to measure it, so that a bomb takes no memory."""
    either_header = zlib.MAX_WBITS | 32
    inflater, rest, size = zlib.decompressobj(either_header), data, 0
    try:
        while not inflater.eof and (piece := inflater.decompress(rest, limits.MIB)):
            size, rest = size + len(piece), inflater.unconsumed_tail
            if size > limits.LARGEST_EMBEDDED_TEXTURE:
                most = limits.LARGEST_EMBEDDED_TEXTURE // limits.MIB
                raise ValueError(f"the embedded image unpacks to over the limit of {most} MiB")
        # Some editors leave off the end of the stream. The image says whether it is whole.
        return zlib.decompressobj(either_header).decompress(data)
    except zlib.error as error:
        raise ValueError(f"the embedded image is damaged: {error}") from None
