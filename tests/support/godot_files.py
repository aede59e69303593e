"""Writes small Godot 4 scenes. A property's value is given as Godot writes it, or as a number."""

import tuftfx as fx
from support.effect_files import write
from tuftfx.formats.effects import read_effect

HEADING = '[gd_scene load_steps=2 format=3 uid="uid://b1"]\n'


def section(heading, **properties):
    lines = [f"{k} = {str(v).lower() if isinstance(v, bool) else v}" for k, v in properties.items()]
    return "\n".join(["", f"[{heading}]", *lines, ""])


def node(name, kind="CPUParticles2D", parent=".", **properties):
    above = f' parent="{parent}"' if parent else ""
    return section(f'node name="{name}" type="{kind}"{above}', **properties)


def resource(kind, name, /, **properties):
    return section(f'sub_resource type="{kind}" id="{name}"', **properties)


def external(path, name, kind="Texture2D"):
    return section(f'ext_resource type="{kind}" uid="uid://c2" path="{path}" id="{name}"')


def sub(name):
    return f'SubResource("{name}")'


def ext(name):
    return f'ExtResource("{name}")'


def both(name, low, high=None):
    """The minimum and the maximum of a parameter."""
    return {f"{name}_min": low, f"{name}_max": low if high is None else high}


def curve(name, *points):
    """Each point is (time, value, left slope, right slope)."""
    data = ", ".join(f"Vector2({t}, {v}), {left}, {right}, 0, 0" for t, v, left, right in points)
    return resource("Curve", name, _data=f"[{data}]", point_count=len(points))


def line(name, start, end):
    return curve(name, (0, start, 0, end - start), (1, end, end - start, 0))


def gradient(name, offsets, colors, **properties):
    offsets, colors = f"PackedFloat32Array({offsets})", f"PackedColorArray({colors})"
    return resource("Gradient", name, offsets=offsets, colors=colors, **properties)


def cpu(*resources, **properties):
    """A scene of one CPU node, with no gravity unless it is given."""
    properties = {"gravity": "Vector2(0, 0)"} | properties
    return HEADING + "".join(resources) + node("Puff", parent=None, **properties)


def material(name, **properties):
    flat = {"particle_flag_disable_z": True, "gravity": "Vector3(0, 0, 0)"}
    return resource("ParticleProcessMaterial", name, **flat | properties)


def gpu(*resources, process=None, **properties):
    """A scene of one GPU node. `process` has the properties of its material."""
    root = node("Puff", "GPUParticles2D", None, process_material=sub("process"), **properties)
    return HEADING + "".join(resources) + material("process", **process or {}) + root


def load(folder, text, **options):
    """The effect of a scene, which must need no note."""
    loaded = read_effect(write(folder / "puff.tscn", text), **options)
    assert not loaded.notes
    return loaded.emitter


def load_with_notes(folder, text):
    loaded = read_effect(write(folder / "puff.tscn", text))
    return loaded.emitter, [str(each).removeprefix(str(folder))[1:] for each in loaded.notes]


def after(emitter, seconds, dt=1 / 60):
    """Its particles, so long after it starts."""
    world = fx.World(dt=dt)
    world.add(emitter)
    world.step(round(seconds / dt))
    return world.particles()
