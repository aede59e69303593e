"""Every column of the particle pool: one for each number that a particle can have.

A constant here is the number of a column, or of the first of a run such as x, y and z. Every
column is 32 bits wide, and holds a float32 unless it says int32. Components cannot import this
module, so they refer to a column by the name in quotes.

`_field` adds the column of a field of an effect or a look, and `_add` one that the engine keeps for
itself. A new field needs no line here: it gets the next column, which `column_of` finds by the
field's name. `World.digest` hashes the numbers, so keep the order.
"""

from tuftfx.components.base.errors import suggestion
from tuftfx.components.effect import ATTRIBUTES, MAX_ATTACHED_GENERATORS, MAX_NESTED_RINGS
from tuftfx.components.shapes import MAX_STAMP_NUMBERS
from tuftfx.systems.kernels.primitives import bits_from_float

NAMES: list[str] = []
"""The name of each column, by number."""

_RUNS: dict[str, range] = {}
_unplaced = dict(ATTRIBUTES)  # the fields that have no column yet


def _add(name: str, width: int = 1) -> int:
    if name in _RUNS:
        raise ValueError(f"there is already a column named {name!r}")
    _RUNS[name] = range(len(NAMES), len(NAMES) + width)
    NAMES.extend([name] * width)
    return _RUNS[name].start


def _field(name: str) -> int:
    field = _unplaced.pop(name)
    return _add(field.column, 3 if field.kind == "vector" else 1)


def columns_of(name: str, dims: int) -> range:
    """The run of columns with a name. Of a vector's three, it has the first `dims`."""
    if name not in _RUNS:
        raise ValueError(f"there is no column named {name!r}{suggestion(name, _RUNS)}")
    return _RUNS[name][:dims] if len(_RUNS[name]) == 3 else _RUNS[name]


def column_of(name: str) -> int:
    """The number of the first column with a name."""
    return columns_of(name, 3).start


POSITION = _add("position", 3)
VELOCITY = _add("velocity", 3)
PREVIOUS = _add("previous", 3)  # the position when the step began
BORN = _add("born")  # the tick of birth, as an int32 that wraps
PHASE = _add("phase")  # the fraction of that step that had passed at birth
EXPIRY = _add("expiry")  # the first tick at which it is dead, as an int32 that wraps
LIFE = _field("life")  # the seconds from its birth to its death
DURATION = _add("duration")  # the seconds that it lives of this step
ID = _add("id", 2)  # the low and high halves, as int32
KEY = _add("key")  # what its random numbers are hashed from, as int32
EFFECT = _add("effect")  # its slot in the effect table, as int32
SOURCE = _add("source")  # its emitter's slot, as int32; negative for a descendant, 0 for a burst

SIZE = _field("size")  # at birth
END_SIZE = _field("end_size")
COLOR = _field("color")  # at birth, as RGBA bytes
END_COLOR = _field("end_color")
ROTATION = _field("rotation")  # degrees at birth
SPIN = _field("spin")
WEIGHT = _field("weight")
AREA = _field("area")
BOUNCE = _field("bounce")
ACCELERATION = _field("acceleration")  # its effect's own, as is the drag
DRAG = _field("drag")

STRETCH = _field("stretch")
FRAME = _field("start_frame")  # or which member of an Object it is
FRAME_TIME = _field("frame_time")
OLDER = _add("older", 3)  # the position when the step before began
HEADING = _add("heading", 3)  # the last direction of travel
ORIGIN = _add("origin", 3)  # where its emitter stood at birth
STRAND = _add("strand")  # which ribbon it belongs to, as int32
PATH = _add("path")  # where its past positions start in `Paths`, as int32

BURST_POSITION = _add("burst_position")
BURST_AMOUNT = _add("burst_amount")
SHOT = _add("shot")
RING_SLOT = _add("ring_slot")  # the slot of an even ring that it holds, from 1, as int32
STAMPS = _add("stamps", MAX_STAMP_NUMBERS)
GENERATOR_STATE = _add("generator_state", 2 * MAX_ATTACHED_GENERATORS)  # of its attached emitters

OLD_VELOCITY = _add("old_velocity", 3)  # before this step's forces
CONTACTS = _add("contacts")  # how many it made in this step, as int32
BEND = _add("bend", 4)  # where it made the first, and at what fraction of the step
STUCK_TO = _add("stuck_to")  # the tag of the deflector that it is stuck to, as int32
ANCHOR = _add("anchor", 3)  # where on that deflector, in its frame
NEW_SIZE = _add("new_size", 2)  # the fraction of its size that mutation replaced, and with what
NEW_COLOR = _add("new_color", 5)  # the same for its colour
NEW_TEXTURE = _add("new_texture")  # the number of the texture that mutation gave it, as int32

RADIAL = _field("radial_acceleration")  # away from its origin
TANGENTIAL = _field("tangential_acceleration")  # around its origin
ORBIT_RADIUS = _field("orbit_radius")
END_ORBIT_RADIUS = _field("end_orbit_radius")
ORBIT_SPEED = _field("orbit_speed")
SPOKE = _add("spoke", 3)  # its direction of launch, along which its orbit starts
AXIS = _add("axis", 3)  # what it turns about in 3D: its emitter's forward at birth

