"""The table of how each effect in use is drawn."""

from collections.abc import Hashable, Iterable
from typing import Annotated, Any, TypeAlias, cast

import numpy as np

from tuftfx.components import looks
from tuftfx.components.base.checks import in_3d
from tuftfx.components.base.outlines import padded
from tuftfx.components.mesh import Mesh
from tuftfx.render.atlas import Atlas
from tuftfx.render.geometry.batches import CRISP, HARD_EDGED, OVER, STYLE, blend_code
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.ramps import SPAN
from tuftfx.systems.math.vectors import VEC, axes_of
from tuftfx.systems.simulation import Simulation
from tuftfx.systems.storage.effects import EffectEntry
from tuftfx.systems.storage.heap import Heap, grown_to, record_type, set_fields

SPRITE, POINT, LINE, ORIENTED, RADIAL, PATH, STRAND, MESHES = range(8)
LOOP, ONCE, PING_PONG, OVER_LIFE = range(len(looks.PLAYBACKS))

LOOK = record_type(
    mode="i4", style=STYLE, frames=SPAN, playback="i4", center=VEC, from_emitter="?", taper="?",
    layer="i4", rank="i4",
)  # fmt: skip
"""For MESHES, `frames` is a run of models."""

MODEL = record_type(facets=SPAN, outward="f4")
"""`outward` is 1 or -1 if the mesh is closed and wound one way, so its far side can be skipped."""

FACET = record_type(a=VEC, b=VEC, c=VEC, a_color="i4", b_color="i4", c_color="i4")

Looks: TypeAlias = Annotated[Array, ArrayType(LOOK)]
Models: TypeAlias = Annotated[Array, ArrayType(MODEL)]
Facets: TypeAlias = Annotated[Array, ArrayType(FACET)]

_NAMED = {
    "alpha": (OVER, 0, True, False),
    "add": (OVER, 0, True, True),
    "multiply": (blend_code("dst_color", "one_minus_src_alpha"), 0, True, False),
    "screen": (blend_code("one", "one_minus_src_color"), 0, True, False),
}
_SYNONYMS = {("src_alpha", "one_minus_src_alpha"): "alpha", ("src_alpha", "one"): "add"}


def style_of(blend: Any, flags: int = 0) -> tuple[int, int, bool, bool]:
    blend = _SYNONYMS.get(blend, blend)
    if isinstance(blend, str):
        code, _, premultiplies, glows = _NAMED[blend]
        return code, flags, premultiplies, glows
    # Texels already carry their alpha, so a source factor of src_alpha goes into the tint.
    source, destination = blend
    folds = source == "src_alpha" and "src_color" not in destination
    # With most pairs a transparent source still changes the picture, so edges cannot fade.
    return blend_code("one" if folds else source, destination), flags | HARD_EDGED, folds, False


def in_drawing_order(layers: Iterable[str | int]) -> list[str | int]:
    """By number, with names counting as 0."""
    return sorted(layers, key=lambda name: 0 if isinstance(name, str) else name)


