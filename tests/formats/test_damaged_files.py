"""Whatever is in a file, the result is a scene or one line, soon and in little memory."""

import copy
import gzip
import io
import itertools
import os
import struct
import tomllib
import tracemalloc
import zlib

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT
from support.effect_files import (
    FLAME,
    PLAIN,
    binary_plist,
    embedded,
    image_bytes,
    pex,
    plist,
    write,
)
from support.mutated_files import mutations, runs_or_is_refused

import tuftfx as fx
from tuftfx.formats import limits
from tuftfx.formats.problems import FileError
from tuftfx.formats.scene_toml.toml_text import dumps
from tuftfx.formats.scene_toml.type_registry import FUNCTIONS, kinds

SETTINGS = FLAME | {"emitterType": 0, "duration": 1, "maxRadius": 9} | embedded(image_bytes())
SETTINGS |= {"finishColorAlpha": 0, "finishColorVarianceAlpha": 1}
SCENE = (ROOT / "examples/campfire.toml").read_text("utf-8") + """
[entities.things]
id = 40
MeshDeflector = { file = "bowl.obj" }
TileDeflector = { cells = ["#.", ".#"], size = 8 }
SpringPoints = { points = { file = "points.npy" }, effect = { look = { Sprite = "dot.png" } } }
KillZone = { size = { Rect = [0, 0, 9, 9] } }
spawn = { points = { P = [[0, 0]], heat = [1] }, bursts = [[0, 2]] }
Emitter.effect = { color = { driven = ["shot", { choice = ["red"] }] }, on_hit.effect = "ember" }
Emitter.generators = { Bursts = [{ time = 0, count = 2 }] }
Emitter.shape = { PointsShape = [[0, 0]], ids = [1], stamps = { heat = [1] } }
[world]
max_particles = 5000
[camera]
zoom = 2
"""  # fmt: skip


def array_bytes(array):
    data = io.BytesIO()
    np.save(data, array)
    return data.getvalue()


VALID = {
    "scene.toml": SCENE.encode(),
    "flame.pex": pex(SETTINGS).encode(),
    "text.plist": plist(SETTINGS).encode(),
    "binary.plist": binary_plist(SETTINGS),
    "bowl.obj": b"v 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3\n",
    "points.npy": array_bytes(np.eye(2)),
    "dot.png": image_bytes(),
}


def loads_or_is_refused_in_a_line(folder, name, content):
    for each, data in (VALID | {name: content}).items():
        write(folder / each, data)
    return runs_or_is_refused(
        folder / (name if ".p" in name and "png" not in name else "scene.toml")
    )


@pytest.mark.parametrize("name", VALID)
def test_the_files_that_are_mutated_are_valid(tmp_path, name):
    assert loads_or_is_refused_in_a_line(tmp_path, name, VALID[name])


@pytest.mark.parametrize("name", VALID)
@given(data=st.data())
def test_with_bytes_changed(tmp_path, name, data):
    loads_or_is_refused_in_a_line(tmp_path, name, data.draw(mutations(VALID[name])))


odd_numbers = st.sampled_from([0, 1, -1, 2, 0.5, 1e-30, 1e9, -1e9, 1e300, np.nan, np.inf, 2**62])


@pytest.mark.parametrize("form", [pex, plist, binary_plist])
@given(
    changes=st.dictionaries(
        st.sampled_from(sorted(SETTINGS)), odd_numbers | st.sampled_from(["", "x", True, [], b"x"]),
        max_size=3,
    ),
    dropped=st.sampled_from(sorted(SETTINGS)),
)  # fmt: skip
def test_with_settings_changed(tmp_path, form, changes, dropped):
    kept = {key: value for key, value in SETTINGS.items() if key != dropped}
    loads_or_is_refused_in_a_line(tmp_path, "text.plist", form(kept | changes))


def places_in(value, place=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*place, key)
            yield from places_in(value[key], (*place, key))


