"""The table of how each effect in use is drawn, and of the order that effects are drawn in."""

import itertools
from collections.abc import Hashable, Iterable
from operator import attrgetter
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from tuftfx.components.effect import ORDERS
from tuftfx.components.looks import PLAYBACKS, Look, Sprite, frame_pixels, textures_of
from tuftfx.components.texture import Texture, drawn_key, drawn_pixels
from tuftfx.render.atlas import SOLID, Atlas
from tuftfx.render.geometry.batches import style_of
from tuftfx.render.geometry.looks import LOOKS
from tuftfx.render.geometry.mesh_table import MeshTable
from tuftfx.render.mip_levels import MipImage
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.effects import EffectEntry, EffectVariant
from tuftfx.systems.storage.heap import grown_to, set_fields

LOOK = LOOKS.row_type()
"""How one effect is drawn. `frames` is a run of the atlas's frames or, for meshes, of models.
`layer` and `rank` are the places of its layer, and of the effect, in the drawing order. `is_crisp`
is the look's own `crisp` field. `order` is an index into ORDERS. `group` is the same for the
effects of one family in one layer, which one ribbon can run through."""

LookRows: TypeAlias = Annotated[Array, ArrayType(LOOK)]
LayerName: TypeAlias = str | int

EVERY_LAYER, NO_LAYER = -1, -2
"""These can stand where a layer's index does."""

BY_BIRTH, REVERSED, BY_Y = range(len(ORDERS))

_Group: TypeAlias = tuple[int, int, int]
"""What orders effects in a layer: their composite's first use, their part's number, and theirs."""

_EMPTY_ROW = np.zeros((), LOOK)
_MESHES = object()
"""Takes the place of an atlas key for a look whose frames are models."""


class _Drawn(NamedTuple):
    """An effect that has a row, and the atlas key of its frames.

    The effects of one `layer` that have the same `group` share a rank.
    """

    entry: EffectEntry
    key: Hashable
    layer: LayerName
    group: _Group


_ENTRY = attrgetter("entry")


def in_drawing_order(layers: Iterable[LayerName]) -> list[LayerName]:
    """Sort layers by number, with names counting as 0."""
    return sorted(layers, key=lambda name: 0 if isinstance(name, str) else name)


