"""Godot's scenes as files: their trees, the files that they name, their syntax, and damage."""

import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image
from support import close
from support.effect_files import write
from support.godot_files import (
    HEADING,
    both,
    cpu,
    curve,
    ext,
    external,
    gpu,
    gradient,
    load,
    load_with_notes,
    material,
    node,
    resource,
    section,
    sub,
)
from support.mutated_files import mutations, runs_or_is_refused

import tuftfx as fx
from tuftfx import cli
from tuftfx.formats import limits
from tuftfx.formats.effects import read_effect
from tuftfx.formats.problems import FileError

ROOT = node("Root", "Node2D", None, position="Vector2(500, 300)")
ANIMATION = {
    "tracks/0/path": 'NodePath("Fire:emitting")',
    "tracks/0/keys": '{"times": PackedFloat32Array(0, 2), "values": [false, true]}',
    "tracks/1/path": 'NodePath("Arm/Smoke:emitting")',
    "tracks/1/keys": '{\n"times": PackedFloat32Array(2.25),\n"values": [true]\n}',
}
CAMPFIRE = "".join(
    [
        HEADING,
        curve("c", (0, 0.5, 0, 2), (0.4, 1, 0, 0), (1, 0.1, -1, 0)),
        resource("CurveTexture", "ct", curve=sub("c")),
        gradient("g", "0, 0.5, 1", "1, 1, 0, 1, 1, 0, 0, 1, 0, 0, 0, 0", interpolation_mode=2),
        resource("GradientTexture2D", "dot", gradient=sub("g"), width=8, height=8, fill=1),
        resource("AtlasTexture", "part", atlas=sub("dot"), region="Rect2(0, 2, 8, 4)"),
        resource("CanvasItemMaterial", "m", particles_animation=True, particles_anim_h_frames=2),
        material(
            "smoke", emission_shape=6, emission_ring_radius=9, emission_ring_cone_angle=70,
            scale_curve=sub("ct"), hue_variation_max=0.1, color_initial_ramp=sub("g"),
            sub_emitter_mode=2, sub_emitter_amount_at_end=2, lifetime_randomness=0.3,
            **both("initial_velocity", 5, 9), **both("radial_velocity", 3), **both("damping", 1, 2),
            **both("linear_accel", 1, 4), linear_accel_curve=sub("ct"),
        ),
        material("ash", **both("initial_velocity", 1, 2), **both("scale", 2)),
        resource("Animation", "light", **ANIMATION),
        resource("AnimationLibrary", "all", _data=f'{{\n&"light": {sub("light")}\n}}'),
        ROOT,
        node(
            "Fire", amount=20, lifetime=0.5, emitting=False, explosiveness=0.5, one_shot=True,
            speed_scale=2, texture=sub("part"), material=sub("m"), color_ramp=sub("g"),
            emission_shape=3, emission_rect_extents="Vector2(9, 2)", local_coords=True,
            rotation=0.3, angle_curve=sub("c"), **both("angle", 5, 50), **both("anim_speed", 1, 2),
        ),
        node("Arm", "Node2D", position="Vector2(4, 5)", scale="Vector2(1, 2)"),
        node(
            "Smoke", "GPUParticles2D", "Arm", process_material=sub("smoke"), emitting=False,
            preprocess=0.5, randomness=1, sub_emitter='NodePath("Ash")',
        ),
        node("Ash", "GPUParticles2D", "Arm/Smoke", process_material=sub("ash"), amount=30),
        node("Player", "AnimationPlayer", libraries=f'{{\n"": {sub("all")}\n}}'),
    ]
)  # fmt: skip


def save_image(path, width=6):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGBA", (width, 2), "red").save(path)


def instance(name, reference, parent=".", **properties):
    above = f' parent="{parent}"' if parent else ""
    return section(f'node name="{name}"{above} instance={ext(reference)}', **properties)


def refusal(folder, text, **options):
    with pytest.raises(FileError) as raised:
        read_effect(write(folder / "puff.tscn", text), **options)
    return str(raised.value).removeprefix(str(folder / "puff.tscn"))


