"""An image is found beside its effect, whatever path its author's machine gave it."""

import os

import pytest
from support.effect_files import image_bytes, write

from tuftfx.formats import limits
from tuftfx.formats.images import find_image, image_or_soft
from tuftfx.formats.source_file import SourceFile


@pytest.fixture
def file(tmp_path):
    for name in ("fx/fire.png", "fx/fire.jpg", "fx/art/fire.png", "fx/v1.2.png", "top/smoke.png"):
        write(tmp_path / name, image_bytes())
    return SourceFile(tmp_path / "fx/effect.toy")


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("fire.jpg", "fx/fire.jpg"),
        (" FIRE.PNG ", "fx/fire.png"),
        ("fire.psd", "fx/fire.png"),
        ("fire", "fx/fire.png"),
        ("v1.2.tga", "fx/v1.2.png"),
        ("../top/smoke.png", "top/smoke.png"),
        ("../../elsewhere/fire.png", "fx/fire.png"),
        ("/home/me/game/fire.png", "fx/fire.png"),
        (r"C:\Users\me\Art\Fire.png", "fx/art/fire.png"),
        (r"C:\Users\me\Art\Fire.tga", "fx/art/fire.png"),
        ("/C:/Users/me/fire.png", "fx/fire.png"),
        ("C:fire.png", "fx/fire.png"),
        ("res://art/fire.png", "fx/art/fire.png"),
        ("smoke.png", None),
        ("art", None),
        ("", None),
        ("\0", None),
    ],
)
def test_what_a_name_leads_to(file, tmp_path, name, found):
    path = find_image(file, name)
    assert (path and path.resolve()) == (found and (tmp_path / found).resolve())


def test_other_folders_are_searched_only_if_they_are_given(file, tmp_path):
    assert find_image(file, str(tmp_path / "top/smoke.png")) is None
    assert find_image(file, "res://top/smoke.png", tmp_path) == tmp_path / "top/smoke.png"
    assert find_image(file, "fire.psd", any_suffix=False) is None


def test_a_missing_image_is_a_note_and_is_watched_for(file, tmp_path):
    assert image_or_soft(file, ("image",), "D:/lost.png").name == "soft"
    assert "image: the image 'D:/lost.png' was not found" in str(*file.session.notes)
    assert (file.problems, file.files[-1]) == ([], tmp_path / "fx/lost.png")


def test_an_image_that_is_damaged_or_past_a_limit_is_a_problem(file, tmp_path):
    write(tmp_path / "fx/bad.png", "words")
    os.truncate(write(tmp_path / "fx/huge.png", ""), limits.MAX_ASSET_BYTES + 1)
    causes = {"bad.png": "it is damaged", "huge.png": "the limit is", "a/" * 999: "characters long"}
    for name, cause in causes.items():
        image_or_soft(file, (), name)
        assert cause in file.problems[-1].message
