"""What each kind of edit writes, and that no work is lost."""

import os
import runpy
import shutil
import tomllib

import numpy as np
import pytest
from PIL import Image
from support import ROOT
from support.documents import AWKWARD, changed_lines, write_awkward

import tuftfx as fx
from tuftfx.catalogue import child_names, presets
from tuftfx.components.base.merging import are_alike
from tuftfx.editing import export, outline, outline_edits, recovery
from tuftfx.editing.document import EditError, OutsideEditError, SceneDocument
from tuftfx.editing.preview import build_scene
from tuftfx.editing.spelling import names_by_child
from tuftfx.editing.toml_tree import TomlLeaf, parse
from tuftfx.formats.io import watched_files

TORCH = ("entities", "torch", "Emitter")
EMBER = (*TORCH, "effect")
PARTS = ("entities", "blast", "Composite", "emitters")


@pytest.fixture
def document(tmp_path, monkeypatch):
    monkeypatch.setenv("TUFTFX_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.setattr(watched_files, "POLL_SECONDS", 0)
    return SceneDocument.open(write_awkward(tmp_path))


def digest_of(scene):
    scene.world.step(20)
    return scene.world.digest()


@pytest.mark.parametrize(
    ("path", "value", "old", "new"),
    [
        ((*EMBER, "size"), 3, "0x10", "3"),
        ((*EMBER, "life", 0), 0.25, "0.50,", "0.25,"),
        ((*EMBER, "color", "keys", 1, 1), "blue", '"gold"', '"#0000ff"'),
        ((*EMBER, "look", "blend"), "screen", 'blend="add"', 'blend="screen"'),
        ((*EMBER, "on_death", 0, "effect", "drag"), 2, "\ncinder", "\nash.drag = 2\ncinder"),
        (("effects", "cinder", "size"), 3, "drag = 1 }", "drag = 1, size = 6 }"),
        ((*TORCH, "generators", 1, "entries", 0, "count"), 7, "[0, 5]", "[0, 7]"),
        ((*TORCH, "delay"), 1, "  ]\n", "  ]\n  Emitter.delay = 1\n"),
        (("entities", "torch", "Transform", "position"), (41, 50), "[40,", "[41,"),
        (("entities", "torch", "Gravity", "group"), "g", "1e2", '{ force = 1e2, group = "g" }'),
        (("entities", "a b", "Transform", "rotation"), 5, "toward = [0, -1]", "rotation = 5"),
        (
            ("entities", "a b", "Emitter", "effect", "life"), 2, "scale = 0.5 }",
            'scale = 0.5, effect = { preset = "smoke", scale = 0.5, life = 2 } }',
        ),
        (("entities", "flame", "Emitter", "offset"), (8, 0), "d = 2 }", "d = 2, offset = [4, 0] }"),
        (("scene", "upscale"), 2, '"#101010"\n', '"#101010"\nupscale = 2\n'),
    ],
)  # fmt: skip
def test_an_edit_is_written_where_the_file_has_the_value(document, path, value, old, new):
    document.set(path, value)
    assert document.text == AWKWARD.replace(old, new) != AWKWARD


def test_a_field_that_a_preset_takes_as_an_option_is_spelt_out(document):
    before = document.get(path := ("entities", "a b", "Emitter", "effect"))
    document.set((*path, "color"), "red")
    document.save()
    assert fx.load_effect(document.path, name="a b").effect == before.replace(color="red")


def test_reset_removes_the_key_and_a_drag_is_one_step(document):
    for size in (1, 2, 3):
        document.set((*EMBER, "size"), size, drag=True)
    document.end_drag()
    document.set((*EMBER, "size"), 4, drag=True)
    document.reset((*EMBER, "size"))
    assert changed_lines(AWKWARD, document.text) == (["size = 0x10  # sixteen"], [])
    sizes = []
    while document.undo_label:
        document.undo()
        sizes.append(document.get((*EMBER, "size")))
    assert (sizes, document.is_modified) == ([4, 3, 16], False)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ((*EMBER, "size"), -1, "Effect.size: must be at least 0"),
        ((*EMBER, "velocity"), (1, 2, 3), "has 3 axes"),
        ((*EMBER, "look", "texture"), "none.png", "no texture file"),
        ((*TORCH, "loop"), True, "needs a duration"),
        ((*TORCH, "name"), "\ud800", "surrogate"),
        (("world", "dt"), 5, "from 1e-05 to 1"),
        ((*EMBER, "sise"), 1, "there is no"),
    ],
)
def test_a_bad_value_gives_its_error_and_changes_nothing(document, path, value, message):
    with pytest.raises(EditError, match=message) as error:
        document.set(path, value)
    assert (error.value.path, document.text, document.undo_label) == (path, AWKWARD, None)


