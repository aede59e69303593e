"""What is saved loads again as it was, and the schema accepts it."""

import json
import os
import re
import shutil
import tomllib
from functools import partialmethod

import jsonschema
import numpy as np
import pygame
import pytest
from api.test_bad_input import EXAMPLES
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from support import FOREVER, ROOT, cube, world_with
from support.effect_files import PIXELS, image_bytes, write

import tuftfx as fx
from tuftfx.catalogue import demo_names
from tuftfx.components.base.data import Component, Data
from tuftfx.components.base.tile_cells import Cells
from tuftfx.formats.io import disk
from tuftfx.formats.scene_toml import schema
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.reader import SceneReader
from tuftfx.formats.scene_toml.toml_text import dumps
from tuftfx.formats.scene_toml.writer import SceneWriter

PUBLISHED = (ROOT / "engine/formats/scene.schema.json").read_text("utf-8")
VALIDATOR = jsonschema.Draft7Validator(json.loads(PUBLISHED))


def reloaded(scene, path):
    fx.save_scene(scene, path)
    VALIDATOR.validate(tomllib.loads(path.read_text("utf-8")))
    return fx.load_scene(path)


def exact_form(value):
    """Equal only if every bit and type in the two values is."""
    match value:
        case Data():
            return type(value), exact_form(value._values())
        case np.ndarray():
            return value.shape, value.dtype, value.tobytes()
        case Cells():
            return sorted(value)
        case tuple() | list():
            return [exact_form(each) for each in value]
    if hasattr(value, "items"):
        return {key: exact_form(each) for key, each in value.items()}
    return repr(value) if isinstance(value, float) else value


def assert_same_run(first, second):
    for world in (first, second):
        world.step(20)
    assert first.digest() == second.digest()


EMBER = fx.Effect(color=fx.driven("parent_color"), look=fx.Object([PIXELS, "star"]), layer=-3)
MORE = [
    fx.Effect(
        life=fx.choice(1, 2, weights=(1, 3)), speed=fx.vary(0.1, 1e17), yaw=-0.0, size=(1 / 3, 1),
        velocity=fx.choice((0, 1), (1, 0)), acceleration=fx.driven("shot", (0, 0), (1, 1)),
        color=fx.vary("red", 9), end_color=fx.between("#01020304", "gold"),
        spin=fx.driven("shot", fx.choice(1, 2)), drag=fx.driven("shot", fx.Curve({2: 1})),
        on_hit=[fx.Child(EMBER, (1, 3), aimed=True)], message='"\\\n\x7f\xe9',
        attached=fx.Emitter(EMBER, fx.Rate(fx.Curve({0: 1, 5: 0}))),
        interactors=["wind", fx.Gravity], deflectors=(),
    ),
    fx.Effect(color=fx.driven("shot", fx.Gradient({0: "red", 7: "blue"})), size=fx.Curve({0.5: 1})),
    fx.Gradient("red", "blue", tint=fx.choice("white", "gray")),
    fx.Sprite(["disc", PIXELS], blend=(774, 0)),
    fx.Mesh(*cube(0.1), colors=["red"] * 8),
    fx.Object([fx.Mesh(*cube())]),
    fx.Bursts(fx.Burst(1, (2, 5), cycles=3, interval=0.1), (4, 5), burst_position="linear"),
    fx.Emitter(FOREVER, direction=(0.3, 0.7), capacity=fx.ParticleSet(9), seed=2**63 - 1),
    fx.PointsShape([(0, 0), (1, 1)], ids=[2**40, 5], stamps={"heat": [0.1, 7.038531e-26]}),
    fx.spawn({"P": [(0, 0)], "N": [(0, 1)], "id": [4], "w": [0.3]}, velocity=(0, 1)),
    fx.spawn({"P": np.zeros((4000, 2)), "type": np.ones(4000)}),
    fx.PointsShape([(0, 0)], stamps={"type": [1], "use": [2], "file": [3]}),
    fx.GrassPatch(
        np.eye(2), height=np.array([1, 2]), color=["red", "tan"], up=np.eye(2) + 1,
        force=np.ones((2, 5, 2)), velocity=np.eye(2), rest_angles=(1, 2, 3, 4), textures=[PIXELS],
    ),
    fx.GrassPatch(fx.TileShape(["#."], size=8, tops=True), height=(1, 2), density=1, up="normal"),
    fx.GrassPatch(skin=fx.Skin(*cube(), bind_to=[0, 1], bindings=[(1, 0.1, 0.2)]), height=1),
    fx.spawn([(0, 0)], bursts=[(0, 5)]),
    fx.spawn({"P": [], "id": [], "heat": []}, bursts=[(0, {"x": 2, "y": 5})]),
    fx.PointsShape([]),
    fx.Attractor(viewer_z=0.5),
    fx.Effect(attached=fx.Emitter(EMBER, fx.EvenRing(life=1), capacity=4, limit=3)),
    fx.MeshShape([(0, 0), (2, 1), (4, 0), (2, 3)], [(0, 1, 2, 3)]),
    fx.MaskShape(np.ones((3, 3))),
    fx.BoxDeflector(pygame.Rect(-5, 3, 11, 7)),
    fx.MeshDeflector([(0, 0), (1, 0), (0, 1)], [(0, 1), (1, 2)]),
    fx.TileDeflector({(-3, 4), (2, -1)}, size=(2, 3)),
    fx.TileDeflector(set(), size=1),
    fx.TileDeflector(np.eye(400), size=1),
    fx.SpringPoints(np.random.default_rng(0).random((2000, 2))),
    fx.Transform((1, 2, 3), toward=(1, 1, 1), scale=(1, 2, 3)),
]  # fmt: skip


