from tuftfx.editing.document import SceneDocument


def test_a_file_is_picked_from_a_folder(open_editor, tmp_path):
    (tmp_path / "art ## 50%s").mkdir()
    for name in ("дым.png", "notes.txt"):
        (tmp_path / "art ## 50%s" / name).touch()
    ui, chosen = open_editor(SceneDocument.new()), []
    ui.editor.files.ask_to_open("Open an image", [".png"], chosen.append)
    ui.frames(2)
    ui.click("art ## 50%s", count=2)
    assert not ui.shows("notes.txt")
    ui.click("дым.png")
    ui.click("Open")
    assert chosen == [tmp_path / "art ## 50%s" / "дым.png"]
