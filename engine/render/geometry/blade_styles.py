"""The table of how each patch of grass is drawn."""

import math
from collections.abc import Hashable
from typing import Annotated, TypeAlias, cast

import numpy as np

from tuftfx.components.texture import Texture
from tuftfx.render.atlas import Atlas
from tuftfx.render.blade_atlas import MAX_POSED_SIZE
from tuftfx.render.geometry.batches import STYLE, style_of
from tuftfx.render.geometry.look_table import LayerName
from tuftfx.systems.grass.storage.patch_instance import PatchInstance
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.kernels.types import Array, ArrayType
from tuftfx.systems.storage.heap import grown_to, record_type, set_fields

PLAIN, STRIP, POSED = range(3)
"""A blade is tapered quads, a strip of triangles with its image, or a sprite of the image bent."""

BLADE_STYLE = record_type(
    mode="i4", style=STYLE, first_frame="i4", images="i4", max_width="f4", is_2d="?",
    layer="i4", front_layer="i4", front_from="f4", front_fraction="f4",
)  # fmt: skip
"""How a patch is drawn. Its layers are indices from `BladeStyleTable.layers`."""

BladeStyles: TypeAlias = Annotated[Array, ArrayType(BLADE_STYLE)]


class BladeStyleTable:
    """A BLADE_STYLE row for each of one world's patches, at the patch's number.

    Attributes:
        layers: An index for each layer that has grass, in the order of first use.
        textures: The atlas keys in use.
    """

    def __init__(self, atlas: Atlas) -> None:
        self.rows, self._atlas, self._revision = np.zeros(0, BLADE_STYLE), atlas, 0
        self.layers: dict[LayerName, int] = {}
        self.textures: set[Hashable] = set()
        self._filled: dict[int, tuple[int, Hashable]] = {}  # by entity: its revision and atlas key

    def update(self, grass: Grass) -> bool:
        """Bring the rows up to date, and say whether the textures in use changed.

        What was assigned to a patch since the last step shows at once.
        """
        grass.apply_assignments()
        if self._revision == grass.revision:
            return False
        self.rows = grown_to(self.rows, grass.storage.patches.used)
        patches = [instance.component for instance in grass.instances.values()]
        names = (name for p in patches for name in (p.layer, p.front_layer) if name is not None)
        layers = {name: nth for nth, name in enumerate(dict.fromkeys(names))}
        earlier = self._filled if layers == self.layers else {}
        self._filled, self.layers = {}, layers
        for entity, instance in grass.instances.items():
            if earlier.get(entity, (0,))[0] != instance.revision:
                earlier[entity] = (instance.revision, self._fill_row(instance, grass.sim.dims))
            self._filled[entity] = earlier[entity]
        self._revision = grass.revision
        textures, self.textures = self.textures, {key for _, key in self._filled.values()}
        return textures != self.textures

    def _fill_row(self, instance: PatchInstance, dims: int) -> Hashable:
        """Fill a patch's row, and return the atlas key of its frames."""
        patch, mode, first = instance.component, PLAIN, 0
        images = cast(tuple[Texture, ...], patch.textures)
        is_small = all(max(image.pixels.shape[:2]) <= MAX_POSED_SIZE for image in images)
        if images and patch.crisp and is_small and dims == 2 and patch.width is None:
            mode, first = POSED, self._atlas.poses_for((images, POSED), images)
        elif images:  # a strip's texture runs along its x
            turned = [image.pixels.transpose(1, 0, 2) for image in images]
            mode, first = STRIP, self._atlas.frames_for((images, STRIP), lambda: turned)[0]
        has_line = patch.front_from is not None
        front_layer = patch.layer if patch.front_layer is None else patch.front_layer
        set_fields(
            self.rows, instance.number,
            mode=mode, style=style_of("alpha", patch.crisp), first_frame=first,
            images=len(images), max_width=instance.widest, is_2d=dims == 2,
            layer=self.layers[patch.layer], front_layer=self.layers[front_layer],
            front_from=patch.front_from if has_line else math.inf,
            front_fraction=0 if has_line else patch.front_share,
        )  # fmt: skip
        return (images, mode)