@pytest.mark.parametrize(
    "example", [each for each in EXAMPLES + MORE if each._in_files], ids=lambda e: type(e).__name__
)
def test_every_description_comes_back_bit_for_bit(tmp_path, example):
    writer = SceneWriter(tmp_path / "a.toml")
    spelling = writer.value(example)
    for path, data in writer.sidecars.items():
        write(path, data)
    text = dumps({"value": [spelling, 0], "effects": writer.effects})
    document = Document(write(tmp_path / "a.toml", text))
    reader = SceneReader(document)
    for name, raw in document.data["effects"].items():
        reader.names.declare(name, raw, (name,), fx.Effect)
    with document.at(()):
        again = reader.value(document.data["value"][0], ())
    document.finish()
    assert exact_form(again) == exact_form(example)

    entities = {"a": writer.component(example)} if isinstance(example, Component) else {}
    VALIDATOR.validate({"tuftfx": 1, "effects": writer.effects, "entities": entities})
    if not isinstance(example, fx.Effect):
        part = VALIDATOR.schema["definitions"][type(example).__name__]
        VALIDATOR.evolve(schema=part).validate(spelling)


@pytest.mark.parametrize("name", [*demo_names(), ROOT / "examples/campfire.toml"], ids=str)
def test_each_demo_reloads_to_the_same_digest_and_saves_the_same_again(tmp_path, name):
    scene, path = fx.load_scene(name), tmp_path / "scene.toml"
    again, text = reloaded(scene, path), path.read_text("utf-8")
    fx.save_scene(again, path)
    assert tomllib.loads(path.read_text("utf-8")) == tomllib.loads(text)
    assert (again.size, repr(again.camera)) == (scene.size, repr(scene.camera))
    assert again.entities.items() >= scene.entities.items()
    assert_same_run(scene.world, again.world)


@pytest.mark.parametrize("name", fx.presets.__all__)
@pytest.mark.parametrize(("dims", "crisp"), [(2, False), (3, False), (2, True)])
def test_each_preset_reloads_to_the_same_digest(tmp_path, name, dims, crisp):
    preset = getattr(fx.presets, name)(dims=dims, crisp=crisp)
    fx.save_effect(preset, tmp_path / "preset.toml")
    again = fx.load_effect(tmp_path / "preset.toml")
    assert again.effect == preset.effect
    assert_same_run(world_with(preset, dims=dims), world_with(again, dims=dims))


