"""Writes reference.md from the docstrings: python docs/make_reference.py"""

import dataclasses
import functools
import inspect
import re
from pathlib import Path

import tuftfx as fx
import tuftfx.gl
import tuftfx.testing

PAGE = Path(__file__).with_name("reference.md")
MODULES = {"fx": fx, "fx.presets": fx.presets, "tuftfx.gl": fx.gl, "tuftfx.testing": fx.testing}
_SECTION = re.compile(r"^(?:Attributes|Args):\n", re.MULTILINE)


def public():
    """Each public name, with what it names."""
    for prefix, module in MODULES.items():
        yield from ((f"{prefix}.{name}", getattr(module, name)) for name in module.__all__)


def call(name, thing):
    """A call's signature without annotations, or only the name of a class that users never make."""
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return name
    if thing in (fx.Canvas, fx.GrassView, fx.ParticleEdit, fx.Snapshot):
        return name
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def members(kind):
    """Each public method and property of a class, with how it is written.

    Those that it inherits from tuftfx's classes are included.
    """
    found = {}
    for base in reversed(kind.__mro__):
        if base.__module__.startswith("tuftfx."):
            found |= vars(base)
    fields = {f.name for f in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else ()
    for name, member in sorted(found.items()):
        if name[0] != "_" and name not in fields:
            if isinstance(member, property | functools.cached_property):
                yield name, member
            elif inspect.isroutine(getattr(kind, name)):
                yield call(name, getattr(kind, name)), getattr(kind, name)


def _markdown(docstring):
    """A docstring's text, and then its Attributes or Args as a list."""
    text, *sections = _SECTION.split(inspect.cleandoc(docstring or ""))
    entries = re.split(r"\n(?= {0,4}[*\w]+(?:, [*\w]+)*: )", "\n".join(sections))
    items = [" ".join(entry.split()).split(": ", 1) for entry in entries if entry.strip()]
    listed = "\n".join(f"- `{names}`: {about}" for names, about in items)
    return [part for part in (text.strip(), listed) if part]


def _entry(name, thing):
    parts = [f"### {name}", f"```text\n{call(name, thing)}\n```", *_markdown(thing.__doc__)]
    if isinstance(thing, type):
        for base in thing.__mro__[1:]:
            if base.__module__.startswith("tuftfx.components."):
                parts += _markdown(base.__doc__)[1:] if _SECTION.search(_doc(base)) else []
        for spelling, member in members(thing):
            if not spelling.startswith("replace("):
                parts += [f"**`{spelling}`**", *_markdown(member.__doc__)]
    return "\n\n".join(parts)


def _doc(thing):
    return inspect.cleandoc(thing.__doc__ or "")


def page():
    """The whole text of reference.md."""
    things = list(public())
    links = " ".join(f"[{name}](#{name.replace('.', '').lower()})" for name, _ in things)
    head = (
        "# Reference\n\n`python docs/make_reference.py` writes this page from the docstrings. "
        f"Every description also has\n`replace(**changes)`, for a changed copy.\n\n{links}"
    )
    return "\n\n".join([head, *(_entry(name, thing) for name, thing in things)]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
