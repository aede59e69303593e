"""Any edits keep the text and the values in step, and can be undone to the byte."""

import random
import re
import tomllib

import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from support.documents import AWKWARD, changed_lines, write_awkward

import tuftfx as fx
from tuftfx.components.base.data import Data
from tuftfx.components.base.merging import are_alike
from tuftfx.editing import fields, forms, outline, outline_edits, starters
from tuftfx.editing.document import EditError, SceneDocument
from tuftfx.editing.toml_tree import parse

NAMES = ["x", "a.b", 'say "hi"\n', "é # ]", "ember", "\\"]


def items_of(document):
    return [item for top in outline.outline_of(document) for item in top.walk()]


def fields_under(document, path):
    """(path, field) for each field of an object, and of its looks, shapes and generators."""
    for field in fields.fields_of(type(holder := document.get(path))):
        at, value = (*path, field.name), getattr(holder, field.name)
        if not field.in_outline:
            yield at, field
            if field.kind == "object" and field.is_list:
                for index in range(len(value)):
                    yield from fields_under(document, (*at, index))
            elif field.kind == "object" and isinstance(value, Data):
                yield from fields_under(document, at)


def any_field(document, rng, accepts=lambda field, value: True):
    roots = [p for item in items_of(document) for p in outline.inspected(document, item.path)]
    while True:
        root = rng.choice([*roots, ("scene",), ("camera",)])
        found = [(p, f) for p, f in fields_under(document, root) if accepts(f, document.get(p))]
        in_use = [(p, f) for p, f in found if fields.is_in_use(f, document.get(p))]
        if found:
            return rng.choice(in_use if in_use and rng.random() < 0.6 else found)


def rounded(value):
    """Undoing a `scaled`, and doing it again, can change a number's last bit."""
    return re.sub(r"\d+\.\d+", lambda number: f"{float(number[0]):.9g}", repr(value))


def edit_a_field(document, rng):
    path, field = any_field(document, rng)
    value, classes = document.get(path), [c for c in field.classes if starters.can_start(c, 2)]
    if rng.random() < 0.2:
        return document.reset(path)
    if len(field.forms) > 1 and rng.random() < 0.6:
        forms.set_form(document, path, form := rng.choice(field.forms))
        assert forms.form_of(field, document.get(path)) == form
        return None
    if field.is_list and classes:
        value = rng.sample([*value, starters.starter(rng.choice(classes), 2)], len(value) + 1)
        value = value[rng.randrange(3) :]
    elif classes:
        value = starters.changed_class(value, rng.choice(classes), 2)
    else:
        plain = {"text": NAMES, "option": field.options, "flag": [True, False], "color": ["red"]}
        value = rng.choice(plain.get(field.kind, [0.25, 3, -1, (1, 2), "star"]))
    document.set(path, value, drag=rng.random() < 0.3)
    got, wanted = document.get(path), field.check(value)
    assert are_alike(got, wanted) or rounded(got) == rounded(wanted)
    return None


def edit_the_outline(document, rng):
    path = rng.choice([(), *(item.path for item in items_of(document))])
    choices = outline_edits.additions(document, path)
    edits = [lambda: document.get(outline_edits.add(document, path, rng.choice(choices)))]
    edits = edits * 2 * bool(choices) + bool(path) * [
        lambda: document.get(outline_edits.duplicate(document, path)),
        lambda: document.get(outline_edits.rename(document, path, rng.choice(NAMES))),
        lambda: document.get(outline_edits.move(document, path, rng.randrange(4))),
        lambda: outline_edits.delete(document, path),
        lambda: document.set_muted(path, True),
    ]
    rng.choice(edits)()


@settings(max_examples=8, phases=[Phase.generate])  # a smaller seed is no simpler
@given(seed=st.integers(0, 10**6))
def test_any_edits_undone_give_back_the_file_byte_for_byte(seed, tmp_path_factory):
    rng = random.Random(seed)
    newline, encoding = rng.choice(["\n", "\r\n"]), rng.choice(["utf-8", "utf-8-sig", "utf-16"])
    file = write_awkward(tmp_path_factory.mktemp("edits"), newline, encoding)
    original, document = file.read_bytes(), SceneDocument.open(file)
    for _ in range(12):
        before = document.text
        try:
            rng.choice([edit_a_field, edit_the_outline])(document, rng)
        except EditError:
            assert document.text == before
        text = document.text
        assert tomllib.loads(text) == document.data == parse(text).data
        assert text.count(newline) == text.count("\n") == text.count(newline[0])
        assert list(tomllib.loads(text).get("entities", ())) == list(document.get(("entities",)))
    document.save()
    edited, scene = file.read_bytes(), fx.load_scene(file)
    assert dict(scene.effects) == document.get(("effects",))
    while document.undo_label:
        document.undo()
    document.save()
    assert file.read_bytes() == original
    while document.redo_label:
        document.redo()
    document.save()
    assert file.read_bytes() == edited


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    return SceneDocument.open(write_awkward(tmp_path_factory.mktemp("one")))


@settings(max_examples=50, phases=[Phase.generate])
@given(seed=st.integers(0, 10**6))
def test_one_edit_changes_only_its_own_line(document, seed):
    path, _ = any_field(document, random.Random(seed), lambda f, v: f.kind == "number")
    # What a scaled copy inherits is changed by giving it a child effect of its own.
    assume(path[:6] != ("entities", "blast", "Composite", "emitters", 1, "effect") or len(path) < 9)
    try:
        document.set(path, 0.375)
    except EditError:
        assert document.text == AWKWARD
        return
    value, (gone, come) = document.get(path), changed_lines(AWKWARD, document.text)
    document.undo()
    assert value == pytest.approx(0.375)
    assert len(gone) <= 1
    assert len([line for line in come if line and not line.startswith("[")]) == 1
    assert not gone or gone[0].partition("  #")[2] == come[0].partition("  #")[2]