def test_gaps_in_entity_numbers_shared_parts_and_world_options_survive(tmp_path):
    world = fx.World(seed=-5, dt=1 / 144, max_catch_up=0.1, max_particles=70)
    hand, budget, spray = fx.Transform((3, 4)), fx.ParticleSet(50), fx.Effect(jitter=99)
    for _ in range(3):
        world.remove(world.add(fx.Gravity(1)))
        world.add(hand, fx.Emitter(spray, fx.Rate(500), capacity=budget), pygame.Clock())
    again = reloaded(world, tmp_path / "gaps.toml").world
    assert again.get(2, fx.Transform) is again.get(6, fx.Transform)
    for each in (world, again):
        each.update(1)
        each.burst(spray, 99)
    assert_same_run(world, again)
    assert again.stats.alive == 70


numbers = st.floats(-1e6, 1e6)


@given(st.tuples(numbers, numbers).filter(any), numbers, st.text(min_size=1))
def test_any_numbers_and_names_survive(tmp_path, vector, number, name):
    emitter = fx.Emitter(fx.Effect(speed=number, layer=name), fx.Rate(1), direction=vector)
    curve = fx.SpringPoints([vector])
    scene = fx.Scene(world_with(emitter, curve), entities={name: 1}, effects={name: emitter.effect})
    fx.save_scene(scene, tmp_path / "any.toml")
    again = fx.load_scene(tmp_path / "any.toml")
    for part in (emitter, curve):
        assert exact_form(again.world.get(again.entities[name], type(part))) == exact_form(part)


def test_a_folder_can_be_moved_with_its_textures(tmp_path, monkeypatch):
    write(tmp_path / "game/art/kept.png", image_bytes())
    changed = write(tmp_path / "game/art/changed.png", image_bytes(pixels=PIXELS[::-1]))
    monkeypatch.chdir(tmp_path / "game/art")
    effect = fx.Effect(look=fx.Sprite(["kept.png", "changed.png", PIXELS[:, ::-1], "star"]))
    monkeypatch.chdir(tmp_path)
    write(changed, "no longer an image")
    fx.save_effect(effect, "game/fire.toml")
    names = re.findall(
        r'"([\w/]+?)(?:[0-9a-f]{12})?\.png"', (tmp_path / "game/fire.toml").read_text()
    )
    assert names == ["art/kept", "fire_files/", "fire_files/"]
    shutil.move("game", "moved")
    assert fx.load_effect("moved/fire.toml").effect == effect


def test_a_3d_effect_is_saved_with_a_3d_world(tmp_path):
    fx.save_effect(fx.Effect(velocity=(0, 1, 0)), tmp_path / "up.toml")
    assert fx.load_scene(tmp_path / "up.toml").world.dims == 3


def test_a_save_that_fails_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    path = write(tmp_path / "scene.toml", "precious")
    with pytest.raises(TypeError, match=r"Effect\.interactors: a file cannot hold"):
        fx.save_effect(fx.Effect(interactors=type("Mine", (fx.Gravity,), {})), path)
    with pytest.raises(TypeError, match="a Scene or a World"):
        fx.save_scene(FOREVER, path)
    with pytest.raises(ValueError, match="only TOML can be written"):
        fx.save_effect(FOREVER, tmp_path / "original.pex")
    with pytest.raises(ValueError, match="surrogates not allowed"):  # TOML has no way to write one
        fx.save_effect(fx.Effect(layer="\udce9"), path)
    with pytest.raises(FileNotFoundError, match="there is no folder"):
        fx.save_effect(FOREVER, tmp_path / "absent/a.toml")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"No space left.*scene\.toml"):
        fx.save_scene(fx.World(), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "precious")


def test_what_would_not_load_again_is_not_saved(tmp_path):
    path = write(tmp_path / "scene.toml", "precious")
    shape = fx.PointsShape([(0, 0)], stamps={"vary": [1]})
    with pytest.raises(ValueError, match=r"scene\.toml: .*stamps: .*so it was not saved"):
        fx.save_effect(fx.Emitter(fx.Effect(look=fx.Sprite(PIXELS)), shape=shape), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "precious")


