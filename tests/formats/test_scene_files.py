"""TOML scenes: what a person writes, and what is said when it is wrong."""

import re
import shutil
import tomllib

import numpy as np
import pygame
import pytest
from support import ROOT
from support.effect_files import PIXELS, image_bytes, write

import tuftfx as fx
from tuftfx.formats.check import problems_in
from tuftfx.formats.scene_toml.document import Document
from tuftfx.formats.scene_toml.reader import SceneReader

MANUAL = (ROOT / "docs/files.md").read_text("utf-8")
BOWL = "# caf\xe9\nv 0 0 5 1 0 0\nv 4 0 5 0 1 0\nv 4 3 5 0 0 1\nv 0 3 5 1 1 1\nf 1/1/1 2//1 -2 4\n"


def load(folder, text, name="scene.toml"):
    return fx.load_scene(write(folder / name, f"tuftfx = 1\n{text}"))


def digest_after(world, steps=30):
    world.step(steps)
    assert world.stats.alive
    return world.digest()


def test_the_manuals_first_scene_is_the_same_as_its_python(tmp_path):
    scene = fx.load_scene(
        write(tmp_path / "a.toml", re.findall(r"(?s)```toml\n(.*?)```", MANUAL)[0])
    )
    sparks = fx.Effect(
        life=(0.3, 0.6), speed=(120, 240), spread=35, size=3,
        color=fx.Gradient("white", "gold", "#ff200000"), look=fx.OrientedSprite(blend="add"),
    )  # fmt: skip
    world = fx.World()
    world.add(fx.Transform((0, 500)), fx.InfinitePlaneDeflector(friction=0.3), fx.Gravity(400))
    world.add(fx.Transform((480, 460), toward=(0, -1)), fx.Emitter(sparks, fx.Rate(200)))
    assert (scene.entities, scene.effects) == ({"floor": 1, "torch": 2}, {"sparks": sparks})
    assert digest_after(scene.world) == digest_after(world)


def test_the_manuals_second_scene_shares_changes_and_finds_files(tmp_path):
    files = [
        write(tmp_path / "b.toml", re.findall(r"(?s)```toml\n(.*?)```", MANUAL)[1]),
        write(tmp_path / "art/ember.png", image_bytes()),
        shutil.copy(ROOT / "examples/flame.pex", tmp_path / "flame.pex"),
        write(tmp_path / "art/bowl.obj", BOWL),
    ]
    scene = fx.load_scene(files[0])
    get, (cinders, flame, _, walls) = scene.world.get, scene.entities.values()
    assert list(scene.files) == files
    assert get(cinders, fx.Transform) is get(flame, fx.Transform)
    assert get(cinders, fx.Emitter).capacity.capacity == 500
    assert (scene.effects["cinder"].size, scene.effects["cinder"].jitter) == (3, 40)
    assert (scene.effects["cinder"].look.texture.pixels == PIXELS).all()
    assert get(flame, fx.Emitter).effect == fx.load_effect(files[2]).effect.replace(color="azure")
    assert (get(flame, fx.Emitter).duration, get(flame, fx.Emitter).capacity) == (2, 220)
    assert get(walls, fx.MeshDeflector).vertices.tolist() == [[0, 0], [4, 0], [4, 3], [0, 3]]
    assert get(walls, fx.MeshDeflector).faces.tolist() == [[0, 1, 2], [0, 2, 3]]
    assert len(get(walls, fx.TileDeflector).cells) == 6


SPELLINGS = re.findall(r"^\| `(.+)` \| `([\[{].+)` \|$", MANUAL, re.MULTILINE)


def test_each_spelling_in_the_manual_means_its_python(tmp_path):
    assert len(SPELLINGS) == 19
    for python, toml in SPELLINGS:
        document = Document(write(tmp_path / "value.toml", f"x = {toml}"))
        value = SceneReader(document).value(document.data["x"], ("x",))
        expected = eval(python, {"fx": fx, "pygame": pygame})
        assert repr(value) == repr(list(expected) if python[0] == "(" else expected)


