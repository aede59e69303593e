"""Lays out a saved TOML file: what is a section, what is inline, and where long arrays wrap.

tomlkit quotes and spells each key and scalar. Its arrays and tables are not used: they do not wrap,
and are slow to build for many numbers. It is imported late, so that only saving waits.
"""

from collections.abc import Collection, Mapping, Sequence

_WIDTH = 100


def dumps(data: Mapping[str, object]) -> str:
    """TOML text, as a person would lay it out.

    A table at the top is a section, and so is each table in a list, or in a table of nothing but
    tables. Deeper ones are inline or, if they are too long for a line, have dotted keys.
    """
    sections, top = [], {}
    for key, value in data.items():
        if isinstance(value, Mapping) and _all_tables(value.values()):
            sections += [f"[{_key(key, name)}]\n{_entries(each)}" for name, each in value.items()]
        elif isinstance(value, Mapping):
            sections.append(f"[{_key(key)}]\n{_entries(value)}")
        elif isinstance(value, list) and _all_tables(value):
            sections += [f"[[{_key(key)}]]\n{_entries(each)}" for each in value]
        else:
            top[key] = value
    return "\n".join(filter(None, [_entries(top), *sections]))


def _all_tables(values: Collection[object]) -> bool:
    return len(values) > 0 and all(isinstance(value, Mapping) for value in values)


def _entries(table: Mapping[str, object], *outer_keys: str) -> str:
    """The lines of a table's `key = value` pairs."""
    text = ""
    for name, value in table.items():
        key = _key(*outer_keys, name)
        if not value or not isinstance(value, dict | list | tuple) or _fits(key, value):
            text += f"{key} = {_inline(value)}\n"
        elif isinstance(value, dict):
            text += _entries(value, *outer_keys, name)
        else:
            text += f"{key} = [\n{_wrapped(value)}\n]\n"
    return text


def _fits(key: str, value: object) -> bool:
    """Whether an entry goes on one line. Its `repr` rules out a large one without converting it."""
    has_tile_map = any(map(_is_tile_map, value.values() if isinstance(value, dict) else [value]))
    if has_tile_map or len(repr(value)) > 4 * _WIDTH:
        return False
    return len(f"{key} = {_inline(value)}") <= _WIDTH


def _is_tile_map(value: object) -> bool:
    """Whether it is rows of "#" and ".", which make a picture when they lie one under another."""
    if not isinstance(value, list) or len(value) < 2:
        return False
    return all(isinstance(row, str) and not row.strip("#.") for row in value)


def _wrapped(values: Sequence[object]) -> str:
    """The lines of a long array, each with as many items as fit, or with one row of a tile map."""
    lines: list[str] = []
    width = 0 if _is_tile_map(values) else _WIDTH
    for item in map(_inline, values):
        if lines and len(longer := f"{lines[-1]} {item},") <= width:
            lines[-1] = longer
        else:
            lines.append(f"  {item},")
    return "\n".join(lines)


def _key(*parts: str) -> str:
    import tomlkit

    return tomlkit.key(parts).as_string()


def _inline(value: object) -> str:
    import tomlkit

    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {_inline(each)}" for key, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    item: tomlkit.items.Item = tomlkit.item(value)
    return item.as_string()
