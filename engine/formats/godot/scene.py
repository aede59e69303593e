"""Chooses the particle nodes of a scene, and makes an emitter of each, with its sub-emitters."""

import math
from collections.abc import Sequence

from tuftfx.components.base.errors import suggestion
from tuftfx.components.composite import MAX_PARTS, Composite, EmitterOrComposite
from tuftfx.components.effect import MAX_NESTING, Child, Effect
from tuftfx.components.emitter import Emitter
from tuftfx.components.generators import Rate
from tuftfx.components.texture import Texture
from tuftfx.formats import limits
from tuftfx.formats.curve_fitting import number_or_range, short_float
from tuftfx.formats.godot.animations import start_delays
from tuftfx.formats.godot.colors import color_of
from tuftfx.formats.godot.launch import Births, Fields, child_launch_of, launch_of
from tuftfx.formats.godot.look import look_of
from tuftfx.formats.godot.motion import motion_of
from tuftfx.formats.godot.particles import KINDS, ParticleNode
from tuftfx.formats.godot.resources import GodotFile, Project, Resource
from tuftfx.formats.godot.schedule import schedule_of
from tuftfx.formats.godot.tree import SceneNode, inherited_by, tree_of
from tuftfx.formats.source_file import SourceFile

_CONSTANT = 1
_TRIGGERS = {2: ("on_death", "end"), 3: ("on_hit", "collision"), 4: ("on_birth", "start")}
"""For each other `sub_emitter_mode`: our field, and the word in the name of Godot's amount."""

_LISTED_NAMES = 12


def effect_of_scene(
    file: SourceFile, data: bytes, name: str | None, texture: Texture | None
) -> EmitterOrComposite:
    """An emitter for a scene with one particle node, or else a composite, from back to front.

    `name` picks a node, and those below it. `texture` replaces every node's own.
    """
    root = tree_of(GodotFile(file, data, Project(file)))
    top = root if name is None else _named(file, root, name)
    nodes = [each for each in top.walk() if each.kind in KINDS]
    if not nodes:
        file.stop(_why_no_particles(file, top))
    if len(nodes) > MAX_PARTS:
        file.stop(f"it has {len(nodes)} particle nodes, and the limit is {MAX_PARTS}: give a name")
    sub_emitters = {target for each in nodes if (target := _sub_emitter_of(each))} - {top}
    chosen = [top] if name is not None and top.kind in KINDS else nodes
    systems = [found for each in chosen if each not in sub_emitters and (found := _read(each, top))]
    if not systems:
        file.stop(
            "none of its particle nodes can emit: a GPUParticles2D needs a "
            f"ParticleProcessMaterial, as shaders are never run{_first_note(file)}"
        )
    if sum(each.amount for each in systems) > (limit := limits.MAX_IMPORTED_PARTICLES):
        file.stop(f"in all, its nodes have over the limit of {limit:,} particles")
    systems.sort(key=lambda each: (each.inherited.canvas_layer, each.inherited.z_index))
    emitters = _emitters(root, systems, texture)
    return emitters[0] if len(emitters) == 1 else Composite(*emitters)


def _named(file: SourceFile, root: SceneNode, name: str) -> SceneNode:
    nodes = list(root.walk())
    found = [each for each in nodes if each.full_name == name]
    found = found or [each for each in nodes if each.label == name]
    # A scene's root often has the name of the particles below it.
    found = [each for each in found if each.kind in KINDS] or found
    if len(found) > 1:
        paths = ", ".join(each.full_name for each in found[:_LISTED_NAMES])
        file.stop(f"it has several nodes named {name!r}, so give one's path as name: {paths}")
    if not found:
        names = [each.label for each in nodes if each.kind in KINDS]
        hint = suggestion(name, names) or f"; its particle nodes are {names[:_LISTED_NAMES]}"
        file.stop(f"it has no node named {name!r}{hint}")
    return found[0]


def _why_no_particles(file: SourceFile, top: SceneNode) -> str:
    subject = repr(top.label) if top.parent else "it"
    if any(each.kind.endswith("Particles3D") for each in top.walk()):
        return f"{subject} has only 3D particles, and only Godot's 2D ones are imported"
    return f"{subject} has no {' or '.join(KINDS)} node{_first_note(file)}"


def _first_note(file: SourceFile) -> str:
    """The likely cause of there being nothing to show, since an error gives no notes."""
    return "".join(f" ({note.message})" for note in file.session.notes[:1])