class LookTable:
    """Follows one simulation's effects.

    Attributes:
        layers: The place of each layer in the drawing order.
        new_frames: The frame for each number in the NEW_TEXTURE column.
        textures: The atlas keys in use.
        modes: The modes in use.
        all_glow: Whether every effect is additive, so that their order makes no difference.
    """

    def __init__(self) -> None:
        self.rows = np.zeros(8, LOOK)
        self.models, self.facets = Heap(MODEL), Heap(FACET)
        self.layers: dict[str | int, int] = {}
        self.new_frames = np.zeros(1, np.int32)
        self.textures: set[Hashable] = set()
        self.modes: set[int] = set()
        self.all_glow, self.ranks, self.max_facets = False, 0, 0
        self._entries: dict[int, tuple[EffectEntry, Hashable]] = {}
        self._seen = (-1, -1)

    def follow(self, sim: Simulation, atlas: Atlas) -> bool:
        """Says whether anything changed."""
        state, entries = (sim.effects.revision, len(sim.new_textures)), sim.effects.entries
        if state == self._seen:
            return False
        for slot in [s for s, (entry, _) in self._entries.items() if entries.get(s) is not entry]:
            self._forget(slot)
        self.rows = grown_to(self.rows, sim.effects.table.used)
        for slot in sorted(entries.keys() - self._entries.keys()):
            key = self._describe(slot, entries[slot].variant.effect.look, atlas)
            self._entries[slot] = (entries[slot], key)
        frames = [atlas.frames_for(t, lambda t=t: [t.pixels])[0] for t in sim.new_textures]  # type: ignore[misc]
        self.new_frames = np.array([0, *frames], np.int32)
        self.textures = {key for _, key in self._entries.values()} | set(sim.new_textures)
        self._rank(entries)
        self._seen = state
        return True

    def _rank(self, entries: dict[int, EffectEntry]) -> None:
        """Layers go by number and then by first use; within one, effects go by first use."""
        names = dict.fromkeys(entry.variant.effect.layer for entry in entries.values())
        self.layers = {name: place for place, name in enumerate(in_drawing_order(names))}
        groups = [(self.layers[e.variant.effect.layer], e.variant.family) for e in entries.values()]
        ranks = {g: i for i, g in enumerate(sorted(dict.fromkeys(groups), key=lambda g: g[0]))}
        slots = list(entries)
        self.rows["layer"][slots] = [layer for layer, _ in groups]
        self.rows["rank"][slots] = [ranks[group] for group in groups]
        self.ranks, self.modes = len(ranks), set(self.rows["mode"][slots].tolist())
        self.all_glow = bool(self.rows["style"]["glows"][slots].all())

    def _describe(self, slot: int, look: Any, atlas: Atlas) -> Hashable:
        """Fill a row, and return the atlas key of its frames."""
        self.rows[slot] = np.zeros((), LOOK)
        flags = CRISP | HARD_EDGED if getattr(look, "crisp", False) else 0
        key: Hashable = None
        mode, frames = SPRITE, (atlas.solid, 1)
        match look:
            case looks.Sprite():
                key = (cast(Hashable, look.texture), look.frames, look.grid)
                frames = atlas.frames_for(key, lambda: looks.frame_pixels(look))
                mode = self._describe_sprite(slot, look)
            case looks.Object() if isinstance(look.members[0], Mesh):
                mode, frames = MESHES, self._store_models(look.members)
            case looks.Object():
                images: Any = look.members
                key = (images, None, None)
                frames = atlas.frames_for(key, lambda: [image.pixels for image in images])
            case looks.Ribbon():
                image: Any = look.texture
                key = (image, None, None)
                frames = atlas.frames_for(key, lambda: [image.pixels])
                mode = PATH if look.through == "path" else STRAND
                self.rows[slot]["taper"] = look.taper
            case _:
                mode, flags = LINE if isinstance(look, looks.Line) else POINT, CRISP | HARD_EDGED
        set_fields(self.rows, slot, mode=mode, style=style_of(look.blend, flags), frames=frames)
        return key

    def _describe_sprite(self, slot: int, look: looks.Sprite) -> int:
        set_fields(self.rows, slot, playback=looks.PLAYBACKS.index(look.playback))
        if not isinstance(look, looks.RadialSprite):
            return ORIENTED if isinstance(look, looks.OrientedSprite) else SPRITE
        center = in_3d(look.center) if isinstance(look.center, tuple) else (0, 0, 0)
        set_fields(self.rows, slot, center=center, from_emitter=look.center == "emitter")
        return RADIAL

    def _store_models(self, meshes: Any) -> tuple[int, int]:
        models = []
        for mesh in meshes:
            corners, facets = padded(mesh.vertices)[mesh.faces], np.zeros(len(mesh.faces), FACET)
            colors = None if mesh.colors is None else mesh.colors.view(np.int32)[mesh.faces, 0]
            for nth, name in enumerate("abc"):
                axes_of(facets[name])[:] = corners[:, nth]
                facets[f"{name}_color"] = -1 if colors is None else colors[:, nth]
            models.append(((self.facets.store(facets), len(facets)), _outward(mesh, corners)))
            self.max_facets = max(self.max_facets, len(facets))
        return self.models.store(models), len(models)

    def _forget(self, slot: int) -> None:
        del self._entries[slot]
        if self.rows[slot]["mode"] == MESHES:
            first, count = self.rows[slot]["frames"].item()
            for facets in self.models.rows["facets"]["first"][first : first + count]:
                self.facets.free(facets)
            self.models.free(first)


def _outward(mesh: Mesh, corners: Array) -> float:
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    volume = (corners[:, 0] * areas).sum()
    may_be_closed = np.abs(areas.sum(axis=0)).sum() <= 1e-6 * np.abs(areas).sum()
    is_solid = may_be_closed and abs(volume) > 1e-9 * np.ptp(corners) ** 3 and _is_closed(mesh)
    return float(np.sign(volume)) if is_solid else 0.0


def _is_closed(mesh: Mesh) -> bool:
    """Whether each edge is walked as often one way as the other. This is the slow test."""
    points = padded(mesh.vertices) + 0.0  # adding 0 makes -0 into 0
    _, welded = np.unique(points.view(f"V{3 * points.itemsize}"), return_inverse=True)
    tails = welded.reshape(-1)[mesh.faces]
    heads = np.roll(tails, 1, axis=1)
    there, back = (np.sort(a * len(points) + b, None) for a, b in ((tails, heads), (heads, tails)))
    return np.array_equal(there, back)