def test_an_edit_beside_a_large_array_does_not_read_it_again(tmp_path):
    roots = str([[x, 0] for x in range(2000)])
    text = f"tuftfx = 1\n[entities.lawn]\nGrassPatch = {{ roots = {roots}, height = 5 }}\n"
    (tmp_path / "lawn.toml").write_text(text)
    document, lawn = SceneDocument.open(tmp_path / "lawn.toml"), ("entities", "lawn", "GrassPatch")
    before = document.data["entities"]["lawn"]["GrassPatch"]["roots"]
    document.set((*lawn, "height"), 6)
    assert document.data["entities"]["lawn"]["GrassPatch"]["roots"] is before
    assert isinstance(parse(text).sections[1].entries[0].node.entries[0].node, TomlLeaf)
    assert document.text == text.replace("height = 5", "height = 6")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_tree_keeps_and_reads_all_of_toml(newline):
    text = "\n".join([
        "a = \'\'\'x ]\n# y\'\'\'\'  # z", 'b = """\\\n  "q" \\""" """',
        "\t'c.d' . e = 1979-05-27 07:32:00Z",
        "f = [ # [\n  1 # ,\n  , [], '#', {}, +inf,\n]", '[ "g]" . h ] # ]', "", "# only", "[[i]]",
        "[i.j]", "[[i]]", "[[i.k]]", "l = { m.n = 0o7, 'o=' = [{}] }", "  # end",
    ]).replace("\n", newline)  # fmt: skip
    assert (parse(text).text, parse(text).data) == (text, tomllib.loads(text))


def test_the_outline_lists_entities_parts_and_children(document):
    def labels(items):
        return [
            (each.label, labels(each.children)) if each.children else each.label for each in items
        ]

    torch, _, blast, flame = outline.outline_of(document)
    assert labels([torch, blast, flame]) == [
        ("torch", [("ember", ["ash"]), "Gravity"]),
        ("blast", [("Composite", ["art/dot.png", ("cinder", ["Child 1"])])]),
        ("flame", ["Emitter", "Sphere deflector"]),
    ]


def test_a_new_name_is_followed_by_all_that_use_it(document):
    outline_edits.rename(document, ("entities", "torch"), "my lamp")
    outline_edits.rename(document, ("effects", "ember"), "coal")
    expected = AWKWARD.replace(".torch", '."my lamp"').replace('"torch"', '"my lamp"')
    assert document.text == expected.replace("ember", "coal")
    with pytest.raises(EditError, match="taken"):
        outline_edits.rename(document, ("effects", "coal"), "glow")


def test_a_part_moves_with_its_comment_and_stays_muted(document):
    document.set_muted((*PARTS, 1), True)
    assert outline_edits.move(document, (*PARTS, 1), 0) == (*PARTS, 0)
    assert sorted(document.text.splitlines()) == sorted(AWKWARD.splitlines())
    assert document.text.index("# second part") < document.text.index('name = "art')
    assert document.muted == {(*PARTS, 0)}


@pytest.mark.parametrize("path", [TORCH[:2], TORCH, (*PARTS, 1), (*EMBER, "on_death", 0)])
def test_a_duplicate_is_alike_and_is_edited_alone(document, path):
    original, inner = document.get(path), ("Emitter",) * (len(path) == 2)
    original = original["Emitter"] if inner else original
    twin = (*outline_edits.duplicate(document, path), *inner)
    assert document.get(twin).effect == original.effect
    document.set((*twin, "effect", "spin"), 9)
    path = (*TORCH[:2], "Composite", "emitters", 0) if path == TORCH else (*path, *inner)
    assert are_alike(document.get(path), original)
    assert all(comment in document.text for comment in ("# by name", "# The torch", "# steady"))


def test_deleting_takes_only_the_effects_that_nothing_else_uses(document):
    outline_edits.delete(document, ("entities", "blast"))
    assert list(document.get(("effects",))) == ["ember", "ash"]
    assert changed_lines(AWKWARD, document.text)[1] == []
    with pytest.raises(EditError, match="uses it"):
        outline_edits.delete(document, ("effects", "ash"))


def test_all_that_is_offered_can_be_added(dims):
    document = SceneDocument.new(dims=dims)
    for path in [(), ("entities", "effect"), ("entities", "effect", "Emitter")]:
        for addition in outline_edits.additions(document, path):
            is_repeat = addition.group == "Preset" and (addition.label != "sparks" or not path)
            if not is_repeat and (len(path) != 2 or addition.group == "Force"):
                assert document.has(outline_edits.add(document, path, addition)), addition.label
                document.undo()


