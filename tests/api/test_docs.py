"""The manual's examples run, its links lead somewhere, and its names exist."""

import re
import shlex
import shutil
import subprocess
import sys
import textwrap

import pytest
from support import ROOT
from support.esper_versions import IS_ESPER_2

import tuftfx as fx
from tuftfx import cli

PAGES = {page.name: page for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}

CLICK_THEN_QUIT = """
import runpy, sys, pygame
frames, flip = [], pygame.display.flip
def count_and_flip():
    flip()
    frames.append(pygame.surfarray.array3d(pygame.display.get_surface()))
    if len(frames) == 40:
        pygame.event.post(pygame.event.Event(pygame.MOUSEBUTTONDOWN, pos=(100, 100), button=1))
    if len(frames) == 43:
        assert frames[39][290:350, 300:390, 0].max() > 200 > frames[39][:200, :200].max()
        assert frames[42][:200, :200].max() > 200
        print("fire and sparks")
        pygame.event.post(pygame.event.Event(pygame.QUIT))
pygame.display.flip = count_and_flip
sys.argv = ["fire.py"]
runpy.run_path("examples/fire.py")
"""


def run(program):
    command = [sys.executable, "-W", "error", "-c", program]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def examples_in(name):
    return "\n".join(re.findall(r"```python\n(.*?)```", PAGES[name].read_text("utf-8"), re.DOTALL))


@pytest.mark.parametrize("name", sorted(filter(examples_in, PAGES)))
def test_a_pages_examples_run_in_order(name, request):
    if "tuftfx.gl" in examples_in(name):
        request.getfixturevalue("gl")
    if IS_ESPER_2 and "esper.create_entity" in examples_in(name):
        pytest.skip("the page is written for esper 3")
    run(examples_in(name))


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links_and_names_exist(name):
    text = PAGES[name].read_text("utf-8")
    assert all((PAGES[name].parent / link).exists() for link in re.findall(r"\]\(([^)#]+)", text))
    assert set(re.findall(r"\bfx\.([A-Za-z]\w+)", text)) <= {*fx.__all__, "gl", "presets"}
    for kind, field in re.findall(r"`([A-Z][a-z]\w+)\.([a-z_]+)`", text):
        owner = getattr(fx, kind)
        assert hasattr(owner, field) or field in owner.__dataclass_fields__, f"{kind}.{field}"
    assert not re.search(r"\|\s*\|\s*$", text, re.MULTILINE), "a table has an empty cell"


def test_the_example_shows_fire_and_sparks_on_a_click():
    assert "fire and sparks" in run(CLICK_THEN_QUIT)


def test_the_render_commands_run_as_written(tmp_path, monkeypatch):
    commands = re.findall(r"^tuftfx (render .*)", PAGES["player.md"].read_text("utf-8"), re.M)
    shutil.copy(ROOT / "examples" / "flame.pex", tmp_path / "blast.pex")
    monkeypatch.chdir(tmp_path)
    assert len(commands) >= 4
    for words in map(shlex.split, commands):
        assert cli.main(words) == 0
        assert (tmp_path / words[words.index("-o") + 1]).exists()


SOURCE = [
    path
    for folder in ("components", "systems", "engine", "scenes", "tests")
    for path in (ROOT / folder, *(ROOT / folder).rglob("*"))
]


def test_the_recipes_samples_are_in_the_source():
    samples = re.findall(r"(?s)```py\n(.*?) *```", PAGES["architecture.md"].read_text("utf-8"))
    source = "".join(path.read_text("utf-8") for path in SOURCE if path.suffix == ".py")
    assert len(samples) == 6
    assert [each for each in samples if textwrap.dedent(each).strip() not in source] == []


@pytest.mark.parametrize("name", ["architecture.md", "gpu.md"])
def test_the_files_and_folders_that_are_named_exist(name):
    named = re.findall(r"`([\w/]+(?:\.py|\.frag|/))`", PAGES[name].read_text("utf-8"))
    assert len(named) > 10
    assert [each for each in named if not any(path.match(each) for path in SOURCE)] == []
