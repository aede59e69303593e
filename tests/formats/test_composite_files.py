"""Composites in files, and in the player."""

import pygame
import pytest
from support import FOREVER, SurfacePainter, lit, world_with

import tuftfx as fx
from tuftfx.editing.python_text import as_python
from tuftfx.formats.check import problems_in
from tuftfx.player.tuning import Tuning

BY_HAND = """tuftfx = 1

[[entities.blast.Composite.emitters]]
name = "flash"
effect = { life = 0.1, size = 40 }
generators = { Bursts = [[0, 1]] }

[[entities.blast.Composite.emitters]]
name = "smoke"
preset = "smoke"
delay = 0.2
duration = 0.5
offset = [0, -10]
"""


@pytest.fixture
def blast(tmp_path):
    (path := tmp_path / "blast.toml").write_text(BY_HAND)
    return path


def test_a_composite_saves_as_an_array_of_tables_and_loads_the_same(blast, tmp_path):
    composite = fx.load_effect(blast)
    assert (composite["smoke"].delay, composite["flash"].effect.size) == (0.2, 40)
    composite.duration, composite.loop = 1, True
    composite["flash"].shape = fx.ImageShape(pygame.Surface((2, 2)), chunk=2)
    fx.save_effect(composite, tmp_path / "copy.toml")
    text = (tmp_path / "copy.toml").read_text()
    assert '[[entities.copy.Composite.emitters]]\nname = "flash"\neffect = "flash"\n' in text
    worlds = world_with(composite), world_with(fx.load_effect(tmp_path / "copy.toml"))
    for world in worlds:
        world.step(65)
    assert worlds[0].digest() == worlds[1].digest()


def test_a_scene_keeps_a_composite_shared_and_an_empty_one(blast, tmp_path):
    world = world_with(composite := fx.load_effect(blast))
    world.add(composite)
    world.add(fx.Composite())
    fx.save_scene(world, tmp_path / "scene.toml")
    loaded = fx.load_scene(tmp_path / "scene.toml").world
    assert loaded.get(1, fx.Composite) is loaded.get(2, fx.Composite)
    assert [len(loaded.get(entity, fx.Composite)) for entity in (1, 3)] == [2, 0]


@pytest.mark.parametrize(
    "line",
    [
        'Composite = { file = "blast.toml", scaled = 2 }',
        'Emitter = { file = "blast.toml", scaled = 2 }',
        'Composite = [{ file = "blast.toml", scaled = 2 }]',
    ],
)
def test_a_scene_names_a_composites_file(blast, line):
    path = blast.with_name("scene.toml")
    path.write_text(f"tuftfx = 1\n[entities.a]\n{line}\n[entities.b]\n{line}\n")
    world = fx.load_scene(path).world
    a, b = (world.get(entity, fx.Composite)["smoke"] for entity in (1, 2))
    assert a.offset == (0, -20)
    assert a is not b


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("delay = 0.2", "delay = -1", 11, "must be from 0"),
        ("effect = { life", "efect = { life", 5, "did you mean 'effect'"),
        ("generators = { Bursts = [[0, 1]] }", "", 3, "part 'flash' emits nothing"),
    ],
)
def test_a_mistake_in_a_part_is_reported_at_its_line(blast, old, new, line, message):
    blast.write_text(BY_HAND.replace(old, new))
    (problem,) = problems_in(blast)
    assert problem.line == line
    assert message in str(problem)


def test_one_effect_cannot_come_from_a_composite(blast):
    path = blast.with_name("scene.toml")
    path.write_text('tuftfx = 1\neffects.a = { file = "blast.toml" }\n')
    with pytest.raises(ValueError, match="is a Composite of several emitters"):
        fx.load_effect(path)


def test_the_panel_tunes_a_part_and_saves_the_whole(blast, tmp_path):
    tuning = Tuning(scene := fx.load_scene(blast))
    assert "delay" in [row.label for row in tuning.rows("blast: smoke")]
    tuning.set("blast: flash", ("effect", "size"), 7)
    scene.world.step()
    assert scene.world.particles().size.tolist() == [7]
    tuning.save("blast: smoke", tmp_path / "tuned.toml")
    tuned = fx.load_effect(tmp_path / "tuned.toml")
    assert tuned["flash"].effect.size == 7
    assert eval(as_python(fx.Composite(tuned[0])), {"fx": fx})["flash"].effect == tuned[0].effect


def test_the_debug_overlay_shows_each_part_at_its_offset():
    part = fx.Emitter(FOREVER, fx.Rate(1), shape=fx.RectangleShape((60, 20)), offset=(10, 0))
    world = world_with(fx.Transform((40, 40)), fx.Composite(part))
    assert lit(SurfacePainter()(world, debug=True)) == pytest.approx((20, 30, 60, 20), abs=1)
    part.offset = (20, 5)
    assert lit(SurfacePainter()(world, debug=True)) == pytest.approx((30, 35, 60, 20), abs=1)
