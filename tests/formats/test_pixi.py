"""pixi's .json files. The known answers follow from the source of @pixi/particle-emitter 5."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import close, world_with
from support.effect_files import PLAIN, pex, write
from support.mutated_files import mutations, runs_or_is_refused

import tuftfx as fx
from tuftfx import cli

ONE = {"lifetime": {"min": 2, "max": 2}, "frequency": 0.1, "emitterLifetime": 0.15}
MANY = {"particlesPerWave": 1000}
IMAGE = np.full((5, 10), 255)


def ends(start, end, **more):
    return {"start": start, "end": end} | more


def span(low, high):
    return {"min": low, "max": high}


def listed(keys, **more):
    return {"list": [{"time": time, "value": value} for time, value in keys.items()]} | more


def behaviors(**configs):
    return {"behaviors": [{"type": kind, "config": config} for kind, config in configs.items()]}


OLD = ONE | {
    "alpha": ends(1, 0),
    "scale": ends(1, 3, minimumScaleMultiplier=0.5),
    "color": ends("#ff0000", "0000ff"),
    "speed": ends(100, 50),
    "startRotation": span(80, 100),
    "rotationSpeed": span(0, 20),
    "blendMode": "add",
    "addAtBack": True,
    "pos": {"x": 1, "y": 2},
    "spawnType": "ring",
    "spawnCircle": {"x": 3, "y": 4, "r": 9, "minR": 5},
}
NEW = {key: OLD[key] for key in (*ONE, "addAtBack", "pos")} | behaviors(
    alpha={"alpha": listed({0: 1, 1: 0})},
    scale={"scale": listed({0: 1, 1: 3}), "minMult": 0.5},
    color={"color": listed({0: "ff0000", 1: "0x0000FF"})},
    moveSpeed={"speed": listed({0: 100, 1: 50})},
    rotation={"minStart": 80, "maxStart": 100, "minSpeed": 0, "maxSpeed": 20, "accel": 0},
    blendMode={"blendMode": "ADD"},
    textureRandom={"textures": []},
    spawnShape={
        "type": "torus",
        "data": {"x": 3, "y": 4, "radius": 9, "innerRadius": 5, "affectRotation": True},
    },
)


@pytest.fixture
def load(tmp_path):
    def effect(config, **options):
        text = config if isinstance(config, str) else json.dumps(ONE | config)
        return fx.load_effect(write(tmp_path / "a.json", text), **options)

    return effect


@pytest.fixture
def after(load):
    def particles(seconds, config):
        world = world_with(load(config, texture=IMAGE))
        world.step(round(seconds * 60))
        return world.particles()

    return particles


def test_both_layouts_give_the_same_effect_which_saves(load, tmp_path):
    old, new = load(OLD), load(NEW)
    assert repr(old) == repr(new)
    assert (new.offset, new.effect.order) == ((4, 6), "reverse")
    assert new.effect.look == fx.Sprite(blend="add")
    fx.save_effect(new, tmp_path / "a.toml")
    assert repr(fx.load_effect(tmp_path / "a.toml")) == repr(new)


def test_values_over_life_and_a_scale_of_the_images_width(after):
    config = {key: OLD[key] for key in ("alpha", "color", "speed")} | {"scale": ends(1, 3)}
    now = after(1, config | {"startRotation": span(90, 90), "rotationSpeed": span(20, 20)})
    close([*now.position[0], *now.size, *now.rotation], [0, 87.5, 20, 110], 1e-3)
    close(now.color, [(127.5, 0, 127.5, 127.5)], 1)


@pytest.mark.parametrize(
    ("config", "scale"),
    [
        ({"scale": listed({0: 0, 0.25: 4, 1: 1})}, 3),
        ({"scale": listed({0: 0, 0.25: 4, 1: 1}, isStepped=True)}, 4),
        ({"scale": listed({0: 0, 1: 4}, isStepped=True)}, 2),
        ({"scale": ends(0, 4), "ease": [{"s": 0, "cp": 0, "e": 1}]}, 1),
        ({"scale": listed({0: 0, 1: 4}, ease=[{"s": 0, "cp": 2, "e": 1}])}, 5),
    ],
)
def test_lists_steps_and_easing(after, config, scale):
    close(after(1, config).size, [10 * scale], 0.1)


@pytest.mark.parametrize(("lifetime", "waves"), [(0.31, 3), (0.3, 2), (0.5, 5), (0, 10), (-1, 10)])
def test_the_number_of_waves(after, lifetime, waves):
    assert len(after(0.95, {"emitterLifetime": lifetime})) == waves
    assert len(after(0.95, {"emitterLifetime": lifetime, "particlesPerWave": 3})) == 3 * waves


def test_chance_and_capacity(after):
    endless = {"emitterLifetime": -1, "frequency": 0.001}
    close(len(after(1, endless | {"spawnChance": 0.25})), 250, 40)
    assert len(after(1, endless | {"maxParticles": 7})) == 7


def test_an_acceleration_gives_an_exact_arc_and_rules_out_a_change_of_speed(after, load):
    config = {"speed": ends(100, 0), "acceleration": {"x": 0, "y": 600}}
    close(after(1, config).position, [(100, 300)], 0.01)
    assert load(config).effect.look.face_velocity
    assert not load(config | {"noRotation": True}).effect.look.face_velocity
    close(np.linalg.norm(after(1, config | {"maxSpeed": 120}).velocity), 120, 0.01)
    falls = {"minStart": 0, "maxStart": 0, "accel": config["acceleration"]}
    now = after(1, behaviors(moveAcceleration=falls, rotationStatic=span(30, 30)))
    close([*now.position[0], *now.rotation], [0, 300, 30], 0.01)


def test_a_particle_that_has_stopped_stays(after):
    close(after(1.5, {"speed": ends(100, -100)}).position, [(50, 0)], 1e-3)
    close(after(1.5, {"speed": ends(0, 100)}).position, [(0, 0)])


def test_rotation_can_be_fixed_and_can_accelerate(after):
    config = {"startRotation": span(30, 30), "speed": ends(-1, -1), "rotationAcceleration": 20}
    close(after(1, config).rotation % 360, [40], 1e-3)
    close(after(1, config | {"noRotation": True}).rotation, [10], 1e-3)


def test_a_ring_is_uniform_by_radius_and_aims_outward(after):
    ring = {"spawnType": "ring", "spawnCircle": {"r": 100, "minR": 0}, "speed": ends(10, 10)}
    now = after(0.1, ring | MANY)
    radii = np.linalg.norm(now.position, axis=1)
    close(radii.mean(), 50 + 1, 3)
    close(now.velocity, 10 * now.position / radii[:, None], 1e-3)


def test_a_rectangle_starts_at_its_corner_and_chains_are_not_joined(after):
    rect = {"spawnType": "rect", "spawnRect": {"x": 1, "y": 2, "w": 10, "h": 20}}
    places = after(0.1, rect | MANY).position
    close([places.min(axis=0), places.max(axis=0)], [(1, 2), (11, 22)], 0.2)
    chains = [[{"x": x, "y": 0}, {"x": x, "y": length}] for x, length in ((0, 30), (8, 10))]
    x = after(0.1, {"spawnType": "polygonalChain", "spawnPolygon": chains} | MANY).position[:, 0]
    assert set(x) == {0, 8}
    close(x.mean(), 2, 0.4)


@pytest.mark.parametrize("distance", [0, 5])
def test_a_burst_spaces_each_wave(after, distance):
    fan = {"start": 90, "spacing": 90, "distance": distance}
    config = behaviors(spawnBurst=fan, moveSpeedStatic=span(10, 10)) | {"particlesPerWave": 3}
    close(after(1, config).position / (10 + distance), [(0, 1), (-1, 0), (0, -1)], 1e-3)


@pytest.mark.parametrize("seconds", [0.25, 1, 1.75])
def test_a_path_is_followed_along_the_rotation(after, seconds):
    config = {"speed": ends(60, 60), "startRotation": span(90, 90)}
    now = after(seconds, config | {"extraData": {"path": "sin(x/10) * max(2, pow(2, 2)) * PI"}})
    close(now.position, [(-4 * np.pi * np.sin(6 * seconds), 60 * seconds)], 0.3)
    close(now.rotation, [90], 0.01)


def test_a_list_of_textures_is_picked_from_or_animated(load, tmp_path):
    images = [IMAGE, IMAGE[:, :4]]
    effect = load({"scale": ends(2, 2)}, texture=images).effect
    assert (effect.size, effect.look) == (
        2,
        fx.Sprite(images, native_size=True, start_frame=(0, 1)),
    )
    look = load(behaviors(animatedSingle={"anim": {"framerate": 20}}), texture=images).effect.look
    assert (look.playback, look.frame_time) == ("once", 0.05)
    in_order = load({"orderedArt": True}, texture=images).effect.look.start_frame
    assert in_order == fx.driven("shot", fx.choice(0, 1))
    with pytest.raises(ValueError, match="takes one image, and not a list"):
        fx.load_effect(write(tmp_path / "a.pex", pex(PLAIN)), texture=images)


@pytest.fixture
def sheet(tmp_path):
    """Its frame "a" is plain. "b" is the same two pixels, stored turned and trimmed."""
    (tmp_path / "art").mkdir()
    red, blue = (255, 0, 0, 255), (0, 0, 255, 255)
    pixels = np.array([[red, blue, red], [red, red, blue]], np.uint8)
    Image.fromarray(pixels).save(tmp_path / "art/sheet.png")
    a = {"frame": {"x": 0, "y": 0, "w": 2, "h": 1}}
    b = {"frame": a["frame"] | {"x": 2}, "rotated": True, "trimmed": True}
    b |= {"spriteSourceSize": {"x": 0, "y": 1}, "sourceSize": {"w": 2, "h": 2}}
    text = json.dumps({"frames": {"a": a, "b": b}, "meta": {"image": "sheet.png"}})
    return write(tmp_path / "art/sheet.json", text)


ANIMATED = behaviors(
    animatedRandom={
        "anims": [
            {"framerate": -1, "textures": [{"texture": "a", "count": 2}, "b"]},
            {"framerate": 5, "loop": True, "textures": ["b", "art/sheet.png"]},
        ]
    },
    movePath={"path": "sin(x / 9) * 5", "speed": listed({0: 50, 0.5: 9, 1: 20})},
    spawnBurst={"start": 0, "spacing": 30, "distance": 2},
)


def test_named_frames_come_from_a_sheet_and_animations_take_turns(load, sheet):
    first, second = both = load(ANIMATED | {"emitterLifetime": 0.55})
    a, again, b = (each.pixels for each in first.effect.look.texture)
    assert a.tolist() == again.tolist() == b[1:].tolist() == [[[255, 0, 0, 255], [0, 0, 255, 255]]]
    assert not b[0].any()
    assert (first.effect.look.playback, second.effect.look.playback) == ("life", "loop")
    world = world_with(both)
    world.step(60)
    close(np.sort(world.particles().age), [0.6, 0.7, 0.8, 0.9, 1], 1e-4)


def test_what_is_left_out_is_in_one_warning(load):
    config = behaviors(wobble={}, textureSingle={"texture": "x"}, blendMode={"blendMode": "hue"})
    with pytest.warns(UserWarning, match="(?s)'wobble'.*'x' was not found.*'hue'") as caught:
        assert load(config).effect.look == fx.Sprite()
    assert len(caught) == 1


def test_a_name_picks_one_of_several(load):
    text = json.dumps({"old": OLD, "plain": ONE, "version": 2})
    assert load(text, name="plain").effect.speed == 0
    with pytest.raises(ValueError, match="give one as name: old, plain"):
        load(text)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('{\n"lifetime": ', r"a\.json:2: it is not JSON"),
        ("[1, 2]", "it is JSON, but not a pixi particle effect"),
        ('{"frames": {}}', "it is a sprite sheet's list of frames"),
        ("[" * 70 + "]" * 70, "nests deeper than the limit of 64"),
        ({"lifetime": {"min": 1}}, r"lifetime\.max: it is missing"),
        ({"color": ends("red", "red")}, r"color\.start: must be a colour"),
        ({"maxParticles": 1e9}, "maxParticles: must be from"),
        (behaviors(scale={"scale": 2}), r"behaviors\[0\]\.config\.scale: must be an object"),
        ({"extraData": {"path": "open(x)"}}, r"extraData\.path: 'open\(x\)' is not a part of"),
    ],
    ids=range(9),
)
def test_a_damaged_file_gives_the_cause(load, config, message):
    with pytest.raises(ValueError, match=message):
        load(config)


def test_check_passes_over_other_json_and_fails_an_effect_with_no_wave(sheet, tmp_path, capsys):
    write(tmp_path / "package.json", '{"name": "game", "frequency": 3}')
    write(tmp_path / "good.json", json.dumps(NEW))
    write(tmp_path / "none.json", json.dumps(ONE | {"emitterLifetime": 0.1}))
    assert cli.main(["check", str(tmp_path)]) == 1
    good, none = capsys.readouterr().out.splitlines()
    assert good.endswith("good.json: no problems")
    assert "none.json: emitterLifetime: it draws nothing" in none


@given(
    content=st.one_of(mutations(json.dumps(each, indent=1)) for each in (OLD, NEW, ONE | ANIMATED))
)
def test_whatever_is_changed(sheet, tmp_path, content):
    runs_or_is_refused(write(tmp_path / "a.json", content))


def test_of_two_behaviors_for_one_thing_the_one_that_acts_over_life_is_kept(load):
    both = behaviors(scale={"scale": listed({0: 1, 1: 3})}, scaleStatic=span(7, 7))
    with pytest.warns(UserWarning, match=r"behaviors\[1\].type: it is left out, as 'scale' sets"):
        assert load(both, texture=IMAGE).effect.size == fx.Curve(10, 30)


def test_a_multiplier_where_only_version_4_read_it_has_a_note(load):
    inside = {"scale": listed({0: 1, 1: 1}, minimumScaleMultiplier=0.5)}
    with pytest.warns(UserWarning, match="pixi 5 reads it only as minimumScaleMultiplier"):
        assert load(inside, texture=IMAGE).effect.size == 10
    assert load(inside | {"minimumScaleMultiplier": 0.5}, texture=IMAGE).effect.size == (5, 10)


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"life', "string starting at column 2$"), ("9" * 5000, "thousands of digits$")],
    ids=["cut", "digits"],
)
def test_the_json_parsers_complaints_read_plainly(load, text, cause):
    with pytest.raises(ValueError, match=cause):
        load(text)
