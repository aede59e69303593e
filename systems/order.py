"""The nine systems of a step, in the order that they run."""

from tuftfx.systems.deflectors.system import Deflectors
from tuftfx.systems.emission.system import Emission
from tuftfx.systems.events import Events
from tuftfx.systems.grass.system import Grass
from tuftfx.systems.interactors.system import Interactors
from tuftfx.systems.lifetime import Lifetime
from tuftfx.systems.motion.system import Motion
from tuftfx.systems.simulation import System
from tuftfx.systems.springs.system import Springs
from tuftfx.systems.transforms.system import Transforms

STEP: tuple[type[System], ...] = (
    Transforms,
    Lifetime,
    Emission,
    Interactors,
    Motion,
    Deflectors,
    Springs,
    Grass,
    Events,
)