DEATHS = _add("deaths")  # not by particle: the list of the rows that died in this step, as int32
TRAVELLED = _add("travelled")  # the length of its path, from its birthplace to PREVIOUS

FACING = _add("facing", 3)  # what its children are aimed along while it is still; of any length
SERIAL = _add("serial")  # the low half of its id before newborns were sorted, as int32
TURNS = _add("turns", 2 * MAX_ATTACHED_GENERATORS)  # each attached emitter's next point and slot
HELD_SLOTS = _add("held_slots", 2 * MAX_NESTED_RINGS)  # those it holds of attached even rings
MIRROR = _add("mirror")  # the axes that it is mirrored in, as int32: see `mirrors.py`
CARRIED = _add("carried", 3)  # how far its emitter carried it in this step, in local space
LOCAL_BIRTHPLACE = _add("local_birthplace", 3)  # these three are in `local_frames.py`
OWN_TRAVEL = _add("own_travel", 3)
FULL_SCALE = _add("full_scale", 3)
STUCK_TURN = _add("stuck_turn", 4)  # these two are in `stuck_turns.py`
STEP_TURN = _add("step_turn", 3)

DRIFT = _add("drift", 3)  # the velocity that its drift gives it now
OFFSET_VELOCITY = _add("offset_velocity", 3)  # the same, from its orbit and its sway
LAST_CONTACT = _add("last_contact")  # its age in steps when that was last blocked, as int32
COURSE = _add("course", 3)  # the heading of its speed curve, shortened by drag and by contacts
CURVE_SPEED = _add("curve_speed")  # that curve's value now: VELOCITY includes COURSE times this
TURN_AXIS = _add("turn_axis", 3)  # what its heading turns about in 3D
SPIN_END = _add("spin_end")  # the age at which its curves stopped turning it, or 0

# Its `scale` for a curve of a field whose own column holds something else. It is 0 without one.
SPEED_SCALE, WEIGHT_SCALE, AREA_SCALE, DRAG_SCALE, ROTATION_SCALE, SPIN_SCALE = (
    _add(f"{name}_scale") for name in ("speed", "weight", "area", "drag", "rotation", "spin")
)
YAW_SCALE = _add("yaw_scale")
SPIN_BY_SPEED = _add("spin_by_speed")  # the same, for a spin that follows the speed

_LAUNCH_FIELDS = ("speed", "spread", "yaw", "pitch", "jitter", "inherit", "velocity")

NEW_FIELDS = [f for f in _unplaced.values() if f.name not in (*_LAUNCH_FIELDS, "end_rotation")]
"""The fields that this module does not name. They get the last columns of the pool."""

DEFAULT_BITS = {
    column: bits_from_float(field.if_none if field.default is None else field.default)
    for field in NEW_FIELDS
    for column in range(_field(field.name), len(NAMES))
}
"""What each of those columns holds when its field is not given."""

LIFE_OFFSET, OPACITY = column_of("life_offset"), column_of("opacity")
SWAY = column_of("sway")

COUNT = len(NAMES)
"""How many columns the pool has. Those below are in the spawn buffer only, for a birth to use."""

SPEED, SPREAD, YAW, PITCH, JITTER, INHERIT, EXTRA_VELOCITY = map(_field, _LAUNCH_FIELDS)
AIM = _add("aim", 3)  # what it is launched along, before yaw, pitch and spread
SIDE = _add("side", 3)  # what yaw turns the aim toward
PARENT_VELOCITY = _add("parent_velocity", 3)  # its emitter's, or its parent particle's
CHANNELS = _add("color_channels", 4)  # COLOR before it is packed
END_CHANNELS = _add("end_color_channels", 4)
PARENT_CHANNELS = _add("parent_color_channels", 4)
PIXEL_CHANNELS = _add("pixel_channels", 4)  # of the pixel that it is born on, from 0 to 1
FIRST_ORBIT_RADIUS = _add("first_orbit_radius")
END_ROTATION = _field("end_rotation")
EMITTER_TIME = _add("emitter_time")  # the source "time" of `fx.driven`

MOTION_FIELDS = frozenset((SPEED_SCALE, YAW_SCALE, SPOKE)).union(
    column_of(field.column) for field in ATTRIBUTES.values() if field.affects_motion
)
"""While any of these is set, Motion runs `apply_motion_fields`."""

REFRESHED_FIELDS = frozenset((WEIGHT_SCALE, AREA_SCALE, DRAG_SCALE, SPIN_BY_SPEED))
"""While any of these is set, Interactors runs `refresh_from_curves`."""

UNFUSIBLE_FIELDS = REFRESHED_FIELDS | {RADIAL}
"""These act among the forces, and so rule out the fused path."""

CARRIED_VECTORS = (VELOCITY, OLD_VELOCITY, OFFSET_VELOCITY, SPOKE, AXIS, FACING, COURSE, TURN_AXIS)
"""The directions and velocities that turn with an emitter in local space."""

MUTATIONS = frozenset(range(NEW_SIZE, NEW_TEXTURE + 1))
"""Mutations outlast the box that made them, so each of these is stored while any row has one."""

BOOKKEEPING = (EFFECT, SOURCE, PATH, STRAND, DEATHS, *range(CARRIED, CARRIED + 3))
"""Indices into other tables, labels and aids to drawing. A digest skips them."""
