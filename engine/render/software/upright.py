"""Samples an upright mask, such as smoke or a glow, in tiles of 8 by 8 pixels.

A column of pixels samples one column of texels, and a row one row. So all that a turned quad works
out for each pixel is worked out once for a tile's columns, and once for its rows.
"""

from typing import NamedTuple

from tuftfx.render.geometry.batches import CRISP, HARD_EDGED, MASK
from tuftfx.render.software import fragments, sampling
from tuftfx.render.software.blending import (
    WideColor,
    add_light,
    broadcast,
    over_opaque,
    scaled,
    wide_color,
)
from tuftfx.render.software.fragments import ACROSS, COUNT, DOWN, TEXEL, Slab
from tuftfx.render.software.sampling import MipSampler
from tuftfx.render.software.target import RenderTarget, pixel_offset, swizzle
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import (
    LANES,
    Lanes,
    gather,
    int_view,
    lane_numbers,
    load,
    maximum,
    minimum,
    permute,
    prefetch,
    scale_shorts,
    select,
    spread_low_short,
    store,
    to_floats,
)
from tuftfx.systems.kernels.types import Ints, Record, f32, i64, index


class TileColumns(NamedTuple):
    """The texel column of each of eight pixels, its weight and the next one's, times coverage."""

    columns: Lanes
    left_weight: Lanes
    right_weight: Lanes


@equation
def is_soft_mask(sampler: MipSampler) -> bool:
    return sampler.flags & (MASK | CRISP | HARD_EDGED) == MASK


@equation
def tile_columns(sampler: MipSampler, s: Lanes, half_width: float) -> TileColumns:
    across = sampling.texel_position(sampler, s, sampler.width)
    covered = sampling.to_fraction(sampling.edge_coverage(s, half_width))
    weight = spread_low_short(across)
    weights = scale_shorts(weight ^ -1, covered), scale_shorts(weight, covered)
    return TileColumns(across >> 16, *weights)


@equation
def locate_rows(queue: Ints, tile: int, sampler: MipSampler, t: Lanes, half_height: float) -> None:
    """Note where the eight rows of a `tile` sample, in queue fields that `flush` does not read."""
    down = sampling.texel_position(sampler, t, sampler.height)
    covered = sampling.to_fraction(sampling.edge_coverage(t, half_height))
    fragments.write(queue, TEXEL, tile, (down >> 16) * sampler.pitch + sampler.first_texel)
    fragments.write(queue, DOWN, tile, scale_shorts(sampling.row_weights(down), covered))


@equation
def _filter_row(texel: Lanes, queue: Ints, row: int, columns: TileColumns) -> Lanes:
    by_row = broadcast(queue[index(DOWN + row)])
    return sampling.filter_mask(texel, columns.left_weight, columns.right_weight, by_row)


@equation
def sample_row(texels: Ints, queue: Ints, row: int, columns: TileColumns) -> Lanes:
    """The alphas of eight pixels of a row that `locate_rows` noted, in both halves of each lane."""
    texel = gather(int_view(texels, i64(queue[index(TEXEL + row)]), 0), columns.columns)
    return _filter_row(texel, queue, row, columns)


@equation
def _widest_span(target: RenderTarget, queue: Ints, starts: Lanes, ends: Lanes) -> tuple[int, int]:
    """The least range of x that holds eight spans. Lanes can only be compared through memory."""
    fragments.write(queue, TEXEL, 0, select(starts < ends, starts, target.right))
    fragments.write(queue, DOWN, 0, select(starts < ends, ends, target.left))
    left, right = target.right, target.left
    for row in range(LANES):
        left, right = minimum(left, queue[TEXEL + row]), maximum(right, queue[DOWN + row])
    return left, right


@equation
def _blend_magnified_tile(
    target: RenderTarget, texels: Ints, queue: Ints, offset: int, height: int,
    columns: TileColumns, tint: WideColor, is_light: bool,
) -> None:  # fmt: skip
    """Blend a tile that is all inside the clip, in a plain blend.

    Its texels are larger than pixels, so one load has all that a row needs.
    """
    fragments.write(queue, ACROSS, 0, columns.columns)
    first = i64(minimum(queue[ACROSS], queue[ACROSS + LANES - 1]))  # it may be flipped
    for row in range(height):
        prefetch(target.pixels, offset + 4 * LANES)
        # Were this outside the loop, LLVM would hoist it lane by lane, and lose the one shuffle.
        shuffle = fragments.read(queue, ACROSS, 0) - first & LANES - 1
        texel = permute(load(texels, queue[index(TEXEL + row)] + first), shuffle)
        color = scaled(tint, _filter_row(texel, queue, row, columns))
        old = load(target.pixels, offset)
        new = add_light(color, old) if is_light else over_opaque(target, color, old)
        store(target.pixels, offset, new)
        offset += target.pitch


@routine
def draw_upright_mask(
    target: RenderTarget, texels: Ints, queue: Ints, quad: Record, slabs: tuple[Slab, ...],
    top: int, bottom: int,
) -> None:  # fmt: skip
    """Draw the scanlines from `top` up to `bottom` of a quad, within its `slabs`, for OVER."""
    sampler, cx, cy, ux, vy = sampling.read_sampler(quad.paint), quad.x, quad.y, quad.ux, quad.vy
    tint = wide_color(broadcast(swizzle(target, i64(quad.paint.color))))
    is_light = quad.paint.color >> 24 == 0
    is_direct = not target.has_alpha and 2.0 * abs(ux) > 1.01 * f32(sampler.width)
    fragments.flush(target, queue)  # what it queues itself lies beside what it blends at once
    for y in range(top, bottom, LANES):
        rows, height = lane_numbers() + y, minimum(bottom - y, LANES)
        dy = to_floats(rows) + (0.5 - cy)
        left, right = _widest_span(target, queue, *fragments.spans(target, slabs, dy))
        left -= left - target.left & LANES - 1  # so a pixel's tile does not depend on its band
        locate_rows(queue, 0, sampler, dy / vy, abs(vy))
        for x in range(left, right, LANES):
            s = (to_floats(lane_numbers() + x) + (0.5 - cx)) * (1.0 / ux)
            columns = tile_columns(sampler, s, abs(ux))
            if is_direct and x + LANES <= target.right:
                at = pixel_offset(target, x, y)
                _blend_magnified_tile(target, texels, queue, at, height, columns, tint, is_light)
                continue
            first = i64(queue[COUNT])
            fragments.place_blocks(target, queue, first, broadcast(x), rows)
            for row in range(height):
                fragments.prefetch_block(target, queue, first + row)
                alpha = sample_row(texels, queue, row, columns)
                fragments.write_color(queue, first + row, scaled(tint, alpha))
            queue[COUNT] = first + height
            if fragments.is_nearly_full(queue):
                fragments.flush(target, queue)
