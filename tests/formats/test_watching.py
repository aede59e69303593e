"""`load_effect(watch=True)`: each save reaches a running world."""

import copy
import pickle
import threading
import time
import types
from pathlib import Path

import pytest
from PIL import Image

import tuftfx as fx
from tuftfx.formats.io import watched_files


def dots(size, generator=None, **fields):
    return fx.Emitter(fx.Effect(size=size, life=0.05), generator or fx.Rate(60), **fields)


def shot(size):
    return dots(size, fx.Bursts((0, 1)))


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Saves an effect or some text, lets half a second of real time pass, and gives the path."""
    clock, path = types.SimpleNamespace(now=0), tmp_path / "effect.toml"
    monkeypatch.setattr(watched_files, "time", types.SimpleNamespace(monotonic=lambda: clock.now))

    def save(content=None):
        if isinstance(content, str):
            path.write_text(content)
        elif content is not None:
            fx.save_effect(content, path)
        clock.now += 0.5
        return path

    return save


def sizes(world):
    world.step(6)
    return sorted(set(world.particles().size.tolist()))


def burst_sizes(world, effect, *count):
    world.clear()
    world.burst(effect, *count)
    return sorted(world.particles().size.tolist())


@pytest.mark.parametrize("first", [dots(1), fx.Composite(dots(1))], ids=["emitter", "composite"])
def test_each_save_reaches_an_entity_whatever_the_file_becomes(save, first):
    world, threads = fx.World(), threading.active_count()
    entity = world.add(effect := fx.load_effect(save(first), watch=True))
    for content, expected in [
        (dots(2), [2]),
        (fx.Composite(dots(2), dots(3)), [2, 3]),
        (fx.Composite(dots(4), dots(3), dots(5)), [3, 4, 5]),
        (dots(6), [6]),
        (fx.Composite(dots(7), dots(8)), [7, 8]),
    ]:
        save(content)
        assert sizes(world) == expected
        assert len(world.particles(effect).size) == world.stats.alive
        assert world.get(entity, type(first)) is effect
    effect.enabled = False
    assert sizes(world) == []
    effect.restart()
    assert sizes(world) == [7, 8]
    world.remove(entity)
    assert (sizes(world), threading.active_count()) == ([], threads)


def test_what_the_game_set_stays(save):
    world, effect = fx.World(), fx.load_effect(save(dots(1)), watch=True)
    world.add(effect)
    rate = effect.generators[0]
    effect.enabled, rate.per_second, effect.effect = False, 120, effect.effect.replace(color="red")
    save(dots(2, fx.Rate(10), duration=5, loop=True))
    assert sizes(world) == []
    assert (effect.generators[0], rate.per_second, effect.loop) == (rate, 120, True)
    assert (effect.effect.size, effect.effect.color) == (2, (255, 0, 0, 255))
    save(fx.Composite(dots(3), dots(4)))
    assert sizes(world) == []


def test_bursts_and_copies_follow(save):
    world, effect = fx.World(), fx.load_effect(save(shot(1)), watch=True)
    copies = [effect.replace(), copy.deepcopy(effect), effect.scaled(10)]
    pickled = pickle.loads(pickle.dumps(effect))
    for content, expected in [(shot(2), [2]), (fx.Composite(shot(3), shot(4)), [3, 4])]:
        save(content)
        found = [burst_sizes(world, each) for each in (effect, *copies, pickled)]
        assert found == [expected, expected, expected, [10 * each for each in expected], [1]]


def test_an_entity_that_is_added_late_starts_with_the_latest_and_finishes_once(save):
    world, effect = fx.World(), fx.load_effect(save(shot(1)), watch=True)
    effect.remove_when_finished = True
    save(fx.Composite(shot(2), shot(3)))
    entity = world.add(effect)
    world.step()
    assert world.particles().size.tolist() == [2, 3]
    world.step(9)
    assert ([e.kind for e in world.events()].count("finished"), entity in world) == (1, False)


def test_a_save_that_no_burst_can_play_warns_once(save):
    world, effect = fx.World(), fx.load_effect(save(shot(1)), watch=True)
    save(fx.Composite(shot(2), dots(3)))
    with pytest.warns(UserWarning, match="effect.toml.*last good"):
        assert burst_sizes(world, effect) == [1]
    assert burst_sizes(world, effect) == [1]
    with pytest.raises(TypeError, match="colour"):
        world.burst(effect, colour="red")


@pytest.mark.parametrize("fault", ["broken", "half", "empty", "missing", "3D"])
def test_a_bad_save_warns_once_and_the_last_good_effect_runs_on(save, fault):
    world, path = fx.World(), save(dots(1))
    world.add(fx.load_effect(path, watch=True))
    faults = {"broken": "x", "half": path.read_text()[:-9], "empty": "", "missing": None}
    save(faults.get(fault, dots(2, offset=(1, 2, 3))))
    if fault == "missing":
        path.unlink()
    with pytest.warns(UserWarning, match="last good effect") as warnings:
        assert [(sizes(world), save())[0] for _ in range(3)] == [[1]] * 3
    assert len(warnings) == 1
    save(dots(3))
    assert sizes(world) == [3]


def test_a_saved_image_reaches_the_game(save, tmp_path):
    Image.new("RGB", (2, 2)).save(image := tmp_path / "dot.png")
    path = save(fx.Effect(look=fx.Sprite(image)))
    (world := fx.World()).add(effect := fx.load_effect(path, watch=True))
    Image.new("RGB", (9, 9)).save(image)
    save()
    world.step()
    assert len(effect.effect.look.texture.pixels) == 9


def test_a_rollback_does_not_bring_back_the_old_effect(save):
    (world := fx.World()).add(fx.load_effect(save(dots(1)), watch=True))
    before = world.snapshot()
    save(fx.Composite(dots(2), dots(3)))
    assert sizes(world) == [2, 3]
    world.restore(before)
    assert sizes(world) == [2, 3]


def test_one_look_at_the_file_serves_many_frames_and_loads(save, monkeypatch):
    world, path, looks, stat = fx.World(), save(dots(1)), [], Path.stat
    for _ in range(5):
        world.add(fx.load_effect(path, watch=True))
    save()
    monkeypatch.setattr(Path, "stat", lambda path, **k: looks.append(path) or stat(path, **k))
    for _ in range(20):
        world.update(1 / 60)
    assert looks == [path]


def test_a_save_is_noticed_by_the_real_clock(tmp_path, monkeypatch):
    monkeypatch.setattr(watched_files, "POLL_SECONDS", 0.01)
    world, path = fx.World(), tmp_path / "effect.toml"
    fx.save_effect(dots(1), path)
    world.add(fx.load_effect(path, watch=True))
    fx.save_effect(dots(2), path)  # of the same length, and within the same second
    deadline = time.monotonic() + 60
    while sizes(world) != [2]:
        assert time.monotonic() < deadline
        time.sleep(0.01)