def test_the_picture_the_world_and_the_camera(tmp_path):
    scene = load(
        tmp_path,
        'size = [320, 200]\nupscale = 3\nsky = "navy"\n[[step]]\nat = 1\n'
        '[world]\ndims = 3\ndt = "1/120"\ntime_scale = 0.5\n[camera]\nposition = [1, 2, 3]',
    )
    assert (scene.title, scene.size, scene.upscale) == ("scene", (320, 200), 3)
    assert scene.sky == ((0, 0, 128, 255),) * 2
    assert (scene.world.dims, scene.world.dt, scene.world.time_scale) == (3, 1 / 120, 0.5)
    assert repr(scene.camera) == repr(fx.Camera3D((1, 2, 3)))


def test_a_mesh_file_gives_a_look_its_colours(tmp_path):
    write(
        tmp_path / "gem.OBJ", BOWL.replace("\n", "\r\n").replace("v 0", "v\xa00").encode("cp1252")
    )
    scene = load(tmp_path, 'world.dims = 3\neffects.a.look.Object = [{ file = "gem.obj" }]')
    (mesh,) = scene.effects["a"].look.members
    assert (mesh.vertices[2].tolist(), mesh.colors[1].tolist()) == ([4, 3, 5], [0, 255, 0, 255])


def test_a_name_is_a_demo_and_a_missing_file_says_so(tmp_path):
    assert type(fx.load_scene("fountain")).__name__ == "Fountain"
    with pytest.raises(ValueError, match="did you mean 'fountain'"):
        fx.load_scene("fountian")
    write(tmp_path / "fire.toml", "")
    for load_file in (fx.load_scene, fx.load_effect):
        with pytest.raises(FileNotFoundError, match=r"fier.toml: .* did you mean 'fire.toml'"):
            load_file(tmp_path / "fier.toml")
        with pytest.raises(ValueError, match="it is a folder"):
            load_file(tmp_path)
        with pytest.raises(TypeError, match="path: "):
            load_file(3)


def test_a_test_that_names_its_scene_loads_as_that_scene(tmp_path):
    yard = write(tmp_path / "art/yard.toml", 'tuftfx = 1\ntitle = "Yard"\neffects.a.size = 2')
    scene = load(tmp_path, 'scene = "art/yard.toml"\neffects.b = { use = "a", life = 3 }')
    assert (scene.title, scene.files) == ("Yard", (tmp_path / "scene.toml", yard))
    assert scene.effects["b"] == fx.Effect(size=2, life=3)
    assert load(tmp_path, 'scene = "scene.toml"', "test_again.toml").title == "Yard"
    assert type(load(tmp_path, 'scene = "fountain"')).__name__ == "Fountain"


@pytest.mark.parametrize("name", fx.presets.__all__)
def test_a_preset_is_the_same_as_in_python(tmp_path, name, dims):
    given = f'preset = "{name}", scale = 0.5, color = {{ use = "tint" }}'
    scene = load(
        tmp_path,
        f'world.dims = {dims}\nshared.tint = "teal"\neffects.a = {{ {given}, bounce = 0.3 }}\n'
        f"entities.b.Emitter = {{ {given}, seed = 4 }}",
    )
    expected = getattr(fx.presets, name)(scale=0.5, color="teal", dims=dims).replace(seed=4)
    loaded = scene.world.get(1, fx.Emitter)
    assert (loaded.effect, repr(loaded)) == (expected.effect, repr(expected))
    assert scene.effects["a"] == expected.effect.replace(bounce=0.3)


def test_a_file_of_only_effects_shows_each_and_any_other_stays_empty(tmp_path):
    text = 'effects.a.speed = 60\neffects.b = {}\neffects.c.size.driven = "girth"\n'
    scene = load(tmp_path, text)
    scene.world.step(60)
    assert (list(scene.entities), scene.world.stats.born) == (["a", "b"], 100)
    assert scene.world.particles(scene.effects["a"]).velocity[:, 1].max() < -59
    assert load(tmp_path, text + "[[step]]").entities == {}
    fx.save_scene(fx.Scene(fx.World(), effects=scene.effects), tmp_path / "empty.toml")
    assert fx.load_scene(tmp_path / "empty.toml").entities == {}