def test_a_scene_is_a_composite_that_saves_as_toml_and_loads_back_the_same(tmp_path):
    campfire = load(tmp_path, CAMPFIRE)
    assert [(part.name, part.delay) for part in campfire] == [("Fire", 0), ("Smoke", 0.25)]
    fx.save_effect(campfire, tmp_path / "saved.toml")
    for saved, part in zip(fx.load_effect(tmp_path / "saved.toml"), campfire, strict=True):
        assert (saved.effect, saved.shape) == (part.effect, part.shape)
        assert repr(saved.replace(effect=fx.Effect())) == repr(part.replace(effect=fx.Effect()))


def test_it_is_checked_rendered_and_named_by_a_scene_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "fire.tscn", CAMPFIRE)
    write(tmp_path / "menu.tscn", HEADING + ROOT)
    text = 'tuftfx = 1\nentities.a.Emitter = { file = "fire.tscn", name = "Smoke" }'
    assert fx.load_scene(write(tmp_path / "scene.toml", text)).entities.keys() == {"a"}
    assert cli.main(["check", "."]) == 0
    assert "menu" not in capsys.readouterr().out
    assert cli.main(["render", "fire.tscn", "--name", "Fire", "-o", "fire.png"]) == 0
    with Image.open("fire.png") as picture:
        assert picture.convert("L").getbbox()


def test_nodes_inherit_from_their_parents_but_not_the_roots_position(tmp_path):
    arm = {"position": "Vector2(10, 0)", "rotation": np.pi / 2, "scale": "Vector2(2, 2)"}
    arm |= {"modulate": "Color(1, 0, 1, 1)", "self_modulate": "Color(0, 0, 0, 1)"}
    text = HEADING + resource("CanvasItemMaterial", "m", blend_mode=1) + ROOT
    text += node("Arm", "Sprite2D", material=sub("m"), texture_filter=1, **arm)
    text += node("Tip", parent="Arm", position="Vector2(5, 0)", use_parent_material=True)
    text += node("Apart", "Node", "Arm") + node(
        "Free", parent="Arm/Apart", position="Vector2(5, 0)"
    )
    tip, free = load(tmp_path, text)
    assert (tip.offset, tip.direction, tip.effect.look.blend) == ((10, 10), (0, 1), "add")
    assert (tip.effect.color, free.effect.color) == ((255, 0, 255, 255), (255,) * 4)
    assert (free.offset, free.direction, free.effect.look.blend) == ((5, 0), (1, 0), "alpha")
    picked = load(tmp_path, text, name="Tip")
    assert (picked.offset, picked.direction, picked.effect) == (None, (0, 1), tip.effect)
    assert [part.offset for part in load(tmp_path, text, name="Arm")] == [(0, 10), (5, 0)]


def test_parts_are_in_godots_drawing_order_and_hidden_ones_are_disabled(tmp_path):
    text = HEADING + ROOT + node("Top", z_index=2) + node("Under", parent="Top", z_index=-3)
    text += node("Middle", visible=False) + node("Behind", parent="Middle", show_behind_parent=True)
    text += node("Fixed", parent="Top", z_index=1, z_as_relative=False)
    parts = [(part.name, part.enabled) for part in load(tmp_path, text)]
    assert parts == [("Under", 1), ("Behind", 0), ("Middle", 0), ("Fixed", 1), ("Top", 1)]
    assert load(tmp_path, text, name="Behind").enabled
    assert load(tmp_path, cpu(visible=False)).enabled


def test_a_name_is_a_nodes_own_or_its_path(tmp_path):
    text = HEADING + ROOT + node("Left") + node("Glow", parent="Left", amount=3)
    text += node("Right") + node("Glow", parent="Right")
    names = [part.name for part in load(tmp_path, text)]
    assert names == ["Left", "Left/Glow", "Right", "Right/Glow"]
    assert load(tmp_path, text, name="Left/Glow").generators[0].per_second == 3
    assert refusal(tmp_path, text, name="Glow").endswith("as name: Left/Glow, Right/Glow")
    assert "did you mean 'Left'" in refusal(tmp_path, text, name="Lift")


