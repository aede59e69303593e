"""Edits a `TomlTree` by place. Each function returns a new tree, and respells the least it can."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from tuftfx.editing.toml_tree import (
    KEY_PART,
    TomlBlock,
    TomlEntry,
    TomlLeaf,
    TomlTree,
    parse,
    parse_value,
)
from tuftfx.formats.problems import Place
from tuftfx.formats.scene_toml.toml_text import entry_lines, inline_text, key_text


class _Holder(NamedTuple):
    """A block with its place. `trail` is the index of its section, and of each entry down to it."""

    block: TomlBlock
    place: Place
    trail: tuple[int, ...]

    def places(self) -> list[Place]:
        """The place of each entry's value."""
        entries = enumerate(self.block.entries)
        return [(*self.place, *(entry.keys or (index,))) for index, entry in entries]

    def within(self, place: Place) -> list[int]:
        """The indices of the entries at a place, or inside it."""
        return [n for n, each in enumerate(self.places()) if starts_with(each, place)]


def starts_with(place: Place, prefix: Place) -> bool:
    return place[: len(prefix)] == prefix


def put(tree: TomlTree, place: Place, value: Any) -> TomlTree:
    """Set or add a value. The parts of the old one that are equal keep their text."""
    old = tree.get(place)
    if old is None:
        return _add(tree, place, value)
    if old == value and isinstance(old, bool) == isinstance(value, bool):
        return tree
    node = _node_at(tree, place)
    if isinstance(old, dict) and isinstance(value, dict) and (not node or old.keys() & value):
        for key in value:
            tree = put(tree, (*place, key), value[key])
        for key in (key for key in old if key not in value):
            tree = delete(tree, (*place, key))
        return tree
    if isinstance(old, list) and isinstance(value, list) and not isinstance(node, TomlLeaf):
        if len(old) == len(value):
            for index, item in enumerate(value):
                tree = put(tree, (*place, index), item)
            return tree
        shorter, longer = sorted((old, value), key=len)
        index = next((n for n, item in enumerate(shorter) if item != longer[n]), len(shorter))
        if shorter[index:] == longer[index + 1 :]:
            at = (*place, index)
            return delete(tree, at) if longer is old else insert(tree, at, value[index])
    return _put_node(tree, place, parse_value(inline_text(value)))


def delete(tree: TomlTree, place: Place) -> TomlTree:
    """Remove a value. The comments above a key stay, and those above a section go with it."""
    parent, without = tree.get(place[:-1]), _without(tree, place)
    if without.get(place[:-1]) is None and len(place) > 2:  # it alone implied its parent
        return _put_node(tree, place[:-1], parse_value(inline_text(type(parent)())))
    return without


def insert(tree: TomlTree, place: Place, value: Any) -> TomlTree:
    """Put an item into an array, at the index that ends `place`."""
    array, index = place[:-1], int(place[-1])
    count = len(tree.get(array))
    if holder := _holder_of(tree, array):
        new = TomlEntry("", "", parse_value(inline_text(value)))
        tree = _with_entries(tree, holder, [*holder.block.entries, new])
    else:
        tree = add_section(tree, (*array, count), value)
    return move(tree, (*array, count), index)


def add_section(tree: TomlTree, place: Place, table: dict[str, Any]) -> TomlTree:
    """Add a table under a header of its own, unless what holds it is not written that way."""
    if any(_is_spelt_inline(holder, place) for holder in _holders(tree, place)):
        if isinstance(place[-1], int):
            return _add(tree, place[:-1], [table])
        return _add_entry(tree, place, table)
    keys = key_text([key for key in place if isinstance(key, str)])
    header = f"[[{keys}]]" if isinstance(place[-1], int) else f"[{keys}]"
    _, section = _parsed(tree, f"\n{header}\n{''.join(entry_lines(table))}").sections
    index = len(tree.sections)
    for depth in range(len(place), 0, -1):
        if relatives := _sections_in(tree, place[:depth]):
            index = relatives[0] if depth == len(place) else relatives[-1] + 1
            break
    else:  # a file reads best with its entities after what they use, and its steps last
        later = ("step",) if place[0] == "entities" else ("entities", "step")
        index = next((n for n, p in enumerate(tree.places) if p and p[0] in later), index)
    return _with_sections(tree, [*tree.sections[:index], section, *tree.sections[index:]])


