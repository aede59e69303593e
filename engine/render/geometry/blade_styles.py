"""The table of how each patch of grass is drawn."""

import math
from collections.abc import Hashable
from itertools import chain
from operator import attrgetter
from types import SimpleNamespace
from typing import Annotated, Any, TypeAlias, cast

import numpy as np

from tuftfx.components.texture import Texture, drawn_key, drawn_pixels
from tuftfx.render.atlas import Atlas
from tuftfx.render.blade_atlas import MAX_POSED_SIZE
from tuftfx.render.geometry.batches import STYLE, style_of
from tuftfx.render.geometry.look_table import LayerName
from tuftfx.render.mip_levels import MipImage
from tuftfx.systems.grass.storage.patch_instance import PatchInstance
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.math.vectors import axes_of
from tuftfx.systems.storage.heap import grown_to, record_type, set_fields

PLAIN, STRIP, POSED = range(3)
"""A blade is tapered quads, a strip of triangles with its image, or a sprite of the image bent."""

BLADE_STYLE = record_type(
    mode="i4", style=STYLE, first_frame="i4", images="i4", margin="f4", is_2d="?",
    pivot_x="f4", pivot_y="f4", is_mirrored="?",
    layer="i4", front_layer="i4", front_from="f4", front_fraction="f4",
    is_twisted="?",  # whether any blade has a facing for each vertex
)  # fmt: skip
"""How a patch is drawn. Its layers are indices from `BladeStyleTable.layers`. `margin` is how far a
blade's drawing can lie from the line of its segments, before its entity's scale."""

BladeStyles: TypeAlias = Annotated[Array, ArrayType(BLADE_STYLE)]


class BladeStyleTable:
    """A BLADE_STYLE row for each of one world's patches, at the patch's number.

    Attributes:
        layers: An index for each layer that has grass, in the order of first use.
        textures: The atlas keys in use.
        modes: Those that any patch is drawn in.
    """

    def __init__(self, atlas: Atlas) -> None:
        self.rows, self._atlas, self._revision = np.zeros(0, BLADE_STYLE), atlas, 0
        self.layers: dict[LayerName, int] = {}
        self.textures: set[Hashable] = set()
        self.modes: set[int] = set()
        self._dims = 2
        self._filled: dict[int, Hashable] = {}  # each row's atlas key, by its patch's revision

    def update(self, grass: Grass) -> bool:
        """Bring the rows up to date, and say whether the textures in use changed.

        What was assigned to a patch since the last step shows at once.
        """
        grass.show_assignments()
        if self._revision == grass.revision:
            return False
        self.rows, self._dims = grown_to(self.rows, grass.storage.patches.used), grass.sim.dims
        # Python's own loops run only over the patches that have changed.
        instances = grass.instances.values()
        names = dict.fromkeys(chain.from_iterable(map(attrgetter("layers"), instances)))
        layers = {name: nth for nth, name in enumerate(names)}
        if layers != self.layers:
            self._filled, self.layers = {}, layers
        by_revision = dict(zip(map(attrgetter("revision"), instances), instances, strict=True))
        for revision in self._filled.keys() - by_revision.keys():
            del self._filled[revision]
        for revision in sorted(by_revision.keys() - self._filled.keys()):
            self._filled[revision] = self._fill_row(by_revision[revision], grass.sim.dims)
        earlier, self.textures = self.textures, set(self._filled.values())
        in_use = list(map(attrgetter("number"), instances))
        self.modes, self._revision = set(self.rows["mode"][in_use].tolist()), grass.revision
        return earlier != self.textures

    def note_mirrors(self, patches: Array) -> None:
        """Flip the images of each patch that its scale mirrors. Its blades must be placed first."""
        if POSED in self.modes or STRIP in self.modes:
            count = min(len(patches), len(self.rows))
            scales = axes_of(patches["placed"]["scale"][:count])[:, : self._dims]
            self.rows["is_mirrored"][:count] = np.logical_xor.reduce(scales < 0, axis=1)

    def _fill_row(self, instance: PatchInstance, dims: int) -> Hashable:
        """Fill a patch's row, and return the atlas key of its frames."""
        patch, mode, first = SimpleNamespace(**instance.shown), PLAIN, 0
        images = cast(tuple[Texture, ...], patch.textures)
        key, (pivot_x, pivot_y) = (
            drawn_key(images, patch.crisp),
            patch.pivot if images else (0.5, 1),
        )
        if images and is_posed(patch, dims):
            mode, key = POSED, (key, patch.pivot)
            first = self._atlas.poses_for((key, POSED), images, patch.pivot)
        elif images:
            mode, strips = STRIP, [strip_image(image, patch.crisp) for image in images]
            first, _ = self._atlas.frames_for((key, STRIP), lambda: strips, crisp=patch.crisp)
        has_line = patch.front_from is not None
        layer, front_layer = instance.layers
        set_fields(
            self.rows, instance.number,
            mode=mode, style=style_of("alpha", patch.crisp), first_frame=first,
            images=len(images), is_2d=dims == 2, pivot_x=pivot_x, pivot_y=pivot_y,
            margin=instance.widest + instance.longest * (1 / pivot_y - 1),
            layer=self.layers[layer], front_layer=self.layers[front_layer],
            front_from=patch.front_from if has_line else math.inf,
            front_fraction=0 if has_line else patch.front_share, is_twisted=instance.is_twisted,
        )  # fmt: skip
        return (key, mode)


def is_posed(patch: Any, dims: int) -> bool:
    """Whether a patch with images is pixel art, whose blades are drawn as baked poses."""
    is_small = all(max(image.pixels.shape[:2]) <= MAX_POSED_SIZE for image in patch.textures)
    return bool(patch.crisp and is_small and dims == 2 and patch.width is None)


def strip_image(image: Texture, crisp: bool) -> MipImage:
    """A blade's image on its side, because a strip's texture runs along its x."""
    return image.cached(
        ("strip", crisp), lambda: MipImage(drawn_pixels(image, crisp).swapaxes(0, 1))
    )
