"""Meshes from .obj files, as modelling programs write them."""

import pytest
from support.effect_files import write

import tuftfx as fx

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"


def mesh_of(folder, text):
    write(folder / "a.obj", text)
    scene = 'tuftfx = 1\nworld.dims = 3\neffects.a.look.Object = [{ file = "a.obj" }]'
    return fx.load_scene(write(folder / "a.toml", scene)).effects["a"].look.members[0]


@pytest.mark.parametrize(
    "text",
    [
        SQUARE + "f 1 2 3 \\\n 4\n",
        SQUARE + "f \\\n1 2\\ \n3 4",
        (SQUARE.replace("v 1 1", "v 1 \\\n1") + "f 1 2 3 \\\n 4\n").replace("\n", "\r\n"),
        "# from C:\\models\\\n" + SQUARE.replace("\n", " # in D:\\\n") + "f 1 2 3 4",
    ],
)
def test_a_backslash_continues_a_line_but_not_a_comment(tmp_path, text):
    assert mesh_of(tmp_path, text) == mesh_of(tmp_path, SQUARE + "f 1 2 3 4")


def test_an_error_after_a_continued_line_has_its_own_line_number(tmp_path):
    with pytest.raises(ValueError, match=r"a\.obj:7: a face is"):
        mesh_of(tmp_path, SQUARE + "f 1 2 \\\n3\nf 1 2 \\ 3")


@pytest.mark.parametrize(
    "colors",
    [("255 128 0", "64 64 64", "0 1 204"), ("1.02 0.502 0", "0.251 0.251 0.251", "0 0.004 0.8")],
)
def test_vertex_colours_run_to_one_or_to_255(tmp_path, colors):
    text = "v 0 0 0 {}\nv 1 0 0 {}\nv 0 1 0 {}\nf 1 2 3".format(*colors)
    read = [tuple(color[:3]) for color in mesh_of(tmp_path, text).colors]
    assert read == [(255, 128, 0), (64, 64, 64), (0, 1, 204)]
