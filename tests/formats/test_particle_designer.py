"""Effects from .pex and .plist files."""

import base64
import gzip
import struct
import zlib

import numpy as np
import pytest
from support import births, close, lit, world_with
from support.effect_files import (
    FLAME,
    PIXELS,
    PLAIN,
    binary_plist,
    embedded,
    image_bytes,
    imported,
    pex,
    plist,
    write,
)

import tuftfx as fx


def test_a_flame_becomes_an_ordinary_emitter(tmp_path):
    flame = fx.load_effect(write(tmp_path / "flame.pex", pex(FLAME)))
    assert flame.effect == fx.Effect(
        life=fx.vary(2, 0.5), speed=40.25, yaw=fx.vary(0, 10.5), acceleration=(1.5, -20),
        tangential_acceleration=-3, size=8, end_size=2, color=(255, 102, 0), weight=0,
        look=fx.Sprite(blend="add"),
    )  # fmt: skip
    assert (flame.capacity, flame.duration, flame.generators[0].per_second) == (60, None, 30)
    assert (flame.shape, flame.direction) == (fx.RectangleShape((8, 0)), (0, -1))


@pytest.mark.parametrize(("toward", "way"), [(None, (0, -1)), ((0, -1),) * 2, ((-1, 0),) * 2])
def test_a_burst_goes_as_in_the_editor_or_else_where_it_is_sent(tmp_path, toward, way):
    world = fx.World()
    world.burst(imported(tmp_path, {"angle": 90, "speed": 10}), 1, toward=toward)
    close(world.particles().velocity[0], np.multiply(way, 10))