TABLE = tomllib.loads(SCENE)
words = st.sampled_from([*kinds(), *FUNCTIONS, "use", "file", "scaled", "size", "effect", "P"])
values = st.recursive(
    odd_numbers | st.booleans() | st.sampled_from(["", "ember", "hearth", "\0", "red", *VALID]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(words, inner, max_size=2),
    max_leaves=6,
)


@settings(max_examples=200)
@given(place=st.sampled_from(list(places_in(TABLE))), value=values)
def test_with_a_value_replaced(tmp_path, place, value):
    holder = table = copy.deepcopy(TABLE)
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    table["world"] = TABLE["world"] if place[0] != "world" else table["world"]
    loads_or_is_refused_in_a_line(tmp_path, "scene.toml", dumps(table))


def toml(text):
    return "a.toml", f"tuftfx = 1\n{text}"


def with_doctype(declarations, speed=1):
    return "a.pex", f"<!DOCTYPE a [{declarations}]>" + pex(PLAIN | {"speed": speed}).split("\n", 1)[
        1
    ]


def png_that_claims(side):
    header = b"IHDR" + struct.pack(">II", side, side) + image_bytes()[24:29]
    return image_bytes()[:12] + header + struct.pack(">I", zlib.crc32(header)) + image_bytes()[33:]


def doubling(form, count):
    return "".join(f"n{n + 1} = {form.replace('@', f'n{n}')}\n" for n in range(count))


def one_text_at_many_offsets(count=300):
    table = b"\xaf\x11" + struct.pack(f">H{count}H", count, *range(1, count + 1))
    body = b"bplist00" + table + b"\x5f\x12" + struct.pack(">I", 100_000) + b"x" * 100_000
    offsets = struct.pack(f">{count + 1}I", 8, *[8 + len(table)] * count)
    return body + offsets + struct.pack(">6xBBQQQ", 4, 2, count + 1, 0, len(body))


GRASS = "GrassPatch = { roots = { LineShape = 1 }, height = 1, density = 4e6 }"
CHILDREN = "{ on_hit = [" + '{ effect = "@" }, ' * 8 + "] }"
EXCESSES = {
    "declares an XML entity": lambda: with_doctype('<!ENTITY a "11"><!ENTITY b "&a;&a;">', "&b;"),
    "an XML entity, which": lambda: with_doctype('<!ENTITY a SYSTEM "beside.txt">', "&a;"),
    "uses an XML entity": lambda: ("a.plist", plist(PLAIN).replace(">60<", ">&sixty;<")),
    "declares XML attributes": lambda: with_doctype('<!ATTLIST speed x CDATA "1">'),
    "pex:1: it nests deeper": lambda: ("a.pex", "<a>" * 100_000),
    "toml:2: it nests deeper": lambda: toml("a = " + "[" * 100_000),
    "nests deeper than the limit": lambda: toml("a" + ".a" * 100_000 + " = 1"),
    "over 1000 characters": lambda: toml("size = 0x" + "f" * 100_000),
    "names use names deeper": lambda: toml(
        "[shared]\n" + "".join(f'n{n}.use = "n{n + 1}"\n' for n in range(70)) + "n70 = 1"
    ),
    "spelt out": lambda: toml("[shared]\nn0 = 1\n" + doubling('[{use = "@"}, {use = "@"}]', 60)),
    "10,000,000 values": lambda: toml("[effects]\nn0 = {}\n" + doubling(CHILDREN, 7)),
    "unpacks to over the limit": lambda: (
        "a.pex",
        pex(PLAIN | embedded(bytes(limits.MAX_EMBEDDED_TEXTURE_BYTES + 1), gzip.compress)),
    ),
    "4096 pixels a side": lambda: ("a.pex", pex(PLAIN | embedded(png_that_claims(9000)))),
    "over 67,108,864 cells": lambda: toml(
        'entities.a.TileDeflector = { size = 1, cells = "' + "#" * 30_000 + r"\n#" * 30_000 + '" }'
    ),
    "name is over 200": lambda: (
        "a.pex",
        f"<a><{'b' * 100_000} " + " ".join(f'c{n}="1"' for n in range(300)) + "/></a>",
    ),
    "damaged binary": lambda: ("a.plist", one_text_at_many_offsets()),
    "no maxParticles": lambda: (
        "a.plist",
        binary_plist(dict.fromkeys(map(str, range(300)), " " + "x" * 100_000)),
    ),
    "toml:4: .* 8,000,000 blades": lambda: toml("".join(f"entities.{n}.{GRASS}\n" for n in "abc")),
    "limit of 1,000,000": lambda: ("a.pex", pex(PLAIN | {"maxParticles": 2e9})),
    "to 16,000,000": lambda: toml("entities.a.Emitter = { effect = {}, capacity = 2e9 }"),
    r"\(and 200 more\)": lambda: toml("".join(f"key{n} = 1\n" for n in range(300))),
}


def refused_in_little_memory(path, message):
    tracemalloc.start()
    try:
        with pytest.raises(FileError, match=message):
            fx.load_effect(path)
        assert tracemalloc.get_traced_memory()[1] < 8 * limits.MIB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("message", EXCESSES)
def test_past_a_limit(tmp_path, message):
    name, content = EXCESSES[message]()
    refused_in_little_memory(write(tmp_path / name, content), message)


@pytest.mark.parametrize("name", ["a.toml", "a.pex", "a.plist", "a.png", "a.obj", "a.npy"])
def test_a_file_that_is_too_large_is_not_read(tmp_path, name):
    is_asset = name[2:] in ("png", "obj", "npy")
    limit = limits.MAX_ASSET_BYTES if is_asset else limits.MAX_DESCRIPTION_BYTES
    os.truncate(write(tmp_path / name, ""), limit + 1)
    scene = write(tmp_path / "b.toml", f'tuftfx = 1\nshared.a.file = "{name}"')
    refused_in_little_memory(scene, f"the limit is {limit // limits.MIB} MiB")


def test_an_array_that_claims_more_than_it_holds(tmp_path):
    write(
        tmp_path / "a.npy",
        VALID["points.npy"].replace(b"(2, 2), }" + b" " * 9, b"(2000000000, 2), }"),
    )
    scene = write(tmp_path / "b.toml", 'tuftfx = 1\nshared.a.file = "a.npy"')
    refused_in_little_memory(scene, "cannot read the array")


def test_too_many_elements_files_or_pixels(tmp_path, monkeypatch):
    with pytest.raises(FileError, match="100,000 elements"):
        fx.load_effect(write(tmp_path / "a.pex", "<a>" + "<b/>" * 100_000))
    for this, following in itertools.pairwise(range(12)):
        write(tmp_path / f"{this}.toml", f'tuftfx = 1\neffects.a.file = "{following}.toml"')
    with pytest.raises(FileError, match=r"8\.toml:2: .* files name files deeper"):
        fx.load_effect(tmp_path / "0.toml")
    monkeypatch.setattr(limits, "MAX_TEXTURE_BYTES", 20)
    for name in "ab":
        write(tmp_path / f"{name}.png", image_bytes())
    fx.load_effect(
        write(tmp_path / "c.toml", 'tuftfx = 1\neffects.a.look.Sprite = ["a.png", "a.png"]')
    )
    with pytest.raises(FileError, match="limit of 20 bytes of pixels"):
        fx.load_effect(
            write(tmp_path / "c.toml", 'tuftfx = 1\neffects.a.look.Sprite = ["a.png", "b.png"]')
        )


def test_too_many_keys_or_mesh_words(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_KEYS", 1000)
    monkeypatch.setattr(limits, "MAX_MESH_WORDS", 1000)
    name, keys = toml("".join(f"shared.k{n}{'.a' * 50} = 1\n" for n in range(2000)))
    refused_in_little_memory(write(tmp_path / name, keys), "1,000 keys and tables")
    scene = write(tmp_path / "b.toml", 'tuftfx = 1\nshared.a.file = "a.obj"')
    for mesh in ("v 0 0 0\r" * 200_000, "v 0 0 0\nf" + " 1" * 500_000):
        write(tmp_path / "a.obj", mesh)
        refused_in_little_memory(scene, "limit of 1,000 words")


FAR_APART = "{ set = [[0, 0], [19, 19]] }"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"entities.@.TileDeflector = {{ cells = {FAR_APART}, size = 1 }}", "1,000 tile cells"),
        (f"shared.@ = {{ TileShape = {FAR_APART}, size = 1 }}", "1,000 tile cells"),
        (f'shared.@ = {{ use = "tile", cells = {FAR_APART} }}', "1,000 tile cells"),
        ('entities.@.Emitter = { effect = {}, shape.use = "cloud" }', "numbers in arrays"),
        ('entities.@.SpringPoints.use = "net"', "50 spring points"),
    ],
)
def test_what_is_small_each_time_is_bounded_in_all(tmp_path, monkeypatch, line, message):
    monkeypatch.setattr(limits, "MAX_ARRAY_NUMBERS", 1000)
    monkeypatch.setattr(limits, "MAX_SPRING_POINTS", 50)
    shared = 'shared.tile = { TileShape = ["#"], size = 1 }\n' * ('"tile"' in line)
    shared += f"shared.cloud.PointsShape = {[[0, 1]] * 200}\n" * ('"cloud"' in line)
    shared += f"shared.net.SpringPoints = {[[0, 1]] * 20}\n"
    name, text = toml(shared + "".join(line.replace("@", each) + "\n" for each in "ab"))
    fx.load_scene(write(tmp_path / name, text))
    with pytest.raises(FileError, match=message):
        fx.load_scene(write(tmp_path / name, text + line.replace("@", "c")))