def test_instanced_and_inherited_scenes_take_their_overrides(tmp_path):
    torch = HEADING + curve("c", (0, 3, 0, 0)) + ROOT + node("Fire", scale_amount_curve=sub("c"))
    write(tmp_path / "torch.tscn", torch)
    scene = external("res://torch.tscn", "t", "PackedScene")
    text = HEADING + scene + curve("c", (0, 7, 0, 0)) + ROOT
    text += instance("A", "t", position="Vector2(1, 2)") + instance(
        "B", "t", position="Vector2(3, 4)"
    )
    text += section('node name="Fire" parent="B" index="0"', scale_amount_curve=sub("c"))
    parts = [(part.name, part.offset, part.effect.size) for part in load(tmp_path, text)]
    assert parts == [("A/Fire", (1, 2), 3), ("B/Fire", (3, 4), 7)]
    assert load(tmp_path, HEADING + scene + instance("Lamp", "t", None)).effect.size == 3


@pytest.mark.parametrize("has_project", [False, True])
def test_res_paths_lead_from_the_projects_root(tmp_path, has_project):
    save_image(tmp_path / "art/Dot.PNG")
    save_image(tmp_path / "fx/fire/dot.png", width=1)
    if has_project:
        settings = "[rendering]\ntextures/canvas_textures/default_texture_filter=0\n"
        write(tmp_path / "project.godot", settings)
    shared = '[gd_resource type="ParticleProcessMaterial" format=3]\n' + curve("c", (0, 2, 0, 0))
    write(tmp_path / "art/fire.tres", shared + section("resource", scale_curve=sub("c")))
    text = HEADING + external("res://art/dot.png", "1") + external("res://art/fire.tres", "2")
    text += node("Fire", "GPUParticles2D", None, texture=ext(1), process_material=ext(2))
    effect = load(tmp_path / "fx/fire", text).effect
    assert (effect.size, effect.look.crisp) == (12, has_project)


def test_a_given_texture_keeps_the_size_of_a_node_that_had_none(tmp_path):
    save_image(tmp_path / "other.png")
    named = cpu(external("res://gone.png", "1"), texture=ext(1), scale_amount_min=2)
    assert load(tmp_path, named, texture=tmp_path / "other.png").effect.size == 12
    assert load(tmp_path, cpu(scale_amount_min=2), texture=tmp_path / "other.png").effect.size == 2


@pytest.mark.parametrize("size", ['width="12" height="6px"', 'viewBox="0 0 12 6"'])
def test_an_svg_is_drawn_at_its_own_size(tmp_path, size):
    svg = f'<svg {size}><rect width="6" height="6" fill="red"/></svg>'
    write(tmp_path / "icon.svg", svg)
    text = cpu(external("res://icon.svg", "1"), texture=ext(1))
    pixels = load(tmp_path, text).effect.look.texture.pixels
    assert (pixels.shape, pixels[3, 2].tolist(), pixels[3, 9, 3]) == (
        (6, 12, 4),
        [255, 0, 0, 255],
        0,
    )
    write(tmp_path / "icon.svg", svg.replace("12", "99999"))
    assert "cannot read the image 'icon.svg'" in refusal(tmp_path, text)


@pytest.mark.parametrize(
    ("options", "row"),
    [
        ({}, [0, 0.5, 1, 1, 1]),
        ({"repeat": 1}, [0, 0.5, 0, 0.5, 0]),
        ({"repeat": 2}, [0, 0.5, 1, 0.5, 0]),
        ({"fill": 1}, [0.5, 0.5**0.5, 1, 1, 1]),
        ({"fill": 2}, [0.5, 0.5, 1, 1, 1]),
    ],
)
def test_a_gradient_texture_is_filled_as_in_godot(tmp_path, options, row):
    own = {"gradient": sub("g"), "width": 5, "height": 5, "fill_to": "Vector2(0.5, 0)"}
    parts = resource("Gradient", "g"), resource("GradientTexture2D", "t", **own | options)
    parts += (resource("AtlasTexture", "row", atlas=sub("t"), region="Rect2(0, 1, 5, 1)"),)
    pixels = load(tmp_path, cpu(*parts, texture=sub("row"))).effect.look.texture.pixels
    close(pixels[..., 0], [255 * np.array(row)], 1)