CLEAN = pex(FLAME)
FORMS = {
    "plist": plist(FLAME),
    "binary plist": binary_plist(FLAME),
    "numbers as strings": plist({key: f" {value} " for key, value in FLAME.items()}),
    "integers as reals": plist({key: float(value) for key, value in FLAME.items()}),
    "float32": plist({key: float(np.float32(value)) for key, value in FLAME.items()}),
    "unknown keys": plist(FLAME | {"configName": "x", "extra": {"deep": [1]}, "on": True}),
    "negative variance": pex(FLAME | {"angleVariance": -10.5}),
    "endless": pex(FLAME | {"duration": "3.40282e+38"}),
    "infinite": pex(FLAME | {"duration": "inf"}),
    "mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16 that claims UTF-8": plist(FLAME).encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "no declaration": CLEAN.partition("\n")[2],
    "a blank first line": "\n" + CLEAN,
    "upper case": CLEAN.upper(),
    "decimal commas": pex({k: f"{v:.3f}".replace(".", ",") for k, v in FLAME.items()}),
    "a legacy encoding": CLEAN.replace("<speed", "<!-- d\xe9j\xe0 --><speed").encode("cp1252"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", ["other.PEX", "no suffix.xml"])
def test_every_way_of_saving_it_gives_the_same_emitter(tmp_path, form, name):
    clean = fx.load_effect(write(tmp_path / "clean.pex", CLEAN))
    assert repr(fx.load_effect(write(tmp_path / name, FORMS[form]))) == repr(clean)


@pytest.mark.parametrize(
    ("form", "settings", "y_up", "rises"),
    [
        (plist, {}, None, True),
        (pex, {}, None, False),
        (pex, {"yCoordFlipped": 1}, None, True),
        (plist, {"yCoordFlipped": -1}, None, False),
        (pex, {}, True, True),
        (plist, {"yCoordFlipped": 1}, False, False),
    ],
)
def test_which_way_is_up(tmp_path, form, settings, y_up, rises):
    path = write(tmp_path / "up.pex", form(PLAIN | {"angle": 90, "speed": 10} | settings))
    emitter = fx.load_effect(path, y_up=y_up)
    assert emitter.direction == (0, -1 if rises else 1)
    close(births(emitter, 0.1).velocity[0] / 10, emitter.direction)


def test_gravity_mode_follows_its_equation(tmp_path):
    settings = {"angle": 30, "speed": 80, "gravityx": 10, "gravityy": -50}
    emitter = imported(
        tmp_path, settings | {"radialAcceleration": -40, "tangentialAcceleration": 70}
    )
    position, velocity = np.zeros(2), 80 * np.array([3**0.5 / 2, 0.5])
    for _ in range(60):
        n = position / (np.hypot(*position) or 1)
        velocity += ((10, -50) - 40 * n + 70 * np.array([-n[1], n[0]])) / 60
        position += velocity / 60
    world = world_with(fx.Transform((300, 200)), emitter, fx.Gravity(400))
    world.step(60)
    close(world.particles().position[0], (300 + position[0], 200 - position[1]), 1e-3)


@pytest.mark.parametrize(("end", "radius"), [(20, 60), (-1, 100)])
def test_radius_mode_follows_its_equation(tmp_path, end, radius):
    orbit = {"emitterType": 1, "angle": 10, "maxRadius": 100, "minRadius": end}
    idle = {"speed": 500, "gravityy": 500, "sourcePositionVariancex": 500}
    particles = births(imported(tmp_path, orbit | idle | {"rotatePerSecond": 20}), 1)
    close(particles.position[0], (-radius * 3**0.5 / 2, radius / 2), 1e-3)


def test_size_and_colour_run_from_start_to_end_and_each_channel_varies_alone(tmp_path):
    settings = {"finishParticleSize": 4, "finishColorRed": 0, "finishColorAlpha": 0}
    first = births(imported(tmp_path, settings), 1)
    close([first.size[0], *first.color[0]], [6, 127.5, 255, 255, 127.5], 0.51)
    assert births(imported(tmp_path, {"finishParticleSize": -1}), 1).size[0] == 8
    shades = {f"startColor{kind}{c}": 0.5 for kind in ("", "Variance") for c in ("Red", "Green")}
    colors = births(imported(tmp_path, shades | {"maxParticles": 2000}), 1).color.astype(float)
    assert np.ptp(colors[:, 0]) > 250
    assert abs(np.corrcoef(colors[:, 0], colors[:, 1])[0, 1]) < 0.1


def test_rotation_is_clockwise_whichever_way_is_up(tmp_path):
    settings = {"rotationStart": 10, "rotationEnd": 50}
    for y_up in (True, False):
        effect = imported(tmp_path, settings, y_up=y_up).effect
        assert (effect.rotation, effect.end_rotation) == (10, 50)


def test_a_lifespan_of_zero_refills_each_step_and_half_die_at_once(tmp_path):
    settings = {"maxParticles": 1000, "particleLifespan": 0, "particleLifespanVariance": 9}
    world = world_with(imported(tmp_path, settings))
    world.step()
    assert world.stats.born == 1000
    assert 440 < world.stats.alive < 560
    world.step(20)
    assert 990 < world.stats.alive <= 1000


@pytest.mark.parametrize(("life", "born"), [(0, 600), (1, 10)])
def test_a_duration_under_a_step_gets_a_whole_step_of_births(tmp_path, life, born):
    settings = {"maxParticles": 600, "particleLifespan": life, "duration": 0.001}
    world = world_with(imported(tmp_path, settings))
    world.step(30)
    assert world.stats.born == born


@pytest.mark.parametrize(
    ("source", "destination", "blend"),
    [
        (1, 771, "alpha"),
        (770, 771, "alpha"),
        (770, 1, "add"),
        (772, 774, ("dst_alpha", "dst_color")),
    ],
)
def test_blends(tmp_path, source, destination, blend):
    settings = {"blendFuncSource": source, "blendFuncDestination": destination}
    assert imported(tmp_path, settings).effect.look.blend == blend


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
@pytest.mark.parametrize(
    "compress", [gzip.compress, zlib.compress, bytes, lambda data: gzip.compress(data)[:-8]]
)
def test_an_embedded_texture_is_read_however_it_is_packed(tmp_path, kind, compress):
    write(tmp_path / "lie.png", image_bytes(pixels=255 - PIXELS))
    settings = PLAIN | embedded(image_bytes(kind), compress)
    as_data = settings | {"textureImageData": base64.b64decode(settings["textureImageData"])}
    for content in (pex(settings), plist(as_data), binary_plist(as_data)):
        look = fx.load_effect(write(tmp_path / "effect.plist", content)).effect.look
        assert (look.texture.pixels == PIXELS).all()


def test_a_premultiplied_tiff_is_made_straight(tmp_path):
    straight, associated = (struct.pack("<HHIH", 338, 3, 1, kind) for kind in (2, 1))
    tiff = image_bytes("TIFF", np.full((2, 2, 4), 51, np.uint8)).replace(straight, associated)
    pixels = imported(tmp_path, embedded(tiff)).effect.look.texture.pixels
    assert (pixels == (255, 255, 255, 51)).all()


@pytest.mark.parametrize(
    "name",
    [
        "Caf\xe9.png",
        "CAFE\N{COMBINING ACUTE ACCENT}.PNG",
        r"C:\Users\me\Caf" + "\xe9.png",
        "Particles/caf\xe9.png",
        r"Art\Fire.png",
    ],
)
def test_with_no_data_the_texture_is_the_file_beside_it(tmp_path, name):
    for path in ("Caf\xe9.png", "art/fire.png"):
        write(tmp_path / path, image_bytes())
    look = imported(tmp_path, {"textureFileName": name, "textureImageData": ""}).effect.look
    assert (look.texture.pixels == PIXELS).all()


@pytest.mark.parametrize(
    ("name", "saved_as", "declared"),
    [
        ("d\xe9j\xe0.png", "cp1252", "windows-1252"),
        ("d\xe9j\xe0.png", "cp1252", "UTF-8"),
        ("d\xe9j\xe0.png", "cp1252", "unknown"),
        ("d\xe9j\xe0.png", "utf-8", "ISO-8859-1"),
        ("d\xe9j\xe0.png", "utf-32", "UTF-8"),
        ("\u708e\u306e\u8868.png", "shift_jis", "Shift_JIS"),
    ],
)
def test_an_images_name_is_read_in_the_files_own_encoding(tmp_path, name, saved_as, declared):
    write(tmp_path / name, image_bytes())
    text = pex(PLAIN | {"textureFileName": name}).replace("?>", f' encoding="{declared}"?>')
    look = fx.load_effect(write(tmp_path / "a.pex", text.encode(saved_as))).effect.look
    assert (look.texture.pixels == PIXELS).all()


def test_textures_are_squared_as_their_editors_draw_them_or_replaced(tmp_path):
    settings = PLAIN | embedded(image_bytes(pixels=np.tile(PIXELS, (1, 3, 1))))
    starling = fx.load_effect(write(tmp_path / "wide.pex", pex(settings)))
    assert starling.effect.look.texture.pixels.shape == (2, 6, 4)
    assert imported(tmp_path, settings).effect.look.texture.pixels.shape == (6, 6, 4)
    replaced = imported(tmp_path, {"textureFileName": "lost.png"}, texture="star")
    assert replaced.effect.look == fx.Sprite("star")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pex(PLAIN | {"speed": "fast"}), r"bad.pex:6: speed: must be a number, not 'fast'"),
        (pex(PLAIN | {"gravityx": "nan"}), r"bad.pex:6: gravity.x: must be a number"),
        (plist(PLAIN | {"speed": [1]}), "speed: must be a number"),
        (binary_plist(PLAIN | {"speed": float("inf")}), "speed: must be a finite number"),
        (pex(PLAIN | {"speed": "1,250"}), "'1,250' could be 1250 or 1.250"),
        (pex(PLAIN | {"emitterType": 2}), "emitterType: must be from 0 to 1"),
        (pex(PLAIN | {"blendFuncSource": 5}), "5 is not an OpenGL blend factor"),
        (pex(PLAIN | {"textureFileName": "bad.pex"}), "texture.name: cannot read the image"),
        (pex(PLAIN | embedded(b"words")), "texture.data: cannot read the embedded image"),
        (pex(PLAIN | embedded(image_bytes()[:50])), "cannot read the embedded image"),
        (pex(PLAIN | embedded(b"\x1f\x8b" + bytes(30), bytes)), "embedded image is damaged"),
        (pex(PLAIN | embedded(bytes(12) + b"CgBI")), "Xcode"),
        (plist({"frames": {"a.png": {}}, "metadata": {}}), "sprite sheet"),
        (binary_plist({"frames": {}}), "sprite sheet"),
        (plist({"CFBundleName": "Game"}), "not a particle effect: it has no maxParticles"),
        (plist([1, 2]), "not a particle effect"),
        (plist(PLAIN).replace("<integer>60</integer>", ""), "each <key> must be followed"),
        (CLEAN[:200], r"bad.pex:\d+: it is damaged, or is not XML"),
        (binary_plist(PLAIN)[:-5], "damaged"),
        (image_bytes(), "is not XML"),
        ("", "it is empty"),
    ],
    ids=lambda value: "" if len(value) > 70 else None,
)
def test_a_damaged_file_is_named_with_the_cause(tmp_path, content, message):
    with pytest.raises(ValueError, match=message) as caught:
        fx.load_effect(write(tmp_path / "bad.pex", content))
    assert str(caught.value).startswith(str(tmp_path / "bad.pex"))


