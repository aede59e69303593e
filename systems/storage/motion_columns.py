"""Which columns of the pool an effect's motion needs, beyond those that its rules fill."""

from collections.abc import Collection

from tuftfx.components.base.attributes import speed_driver
from tuftfx.components.effect import Effect

_FOR_CURVES = {
    "speed": ("speed_scale", "curve_speed", "course"),
    "yaw": ("yaw_scale",),
    "weight": ("weight", "weight_scale"),
    "area": ("area", "area_scale"),
    "drag": ("drag", "drag_scale"),
    "rotation": ("rotation", "rotation_scale", "spin_end"),
}


def motion_columns(effect: Effect, curved: Collection[str], dims: int) -> list[str]:
    """Their names. `curved` names the effect's fields that have a curve."""
    names = [name for field in curved for name in _FOR_CURVES.get(field, ())]
    if "spin" in curved:
        names += ["spin_end", "spin_by_speed" if speed_driver(effect.spin) else "spin_scale"]
    if effect.spin != 0 or effect.end_rotation is not None or effect.aligned:
        names += ["rotation", "spin"]  # births and contacts work them out
    if effect.radial_acceleration != 0 or effect.tangential_acceleration != 0:
        names += ["radial_acceleration", "origin"]
    if effect.orbit_radius != 0 or effect.end_orbit_radius not in (None, 0):
        names += ["orbit_radius", "spoke", "offset_velocity", "last_contact"]
    if effect.radial_speed != 0 or effect.swirl != 0:
        names += ["swirl", "origin", "course", "offset_velocity", "last_contact"]
    if dims == 3 and ("origin" in names or "spoke" in names):
        names.append("axis")
    if effect.sway != 0:
        names += ["key", "offset_velocity", "last_contact"]
    if effect.drift_x != 0 or effect.drift_y != 0 or effect.drift_z != 0:
        names.append("drift")
    if effect.deceleration != 0:
        names += ["course", "old_velocity"]
    if dims == 3 and (effect.turn != 0 or "yaw" in curved):
        names.append("turn_axis")
    return names
