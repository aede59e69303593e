"""The table of everything that a particle can have. A name is the number of its first column.

Every column is 32 bits wide: a float32, or an int32 where it says so.
"""

from tuftfx.components.effect import MAX_ATTACHED_GENERATORS
from tuftfx.components.shapes import MAX_STAMP_NUMBERS

NAMES: list[str] = []


def _columns(name: str, width: int = 1) -> int:
    NAMES.extend([name] * width)
    return len(NAMES) - width


POSITION = _columns("position", 3)
VELOCITY = _columns("velocity", 3)
PREVIOUS = _columns("position when the step began", 3)
BORN = _columns("tick of birth, as int32 that wraps")
PHASE = _columns("share of that step that had passed at birth")
EXPIRY = _columns("first tick at which it is dead, as int32 that wraps")
LIFE = _columns("life in seconds")
DURATION = _columns("seconds that it lives of this step")
ID = _columns("low and high halves of its id", 2)
KEY = _columns("random key")
EFFECT = _columns("slot in the effect table")
SOURCE = _columns("slot of its emitter; negative for a descendant, 0 for a burst")

SIZE = _columns("size at birth")
END_SIZE = _columns("size at death")
COLOR = _columns("colour at birth, as RGBA bytes")
END_COLOR = _columns("colour at death")
ROTATION = _columns("degrees at birth")
SPIN = _columns("degrees a second")
WEIGHT = _columns("weight")
AREA = _columns("area")
BOUNCE = _columns("bounce")
ACCELERATION = _columns("own acceleration", 3)
DRAG = _columns("own drag")

STRETCH = _columns("stretch")
FRAME = _columns("start frame, or member of a group")
FRAME_TIME = _columns("seconds a frame")
OLDER = _columns("position when the step before began", 3)
HEADING = _columns("last direction of travel", 3)
ORIGIN = _columns("where its emitter stood at birth", 3)
STRAND = _columns("which ribbon it belongs to, as int32")
PATH = _columns("start of its run of past positions, as int32")

BURST_POSITION = _columns("burst position")
BURST_AMOUNT = _columns("burst amount")
SHOT = _columns("shot number")
RING_SLOT = _columns("slot of an even ring that it holds, from 1, as int32")
STAMPS = _columns("stamps", MAX_STAMP_NUMBERS)
CARRIES = _columns("state of each attached generator", 2 * MAX_ATTACHED_GENERATORS)

OLD_VELOCITY = _columns("velocity before this step's forces", 3)
CONTACTS = _columns("how many it made in this step, as int32")
BEND = _columns("where it made the first, and at what share of the step", 4)
STUCK_TO = _columns("tag of the deflector that it is stuck to, as int32")
ANCHOR = _columns("where on that deflector, in its frame", 3)
NEW_SIZE = _columns("share of its size that mutation has replaced, and with what", 2)
NEW_COLOR = _columns("the same for its colour", 5)
NEW_TEXTURE = _columns("number of the texture that mutation gave it, as int32")

RADIAL = _columns("own acceleration away from its origin")
TANGENTIAL = _columns("own acceleration around its origin")
ORBIT_RADIUS = _columns("radius of its orbit at birth")
END_ORBIT_RADIUS = _columns("radius of its orbit at death")
ORBIT_SPEED = _columns("degrees a second around its orbit")
SPOKE = _columns("direction of launch, along which its orbit starts", 3)
AXIS = _columns("what it turns about in 3D: its emitter's forward at birth", 3)

DEATHS = _columns("not an attribute: the list of rows that died in this step")

COUNT = len(NAMES)

ORBITING = frozenset((RADIAL, ORBIT_RADIUS))
"""An effect that moves about its origin stores one of these."""

LASTING = frozenset(range(NEW_SIZE, NEW_TEXTURE + 1))
"""Marks that outlast whatever made them, so each is stored while any row has one."""

BOOKKEEPING = (EFFECT, SOURCE, PATH, STRAND, DEATHS)
"""Places in other tables, and labels, which say nothing about the simulation's state."""