@pytest.mark.parametrize(
    "path", [*ROOT.glob("tests/kept/*/scene.toml"), ROOT / "examples/blast.toml"]
)
def test_the_preview_of_a_kept_file_is_what_load_scene_runs(path):
    document = SceneDocument.open(path)
    assert document.text == path.read_bytes().decode()
    assert digest_of(build_scene(document)) == digest_of(fx.load_scene(path))


def test_saving_elsewhere_keeps_paths_leading_to_their_files(document, tmp_path):
    (tmp_path / "far").mkdir()
    document.save_as(far := tmp_path / "far" / "copy.toml")
    expected = AWKWARD.replace('Sprite = "art', 'Sprite = "../art').replace('"flame.', '"../flame.')
    assert (far.read_text(), document.path, document.is_modified) == (expected, far, False)
    Image.new("RGB", (3, 3)).save(tmp_path / "far" / "new.png")
    document.set(("effects", "ash", "look", "texture"), tmp_path / "far" / "new.png")
    document.save()
    assert 'ash.look.Sprite = "new.png"' in far.read_text()


def test_a_preset_is_saved_with_its_images(tmp_path):
    SceneDocument.new("smoke").save_as(tmp_path / "plume.toml")
    shutil.copytree(tmp_path, moved := tmp_path.with_name(f"{tmp_path.name}-moved"))
    assert '"plume_files/' in (moved / "plume.toml").read_text()
    assert are_alike(fx.load_effect(moved / "plume.toml"), fx.presets.smoke())


def test_an_imported_file_is_never_overwritten(document, tmp_path):
    imported = SceneDocument.open(pex := tmp_path / "flame.pex")
    assert (imported.path, imported.suggested_path) == (None, tmp_path / "flame.toml")
    shutil.copy(pex, disguised := tmp_path / "flame.txt")
    for attempt in (
        imported.save,
        lambda: imported.save_as(pex),
        lambda: imported.save_as(disguised),
    ):
        with pytest.raises(ValueError, match="flame"):
            attempt()
    imported.save_as(imported.suggested_path)
    assert are_alike(fx.load_effect(imported.path), fx.load_effect(pex))


def test_a_test_opens_its_scene_and_python_is_refused(document, tmp_path):
    (test := tmp_path / "test_a.toml").write_text('tuftfx = 1\nscene = "scene.toml"')
    assert SceneDocument.open(test).path == document.path
    test.write_text('tuftfx = 1\nscene = "fountain"')
    for given in (test, "fountain", ROOT / "examples" / "fire.py"):
        with pytest.raises(ValueError, match=r"^[^\n]*is written in Python[^\n]*$"):
            SceneDocument.open(given)


def test_an_outside_edit_is_followed_or_else_never_overwritten_unasked(document):
    document.path.write_text(theirs := AWKWARD.replace("0x10", "5"))
    document.poll()
    assert (document.text, document.is_modified, document.undo_label) == (theirs, False, "Reload")
    document.set((*EMBER, "size"), 6)
    document.path.write_text(AWKWARD)
    document.poll()
    with pytest.raises(OutsideEditError):
        document.save()
    assert (document.has_outside_edit, document.path.read_text()) == (True, AWKWARD)
    document.save(overwrite=True)
    assert document.path.read_text() == AWKWARD.replace("0x10", "6")


def test_a_changed_image_is_followed(document, tmp_path):
    Image.new("RGB", (5, 5)).save(tmp_path / "art" / "dot.png")
    document.poll()
    assert len(document.get(("effects", "ash", "look", "texture")).pixels) == 5
    assert (document.is_modified, document.undo_label) == (False, None)
    (tmp_path / "art" / "dot.png").write_text("half saved")
    document.poll()
    document.set(("effects", "ash", "size"), 2)
    assert len(document.get(("effects", "ash", "look", "texture")).pixels) == 5


def test_unsaved_work_is_recovered_after_a_crash(document):
    crashed = SceneDocument.open(document.path)
    crashed.set((*EMBER, "size"), 6)
    crashed.poll()
    assert recovery.recoverable() == []  # it is still open
    text = crashed.text
    del crashed
    (kept,) = recovery.recoverable()
    again = SceneDocument.recover(kept)
    assert (again.text, again.path, again.is_modified) == (text, document.path, True)
    with pytest.raises(OSError, match="open in another editor"):
        SceneDocument.recover(kept)
    again.save()
    assert (list(kept.file.parent.iterdir()), again.path.read_text()) == ([], text)
    untitled = SceneDocument.new("smoke")
    untitled.set(("world", "seed"), 2)
    untitled.autosave()
    del untitled
    again = SceneDocument.recover(*recovery.recoverable())
    assert again.get(("world", "seed")) == 2
    again.close()
    assert recovery.recoverable() == []