class LookTable:
    """A LOOK row for each of one simulation's effects, at the effect's slot.

    Attributes:
        layers: The index of each layer in the drawing order.
        mutated_frames: Two frames for each number in the NEW_TEXTURE column: smooth, and crisp.
        textures: The atlas keys in use.
        ranks: How many places the drawing order of effects has.
        max_quads: How many quads a particle of any of the effects can become.
        all_additive: Whether every effect is additive, so that their order makes no difference.
        has_orders: Whether any effect is drawn in another order than that of birth.
        has_ribbons, has_strands: Whether any is a ribbon, and one through its emitter's particles.
    """

    def __init__(self, atlas: Atlas) -> None:
        self._atlas, self.rows, self.meshes = atlas, np.zeros(8, LOOK), MeshTable()
        self.layers: dict[LayerName, int] = {}
        self.mutated_frames = np.zeros(2, np.int32)
        self.textures: set[Hashable] = set()
        self.ranks, self.max_quads, self.all_additive = 0, 1, False
        self.has_orders = self.has_ribbons = self.has_strands = False
        self._drawn: dict[int, _Drawn] = {}  # by slot, in order of first use
        self._groups: dict[Hashable, int] = {}  # numbered in order of first use
        self._ranks: dict[tuple[int, _Group], int] = {}  # by the layer's index, and the group
        self._revision: tuple[object, ...] = ()

    def update(self, sim: Simulation) -> bool:
        """Bring the rows up to date with the effects in use, and say whether any has left use."""
        revision, entries = (sim.effects.revision, *sim.new_textures), sim.effects.entries
        if revision == self._revision:
            return False
        known, slots = list(map(_ENTRY, self._drawn.values())), list(entries)
        only_added = known == list(entries.values())[: len(known)]
        earlier = {} if only_added else self._start_again(entries)
        self.rows, is_ranked = grown_to(self.rows, sim.effects.table.used), only_added
        for slot in slots[len(self._drawn) :]:
            entry = entries[slot]
            effect, (number, group) = entry.variant.effect, self._group_of(entry.variant)
            key = earlier[slot] if slot in earlier else self._fill_row(slot, effect.look)
            self.rows["group"][slot], self.rows["order"][slot] = number, ORDERS.index(effect.order)
            self._drawn[slot] = _Drawn(entry, key, effect.layer, group)
            self.textures.add(key)
            is_ranked = is_ranked and self._rank_alone(slot, effect.layer, group)
        has_left = not only_added or revision[1:] != self._revision[1:]
        if has_left:
            self._store_mutated(sim.new_textures)
        if not is_ranked:
            self._rank(slots)
        self._revision = revision
        return has_left

    def layer_index(self, name: LayerName | None) -> int:
        """The index of a layer, which is EVERY_LAYER for None, and NO_LAYER if it is unused."""
        return EVERY_LAYER if name is None else self.layers.get(name, NO_LAYER)

    def _group_of(self, variant: EffectVariant) -> tuple[int, _Group]:
        """The number of a variant's family in its layer, and the group that gives it its rank."""
        groups, effect, place = self._groups, variant.effect, variant.place
        own = groups.setdefault((effect.layer, variant.family, effect.order, place), len(groups))
        if effect.order == "y":  # all of a layer's share a rank
            shared = groups.setdefault((effect.layer, "y"), len(groups))
            return own, (shared, 0, shared)
        if place is None:
            return own, (own, 0, own)
        return own, (groups.setdefault((effect.layer, place[0]), len(groups)), place[1], own)

    def _start_again(self, entries: dict[int, EffectEntry]) -> dict[int, Hashable]:
        """Forget the order of effects, and return the atlas key of each row that is still right."""
        kept = {s: drawn.key for s, drawn in self._drawn.items() if entries.get(s) is drawn.entry}
        for slot, drawn in self._drawn.items():
            if drawn.key is _MESHES and slot not in kept:
                self.meshes.free(*self.rows[slot]["frames"].item())
        self._drawn, self._groups = {}, {}
        return kept

    def _store_mutated(self, textures: Iterable[Texture]) -> None:
        """Store the textures that mutations give, and list all the keys in use afresh."""
        stored = [self._store(Sprite(t), crisp) for t in textures for crisp in (False, True)]
        self.mutated_frames = np.array([0, 0, *(first for (first, _), _ in stored)], np.int32)
        self.textures = {key for _, key in stored} | {each.key for each in self._drawn.values()}

    def _rank_alone(self, slot: int, layer: LayerName, group: _Group) -> bool:
        """Rank a new effect if that moves no other, and say whether it did.

        Damage numbers add an effect in every frame, so this does no work for those before it.
        """
        index = self.layers.get(layer)
        is_last = index == len(self.layers) - 1 and group[0] == group[2]  # a part may not be
        if index is None or not (is_last or (index, group) in self._ranks):
            return False
        row = self.rows[slot]
        row["layer"], row["rank"] = index, self._ranks.setdefault((index, group), self.ranks)
        self.ranks, self.max_quads = len(self._ranks), max(self.max_quads, int(row["max_quads"]))
        self.all_additive &= bool(row["style"]["is_additive"])
        self.has_orders |= bool(row["order"] != BY_BIRTH)
        self.has_ribbons |= bool(row["is_ribbon"])
        self.has_strands |= bool(row["is_strand"])
        return True

    def _rank(self, slots: list[int]) -> None:
        """Layers go by number and then by first use; within one, effects go by first use."""
        names = dict.fromkeys([drawn.layer for drawn in self._drawn.values()])
        layers = self.layers = {name: nth for nth, name in enumerate(in_drawing_order(names))}
        groups = [(layers[layer], group) for _, _, layer, group in self._drawn.values()]
        ranks = dict(zip(sorted(set(groups)), itertools.count()))
        self._ranks, rows, in_use = ranks, self.rows, np.array(slots, int)
        rows["layer"][in_use] = [layer for layer, _ in groups]
        rows["rank"][in_use] = [ranks[group] for group in groups]
        self.ranks, self.max_quads = len(ranks), max(rows["max_quads"][in_use].tolist(), default=1)
        self.all_additive = all(rows["style"]["is_additive"][in_use].tolist())
        self.has_orders = any(rows["order"][in_use].tolist())
        self.has_ribbons = any(rows["is_ribbon"][in_use].tolist())
        self.has_strands = any(rows["is_strand"][in_use].tolist())

    def _fill_row(self, slot: int, look: Look) -> Hashable:
        """Fill a row as the look's kind says, and return the atlas key of its frames."""
        mode, kind = LOOKS.find(look)
        source, frames = kind.frames(look), (SOLID, 1)
        fields = {name: value_of(look) for name, (_, value_of) in kind.parameters.items()}
        key: Hashable = None
        fields["is_crisp"] = crisp = getattr(look, "crisp", False)
        if isinstance(source, Sprite):
            frames, key = self._store(source, crisp)
            fields |= {"is_textured": True, "playback": PLAYBACKS.index(source.playback)}
        elif source:
            key, frames = _MESHES, self.meshes.store(source)
        style = style_of(look.blend, kind.crisp or crisp)
        self.rows[slot] = _EMPTY_ROW
        set_fields(
            self.rows, slot, mode=mode, style=style, frames=frames, max_quads=kind.max_quads,
            **fields,
        )  # fmt: skip
        return key

    def _store(self, sprite: Sprite, crisp: bool) -> tuple[tuple[int, int], Hashable]:
        """Put a sprite's frames in the atlas, and return their run and their key."""
        key = (drawn_key(textures_of(sprite), crisp), sprite.frames, sprite.grid)
        return self._atlas.frames_for(key, lambda: sprite_images(sprite, crisp), crisp=crisp), key


def sprite_images(sprite: Sprite, crisp: bool) -> list[MipImage]:
    """A sprite's frames. Each texture keeps its own, for every look and world that shows it."""

    def whole(texture: Texture) -> MipImage:
        return texture.cached(("whole", crisp), lambda: MipImage(drawn_pixels(texture, crisp)))

    if not (isinstance(sprite.texture, Texture) and (sprite.frames or sprite.grid)):
        return list(map(whole, textures_of(sprite)))
    key = ("sheet", crisp, sprite.frames, sprite.grid)
    return sprite.texture.cached(key, lambda: list(map(MipImage, frame_pixels(sprite, crisp))))
