"""Finds the line that each value of a TOML text is on, which neither tomllib nor tomlkit keeps."""

import re
import tomllib

from tuftfx.formats import limits
from tuftfx.formats.problems import Place
from tuftfx.formats.source_file import SourceFile

_MAX_WORD_LENGTH = 1000
# A string that is never closed matches to its end, so that no text is scanned twice.
_TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.?|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.?)*+"?'''
    r"""|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?"""
    r"""|\#[^\n]*+|[][{}=,\n]|[^][{}=,.\s"'\#]++""",
    re.DOTALL,
)


def find_lines(file: SourceFile, text: str) -> None:
    """Fill in `file.lines`, with the line of each key and of each table in an array.

    It takes any text, so that it can refuse what would overwhelm the parser.
    """
    lines = file.lines
    counts: dict[Place, int] = {}  # of the tables so far in each [[array]]
    containers: list[tuple[str, Place]] = [("", ())]  # the section, then each open [ and {
    place: Place = ()
    line, in_value, header = 1, False, 0
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token[0] not in "[]{},=\n#" and not in_value:
            place += (counts[place] - 1,) if header and place in counts else ()
            place += (_key_in(token),)
            lines.setdefault(place, line)
        elif token == "=":
            in_value = True
        elif token == "[" and not in_value:
            place, header = (), header + 1
        elif token == "]" and header:
            if header == 2:
                counts[place] = counts.get(place, 0) + 1
                place += (counts[place] - 1,)
                lines[place] = line
            containers, header = [("", place)], 0
        elif token in ("[", "{"):
            containers.append((token, place))
            if token == "[":
                place += (0,)
            else:
                lines.setdefault(place, line)
                in_value = False
        elif token in ("]", "}") and len(containers) > 1:
            place, in_value = containers.pop()[1], True
        elif token == "," and containers[-1][0] == "[" and place and isinstance(place[-1], int):
            place = (*place[:-1], place[-1] + 1)
        elif token == "," or (token == "\n" and len(containers) == 1):
            place, in_value = containers[-1][1], False
        if max(len(place), len(containers)) > limits.MAX_NESTING:
            file.stop(f"it nests deeper than the limit of {limits.MAX_NESTING}", line)
        if len(lines) > limits.MAX_KEYS:
            file.stop(f"it has over the limit of {limits.MAX_KEYS:,} keys and tables", line)
        if len(token) > _MAX_WORD_LENGTH and token[0] not in "\"'#":
            file.stop(f"a number or a key is over {_MAX_WORD_LENGTH} characters long", line)
        line += token.count("\n")


def _key_in(token: str) -> str:
    if token[0] not in "\"'":
        return token
    try:
        return next(iter(tomllib.loads(f"{token} = 0")))
    except tomllib.TOMLDecodeError:
        return token
