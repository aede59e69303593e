"""The preview goes to any moment exactly, and follows edits."""

import numpy as np
import pytest
from support.documents import write_awkward

import tuftfx as fx
from tuftfx.editing import timeline as timeline_module
from tuftfx.editing.document import SceneDocument
from tuftfx.editing.timeline import PreviewTimeline

EMITTER = ("entities", "effect", "Emitter")
PARTS = ("entities", "effect", "Composite", "emitters")


def digest_after(document, steps):
    document.save()
    world = fx.load_scene(document.path).world
    world.step(steps)
    return world.digest()


def one_shot(size=1, **fields):
    return fx.Emitter(fx.Effect(size=size, **fields), fx.Bursts((0, 1)), remove_when_finished=True)


@pytest.mark.parametrize("replay_seconds", [0, 99], ids=["slow scene", "quick scene"])
def test_every_paused_moment_is_the_one_that_running_there_gives(
    tmp_path, monkeypatch, replay_seconds
):
    monkeypatch.setattr(timeline_module, "_MAX_REPLAY_SECONDS", replay_seconds)
    document = SceneDocument.open(write_awkward(tmp_path))
    timeline = PreviewTimeline(document)
    for seconds in (0.013, 0.2, 0.21):
        timeline.update(seconds)
    document.set(("effects", "ember", "speed"), 50)
    timeline.update(0.05)
    assert timeline.scene.world.get(1, fx.Emitter).effect.speed == 50
    timeline.is_playing = False
    assert timeline.scene.world.digest() == digest_after(document, 28)
    for steps in (90, 31, 0, 100, 99):
        timeline.seek(steps / 60)
        assert timeline.scene.world.digest() == digest_after(document, steps)
    timeline.step(-1)
    document.set(("effects", "ember", "drag"), 2)
    assert timeline.scene.world.digest() == digest_after(document, 98)


@pytest.mark.parametrize(
    ("emitter", "length", "is_endless"),
    [
        (one_shot(life=(0.2, 0.5), on_death=fx.Child(fx.Effect(life=1))), 1.8, False),
        (fx.Emitter(fx.Effect(life=1), fx.Rate(9), duration=2, delay=1), 4.3, False),
        (fx.Emitter(fx.Effect(life=0.1), fx.Rate(9)), 4, True),
        (fx.Composite(one_shot(), duration=3, loop=True), 6, True),
    ],
)
def test_the_length_fits_the_effect(emitter, length, is_endless):
    timeline = PreviewTimeline(SceneDocument.new(emitter))
    assert (timeline.length, timeline.is_endless) == (length, is_endless)


def test_it_loops_or_pauses_at_the_end():
    timeline, counts = PreviewTimeline(SceneDocument.new(one_shot(life=0.3))), []
    for frame in range(9):
        timeline.loops = frame < 5
        timeline.update(0.2)
        counts.append(timeline.scene.world.stats.alive)
    assert counts == [1, 0, 0, 0, 1, 0, 0, 0, 0]
    assert (timeline.is_playing, timeline.time) == (False, pytest.approx(0.6))


def test_mute_and_solo_change_the_preview_alone():
    parent = one_shot(2, on_birth=fx.Child(fx.Effect(size=3)))
    document = SceneDocument.new(fx.Composite(one_shot(1), parent))
    timeline, child = PreviewTimeline(document), (*PARTS, 1, "effect", "on_birth", 0)
    timeline.step(2)

    def seen():
        particles = timeline.scene.world.particles()
        return sorted(particles.size[particles.color[:, 3] > 0])

    for change, path, sizes in [
        (document.set_muted, child, [1, 2]),
        (document.set_muted, (*PARTS, 1), [1]),
        (document.set_muted, PARTS[:2], []),
        (document.set_soloed, (*PARTS, 1), [2, 3]),
        (document.set_soloed, child, [3]),
    ]:
        change(path, True)
        assert (seen(), document.is_modified) == (sizes, False)
        document.undo()
    assert seen() == [1, 2, 3]


def test_a_dragged_emitter_leaves_a_trail_and_the_document_as_it_was():
    document = SceneDocument.new(fx.Emitter(fx.Effect(life=9), fx.PerDistance(0.1)))
    timeline = PreviewTimeline(document)
    for x in (0, 100, 200):
        timeline.drag_emitter(None, (x, 7))
        timeline.update(0.1)
    positions = timeline.scene.world.particles().position
    np.testing.assert_allclose(
        np.diff(positions, axis=0), [[10, 0]] * (len(positions) - 1), atol=0.01
    )
    assert len(positions) >= 19
    timeline.stop_dragging()
    assert timeline.scene.world.get(1, fx.Transform).position == (480, 300)
    assert not document.is_modified


def test_a_dragged_one_off_effect_fires_again():
    timeline = PreviewTimeline(SceneDocument.new(one_shot(life=0.1)))
    for _ in range(6):
        timeline.drag_emitter("effect", (1, 2))
        timeline.update(0.2)
    assert timeline.scene.world.stats.born == 6