def test_edited_grass_is_saved_as_it_began_with_a_warning(tmp_path):
    patch, path = fx.GrassPatch(np.eye(2), height=5), tmp_path / "a.toml"
    world = world_with(patch)
    world.grass(1).remove([0])
    with pytest.warns(UserWarning, match="planted or removed"):
        assert len(reloaded(world, path).world.grass(1)) == 2
    patch.force = np.ones((1, 2))
    with pytest.warns(UserWarning, match="planted"), pytest.raises(ValueError, match="not saved"):
        fx.save_scene(world, path)


def test_a_read_only_file_is_not_replaced(tmp_path):
    path = write(tmp_path / "scene.toml", "precious")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match=r"read-only.*scene\.toml"):
        fx.save_effect(fx.Effect(look=fx.Sprite(PIXELS)), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "precious")


@pytest.mark.skipif(os.name == "nt", reason="it has no such pipes")
def test_nor_is_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OSError, match="Not an ordinary file"):
        fx.save_effect(FOREVER, tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()


def test_a_save_outlasts_a_brief_lock_such_as_windows_takes(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(13, "Access is denied")] * 2, os.replace

    def locked(draft, target):
        if refusals:
            raise refusals.pop()
        replace(draft, target)

    monkeypatch.setattr(disk, "_RETRY_PAUSES", (0, 0))
    monkeypatch.setattr(os, "replace", locked)
    fx.save_effect(FOREVER, tmp_path / "a.toml")
    assert fx.load_effect(tmp_path / "a.toml").effect == FOREVER


def test_what_a_file_cannot_hold_is_left_out_with_a_warning(tmp_path):
    world = world_with(fx.Follow(pygame.Rect(0, 0, 10, 20)))
    with pytest.warns(UserWarning, match="cannot hold a Follow"):
        again = reloaded(world, tmp_path / "a.toml")
    assert again.world.get(1, fx.Transform).position == (5, 10)


def test_the_published_schema_is_current():
    command = "python -m tuftfx.formats.scene_toml.schema engine/formats/scene.schema.json"
    assert json.loads(PUBLISHED) == schema.schema(), f"run: {command}"
    jsonschema.Draft7Validator.check_schema(VALIDATOR.schema)


def test_the_schema_accepts_what_people_write():
    manual = (ROOT / "docs/files.md").read_text("utf-8")
    example = (ROOT / "examples/campfire.toml").read_text("utf-8")
    kept = (ROOT / "tests/kept/format-1/scene.toml").read_text("utf-8")
    solver = (ROOT / "tests/kept/solver-forms/scene.toml").read_text("utf-8")
    for text in (example, kept, solver, *re.findall(r"(?s)```toml\n(.*?)```", manual)):
        VALIDATOR.validate(tomllib.loads(text))


@pytest.mark.parametrize(
    "text",
    [
        "entities.a.Gravty = 1",
        "entities.a.Gravity.forse = 1",
        'entities.a.Gravity = "down"',
        'entities.a.Emitter = { effect = "a", space = "locl" }',
        'entities.a.Emitter = { effect = "a", generators = [{ Sprite = {} }] }',
        "entities.a.MeshDeflector.frction = 1",
        "effects.a.colour = 1",
        "effects.a.life = true",
        "entities.a.spawn = { points = [], lifetime = { x = 1, z = 2 } }",
        "effects.a.look = { Sprite = { blnd = 1 } }",
        "world.dims = 2.5",
        'entities.a.Emitter.preset = "fier"',
        'entities.a.Emitter = { preset = "fire", scale = "big" }',
    ],
)
def test_the_schema_refuses_mistakes(text):
    assert not VALIDATOR.is_valid(tomllib.loads(f"tuftfx = 1\n{text}"))


def test_a_saved_image_has_the_same_name_however_it_is_compressed(tmp_path, monkeypatch):
    def save(folder):
        (tmp_path / folder).mkdir()
        fx.save_effect(fx.Effect(look=fx.Sprite(PIXELS)), tmp_path / folder / "fire.toml")
        (image,) = (tmp_path / folder / "fire_files").iterdir()
        return image

    usual = save("usual")
    monkeypatch.setattr(Image.Image, "save", partialmethod(Image.Image.save, compress_level=0))
    other = save("other")
    assert other.read_bytes() != usual.read_bytes()
    assert other.name == usual.name