def test_what_is_left_out_is_named_with_its_line_in_one_warning(tmp_path):
    text = HEADING + external("res://gone.png", "png") + external("res://gone.tscn", "scene")
    text += resource("ShaderMaterial", "shader") + ROOT + instance("Prop", "scene")
    text += node("Moved", "GPUParticles2D", process_material=sub("shader"))
    text += node("Drawn", material=sub("shader"), texture=ext("png"), modulate="Color(2, 1, 1, 0)")
    with pytest.warns(UserWarning, match="gone") as caught:
        emitter = fx.load_effect(write(tmp_path / "puff.tscn", text))
    assert (len(caught), emitter.effect.color) == (1, (255,) * 4)
    assert [each[:42] for each in load_with_notes(tmp_path, text)[1]] == [
        "puff.tscn:5: Texture2D: 'res://gone.tscn' ",
        "puff.tscn:15: Moved.process_material: it i",
        "puff.tscn:20: Drawn.modulate: its alpha is",
        "puff.tscn:17: Drawn: its colours that are ",
        "puff.tscn:18: Drawn.material: its ShaderMa",
        "puff.tscn:3: Texture2D: the image 'res://g",
    ]


def test_the_rest_of_godots_syntax_is_passed_over(tmp_path):
    script = '"extends Node\n[node name=\\"x\\" type=\\"CPUParticles2D\\"]\n\\\\"'
    other = {
        "script/source": script,
        "typed": 'Array[ExtResource("9")]([null, &"a", ^"b/c", -inf, inf_neg, nan, 1e-05])',
        "table": 'Dictionary[Vector2i, int]({\nVector2i(1, 2): 3,\n})  ; a comment with a "',
        "event": 'Object(InputEventKey,"device":-1,"position":Vector2(0, 0),"script":null)\n',
        '"a key = quoted"': "PackedStringArray()",
        "0:0/0/physics_layer_0/points": 'PackedStringArray("(", "]")',
    }
    text = "; saved by hand\n" + HEADING + node("Root", "Node2D", None, **other)
    text += section('node name="Feu \\u00e9" type="CPUParticles2D" parent="." groups=["a", "b"]')
    text += '[connection signal="finished" from="." to="." method="free" binds= [1]]\n'
    for data in (
        text,
        b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        text.encode("utf-16"),
    ):
        assert load(tmp_path, data).name == "Feu é"


