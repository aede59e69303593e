"""libGDX's .p files. The known answers follow from its ParticleEmitter.java."""

import numpy as np
import pytest
from hypothesis import given
from PIL import Image
from support import close, world_with
from support.effect_files import image_bytes, write
from support.mutated_files import mutations, runs_or_is_refused

import tuftfx as fx
from tuftfx import cli
from tuftfx.formats.effects import read_effect

RISING, FALLING = {0: 0, 1: 1}, {0: 1, 1: 0}
OFF = {"active": False}


def ranged(low, which="low"):
    low, high = low if isinstance(low, tuple) else (low, low)
    return {f"{which}Min": float(low), f"{which}Max": float(high)}


def listed(name, values):
    return {f"{name}Count": len(values)} | {f"{name}{i}": v for i, v in enumerate(values)}


def scaled(high, timeline=None, low=0, relative=False, **more):
    timeline = timeline or {0: 1}
    lists = listed("scaling", timeline.values()) | listed("timeline", timeline)
    return ranged(low) | ranged(high, "high") | {"relative": relative} | lists | more


def on(*arguments, **options):
    return {"active": True} | scaled(*arguments, **options)


def emitter(name="Puff", images=("dot.png",), options=(), **changes):
    """The text of an emitter. Each keyword is the title of a section."""
    flags = dict.fromkeys(("attached", "continuous", "aligned", "additive", "behind"), False)
    sections = {
        "Delay": OFF, "Duration": ranged(1000), "Count": {"min": 0, "max": 1000},
        "Emission": scaled(0), "Life": scaled(2000), "Life_Offset": OFF, "X_Offset": OFF,
        "Y_Offset": OFF, "Spawn_Shape": {"shape": "point"}, "Spawn_Width": scaled(0),
        "Spawn_Height": scaled(0), "X_Scale": scaled(8), "Y_Scale": OFF, "Velocity": OFF,
        "Angle": OFF, "Rotation": OFF, "Wind": OFF, "Gravity": OFF,
        "Tint": listed("colors", [1, 1, 1]) | listed("timeline", [0]),
        "Transparency": scaled(1), "Options": flags | dict(options),
    } | changes  # fmt: skip
    lines = [name]
    for title, values in sections.items():
        lines.append(f"- {title.replace('_', ' ')} - ")
        lines += [f"{key}: {str(value).lower()}" for key, value in values.items()]
    return "\n".join([*lines, "- Image Paths -", *images, "", ""])


MANY = {"Count": {"min": 500, "max": 500}}
FLAME = {
    "Emission": scaled(250),
    "Life": scaled((500, 1000), {0: 1, 0.66: 1, 1: 0.3}, independent=True),
    "Velocity": on((30, 300), FALLING, low=(0, 10)),
    "Angle": on((45, 135), {0: 1, 0.5: 0}, low=90),
    "Rotation": on((-90, 90), RISING, low=(0, 360), relative=True),
    "Spawn_Shape": {"shape": "ellipse", "edges": True, "side": "top"},
    "Spawn_Width": scaled(40),
    "Spawn_Height": scaled(20),
    "Y_Scale": on(20, RISING),
    "Count": {"min": 5, "max": 100},
}
TWO = emitter("Flame", **FLAME) + emitter("Smoke", Delay={"active": True} | ranged(500))


@pytest.fixture
def load(tmp_path):
    (tmp_path / "dot.png").write_bytes(image_bytes())
    return lambda text, **options: fx.load_effect(write(tmp_path / "a.p", text), **options)


@pytest.fixture
def after(load):
    def particles(seconds, **sections):
        world = world_with(load(emitter(**sections)))
        world.step(round(seconds * 60))
        return world.particles()

    return particles


def test_one_particle_is_born_at_once_and_moves_with_y_up(after, load):
    motion = {"Velocity": on(100), "Angle": on(90), "Wind": on(30), "Gravity": on(-80, RISING)}
    close(after(1, **motion).position, [(30, -100 + 20)], 1e-3)
    assert load(emitter(**motion), y_up=False).direction == (0, 1)
    close(after(1, **motion | {"Velocity": OFF}).position, [(0, 0)])


