"""Lays out a saved TOML file: what is a section, what is inline, and where long arrays wrap.

tomlkit writes the keys and values. Functions import it, so that only saving waits for the import.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tomlkit.items import Item

_WIDTH = 100


def dumps(data: Mapping[str, object]) -> str:
    """TOML text, as a person would lay it out.

    A table at the top is a section, and so is each table in a list, or in a table of nothing but
    tables. So is each part of a composite. Deeper ones are inline or, if they are too long for a
    line, have dotted keys.
    """

    def section(brackets: str, table: Mapping[str, object], *keys: str) -> str:
        composite, after = table.get("Composite"), []
        if isinstance(composite, dict) and _all_tables(composite.get("emitters", ())):
            settings = {key: value for key, value in composite.items() if key != "emitters"}
            table = {key: value for key, value in table.items() if key != "Composite"}
            after = [section("[{}]", settings, *keys, "Composite")] if settings else []
            after += [
                section("[[{}]]", each, *keys, "Composite", "emitters")
                for each in composite["emitters"]
            ]
        heading = brackets.format(key_text(keys))
        return "\n".join([f"{heading}\n{''.join(entry_lines(table))}", *after])

    sections, top = [], {}
    for key, value in data.items():
        if isinstance(value, Mapping) and _all_tables(value.values()):
            sections += [section("[{}]", table, key, name) for name, table in value.items()]
        elif isinstance(value, Mapping):
            sections.append(section("[{}]", value, key))
        elif isinstance(value, list) and _all_tables(value):
            sections += [section("[[{}]]", table, key) for table in value]
        else:
            top[key] = value
    return "\n".join(filter(None, ["".join(entry_lines(top)), *sections]))


def inline_text(value: object) -> str:
    """A value on one line."""
    return _inline(value).as_string()


def key_text(keys: Sequence[str | int]) -> str:
    """A dotted key, with quotes where they are needed."""
    import tomlkit

    return tomlkit.key(list(map(str, keys))).as_string()


def _all_tables(values: Collection[object]) -> bool:
    return len(values) > 0 and all(isinstance(value, Mapping) for value in values)


def entry_lines(table: Mapping[str, object], *outer_keys: str) -> Iterator[str]:
    """The text of each `key = value`, with its line end.

    Each is a document of its own: within one, tomlkit copies a table for every dotted key of it.
    """
    import tomlkit

    for name, value in table.items():
        key = tomlkit.key([*outer_keys, name])
        if not value or not isinstance(value, dict | list | tuple) or _fits(key.as_string(), value):
            yield tomlkit.document().add(key, _inline(value)).as_string()
        elif isinstance(value, dict):
            yield from entry_lines(value, *outer_keys, name)
        else:
            yield tomlkit.document().add(key, _wrapped(value)).as_string()


def _fits(key: str, value: object) -> bool:
    """Whether an entry goes on one line. Its `repr` rules out a large one without converting it."""
    has_tile_map = any(map(_is_tile_map, value.values() if isinstance(value, dict) else [value]))
    if has_tile_map or len(repr(value)) > 4 * _WIDTH:
        return False
    return len(f"{key} = {inline_text(value)}") <= _WIDTH


def _is_tile_map(value: object) -> bool:
    """Whether it is rows of mostly "#" and ".", which make a picture one under another."""
    if not isinstance(value, list) or len(value) < 2:
        return False
    text = "".join(value) if all(isinstance(row, str) for row in value) else ""
    return 2 * (text.count("#") + text.count(".")) > len(text)


def _inline(value: object) -> "Item":
    """A value on one line. tomlkit's own conversion would make sections of its tables."""
    import tomlkit

    if isinstance(value, list | tuple):
        comma = tomlkit.ws(", ")
        parts = [part for each in value for part in (comma, _inline(each))]
        return tomlkit.items.Array(parts[1:], tomlkit.items.Trivia())
    if isinstance(value, dict):
        padding = tomlkit.ws(" " if value else "")
        table = tomlkit.inline_table().add(padding)
        for key, each in value.items():
            table.add(key, _inline(each))
        return table.add(padding)
    item: Item = tomlkit.item(value)
    return item


def _wrapped(values: Sequence[object]) -> "Item":
    """An array over several lines, each with as many items as fit, or one row of a tile map.

    It is made in one call, because `Array.add_line` indexes the whole array again each time.
    """
    import tomlkit

    parts: list[Item] = []
    width, column = 0 if _is_tile_map(values) else _WIDTH, _WIDTH
    for item in map(_inline, values):
        length = len(item.as_string()) + 2
        fits = column + length <= width
        parts += [tomlkit.ws(", " if fits else ",\n  " if parts else "\n  "), item]
        column = length + (column if fits else 1)
    return tomlkit.items.Array([*parts, tomlkit.ws(",\n")], tomlkit.items.Trivia())
