"""Builds a scene's tree of nodes, and works out what each inherits from those above it."""

import dataclasses
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuftfx.formats import limits
from tuftfx.formats.godot.resources import MAX_NUMBER, GodotFile, Resource
from tuftfx.formats.godot.syntax import TaggedSection
from tuftfx.formats.io import disk
from tuftfx.formats.problems import FileError

_NEAREST_FILTERS = (1, 3, 5)
_PARTICLE_NODE = re.compile(r'type="([CG]PU)?Particles2D')
# Their children inherit nothing, since they are not CanvasItems. Nor are the 3D nodes.
_NOT_ON_THE_CANVAS = {
    "Node", "CanvasLayer", "ParallaxBackground", "SubViewport", "Window", "WorldEnvironment",
    "AnimationPlayer", "Timer", "AudioStreamPlayer",
}  # fmt: skip


class SceneNode(Resource):
    """A node, whose `label` is its name. The nodes of an instanced scene are in the tree too."""

    def __init__(
        self, name: str, parent: "SceneNode | None", document: GodotFile, line: int
    ) -> None:
        super().__init__("", name, document, line)
        self.parent = parent
        self.children: dict[str, SceneNode] = {}
        self.depth: int = parent.depth + 1 if parent else 0
        if self.depth > limits.MAX_NESTING:
            raise ValueError(f"its nodes nest deeper than the limit of {limits.MAX_NESTING}")

    def find(self, path: str) -> "SceneNode | None":
        """The node that a NodePath leads to from this one."""
        node: SceneNode | None = self
        for name in path.split("/"):
            if node and name not in ("", "."):
                node = node.parent if name == ".." else node.children.get(name)
        return node

    def walk(self) -> Iterator["SceneNode"]:
        """It and all below it, in the order that they are drawn within one z index."""
        behind = [each for each in self.children.values() if each.flag("show_behind_parent")]
        in_front = [each for each in self.children.values() if not each.flag("show_behind_parent")]
        for node in (*behind, self, *in_front):
            yield from [self] if node is self else node.walk()

    def lineage(self) -> list["SceneNode"]:
        """The nodes from the root down to this one."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    @property
    def full_name(self) -> str:
        """Its path from the root, or the root's own name."""
        return "/".join(each.label for each in self.lineage()[1:]) or self.label


def tree_of(document: GodotFile) -> SceneNode:
    """The root node of a scene."""
    first = next((each for each in document.sections if each.tag == "node"), None)
    if first is None:
        document.file.stop("it has no nodes, so no particles")
    root = SceneNode(str(first.heading.get("name", "")), None, document, first.line)
    _fill(root, (document,))
    return root


def _fill(root: SceneNode, scenes: tuple[GodotFile, ...]) -> None:
    """Give `root` the nodes of the last of `scenes`. Each is instanced in the one before."""
    document = scenes[-1]
    for section in document.sections:
        with Resource("", str(section.heading.get("name")), document, section.line).checking():
            # Each instance of a scene copies its nodes, though it was parsed only once.
            is_copy = section.tag == "node" and len(scenes) > 1
            document.project.values.add(1 + len(section.properties) * is_copy)
            if section.tag == "node" and (node := _node_for(root, document, section)):
                if "instance" in section.heading:
                    _add_instance(node, section, scenes)
                node.kind = str(section.heading.get("type", node.kind))
                node.update(document, section)


def _node_for(root: SceneNode, document: GodotFile, section: TaggedSection) -> SceneNode | None:
    """The node that a section makes or changes, or None if its parent is in a missing scene."""
    if "parent" not in section.heading:
        return root
    name, path = str(section.heading.get("name")), str(section.heading["parent"])
    if (parent := root.find(path)) is None:
        if str(section.heading.get("type")).endswith("Particles2D"):
            note = f"its parent {path!r} is not in the scene, so it is left out"
            Resource("", name, document, section.line).note(None, note)
        return None
    if name not in parent.children:
        parent.children[name] = SceneNode(name, parent, document, section.line)
    return parent.children[name]


def _add_instance(node: SceneNode, section: TaggedSection, scenes: tuple[GodotFile, ...]) -> None:
    reference = section.heading["instance"]
    inner = _instanced_scene(scenes[-1], reference)
    if inner in scenes:
        raise ValueError("it is an instance of its own scene, or of one that holds it")
    if len(scenes) > limits.MAX_INCLUDE_DEPTH:
        raise ValueError(f"scenes hold scenes deeper than the limit of {limits.MAX_INCLUDE_DEPTH}")
    if inner:
        _fill(node, (*scenes, inner))
    elif (missing := scenes[-1].resource(reference)).path.lower().endswith((".tscn", ".scn")):
        cause = "was not found" if missing.path.lower().endswith(".tscn") else "is binary"
        if scenes[-1].named_path(reference, ".tscn"):
            cause = "is damaged or from Godot 3"
        missing.note(None, f"{missing.path!r} {cause}, so any particles in it are left out")