def move(tree: TomlTree, place: Place, index: int) -> TomlTree:
    """Give an item of an array, or a key of a table, another position among the others."""
    parent = tree.get(place[:-1])
    keys = list(parent) if isinstance(parent, dict) else list(range(len(parent)))
    target, is_later = (*place[:-1], keys[index]), index > keys.index(place[-1])
    if target == place:
        return tree

    def moved(items: Sequence[Any], own: list[int], others: list[int]) -> list[Any]:
        split = others[-1] + 1 if is_later else others[0]
        rest = [(n, item) for n, item in enumerate(items) if n not in own]
        ahead, behind = (
            [item for n, item in rest if (n < split) is side] for side in (True, False)
        )
        return [*ahead, *(items[n] for n in own), *behind]

    holders = [h for h in _holders(tree, place) if h.within(place) or h.within(target)]
    own, others = _sections_in(tree, place), _sections_in(tree, target)
    if own and others and not holders:
        return _with_sections(tree, moved(tree.sections, own, others))
    if len(holders) == 1 and not own and not others:
        (holder,) = holders
        entries = moved(holder.block.entries, holder.within(place), holder.within(target))
        return _with_entries(tree, holder, entries)
    keys.insert(index, keys.pop(keys.index(place[-1])))
    # Keys cannot go among sections, so each of the others that has any becomes a section too.
    siblings = [(*place[:-1], key) for key in keys]
    keyed = [each for each in siblings if any(h.within(each) for h in _holders(tree, each))]
    for each in keyed:
        tree = take_out(tree, each)
    for each in keyed:
        table = parent[each[-1]]
        tree = add_section(tree, each, {"use": table} if isinstance(table, str) else table)
    for position, each in enumerate(siblings):
        tree = move(tree, each, position)
    return tree


def rename(tree: TomlTree, place: Place, key: str) -> TomlTree:
    """Change the last key of a place, in each header and dotted key that has it."""

    def renamed(text: str, nth: int) -> str:
        part = list(KEY_PART.finditer(text))[nth]
        return text[: part.start()] + key_text([key]) + text[part.end() :]

    sections, depth = list(tree.sections), sum(isinstance(each, str) for each in place) - 1
    for n in _sections_in(tree, place):
        sections[n] = replace(sections[n], opening=renamed(sections[n].opening, depth))
    edited = replace(tree, sections=tuple(sections))
    for holder in _holders(tree, place):
        entries, nth = list(holder.block.entries), len(place) - len(holder.place) - 1
        for n in holder.within(place):
            entries[n] = replace(entries[n], assignment=renamed(entries[n].assignment, nth))
            edited = _with_entries(edited, holder, entries)
    return edited


def wrap(tree: TomlTree, place: Place, key: str | None) -> TomlTree:
    """Turn a value into `{ key = value }` or, with no key, into `[value]`."""
    node = _node_at(tree, place) or parse_value(inline_text(tree.get(place)))
    if key is None:
        return _put_node(tree, place, TomlBlock("[", (TomlEntry("", "", node),), "]"))
    entry = TomlEntry(" ", f"{key_text([key])} = ", node)
    return _put_node(tree, place, TomlBlock("{", (entry,), " }"))


def take_out(tree: TomlTree, place: Place) -> TomlTree:
    """Remove a value that is about to be written in another form. All its comments stay."""
    return _without(tree, place, keep_comments=True)


def strings_in(value: Any, place: Place = ()) -> Iterator[tuple[Place, str]]:
    """Each string inside a value, with its place."""
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from strings_in(item, (*place, key))


def _holders(tree: TomlTree, place: Place) -> Iterator[_Holder]:
    """Each block that is on the way to a place, and so may have entries at it or inside it."""

    def descend(holder: _Holder) -> Iterator[_Holder]:
        if len(holder.place) < len(place) and starts_with(place, holder.place):
            yield holder
            for index, inner in enumerate(holder.places()):
                if isinstance(node := holder.block.entries[index].node, TomlBlock):
                    yield from descend(_Holder(node, inner, (*holder.trail, index)))

    for index, section in enumerate(tree.sections):
        yield from descend(_Holder(section, tree.places[index], (index,)))


def _holder_of(tree: TomlTree, place: Place) -> _Holder | None:
    """The block whose own place this is."""
    return next((each for each in _holders(tree, (*place, 0)) if each.place == place), None)


