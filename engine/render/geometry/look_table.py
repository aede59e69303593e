"""The table of how each effect in use is drawn, and of the order that effects are drawn in."""

from collections.abc import Hashable, Iterable
from typing import Annotated, TypeAlias, cast

import numpy as np

from tuftfx.components.looks import PLAYBACKS, Look, Sprite, frame_pixels
from tuftfx.render.atlas import SOLID, Atlas
from tuftfx.render.geometry.batches import style_of
from tuftfx.render.geometry.looks import LOOKS
from tuftfx.render.geometry.mesh_table import MeshTable
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.effects import EffectEntry
from tuftfx.systems.storage.heap import grown_to, set_fields

LOOK = LOOKS.row_type()
"""How one effect is drawn. `frames` is a run of the atlas's frames or, for meshes, of models.
`layer` and `rank` are the places of its layer, and of the effect, in the drawing order."""

LookRows: TypeAlias = Annotated[Array, ArrayType(LOOK)]
LayerName: TypeAlias = str | int

EVERY_LAYER, NO_LAYER = -1, -2
"""These can stand where a layer's index does."""

_MESHES = object()
"""Takes the place of an atlas key for a look whose frames are models."""


def in_drawing_order(layers: Iterable[LayerName]) -> list[LayerName]:
    """Sort layers by number, with names counting as 0."""
    return sorted(layers, key=lambda name: 0 if isinstance(name, str) else name)


class LookTable:
    """A LOOK row for each of one simulation's effects, at the effect's slot.

    Attributes:
        layers: The index of each layer in the drawing order.
        mutated_frames: The atlas frame for each number in the NEW_TEXTURE column.
        textures: The atlas keys in use.
        ranks: How many places the drawing order of effects has.
        max_quads: How many quads a particle of any of the effects can become.
        all_additive: Whether every effect is additive, so that their order makes no difference.
        has_strands: Whether any effect is a ribbon through its emitter's particles.
    """

    def __init__(self, atlas: Atlas) -> None:
        self._atlas, self.rows, self.meshes = atlas, np.zeros(8, LOOK), MeshTable()
        self.layers: dict[LayerName, int] = {}
        self.mutated_frames = np.zeros(1, np.int32)
        self.textures: set[Hashable] = set()
        self.ranks, self.max_quads, self.all_additive, self.has_strands = 0, 1, False, False
        self._entries: dict[int, tuple[EffectEntry, Hashable]] = {}
        self._revision = (-1, -1)

    def update(self, sim: Simulation) -> bool:
        """Bring the rows up to date with the effects in use, and say whether anything changed."""
        revision, entries = (sim.effects.revision, len(sim.new_textures)), sim.effects.entries
        if revision == self._revision:
            return False
        for slot in [s for s, (entry, _) in self._entries.items() if entries.get(s) is not entry]:
            if self._entries.pop(slot)[1] is _MESHES:
                self.meshes.free(*self.rows[slot]["frames"].item())
        self.rows = grown_to(self.rows, sim.effects.table.used)
        for slot in sorted(entries.keys() - self._entries.keys()):
            key = self._fill_row(slot, entries[slot].variant.effect.look)
            self._entries[slot] = (entries[slot], key)
        frames = [self._atlas.frames_for(t, lambda t=t: [t.pixels])[0] for t in sim.new_textures]  # type: ignore[misc]
        self.mutated_frames = np.array([0, *frames], np.int32)
        self.textures = {key for _, key in self._entries.values()} | set(sim.new_textures)
        self._rank(entries)
        self._revision = revision
        return True

    def layer_index(self, name: LayerName | None) -> int:
        """The index of a layer, which is EVERY_LAYER for None, and NO_LAYER if it is unused."""
        return EVERY_LAYER if name is None else self.layers.get(name, NO_LAYER)

    def _rank(self, entries: dict[int, EffectEntry]) -> None:
        """Layers go by number and then by first use; within one, effects go by first use."""
        names = dict.fromkeys(entry.variant.effect.layer for entry in entries.values())
        self.layers = {name: nth for nth, name in enumerate(in_drawing_order(names))}
        groups = [(self.layers[e.variant.effect.layer], e.variant.family) for e in entries.values()]
        ranks = {g: i for i, g in enumerate(sorted(dict.fromkeys(groups), key=lambda g: g[0]))}
        rows, slots = self.rows, list(entries)
        rows["layer"][slots] = [layer for layer, _ in groups]
        rows["rank"][slots] = [ranks[group] for group in groups]
        self.ranks, self.max_quads = len(ranks), max(rows["max_quads"][slots].tolist(), default=1)
        self.all_additive = all(rows["style"]["is_additive"][slots].tolist())
        self.has_strands = any(rows["is_strand"][slots].tolist())

    def _fill_row(self, slot: int, look: Look) -> Hashable:
        """Fill a row as the look's kind says, and return the atlas key of its frames."""
        mode, kind = LOOKS.find(look)
        source, frames = kind.frames(look), (SOLID, 1)
        fields = {name: value_of(look) for name, (_, value_of) in kind.parameters.items()}
        key: Hashable = None
        if isinstance(source, Sprite):
            key = (cast(Hashable, source.texture), source.frames, source.grid)
            frames = self._atlas.frames_for(key, lambda: frame_pixels(source))
            fields |= {"is_textured": True, "playback": PLAYBACKS.index(source.playback)}
        elif source:
            key, frames = _MESHES, self.meshes.store(source)
        style = style_of(look.blend, kind.crisp or getattr(look, "crisp", False))
        self.rows[slot] = np.zeros((), LOOK)
        set_fields(
            self.rows, slot, mode=mode, style=style, frames=frames, max_quads=kind.max_quads,
            **fields,
        )  # fmt: skip
        return key