@pytest.mark.parametrize(("relative", "size"), [(False, 10 + 20 / 2), (True, 10 + 30 / 2)])
def test_a_timeline_goes_from_low_to_high_or_adds_high(after, relative, size):
    tint = listed("colors", [1, 0, 0, 0, 0, 1]) | listed("timeline", [0, 1])
    fade = scaled(1, FALLING, low=0.2, relative=relative)  # which is never relative
    now = after(1, X_Scale=scaled(30, RISING, 10, relative), Tint=tint, Transparency=fade)
    close(now.size, [size], 1e-3)
    close(now.color, [(127.5, 0, 127.5, 0.6 * 255)], 1)


def test_low_and_high_are_drawn_apart(after):
    sizes = after(1, X_Scale=scaled((0, 40), RISING, low=(0, 40)), **MANY).size
    close([sizes.mean(), sizes.std()], [20, 20 / 6**0.5], 1)


def test_an_angle_returns_from_each_particles_own_high_to_the_low(after):
    flame = {"Velocity": on(100), "Angle": on((45, 135), {0: 1, 0.5: 0}, low=90)} | MANY
    halfway = after(0.5, **flame).velocity
    close(np.ptp(np.degrees(np.arctan2(halfway[:, 1], halfway[:, 0]))), 45, 1)
    close(after(1, **flame).velocity, [(0, -100)] * 500, 0.01)


def test_a_relative_angle_turns_every_launch_by_as_much(after):
    circle = on(360, {0: 0, 0.5: 1}, low=(0, 90), relative=True)
    across = after(0.5, Velocity=on(100), Angle=circle, **MANY).position
    close(np.linalg.norm(across, axis=1), 100 / np.pi, 0.01)
    close(np.ptp(across, axis=0), 100 / np.pi, 1)
    close(after(1, Velocity=on(100), Angle=circle, **MANY).position, np.zeros((500, 2)), 0.01)


def test_a_ramp_between_two_frames_is_left_off_an_angle(load):
    jump = on((0, 360), {0: 0, 0.001: 1, 0.999: 1, 1: 0})
    assert load(emitter(Velocity=on(1), Angle=jump)).effect.yaw == (-180, 180)


def test_rotation_is_anticlockwise_and_aligned_adds_the_angle(after, load):
    turning = {"Velocity": on(1), "Angle": on(30), "Rotation": on(80, RISING)}
    close(after(1, **turning).rotation, [-40], 1e-3)
    close(after(1, options={"aligned": True}, **turning).rotation, [-70], 1e-3)
    steered = turning | {"Angle": on(30, RISING), "options": {"aligned": True}}
    assert load(emitter(**steered)).effect.look.face_velocity
    assert not load(emitter(**steered | {"Rotation": on(80)})).effect.look.face_velocity
    effect = load(emitter(Rotation=on((0, 90), RISING, low=(0, 360), relative=True))).effect
    assert (effect.rotation, effect.spin) == ((-360, 0), (-45, 0))


def test_emission_and_life_follow_the_emitters_time(after):
    now = after(1, Emission=scaled(200, RISING), Life=scaled(4000, RISING, low=2000))
    assert len(now) == 100
    close(now.life, 2 + 2 * (1 - now.age), 1e-3)


def test_a_life_varies_only_if_it_is_independent(after):
    close(after(0.1, Life=scaled((1400, 1600)), **MANY).life, [1.5] * 500)
    lives = after(0.1, Life=scaled((1000, 2000), independent=True), **MANY).life
    close([lives.min(), lives.max()], [1, 2], 0.02)
    with pytest.warns(UserWarning, match=r"a\.p:\d+: Puff\.Life: .* one value from 100 to 900"):
        after(0, Life=scaled((100, 900)))


def test_a_short_duration_lasts_whole_frames(after):
    assert len(after(1, Duration=ranged(10), Emission=scaled(3000))) == 50


def test_a_continuous_emitter_waits_again_or_else_runs_on(after, load):
    steady = {"Emission": scaled(10), "Life": scaled(9000), "options": {"continuous": True}}
    assert len(after(3, Delay={"active": True} | ranged(500), **steady)) == 20
    assert len(after(3, **steady | {"Emission": scaled(2.9), "Duration": ranged(0)})) == 6
    assert load(emitter(options={"attached": True})).space == "local"


