"""Reads what a scene's AnimationPlayers do to its particle nodes. They are not played."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from tuftfx.formats.curve_fitting import short_float
from tuftfx.formats.godot.resources import Resource, numbers_of
from tuftfx.formats.godot.tree import SceneNode
from tuftfx.formats.problems import FileError

_TRACK_PATH = re.compile(r"(tracks/\w+)/path")
_STARTERS = ("emitting", "visible", "")  # a track with no property calls methods, such as restart
_INHERITED = ("position", "rotation", "scale", "skew", "modulate")


class _Track(NamedTuple):
    key: str
    node: SceneNode
    property: str


def start_delays(root: SceneNode, nodes: Collection[SceneNode]) -> dict[SceneNode, float]:
    """How long after the first of them each node is started, by the animation that starts most.

    It notes whatever else is animated, of theirs or that they inherit.
    """
    starts: dict[SceneNode, float] = {}
    with_parents = {above for node in nodes for above in node.lineage()}
    for player in (each for each in root.walk() if each.kind == "AnimationPlayer"):
        base = player.find(player.node_path("root_node", "..")) or player
        for animation in _animations(player):
            found = {}
            for track in _tracks(animation, base, with_parents):
                if track.node in nodes and track.property == "emitting":
                    if (start := _start_time(animation, track)) is not None:
                        found[track.node] = start
                elif track.property.partition(":")[0] in _INHERITED or (
                    track.node in nodes and track.property not in _STARTERS
                ):
                    track.node.note(track.property, "its animation is left out")
            found = {node: time for node, time in found.items() if not node.flag("emitting", True)}
            starts = max(starts, found, key=len)
    first = min(starts.values(), default=0)
    return {node: short_float(round(time - first, 6)) for node, time in starts.items()}


def _animations(player: SceneNode) -> Iterator[Resource]:
    """Those that are saved as text, but for RESET, which only holds the saved values."""
    for key in (each for each in player.properties if each.startswith("libraries")):
        try:
            for _, library in _members(player, key):
                yield from (each for name, each in _members(library, "_data") if name != "RESET")
        except FileError as error:
            player.document.project.values.add(0)  # a limit on the whole load still ends it
            player.note(key, f"its animations are left out: {error.problems[0].message}")


def _members(owner: Resource, key: str) -> list[tuple[str, Resource]]:
    """The resources in a dictionary, by name. Since Godot 4.6 a library is a property by itself."""
    value = owner.value(key, {})
    references: dict[str, Any] = value if isinstance(value, dict) else {key: value}
    with owner.checking(key):
        owner.document.project.values.add(len(references))
        return [
            (name, owner.properties[key].document.resource(r)) for name, r in references.items()
        ]


def _tracks(animation: Resource, base: SceneNode, nodes: Collection[SceneNode]) -> Iterator[_Track]:
    animation.document.project.values.add(len(animation.properties) // 8)
    for found in filter(None, map(_TRACK_PATH.fullmatch, animation.properties)):
        path, _, name = animation.node_path(found[0]).partition(":")
        node = base.find(path)
        if node and node in nodes and animation.flag(f"{found[1]}/enabled", True):
            yield _Track(found[1], node, name)


def _start_time(animation: Resource, track: _Track) -> float | None:
    """When a track first turns `emitting` on. It notes if the track then turns a stream off."""
    keys = animation.value(f"{track.key}/keys")
    if not isinstance(keys, dict):
        return None
    with animation.checking(f"{track.key}/keys"):
        times: list[float] = numbers_of(keys.get("times", [])).tolist()
        pairs = list(zip(times, keys.get("values", []), strict=False))
    start = next((time for time, value in pairs if value is True), None)
    stops = [time for time, value in pairs if value is False and start is not None and time > start]
    if stops and start is not None and not track.node.flag("one_shot"):
        message = f"its animation stops it after {stops[0] - start:g} s, which is left out"
        track.node.note("emitting", f"{message}: give the emitter a duration")
    return start