def _sections_in(tree: TomlTree, place: Place) -> list[int]:
    return [n for n, each in enumerate(tree.places) if starts_with(each, place)]


def _node_at(tree: TomlTree, place: Place) -> TomlLeaf | TomlBlock | None:
    for holder in _holders(tree, place):
        if place in (places := holder.places()):
            return holder.block.entries[places.index(place)].node
    return None


def _is_spelt_inline(holder: _Holder, place: Place) -> bool:
    """Whether a block holds the parent of a place in braces, or as dotted keys."""
    is_above = len(holder.place) < len(place) - 1
    return holder.block.is_inline or (is_above and bool(holder.within(place[:-1])))


def _put_node(tree: TomlTree, place: Place, node: TomlLeaf | TomlBlock) -> TomlTree:
    """Replace a value, in the first entry that spells it or a part of it."""
    holder = next((each for each in _holders(tree, place) if each.within(place)), None)
    if holder and place in (places := holder.places()):
        index = places.index(place)
        return _changed(tree, (*holder.trail, index), node)
    if not holder or _sections_in(tree, place):
        if isinstance(place[-1], int):  # one of an array's sections, which keeps its header
            return put(tree, place, node.value)
        return _add_entry(take_out(tree, place), place, node.value)
    first, *others = holder.within(place)
    entries, assignment = list(holder.block.entries), key_text(place[len(holder.place) :])
    entries[first] = replace(entries[first], assignment=f"{assignment} = ", node=node)
    return _with_block(tree, holder, _less(replace(holder.block, entries=tuple(entries)), others))


def _add(tree: TomlTree, place: Place, value: Any) -> TomlTree:
    if (
        isinstance(value, dict)
        and len(place) <= 2
        and place[0] in ("effects", "entities", "camera")
    ):
        return add_section(tree, place, value)
    return _add_entry(tree, place, value)


def _add_entry(tree: TomlTree, place: Place, value: Any) -> TomlTree:
    """Add a key after the last of its table's, or of the dotted keys that make that table."""
    parent = place[:-1]
    holders = [
        each
        for each in _holders(tree, place)
        if each.place == parent or each.block.is_inline or each.within(parent)
    ]
    if not holders:
        return add_section(tree, parent, {str(place[-1]): value})
    holder = max(holders, key=lambda each: len(each.place))
    keys, entries = [str(key) for key in place[len(holder.place) :]], list(holder.block.entries)
    index = max(holder.within(parent), default=len(entries) - 1) + 1
    if holder.block.is_inline:
        new = [TomlEntry("", f"{key_text(keys)} = ", parse_value(inline_text(value)))]
    else:
        lines = "".join(entry_lines({keys[-1]: value}, *keys[:-1]))
        indent = re.search(r"[ \t]*\Z", entries[index - 1].before if entries else "")
        (section,) = _parsed(tree, lines).sections
        new = [replace(entry, before=indent[0] if indent else "") for entry in section.entries]
    return _with_entries(tree, holder, [*entries[:index], *new, *entries[index:]])


def _without(tree: TomlTree, place: Place, *, keep_comments: bool = False) -> TomlTree:
    parent = place[:-1]
    is_implied = len(parent) > 1 and isinstance(place[-1], str) and parent not in tree.places
    if is_implied and _sections_in(tree, place) and len(tree.get(parent)) == 1:
        tree = add_section(tree, parent, {})  # or it would go too, and lose its position
    gone, edited = _sections_in(tree, place), tree
    comment_end = tree.newline if keep_comments else None
    for holder in _holders(tree, place):
        if indices := holder.within(place):
            edited = _with_block(edited, holder, _less(holder.block, indices, comment_end))
    sections: list[TomlBlock] = []
    for index, section in enumerate(edited.sections):
        if index not in gone:
            sections.append(section)
            continue
        left = section.closing
        if comment_end:
            left = _less(section, range(len(section.entries)), comment_end).closing
            left = "".join(each + comment_end for each in _comments(section.comments)) + left
        if "#" in left:
            sections[-1] = replace(sections[-1], closing=sections[-1].closing + left)
    return _with_sections(edited, sections)