@pytest.mark.parametrize(
    ("least", "most", "rate", "counts"),
    [(0, 5, 100, [5, 5]), (20, 20, 1, [20, 20]), (20, 99, 0, [20, 20]), (20, 99, 10, [25, 20])],
)
def test_the_count_stays_from_min_to_max(after, least, most, rate, counts):
    sections = {"Count": {"min": least, "max": most}, "Emission": scaled(rate)}
    sections |= {"Life": scaled(1000), "options": {"continuous": True}}
    assert [len(after(seconds, **sections)) for seconds in (0.55, 2.55)] == counts


def test_a_life_offset_ages_and_moves_a_particle(after):
    now = after(0.5, Life_Offset=on(500), Velocity=on(100), X_Scale=scaled(40, RISING))
    close([*now.position[0], *now.size], [100, 0, 20], 1e-3)


@pytest.mark.parametrize(
    ("shape", "low", "high"),
    [
        ({"shape": "point"}, (0, 0), (0, 0)),
        ({"shape": "line"}, (0, -20), (40, 0)),
        ({"shape": "square"}, (-20, -10), (20, 10)),
        ({"shape": "ellipse", "edges": False, "side": "top"}, (-20, -10), (20, 10)),
        ({"shape": "ellipse", "edges": True, "side": "top"}, (-20, 0), (20, 10)),
        ({"shape": "ellipse", "edges": True, "side": "bottom"}, (-20, -10), (20, 0)),
    ],
)
def test_shapes_and_offsets(after, shape, low, high):
    sections = {"Spawn_Shape": shape, "Spawn_Width": scaled(40), "Spawn_Height": scaled(20)} | MANY
    for scatter in (0, 3):
        offsets = {"X_Offset": on(0, low=(5 - scatter, 5 + scatter)), "Y_Offset": on(99, low=7)}
        places = after(0.1, **sections, **offsets).position - (5, -7)
        close(places.min(axis=0), np.subtract(low, (scatter, 0)), 2)
        close(places.max(axis=0), np.add(high, (scatter, 0)), 2)


@pytest.mark.parametrize("height", [40, 20])
def test_an_ellipses_edge_replaces_a_fixed_angle(after, height):
    edge = {"shape": "ellipse", "edges": True, "side": "top"}
    sizes = {"Spawn_Width": scaled(40), "Spawn_Height": scaled(height)}
    now = after(1, Spawn_Shape=edge, Velocity=on(1), Angle=on(90), **sizes, **MANY)
    close((now.position - now.velocity) / (20, height / 2), now.velocity, 1e-3)
    assert (now.velocity[:, 1] >= 0).all()


def test_both_scales_are_in_pixels_whatever_the_images_shape(load):
    text = emitter(X_Scale=scaled(2), Y_Scale=on(200, RISING))
    aspect = load(text, texture=np.full((16, 32), 255)).effect.aspect
    assert aspect == fx.Curve(0, 200)  # 2 wide, it would be 1 high


def test_sprite_modes(load, tmp_path):
    Image.new("RGBA", (4, 4), "red").save(tmp_path / "big.png")

    def effect(mode):
        images = ["/C:/Users/Ann/dot.tga", r"D:\art\big.png"]
        return load(emitter(images=images, options={"spriteMode": mode, "additive": True})).effect

    both = [tmp_path / "dot.png", tmp_path / "big.png"]
    assert effect("single").look == fx.Sprite(both[0], blend="add")
    assert effect("random").look == fx.Sprite(both, blend="add", start_frame=(0, 1))
    assert effect("animated").look == fx.Sprite(
        both, blend="add", playback="life", native_size=True
    )
    assert (effect("random").size, effect("animated").size) == (8, 4)


@pytest.mark.parametrize(("stored", "straight"), [(51, 100), (200, 200)])
def test_a_premultiplied_image_is_made_straight(load, stored, straight):
    image = np.array([[(stored, 0, 0, 130)]], np.uint8)
    look = load(emitter(options={"premultipliedAlpha": True}), texture=image).effect.look
    assert look.texture.pixels.tolist() == [[[straight, 0, 0, 130]]]


