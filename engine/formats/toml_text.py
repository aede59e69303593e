"""What `tomllib` does not do: say which line a value is on, and write TOML."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any

from tuftfx.formats.limits import DEEPEST_NESTING
from tuftfx.formats.problems import Place

_WIDTH = 100
_LONGEST_WORD = 1000
_BARE = re.compile(r"[A-Za-z0-9_-]+")
# A string that is never closed matches to its end, so that no text is scanned twice.
_TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.?|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.?)*+"?'''
    r"""|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?"""
    r"""|\#[^\n]*+|[][{}=,\n]|[^][{}=,.\s"'\#]++""",
    re.DOTALL,
)


class LimitError(ValueError):
    """Its arguments are the message and the line."""


def lines_of(text: str) -> dict[Place, int]:
    """The line of each key, and of each table in an array.

    It takes any text, so that it can refuse deep nesting before the parser recurses into it.
    """
    lines: dict[Place, int] = {}
    counts: dict[Place, int] = {}  # of the tables so far in each [[array]]
    holders: list[tuple[str, Place]] = [("", ())]  # the section, then each open [ and {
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
            holders, header = [("", place)], 0
        elif token in ("[", "{"):
            holders.append((token, place))
            if token == "[":
                place += (0,)
            else:
                lines.setdefault(place, line)
                in_value = False
        elif token in ("]", "}") and len(holders) > 1:
            place, in_value = holders.pop()[1], True
        elif token == "," and holders[-1][0] == "[" and place and isinstance(place[-1], int):
            place = (*place[:-1], place[-1] + 1)
        elif token == "," or (token == "\n" and len(holders) == 1):
            place, in_value = holders[-1][1], False
        if len(place) > DEEPEST_NESTING or len(holders) > DEEPEST_NESTING:
            raise LimitError(f"it nests deeper than the limit of {DEEPEST_NESTING}", line)
        if len(token) > _LONGEST_WORD and token[0] not in "\"'#":
            raise LimitError(f"a number or a key is over {_LONGEST_WORD} characters long", line)
        line += token.count("\n")
    return lines


def _key_in(token: str) -> str:
    if token[0] not in "\"'":
        return token
    try:
        return next(iter(tomllib.loads(f"{token} = 0")))
    except tomllib.TOMLDecodeError:
        return token


def dumps(table: Mapping[str, Any]) -> str:
    """TOML as a person would lay it out.

    A table at the top is a section, and so is each table in a list, or in a table of nothing but
    tables. Deeper ones are inline.
    """
    sections: list[tuple[str, Mapping[str, Any]]] = []
    plain = {}
    for key, value in table.items():
        if isinstance(value, Mapping) and _all_tables(value.values()):
            sections += [(f"[{_key(key)}.{_key(name)}]", each) for name, each in value.items()]
        elif isinstance(value, Mapping):
            sections.append((f"[{_key(key)}]", value))
        elif isinstance(value, list) and _all_tables(value):
            sections += [(f"[[{_key(key)}]]", each) for each in value]
        else:
            plain[key] = value
    blocks = [[*_pairs("", plain)], *([head, *_pairs("", body)] for head, body in sections)]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _all_tables(values: Any) -> bool:
    return len(values) > 0 and all(isinstance(value, Mapping) for value in values)


def _pairs(prefix: str, table: Mapping[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        name = prefix + _key(key)
        line = f"{name} = {_inline(value)}"
        if _is_block_of_text(value):
            yield _rows(name, list(map(_inline, value)))
        elif len(line) <= _WIDTH and not _holds_block_of_text(value):
            yield line
        elif isinstance(value, Mapping) and value:
            yield from _pairs(f"{name}.", value)
        elif isinstance(value, list | tuple):
            yield _rows(name, _filled(list(map(_inline, value))))
        else:
            yield line


def _is_block_of_text(value: Any) -> bool:
    """Rows of a tile map, which make a picture when they lie one under another."""
    if not isinstance(value, list) or len(value) < 2:
        return False
    return all(isinstance(row, str) and not row.strip("#.") for row in value)


def _holds_block_of_text(value: Any) -> bool:
    return isinstance(value, Mapping) and any(map(_is_block_of_text, value.values()))


def _filled(items: list[str]) -> list[str]:
    rows = items[:1]
    for item in items[1:]:
        if len(rows[-1]) + len(item) + 5 <= _WIDTH:
            rows[-1] += f", {item}"
        else:
            rows.append(item)
    return rows


def _rows(name: str, rows: list[str]) -> str:
    return f"{name} = [\n" + "".join(f"  {row},\n" for row in rows) + "]"


def _key(key: str) -> str:
    return key if _BARE.fullmatch(key) else _inline(key)


def _inline(value: Any) -> str:
    match value:
        case bool():
            return str(value).lower()
        case str():
            return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
        case int():
            return str(value)
        case float():
            return repr(float(value))
        case Mapping():
            pairs = ", ".join(f"{_key(key)} = {_inline(item)}" for key, item in value.items())
            return f"{{ {pairs} }}" if pairs else "{}"
        case list() | tuple():
            return f"[{', '.join(map(_inline, value))}]"
    raise TypeError(f"TOML cannot hold {value!r}")