def _instanced_scene(document: GodotFile, reference: Any) -> GodotFile | None:
    """None if it is missing, or if it cannot be read but has no particle node of its own."""
    path, project = document.named_path(reference, ".tscn"), document.project
    if path is None or path in project.skipped:
        return None
    try:
        return document.named_file(reference, ".tscn")
    except FileError:
        project.values.add(0)  # a limit on the whole load still ends it
        disk.check_size(path, limits.MAX_DESCRIPTION_BYTES)
        if _PARTICLE_NODE.search(disk.decode_text(path.read_bytes())):
            raise
    project.skipped.add(path)
    return None


@dataclass(frozen=True)
class Inherited:
    """What a node has from its own properties and from those of the nodes above it.

    Attributes:
        basis, origin: Its transform. The columns of `basis` are its axes.
        material_owner: The node whose material it is drawn with.
    """

    is_crisp: bool
    basis: NDArray[np.float64] = field(default_factory=lambda: np.eye(2))
    origin: NDArray[np.float64] = field(default_factory=lambda: np.zeros(2))
    modulate: NDArray[np.float64] = field(default_factory=lambda: np.ones(4))
    is_visible: bool = True
    canvas_layer: float = 0
    z_index: float = 0
    material_owner: SceneNode | None = None


def inherited_by(node: SceneNode, top: SceneNode) -> Inherited:
    """What a node inherits, if `top`, which is it or is above it, is shown at the origin."""
    state = fresh = Inherited(node.document.project.is_crisp)
    for each in node.lineage():
        if each.kind in _NOT_ON_THE_CANVAS or each.kind.endswith("3D"):
            layer = each.number("layer", 1) if each.kind == "CanvasLayer" else state.canvas_layer
            state = dataclasses.replace(fresh, canvas_layer=layer)
        else:
            if each.flag("top_level"):
                state = Inherited(
                    fresh.is_crisp, is_visible=state.is_visible, canvas_layer=state.canvas_layer
                )
            state = _with_own_properties(state, each)
        if each is top:
            state = dataclasses.replace(state, origin=fresh.origin, is_visible=True)
    return dataclasses.replace(state, modulate=state.modulate * _tint(node, "self_modulate"))


def _with_own_properties(above: Inherited, node: SceneNode) -> Inherited:
    angle = node.number("rotation", math.radians(node.number("rotation_degrees")))
    skewed, scale = angle + node.number("skew"), node.vector("scale", 1, 1)
    if not scale.all():
        note_at_zero(node, "scale")
        scale[scale == 0] = 1
    axes = np.array([[math.cos(angle), -math.sin(skewed)], [math.sin(angle), math.cos(skewed)]])
    basis = above.basis @ (axes * scale)
    with node.checking("scale"):
        if not 1 / MAX_NUMBER < np.abs(basis).max(axis=0).min() <= np.abs(basis).max() < MAX_NUMBER:
            raise ValueError("with those of its parents, it is too large or too small")
    # A Control keeps its position in its offsets.
    position = node.vector("position", node.number("offset_left"), node.number("offset_top"))
    own_filter = node.number("texture_filter")
    return Inherited(
        is_crisp=own_filter in _NEAREST_FILTERS if own_filter else above.is_crisp,
        basis=basis,
        origin=above.origin + above.basis @ position,
        modulate=(above.modulate * _tint(node, "modulate")).clip(0, MAX_NUMBER),
        is_visible=above.is_visible and node.flag("visible", True),
        canvas_layer=above.canvas_layer,
        z_index=node.number("z_index") + above.z_index * node.flag("z_as_relative", True),
        material_owner=above.material_owner if node.flag("use_parent_material") else node,
    )


def _tint(node: SceneNode, key: str) -> NDArray[np.float64]:
    color = node.vector(key, 1, 1, 1, 1)
    if color[3] == 0:
        note_at_zero(node, key, "its alpha")
        color[3] = 1
    return color


def note_at_zero(node: SceneNode, key: str, what: str = "it") -> None:
    """Note that a property which hides the particles until the game raises it is taken as 1."""
    node.note(key, f"{what} is 0, as if for a script or an animation to raise, so 1 is used")