def test_several_emitters_are_a_composite_that_saves(load, tmp_path):
    both = load(TWO + emitter("Smoke"))
    assert [(p.name, p.delay) for p in both] == [("Flame", 0), ("Smoke", 0.5), ("Smoke 2", 0)]
    assert load(TWO, name="Smoke").delay == 0.5
    fx.save_effect(both, tmp_path / "both.toml")
    again = fx.load_effect(tmp_path / "both.toml")
    assert [(p.effect, p.shape) for p in again] == [(p.effect, p.shape) for p in both]


def test_the_old_layout_and_any_suffix_or_encoding_give_the_same(load, tmp_path):
    new = emitter(Velocity=on(5), options={"premultipliedAlpha": False, "spriteMode": "single"})
    old = emitter(Velocity=on(5)).replace("- X Scale", "- Scale").replace("Paths", "Path")
    old = old.replace("- Y Scale - \nactive: false\n", "").rstrip()
    (tmp_path / "a.party").write_bytes(old.replace("\n", "\r\n").encode("utf-8-sig"))
    assert repr(fx.load_effect(tmp_path / "a.party")) == repr(load(new))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("program Hello;", "it is not a libGDX particle effect"),
        ("{unique:{}}", "as libGDX's 3D effects are"),
        (TWO[: TWO.index("- Wind")], "the emitter 'Flame' has no section"),
        (TWO.replace("max: 100\n", "max: lots\n"), r":9: Flame\.Count\.max: must be a number"),
        (TWO.replace("max: 100\n", "max: 2000000\n"), "must be from 0 to 1,000,000"),
        (TWO.replace("scaling2: 0.3\n", ""), r"Flame\.Life\.scaling2: it is missing"),
        (TWO.replace("- Wind", "- Wnid"), "the section '- Wnid -' is unknown"),
        ("a\n- Delay -\n" * 129, "129 emitters, and the limit is 128"),
    ],
    ids=range(8),
)
def test_a_damaged_file_gives_the_cause(load, text, message):
    with pytest.raises(ValueError, match=message):
        load(text)


def test_check_passes_over_other_p_files_and_fails_one_that_draws_nothing(load, tmp_path, capsys):
    write(tmp_path / "hello.p", "program Hello;")
    load(TWO)
    assert cli.main(["check", str(tmp_path)]) == 0
    assert "hello" not in capsys.readouterr().out
    empty = write(tmp_path / "empty.p", emitter(Life=scaled(0), images=["absent.png"]))
    assert cli.main(["check", str(empty)]) == 1
    assert "'absent.png' was not found" in str(read_effect(empty).notes[0])


@given(content=mutations(TWO))
def test_whatever_is_changed(tmp_path, content):
    (tmp_path / "dot.png").write_bytes(image_bytes())
    runs_or_is_refused(write(tmp_path / "a.p", content))


def test_a_life_that_each_run_draws_is_a_range_if_runs_mix_and_else_has_a_note(load):
    sections = {"Life": scaled((500, 1000)), "Emission": scaled(60), "Duration": ranged(100)}
    assert load(emitter(options={"continuous": True}, **sections)).effect.life == (0.5, 1)
    with pytest.warns(UserWarning, match="from 500 to 1000 for each run"):
        assert load(emitter(**sections)).effect.life == 0.75


def test_many_particles_on_a_shape_with_a_random_offset_seldom_share_a_place(after):
    area = {"Spawn_Shape": {"shape": "line"}, "Spawn_Width": scaled(900)}
    now = after(0.1, Y_Offset=on(0, low=(0, 500)), Count={"min": 3000, "max": 3000}, **area)
    assert len(np.unique(now.position, axis=0)) > 2000


@pytest.mark.parametrize("folder", [".", "effects/images"])
def test_an_image_is_found_in_the_folder_above_or_one_below(tmp_path, folder):
    (tmp_path / "effects/images").mkdir(parents=True)
    (tmp_path / folder / "dot.png").write_bytes(image_bytes())
    path = write(tmp_path / "effects/a.p", emitter(images=[r"C:\Users\me\dot.png"]))
    assert fx.load_effect(path).effect.look.texture.path.samefile(tmp_path / folder / "dot.png")


def test_javas_null_is_no_image(load):
    with pytest.warns(UserWarning, match="it names no image"):
        load(emitter(images=["null"]))
