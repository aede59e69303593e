"""Starting, opening, saving and exporting, and what the editor asks so that no work is lost."""

import runpy
import shutil
import time

import pygame
import pytest
from PIL import Image
from support import ROOT

import tuftfx as fx
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.recovery import recoverable

SIZE = ("entities", "effect", "Emitter", "effect", "size")
CTRL = pygame.KMOD_LCTRL


def saved_size(path):
    return fx.load_effect(path).effect.size


@pytest.fixture
def file(tmp_path):
    SceneDocument.new().save_as(path := tmp_path / "dots.toml")
    return path


@pytest.fixture
def edited(open_editor, file):
    ui = open_editor(SceneDocument.open(file))
    ui.document.set(SIZE, 33)
    return ui


def test_the_start_screen_has_a_live_picture_of_every_preset(open_editor, monkeypatch):
    monkeypatch.setattr("tuftfx.editor.start_screen._PICTURE_SECONDS", 999)  # on any machine
    ui = open_editor()
    ui.click("Pixel art")
    unseen = {name.replace("_", " ").capitalize() for name in fx.presets.__all__}
    for _ in range(20):
        ui.frames(3, seconds=0.05)
        picture = ui.screenshot()
        for label in list(unseen):
            card = picture.subsurface(ui.find(label).inflate(-20, -56).move(0, -13))
            if pygame.surfarray.array3d(card).max() > 120:
                unseen.remove(label)
        if not unseen:
            break
    assert not unseen
    ui.click("Fire")
    assert (ui.document.title, ui.document.get(("scene", "upscale"))) == ("fire.toml", 3)


def test_a_file_is_picked_from_a_folder(open_editor, file, tmp_path):
    (folder := tmp_path / "art ## 50%s").mkdir()
    shutil.copy(file, folder / "дым.toml")
    (folder / "notes.txt").touch()
    (folder / "broken.toml").write_text("tuftfx = 1\nsize = ")
    ui = open_editor(SceneDocument.new())
    ui.key(pygame.K_o, CTRL)
    ui.click("art ## 50%s", count=2)
    assert not ui.shows("notes.txt")
    ui.click("broken.toml", "Open")
    assert ui.shows("broken.toml:2")
    ui.click("OK", "File", "Open...")
    ui.type(f"{folder}/дым.toml")
    assert ui.document.path == folder / "дым.toml"
    ui = open_editor()
    ui.click("дым.toml")
    assert ui.document.path == folder / "дым.toml"


@pytest.mark.parametrize(
    ("answer", "size", "has_quit"),
    [("Save", 33, True), ("Don't save", 18, True), ("Cancel", 18, False)],
)
def test_it_asks_before_quitting_with_changes(edited, file, answer, size, has_quit):
    edited.send(pygame.QUIT)
    edited.frames(2)
    assert not edited.editor.has_quit
    edited.click(answer)
    assert (saved_size(file), edited.editor.has_quit) == (size, has_quit)


def test_cancelling_the_name_of_an_untitled_file_does_not_quit(open_editor):
    ui = open_editor(SceneDocument.new())
    ui.document.set(SIZE, 33)
    ui.key(pygame.K_q, CTRL)
    ui.click("Save", "Cancel")
    assert not ui.editor.has_quit
    assert ui.document.is_modified


def test_an_imported_file_shows_its_notes_and_is_never_overwritten(edited, file, tmp_path):
    source = (ROOT / "examples" / "flame.pex").read_text("utf-8")
    text = source.replace("<emitterType", '<texture name="lost.png"/><emitterType')
    (imported := tmp_path / "flame.pex").write_text(text, "utf-8")
    edited.drop(imported)
    edited.click("Save")
    assert saved_size(file) == 33
    assert edited.shows("lost.png")
    edited.key(pygame.K_s, CTRL)
    edited.type("flame.pex")
    assert imported.read_text("utf-8") == text
    assert fx.load_effect(tmp_path / "flame.pex.toml").generators


def test_it_asks_before_overwriting_an_outside_edit_or_another_file(edited, file, tmp_path):
    file.write_text(theirs := file.read_text() + "# theirs\n")
    (other := tmp_path / "other.toml").write_text("# mine")
    edited.key(pygame.K_s, CTRL)
    edited.click("Cancel")
    assert file.read_text() == theirs
    edited.click("Save (Ctrl+S)", "Overwrite")
    assert saved_size(file) == 33
    edited.click("File", "Save as...")
    edited.type("other")
    assert other.read_text() == "# mine"
    edited.click("Replace")
    assert saved_size(other) == 33


def test_a_save_that_fails_says_why_and_keeps_the_work(edited):
    edited.click("File", "Save as...")
    edited.type("missing/dots")
    assert edited.shows("missing")
    assert edited.editor.files.is_open
    assert edited.document.is_modified


def test_work_is_saved_nearby_when_its_folder_has_gone(edited, tmp_path):
    (folder := tmp_path / "outer" / "inner").mkdir(parents=True)
    edited.document.save_as(folder / "dots.toml")
    shutil.rmtree(folder)
    edited.key(pygame.K_s, CTRL)
    edited.click("Save as...", "Save")
    assert saved_size(folder.parent / "dots.toml") == 33


def test_a_read_only_file_is_named_in_plain_words(edited, file):
    file.chmod(0o444)
    edited.key(pygame.K_s, CTRL)
    edited.frames(2)
    assert edited.shows(f"{file}: The file is read-only")


@pytest.mark.parametrize("names_the_file", [True, False])
def test_work_is_offered_after_a_crash(open_editor, file, names_the_file):
    crashed = SceneDocument.open(file)
    crashed.set(SIZE, 33)
    crashed.autosave()
    del crashed
    ui = open_editor(SceneDocument.open(file) if names_the_file else None)
    ui.click("Recover")
    ui.key(pygame.K_s, CTRL)
    assert (saved_size(file), recoverable()) == (33, [])


def test_a_sheet_leaves_out_the_pause_after_a_burst(open_editor):
    ui = open_editor(SceneDocument.new(fx.Emitter(fx.Effect(life=0.5), fx.Bursts((0, 1)))))
    ui.click("File", "Export", "Sprite sheet...")
    assert ui.shows("15 frames")
    ui.click("Cancel", "File", "Export", "GIF or WebP...")
    assert ui.shows("24 frames")


def test_each_export_writes_its_file(edited, tmp_path):
    edited.document.set(("scene", "size"), (48, 48))
    edited.document.set(("entities", "effect", "Transform", "position"), (24, 24))
    edited.timeline.length = 0.2
    edited.click("File", "Export", "Python...", "Save")
    assert runpy.run_path(tmp_path / "dots.py")["entities"]["effect"][1].effect.size == 33
    for item in ("GIF or WebP...", "Sprite sheet..."):
        edited.click("File", "Export", item, "Export...", "Save")
        deadline = time.monotonic() + 120
        while not edited.shows("Wrote") or edited.shows("Rendering"):
            assert time.monotonic() < deadline
            time.sleep(0.02)
            edited.frames()
    with Image.open(tmp_path / "dots.gif") as gif, Image.open(tmp_path / "dots.png") as sheet:
        assert (gif.n_frames, gif.size, sheet.mode) == (6, (48, 48), "RGBA")
