"""Rasterises a textured parallelogram of any size and angle.

A texture that fades out before its border needs no coverage, and so has a loop of its own.
"""

import math

from tuftfx.render.geometry.batches import HARD_EDGED, OVER
from tuftfx.render.software import fragments, sampling
from tuftfx.render.software.blending import broadcast
from tuftfx.render.software.fragments import (
    BLEND,
    COUNT,
    COVERAGE,
    ConvexShape,
    Interpolant,
    slab_between,
)
from tuftfx.render.software.sampling import MipSampler
from tuftfx.render.software.target import RenderTarget, clip_row
from tuftfx.render.software.trimming import Outlines, outline_of
from tuftfx.render.software.upright import draw_upright_mask, is_soft_mask
from tuftfx.systems.kernels import equation, routine
from tuftfx.systems.kernels.primitives import floor, maximum, minimum
from tuftfx.systems.kernels.types import Ints, Record, f32, i64
from tuftfx.systems.math.vectors import ceiling


@equation
def _trimmed(extent: Record, margin: float, limit: float, trims: bool) -> tuple[float, float]:
    """The range within `limit` of zero and, if it `trims`, within `margin` of an outline's."""
    if trims:
        return maximum(extent.low - margin, -limit), minimum(extent.high + margin, limit)
    return -limit, limit


@equation
def _locate_with_edges(
    target: RenderTarget, queue: Ints, first: int, sampler: MipSampler, shape: ConvexShape,
    half_width: float, half_height: float,
) -> None:  # fmt: skip
    """Cover and locate the blocks from `first` on, whose U and V are texture coordinates."""
    for block in range(first, i64(queue[COUNT])):
        s, t = fragments.coordinates(target, queue, shape, block)
        covered = sampling.coverage(sampler, s, t, half_width, half_height)
        fragments.write(queue, COVERAGE, block, covered)
        if not sampling.is_one_texel(sampler):
            sampling.locate(queue, block, sampler, s, t)


@equation
def _locate_without_edges(
    target: RenderTarget, queue: Ints, first: int, sampler: MipSampler, shape: ConvexShape
) -> None:
    """The same for a level with a clear border, where U and V are texel positions."""
    for block in range(first, i64(queue[COUNT])):
        x, y = fragments.coordinates(target, queue, shape, block)
        x, y = sampling.within_level(x, sampler.width), sampling.within_level(y, sampler.height)
        fragments.write(queue, COVERAGE, block, broadcast(-1))
        sampling.locate_texels(queue, block, sampler, x, y)


@routine
def draw_quad(
    target: RenderTarget, texels: Ints, queue: Ints, outlines: Outlines, quad: Record
) -> None:
    """Queue the pixels of a quad, less those where its texture is clear."""
    sampler, cx, cy = sampling.read_sampler(quad.paint), quad.x, quad.y
    ux, uy, vx, vy = quad.ux, quad.uy, quad.vx, quad.vy
    per_area = 1.0 / (ux * vy - uy * vx)
    ds_dx, ds_dy, dt_dx, dt_dy = vy * per_area, -vx * per_area, -uy * per_area, ux * per_area
    half_width, half_height = math.sqrt(ux * ux + uy * uy), math.sqrt(vx * vx + vy * vy)
    # A soft edge fades over a pixel. A hard one has a hair's breadth to spare, for rounding.
    is_soft = not sampler.flags & HARD_EDGED
    fringe = 0.5 if is_soft else 0.005
    s_limit, t_limit = 1.0 + fringe / half_width, 1.0 + fringe / half_height

    # With hard edges, the blend may be one in which a clear texel changes the picture.
    outline = outline_of(outlines, texels, sampler) if is_soft else outlines[0]
    has_edges = not (is_soft and outline.has_clear_border)
    # A texel reaches as far as its neighbours' centres, and one on the border to the fringe's end.
    s_texel, t_texel = 1.0 / f32(sampler.width), 1.0 / f32(sampler.height)
    s_margin = s_texel + maximum(s_texel, s_limit - 1.0)
    t_margin = t_texel + maximum(t_texel, t_limit - 1.0)
    s_low, s_high = _trimmed(outline.s, s_margin, s_limit, is_soft)
    t_low, t_high = _trimmed(outline.t, t_margin, t_limit, is_soft)
    corner = s_margin + t_margin, s_limit + t_limit, is_soft
    slabs = (
        slab_between(cx, ds_dx, ds_dy, s_low, s_high),
        slab_between(cx, dt_dx, dt_dy, t_low, t_high),
        slab_between(cx, ds_dx + dt_dx, ds_dy + dt_dy, *_trimmed(outline.sum, *corner)),
        slab_between(cx, ds_dx - dt_dx, ds_dy - dt_dy, *_trimmed(outline.difference, *corner)),
    )
    above = minimum(uy * s_low, uy * s_high) + minimum(vy * t_low, vy * t_high)
    below = maximum(uy * s_low, uy * s_high) + maximum(vy * t_low, vy * t_high)
    y, column = clip_row(target, floor(cy + above + 0.49)), 0
    bottom = clip_row(target, ceiling(cy + below - 0.49))

    if is_soft_mask(sampler) and uy == 0.0 and vx == 0.0 and queue[BLEND] == OVER:
        draw_upright_mask(target, texels, queue, quad, slabs, y, bottom)
        return
    u_factor, u_term = (1.0, 0.0) if has_edges else sampling.texel_scale(sampler, sampler.width)
    v_factor, v_term = (1.0, 0.0) if has_edges else sampling.texel_scale(sampler, sampler.height)
    u = Interpolant(ds_dx * u_factor, ds_dy * u_factor, u_term)
    shape = ConvexShape(cx, cy, slabs, u, Interpolant(dt_dx * v_factor, dt_dy * v_factor, v_term))
    while y < bottom:
        first = i64(queue[COUNT])
        y, column = fragments.list_blocks(target, queue, shape, y, column, bottom)
        if has_edges:
            _locate_with_edges(target, queue, first, sampler, shape, half_width, half_height)
        else:
            _locate_without_edges(target, queue, first, sampler, shape)
        last = i64(queue[COUNT])
        sampling.sample(target, texels, queue, first, last, sampler, i64(quad.paint.color))
        if fragments.is_nearly_full(queue):
            fragments.flush(target, queue)
