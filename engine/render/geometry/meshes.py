"""Particles that are meshes. Neither renderer keeps a depth buffer, so facets are sorted."""

from typing import NamedTuple

from tuftfx.render.geometry.batches import BatchWriter
from tuftfx.render.geometry.look_table import Facets, Models
from tuftfx.render.geometry.particle_inputs import ParticleDrawInputs, angle_of, frame_of
from tuftfx.render.geometry.primitives import Corner, add_triangle, shaded
from tuftfx.render.view import ScreenPoint, distance_ahead, in_depth, project, toward_eye
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum
from tuftfx.systems.kernels.types import Ints, Record, i64, index
from tuftfx.systems.math.pose import Pose, to_world
from tuftfx.systems.math.random import random_direction, salt
from tuftfx.systems.math.sort import radix_sort, sortable
from tuftfx.systems.math.vectors import cross, dot, normalized, read_vec, sin_cos
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import Color, InterpolatedState, unpack_color
from tuftfx.systems.storage.pool import DIMS, get_int

_AXIS = salt("axis of spin")


class MeshScratch(NamedTuple):
    """`solid` is the atlas's white frame. The last three are a `Sorter`'s arrays."""

    models: Models
    facets: Facets
    solid: int
    keys: Ints
    items: Ints
    scratch: Ints


@equation
def _corner(style: Record, spot: ScreenPoint, color: Color, vertex_color: int) -> Corner:
    by = unpack_color(vertex_color)
    red, green = color.red * by.red / 255.0, color.green * by.green / 255.0
    tinted = Color(red, green, color.blue * by.blue / 255.0, color.alpha * by.alpha / 255.0)
    return Corner(spot.x, spot.y, spot.depth, 0.0, 0.0, 1.0, shaded(style, tinted, 1.0))


@equation
def paint_mesh(
    canvas: BatchWriter,
    stage: ParticleDrawInputs,
    look: Record,
    shop: MeshScratch,
    row: int,
    moment: InterpolatedState,
) -> None:
    pool, view, is_flat = stage.pool, canvas.camera, stage.pool[DIMS] == 2
    model = shop.models[index(frame_of(stage, look, row, moment))]
    axis = Vec(0.0, 0.0, 1.0) if is_flat else random_direction(get_int(pool, c.KEY, row), _AXIS, 3)
    sin, cos = sin_cos(0.5 * angle_of(pool, row, moment))
    pose = Pose(moment.position, axis * sin, cos, Vec(1.0, 1.0, 1.0) * moment.size)

    count = i64(model.facets.count)
    for nth in range(count):
        facet = shop.facets[model.facets.first + nth]
        middle = (read_vec(facet.a) + read_vec(facet.b) + read_vec(facet.c)) / 3.0
        shop.keys[nth] = sortable(-distance_ahead(view, to_world(pose, middle)))
        shop.items[nth] = nth
    if not is_flat and count > 1:
        radix_sort(shop.keys, shop.items, count, shop.scratch, 32)

    for nth in range(count):
        facet = shop.facets[model.facets.first + shop.items[nth]]
        a = to_world(pose, read_vec(facet.a))
        b = to_world(pose, read_vec(facet.b))
        d = to_world(pose, read_vec(facet.c))
        color = moment.color
        if not is_flat:
            normal = normalized(cross(b - a, d - a), axis)
            facing = 1.0 if dot(normal, toward_eye(view, a)) > 0.0 else -1.0
            if facing * model.outward < 0.0:
                continue
            light = 0.35 + 0.65 * maximum(facing * dot(normal, read_vec(view.light)), 0.0)
            color = Color(color.red * light, color.green * light, color.blue * light, color.alpha)
        at_a, at_b, at_d = project(view, a), project(view, b), project(view, d)
        if in_depth(at_a) and in_depth(at_b) and in_depth(at_d):
            add_triangle(
                canvas, look.style, shop.solid, i64(look.style.flags), 1.0,
                _corner(look.style, at_a, color, facet.a_color),
                _corner(look.style, at_b, color, facet.b_color),
                _corner(look.style, at_d, color, facet.c_color),
            )  # fmt: skip