def _less(block: TomlBlock, indices: Sequence[int], comment_end: str | None = None) -> TomlBlock:
    """A block without some entries. With `comment_end`, their comments stay as lines."""
    if block.is_inline:
        return _laid_out(block, [e for n, e in enumerate(block.entries) if n not in indices])
    entries, left = [], ""
    for index, entry in enumerate(block.entries):
        if index in indices:
            left += entry.before.rstrip(" \t")
            left += "".join(each + comment_end for each in _comments_in(entry) if comment_end)
        else:
            entries.append(replace(entry, before=left + entry.before) if left else entry)
            left = ""
    return replace(block, entries=tuple(entries), closing=left * ("#" in left) + block.closing)


def _comments(gap: str) -> list[str]:
    return re.findall(r"#[^\r\n]*", gap)


def _comments_in(entry: TomlEntry) -> list[str]:
    """The comments inside an entry's value and after it."""
    node, inner = entry.node, []
    if isinstance(node, TomlBlock):
        inner = [c for each in node.entries for c in _comments(each.before) + _comments_in(each)]
        inner += _comments(node.closing)
    return inner + _comments(entry.comma + entry.after)


def _laid_out(block: TomlBlock, entries: Sequence[TomlEntry]) -> TomlBlock:
    """An inline block with other entries, and with the commas and spaces that they then need."""
    old, bracket = block.entries, block.closing[-1]
    if not entries:
        return replace(block, entries=(), closing=bracket)
    padding = " " * (bracket == "}")
    first, closing = (old[0].before, block.closing) if old else (padding, padding + bracket)
    breaks = re.findall(r"\r?\n[ \t]*", "".join(entry.before for entry in old))
    laid: list[TomlEntry] = []
    for index, entry in enumerate(entries):
        before = entry.before
        if "\n" not in before and (not laid or not before or entry is old[0]):
            before = breaks[0] if breaks and "\n" in first else " " if laid else first
        if laid and laid[-1].after and not before.lstrip(" \t").startswith(("\r", "\n")):
            before = (breaks[0] if breaks else closing[:-1]) + before.lstrip(" \t")
        needs_comma = index < len(entries) - 1 or bool(old and old[-1].comma)
        laid.append(replace(entry, before=before, comma=(entry.comma or ",") * needs_comma))
    if laid[-1].after and "\n" not in closing:
        closing = breaks[0] + closing
    return replace(block, entries=tuple(laid), closing=closing)


def _with_entries(tree: TomlTree, holder: _Holder, entries: Sequence[TomlEntry]) -> TomlTree:
    block = holder.block
    if block.is_inline:
        return _with_block(tree, holder, _laid_out(block, entries))
    return _with_block(tree, holder, replace(block, entries=tuple(entries)))


def _with_block(tree: TomlTree, holder: _Holder, block: TomlBlock) -> TomlTree:
    return _changed(tree, holder.trail, block)


def _changed(tree: TomlTree, trail: tuple[int, ...], new: TomlLeaf | TomlBlock) -> TomlTree:
    def rebuilt(node: Any, rest: tuple[int, ...]) -> Any:
        if not rest:
            return new
        entries = list(node.entries)
        entries[rest[0]] = replace(entries[rest[0]], node=rebuilt(entries[rest[0]].node, rest[1:]))
        return replace(node, entries=tuple(entries))

    sections = list(tree.sections)
    sections[trail[0]] = rebuilt(sections[trail[0]], trail[1:])
    return _with_sections(tree, sections)


def _with_sections(tree: TomlTree, sections: Sequence[TomlBlock]) -> TomlTree:
    """The tree of some sections. A last line that had no end gets one if anything follows it."""

    def ended(line: str) -> str:
        return line if line.endswith(("\n", "\r")) else line + tree.newline

    whole = []
    for section in sections:
        is_followed, entries = section is not sections[-1], section.entries
        inner = entries if is_followed or section.closing else entries[:-1]
        if any(ended(entry.after) != entry.after for entry in inner):
            entries = (*(replace(e, after=ended(e.after)) for e in inner), *entries[len(inner) :])
            section = replace(section, entries=entries)
        if section.opening and ended(section.opening) != section.opening:
            is_bare = not (entries or is_followed or section.closing)
            section = section if is_bare else replace(section, opening=ended(section.opening))
        if is_followed and section.closing and ended(section.closing) != section.closing:
            section = replace(section, closing=ended(section.closing))
        whole.append(section)
    return replace(tree, sections=tuple(whole))


def _parsed(tree: TomlTree, text: str) -> TomlTree:
    return parse(text.replace("\n", tree.newline))
