"""Divides a draw among threads, as bands of rows that take about as long as each other."""

from tuftfx.render.geometry.batches import CACHED, PIXEL, QUADS, Batches, Quads, Vertices
from tuftfx.render.geometry.parallel import share_before
from tuftfx.systems.kernels import equation, kernel
from tuftfx.systems.kernels.primitives import maximum, minimum
from tuftfx.systems.kernels.types import Floats, Longs, Record, f32, i64, index
from tuftfx.systems.math.vectors import clamp

SLICES = 64
"""How many slices of equal height the work is counted in."""

_SAMPLES = (32, 512)  # a few primitives show that most draws are too quick to divide
# Rough times. They only choose where to cut, and so can change no pixel.
_POINT_SECONDS, _PRIMITIVE_SECONDS = f32(5e-9), f32(40e-9)
_SLOW_SECONDS = f32(60e-9)
_CACHED_PIXEL_SECONDS, _PIXEL_SECONDS = f32(0.25e-9), f32(0.5e-9)


@equation
def _quad_seconds(quad: Record) -> float:
    if quad.paint.flags & PIXEL:
        return _POINT_SECONDS
    # Half a block is wasted at the end of each scanline.
    pixels = 4.0 * abs(quad.ux * quad.vy - quad.uy * quad.vx) + 8.0 * (abs(quad.uy) + abs(quad.vy))
    rate = _CACHED_PIXEL_SECONDS if quad.paint.flags & CACHED else _PIXEL_SECONDS
    return f32(_PRIMITIVE_SECONDS + minimum(pixels, 4e6) * rate)


@equation
def _triangle_seconds(a: Record, b: Record, c: Record) -> float:
    pixels = 0.5 * abs((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x))
    pixels += 4.0 * (abs(a.y - b.y) + abs(b.y - c.y) + abs(c.y - a.y))
    return f32(_PRIMITIVE_SECONDS + minimum(pixels, 4e6) * 3.0 * _PIXEL_SECONDS)


@equation
def _estimate(
    batches: Batches, quads: Quads, vertices: Vertices, stride: int, top: int, bottom: int,
    seconds: Floats,
) -> float:  # fmt: skip
    """The seconds of work, in all and in each slice, judged by one primitive in every `stride`."""
    for nth in range(SLICES):
        seconds[nth] = 0.0
    skipped, total, slices_per_row = 0, f32(0.0), f32(SLICES) / f32(bottom - top)
    for nth in range(len(batches)):
        batch = batches[nth]
        size = 1 if batch.kind == QUADS else 3
        while skipped * size < batch.count:
            i = index(batch.first + skipped * size)
            if batch.kind == QUADS:
                y, cost = quads[i].y, _quad_seconds(quads[i]) * f32(stride)
                reach = abs(quads[i].uy) + abs(quads[i].vy)
            else:
                a, b, c = vertices[i], vertices[i + index(1)], vertices[i + index(2)]
                y, cost, reach = a.y, _triangle_seconds(a, b, c) * f32(stride), abs(b.y - c.y)
            first = i64(clamp((y - reach - f32(top)) * slices_per_row, 0.0, SLICES - 1))
            last = i64(clamp((y + reach - f32(top)) * slices_per_row, 0.0, SLICES - 1))
            for part in range(first, last + 1):
                seconds[index(part)] += cost / f32(last + 1 - first)
            skipped, total = skipped + stride, total + cost
        skipped -= batch.count // size
    return total


@kernel
def cut_into_bands(
    batches: Batches, quads: Quads, vertices: Vertices, count: int, top: int, bottom: int,
    workers: int, min_seconds: float, seconds: Floats, cuts: Longs,
) -> int:  # fmt: skip
    """Choose bands of the rows from `top` up to `bottom`, and return how many threads to use.

    Args:
        count: How many quads and vertices there are.
        workers: The most threads that there may be.
        min_seconds: The least work that is worth a thread of its own.
        seconds: Room for the work in each of the SLICES.
        cuts: Takes the first row of each band, and then `bottom`. There are two bands for each
            thread, but the later half of them may be empty.
    """
    most, total = workers, f32(0.0)
    for samples in _SAMPLES:
        if workers > 1:
            total = _estimate(batches, quads, vertices, count // samples | 1, top, bottom, seconds)
            workers = i64(clamp(total / maximum(f32(min_seconds), 1e-12), 1.0, f32(most)))
    # Every band looks at every primitive, so more are worth it only if those are slow to draw.
    is_slow = total > maximum(_SLOW_SECONDS * f32(count), 2.0 * f32(workers) * f32(min_seconds))
    bands = 2 * workers if is_slow and workers > 1 else workers
    slices_per_row = f32(SLICES) / f32(bottom - top)
    part, before = 0, f32(0.0)
    for band in range(1, bands):
        share = total * share_before(band, workers, bands)
        while part < SLICES - 1 and before + seconds[part] < share:
            part, before = part + 1, before + seconds[part]
        within = clamp((share - before) / seconds[part], 0.0, 1.0)
        cuts[band] = minimum(top + i64((f32(part) + within) / slices_per_row), bottom)
    cuts[0] = top
    for band in range(bands, 2 * workers + 1):
        cuts[band] = bottom
    return workers
