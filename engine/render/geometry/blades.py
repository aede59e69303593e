"""Reads a blade at the drawn time."""

from typing import NamedTuple

from tuftfx.render.geometry.blade_styles import BladeStyles
from tuftfx.systems.grass.blade import BladePlane, plane_of
from tuftfx.systems.grass.storage import tufts as t
from tuftfx.systems.grass.storage.patches import PatchRows
from tuftfx.systems.grass.storage.tufts import TuftRows, get, get_vec, tuft_at
from tuftfx.systems.kernels import equation
from tuftfx.systems.kernels.primitives import minimum
from tuftfx.systems.kernels.types import Array, Floats, Record, f32, i32, index
from tuftfx.systems.math.vectors import lerp


class GrassDrawInputs(NamedTuple):
    """What drawing blades reads. `styles` has a row for each of `patches`."""

    blades: Floats
    tufts: TuftRows
    patches: PatchRows
    styles: BladeStyles
    step_fraction: float


class DrawnBlade(NamedTuple):
    """Blade `i` of a tuft, `step_fraction` through the latest step. `scale` is its entity's."""

    tuft: Array
    i: int
    plane: BladePlane
    step_fraction: float
    scale: float


@equation
def read_blade(tuft: Array, i: int, step_fraction: float, travels: bool) -> DrawnBlade:
    """A blade at the drawn time. If its patch `travels`, its root is between two steps too."""
    plane = plane_of(tuft, i)
    if travels:
        root = lerp(get_vec(tuft, t.OLD_ROOT, i), plane.root, step_fraction)
        up = lerp(get_vec(tuft, t.OLD_UP, i), plane.up, step_fraction)
        tangent = lerp(get_vec(tuft, t.OLD_TANGENT, i), plane.tangent, step_fraction)
        plane = BladePlane(root, up, tangent, plane.segment)
    scale = get(tuft, t.LENGTH, i) / get(tuft, t.HEIGHT, i)
    return DrawnBlade(tuft, i, plane, step_fraction, scale)


@equation
def drawn_time(grass: GrassDrawInputs, row: Record) -> tuple[float, bool]:
    """`read_blade`'s last two arguments for a tuft. One that sleeps is drawn as it stands."""
    travels = grass.patches[index(row.patch)].motion > 0
    return f32(grass.step_fraction) if row.calm < t.CALM_TO_SLEEP or travels else 1.0, travels


@equation
def blade_in_tuft(grass: GrassDrawInputs, number: int, i: int) -> DrawnBlade:
    """Blade `i` of the tuft with a `number`, at the drawn time."""
    fraction, travels = drawn_time(grass, grass.tufts[index(number)])
    return read_blade(tuft_at(grass.blades, number), i, fraction, travels)


@equation
def drawn_angle(blade: DrawnBlade, joint: int) -> float:
    before = get(blade.tuft, t.OLD_ANGLE + joint, blade.i)
    return lerp(before, get(blade.tuft, t.ANGLE + joint, blade.i), blade.step_fraction)


@equation
def image_of(style: Record, blade: DrawnBlade) -> int:
    chance = get(blade.tuft, t.IMAGE_RANDOM, blade.i)
    return minimum(i32(chance * f32(style.images)), style.images - 1)
