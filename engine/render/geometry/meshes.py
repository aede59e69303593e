"""Adds a particle that is a mesh to the batches. No depth is written, so facets are sorted."""

from tuftfx.render.atlas import SOLID
from tuftfx.render.geometry.batches import BatchWriter
from tuftfx.render.geometry.particle_inputs import DrawnParticle, ParticleDrawInputs, angle_of
from tuftfx.render.geometry.primitives import Corner, add_triangle, tint
from tuftfx.render.view import ScreenPoint, distance_ahead, in_depth_range, project, toward_eye
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import Vec, maximum
from tuftfx.systems.kernels.types import Record, i64, index
from tuftfx.systems.math.pose import Pose, to_world, turned_by
from tuftfx.systems.math.random import random_direction, salt
from tuftfx.systems.math.sort import radix_sort, sortable
from tuftfx.systems.math.vectors import cross, dot, normalized, read_vec, sin_cos
from tuftfx.systems.storage import columns as c
from tuftfx.systems.storage.appearance import Color, unpack_color
from tuftfx.systems.storage.mirrors import handedness, mirror_signs
from tuftfx.systems.storage.pool import DIMS, get_int
from tuftfx.systems.storage.stuck_turns import may_have_turned, stuck_turn

_AXIS = salt("axis of spin")


@equation
def _corner(style: Record, point: ScreenPoint, color: Color, vertex_color: int) -> Corner:
    by = unpack_color(vertex_color)
    red, green = color.red * by.red / 255.0, color.green * by.green / 255.0
    tinted = Color(red, green, color.blue * by.blue / 255.0, color.alpha * by.alpha / 255.0)
    return Corner(point.x, point.y, point.depth, 0.0, 0.0, 1.0, tint(style, tinted, 1.0))


@equation
def add_mesh(writer: BatchWriter, inputs: ParticleDrawInputs, p: DrawnParticle) -> None:
    """Add a mesh's facets. In 3D they are shaded, sorted, and turned about a random axis."""
    pool, view, style, is_2d = inputs.pool, writer.camera[0], p.look.style, inputs.pool[DIMS] == 2
    models, facets, keys, order, scratch = inputs.meshes
    model = models[index(p.frame)]
    axis = Vec(0.0, 0.0, 1.0) if is_2d else random_direction(get_int(pool, c.KEY, p.row), _AXIS, 3)
    sin, cos = sin_cos(0.5 * angle_of(inputs, p))
    signs, outward = mirror_signs(pool, p.row), model.outward * handedness(pool, p.row) * p.aspect
    scale = signs * Vec(1.0, p.aspect, 1.0) * p.state.size
    pose = Pose(p.state.position, axis * signs * sin, cos, scale)
    if may_have_turned(pool):
        pose = turned_by(pose, stuck_turn(pool, p.row, p.step_fraction))

    count = i64(model.facets.count)
    for nth in range(count):
        facet = facets[model.facets.first + nth]
        middle = (read_vec(facet.a) + read_vec(facet.b) + read_vec(facet.c)) / 3.0
        keys[nth] = sortable(-distance_ahead(view, to_world(pose, middle)))
        order[nth] = nth
    if not is_2d and count > 1:
        radix_sort(keys, order, count, scratch, 32)

    for nth in range(count):
        facet = facets[model.facets.first + order[nth]]
        a = to_world(pose, read_vec(facet.a))
        b = to_world(pose, read_vec(facet.b))
        d = to_world(pose, read_vec(facet.c))
        color = p.state.color
        if not is_2d:
            normal = normalized(cross(b - a, d - a), axis)
            facing = 1.0 if dot(normal, toward_eye(view, a)) > 0.0 else -1.0
            if facing * outward < 0.0:
                continue
            light = 0.35 + 0.65 * maximum(facing * dot(normal, read_vec(view.light)), 0.0)
            color = Color(color.red * light, color.green * light, color.blue * light, color.alpha)
        at_a, at_b, at_d = project(view, a), project(view, b), project(view, d)
        if in_depth_range(at_a) and in_depth_range(at_b) and in_depth_range(at_d):
            add_triangle(
                writer, style, SOLID, 1.0,
                _corner(style, at_a, color, facet.a_color),
                _corner(style, at_b, color, facet.b_color),
                _corner(style, at_d, color, facet.c_color),
            )  # fmt: skip