def test_load_effect_picks_by_name(tmp_path):
    text = "tuftfx = 1\neffects.a.size = 2\neffects.b.size = 3\n"
    path = write(tmp_path / "two.toml", text)
    assert fx.load_effect(path, name="b").effect.size == 3
    with pytest.raises(ValueError, match="several effects, so give one as name: a, b"):
        fx.load_effect(path)
    with pytest.raises(ValueError, match="no emitter or effect named 'c'"):
        fx.load_effect(path, name="c")
    write(path, text + 'entities.jet.Emitter = { effect = "a", capacity = 7 }')
    assert fx.load_effect(path).capacity == 7


ACCENTED = '[effects."\xe9t\xe9"]\nlook.Sprite = "art/caf\xe9.png"\nlayer = """\nx\n"""\n'


@pytest.mark.parametrize(
    "content",
    [
        f"tuftfx = 1\n{ACCENTED}".replace("\n", "\r\n").encode("utf-8-sig"),
        f"tuftfx = 1\n{ACCENTED}".encode("utf-16"),
        f"tuftfx = 1\n{ACCENTED}".encode("utf-16-le"),
        f"tuftfx = 1\n{ACCENTED}".replace("art/caf\xe9.png", "ART/Cafe\u0301.PNG"),
        f"tuftfx = 1\n{ACCENTED}".replace('"art/caf\xe9.png"', "'.\\art\\caf\xe9.png'"),
        f"tuftfx = 1\n{ACCENTED}".replace("art/caf\xe9", r"art\fire"),
    ],
    ids=["mark and CRLF", "UTF-16", "no mark", "case", "backslashes", "a backslash that escapes"],
)
def test_however_it_was_saved_it_reads_the_same(tmp_path, content):
    for name in ("caf\xe9", "fire"):
        write(tmp_path / f"art/{name}.png", image_bytes())
    effects = fx.load_scene(write(tmp_path / "A.TOML", content)).effects
    assert effects == {"\xe9t\xe9": fx.Effect(look=fx.Sprite(PIXELS), layer="x\n")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[effects.a]\ncolour = 1", r":3: effects.a.colour: .* did you mean 'color'"),
        ("[effects.a]\nLife = 1", "did you mean 'life'"),
        ("[effects.a]\nlife = -1", ":3: effects.a.life: must be at least 0"),
        ("[effects.a]\nlife = 2026-01-01", "effects.a.life: must be a number"),
        ("[effects.a]\nlook = { Sprit = {} }", "did you mean 'Sprite'"),
        ("[effects.a]\nsize = { betwen = [1, 2] }", "did you mean 'between'"),
        ("[effects.a]\nsize = { vary = 1 }", r"write \{ vary = \[mean, variance\] \}"),
        ("[effects.a]\nsize = { vary = [1, 2], by = 3 }", "vary does not take by"),
        ('[effects.a]\nlook.Sprite = "smok"', "did you mean 'smoke'"),
        ('[effects.a]\nlook.Sprite = "//host/share/a.png"', "on another machine"),
        ('[effects.a]\nlook = { Sprite = "disc", texture = "star" }', "given twice"),
        ("[effects.a]\nlook.Line = 1", "Line takes a table"),
        ('[effects.a]\ninteractors = { type = "Gravty" }', "did you mean 'Gravity'"),
        ("[effects.a]\nvelocity = [1, 2, 3]", "has 3 axes, but the world has 2"),
        ('[effects.a]\non_hit = { effect = "a" }', "it uses itself: a uses a"),
        ('[effects.a]\nfile = "scene.toml"', "names itself"),
        ("[effects.a]\n[shared]\na = 1", ":4: shared.a: the name 'a' is taken by effects"),
        ('[shared]\na = 1\nb = { use = "a", size = 2 }', "has no fields"),
        ("[entities.a]\nemitter = {}", ":3: .*no component 'emitter'; did you mean 'Emitter'"),
        ('[effects.spark]\n[entities.a]\nEmitter = "sprak"', ":4: .*did you mean 'spark'"),
        ('[entities.a]\nEmitter = "fire.pex"', r'write \{ file = "fire.pex" \}'),
        ('[entities.a]\nEmitter.preset = "fier"', ":3: .* did you mean 'fire'"),
        ('[effects.a]\npreset = "rain"\nammount = 2', "did you mean 'amount'"),
        ('[effects.a]\npreset = "fire"\ndims = 3', "'dims' is neither an option of fire"),
        ('[effects.a]\npreset = "fire"\nscale = 0', "scale: must be from"),
        ('[effects.a]\npreset = "fire"\nuse = "b"', "give use or preset, not both"),
        ('[shared]\na.type = "Sprite"', "no interactor or deflector 'Sprite'"),
        ("[entities.a]\nEmitter = { rain = {} }", 'write { preset = "rain" }'),
        ('[entities.a]\nEmitter = "rain"', 'write { preset = "rain" }'),
        ("[entities.a]\nrain = {}", 'write Emitter = { preset = "rain" }'),
        ('[entities.a]\npreset = "rain"', "as in Emitter.preset"),
        ('[entities.a]\n[entities.b]\nTransform.use = "a"', r"an entity: .* under \[shared\]"),
        ("[entities.a]\nMagnet = 1", "Magnet needs radius"),
        ("[entities.a]\nFollow = [0, 0]", "no component 'Follow' in a file: only Python"),
        ("[entities.a]\nposition = [0, 0]", "write Transform.position"),
        ("[entities.a]\nEmitter = { effect = {}, Rate = 9 }", r"write generators = \{ Rate"),
        ("[effects.a]\nlife = 1\nsize = 2\nGravity = 3", r"a.Gravity: .* in an \[entities"),
        ("[effects.a]\nlook = 3", r"such as \{ Sprite = \{\} \} or .*, not 3"),
        ('[effects.a]\ncolor = ["red", "tan"]', r"use \{ between = \[a, b\] \}"),
        ("[entities.a]\nEmitter = { effect = {},\nlimit = 1 }", "must fit on one line"),
        ("[entities.a]\nTransform = [1, 2, 3]", ":3: entities.a.Transform: .* has 3 axes"),
        ('[entities.a]\nMeshDeflector.file = "a.fbx"', "must be a Wavefront .obj"),
        ("[entities.a]\n[entities.b]\nid = 1", ":4: entities.b.id: must be from 2"),
        ("[[entities]]\nGravity = 1", r"write \[entities.NAME\]"),
        ("[entites.a]", ":2: entites: unknown key; did you mean 'entities'"),
        ("[world]\ndims = 4", ":3: world.dims: must be from 2 to 3"),
        ("[camera]\nzoom = 0", ":3: camera.zoom: must be greater than zero"),
        ("size = [0, 0]", ":2: size: must be from 1"),
        ("picture_time = 1,5", ":2: it is not TOML: .* a decimal point"),
        ("debug = True", "in lower case"),
        ("size = (1, 2)", "square brackets"),
        ("sky = #102030", "put text in quotes"),
        ('title = "art\\spark.png"', "forward slashes"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(ValueError, match=message) as caught:
        load(tmp_path, text)
    assert len(caught.value.problems) == 1
    assert str(caught.value).startswith(f"{tmp_path / 'scene.toml'}:")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[entities.a]", "starts with its format's version: tuftfx = 1"),
        ("tuftfx = 2\nnew = 1", ":1: its format is 2, but this version of tuftfx reads format 1$"),
        ("tuftfx = 1\n# caf\xe9".encode("cp1252"), ":2: it is not UTF-8 text"),
    ],
)
def test_a_file_that_cannot_be_begun(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        fx.load_scene(write(tmp_path / "scene.toml", content))


def test_every_problem_is_listed_once_in_order_with_its_line(tmp_path):
    write(tmp_path / "inner.pex", "<a>\n<b>")
    write(tmp_path / "mesh.obj", "v 0 0 0\nf 1 2 3")
    text = """tuftfx = 1
        title = '''
        [not.a.table] = {'''  # nor [this
        [effects."a.b"]
        life = -1
        sise = 2
        [entities.one]
        Emitter.effect = "a.b"
        Emitter.generators = [
          { Rate = 1 },
          { Rate = -1 },
        ]
        Gravity = "down"
        [entities.two]
        Emitter.file = "inner.pex"
        MeshDeflector.file = "mesh.obj"
        MutationBox = { speed = 1, to_texture = "lost.png" }
        [world]
        seed = 0.5
    """
    problems = problems_in(write(tmp_path / "scene.toml", text))
    assert [(each.file.name, each.line) for each in problems] == [
        *(("scene.toml", line) for line in (5, 6, 11, 13, 17, 19)),
        ("inner.pex", 2),
        ("mesh.obj", 2),
    ]
    assert problems[2].place == ("entities", "one", "Emitter", "generators", 1, "Rate")
    with pytest.raises(ValueError, match=r"\(and 7 more\)$") as caught:
        fx.load_scene(tmp_path / "scene.toml")
    assert tmp_path / "lost.png" in caught.value.files
    assert problems_in(ROOT / "examples/campfire.toml") == []


def test_lines_are_known_in_arrays_of_tables(tmp_path):
    text = "[[step]]\na = 1\n[[step]]\n\nb.c = [1, { d = 2 }]\n[step.e]\nf = 3\n"
    document = Document(write(tmp_path / "steps.toml", text))
    assert document.data == tomllib.loads(text)
    places = [(0, "a"), (1,), (1, "b", "c", 1, "d"), (1, "e", "f"), (1, "absent")]
    assert [document.line(("step", *place)) for place in places] == [2, 3, 5, 7, 3]


def test_a_file_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return (open, (str(tmp_path / "sprung"), "w"))

    np.save(tmp_path / "trap.npy", np.array([Trap()], object), allow_pickle=True)
    write(tmp_path / "trap.png", "%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 4 4\nshowpage\n")
    for text, message in (
        ('shared.a.file = "trap.npy"', "cannot read the array"),
        ('shared.a.file = "trap.png"', "is none of PNG"),
        ('entities.a.load_scene = "x"', "no component"),
        ("shared.a.Effect.__init__ = {}", "no field"),
    ):
        with pytest.raises(ValueError, match=message):
            load(tmp_path, text)
    assert not (tmp_path / "sprung").exists()


def test_a_file_named_without_its_suffix_is_suggested(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "yard.toml", "tuftfx = 1").parent)
    with pytest.raises(ValueError, match=r"did you mean 'yard\.toml'"):
        fx.load_scene("yard")


def test_checking_finds_an_emitter_that_would_emit_nothing(tmp_path):
    path = write(tmp_path / "a.toml", "tuftfx = 1\nentities.a.Emitter.effect = {}")
    assert [(each.line, each.message[:16]) for each in problems_in(path)] == [
        (2, "it emits nothing")
    ]
    write(path, path.read_text() + "\nentities.a.Emitter.enabled = false")
    assert problems_in(path) == []


def test_a_file_can_ask_for_a_presets_crisp_form(tmp_path):
    text = 'tuftfx = 1\nentities.a.Emitter = { preset = "hit", crisp = true }'
    (tmp_path / "a.toml").write_text(text)
    scene = fx.load_scene(tmp_path / "a.toml")
    emitter = scene.world.get(scene.entities["a"], fx.Emitter)
    assert emitter.effect == fx.presets.hit(crisp=True).effect
