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


_FOR_VALUES = {
    "sway": ("key", "offset_velocity", "last_contact"),
    "deceleration": ("course", "old_velocity"),
    "turn": ("old_velocity",),
    **dict.fromkeys(("drift_x", "drift_y", "drift_z"), ("drift",)),
}


def columns_for_value(field: str, dims: int) -> tuple[str, ...]:
    """The names of the columns that a field needs once it is not 0, as `World.edit` may make it."""
    axis = ("turn_axis",) if field == "turn" and dims == 3 else ()
    return _FOR_VALUES.get(field, ()) + axis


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
    for field in _FOR_VALUES:
        if getattr(effect, field) != 0:
            names += columns_for_value(field, dims)
    if "yaw" in curved:
        names += columns_for_value("turn", dims)
    return names