def _process_of(node: SceneNode) -> Resource | None:
    if node.kind == "CPUParticles2D":
        return node
    material = node.resource("process_material")
    if material is None or material.kind == "ShaderMaterial":
        cause = "it has no process material" if material is None else "it is moved by a shader"
        node.note("process_material", f"{cause}, so the node is left out")
        return None
    return node.readable("process_material", "ParticleProcessMaterial")


def _read(node: SceneNode, top: SceneNode) -> ParticleNode | None:
    process = _process_of(node)
    return ParticleNode(node, process, inherited_by(node, top)) if process else None


def _sub_emitter_of(node: SceneNode) -> SceneNode | None:
    """The node that is named as its sub-emitter, and so does not emit by itself."""
    path = node.node_path("sub_emitter") if node.kind == "GPUParticles2D" else ""
    target = node.find(path)
    if target is None or target.kind != "GPUParticles2D":
        if path:
            node.note("sub_emitter", f"there is no GPUParticles2D at {path!r}, so it is left out")
        return None
    return None if target is node else target


def _emitters(
    root: SceneNode, systems: Sequence[ParticleNode], texture: Texture | None
) -> list[Emitter]:
    delays = start_delays(root, {each.node for each in systems})
    labels = [each.node.label for each in systems]
    is_all_hidden = not any(
        each.inherited.is_visible for each in systems
    )  # until a script shows it
    has_occluders = any(each.kind == "LightOccluder2D" for each in root.walk())
    emitters = []
    for particles in systems:
        node = particles.node
        if has_occluders and particles.process.number("collision_mode"):
            node.note(None, "the occluders that it collides with are left out: add deflectors")
        with node.checking():
            launch = launch_of(particles)
            generator, timing = schedule_of(particles, delays.get(node, 0))
            emitter = Emitter(
                _effect(particles, launch, texture, particles.amount, ()),
                generator,
                name=node.label if labels.count(node.label) == 1 else node.full_name,
                enabled=particles.inherited.is_visible or is_all_hidden,
                space="local" if particles.is_local else "world",
                **launch.emitter,
                **timing,
            )
        emitters.append(emitter)
    return emitters


def _effect(
    particles: ParticleNode, launch: Births, texture: Texture | None, alive: float,
    parents: tuple[SceneNode, ...],
) -> Effect:  # fmt: skip
    """`alive` is about how many of its particles there are at once. `parents` set them off."""
    longest = particles.lifetime
    return Effect(
        life=number_or_range(longest * (1 - particles.life_randomness), longest),
        color=color_of(particles, launch.has_colors),
        **motion_of(particles) | launch.effect,
        **look_of(particles, texture),
        **_children(particles, texture, alive, (*parents, particles.node)),
    )


def _children(
    particles: ParticleNode, texture: Texture | None, alive: float, parents: tuple[SceneNode, ...]
) -> Fields:
    """The field of an effect for its node's sub-emitter, if that has one."""
    node, process = particles.node, particles.process
    target, mode = _sub_emitter_of(node), process.number("sub_emitter_mode")
    if target is None or mode not in (_CONSTANT, *_TRIGGERS):
        return {}
    if target in parents or len(parents) >= MAX_NESTING:
        node.note("sub_emitter", "it leads back to itself, or too deep, so it is left out")
        return {}
    if (child := _read(target, target)) is None:
        return {}
    is_inherited = process.flag("sub_emitter_keep_velocity")
    launch = Births({}, {"inherit": 1}) if is_inherited else child_launch_of(child)
    if mode == _CONSTANT:
        wanted = process.number("sub_emitter_frequency", 4, within=(0.01, 100)) * particles.pace
        overlap = child.mean_life
    else:
        wanted = process.number(f"sub_emitter_amount_at_{_TRIGGERS[mode][1]}", 1, within=(1, 32))
        overlap = child.mean_life / particles.lifetime
        overlap = 1 if parents[0].flag("one_shot") else overlap
    # Godot drops the births that the sub-emitter has no room for. Children here have no capacity.
    number = min(wanted, child.amount / (alive * overlap))
    number = number if mode == _CONSTANT else max(math.floor(number + 0.5), 1)
    if number < 0.9 * wanted:
        target.note("amount", "it is too few for its parents, so each sets off fewer")
    effect = _effect(child, launch, texture, alive * overlap * number, parents)
    if mode == _CONSTANT:
        rate = short_float(number)
        return {"attached": Emitter(effect, Rate(rate), delay=short_float(1 / max(rate, wanted)))}
    return {_TRIGGERS[mode][0]: Child(effect, number)}
