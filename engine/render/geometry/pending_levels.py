"""Finishes the primitives that were made before their mip level was in the atlas."""

from tuftfx.render.atlas import read_slot
from tuftfx.render.geometry.batches import MASK, PENDING, Quads, Vertices
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.types import Ints, Record, index


@equation
def _resolve(paint: Record, slots: Ints) -> None:
    if paint.flags & PENDING:
        paint.first_texel, is_mask = read_slot(slots, paint.first_texel)
        paint.flags = paint.flags & ~PENDING | MASK * is_mask


@kernel
def resolve_pending(quads: Quads, vertices: Vertices, slots: Ints) -> None:
    """Point each PENDING paint at the texels that its slot now has."""
    for i in range(len(quads)):
        _resolve(quads[index(i)].paint, slots)
    for i in range(len(vertices)):
        _resolve(vertices[index(i)].paint, slots)