def test_a_mesh_from_a_file_is_edited(document, tmp_path):
    (tmp_path / "ramp.obj").write_text("v 0 0 0\nv 9 0 0\nv 9 9 0\nf 1 2 3\n")
    file, mesh = tmp_path / "ramp.toml", ("entities", "ramp", "MeshDeflector")
    file.write_text('tuftfx = 1\n[entities.ramp]\nMeshDeflector = { file = "ramp.obj" }\n')
    ramp = SceneDocument.open(file)
    ramp.set((*mesh, "friction"), 0.5)
    ramp.reset((*mesh, "faces"))
    assert (ramp.get(mesh).friction, ramp.get(mesh).faces) == (0.5, None)
    assert 'file = "ramp.obj"' in ramp.text


def test_old_staged_files_go_unless_unsaved_work_names_them(document):
    files = [recovery.stage(f"{name}.png", b"") for name in ("stale", "needed", "reused")]
    for file in files:
        os.utime(file, (0, 0))
    recovery.Recovery(text=f'texture = "{files[1]}"').write()
    recovery.stage("reused.png", b"")
    recovery.prune_staged()
    assert [file.exists() for file in files] == [False, True, True]


@pytest.mark.parametrize("crisp", [False, True])
def test_every_child_effect_of_a_preset_has_a_name(crisp):
    for name, make in presets().items():
        names, emitter = child_names(name, crisp), make(crisp=crisp)
        assert list(names_by_child(emitter, [*names, "one too many"]).values()) == names


def test_a_presets_children_are_listed_by_what_they_are(document):
    new = SceneDocument.new("fire")
    assert {*new.get(("effects",))} == {"glow", "ember", "fire"}
    assert new.get(("effects", "glow", "look")).blend == "add"
    for path in ((), ("entities", "fire")):
        (dust,) = (each for each in outline_edits.additions(new, path) if each.label == "dust")
        outline_edits.add(new, path, dust)
    assert {"grit"} <= new.get(("effects",)).keys()


def test_what_is_added_in_3d_lies_on_the_ground(document):
    new = SceneDocument.new(dims=3)
    (grass,) = (each for each in outline_edits.additions(new, ()) if each.group == "Grass")
    added = outline_edits.add(new, (), grass)
    assert isinstance(new.get((*added, "GrassPatch", "roots")), fx.DiscShape)
    assert "-0" not in str(new.get((*added, "Transform", "position")))


def test_a_failed_save_leaves_the_file_and_the_work(document):
    document.set((*EMBER, "size"), 6)
    document.path.chmod(0o444)
    with pytest.raises(PermissionError):
        document.save()
    assert (document.path.read_text(), document.is_modified) == (AWKWARD, True)


def test_names_stay_text_in_toml_and_in_python(document, tmp_path):
    name = 'a\'"""\n]] = {x} \\ \x1b # é import os'
    outline_edits.rename(document, ("entities", "blast"), name)
    outline_edits.rename(document, ("entities", name, *PARTS[2:], 1), name)
    document.save()
    export.save_python(document, tmp_path / "made.py")
    (made,) = runpy.run_path(tmp_path / "made.py")["entities"][name]
    assert are_alike(made, fx.load_effect(document.path, name=name))
    assert made[1].name == name


def test_a_sheet_of_pixel_art_is_at_its_own_size(tmp_path):
    dot = fx.Effect(size=4, look=fx.Sprite("square", crisp=True))
    document = SceneDocument.new(fx.Emitter(dot, fx.Bursts((0, 1))))
    document.update(("scene",), {"size": (20, 10), "upscale": 4})
    document.set(("entities", "effect", "Transform", "position"), (10, 5))
    export.save_sheet(document, tmp_path / "sheet.png", seconds=0.5, fps=8)
    export.save_animation(document, tmp_path / "loop.gif", fps=4)
    with Image.open(tmp_path / "sheet.png") as sheet, Image.open(tmp_path / "loop.gif") as loop:
        assert (np.asarray(sheet).shape, np.asarray(sheet).min()) == ((8, 8, 4), 255)
        assert loop.size == (80, 40)
