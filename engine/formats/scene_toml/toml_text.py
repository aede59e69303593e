"""Writes TOML, which `tomllib` does not."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

_WIDTH = 100
_BARE = re.compile(r"[A-Za-z0-9_-]+")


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