def test_it_can_be_burst_scaled_changed_and_saved(tmp_path):
    flame = imported(tmp_path, FLAME | embedded(image_bytes()))
    world = fx.World()
    world.burst(flame, 200, at=(50, 50))
    assert (world.particles().velocity[:, 1] < -39).all()
    assert np.ptp(world.particles().position[:, 0]) > 7

    changed = flame.scaled(2)
    changed.effect = changed.effect.replace(color="azure")
    fx.save_effect(changed, tmp_path / "flame.toml")
    (tmp_path / "effect.plist").unlink()
    again = fx.load_effect(tmp_path / "flame.toml")
    assert (again.effect, again.shape) == (changed.effect, fx.RectangleShape((16, 0)))
    assert (again.capacity, again.effect.speed) == (60, 80.5)


def test_as_a_scene_a_flame_rises_from_the_middle(tmp_path, draw):
    scene = fx.load_scene(write(tmp_path / "flame.pex", CLEAN))
    scene.world.prewarm(0.9)
    left, top, width, height = lit(draw(scene.world, camera=(480 - 64, 300 - 80)), 20)
    assert left < 64 < left + width
    assert top < 45
    assert 80 < top + height < 86


def test_as_a_scene_an_effect_that_ends_starts_again(tmp_path):
    settings = PLAIN | {"particleLifespan": 0.1, "duration": 0.1}
    scene = fx.load_scene(write(tmp_path / "puff.pex", pex(settings)))
    for _ in range(50):
        scene.update(1 / 60)
    assert scene.world.stats.born == 120
