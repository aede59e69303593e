"""What `tuftfx edit` says when it cannot start. These need no ImGui."""

import sys
import types

import pygame
import pytest

from tuftfx import cli
from tuftfx.editor import launch
from tuftfx.player import play


@pytest.mark.parametrize(
    ("lacking", "advice"),
    [("extra", "pip install"), ("display", "tuftfx render"), ("OpenGL", "graphics driver")],
)
def test_it_says_what_to_do_in_one_line(monkeypatch, capsys, lacking, advice):
    extra = None if lacking == "extra" else types.ModuleType("imgui_bundle")
    monkeypatch.setitem(sys.modules, "imgui_bundle", extra)
    monkeypatch.setitem(sys.modules, "tuftfx.editor.window", None)
    monkeypatch.setattr(launch, "has_display", lambda: lacking != "display")
    assert cli.main(["edit"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert advice in line


def test_the_gallery_leads_to_the_editor_or_says_why_not(monkeypatch):
    class Window:
        def __init__(self, *_):
            pass

    notices, errors = [], ["it needs its extra"]

    def edit():
        notices.append(gallery.notice)
        if errors:
            raise RuntimeError(errors.pop())

    pygame.display.init()
    gallery = play.Gallery()
    monkeypatch.setattr(play, "Gallery", lambda: gallery)
    monkeypatch.setattr(play, "PlayerWindow", Window)
    monkeypatch.setattr(
        pygame.event, "get", lambda: [pygame.event.Event(pygame.KEYDOWN, key=pygame.K_e)]
    )
    play.browse(edit)
    assert notices == ["", "it needs its extra"]