def test_an_array_is_read_once_however_its_path_is_spelt(tmp_path):
    write(tmp_path / "b/a.npy", array_bytes(np.zeros(2**17)))
    names = "".join(f'shared.n{n}.file = "b/{"../b/" * n}a.npy"\n' for n in range(20))
    refused_in_little_memory(write(tmp_path / "a.toml", f"tuftfx = 1\n{names}"), "no emitter")


def test_a_file_cannot_reach_into_a_games_esper_world(tmp_path):
    name, text = toml('world.esper_world = "default"\nentities.a.Gravity = 1')
    with pytest.raises(FileError, match=r"world\.esper_world: unknown key"):
        fx.load_scene(write(tmp_path / name, text))


def test_a_font_of_any_name_is_found_as_other_files_are_and_a_text_is_not(tmp_path):
    def load_text_shape(arguments):
        text = f"entities.a.Emitter = {{ effect = {{}}, shape.MaskShape.from_text = {arguments} }}"
        return fx.load_effect(write(tmp_path / "a.toml", toml(text)[1]))

    font = ROOT.joinpath(pygame.__file__).with_name(pygame.font.get_default_font())
    write(tmp_path / "fonts/Bold.ttc", font.read_bytes())
    assert load_text_shape('{ text = "I", height = 9, font = "fonts/bold.ttc" }').shape.image.any()
    assert load_text_shape('{ text = "a.ttf", height = 9 }').shape.image.any()