LOOP = resource("AtlasTexture", "a", atlas=sub("a"))
NESTED = "".join(node("n", "Node2D", "/".join(["."] + ["n"] * depth)) for depth in range(70))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hello", ": it is not a Godot scene"),
        ("RSRC\0\0", ": it is in Godot's binary format"),
        (cpu().replace("format=3", "format=2"), ":1: it was saved by Godot 3"),
        (HEADING, ": it has no nodes"),
        (HEADING + ROOT, ": it has no CPUParticles2D or GPUParticles2D node"),
        (HEADING + node("Rain", "GPUParticles3D", None), ": it has only 3D particles"),
        (HEADING + node("Rain", "GPUParticles2D", None), "(it has no process material"),
        (cpu()[:-4], ":4: expected a"),
        (cpu() + "<<<<<<< HEAD\n", ":5: expected key = value, or a [heading], but found '<<<"),
        (cpu(text='"open'), ":5: expected the quote that ends a string"),
        (cpu(amount='"8"'), ":5: Puff.amount: must be a number"),
        (cpu(amount=10**7), ":5: Puff.amount: must be at most the limit of 1,000,000"),
        (cpu(lifetime=0), ":5: Puff.lifetime: must be above 0"),
        (cpu(direction="Vector2(1)"), ":5: Puff.direction: must have 3 numbers, not 1"),
        (cpu(color="Color(1, nan, 1, 1)"), ":5: Puff.color: its numbers must be finite"),
        (
            cpu(color_ramp=sub("g")),
            ":5: Puff.color_ramp: there is no [sub_resource] with the id 'g'",
        ),
        (cpu(LOOP, texture=sub("a")), "it holds itself"),
        (HEADING + external("puff.tscn", "me") + ROOT + instance("Me", "me"), "names itself"),
        (cpu(deep="[" * 100_000), ":5: its values nest deeper than the limit of 64"),
        (cpu() + NESTED, "its nodes nest deeper than the limit of 64"),
        (cpu() + "".join(map(node, range(128))), "it has 129 particle nodes, and the limit is 128"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_file_that_cannot_be_used_gives_its_cause(tmp_path, text, cause):
    assert cause in refusal(tmp_path, text)


def test_a_mistake_in_a_named_file_is_reported_there(tmp_path):
    write(tmp_path / "a.tres", '[gd_resource type="Gradient" format=3]\n[resource]\ncolors = 3\n')
    text = cpu(external("res://a.tres", "1"), color_ramp=ext(1))
    assert "a.tres:3: Gradient.colors: must be a vector" in refusal(tmp_path, text)


def test_scenes_that_multiply_each_other_are_refused_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_KEYS", 5000)
    write(tmp_path / "0.tscn", gpu())
    for depth in range(1, 8):
        text = HEADING + external(f"res://{depth - 1}.tscn", "1") + ROOT
        write(tmp_path / f"{depth}.tscn", text + "".join(instance(n, 1) for n in range(30)))
    with pytest.raises(FileError, match="over the limit of 5,000 values"):
        read_effect(tmp_path / "7.tscn")


@settings(max_examples=80)
@given(content=mutations(CAMPFIRE))
def test_whatever_is_changed_it_runs_or_is_refused(tmp_path, content):
    runs_or_is_refused(write(tmp_path / "campfire.tscn", content))


@pytest.mark.parametrize("spoil", [lambda t: t.replace("format=3", "format=2"), lambda t: t + "<<"])
def test_an_unreadable_instanced_scene_is_refused_only_if_it_has_particles(tmp_path, spoil):
    text = HEADING + external("res://prop.tscn", "p", "PackedScene") + ROOT + node("Fire")
    text += instance("A", "p") + instance("B", "p")
    write(tmp_path / "prop.tscn", spoil(HEADING + ROOT))
    emitter, [note] = load_with_notes(tmp_path, text)
    assert emitter.name == "Fire"
    assert "'res://prop.tscn' is damaged or from Godot 3" in note
    write(tmp_path / "prop.tscn", spoil(cpu()))
    assert "prop.tscn:" in refusal(tmp_path, text)


def test_a_godot_3_gradient_is_read_but_not_its_particle_material(tmp_path):
    heading = '[gd_resource type="{}" format=2]\n[resource]\n'
    red = "colors = PoolColorArray( 1, 0, 0, 1, 1, 0, 0, 1 )\n"
    write(tmp_path / "a.tres", heading.format("Gradient") + red)
    text = cpu(external("res://a.tres", "1"), color_ramp=ext(1))
    assert load(tmp_path, text).effect.color == (255, 0, 0, 255)
    write(tmp_path / "a.tres", heading.format("ParticleProcessMaterial"))
    text = HEADING + external("res://a.tres", "1")
    text += node("Fire", "GPUParticles2D", None, process_material=ext(1))
    assert "a.tres:1: it was saved by Godot 3" in refusal(tmp_path, text)


def animated(path, values, **properties):
    keys = f'{{"times": PackedFloat32Array(1, 1.5), "values": [{values}]}}'
    track = {"tracks/0/path": f'NodePath("{path}")', "tracks/0/keys": keys}
    text = HEADING + resource("Animation", "a", **track)
    text += resource("AnimationLibrary", "all", _data=f'{{"go": {sub("a")}}}')
    text += ROOT + node("Fire", **properties) + node("Other", "Sprite2D")
    return text + node("Player", "AnimationPlayer", libraries=f'{{"": {sub("all")}}}')


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        (animated("Fire:emitting", "true, false"), ["its animation stops it after 0.5 s"]),
        (animated("Fire:emitting", "true, false", one_shot=True), []),
        (animated(".:modulate:a", "1, 0"), ["Root.modulate:a: its animation is left out"]),
        (animated("Other:modulate:a", "1, 0"), []),
        (animated(".:health", "1, 0"), []),
        (animated(".", "").replace('id="all"', 'id="b"'), ["its animations are left out"]),
        (CAMPFIRE.replace("preprocess", "explosiveness"), ["Smoke.emitting: it starts at once"]),
        (cpu(fixed_fps=8), ["Puff.fixed_fps: it is left out"]),
        (gpu(fixed_fps=8), []),
        (gpu(interp_to_end=0.5), ["Puff.interp_to_end: it is left out"]),
        (
            CAMPFIRE.replace("scale_min", "radial_accel_min"),
            ["radial_accel_max: in a sub-emitter it is centred on the parent particle"],
        ),
    ],
    ids=lambda value: "scene" if isinstance(value, str) else "".join(value)[:30],
)
def test_a_setting_that_is_left_out_has_a_note_if_it_would_show(tmp_path, text, notes):
    for found, wanted in zip(load_with_notes(tmp_path, text)[1], notes, strict=True):
        assert wanted in found
